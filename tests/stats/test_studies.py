"""The statistics of stability, decline and runs."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

import reportlib
from reportlib.stats.design import Design
from reportlib.stats.drift import binned, bins_of, decile_edges, find_decline, stability_index
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.runs import paired_mean, with_spread_of_runs
from tests.audit.studies import cases, repeated

INTERVALS = Intervals()


@pytest.mark.parametrize("seed", range(4))
def test_psi_has_pearsons_p_and_inverts_the_noncentral_chi_squared(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(6, size=300), random.binomial(5, 0.5, 500)
    index = stability_index(*(binned(sample, 6, Design(sample.size)) for sample in codes), INTERVALS)
    pearson = stats.chi2_contingency([np.bincount(sample) for sample in codes])
    assert np.log(index.p) == approx(np.log(pearson.pvalue))
    scale = 1 / 300 + 1 / 500
    assert stats.ncx2.cdf(index.value / scale, 5, np.array([index.low, index.high]) / scale) == approx([0.975, 0.025])


def test_a_standard_psi_interval_holds_0_where_nothing_has_moved():
    lows = []
    for seed in range(10):
        truth, score = np.random.default_rng(seed).random((2, 600))
        data = {"y": truth < 0.5, "p": score, "part": np.resize(["A", "B"], 600)}
        config = {"file": data, "truth": "y", "datasets": {"part": ["A", "B"]}, "intervals": "standard"}
        report = reportlib.build(config | {"resamples": 200, "models": [{"name": "m", "score": "p"}]})
        lows.append(report.models[1].metrics["psi"].low)
    assert lows.count(0) >= 9


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_a_rare_value_keeps_a_bin_of_its_own(precision):
    for common, rare in ((0.1, 0.7), (0.7, 0.1)):
        scores = np.array([common] * 99 + [rare], precision)
        bins = bins_of(scores, decile_edges(scores, Design(100)))
        assert bins[0] != bins[-1]


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("constant", [0.0, 0.7, -3.3])
def test_a_move_either_way_from_a_constant_is_seen(constant, precision):
    edges = decile_edges(np.full(50, constant), Design(50))
    assert bins_of(np.array([constant - 0.1, constant, constant + 0.1], precision), edges).tolist() == [0, 1, 2]


def test_a_slide_over_a_gap_is_the_weighted_least_squares_line():
    times, depth = [0, 1, 2, 3, 7, 8], np.array([0, 0, 0, 1, 5, 6]) / 6
    values = 0.9 - 0.3 * depth + [0.001, -0.002, 0.001, 0.002, -0.001, 0]
    errors = np.array([1, 2, 1, 1, 3, 1]) / 100
    estimates = [Estimate(mean, *stats.norm.interval(0.95, mean, se)) for mean, se in zip(values, errors, strict=True)]
    usual, change = sm.WLS(values, sm.add_constant(depth), errors**-2).fit().params
    assert find_decline(times, estimates, INTERVALS, INTERVALS) == ("slide", 3, approx(usual), approx(usual + change))


def test_without_doubt_about_the_cases_runs_get_welchs_test():
    a, b = [0.81, 0.84, 0.79], [0.78, 0.8, 0.77, 0.79, 0.785]
    lead = np.mean(a) - np.mean(b)
    runs = [[Estimate(value) for value in model] for model in (a, b)]
    tested = with_spread_of_runs(Estimate(lead, lead, lead), runs, np.inf, INTERVALS)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert (tested.p, tested.low, tested.high) == approx((welch.pvalue, *welch.confidence_interval()))


def test_a_paired_mean_has_the_usual_standard_error():
    differences = np.random.default_rng(0).integers(-3, 4, 80) / 3
    tested = paired_mean(differences, Design(80), INTERVALS)
    assert (tested.value, tested.se) == approx((differences.mean(), stats.sem(differences)))


@pytest.mark.parametrize("decimals", [1, 6])
def test_the_mean_curve_has_the_mean_auc(decimals):
    data = repeated(cases(0)).assign(a=lambda rows: (rows.a + rows.b * rows.seed).round(decimals))
    config = {"file": data, "truth": "y", "id": "id", "run": "seed", "threshold": 1}
    tp, fp = reportlib.build(config | {"models": [{"name": "a", "score": "a"}]}).models[0].curve.path()
    heights, widths = np.append(0, tp / tp[-1]), np.diff(np.append(0, fp / fp[-1]))
    aucs = [roc_auc_score(run.y, run.a) for _, run in data.groupby("seed")]
    assert widths @ (heights[1:] + heights[:-1]) / 2 == approx(np.mean(aucs))
