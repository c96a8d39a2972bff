"""Column widths for the paper formats, which cannot scroll."""

import math
import unicodedata
from collections.abc import Iterator

from reportlib.document.blocks import Cell, Table

CHARACTER = 0.5  # em, on average
GAP = 1.0  # em between columns
NOTE_SIZE = 0.92
LONGEST_WORD = 11.0  # em; a longer one is broken


def column_widths(table: Table, room: float, stretch: bool = True) -> list[float]:
    """In em, gaps included. They fit in `room` unless even the narrowest layout needs more."""
    least, most = [GAP] * table.width, [GAP] * table.width
    for column, size, text, is_number in _lines(table):
        whole = _width(text) * size + GAP
        word = min(max(map(_width, text.split()), default=0) * size, LONGEST_WORD) + GAP
        least[column] = max(least[column], whole if is_number else word)
        most[column] = max(most[column], whole)
    if sum(most) <= room:
        return [width * room / sum(most) for width in most] if stretch else most
    # Raise a common ceiling, so that short columns stay on one line and long ones share the rest.
    ceiling = room
    while (
        sum(widths := [max(low, min(high, ceiling)) for low, high in zip(least, most, strict=True)]) > room
        and ceiling > 7
    ):
        ceiling -= 0.25
    return widths


def lines_of(cell: Cell, width: float) -> int:
    lengths = (_width(cell.text), *(_width(note) * NOTE_SIZE for note in cell.notes))
    return sum(math.ceil(length / max(width - GAP, 1)) for length in lengths)


def _lines(table: Table) -> Iterator[tuple[int, float, str, bool]]:
    for index, row in enumerate((*table.head, *table.rows, *table.foot)):
        in_head, column = index < len(table.head), 0
        for cell in row:
            if cell.span == 1:
                is_number = cell.align == "right" and not in_head
                swatch = "" if cell.model is None else "xx"
                yield column, 1.25 if in_head or cell.tone else 1.05, swatch + cell.text + cell.pad, is_number
                for note in cell.notes:
                    yield column, NOTE_SIZE, note, is_number and len(note) <= 22
            column += cell.span


def _width(text: str) -> float:
    return sum(
        1 if unicodedata.east_asian_width(own) in "WF" else 0.7 if own.isupper() or own in "<+−=%mw" else CHARACTER
        for own in text
    )
