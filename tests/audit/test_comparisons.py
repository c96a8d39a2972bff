import numpy as np
import pytest
from pytest import approx
from scipy.special import logit
from scipy.stats import norm, t, ttest_ind_from_stats, ttest_rel
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

import reportlib
from tests.support import numbers, simulate, two_models, wins


def delong(table):
    return np.sqrt(sum(table.mean(axis).var(ddof=1) / table.shape[1 - axis] for axis in (0, 1)))


@pytest.mark.parametrize("decimals", [None, 1])
@pytest.mark.parametrize("gaps", [False, True])
def test_paired_tests_on_the_rows_that_both_have(decimals, gaps):
    truth, a, b = simulate(1, decimals=decimals)
    a[: 20 * gaps] = b[300 - 9 * gaps :] = np.nan
    (got,) = two_models({"y": truth, "a": a, "b": b}, missing="drop").comparisons
    truth, a, b = (column[~np.isnan(a + b)] for column in (truth, a, b))
    table, auc = wins(truth, a) - wins(truth, b), got.metrics["auc"]
    assert (got.n, got.paired) == (truth.size, True)
    assert (auc.value, auc.low, auc.p) == approx(
        (table.mean(), table.mean() - 1.959964 * delong(table), 2 * norm.sf(abs(table.mean()) / delong(table)))
    )
    first, second = (a >= 0.5) == truth, (b >= 0.5) == truth
    assert got.metrics["accuracy"].value == approx(first.mean() - second.mean())
    assert got.metrics["accuracy"].p == approx(mcnemar([[0, sum(first & ~second)], [sum(second & ~first), 0]]).pvalue)


def test_large_samples_take_the_same_tests():
    truth, a, _ = simulate(2, 150_000)
    b = a + np.random.default_rng(0).normal(0, 0.001, a.size) * (a > 0.1) * (a < 0.9)
    plain, counted = (
        two_models({"y": truth, "a": a, "b": b, "n": np.ones(a.size)}, count=count) for count in (None, "n")
    )
    assert numbers(plain.to_dict()) == approx(numbers(counted.to_dict()))


def test_independent_samples():
    (y1, a, _), (y2, _, b) = simulate(3), simulate(4, 200)
    models = [
        {"name": "a", "file": {"y": y1, "p": a}, "score": "p"},
        {"name": "b", "file": {"y": y2, "p": b}, "score": "p"},
    ]
    assert reportlib.build({"truth": "y", "models": models}).comparisons == ()
    (got,) = reportlib.build({"truth": "y", "models": models, "paired": False}).comparisons
    first, second = wins(y1, a), wins(y2, b)
    welch = ttest_ind_from_stats(
        first.mean(), delong(first) * 300**0.5, 300, second.mean(), delong(second) * 200**0.5, 200, equal_var=False
    )
    auc = got.metrics["auc"]
    assert auc.p == approx(welch.pvalue, rel=1e-9)
    variances = np.array([delong(first), delong(second)]) ** 2
    freedom = variances.sum() ** 2 / (variances**2 / [299, 199]).sum()
    assert (auc.low, auc.high) == approx(t.interval(0.95, freedom, auc.value, variances.sum() ** 0.5))
    bounds = confint_proportions_2indep(sum((a >= 0.5) == y1), 300, sum((b >= 0.5) == y2), 200, method="newcomb")
    assert (got.metrics["accuracy"].low, got.metrics["accuracy"].high) == approx(bounds)


@pytest.mark.parametrize(("count", "reference", "pairs"), [(4, None, 6), (7, None, 6), (4, "m2", 3)])
def test_pairs_and_holm(count, reference, pairs):
    truth, a, b = simulate(5)
    data = {"y": truth} | {f"m{n}": (a * (9 - n) + b * n) / 9 for n in range(count)}
    models = [{"name": name, "score": name} for name in data if name != "y"]
    found = reportlib.build({"file": data, "truth": "y", "models": models, "reference": reference}).comparisons
    assert len(found) == pairs and all(pair.a < pair.b for pair in found)
    tests = [pair.metrics["auc"] for pair in found]
    assert [test.p_adjusted for test in tests] == approx(multipletests([test.p for test in tests], method="holm")[1])


def test_a_model_against_itself():
    truth, a, _ = simulate(6)
    for difference in two_models({"y": truth, "a": a, "b": a}).comparisons[0].metrics.values():
        assert (difference.value, difference.p) == (0, 1) and difference.low < 0 < difference.high


def test_models_of_different_outcomes_are_not_tested():
    truth, a, _ = simulate(7)
    models = [{"name": "a", "score": "a"}, {"name": "b", "score": "a", "truth": "z"}]
    assert (
        reportlib.build({"file": {"y": truth, "z": truth[::-1], "a": a}, "truth": "y", "models": models}).comparisons
        == ()
    )


def test_copies_in_clusters_do_not_sharpen_a_test():
    truth, a, b = simulate(8)
    once = two_models({"y": truth, "a": a, "b": b}).comparisons[0].metrics
    data = {key: np.repeat(column, 5) for key, column in {"y": truth, "a": a, "b": b, "c": np.arange(300)}.items()}
    copied = two_models(data, cluster="c").comparisons[0].metrics
    assert copied["auc"].se == approx(once["auc"].se)
    assert copied["accuracy"].p == approx(once["accuracy"].p, rel=0.05)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("as_logits", [False, True])
def test_sensitivity_specificity_and_brier_score(gaps, as_logits):
    truth, a, b = simulate(9)
    a[: 20 * gaps] = np.nan
    stored = {"a": logit(a), "b": logit(b)} if as_logits else {"a": a, "b": b}
    (got,) = two_models({"y": truth} | stored, missing="drop", score_type="logit" if as_logits else None).comparisons
    truth, a, b = (column[~np.isnan(a)] for column in (truth, a, b))
    for key, rows in (("tpr", truth), ("tnr", ~truth)):
        first, second = (((score >= 0.5) == truth)[rows] for score in (a, b))
        only_a, only_b = sum(first & ~second), sum(second & ~first)
        assert (got.discordant[key].only_a, got.discordant[key].only_b) == (only_a, only_b)
        assert got.metrics[key].value == approx(first.mean() - second.mean())
        assert got.metrics[key].p == approx(mcnemar([[0, only_a], [only_b, 0]]).pvalue)
    errors, brier = [(score - truth) ** 2 for score in (a, b)], got.metrics["brier"]
    assert brier.value == approx(errors[0].mean() - errors[1].mean())
    assert brier.value / brier.se == approx(ttest_rel(*errors).statistic)


def test_counted_rows_compare_as_if_written_out():
    truth, a, b = simulate(10, 100)
    data = {"y": truth, "a": a, "b": b, "n": np.arange(100) % 3 + 1}
    written_out = {key: np.repeat(column, data["n"]) for key, column in data.items()}
    counted, plain = two_models(data, count="n").to_dict(), two_models(written_out).to_dict()
    assert numbers(counted["comparisons"]) == approx(numbers(plain["comparisons"]))


def test_copies_of_a_run_change_no_difference_and_other_runs_are_averaged():
    truth, a, b = simulate(11)
    data = {"y": np.tile(truth, 2), "id": np.tile(np.arange(300), 2), "run": np.repeat([1, 2], 300), "b": np.tile(b, 2)}
    once = two_models({"y": truth, "a": a, "b": b}).to_dict()["comparisons"]
    copied = two_models(data | {"a": np.tile(a, 2)}, id="id", run="run").to_dict()["comparisons"]
    assert numbers(copied) == approx(numbers(once))
    runs = np.append(a, a**2)
    (got,) = two_models(data | {"a": runs}, id="id", run="run").comparisons
    assert got.discordant is None and got.metrics["tpr"].method == got.metrics["brier"].method == "welch"
    assert got.metrics["tpr"].value == approx(np.mean(runs[data["y"]] >= 0.5) - np.mean(b[truth] >= 0.5))
    assert got.metrics["brier"].value == approx(np.mean((runs - data["y"]) ** 2) - np.mean((b - truth) ** 2))


def test_a_class_that_does_not_occur_is_not_tested():
    _, a, b = simulate(12)
    (got,) = two_models({"y": np.zeros(300, int), "a": a, "b": b}, positive=1).comparisons
    assert got.metrics["tpr"].reason == "there are no real positives" and got.metrics["tnr"].p is not None


def test_unpaired_matrices_of_counts():
    matrices = {"a": {"tp": 55, "fn": 45, "fp": 10, "tn": 90}, "b": {"tp": 76, "fn": 24, "fp": 12, "tn": 88}}
    models = [{"name": name, "counts": counts} for name, counts in matrices.items()]
    tpr = reportlib.build({"models": models, "paired": False}).comparisons[0].metrics["tpr"]
    assert (tpr.low, tpr.high) == approx(confint_proportions_2indep(55, 100, 76, 100, method="newcomb"))


@pytest.mark.parametrize("key", ["auc", "brier"])
def test_non_inferiority_goes_by_the_end_that_favours_the_reference(key):
    truth, a, b = simulate(13, 1000)  # a is the better, by more than 0.01 and less than 0.2

    def verdict(reference, margin):
        report = two_models({"y": truth, "a": a, "b": b}, reference=reference, margin={key: margin})
        assert report.comparisons[0].metrics["accuracy"].non_inferior is None
        return report.comparisons[0].metrics[key].non_inferior

    assert [verdict("b", 0.01), verdict("a", 0.01), verdict("a", 0.2)] == [True, False, True]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"margin": {"tpr": 0.05}}, "needs `reference`"),
        ({"margin": {"ppv": 0.05}, "reference": "a"}, "not compared in"),
        ({"margin": {"tpr": -0.05}, "reference": "a"}, "between 0 and 1"),
        ({"margin": {"tpr": 0.05, "sensitivity": 0.1}, "reference": "a"}, "two margins"),
        ({"margin": 0.05, "reference": "a"}, "needs a measure"),
    ],
)
def test_margins_that_are_refused(config, message):
    truth, a, b = simulate(14)
    with pytest.raises(reportlib.InputError, match=message):
        two_models({"y": truth, "a": a, "b": b}, **config)
