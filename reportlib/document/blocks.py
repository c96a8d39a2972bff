"""The few kinds of block that a writer must know. All text in them is plain: writers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from reportlib.document.nouns import MODEL, ROW, Noun
from reportlib.figures.charts import Chart
from reportlib.results.model import ExplorerStops


@dataclass(frozen=True)
class Span:
    """A run of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""
    work: str = ""  # the key of the work that it cites, if its text is a number such as [2]
    table: int = 0  # the number of the table that it points to, which a page makes a link


@dataclass(frozen=True)
class Heading:
    """Level 1 opens a section, and level 2 a part of one."""

    kind: ClassVar = "heading"
    text: str
    level: int = 1
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    kind: ClassVar = "paragraph"
    spans: tuple[Span, ...]
    role: str = ""  # lead, small, quote, or a finding's severity


@dataclass(frozen=True)
class Bullets:
    """A list, each of whose items is a run of blocks."""

    kind: ClassVar = "bullets"
    items: tuple[tuple["Block", ...], ...]
    ordered: bool = False
    role: str = ""
    start: int = 1  # the first item's number


@dataclass(frozen=True)
class Code:
    """Text that is shown as typed."""

    kind: ClassVar = "code"
    text: str


@dataclass(frozen=True)
class Cell:
    """One cell of a table."""

    text: str = ""
    notes: tuple[str, ...] = ()  # smaller lines under the text
    align: str = "left"
    span: int = 1
    tone: str = ""  # right, wrong, strong, failed, code or group
    model: int | None = None  # whose colour to show
    slot: str = ""  # which count or rate of a two-class matrix this is
    pad: str = ""  # set invisibly after the text, to line up decimal points
    # An estimate's numbers, unrounded. A cell in a column of intervals has the bounds alone.
    value: float | None = None
    low: float | None = None
    high: float | None = None
    measure: str = ""  # its key, if it is one of a model's measures
    # The interval's ends as printed. The first note words them or, in a cell with no value, the text does.
    bounds: tuple[str, str] | None = None
    among_signs: bool = False  # whether any estimate in its table has a sign, beside which a dash would mislead
    edges: tuple[float, ...] = ()  # which rounding must not cross
    form: str = ""  # difference, which has a sign; count; or share, which may be given as <0.001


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
    folded: bool = False  # detail that a page shows on request
    number: int = 0
    across: str = ""  # what the columns' titles are, such as Threshold, if all columns hold one measure

    @property
    def width(self) -> int:
        """The number of columns."""
        return sum(cell.span for cell in self.head[-1])

    @property
    def is_two_class_matrix(self) -> bool:
        """Whether it holds one model's four counts, with their rates under them."""
        return bool(self.foot) and bool(self.foot[0][-1].slot)

    @property
    def lists_measures(self) -> bool:
        """Whether each row is another measure, so that a column's numbers cannot be compared."""
        return self.head[-1][0].text == "Measure"


@dataclass(frozen=True)
class Figure:
    """A chart with its caption and alt text. `finished` gives it its number, and makes its key unique."""

    kind: ClassVar = "figure"
    key: str
    caption: str
    alt: str
    chart: Chart
    number: int = 0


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
    limits: tuple[float, ...] = ()  # of the gates on rates, which rounding must not cross
    decimals: int | None = None  # as the config's `digits`


Block = Heading | Paragraph | Bullets | Code | Table | Figure | Explorer


@dataclass(frozen=True)
class Document:
    """All that a writer is given."""

    title: str
    authors: tuple[str, ...]
    date: str
    blocks: tuple[Block, ...]
    model_names: tuple[str, ...] = ()
    nouns: tuple[Noun, Noun] = (MODEL, ROW)  # for the glossary
    in_site: bool = False  # whether the folder above holds an index to link back to
    methods: tuple[Paragraph, ...] = ()  # for a manuscript, whether or not the blocks have that section

    @property
    def byline(self) -> str:
        """The authors and the date, in one line."""
        return " · ".join(filter(None, (", ".join(self.authors), self.date)))

    @property
    def tables(self) -> list[Table]:
        """The tables, in order."""
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        """The figures, in order."""
        return [block for block in self.blocks if isinstance(block, Figure)]


def paragraph(*parts: str | Span, role: str = "") -> Paragraph:
    """From plain texts and styled spans. Empty texts are left out."""
    return Paragraph(tuple(Span(part) if isinstance(part, str) else part for part in parts if part), role)


def bold(text: str) -> Span:
    """The text in bold."""
    return Span(text, bold=True)


def bullets(items: Sequence[Paragraph], ordered: bool = False, role: str = "") -> Bullets:
    """A list with one paragraph an item."""
    return Bullets(tuple((item,) for item in items), ordered, role)
