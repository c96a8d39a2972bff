"""Each grade's Jeffreys test and part of the PSI, on simulated loans."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import entropy
from statsmodels.stats.proportion import proportion_confint

import reportlib
from reportlib.cli import main
from reportlib.publishing.listing import listing_of
from tests.document.test_presentation import all_text, table
from tests.support import blank_pictures

RANDOM = np.random.default_rng(12)
PD = {"A": 0.02, "B": 0.1, "C": 0.3, "D": 0.6}


def loans(then, now):
    """With so many loans in each grade, in each of two samples."""
    grades = np.repeat([*PD, *PD], [*then, *now])
    data = pd.DataFrame({"grade": grades, "sample": np.repeat(["Then", "Now"], [sum(then), sum(now)])})
    data["pd"] = data["grade"].map(PD)
    return data.assign(bad=(RANDOM.random(len(data)) < 1.2 * data["pd"]).astype(int))


def config(data, **keys):
    columns = {"file": data, "truth": "bad", "groups": ["grade"], "datasets": {"sample": ["Then", "Now"]}}
    return columns | {"models": [{"name": "m", "score": "pd"}]} | keys


def later(data, **keys):
    return reportlib.build(config(data, **keys)).models[1]


LOANS = loans([200, 150, 100, 50], [100, 120, 140, 90])


def test_the_p_value_is_the_tail_at_which_jeffreys_interval_ends_at_the_pd():
    for level in later(LOANS).groups[1:]:

        def distance(tail, level=level):
            return proportion_confint(level.positives, level.n, 2 * tail, "jeffreys")[0] - PD[level.level]

        assert level.jeffreys_p == pytest.approx(brentq(distance, 1e-12, 1 - 1e-12), rel=1e-4)


def test_counts_stand_for_their_rows():
    counted = LOANS.value_counts().reset_index()
    found, expected = later(counted, count="count"), later(LOANS)
    assert [level.jeffreys_p for level in found.groups] == pytest.approx([one.jeffreys_p for one in expected.groups])
    assert found.group_columns[0].stability == expected.group_columns[0].stability


@pytest.mark.parametrize("key", ["weight", "cluster"])
def test_the_test_is_undefined_unless_loans_are_alike_and_independent(key):
    keys = config(LOANS.assign(other=RANDOM.integers(1, 200, len(LOANS))), **{key: "other"})
    assert all(level.jeffreys_p is None for model in reportlib.build(keys).models for level in model.groups)
    assert "The Jeffreys test is undefined" in table(keys, "risks-grade").note


def test_the_parts_add_up_to_the_symmetric_divergence_by_weight():
    data = LOANS.assign(w=RANDOM.uniform(1, 3, len(LOANS)))
    a, b = (data[data["sample"] == name].groupby("grade")["w"].sum() for name in ("Then", "Now"))
    stability = later(data, weight="w").group_columns[0].stability
    assert [grade.after for grade in stability] == pytest.approx(list(b / b.sum()))
    assert sum(grade.contribution for grade in stability) == pytest.approx(entropy(a, b) + entropy(b, a))


def test_an_empty_grade_counts_half_a_row():
    *_, empty = later(loans([100] * 4, [100, 100, 50, 0])).group_columns[0].stability
    assert (empty.level, empty.before, empty.after) == ("D", 0.25, 0)
    assert empty.contribution == pytest.approx((0.002 - 0.25) * np.log(0.002 / 0.25))


def test_a_small_grade_is_not_named():
    *named, rest = later(loans([100] * 4, [100, 100, 46, 4])).group_columns[0].stability
    assert [grade.level for grade in named] == ["A", "B", "C"]
    assert (rest.level, rest.before, rest.after) == (None, pytest.approx(0.25), pytest.approx(4 / 250))


def test_two_files_may_spell_a_grade_differently():
    then, now = (LOANS[LOANS["sample"] == name] for name in ("Then", "Now"))
    files = {"Then": then.assign(grade="GRADE " + then["grade"]), "Now": now.assign(grade="Grade " + now["grade"])}
    found = later(None, datasets=[{"name": name, "file": file} for name, file in files.items()])
    assert [grade.after * 450 for grade in found.group_columns[0].stability] == pytest.approx([100, 120, 140, 90])


def test_a_grade_that_empties_does_not_cancel_one_that_fills():
    then, now = [200, 100, 100, 4], [5, 100, 100, 200]
    data = loans(then, now)
    total = sum(grade.contribution for grade in later(data).group_columns[0].stability)
    assert total == pytest.approx(entropy(then, now) + entropy(now, then))
    names = [row[0].text for row in table(config(data), "stability-grade").rows[1:]]
    assert names == ["B", "C", "Others that shrank", "Others that grew", "Total"]


def test_a_grade_that_hardly_moved_has_a_plain_part():
    rows = table(config(loans([1000, 500, 300, 200], [1001, 400, 400, 200])), "stability-grade").rows
    assert [row[-1].text for row in rows[1:3]] == ["0.000", f"{-0.0501 * np.log(0.1999 / 0.25):.3f}"]


@pytest.mark.parametrize("gates", [[], ["ratio.selection_rate >= 0.8"]])
def test_grades_with_no_truth_get_impact_ratios_only_for_a_gate(gates):
    datasets = [{"name": name, "where": {"sample": name}, "labelled": name == "Then"} for name in ("Then", "Now")]
    text = all_text(config(LOANS, datasets=datasets, gates=gates, adverse=True))
    assert "part of the PSI" in text
    assert ("impact ratio" in text.lower()) == bool(gates)


def scorecard(defaults, **keys):
    """A thousand loans in each grade, as counts. The regions are no grades."""
    rows = []
    for (grade, risk), bad in zip(PD.items(), defaults, strict=True):
        for region in ("North", "South"):
            rows += [(grade, region, risk, 1, bad // 2), (grade, region, risk, 0, 500 - bad // 2)]
    data = pd.DataFrame(rows, columns=["grade", "region", "pd", "bad", "loans"])
    return reportlib.build(config(data, **{"datasets": None, "count": "loans", "groups": ["grade", "region"]} | keys))


def jeffreys_rejects(bad, grade, tests):
    return proportion_confint(bad, 1000, 2 * 0.01 / tests, "jeffreys")[0] > PD[grade]


@pytest.mark.parametrize("models", [1, 5])
@pytest.mark.parametrize("bad", [60, 124, 126, 128, 130, 132, 134, 200])
def test_a_grade_is_a_finding_once_all_the_tests_are_allowed_for(bad, models):
    report = scorecard([20, bad, 300, 600], models=[{"name": f"m{number}", "score": "pd"} for number in range(models)])
    found = [one for one in report.findings if one.code == "grade_underestimated"]
    assert len(found) == models * jeffreys_rejects(bad, "B", tests=4 * models)
    assert all(
        f"“B” is underestimated, with 10.00% predicted and {bad / 10:.2f}% observed" in one.message for one in found
    )


def test_a_grade_that_fails_is_no_gap_in_error_rates():
    text = all_text(config(loans([2000] * 4, [2000] * 4), preset="credit"))
    assert "fails the Jeffreys test" in text
    assert "for a finding are by grade" in text
    assert "more than chance explains" not in text


def test_a_grade_with_no_defaults_is_not_underestimated():
    data = LOANS[LOANS["grade"] != "A"].copy()
    spotless = LOANS[LOANS["grade"] == "A"].assign(pd=1e-9, bad=0)
    report = reportlib.build(config(pd.concat([data, spotless])))
    assert report.models[0].groups[0].jeffreys_p < 0.001
    assert not any("A" in one.finding.levels for one in report.findings if one.code == "grade_underestimated")


@pytest.mark.parametrize("bad", [120, 122, 124, 126])
def test_a_gate_on_the_p_value_reads_grades_alone(bad):
    report = scorecard([20, bad, 300, 600], gates=["group.jeffreys_p >= 0.01"])
    assert report.passed != jeffreys_rejects(bad, "B", tests=1)
    assert "grade “B”" in report.gates[0].message


def test_rows_that_another_group_withholds_are_judged_in_their_grades():
    data = LOANS.assign(region=["Far"] * 4 + ["North", "South"] * 473)
    rules = ["group.jeffreys_p >= 0", "group.n >= 0"]
    on_grades, on_groups = reportlib.build(config(data, datasets=None, groups=["grade", "region"], gates=rules)).gates
    assert (on_grades.unjudged, on_groups.unjudged) == (0, 4)


def test_without_grades_a_gate_on_the_p_value_fails():
    (gate,) = scorecard([20, 100, 300, 600], groups=["region"], gates=["group.jeffreys_p >= 0.01"]).gates
    assert not gate.passed
    assert "the test needs grades" in gate.message


def test_a_gate_on_the_inputs_reads_the_one_that_moved_most_on_later_data_sets():
    data = LOANS.assign(steady=np.resize(["x", "y"], len(LOANS)))
    (gate,) = reportlib.build(config(data, features=["steady", "grade"], gates=["feature.psi <= 0.1"])).gates
    then, now = [200, 150, 100, 50], [100, 120, 140, 90]
    assert (gate.dataset, gate.passed, gate.verdict.worst.column) == ("Now", False, "grade")
    assert gate.verdict.worst.value == pytest.approx(entropy(then, now) + entropy(now, then))


@blank_pictures()
def test_watch_rules_add_up_as_gates_do_and_only_warn(tmp_path, capsys):
    LOANS.to_csv(tmp_path / "loans.csv")
    datasets = [{"name": name, "where": {"sample": name}} for name in ("Then", "Now")]
    datasets[0]["watch"] = "n >= 1000"
    models = [{"name": "m", "score": "pd", "watch": "auc >= 0.99"}]
    path = tmp_path / "audit.yaml"
    path.write_text(json.dumps(config("loans.csv", datasets=datasets, models=models, watch="psi <= 5")))
    assert main(["build", str(path), "-o", str(tmp_path / "out")]) == 0
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["gates"] == []
    assert [(rule["rule"], rule["dataset"], rule["passed"]) for rule in report["watch"]] == [
        ("n >= 1000", "Then", False),
        ("auc >= 0.99", "Then", False),
        ("psi <= 5", "Now", True),
        ("auc >= 0.99", "Now", False),
    ]
    assert "watch, m on Then: n 500 < 1,000 (n >= 1000)" in "".join(capsys.readouterr())
    assert listing_of(report | {"findings": []}).status == "3 warnings"
    assert "500, amber" in (tmp_path / "out" / "report.md").read_text()


def test_a_report_without_its_summary_still_tells_what_to_watch():
    assert "(should be at least 0.99)" in all_text(config(LOANS, watch="auc >= 0.99", sections=["roc"]))


def test_evaluate_takes_watch_rules():
    result = reportlib.evaluate(LOANS["bad"], LOANS["pd"], watch="auc >= 0.99")
    assert (result.passed, result.gates, [rule.passed for rule in result.watch]) == (True, (), [False])
