"""Probabilities in bins so fine that a smooth function of them can be fitted and summed on the bins alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, distinct, running_total
from reportlib.stats.logistic import expit, logit
from reportlib.stats.ranking import ClassScores, Ranking

OfBins = TypeVar("OfBins", Floats, Flags)

MOST_UNBINNED = 4000  # rows of a class; their bins would be about as many
LOGIT_STEPS = 3000  # at the least
WIDEST_BIN = 0.01  # in log odds; a bin's mean errs by under its width squared over 24
QUANTILE_STEPS = 1000  # for where the rows crowd, since the knots crowd there too


class Points(NamedTuple):
    """Rows, or bins of rows of one class. A resample of them needs only another `mass`."""

    probability: Floats
    is_positive: Flags
    mass: Floats
    rows: int  # that all of them stand for


@dataclass(frozen=True, eq=False)
class RiskBins:
    """The positives' bins and then the negatives', with the rows that each holds."""

    ranking: Ranking
    edges: tuple[Ints, Ints]  # for each class, where each bin starts among its rows, and then their number
    points: Points

    @classmethod
    def of(cls, ranking: Ranking) -> "RiskBins":
        """The ranking must be of probabilities, and have both classes."""
        positives, negatives = ranking.classes
        edges = _edges(positives), _edges(negatives)
        means, masses = zip(*map(_means_and_masses, ranking.classes, edges), strict=True)
        mass = np.concatenate(masses)
        is_positive = np.arange(mass.size) < masses[0].size
        return cls(ranking, edges, Points(np.concatenate(means), is_positive, mass, ranking.rows))

    def percentiles(self, function: Callable[[Floats], Floats], shares: Sequence[float]) -> Floats:
        """The percentiles of a smooth function of the rows' probabilities.

        A bin's mean would be too coarse here, so the few bins in which a percentile may lie give up their rows.
        """
        points = self.points
        values = function(points.probability)
        if values.size == self.ranking.length:
            return percentiles(values, points.mass, points.rows, shares)
        at_ends = function(self._ends().ravel()).reshape(2, -1)
        least, most = at_ends.min(axis=0), at_ends.max(axis=0)
        floors = percentiles(least, points.mass, points.rows, shares)[:, None]
        ceilings = percentiles(most, points.mass, points.rows, shares)[:, None]
        is_opened = ((least <= ceilings) & (most >= floors)).any(axis=0) & (least < most)
        probabilities, masses = self._rows_in(is_opened)
        values = np.concatenate((values[~is_opened], function(probabilities)))
        return percentiles(values, np.concatenate((points.mass[~is_opened], masses)), points.rows, shares)

    def by_class(self, values: OfBins) -> list[tuple[ClassScores, Ints, OfBins]]:
        """Each class, with its bins' edges and its part of `values`, whose last axis runs over the bins."""
        parts = np.split(values, [self.edges[0].size - 1], axis=-1)
        return list(zip(self.ranking.classes, self.edges, parts, strict=True))

    def _ends(self) -> Floats:
        """The lowest probability of each bin, over the highest."""
        pairs = zip(self.ranking.classes, self.edges, strict=True)
        return np.hstack([part.scores[[edges[:-1], edges[1:] - 1],] for part, edges in pairs], dtype=float)

    def _rows_in(self, is_chosen: Flags) -> tuple[Floats, Floats]:
        """The probabilities and the masses of the rows in some bins."""
        probabilities, masses = [np.zeros(0)], [np.zeros(0)]
        for class_scores, edges, is_chosen_here in self.by_class(is_chosen):
            mass = class_scores.design.mass
            for place in np.flatnonzero(is_chosen_here):
                start, stop = edges[place : place + 2]
                probabilities.append(class_scores.scores[start:stop].astype(float))
                masses.append(np.ones(stop - start) if mass is None else mass[start:stop].astype(float))
        return np.concatenate(probabilities), np.concatenate(masses)


def percentiles(values: Floats, mass: Floats, rows: int, shares: Sequence[float]) -> Floats:
    """Hyndman and Fan's (1996) type 7, as in R and NumPy, with the masses scaled to add up to `rows`.

    That is the mean of the ordered values over a stretch one row long, which starts (rows − 1)·share rows in.
    """
    order = np.argsort(values)
    rows_below = running_total(mass[order])
    rows_below *= rows / rows_below[-1]
    starts = (rows - 1) * np.array(shares)[:, None]
    covered = (rows_below - starts).clip(0, 1)
    means: Floats = np.einsum("si,i", covered[:, 1:] - covered[:, :-1], values[order])
    return means


def _edges(class_scores: ClassScores) -> Ints:
    """Bins start at even steps of the log odds and of the rows. A large tie is a bin to itself, as are 0 and 1."""
    scores = class_scores.scores
    if scores.size <= MOST_UNBINNED:
        return np.arange(scores.size + 1)
    lowest, highest = logit(scores[[0, -1]])
    even = expit(np.linspace(lowest, highest, max(LOGIT_STEPS, int((highest - lowest) / WIDEST_BIN))))
    quantiles = scores[:: scores.size // QUANTILE_STEPS]
    tie_starts, tie_ends = class_scores.position(quantiles), class_scores.position(quantiles, strict=True)
    of_certain = class_scores.position([0.0], strict=True), class_scores.position([1.0])
    inner = class_scores.position(even), tie_starts, tie_ends[tie_ends > tie_starts + 1], *of_certain
    return distinct(*inner, np.array([scores.size]))


def _means_and_masses(class_scores: ClassScores, edges: Ints) -> tuple[Floats, Floats]:
    scores, mass = class_scores.scores, class_scores.design.mass
    if edges.size > scores.size:
        return scores.astype(float), np.ones(scores.size) if mass is None else mass
    starts = edges[:-1]
    if mass is None:
        masses = np.diff(edges).astype(float)
        means = np.add.reduceat(scores, starts, dtype=float) / masses
    else:
        masses = np.add.reduceat(mass, starts)
        means = np.add.reduceat(mass * scores, starts) / masses
    return means.clip(scores[starts], scores[edges[1:] - 1]), masses  # rounding must not split a tie between classes
