"""How a delimited file is laid out, and where in it a row stands. Python's csv module does this slow, exact work."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from reportlib import limits
from reportlib.data.arrow import FEW_ROWS
from reportlib.data.names import BLANK_SPELLINGS, normalised
from reportlib.data.readers.formats import refuse_orange
from reportlib.data.readers.header import NUMBER, find_header
from reportlib.data.readers.text import TextFile
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, counted, quoted

DELIMITERS = ("\t", ";", ",", "|", " ")
PADDING = re.compile(r'" +(?=[,;|\t\r\n]|$)')  # harmless after a closing quote
LINE = re.compile(r"[^\r\n]*(\r\n?|\n)|[^\r\n]+")  # with its end; StringIO would first copy megabytes

# Spark writes a quote as \". Arrow and the csv module then take every backslash for an escape, even one that is text.
# The runs that are passed over are matched too, so that a quote is known to open a cell or to close one.
# The groups are atomic, since `(...)*+` matches wrongly before Python 3.11.5. The cap bounds their memory.
BACKSLASHES = re.compile(
    rb'(?P<before>(?>(?:[^"\\]++|"[^"\\]*+"){0,1000}))(?:(?P<quoted>"(?>(?:[^"\\]++|\\.)*)")|(?P<bare>\\"?|"|))',
    re.DOTALL,
)


@dataclass(frozen=True)
class Layout:
    """What must be known of a file before its rows can be read."""

    delimiter: str
    header: list[str]
    header_line: int  # the line on which the header ends
    body_start: int  # in bytes
    sample: list[list[str]]  # the first rows
    above: list[list[str]]  # the titles and comments over the header
    escape: str | None = None  # Spark writes \" for a quote
    lines: int | None = None  # under the header; counted only where quotes could hide some


class DelimiterFit(NamedTuple):
    """How well a separator suits a file. The largest wins."""

    hits: int  # how many of the named columns the header has
    is_rectangular: bool
    splits_header: bool


def find_layout(file: TextFile, request: ReadRequest) -> Layout:
    """The separator and the header row are those that show most of the config's columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    lines = [line[0] for line in islice(LINE.finditer(file.head), limits.LINES_ABOVE_HEADER + 1)]
    longest = max(map(len, lines), default=0)
    limits.enforce(longest, limits.LINE_BYTES, request.name, "bytes in a line", "Is this a table?")
    absent = [delimiter for delimiter in DELIMITERS if delimiter not in file.head]
    worth_trying = [delimiter for delimiter in DELIMITERS if delimiter not in absent[1:]]  # absent ones all read alike
    delimiters = [request.delimiter] if request.delimiter else worth_trying
    candidates = [_layout_with(delimiter, lines, file.text_start, request) for delimiter in delimiters]
    _, layout = max(candidates, key=lambda candidate: candidate[0])
    under_header = lines[layout.header_line : layout.header_line + 2]
    refuse_orange(list(csv.reader(under_header, delimiter=layout.delimiter)), request.name)
    return layout


def _layout_with(delimiter: str, lines: Sequence[str], start: int, request: ReadRequest) -> tuple[DelimiterFit, Layout]:
    # Line by line, so that a stray quote in a title cannot swallow the header.
    rows = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
    hits, index = find_header(rows, request)
    reader = csv.reader(lines[index:], delimiter=delimiter)
    header = next(reader, [])
    header_line = index + reader.line_num
    sample = [row for row in islice(reader, FEW_ROWS) if not is_blank(row)]
    hits = max(hits, find_header([header], request)[0])  # a name may hold a line break
    header = _mended_header(header, sample, lines[index : header_line + 1], delimiter)
    is_split = len(header) > 1
    is_rectangular = is_split and all(len(row) == len(header) for row in sample)
    fit = DelimiterFit(hits, is_rectangular, is_split and (hits > 0 or delimiter != " "))  # spaces split any sentence
    body_start = start + len("".join(lines[:header_line]).encode())
    return fit, Layout(delimiter, header, header_line, body_start, sample, rows[:index])


def _mended_header(header: list[str], body: Sequence[list[str]], lines: Sequence[str], delimiter: str) -> list[str]:
    """Rows may have one more cell than the header (R's row names before, or an empty one after), or one fewer."""
    if header[:1] == ["#"] and delimiter == " ":  # NumPy's comment mark
        return header[1:]
    if not body or any(len(row) != len(header) + 1 for row in body):
        return header
    if not any(row[-1].strip() for row in body):
        return [*header, ""]
    if _are_row_names([row[0] for row in body], lines, delimiter):
        return ["", *header]
    return header


def _are_row_names(cells: list[str], lines: Sequence[str], delimiter: str) -> bool:
    if len(cells) < 3 or len(set(cells)) < len(cells):
        return False
    in_quotes = all(line.startswith('"') for line in lines)
    if delimiter == ",":  # an unquoted decimal comma also adds a cell, so only R's quoted row numbers are evidence
        return in_quotes and all(map(str.isdigit, cells))
    return in_quotes or any(cells == [str(first + row) for row in range(len(cells))] for first in (0, 1))


def is_blank(row: Sequence[str]) -> bool:
    """Whether no cell holds more than spaces."""
    return not "".join(row).strip()


def records(file: TextFile, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts. Raises at the first malformed one."""
    line = layout.header_line + 1
    try:
        for row, end in _parsed(file, layout):
            if not is_blank(row):
                if len(row) != len(layout.header):
                    raise InputError(_ragged(f"{file.name}, line {line}", row, layout))
                yield line, row
            line = layout.header_line + end + 1
    except csv.Error as error:
        if "field limit" not in str(error):
            raise InputError(_unclosed_quote(file.name, line)) from None
        limit = f"past the limit of {limits.LINE_BYTES:,} bytes in a line"
        raise InputError(f"{file.name}, line {line}: {limit}. Is a quote left open here?") from None


def _parsed(file: TextFile, layout: Layout) -> Iterator[tuple[list[str], int]]:
    """Rows with the line on which each ends. Quotes must be strictly right in a row of several lines."""
    read_csv = partial(csv.reader, delimiter=layout.delimiter, escapechar=layout.escape)
    pending: list[str] = []

    def lines(text: Iterable[str]) -> Iterator[str]:
        for line in text:
            pending.append(line)
            yield line
        yield "\n"  # shows up a quote that is still open on the last line
        pending.append("")

    with file.open() as binary:
        binary.seek(layout.body_start)
        reader = read_csv(lines(io.TextIOWrapper(binary, "utf-8", "replace", newline="")))
        for row in reader:
            if len(pending) > 1:
                next(read_csv((PADDING.sub('"', line) for line in pending), strict=True))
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


def _unclosed_quote(name: str, line: int) -> str:
    return (
        f'{name}, line {line}: a quote (") opens here and is not closed where its cell ends, so it would swallow '
        'what follows. Close it, or write a quote inside a quoted cell as "".'
    )


def check_rows(file: TextFile, layout: Layout) -> None:
    """Raise at a ragged row or a stray quote. Two stray quotes make valid CSV, with whole rows inside one cell."""
    known = {(position, cell) for row in layout.sample for position, cell in enumerate(row) if cell.strip()}
    for line, row in records(file, layout):
        text = layout.delimiter.join(row)
        if "\n" in text or "\r" in text:
            lines = [part.split(layout.delimiter) for part in text.splitlines()]
            if _swallows_rows(row, lines, known):
                raise InputError(_unclosed_quote(file.name, line))


def _swallows_rows(row: list[str], lines: list[list[str]], known: set[tuple[int, str]]) -> bool:
    """Whether the lines of one row look like rows themselves."""
    numeric = [position for position, cell in enumerate(row) if NUMBER.fullmatch(cell)]
    opens_as_a_row = len(lines[0]) == len(row) and all(_may_be_a_number(lines[0][position]) for position in numeric)

    def has_the_numbers(cells: list[str]) -> bool:
        return len(cells) == len(row) and all(NUMBER.fullmatch(cells[position]) for position in numeric)

    # The first or the last line alone proves nothing: each has the cells on its side of any text of several lines.
    if numeric and (any(map(has_the_numbers, lines[1:-1])) or (has_the_numbers(lines[-1]) and opens_as_a_row)):
        return True
    # With no numbers to go by: every line has a row's cells, and one that the column has elsewhere too.
    return len(lines) > 1 and all(len(cells) == len(row) and known.intersection(enumerate(cells)) for cells in lines)


def _may_be_a_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or normalised(cell) in BLANK_SPELLINGS


def has_escaped_quote(block: bytes, delimiter: str) -> bool:
    """Whether a backslash escapes a quote. In ordinary CSV, a quote after one ends its cell or is doubled."""
    return re.search(rb'\\" *[^"\r\n ' + re.escape(delimiter.encode()) + b"]", block) is not None


def has_literal_backslash(text: bytes) -> bool:
    """Whether some backslash escapes neither a quote nor another backslash."""
    return b"\\" in text.replace(b"\\\\", b"").replace(b'\\"', b"")


def with_literal_backslashes_doubled(text: bytes) -> bytes:
    return BACKSLASHES.sub(_doubled, text)


def _doubled(match: re.Match[bytes]) -> bytes:
    cell = match["quoted"] or match["bare"]
    # Spark doubles the backslashes in a quoted cell. R does not, which a single one gives away.
    if has_literal_backslash(cell):
        cell = re.sub(rb'(\\\\(?="\Z)|\\")|(\\)', rb"\1\2\2", cell)
    return match["before"] + cell
