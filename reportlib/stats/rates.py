"""Everything that follows from a two-class confusion matrix."""

import math
from collections.abc import Iterable, Mapping, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from reportlib.stats import agreement
from reportlib.stats.design import balanced_size
from reportlib.stats.estimate import NO_NEGATIVES, NO_POSITIVES, Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.tally import CELLS, FN, FP, TN, TP, Tally

POSITIVES, NEGATIVES = (TP, FN), (FP, TN)

# The cells above and below the line, and what it means if those below are empty.
PROPORTIONS: dict[str, tuple[Sequence[int], Sequence[int], str]] = {
    "tpr": ((TP,), POSITIVES, NO_POSITIVES),
    "fpr": ((FP,), NEGATIVES, NO_NEGATIVES),
    "fnr": ((FN,), POSITIVES, NO_POSITIVES),
    "tnr": ((TN,), NEGATIVES, NO_NEGATIVES),
    "ppv": ((TP,), (TP, FP), "no row was called positive"),
    "npv": ((TN,), (TN, FN), "no row was called negative"),
    "accuracy": ((TP, TN), CELLS, "there are no rows"),
    "selection_rate": ((TP, FP), CELLS, "there are no rows"),
    "prevalence": (POSITIVES, CELLS, "there are no rows"),
}


class Share(NamedTuple):
    value: float
    rows: float  # effective
    influence: list[float]


def share_of(tally: Tally, above: Sequence[int], below: Sequence[int], intervals: Intervals) -> Share:
    mass, size = tally.mass(below), tally.size(below)
    value = min(tally.mass(above) / mass, 1.0)
    influence = [((cell in above) - value) / mass if cell in below else 0.0 for cell in CELLS]
    effective = intervals.effective_size(value, tally.variance(influence, size), size)
    return Share(value, min(effective, size.rows), influence)


def proportion(
    tally: Tally, above: Sequence[int], below: Sequence[int], if_empty: str, intervals: Intervals
) -> Estimate:
    numerator, denominator = tally.mass(above), tally.mass(below)
    if not denominator:
        return Estimate(None, numerator=0, denominator=0, reason=if_empty)
    share = share_of(tally, above, below, intervals)
    low, high = intervals.rate(share.value, share.rows)
    return Estimate(share.value, low, high, None, numerator, denominator, intervals.rate_method)


def proportions(tally: Tally, intervals: Intervals, keys: Iterable[str] = PROPORTIONS) -> dict[str, Estimate]:
    return {key: proportion(tally, *PROPORTIONS[key], intervals) for key in keys}


def matrix_metrics(tally: Tally, intervals: Intervals) -> dict[str, Estimate]:
    jaccard = proportion(tally, (TP,), (TP, FP, FN), "no row is positive or was called so", intervals)
    sizes = [tally.size(side) for side in (POSITIVES, NEGATIVES) if tally.mass(side)]
    summaries = agreement.summarise(
        (agreement.balanced_accuracy, agreement.mcc, agreement.kappa),
        np.array(tally.totals, float).reshape(2, 2),
        lambda cells: tally.variance(cells.tolist(), balanced_size(sizes)),
        sizes,
        intervals,
    )
    return {
        **proportions(tally, intervals),
        **summaries,
        "f1": jaccard.mapped(lambda share: 2 * share / (1 + share)),
        "lr_positive": _ratio(tally, TP, FP, "there are no false positives to divide by", intervals),
        "lr_negative": _ratio(tally, FN, TN, "there are no true negatives to divide by", intervals),
        "dor": _ratio(
            tally, TP, FP, "there are no false positives or no false negatives to divide by", intervals, True
        ),
    }


def _ratio(tally: Tally, top: int, bottom: int, if_infinite: str, intervals: Intervals, odds: bool = False) -> Estimate:
    """A rate among positives over one among negatives, or the ratio of their odds, with a log-scale interval."""
    if not tally.mass(POSITIVES) or not tally.mass(NEGATIVES):
        return undefined(NO_NEGATIVES if tally.mass(POSITIVES) else NO_POSITIVES)
    a, b = share_of(tally, (top,), POSITIVES, intervals), share_of(tally, (bottom,), NEGATIVES, intervals)
    cells = tally.totals
    above = cells[top] * (cells[TN] if odds else tally.mass(NEGATIVES))
    below = cells[bottom] * (cells[FN] if odds else tally.mass(POSITIVES))
    if not below:
        return undefined(if_infinite)
    value = above / below
    # Where an empty cell leaves the log no usable variance, half a row goes into each.
    usable = min(a.value, b.value) > 0 and (max if odds else min)(a.value, b.value) < 1
    extra = 0.0 if usable else 0.5
    logs, errors = [], []
    for share in (a, b):
        hits, misses = share.value * share.rows + extra, (1 - share.value) * share.rows + extra
        logs.append(math.log(hits / (misses if odds else hits + misses)))
        errors.append(math.sqrt(1 / hits + 1 / misses if odds else misses / (hits * (hits + misses))))
    scale = math.sqrt(max(tally.covariance(a.influence, a.influence) * tally.covariance(b.influence, b.influence), 0))
    correlation = min(tally.covariance(a.influence, b.influence) / scale, 0.9) if scale and not extra else 0.0
    half = min(intervals.z * math.sqrt(errors[0] ** 2 + errors[1] ** 2 - 2 * correlation * errors[0] * errors[1]), 300)
    centre = logs[0] - logs[1]
    return Estimate(value, min(math.exp(centre - half), value), max(math.exp(centre + half), value), method="log")


def predictive_values(metrics: Mapping[str, Estimate], prevalence: float) -> dict[str, Estimate]:
    """PPV and NPV at another prevalence, by Bayes' rule."""
    return {
        "ppv": _share_right(metrics["tpr"], metrics["fpr"], prevalence, PROPORTIONS["ppv"][2]),
        "npv": _share_right(metrics["tnr"], metrics["fnr"], 1 - prevalence, PROPORTIONS["npv"][2]),
    }


def _share_right(right: Estimate, wrong: Estimate, share: float, if_empty: str) -> Estimate:
    """share·right / (share·right + (1 − share)·wrong), with the two rates' intervals combined by MOVER."""
    if right.value is None or wrong.value is None or not right.value + wrong.value:
        return undefined(right.reason or wrong.reason or if_empty)
    odds = share / (1 - share)
    low = odds * _lowest_ratio(right, wrong)
    value = odds * right.value / (odds * right.value + wrong.value)
    high = odds / (odds + _lowest_ratio(wrong, right))
    return Estimate(value, min(low / (1 + low), value), max(high, value), method="mover")


def _lowest_ratio(a: Estimate, b: Estimate) -> float:
    """The R at which the interval of a − R·b just reaches 0."""
    assert a.value is not None and a.low is not None and b.value is not None and b.high is not None
    product, own = a.value * b.value, a.low * (2 * a.value - a.low)
    return own / (product + math.sqrt(max(product**2 - own * b.high * (2 * b.value - b.high), 0))) if own > 0 else 0.0


def net_benefit(tally: Tally, threshold: float, intervals: Intervals) -> Estimate:
    """True positives per row, less false positives at the odds that the threshold implies."""
    return _mean_worth(tally, (1, 0, -threshold / (1 - threshold), 0), intervals)


def mean_cost(tally: Tally, fp_cost: float, fn_cost: float, intervals: Intervals) -> Estimate:
    return _mean_worth(tally, (0, fn_cost, fp_cost, 0), intervals)


def _mean_worth(tally: Tally, worths: Sequence[float], intervals: Intervals) -> Estimate:
    mass, size = tally.mass(), tally.size()
    value = sum(map(mul, worths, tally.totals)) / mass
    influence = [(worth - value) / mass for worth in worths]
    return intervals.bounded(value, tally.variance(influence, size), size, min(worths), max(worths))
