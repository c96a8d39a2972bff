"""How a page sets out its blocks: which may stand side by side, and the tiles of a figure that a narrow screen stacks.

The style sheet decides whether the window has room. A tile is a window on the one picture, which is stored once.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from reportlib.document.blocks import Block, Bullets, Explorer, Figure, Heading, Table, by_heading
from reportlib.figures.charts import Overview
from reportlib.figures.rendered import View
from reportlib.writers.assets import Assets

MOST_COLUMNS_BESIDE = 7  # of a table that stands beside a narrow figure

PIXELS_PER_POINT = 1.6  # makes a figure's 8-point text about as large as a table's
PIXELS_PER_POINT_IN_TILES = 1.4  # two of the overview's panels then fit across a phone
WIDEST_TILE = 354  # pixels, on a phone


@dataclass
class Band:
    """A stretch of the page, across its whole width.

    | Kind | Holds |
    |---|---|
    | text | Paragraphs and lists |
    | beside | Text, with its figures to the right. Small tables that follow go under the text |
    | abreast | Tables and figures, as many in a row as fit |
    | matrices | Two-class matrices, each under its heading |
    """

    kind: str
    before: list[Block] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)  # only beside text, as is `after`
    after: list[Block] = field(default_factory=list)


@dataclass
class Section:
    """What stands under one main heading, in one fold of the supplement, or before them all."""

    heading: Heading | None
    bands: list[Band]


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    return [Section(heading, _bands_of(inside)) for heading, inside in by_heading(blocks) if heading or inside]


def _bands_of(blocks: Sequence[Block]) -> list[Band]:
    bands: list[Band] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if bands and _set_beside(bands[-1], block):
            continue
        kind = _kind_of(block, following)
        if not bands or bands[-1].kind != kind:
            bands.append(Band(kind))
        bands[-1].before.append(block)
    return [part for band in bands for part in _with_breaches_above(band)]


def _with_breaches_above(band: Band) -> Iterator[Band]:
    """A list of failed gates takes the page's width. Beside a wide figure it would run far down a narrow column."""
    ends = [end for end, one in enumerate(band.before[:-1], 1) if isinstance(one, Bullets) and one.role == "breaches"]
    if ends and band.figures and band.figures[0].chart.wide:
        yield Band("text", band.before[: ends[0]])
        band = replace(band, before=band.before[ends[0] :])
    yield band


def _kind_of(block: Block, following: Block | None) -> str:
    table = following if isinstance(block, Heading) else block
    if isinstance(table, Table) and table.is_two_class_matrix:
        return "matrices"
    return "abreast" if isinstance(block, Table | Figure | Explorer) else "text"


def _set_beside(band: Band, block: Block) -> bool:
    """Add the block to a band of text with figures, if it belongs there."""
    if band.kind not in ("text", "beside") or isinstance(band.before[-1], Heading):
        return False
    has_one_narrow_figure = len(band.figures) == 1 and not band.figures[0].chart.wide
    if isinstance(block, Figure):
        makes_a_pair = has_one_narrow_figure and not block.chart.wide and not band.after
        stacks = block.chart.wide and all(figure.chart.wide for figure in band.figures)
        if _is_strip(block) or (band.figures and not (makes_a_pair or stacks)):
            return False
        band.kind = "beside"
        band.figures.append(block)
        return True
    is_small = isinstance(block, Table) and block.width <= MOST_COLUMNS_BESIDE
    if has_one_narrow_figure and (is_small or isinstance(block, Explorer)):
        band.after.append(block)
        return True
    return False


def _is_strip(figure: Figure) -> bool:
    """One row of panels is low, and needs the page's whole width."""
    return isinstance(figure.chart, Overview) and len(figure.chart.rows) == 1


class Tile(NamedTuple):
    """Views side by side, each with the place at which it starts."""

    views: Sequence[tuple[float, View]]
    box: View
    width: int  # in pixels


class Picture(NamedTuple):
    """What templates/html/picture.html.j2 reads."""

    source: str
    box: View
    width: int  # in pixels, as is the height
    height: int
    tiles: Sequence[Tile]
    legend_tiles: Sequence[Tile]
    roc_square: View | None  # as shares of the picture's width and height


def picture_of(assets: Assets, figure: Figure) -> Picture:
    """A figure as the page shows it."""
    drawn = assets.picture(figure, "svg")
    box = drawn.whole
    return Picture(
        source=f"data:image/svg+xml;base64,{b64encode(drawn.content).decode()}",
        box=box,
        width=round(box.width * PIXELS_PER_POINT),
        height=round(box.height * PIXELS_PER_POINT),
        tiles=list(_tiles(drawn.tiles)),
        legend_tiles=list(_tiles([[view] for view in drawn.legend_tiles])),
        roc_square=_as_shares(drawn.roc_square, box) if drawn.roc_square else None,
    )


def _as_shares(part: View, whole: View) -> View:
    return View(part.x / whole.width, part.y / whole.height, part.width / whole.width, part.height / whole.height)


def _tiles(parts: Sequence[Sequence[View]]) -> Iterator[Tile]:
    """Tiles that are all on one scale, even where the widest has to shrink."""
    widest = max((sum(view.width for view in views) for views in parts), default=1)
    pixels_per_point = min(PIXELS_PER_POINT_IN_TILES, WIDEST_TILE / widest)
    for views in parts:
        *starts, width = accumulate((view.width for view in views), initial=0.0)
        placed = [(round(start, 2), view) for start, view in zip(starts, views, strict=True)]
        yield Tile(placed, View(0, 0, width, views[0].height), round(width * pixels_per_point))
