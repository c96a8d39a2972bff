"""The smooth calibration curve, and its distance from the probabilities: ICI and E90 (Austin and Steyerberg 2019)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats, dot
from reportlib.stats.binning import roundest
from reportlib.stats.design import Design, bessel
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.logistic import NOT_CONVERGED, expit, logit
from reportlib.stats.methods import Method
from reportlib.stats.ranking import Ranking
from reportlib.stats.recalibration import NO_FIT_WITHOUT_CERTAIN, SEPARATED, separates, shares_wrong, uncertain_rows
from reportlib.stats.risk_bins import RiskBins
from reportlib.stats.spline import EVENTS_PER_SLOPE, SplineFit, fit_spline

CURVE_POINTS = 50  # enough for a curve with four coefficients to look smooth
OUTLYING = 0.001  # the share of the rows at each end that is not drawn, as in the histogram
FEW_EVENTS = f"a class has fewer than {EVENTS_PER_SLOPE} rows"


@dataclass(frozen=True)
class SmoothPoint:
    """The fitted share of positives at one probability, with its pointwise interval."""

    predicted: float
    observed: float
    low: float
    high: float
    method: Method | None = Method.WALD


class Smoothed(NamedTuple):
    """`ici` and `e90` and, where they are defined, the fit behind them."""

    metrics: dict[str, Estimate]
    bins: RiskBins | None = None
    fit: SplineFit | None = None


def smooth(probabilities: Ranking) -> Smoothed:
    """Fit the curve, and measure its distance. No formula gives the measures' intervals, so they have none.

    0 and 1 have no logit, so the spline is fitted without them. The curve's height there is the share of positives.
    """
    uncertain = uncertain_rows(probabilities)
    left_out = probabilities.rows - uncertain.rows or None
    smoothed = _fitted(uncertain)
    if isinstance(smoothed, str):
        return _undefined(probabilities.undefined_reason or (NO_FIT_WITHOUT_CERTAIN if left_out else smoothed))
    bins, fit = smoothed
    at_0, at_1 = shares_wrong(probabilities)

    def distance(p: Floats) -> Floats:
        return np.select([p == 0, p == 1], [at_0.value, at_1.value], fit.distance(p))

    of_all = RiskBins.of(probabilities) if left_out else bins
    mass = of_all.points.mass
    ici = dot(mass, distance(of_all.points.probability)) / float(mass.sum())
    (e90,) = of_all.percentiles(distance, [0.9]).tolist()
    return Smoothed({"ici": Estimate(ici, left_out=left_out), "e90": Estimate(e90, left_out=left_out)}, bins, fit)


def _fitted(uncertain: Ranking) -> tuple[RiskBins, SplineFit] | str:
    """The spline with the bins that it was fitted on, or the reason why there is none."""
    events = min(class_scores.design.rows for class_scores in uncertain.classes)
    if events < EVENTS_PER_SLOPE:
        return FEW_EVENTS
    if separates(uncertain):
        return SEPARATED
    bins = RiskBins.of(uncertain)
    fit = fit_spline(bins.points, events, partial(bins.percentiles, logit))
    return (bins, fit) if fit else NOT_CONVERGED


def _undefined(reason: str) -> Smoothed:
    return Smoothed(dict.fromkeys(("ici", "e90"), undefined(reason)))


def smooth_curve(smoothed: Smoothed, intervals: Intervals, least_rows: int) -> tuple[SmoothPoint, ...]:
    """The curve with Wald's band on the log odds. One or two distinct probabilities make no curve."""
    _, bins, fit = smoothed
    if bins is None or fit is None:
        return ()
    design = bins.ranking.design
    probabilities, (lowest, highest) = bins.points.probability, bins.ranking.extremes
    start, end = _drawn_range(bins.ranking, max(least_rows, 2, int(OUTLYING * design.rows)))
    if start >= end or not ((lowest < probabilities) & (probabilities < highest)).any():
        return ()
    predicted = curve_places(start, end)
    basis = fit.basis(predicted)
    log_odds = np.einsum("k,ki", fit.coefficients, basis)
    variances = np.einsum("ji,jk,ki->i", basis, _covariance(bins, fit, design), basis)
    reach = intervals.t(bins.ranking.freedom) * np.sqrt(np.maximum(variances, 0))
    heights = expit(np.array([log_odds, log_odds - reach, log_odds + reach]))
    return tuple(map(SmoothPoint, predicted.tolist(), *heights.tolist()))


def curve_places(start: float, end: float) -> Floats:
    """Evenly spaced in the square root, which serves a rare class's small probabilities too."""
    places = np.linspace(math.sqrt(start), math.sqrt(end), CURVE_POINTS) ** 2
    places[[0, -1]] = start, end
    return places


def _drawn_range(ranking: Ranking, depth: int) -> tuple[float, float]:
    """Round numbers that lie from half of `depth` rows to all of them in from each end, and so spell out no row's."""
    return _round_end(ranking, depth, sign=1), -_round_end(ranking, depth, sign=-1) + 0.0


def _round_end(ranking: Ranking, depth: int, sign: int) -> float:
    """The round number at the low end of the probabilities times `sign`."""
    outermost = slice(depth) if sign == 1 else slice(-depth, None)
    scores = sign * np.concatenate([part.scores[outermost] for part in ranking.classes], dtype=float)
    order = np.argsort(scores)
    counts = [part.design.count[outermost] for part in ranking.classes if part.design.count is not None]
    rows = np.cumsum(np.concatenate(counts)[order]) if counts else np.arange(1, scores.size + 1)
    outer, inner = scores[order.take(rows.searchsorted([(depth + 1) // 2, depth]), mode="clip")].tolist()
    return roundest(outer, inner) if outer < inner else inner


def _covariance(bins: RiskBins, fit: SplineFit, design: Design) -> Floats:
    """The coefficients' covariance: the model's or, with unequal weights or clusters, the sandwich (Huber 1967)."""
    inverse = fit.inverse_information
    if design.is_simple:
        return inverse * (design.total / design.rows)
    points = bins.points
    gradients = fit.basis(points.probability) * (points.is_positive - fit.observed(points.probability))
    if design.cluster is None:
        products = np.zeros_like(inverse)
        for class_scores, edges, of_bins in bins.by_class(gradients):
            assert class_scores.design.square is not None
            squared_weights = np.add.reduceat(class_scores.design.square, edges[:-1])
            products += np.einsum("ji,ki->jk", of_bins * squared_weights, of_bins)
    else:
        by_cluster = np.zeros((fit.knots.size, design.clusters))
        for class_scores, edges, of_bins in bins.by_class(gradients):
            part = class_scores.design
            assert part.cluster is not None
            for totals, gradient in zip(by_cluster, of_bins, strict=True):
                totals += part.sum_by(part.cluster, part.clusters, np.repeat(gradient, np.diff(edges)))
        products = np.einsum("jg,kg->jk", by_cluster, by_cluster)
    return inverse @ products @ inverse * bessel(design.units)
