import numpy as np
import pytest
from pytest import approx

import reportlib
from reportlib import evaluate
from tests.support import simulate

RANDOM = np.random.default_rng(0)
P = RANDOM.beta(1, 1.5, 3000)
Y = RANDOM.random(3000) < P
COUNTS = "models: [{name: m, counts: {tp: 91, fn: 9, fp: 30, tn: 70}}]\n"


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
    assert code in [own.code for own in findings]
    order = [("serious", "warning", "note").index(own.severity) for own in findings]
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
    assert next(own.change for own in report.changes if own.metric == "tpr") == approx(-0.06)
    assert not audit(
        COUNTS.replace("name: m", "name: new") + "baseline: old/report.json\ngates: [change.fpr <= 0]"
    ).passed
