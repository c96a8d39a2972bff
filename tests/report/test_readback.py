"""Every table, figure and number in a sentence, read back from the written report. claims.py says how to add one."""

import re

import lxml.html
import pytest
from markdown_it import MarkdownIt

from tests.report.claims import CHECKS, unclaimed
from tests.report.reader.numbers import numbers_in
from tests.report.reader.page import text_of
from tests.report.special_studies import SPECIAL_STUDIES
from tests.report.studies import STUDIES, one_model, three_models
from tests.report.whole_studies import WHOLE_STUDIES

EVERY_STUDY = (*STUDIES, *WHOLE_STUDIES, *SPECIAL_STUDIES)
each_study = pytest.mark.parametrize("describe", EVERY_STUDY, ids=lambda describe: describe.__name__)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.function.__name__)
def test_the_page_shows_the_reference_values(check, built):
    runs = 0
    for describe in EVERY_STUDY:
        study = built(describe)
        for found in check.find(study):
            print(f"Reading {describe.__name__}, in {study.output}")
            check.run(study, found)
            runs += 1
    assert runs, f"no study's report has anything like: {check.pattern}"


@each_study
def test_nothing_on_the_page_goes_unchecked(describe, built):
    left = unclaimed(built(describe))
    assert not left, "Add a check to tests/report/checks/ for:\n" + "\n".join(left)


@each_study
def test_markdown_shows_what_the_page_shows(describe, built):
    study = built(describe)
    text = (study.output / "report.md").read_text("utf-8").replace("<br>", " ")
    markdown = lxml.html.fromstring(MarkdownIt().enable("table").render(text))

    def cells(root):
        return [[text_of(cell) for cell in row if text_of(cell)] for row in root.xpath(".//tbody/tr | .//tfoot/tr")]

    def numbers_in_prose(root):
        parts = root.xpath(".//p | .//li[not(p)] | .//figcaption")
        parts = [part for part in parts if not re.match(r"Note[.,]", text_of(part))]  # for the authors alone
        return sorted(number.text for part in parts for number in numbers_in(text_of(part)))

    assert cells(markdown) == cells(study.page.main)
    assert numbers_in_prose(markdown) == numbers_in_prose(study.page.main)
    pictures = [(study.output / source).read_bytes() for source in markdown.xpath(".//img/@src")]
    assert pictures == [figure.svg for figure in study.page.figures]


@pytest.mark.parametrize("describe", [three_models, one_model])
def test_cross_validated_counts_are_near_the_tuned_ones_but_not_the_same(describe, built):
    model = built(describe).first
    held_out, tuned = model.reported, model.at_threshold
    counts = {cell: getattr(held_out, cell) for cell in ("tp", "fn", "fp", "tn")}
    assert model.stored["cross_validated"]["confusion"] == counts
    assert (held_out.tp, held_out.fp) != (tuned.tp, tuned.fp)
    for key in ("tpr", "fpr"):
        assert tuned[key].low < held_out[key].high and held_out[key].low < tuned[key].high


@pytest.mark.parametrize("column", ["plant", "fold"])
def test_cross_validated_counts_of_the_levels_add_up(column, built):
    model = built(three_models).first
    levels = [level.reported for level in model.levels(column).values()]
    assert sum(level.tp for level in levels) == pytest.approx(model.reported.tp)
    assert sum(level.fp for level in levels) == pytest.approx(model.reported.fp)
