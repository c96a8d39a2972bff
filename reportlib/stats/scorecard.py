"""A scorecard's measures: Gini, the Kolmogorov–Smirnov statistic, and the gains and lift of each tenth."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, blurred
from reportlib.stats.estimate import Estimate, Values, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import TENTHS, ClassScores, Ranking
from reportlib.stats.rates import balanced_accuracy
from reportlib.stats.tally import POSITIVES, Tally, tallies


@dataclass(frozen=True)
class Gain:
    """One tenth of the rows, counted from the most positive score down."""

    depth: float  # the share of all rows that lie in this tenth or above it
    rate: float  # the share of this tenth that is positive
    captured: Estimate  # the share of all positives that lie in this tenth or above it
    lift: Estimate  # captured over depth
    n: float  # a tenth of the rows, or of their weight
    positives: float
    edge: float | None  # the score at which it ends, rounded. The last tenth has none, since that is one row's score

    @classmethod
    def of(cls, depth: float, rate: float, captured: Estimate, n: float, edge: float | None = None) -> "Gain":
        return cls(depth, rate, captured, captured.mapped(lambda share: share / depth), n, rate * n, edge)


def gini(auc: Estimate) -> Estimate:
    """2·AUC − 1, with the AUC's interval."""
    return replace(auc.mapped(_from_chance), se=None if auc.se is None else 2 * auc.se)


def ks(ranking: Ranking, youden_cut: float, intervals: Intervals) -> Estimate:
    """The largest TPR − FPR, which is 2·(balanced accuracy) − 1 at Youden's threshold.

    The largest of many differences runs high. So the lower bound, which is reportlib's own, takes the quantile
    √(−2·ln(α/2)) in place of z. Where both rates are a half, that gives Smirnov's (1939) limit.
    """
    if ranking.undefined_reason:
        return undefined(ranking.undefined_reason)
    (cells,) = tallies(ranking, [youden_cut])
    quantile = math.sqrt(-2 * math.log((1 - intervals.confidence) / 2))
    cautious = replace(intervals, confidence=math.erf(quantile / math.sqrt(2)))
    usual, wider = balanced_accuracy(cells, intervals), balanced_accuracy(cells, cautious)
    assert usual.value is not None
    # Flagging nobody has a balanced accuracy of a half, so the best threshold has no less.
    return replace(usual, value=max(usual.value, 0.5), low=max(wider.bounds[0], 0.5)).mapped(_from_chance)


def _from_chance(share: Values) -> Values:
    return 2 * share - 1


def gains(ranking: Ranking, intervals: Intervals, draws: Floats | None = None, sign: float = 1) -> tuple[Gain, ...]:
    """Both classes must occur. Rows that tie at a tenth's edge are shared out between its two sides.

    `draws` has each resample's captured shares, where the intervals are to be the bootstrap's. `sign` turns the
    ranking's scores into the model's own.
    """
    positives, total = ranking.positives.total, ranking.total
    # Halfway points too: the rate around an edge says what moving that edge would gain.
    depths = np.arange(1, 2 * TENTHS + 1) / (2 * TENTHS)
    cuts = np.maximum(*(_edge_scores(ranking, class_scores, depths * total) for class_scores in ranking.classes))
    beyond = np.nextafter(cuts, np.inf, dtype=cuts.dtype)
    above = ranking.flagged(beyond)
    share_of_tie = ((depths * total - above) / (ranking.flagged(cuts) - above)).clip(0, 1)
    found = share_of_tie * ranking.positives.flagged(cuts) + (1 - share_of_tie) * ranking.positives.flagged(beyond)
    found = np.append(0, found)  # so that found[2k] is at the k-th tenth

    thresholds = sorted({*cuts[1:-1:2].tolist(), *beyond[1:-1:2].tolist()})
    tally_at = dict(zip(thresholds, tallies(ranking, thresholds), strict=True))
    scores = (sign * cuts[1:-1:2]).tolist()
    edges = [*(blurred(score, spread=abs(scores[0] - scores[-1])) for score in scores), None]
    results = []
    for tenth in range(1, TENTHS + 1):
        depth, edge = tenth / TENTHS, 2 * tenth
        captured = Estimate(1.0, 1.0, 1.0)
        if tenth < TENTHS:
            rate_at_edge = float(found[edge + 1] - found[edge - 1]) * TENTHS / total
            tied = float(share_of_tie[edge - 1])
            sides = (tied, tally_at[float(cuts[edge - 1])]), (1 - tied, tally_at[float(beyond[edge - 1])])
            captured = _captured(float(found[edge]) / positives, depth, rate_at_edge, sides, intervals)
            captured = intervals.percentile(captured, None if draws is None else draws[:, tenth - 1])
        rate = float(found[edge] - found[edge - 2]) * TENTHS / total
        results.append(Gain.of(depth, min(max(rate, 0.0), 1.0), captured, total / TENTHS, edges[tenth - 1]))
    return tuple(results)


def _edge_scores(ranking: Ranking, class_scores: ClassScores, masses: Floats) -> Floats:
    """For each mass, the class's highest score that flags at least as much, or −∞.

    Every √n-th score narrows it down to one stretch of the scores, all of which are then tried.
    """
    scores, needed = class_scores.scores, masses[:, None] * (1 - NOISE)
    stride = math.isqrt(scores.size)
    stretch = (ranking.flagged(scores[::stride]) >= needed).sum(axis=1, keepdims=True) - 1
    candidates = scores.take(stretch * stride + np.arange(stride), mode="clip")
    edges: Floats = np.where(ranking.flagged(candidates) >= needed, candidates, -np.inf).max(axis=1)
    return edges


def _captured(
    value: float, depth: float, rate_at_edge: float, sides: tuple[tuple[float, Tally], ...], intervals: Intervals
) -> Estimate:
    """The score interval, from a delta-method variance that allows for the edge being a quantile of these rows.

    A row's influence is ((y − r)·flagged + r·depth − value·y) / positives, for the positive rate r at the edge.
    `sides` are the matrices with and without the rows that tie there, each with its share.
    """
    cells = sides[0][1]
    shared = rate_at_edge * depth
    by_cell = 1 - rate_at_edge + shared - value, shared - value, shared - rate_at_edge, shared
    influence = [amount / cells.mass(POSITIVES) for amount in by_cell]
    size = cells.size(POSITIVES)
    variance = sum(share * side.variance(influence, size) for share, side in sides)
    return intervals.bounded(value, variance, size)
