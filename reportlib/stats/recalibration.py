"""Logistic recalibration (Cox 1958): the fit of logit P(positive) = intercept + slope·logit(p).

Calibrated probabilities have an intercept of 0 and a slope of 1.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from reportlib.stats.arrays import LARGE, Floats, distinct
from reportlib.stats.design import Design, bessel
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.logistic import CLIP, NOT_CONVERGED, PointsLikelihood, clipped_logit, maximise, odds_of
from reportlib.stats.methods import Method
from reportlib.stats.ranking import ClassScores, Ranking
from reportlib.stats.sums import Sums, sum_terms

MOST_STEPS = 200  # a fit that converges usually takes under ten
TOLERANCE = 1e-6  # which leaves 12 digits
BLOCKS = 16_000  # of each class in a rough fit: cheap, yet so close that the full fit needs a step or two
SEPARATED = "the scores separate the classes completely"


def calibration_intercept(ranking: Ranking, design: Design, intervals: Intervals) -> Estimate:
    """The intercept with the slope held at 1, also called calibration in the large."""
    if ranking.undefined_reason:
        return undefined(ranking.undefined_reason)
    return _recalibrate(ranking, design, intervals, free_slope=False)


def calibration_slope(ranking: Ranking, design: Design, intervals: Intervals) -> Estimate:
    """The slope, fitted together with an intercept. It is finite only if the classes' scores overlap."""
    if ranking.undefined_reason:
        return undefined(ranking.undefined_reason)
    if np.ptp(_logit_ranges(ranking)) == 0:
        return undefined("all probabilities are equal")
    if separates(ranking):
        return undefined(SEPARATED)
    return _recalibrate(ranking, design, intervals, free_slope=True)


def separates(ranking: Ranking) -> bool:
    """Whether the probabilities differ, and the classes share at most one of them. No slope is then finite."""
    (lowest_positive, highest_positive), (lowest_negative, highest_negative) = _logit_ranges(ranking)
    if lowest_positive == highest_positive == lowest_negative == highest_negative:
        return False
    return lowest_positive >= highest_negative or highest_positive <= lowest_negative


def _recalibrate(ranking: Ranking, design: Design, intervals: Intervals, *, free_slope: bool) -> Estimate:
    """The slope if it is free, or else the intercept, with Wald's interval."""
    lowest, highest = zip(*_logit_ranges(ranking), strict=True)
    centre = (max(lowest) + min(highest)) / 2  # of the classes' overlap, which keeps the fit well conditioned
    log_odds = math.log(ranking.positives.total / ranking.negatives.total)
    start = np.array([log_odds, 0.0] if free_slope else [log_odds])
    of_rows = _RowsLikelihood(ranking, centre, free_slope)
    if ranking.length > LARGE:
        blocks = Ranking(_in_blocks(ranking.positives), _in_blocks(ranking.negatives))
        rough_fit = maximise(_in_memory(blocks, centre, free_slope), start, TOLERANCE, MOST_STEPS)
        fit = maximise(of_rows, rough_fit.coefficients if rough_fit else start, TOLERANCE, MOST_STEPS)
    else:
        fit = maximise(_in_memory(ranking, centre, free_slope), start, TOLERANCE, MOST_STEPS)
    if fit is None:
        return undefined(NOT_CONVERGED)
    value = float(fit.coefficients[1] if free_slope else fit.coefficients[0] - centre)
    gradient_products = of_rows.sums_at(fit.before_last_step).products
    se = _standard_error(fit.inverse_information, gradient_products, design, intervals.is_standard)
    half_width = (intervals.z if intervals.is_standard else intervals.t(ranking.freedom)) * se
    return Estimate(value, value - half_width, value + half_width, se=se, method=Method.WALD)


def _standard_error(inverse_information: Floats, gradient_products: Floats, design: Design, is_standard: bool) -> float:
    """That of the last free coefficient, from the larger of two variances. Taking the larger is reportlib's choice.

    The sandwich I⁻¹·J·I⁻¹ (Huber 1967) allows for misfit and clusters. The model's I⁻¹ is steadier in small samples.
    The standard choice is the model's or, with weights or clusters, the sandwich.
    """
    sandwich = (inverse_information @ gradient_products @ inverse_information)[-1, -1] * bessel(design.size.units)
    model_based = inverse_information[-1, -1] * design.total / design.size.rows
    if is_standard:
        return math.sqrt(model_based if design.is_simple else max(sandwich, 0.0))
    return math.sqrt(max(sandwich, model_based))


def _in_memory(ranking: Ranking, centre: float, free_slope: bool) -> PointsLikelihood:
    x = clipped_logit(ranking.scores.astype(float, copy=False)) - centre
    ones, mass = np.ones(x.size), ranking.design.mass
    basis, offset = ([ones, x], 0.0) if free_slope else ([ones], x)
    return PointsLikelihood(np.array(basis), ranking.truth, ones if mass is None else mass, offset)


class _RowsLikelihood:
    """The same likelihood, summed a chunk of rows at a time. It also gives what the sandwich variance needs.

    The coefficients are the log odds at the centre and, if it is free, the slope. With x = logit(p) − centre and the
    fitted probability μ, a row's residual is y − μ and its variance μ(1 − μ).
    """

    def __init__(self, ranking: Ranking, centre: float, free_slope: bool) -> None:
        self._ranking, self._centre, self._free_slope = ranking, centre, free_slope
        self._sums: dict[tuple[float, ...], Sums] = {}  # by coefficients, since the last pass serves twice

    def loss(self, coefficients: Floats) -> float:
        def terms(p: Floats, positive: bool) -> dict[str, Floats]:
            return {"loss": np.log1p(self._odds_of_error(p, positive, coefficients.tolist())[0])}

        return sum_terms(self._ranking, terms, []).totals["loss"]

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        totals = self.sums_at(coefficients).totals
        if not self._free_slope:
            return np.array([totals["residual"]]), np.array([[totals["variance"]]])
        information = [[totals["variance"], totals["variance_x"]], [totals["variance_x"], totals["variance_xx"]]]
        return np.array([totals["residual"], totals["residual_x"]]), np.array(information)

    def sums_at(self, coefficients: Floats) -> Sums:
        """Those of the rows' terms, with the products of the gradient's."""
        key = tuple(coefficients.tolist())
        if key not in self._sums:
            gradient = ["residual", "residual_x"] if self._free_slope else ["residual"]
            self._sums[key] = sum_terms(self._ranking, partial(self._terms, coefficients=key), gradient)
        return self._sums[key]

    def _terms(self, p: Floats, positive: bool, coefficients: Sequence[float]) -> dict[str, Floats]:
        odds, x = self._odds_of_error(p, positive, coefficients)
        inverse_likelihood = 1 + odds
        error = odds / inverse_likelihood
        residual, variance = error if positive else -error, error / inverse_likelihood
        terms: dict[str, Floats] = {"residual": residual, "variance": variance}
        if x is None:
            return terms
        variance_x = variance * x
        return terms | {"residual_x": residual * x, "variance_x": variance_x, "variance_xx": variance_x * x}

    def _odds_of_error(self, p: Floats, positive: bool, coefficients: Sequence[float]) -> tuple[Floats, Floats | None]:
        """Each row's fitted odds of the class that it is not; and x, if the slope is free."""
        against_truth = -1 if positive else 1
        if self._free_slope:
            log_odds_at_centre, slope = coefficients
            x = clipped_logit(p) - self._centre
            return odds_of(x * (against_truth * slope) + against_truth * log_odds_at_centre), x
        # With a slope of 1 the odds are only scaled, which spares each row a logarithm and an exponential.
        factor = odds_of(np.array(against_truth * (coefficients[0] - self._centre)))
        clipped = p.clip(CLIP, 1 - CLIP)
        return factor * ((1 - clipped) / clipped if positive else clipped / (1 - clipped)), None


def _logit_ranges(ranking: Ranking) -> list[list[float]]:
    """The lowest and the highest logit of the positives, and of the negatives."""
    ends = np.array([(part.scores[0], part.scores[-1]) for part in ranking.classes], float)
    return clipped_logit(ends).tolist()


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
