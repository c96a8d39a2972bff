"""What the data layer hands to the audit: one model on one set of rows, as clean, aligned arrays."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

import numpy as np

from reportlib.conditions import Condition, Subset
from reportlib.errors import quoted
from reportlib.notices import Notice
from reportlib.results.provenance import RowFlow
from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.design import Design


@dataclass(frozen=True, eq=False)
class Binary:
    """A positive and a negative class. There are stored labels, a score, or both."""

    positive: str
    negative: str
    truth: Flags  # whether the row is positive
    predicted: Flags | None
    score: Floats | None  # as stored, whatever its direction

    def __str__(self) -> str:
        return f"{quoted(self.positive)} is positive"

    def take(self, rows: Ints) -> "Binary":
        """The same task on some of the rows."""
        return Binary(
            positive=self.positive,
            negative=self.negative,
            truth=self.truth[rows],
            predicted=None if self.predicted is None else self.predicted[rows],
            score=None if self.score is None else self.score[rows],
        )


@dataclass(frozen=True, eq=False)
class Multiclass:
    """Several classes. There are stored labels, a score for each class, or both."""

    classes: tuple[str, ...]
    truth: Ints  # an index into `classes`
    predicted: Ints | None
    scores: tuple[Floats, ...]  # in the order of `classes`; a class that is only ever estimated has none

    def __str__(self) -> str:
        return f"{len(self.classes)} classes"

    def take(self, rows: Ints) -> "Multiclass":
        """The same task on some of the rows."""
        return Multiclass(
            classes=self.classes,
            truth=self.truth[rows],
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=tuple(score[rows] for score in self.scores),
        )


Task = TypeVar("Task", bound=Binary | Multiclass, covariant=True)


@dataclass(frozen=True, eq=False)
class Sample(Generic[Task]):
    """All that it takes to measure a model: the truth, its predictions, and how the rows were sampled."""

    task: Task
    design: Design
    direction: str = "higher"  # which scores point to the positive class

    def take(self, rows: Ints) -> "Sample[Task]":
        """A group, a fold, or the rows that two models share."""
        return Sample(cast(Task, self.task.take(rows)), self.design.subset(rows), self.direction)


@dataclass(frozen=True, eq=False)
class Cases:
    """Which case each row of a sample is."""

    frame: Hashable  # samples with the same frame are paired: equal keys mean the same case
    length: int
    keys: Ints | None  # ascending. None counts from 0, and spares large inputs an array
    id_digest: Callable[[], str] | None = None  # of the set of ids, if there are ids

    def shared_with(self, other: "Cases") -> tuple[Ints, Ints] | None:
        """The rows of each that the other has too, or None if both have the same cases."""
        if self.keys is other.keys and self.length == other.length:
            return None
        here, there = self._keys(), other._keys()
        if np.array_equal(here, there):
            return None
        return np.flatnonzero(np.isin(here, there, kind="table")), np.flatnonzero(np.isin(there, here, kind="table"))

    def _keys(self) -> Ints:
        return np.arange(self.length) if self.keys is None else self.keys


@dataclass(frozen=True, eq=False)
class Level:
    """One level of a group, or one fold."""

    subset: Subset
    rows: Ints


@dataclass(frozen=True, eq=False)
class Grouping:
    """A sample's rows by the level of a column, of a cut number or of an intersection."""

    name: str  # differs from that of every other grouping
    levels: tuple[Level, ...]  # those with at least `min_group_size` rows, blanks included
    pooled_rows: Ints  # the rows of all the smaller levels
    pooled_levels: int
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's sample, with what is known about its rows."""

    sample: Sample[Binary | Multiclass]
    cases: Cases
    groups: tuple[Grouping, ...]
    folds: Grouping | None
    flow: RowFlow
    conditions: tuple[Condition, ...]  # `where`, as applied
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Variable:
    """One input variable: either numbers or categories."""

    numbers: Floats | None = None  # NaN where missing
    codes: Ints | None = None  # -1 where missing
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Variables:
    """The input variables, and the outcome that they are ranked against."""

    names: tuple[str, ...]
    read: Callable[[str], Variable]  # on demand, to hold few in memory at once
    classes: tuple[str, ...]
    truth: Ints  # an index into `classes`
    design: Design
    flow: RowFlow
    conditions: tuple[Condition, ...]
    notices: tuple[Notice, ...] = ()
