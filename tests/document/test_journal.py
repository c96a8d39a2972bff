"""With clinical words, a report reads as a medical journal's referee expects."""

import re
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from reportlib.document.blocks import Heading
from reportlib.document.context import Context
from reportlib.document.digest import digest
from tests.document.varied import cases, passages, study, text_of, written

OF_TWO_CLASSES = ["plain", "tuned", "cohorts", "runs", "perfect", "indeterminate", "dropped", "counts", "survey"]
OF_MACHINE_LEARNING = re.compile(
    r"recall|precision|fall-out|miss rate|Type I|largest class|positive class|[Cc]onfusion matrix of [A-Z]"
    r"|stored labels|[Uu]nanswered|[Cc]overage|95% interval"
)


@cache
def clinical(name):
    return written(name, preset="clinical", resamples=200)


def texts_of(document, *kinds):
    return [text for kind, text in passages(document.blocks) if kind in kinds]


@pytest.mark.parametrize("name", OF_TWO_CLASSES)
def test_no_words_of_machine_learning(name):
    texts = [text for kind, text in passages(clinical(name)[1].blocks) if kind != "references"]
    assert [text for text in texts if OF_MACHINE_LEARNING.search(text)] == []


@pytest.mark.parametrize("name", OF_TWO_CLASSES)
def test_each_table_spells_out_its_abbreviations(name):
    tables = [table for table in clinical(name)[1].tables if table.key != "checklist"]  # which cites its guidelines
    for table in tables:
        cells = " ".join(text for kind, text in passages([table]) if kind == "cell")
        for short in re.findall(r"\b(?:[A-Z]{2,}|O/E|E90)\b", cells):
            assert re.search(rf"{short}[+−]?(,|:| \(| is) ?\w", table.note), (table.key, short)


def test_the_opening_gives_each_models_rates_with_intervals():
    data = cases()
    for column, text in zip("ab", texts_of(clinical("plain")[1], "lead"), strict=True):
        found = (data[column] >= 0.4)[data["y"] == 1]
        low, high = proportion_confint(found.sum(), len(found), method="wilson")
        assert text.startswith(f"Model {column}. The AUC is {roc_auc_score(data['y'], data[column]):.2f} (")
        assert f"observed-to-expected ratio {data['y'].sum() / data[column].sum():.2f} (" in text
        assert f"At score ≥ 0.4, sensitivity is {found.mean():.2f} ({low:.2f} to {high:.2f}) and" in text


def test_the_opening_gives_ranges_over_the_other_data_sets():
    data = cases().assign(part=np.resize(["A", "B", "C"], len(cases())))
    _, document = written("plain", file=lambda: data, datasets={"part": ["A", "B", "C"]}, words="clinical")
    _, *others = (rows for _, rows in data.groupby("part"))
    low, high = sorted(recall_score(rows["y"], rows["a"] >= 0.4) for rows in others)
    assert f"There, at score ≥ 0.4, sensitivity is {low:.3f} to {high:.3f} and" in texts_of(document, "lead")[0]


def test_advice_follows_the_paper_and_is_in_the_digest_too():
    report, document = clinical("plain")
    warnings = [finding.code for finding in report.findings if finding.severity == "warning"]
    assert "miscalibrated" in warnings
    for blocks in (document.blocks, digest(Context(report._audit, report._plan)).blocks):
        *paper, heading, advice = blocks
        assert isinstance(heading, Heading) and heading.text == "For the authors"
        assert any("recalibrate" in text for _, text in passages([advice]))
        assert not any("recalibrate" in text for _, text in passages(paper))
        assert any("warnings at the end" in text for _, text in passages(paper))


def test_a_serious_finding_stays_in_the_summary():
    _, document = written("plain", words="clinical", direction="lower", score_type="value")
    before_the_table = document.blocks[: document.blocks.index(document.tables[0])]
    assert any("below the 0.5 of guessing" in text for _, text in passages(before_the_table))


def test_the_psi_is_shown_only_on_request():
    assert "PSI" not in " ".join(
        text for _, text in passages(written("cohorts", words="clinical", time=None)[1].blocks)
    )
    _, document = written("cohorts", words="clinical", measures=["auc", "psi"])
    (shift,) = [table for table in document.tables if table.key == "shift"]
    assert shift.head[0][-1].text == "PSI"


@pytest.mark.parametrize(
    ("document", "widened"),
    [
        (lambda: study("cohorts")[1], ["sensitivity and specificity"]),
        (lambda: study("cohorts, standard")[1], []),
        (lambda: study("tuned, standard")[1], ["sensitivity"]),  # which has a margin
    ],
)
def test_a_note_names_only_the_intervals_that_were_widened(document, widened):
    (table,) = [table for table in document().tables if table.key == "comparisons"]
    assert re.findall("intervals for (.*) also span", table.note) == widened


def test_methods_tell_of_no_best_model_where_none_is_named():
    models = [{"name": name, "score": name} for name in "abc"]
    for words, is_named in (("general", True), ("clinical", False)):
        _, document = written("plain", models=models, reference="a", words=words)
        assert ("best model" in text_of(document.methods)) == is_named
        assert sum("highest AUC" in text for _, text in passages(document.blocks)) == is_named
