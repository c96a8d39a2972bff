"""Every cell and picture of Word, LaTeX and PDF, against the HTML page, whose numbers tests/report/ proves.

Paper may turn a table, split it, or round it otherwise. So a cell is found by the words that head it, not by its place.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
import yaml
from PIL import Image, ImageFilter

import reportlib
from tests.golden.studies import STUDIES
from tests.support import ROOT
from tests.writers.written import read_html, read_latex, read_pdf, read_word

READERS = {"docx": read_word, "latex": read_latex, "pdf": read_pdf}
NUMBER = r"[−+]?\d+(?:,\d{3})*(?:\.\d+)?"
THUMBNAIL = (96, 96)
MOST_UNLIKE = 0.25  # fonts and smoothing alone part two renderings of a picture by less


def pillars():
    config = yaml.safe_load((ROOT / "config/pillars.yaml").read_text("utf-8"))
    for entry in (config, config["models"][0]):
        entry["file"] = str(ROOT / "config" / entry["file"])
    return config


CONFIGS = {"pillars": pillars} | STUDIES


@pytest.fixture(scope="module", params=CONFIGS)
def written(request, tmp_path_factory):
    """What each format holds. With the format as a second parameter here, pytest would build a report twice."""
    folder = tmp_path_factory.mktemp(request.param)
    reportlib.build(CONFIGS[request.param]() | {"formats": ["html", *READERS]}, folder)
    return {"html": read_html(folder)} | {name: read(folder) for name, read in READERS.items()}


@pytest.fixture
def page(written):
    return written["html"]


@pytest.fixture(params=READERS)
def paper(request, written):
    return written[request.param]


def words(text):
    """Its numbers, words and signs, in order. An interval reads alike with "to" and with a dash."""
    text = re.sub(r"(?<=[\d%])\s*(–|to)\s*(?=[−+]?\d)", " ", text.lower())
    return re.findall(rf"{NUMBER}|[^\W\d]+|[<>≤≥=±%/×*†‡–]", text)


class Entry(NamedTuple):
    """A cell of a table's body, with the words that head it."""

    words: list
    headings: frozenset


def entries_of(grid):
    """The cells that hold something, besides those that name a row. A row with no name has that of the row above."""
    titles = [[cell.text for cell in row for _ in range(cell.span)] for row in grid.head]
    entries, group, name = [], "", None
    for first, *cells in grid.body:
        if not cells:
            group = first.text
            continue
        name = first if first.text.strip() or name is None else name
        column = first.span
        for cell in cells:
            headings = [group, name.text.removesuffix(name.notes), *(row[column] for row in titles)]
            entry = Entry(words(cell.text), frozenset(words(" ".join(headings))))
            if re.fullmatch(r"\d+% (confidence interval|interval|CI)", titles[-1][column]):
                entries[-1].words.extend(entry.words)  # paper sets it after its value
            else:
                entries.append(entry)
            column += cell.span
    return [entry for entry in entries if entry.words]


def is_same_word(one, other):
    """Two numbers with different decimals must be roundings of one value."""
    if not (re.fullmatch(NUMBER, one) and re.fullmatch(NUMBER, other)):
        return one == other
    units = [10.0 ** -len(number.partition(".")[2]) for number in (one, other)]
    first, second = (float(number.replace("−", "-").replace(",", "")) for number in (one, other))
    return one == other if units[0] == units[1] else abs(first - second) <= sum(units) / 2


def is_same_cell(on_page, on_paper):
    is_as_long = len(on_page.words) == len(on_paper.words)
    is_headed_alike = on_page.headings <= on_paper.headings
    return is_as_long and is_headed_alike and all(map(is_same_word, on_page.words, on_paper.words))


def check_cells(expected, table):
    on_page = entries_of(expected.grids[0])
    on_paper = [entry for grid in table.grids for entry in entries_of(grid)]
    unclaimed = dict(enumerate(on_paper))
    latest = {}  # cells under the same headings must keep their order
    for entry in sorted(on_page, key=lambda entry: -len(entry.headings)):  # "Macro F1" picks before "F1"
        after = latest.get(entry.headings, -1)
        place = next((at for at, other in unclaimed.items() if at > after and is_same_cell(entry, other)), None)
        if place is None and entry.words == ["–"]:
            continue  # a turned table has no row for a measure that does not apply
        assert place is not None, f"Table {table.number} lacks {entry}"
        latest[entry.headings] = place
        del unclaimed[place]
    # A split table repeats the cells that name a row, and a turned one gives the notes under a name cells of their own.
    naming = [set(words(" ".join(cell.text for cell in row[:2]))) for row in expected.grids[0].body]
    for entry in unclaimed.values():
        assert any(set(entry.words) <= name for name in naming), f"Table {table.number} adds {entry}"


def all_words(table):
    return {word for grid in table.grids for row in grid.head + grid.body for cell in row for word in words(cell.text)}


def check_names(expected, table):
    """The cells that head the others, with their small print."""
    [grid] = expected.grids
    present = all_words(table)
    for cell in [*(cell for row in grid.head for cell in row[1:]), *(row[0] for row in grid.body)]:
        assert set(words(cell.text)) <= present, f"Table {table.number} lacks {cell.text}"
    rows = [words(row[0].text) for grid in table.grids for row in grid.body]
    is_turned = not any(words(row[0].text) in rows for row in grid.body if len(row) > 1 and row[0].text)
    if not is_turned:
        remaining = iter(rows)
        assert all(words(row[0].text) in remaining for row in grid.body), f"Table {table.number} renames a row"


def test_every_table_has_the_pages_caption_cells_and_note(page, paper):
    assert page.tables and {table.number for table in paper.tables} == {table.number for table in page.tables}
    for table in paper.tables:
        expected = next(one for one in page.tables if one.number == table.number)
        assert (words(table.caption), words(table.note)) == (words(expected.caption), words(expected.note))
        check_cells(expected, table)
        check_names(expected, table)


def ink(figure):
    """How far each colour is from white, seen from afar."""
    small = figure.pixels.convert("RGB").resize(THUMBNAIL, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(1.5))
    return 255 - np.asarray(small, float).ravel()


def characters(text):
    return Counter("".join(text.split()))


def test_every_figure_has_the_pages_caption_and_picture(page, paper):
    numbers = [figure.number for figure in page.figures]
    assert numbers and sorted(figure.number for figure in paper.figures) == sorted(numbers)
    on_page = [ink(figure) for figure in page.figures]
    for figure in paper.figures:
        place = numbers.index(figure.number)
        expected = page.figures[place]
        assert words(figure.caption) == words(expected.caption)
        unlikeness = 1 - np.corrcoef(ink(figure), on_page)[0, 1:]
        assert unlikeness[place] == min(unlikeness) < MOST_UNLIKE, f"Figure {figure.number} differs"
        if figure.text is not None:
            assert characters(figure.text) == characters(expected.text)
