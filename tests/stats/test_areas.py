import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics

from reportlib import evaluate
from reportlib.stats.arrays import sort_with_order
from tests.support import numbers, simulate, wins

Z = 1.959963984540054


@pytest.mark.parametrize("decimals", [None, 1, 2])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [40, 300, 150_000])
def test_areas_match_scikit_learn(decimals, weighted, rows):
    truth, score, other = simulate(rows, rows, decimals)
    weight = other * 3 if weighted else None
    got = evaluate(truth, score, weight=weight).metrics
    assert got["auc"].value == approx(metrics.roc_auc_score(truth, score, sample_weight=weight), abs=1e-11)
    assert got["partial_auc"].value == approx(metrics.roc_auc_score(truth, score, sample_weight=weight, max_fpr=0.2))
    assert got["average_precision"].value == approx(metrics.average_precision_score(truth, score, sample_weight=weight))


@pytest.mark.parametrize("seed", range(6))
def test_robust_interval_from_pair_counts(seed):
    truth, score, _ = simulate(seed, 25 + 30 * seed, 1 if seed % 2 else None)
    table = wins(truth, score)
    (m, n), auc = table.shape, table.mean()
    se = np.sqrt(table.mean(1).var(ddof=1) / m + table.mean(0).var(ddof=1) / n)

    def excess(t):
        return abs(auc - t) - Z * np.sqrt(
            t * (1 - t) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / m / n
        )

    half = Z * se / (auc * (1 - auc))
    low = min(expit(logit(auc) - half), brentq(excess, 0, auc))
    high = max(expit(logit(auc) + half), brentq(excess, auc, 1))
    got = evaluate(truth, score).metrics["auc"]
    assert (got.value, got.se, got.low, got.high) == approx((auc, se, low, high))
    classic = evaluate(truth, score, auc_interval="delong").metrics["auc"]
    assert (classic.low, classic.high) == approx((auc - Z * se, min(auc + Z * se, 1)))


def test_clustered_variance_is_obuchowskis():
    truth, score, _ = simulate(1, 120, 1)
    cluster = np.arange(120) // 3
    table = wins(truth, score)
    x = np.bincount(cluster[truth], table.mean(1) - table.mean(), 40) / truth.sum()
    y = np.bincount(cluster[~truth], table.mean(0) - table.mean(), 40) / (~truth).sum()
    i10, i01 = len(set(cluster[truth])), len(set(cluster[~truth]))
    expected = x @ x * i10 / (i10 - 1) + y @ y * i01 / (i01 - 1) + 2 * x @ y * 40 / 39
    assert evaluate(truth, score, cluster=cluster).metrics["auc"].se ** 2 == approx(expected)


@pytest.mark.parametrize("decimals", [None, 1])
@pytest.mark.parametrize(
    ("key", "reference"),
    [
        ("auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
        ("partial_auc", lambda *data, **more: metrics.roc_auc_score(*data, max_fpr=0.2, **more)),
    ],
)
def test_weighted_standard_errors_match_numerical_derivatives(key, reference, decimals):
    truth, score, weight = simulate(4, 70, decimals)
    base = reference(truth, score, sample_weight=weight)
    nudged = np.array([reference(truth, score, sample_weight=weight * (1 + 1e-7 * row)) for row in np.eye(70)])
    variance = 0
    for in_class in (truth, ~truth):
        rows = weight[in_class].sum() ** 2 / (weight[in_class] ** 2).sum()
        variance += (((nudged[in_class] - base) / 1e-7) ** 2).sum() * rows / (rows - 1)
    assert evaluate(truth, score, weight=weight).metrics[key].se == approx(variance**0.5, rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_row_order_changes_nothing(seed):
    truth, score, weight = simulate(seed, decimals=2)
    cluster, order = np.arange(300) // 4, np.random.default_rng(seed).permutation(300)
    for design in ({}, {"weight": weight}, {"cluster": cluster}):
        shuffled = {key: values[order] for key, values in design.items()}
        before = evaluate(truth, score, threshold="youden", **design).to_dict()
        assert numbers(evaluate(truth[order], score[order], threshold="youden", **shuffled).to_dict()) == approx(
            numbers(before)
        )


@pytest.mark.parametrize("seed", range(5))
def test_monotone_rescaling_and_swapping_the_classes(seed):
    truth, score, _ = simulate(seed, decimals=2)
    base = evaluate(truth, score, threshold=0.405)
    rescaled = evaluate(truth, 1e5 * np.log(score), threshold=1e5 * np.log(0.405))
    assert (rescaled.confusion, rescaled.metrics["auc"]) == (base.confusion, base.metrics["auc"])
    swapped = evaluate(~truth, score, direction="lower", threshold=0.405)
    assert (swapped.confusion.tp, swapped.confusion.fp) == (base.confusion.tn, base.confusion.fn)
    assert swapped.metrics["auc"].low == approx(base.metrics["auc"].low)
    assert evaluate(~truth, score).metrics["auc"].value == approx(1 - base.metrics["auc"].value)


@pytest.mark.parametrize(
    ("pairs", "band"),
    [
        (100, "Excellent"),
        (97, "Excellent"),
        (96, "Good"),
        (90, "Good"),
        (75, "Fair"),
        (60, "Poor"),
        (50, "Fail"),
        (49, "Worse than chance"),
    ],
)
@pytest.mark.parametrize("weight", [None, [0.1] * 101])
def test_a_band_includes_its_lower_edge(pairs, band, weight):
    assert evaluate([1] + [0] * 100, [pairs - 0.5, *range(100)], threshold=0, weight=weight).band == band


@pytest.mark.parametrize("kind", ["normal", "near", "tied", "wide", "float32"])
def test_packed_sort_is_exact(kind):
    base = np.random.default_rng(0).normal(size=120_000)
    values = {
        "normal": base,
        "near": np.append(1 + base * 1e-15, [-1e300, 0.0, -0.0]),
        "tied": base.round(),
        "wide": np.sign(base) * 10 ** (base * 50),
        "float32": base.astype(np.float32),
    }[kind]
    ascending, order = sort_with_order(values)
    assert np.array_equal(ascending, np.sort(values)) and np.array_equal(values[order], ascending)
    assert np.array_equal(np.sort(order), np.arange(values.size))


@pytest.mark.parametrize(
    ("rows", "decimals", "tolerance"), [(100, None, 1e-12), (5000, 1, 1e-12), (50_000, None, 1e-3)]
)
def test_the_drawn_area_is_the_auc(rows, decimals, tolerance):
    truth, score, _ = simulate(0, rows, decimals)
    tp, fp = evaluate(truth, score).curve.path()
    assert tp.size < 500
    assert np.trapezoid(tp / tp[-1], fp / fp[-1]) == approx(metrics.roc_auc_score(truth, score), abs=tolerance)
