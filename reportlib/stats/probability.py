"""Measures that take the scores as probabilities. Below, p is a row's probability and y its outcome, 1 or 0."""

import math

import numpy as np

from reportlib.stats.arrays import TINY, Floats, dot, mass_by_value
from reportlib.stats.design import Design, Size, bessel
from reportlib.stats.estimate import ONE_CLASS, Estimate, Method, undefined
from reportlib.stats.intervals import WIDEST_LOGIT, Intervals
from reportlib.stats.ranking import Ranking
from reportlib.stats.shares import Share
from reportlib.stats.sums import Sums, Term, sum_terms

SURPRISE = 3.0  # the loss, in nats, of a wrong call made with 95% certainty
SMALLEST_SQUARED_DIVISOR = 1e-100  # dividing by the square of less may overflow
CERTAIN_AND_WRONG = "a row was given probability 0 for its real class, so the loss is infinite"


def probability_metrics(ranking: Ranking, design: Design, intervals: Intervals) -> dict[str, Estimate]:
    """The proper scores, and observed over expected, of a model with two classes.

    The Brier score (Brier 1950) is the mean of (y − p)². Log loss (Good 1952) is the mean of −ln of the probability
    given to the real class. Observed over expected is Σy / Σp. Their variances come from the delta method.
    """
    size, mass = design.size, design.total
    loss_is_infinite = (ranking.positives.scores[:1] == 0).any() or (ranking.negatives.scores[-1:] == 1).any()

    def terms(p: Floats, positive: bool) -> dict[str, Term]:
        error = 1 - p if positive else p
        values: dict[str, Term] = {"one": 1.0, "squared_error": error * error}
        if not loss_is_infinite:
            values["loss"] = -np.log(p) if positive else -np.log1p(-p)
        return values | {"expected": p, "observed": float(positive)}

    varying = ["one", "squared_error", "loss", "expected", "observed"]
    if loss_is_infinite:
        varying.remove("loss")
    sums = sum_terms(ranking, terms, varying)
    means = {name: total / mass for name, total in sums.totals.items()}

    def variance_of_mean(**factors: float) -> float:
        return sums.sum_of_squares(**factors) * bessel(size.units) / mass**2

    brier = means["squared_error"]
    log_loss = undefined(CERTAIN_AND_WRONG)
    if not loss_is_infinite:
        log_loss = mean_loss(means["loss"], variance_of_mean(loss=1, one=-means["loss"]), size, intervals)

    return {
        "brier": intervals.bounded(brier, variance_of_mean(squared_error=1, one=-brier), size),
        "scaled_brier": _scaled_brier(sums, design, intervals),
        "log_loss": log_loss,
        "observed_expected": _observed_over_expected(*_observed_and_expected(sums, design), size, intervals),
    }


def log_loss_of_logits(logits: Ranking, design: Design, intervals: Intervals) -> Estimate:
    """The log loss from the log odds themselves. As a probability, any over 37 would be rounded to 1."""

    def terms(log_odds: Floats, positive: bool) -> dict[str, Term]:
        return {"one": 1.0, "loss": np.logaddexp(0, -log_odds if positive else log_odds)}

    sums = sum_terms(logits, terms, ["one", "loss"])
    loss = sums.totals["loss"] / design.total
    variance = sums.sum_of_squares(loss=1, one=-loss) * bessel(design.size.units) / design.total**2
    return mean_loss(loss, variance, design.size, intervals)


def expected_auc(probabilities: Ranking) -> float | None:
    """The AUC that these probabilities would have if they were right (van Klaveren et al. 2016)."""
    risks, mass = mass_by_value(probabilities.scores, probabilities.design.mass)
    positives, negatives = mass * risks, mass * (1 - risks)
    pairs = positives.sum() * negatives.sum()
    return float(dot(positives, np.cumsum(negatives) - negatives / 2) / pairs) if pairs else None


def level_metrics(ranking: Ranking, design: Design, intervals: Intervals) -> tuple[dict[str, Estimate], Share]:
    """A group's or a period's O/E and scaled Brier score; and its mean p, with the effective rows behind Σy / Σp.

    An estimated variance may be small by luck, so the rows are at most those that right probabilities would give.
    """

    def terms(p: Floats, positive: bool) -> dict[str, Term]:
        complement = 1 - p
        error = complement if positive else p
        values: dict[str, Term] = {"one": 1.0, "squared_error": error * error, "variance": p * complement}
        return values | {"expected": p, "observed": float(positive)}

    sums = sum_terms(ranking, terms, ["one", "squared_error", "expected", "observed"])
    observed, expected, variance = _observed_and_expected(sums, design)
    rows = intervals.effective_size(min(observed, 1.0), variance, design.size)
    variance_if_right = sums.totals["variance"] / design.total / design.size.rows
    if variance_if_right > 0 and expected < 1:
        rows = min(rows, expected * (1 - expected) / variance_if_right)
    metrics = {
        "observed_expected": _observed_over_expected(observed, expected, variance, design.size, intervals),
        "scaled_brier": _scaled_brier(sums, design, intervals),
    }
    return metrics, Share(expected, rows)


def _scaled_brier(sums: Sums, design: Design, intervals: Intervals) -> Estimate:
    """1 − R, where R is the Brier score over π(1 − π), that of giving every row the prevalence π.

    The interval is Wald's for ln R, by the delta method. A Brier score of 0 leaves it none.
    """
    brier, prevalence = (sums.totals[name] / sums.totals["one"] for name in ("squared_error", "observed"))
    if not 0 < prevalence < 1:
        return undefined(ONE_CLASS)
    of_prevalence = prevalence * (1 - prevalence)
    ratio = brier / of_prevalence
    if brier <= SMALLEST_SQUARED_DIVISOR:
        return Estimate(1 - ratio)
    slope = (1 - 2 * prevalence) / of_prevalence  # of ln π(1 − π)
    squares = sums.sum_of_squares(squared_error=1 / brier, observed=-slope, one=slope * prevalence - 1)
    error = math.sqrt(squares * bessel(design.size.units)) / design.total
    factor = math.exp(min(intervals.critical(design.size) * error, WIDEST_LOGIT))
    return Estimate(1 - ratio, 1 - ratio * factor, 1 - ratio / factor, se=ratio * error, method=Method.LOG)


def _observed_and_expected(sums: Sums, design: Design) -> tuple[float, float, float]:
    """The means of y and of p, and the variance of their ratio times the latter's square."""
    observed, expected = (sums.totals[name] / design.total for name in ("observed", "expected"))
    if expected <= SMALLEST_SQUARED_DIVISOR:
        return observed, expected, 0.0
    squares = sums.sum_of_squares(observed=1, expected=-observed / expected)
    return observed, expected, squares * bessel(design.size.units) / design.total**2


def _observed_over_expected(
    observed: float, expected: float, variance: float, size: Size, intervals: Intervals
) -> Estimate:
    if expected <= TINY:
        return undefined("every probability is 0")
    return intervals.bounded(observed, variance, size).mapped(lambda share: share / expected)


def mean_loss(value: float, variance: float, size: Size, intervals: Intervals) -> Estimate:
    """A score interval for a mean L of rare large losses. The construction is reportlib's own.

    It holds every θ with (θ − L)² ≤ z²·s·θ. The dispersion s = (v + 9/n²) / (L + 3/n) is the variance over the
    mean, after allowing for one loss of `SURPRISE` that the sample happened to miss.
    """
    dispersion = (variance + SURPRISE**2 / (size.rows * size.units)) / (value + SURPRISE / size.rows)
    z2_dispersion = intervals.critical(size) ** 2 * dispersion
    high = value + z2_dispersion / 2 + math.sqrt(z2_dispersion * (value + z2_dispersion / 4))
    low = value * value / high  # the two roots multiply to L²
    return Estimate(value + 0.0, low, high, se=math.sqrt(variance), method=Method.SCORE)  # adding 0 turns -0.0 into 0.0
