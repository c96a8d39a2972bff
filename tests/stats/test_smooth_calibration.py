from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from reportlib import evaluate
from reportlib.stats import smooth_calibration
from tests.report.reference.intervals import kish
from tests.report.reference.smooth import SmoothCurve
from tests.support import simulate

Z = stats.norm.ppf(0.975)
SHAPES = {
    "plain": lambda p: p,
    "rounded": lambda p: p.round(1),  # with probabilities of 0 and 1
    "extreme": lambda p: expit(6 * logit(p) - 5),
    "narrow": lambda p: 0.5 + p / 1000,
    "tied knots": lambda p: np.maximum(p, 0.35),
    "single precision": lambda p: p.astype(np.float32),
}


def points_of(result):
    return np.array([astuple(point)[:4] for point in result.smooth_calibration])


def errors_of(result):
    return result.metrics["ici"].value, result.metrics["e90"].value


def assert_matches(result, expected, critical=Z, covariance=None, within=1e-5):
    points = points_of(result)
    assert errors_of(result) == approx((expected.ici, expected.e90), abs=within)
    assert points[:, 1:] == approx(expected.band(points[:, 0], critical, covariance), abs=within)


@pytest.mark.parametrize("rows", [400, 30_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_curve_and_band_match_statsmodels_on_every_row(rows, shape):
    truth, score, _ = simulate(1, rows)
    p = SHAPES[shape](score)
    assert_matches(evaluate(truth, p), SmoothCurve(truth, p.astype(float), np.ones(rows)))


@pytest.mark.parametrize("power", [1, 5])
def test_fine_bins_move_no_number(power, monkeypatch):
    truth, score, weight = simulate(2, 200_000)
    truth &= np.random.default_rng(0).random(truth.size) < score ** (power - 1)
    binned = evaluate(truth, score**power, weight=weight)
    monkeypatch.setattr(smooth_calibration, "MOST_UNBINNED", truth.size)
    exact = evaluate(truth, score**power, weight=weight)
    assert errors_of(binned) == approx(errors_of(exact), abs=1e-5)
    assert points_of(binned) == approx(points_of(exact), abs=1e-5)


@pytest.mark.parametrize("rows", [500, 15_000])
def test_weights_and_clusters_get_the_sandwich(rows):
    truth, score, weight = simulate(3, rows)
    expected, cluster = SmoothCurve(truth, score, weight), np.arange(rows) % 25
    freedom = min(kish(np.bincount(cluster[part], weight[part]) ** 2) - 1 for part in (truth, ~truth))
    result = evaluate(truth, score, weight=weight, cluster=cluster)
    assert_matches(result, expected, stats.t.ppf(0.975, freedom), expected.sandwich(cluster) * 25 / 24)

    freedom = min(1 / (1 / kish(weight[part] ** 2) - 1 / part.sum()) for part in (truth, ~truth))
    covariance = expected.sandwich(np.arange(rows)) * kish(weight) / (kish(weight) - 1)
    assert_matches(evaluate(truth, score, weight=weight), expected, stats.t.ppf(0.975, freedom), covariance)


def test_counts_logits_and_equal_weights_are_the_same_rows():
    truth, score, _ = simulate(4, 150)
    count = np.arange(150) % 3 + 1
    repeated = np.repeat(truth, count), np.repeat(score, count)
    plain = evaluate(*repeated)
    for other in (
        evaluate(truth, score, count=count),
        evaluate(repeated[0], logit(repeated[1]), score_type="logit"),
        evaluate(*repeated, weight=np.full(300, 0.1)),
    ):
        assert points_of(other) == approx(points_of(plain))
        for key in ("ici", "e90", "ece", "scaled_brier"):
            assert other.metrics[key].value == approx(plain.metrics[key].value)


@pytest.mark.parametrize(
    "events, knots", [(15, (5, 35, 65, 95)), (14, (10, 50, 90)), (10, (10, 50, 90)), (9, (0, 100)), (5, (0, 100))]
)
def test_few_events_get_fewer_knots(events, knots):
    score = np.linspace(0.02, 0.7, 120)
    truth = np.isin(np.arange(120), np.linspace(3, 115, events).astype(int))
    assert_matches(evaluate(truth, score), SmoothCurve(truth, score, np.ones(120), knots))


def test_a_spline_that_separates_gives_way_to_a_straight_line():
    score = np.linspace(0.05, 0.9, 100)
    truth = (score > 0.4) & (score < 0.7)
    assert_matches(evaluate(truth, score), SmoothCurve(truth, score, np.ones(100), (0, 100)))


def test_one_or_two_probabilities_have_measures_but_no_curve():
    truth = np.arange(100) % 4 == 0
    constant = evaluate(truth, np.full(100, 0.4))
    assert errors_of(constant) == approx((0.15, 0.15)) and not constant.smooth_calibration
    two = evaluate(truth, np.repeat([0.2, 0.6], [80, 20]))
    assert errors_of(two) == approx((0.8 * 0.05 + 0.2 * 0.35, 0.35)) and not two.smooth_calibration


def test_what_has_no_curve_says_why():
    score = np.linspace(0.01, 0.99, 60)
    for truth, reason in ((score > 0.5, "separate"), (np.arange(60) % 15 == 0, "fewer than 5")):
        result = evaluate(truth, score)
        assert reason in result.metrics["ici"].reason and reason in result.metrics["e90"].reason
        assert not result.smooth_calibration


@pytest.mark.parametrize("least", [10, 40])
def test_the_curve_ends_short_of_the_outermost_rows_and_at_no_row(least):
    truth, score, _ = simulate(5)
    predicted, ordered = points_of(evaluate(truth, score, min_group_size=least))[:, 0], np.sort(score)
    assert ordered[least // 2 - 1] < predicted[0] < ordered[least - 1]
    assert ordered[-least] < predicted[-1] < ordered[-least // 2]
    assert not np.isin(predicted, score).any() and (np.diff(predicted) > 0).all()


def test_strict_disclosure_withholds_a_curve_that_would_give_a_small_grade_away():
    score = np.repeat([0.1, 0.2, 0.3, 0.7], [60, 3, 60, 60])
    truth = np.arange(score.size) % 3 == 0
    assert evaluate(truth, score).smooth_calibration
    assert not evaluate(truth, score, disclosure="strict").smooth_calibration
    assert evaluate(*simulate(6)[:2], disclosure="strict").smooth_calibration


def test_groups_and_data_sets_are_fitted_apart_and_can_be_gated():
    truth, score, _ = simulate(7, 600)
    site = np.repeat(["a", "b"], 300)
    score = np.where(site == "b", score**3, score)
    a, b = (SmoothCurve(truth[site == name], score[site == name], np.ones(300)).ici for name in "ab")
    gates = [f"group.ici <= {(a + b) / 2:.3f}", f"group.ici <= {b + 0.01:.3f}", "ici.high <= 1"]
    grouped = evaluate(truth, score, groups={"site": site}, gates=gates)
    assert [level.metrics["ici"].value for level in grouped.groups] == approx([a, b])
    assert [gate.passed for gate in grouped.gates] == [False, True, False]
    assert "no interval" in grouped.gates[2].message
    days = np.repeat(["2024-01-05", "2024-02-05"], 300)
    monthly = evaluate(truth, score, time=days, time_unit="month", gates=[f"period.ici <= {b + 0.01:.3f}"])
    assert monthly.passed and [period.metrics["ici"].value for period in monthly.periods] == approx([a, b])
    shift = evaluate(truth, score, datasets=site).datasets["b"].shift["ici"]
    assert (shift.value, shift.low) == (approx(b - a), None)


@pytest.mark.parametrize("sharpness", [1, 3])
def test_runs_are_averaged(sharpness):
    truth, *scores = simulate(8)
    scores = expit(sharpness * logit(scores))
    curves = [SmoothCurve(truth, score, np.ones(300)) for score in scores]
    result = evaluate(np.tile(truth, 2), np.concatenate(scores), run=np.repeat([1, 2], 300), id=np.arange(600) % 300)
    values = [curve.ici for curve in curves]
    assert (result.metrics["ici"].value, result.metrics["ici"].sd) == approx((np.mean(values), np.std(values, ddof=1)))
    predicted, observed, low, high = points_of(result).T
    mean, mean_low, mean_high = np.mean([curve.band(predicted, Z) for curve in curves], axis=0).T
    assert observed == approx(mean, abs=1e-7)
    assert (low < mean_low + 1e-3).all() and (high > mean_high - 1e-3).all()
