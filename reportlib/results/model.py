"""All that is known about one model on one set of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from reportlib.conditions import Condition
from reportlib.name_kinds import ClassName, ColumnName, DatasetName, ScoreLevel
from reportlib.notation import with_interval
from reportlib.results.as_json import ALWAYS_WRITTEN, NOT_WRITTEN, Record, as_record
from reportlib.results.performance import (
    Answered,
    AtPrevalence,
    ClassResult,
    Confusion,
    FoldSpread,
    Gap,
    GroupColumn,
    GroupResult,
    LabelResult,
    Metrics,
    Performance,
    PeriodResult,
    Pooling,
    RunResult,
    SliceResult,
    SliceSearch,
    Unanswered,
)
from reportlib.results.provenance import Extraction, RowFlow
from reportlib.stats.abstention import CoveragePoint
from reportlib.stats.curves import Histogram, RocBand, RocPath
from reportlib.stats.estimate import Estimate
from reportlib.stats.net_benefit import NetBenefit as NetBenefit
from reportlib.stats.pooling import Pooled
from reportlib.stats.reliability import CalibrationBin, ReliabilityBin
from reportlib.stats.scorecard import Gain
from reportlib.stats.smooth_calibration import SmoothPoint

Matrix = Mapping[ClassName, Mapping[ClassName, float]]  # by real class, then by estimated class; a missing cell is 0
UNTUNED_KINDS = ("default", "fixed", "labels", "highest", "counts", "baseline")


class Key(NamedTuple):
    """One cell of a study's grid."""

    model: str
    dataset: str | None = None

    def __str__(self) -> str:
        return f"{self.model} on {self.dataset}" if self.dataset else self.model


class ScoreType(StrEnum):
    """What a model's stored scores are."""

    PROBABILITY = auto()
    LOGIT = auto()
    CONFIDENCE = auto()  # the probability of the estimated class
    VALUE = auto()  # it only ranks


class TaskKind(Enum):
    """What a model tells apart."""

    TWO_CLASSES = auto()
    SEVERAL_CLASSES = auto()
    MULTILABEL = auto()  # any number of labels a case


@dataclass(frozen=True)
class ThresholdRule:
    """How a model's calls came about."""

    kind: str  # one of UNTUNED_KINDS, or the name of a tuning rule
    target: float | None = None
    costs: Mapping[str, float] | None = None
    fitted_on: DatasetName | None = None  # the data set, if there are any

    @property
    def tuned(self) -> bool:
        """Whether a rule picked the threshold from data."""
        return self.kind not in UNTUNED_KINDS

    @property
    def varies_by_label(self) -> bool:
        """Whether each of several labels has a threshold of its own."""
        return self.tuned or self.kind == "baseline"

    @property
    def forgoes_accuracy(self) -> bool:
        """Whether the author chose to weigh misses otherwise than false alarms."""
        return self.kind in ("sensitivity", "cost")


@dataclass(frozen=True)
class OperatingPoint:
    """The results at a threshold that the model could have had."""

    rule: ThresholdRule
    threshold: float | None = field(metadata=ALWAYS_WRITTEN)
    printed: float | None = field(metadata=NOT_WRITTEN)
    confusion: Confusion
    metrics: Metrics


@dataclass(frozen=True)
class LabelCheck:
    """Stored labels against the scores cut at a threshold or, with several classes, against the highest score."""

    threshold: float | None
    disagree: int


@dataclass(frozen=True, kw_only=True)
class RaterAgreement:
    """On the `n` cases with two or more answers, of which the `tied` ones have no truth."""

    raters: int
    n: int
    tied: int
    alpha: Estimate
    agreement: Estimate
    model_agreement: Estimate
    difference: Estimate  # the model's agreement less the raters'


@dataclass(frozen=True)
class Correction:
    """What a corrected prevalence rests on."""

    checked_on: DatasetName
    narrowed_by: str | None  # more of which would narrow it most: positives, negatives or unlabelled rows


@dataclass(frozen=True)
class FollowupSummary:
    """The horizon and the median follow-up, in the unit of the column of times."""

    column: ColumnName
    horizon: float
    median: float | None  # by the reverse Kaplan–Meier estimate, if that falls to a half


class Target(NamedTuple):
    """A rate that a threshold should reach or, if `is_strict`, exceed."""

    metric: str  # tpr, tnr or ppv
    limit: float
    is_strict: bool = False
    is_of_bound: bool = False  # whether the lower end of the rate's interval must do so too


@dataclass(frozen=True)
class ExplorerStops:
    """The counts at some thresholds, strictest first. The last flags every row."""

    thresholds: list[float]
    tp: list[float]
    fp: list[float]
    start: int  # the stop at the model's own threshold, or the nearest
    targets: Mapping[Target, int | None]  # the best stop that meets each, if any does


@dataclass(frozen=True, kw_only=True)
class ModelResult(Performance):
    """One entry of `models` in report.json."""

    name: str
    dataset: DatasetName | None = None
    task: TaskKind = field(metadata=NOT_WRITTEN)
    labelled: bool = field(default=True, metadata=NOT_WRITTEN)  # whether the rows have a truth

    # The rows
    dropped: int = 0
    rows: RowFlow | None = None
    where: Mapping[str, object] | None = None
    conditions: tuple[Condition, ...] = field(default=(), metadata=NOT_WRITTEN)
    weighted: bool = False
    clusters: int | None = None
    raters: RaterAgreement | None = None
    followup: FollowupSummary | None = None

    # The calls
    positive: ClassName | None = None
    negative: ClassName | None = None
    negative_classes: tuple[ClassName, ...] = field(default=(), metadata=NOT_WRITTEN)  # the real ones in `negative`
    positive_classes: tuple[str, ...] = field(default=(), metadata=NOT_WRITTEN)  # and in `positive`, as stored
    direction: str | None = None
    threshold: float | None = field(default=None, metadata=ALWAYS_WRITTEN)
    printed_threshold: float | None = field(default=None, metadata=NOT_WRITTEN)  # fewer digits, the same counts
    threshold_rule: ThresholdRule
    threshold_range: tuple[float, float] | None = None  # if each run has its own; `threshold` is then their mean
    majority_accuracy: float | None = None
    matrix: Matrix | None = None
    classes: tuple[ClassResult, ...] = ()
    at_prevalence: tuple[AtPrevalence, ...] = ()
    label_check: LabelCheck | None = None
    extraction: Extraction | None = None
    correction: Correction | None = None
    answered: Answered | None = None  # with `abstain`, as is the next
    unanswered: Unanswered | None = None

    # The scores
    score_type: ScoreType | None = None
    score_scale: ScoreType | None = None  # that of two classes' thresholds
    score_levels: tuple[ScoreLevel, ...] = ()  # of an ordinal score, whose thresholds count them from 1
    distinct_scores: int | None = field(default=None, metadata=NOT_WRITTEN)  # exact only up to a few
    curve: RocPath | None = field(default=None, metadata=NOT_WRITTEN, repr=False)
    roc_band: RocBand | None = field(default=None, metadata=NOT_WRITTEN, repr=False)  # of a curve with no rival
    histogram: Histogram | None = field(default=None, metadata=NOT_WRITTEN, repr=False)
    explorer: ExplorerStops | None = field(default=None, metadata=NOT_WRITTEN, repr=False)
    operating_points: tuple[OperatingPoint, ...] = ()
    gains: tuple[Gain, ...] = field(default=(), repr=False)
    calibration: tuple[CalibrationBin, ...] = ()
    smooth_calibration: tuple[SmoothPoint, ...] = field(default=(), repr=False)
    reliability: tuple[ReliabilityBin, ...] = ()  # of the confidence, with several classes
    coverage_curve: tuple[CoveragePoint, ...] = ()
    net_benefit: tuple[NetBenefit, ...] = field(default=(), metadata=ALWAYS_WRITTEN, repr=False)

    # The breakdowns
    groups: tuple[GroupResult, ...] = field(default=(), metadata=ALWAYS_WRITTEN)
    pooling: tuple[Pooling, ...] = ()
    withheld_rows: int = field(default=0, metadata=NOT_WRITTEN)  # that have no results in some column
    ungrouped_rows: int = field(default=0, metadata=NOT_WRITTEN)  # those, and the ones whose group is unknown
    gaps: tuple[Gap, ...] = ()
    group_columns: tuple[GroupColumn, ...] = ()
    slices: tuple[SliceResult, ...] = ()
    slice_search: SliceSearch | None = None
    folds: tuple[GroupResult, ...] = ()
    fold_count: int | None = field(default=None, metadata=NOT_WRITTEN)  # the k of a k-fold cross-validation
    fold_pooling: Pooling | None = None
    fold_spread: Mapping[str, FoldSpread] | None = None
    centres: tuple[GroupResult, ...] = ()
    centre_pooling: Pooling | None = None
    pooled: Mapping[str, Pooled] | None = None  # over the centres
    runs: tuple[RunResult, ...] = ()
    has_readers: bool = field(default=False, metadata=NOT_WRITTEN)  # whether each run is a reader
    periods: tuple[PeriodResult, ...] = ()
    other_periods: PeriodResult | None = None  # those too small to be shown and the undated rows, together
    period_pooling: Pooling | None = None
    undated: int | None = None  # rows that are in no period

    shift: Metrics | None = None  # this data set's measures minus the first's

    @property
    def key(self) -> Key:
        """Which model this is, on which data set."""
        return Key(self.name, self.dataset)

    @property
    def abstains(self) -> bool:
        """Whether any row went unanswered."""
        return bool(self.unanswered and self.unanswered.n)

    @property
    def main_metric(self) -> str:
        """The measure by which a fall is judged, which no change of prevalence or of the scores' scale moves.

        The mean AUC of several classes stays high while their calls go wrong, so it would hide a fall.
        """
        if self.task is TaskKind.MULTILABEL:
            return "auc" if "auc" in self.metrics else "micro_f1"
        return "auc" if "auc" in self.metrics and not self.classes else "balanced_accuracy"

    def comparable_metric(self, parts: Sequence[Performance]) -> str:
        """The main measure or, if that is a mean over classes which the parts do not share, one that pools them."""
        with_classes = [part for part in parts if part.averaged]
        if all(part.averages_alike(self.main_metric, with_classes[0]) for part in with_classes):
            return self.main_metric
        return "micro_f1" if self.task is TaskKind.MULTILABEL else "accuracy"

    @property
    def labels(self) -> list[LabelResult]:
        """The results of each label, for a multi-label model."""
        return [result for result in self.classes if isinstance(result, LabelResult)]

    def levels(self, column: str) -> dict[str, GroupResult]:
        """The results of one entry of `groups`, by level."""
        return {result.level: result for result in self.groups if result.column == column}

    @property
    def constant_loss(self) -> float:
        """The Hamming loss of always giving each label its commoner answer."""
        prevalences = [label.metrics["prevalence"].value or 0 for label in self.labels]
        return sum(min(prevalence, 1 - prevalence) for prevalence in prevalences) / len(prevalences)

    @property
    def class_sizes(self) -> dict[str, int]:
        """The number of rows in each real class."""
        if self.task is TaskKind.SEVERAL_CLASSES and self.labelled:
            return {result.name: result.positives or 0 for result in self.classes}
        return {self.positive or "": self.positives or 0, self.negative or "": self.negatives}

    @cached_property
    def class_masses(self) -> dict[str, float]:
        """The same with weights applied, for several classes."""
        return {result.name: result.metrics["tpr"].denominator or 0 for result in self.classes}

    def headline(self, bands: Mapping[str, float]) -> str:
        """The main numbers in one line, for a terminal."""
        parts = []
        if self.has_auc and self.task is not TaskKind.SEVERAL_CLASSES:
            name = "mean AUC" if self.labels else "AUC"
            band = f", {self.band}" if self.band else ""
            parts.append(f"{name} {with_interval(self.metrics['auc'], bands.values())}{band}")
        if self.task is TaskKind.MULTILABEL:
            parts += [f"{mean} F1 {with_interval(self.reported_metrics[f'{mean}_f1'])}" for mean in ("micro", "macro")]
        elif self.labelled:
            name = "cross-validated accuracy" if self.cross_validated else "accuracy"
            parts.append(f"{name} {with_interval(self.reported_metrics['accuracy'])}")
        elif "selection_rate" in self.metrics:
            parts.append(f"selection rate {with_interval(self.metrics['selection_rate'])}")
        if "corrected_prevalence" in self.metrics:
            parts.append(f"corrected {with_interval(self.metrics['corrected_prevalence'])}")
        if self.task is TaskKind.SEVERAL_CLASSES and self.labelled:
            parts.append(f"macro F1 {with_interval(self.metrics['macro_f1'])}")
        if self.abstains:
            parts.append(f"coverage {with_interval(self.metrics['coverage'])}")
        return "; ".join([*parts, f"n = {self.n:,}"])

    def to_dict(self) -> Record:
        """As in report.json."""
        return as_record(self)
