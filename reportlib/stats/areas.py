"""Areas under the ROC and precision-recall curves."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportlib.stats import bootstrap_curves
from reportlib.stats.arrays import NOISE, Floats, dot, running_total
from reportlib.stats.design import Size, Variance, balanced_size
from reportlib.stats.estimate import Estimate, Method, undefined
from reportlib.stats.intervals import Intervals, newcombe, on_logit_scale
from reportlib.stats.ranking import PARTIAL_FPR, RocSteps

BAND_DECIMALS = 4  # enough for any usual edge of a band


class AucInfluence(NamedTuple):
    """An area under a curve, and the influence on it of each run of positives and of negatives."""

    value: float
    of_positives: Floats
    of_negatives: Floats


def auc_influence(steps: RocSteps) -> AucInfluence:
    """The share of positive–negative pairs in the right order, with ties counted half (Bamber 1975).

    A row's influence is its placement value (DeLong et al. 1988) less the AUC, over its class's mass.
    """
    positives, negatives = steps.ranking.positives.total, steps.ranking.negatives.total
    outranked = negatives - steps.fp  # at each step, the mass of the negatives that score lower
    outranked[steps.tied] += steps.tied_mass / 2
    # One division of two exact sums, so that 97 pairs of 100 is the same float as 0.97.
    value = dot(steps.mass, outranked) / (positives * negatives)
    if steps.ranking.positives.design.weight is not None:
        value = without_noise(value)
    of_positives = outranked  # changed in place, to spare memory
    of_positives -= value * negatives
    of_positives /= positives * negatives
    of_negatives = (steps.tp - value * positives) / (positives * negatives)
    return AucInfluence(value, of_positives, steps.with_ties(of_negatives, share=0.5))


def without_noise(value: float) -> float:
    """Sums of weights carry rounding, which must not move a value off a band's edge, 0 or 1."""
    rounded = round(value, BAND_DECIMALS)
    return rounded if abs(value - rounded) < NOISE else value


def auc(steps: RocSteps, intervals: Intervals) -> Estimate:
    """The area under the ROC curve, with DeLong's (1988) standard error."""
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    value, of_positives, of_negatives = auc_influence(steps)
    sizes = [class_scores.design.size for class_scores in steps.ranking.classes]
    variance = steps.variance(of_positives, of_negatives)
    return auc_interval(value, variance, sizes, intervals, _auc_method(steps, intervals))


def resampled(metrics: dict[str, Estimate], steps: RocSteps, intervals: Intervals) -> dict[str, Estimate]:
    """Measures of this curve, with the bootstrap's intervals where `intervals` ask for them."""
    return intervals.percentiles(metrics, curve_draws(steps, metrics, intervals))


def curve_draws(steps: RocSteps, keys: Collection[str], intervals: Intervals) -> Mapping[str, Floats]:
    """The value in each resample of those measures that `intervals` leaves to the bootstrap."""
    wanted = [key for key in keys if key != "auc" and intervals.is_standard]
    if "auc" in keys and _auc_method(steps, intervals) is Method.BOOTSTRAP:
        wanted.append("auc")
    if not wanted or steps.ranking.undefined_reason:
        return {}
    return bootstrap_curves.of_steps(steps, wanted, intervals)


def _auc_method(steps: RocSteps, intervals: Intervals) -> Method:
    return intervals.auc_method(fits_delong=intervals.is_standard and steps.ranking.design.is_simple)


def auc_interval(
    value: float, variance: Variance, classes: Sequence[Size], intervals: Intervals, method: Method
) -> Estimate:
    """The interval of an AUC of two classes, or of a mean of AUCs over several.

    `delong` is AUC ± z·SE. `robust`, a combination that is reportlib's own, takes the outer bounds of that interval
    on the logit scale and of Newcombe's (2006). It stands in for a standard interval that has no width.
    """
    size = balanced_size(classes)
    critical = intervals.critical(size)
    se = None
    if all(class_size.units > 1 + NOISE for class_size in classes):
        se = math.sqrt(variance.value) if variance.value > NOISE**2 else 0.0
    if method is Method.DELONG and se is not None and (se or not intervals.wants_standard):
        return Estimate(
            value, max(value - critical * se, 0.0), min(value + critical * se, 1.0), se, method=Method.DELONG
        )
    if len(classes) > 2:
        # Newcombe's formula knows two classes, so each gets half the balanced size.
        half = Size(size.rows / 2, size.units / 2, size.clustered)
        classes = [half, half]
    positives, negatives = (_effective_rows(class_size, value, variance if se else None) for class_size in classes)
    low, high = newcombe(value, positives, negatives, critical if se else intervals.z)
    if se and 0 < value < 1:
        logit_low, logit_high = on_logit_scale(value, critical * se)
        low, high = min(low, logit_low), max(high, logit_high)
    return Estimate(value, low, high, se, method=Method.ROBUST)


def _effective_rows(size: Size, value: float, variance: Variance | None) -> float:
    """A class's rows over the design effect of its clusters (Kish 1965).

    Where few rows are out of order the measured effect is unsure. So reportlib averages it, at a weight of
    n·AUC·(1 − AUC), with the worst case at a weight of 1: that each cluster is worth one row.
    """
    if not size.clustered or variance is None or not variance.of_rows:
        return size.units
    evidence = size.rows * value * (1 - value)
    design_effect = (evidence * variance.value / variance.of_rows + size.rows / size.units) / (evidence + 1)
    return min(max(size.rows / design_effect, size.units), size.rows)


def partial_auc(steps: RocSteps, intervals: Intervals) -> Estimate:
    """The area for false positive rates up to `PARTIAL_FPR`, standardised after McClish (1989).

    That is (1 + (T − c)/(1 − c)) / 2, where T is the mean TPR over the range and c its value by chance. So chance
    gives 0.5 and perfection 1. T gets the score interval.
    """
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    mean_tpr, variance = _mean_tpr(steps)
    # Only the negatives inside the range shape this part of the curve.
    positives, negatives = steps.ranking.positives.design.size, steps.ranking.negatives.design.size
    size = Size(
        rows=min(positives.rows, max(negatives.rows * PARTIAL_FPR, 1)),
        units=min(positives.units, max(negatives.units * PARTIAL_FPR, 1)),
        clustered=positives.clustered,
    )
    chance = PARTIAL_FPR / 2
    standardised = intervals.bounded(mean_tpr, variance, size).mapped(
        lambda tpr: (1 + (tpr - chance) / (1 - chance)) / 2
    )
    return replace(standardised, se=math.sqrt(variance) / (2 * (1 - chance)))


def _mean_tpr(steps: RocSteps) -> tuple[float, float]:
    """The mean height of the ROC curve up to `PARTIAL_FPR`, and its variance by the delta method."""
    positives, negatives = steps.ranking.classes
    allowed_fp = PARTIAL_FPR * negatives.total
    # Each step adds a strip to the area, as high as its mass and as wide as the false positives still allowed.
    width = np.maximum(allowed_fp - steps.fp, 0)
    mass_inside = np.where(steps.fp < allowed_fp, steps.mass, 0)
    # A tie is a diagonal, and one of them may be cut by the limit.
    width_at_tie = allowed_fp - (steps.fp[steps.tied] - steps.tied_mass)
    share_inside = np.clip(width_at_tie / np.maximum(steps.tied_mass, NOISE * negatives.total), 0, 1)
    width[steps.tied] = share_inside * (width_at_tie - share_inside * steps.tied_mass / 2)
    mass_inside[steps.tied] = share_inside * steps.mass[steps.tied]
    whole_area = positives.total * allowed_fp
    mean_tpr = dot(steps.mass, width) / whole_area

    # In place from here: at millions of steps, temporaries set the audit's peak memory.
    of_negatives = steps.with_ties(running_total(mass_inside), share=share_inside / 2)
    del mass_inside
    of_negatives -= dot(np.diff(negatives.mass_before(steps.negative_edges)), of_negatives) / negatives.total
    of_negatives /= -whole_area
    of_positives = width
    of_positives -= mean_tpr * allowed_fp
    of_positives /= whole_area
    return mean_tpr, steps.variance(of_positives, of_negatives).value


def average_precision(steps: RocSteps, intervals: Intervals) -> Estimate:
    """The precision at each positive, averaged: the step sum, with no interpolation (Boyd et al. 2013).

    With few positives, m, the sum runs high and its delta-method variance low. So the interval, which is reportlib's
    own, spans the score interval and one centred 2(1 − AP)/(m + 2) lower with 1 + 4/m times the variance.
    """
    if steps.ranking.undefined_reason:
        return undefined(steps.ranking.undefined_reason)
    value, of_positives, of_negatives = precision_influence(steps)
    variance = steps.variance(of_positives, of_negatives).value
    size = steps.ranking.positives.design.size
    cautious = intervals.bounded(lowered_precision(value, size), variance * (1 + 4 / size.rows), size)
    return intervals.bounded(value, variance, size).spanning(cautious)


def lowered_precision(value: float, positives: Size) -> float:
    """An average precision, less what it may run high by with so few positives."""
    return value - 2 * (1 - value) / (positives.rows + 2)


def precision_influence(steps: RocSteps) -> AucInfluence:
    """The average precision, and the influences on it."""
    positives = steps.ranking.positives
    flagged = np.maximum(steps.tp[:-1] + steps.fp, steps.mass)
    flagged[flagged == 0] = 1  # a weight too small to move the running total
    precision = steps.tp[:-1] / flagged
    value = dot(steps.mass, precision) / positives.total

    # Any row dilutes the precision at each step that flags it. A positive also adds to that precision, and to the sum.
    # In place from here: at millions of steps, temporaries set the audit's peak memory.
    share_of_flagged = np.divide(steps.mass, flagged, out=flagged)
    of_negatives = running_total(share_of_flagged * precision)
    of_negatives /= -positives.total
    of_positives = np.cumsum(share_of_flagged, out=share_of_flagged)
    of_positives += precision
    of_positives -= value
    of_positives /= positives.total
    of_positives += of_negatives[1:]
    return AucInfluence(value, of_positives, steps.with_ties(of_negatives, share=1.0))
