import re

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.metrics import mutual_info_score

import reportlib
from reportlib import evaluate
from tests.support import page_text, simulate

RANDOM = np.random.default_rng(0)
P = RANDOM.beta(1, 1.5, 3000)
Y = RANDOM.random(3000) < P
COUNTS = "models: [{name: m, counts: {tp: 91, fn: 9, fp: 30, tn: 70}}]\n"


@pytest.mark.parametrize("rule", [{"sensitivity": 0.999}, {"cost": {"fp": 1, "fn": 500}}])
def test_a_threshold_chosen_against_misses_is_not_judged_by_accuracy(rule):
    result = evaluate(Y, P, threshold=rule)
    assert result.metrics["accuracy"].value < max(Y.mean(), 1 - Y.mean())
    assert "no_better_than_majority" not in [finding.code for finding in result.findings]


def test_the_page_has_no_note_where_cross_validation_gives_the_same():
    grades = np.digitize(P, [0.1, 0.35, 0.9])
    result = evaluate(Y, grades, threshold="youden")
    assert result.cross_validated.confusion == result.confusion
    assert "The threshold was tuned on these data, where" not in result._repr_html_()


def test_a_sound_model_raises_nothing():
    assert evaluate(Y, P, groups={"site": np.arange(3000) % 5}).findings == ()


@pytest.mark.parametrize(
    ("code", "truth", "score", "options"),
    [
        ("worse_than_chance", Y, 1 - P, {}),
        ("perfect_separation", Y, (Y + P) / 2, {}),
        ("possible_leak", Y, (Y * 0.9 + P[::-1]) / 1.9, {}),
        ("no_better_than_majority", Y, P, {"threshold": 1}),
        ("tuned_threshold", Y, P, {"threshold": "youden"}),
        ("no_threshold", Y, 1 - P, {"threshold": {"precision": 0.99}}),
        ("labels_as_scores", Y, P.round(), {}),
        ("constant_scores", Y, P * 0, {}),
        ("labels_disagree", Y, P, {"predicted": P > 0.3}),
        ("few_events", Y[:40], P[:40], {}),
        ("few_clusters", Y, P, {"cluster": np.arange(3000) % 5}),
        ("miscalibrated", Y, P**3, {}),
        ("rows_dropped", Y, np.append(P[1:], np.nan), {"missing": "drop"}),
    ],
)
def test_each_finding(code, truth, score, options):
    findings = evaluate(truth, score, **options).findings
    assert code in [finding.code for finding in findings]
    order = [("serious", "warning", "note").index(finding.severity) for finding in findings]
    assert order == sorted(order)


@pytest.mark.parametrize(
    ("rule", "passed", "message"),
    [
        ("tpr >= 0.95", False, "TPR 0.910 < 0.950"),
        ("recall >= 91%", True, "TPR 0.910 ≥ 0.910"),
        ("tpr > 0.91", False, "TPR 0.910 ≤ 0.910"),
        ("tpr.low >= 0.85", False, "TPR lower bound 0.838 < 0.850"),
        ("fpr <= 0.3", True, "FPR 0.300 ≤ 0.300"),
        ("n >= 500", False, "n 200 < 500"),
        ("dropped == 0", True, "dropped 0 = 0"),
        ("auc <= 1", False, "AUC is undefined, as it does not apply to this model"),
        ("band >= fail", False, "Band is undefined, as there is no AUC"),
    ],
)
def test_gate_messages(audit, rule, passed, message):
    (gate,) = audit(f"{COUNTS}gates: [{rule}]").gates
    assert (gate.rule, gate.passed, gate.message) == (rule, passed, message)


def test_gates_read_cross_validated_rates():
    truth, score, _ = simulate(1)
    result = evaluate(truth, score, threshold={"sensitivity": 1}, gates="tpr >= 1")
    assert result.metrics["tpr"].value == 1 and not result.passed


def test_gates_on_groups_gaps_and_classes():
    options = {"groups": {"site": np.arange(3000) < 500}}
    uneven = np.where(options["groups"]["site"], P / 2, P)
    assert evaluate(Y, uneven, gates=["tpr >= 0.4", "group.auc >= 0.7"], **options).passed
    assert not evaluate(Y, uneven, gates="group.tpr >= 0.4", **options).passed
    assert not evaluate(Y, uneven, gates="gap.tpr <= 0.2", **options).passed
    assert evaluate([*"aabbcc"], predicted=[*"aabbca"], gates="class.tpr >= 0.5").passed
    assert not evaluate([*"aabbcc"], predicted=[*"aabbca"], gates="class.tpr > 0.5").passed


def test_change_from_a_baseline(write, audit):
    reportlib.build(write("old.yaml", COUNTS), "old")
    report = audit(
        COUNTS.replace("91, fn: 9", "85, fn: 15")
        + "baseline: old/report.json\ngates: [change.tpr >= -0.05, change.fpr <= 0]"
    )
    assert [gate.passed for gate in report.gates] == [False, True]
    assert next(change.change for change in report.changes if change.metric == "tpr") == approx(-0.06)
    renamed = COUNTS.replace("name: m", "name: new")
    assert audit(renamed + "baseline: old/report.json\ngates: [change.fpr <= 0]").passed


def counted_groups(**cells_by_level):
    """For each level, its true positives, false negatives, false positives and true negatives."""
    levels = np.repeat(list(cells_by_level), 4)
    return {
        "truth": np.resize([1, 1, 0, 0], levels.size),
        "predicted": np.resize([1, 0, 1, 0], levels.size),
        "count": np.concatenate(list(cells_by_level.values())),
        "groups": {"site": levels},
    }


def test_a_cautious_gap_gate_sees_every_pair():
    large = {"a": (8200, 1800, 100, 900), "b": (7800, 2200, 100, 900)}
    assert evaluate(**counted_groups(**large), gates="gap.tpr.high <= 0.1").passed
    with_small = evaluate(**counted_groups(**large, c=(8, 2, 1, 9)), gates="gap.tpr.high <= 0.1")
    # The small level's rate lies between the others', but its exact interval reaches down to 0.39.
    low = binomtest(8, 10).proportion_ci(1 - 0.05 / 3).low
    assert with_small.gaps[0].highest_high == approx(0.82 - low, abs=0.001) and not with_small.passed


def test_a_level_without_positives_fails_a_cautious_gap_gate():
    cells = counted_groups(a=(800, 200, 10, 90), b=(800, 200, 10, 90), c=(0, 0, 10, 90))
    assert not evaluate(**cells, gates="gap.tpr.high <= 0.5").passed


def test_a_gap_in_accuracy_can_be_gated_with_two_classes():
    cells = counted_groups(a=(40, 10, 10, 40), b=(35, 15, 15, 35))
    assert evaluate(**cells, gates="gap.accuracy <= 0.1").passed
    assert not evaluate(**cells, gates="gap.accuracy < 0.1").passed


@pytest.mark.parametrize("rule", ["group.tpr >= 0", "gap.tpr <= 1"])
@pytest.mark.parametrize("large_levels", [0, 1, 2])
def test_a_column_that_was_mostly_pooled_fails_its_gates(rule, large_levels):
    clinic = np.arange(3000) // 5
    clinic[: 500 * large_levels] = np.repeat([-1, -2][:large_levels], 500)
    result = evaluate(Y, P, groups={"sex": np.arange(3000) % 2, "clinic": clinic}, gates=rule)
    assert not result.passed
    assert [finding.column for finding in result.findings if finding.code == "groups_pooled"] == ["clinic"]


def test_sections_cannot_hide_a_failed_gate(write):
    text = page_text(write("a.yaml", f"{COUNTS}sections: [matrices]\ngates: [tpr >= 0.95]"))
    assert "Failed gates" in text and "sensitivity is 0.910 (must be at least 0.95)." in text


def test_findings_are_told_together_only_if_they_say_the_same():
    log_odds = logit(P)
    scores = {f"high {n}": expit(log_odds + 1 + n / 10) for n in range(3)}
    scores |= {"low": expit(log_odds - 1), "timid": expit(log_odds / 2 - 0.15)}
    models = [{"name": name, "score": name} for name in scores]
    text = page_text({"file": {"y": Y, **scores}, "truth": "y", "models": models, "sections": "summary"})
    said = dict(re.findall(r"Warning, ([\w ]+)\. As probabilities the scores are (too \w+)", text))
    assert said == {"high 2": "too high", "low": "too low", "timid": "too moderate"}
    assert "There is a finding of this kind for high 1 and high 0 too." in text


def test_a_finding_that_many_share_counts_those_that_it_does_not_name():
    scores = {f"m{n}": expit(logit(P) + 1 + n / 100) for n in range(20)}
    models = [{"name": name, "score": name} for name in scores]
    text = page_text({"file": {"y": Y, **scores}, "truth": "y", "models": models, "sections": "summary"})
    assert "There is a finding of this kind for m18, m17 and 17 more too." in text and "Warning, m19." in text


def test_several_classes_get_the_findings_on_scores_too():
    truth = np.resize([*"abc"], 90)
    constant = evaluate(truth, np.tile([0.5, 0.3, 0.2], (90, 1)), classes=[*"abc"], predicted=truth)
    assert {"constant_scores", "labels_disagree"} <= {finding.code for finding in constant.findings}
    assert constant.label_check.disagree == 60


def test_every_small_class_is_named():
    truth = ["owl"] * 40 + ["cat"] * 20 + ["emu"] * 3 + ["dog"] * 9
    findings = evaluate(truth, predicted=truth[::-1]).findings
    (message,) = [finding.message for finding in findings if finding.code == "few_events"]
    assert message.startswith("The class “emu” has only 3 cases")
    assert "Cases are also few for “dog” and “cat”." in message


@pytest.mark.parametrize(("wrong", "is_leak"), [(4, True), (9, False)])
def test_a_feature_is_a_possible_leak_from_98_percent_of_the_entropy(wrong, is_leak):
    column = Y ^ (np.arange(Y.size) < wrong)
    assert (mutual_info_score(Y, column) / mutual_info_score(Y, Y) >= 0.98) == is_leak
    findings = evaluate(Y, P, features={"x": column}).findings
    assert ("possible_leak" in [finding.code for finding in findings]) == is_leak
