"""Areas under the ROC and precision-recall curves."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, dot, running_total
from reportlib.stats.design import Size, Variance, balanced_size
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals, newcombe, on_logit_scale
from reportlib.stats.ranking import RocSteps

PARTIAL_FPR = 0.2


def auc_influence(steps: RocSteps) -> tuple[float, Floats, Floats]:
    """The AUC, and the influence on it of each run of positives and of negatives."""
    positives, negatives = (side.total for side in steps.ranking.classes)
    outranked = negatives - steps.fp
    outranked[steps.tied] += steps.tied_mass / 2
    # One division of two exact sums, so that 97 pairs of 100 is the same float as 0.97.
    value = dot(steps.mass, outranked) / (positives * negatives)
    if steps.ranking.positives.design.weight is not None:
        value = without_noise(value)
    outranked -= value * negatives
    outranked /= positives * negatives
    outranking = (steps.tp - value * positives) / (positives * negatives)
    return value, outranked, steps.with_ties(outranking, 0.5)


def without_noise(value: float) -> float:
    """Sums of weights carry rounding, which must not move a value off a band's edge, 0 or 1."""
    return round(value, 4) if abs(value - round(value, 4)) < NOISE else value


def auc(steps: RocSteps, intervals: Intervals) -> Estimate:
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    value, *influence = auc_influence(steps)
    return auc_interval(
        value, steps.variance(*influence), [side.design.size for side in steps.ranking.classes], intervals
    )


def auc_interval(value: float, variance: Variance, classes: Sequence[Size], intervals: Intervals) -> Estimate:
    """For two classes, or for a mean of AUCs over several."""
    size = balanced_size(classes)
    critical = intervals.critical(size)
    se = None
    if min(own.units for own in classes) > 1 + NOISE:
        se = math.sqrt(variance.value) if variance.value > NOISE**2 else 0.0
    if intervals.auc_method == "delong" and se is not None:
        return Estimate(value, max(value - critical * se, 0.0), min(value + critical * se, 1.0), se, method="delong")
    if len(classes) > 2:
        classes = [Size(size.rows / 2, size.units / 2, size.clustered)] * 2
    positives, negatives = (_effective_rows(own, value, variance if se else None) for own in classes)
    low, high = newcombe(value, positives, negatives, critical if se else intervals.z)
    if se and 0 < value < 1:
        logit_low, logit_high = on_logit_scale(value, critical * se)
        low, high = min(low, logit_low), max(high, logit_high)
    return Estimate(value, low, high, se, method="robust")


def _effective_rows(size: Size, value: float, variance: Variance | None) -> float:
    """Rows over the design effect, drawn towards one row a cluster where few rows are out of order."""
    if not size.clustered or variance is None or not variance.of_rows:
        return size.units
    events = size.rows * value * (1 - value)
    effect = (events * variance.value / variance.of_rows + size.rows / size.units) / (events + 1)
    return min(max(size.rows / effect, size.units), size.rows)


def partial_auc(steps: RocSteps, intervals: Intervals) -> Estimate:
    """The area for specificity 0.8 to 1, rescaled after McClish so that chance is 0.5 and perfection 1."""
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    positives, negatives = (side.total for side in steps.ranking.classes)
    allowed = PARTIAL_FPR * negatives
    height = np.maximum(allowed - steps.fp, 0)
    counted = np.where(steps.fp < allowed, steps.mass, 0)
    # A tie is a diagonal, and one of them may be cut by the limit.
    room = allowed - (steps.fp[steps.tied] - steps.tied_mass)
    inside = np.clip(room / np.maximum(steps.tied_mass, NOISE * negatives), 0, 1)
    height[steps.tied] = inside * (room - inside * steps.tied_mass / 2)
    counted[steps.tied] = inside * steps.mass[steps.tied]
    scale = positives * allowed
    mean_tpr = dot(steps.mass, height) / scale
    of_negatives = steps.with_ties(running_total(counted), inside / 2)
    del counted
    of_negatives -= dot(np.diff(steps.ranking.negatives.mass_before(steps.negative_edges)), of_negatives) / negatives
    of_negatives /= -scale
    height -= mean_tpr * allowed
    height /= scale
    variance = steps.variance(height, of_negatives)
    # Only the negatives inside the limit shape this part of the curve.
    own, other = (side.design.size for side in steps.ranking.classes)
    size = own._replace(
        rows=min(own.rows, max(other.rows * PARTIAL_FPR, 1)), units=min(own.units, max(other.units * PARTIAL_FPR, 1))
    )
    chance = PARTIAL_FPR / 2
    estimate = intervals.bounded(mean_tpr, variance.value, size)
    standardised = estimate.mapped(lambda share: (1 + (share - chance) / (1 - chance)) / 2)
    return replace(standardised, se=math.sqrt(variance.value) / (2 * (1 - chance)))


def average_precision(steps: RocSteps, intervals: Intervals) -> Estimate:
    """The precision at each positive, averaged: the step sum, with no interpolation."""
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    positives = steps.ranking.positives
    flagged = np.maximum(steps.tp[:-1] + steps.fp, steps.mass)
    flagged[flagged == 0] = 1  # a weight too small to move the running total
    precision = steps.tp[:-1] / flagged
    value = dot(steps.mass, precision) / positives.total
    # In place from here: at millions of steps, temporaries set the audit's peak memory.
    pull = np.divide(steps.mass, flagged, out=flagged)
    of_negatives = running_total(pull * precision)
    of_negatives /= -positives.total
    of_positives = np.cumsum(pull, out=pull)
    of_positives += precision
    of_positives -= value
    of_positives /= positives.total
    of_positives += of_negatives[1:]
    variance = steps.variance(of_positives, steps.with_ties(of_negatives, 1.0))
    # With few positives the step sum runs high and its variance low, by about this much.
    size = positives.design.size
    cautious = intervals.bounded(value - 2 * (1 - value) / (size.rows + 2), variance.value * (1 + 4 / size.rows), size)
    return intervals.bounded(value, variance.value, size).spanning(cautious)
