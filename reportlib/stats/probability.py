"""Measures that take the scores as probabilities."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from reportlib.stats.arrays import LARGE, Floats, chunks, dot, in_parallel
from reportlib.stats.design import Design, Size, bessel
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import ClassScores, Ranking

CLIP = 1e-6
SURPRISE = 3.0  # the loss, in nats, of a wrong call made with 95% certainty
CERTAIN_AND_WRONG = "a row was given probability 0 for its real class, so the loss is infinite"

Terms = Callable[[Floats, bool], Sequence[Floats]]  # from probabilities and their class to values for each row


def probability_metrics(ranking: Ranking, design: Design, intervals: Intervals) -> dict[str, Estimate]:
    size, mass = design.size, design.total
    positives, negatives = ranking.classes
    infinite = (positives.scores[:1] == 0).any() or (negatives.scores[-1:] == 1).any()

    def terms(p: Floats, positive: bool) -> list[Floats]:
        ones = np.ones(p.size)
        error = 1 - p if positive else p
        loss = error if infinite else -(np.log(p) if positive else np.log1p(-p))
        return [ones, error * error, loss, p, ones if positive else np.zeros(p.size)]

    totals, cross = _sums(ranking, terms, 5)
    _, brier, loss, expected, observed = (totals / mass).tolist()

    def variance(*factors: float) -> float:
        return max(float(np.einsum("i,ij,j", factors, cross, factors)), 0.0) * bessel(size.units) / mass**2

    ratio = undefined("every probability is 0")
    if expected > 1e-300:
        spread = variance(0, 0, 0, -observed / expected, 1) if expected > 1e-100 else 0.0
        ratio = intervals.bounded(observed, spread, size).mapped(lambda share: share / expected)
    return {
        "brier": intervals.bounded(brier, variance(-brier, 1, 0, 0, 0), size),
        "log_loss": (
            undefined(CERTAIN_AND_WRONG) if infinite else mean_loss(loss, variance(-loss, 0, 1, 0, 0), size, intervals)
        ),
        "calibration_intercept": _recalibrate(ranking, False, design, intervals),
        "calibration_slope": _recalibrate(ranking, True, design, intervals),
        "observed_expected": ratio,
    }


def mean_loss(value: float, variance: float, size: Size, intervals: Intervals) -> Estimate:
    """A score interval for a mean of rare large losses, allowing for one that the sample happened to miss."""
    scale = (variance + SURPRISE**2 / (size.rows * size.units)) / (value + SURPRISE / size.rows)
    pull = intervals.critical(size) ** 2 * scale
    high = value + pull / 2 + math.sqrt(pull * (value + pull / 4))
    return Estimate(value + 0.0, value * value / high, high, math.sqrt(variance), method="score")


def _sums(ranking: Ranking, terms: Terms, varied: int) -> tuple[Floats, Floats]:
    """Each term's total, and the sums of products that give the covariance of the first `varied` totals."""
    clusters = ranking.positives.design.clusters

    def of_chunk(job: tuple[ClassScores, slice]) -> tuple[list[float], Floats, list[Floats]]:
        side, part = job
        design = side.design.take(part)
        values = terms(side.scores[part].astype(float, copy=False), side is ranking.positives)
        cross = np.zeros((varied, varied))
        if design.cluster is not None:
            kept = [term if design.mass is None else term * design.mass for term in values[:varied]]
            return [design.sum(term) for term in values], cross, kept
        weighted = [term if design.square is None else term * design.square for term in values[:varied]]
        for i, j in combinations_with_replacement(range(varied), 2):
            cross[i, j] = cross[j, i] = dot(weighted[i], values[j])
        return [design.sum(term) for term in values], cross, []

    jobs = [(side, part) for side in ranking.classes for part in chunks(side.scores.size)]
    results = in_parallel(of_chunk, jobs, ranking.length)
    totals, cross = np.sum([own[0] for own in results], axis=0), np.sum([own[1] for own in results], axis=0)
    if clusters:
        by_cluster = np.zeros((varied, clusters))
        for (side, part), (*_, values) in zip(jobs, results, strict=True):
            for sums, term in zip(by_cluster, values, strict=True):
                np.add.at(sums, side.design.take(part).cluster, term)  # type: ignore[arg-type]
        cross = np.einsum("ig,jg->ij", by_cluster, by_cluster)
    return totals, cross


def _logit(p: Floats) -> Floats:
    clipped = np.clip(p, CLIP, 1 - CLIP)
    return np.log(clipped / (1 - clipped))


def _recalibrate(ranking: Ranking, with_slope: bool, design: Design, intervals: Intervals) -> Estimate:
    """The slope of a logistic fit on logit(p), or the intercept with the slope held at 1."""
    if ranking.undefined_reason:
        return undefined(ranking.undefined_reason)
    (low, high), (other_low, other_high) = (_logit(side.scores[[0, -1]].astype(float)) for side in ranking.classes)
    if with_slope and (low >= other_high or high <= other_low):
        constant = low == high == other_low == other_high
        return undefined("all probabilities are equal" if constant else "the scores separate the classes completely")
    centre = (max(low, other_low) + min(high, other_high)) / 2  # of the overlap, which keeps the fit well conditioned
    start = np.array([math.log(ranking.positives.total / ranking.negatives.total), 0.0 if with_slope else 1.0])
    if ranking.length > LARGE and (rough := _fit(_coarse(ranking), start, with_slope, centre)):
        start = rough[0]  # only a starting point: the result comes from all rows
    fit = _fit(ranking, start, with_slope, centre)
    if fit is None:
        return undefined("the logistic fit does not converge")
    coefficients, inverse, cross = fit
    value = coefficients[1] if with_slope else coefficients[0] - centre
    # The sandwich variance allows for misfit and clusters; the model's own is the steadier in small samples.
    size = design.size
    sandwich = (inverse @ cross @ inverse)[-1, -1] * bessel(size.units)
    se = math.sqrt(max(sandwich, inverse[-1, -1] * design.total / size.rows))
    half = intervals.t(min(side.design.freedom for side in ranking.classes)) * se
    return Estimate(float(value), float(value - half), float(value + half), se, method="wald")


def _fit(ranking: Ranking, start: Floats, with_slope: bool, centre: float) -> tuple[Floats, Floats, Floats] | None:
    """Newton's method with step halving. Returns the coefficients, the inverse information and the scores' products."""
    free = 2 if with_slope else 1
    coefficients, step, least = start, np.zeros(2), math.inf

    def terms(p: Floats, positive: bool) -> list[Floats]:
        x = _logit(p) - centre
        sign = 1 if positive else -1
        odds = np.exp(np.minimum(x * (-sign * coefficients[1]) - sign * coefficients[0], 600))  # against the truth
        against = 1 + odds
        error = odds / against
        weight = error / against
        residual = error if positive else -error
        if not with_slope:
            return [residual, weight, np.log(against)]
        weighted_x = weight * x
        return [residual, residual * x, weight, weighted_x, weighted_x * x, np.log(against)]

    for _ in range(200):
        totals, cross = _sums(ranking, terms, free)
        if totals[-1] > least * (1 + 1e-12):
            step = step / 2
            coefficients = coefficients - step
            continue
        least = totals[-1]
        information = totals[[2, 3, 3, 4]].reshape(2, 2) if with_slope else totals[1:2].reshape(1, 1)
        if not np.linalg.det(information) > 0:
            return None
        inverse = np.linalg.inv(information)
        step = np.zeros(2)
        step[:free] = inverse @ totals[:free]
        coefficients = coefficients + step
        if (np.abs(step) < 1e-6 * (1 + np.abs(coefficients))).all():
            return coefficients, inverse, cross
    return None


def _coarse(ranking: Ranking, blocks: int = 16_000) -> Ranking:
    """Neighbouring scores merged into blocks, which are smallest at the ends, where logits change fastest."""
    sides = []
    for side in ranking.classes:
        starts = np.unique((np.sin(np.linspace(0, np.pi / 2, blocks)) ** 2 * (side.scores.size - 1)).astype(int))
        if side.design.mass is None:
            mass, sums = (
                np.diff(starts, append=side.scores.size) * 1.0,
                np.add.reduceat(side.scores, starts, dtype=float),
            )
        else:
            mass, sums = (np.add.reduceat(own, starts) for own in (side.design.mass, side.design.mass * side.scores))
        sides.append(ClassScores(sums / mass, Design(starts.size, count=mass)))
    return Ranking(*sides)
