"""A change counts only against the same cases."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportlib
from tests.support import simulate

TRUTH, SCORE, OTHER = simulate(3, 400)
CASES = pd.DataFrame({"id": np.arange(400), "y": TRUTH.astype(int), "p": SCORE})
GATED = {"baseline": "old/report.json", "gates": "change.auc >= -0.5"}


def build(data, output=None, name="m", **config):
    models = [{"name": name, "score": "p"}]
    return reportlib.build({"file": data, "truth": "y", "models": models, "formats": "json", **config}, output)


def differences(report):
    return [finding.message for finding in report.findings if finding.code == "baseline_differs"]


@pytest.mark.parametrize(
    ("data", "config"),
    [
        (CASES.assign(p=OTHER), {}),
        (CASES.sample(frac=1, random_state=0), {}),
        (CASES.assign(p=OTHER, id=CASES.id.astype(str)).sample(frac=1, random_state=0), {"id": "id"}),
        (CASES.assign(y=TRUTH), {}),
    ],
    ids=["new scores", "shuffled", "new scores, shuffled, with ids", "true for 1"],
)
def test_the_same_cases_are_judged(data, config):
    build(CASES, "old", **config)
    report = build(data, **config, **GATED)
    assert report.passed and not differences(report)


@pytest.mark.parametrize(
    ("data", "config", "words"),
    [
        (CASES[abs(CASES.y - CASES.p) < 0.4], {}, "400 then"),
        (CASES.assign(y=1 - CASES.y), {}, "other numbers in the classes"),
        (CASES.assign(id=CASES.id + 1), {"id": "id"}, "other ids"),
        (CASES.assign(y=CASES.y.to_numpy()[::-1], p=OTHER[::-1]), {}, "name their `id`"),
    ],
    ids=["the easier part", "other outcomes", "other ids", "another stratified sample"],
)
def test_other_cases_fail_unless_that_is_meant(data, config, words):
    build(CASES, "old", **config)
    report = build(data, **config, **GATED)
    assert not report.passed and "undefined" in report.gates[0].message and words in differences(report)[0]
    meant = build(data, same_cases=False, **config, **GATED | {"gates": "change.auc >= -1"})
    assert meant.passed and not differences(meant)


def test_a_baseline_without_digests_is_judged_by_its_counts():
    stored = build(CASES, "old", id="id").to_dict()
    del stored["provenance"]["cases"]
    Path("old/report.json").write_text(json.dumps(stored))
    assert build(CASES.assign(id=CASES.id + 1), id="id", **GATED).passed
    assert not build(CASES[1:], id="id", **GATED).passed


def test_a_baseline_of_the_other_class_stops_the_build():
    build(CASES, "old")
    with pytest.raises(reportlib.InputError, match="baseline the positive class of 'm' is '1', and now it is '0'"):
        build(CASES, positive=0, direction="lower", threshold=0.5, **GATED)


def test_a_model_that_the_baseline_lacks_is_named():
    models = [{"name": name, "score": "p"} for name in ("Old forest", "Tree")]
    reportlib.build({"file": CASES, "truth": "y", "models": models, "formats": "json"}, "old")
    report = build(CASES, name="Forest", **GATED)
    assert "no model called “Forest” (it has “Old forest” and “Tree”)" in differences(report)[0]
    assert "the baseline has no model of this name" in report.gates[0].message and not report.passed


def test_the_order_of_a_few_outcomes_gets_no_digest():
    assert build(CASES[:30]).to_dict()["provenance"]["cases"] == [{"model": "m"}]


def test_a_gate_on_a_change_says_which_obstacle_it_met():
    build(CASES, "old")
    (gate,) = build(CASES.assign(p=0.0), baseline="old/report.json", gates="change.ppv >= -0.5").gates
    assert not gate.passed and "one of the two has no such value" in gate.message
