"""Logistic regression by maximum likelihood."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from reportlib.stats.arrays import NOISE, Flags, Floats, dot

NEAREST_TO_0, NEAREST_TO_1 = math.nextafter(0, 1), math.nextafter(1, 0)
LARGEST_LOG_ODDS = 600  # exp overflows at 710
WORST_CONDITION = 1e12  # past this, the scores are too few or too alike to tell the coefficients apart
NOT_CONVERGED = "the logistic fit does not converge"


def logit(p: Floats) -> Floats:
    """The log odds. 0 and 1 get those of the nearest floats, so that all are finite; no fit may rest on these."""
    inside = p.astype(float, copy=False).clip(NEAREST_TO_0, NEAREST_TO_1)
    return np.log(inside / (1 - inside))


def expit(log_odds: Floats) -> Floats:
    """The probabilities that these log odds stand for."""
    return 1 / (1 + odds_of(-log_odds))


def odds_of(log_odds: Floats) -> Floats:
    """The exponential, kept finite."""
    return np.exp(np.minimum(log_odds, LARGEST_LOG_ODDS))


class Likelihood(Protocol):
    """A model's likelihood, as a function of its coefficients."""

    def loss(self, coefficients: Floats) -> float:
        """The negative log likelihood."""

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The gradient of the log likelihood, and Fisher's information."""


class PointsLikelihood:
    """The likelihood of points that are held in memory, with log odds = offset + coefficients · basis."""

    def __init__(self, basis: Floats, is_positive: Flags, mass: Floats, offset: Floats | float = 0.0) -> None:
        against_truth = np.where(is_positive, -1.0, 1.0)
        self._basis, self._offset, self._mass = basis * against_truth, offset * against_truth, mass

    def loss(self, coefficients: Floats) -> float:
        return dot(self._mass, np.logaddexp(0, self._log_odds_of_error(coefficients)))

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        odds = odds_of(self._log_odds_of_error(coefficients))
        inverse_likelihood = 1 + odds
        weighted_errors = self._basis * (self._mass * odds / inverse_likelihood)
        return -weighted_errors.sum(axis=1), np.einsum("ji,ki->jk", weighted_errors / inverse_likelihood, self._basis)

    def _log_odds_of_error(self, coefficients: Floats) -> Floats:
        log_odds: Floats = np.einsum("k,ki", coefficients, self._basis) + self._offset
        return log_odds


class Fit(NamedTuple):
    """A converged fit."""

    coefficients: Floats
    inverse_information: Floats
    before_last_step: Floats  # the coefficients at which the information was taken


def maximise(likelihood: Likelihood, start: Floats, tolerance: float, most_steps: int) -> Fit | None:
    """Newton's method with step halving, or None if it does not converge in `most_steps`, halvings included.

    It ends on a step under the `tolerance`, which leaves an error of about that step's square.
    """
    coefficients, previous, step = start, start, np.zeros(start.size)
    for _ in range(most_steps):
        gradient, information = likelihood.derivatives(coefficients)
        # The loss is convex, so only a step that went past the lowest point on its way can have raised it.
        if gradient @ step < 0 and likelihood.loss(coefficients) > likelihood.loss(previous) * (1 + NOISE):
            step = step / 2
            coefficients = previous + step
            continue
        inverse = _inverse(information)
        if inverse is None:
            return None
        step = inverse @ gradient
        previous, coefficients = coefficients, coefficients + step
        if (np.abs(step) < tolerance * (1 + np.abs(coefficients))).all():
            return Fit(coefficients, inverse, previous)
    return None


def _inverse(information: Floats) -> Floats | None:
    try:
        inverse = np.linalg.inv(information)
    except np.linalg.LinAlgError:
        return None
    # A product of these diagonals is a variance inflation factor, which no column's scale changes.
    inflations = (inverse.diagonal() * information.diagonal()).tolist()
    return inverse if all(0 < inflation < WORST_CONDITION for inflation in inflations) else None
