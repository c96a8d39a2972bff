"""Rows that add up other rows, and would be counted twice."""

import re
from collections.abc import Callable, Sequence

from reportlib.data.names import normalised
from reportlib.errors import InputError, quoted

TOTAL = re.compile(r"(grand |sub ?)?totals?:?")


def refuse_total(row: Sequence[str], others: Sequence[Sequence[str]], place: Callable[[], str]) -> None:
    """A first or last row that sums the others would be counted as one of them."""
    for column, cell in enumerate(row):
        if TOTAL.fullmatch(normalised(cell)) and not any(other[column : column + 1] == [cell] for other in others):
            raise InputError(f"{place()}: this row, {quoted(cell.strip())}, is a sum and not data. Remove it.")
