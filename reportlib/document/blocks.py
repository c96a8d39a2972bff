"""The few kinds of block that a writer must know. All text in them is plain: writers escape it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from reportlib.figures.charts import Chart

DECIMAL = re.compile(r"[<+−]?[\d,]+(\.\d+)?")


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""


@dataclass(frozen=True)
class Heading:
    kind: ClassVar = "heading"
    text: str
    level: int = 1
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    spans: tuple[Span, ...]
    role: str = ""  # lead, small, quote, or a finding's severity


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar = "bullets"
    items: tuple[tuple["Block", ...], ...]
    ordered: bool = False
    role: str = ""


@dataclass(frozen=True)
class Code:
    kind: ClassVar = "code"
    text: str


@dataclass(frozen=True)
class Cell:
    text: str = ""
    notes: tuple[str, ...] = ()  # smaller lines under the text
    align: str = "left"
    span: int = 1
    tone: str = ""  # right, wrong, strong, failed, code or group
    model: int | None = None  # whose colour to show
    slot: str = ""  # what the threshold explorer may put here
    pad: str = ""  # set invisibly after the text, to line up decimal points


@dataclass(frozen=True)
class Table:
    kind: ClassVar = "table"
    key: str
    caption: str
    head: Sequence[Sequence[Cell]]
    rows: Sequence[Sequence[Cell]]
    foot: Sequence[Sequence[Cell]] = ()
    note: str = ""
    folded: bool = False  # detail that a page shows on request
    number: int = 0

    @property
    def width(self) -> int:
        return sum(cell.span for cell in self.head[-1])


@dataclass(frozen=True)
class Figure:
    kind: ClassVar = "figure"
    key: str
    caption: str
    alt: str
    chart: Chart
    number: int = 0


@dataclass(frozen=True)
class Explorer:
    """Exact counts at other thresholds, for the table before it. Only a page with scripts can show them."""

    kind: ClassVar = "explorer"
    model: int
    data: dict[str, Any] = field(hash=False)


Block = Heading | Paragraph | Bullets | Code | Table | Figure | Explorer


@dataclass(frozen=True)
class Document:
    title: str
    authors: tuple[str, ...]
    date: str
    blocks: tuple[Block, ...]

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, (", ".join(self.authors), self.date)))

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]


def paragraph(*parts: str | Span, role: str = "") -> Paragraph:
    return Paragraph(tuple(Span(part) if isinstance(part, str) else part for part in parts if part), role)


def bold(text: str) -> Span:
    return Span(text, bold=True)


def bullets(items: Sequence[Paragraph], ordered: bool = False, role: str = "") -> Bullets:
    return Bullets(tuple((item,) for item in items), ordered, role)


def finished(blocks: Sequence[Block]) -> Iterator[Block]:
    """Number the tables and figures, give everything a name of its own that is safe in a path, and align."""
    taken: set[str] = set()
    tables = figures = 0

    def unique(text: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:48].strip("-") or "part"
        name = next(name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
        taken.add(name)
        return name

    for block in blocks:
        if isinstance(block, Heading):
            yield replace(block, anchor=unique(block.text))
        elif isinstance(block, Table):
            tables += 1
            key = unique(f"table {block.key}").removeprefix("table-")
            yield replace(block, key=key, number=tables, rows=_aligned(block.rows))
        elif isinstance(block, Figure):
            figures += 1
            yield replace(block, key=unique(f"figure {block.key}").removeprefix("figure-"), number=figures)
        else:
            yield block


def _aligned(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    def fraction(cell: Cell) -> str | None:
        match = DECIMAL.fullmatch(cell.text) if cell.align == "right" and cell.span == 1 else None
        return match and (match[1] or "")

    fractions = [[fraction(cell) for cell in row] for row in rows]
    longest: dict[int, int] = {}
    for row in fractions:
        for column, own in enumerate(row):
            longest[column] = min(max(longest.get(column, 0), len(own or "")), 7)

    def padded(cell: Cell, own: str | None, column: int) -> Cell:
        pad = "" if own is None else ".000000"[len(own) : longest[column]]
        return replace(cell, pad=pad) if pad else cell

    return [list(map(padded, row, own, range(len(row)))) for row, own in zip(rows, fractions, strict=True)]
