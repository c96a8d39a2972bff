"""Rows that add up other rows, and would be counted twice. A sum is known by its label and by its numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import cell_text, is_text, plain, to_numpy
from reportlib.data.names import MISSING_LABELS, label_key, normalised
from reportlib.data.numbers import AmbiguousNumberError, parse_numbers
from reportlib.data.table import InputTable
from reportlib.errors import InputError, quoted
from reportlib.stats.arrays import Flags, Floats, Ints

# What spreadsheets, pandas, R and people call a margin, alone or as in "North total" and "All ages".
SUM_WORDS = (
    "grand ?total|sub[ -]?totals?|totals?|all|sums?|overall|margins?|both|combined|"
    "totale|totaal|totalt|gesamt(ergebnis|summe)?|insgesamt|summe|suma|somme|ensemble|итого|всего|合計|合计|总计|総計"
)
SUM_LABEL = re.compile(rf"(?<![^\W_])({SUM_WORDS})(?![^\W_])")
TOTAL = re.compile(r"^\s*(grand )?totals?:?\s*$")
BLANK = ""  # the label that SQL's CUBE gives a margin
EDGE = 50  # rows at each end of a table, among which the label of its one sum must be alone
FOOTER = 3  # a sum may have a mean or a note under it
SHORT_TABLE = 10_000  # up to this many rows, looking through all of them takes no time to speak of
LONG_TABLE = 100_000  # past this, matching cells is slow, and is done only for margins of the whole table
ADVICE = "If {} is an ordinary value, list it under `keep_labels`."

Rows = Mapping[int, Sequence[str]]


def refuse_sums(table: InputTable, unnamed: Mapping[str, pa.ChunkedArray], edges: Rows | None = None) -> None:
    """Stop at a row that sums others. `edges` are the first and last rows with all their cells, by row number."""
    if not table.length or table.request.columns is None:
        return
    for name in sorted(table.request.counts & table.columns.keys()):
        _refuse_margins(table, name, unnamed)
    _refuse_lone_sum(table, edges or _edges_of(table))


def edge_rows(length: int) -> list[int]:
    """The numbers of the rows at the ends of a table."""
    return sorted({*range(min(EDGE, length)), *range(max(length - EDGE, 0), length)})


def sum_word(label: str) -> str | None:
    """The word that makes a label look like a sum's. "North total" and "South total" have the same, "Total" another."""
    text = normalised(label)
    found = SUM_LABEL.search(text)
    if not found:
        return None
    return found[0] if found[0] == text.strip("()[]_*: ") else f"{found[0]} of a part"


# Margins in a table of counts


@dataclass
class _Column:
    name: str
    cells: pa.ChunkedArray
    is_named: bool

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return pc.dictionary_encode(self.cells, null_encoding="encode").combine_chunks()

    @cached_property
    def codes(self) -> Ints:
        return to_numpy(self._encoded.indices)

    def label(self, row: int) -> str:
        return cell_text(self.cells[row].as_py()).strip()

    def rows_by_word(self, ordinary: frozenset[str]) -> dict[str, Flags]:
        """For each word that may mark a sum, the rows whose label has it."""
        if not is_text(self.cells):
            return {BLANK: to_numpy(self.cells.is_null())} if self.cells.null_count else {}
        labels = self._encoded.dictionary
        likely = pc.match_substring_regex(labels, rf"{SUM_WORDS}|^\s*(null|na)?\s*$", ignore_case=True)
        codes_by_word: dict[str, list[int]] = {}
        for code in to_numpy(pc.indices_nonzero(pc.or_kleene(likely, labels.is_null()))).tolist():
            label = cell_text(labels[code].as_py())
            word = BLANK if _is_blank(label) else sum_word(label)
            if word is not None and label_key(label) not in ordinary:
                codes_by_word.setdefault(word, []).append(code)
        return {word: np.isin(self.codes, codes) for word, codes in codes_by_word.items()}


def _refuse_margins(table: InputTable, count_name: str, unnamed: Mapping[str, pa.ChunkedArray]) -> None:
    columns = [_Column(name, cells, True) for name, cells in sorted(table.columns.items()) if name != count_name]
    columns += [_Column(name, plain(cells), False) for name, cells in unnamed.items()]
    columns = [column for column in columns if not pa.types.is_nested(column.cells.type)]
    marks = [(column, column.rows_by_word(table.request.kept(column.name))) for column in columns]
    marks.sort(key=lambda entry: set(entry[1]) == {BLANK})  # a word makes a clearer message than a blank
    for column, marked in marks:
        if not marked:
            continue
        counts = np.nan_to_num(_numbers(table, count_name), posinf=0, neginf=0)
        others = [other for other in columns if other is not column]
        for word, rows in marked.items():
            if any(_is_margin(word, rows, parts, counts, others) for parts in _possible_parts(word, marked)):
                raise InputError(_margin_message(table, column, int(rows.argmax())))


def _possible_parts(word: str, marked: Mapping[str, Flags]) -> Iterator[Flags]:
    """The rows that a margin may add up. Those with another such word may be subtotals, or may be data."""
    yield ~marked[word]
    if len(marked) > 1:
        yield ~np.logical_or.reduce(list(marked.values()))
    if len(marked) > 2:
        yield from (~(marked[word] | rows) for other, rows in marked.items() if other != word)


def _is_margin(word: str, sums: Flags, parts: Flags, counts: Floats, columns: Sequence[_Column]) -> bool:
    if not counts[sums].any() or not parts.any():
        return False
    covers_all = counts[sums].sum() == counts[parts].sum()
    if word == BLANK and not (covers_all and parts.sum() > sums.sum()):  # blanks are common, so more is asked
        return False
    if word != BLANK and _closes_runs(sums, parts, counts):
        return True
    if covers_all and sums.sum() == 1 < parts.sum() and word != BLANK:
        return True
    if counts.size > LONG_TABLE and counts[parts].sum() % counts[sums].sum():
        return False
    # A margin repeats the values of the columns that it is broken down by. In the others, it has blanks or means.
    shared = [column for column in columns if np.isin(column.codes[sums], column.codes[parts]).all()]
    named = [column for column in shared if column.is_named]
    return _adds_up(sums, parts, counts, shared) or _adds_up(sums, parts, counts, named)


def _adds_up(sums: Flags, parts: Flags, counts: Floats, keys: Sequence[_Column]) -> bool:
    """Whether the count of each sum is that of the parts which have the same values in `keys`."""
    cell = np.zeros(counts.size, np.int64)
    for key in keys:
        cell = np.unique(cell * (int(key.codes.max()) + 1) + key.codes, return_inverse=True)[1]
    claimed, found = (np.bincount(cell, counts * rows)[cell[sums]] for rows in (sums, parts))
    if not np.array_equal(claimed, found):
        return False
    # One part to a sum is a copy, as in a table of a single region. Counts that are all alike match by design.
    merges_rows = np.isin(cell[parts], cell[sums]).sum() > sums.sum()
    return bool(merges_rows or np.ptp(claimed)) and bool(np.ptp(counts))


def _closes_runs(sums: Flags, parts: Flags, counts: Floats) -> bool:
    """Whether each sum is that of the rows just above it, or each that of the rows just below, or of all rows."""
    run = np.cumsum(~parts)
    totals, lengths = np.bincount(run, counts * parts), np.bincount(run, parts)
    is_grand_total = counts[sums] == totals.sum()
    for beside in (run[sums] - 1, run[sums]):
        closes = counts[sums] == totals[beside]
        if (closes | is_grand_total).all() and (lengths[beside][closes] > 1).any():
            return True
    return False


def _margin_message(table: InputTable, column: _Column, row: int) -> str:
    label = column.label(row)
    place = table.place(row, column.name)
    if not label:
        return f"{place}: the rows with no label add up the counts of the others, and would count twice. Remove them."
    return (
        f"{place}: the rows marked {quoted(label)} are sums of other rows, and would count twice. Remove them. "
        + ADVICE.format(quoted(label))
    )


# One row that sums up any table


def _edges_of(table: InputTable) -> Rows:
    texts = [column for column in table.columns.values() if is_text(column)]
    rows = edge_rows(table.length)
    last = max(EDGE, table.length - EDGE)
    cells = [column[:EDGE].to_pylist() + column[last:].to_pylist() for column in texts]
    return dict(zip(rows, zip(*cells, strict=True), strict=False))


def _refuse_lone_sum(table: InputTable, edges: Rows) -> None:
    ordinary = set().union(*table.request.named_labels.values())
    for row, label in _lone_labels(table, edges):
        if label_key(label) not in ordinary and _sums_up(table, row):
            raise InputError(
                f"{table.name}, {table.locate(row)}: this row, {quoted(label.strip())}, is a sum and not data. "
                f"Remove it. {ADVICE.format(quoted(label.strip()))}"
            )


def _lone_labels(table: InputTable, edges: Rows) -> Iterator[tuple[int, str]]:
    """The rows with a sum's label that no row near has too: at the ends, or anywhere in a short table's labels."""
    for row in (0, *range(max(table.length - FOOTER, 1), table.length)):
        for position, label in enumerate(edges.get(row, ())):
            if not label or not sum_word(label):
                continue
            if sum(label in cells[position : position + 1] for cells in edges.values()) == 1:
                yield row, label
    for column in table.columns.values():
        if table.length <= SHORT_TABLE and is_text(column):
            totals = pc.match_substring_regex(column, TOTAL.pattern, ignore_case=True)
            if pc.sum(totals).as_py() == 1:
                row = pc.indices_nonzero(totals)[0].as_py()
                yield row, column[row].as_py()


def _sums_up(table: InputTable, row: int) -> bool:
    """Whether a row holds a column's sum; or nothing but blanks, means and the number of rows beside its label."""
    summaries = []
    for name, column in table.columns.items():
        if pa.types.is_nested(column.type):
            summaries.append(not column[row].is_valid)
            continue
        text = table.cell(row, name)
        if sum_word(text):
            continue
        if _is_blank(text):
            summaries.append(True)
            continue
        numbers = _numbers(table, name)
        value = numbers[row]
        if not np.isfinite(value):
            summaries.append(False)
            continue
        # What stands under a sum in the footer is not part of it.
        rest = numbers[:row] if 0 < row >= table.length - FOOTER else np.delete(numbers, row)
        rest = rest[np.isfinite(rest)]
        is_sum = rest.size > 1 and _rounds_to(rest.sum(), value)
        if is_sum and value > rest.max() and rest.size > 2:  # as ids, 1 and 2 make 3
            return True
        is_mean = rest.size > 1 and value % 1 != 0 and _rounds_to(rest.mean(), value)
        summaries.append(is_sum or is_mean or value == table.length - 1 > 1)
    return bool(summaries) and all(summaries)


def _rounds_to(exact: float, written: float) -> bool:
    decimals = len(np.format_float_positional(written).partition(".")[2])
    # Cells that were rounded when they were saved add up to a little more or less than their sum did.
    return bool(abs(exact - written) <= max(0.5 * 10.0**-decimals, 1e-3 * abs(written)))


def _numbers(table: InputTable, name: str) -> Floats:
    """A column as numbers, leaving the table as it is. What is no number is NaN or infinite."""
    column = table.scalars(name)
    if not is_text(column):
        return to_numpy(column.cast(pa.float64(), safe=False))
    try:
        return parse_numbers(column, table.request.decimal, set)
    except AmbiguousNumberError:  # 1,234 in a sum, over smaller numbers
        return parse_numbers(column, ".", set)


def _is_blank(text: str) -> bool:
    return not text.strip() or normalised(text) in MISSING_LABELS
