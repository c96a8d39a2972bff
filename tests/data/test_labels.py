"""Which spellings are one label, and which are missing."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import accuracy_score

import reportlib
from reportlib import InputError, evaluate
from tests.support import simulate

TRUTH, SCORE, _ = simulate(0, 120)
RANDOM = np.random.default_rng(0)
LETTERS, READ_LETTERS = RANDOM.choice([*"cCoO"], (2, 120))


def levels(values, **options):
    result = evaluate(TRUTH, SCORE, groups={"g": np.resize(values, 120)}, **options)
    return [group.level for group in result.groups]


def notes(result, code):
    return [finding.message for finding in result.findings if finding.code == code]


def with_feature(values, **config):
    data = {"y": TRUTH, "x": np.resize(values, 120)}
    return reportlib.build({"file": data, "truth": "y", "features": "x", **config})


def test_classes_that_differ_in_case_are_asked_about():
    with pytest.raises(InputError, match="letter_case"):
        evaluate(LETTERS, predicted=READ_LETTERS)
    kept = evaluate(LETTERS, predicted=READ_LETTERS, letter_case="keep")
    assert kept.metrics["accuracy"].value == approx(accuracy_score(LETTERS, READ_LETTERS))
    merged = evaluate(LETTERS, predicted=READ_LETTERS, letter_case="ignore", positive="c")
    assert merged.metrics["accuracy"].value == approx(accuracy_score(*np.char.lower([LETTERS, READ_LETTERS])))


def test_a_typed_truth_is_merged_and_the_report_says_so():
    result = evaluate(["cat", "cat", "Cat", "dog", "owl"], predicted=["cat", "cat", "cat", "Dog", "cat"])
    assert result.metrics["accuracy"].value == 0.8
    within, between = notes(result, "labels_merged")
    assert "“cat” = “Cat”" in within and "“dog” = “Dog”" in between


def test_two_classes_that_differ_only_in_case_are_not_made_one():
    truth = np.where(TRUTH, "A", "a")
    with pytest.raises(InputError, match="letter_case"):
        evaluate(truth, SCORE, positive="A")
    assert evaluate(truth, SCORE, positive="A", letter_case="keep").positives == TRUTH.sum()


def test_kept_case_still_knows_the_well_known_pairs():
    assert evaluate(np.where(TRUTH, "Yes", "NO"), SCORE, letter_case="keep").positives == TRUTH.sum()


def test_short_codes_are_asked_about_in_a_group_a_feature_and_a_condition():
    genotypes = ["AA", "Aa", "aa"]
    for build in (levels, with_feature, lambda values: with_feature(values, where={"x": "AA"})):
        with pytest.raises(InputError, match="letter_case"):
            build(genotypes)
    assert levels(genotypes, letter_case="keep") == genotypes
    assert len(levels(genotypes, letter_case="ignore")) == 1
    assert with_feature(genotypes, where={"x": "AA"}, letter_case="keep").outcome.rows.used == 40


@pytest.mark.parametrize("values", [[*"MmFf"], [*"YyNn"], ["Yes", "yes", "No", "no"], ["North", "north", "South"]])
def test_case_that_means_nothing_is_merged(values):
    assert len(levels(values)) == 2


def test_a_rare_level_is_not_named_among_the_merged_spellings():
    (message,) = notes(evaluate(TRUTH, SCORE, groups={"g": ["Rare", "rare", *["common"] * 118]}), "labels_merged")
    assert "1 rare label" in message and "Rare" not in message


@pytest.mark.parametrize(
    "values", [["YES", "NO"], ["yes", "no"], ["LOW", "HIGH"], ["AA", "AB", "BB"], ["NY", "TX", "CA"]]
)
def test_na_is_missing_whatever_the_case_of_its_neighbours(values):
    assert with_feature([*values, "NA"]).features[0].missing == 120 // (len(values) + 1)


@pytest.mark.parametrize("values", [["EU", "APAC"], ["DE", "ZA", "FR"]])
def test_na_is_a_place_beside_other_places(values):
    assert "NA" in levels([*values, "NA"])


def test_a_spreadsheets_error_is_no_level():
    values = ["North", "South", "#REF!", "#DIV/0!"]
    result = evaluate(TRUTH, SCORE, groups={"g": np.resize(values, 120)})
    assert [(group.level, group.n) for group in result.groups] == [("North", 30), ("South", 30), ("(missing)", 60)]
    assert "60 rows have a spreadsheet’s error" in notes(result, "error_cells")[0]
    assert with_feature(values).features[0].missing == 60


def test_a_spreadsheets_error_is_no_cluster():
    with pytest.raises(InputError, match=r"missing \('#REF!'"):
        evaluate(TRUTH, SCORE, cluster=np.resize(["a", "b", "#REF!"], 120))


def test_two_cuts_of_one_column_stay_apart():
    age = np.arange(120)
    config = {"file": {"y": TRUTH, "p": SCORE, "age": age}, "truth": "y", "models": [{"name": "m", "score": "p"}]}
    (model,) = reportlib.build(config | {"groups": [{"age": 40}, {"age": [40, 65]}, {"age": 40}]}).models
    sizes = {(group.column, group.level): group.n for group in model.groups}
    assert sizes == {
        ("age", "<40"): 40,
        ("age", "≥40"): 80,
        ("age cut at 40, 65", "<40"): 40,
        ("age cut at 40, 65", "40 to <65"): 25,
        ("age cut at 40, 65", "≥65"): 55,
    }


def test_many_misspelt_features_get_a_short_refusal():
    data = {"y": [0, 1]} | {f"feature {number}": [1, 2] for number in range(300)}
    with pytest.raises(InputError) as refused:
        reportlib.build({"file": data, "truth": "y", "features": [f"featrue {number}" for number in range(300)]})
    assert len(refused.value.problems) == 11 and "Did you mean 'feature 0'" in refused.value.problems[0]
