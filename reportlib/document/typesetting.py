"""The last step before a writer, where tables and figures get their numbers, and records become text.

Each measure in a table has one number of decimals, and decimal points line up.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Heading, Row, Table
from reportlib.metrics import CALIBRATION_ERRORS
from reportlib.notation import (
    amount,
    amount_decimals,
    decimals_for,
    is_faithful,
    is_plain,
    printing_finely,
    settled,
    texts_with,
    usual_decimals,
)
from reportlib.results.records import COUNTS, Role
from reportlib.stats.estimate import Estimate

DECIMAL = re.compile(r"[<>+−]?[\d,]+(\.\d+)?")
LONGEST_PAD = ".0000000"  # one very long number should not push its whole column aside
MOST_DECIMALS = len(LONGEST_PAD) - 1  # nor lengthen it past these
LARGE = 10  # from here on, a value's digits count for more than its decimals
MOST_DIGITS, FEWEST_DIGITS = 4, 2  # significant ones: of a large value, and of a small one beside it
EXTREME_DECIMALS = 2  # past the usual ones; a probability that needs more is given as <0.001 or >0.999
NEAR_ZERO = ("brier", "log_loss", *CALIBRATION_ERRORS, "net_benefit")  # for which two decimals are too few

LONGEST_NAME = 48  # characters of a key, which becomes part of a file's name

Place = tuple[int, int]  # a row, and a cell in it


def finished(blocks: Sequence[Block]) -> Iterator[Block]:
    """Number the tables and figures, give everything a name of its own that is safe in a path, and typeset."""
    taken = {"supplement"}
    counts = Counter[tuple[str, bool]]()
    for block in blocks:
        if isinstance(block, Heading):
            yield replace(block, anchor=_claim_name(block.text, taken))
        elif isinstance(block, Table | Figure):
            counts[block.kind, block.folded] += 1
            number = f"{'S' if block.folded else ''}{counts[block.kind, block.folded]}"
            key = _claim_name(f"{block.kind} {block.key}", taken).removeprefix(f"{block.kind}-")
            yield replace(typeset(block) if isinstance(block, Table) else block, key=key, number=number)
        else:
            yield block


def _claim_name(text: str, taken: set[str]) -> str:
    """A name of letters, digits and hyphens that is not yet in `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:LONGEST_NAME].strip("-") or "part"
    name, copy = stem, 1
    while name in taken:
        copy += 1
        name = f"{stem}-{copy}"
    taken.add(name)
    return name


def typeset(table: Table) -> Table:
    """The table with a text for each cell that has only its record."""
    return replace(table, rows=_padded(_written(table.rows, table.lists_measures)), foot=_written(table.foot, True))


def _written(rows: Sequence[Sequence[Cell]], lists_measures: bool) -> list[Row]:
    written = [list(row) for row in rows]
    places_by_measure: dict[int, list[Place]] = {}
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell.record and not cell.text:
                places_by_measure.setdefault(row if lists_measures else column, []).append((row, column))
    for places in places_by_measure.values():
        cells = [rows[row][column] for row, column in places]
        for (row, column), cell in zip(places, _written_alike(cells), strict=True):
            written[row][column] = cell
    return written


def _written_alike(cells: Sequence[Cell]) -> list[Cell]:
    records = [cell.record for cell in cells if cell.record]
    if all(record.measure in COUNTS for record in records):
        decimals = amount_decimals([cell.value or 0 for cell in cells])
        return [replace(cell, text=amount(cell.value or 0, decimals)) for cell in cells]
    is_small = any(record.measure in NEAR_ZERO or record.role is Role.DIFFERENCE for record in records)
    with printing_finely() if is_small else nullcontext():
        decimals = _common_decimals(cells)
        return [_with_text(cell, decimals) for cell in cells]


def _estimate_in(cell: Cell) -> Estimate:
    assert cell.record
    return settled(cell.record.estimate, cell.edges)


def _own_decimals(cell: Cell) -> int:
    return decimals_for(_estimate_in(cell), cell.edges, cell.is_signed)


def _common_decimals(cells: Sequence[Cell]) -> int:
    """The most that any cell needs. Beside a large value, as few as the small ones can do with."""
    plain = [cell for cell in cells if cell.value is not None and is_plain(_estimate_in(cell).value or 0)]
    needs = [(cell, _own_decimals(cell)) for cell in plain if not _is_extreme_probability(cell)]
    needs = [(cell, decimals) for cell, decimals in needs if decimals <= MOST_DECIMALS]
    if not needs:
        return usual_decimals()
    common = max(decimals for _, decimals in needs)
    largest = max(abs(cell.value or 0) for cell, _ in needs)
    if largest >= LARGE:
        fewest = [min(decimals, _decimals_at(FEWEST_DIGITS, cell.value or 1)) for cell, decimals in needs]
        common = max(min(common, _decimals_at(MOST_DIGITS, largest)), *fewest)
    while common < MOST_DECIMALS and not all(_can_have(cell, common) for cell, _ in needs):
        common += 1
    return common


def _decimals_at(digits: int, value: float) -> int:
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))


def _can_have(cell: Cell, decimals: int) -> bool:
    return is_faithful(_estimate_in(cell), decimals, cell.edges)


def _is_extreme_probability(cell: Cell) -> bool:
    if not (cell.record and cell.record.measure == "mean_probability") or cell.value is None:
        return False
    return 0 < cell.value < 1 and round(cell.value, usual_decimals() + EXTREME_DECIMALS) in (0, 1)


def _with_text(cell: Cell, decimals: int) -> Cell:
    if _is_extreme_probability(cell):
        step = 10**-decimals
        return replace(cell, text=f">{1 - step:.{decimals}f}" if round(cell.value or 0) else f"<{step:.{decimals}f}")
    if not _can_have(cell, decimals):
        decimals = _own_decimals(cell)
    value, low, high = texts_with(_estimate_in(cell), decimals, cell.is_signed)
    if cell.low is None:
        return replace(cell, text=value)
    return replace(cell, text=value, notes=(f"{low} to {high}", *cell.notes), bounds=(low, high))


def _padded(rows: Sequence[Row]) -> list[Row]:
    """With invisible digits after each number that has fewer decimals than another in its column."""
    longest: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row):
            longest[column] = max(longest.get(column, 0), len(_fraction(cell) or ""))
    return [[_with_pad(cell, longest[column]) for column, cell in enumerate(row)] for row in rows]


def _fraction(cell: Cell) -> str | None:
    """The point and the digits after it: empty for a whole number, and None for what is no number in a column."""
    match = DECIMAL.fullmatch(cell.text) if cell.align == "right" and cell.span == 1 else None
    return None if match is None else match[1] or ""


def _with_pad(cell: Cell, length: int) -> Cell:
    fraction = _fraction(cell)
    if fraction is None or len(fraction) == length:
        return cell
    return replace(cell, pad=LONGEST_PAD[len(fraction) : length])
