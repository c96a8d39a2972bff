"""Decision curves (Vickers and Elkin 2006): the net benefit of acting on every row whose risk reaches a threshold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportlib.stats.arrays import NOISE
from reportlib.stats.design import bessel
from reportlib.stats.estimate import Estimate, Method
from reportlib.stats.intervals import Intervals, difference, wilson_roots
from reportlib.stats.rates import proportions
from reportlib.stats.resampling import Draws
from reportlib.stats.tally import FP, POSITIVES, TP, Tally

USUAL_STEP = 0.01  # between thresholds
FEWEST_STEPS = 20  # across a range of risks, so that a narrow one still makes a curve
STEP_DIGITS = 12  # drops the rounding from a multiple of a step, such as 0.07 for 7 × 0.01


@dataclass(frozen=True)
class NetBenefit:
    """One point of a decision curve."""

    threshold: float
    model: float
    low: float
    high: float
    treat_all: float
    method: Method | None = Method.SCORE

    @property
    def estimate(self) -> Estimate:
        """The model's net benefit, with its interval."""
        return Estimate(self.model, self.low, self.high, method=self.method)

    def with_estimate(self, benefit: Estimate) -> "NetBenefit":
        assert benefit.value is not None
        return NetBenefit(self.threshold, benefit.value, *benefit.bounds, self.treat_all, benefit.method)


def decision_thresholds(risks: Sequence[float] | None) -> list[float]:
    """Every hundredth, or a finer power of ten in a narrow range, and the range's ends, short of 0 and 1."""
    start, end = risks or (0, 1)
    step = USUAL_STEP
    while round((end - start) / step, 1) < FEWEST_STEPS:
        step /= 10
    return round_thresholds(start, end, step)


def round_thresholds(start: float, end: float, step: float) -> list[float]:
    """The ends of a range and the multiples of `step` between them, but for 0 and 1."""
    numbers = np.arange(math.floor(start / step), math.ceil(end / step))
    multiples = [multiple for multiple in np.round(numbers * step, STEP_DIGITS).tolist() if start < multiple < end]
    return [threshold for threshold in (start, *multiples, end) if 0 < threshold < 1]


def benefit_of_all(prevalence: float, threshold: float) -> float:
    """The net benefit of acting on every row."""
    return prevalence - (1 - prevalence) * threshold / (1 - threshold)


def decision_curve(thresholds: Sequence[float], cells: Sequence[Tally], intervals: Intervals) -> tuple[NetBenefit, ...]:
    """(TP − FP·t/(1 − t)) / n at each threshold t, given the tally there.

    It is a mean of amounts between −t/(1 − t) and 1, and has the interval of `Intervals.bounded`, for all t at once.
    """
    mass, size = cells[0].mass(), cells[0].size()
    odds = np.array(thresholds) / (1 - np.array(thresholds))
    totals = np.array([tally.totals for tally in cells], float)
    amounts = np.zeros_like(totals)
    amounts[:, TP], amounts[:, FP] = 1, -odds
    values = (totals[:, TP] - odds * totals[:, FP]) / mass
    values[np.abs(values) < NOISE] = 0  # such as 1 hit against 4 false alarms, at odds of 1 to 4
    influence = (amounts - values[:, None]) / mass
    if size.clustered:
        cross = np.array([tally.cross for tally in cells])
        variances = np.einsum("ti,tij,tj->t", influence, cross, influence).clip(0) * bessel(size.units)
    else:
        variances = np.einsum("ti,ti->t", np.array([tally.squares for tally in cells], float), influence**2)

    width = 1 + odds
    shares = ((values + odds) / width).clip(0, 1)
    lower, upper = wilson_roots(shares, intervals.effective_size(shares, variances / width**2, size), intervals.z)
    lows, highs = np.minimum(lower * width - odds, values), (upper * width - odds).clip(values, 1)
    prevalence = cells[0].mass(POSITIVES) / mass
    of_all = [benefit_of_all(prevalence, threshold) for threshold in thresholds]
    return tuple(map(NetBenefit, thresholds, values.tolist(), lows.tolist(), highs.tolist(), of_all))


def restated_curve(
    thresholds: Sequence[float], cells: Sequence[Tally], prevalence: float, intervals: Intervals
) -> tuple[NetBenefit, ...]:
    """π·TPR − (1 − π)·FPR·t/(1 − t), for the prevalence π. Both classes must occur.

    The interval combines those of the two rates by MOVER, as that of a restated predictive value does.
    """
    curve = []
    for threshold, tally in zip(thresholds, cells, strict=True):
        rates = proportions(tally, intervals, ["tpr", "fpr"])
        harm = (1 - prevalence) * threshold / (1 - threshold)
        benefit = difference(_scaled(rates["tpr"], prevalence), _scaled(rates["fpr"], harm), span=math.inf)
        assert benefit.value is not None
        of_all = benefit_of_all(prevalence, threshold)
        curve.append(NetBenefit(threshold, benefit.value, *benefit.bounds, of_all, benefit.method))
    return tuple(curve)


@np.errstate(invalid="ignore")
def with_draws(
    curve: Sequence[NetBenefit], below: Draws, intervals: Intervals, prevalence: float | None = None
) -> tuple[NetBenefit, ...]:
    """With the bootstrap's intervals, from each class's mass `below` the curve's thresholds."""
    positives, negatives = below["positives"][:, -1:], below["negatives"][:, -1:]
    benefits, harms = positives - below["positives"][:, :-1], negatives - below["negatives"][:, :-1]
    harms *= [point.threshold / (1 - point.threshold) for point in curve]
    if prevalence is None:
        benefits -= harms
        benefits /= positives + negatives
    else:
        benefits = prevalence * benefits / positives - (1 - prevalence) * harms / negatives
    points = []
    for point, draws in zip(curve, np.ascontiguousarray(benefits.T), strict=True):
        bounds = intervals.percentile_bounds(point.model, draws)
        points.append(replace(point, low=bounds[0], high=bounds[1], method=Method.BOOTSTRAP) if bounds else point)
    return tuple(points)


def _scaled(rate: Estimate, factor: float) -> Estimate:
    return rate.mapped(lambda share: share * factor)
