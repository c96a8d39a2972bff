"""The order of a long table's rows by each of its columns, for the page's sort buttons."""

import re
from collections.abc import Sequence

from reportlib.document.blocks import Cell, Table

LEAST_ROWS = 8  # fewer can be compared at a glance

Ranks = list[int | None]


def column_ranks(table: Table) -> list[Ranks]:
    """For each column, each row's rank from the lowest, or None if it has no value. Empty if the table does not sort.

    A row across the whole table is a title. It gets no entry, and the rows under it sort among themselves.
    """
    rows = [row for row in table.rows if len(row) > 1]
    if len(rows) < LEAST_ROWS or not all(_stands_alone(row, table.width) for row in rows):
        return []
    if table.lists_measures or table.keeps_order:
        return []
    if not any(cell.align == "right" for row in rows for cell in row):
        return []  # a table of words is in the order in which it is meant to be read
    return [_ranks(column) for column in zip(*rows, strict=True)]


def _stands_alone(row: Sequence[Cell], width: int) -> bool:
    """Whether the row can move, for having a name of its own."""
    return len(row) == width and bool(row[0].text)


def _ranks(column: Sequence[Cell]) -> Ranks:
    numbers = [cell.value for cell in column]
    if any(number is not None for number in numbers):
        rank_of = {number: rank for rank, number in enumerate(sorted({n for n in numbers if n is not None}))}
        return [None if number is None else rank_of[number] for number in numbers]
    texts = sorted({cell.text for cell in column if cell.text}, key=_natural_key)
    rank_of_text = {text: rank for rank, text in enumerate(texts)}
    return [rank_of_text.get(cell.text) for cell in column]


def _natural_key(text: str) -> tuple[str, str]:
    """Puts epoch2 before epoch10."""
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), text.casefold()), text
