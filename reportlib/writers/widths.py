"""Column widths for the paper formats, which cannot scroll. All lengths are in em."""

import math
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reportlib.document.blocks import Cell, Table

NARROW_CHARACTER, CHARACTER, BROAD_CHARACTER = 0.35, 0.5, 0.7  # on average
GAP = 1.0  # between columns
BOLD_SIZE, PLAIN_SIZE, NOTE_SIZE = 1.25, 1.05, 0.92  # with some slack, since widths are estimated
SWATCH = "xx"  # as wide as a model's dot of colour
LONGEST_WORD = 11.0  # a longer one is broken
LONGEST_INTERVAL = 22  # characters; a longer note under a number is prose, and may wrap
LOWEST_CEILING, CEILING_STEP = 7, 0.25


class _Line(NamedTuple):
    column: int
    size: float
    text: str
    is_number: bool  # and so never wraps


def column_widths(table: Table, room: float, stretch: bool = True) -> list[float]:
    """Gaps included. They fit in `room` unless even the narrowest layout needs more."""
    least, most = [GAP] * table.width, [GAP] * table.width
    for column, size, text, is_number in _lines(table):
        whole = _width(text) * size + GAP
        least[column] = max(least[column], whole if is_number else _longest_word(text, size) + GAP)
        most[column] = max(most[column], whole)
    if sum(most) <= room:
        return [width * room / sum(most) for width in most] if stretch else most
    # Lower a common ceiling, so that short columns stay on one line and long ones share the rest.
    ceiling = room
    while True:
        widths = [max(low, min(high, ceiling)) for low, high in zip(least, most, strict=True)]
        if sum(widths) <= room or ceiling <= LOWEST_CEILING:
            return widths
        ceiling -= CEILING_STEP


def lines_of(cell: Cell, width: float) -> int:
    """How many lines a cell takes in a column of this width."""
    lengths = (_width(cell.text), *(_width(note) * NOTE_SIZE for note in cell.notes))
    return sum(math.ceil(length / max(width - GAP, 1)) for length in lengths)


def _lines(table: Table) -> Iterator[_Line]:
    for index, row in enumerate((*table.head, *table.rows, *table.foot)):
        column = 0
        for cell in row:
            if cell.span == 1:
                yield from _lines_in(cell, column, is_head=index < len(table.head))
            column += cell.span


def _lines_in(cell: Cell, column: int, is_head: bool) -> Iterator[_Line]:
    is_number = cell.align == "right" and not is_head
    swatch = "" if cell.model is None else SWATCH
    yield _Line(column, BOLD_SIZE if is_head or cell.tone else PLAIN_SIZE, swatch + cell.text + cell.pad, is_number)
    for note in cell.notes:
        yield _Line(column, NOTE_SIZE, note, is_number and len(note) <= LONGEST_INTERVAL)


def _longest_word(text: str, size: float) -> float:
    return min(max(map(_width, text.split()), default=0) * size, LONGEST_WORD)


def _width(text: str) -> float:
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    if character in " .,":
        return NARROW_CHARACTER
    return BROAD_CHARACTER if character.isupper() or character in "<+−=%mw" else CHARACTER
