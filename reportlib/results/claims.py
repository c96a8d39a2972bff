"""What a report may assert beyond its numbers. `audit` judges each claim once, and `document` only words it.

Findings, in `findings.py`, are the claims that warn.
"""

from dataclasses import dataclass

from reportlib.name_kinds import ColumnName, DatasetName, LevelName
from reportlib.stats.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Something that holds with all the comparisons of its kind allowed for."""

    model: str | None = None
    dataset: DatasetName | None = None
    column: ColumnName | None = None


@dataclass(frozen=True)
class ClearGap:
    """Two levels that surely differ in a rate. The interval is that of the tables, which allows for one column."""

    metric: str
    higher: LevelName
    lower: LevelName
    difference: Estimate


@dataclass(frozen=True, kw_only=True)
class GroupsCompared(Claim):
    """Of these rates, the known groups of a column differ in those of `gaps`, and are not shown to in the others."""

    metrics: tuple[str, ...]
    gaps: tuple[ClearGap, ...]

    @property
    def weight(self) -> float:
        """The least that the surest gap can be."""
        return max((gap.difference.low or 0 for gap in self.gaps), default=0.0)


@dataclass(frozen=True, kw_only=True)
class VariableMoved(Claim):
    """An input variable is distributed otherwise than on the first data set."""

    psi: Estimate


@dataclass(frozen=True, kw_only=True)
class IncludesChecked(Claim):
    """A data set with no truth holds cases of an earlier one too, as a log holds those that were drawn from it."""

    earlier: DatasetName
    shared: int
    by_id: bool


@dataclass(frozen=True, kw_only=True)
class RatersDisagree(Claim):
    """Their alpha is too low for their majority to be a sure truth."""


@dataclass(frozen=True, kw_only=True)
class NoNetBenefit(Claim):
    """At the risk that the config gives as the threshold, acting on all or on none does better than the model."""

    risk: float
    benefit: float
    acts_on_all: bool  # the better strategy; otherwise it acts on none
    rival_benefit: float
    is_clear: bool  # by this model's own interval
