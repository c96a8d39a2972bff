"""Apparent values, on simulated patients."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import reportlib
from tests.document.test_presentation import all_text, document, table

RANDOM = np.random.default_rng(13)
LOG_ODDS = RANDOM.normal(0, 1, 1200)
PATIENTS = pd.DataFrame({"y": (RANDOM.random(1200) < expit(LOG_ODDS)).astype(int), "plain": expit(LOG_ODDS)})
PATIENTS["cohort"] = np.repeat(["dev", "ext"], 600)
PATIENTS["overfitted"] = expit(LOG_ODDS / 2 + (PATIENTS["cohort"] == "dev") * (PATIENTS["y"] - 0.5))
PATIENTS["site"] = np.where(np.arange(1200) < 4, "zq_tiny", RANDOM.choice(["north", "south"], 1200))
PATIENTS["age"] = RANDOM.integers(20, 90, 1200)
FITTED = "The models were fitted on Development, so the values there are apparent"


def config(first="Development", apparent=True, **keys):
    datasets = [
        {"name": first, "where": {"cohort": "dev"}, "apparent": apparent},
        {"name": "External", "where": {"cohort": "ext"}},
    ]
    models = [{"name": name, "score": name} for name in ("plain", "overfitted")]
    return {"file": PATIENTS, "truth": "y", "datasets": datasets, "groups": ["site"], "models": models} | keys


def opening_of(report):
    return repr(list(takewhile(lambda block: block.kind not in ("table", "figure"), report.blocks)))


@pytest.mark.parametrize("keys", [{}, {"threshold": "youden", "tune_on": "Development", "features": ["age"]}])
def test_the_main_table_marks_apparent_values_and_the_opening_says_what_they_are(keys):
    report = document(config(**keys))
    shown = [block for block in (*report.tables, *report.figures) if "Development" in repr(block)]
    assert len(shown) > 10
    assert not any("were fitted on" in repr(block) for block in shown)
    assert [block.key for block in shown if "Development (apparent)" in repr(block)] == ["summary"]
    assert opening_of(report).count(FITTED) == 1


@pytest.mark.parametrize("keys", [{}, {"preset": "credit"}, {"sections": ["roc", "measures"]}])
def test_an_only_data_set_that_is_apparent_is_called_so_before_any_table_or_figure(keys):
    report = document(config(datasets=config()["datasets"][:1], **keys))
    assert opening_of(report).count(FITTED) == 1


def test_the_word_joins_a_bracket_and_is_not_said_twice():
    assert "Leiden (2010, apparent)" in all_text(config("Leiden (2010)"))
    assert "(apparent)" not in all_text(config("Apparent"))


@pytest.mark.parametrize("apparent", [True, False])
def test_a_fall_from_apparent_values_may_be_overfitting(apparent):
    assert ("may be overfitting" in all_text(config(apparent=apparent))) == apparent


def test_the_stored_names_stay():
    result = reportlib.evaluate(PATIENTS["y"], PATIENTS["plain"], datasets=PATIENTS["cohort"], apparent="dev")
    assert list(result.datasets) == ["dev", "ext"]
    assert reportlib.build(config()).apparent == ("Development",)


def test_the_section_on_groups_says_by_which_columns_there_are_findings():
    patients = PATIENTS.assign(sex=np.tile(["female", "male"], 600))
    patients["skewed"] = expit(LOG_ODDS + 2 * (patients["sex"] == "male"))
    for score, is_found in (("plain", False), ("skewed", True)):
        text = all_text(config(file=patients, groups=["sex"], models=[{"name": "A", "score": score}], apparent=False))
        assert ("for a finding are by sex." in text) == is_found


@pytest.mark.parametrize("apparent", [True, False])
def test_nobody_is_told_to_recalibrate_on_apparent_values_or_to_quote_them(apparent):
    patients = PATIENTS.assign(sex=np.tile(["female", "male"], 600))
    patients["plain"] = expit(LOG_ODDS + np.where(patients["sex"] == "male", 1.5, -1.5))
    keys = config(file=patients, groups=["sex"], apparent=apparent, threshold="youden", tune_on="Development")
    text = " ".join(found.message for found in reportlib.build(keys).findings if found.dataset == "Development")
    assert "By sex, the probabilities are too" in text and "The threshold was tuned" in text
    assert ("Recalibrate" in text) == ("Quote the cross-validated" in text) != apparent


def test_the_opening_tells_of_the_rows_that_the_model_has_not_seen():
    keys = config(preset="clinical")
    keys["datasets"].reverse()
    assert re.search(r"On External, +\w+ +\w+ the highest AUC.+Its observed-to-expected ratio", all_text(keys))


def test_a_data_set_with_no_truth_does_not_open_the_report():
    keys = config(preset="clinical", apparent=False)
    keys["datasets"][1]["labelled"] = False
    assert re.search(r"On Development, +\w+ +\w+ the highest AUC", all_text(keys))


@pytest.mark.parametrize("measure", ["auc", "tpr"])
def test_the_main_table_explains_cross_validated_values_only_if_it_has_some(measure):
    keys = config(threshold="youden", tune_on="Development", measures=[measure])
    assert ("cross-validated ones" in table(keys, "summary").note) == (measure == "tpr")
