"""The measures of probabilities, in each resample. Bins and the spline's knots stay where the sample has them."""

import math
from collections.abc import Sequence

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, Ints, Numbers, run_edges
from reportlib.stats.bootstrap.resampling import Draws, OfMasses, Statistic, resample, sums
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.logistic import clipped_logit, expit
from reportlib.stats.ranking import Ranking
from reportlib.stats.spline import MOST_STEPS, SplineFit

FEWEST_STEPS = 100  # of the bins on which the spline is refitted; √n keeps their error well under that of sampling
TOLERANCE = 1e-7  # of the mean loss that the last of Newton's steps removes; the next would remove about its square
RIDGE = 1e-9  # added to the information's diagonal, as a share of it
E90_SHARE = 0.9


def of_probabilities(
    ranking: Ranking,
    intervals: Intervals,
    edges: Sequence[float] = (),
    fit: SplineFit | None = None,
    places: Sequence[float] = (),
) -> Draws:
    """The proper scores and observed over expected; with bins' `edges`, the ECE; and with a `fit`, ICI and E90.

    The fit's heights at the probabilities in `places` are under the key "heights".
    """

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        p, y = np.array(columns, float)
        with np.errstate(divide="ignore"):
            loss = -np.where(y, np.log(p), np.log1p(-p))
        terms = np.array([np.ones(p.size), y, p, (y - p) ** 2, loss])
        bin_starts = run_edges(np.searchsorted(edges, np.asarray(p), "right"))[:-1]
        spline = _Spline(fit, ranking, p, y, places) if fit else None

        def measures(masses: Floats) -> Draws:
            total, observed, expected, squared_error, total_loss = sums(masses, terms)
            of_prevalence = np.where(observed < total * (1 - NOISE), observed * (1 - observed / total), 0)
            draws = {
                "brier": squared_error / total,
                "scaled_brier": np.where(of_prevalence > 0, 1 - squared_error / of_prevalence, np.nan),
                "log_loss": total_loss / total,
                "observed_expected": observed / expected,
            }
            if edges:
                draws["ece"] = _summed_gaps(masses, y - p, bin_starts) / total
            return draws | spline.measures(masses) if spline else draws

        return measures

    return resample(Statistic([ranking.scores, ranking.truth], prepare), ranking.design, intervals)


def of_bins(bin_of_row: Ints, gaps: Floats, design: Design, intervals: Intervals) -> Floats:
    """The expected calibration error, from each row's outcome less its probability."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        bins, gap = columns
        starts = run_edges(bins)[:-1]
        return lambda masses: {"ece": _summed_gaps(masses, gap, starts) / masses.sum(axis=1)}

    return resample(Statistic([bin_of_row, gaps], prepare), design, intervals)["ece"]


def _summed_gaps(masses: Floats, gaps: Numbers, bin_starts: Ints) -> Floats:
    totals: Floats = np.abs(np.add.reduceat(masses * gaps, bin_starts, axis=1)).sum(axis=1)
    return totals


class _Spline:
    """The smooth calibration curve, fitted again on narrow bins of the kinds' ascending probabilities."""

    def __init__(self, fit: SplineFit, ranking: Ranking, p: Floats, y: Floats, places: Sequence[float]) -> None:
        self._start, self._outcomes = fit.coefficients, y
        self._rows = ranking.rows
        first_kinds = run_edges(p)[:-1]
        distinct = p[first_kinds]
        starts = _bin_starts(distinct, steps=max(FEWEST_STEPS, math.isqrt(self._rows)))
        mass = np.maximum(-np.diff(ranking.flagged(distinct), append=0), np.finfo(np.float32).tiny)
        self._probabilities = np.add.reduceat(mass * distinct, starts) / np.add.reduceat(mass, starts)
        self._bin_starts = first_kinds[starts]
        self._basis, self._basis_at_places = fit.basis(self._probabilities), fit.basis(np.array(places))
        self._products = (self._basis[:, None] * self._basis).reshape(-1, starts.size)

    def measures(self, masses: Floats) -> dict[str, Floats]:
        shares = np.add.reduceat(masses, self._bin_starts, axis=1)
        total = shares.sum(axis=1, keepdims=True)
        shares /= total
        coefficients = self._refit(shares, np.add.reduceat(masses * self._outcomes, self._bin_starts, axis=1) / total)
        distances = np.abs(expit(_log_odds(coefficients, self._basis)) - self._probabilities)
        return {
            "ici": np.einsum("rb,rb->r", shares, distances),
            "e90": self._percentile(distances, shares),
            "heights": expit(_log_odds(coefficients, self._basis_at_places)),
        }

    def _refit(self, shares: Floats, positives: Floats) -> Floats:
        """Newton's method with step halving, for all resamples at once. One that does not converge gets NaN."""
        coefficients = np.tile(self._start, (len(shares), 1))
        steps, least_loss = np.zeros_like(coefficients), np.full(len(shares), np.inf)
        unsettled = np.arange(len(shares))
        for _ in range(MOST_STEPS):
            loss, step, gain = self._newton(coefficients[unsettled], shares[unsettled], positives[unsettled])
            overshot = loss > least_loss[unsettled] + NOISE
            least_loss[unsettled] = np.minimum(least_loss[unsettled], loss)
            steps[unsettled] = np.where(overshot[:, None], steps[unsettled] / 2, step)
            coefficients[unsettled] += np.where(overshot[:, None], -steps[unsettled], step)
            unsettled = unsettled[overshot | (gain > TOLERANCE)]
            if not unsettled.size:
                break
        coefficients[unsettled] = np.nan
        return coefficients

    def _newton(self, coefficients: Floats, shares: Floats, positives: Floats) -> tuple[Floats, Floats, Floats]:
        """Each resample's mean loss, its next step, and twice the loss that the step should remove."""
        log_odds = _log_odds(coefficients, self._basis)
        fitted = expit(log_odds)
        loss = ((shares - positives) * log_odds - shares * np.log(fitted)).sum(axis=1)
        gradient = sums(positives - shares * fitted, self._basis).T
        size = self._start.size
        information = sums(shares * fitted * (1 - fitted), self._products).T.reshape(-1, size, size)
        # A resample may lack the rows that tell two coefficients apart, which would leave no inverse.
        information[:, range(size), range(size)] *= 1 + RIDGE
        step = np.linalg.solve(information + NOISE * np.eye(size), gradient[..., None])[..., 0]
        return loss, step, (step * gradient).sum(axis=1)

    def _percentile(self, distances: Floats, shares: Floats) -> Floats:
        """As `risk_bins.percentiles` defines it."""
        order = np.argsort(distances, axis=1)
        rows_up_to = np.cumsum(np.take_along_axis(shares, order, axis=1), axis=1) * self._rows
        covered = np.diff((rows_up_to - (self._rows - 1) * E90_SHARE).clip(0, 1), axis=1, prepend=0)
        means: Floats = np.einsum("rb,rb->r", covered, np.take_along_axis(distances, order, axis=1))
        return means


def _bin_starts(ascending: Floats, steps: int) -> Ints:
    """At even steps through the distinct probabilities, and through their log odds."""
    if ascending.size <= 2 * steps:
        return np.arange(ascending.size)
    logits = clipped_logit(ascending)
    even = logits.searchsorted(np.linspace(logits[0], logits[-1], steps, endpoint=False))
    return np.union1d(even, np.arange(steps) * ascending.size // steps)


def _log_odds(coefficients: Floats, basis: Floats) -> Floats:
    log_odds: Floats = np.einsum("rk,kb->rb", coefficients, basis)
    return log_odds
