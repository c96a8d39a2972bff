"""Summaries of a K×K confusion matrix, with intervals by the delta method.

Each summary takes the matrix as shares that sum to 1, with the real class in rows. Below, pᵢᵢ is a share on the
diagonal, rᵢ the share that really is class i, and eᵢ the share estimated as class i.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats, dot
from reportlib.stats.design import Size, balanced_size
from reportlib.stats.estimate import ONE_CLASS, Estimate, undefined
from reportlib.stats.intervals import Intervals

DECIMALS = 14  # a summary is rounded to these, so that an exact 0 or 1 stays one


class Linearised(NamedTuple):
    """A summary's value, and its derivative by each cell's share."""

    value: float
    gradient: Floats


class Undefined(NamedTuple):
    """Why a matrix has no such summary."""

    reason: str


def balanced_accuracy(shares: Floats) -> Linearised | Undefined:
    """The mean of the recalls pᵢᵢ / rᵢ, over the classes that occur (Brodersen et al. 2010)."""
    real = shares.sum(axis=1)
    classes = np.count_nonzero(real)
    if classes < 2:
        return Undefined(ONE_CLASS)
    recall = _divide_or_zero(shares.diagonal(), real)
    gradient = (np.eye(len(real)) - recall[:, None]) * _divide_or_zero(1, real)[:, None] / classes
    return Linearised(recall.sum() / classes, gradient)


def macro_f1(shares: Floats) -> Linearised:
    """The mean of F1 = 2·pᵢᵢ / (rᵢ + eᵢ), over the classes that occur or are estimated (Takahashi et al. 2022)."""
    margins = shares.sum(axis=1) + shares.sum(axis=0)
    classes = np.count_nonzero(margins)
    f1 = _divide_or_zero(2 * shares.diagonal(), margins)
    class_weight = _divide_or_zero(1, margins) / classes
    gradient = np.diag(2 * class_weight) - np.add.outer(f1 * class_weight, f1 * class_weight)
    return Linearised(f1.sum() / classes, gradient)


def kappa(shares: Floats) -> Linearised | Undefined:
    """Cohen's (1960) kappa: 1 − (1 − Σpᵢᵢ) / (1 − Σrᵢeᵢ)."""
    real, estimated = shares.sum(axis=1), shares.sum(axis=0)
    by_chance = _chance_disagreement(real, estimated)
    if by_chance == 0:
        return Undefined("only one class occurs, and only that one is estimated")
    value = 1 - _disagreement(shares) / by_chance
    gradient = (np.eye(len(real)) - (1 - value) * np.add.outer(estimated, real)) / by_chance
    return Linearised(value, gradient)


def mcc(shares: Floats) -> Linearised | Undefined:
    """Matthews's (1975) correlation, for K classes after Gorodkin (2004): (Σpᵢᵢ − Σrᵢeᵢ) / √((1 − Σrᵢ²)(1 − Σeᵢ²))."""
    real, estimated = shares.sum(axis=1), shares.sum(axis=0)
    real_variance = _chance_disagreement(real, real)
    estimated_variance = _chance_disagreement(estimated, estimated)
    if real_variance == 0:
        return Undefined(ONE_CLASS)
    if estimated_variance == 0:
        return Undefined("every row got the same estimate")
    scale = math.sqrt(real_variance * estimated_variance)
    value = (_chance_disagreement(real, estimated) - _disagreement(shares)) / scale
    through_covariance = (np.eye(len(real)) - np.add.outer(estimated, real)) / scale
    through_scale = value * np.add.outer(real / real_variance, estimated / estimated_variance)
    return Linearised(value, through_covariance + through_scale)


def _disagreement(shares: Floats) -> float:
    return shares.sum() - shares.trace()


def _chance_disagreement(a: Floats, b: Floats) -> float:
    """1 − Σaᵢbᵢ, in a form that is exactly 0 where both lie wholly in the same class."""
    return dot(a, b.sum() - b)


def _divide_or_zero(numerator: Floats | float, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros_like(denominator), where=denominator > 0)


class Summary(NamedTuple):
    """A summary, with its key in the results and the least value that it can take. The greatest is 1."""

    key: str
    compute: Callable[[Floats], Linearised | Undefined]
    lowest: float


BALANCED_ACCURACY = Summary("balanced_accuracy", balanced_accuracy, lowest=0)
MACRO_F1 = Summary("macro_f1", macro_f1, lowest=0)
KAPPA = Summary("kappa", kappa, lowest=-1)
MCC = Summary("mcc", mcc, lowest=-1)


def summarise(
    summaries: Sequence[Summary],
    matrix: Floats,
    variance_of: Callable[[Floats], float],
    sizes: Sequence[Size],
    intervals: Intervals,
) -> dict[str, Estimate]:
    """Each summary of `matrix`, with an interval that is reportlib's own construction.

    That spans two score intervals: around the summary, and around its value for the smoothed matrix.
    `variance_of` takes each cell's influence, as a flat array. `sizes` are those of the classes that occur.
    """
    shares, size = matrix / matrix.sum(), balanced_size(sizes)
    smoothed_shares = _smoothed(shares, sizes, intervals.z)

    def estimate(summary: Summary) -> Estimate:
        observed = summary.compute(shares)
        if isinstance(observed, Undefined):
            return undefined(observed.reason)
        smoothed = summary.compute(smoothed_shares)
        assert isinstance(smoothed, Linearised)  # smoothing empties no cell
        influence = (observed.gradient - (observed.gradient * shares).sum()) / matrix.sum()
        variance = variance_of(influence.ravel())
        value = round(float(observed.value), DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0
        around_smoothed = intervals.bounded(float(smoothed.value), variance, size, lowest=summary.lowest)
        return intervals.bounded(value, variance, size, lowest=summary.lowest).spanning(around_smoothed)

    return {summary.key: estimate(summary) for summary in summaries}


def _smoothed(shares: Floats, sizes: Sequence[Size], z: float) -> Floats:
    """The shares after adding z²/(2(K − 1)) hits, and as many misses, to each class that occurs.

    A small class's rate is skewed. Wilson's interval answers that by centring on z²/2 more hits and misses, and this
    does the same for a matrix.
    """
    classes = len(shares)
    other_classes = max(classes - 1, 1)
    real = shares.sum(axis=1)
    occurs = real > 0
    share_of_one_row = np.zeros(classes)
    share_of_one_row[occurs] = real[occurs] / [size.rows for size in sizes]
    added_rows = np.where(np.eye(classes), 1, 1 / other_classes)  # the misses are spread over the other classes
    if classes > 2:
        added_rows *= occurs | shares.any(axis=0)  # a class that is neither real nor estimated stays out
    smoothed = shares + z**2 / (2 * other_classes) * share_of_one_row[:, None] * added_rows
    return smoothed / smoothed.sum()
