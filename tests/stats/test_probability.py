import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit, log_expit, logit
from sklearn import metrics

from reportlib import build, evaluate
from tests.support import simulate


@pytest.mark.parametrize("rows", [80, 120_000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("distort", [lambda x: x, lambda x: 6 * x - 9, lambda x: -x / 20])
def test_measures_match_scikit_learn_and_statsmodels(rows, weighted, distort):
    truth, score, other = simulate(1, rows)
    p, weight = expit(distort(logit(score))).clip(1e-12, 1 - 1e-12), other if weighted else np.ones(rows)
    got = evaluate(truth, p, weight=weight if weighted else None).metrics
    x, options = logit(p), {"family": sm.families.Binomial(), "var_weights": weight}
    within = 5e-4 if abs(x).max() > logit(1 - 1e-6) else 1e-6  # a clip may stand where it shows in no decimal
    intercept = sm.GLM(truth, np.ones(rows), offset=x, **options).fit(start_params=[-np.median(x)], tol=1e-12)
    assert got["calibration_intercept"].value == approx(intercept.params[0], abs=within)
    assert got["calibration_slope"].value == approx(
        sm.GLM(truth, sm.add_constant(x), **options).fit().params[1], abs=within
    )
    assert got["brier"].value == approx(metrics.brier_score_loss(truth, p, sample_weight=weight))
    assert got["scaled_brier"].value == approx(metrics.r2_score(truth, p, sample_weight=weight))
    assert got["log_loss"].value == approx(metrics.log_loss(truth, p, sample_weight=weight))
    assert got["observed_expected"].value == approx(weight @ truth / (weight @ p))


def test_slope_interval_allows_for_clusters():
    truth, score, _ = (np.repeat(column, 4) for column in simulate(2, 400))
    cluster = np.arange(1600) // 4
    fit = sm.GLM(truth, sm.add_constant(logit(score)), sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": cluster}
    )
    assert evaluate(truth, score, cluster=cluster).metrics["calibration_slope"].se == approx(fit.bse[1], rel=1e-3)


@pytest.mark.parametrize("shape", [lambda p: p, lambda p: p**12, lambda p: p.round(), lambda p: p * 0 + 0.3])
def test_bins_hold_every_row_once(shape):
    truth, score, _ = simulate(4, 1000)
    bins = evaluate(truth, shape(score)).calibration
    assert sum(found.n for found in bins) == 1000 and sum(found.observed.numerator for found in bins) == truth.sum()
    assert sum(found.n * found.predicted for found in bins) == approx(shape(score).sum())
    gaps = [abs(found.observed.numerator - found.n * found.predicted) for found in bins]
    assert evaluate(truth, shape(score)).metrics["ece"].value == approx(sum(gaps) / 1000)
    assert len({found.predicted for found in bins}) == len(bins)


def test_what_cannot_be_estimated_says_why():
    assert "infinite" in evaluate([1, 0, 1], [0, 0.2, 0.9]).metrics["log_loss"].reason
    assert "separate" in evaluate([1, 0, 1], [0.8, 0.2, 0.9]).metrics["calibration_slope"].reason
    assert "equal" in evaluate([1, 0, 1], [0.2, 0.2, 0.2]).metrics["calibration_slope"].reason
    assert "brier" not in evaluate([1, 0], [3, 1], threshold=2).metrics
    assert "brier" not in evaluate([1, 0], [0.1, 0.9], direction="lower").metrics


@pytest.mark.parametrize("wrong", [25, 36, 40, 1000])
@pytest.mark.parametrize("intervals", ["robust", "standard"])
def test_a_sure_and_wrong_logit_has_a_finite_loss(wrong, intervals):
    truth, logits = np.array([1, 0, 1, 0, 1, 0]), np.array([-wrong, -1, 2, wrong, 3, 0.5])
    loss = evaluate(truth, logits, score_type="logit", intervals=intervals).metrics["log_loss"]
    assert loss.value == pytest.approx(-log_expit(np.where(truth, logits, -logits)).mean(), rel=1e-12)
    assert loss.low < loss.value < loss.high


def statsmodels_fit(truth, log_odds):
    binomial = sm.families.Binomial()
    intercept = sm.GLM(1.0 * truth, np.ones(truth.size), binomial, offset=log_odds).fit().params[0]
    return intercept, sm.GLM(1.0 * truth, sm.add_constant(log_odds), binomial).fit().params[1]


def intercept_and_slope(result):
    return result.metrics["calibration_intercept"].value, result.metrics["calibration_slope"].value


def rounded_risks():
    """Calibrated, until rounding gives 0 to a few positives and 1 to a few negatives."""
    random = np.random.default_rng(0)
    risk = expit(random.normal(0, 2.5, 3000))
    return random.random(3000) < risk, risk.round(1)


def test_probabilities_of_0_and_1_are_left_out_of_the_fit_and_the_report_counts_them(tmp_path):
    truth, p = rounded_risks()
    uncertain = (p > 0) & (p < 1)
    result = evaluate(truth, p)
    assert intercept_and_slope(result) == approx(statsmodels_fit(truth[uncertain], logit(p[uncertain])))
    assert result.metrics["calibration_slope"].left_out == (~uncertain).sum()
    assert "miscalibrated" not in [finding.code for finding in result.findings]
    build({"file": {"y": truth, "p": p}, "truth": "y", "models": [{"name": "m", "score": "p"}]}, tmp_path / "out")
    page = (tmp_path / "out" / "report.md").read_text("utf-8")
    assert f"leaves out probabilities of exactly 0 or 1 ({(~uncertain).sum()})" in page
    assert f"Probabilities of exactly 0 or 1 ({(~uncertain).sum()} " in page
    assert "left out of the fit of the intercept, slope and calibration curve" in page


@pytest.mark.parametrize("certain", [0, 1])
def test_certainty_that_is_often_wrong_passes_no_gate_on_the_other_rows(certain):
    truth, p, _ = simulate(1, 2000)
    p[:500] = certain  # such as a fallback for rows that the model could not score
    result = evaluate(truth, p, gates=["calibration_slope >= 0.1"])
    assert "wrong too often" in result.metrics["calibration_slope"].reason and not result.passed
    assert any("exactly 0 or 1 are wrong too often" in finding.message for finding in result.findings)


@pytest.mark.parametrize("score_type", ["probability", "logit"])
def test_tiny_probabilities_and_large_logits_are_not_clipped(score_type):
    truth, p, _ = simulate(2, 1000)
    log_odds = 30 * logit(p) if score_type == "logit" else logit(p) - 20
    result = evaluate(truth, log_odds if score_type == "logit" else expit(log_odds), score_type=score_type)
    intercept, slope = statsmodels_fit(truth, logit(p))
    if score_type == "logit":
        assert intercept_and_slope(result)[1] == approx(slope / 30)
    else:
        assert intercept_and_slope(result) == approx((intercept + 20, slope))


def test_a_few_uncertain_rows_give_nothing_away():
    truth, p = np.arange(100) % 2 == 0, np.arange(100) % 2 == 0
    result = evaluate(truth, np.append([0.2, 0.4, 0.6], p[3:]))
    for key in ("calibration_intercept", "calibration_slope", "ici"):
        assert "the others allow no fit" in result.metrics[key].reason
