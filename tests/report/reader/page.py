"""index.html as a reader meets it: tables by row and column name, figures, and passages of prose."""

import base64
from dataclasses import dataclass
from functools import cached_property

import lxml.html

from tests.report.reader.drawing import Drawing
from tests.report.reader.numbers import numbers_in


def text_of(element):
    return " ".join(element.text_content().replace("\u2060", "").split())


class Cell:
    """A table's cell. It remembers whether its numbers were read, so that none goes unchecked."""

    def __init__(self, element):
        self.text = text_of(element)
        small_print = " ".join(text_of(note) for note in element.iter("small"))
        self.headline = self.text.removesuffix(small_print).strip()
        self.is_bold = "strong" in element.classes
        self.is_wrong = "wrong" in element.classes
        self.was_read = False

    @property
    def numbers(self):
        self.was_read = True
        return numbers_in(self.text)

    @property
    def number(self):
        (only,) = self.numbers
        return only


@dataclass
class Row:
    """`name` is the first cell's or, if that is blank, the one above. `under` is the subheading it stands under."""

    name: str
    under: str | None
    cells: dict

    def __getitem__(self, column):
        return self.cells[column]


class Table:
    """Where headings are stacked, a column's name joins them: "AUC: p"."""

    def __init__(self, element):
        self.id = element.get("id").removeprefix("table-")
        self.caption = text_of(element[0])
        headings = [_spread(row) for row in element.findall(".//thead/tr")]
        self.columns = [": ".join(filter(None, stack)) for stack in zip(*headings, strict=True)]
        self.rows = list(self._rows(element.findall(".//tbody/tr")))
        self.foot = list(self._rows(element.findall(".//tfoot/tr")))

    def _rows(self, elements):
        name = under = None
        for element in elements:
            cells = [Cell(cell) for cell in element]
            if len(cells) == 1:
                under = cells[0].text
                continue
            name = cells[0].headline or name
            yield Row(name, under, dict(zip(self.columns, cells, strict=True)))

    def names(self, under=None):
        return [row.name for row in self.rows if row.under == under]

    def unread(self):
        """The cells with a number that no check has looked at."""
        return [
            f"{row.name} / {column}: {cell.text}"
            for row in self.rows + self.foot
            for column, cell in row.cells.items()
            if numbers_in(cell.text) and not cell.was_read
        ]


def _spread(row):
    """A row of headings, each repeated over the columns that it spans."""
    return [text_of(cell) for cell in row for _ in range(int(cell.get("colspan", 1)))]


class Figure:
    def __init__(self, element):
        self.id = element.get("id").removeprefix("figure-")
        self.caption = text_of(element.find("figcaption"))
        self.svg = base64.b64decode(element.find(".//img").get("src").partition(",")[2])

    @cached_property
    def drawing(self):
        return Drawing(self.svg)


@dataclass
class Passage:
    """A paragraph, caption, note, column heading or alt text, with the caption of the table or figure it is in."""

    text: str
    caption: str


class Page:
    def __init__(self, html):
        self.main = lxml.html.fromstring(html).find(".//main")
        self.tables = [Table(element) for element in self.main.xpath(".//*[starts-with(@id, 'table-')]")]
        self.figures = [Figure(element) for element in self.main.xpath(".//*[starts-with(@id, 'figure-')]")]
        self.passages = list(self._passages())

    def _passages(self):
        for element in self.main.xpath(".//p | .//li[not(p)] | .//figcaption | .//summary | .//thead//th | .//img"):
            if element.xpath("ancestor::ol[@class='references']"):
                continue
            captions = element.xpath("ancestor::*/figcaption | ancestor::*/summary")
            yield Passage(element.get("alt") or text_of(element), " ".join(map(text_of, captions)))
