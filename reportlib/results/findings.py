"""Each kind of finding, with the numbers behind it. `document` words them; docs/methods.md says what raises each."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import ClassVar, Literal, dataclass_transform

from reportlib.conditions import Condition
from reportlib.name_kinds import ClassName, DatasetName, LevelName, ScoreLevel
from reportlib.notation import number
from reportlib.notices import Notice
from reportlib.results.claims import Claim
from reportlib.results.model import Key
from reportlib.results.performance import Pooling
from reportlib.stats.drift import Shape
from reportlib.stats.estimate import Estimate

Severity = Literal["serious", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("serious", "warning", "note")
FINDING_CONFIDENCE = 0.99  # for each kind of finding, over all the models, data sets, columns and levels together


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Finding(Claim):
    """Something that a reviewer should know before trusting the numbers."""

    code: ClassVar[str]  # in report.json. Several kinds may share one
    severity: Severity = "warning"
    is_apparent: bool = False  # whether the model was fitted on these rows, where that changes the advice

    def __init_subclass__(cls, code: str | None = None) -> None:
        """Every kind is a frozen dataclass. One that only gathers other kinds has no code."""
        dataclass(frozen=True, kw_only=True)(cls)
        if code:
            cls.code = code

    @property
    def is_news(self) -> bool:
        """Whether it tells the page's reader anything that the tables do not."""
        return True

    @property
    def degree(self) -> float:
        """Of the findings with one gist, the worst has the highest."""
        return 0

    @property
    def gist(self) -> tuple[object, ...]:
        """All but its numbers, and which model and data set it is of. Findings with one gist differ only in degree."""
        apart = ("model", "dataset", "is_apparent") if self.model else ()
        values = (getattr(self, field.name) for field in fields(self) if field.name not in apart)
        return type(self), *(value for value in values if isinstance(value, str | bool | tuple | None))


class ScoresWorseThanChance(Finding, code="worse_than_chance"):
    """The AUC is surely under one half."""

    auc: Estimate


class LabelsWorseThanChance(Finding, code="worse_than_chance"):
    """There are no scores, and the balanced accuracy of two classes is surely under one half."""

    balanced_accuracy: Estimate


class NearChance(Finding, code="near_chance"):
    """The interval of the AUC, or without scores of the balanced accuracy, holds one half."""

    metric: str
    estimate: Estimate


class PerfectSeparation(Finding, code="perfect_separation"):
    """The AUC is 1."""

    auc: Estimate


class NearlyPerfectScores(Finding, code="possible_leak"):
    """Even the AUC's lower bound is all but 1."""

    auc: Estimate


class PerfectLabels(Finding, code="possible_leak"):
    """Many labels are all right."""

    rows: int


class TellingFeature(Finding, code="possible_leak"):
    """One input variable all but gives the class away."""

    share_of_entropy: float


class LabelsAsScores(Finding, code="labels_as_scores"):
    """The scores take two values."""


class ConstantScores(Finding, code="constant_scores"):
    """Every row has the same score."""

    rows: int


class NoThreshold(Finding, code="no_threshold"):
    """A rule flags nobody."""

    rows: int
    by_cost: bool


class TunedThreshold(Finding, code="tuned_threshold"):
    """A rule picked the threshold on the rows that it is judged on."""

    tpr: float | None
    fpr: float | None
    cross_validated_tpr: float | None
    cross_validated_fpr: float | None

    @property
    def is_news(self) -> bool:
        apparent = number(self.tpr), number(self.fpr)
        return apparent != (number(self.cross_validated_tpr), number(self.cross_validated_fpr))


class MissesNearlyAll(Finding, code="default_threshold"):
    """At a threshold that nobody chose, a class is hardly ever found."""

    class_name: ClassName
    share: float
    rows: int


class NoBetterThanMajority(Finding, code="no_better_than_majority"):
    """Always guessing the largest class is as accurate."""

    accuracy: float
    majority_accuracy: float
    beats_chance: bool  # in balanced accuracy


class LabelsDisagree(Finding, code="labels_disagree"):
    """Stored labels do not follow from the scores."""

    differing: int
    rows: int
    threshold: float | None  # None with several classes, where the highest score should win
    levels: tuple[ScoreLevel, ...] = ()  # of an ordinal score


class Miscalibrated(Finding, code="miscalibrated"):
    """The probabilities are off in level, in spread, or in both."""

    level: Literal["too high", "too low"] | None
    intercept: float | None
    spread: Literal["too extreme", "too moderate", "reversed"] | None
    slope: float | None

    @property
    def degree(self) -> float:
        return abs(self.intercept or 0) + (0 if self.slope is None else abs(self.slope - 1))


class OnLevels(Finding):
    """A finding on some levels of a group."""

    is_repeat: bool = False  # whether another says as much, such as of one of an intersection's columns

    @property
    def is_news(self) -> bool:
        return not self.is_repeat


class GroupGap(OnLevels, code="group_gap"):
    """Two levels differ in their error rates, or in AUC, by more than chance explains."""

    higher: LevelName  # in the first of the measures
    lower: LevelName
    metrics: tuple[str, ...]
    values: Mapping[str, tuple[float, float]]  # of each measure: for `higher`, then for `lower`

    @property
    def degree(self) -> float:
        return max(abs(first - second) for first, second in self.values.values())


class MiscalibratedLevels(OnLevels, code="miscalibrated"):
    """In some levels, the mean probability is far from the share of positives."""

    levels: tuple[LevelName, ...]  # worst first
    rates: Mapping[LevelName, tuple[float, float]]  # of each level: predicted, then observed


class GradesUnderestimated(OnLevels, code="grade_underestimated"):
    """Some grades have more positives than their mean probability allows, by the Jeffreys test."""

    levels: tuple[LevelName, ...]  # the smallest p first
    predicted: float  # of the first, as are the next two
    observed: float
    p: float
    tests: int  # the grades of all models and data sets, which are allowed for


class LowImpactRatio(OnLevels, code="low_impact_ratio"):
    """Some levels get the favourable outcome at under four fifths of the reference level's rate."""

    levels: tuple[LevelName, ...]  # worst first
    reference: LevelName
    rate: float  # of the worst level
    reference_rate: float
    ratio: Estimate
    adverse: bool = False  # whether the rates are the shares that are not flagged

    @property
    def degree(self) -> float:
        return -(self.ratio.value or 0)


class GroupsPooled(Finding, code="groups_pooled"):
    """So much of a column was pooled that its levels cannot be compared."""

    pooling: Pooling
    rows: int
    least_rows: int


class WeakSlice(Finding, code="weak_slice"):
    """A search found rows on which the model does worse than on the rest. This is the worst such slice."""

    conditions: tuple[Condition, ...]
    rows: int
    metric: str
    value: float
    value_of_rest: float
    others: int


class FewEvents(Finding, code="few_events"):
    """A class is too small for its rates to be sure."""

    class_name: ClassName
    rows: int
    is_absent: bool
    others: tuple[ClassName, ...] = ()  # the other classes that are too small, the smallest first


class FewFollowed(Finding, code="few_followed"):
    """Few were followed past the horizon, so each stands for many who were censored."""

    followed: int
    censored: int


class SmallCentres(Finding, code="small_centres"):
    """The centres have so few positives that the pooled O/E runs high, and the pooled slope low."""

    positives: float  # in the mean centre
    ratio: Estimate  # the O/E of all rows together
    slope: Estimate


class FewClusters(Finding, code="few_clusters"):
    """There are too few clusters for a sure variance."""

    clusters: int


class RowsDropped(Finding, code="rows_dropped"):
    """Rows were left out for a missing value or an unmatched id."""

    dropped: int
    used: int


class BaselineDiffers(Finding, code="baseline_differs"):
    """The baseline was measured on other cases, or on cases that cannot be shown to be the same."""

    evidence: Literal["rows", "classes", "weights", "ids", "order"]
    rows_then: int
    rows_now: int


class NotInBaseline(Finding, code="baseline_differs"):
    """The baseline has no model of this name."""

    baseline_models: tuple[Key, ...]


class Regression(Finding, code="regression"):
    """Some classes, labels or levels surely fare worse than before. With no levels, it is one of two classes."""

    levels: tuple[LevelName, ...]  # worst first
    measures: Mapping[LevelName, str]  # in which each fell most
    metric: str  # of the worst, as are the next two
    before: float
    after: float
    reference: str | None  # the model that it is set against, unless that is the baseline
    traded: tuple[str, float, float] | None = None  # the other class's rate there, if it rose; with before and after

    @property
    def degree(self) -> float:
        return self.before - self.after

    @property
    def is_news(self) -> bool:
        """The comparison of two models already has their sensitivity and specificity."""
        return bool(self.levels) or self.reference is None


class KeyUnused(Finding, code="key_unused"):
    """A key of the config had no effect."""

    severity: Severity = "note"
    key: str
    needs: str


class ReadingNote(Finding):
    """Something was merged, skipped or not found while the data were read."""

    notice: Notice


class LabelsMerged(ReadingNote, code="labels_merged"):
    """Spellings that differ only in letter case were taken as one."""


class WhereUnmatched(ReadingNote, code="where_unmatched"):
    """`where` lists a value that no row has, or could not place some rows."""


class ErrorsAsMissing(ReadingNote, code="error_cells"):
    """A spreadsheet's errors were taken as missing values."""


class DatasetsOverlap(Finding, code="datasets_overlap"):
    """Some cases are in an earlier data set too."""

    earlier: DatasetName
    shared: int
    cases: int
    by_id: bool  # or else they are the very same rows of one file


class ClustersOverlap(Finding, code="clusters_overlap"):
    """Some clusters, such as patients, have other rows in an earlier data set."""

    earlier: DatasetName
    shared: int
    clusters: int


class DropOnDataset(Finding, code="performance_drop"):
    """A model does clearly worse on a later data set than on the first."""

    metric: str
    first: DatasetName
    before: float | None
    after: float | None
    shift: Estimate
    from_apparent: bool = False  # whether the model was fitted on the first data set, and not on this one

    @property
    def degree(self) -> float:
        return -(self.shift.value or 0)


class DropOverTime(Finding, code="performance_drop"):
    """A model does clearly worse from some period on, or in one."""

    metric: str
    shape: Shape
    start: str
    last: str
    usual: float
    lowest: float

    @property
    def degree(self) -> float:
        return self.usual - self.lowest


class ShiftOnDataset(Finding, code="score_shift"):
    """A model's outputs are distributed otherwise than on the first data set."""

    first: DatasetName
    psi: Estimate
    of_scores: bool  # or of stored labels

    @property
    def degree(self) -> float:
        return self.psi.value or 0


class ShiftOverTime(Finding, code="score_shift"):
    """In some periods, a model's outputs are distributed otherwise than in the first data set or period."""

    reference: DatasetName
    start: str
    periods: int
    worst: str
    psi: Estimate
    of_scores: bool

    @property
    def degree(self) -> float:
        return self.psi.value or 0


class OnLabels(Finding):
    """Some labels have the same fault."""

    labels: tuple[ClassName, ...]


class LabelsWithoutPositives(OnLabels, code="few_events"):
    """No case has the label."""


class LabelsWithoutNegatives(OnLabels, code="few_events"):
    """Every case has the label."""


class RareLabels(OnLabels, code="few_events"):
    """Few cases have the label."""


class AlmostUniversalLabels(OnLabels, code="few_events"):
    """Few cases lack the label."""


class LabelsNeverGiven(OnLabels, code="never_predicted"):
    """Some cases have the label, and the model gives it to none."""


class ReversedLabels(OnLabels, code="worse_than_chance"):
    """The whole interval of the label's AUC is under one half."""


class LabelsNearChance(OnLabels, code="near_chance"):
    """The label has enough cases, and the interval of its AUC holds one half."""


class LabelsTooGood(OnLabels, code="possible_leak"):
    """The label is predicted perfectly, or all but."""


class MiscalibratedLabels(OnLabels, code="miscalibrated"):
    """The label's probabilities are off in level or in spread."""


class LabelsWithoutThreshold(OnLabels, code="no_threshold"):
    """The rule gives the label to nobody."""


class TunedThresholds(Finding, code="tuned_threshold"):
    """A rule picked each label's threshold on the rows that it is judged on."""

    macro_f1: float | None
    cross_validated: float | None

    @property
    def is_news(self) -> bool:
        return number(self.macro_f1) != number(self.cross_validated)


class NoBetterThanConstant(Finding, code="no_better_than_majority"):
    """Always giving each label its commoner answer makes no more errors."""

    hamming_loss: float
    constant_loss: float
