"""Where a study lacks something, its sentences claim nothing about it."""

import pandas as pd
from sklearn.metrics import roc_auc_score

import reportlib
from tests.audit.studies import cases
from tests.report.reader.page import Page

NAMES = ["dev", "test", "abroad"]


def three_cohorts():
    """The models are good on the first two, and useless on the last."""
    separations = zip(NAMES, (2, 2, 0), strict=True)
    return pd.concat([cases(seed, separation=by, cohort=name) for seed, (name, by) in enumerate(separations)])


def page_of(folder, data, sections, settings=None, **config):
    """`settings` holds the keys of some data sets, by name."""
    datasets = [{"name": name, "where": {"cohort": name}, **(settings or {}).get(name, {})} for name in NAMES]
    usual = {"file": data, "truth": "y", "models": [{"name": "A", "score": "a"}], "datasets": datasets}
    reportlib.build(usual | config | {"sections": sections, "formats": "html"}, folder / "report")
    return Page((folder / "report" / "index.html").read_text("utf-8"))


def test_a_fall_that_could_not_be_tested_is_not_denied(tmp_path):
    data = three_cohorts()
    page = page_of(tmp_path, data, ["summary"], {"dev": {"labelled": False}})
    assert page.passages[0].text.startswith("On abroad, A has an AUC")
    assert not any(
        words in passage.text for words in ("fall", "goes from", "change in AUC") for passage in page.passages
    )
    assert "Results on test and abroad," in page.tables[0].caption


def test_a_data_set_of_one_class_does_not_open_the_report(tmp_path):
    data = three_cohorts().query("cohort != 'dev' or y == 0").query("cohort != 'abroad' or y == 0")
    test = data[data.cohort == "test"]
    page = page_of(tmp_path, data, ["summary", "roc"])
    lead = page.passages[0].text
    assert lead.startswith(f"On test, A has an AUC of {roc_auc_score(test.y, test.a):.3f}")
    assert "ROC curve on test." in page.figures[1].caption


def test_a_data_set_keeps_its_own_names_for_the_classes(tmp_path):
    data = three_cohorts()
    data["outcome"] = data.y.map({1: "ill", 0: "well"})
    page = page_of(tmp_path, data, ["matrices"], {"abroad": {"truth": "outcome", "positive": "ill"}})
    assert [(row.under, row.name) for table in page.tables for row in table.rows[::3]] == [
        ("dev", "1"),
        ("test", "1"),
        ("abroad", "ill"),
    ]


def test_one_period_is_not_set_against_itself(tmp_path):
    page = page_of(tmp_path, cases(0, day="2024-05-17"), ["periods"], datasets=None, time={"day": "year"})
    assert page.passages[0].text.endswith("Only 2024 has results, so no change over time can be seen.")
