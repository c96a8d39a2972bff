"""A report calls models and rows what its config does."""

import re

import pytest

import reportlib
from tests.document.varied import config_of, passages, text_of, written
from tests.support import blank_pictures

# These are about a fitted model whatever is compared, and about the lines of the input file.
STAYS = re.compile(r"fitting of a model|no model was refitted|model-based|Model [abc]\b|input’s rows|^Rows are .*")
STUDIES = ("tuned", "survey", "cohorts", "runs", "unpaired", "unlabelled", "indeterminate", "several", "labels")


@pytest.mark.parametrize("name", STUDIES)
def test_no_sentence_says_model(name):
    _, document = written(name, model_noun="assay")
    texts = [text for kind, text in passages(document.blocks) if kind != "references"]
    for text in (*texts, text_of(document.methods)):
        assert not re.search(r"(?i)\bmodels?\b|\ba assay", STAYS.sub("", text)), text
    assert document.tables[0].head[-1][0].text == "Assay"


def test_a_plural_can_be_given_and_the_users_own_text_stays():
    _, document = written("plain", model_noun=["index", "indices"], notes="Our model is new.")
    texts = [text for _, text in passages(document.blocks)]
    assert "Our model is new." in texts and any(text.startswith("Overview of the indices") for text in texts)


def test_findings_count_in_the_configs_unit():
    report, document = written("dropped", missing="drop", groups=["ward"])
    findings = " ".join(text for _, text in passages(document.blocks) if "levels of under" in text)
    assert re.search(r"\d+ of \d+ patients are in levels of under 10 patients", findings)
    assert any("rows are in levels of under 10 rows" in finding.message for finding in report.findings)


def test_reasons_for_undefined_values_use_the_configs_unit():
    report, document = written("plain", threshold=2, gates=["ppv >= 0.5"])
    text = " ".join(text for _, text in passages(document.blocks))
    assert "Model b: no patient was called positive" in text and "undefined, as no patient was called" in text
    assert "no row" not in text
    assert report.models[0].metrics["ppv"].reason == "no row was called positive"


@blank_pictures()
def test_the_glossary_uses_the_configs_nouns(tmp_path):
    reportlib.build(config_of("plain", model_noun="assay", formats=["html"]), tmp_path)
    meanings = " ".join(re.findall(r'id="term-\d+">(.*)</p>', (tmp_path / "index.html").read_text("utf-8")))
    assert "An assay’s net benefit" in meanings and "The share of patients called correctly" in meanings
    assert not re.search(r"\b(model|row|case)s?\b", meanings)
