"""Each class's scores, sorted once. Every curve and every threshold is a look-up in them.

Higher scores mean positive here; the caller negates the others. The ROC curve only rises at a score that a
positive has, so statistics of the curve work on those *steps*, and all negatives between two steps share
one value.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportlib.stats.arrays import (
    Flags,
    Floats,
    Ints,
    chunks,
    dot,
    in_parallel,
    run_edges,
    running_total,
    sort_with_order,
)
from reportlib.stats.design import Design, Spread, Variance, variance
from reportlib.stats.estimate import NO_NEGATIVES, NO_POSITIVES


@dataclass(frozen=True, eq=False)
class ClassScores:
    """The rows of one class, by ascending score."""

    scores: Floats
    design: Design
    order: Ints | None = None  # each row's place among the class's rows as they came

    @cached_property
    def _running_mass(self) -> Floats | None:
        return None if self.design.mass is None else running_total(self.design.mass)

    @property
    def total(self) -> float:
        return float(self.mass_before(self.scores.size))

    def mass_before(self, position: Any) -> Any:
        return position * 1.0 if self._running_mass is None else self._running_mass[position]

    def position(self, thresholds: Any, strict: bool = False) -> Any:
        """The first row that meets each threshold, compared at the scores' own precision."""
        return self.scores.searchsorted(at_precision(thresholds, self.scores), "right" if strict else "left")

    def flagged(self, thresholds: Any, strict: bool = False) -> Any:
        return self.total - self.mass_before(self.position(thresholds, strict))

    def rows_flagged(self, thresholds: Floats) -> Ints:
        """The number of rows that meet each threshold, with counts applied and weights not."""
        if self.design.count is None:
            return self.scores.size - self.position(thresholds)
        if self.design.weight is None:
            return self.flagged(thresholds).astype(int)
        return self.design.rows - running_total(self.design.count)[self.position(thresholds)].astype(int)

    def position_at(self, mass: Any) -> Any:
        """The row in which the running mass passes `mass`."""
        if self._running_mass is None:
            return np.clip(np.floor(mass), 0, self.scores.size - 1).astype(int)
        return np.clip(self._running_mass.searchsorted(mass, "right") - 1, 0, self.scores.size - 1)

    def spread(self, edges: Ints, influence: Floats) -> Spread:
        """For an influence that is constant between consecutive `edges`."""
        if self.design.plain:
            parts = ((np.diff(edges[part.start : part.stop + 1]), influence[part]) for part in chunks(influence.size))
            return Spread(self.design, sum(dot(rows * own, own) for rows, own in parts), None)
        return self.design.spread(np.repeat(influence, np.diff(edges)))

    def by_row(self, edges: Ints, values: Floats) -> Floats:
        """Such values for each row, in the order in which the rows came."""
        rows = np.empty(self.scores.size)

        def fill(part: slice) -> None:
            assert self.order is not None
            own = edges[part.start : part.stop + 1]
            rows[self.order[own[0] : own[-1]].astype(int)] = np.repeat(values[part], np.diff(own))

        in_parallel(fill, chunks(values.size), rows.size)
        return rows


@dataclass(frozen=True, eq=False)
class Ranking:
    positives: ClassScores
    negatives: ClassScores

    @property
    def classes(self) -> tuple[ClassScores, ClassScores]:
        return self.positives, self.negatives

    @property
    def length(self) -> int:
        return self.positives.scores.size + self.negatives.scores.size

    @property
    def undefined_reason(self) -> str | None:
        """Why there is no ROC curve, if there is none."""
        return NO_POSITIVES if not self.positives.scores.size else None if self.negatives.scores.size else NO_NEGATIVES

    @property
    def extremes(self) -> tuple[float, float]:
        ends = [float(side.scores[end]) for side in self.classes if side.scores.size for end in (0, -1)]
        return min(ends), max(ends)


def at_precision(thresholds: Any, scores: Floats) -> Any:
    with np.errstate(over="ignore"):  # past the type's range, infinity compares as the number would
        return np.asarray(thresholds, scores.dtype)


def rank(truth: Flags, scores: Floats, design: Design, keep_order: bool = False) -> Ranking:
    def side(rows: Flags) -> ClassScores:
        own = np.compress(rows, scores)
        if design.plain and not keep_order:
            own.sort()
            return ClassScores(own, Design(own.size))
        ascending, order = sort_with_order(own)
        return ClassScores(ascending, design.take(rows).take(order), order)

    negatives, positives = in_parallel(side, (~truth, truth), scores.size)
    return Ranking(positives, negatives)


class RocSteps:
    """The distinct scores of the positives, ascending, with the mass on either side of each."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        positives, negatives = ranking.classes
        index: Any = np.int32 if ranking.length < 1 << 31 else np.int64
        self.positive_edges = run_edges(positives.scores).astype(index)
        distinct = self.positive_edges.size - 1 == positives.scores.size
        self.scores = positives.scores if distinct else positives.scores[self.positive_edges[:-1]]
        self.first_flagged = _positions(negatives.scores, self.scores).astype(index)
        # Few steps tie with a negative as a rule, so only those get a second search.
        self.tied = np.zeros(0, int)
        if negatives.scores.size:
            self.tied = np.flatnonzero(negatives.scores.take(self.first_flagged, mode="clip") == self.scores)
        self.tie_ends = negatives.position(self.scores[self.tied], strict=True)
        running = positives.mass_before(self.positive_edges)
        self.mass: Floats = np.diff(running)
        self.tp: Floats = positives.total - running  # one longer: nothing is flagged above the last step
        self.fp: Floats = negatives.total - negatives.mass_before(self.first_flagged)
        self.tied_mass: Floats = negatives.mass_before(self.tie_ends) - negatives.mass_before(
            self.first_flagged[self.tied]
        )

    @cached_property
    def negative_edges(self) -> Ints:
        edges = np.concatenate(
            ([0], self.first_flagged, [self.ranking.negatives.scores.size]), dtype=self.first_flagged.dtype
        )
        return np.insert(edges, self.tied + 2, self.tie_ends) if self.tied.size else edges

    def with_ties(self, between: Floats, share: float | Floats) -> Floats:
        """Values for `negative_edges`, from those between steps. A tied negative goes `share` of the way up."""
        if not self.tied.size:
            return between
        below, above = between[self.tied], between[self.tied + 1]
        return np.insert(between, self.tied + 1, below + share * (above - below))

    def variance(self, of_positives: Floats, of_negatives: Floats) -> Variance:
        positives, negatives = self.ranking.classes
        return variance(
            positives.spread(self.positive_edges, of_positives), negatives.spread(self.negative_edges, of_negatives)
        )


def _positions(haystack: Floats, ascending: Floats) -> Ints:
    """searchsorted, a stretch at a time so that the part searched stays in the cache."""
    stretch = 4096
    fences = [*haystack.searchsorted(ascending[::stretch]).tolist(), haystack.size]
    found = np.empty(ascending.size, int)
    for number, start in enumerate(range(0, ascending.size, stretch)):
        part = slice(start, start + stretch)
        found[part] = haystack[fences[number] : fences[number + 1]].searchsorted(ascending[part]) + fences[number]
    return found
