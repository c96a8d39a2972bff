"""Whatever the study, a report has one set of words and one kind of table, and its Methods tell of what it shows."""

import re

import numpy as np
import pytest

from reportlib.document.blocks import records_of
from reportlib.writers.html_script import column_ranks
from tests.document.varied import BY_SITE, cases, passages, text_of, written


def table_of(document, key):
    return next(table for table in document.tables if table.key == key)


def test_methods_name_no_measure_that_only_equals_one_that_is_shown():
    counts = {"tp": 40, "fn": 10, "fp": 10, "tn": 90}  # so that PPV equals sensitivity, and NPV specificity
    _, document = written("counts", models=[{"name": "Dye", "counts": counts}], sections=["matrices", "methods"])
    methods = text_of(document.methods)
    assert "sensitivity and specificity" in methods and "predictive value" not in methods


@pytest.mark.parametrize("weighted_sites", [["North", "South"], ["South"]])
def test_methods_give_wilsons_method_only_to_the_unweighted(weighted_sites):
    datasets = [
        {"name": site, "where": {"site": site}} | ({"weight": "weight"} if site in weighted_sites else {})
        for site in ("North", "South")
    ]
    _, document = written("plain, standard", datasets=datasets, groups=None, sections=["summary", "methods"])
    methods = text_of(document.methods)
    assert (
        ("Wilson" in methods)
        == ("for proportions without weights or clusters, by Wilson" in methods)
        == (len(weighted_sites) == 1)
    )
    assert re.search(
        r"sensitivity[^;]*, by the percentile bootstrap|other measures, by the|bootstrap.*the measures", methods
    )


def test_methods_call_no_small_level_of_a_weighted_study_unweighted():
    _, document = written("plain, standard", weight="weight", groups=[{"age": [26]}])
    assert "for proportions where the bootstrap falls short" in text_of(document.methods)


@pytest.mark.parametrize("adverse", [None, False])
def test_methods_tell_of_ratios_only_if_some_are_shown(adverse):
    _, document = written("unlabelled", adverse=adverse)
    is_shown = any(cell.text == "Impact ratio" for table in document.tables for cell in table.head[-1])
    assert is_shown == (adverse is not None) == ("ratios" in text_of(document.methods))


@pytest.mark.parametrize("name", ["plain", "several", "labels"])
@pytest.mark.parametrize("changes", [{}, BY_SITE])
def test_without_explain_there_are_no_lessons_or_formulas(name, changes):
    lessons = re.compile(
        r"outranks|Each rate stands|laxer|is calibrated if|read as risks|may still be real|TP/\(|PSI\) is 0"
    )
    sections = ["summary", "roc", "shift", "comparisons", "matrices", "measures", "thresholds", "calibration"]
    for explain in (True, False):
        _, document = written(name, explain=explain, sections=sections, groups=None, checklist=False, **changes)
        assert any(lessons.search(text) for _, text in passages(document.blocks)) == explain


@pytest.mark.parametrize("name", ["plain", "tuned", "cohorts", "runs", "indeterminate"])
def test_machine_learning_says_recall_throughout(name):
    _, document = written(name, preset="ml")
    texts = [text for kind, text in passages(document.blocks) if kind != "references"]
    assert any("Recall" in text for text in texts)
    assert [text for text in texts if "sensitivity" in text.lower()] == []


@pytest.mark.parametrize("words", ["clinical", "credit", "ml"])
@pytest.mark.parametrize("name", ["plain", "cohorts", "indeterminate"])
def test_words_change_no_table_and_no_number(name, words):
    def contents(document):
        tables = [(table.key, [record.estimate for record in records_of(table)]) for table in document.tables]
        numbers = [cell.text for table in document.tables for cell in table.cells if cell.bounds]
        findings = [kind for kind, _ in passages(document.blocks) if kind in ("note", "warning", "findings")]
        return tables, numbers, [figure.key for figure in document.figures], findings

    assert contents(written(name, words=words, digits=2)[1]) == contents(written(name, digits=2)[1])


def test_the_supplement_leaves_no_heading_bare():
    _, document = written("several", **BY_SITE, groups=None, preset="ml", sections=["matrices"])
    headings = [text for kind, text in passages(document.blocks) if kind == "heading"]
    (matrix,) = (table for table in document.tables if table.key.startswith("matrix") and not table.folded)
    assert headings == ["Confusion matrices", headings[1], "Supplement", "Confusion matrices"]
    assert headings[1] in matrix.caption


def test_a_table_with_a_highlighted_cell_sorts():
    data = cases().assign(ward=np.arange(len(cases())) % 9)
    _, document = written("plain", file=lambda: data, groups=["ward"], gates=["group.auc >= 0.99"])
    table = table_of(document, "groups-ward")
    assert any(cell.tone == "wrong" for cell in table.cells)
    assert len(column_ranks(table)) == table.width


def test_thresholds_sort_as_numbers():
    cuts = [-20, -3, 0.25, 0.5, 2, 9.75, 10, 100]
    model = {"name": "Marker", "score": "marker", "threshold": 2, "operating_points": cuts}
    _, document = written("plain", file=lambda: cases().assign(marker=200 * cases()["a"] - 50), models=[model])
    table = table_of(document, "operating-points")
    by_rank = sorted(zip(column_ranks(table)[0], table.rows, strict=True), key=lambda pair: pair[0])
    assert [row[0].text for _, row in by_rank] == [f"≥ {cut}" for cut in cuts]
