"""The overview: lettered panels of one size, each with its own axes, and one legend."""

from collections.abc import Sequence

from reportlib.figures.charts import Distributions, Facet, Overview
from reportlib.figures.drawing import distributions, lines, panels
from reportlib.figures.drawing.layout import PAGE, Box, Sheet
from reportlib.figures.drawing.legends import Entry, Legend
from reportlib.figures.drawing.looks import look_of
from reportlib.figures.drawing.text import SIZE, text_height, wrapped, write

TEXT_SIZE = 6.8  # points; journals ask for 6 or more
NOTE_SIZE, LETTER_SIZE = 6, 9
WIDEST_CELL = 2.3  # keeps a row of one or two panels low
LEFT, RIGHT, BELOW = 0.43, 0.09, 0.36  # around a panel's square
OVER_TITLE, UNDER_TITLE = 0.03, 0.08
LETTER_WIDTH = 0.17
BESIDE_GAP = 0.2  # between the panels and a legend to their right


def figure(chart: Overview, new_sheet: type[Sheet]) -> Sheet:
    """A page wide. The legend is to the right if the panels leave room, and else underneath."""
    columns = max(map(len, chart.rows))
    cell_width = min(PAGE / columns, WIDEST_CELL)
    side = cell_width - LEFT - RIGHT
    heights = [_room_above(row, cell_width) + side + BELOW for row in chart.rows]
    grid = Box(0, 0, cell_width * columns, sum(heights))
    above = _room_above(chart.rows[0], cell_width)

    legend = Legend(_legend_entries(chart), size=TEXT_SIZE)
    if grid.width + BESIDE_GAP + legend.width <= PAGE and legend.height <= grid.height - above:
        grid = grid._replace(left=(PAGE - grid.width - BESIDE_GAP - legend.width) / 2)
        legend_corner = grid.right + BESIDE_GAP, grid.top - above
    else:
        legend = Legend(_legend_entries(chart), PAGE - 0.1, TEXT_SIZE)
        grid = grid._replace(left=(PAGE - grid.width) / 2, bottom=legend.height + 0.03)
        legend_corner = (PAGE - legend.width) / 2, legend.height

    sheet = new_sheet(PAGE, grid.top)
    bottom = grid.top
    for row, height in zip(chart.rows, heights, strict=True):
        bottom -= height
        for across, facet in enumerate(row):
            if facet:
                cell = Box(grid.left + across * cell_width, bottom, cell_width, height)
                _draw_facet(facet, sheet, cell, Box(cell.left + LEFT, cell.bottom + BELOW, side, side))
                sheet.tiles.append([cell])
    legend.draw_as_tiles(sheet, *legend_corner)
    return sheet


def _draw_facet(facet: Facet, sheet: Sheet, cell: Box, square: Box) -> None:
    if isinstance(facet.chart, Distributions):
        axes = distributions.draw(facet.chart, sheet, square, TEXT_SIZE)
    else:
        axes = sheet.place_axes(square)
        lines.draw(facet.chart, axes, TEXT_SIZE, LEFT)
    title, first_baseline = _title(facet, cell.width), cell.top - OVER_TITLE - text_height("", TEXT_SIZE)
    last_baseline = first_baseline - title.count("\n") * text_height("", TEXT_SIZE)
    write(axes, cell.left + 0.03, first_baseline, facet.letter, size=LETTER_SIZE, bold=True)
    write(axes, cell.left + 0.03 + LETTER_WIDTH, last_baseline, title, size=TEXT_SIZE, bold=True)
    panels.draw_notes(facet, axes, NOTE_SIZE)


def _room_above(row: Sequence[Facet | None], cell_width: float) -> float:
    titles = [_title(facet, cell_width) for facet in row if facet]
    return OVER_TITLE + max((text_height(title, TEXT_SIZE) for title in titles), default=0) + UNDER_TITLE


def _title(facet: Facet, cell_width: float) -> str:
    character = panels.BOLD_CHARACTER * TEXT_SIZE / SIZE
    return wrapped(facet.title, int((cell_width - LETTER_WIDTH - RIGHT) / character), 3)


def _legend_entries(chart: Overview) -> list[Entry]:
    entries = []
    for style, label in chart.legend.items():
        look = look_of(style)
        entries.append(Entry(wrapped(label, 52), look if isinstance(style, str) else look.marked()))
    charts = [facet.chart for row in chart.rows for facet in row if facet]
    keys = [drawn.key for drawn in charts if isinstance(drawn, Distributions) and drawn.below]
    return [*entries, *(Entry(wrapped(key, 60).replace(". Down", ".\nDown"), None) for key in keys)]
