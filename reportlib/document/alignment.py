"""Like values in a table have one number of decimals, and a column's decimal points line up."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from reportlib.document.blocks import Cell, Row, Table
from reportlib.notation import (
    USUAL_DECIMALS,
    amount,
    amount_decimals,
    is_faithful,
    is_plain,
    printing_with,
    settled,
    texts_with,
    usual_decimals,
)
from reportlib.stats.estimate import Estimate

DECIMAL = re.compile(r"[<>+−]?[\d,]+(\.\d+)?")
LONGEST_PAD = ".0000000"  # one very long number should not push its whole column aside
MOST_DECIMALS = len(LONGEST_PAD) - 1  # nor lengthen it past these
MOST_ADDED = 2  # decimals that others gain for the sake of a bare share, or of another measure
LARGE = 10  # from here on, a value's digits count for more than its decimals
MOST_DIGITS, FEWEST_DIGITS = 4, 2  # significant ones: of a large value, and of a small one beside it

Measure = Sequence[Cell]  # the cells of a column or, where a table lists measures, of a row


def aligned(table: Table) -> list[Row]:
    """Its rows, with each measure rounded alike and other numbers padded."""
    if table.lists_measures:
        return _with_padding(_rounded_together(table.rows))
    return _with_padding(_as_rows(map(rounded_alike, _columns(table.rows)), table.rows))


def rounded_for_turning(table: Table) -> Table:
    """An aligned table whose columns are about to become rows."""
    columns = _columns(table.rows)
    with printing_with(USUAL_DECIMALS):  # any number will do: the cells already keep to the config's `digits`
        if table.across:
            decimals = _decimals_for(list(chain(*columns)))
            columns = [_all_with(column, decimals) for column in columns]
        else:
            columns = _rounded_together(columns)
    return replace(table, rows=_as_rows(columns, table.rows))


def _as_rows(columns: Iterable[Row], like: Sequence[Sequence[Cell]]) -> list[Row]:
    remaining = list(map(iter, columns))
    return [[next(column) for column in remaining[: len(row)]] for row in like]


def _columns(rows: Sequence[Sequence[Cell]]) -> list[Row]:
    """A column is shorter by the rows that do not reach it."""
    width = max(map(len, rows), default=0)
    return [[row[column] for row in rows if column < len(row)] for column in range(width)]


def rounded_alike(cells: Measure) -> Row:
    """One measure's cells, with one number of decimals."""
    masses = [cell.value for cell in cells if cell.form == "count" and cell.value is not None]
    if not masses:
        return _all_with(cells, _decimals_for(cells))
    decimals = amount_decimals(masses)
    if not decimals:
        return list(cells)
    return [replace(cell, text=amount(cell.value or 0, decimals)) if cell.form == "count" else cell for cell in cells]


def _rounded_together(measures: Sequence[Measure]) -> list[Row]:
    """Measures that share columns, as in a transposed table.

    Shares and differences get one number of decimals. So does any other measure, unless it needs more or is large:
    one slope with a bound of 0.9996 should not lengthen every sensitivity.
    """
    estimates = filter(None, map(_estimates, measures))
    needs = [_decimals_for(cells) for cells in estimates if all(map(_is_share_or_difference, cells))]
    shared = max((need for need in needs if need <= usual_decimals() + MOST_ADDED), default=0)
    return [
        _all_with(cells, _decimals_for(cells, shared)) if _estimates(cells) else rounded_alike(cells)
        for cells in measures
    ]


def _is_share_or_difference(cell: Cell) -> bool:
    return cell.form == "difference" or all(0 <= (number or 0) <= 1 for number in (cell.value, cell.low, cell.high))


def _estimates(cells: Measure) -> list[Cell]:
    return [cell for cell in cells if _printed_decimals(cell) is not None]


def _estimate_in(cell: Cell) -> Estimate:
    return settled(Estimate(cell.value, cell.low, cell.high), cell.edges)


def _printed_decimals(cell: Cell) -> int | None:
    """Those of an estimate, unless it has an exponent."""
    if cell.form == "count" or (cell.value is None and not cell.bounds):
        return None
    printed = DECIMAL.match(cell.text)
    if printed is None or cell.text.startswith("e", printed.end()):
        return None
    return len((printed[1] or ".")[1:])


def _decimals_for(cells: Measure, least: int = 0) -> int:
    """The most that any cell has. Beside a large value, as few as the small ones can do with."""
    printed = [(cell, _printed_decimals(cell) or 0) for cell in _estimates(cells) if not _is_extreme_share(cell)]
    printed = [(cell, decimals) for cell, decimals in printed if decimals <= MOST_DECIMALS]
    if not printed:
        return max(least, usual_decimals())
    common = max(least, *(decimals for _, decimals in printed))
    largest = max(abs(cell.value or 0) for cell, _ in printed)
    if largest >= LARGE:
        fewest = [min(decimals, _decimals_at(FEWEST_DIGITS, cell.value or 1)) for cell, decimals in printed]
        common = max(min(common, _decimals_at(MOST_DIGITS, largest)), *fewest)
    while common < MOST_DECIMALS and not all(_can_have(cell, common) for cell, _ in printed):
        common += 1
    return common


def _decimals_at(digits: int, value: float) -> int:
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))


def _can_have(cell: Cell, decimals: int) -> bool:
    return decimals == _printed_decimals(cell) or is_faithful(_estimate_in(cell), decimals, cell.edges)


def _is_extreme_share(cell: Cell) -> bool:
    """Whether it is so near 0 or 1 that <0.001 or >0.999 says enough, as of a mean probability."""
    if cell.form != "share" or cell.value is None or not 0 < cell.value < 1:
        return False
    return not is_plain(cell.value) or round(cell.value, usual_decimals() + MOST_ADDED) in (0, 1)


def _all_with(cells: Measure, decimals: int) -> Row:
    return [_with_decimals(cell, decimals) for cell in cells]


def _with_decimals(cell: Cell, decimals: int) -> Cell:
    if _is_extreme_share(cell):
        step = 10**-decimals
        return replace(cell, text=f">{1 - step:.{decimals}f}" if round(cell.value or 0) else f"<{step:.{decimals}f}")
    printed = DECIMAL.match(cell.text)
    if printed is None or _printed_decimals(cell) in (None, decimals) or not _can_have(cell, decimals):
        return cell
    value, low, high = texts_with(_estimate_in(cell), decimals, signed=cell.form == "difference")
    if cell.value is not None:
        cell = replace(cell, text=value + cell.text[printed.end() :])
    if cell.bounds is None:
        return cell
    before, after = " to ".join(cell.bounds), f"{low} to {high}"
    notes = tuple(note.replace(before, after) for note in cell.notes)
    return replace(cell, text=cell.text.replace(before, after), notes=notes, bounds=(low, high))


def _with_padding(rows: Sequence[Sequence[Cell]]) -> list[Row]:
    longest: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row):
            longest[column] = max(longest.get(column, 0), len(_decimals(cell) or ""))
    return [[_padded(cell, longest[column]) for column, cell in enumerate(row)] for row in rows]


def _decimals(cell: Cell) -> str | None:
    """The point and the digits after it: empty for a whole number, and None for what is no number in a column."""
    if cell.align != "right" or cell.span != 1:
        return None
    match = DECIMAL.fullmatch(cell.text)
    if match is None:
        return None
    return match[1] or ""


def _padded(cell: Cell, length: int) -> Cell:
    decimals = _decimals(cell)
    if decimals is None or len(decimals) == length:
        return cell
    return replace(cell, pad=LONGEST_PAD[len(decimals) : length])
