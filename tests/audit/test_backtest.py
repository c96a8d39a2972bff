"""Each grade's Jeffreys test and part of the PSI, on simulated loans."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import entropy
from statsmodels.stats.proportion import proportion_confint

import reportlib
from tests.document.test_presentation import all_text, table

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
