import numpy as np
from pytest import approx
from sklearn import metrics

import reportlib
from reportlib import evaluate
from tests.support import simulate


def test_each_level_is_the_same_audit_on_its_rows():
    truth, score, _ = simulate(1)
    site = np.array(["a", "b", "c"])[np.arange(300) % 3]
    result = evaluate(truth, score, groups={"site": site}, fold=site, threshold="youden")
    for group in (*result.groups, *result.folds):
        rows = site == group.level
        assert group.metrics["auc"].value == approx(metrics.roc_auc_score(truth[rows], score[rows]))
        assert group.metrics["tpr"].value == approx(metrics.recall_score(truth[rows], score[rows] >= result.threshold))
    rates = [group.cross_validated.metrics["tpr"].value for group in result.groups]
    assert result.gaps[0].difference.value == approx(max(rates) - min(rates))


def test_blanks_pooling_cuts_and_intersections():
    data = {
        "y": [0, 1] * 20,
        "p": np.linspace(0, 1, 40),
        "site": ["North"] * 10 + [" north"] * 10 + ["x", "y", "z"] * 5 + [""] * 3 + ["NA"] * 2,
        "age": [39.9] * 10 + [40] * 10 + [65] * 19 + [None],
    }
    config = {"file": data, "truth": "y", "models": [{"name": "m", "score": "p"}]}
    (model,) = reportlib.build(config | {"groups": ["site", {"age": [40, 65]}, ["site", {"age": 40}]]}).models
    assert [(group.level, group.n) for group in model.groups] == [
        ("North", 20), ("(other)", 20),
        ("<40", 10), ("40 to <65", 10), ("≥65", 20),
        ("North × <40", 10), ("North × ≥40", 10), ("(other)", 20),
    ]  # fmt: skip
    assert [group.level for group in model.groups if group.absorbed] == ["≥65"]


def test_chance_raises_no_gap_but_a_real_one_does():
    truth, score, _ = simulate(2, 6000)
    for seed in range(8):
        site = np.random.default_rng(seed).integers(100, size=6000)
        assert not evaluate(truth, score, groups={"site": site}).findings
    found = evaluate(truth, np.where(site < 10, score / 3, score), groups={"site": site < 10}).findings
    assert "group_gap" in [finding.code for finding in found]


def test_na_among_region_codes_is_a_region():
    result = evaluate([0, 1] * 4, [0.2, 0.8] * 4, groups={"region": ["NA", "EU", "APAC", ""] * 2}, min_group_size=1)
    assert [group.level for group in result.groups] == ["APAC", "EU", "NA", "(missing)"]
