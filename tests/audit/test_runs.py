"""Repeated predictions of the same cases."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from tests.audit.studies import CLASSES, cases, cohorts, repeated, report_of, value
from tests.support import numbers

CASES = cohorts().assign(opened=np.resize(["2024-01-05", "2024-02-05"], 350))
RUNS = repeated(CASES, noise=0.5)
BY_SEED = {"id": "id", "run": "seed"}
SEVERAL_CLASSES = [
    {"name": "m", "scores": CLASSES, "score_type": "probability"},
    {"name": "n", "scores": {"x": "x", "w": "z", "z": "w"}, "score_type": "probability"},
]
DESIGNS = {
    "plain": {"groups": "sex", "prevalence": 0.1, "features": ["weight"]},
    "tuned": {"threshold": "youden", "groups": "sex"},
    "weighted": {"weight": "weight", "groups": "sex"},
    "counted": {"count": "count"},
    "clustered": {"cluster": "site"},
    "unpaired": {"paired": False},
    "several classes": {"truth": "kind", "models": SEVERAL_CLASSES, "groups": "sex"},
    "no truth": {"truth": None, "labelled": False, "groups": "sex", "time": {"opened": "month"}},
    "study": {"datasets": {"cohort": ["dev", "test"]}, "threshold": "youden", "tune_on": "dev"},
    "periods": {"time": {"opened": "month"}},
}


def results(data, design, **config):
    report = report_of(data, **{"models": "ab", **DESIGNS[design], **config})
    del report["provenance"]
    return numbers(report), [(finding["code"], finding["model"]) for finding in report["findings"]]


@pytest.mark.parametrize("design", DESIGNS)
def test_copies_of_one_run_change_nothing(design):
    once, findings = results(CASES, design, id="id")
    copied, findings_of_copies = results(repeated(CASES, noise=0), design, **BY_SEED)
    once = {path: number for path, number in once.items() if "operating_points" not in path}  # of one run's scores
    assert {path: copied.get(path) for path in once} == approx(once)
    assert findings_of_copies == findings


@pytest.mark.parametrize("design", DESIGNS)
def test_the_order_of_rows_changes_nothing(design):
    ordered, shuffled = (results(data, design, **BY_SEED)[0] for data in (RUNS, RUNS.sample(frac=1, random_state=1)))
    assert shuffled == approx(ordered)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_a_measure_is_the_mean_of_the_runs_and_n_counts_cases(weight):
    model = report_of(RUNS, weight=weight, groups="sex", **BY_SEED)["models"][0]
    for result, rows in ((model, RUNS), *((group, RUNS[RUNS.sex == group["level"]]) for group in model["groups"])):
        aucs = [metrics.roc_auc_score(run.y, run.a, sample_weight=run.get(weight)) for _, run in rows.groupby("seed")]
        assert result["n"] == rows.id.nunique()
        assert (value(result, "auc"), result["metrics"]["auc"]["sd"]) == approx((np.mean(aucs), np.std(aucs, ddof=1)))
    assert [run["level"] for run in model["runs"]] == ["1", "2", "3"]


def test_the_interval_adds_students_for_the_runs_to_that_for_the_cases():
    accuracy = report_of(RUNS, **BY_SEED)["models"][0]["metrics"]["accuracy"]
    right = ((RUNS.a >= 0.5) == RUNS.y).groupby(RUNS.seed).sum()
    low = np.mean([stats.binomtest(hits, 350).proportion_ci(method="wilson").low for hits in right])
    mean, reach = right.mean() / 350, stats.t.ppf(0.975, 2) * stats.sem(right / 350)
    assert accuracy["low"] == approx(mean - np.hypot(mean - low, reach))


def test_each_run_holds_its_own_tuned_threshold():
    later = report_of(RUNS, **DESIGNS["study"], **BY_SEED)["models"][1]
    for result, (_, run) in zip(later["runs"], RUNS.groupby("seed"), strict=True):
        dev, test = run[run.cohort == "dev"], run[run.cohort == "test"]
        fpr, tpr, thresholds = metrics.roc_curve(dev.y, dev.a)
        threshold = thresholds[np.argmax((tpr - fpr).round(12))]
        assert value(result, "tpr") == approx(metrics.recall_score(test.y, test.a >= threshold))


def test_with_many_cases_the_test_is_welchs_across_runs():
    random, base = np.random.default_rng(0), cases(0, 4000)
    runs = [
        base.assign(seed=seed, a=base.a + base.y * lead_a, b=base.a + base.y * lead_b)
        for seed, (lead_a, lead_b) in enumerate(random.normal([0, -0.1], 0.2, (4, 2)))
    ]
    (comparison,) = report_of(pd.concat(runs), "ab", threshold=0.5, **BY_SEED)["comparisons"]
    for key, measure in (("auc", metrics.roc_auc_score), ("accuracy", lambda y, p: np.mean((p >= 0.5) == y))):
        welch = stats.ttest_ind(*([measure(run.y, run[model]) for run in runs] for model in "ab"), equal_var=False)
        assert comparison["metrics"][key]["p"] == approx(welch.pvalue, abs=0.03)


def test_an_unpaired_test_adds_the_variances_of_cases_and_runs():
    report = report_of(RUNS.assign(a=RUNS.a + RUNS.b / RUNS.seed), threshold=1, models="ab", paired=False, **BY_SEED)
    variance = 0
    for model in report["models"]:
        aucs = pd.DataFrame([run["metrics"]["auc"] for run in model["runs"]])
        variance += aucs.se.mean() ** 2 + stats.sem(aucs.value) ** 2
    assert report["comparisons"][0]["metrics"]["auc"]["se"] == approx(variance**0.5)


@pytest.mark.parametrize("layout", ["columns", "caret", "files"])
def test_folds_lie_within_runs(layout):
    data = RUNS.assign(fold=(RUNS.id // RUNS.seed) % 4 + 1)
    data["Resample"] = [f"Fold{fold:02}.Rep{seed}" for fold, seed in zip(data.fold, data.seed, strict=True)]
    for (seed, fold), rows in data.groupby(["seed", "fold"]):
        rows[["id", "y", "a"]].to_csv(f"seed{seed}_fold{fold}.csv", index=False)
    config = {
        "columns": {"data": data, "run": "seed", "fold": "fold"},
        "caret": {"data": data, "run": "Resample", "fold": "Resample"},
        "files": {"data": None, "models": [{"name": "a", "file": "seed{run}_fold{fold}.csv", "score": "a"}]},
    }[layout]
    model = report_of(id="id", **config)["models"][0]
    aucs = [metrics.roc_auc_score(rows.y, rows.a) for _, rows in data.groupby(["seed", "fold"])]
    assert (model["n"], len(model["runs"])) == (350, 3)
    assert sorted(value(fold, "auc") for fold in model["folds"]) == approx(sorted(aucs))
    spread = model["fold_spread"]["auc"]
    assert (spread["mean"], spread["sd"]) == approx((np.mean(aucs), np.std(aucs, ddof=1)))


@pytest.mark.parametrize(
    ("data", "config", "named"),
    [
        (RUNS.drop(index=400), "run: seed", ["run", "2", "349"]),
        (RUNS.assign(seed=RUNS.seed.mask(RUNS.index == 5)), "run: seed", ["run is missing"]),
        (RUNS.assign(y=RUNS.y.mask(RUNS.index == 400, 1 - RUNS.y)), "run: seed", ["y"]),
        (RUNS, "", ["`run", "`cluster", "`where"]),
    ],
    ids=["a case", "a run's name", "one truth", "no run column"],
)
def test_what_is_missing_is_named(data, config, named, write, cli):
    data.to_csv("data.csv", index=False)
    path = write("audit.yaml", f"file: data.csv\ntruth: y\nid: id\nmodels: [{{name: a, score: a}}]\n{config}")
    status, message = cli("build", path)
    assert status == 2 and all(words in message for words in named), message


def test_the_p_value_of_psi_is_twice_the_mean_of_the_runs():
    data = repeated(cohorts(move=0.4), noise=0.5)
    p_values = []
    for _, run in data.groupby("seed"):
        first, later = run.a[run.cohort == "dev"], run.a[run.cohort == "test"]
        edges = np.quantile(first, np.arange(1, 10) / 10, method="averaged_inverted_cdf")
        table = [np.bincount(np.searchsorted(edges, scores), minlength=10) for scores in (first, later)]
        p_values.append(stats.chi2_contingency(table).pvalue)
    assert np.ptp(p_values) > 0.01 and np.mean(p_values) < 0.5
    later = report_of(data, datasets={"cohort": ["dev", "test"]}, **BY_SEED)["models"][1]
    assert later["metrics"]["psi"]["p"] == approx(2 * np.mean(p_values))


def test_p_values_of_psi_that_are_too_small_for_a_float_stay_0():
    parts = cases(0, 1500, cohort="dev"), cases(1, 1500, move=4, first_id=2000, cohort="test")
    later = report_of(repeated(pd.concat(parts)), datasets={"cohort": ["dev", "test"]}, **BY_SEED)["models"][1]
    assert later["metrics"]["psi"]["p"] == 0


def test_a_captured_share_stays_within_one_however_much_the_runs_differ():
    gains = report_of(repeated(cases(0, separation=3), runs=2, noise=1), id="id", run="seed")["models"][0]["gains"]
    assert max(gain["captured"]["high"] for gain in gains[:-1]) == 1
