"""Several data sets: the held threshold, shift, stability, overlap and baselines."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep

import reportlib
from tests.audit.studies import CLASSES, cases, codes, cohorts, psi, psi_of_counts, repeated, report_of, value
from tests.support import Page, numbers, wins

DATA = cohorts(separation=1.0, move=0.4)
DEV, TEST = DATA[DATA.cohort == "dev"], DATA[DATA.cohort == "test"]
BY_COHORT = {"datasets": {"cohort": ["dev", "test"]}}


def in_files(dev, test):
    return {"datasets": [{"name": "dev", "file": dev}, {"name": "test", "file": test}]}


@pytest.mark.parametrize("form", ["column", "where", "files", "pattern", "one file of scores"])
def test_each_form_measures_each_data_set_alone(form):
    for name, frame in (("dev", DEV), ("test", TEST)):
        frame[["id", "y"]].to_csv(f"truth_{name}.csv", index=False)
        frame[["id", "a"]][::-1].to_csv(f"a_{name}.csv", index=False)
    truths = in_files("truth_dev.csv", "truth_test.csv")
    config = {
        "column": BY_COHORT,
        "where": {"datasets": [{"name": name, "where": {"cohort": name}} for name in ("dev", "test")]},
        "files": in_files(DEV, TEST),
        "pattern": {**truths, "models": [{"name": "a", "file": "a_{dataset}.csv", "score": "a"}]},
        "one file of scores": {**truths, "models": [{"name": "a", "file": DATA[["id", "a"]], "score": "a"}]},
    }[form]
    report = report_of(DATA if form in ("column", "where") else None, id="id", **config)
    assert [(model["dataset"], model["n"]) for model in report["models"]] == [("dev", 200), ("test", 150)]
    for model, frame in zip(report["models"], (DEV, TEST), strict=True):
        assert value(model, "auc") == approx(metrics.roc_auc_score(frame.y, frame.a))
    assert "datasets_overlap" not in codes(report)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_threshold_is_fitted_once_and_prints_as_one_that_flags_the_same_rows(seed, direction, sign, precision):
    data = cohorts(seed)
    data["a"] = (sign * data.a.round(2 + 2 * seed)).astype(precision)
    rule = {"threshold": {"sensitivity": 0.9}, "tune_on": "test", "direction": direction}
    config = {"file": data, "truth": "y", "models": [{"name": "a", "score": "a"}], **BY_COHORT, **rule}
    dev, test = reportlib.build(config).models
    scores = sign * data.a.astype(str).astype(float)
    positives = np.sort(scores[(data.cohort == "test") & (data.y == 1)])[::-1]
    cut = positives[int(np.ceil(0.9 * positives.size - 1e-9)) - 1]
    flagged = scores >= cut
    for model in (dev, test):
        assert ((scores >= sign * model.threshold) == flagged).all()
        assert ((scores >= sign * model.printed_threshold) == flagged).all()
        assert model.confusion.tp == (flagged & (data.y == 1) & (data.cohort == model.dataset)).sum()
    assert test.cross_validated and not dev.cross_validated


def test_a_shift_has_the_unpaired_delong_and_newcombe_intervals():
    first, later = report_of(DATA, **BY_COHORT)["models"]
    assert "shift" not in first and "psi" not in first["metrics"]
    pairs = [wins(frame.y.to_numpy() == 1, frame.a.to_numpy()) for frame in (TEST, DEV)]
    variances = np.array([stats.sem(won.mean(0)) ** 2 + stats.sem(won.mean(1)) ** 2 for won in pairs])
    freedom = variances.sum() ** 2 / (variances**2 / [149, 199]).sum()
    bounds = stats.t.interval(0.95, freedom, pairs[0].mean() - pairs[1].mean(), variances.sum() ** 0.5)
    assert (later["shift"]["auc"]["low"], later["shift"]["auc"]["high"]) == approx(bounds)
    right = [((frame.a >= 0.5) == frame.y).sum() for frame in (TEST, DEV)]
    bounds = confint_proportions_2indep(right[0], 150, right[1], 200, method="newcomb")
    assert (later["shift"]["accuracy"]["low"], later["shift"]["accuracy"]["high"]) == approx(bounds)


@pytest.mark.parametrize(("decimals", "move"), [(9, 0), (9, 1), (9, 4), (2, 0.5), (1, 0.5)])
def test_psi_is_cut_at_the_first_data_sets_deciles(decimals, move):
    data = cohorts(decimals, move=move).round({"a": decimals})
    index = report_of(data, **BY_COHORT)["models"][1]["metrics"]["psi"]
    assert index["value"] == approx(psi(data.a[:200], data.a[200:]))
    assert 0 <= index["low"] <= index["value"] <= index["high"]


@pytest.mark.parametrize("precisions", [("float32", "float64"), ("float64", "float32")])
def test_equal_scores_have_not_shifted_at_another_precision(precisions):
    frames = [DEV.round({"a": 1}).astype({"a": precision}) for precision in precisions]
    assert value(report_of(None, **in_files(*frames))["models"][1], "psi") == 0


def test_counts_are_repeated_rows_and_weights_give_the_same_psi():
    rows = DATA.loc[DATA.index.repeat(DATA["count"])]
    counted, spelled_out = report_of(DATA, count="count", **BY_COHORT), report_of(rows, **BY_COHORT)
    for part in ("metrics", "shift"):
        assert numbers(counted["models"][1][part]) == approx(numbers(spelled_out["models"][1][part]))
    weighted = report_of(DATA, weight="count", **BY_COHORT)["models"][1]
    assert value(weighted, "psi") == approx(psi(rows.a[rows.cohort == "dev"], rows.a[rows.cohort == "test"]))


def test_clusters_never_narrow_the_interval_of_psi():
    plain, clustered = (report_of(DATA, cluster=cluster, **BY_COHORT)["models"][1] for cluster in (None, "site"))
    assert clustered["metrics"]["psi"]["low"] <= plain["metrics"]["psi"]["low"]
    assert clustered["metrics"]["psi"]["high"] >= plain["metrics"]["psi"]["high"]


def test_psi_of_labels_is_over_the_classes_called():
    data = DATA.assign(call=(DATA.a >= 0.5).astype(int))
    later = report_of(data, [{"name": "m", "predicted": "call"}], **BY_COHORT)["models"][1]
    assert value(later, "psi") == approx(psi_of_counts(*pd.crosstab(data.cohort, data.call).to_numpy()))


def test_psi_of_several_classes_is_of_the_top_score_even_if_a_class_is_absent():
    test = TEST[TEST.kind != "w"]
    later = report_of(None, [{"name": "m", "scores": CLASSES}], truth="kind", **in_files(DEV, test))["models"][1]
    assert value(later, "psi") == approx(psi(DEV[[*CLASSES]].max(axis=1), test[[*CLASSES]].max(axis=1)))
    accuracies = [(frame[[*CLASSES]].idxmax(axis=1) == frame.kind).mean() for frame in (DEV, test)]
    assert later["shift"]["accuracy"]["value"] == approx(accuracies[1] - accuracies[0])


def test_psi_of_categories_keeps_the_nine_commonest_apart():
    names = [*(f"city {letter}" for letter in "abcdefghijkl"), None]
    first, later = [30, 5, 27, 24, 3, 21, 19, 17, 15, 7, 13, 11, 8], [9, 10, 14, 20, 12, 6, 15, 10, 8, 16, 12, 4, 14]
    data = DATA.assign(city=np.repeat(names * 2, first + later))
    (feature,) = report_of(data, features=["city"], **BY_COHORT)["features"]
    bins = [0, 9, 1, 2, 9, 3, 4, 5, 6, 9, 7, 8, 10]
    expected = psi_of_counts(*(np.bincount(bins, counts) for counts in (first, later)))
    assert approx(expected) in [number for path, number in numbers(feature).items() if "psi" in path]


def test_features_get_their_psi():
    features = report_of(DATA, features=["b", "sex"], **BY_COHORT)["features"]
    found = {feature["name"]: [v for k, v in numbers(feature).items() if "psi" in k] for feature in features}
    assert approx(psi(DEV.b, TEST.b)) in found["b"]
    assert approx(psi_of_counts(*pd.crosstab(DATA.cohort, DATA.sex).to_numpy())) in found["sex"]


def test_rows_with_no_truth_get_selection_and_stability_and_fail_a_gate_on_auc():
    datasets = [{"name": "dev", "file": DEV}, {"name": "live", "file": TEST.drop(columns="y"), "labelled": False}]
    report = report_of(None, "ab", datasets=datasets, threshold="youden", tune_on="dev", groups="sex", gates="auc > 0")
    live = next(model for model in report["models"] if model["dataset"] == "live")
    flagged = TEST.a >= live["threshold"]
    assert value(live, "selection_rate") == approx(flagged.mean())
    assert value(live, "psi") == approx(psi(DEV.a, TEST.a))
    rates = {group["level"]: value(group, "selection_rate") for group in live["groups"]}
    assert rates == approx(flagged.groupby(TEST.sex).mean().to_dict())
    assert {(gate["dataset"], gate["passed"]) for gate in report["gates"]} == {("dev", True), ("live", False)}
    assert [comparison["dataset"] for comparison in report["comparisons"]] == ["dev"]


@pytest.mark.parametrize(
    ("later", "expected"),
    [({}, set()), ({"separation": 0.5}, {"performance_drop"}), ({"move": 1}, {"score_shift"})],
)
def test_a_drop_and_a_shift_are_separate_findings(later, expected):
    report = report_of(None, **in_files(cases(1, 2000, 1.0), cases(2, 2000, **{"separation": 1.0} | later)))
    assert {"performance_drop", "score_shift"} & set(codes(report)) == expected


def test_shared_ids_are_counted():
    report = report_of(None, "ab", id="id", **in_files(DEV, cases(5, first_id=163)))
    (finding,) = [finding for finding in report["findings"] if finding["code"] == "datasets_overlap"]
    assert finding["dataset"] == "test" and "37" in finding["message"]


def test_patients_with_rows_in_two_data_sets_are_counted():
    dev, test = cases(1), cases(5)
    dev["patient"], test["patient"] = dev.index // 2, test.index // 2 + 70
    shared = len(set(dev.patient) & set(test.patient))
    report = report_of(None, cluster="patient", **in_files(dev, test))
    (finding,) = [finding for finding in report["findings"] if finding["code"] == "clusters_overlap"]
    assert f"{shared} of the {test.patient.nunique()} clusters in test also have rows in dev" in finding["message"]

    test["patient"] += 1000
    assert "clusters_overlap" not in codes(report_of(None, cluster="patient", **in_files(dev, test)))


def test_a_data_set_with_no_truth_is_offered_labelled_false():
    with pytest.raises(reportlib.InputError, match="labelled: false"):
        report_of(None, **in_files(DEV, TEST.assign(y=None)))


def test_gates_on_shift_and_psi_skip_the_first_data_set():
    index = psi(DEV.a, TEST.a)
    rules = [f"psi <= {index + 0.001:.4f}", f"psi <= {index - 0.001:.4f}", "shift.auc >= -0.5", "shift.auc >= 0.5"]
    gates = report_of(DATA, gates=rules, **BY_COHORT)["gates"]
    assert [(gate["dataset"], gate["passed"]) for gate in gates] == [("test", True), ("test", False)] * 2


def test_a_baseline_lends_its_threshold_and_is_matched_by_data_set():
    old = report_of(DATA, output="old", threshold="youden", tune_on="dev", id="id", **BY_COHORT)
    data = DATA.assign(a=DATA.a.where(DATA.cohort == "dev", 1 / (1 + DATA.weight)))
    config = {"baseline": "old/report.json", "threshold": "baseline", "gates": "change.auc >= 0"}
    new = report_of(data, id="id", **config, **BY_COHORT)
    assert [model["threshold"] for model in new["models"]] == [old["models"][0]["threshold"]] * 2
    assert new["models"][0]["confusion"] == old["models"][0]["confusion"]
    assert [(gate["dataset"], gate["passed"]) for gate in new["gates"]] == [("dev", True), ("test", False)]
    assert "baseline_differs" not in codes(new)


def test_a_site_lists_each_data_set_and_verify_sees_a_changed_run(write, cli):
    runs = repeated(DATA, 2)
    for (cohort, seed), rows in runs.groupby(["cohort", "seed"]):
        write(f"configs/{cohort}_{seed}.csv", rows[["id", "y", "a"]].to_csv(index=False))
    write(
        "configs/study.yaml",
        "truth: y\nid: id\ndatasets: [{name: dev}, {name: test, gates: [auc >= 0.99]}]\nsections: [summary]\n"
        "models: [{name: a, score: a, file: '{dataset}_{run}.csv'}]",
    )
    assert cli("build", "configs", "-o", "site")[0] == 1
    _, dev, test = Page(Path("site/index.html").read_text("utf-8")).tables[0]
    assert (dev[0].strip(), test[0].strip()) == ("a dev, n = 200", "a test, n = 150")
    assert "failed" in test[-1] and "failed" not in dev[-1]
    assert cli("verify", "configs", "site")[0] == 0
    write("configs/test_2.csv", TEST.assign(a=TEST.b)[["id", "y", "a"]].to_csv(index=False))
    status, said = cli("verify", "configs", "site")
    assert status == 1 and "test_2.csv" in said


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("datasets: {cohort: [dev, test]}\nthreshold: youden\ntune_on: train", "train"),
        ("datasets: {cohort: [dev, test]}\nthreshold: youden", "tune_on"),
        ("datasets: {cohort: [dev, external]}", "external"),
        ("datasets: [{name: Twice, where: {cohort: dev}}, {name: Twice, where: {cohort: test}}]", "Twice"),
        ("datasets: [{name: All}, {name: Nobody, where: {a: {from: 2}}}]", "Nobody"),
        ("datasets: [{name: All}, {name: Nobody, file: empty.csv}]", "empty.csv"),
    ],
)
def test_a_bad_data_set_is_named(config, named, write, cli):
    DATA.to_csv("data.csv", index=False)
    write("empty.csv", "y,a\n")
    status, message = cli(
        "build", write("audit.yaml", f"file: data.csv\ntruth: y\nmodels: [{{name: a, score: a}}]\n{config}")
    )
    assert status == 2 and named in message


def test_a_gate_on_the_shift_of_a_measure_that_the_model_lacks_fails():
    data = cohorts().assign(call=lambda rows: (rows.a > 0.5).astype(int))
    datasets = [{"name": "dev", "where": {"cohort": "dev"}}, {"name": "test", "where": {"cohort": "test"}}]
    datasets[1]["gates"] = "shift.auc >= -1"
    (gate,) = report_of(data, [{"name": "m", "predicted": "call"}], datasets=datasets)["gates"]
    assert not gate["passed"] and "does not apply to this model" in gate["message"]
