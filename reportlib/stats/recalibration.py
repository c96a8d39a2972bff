"""Logistic recalibration (Cox 1958): the fit of logit P(positive) = intercept + slope·logit(p).

Calibrated probabilities have an intercept of 0 and a slope of 1.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import LARGE, Floats, distinct
from reportlib.stats.design import Design, bessel
from reportlib.stats.estimate import Estimate, Method, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.logistic import NOT_CONVERGED, PointsLikelihood, expit, logit, maximise, odds_of
from reportlib.stats.ranking import ClassScores, Ranking
from reportlib.stats.shares import Share
from reportlib.stats.sums import Sums, sum_terms

MOST_STEPS = 200  # a fit that converges usually takes under ten
TOLERANCE = 1e-6  # which leaves 12 digits
BLOCKS = 16_000  # of each class in a rough fit: cheap, yet so close that the full fit needs a step or two
HAS_FREE_SLOPE = {"calibration_intercept": False, "calibration_slope": True}
CLIP = 1e-6  # how far the customary fit keeps probabilities from 0 and 1
NEGLIGIBLE = 5e-4  # a difference that three decimals do not show
SEPARATED = "the scores separate the classes completely"
NO_FIT_WITHOUT_CERTAIN = "probabilities of exactly 0 or 1 have no logit, and the others allow no fit"
FALSE_CERTAINTY = "probabilities of exactly 0 or 1 have no logit, and are wrong too often to be left out"


class _Line(NamedTuple):
    """A converged fit."""

    intercept: float
    slope: float
    estimate: Estimate  # of the slope if that was free, and otherwise of the intercept


def recalibrate(
    probabilities: Ranking, logits: Ranking | None, intervals: Intervals, least_rows: int
) -> dict[str, Estimate]:
    """The intercept with the slope held at 1, and the slope. `logits` are the scores, if they came as log odds.

    Probabilities of 0 and 1 have no logit, so those rows are left out. The customary fit, which clips all probabilities
    to `CLIP` instead, stands only where the clip makes no visible difference.
    """
    if probabilities.undefined_reason:
        return dict.fromkeys(HAS_FREE_SLOPE, undefined(probabilities.undefined_reason))
    log_odds = logits or uncertain_rows(probabilities).mapped(logit)
    left_out = probabilities.rows - log_odds.rows or None
    if left_out and (reason := _why_not_left_out(probabilities, log_odds, intervals, least_rows)):
        return dict.fromkeys(HAS_FREE_SLOPE, undefined(reason))
    lowest, highest = probabilities.extremes
    estimates = {}
    for key, free_slope in HAS_FREE_SLOPE.items():
        estimates[key] = unclipped = replace(_estimate(log_odds, intervals, free_slope), left_out=left_out)
        if unclipped.value is not None and (lowest < CLIP or highest > 1 - CLIP):
            clipped = _estimate(probabilities.mapped(_clipped_logit), intervals, free_slope)
            if clipped.value is not None and abs(clipped.value - unclipped.value) < NEGLIGIBLE:
                estimates[key] = clipped
    return estimates


def _clipped_logit(p: Floats) -> Floats:
    return logit(p.astype(float, copy=False).clip(CLIP, 1 - CLIP))


def _estimate(log_odds: Ranking, intervals: Intervals, free_slope: bool) -> Estimate:
    line = _fit(log_odds, intervals, free_slope)
    return line.estimate if isinstance(line, _Line) else line


def _why_not_left_out(probabilities: Ranking, log_odds: Ranking, intervals: Intervals, least_rows: int) -> str | None:
    """Why the `log_odds` of the uncertain rows cannot stand for all. They may be few, so it tells nothing of them."""
    line = _fit(log_odds, intervals, free_slope=True) if log_odds.rows >= least_rows else None
    if not isinstance(line, _Line):
        return NO_FIT_WITHOUT_CERTAIN
    return FALSE_CERTAINTY if _is_flattered(line, probabilities, log_odds.extremes, intervals) else None


def uncertain_rows(probabilities: Ranking) -> Ranking:
    """The rows whose probability is neither 0 nor 1."""
    return Ranking(*(part.between(0, 1, strict=True) for part in probabilities.classes))


def shares_wrong(probabilities: Ranking) -> tuple[Share, Share]:
    """Of the rows that were given 0, the share of positives; and of those given 1, the share of negatives."""

    def share(wrong: ClassScores, right: ClassScores, certainty: float) -> Share:
        designs = [part.tied_at(certainty).design for part in (wrong, right)]
        both = designs[0].followed_by(designs[1])
        return Share(designs[0].total / both.total, both.size.units) if both.length else Share(0, 0)

    positives, negatives = probabilities.classes
    return share(positives, negatives, 0), share(negatives, positives, 1)


def separates(ranking: Ranking) -> bool:
    """Whether the scores differ, and the classes share at most one of them. No slope is then finite."""
    (lowest_positive, highest_positive), (lowest_negative, highest_negative) = _ranges(ranking)
    if lowest_positive == highest_positive == lowest_negative == highest_negative:
        return False
    return lowest_positive >= highest_negative or highest_positive <= lowest_negative


def _is_flattered(line: _Line, probabilities: Ranking, extremes: tuple[float, float], intervals: Intervals) -> bool:
    """Whether the rows that were left out are clearly wrong more often than the surest of the others should be.

    Rounding, or a forest's unanimous vote, gives a 0 to rows that are no likelier positive than the next ones up.
    """
    for share, surest, towards_error in zip(shares_wrong(probabilities), extremes, (1, -1), strict=True):
        stated_and_fitted = np.array([surest, line.intercept + line.slope * surest])
        if share.value and intervals.exact(*share)[0] > expit(towards_error * stated_and_fitted).max():
            return True
    return False


def _fit(log_odds: Ranking, intervals: Intervals, free_slope: bool) -> _Line | Estimate:
    """The line with Wald's interval or, where there is none, an estimate that says why."""
    if log_odds.undefined_reason:
        return undefined(log_odds.undefined_reason)
    if free_slope and np.ptp(log_odds.extremes) == 0:
        return undefined("all probabilities are equal")
    if free_slope and separates(log_odds):
        return undefined(SEPARATED)
    lowest, highest = zip(*_ranges(log_odds), strict=True)
    centre = (max(lowest) + min(highest)) / 2  # of the classes' overlap, which keeps the fit well conditioned
    of_prevalence = math.log(log_odds.positives.total / log_odds.negatives.total)
    start = np.array([of_prevalence, 0.0] if free_slope else [of_prevalence])
    of_rows = _RowsLikelihood(log_odds, centre, free_slope)
    if log_odds.length > LARGE:
        blocks = Ranking(_in_blocks(log_odds.positives), _in_blocks(log_odds.negatives))
        rough_fit = maximise(_in_memory(blocks, centre, free_slope), start, TOLERANCE, MOST_STEPS)
        fit = maximise(of_rows, rough_fit.coefficients if rough_fit else start, TOLERANCE, MOST_STEPS)
    else:
        fit = maximise(_in_memory(log_odds, centre, free_slope), start, TOLERANCE, MOST_STEPS)
    if fit is None:
        return undefined(NOT_CONVERGED)
    slope = float(fit.coefficients[1]) if free_slope else 1.0
    intercept = float(fit.coefficients[0]) - slope * centre
    gradient_products = of_rows.sums_at(fit.before_last_step).products
    se = _standard_error(fit.inverse_information, gradient_products, log_odds.design, intervals.is_standard)
    half_width = (intervals.z if intervals.is_standard else intervals.t(log_odds.freedom)) * se
    value = slope if free_slope else intercept
    estimate = Estimate(value, value - half_width, value + half_width, se=se, method=Method.WALD)
    return _Line(intercept, slope, estimate)


def _standard_error(inverse_information: Floats, gradient_products: Floats, design: Design, is_standard: bool) -> float:
    """The last free coefficient's standard error. Taking the larger of two variances is reportlib's choice.

    The sandwich I⁻¹·J·I⁻¹ (Huber 1967) allows for misfit and clusters. The model's I⁻¹ is steadier in small samples.
    The standard choice is the model's or, with weights or clusters, the sandwich.
    """
    sandwich = (inverse_information @ gradient_products @ inverse_information)[-1, -1] * bessel(design.size.units)
    model_based = inverse_information[-1, -1] * design.total / design.size.rows
    if is_standard:
        return math.sqrt(model_based if design.is_simple else max(sandwich, 0.0))
    return math.sqrt(max(sandwich, model_based))


def _in_memory(ranking: Ranking, centre: float, free_slope: bool) -> PointsLikelihood:
    x = ranking.scores.astype(float, copy=False) - centre
    ones, mass = np.ones(x.size), ranking.design.mass
    basis, offset = ([ones, x], 0.0) if free_slope else ([ones], x)
    return PointsLikelihood(np.array(basis), ranking.truth, ones if mass is None else mass, offset)


class _RowsLikelihood:
    """The line's likelihood, summed a chunk of rows at a time. It also gives what the sandwich variance needs.

    The coefficients are the log odds at the centre and, if it is free, the slope. With x = logit(p) − centre and the
    fitted probability μ, a row's residual is y − μ and its variance μ(1 − μ).
    """

    def __init__(self, ranking: Ranking, centre: float, free_slope: bool) -> None:
        self._ranking, self._centre, self._free_slope = ranking, centre, free_slope
        self._sums: dict[tuple[float, ...], Sums] = {}  # by coefficients, since the last pass serves twice

    def loss(self, coefficients: Floats) -> float:
        def terms(log_odds: Floats, positive: bool) -> dict[str, Floats]:
            of_error = self._log_odds_of_error(log_odds - self._centre, positive, coefficients.tolist())
            return {"loss": np.logaddexp(0, of_error)}

        return sum_terms(self._ranking, terms, []).totals["loss"]

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        totals = self.sums_at(coefficients).totals
        if not self._free_slope:
            return np.array([totals["residual"]]), np.array([[totals["variance"]]])
        information = [[totals["variance"], totals["variance_x"]], [totals["variance_x"], totals["variance_xx"]]]
        return np.array([totals["residual"], totals["residual_x"]]), np.array(information)

    def sums_at(self, coefficients: Floats) -> Sums:
        """The sums of the rows' terms, and of the products of the gradient's terms."""
        key = tuple(coefficients.tolist())
        if key not in self._sums:
            gradient = ["residual", "residual_x"] if self._free_slope else ["residual"]
            self._sums[key] = sum_terms(self._ranking, partial(self._terms, coefficients=key), gradient)
        return self._sums[key]

    def _terms(self, log_odds: Floats, positive: bool, coefficients: Sequence[float]) -> dict[str, Floats]:
        x = log_odds - self._centre
        odds = odds_of(self._log_odds_of_error(x, positive, coefficients))
        inverse_likelihood = 1 + odds
        error = odds / inverse_likelihood
        residual, variance = error if positive else -error, error / inverse_likelihood
        terms: dict[str, Floats] = {"residual": residual, "variance": variance}
        if not self._free_slope:
            return terms
        variance_x = variance * x
        return terms | {"residual_x": residual * x, "variance_x": variance_x, "variance_xx": variance_x * x}

    def _log_odds_of_error(self, x: Floats, positive: bool, coefficients: Sequence[float]) -> Floats:
        """Each row's fitted log odds of the class that it is not."""
        against_truth = -1 if positive else 1
        slope = coefficients[1] if self._free_slope else 1.0
        return x * (against_truth * slope) + against_truth * coefficients[0]


def _ranges(ranking: Ranking) -> list[list[float]]:
    """The lowest and the highest score of the positives, and of the negatives."""
    return [part.scores[[0, -1]].tolist() for part in ranking.classes]


def _in_blocks(class_scores: ClassScores) -> ClassScores:
    """Neighbouring scores merged into blocks, which are smallest at the ends, where logits change fastest."""
    scores, mass = class_scores.scores, class_scores.design.mass
    shares_below = np.sin(np.linspace(0, np.pi / 2, BLOCKS)) ** 2
    starts = distinct((shares_below * (scores.size - 1)).astype(int))
    block_mass: Floats
    if mass is None:
        block_mass = np.diff(starts, append=scores.size).astype(float)
        score_sums = np.add.reduceat(scores, starts, dtype=float)
    else:
        block_mass = np.add.reduceat(mass, starts)
        score_sums = np.add.reduceat(mass * scores, starts)
    return ClassScores(score_sums / block_mass, Design(starts.size, count=block_mass))
