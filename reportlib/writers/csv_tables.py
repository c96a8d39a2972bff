"""A table as CSV, for a spreadsheet: each number in a column of its own, and text that stays text."""

import csv
import io
import re
from collections.abc import Sequence

from reportlib.document.blocks import Cell, Table
from reportlib.document.cells import DASH
from reportlib.notation import printable

NUMBER = r"[+−]?(?:0|[1-9]\d{0,2}(?:,\d{3})*)(?:\.\d+)?(?:e[+−]\d+)?"
PLAIN_NUMBER = re.compile(f"({NUMBER})(%?)")
INTERVAL = re.compile(f"({NUMBER}) to ({NUMBER})")
FRACTION = re.compile(rf"(?:(?P<name>[A-Z]+) |.* = )?(?P<above>{NUMBER})/(?P<below>{NUMBER})(?: = {NUMBER})?")
NAMED_NUMBER = re.compile(rf"(?P<name>n|p|SD) (?:= )?(?P<number>(?:[<>] )?{NUMBER})")
THRESHOLD = re.compile(r"(?P<sign>[≥≤]) (?P<number>[−-]?\d+(?:\.\d+)?(?:e[+-]\d+)?)")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or turn into a number, a date, a time or a truth value.
CONVERTED = re.compile(
    r"\s*[=+\-@].*|true|false"
    r"|[\s($€£.]*\d[\d\s.,:/%$€£)eT+-]*(?:[ap]m)?"
    rf"|[\d\s./-]*{MONTH}[\d\s,./-]*\d|\d+[ ./-]?{MONTH}",
    re.IGNORECASE,
)
WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,10}")  # a name such as 12 looks the same as a number, and longer ones do not
DIGITS = 12  # significant ones; the rest are rounding error
MAIN, WORDS = "", "note"  # the parts of a cell that come first and last

Parts = dict[str, str]


def csv_table(table: Table) -> str:
    """The headings and rows and then, after an empty line, the caption and the note."""
    groups, rows = [], []
    group = ""
    for row in (*table.rows, *table.foot):
        if len(row) == 1 and row[0].span > 1:  # the title of the rows under it
            group = row[0].text
        else:
            groups.append(_text(group))
            rows.append([_parts(cell) for cell in _without_spans(row)])
    columns = [["Group", *groups]] if any(groups) else []
    for place, heading in enumerate(_headings(table)):
        columns += _columns(heading, [row[place] if place < len(row) else {} for row in rows])
    file = io.StringIO()
    remarks = [[_text(text)] for text in (table.caption, table.note) if text]
    csv.writer(file).writerows([*zip(*columns, strict=True), [], *remarks])
    return file.getvalue()


def number_in(cell: Cell) -> float | None:
    """The number that a cell stands for, unrounded where the cell knows it. A column of text has none."""
    if cell.value is not None:
        return cell.value
    match = PLAIN_NUMBER.fullmatch(cell.text) if cell.align != "left" else None
    if match is None:
        return None
    return float(_plain(match[1]) + ("e-2" if match[2] else ""))


def _without_spans(row: Sequence[Cell]) -> list[Cell]:
    cells = []
    for cell in row:
        cells += [cell, *[Cell()] * (cell.span - 1)]
    return cells


def _headings(table: Table) -> list[str]:
    """One for each column, with stacked headings joined."""
    rows = [[" ".join((cell.text, *cell.notes)) for cell in row for _ in range(cell.span)] for row in table.head]
    return [": ".join(filter(None, stack)) for stack in zip(*rows, strict=True)]


def _columns(heading: str, cells: Sequence[Parts]) -> list[list[str]]:
    """A column for each part that any of these cells has."""
    names = list(dict.fromkeys(name for parts in cells for name, field in parts.items() if field))
    names.sort(key=lambda name: (name != MAIN, name == WORDS))
    return [[_text(f"{heading} {name}".strip()), *(parts.get(name, "") for parts in cells)] for name in names]


def _parts(cell: Cell) -> Parts:
    if cell.align == "left":
        return {MAIN: _text(cell.text)} | _parts_of_notes(cell.notes)
    parts, lines = {}, list(cell.notes)
    value = number_in(cell)
    if value is not None:
        parts[MAIN] = _number(value)
    if cell.text not in ("", DASH) and not PLAIN_NUMBER.fullmatch(cell.text):
        if value is None and not _numbers_in(cell.text):
            parts[MAIN] = _text(cell.text)  # such as a band's name, or "undefined"
        else:
            lines.insert(0, cell.text)
    if cell.low is not None and cell.high is not None:
        parts |= {"low": _number(cell.low), "high": _number(cell.high)}
        lines = [line for line in lines if not INTERVAL.search(line)]
    return parts | _parts_of_notes(lines)


def _parts_of_notes(lines: Sequence[str]) -> Parts:
    parts: Parts = {}
    words = []
    for line in lines:
        numbers = _numbers_in(line)
        parts |= numbers
        if not numbers:
            words.append(line)
    if words:
        parts[WORDS] = _text("; ".join(words))
    return parts


def _numbers_in(line: str) -> Parts:
    """Those of a line such as "p = 0.03", "≥ 0.5", "0.71 to 0.85" or "1/78"."""
    named = NAMED_NUMBER.fullmatch(line)
    if named:
        return {named["name"]: _plain(named["number"].replace(" ", ""))}
    threshold = THRESHOLD.fullmatch(line)
    if threshold:
        return {MAIN: _plain(threshold["number"]), "sign": threshold["sign"]}
    interval = INTERVAL.fullmatch(line)
    if interval:
        return {"low": _plain(interval[1]), "high": _plain(interval[2])}
    fraction = FRACTION.fullmatch(line)
    if fraction is None:
        return {}
    name = f"{fraction['name']} " if fraction["name"] else ""
    return {f"{name}numerator": _plain(fraction["above"]), f"{name}denominator": _plain(fraction["below"])}


def _number(value: float) -> str:
    return f"{value + 0.0:.{DIGITS}g}"  # adding 0.0 turns −0.0 into 0.0


def _plain(number: str) -> str:
    return number.replace("−", "-").replace(",", "").removeprefix("+")


def _text(text: str) -> str:
    """With an apostrophe in front if a spreadsheet would take it for anything but text."""
    text = printable(text)
    return f"'{text}" if CONVERTED.fullmatch(text) and not WHOLE_NUMBER.fullmatch(text) else text
