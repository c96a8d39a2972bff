"""The smooth calibration curve: statsmodels' logistic fit on SciPy's natural cubic splines."""

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline
from scipy.special import logit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM


def percentiles(values, weights, percents):
    """NumPy's, or with weights the mean of the quantile function over one row's width."""
    if np.ptp(weights) == 0:
        return np.percentile(values, percents)
    order = np.argsort(values)
    rows_below = np.cumsum(weights[order]) * len(values) / weights.sum()
    places = (len(values) - 1) * np.array(percents)[:, None] / 100 + np.linspace(0, 1, 20_001)[1::2]
    return values[order][rows_below.searchsorted(places)].mean(axis=1)


class SmoothCurve:
    def __init__(self, truth, scores, weights, knots=(5, 35, 65, 95)):
        fitted = (scores > 0) & (scores < 1)
        self.truth, self.scores, self.weights = truth[fitted], scores[fitted], weights[fitted]
        self.knots = np.unique(percentiles(logit(self.scores), self.weights, knots).round(12))
        self.fit = GLM(1.0 * self.truth, self.basis(self.scores), Binomial(), var_weights=self.weights).fit(tol=1e-11)
        heights = np.empty(len(scores))
        heights[fitted] = self.fit.fittedvalues
        for certain in np.unique(scores[~fitted]):
            heights[scores == certain] = np.average(truth[scores == certain], weights=weights[scores == certain])
        distances = np.abs(heights - scores)
        self.ici = np.average(distances, weights=weights)
        (self.e90,) = percentiles(distances, weights, [90])

    def basis(self, p):
        """Each spline is 1 at one knot and 0 at the others, and runs straight on past the outer ones."""
        splines = CubicSpline(self.knots, np.eye(len(self.knots)), bc_type="natural")
        inside = logit(p).clip(self.knots[0], self.knots[-1])
        return splines(inside) + splines(inside, 1) * (logit(p) - inside)[:, None]

    def band(self, p, critical, covariance=None):
        """A row for each probability: the curve's height and its two bounds."""
        basis = self.basis(np.asarray(p))
        covariance = self.fit.cov_params() if covariance is None else covariance
        error = np.sqrt(np.diag(basis @ covariance @ basis.T))
        return special.expit((basis @ self.fit.params)[:, None] + np.outer(error, [0, -critical, critical]))

    def sandwich(self, units):
        """The covariance for these clusters' numbers, or the rows' own, before any correction for their number."""
        gradients = self.basis(self.scores) * (self.weights * (self.truth - self.fit.fittedvalues))[:, None]
        by_unit = np.array([np.bincount(units, column) for column in gradients.T])
        return self.fit.cov_params() @ by_unit @ by_unit.T @ self.fit.cov_params()
