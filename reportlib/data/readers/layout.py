"""How a delimited file is laid out, and where in it a row stands. Python's csv module does this slow, exact work."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from reportlib import limits
from reportlib.data.names import find_header
from reportlib.data.readers.text import TextFile
from reportlib.data.table import Request
from reportlib.errors import InputError, counted, quoted

DELIMITERS = ("\t", ";", ",", "|", " ")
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


def find_layout(file: TextFile, request: Request) -> Layout:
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
        header = _with_unnamed_column(header, body, lines[index : end + 1], delimiter)
        fits = len(header) > 1 and all(len(row) == len(header) for row in body)
        candidates.append(((hits, fits, len(header) > 1 and (hits or delimiter != " ")), delimiter, header, end, body))
    _, delimiter, header, end, body = max(candidates, key=lambda candidate: candidate[0])
    with file.open() as start:
        mark = 3 if start.read(3) == b"\xef\xbb\xbf" else 0
    return Layout(delimiter, header, end, mark + len("".join(lines[:end]).encode()), body)


def _with_unnamed_column(
    header: list[str], body: Sequence[list[str]], lines: Sequence[str], delimiter: str
) -> list[str]:
    """Rows may have one more cell than the header: R's row names before, or an empty one after."""
    if body and all(len(row) == len(header) + 1 for row in body):
        if not any(row[-1].strip() for row in body):
            return [*header, ""]
        # An unquoted decimal comma also adds a cell, so with commas only R's quotes are evidence.
        names = [row[0] for row in body]
        numbered = names[0] in ("0", "1") and names == [str(int(names[0]) + n) for n in range(len(body))]
        in_quotes = all(line.startswith('"') for line in lines) and len(set(names)) == len(body)
        if len(body) > 2 and (in_quotes and numbered if delimiter == "," else in_quotes or numbered):
            return ["", *header]
    return header


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def records(file: TextFile, layout: Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts. Raises at the first malformed one."""
    with file.open() as binary:
        binary.seek(layout.body_start)
        text = io.TextIOWrapper(binary, "utf-8", "replace", newline="")
        # Spaces after a closing quote are harmless, though the strict reader would refuse them.
        padding = re.compile(f'" +(?=[{re.escape(layout.delimiter)}\r\n]|$)')
        lines = text if layout.delimiter == " " else (padding.sub('"', line) if '" ' in line else line for line in text)
        reader = csv.reader(lines, delimiter=layout.delimiter, escapechar=layout.escape, strict=True)
        line = layout.header_line + 1
        try:
            for row in reader:
                if not is_blank(row):
                    if len(row) != len(layout.header):
                        raise InputError(_ragged(f"{name}, line {line}", row, layout))
                    yield line, row
                line = layout.header_line + reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"{name}, line {line}: past the limit of {limits.LINE_BYTES:,} bytes in a line. "
                    "Is a quote left open here?"
                ) from None
            raise InputError(unclosed_quote(name, line)) from None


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
    for line, row in records(file, layout, name):
        if "\n" not in (joined := "".join(row)) and "\r" not in joined:
            continue
        numeric = [index for index, cell in enumerate(row) if NUMBER.fullmatch(cell)]
        for inside in (part.split(layout.delimiter) for part in layout.delimiter.join(row).splitlines()[1:]):
            if len(inside) == len(row) and numeric and all(NUMBER.fullmatch(inside[index]) for index in numeric):
                raise InputError(unclosed_quote(name, line))
