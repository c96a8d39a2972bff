import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

import reportlib


def sample(seed, rows=437, decimals=6):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.3
    return truth, (random.normal(size=rows) + truth).round(decimals), random.lognormal(0, 0.6, rows)


def captured_by_brute_force(truth, score, weight):
    """The gains curve is straight across a tie."""
    cuts = np.unique(score)[::-1]
    rows = [0, *(weight[score >= cut].sum() / weight.sum() for cut in cuts)]
    positives = [0, *(weight[truth & (score >= cut)].sum() / weight[truth].sum() for cut in cuts)]
    return np.interp(np.arange(1, 11) / 10, rows, positives)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [6, 1, 0, -2])
def test_the_values(decimals, weighted, dtype):
    truth, score, weight = sample(decimals + 2, decimals=decimals)
    weight = weight if weighted else np.ones(truth.size)
    result = reportlib.evaluate(truth, score.astype(dtype), threshold=0.5, weight=weight if weighted else None)
    fpr, tpr, _ = metrics.roc_curve(truth, score, sample_weight=weight)
    captured = captured_by_brute_force(truth, score, weight)
    assert result.metrics["gini"].value == approx(2 * metrics.auc(fpr, tpr) - 1, abs=1e-9)
    assert result.metrics["ks"].value == approx((tpr - fpr).max(), abs=1e-9)
    assert result.metrics["lift"].value == approx(10 * captured[0])
    assert [gain.captured.value for gain in result.gains] == approx(captured)
    prevalence = np.average(truth, weights=weight)
    assert [gain.rate for gain in result.gains] == approx(np.diff(captured, prepend=0) * 10 * prevalence, abs=1e-9)


def test_ks_is_the_one_sided_two_sample_statistic():
    truth, score, _ = sample(1)
    expected = stats.ks_2samp(score[~truth], score[truth], alternative="greater").statistic
    assert reportlib.evaluate(truth, -score, threshold=0, direction="lower").metrics["ks"].value == approx(expected)


def test_the_gains_standard_errors_are_the_bootstraps():
    truth, score, _ = sample(3, rows=3000)
    random, resampled = np.random.default_rng(0), []
    for _ in range(600):
        rows = random.integers(truth.size, size=truth.size)
        found = truth[rows][np.argsort(-score[rows])].cumsum()
        resampled.append(found[299:-1:300] / found[-1])
    errors = [gain.captured.se for gain in reportlib.evaluate(truth, score, threshold=0).gains[:-1]]
    assert errors == approx(np.std(resampled, axis=0), rel=0.2)


def test_small_tenths_are_withheld():
    truth, score, _ = sample(4, rows=99)
    result = reportlib.evaluate(truth, score, threshold=0)
    assert not result.gains and result.metrics["lift"].value is None


def test_a_gate_on_gini_brings_the_section(tmp_path):
    truth, score, _ = sample(5)
    config = {"file": {"y": truth, "s": score}, "truth": "y", "models": [{"name": "m", "score": "s", "threshold": 0}]}
    reportlib.build(config, tmp_path / "plain")
    assert "Gains and lift" not in (tmp_path / "plain" / "report.md").read_text("utf-8")

    assert not reportlib.build(config | {"gates": ["gini >= 0.9"]}, tmp_path / "gated").passed
    page = (tmp_path / "gated" / "report.md").read_text("utf-8")
    captured = captured_by_brute_force(truth, score, np.ones(truth.size))
    rate = (captured[1] - captured[0]) * 10 * truth.mean()
    assert f" | {rate:.3f} | {captured[1]:.3f}<br>" in page
    assert f"| Gini coefficient<br>2×AUC − 1 | {2 * metrics.roc_auc_score(truth, score) - 1:.3f}<br>" in page
