"""How a delimited file is laid out, and where in it a row stands. Python's csv module does this slow, exact work."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reportlib import limits
from reportlib.data.readers.formats import refuse_orange
from reportlib.data.readers.header import find_header
from reportlib.data.readers.text import TextFile
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, counted, quoted

DELIMITERS = ("\t", ";", ",", "|", " ")
PADDING = re.compile(r'" +(?=[,;|\t\r\n]|$)')  # harmless after a closing quote
NUMBER = re.compile(r"\s*[-+]?[\d.,]+([eE][-+]?\d+)?%?\s*")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: list[str]
    header_line: int  # the line on which the header ends
    body_start: int  # in bytes
    sample: list[list[str]]  # the first rows
    escape: str | None = None  # Spark writes \" for a quote
    lines: int | None = None  # under the header; counted only where quotes could hide some


def find_layout(file: TextFile, request: ReadRequest) -> Layout:
    """The separator and the header row are those that show most of the config's columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    lines = list(islice(io.StringIO(file.head, newline=""), limits.LINES_ABOVE_HEADER + 1))
    longest = max(map(len, lines), default=0)
    limits.enforce(longest, limits.LINE_BYTES, request.name, "bytes in a line", "Is this a table?")
    candidates = []
    for delimiter in [request.delimiter] if request.delimiter else DELIMITERS:
        # Line by line, so that a stray quote in a title cannot swallow the header.
        rows = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
        hits, index = find_header(rows, request.columns)
        records = csv.reader(lines[index:], delimiter=delimiter)
        header = next(records, [])
        end = index + records.line_num
        body = [row for row in islice(records, 50) if not is_blank(row)]
        hits = max(hits, find_header([header], request.columns)[0])
        header = _mended_header(header, body, lines[index : end + 1], delimiter)
        fits = len(header) > 1 and all(len(row) == len(header) for row in body)
        candidates.append(((hits, fits, len(header) > 1 and (hits or delimiter != " ")), delimiter, header, end, body))
    _, delimiter, header, end, body = max(candidates, key=lambda candidate: candidate[0])
    refuse_orange(list(csv.reader(lines[end : end + 2], delimiter=delimiter)), request.name)
    with file.open() as start:
        mark = 3 if start.read(3) == b"\xef\xbb\xbf" else 0
    return Layout(delimiter, header, end, mark + len("".join(lines[:end]).encode()), body)


def _mended_header(header: list[str], body: Sequence[list[str]], lines: Sequence[str], delimiter: str) -> list[str]:
    """Rows may have one more cell than the header (R's row names before, or an empty one after), or one fewer."""
    if header[:1] == ["#"] and delimiter == " ":  # NumPy's comment mark
        return header[1:]
    if not body or any(len(row) != len(header) + 1 for row in body):
        return header
    if not any(row[-1].strip() for row in body):
        return [*header, ""]
    names = [row[0] for row in body]
    numbered = names[0] in ("0", "1") and names == [str(int(names[0]) + n) for n in range(len(body))]
    in_quotes = all(line.startswith('"') for line in lines)
    # An unquoted decimal comma also adds a cell, so with commas only R's quoted row numbers are evidence.
    evident = in_quotes and all(map(str.isdigit, names)) if delimiter == "," else in_quotes or numbered
    return ["", *header] if evident and len(set(names)) == len(body) > 2 else header


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def records(file: TextFile, layout: Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts. Raises at the first malformed one."""
    line = layout.header_line + 1
    try:
        for row, end in _parsed(file, layout):
            if not is_blank(row):
                if len(row) != len(layout.header):
                    raise InputError(_ragged(f"{name}, line {line}", row, layout))
                yield line, row
            line = layout.header_line + end + 1
    except csv.Error as error:
        if "field limit" not in str(error):
            raise InputError(unclosed_quote(name, line)) from None
        limit = f"past the limit of {limits.LINE_BYTES:,} bytes in a line"
        raise InputError(f"{name}, line {line}: {limit}. Is a quote left open here?") from None


def _parsed(file: TextFile, layout: Layout) -> Iterator[tuple[list[str], int]]:
    """Rows with the line on which each ends. Quotes must be strictly right in a row of several lines."""
    dialect: dict[str, Any] = {"delimiter": layout.delimiter, "escapechar": layout.escape}
    pending: list[str] = []

    def lines(text: Iterable[str]) -> Iterator[str]:
        for line in text:
            pending.append(line)
            yield line
        yield "\n"  # shows up a quote that is still open on the last line
        pending.append("")

    with file.open() as binary:
        binary.seek(layout.body_start)
        reader = csv.reader(lines(io.TextIOWrapper(binary, "utf-8", "replace", newline="")), **dialect)
        for row in reader:
            if len(pending) > 1:
                next(csv.reader((PADDING.sub('"', line) for line in pending), strict=True, **dialect))
            pending.clear()
            yield row, reader.line_num


def _ragged(place: str, row: list[str], layout: Layout) -> str:
    if len(row) < len(layout.header):
        advice = f"Column {quoted(layout.header[len(row)])} is absent. Complete the row or remove it."
    else:
        advice = f"Put double quotes around any value that holds {quoted(layout.delimiter)}."
    shown = quoted(layout.delimiter.join(row))
    return (
        f"{place}: the row {shown} has {counted(len(row), 'cell')}, but the header has {len(layout.header)}. {advice}"
    )


def unclosed_quote(name: str, line: int) -> str:
    return (
        f'{name}, line {line}: a quote (") opens here and is not closed where its cell ends, so it would swallow '
        'what follows. Close it, or write a quote inside a quoted cell as "".'
    )


def check_rows(file: TextFile, layout: Layout, name: str) -> None:
    """Raise at a ragged row or a stray quote. Two stray quotes make valid CSV, with whole rows inside one cell."""
    known = {cell for row in layout.sample for cell in enumerate(row) if cell[1].strip()}
    for line, row in records(file, layout, name):
        if "\n" not in (joined := "".join(row)) and "\r" not in joined:
            continue
        first, *rest = (part.split(layout.delimiter) for part in layout.delimiter.join(row).splitlines() or [""])
        numeric = [index for index, cell in enumerate(row) if NUMBER.fullmatch(cell)]
        for inside in (own for own in rest if len(own) == len(row)):
            if numeric and all(NUMBER.fullmatch(inside[index]) for index in numeric):
                raise InputError(unclosed_quote(name, line))
        # With no numbers to go by: every line has a row's cells, and one that the column has elsewhere too.
        if rest and all(len(own) == len(row) and known.intersection(enumerate(own)) for own in (first, *rest)):
            raise InputError(unclosed_quote(name, line))
