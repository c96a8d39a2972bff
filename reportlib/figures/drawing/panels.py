"""Titled panels in a grid, with one legend: small multiples of one plot, and the overview of several."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import matplotlib.legend
from matplotlib.axes import Axes

from reportlib.figures.charts import Axis, Distributions, Facet, Lines, Overview, Panels
from reportlib.figures.drawing import distributions, lines
from reportlib.figures.drawing.fonts import LINE, POINTS, text_height, text_width, wrapped
from reportlib.figures.drawing.layout import PAGE, Box, Entry, Legend, Sheet, Tile, box_of
from reportlib.figures.drawing.style import look_of

MOST_ACROSS = 4
GAP = 0.2  # between panels that share their axes
RIGHT = 0.12  # room for half of the last tick's label
SEAM = 0.05  # left of a panel, between its ticks and their labels
UNDER_TITLE = 0.08
WIDEST_KEY = 3.6  # of the words in a legend that say which way histograms are drawn

OVERVIEW_SIZE = 6.8  # points; journals ask for 6 or more
WIDEST_CELL = 2.3  # keeps a row of one or two panels low
CELL_LEFT, CELL_RIGHT, CELL_BELOW = 0.43, 0.09, 0.36  # at least, around a panel's square
CELL_PADDING = 0.03
LETTER_SIZE, LETTER_WIDTH = 9, 0.17
BESIDE_GAP = 0.2  # between the panels and a legend to their right


def small_multiples(chart: Panels) -> Sheet:
    """A sheet a page wide, with the legend and the histograms' key underneath."""
    left, shared = _left_margin(chart), _shared_axes(chart)
    legend = Legend(_legend_entries(chart), PAGE - left)
    boxes, height = _grid(chart)
    sheet = Sheet(PAGE, height + legend.height)
    for place, (facet, box) in enumerate(zip(chart.facets, boxes, strict=True)):
        box = box._replace(bottom=box.bottom + height + legend.height)
        if isinstance(facet.chart, Distributions):
            axes = distributions.draw(facet.chart, sheet, box)
        else:
            axes = sheet.place_axes(box)
            x, y = shared or (facet.chart.x, facet.chart.y)
            lines.draw(replace(facet.chart, x=_fitted(x, box.width), y=_fitted(y, box.height)), axes)
        if shared and place % _columns(chart) > 0:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
        axes.set_title(_title(facet, box.width), loc="left", pad=UNDER_TITLE * POINTS, size="medium", weight="bold")
        _draw_notes(facet, axes, size=7)
        sheet.tiles.append(_tile(facet, box, left, is_shared=shared is not None))
    sheet.legend_tiles += legend.draw(sheet, left, legend.height)
    return sheet


def _tile(facet: Facet, box: Box, left: float, is_shared: bool) -> Tile:
    """A panel with its title and its axes' words. Those of a shared y axis are at the start of its row."""
    below, above = _room_below(facet, box.width), text_height(_title(facet, box.width)) + UNDER_TITLE
    whole = Box(box.left - left, box.bottom - below, left + box.width + RIGHT, below + box.height + above)
    if not is_shared:
        return [whole]
    return [whole.between(0, left - SEAM), whole.between(box.left - SEAM, whole.right)]


def _columns(chart: Panels) -> int:
    """As few rows as fit, about equally full. Panels that each have a y axis need more room."""
    rows = ceil(len(chart.facets) / (MOST_ACROSS if chart.shares_axes else MOST_ACROSS - 1))
    return max(ceil(len(chart.facets) / rows), 2)


def _left_margin(chart: Panels) -> float:
    """The room for the widest y axis. Its label is taken to need two lines if it would on the narrowest panel."""
    shared = _shared_axes(chart)
    y_axes = [shared[1]] if shared else [facet.chart.y for facet in chart.facets if isinstance(facet.chart, Lines)]
    if not y_axes:
        return distributions.LEFT
    narrowest = PAGE / _columns(chart) - lines.LEFT - LINE - RIGHT
    return max(lines.LEFT, *(lines.room_at_left(_fitted(y, narrowest)) for y in y_axes))


def _shared_axes(chart: Panels) -> tuple[Axis, Axis] | None:
    """Axes that hold every panel's, if all are curves of the same two things."""
    charts = [facet.chart for facet in chart.facets if isinstance(facet.chart, Lines)]
    kinds = {(curves.x.label, curves.x.root, curves.y.label, curves.y.root) for curves in charts}
    if len(charts) < len(chart.facets) or len(kinds) > 1 or not chart.shares_axes:
        return None
    return _spanning([curves.x for curves in charts]), _spanning([curves.y for curves in charts])


def _spanning(axes: Sequence[Axis]) -> Axis:
    return replace(axes[0], low=min(axis.low for axis in axes), high=max(axis.high for axis in axes))


def _fitted(axis: Axis, length: float) -> Axis:
    """The axis with its label broken, before any bracket, to fit this length."""
    room = length + RIGHT
    words, bracket, remark = axis.label.partition(" (")
    if bracket and text_width([axis.label]) > room:
        return replace(axis, label=f"{wrapped(words, room, 1)}\n{wrapped(f'({remark}', room, 1)}")
    return replace(axis, label=wrapped(axis.label, room, 2))


def _title(facet: Facet, width: float) -> str:
    return wrapped(facet.title, width, bold=True)


def _legend_entries(chart: Panels) -> list[Entry]:
    """The curves, and which way the histograms are drawn. Where panels differ in that, each key names its panels."""
    curves = [line for facet in chart.facets if isinstance(facet.chart, Lines) for line in facet.chart.lines]
    titles: dict[str, list[str]] = {}
    for facet in chart.facets:
        if isinstance(facet.chart, Distributions):
            titles.setdefault(facet.chart.key, []).append(facet.title)
    keys = list(titles) if len(titles) == 1 else [f"{', '.join(names)}. {key}" for key, names in titles.items()]
    return [*lines.legend_entries(curves), *(Entry(wrapped(key, WIDEST_KEY), None) for key in keys)]


def _grid(chart: Panels) -> tuple[list[Box], float]:
    """Each facet's box, measured from the figure's top and so below 0, and the height of them all."""
    columns, left = _columns(chart), _left_margin(chart)
    gap = GAP if _shared_axes(chart) else left + RIGHT
    width = (PAGE - left - RIGHT - gap * (columns - 1)) / columns
    boxes, top = [], -0.04
    for start in range(0, len(chart.facets), columns):
        row = chart.facets[start : start + columns]
        top -= max(text_height(_title(facet, width)) for facet in row) + UNDER_TITLE
        for column, facet in enumerate(row):
            height = _height(facet, width)
            boxes.append(Box(left + column * (width + gap), top - height, width, height))
        top -= max(_height(facet, width) + _room_below(facet, width) for facet in row)
    return boxes, -top


def _height(facet: Facet, width: float) -> float:
    return width if isinstance(facet.chart, Lines) else distributions.height_of(facet.chart, width)


def _room_below(facet: Facet, width: float) -> float:
    if isinstance(facet.chart, Distributions):
        return distributions.BELOW
    return lines.BELOW - LINE + text_height(_fitted(facet.chart.x, width).label)


def _draw_notes(facet: Facet, axes: Axes, size: float) -> None:
    """The notes in their corner, each after its model's marker, since in grey print a colour does not say whose."""
    if not facet.notes:
        return
    looks = [look_of(note.style) for note in facet.notes]
    notes = matplotlib.legend.Legend(
        axes,
        [look.marker_alone(size * 0.85).line() for look in looks],
        [wrapped(note.text, box_of(axes).width - 0.2, 1, size) for note in facet.notes],
        loc=facet.corner,
        fontsize=size,
        labelcolor=[look.colour for look in looks],
        labelspacing=0.2,
        handlelength=0.8,
        handletextpad=0.25,
        borderaxespad=0.3,
    )
    axes.add_artist(notes)  # so that a caller's `axes.legend()` does not take their place


def overview(chart: Overview) -> Sheet:
    """Lettered panels of one size, a page wide. The legend is to their right if they leave room, or else underneath."""
    columns = max(map(len, chart.rows))
    cell_width = min(PAGE / columns, WIDEST_CELL)
    curves = [facet.chart for row in chart.rows for facet in row if facet and isinstance(facet.chart, Lines)]
    left = max([CELL_LEFT, *(lines.room_at_left(drawn.y, OVERVIEW_SIZE) for drawn in curves)])
    side = cell_width - left - CELL_RIGHT
    heights = [_room_above(row, cell_width) + side + CELL_BELOW for row in chart.rows]
    grid = Box(0, 0, cell_width * columns, sum(heights))
    above = _room_above(chart.rows[0], cell_width)

    legend = Legend(_overview_entries(chart), size=OVERVIEW_SIZE)
    if grid.width + BESIDE_GAP + legend.width <= PAGE and legend.height <= grid.height - above:
        grid = grid._replace(left=(PAGE - grid.width - BESIDE_GAP - legend.width) / 2)
        legend_corner = grid.right + BESIDE_GAP, grid.top - above
    else:
        legend = Legend(_overview_entries(chart), PAGE - 0.1, OVERVIEW_SIZE)
        grid = grid._replace(left=(PAGE - grid.width) / 2, bottom=legend.height + 0.03)
        legend_corner = (PAGE - legend.width) / 2, legend.height

    sheet = Sheet(PAGE, grid.top)
    bottom = grid.top
    for row, height in zip(chart.rows, heights, strict=True):
        bottom -= height
        for across, facet in enumerate(row):
            if facet:
                cell = Box(grid.left + across * cell_width, bottom, cell_width, height)
                _draw_lettered(facet, sheet, cell, Box(cell.left + left, cell.bottom + CELL_BELOW, side, side))
                sheet.tiles.append([cell])
    sheet.legend_tiles += legend.draw(sheet, *legend_corner)
    return sheet


def _draw_lettered(facet: Facet, sheet: Sheet, cell: Box, square: Box) -> None:
    """A panel in its square, with its letter and its title in the upper left corner of its cell."""
    if isinstance(facet.chart, Distributions):
        axes = distributions.draw(facet.chart, sheet, square, OVERVIEW_SIZE)
    else:
        axes = sheet.place_axes(square)
        lines.draw(facet.chart, axes, OVERVIEW_SIZE)
    title = _lettered_title(facet, cell.width)
    left, top = cell.left + CELL_PADDING - square.left, cell.top - CELL_PADDING - square.top  # from the axes' corner
    offset = left * POINTS, (top - text_height("", OVERVIEW_SIZE)) * POINTS
    axes.annotate(facet.letter, (0, 1), offset, "axes fraction", "offset points", size=LETTER_SIZE, weight="bold")
    x, pad = (left + LETTER_WIDTH) / square.width, (top - text_height(title, OVERVIEW_SIZE)) * POINTS
    axes.set_title(title, loc="left", x=x, pad=pad, size=OVERVIEW_SIZE, weight="bold")
    _draw_notes(facet, axes, size=6)


def _room_above(row: Sequence[Facet | None], cell_width: float) -> float:
    titles = [_lettered_title(facet, cell_width) for facet in row if facet]
    return CELL_PADDING + max((text_height(title, OVERVIEW_SIZE) for title in titles), default=0) + UNDER_TITLE


def _lettered_title(facet: Facet, cell_width: float) -> str:
    return wrapped(facet.title, cell_width - LETTER_WIDTH - 2 * CELL_PADDING, size=OVERVIEW_SIZE, bold=True)


def _overview_entries(chart: Overview) -> list[Entry]:
    entries = []
    for style, label in chart.legend.items():
        look = look_of(style) if isinstance(style, str) else look_of(style).marked()
        entries.append(Entry(wrapped(label, lines.WIDEST_ENTRY, size=OVERVIEW_SIZE), look))
    charts = [facet.chart for row in chart.rows for facet in row if facet]
    keys = [drawn.key for drawn in charts if isinstance(drawn, Distributions) and drawn.below]
    return [*entries, *(Entry(wrapped(key, WIDEST_KEY).replace(". Down", ".\nDown"), None) for key in keys)]
