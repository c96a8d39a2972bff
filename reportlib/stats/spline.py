"""The logistic fit of the outcome on a restricted cubic spline of logit(p) (Harrell 2015, section 2.4.5)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.stats.arrays import Floats, dot
from reportlib.stats.logistic import PointsLikelihood, expit, logit, maximise
from reportlib.stats.risk_bins import Points

# Harrell's places for four knots and for three. Two make a straight line.
KNOT_SHARES = ((0.05, 0.35, 0.65, 0.95), (0.1, 0.5, 0.9), (0.0, 1.0))
MOST_KNOTS = len(KNOT_SHARES[0])
EVENTS_PER_SLOPE = 5  # rows of the smaller class (Vittinghoff and McCulloch 2007)
TIED_KNOTS = 1e-6  # in log odds: nearer knots count as one
MOST_STEPS = 40  # where a spline separates the classes, the steps never shrink
TOLERANCE = 1e-5  # which leaves 10 digits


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
