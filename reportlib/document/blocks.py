"""The few kinds of block that a writer must know. All text in them is plain: writers escape it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import ClassVar, NamedTuple

from reportlib.document.vocabulary import VOCABULARIES, Vocabulary
from reportlib.figures.charts import Chart
from reportlib.results.claims import Claim
from reportlib.results.model import ExplorerStops
from reportlib.results.records import SIGNED_ROLES, Record


@dataclass(frozen=True)
class Span:
    """A run of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""  # an address or, after #, a place on the page
    work: str = ""  # the key of the work that it cites, if its text is a number such as [2]
    page_only: bool = False  # advice for the authors, which no file that is handed in has


@dataclass(frozen=True)
class Heading:
    """Level 1 opens a section, and level 2 a part of one. The supplement is a section, whose parts have level 3."""

    kind: ClassVar = "heading"
    text: str
    level: int = 1
    anchor: str = ""
    folded: bool = False  # whether it heads the supplement, or one of the folds in it


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    spans: tuple[Span, ...]
    role: str = ""  # lead, small, quote, or a finding's severity
    records: tuple[Record, ...] = ()  # the estimates that it states
    judged: tuple[type[Claim], ...] = ()  # the kinds of claim that it makes or denies


@dataclass(frozen=True)
class Bullets:
    """A list, each of whose items is a run of blocks."""

    kind: ClassVar = "bullets"
    items: tuple[tuple["Block", ...], ...]
    ordered: bool = False
    role: str = ""  # findings, or breaches of the gates
    start: int = 1  # the first item's number


@dataclass(frozen=True)
class Code:
    """Text that is shown as typed."""

    kind: ClassVar = "code"
    text: str


# Pairs of a column's name and its content. The empty name is that of the cell's own column, and "note" that of words.
Saved = tuple[tuple[str, float | str], ...]


@dataclass(frozen=True)
class Cell:
    text: str = ""
    notes: tuple[str, ...] = ()  # smaller lines under the text
    align: str = "left"
    span: int = 1
    tone: str = ""  # right, wrong, amber, red, strong, code or group
    model: int | None = None  # whose colour to show
    slot: str = ""  # which count or rate of a two-class matrix this is
    pad: str = ""  # set invisibly after the text, to line up decimal points
    record: Record | None = None  # its number. If it has no text yet, `typesetting` writes one
    edges: tuple[float, ...] = ()  # which rounding must not cross
    bounds: tuple[str, str] | None = None  # the interval's ends as printed, which the first note words
    among_signs: bool = False  # whether any estimate in its table has a sign, beside which a dash would mislead
    saved: Saved | None = None  # a saved table's columns for what the text and the notes state, if that is more

    @property
    def value(self) -> float | None:
        return self.record.estimate.value if self.record else None

    @property
    def low(self) -> float | None:
        return self.record.estimate.low if self.record else None

    @property
    def high(self) -> float | None:
        return self.record.estimate.high if self.record else None

    @property
    def is_signed(self) -> bool:
        """Whether it is a difference, which is printed with its sign."""
        return self.record is not None and self.record.role in SIGNED_ROLES


Row = list[Cell]


@dataclass(frozen=True)
class Table:
    """Rows of cells under a caption. `finished` gives it its number, and makes its key unique."""

    kind: ClassVar = "table"
    key: str
    caption: str
    head: Sequence[Sequence[Cell]]
    rows: Sequence[Sequence[Cell]]
    foot: Sequence[Sequence[Cell]] = ()
    note: str = ""
    folded: bool = False  # whether it belongs in the supplement
    number: str = ""  # such as 2, or S2
    across: str = ""  # what the columns' titles are, such as Threshold, if all columns hold one measure
    lists_measures: bool = False  # whether each row is another measure, so that a column's numbers cannot be compared
    keeps_order: bool = False  # whether the order of its rows means something, as a matrix's does

    @property
    def width(self) -> int:
        return sum(cell.span for cell in self.head[-1])

    @property
    def headings(self) -> list[tuple[Cell, ...]]:
        """For each column, the cells of the head that stand over it, from the top."""
        return list(zip(*([cell for cell in row for _ in range(cell.span)] for row in self.head), strict=True))

    @property
    def is_two_class_matrix(self) -> bool:
        """Whether it holds one model's four counts, with their rates under them."""
        return bool(self.foot) and bool(self.foot[0][-1].slot)

    @property
    def cells(self) -> Iterator[Cell]:
        return chain(*self.head, *self.rows, *self.foot)


@dataclass(frozen=True)
class Figure:
    """A chart with its caption and alt text. `finished` gives it its number, and makes its key unique."""

    kind: ClassVar = "figure"
    key: str
    caption: str
    alt: str
    chart: Chart
    number: str = ""
    folded: bool = False  # whether it belongs in the supplement
    records: tuple[Record, ...] = ()  # the estimates that it draws or states
    plots: tuple[str, ...] = ()  # the keys of the kinds of plot in it


@dataclass(frozen=True)
class ExploredModel:
    """A model's exact counts at other thresholds."""

    name: str
    style: int  # the number of its colour
    classes: tuple[str, str]  # the positive, then the negative
    stops: ExplorerStops = field(hash=False)
    sign: str  # how a flagged score compares with the threshold: ≥ or ≤
    levels: tuple[str, ...] = ()  # of an ordinal score


@dataclass(frozen=True)
class Explorer:
    """Lets the reader try other thresholds. Only a page with scripts can show it."""

    kind: ClassVar = "explorer"
    models: tuple[ExploredModel, ...]
    titles: Mapping[str, str] = field(hash=False)  # of the rates, by key
    limits: tuple[float, ...] = ()  # of the gates on rates, which rounding must not cross
    decimals: int | None = None  # as the config's `digits`


Block = Heading | Paragraph | Bullets | Code | Table | Figure | Explorer


class Ranking(NamedTuple):
    """The models from the best down, by which the page lets a reader single out curves."""

    measure: str  # its name; empty unless every model has a value
    models: Sequence[tuple[str, int]]  # each one's name and style


@dataclass(frozen=True)
class Document:
    """All that a writer is given."""

    title: str
    authors: tuple[str, ...]
    date: str
    blocks: tuple[Block, ...]
    model_names: tuple[str, ...] = ()
    words: Vocabulary = VOCABULARIES["general"]  # for the glossary
    ranking: Ranking | None = None
    in_site: bool = False  # whether the folder above holds an index to link back to
    neighbours: Mapping[str, str] = field(default_factory=dict)  # in a site: the address of the releases around it
    methods: tuple[Paragraph, ...] = ()  # for a manuscript, whether or not the blocks have that section

    @property
    def byline(self) -> str:
        """The authors and the date, in one line."""
        return " · ".join(filter(None, (", ".join(self.authors), self.date)))

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]


def paragraph(
    *parts: str | Span, role: str = "", records: Iterable[Record] = (), judged: Iterable[type[Claim]] = ()
) -> Paragraph:
    """From plain texts and styled spans. Empty texts are left out."""
    spans = tuple(Span(part) if isinstance(part, str) else part for part in parts if part)
    return Paragraph(spans, role, tuple(records), tuple(judged))


def bold(text: str) -> Span:
    return Span(text, bold=True)


def bullets(items: Sequence[Paragraph], ordered: bool = False, role: str = "") -> Bullets:
    """A list with one paragraph an item."""
    return Bullets(tuple((item,) for item in items), ordered, role)


def records_of(block: Block) -> Iterator[Record]:
    """The estimates that a block shows."""
    if isinstance(block, Table):
        yield from (cell.record for cell in block.cells if cell.record)
    elif isinstance(block, Paragraph | Figure):
        yield from block.records


def flattened(block: Block) -> Iterator[Block]:
    """The block or, for a list, those in its items."""
    if isinstance(block, Bullets):
        yield from (part for item in block.items for inner in item for part in flattened(inner))
    else:
        yield block


def by_heading(blocks: Iterable[Block]) -> list[tuple[Heading | None, list[Block]]]:
    """Whatever comes before the first section, and then each section or fold with the blocks in it."""
    parts: list[tuple[Heading | None, list[Block]]] = [(None, [])]
    for block in blocks:
        if isinstance(block, Heading) and (block.level == 1 or block.folded):
            parts.append((block, []))
        else:
            parts[-1][1].append(block)
    return parts


def handed_in(blocks: Iterable[Block]) -> Iterator[Block]:
    """Without what only the page has: the explorer, links within it, advice, and whatever that leaves empty."""
    for block in blocks:
        if isinstance(block, Paragraph):
            spans = [replace(span, link="") if span.link.startswith("#") else span for span in block.spans]
            if printed := tuple(span for span in spans if not span.page_only):
                yield replace(block, spans=printed)
        elif isinstance(block, Bullets):
            items = [(item, tuple(handed_in(item))) for item in block.items]
            if kept := tuple(left for item, left in items if left or not item):
                yield replace(block, items=kept)
        elif not isinstance(block, Explorer):
            yield block
