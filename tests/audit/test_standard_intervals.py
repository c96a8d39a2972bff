"""`intervals: standard`, through whole audits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.special import logit, softmax
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import reportlib
from reportlib import InputError, evaluate, limits
from reportlib.stats.estimate import UNPUBLISHED, Method
from tests.support import numbers, simulate, two_models

QUICK = {"intervals": "standard", "resamples": 100}
DESIGNS = [{}, {"weight": "w"}, {"cluster": "who"}]


def cases(rows=240, decimals=None):
    truth, a, b = simulate(1, rows, decimals)
    random = np.random.default_rng(2)
    columns = {"w": random.choice([0.5, 1, 3], rows), "who": random.integers(80, size=rows)}
    columns |= {"site": random.choice(["N", "S"], rows), "k": random.integers(1, 4, rows)}
    return pd.DataFrame({"y": truth.astype(int), "a": a, "b": b, **columns})


def methods_in(node, path=""):
    """The method of each interval that has a width, by its path without the places in lists."""
    if isinstance(node, list):
        for item in node:
            yield from methods_in(item, path)
    elif isinstance(node, dict):
        if node.get("low") != node.get("high"):
            yield path, node.get("method")
        for key, item in node.items():
            yield from methods_in(item, f"{path}/{key}")


def results(report):
    return numbers({key: report.to_dict()[key] for key in ("models", "comparisons")})


def scipys(statistic, *columns):
    found = stats.bootstrap(columns, statistic, paired=True, method="percentile", n_resamples=4000, random_state=1)
    return approx(tuple(found.confidence_interval), abs=0.25 * found.standard_error)


def assert_all_published(report):
    found = set(methods_in(report.to_dict()))
    assert {method for _, method in found} <= set(Method)
    # The ends of these curves have no width, and so the default's interval.
    stand_ins = ("net_benefit", "captured", "gains/lift")
    stand_ins += ("psi", "ks", "ece")  # these run high in every resample
    assert [path for path, method in found if method in UNPUBLISHED and not path.endswith(stand_ins)] == []


@pytest.mark.parametrize("design", DESIGNS)
def test_no_interval_of_two_classes_is_unpublished(design):
    data = cases(800).assign(cohort=lambda rows: np.where(rows.index % 2, "dev", "test"))
    study = {"datasets": {"cohort": ["dev", "test"]}, "threshold": 0.4}
    assert_all_published(two_models(data, groups="site", prevalence=0.1, risks=[0.2, 0.4], **study, **design, **QUICK))


@pytest.mark.parametrize("task", [{}, {"labels": ["0", "1", "2"], "truth": "y{label}", "threshold": 0.4}])
@pytest.mark.parametrize("paired", [True, False])
def test_no_interval_of_several_classes_or_labels_is_unpublished(task, paired):
    random, data = np.random.default_rng(3), cases()
    data["y"] = random.integers(3, size=len(data))
    data[["y0", "y1", "y2"]] = np.eye(3, dtype=int)[data.y]
    models = []
    for name in "ab":
        data[[f"{name}{k}" for k in range(3)]] = softmax(random.normal(np.eye(3)[data.y]) * 3, axis=1)
        scores = {"score": name + "{label}"} if task else {"scores": {k: f"{name}{k}" for k in range(3)}}
        models.append({"name": name, **scores})
    config = {"file": data, "truth": "y", "models": models, "paired": paired, "groups": "site", **task, **QUICK}
    report = reportlib.build(config)
    assert_all_published(report)
    assert report.models[0].metrics["auc"].method == report.comparisons[0].metrics["auc"].method == "bootstrap"


def test_closed_forms_are_the_published_ones():
    data = cases()
    model = two_models(data, groups="site", reference_levels={"site": "N"}, **QUICK).models[0]
    fit = sm.GLM(data.y, sm.add_constant(logit(data.a)), sm.families.Binomial()).fit()
    assert model.metrics["calibration_slope"].bounds == approx(tuple(fit.conf_int().iloc[1]))
    assert model.metrics["auc"] == evaluate(data.y, data.a, auc_interval="delong").metrics["auc"]
    called = data.a >= 0.5
    assert model.metrics["tpr"].bounds == approx(
        proportion_confint(sum(called & data.y), data.y.sum(), method="wilson")
    )
    counts = {site: (rows.sum(), rows.size) for site, rows in called.groupby(data.site)}
    south = next(level for level in model.groups if level.level == "S")
    katz = confint_proportions_2indep(*counts["S"], *counts["N"], method="log", compare="ratio")
    assert south.ratios["selection_rate"].bounds == approx(katz)
    gap = next(gap for gap in model.gaps if gap.metric == "selection_rate")
    assert gap.difference.bounds == approx(confint_proportions_2indep(*counts[gap.higher], *counts[gap.lower]))


def test_the_rest_are_scipys_percentile_intervals():
    data = cases()
    report = two_models(data, intervals="standard", prevalence=0.1, risks=[0.3, 0.5])
    model, y, a, b = report.models[0], data.y.to_numpy(), data.a.to_numpy(), data.b.to_numpy()

    def ppv(y, p, axis):
        tpr, fpr = (((p >= 0.5) * real).sum(axis) / real.sum(axis) for real in (y, 1 - y))
        return tpr / (tpr + 9 * fpr)

    def f1(y, p, axis):
        return 2 * (y * (p >= 0.5)).sum(axis) / (y + (p >= 0.5)).sum(axis)

    assert model.metrics["f1"].bounds == scipys(f1, y, a)
    assert model.metrics["brier"].bounds == scipys(np.mean, (y - a) ** 2)
    assert model.net_benefit[0].estimate.bounds == scipys(np.mean, (a >= 0.3) * np.where(y, 1, -3 / 7))
    assert model.at_prevalence[0].metrics["ppv"].bounds == scipys(ppv, y, a)
    assert report.comparisons[0].metrics["brier"].bounds == scipys(np.mean, (y - a) ** 2 - (y - b) ** 2)


def test_data_sets_are_resampled_independently():
    truth, score, _ = simulate(2, 200)
    data = {"y": np.tile(truth, 2), "a": np.tile(score, 2), "cohort": np.repeat(["dev", "test"], 200)}
    config = {"datasets": {"cohort": ["dev", "test"]}, "intervals": "standard", "risks": [0.3, 0.5]}
    twice = reportlib.build({"file": data, "truth": "y", "models": [{"name": "a", "score": "a"}], **config})
    reach = 1.96 * np.sqrt(2 * np.var((truth - score) ** 2) / 200)
    assert twice.models[1].shift["brier"].bounds == approx((-reach, reach), rel=0.12)


@pytest.mark.parametrize("design", [*DESIGNS, {"weight": "w", "cluster": "who"}])
def test_order_names_and_counts_change_no_draw(design):
    counted = cases(120, decimals=2)
    copied = counted.loc[counted.index.repeat(counted.k)].sample(frac=1, random_state=1)
    copied["who"] = "patient " + (99 - copied.who).astype(str)
    config = {"risks": [0.2, 0.4], **design, **QUICK}
    expected = {key: value for key, value in results(two_models(copied, **config)).items() if "/rows/" not in key}
    got = results(two_models(counted, count="k", **config))
    assert {key: got[key] for key in expected} == approx(expected, rel=1e-6, abs=1e-9)


def intervals_in(report):
    return {key: value for key, value in results(report).items() if key.endswith(("/low", "/high"))}


def with_class_of(rows, data):
    """The cases, with only that many positives."""
    return data.drop(data.index[data.y == 1][rows:])


@pytest.mark.parametrize(
    ("data", "design"),
    [
        (with_class_of(29, cases()), {}),
        (with_class_of(29, cases()), {"weight": "w"}),
        (with_class_of(29, cases()), {"paired": False}),
        (cases(600).assign(who=lambda rows: rows.index % 29), {"cluster": "who"}),
    ],
)
def test_a_small_sample_has_the_defaults_intervals_throughout(data, design):
    data = pd.concat([data.assign(cohort="dev"), data.assign(cohort="test", a=data.b, b=data.a)])
    config = {"datasets": {"cohort": ["dev", "test"]}, "groups": "site", "prevalence": 0.1, **design}
    standard = two_models(data, **config, **QUICK)
    assert intervals_in(standard) == intervals_in(two_models(data, **config))
    assert all(model.small_sample for model in standard.models)


def test_thirty_rows_in_each_class_are_enough_however_they_are_counted():
    data = with_class_of(15, cases()).assign(k=2)
    assert evaluate(data.y, data.a, **QUICK).metrics["auc"].method == "robust"
    assert evaluate(data.y, data.a, count=data.k, **QUICK).metrics["auc"].method == "delong"


@pytest.mark.parametrize(("tp", "method"), [(19, "score"), (20, "bootstrap")])
def test_four_counts_may_be_a_small_sample(tp, method):
    report = reportlib.build({"models": [{"name": "m", "counts": {"tp": tp, "fn": 10, "fp": 20, "tn": 80}}], **QUICK})
    assert report.models[0].metrics["mcc"].method == method


def test_a_small_level_of_a_large_sample_has_the_defaults_intervals_ratios_and_gaps():
    data = cases(600)
    data.loc[:39, "site"] = "W"
    config = {"groups": "site", "reference_levels": {"site": "N"}}
    standard, default = two_models(data, **config, **QUICK).models[0], two_models(data, **config).models[0]
    levels, default_levels = ({level.level: level for level in model.groups} for model in (standard, default))
    assert (levels["S"].metrics["auc"].method, levels["S"].ratios["selection_rate"].method) == ("delong", "log")
    assert levels["W"].metrics == default_levels["W"].metrics
    assert levels["W"].ratios == default_levels["W"].ratios
    assert standard.gaps == default.gaps


@pytest.mark.parametrize("task", [{}, {"labels": ["0", "1", "2"], "truth": "y{label}", "threshold": 0.4}])
def test_one_rare_class_or_label_makes_the_means_small_but_not_the_other_classes(task):
    random, truth = np.random.default_rng(3), np.repeat([0, 1, 2], [100, 100, 29])
    data = pd.DataFrame({"y": truth})
    data[["y0", "y1", "y2"]] = np.eye(3, dtype=int)[truth]
    data[["a0", "a1", "a2"]] = softmax(random.normal(np.eye(3)[truth]), axis=1)
    scores = {"score": "a{label}"} if task else {"scores": {k: f"a{k}" for k in range(3)}}
    config = {"file": data, "truth": "y", "models": [{"name": "a", **scores}], **task}
    (standard,), (default,) = reportlib.build(config | QUICK).models, reportlib.build(config).models
    assert standard.metrics == default.metrics
    assert [one.metrics["auc"].method for one in standard.classes] == ["delong", "delong", "robust"]


@pytest.mark.parametrize("design", DESIGNS)
def test_what_runs_high_or_was_tuned_has_the_defaults_interval_at_any_size(design):
    data = cases(800).assign(cohort=lambda rows: np.where(rows.index % 2, "dev", "test"))
    data.loc[data.cohort == "test", "a"] **= 3
    config = {"datasets": {"cohort": ["dev", "test"]}, "tune_on": "dev", "threshold": "youden", **design}
    standard, default = two_models(data, **config, **QUICK), two_models(data, **config)
    for got, expected in zip(standard.models, default.models, strict=True):
        assert not got.small_sample and got.cross_validated == expected.cross_validated
        assert all(got.metrics.get(key) == expected.metrics.get(key) for key in ("ks", "psi"))
        assert all(got.metrics[key].low is None for key in ("ici", "e90", "ece"))
    assert standard.comparisons[0].metrics["tpr"] == default.comparisons[0].metrics["tpr"]


def test_a_gate_on_the_aucs_lower_bound_seldom_passes_wrongly_with_ten_positives():
    random, truth, true_auc = np.random.default_rng(0), np.arange(200) < 10, 0.9
    shift = np.sqrt(2) * stats.norm.ppf(true_auc)
    options = {"threshold": 1, "gates": [f"auc.low > {true_auc}"], "operating_points": "none", **QUICK}
    passes = sum(evaluate(truth, random.normal(shift * truth), **options).passed for _ in range(100))
    assert passes <= stats.binom.ppf(0.99, 100, 0.025)


def test_the_default_stands_in_for_an_interval_with_no_width():
    truth, score = np.arange(80) >= 40, np.linspace(0.01, 0.99, 80)
    default, standard = evaluate(truth, score).metrics, evaluate(truth, score, **QUICK).metrics
    for key, method in {"auc": "robust", "average_precision": "score", "mcc": "score", "f1": "wilson"}.items():
        assert standard[key] == default[key] and standard[key].method == method


@pytest.mark.parametrize(
    ("options", "auc", "tpr", "mcc"),
    [
        ({"intervals": "standard"}, "bootstrap", "bootstrap", "bootstrap"),
        ({"intervals": "standard", "auc_interval": "robust", "rate_interval": "exact"}, "robust", "exact", "bootstrap"),
        ({"auc_interval": "bootstrap"}, "bootstrap", "wilson", "score"),
    ],
)
def test_the_particular_keys_override_either_kind(options, auc, tpr, mcc):
    data = cases(200)
    got = evaluate(data.y, data.a * 10, threshold=5, cluster=data.who, resamples=100, **options).metrics
    assert (got["auc"].method, got["tpr"].method, got["mcc"].method) == (auc, tpr, mcc)


@pytest.mark.parametrize("resamples", [99, 100_001, 250.5])
def test_resamples_have_limits(resamples):
    with pytest.raises(InputError, match="from 100 to 100,000"):
        evaluate([1, 0], [0.7, 0.2], resamples=resamples)


def test_too_much_resampling_is_refused(monkeypatch):
    truth, score, _ = simulate(1, 100)
    monkeypatch.setattr(limits, "RESAMPLED_SCORES", 9_999)
    assert evaluate(truth, score).passed
    with pytest.raises(InputError, match="Lower `resamples`"):
        evaluate(truth, score, **QUICK)
