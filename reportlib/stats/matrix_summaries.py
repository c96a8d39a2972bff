"""Summaries of a K×K confusion matrix, with intervals by the delta method.

A summary needs only three shares of each class i: pᵢᵢ on the diagonal, rᵢ that really is that class, and eᵢ that is
estimated as it. So the work grows with K, and not with K².
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, Ints, dot
from reportlib.stats.design import Size
from reportlib.stats.estimate import ONE_CLASS, Estimate, undefined
from reportlib.stats.intervals import Intervals

DECIMALS = 14  # a summary is rounded to these, so that an exact 0 or 1 stays one


class Marginals(NamedTuple):
    """Three numbers for each class: pᵢᵢ, rᵢ and eᵢ, or a summary's derivatives by them."""

    hits: Floats
    real: Floats
    estimated: Floats


class MatrixCells(NamedTuple):
    """The cells of a confusion matrix. Empty ones may be left out."""

    real: Ints
    estimated: Ints
    mass: Floats
    classes: int

    def marginals(self) -> Marginals:
        shares = self.mass / self.mass.sum()

        def by_class(codes: Ints, values: Floats) -> Floats:
            return np.bincount(codes, values, self.classes).astype(float, copy=False)

        hits = by_class(self.real, shares * (self.real == self.estimated))
        return Marginals(hits, by_class(self.real, shares), by_class(self.estimated, shares))

    def influence(self, gradient: Marginals) -> Floats:
        """The influence of a row in each cell on a summary with these derivatives."""
        slope = gradient.real[self.real] + gradient.estimated[self.estimated]
        slope += gradient.hits[self.real] * (self.real == self.estimated)
        total = self.mass.sum()
        return (slope - dot(slope, self.mass) / total) / total


class Linearised(NamedTuple):
    """A summary's value, and its derivatives."""

    value: float
    gradient: Marginals


class Undefined(NamedTuple):
    """Why a matrix has no such summary."""

    reason: str


def balanced_accuracy(shares: Marginals) -> Linearised | Undefined:
    """The mean of the recalls pᵢᵢ / rᵢ, over the classes that occur (Brodersen et al. 2010)."""
    classes = np.count_nonzero(shares.real)
    if classes < 2:
        return Undefined(ONE_CLASS)
    recall = _divide_or_zero(shares.hits, shares.real)
    by_hits = _divide_or_zero(1 / classes, shares.real)
    return Linearised(recall.sum() / classes, Marginals(by_hits, -recall * by_hits, np.zeros(recall.size)))


def macro_f1(shares: Marginals, ends_in_no_answer: bool = False) -> Linearised:
    """The mean of F1 = 2·pᵢᵢ / (rᵢ + eᵢ), over the classes that occur or are estimated (Takahashi et al. 2022).

    The matrix may end in a place for unanswered rows, which is no class.
    """
    both = shares.real + shares.estimated
    classes = np.count_nonzero(both[:-1] if ends_in_no_answer else both)
    f1 = _divide_or_zero(2 * shares.hits, both)
    scale = _divide_or_zero(1 / classes, both)
    return Linearised(f1.sum() / classes, Marginals(2 * scale, -f1 * scale, -f1 * scale))


def macro_f1_slopes(cells: MatrixCells, row_mass: float) -> Floats:
    """For each cell, the fall in macro F1 on leaving out one row of it, for each unit of mass left out."""
    total, shares = cells.mass.sum(), cells.marginals()
    hits, both = shares.hits * total, (shares.real + shares.estimated) * total
    f1 = _divide_or_zero(2 * hits, both)
    left_out, is_hit = np.minimum(cells.mass, row_mass), cells.real == cells.estimated

    def fall(classes: Ints) -> Floats:
        rest = both[classes] - left_out * (1 + is_hit)
        rest[rest < NOISE * total] = 0
        return f1[classes] - _divide_or_zero(2 * (hits[classes] - left_out * is_hit), rest)

    falls = np.where(is_hit, fall(cells.real), fall(cells.real) + fall(cells.estimated))
    return _divide_or_zero(falls / np.count_nonzero(both), left_out)


def weighted_f1(shares: Marginals) -> Linearised:
    """Σrᵢ·F1ᵢ: each class's F1, weighted by its real share."""
    both = shares.real + shares.estimated
    f1 = _divide_or_zero(2 * shares.hits, both)
    scale = _divide_or_zero(shares.real, both)
    return Linearised(dot(shares.real, f1), Marginals(2 * scale, f1 - f1 * scale, -f1 * scale))


def kappa(shares: Marginals) -> Linearised | Undefined:
    """Cohen's (1960) kappa: 1 − (1 − Σpᵢᵢ) / (1 − Σrᵢeᵢ)."""
    _, real, estimated = shares
    by_chance = _chance_disagreement(real, estimated)
    if by_chance == 0:
        return Undefined("only one class occurs, and only that one is estimated")
    value = 1 - _disagreement(shares) / by_chance
    through_chance = (value - 1) / by_chance
    gradient = Marginals(np.full(real.size, 1 / by_chance), through_chance * estimated, through_chance * real)
    return Linearised(value, gradient)


def mcc(shares: Marginals) -> Linearised | Undefined:
    """Matthews's (1975) correlation, for K classes after Gorodkin (2004): (Σpᵢᵢ − Σrᵢeᵢ) / √((1 − Σrᵢ²)(1 − Σeᵢ²))."""
    _, real, estimated = shares
    real_variance = _chance_disagreement(real, real)
    estimated_variance = _chance_disagreement(estimated, estimated)
    if real_variance == 0:
        return Undefined(ONE_CLASS)
    if estimated_variance == 0:
        return Undefined("every row got the same estimate")
    scale = math.sqrt(real_variance * estimated_variance)
    value = (_chance_disagreement(real, estimated) - _disagreement(shares)) / scale
    gradient = Marginals(
        hits=np.full(real.size, 1 / scale),
        real=value * real / real_variance - estimated / scale,
        estimated=value * estimated / estimated_variance - real / scale,
    )
    return Linearised(value, gradient)


def _disagreement(shares: Marginals) -> float:
    return float((shares.real - shares.hits).sum())


def _chance_disagreement(a: Floats, b: Floats) -> float:
    """1 − Σaᵢbᵢ, in a form that is exactly 0 where both lie wholly in the same class."""
    return dot(a, b.sum() - b)


def _divide_or_zero(numerator: Floats | float, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros(denominator.shape), where=denominator > 0)


class Summary(NamedTuple):
    """A summary, with its key in the results and the least value that it can take. The greatest is 1."""

    key: str
    compute: Callable[[Marginals], Linearised | Undefined]
    lowest: float


BALANCED_ACCURACY = Summary("balanced_accuracy", balanced_accuracy, lowest=0)
MACRO_F1 = Summary("macro_f1", macro_f1, lowest=0)
MACRO_F1_WITH_NO_ANSWER = MACRO_F1._replace(compute=partial(macro_f1, ends_in_no_answer=True))
WEIGHTED_F1 = Summary("weighted_f1", weighted_f1, lowest=0)
KAPPA = Summary("kappa", kappa, lowest=-1)
MCC = Summary("mcc", mcc, lowest=-1)


def summarise(
    summaries: Sequence[Summary],
    cells: MatrixCells,
    variance_of: Callable[[Floats], float],
    class_sizes: Sequence[Size],
    size: Size,
    intervals: Intervals,
) -> dict[str, Estimate]:
    """Each summary of a matrix, with an interval that is reportlib's own construction.

    That spans two score intervals: around the summary, and around its value for the smoothed matrix.
    `variance_of` takes each cell's influence. `class_sizes` are those of the classes that occur, and `size` is that
    behind these summaries.
    """
    shares = cells.marginals()
    smoothed_shares = _smoothed(shares, class_sizes, intervals.z)

    def estimate(summary: Summary) -> Estimate:
        observed = summary.compute(shares)
        if isinstance(observed, Undefined):
            return undefined(observed.reason)
        smoothed = summary.compute(smoothed_shares)
        assert isinstance(smoothed, Linearised)  # smoothing empties no cell
        variance = variance_of(cells.influence(observed.gradient))
        value = round(float(observed.value), DECIMALS) + 0.0  # adding 0 turns -0.0 into 0.0
        around_smoothed = intervals.bounded(float(smoothed.value), variance, size, lowest=summary.lowest)
        return intervals.bounded(value, variance, size, lowest=summary.lowest).spanning(around_smoothed)

    return {summary.key: estimate(summary) for summary in summaries}


def _smoothed(shares: Marginals, sizes: Sequence[Size], z: float) -> Marginals:
    """The shares after adding z²/(2(K − 1)) hits, and as many misses, to each class that occurs.

    A small class's rate is skewed. Wilson's interval answers that by centring on z²/2 more hits and misses, and this
    does the same for a matrix.
    """
    classes = shares.real.size
    other_classes = max(classes - 1, 1)
    occurs = shares.real > 0
    added_hits = np.zeros(classes)
    added_hits[occurs] = z**2 / (2 * other_classes) * shares.real[occurs] / [size.rows for size in sizes]
    added_to_cell = added_hits / other_classes  # a class's misses are spread over the other classes
    # Of several classes, one that is neither real nor estimated stays out.
    takes_part = occurs | (shares.estimated > 0) | (classes == 2)
    real = shares.real + added_hits + added_to_cell * (np.count_nonzero(takes_part) - 1)
    estimated = shares.estimated + added_hits + (added_to_cell.sum() - added_to_cell) * takes_part
    total = real.sum()
    return Marginals((shares.hits + added_hits) / total, real / total, estimated / total)
