"""Ratios, and the findings on groups."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit, softmax
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

import reportlib
from reportlib import InputError, evaluate
from tests.support import Page, build_for_text


def sound(seed=0, rows=4000):
    random = np.random.default_rng(seed)
    score = expit(random.normal(-0.8, 1.4, rows))
    return random, random.random(rows) < score, score, random.choice(["a", "b", "c"], rows, p=[0.5, 0.3, 0.2])


def found(result, code):
    return [finding for finding in result.findings if finding.code == code and finding.column]


def hiring(levels, **keys):
    """From each level's numbers of selected and rejected applicants."""
    rows = [
        (*level, hired, count) for level, counts in levels.items() for hired, count in zip((1, 0), counts, strict=True)
    ]
    data = dict(zip(("sex", "age", "hired", "n"), map(list, zip(*rows, strict=True)), strict=True))
    config = {"file": data, "labelled": False, "count": "n", "positive": 1, "groups": ["sex"], "adverse": False}
    return config | {"models": [{"name": "m", "predicted": "hired"}], **keys}


APPLICANTS = {
    ("F", 30): (60, 540),
    ("F", 50): (20, 380),
    ("M", 30): (150, 650),
    ("M", 50): (50, 350),
    ("X", 30): (15, 15),  # the most selected, but under 2% of the rows
    ("", 30): (40, 60),
    ("M", None): (1, 3),
}


def page_of(config, folder):
    build_for_text(config | {"formats": ["html"]}, folder)
    return Page((folder / "index.html").read_text("utf-8"))


def test_impact_ratios_by_group_and_intersection(tmp_path):
    config = hiring(APPLICANTS, groups=["sex", ["sex", {"age": 40}]], gates=["ratio.selection_rate >= 0.8"])
    report = reportlib.build(config)
    (model,) = report.models
    ratio = model.levels("sex")["F"].ratios["selection_rate"]
    assert ratio.value == approx((80 / 1000) / (201 / 1204))
    score_interval = confint_proportions_2indep(80, 1000, 201, 1204, method="score", compare="ratio")
    assert (ratio.low, ratio.high) == approx(score_interval, abs=0.003)
    assert [(column.references["selection_rate"], column.unknown_rows) for column in model.group_columns] == [
        ("M", 100),
        ("M × <40", 104),
    ]
    assert [finding.finding.levels for finding in found(report, "low_impact_ratio")] == [("F",), ("F × ≥40", "F × <40")]
    text = page_of(config, tmp_path).text
    assert "has no ratio, for 100 rows." in text and "has no ratio, for 104 rows." in text


@pytest.mark.parametrize(("women", "passed"), [((800, 9200), True), ((1, 19), False)])
def test_a_ratio_of_four_fifths_or_an_unsure_one_is_no_finding(women, passed):
    config = hiring({("F", 30): women, ("M", 30): (1000, 9000)}, gates=["ratio.selection_rate >= 0.8"])
    report = reportlib.build(config)
    assert (report.passed, found(report, "low_impact_ratio")) == (passed, [])


# Each level's numbers flagged and not flagged.
SUSPECTS = {("F", 30): (100, 900), ("M", 30): (400, 600), ("X", 30): (150, 850)}


@pytest.mark.parametrize(("intervals", "method"), [("robust", "score"), ("standard", "log")])
def test_where_a_flag_does_harm_the_most_flagged_level_fails(intervals, method, tmp_path):
    config = hiring(SUSPECTS, adverse=True, intervals=intervals, gates=["ratio.selection_rate >= 0.8"])
    report = reportlib.build(config)
    ratio = report.models[0].levels("sex")["M"].ratios["selection_rate"]
    assert ratio.value == approx(600 / 900)
    expected = confint_proportions_2indep(600, 1000, 900, 1000, method=method, compare="ratio")
    assert ratio.bounds == approx(expected, abs=0.001)
    assert [finding.finding.levels for finding in found(report, "low_impact_ratio")] == [("M",)]
    text = page_of(config, tmp_path).text
    assert "the share not flagged is 0.600 for “M” but 0.900 for “F”" in text
    assert re.search(
        r"ratio \(by the share not flagged\) is [\d.]+ for sex “M” against “F” \(must be at least 0\.8 in", text
    )


def test_harm_turns_the_impact_ratio_and_no_other():
    _, truth, score, site = sound()
    usual, harmful = (evaluate(truth, score, groups={"site": site}, adverse=one).groups for one in (False, True))
    spared = np.array([np.mean(score[site == one] < 0.5) for one in "abc"])
    assert [level.ratios["selection_rate"].value for level in harmful] == approx(spared / spared.max())
    assert [level.ratios["fpr"] for level in harmful] == [level.ratios["fpr"] for level in usual]


def test_a_fairness_audit_says_what_it_takes_a_flag_for_and_which_gates_passed(tmp_path):
    _, truth, score, _ = sound()
    # The levels differ in prevalence alone: within each class, the scores are alike.
    sex = np.where(np.random.default_rng(1).random(4000) < np.where(truth, 0.8, 0.3), "m", "f")
    config = {"file": {"y": truth, "p": score, "sex": sex}, "truth": "y", "preset": "fairness", "groups": ["sex"]}
    config |= {
        "adverse": False,
        "models": [{"name": "m", "score": "p"}],
        "gates": ["ratio.selection_rate >= 0.8", "auc >= 0.6"],
    }
    text = page_of(config, tmp_path).text
    assert "for a finding are by sex." in text
    assert "The impact ratio is a level’s selection rate over" in text and "flagged" not in text
    assert "For m, AUC is at least 0.6." in text
    assert "Calibration by sex" not in text


def test_a_named_reference_holds_for_its_intersection_too():
    groups, named = ["sex", ["sex", {"age": 40}]], {"Sex": "f", "age": ">=40"}
    (model,) = reportlib.build(hiring(APPLICANTS, groups=groups, reference_levels=named)).models
    assert [column.references for column in model.group_columns] == [
        {"selection_rate": "F"},
        {"selection_rate": "F × ≥40"},
    ]
    assert model.levels("sex × age")["M × ≥40"].ratios["selection_rate"].value == approx(50 / 20)


def test_a_reference_for_one_column_makes_its_largest_level_that_of_an_intersection():
    sizes = {("A", "f"): 30, ("A", "m"): 40, ("A", None): 50, ("B", "f"): 90, ("B", "m"): 60}
    rows = [
        {"race": race, "sex": sex, "hired": hired, "n": size * share}
        for (race, sex), size in sizes.items()
        for hired, share in ((1, 1 if race == "A" else 3), (0, 3 if race == "A" else 1))
    ]
    config = {"file": pd.DataFrame(rows), "labelled": False, "count": "n", "adverse": False}
    config |= {"groups": [["sex", "race"]], "models": [{"name": "m", "predicted": "hired"}]}
    (model,) = reportlib.build(config | {"reference_levels": {"race": "A"}}).models
    assert model.group_columns[0].references == {"selection_rate": "m × A"}
    assert model.levels("sex × race")["f × B"].ratios["selection_rate"].value == approx(3)
    with pytest.raises(InputError, match="has no level 'C'"):
        reportlib.build(config | {"reference_levels": {"race": "C"}})


@pytest.mark.parametrize(
    ("named", "message"), [({"sex": "Female"}, "no level 'Female'.*'F', 'M'"), ({"sx": "F"}, "Did you mean 'sex'")]
)
def test_a_reference_that_does_not_exist_stops_the_build(named, message):
    with pytest.raises(InputError, match=message):
        reportlib.build(hiring(APPLICANTS, reference_levels=named))


def test_a_data_set_without_the_reference_fails_the_gate():
    _, truth, score, site = sound()
    part = np.where((site != "c") & (np.arange(4000) % 2 == 0), "later", "first")
    keys = {"datasets": part, "dataset_order": ["first", "later"], "gates": "ratio.tpr >= 0.5"}
    result = evaluate(truth, score, groups={"site": site}, reference_levels={"site": "c"}, **keys)
    assert result.datasets["first"].groups[0].ratios["tpr"].value > 0.5
    assert result.datasets["later"].groups[0].ratios["tpr"].reason == "the reference level is absent or pooled"
    assert not result.passed


def test_weighted_ratios_are_against_the_largest_level():
    random, truth, score, site = sound()
    weight = random.lognormal(0, 0.5, 4000)
    result = evaluate(truth, score, groups={"site": site}, weight=weight)
    fpr = [np.average(score[rows] >= 0.5, weights=weight[rows]) for rows in (~truth & (site == one) for one in "abc")]
    assert [level.ratios["fpr"].value for level in result.groups] == approx(np.divide(fpr, fpr[0]))


def test_each_column_and_the_auc_get_a_finding():
    random, truth, score, site = sound()
    night = random.random(4000) < 0.4
    score[site == "c"] = random.permutation(score[site == "c"])
    score[night] /= 2
    result = evaluate(truth, score, groups={"site": site, "night": night}, gates="gap.auc <= 0.1")
    gaps = {(finding.column, "auc" in finding.finding.metrics) for finding in found(result, "group_gap")}
    assert gaps >= {("site", True), ("night", False)} and ("night", True) not in gaps
    aucs = [roc_auc_score(truth[site == one], score[site == one]) for one in "abc"]
    (gap,) = [gap for gap in result.gaps if (gap.column, gap.metric) == ("site", "auc")]
    assert gap.difference.value == approx(np.ptp(aucs)) and not result.passed


def test_several_classes_get_a_finding_on_the_mean_auc():
    random, _, _, site = sound()
    truth = random.integers(3, size=4000)
    scores = softmax(np.eye(3)[truth] * (site != "b")[:, None] * 1.5 + random.normal(size=(4000, 3)), axis=1)
    findings = found(evaluate(truth, scores, groups={"site": site}), "group_gap")
    assert [(one.finding.metrics, one.finding.lower) for one in findings] == [(("accuracy",), "b"), (("auc",), "b")]


def test_copies_of_a_row_or_of_a_run_are_no_more_evidence():
    _, truth, score, site = sound(rows=300)
    score = np.where(site == "b", expit(logit(score) + 0.3), score)
    assert not evaluate(truth, score, groups={"site": site}).findings
    truth, score, site, case = (np.tile(values, 20) for values in (truth, score, site, np.arange(300)))

    def codes(**keys):
        return {one.code for one in evaluate(truth, score, groups={"site": site}, **keys).findings if one.column}

    assert codes() == {"group_gap", "miscalibrated"}  # if the copies were taken for new rows
    assert codes(cluster=case) == codes(id=case, run=np.arange(6000) // 300) == set()


def test_a_level_is_miscalibrated_only_beyond_the_whole_model():
    _, truth, score, site = sound()
    everywhere = expit(logit(score) + 1)
    assert not found(evaluate(truth, everywhere, groups={"site": site}), "miscalibrated")
    (finding,) = found(
        evaluate(truth, np.where(site == "a", everywhere, score), groups={"site": site}), "miscalibrated"
    )
    predicted, observed = everywhere[site == "a"].mean(), truth[site == "a"].mean()
    assert f"too high for “a”, with {predicted:.3f} predicted and {observed:.3f} observed." in finding.message


def test_a_grade_is_judged_by_its_calibration(tmp_path):
    random, truth, score, site = sound()
    grade = np.take(["A", "B", "C"], np.digitize(score, [0.2, 0.5]))
    truth |= (grade == "A") & (random.random(4000) < 0.1)
    data = {"y": truth, "p": score.round(2).clip(0.01, 0.99), "grade": grade, "site": site}
    config = {"file": data, "truth": "y", "threshold": 0.495, "groups": ["grade", ["grade", "site"]]}
    config["models"] = [{"name": "m", "score": "p"}]
    report = reportlib.build(config)
    assert not found(report, "group_gap")
    assert found(report, "miscalibrated")[0].finding.levels == ("A",)
    assert "differ by construction" in page_of(config, tmp_path).text


def test_two_groups_that_are_set_wholly_apart_are_no_grade():
    _, truth, score, site = sound()
    apart = np.where(site == "a", score / 2, 0.5 + score / 2)
    assert found(evaluate(truth, apart, groups={"sex": site == "a"}), "group_gap")


def test_each_model_has_its_size_in_the_forest_plot(tmp_path):
    _, truth, score, site = sound(rows=400)
    models = [{"name": "all", "score": "p"}, {"name": "some", "score": "p", "where": {"row": {"below": 200}}}]
    data = {"y": truth, "p": score, "site": site, "row": np.arange(400)}
    config = {"file": data, "truth": "y", "groups": ["site"], "models": models, "sections": ["groups"]}
    reportlib.build(config | {"formats": ["md"]}, tmp_path)
    label = f"a (n = {(site[:200] == 'a').sum()} to {(site == 'a').sum()})"
    assert label in (tmp_path / "figures" / "groups-site.svg").read_text("utf-8")
