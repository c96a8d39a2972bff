"""The findings that set data sets or periods against each other."""

from dataclasses import dataclass

from reportlib.name_kinds import DatasetName
from reportlib.results.findings import Finding
from reportlib.stats.drift import Shape
from reportlib.stats.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class DatasetsOverlap(Finding):
    """Some cases are in an earlier data set too."""

    code = "datasets_overlap"
    earlier: DatasetName
    shared: int
    cases: int
    by_id: bool  # or else they are the very same rows of one file


@dataclass(frozen=True, kw_only=True)
class ClustersOverlap(Finding):
    """Some clusters, such as patients, have other rows in an earlier data set."""

    code = "clusters_overlap"
    earlier: DatasetName
    shared: int
    clusters: int


@dataclass(frozen=True, kw_only=True)
class DropOnDataset(Finding):
    """A model does clearly worse on a later data set than on the first."""

    code = "performance_drop"
    metric: str
    first: DatasetName
    before: float | None
    after: float | None
    shift: Estimate
    from_apparent: bool = False  # whether the model was fitted on the first data set, and not on this one


@dataclass(frozen=True, kw_only=True)
class DropOverTime(Finding):
    """A model does clearly worse from some period on, or in one."""

    code = "performance_drop"
    metric: str
    shape: Shape
    start: str
    last: str
    usual: float
    lowest: float


@dataclass(frozen=True, kw_only=True)
class ShiftOnDataset(Finding):
    """A model's outputs are distributed otherwise than on the first data set."""

    code = "score_shift"
    first: DatasetName
    psi: Estimate
    of_scores: bool  # or of stored labels


@dataclass(frozen=True, kw_only=True)
class ShiftOverTime(Finding):
    """In some periods, a model's outputs are distributed otherwise than in the first data set or period."""

    code = "score_shift"
    reference: DatasetName
    start: str
    periods: int
    worst: str
    psi: Estimate
    of_scores: bool
