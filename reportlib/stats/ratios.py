"""Likelihood ratios and the diagnostic odds ratio, with intervals that are normal on the log scale.

Each compares a rate among the positives with one among the negatives. For a rate of h hits and m misses, the log of
the rate has the variance m / (h(h + m)) (Simel et al. 1991), and the log of its odds 1/h + 1/m (Woolf 1955).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from reportlib.stats.estimate import NO_NEGATIVES, NO_POSITIVES, Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.methods import Method
from reportlib.stats.shares import share_influence, share_of
from reportlib.stats.tally import FN, FP, NEGATIVES, POSITIVES, TN, TP, Tally

CONTINUITY_CORRECTION = 0.5  # rows added to each cell where an empty one leaves no variance (Haldane 1956)
MOST_CORRELATION = 0.9  # few clusters can give an estimate of 1, which would leave the interval no width
WIDEST_LOG = 300  # keeps the bounds within a float's range


class _Log(NamedTuple):
    """The logarithm of a rate or of its odds, with its standard error."""

    value: float
    se: float


def ratio_metrics(tally: Tally, intervals: Intervals) -> dict[str, Estimate]:
    """LR+ = TPR / FPR, LR− = FNR / TNR, and the diagnostic odds ratio TP·TN / (FP·FN)."""
    if not tally.mass(POSITIVES) or not tally.mass(NEGATIVES):
        reason = NO_NEGATIVES if tally.mass(POSITIVES) else NO_POSITIVES
        return dict.fromkeys(("lr_positive", "lr_negative", "dor"), undefined(reason))
    return {
        "lr_positive": _likelihood_ratio(tally, TP, FP, "there are no false positives to divide by", intervals),
        "lr_negative": _likelihood_ratio(tally, FN, TN, "there are no true negatives to divide by", intervals),
        "dor": _odds_ratio(tally, intervals),
    }


def _likelihood_ratio(
    tally: Tally, positive_cell: int, negative_cell: int, if_infinite: str, intervals: Intervals
) -> Estimate:
    denominator = tally.totals[negative_cell] * tally.mass(POSITIVES)
    if not denominator:
        return undefined(if_infinite)
    value = tally.totals[positive_cell] * tally.mass(NEGATIVES) / denominator
    shares = tally.totals[positive_cell] / tally.mass(POSITIVES), tally.totals[negative_cell] / tally.mass(NEGATIVES)
    has_variance = 0 < min(shares) < 1
    cells = positive_cell, negative_cell
    return _with_log_interval(value, cells, _log_rate, tally, intervals, corrected=not has_variance)


def _odds_ratio(tally: Tally, intervals: Intervals) -> Estimate:
    denominator = tally.totals[FP] * tally.totals[FN]
    if not denominator:
        return undefined("there are no false positives or no false negatives to divide by")
    value = tally.totals[TP] * tally.totals[TN] / denominator
    shares = tally.totals[TP] / tally.mass(POSITIVES), tally.totals[FP] / tally.mass(NEGATIVES)
    has_variance = all(0 < share < 1 for share in shares)
    return _with_log_interval(value, (TP, FP), _log_odds, tally, intervals, corrected=not has_variance)


def _log_rate(hits: float, misses: float) -> _Log:
    return _Log(math.log(hits / (hits + misses)), math.sqrt(misses / (hits * (hits + misses))))


def _log_odds(hits: float, misses: float) -> _Log:
    return _Log(math.log(hits / misses), math.sqrt(1 / hits + 1 / misses))


def _with_log_interval(
    value: float,
    cells: tuple[int, int],
    logarithm: Callable[[float, float], _Log],
    tally: Tally,
    intervals: Intervals,
    *,
    corrected: bool,
) -> Estimate:
    """The ratio `value` of two `cells`' rates, with its interval. The continuity correction moves the interval only."""
    rates = share_of(tally, cells[:1], POSITIVES, intervals), share_of(tally, cells[1:], NEGATIVES, intervals)
    added = CONTINUITY_CORRECTION if corrected else 0.0
    top, bottom = (logarithm(rate.value * rate.rows + added, (1 - rate.value) * rate.rows + added) for rate in rates)
    correlation = 0.0 if corrected else _correlation(tally, *cells)
    se = math.sqrt(top.se**2 + bottom.se**2 - 2 * correlation * top.se * bottom.se)
    centre, half_width = top.value - bottom.value, min(intervals.z * se, WIDEST_LOG)
    low, high = math.exp(centre - half_width), math.exp(centre + half_width)
    return Estimate(value, min(low, value), max(high, value), method=Method.LOG)


def _correlation(tally: Tally, positive_cell: int, negative_cell: int) -> float:
    """The correlation of two rates. It is 0 unless clusters hold both positives and negatives."""
    if tally.cross is None:
        return 0.0
    a, b = share_influence(tally, [positive_cell], POSITIVES), share_influence(tally, [negative_cell], NEGATIVES)
    variances = tally.covariance(a, a) * tally.covariance(b, b)
    if variances <= 0:
        return 0.0
    return min(tally.covariance(a, b) / math.sqrt(variances), MOST_CORRELATION)
