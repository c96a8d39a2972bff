"""A bounded number of exact points for figures and for the threshold explorer."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportlib.stats.arrays import Floats, Ints, run_edges
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import ClassScores, Ranking, at_precision
from reportlib.stats.rates import proportions
from reportlib.stats.tally import tallies

STOPS_PER_CLASS = 120
HISTOGRAM_BINS = 30


@dataclass(frozen=True, eq=False)
class Curve:
    """Totals at some thresholds, strictest first: of the rows that meet each, and of those that exceed it."""

    thresholds: Floats
    tp: Floats
    fp: Floats
    tp_above: Floats
    fp_above: Floats
    rows: Ints  # how many meet each threshold, with counts applied and weights not

    def path(self) -> tuple[Floats, Floats]:
        """TP and FP along the curve, with both ends of each tie's diagonal."""
        return np.column_stack((self.tp_above, self.tp)).ravel(), np.column_stack((self.fp_above, self.fp)).ravel()


@dataclass(frozen=True, eq=False)
class Histogram:
    """Each class's share in each bin."""

    edges: Floats
    positives: Floats
    negatives: Floats
    logarithmic: bool = False


@dataclass(frozen=True)
class CalibrationBin:
    n: int
    predicted: float
    observed: Estimate


def curve(ranking: Ranking, including: float | None = None) -> Curve:
    extra = [] if including is None or np.isinf(including) else [including]
    thresholds = _distinct(_stops(ranking), at_precision(extra, ranking.positives.scores))[::-1]
    positives, negatives = ranking.classes
    return Curve(
        thresholds=thresholds,
        tp=positives.flagged(thresholds),
        fp=negatives.flagged(thresholds),
        tp_above=positives.flagged(thresholds, strict=True),
        fp_above=negatives.flagged(thresholds, strict=True),
        rows=positives.rows_flagged(thresholds) + negatives.rows_flagged(thresholds),
    )


def _distinct(*scores: Floats) -> Floats:
    ascending = np.sort(np.concatenate(scores))
    return ascending[run_edges(ascending)[:-1]]


def _stops(ranking: Ranking) -> Floats:
    return _distinct(*map(_stops_of, ranking.classes))


def _stops_of(side: ClassScores) -> Floats:
    if np.count_nonzero(side.scores[1:] != side.scores[:-1]) < STOPS_PER_CLASS:
        return side.scores[run_edges(side.scores)[:-1]]
    # Even shares of the class, and more at the top, where rare positives are found.
    shares = np.concatenate((np.linspace(0, 1, 101), 1 - np.geomspace(1e-5, 0.04, STOPS_PER_CLASS - 101)))
    return side.scores[side.position_at(shares * side.total)]


def histogram(ranking: Ranking) -> Histogram:
    """The outer bins take the extreme thousandths."""
    ends = [side.scores[side.position_at(np.array([0.001, 0.999]) * side.total)] for side in ranking.classes]
    low, high = float(np.min(ends)), float(np.max(ends))
    if not high / 2 - low / 2 > 1e-9 * abs(high):
        low, high = low - max(0.5, abs(low) / 100), high + max(0.5, abs(high) / 100)
    edges = np.linspace(low, high, HISTOGRAM_BINS + 1)
    # The risks of a rare class crowd against 0, where equal bins would show one bar.
    first, median = ranking.negatives.scores[
        ranking.negatives.position_at(np.array([0.01, 0.5]) * ranking.negatives.total)
    ]
    typical_positive = ranking.positives.scores[ranking.positives.position_at(ranking.positives.total / 2)]
    if logarithmic := bool(low >= 0 and 0 < median < high / 30 and typical_positive < high / 2):
        edges = np.geomspace(max(float(first), float(median) / 1000), high, HISTOGRAM_BINS + 1)
    inner = [-np.inf, *edges[1:-1], np.inf]
    positives, negatives = (-np.diff(side.flagged(inner)) / side.total for side in ranking.classes)
    return Histogram(edges, positives, negatives, logarithmic)


def calibration_bins(ranking: Ranking, intervals: Intervals, least_rows: int) -> tuple[CalibrationBin, ...]:
    """Bins of about equal mass that never split a tie. For a rare class the top bin is split further.

    A bin of fewer than `least_rows` rows joins a neighbour, so that none shows a single person's outcome.
    """
    rows = sum(side.design.rows for side in ranking.classes)
    mass = ranking.positives.total + ranking.negatives.total
    bins = min(max(rows // 25, 2), 10)
    shares = [number / bins for number in range(1, bins)]
    if ranking.positives.total < 0.05 * mass:
        shares += [1 - top for top in (0.03, 0.01, 0.003, 0.001) if top * rows >= 50]
    stops = _stops(ranking)
    below = 1 - (ranking.positives.flagged(stops) + ranking.negatives.flagged(stops)) / mass
    nearest = np.abs(np.round(below, 9) - np.array(shares)[:, None]).argmin(axis=1)
    found = []
    for low, high in pairwise(_without_small_bins(ranking, _distinct(stops[nearest]), least_rows)):
        parts = [slice(*side.position([low, high])) for side in ranking.classes]
        sides = [
            ClassScores(side.scores[own], side.design.take(own))
            for side, own in zip(ranking.classes, parts, strict=True)
        ]
        if any(side.scores.size for side in sides):
            everyone = tallies(Ranking(*sides), [-np.inf])[0]
            predicted = sum(side.design.sum(side.scores.astype(float, copy=False)) for side in sides) / everyone.mass()
            observed = proportions(everyone, intervals, ["prevalence"])["prevalence"]
            found.append(CalibrationBin(sum(side.design.rows for side in sides), predicted, observed))
    return tuple(found)


def _without_small_bins(ranking: Ranking, inner_edges: Floats, least_rows: int) -> list[float]:
    """The edges that remain when the smallest bin joins its smaller neighbour, until all are large enough."""
    edges = np.array([-np.inf, *inner_edges, np.inf])
    rows_above = ranking.positives.rows_flagged(edges) + ranking.negatives.rows_flagged(edges)
    while edges.size > 2:
        rows = -np.diff(rows_above)
        smallest = int(rows.argmin())
        if rows[smallest] >= least_rows:
            break
        below = rows[smallest - 1] if smallest > 0 else np.inf
        above = rows[smallest + 1] if smallest + 1 < rows.size else np.inf
        shared_edge = smallest if below <= above else smallest + 1
        edges, rows_above = np.delete(edges, shared_edge), np.delete(rows_above, shared_edge)
    return edges.tolist()
