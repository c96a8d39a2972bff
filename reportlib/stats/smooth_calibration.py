"""The smooth calibration curve, and its distance from the probabilities: ICI and E90 (Austin and Steyerberg 2019).

The curve is a logistic fit of the outcome on a restricted cubic spline of logit(p) (Harrell 2015, section 2.4.5).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, distinct, dot, running_total
from reportlib.stats.binning import roundest
from reportlib.stats.design import Design, bessel
from reportlib.stats.estimate import Estimate, Method, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.logistic import NOT_CONVERGED, PointsLikelihood, expit, logit, maximise
from reportlib.stats.ranking import ClassScores, Ranking
from reportlib.stats.recalibration import NO_FIT_WITHOUT_CERTAIN, SEPARATED, separates, shares_wrong, uncertain_rows

OfBins = TypeVar("OfBins", Floats, Flags)

MOST_UNBINNED = 4000  # rows of a class; their bins would be about as many
LOGIT_STEPS = 3000  # at the least
WIDEST_BIN = 0.01  # in log odds; a bin's mean errs by under its width squared over 24
QUANTILE_STEPS = 1000  # for where the rows crowd, since the knots crowd there too

# Harrell's places for four knots and for three. Two make a straight line.
KNOT_SHARES = ((0.05, 0.35, 0.65, 0.95), (0.1, 0.5, 0.9), (0.0, 1.0))
MOST_KNOTS = len(KNOT_SHARES[0])
EVENTS_PER_SLOPE = 5  # rows of the smaller class (Vittinghoff and McCulloch 2007)
TIED_KNOTS = 1e-6  # in log odds: nearer knots count as one
MOST_STEPS = 40  # where a spline separates the classes, the steps never shrink
TOLERANCE = 1e-5  # which leaves 10 digits

CURVE_POINTS = 50  # enough for a curve with four coefficients to look smooth
OUTLYING = 0.001  # the share of the rows at each end that is not drawn, as in the histogram
FEW_EVENTS = f"a class has fewer than {EVENTS_PER_SLOPE} rows"


class Points(NamedTuple):
    """Rows, or bins of rows of one class."""

    probability: Floats
    is_positive: Flags
    mass: Floats
    rows: int  # that all of them stand for


@dataclass(frozen=True, eq=False)
class RiskBins:
    """Probabilities in bins so fine that a smooth function of them can be fitted and summed on the bins alone.

    The positives' bins come first, and then the negatives'.
    """

    ranking: Ranking
    edges: tuple[Ints, Ints]  # for each class, where each bin starts among its rows, and then their number
    points: Points

    @classmethod
    def of(cls, ranking: Ranking) -> "RiskBins":
        """The ranking must be of probabilities, and have both classes."""
        positives, negatives = ranking.classes
        edges = _edges(positives), _edges(negatives)
        means, masses = zip(*map(_means_and_masses, ranking.classes, edges), strict=True)
        mass = np.concatenate(masses)
        is_positive = np.arange(mass.size) < masses[0].size
        return cls(ranking, edges, Points(np.concatenate(means), is_positive, mass, ranking.rows))

    def percentiles(self, function: Callable[[Floats], Floats], shares: Sequence[float]) -> Floats:
        """The percentiles of a smooth function of the rows' probabilities.

        A bin's mean would be too coarse here, so the few bins in which a percentile may lie give up their rows.
        """
        points = self.points
        values = function(points.probability)
        if values.size == self.ranking.length:
            return percentiles(values, points.mass, points.rows, shares)
        at_ends = function(self._ends().ravel()).reshape(2, -1)
        least, most = at_ends.min(axis=0), at_ends.max(axis=0)
        floors = percentiles(least, points.mass, points.rows, shares)[:, None]
        ceilings = percentiles(most, points.mass, points.rows, shares)[:, None]
        is_opened = ((least <= ceilings) & (most >= floors)).any(axis=0) & (least < most)
        probabilities, masses = self._rows_in(is_opened)
        values = np.concatenate((values[~is_opened], function(probabilities)))
        return percentiles(values, np.concatenate((points.mass[~is_opened], masses)), points.rows, shares)

    def by_class(self, values: OfBins) -> list[tuple[ClassScores, Ints, OfBins]]:
        """Each class, with its bins' edges and its part of `values`, whose last axis runs over the bins."""
        parts = np.split(values, [self.edges[0].size - 1], axis=-1)
        return list(zip(self.ranking.classes, self.edges, parts, strict=True))

    def _ends(self) -> Floats:
        """The lowest probability of each bin, over the highest."""
        pairs = zip(self.ranking.classes, self.edges, strict=True)
        return np.hstack([part.scores[[edges[:-1], edges[1:] - 1],] for part, edges in pairs], dtype=float)

    def _rows_in(self, is_chosen: Flags) -> tuple[Floats, Floats]:
        """The probabilities and the masses of the rows in some bins."""
        probabilities, masses = [np.zeros(0)], [np.zeros(0)]
        for class_scores, edges, is_chosen_here in self.by_class(is_chosen):
            mass = class_scores.design.mass
            for place in np.flatnonzero(is_chosen_here):
                start, stop = edges[place : place + 2]
                probabilities.append(class_scores.scores[start:stop].astype(float))
                masses.append(np.ones(stop - start) if mass is None else mass[start:stop].astype(float))
        return np.concatenate(probabilities), np.concatenate(masses)


def percentiles(values: Floats, mass: Floats, rows: int, shares: Sequence[float]) -> Floats:
    """Hyndman and Fan's (1996) type 7, as in R and NumPy, with the masses scaled to add up to `rows`.

    That is the mean of the ordered values over a stretch one row long, which starts (rows − 1)·share rows in.
    """
    order = np.argsort(values, kind="stable")  # which merges runs that are in order, as each class's are
    rows_below = running_total(mass[order])
    rows_below *= rows / rows_below[-1]
    starts = (rows - 1) * np.array(shares)[:, None]
    covered = (rows_below - starts).clip(0, 1)
    means: Floats = np.einsum("si,i", covered[:, 1:] - covered[:, :-1], values[order])
    return means


def _edges(class_scores: ClassScores) -> Ints:
    """Bins start at even steps of the log odds and of the rows. A large tie is a bin to itself, as are 0 and 1."""
    scores = class_scores.scores
    if scores.size <= MOST_UNBINNED:
        return np.arange(scores.size + 1)
    lowest, highest = logit(scores[[0, -1]])
    even = expit(np.linspace(lowest, highest, max(LOGIT_STEPS, int((highest - lowest) / WIDEST_BIN))))
    quantiles = scores[:: scores.size // QUANTILE_STEPS]
    tie_starts, tie_ends = class_scores.position(quantiles), class_scores.position(quantiles, strict=True)
    of_certain = class_scores.position([0.0], strict=True), class_scores.position([1.0])
    inner = class_scores.position(even), tie_starts, tie_ends[tie_ends > tie_starts + 1], *of_certain
    return distinct(*inner, np.array([scores.size]))


def _means_and_masses(class_scores: ClassScores, edges: Ints) -> tuple[Floats, Floats]:
    scores, mass = class_scores.scores, class_scores.design.mass
    if edges.size > scores.size:
        return scores.astype(float), np.ones(scores.size) if mass is None else mass
    starts = edges[:-1]
    if mass is None:
        masses = np.diff(edges).astype(float)
        means = np.add.reduceat(scores, starts, dtype=float) / masses
    else:
        masses = np.add.reduceat(mass, starts)
        means = np.add.reduceat(mass * scores, starts) / masses
    return means.clip(scores[starts], scores[edges[1:] - 1]), masses  # rounding must not split a tie between classes


@dataclass(frozen=True, eq=False)
class SplineFit:
    """A converged fit, with a coefficient for each knot."""

    knots: Floats
    coefficients: Floats
    inverse_information: Floats

    def basis(self, probabilities: Floats) -> Floats:
        """A row for each coefficient, and a column for each probability."""
        return _basis(logit(probabilities), self.knots)

    def observed(self, probabilities: Floats) -> Floats:
        """The curve: the fitted share of positives among rows with these probabilities."""
        return expit(self.log_odds(probabilities))

    def log_odds(self, probabilities: Floats) -> Floats:
        log_odds: Floats = np.einsum("k,ki", self.coefficients, self.basis(probabilities))
        return log_odds

    def distance(self, probabilities: Floats) -> Floats:
        """How far the curve lies from each probability."""
        return np.abs(self.observed(probabilities) - probabilities)


def fit_spline(points: Points, events: int, knots_at: Callable[[Sequence[float]], Floats]) -> SplineFit | None:
    """The fit with the most knots that the ties and the smaller class's `events` allow, and that converges.

    `knots_at` gives percentiles of the rows' logits.
    """
    logits = logit(points.probability)
    for shares in KNOT_SHARES:
        if events < EVENTS_PER_SLOPE * (len(shares) - 1):
            continue
        knots = knots_at(shares)
        knots = knots[np.append(True, knots[1:] - knots[:-1] > TIED_KNOTS)]
        if knots.size == 1 and shares is not KNOT_SHARES[-1]:
            continue  # most rows are tied, but only all of them would justify a flat curve
        fit = _fit(knots, logits, points)
        if fit:
            return fit
    return None


def _basis(logits: Floats, knots: Floats) -> Floats:
    """A constant, the logit, and for each knot but the last two a cubic that is straight beyond the outer knots."""
    basis = np.ones((knots.size, logits.size))
    if knots.size == 1:
        return basis
    span = knots[-1] - knots[0]
    x, places = (logits - knots[0]) / span, (knots - knots[0]) / span  # the outer knots are then at 0 and 1
    basis[1] = x
    # The straight part is added apart, since far past the last knot the cubes would cancel to noise.
    inside = np.minimum(x, 1)
    past = np.maximum(inside - places[:-1, None], 0)
    to_last = 1 - places[:-1, None]
    cubics = past * past * past / to_last + 3 * to_last * (x - inside)
    basis[2:] = cubics[:-1] - cubics[-1]
    return basis


def _fit(knots: Floats, logits: Floats, points: Points) -> SplineFit | None:
    start = np.zeros(knots.size)
    start[0] = math.log(dot(points.mass, points.is_positive) / dot(points.mass, ~points.is_positive))
    likelihood = PointsLikelihood(_basis(logits, knots), points.is_positive, points.mass)
    fit = maximise(likelihood, start, TOLERANCE, MOST_STEPS)
    return SplineFit(knots, fit.coefficients, fit.inverse_information) if fit else None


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
    smoothed = _spline_on_bins(uncertain)
    if isinstance(smoothed, str):
        return _undefined(probabilities.undefined_reason or (NO_FIT_WITHOUT_CERTAIN if left_out else smoothed))
    bins, fit = smoothed
    of_all = bins
    distance: Callable[[Floats], Floats] = fit.distance
    if left_out:
        of_all, distance = RiskBins.of(probabilities), _distance_with_certain(fit, probabilities)
    mass = of_all.points.mass
    ici = dot(mass, distance(of_all.points.probability)) / float(mass.sum())
    (e90,) = of_all.percentiles(distance, [0.9]).tolist()
    return Smoothed({"ici": Estimate(ici, left_out=left_out), "e90": Estimate(e90, left_out=left_out)}, bins, fit)


def _distance_with_certain(fit: SplineFit, probabilities: Ranking) -> Callable[[Floats], Floats]:
    at_0, at_1 = shares_wrong(probabilities)
    return lambda p: np.select([p == 0, p == 1], [at_0.value, at_1.value], fit.distance(p))


def _spline_on_bins(uncertain: Ranking) -> tuple[RiskBins, SplineFit] | str:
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
