"""What the data layer hands to the audit: one model on one set of rows, as clean, aligned arrays."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, Self, TypeVar, cast

import numpy as np

from reportlib.conditions import Condition, Subset
from reportlib.config.subsets import Horizon
from reportlib.data.names import label_key
from reportlib.errors import quoted
from reportlib.notation import level_name
from reportlib.notices import Notice
from reportlib.results.model import ScoreType
from reportlib.results.provenance import Extraction, RowFlow
from reportlib.results.records import By
from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.censoring import Outcomes, at_horizon, median_followup
from reportlib.stats.design import Design
from reportlib.stats.slices.candidates import Binned


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryOutputs:
    """What a model with a positive and a negative class says of each row: a stored label, a score, or both."""

    positive: str
    negative: str
    predicted: Flags | None = None
    score: Floats | None = None  # as stored, whatever its direction; a confidence as the positive class's probability
    score_type: ScoreType | None = None  # of the stored scores, if there are any
    scale: ScoreType | None = None  # of `score`: a confidence and a pair of logits have become a probability
    levels: tuple[str, ...] = ()  # of an ordinal score, which counts them from 1
    answered: Flags | None = None  # None without `abstain`. An unanswered row is false in `predicted`

    def __str__(self) -> str:
        return f"{quoted(self.positive)} is positive"

    def take(self, rows: Ints) -> Self:
        predicted = None if self.predicted is None else self.predicted[rows]
        answered = None if self.answered is None else self.answered[rows]
        score = None if self.score is None else self.score[rows]
        return replace(self, predicted=predicted, score=score, answered=answered)


@dataclass(frozen=True, eq=False)
class Followup:
    """For how long each case was followed, and whether that ended in the event."""

    time: Floats
    event: Flags
    horizon: float  # at the times' precision
    design: Design

    @cached_property
    def outcomes(self) -> Outcomes:
        return at_horizon(self.time, self.event, self.horizon, self.design)

    @cached_property
    def median(self) -> float | None:
        return median_followup(self.time, self.event, self.design)

    def take(self, rows: Ints) -> "Followup":
        return Followup(self.time[rows], self.event[rows], self.horizon, self.design.subset(rows))


@dataclass(frozen=True, eq=False, kw_only=True)
class Binary(BinaryOutputs):
    """The outputs for two classes, and the truth."""

    truth: Flags  # whether the row is positive
    negative_classes: tuple[str, ...] = ()  # the labels in the truth that count as negative
    positive_classes: tuple[str, ...] = ()  # and as positive. `positive` may also name a model's word for them
    followup: Followup | None = None  # with it, a row that is not positive may be censored

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), truth=self.truth[rows], followup=self.followup and self.followup.take(rows))


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassOutputs:
    """What a model with several classes says of each row: a stored label, a score for each class, or both."""

    classes: tuple[str, ...]
    predicted: Ints | None  # an index into `classes`
    scores: tuple[Floats, ...] = ()  # in the order of `classes`; a class that is only ever estimated has none
    confidence: Floats | None = None  # the probability of the class in `predicted`, in place of `scores`
    score_type: ScoreType | None = None  # of the stored scores, if there are any. Logits are here after their softmax
    answered: Flags | None = None  # None without `abstain`

    @property
    def no_answer(self) -> int:
        """What `predicted` holds for an unanswered row: the number after the last class's."""
        return len(self.classes)

    @property
    def has_probabilities(self) -> bool:
        """Whether `scores` holds the classes' probabilities."""
        return self.score_type in (ScoreType.PROBABILITY, ScoreType.LOGIT)

    def __str__(self) -> str:
        return f"{len(self.classes)} classes"

    def take(self, rows: Ints) -> Self:
        predicted = None if self.predicted is None else self.predicted[rows]
        confidence = None if self.confidence is None else self.confidence[rows]
        scores = tuple(score[rows] for score in self.scores)
        answered = None if self.answered is None else self.answered[rows]
        return replace(self, predicted=predicted, scores=scores, confidence=confidence, answered=answered)


@dataclass(frozen=True, eq=False, kw_only=True)
class Multiclass(MulticlassOutputs):
    """The outputs for several classes, and the truth."""

    truth: Ints  # an index into `classes`

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), truth=self.truth[rows])


@dataclass(frozen=True, eq=False)
class MultilabelOutputs:
    """What a model says of each of several labels a case. A label's name is its positive class."""

    labels: tuple[BinaryOutputs, ...]

    @property
    def score_type(self) -> ScoreType | None:
        return self.labels[0].score_type

    @property
    def scale(self) -> ScoreType | None:
        """The scale that thresholds are on."""
        return self.labels[0].scale

    def __str__(self) -> str:
        return f"{len(self.labels)} labels"

    def take(self, rows: Ints) -> Self:
        return replace(self, labels=tuple(label.take(rows) for label in self.labels))


@dataclass(frozen=True, eq=False)
class Multilabel(MultilabelOutputs):
    """The outputs for each label, and its truth."""

    labels: tuple[Binary, ...]
    known: tuple[Flags, ...] = ()  # for each label, the rows with a truth, unless all have. Elsewhere `truth` is false

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), known=tuple(flags[rows] for flags in self.known))


Outputs = BinaryOutputs | MulticlassOutputs | MultilabelOutputs  # with the truth, if they are of the subclass
Task = TypeVar("Task", bound=Outputs, covariant=True)
OtherTask = TypeVar("OtherTask", bound=Outputs)


@dataclass(frozen=True, eq=False)
class Sample(Generic[Task]):
    """All that it takes to measure a model: the truth, its predictions, and how the rows were sampled."""

    task: Task
    design: Design
    direction: str = "higher"  # which scores point to the positive class

    @property
    def answered(self) -> Flags | None:
        """Whether each row was answered with a class, if the model may abstain."""
        return self.task.answered if isinstance(self.task, BinaryOutputs | MulticlassOutputs) else None

    @property
    def truths(self) -> list[Flags | Ints]:
        """The rows' real classes: one array, one for each label, or none if there is no truth."""
        if isinstance(self.task, Multilabel):
            return [label.truth for label in self.task.labels]
        return [self.task.truth] if isinstance(self.task, Binary | Multiclass) else []

    def take(self, rows: Ints) -> "Sample[Task]":
        """A group, a fold, or the rows that two models share."""
        return Sample(cast(Task, self.task.take(rows)), self.design.subset(rows), self.direction)

    def of(self, task: OtherTask) -> "Sample[OtherTask]":
        """The same rows, with a task whose type is known more closely."""
        return Sample(task, self.design, self.direction)


@dataclass(frozen=True, eq=False)
class Cases:
    """Which case each row of a sample is."""

    frame: Hashable  # samples with the same frame are paired: equal keys mean the same case
    length: int
    keys: Ints | None  # ascending. None counts from 0, and spares large inputs an array
    origin: Hashable  # the same where equal keys mean the same case, even in another data set
    id_digest: Callable[[], str] | None = None  # of the set of ids, if there are ids
    read_clusters: Callable[[], frozenset[str]] | None = None  # their names, if there are clusters

    def shared_with(self, other: "Cases") -> tuple[Ints, Ints] | None:
        """The rows of each that the other has too, or None if both have the same cases."""
        if self.keys is other.keys and self.length == other.length:
            return None
        here, there = self.all_keys(), other.all_keys()
        if np.array_equal(here, there):
            return None
        return np.flatnonzero(np.isin(here, there, kind="table")), np.flatnonzero(np.isin(there, here, kind="table"))

    def all_keys(self) -> Ints:
        """The keys as an array, even where they only count the rows."""
        return np.arange(self.length) if self.keys is None else self.keys


@dataclass(frozen=True, eq=False)
class Level:
    """One level of a group, one fold or one period."""

    subset: Subset | None  # None for the small levels together
    rows: Ints
    absorbed: int = 0  # how many of the rows are of smaller levels, which subtraction would otherwise give away


@dataclass(frozen=True, eq=False)
class Grouping:
    """A sample's rows by the level of a column, of a cut number or of an intersection."""

    name: str  # differs from that of every other grouping
    levels: tuple[Level, ...]  # those with at least `min_group_size` rows, blanks included
    pooled_rows: Ints  # the rows of all the smaller levels
    pooled_levels: int
    nearest_levels: Ints | None = None  # if the levels are ordered: for each pooled row, the place of one in `levels`
    notices: tuple[Notice, ...] = ()
    suppressed_levels: int = 0  # of the pooled ones, those that are large enough but would give others away
    unknown_rows: int = 0  # with a blank in any of its columns
    ordered_columns: frozenset[str] = frozenset()  # those that are cut at numbers, or that `order` lists
    reference: str | None = None  # the level that the config names, which these rows may lack


@dataclass(frozen=True, eq=False)
class SliceColumn:
    """A column in which weak slices are sought."""

    name: str
    binned: Binned
    conditions: tuple[Condition, ...]  # one for each of its spans
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Period:
    """The rows of one day, week, month, quarter or year."""

    name: str
    number: int  # consecutive periods have consecutive numbers
    scored_rows: Ints  # of the rows that have a prediction, whether or not they have a truth
    audited: int  # how many rows of the sample it has


@dataclass(frozen=True, eq=False)
class Calendar:
    """The rows that have a prediction, by period."""

    periods: tuple[Period, ...]  # in order, without the empty ones
    undated_rows: Ints  # of the rows that have a prediction
    scored: int  # how many stored rows have one
    audited_rows: Ints | None  # those of them that are in the sample; None if all are

    def among_scored(self, rows: Ints) -> Ints:
        """Where these rows of the sample stand among those that have a prediction."""
        return rows if self.audited_rows is None else self.audited_rows[rows]


@dataclass(frozen=True, eq=False)
class Run:
    """One of a model's repeated predictions of the same cases. A model without `run` has one."""

    subset: Subset | None
    sample: Sample[Outputs]
    scored: Sample[Outputs]  # also with the rows that lack only their truth, where periods or raters want those
    answered: Sample[Outputs] | None  # the answered rows, if any; `sample` itself if that is all of them


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model on one data set. Every run has the same rows in the same order."""

    runs: tuple[Run, ...]
    cases: Cases
    # All that `audit/disclosure` protects: one for each entry of `groups`, one of periods, and else one for each run.
    # The model whose rows the table of characteristics describes also has one for each categorical feature.
    groupings: Mapping[By, tuple[Grouping, ...]]
    calendar: Calendar | None
    flow: RowFlow
    conditions: tuple[Condition, ...]  # `where`, as applied
    slice_columns: tuple[SliceColumn, ...] = ()
    measurements: Mapping[str, Callable[[], Floats]] = field(default_factory=dict)  # numeric features, read on demand
    fold_count: int | None = None  # the k of a k-fold cross-validation, if the rows show it
    notices: tuple[Notice, ...] = ()
    extraction: Extraction | None = None
    has_readers: bool = False  # whether each of several runs is a reader
    horizon: Horizon | None = None  # as the config has it
    # The rows of `Run.scored` × the raters: 1 for positive and 0 for negative, or an index into `classes`; -1 for no
    # vote. Among several classes, an answer that is outvoted everywhere has a code of its own above `no_answer`.
    votes: Ints | None = None
    tied: int = 0  # how many of those rows have no truth because the raters are tied

    @property
    def sample(self) -> Sample[Outputs]:
        """The first run's, for what all runs have in common: the task, the truth and the design."""
        return self.runs[0].sample

    @property
    def run_names(self) -> tuple[str, ...]:
        """Their keys, which two files that spell them differently share. There are none with one run."""
        return tuple(label_key(level_name(run.subset)) for run in self.runs if run.subset)

    @property
    def groups(self) -> tuple[Grouping, ...]:
        return self.groupings[By.GROUP]


@dataclass(frozen=True, eq=False)
class Variable:
    """One input variable: either numbers or categories."""

    numbers: Floats | None = None  # NaN where missing
    codes: Ints | None = None  # -1 where missing
    keys: tuple[str, ...] = ()  # of the categories, unless they are as many as ids
    names: tuple[str, ...] = ()  # the same, as they are printed
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Variables:
    """The input variables on one data set, and the outcome that they are ranked against."""

    dataset: str | None
    names: tuple[str, ...]  # those that the data set has
    read: Callable[[str], Variable]  # on demand, to hold few in memory at once
    classes: tuple[str, ...]  # or the labels
    truths: tuple[Ints, ...]  # an index into `classes`; or 1 and 0 for each label; or nothing without a truth
    has_labels: bool
    design: Design
    read_every_case: Callable[[str], tuple[Variable, Design]]  # with the censored too, and no weights for them
    flow: RowFlow
    conditions: tuple[Condition, ...]
    notices: tuple[Notice, ...] = ()
