"""Ways in which a gate could pass, or a number mislead, by leaving rows or classes out. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit, ndtri
from sklearn import metrics

import reportlib
from reportlib import InputError
from tests.audit.studies import cases, cohorts, report_of, value
from tests.support import page_text

CALLS = [{"name": "m", "predicted": "c"}]
MONTHS = {"time": {"day": "month"}}


def rows(*blocks):
    """From blocks of (rows, columns)."""
    return pd.DataFrame([columns for count, columns in blocks for _ in range(count)])


def right(count, **columns):
    return [(count // 2, {"y": 1, "c": 1, **columns}), (count // 2, {"y": 0, "c": 0, **columns})]


def wrong(count, **columns):
    return [(count // 2, {"y": 1, "c": 0, **columns}), (count // 2, {"y": 0, "c": 1, **columns})]


def config(data, **keys):
    return {"file": data, "truth": "y", "models": CALLS, **keys}


def test_rows_that_await_their_truth_count_in_the_selection_rate():
    late = {"day": "2024-02-01"}
    data = rows(*right(100, day="2024-01-01"), *right(20, **late), (80, {"y": None, "c": 1, **late}))
    report = reportlib.build(config(data, gates="period.selection_rate <= 0.6", missing="drop", **MONTHS))
    assert report.models[0].periods[-1].metrics["selection_rate"].value == approx(90 / 100)
    assert not report.passed


@pytest.mark.parametrize(
    "elsewhere",
    [wrong(30, day=None), [block for month in range(3, 7) for block in wrong(6, day=f"2024-0{month}-01")]],
    ids=["undated", "small periods"],
)
def test_rows_in_no_period_are_judged_together(elsewhere):
    data = rows(*right(100, day="2024-01-01"), *right(100, day="2024-02-01"), *elsewhere)
    (gate,) = reportlib.build(config(data, gates="period.accuracy >= 0.9", **MONTHS)).gates
    assert not gate.passed and "“(other)”: Accuracy 0.000" in gate.message


@pytest.mark.parametrize(
    ("rule", "keys"), [("group.accuracy >= 0.9", {"groups": "day"}), ("period.tpr >= 0.9", MONTHS)]
)
def test_a_gate_counts_the_rows_that_it_could_not_judge(rule, keys):
    data = rows(*right(100, day="2024-01-01"), *right(100, day="2024-02-01"), *wrong(8, day="2024-03-01"))
    (gate,) = reportlib.build(config(data, gates=rule, **keys)).gates
    assert gate.passed and gate.unjudged == 8
    assert "8 rows were not judged" in page_text(config(data, gates=rule, **keys))


def test_a_gap_over_a_level_without_the_rate_fails():
    data = rows(*right(100, site="a"), *right(100, site="b"), (50, {"y": 0, "c": 0, "site": "c"}))
    tpr, fpr = reportlib.build(config(data, groups="site", gates=["gap.tpr <= 0.1", "gap.fpr <= 0.1"])).gates
    assert not tpr.passed and "undefined" in tpr.message and fpr.passed


def test_blanking_the_wrong_rows_scores_passes_no_gate():
    data = cases(0)
    data.loc[(data.a >= 0.5) != data.y, "a"] = np.nan
    keys = {"missing": "drop", "threshold": 0.5}
    with pytest.raises(InputError, match="dropped"):
        report_of(data, gates="accuracy >= 0.99", **keys)
    assert not report_of(data, gates=["accuracy >= 0.99", "dropped <= 5"], **keys)["gates"][1]["passed"]


def test_blanks_await_nothing_if_a_later_data_set_has_truths():
    old = [*right(100, day="2023-01-01", year="old"), (50, {"y": None, "c": 1, "day": "2023-02-01", "year": "old"})]
    data = rows(*old, *right(100, day="2024-01-01", year="new"))
    with pytest.raises(InputError, match="missing"):
        reportlib.build(config(data, datasets={"year": ["old", "new"]}, **MONTHS))


@pytest.mark.parametrize("threshold", ["youden", {"sensitivity": 0.9}])
def test_a_shift_is_the_difference_at_the_held_threshold(threshold):
    data = cohorts()
    first, later = report_of(data, threshold=threshold, tune_on="dev", datasets={"cohort": ["dev", "test"]})["models"]
    dev, test = (metrics.recall_score(part.y, part.a >= first["threshold"]) for _, part in data.groupby("cohort"))
    assert later["shift"]["tpr"]["value"] == approx(test - dev)


def kinds(classes, **columns):
    truth = np.resize(list(classes), 120)
    return pd.DataFrame({"y": truth, "c": np.where(np.arange(120) % 5, truth, "a"), **columns})


def test_a_mean_over_other_classes_has_no_shift_and_no_change():
    data = pd.concat([kinds("abcdef", cohort="dev"), kinds("abc", cohort="test")])
    _, later = report_of(data, CALLS, datasets={"cohort": ["dev", "test"]})["models"]
    assert later["shift"]["accuracy"]["value"] is not None
    assert [later["shift"][key]["value"] for key in ("macro_f1", "balanced_accuracy")] == [None, None]

    report_of(kinds("abcdef"), CALLS, output="old")
    keys = {"baseline": "old/report.json", "same_cases": False}
    gates = report_of(kinds("abc"), CALLS, gates=["change.macro_f1 >= -1", "change.accuracy >= -1"], **keys)["gates"]
    assert [gate["passed"] for gate in gates] == [False, True]


def test_a_probabilitys_cut_is_not_applied_to_logits():
    data = cases(0)
    report_of(data, output="old", threshold=0.3)
    keys = {"baseline": "old/report.json", "threshold": "baseline"}
    assert value(report_of(data, **keys)["models"][0], "tpr") == approx(metrics.recall_score(data.y, data.a >= 0.3))
    with pytest.raises(InputError, match="not on the scale"):
        report_of(data.assign(a=logit(data.a)), score_type="logit", **keys)


def declined(**keys):
    blocks = [(56, "a", 1), (44, "a", 0), (11, "b", 1), (89, "b", 0), (5, None, 0), (45, None, 1)]
    data = rows(*((count, {"c": call, "race": race}) for count, race, call in blocks))
    return {"file": data, "labelled": False, "positive": 1, "groups": "race", "models": CALLS, **keys}


def test_the_impact_ratio_guesses_no_direction():
    text = page_text(declined())
    assert "No impact ratio is given" in text and f"{11 / 56:.3f}" not in text and "four fifths" not in text
    assert not reportlib.build(declined()).findings
    for keys in ({"gates": "ratio.selection_rate >= 0.8"}, {"preset": "fairness"}):
        with pytest.raises(InputError, match="`adverse: true`"):
            reportlib.build(declined(**keys))


@pytest.mark.parametrize(
    ("keys", "harmed", "ratio"), [({"preset": "credit"}, "a", 44 / 89), ({"adverse": False}, "b", 11 / 56)]
)
def test_the_impact_ratio_names_who_is_harmed_and_never_the_unknown(keys, harmed, ratio):
    report = reportlib.build(declined(gates="ratio.selection_rate >= 0.8", **keys))
    (gate,) = report.gates
    assert f"“{harmed}”" in gate.message and f"{ratio:.3f}" in gate.message and "(missing)" not in gate.message
    assert not any("(missing)" in finding.message for finding in report.findings)


def test_a_gate_on_the_aucs_bound_holds_its_level_under_standard_intervals():
    random, truth, auc = np.random.default_rng(0), np.arange(220) < 30, 0.99
    keys = {"preset": "clinical", "threshold": 1, "resamples": 100, "gates": [f"auc.low > {auc}"]}
    samples = [random.normal(2**0.5 * ndtri(auc) * truth) for _ in range(25)]
    assert sum(reportlib.evaluate(truth, scores, **keys).passed for scores in samples) <= 1
    assert sum(reportlib.evaluate(truth, scores, auc_interval="delong", **keys).passed for scores in samples) > 1
