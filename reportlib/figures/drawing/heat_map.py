"""A confusion matrix as coloured cells. Only errors get colour, and a scale that is the same for every model."""

import math
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from reportlib.figures.charts import HeatMap
from reportlib.figures.drawing import shapes
from reportlib.figures.drawing.axes import place_y_label, set_label
from reportlib.figures.drawing.fonts import LINE, POINTS, SIZE, text_width
from reportlib.figures.drawing.layout import COLUMN, PAGE, WIDEST_TILE, Box, Entry, Legend, Sheet, box_of, tiles_beside
from reportlib.figures.drawing.style import GREY, INK, PALE, look_of
from reportlib.notation import printable
from reportlib.stats.arrays import Floats

STEPS = (0.02, 0.05, 0.1, 0.25, 0.5)  # the shares at which an error gets the next colour
ERROR_COLOURS = ("#fdeeb3", "#fed271", "#fd9d43", "#f0532a", "#b8101f", "#5c0017")  # darker in grey too
RIGHT_COLOUR = "#c3cad1"
DARK_COLOURS = ERROR_COLOURS[-2:]  # on which text is white
LARGEST_CELL = 0.3
SMALLEST_WRITTEN_CELL = 0.19  # that holds a percentage
NAME_LENGTHS = (28, 36, 48)  # characters: names are cut to the first of these that tells them apart
KEY_HEIGHT, TITLE_HEIGHT = 0.45, 0.22
SWATCH_SIZE = 14
NARROWEST_STRETCH = 1.5  # of cells in a tile, however long the names beside them


def figure(chart: HeatMap) -> Sheet:
    """A sheet a page wide, with the names above and to the left, and the key underneath."""
    classes, labels = len(chart.names), _labels(chart)
    margin = TITLE_HEIGHT + 0.12 + min(text_width(labels, _text_size((PAGE - 1) / classes)), PAGE / 2)
    side = min(PAGE - margin - 0.05, classes * LARGEST_CELL)
    box = Box((PAGE - side + margin) / 2, KEY_HEIGHT, side, side * len(labels) / classes)
    sheet = Sheet(PAGE, box.top + margin)
    axes = sheet.place_axes(box)
    axes.set(xlim=(0, classes), ylim=(len(labels), 0))
    _draw_grid(axes, classes, len(labels))
    _draw_cells(chart, axes)
    _name_classes(chart, axes, margin)

    title = Box(box.centre - COLUMN / 2, box.top + margin - TITLE_HEIGHT, COLUMN, TITLE_HEIGHT)
    names = Box(box.left - margin, box.bottom - 0.03, margin, title.bottom - box.bottom + 0.03)
    stretches = math.ceil(side / max(WIDEST_TILE - margin, NARROWEST_STRETCH))
    seams = [box.left + side * (classes * part // stretches) / classes for part in range(stretches)]
    sheet.tiles += [[title], *tiles_beside(names, [*seams, box.right + 0.03])]
    key = _key()
    sheet.legend_tiles += key.draw(sheet, (PAGE - key.width) / 2, (KEY_HEIGHT + key.height) / 2)
    return sheet


def _draw_grid(axes: Axes, columns: int, rows: int) -> None:
    """Pale lines between the cells, a frame, and a rule above any row that is no class."""
    inner = range(1, columns)
    upright = shapes.segments(inner, [0] * len(inner), [rows] * len(inner))
    level = shapes.segments(inner, [0] * len(inner), [columns] * len(inner))[::-1]
    axes.plot(*upright, *level, color=PALE, linewidth=0.3, zorder=0)
    axes.spines[:].set(visible=True, color=GREY)
    if rows > columns:
        axes.axhline(columns, color=GREY, linewidth=0.6)


def _draw_cells(chart: HeatMap, axes: Axes) -> None:
    has_room_for_numbers = box_of(axes).width / len(chart.names) >= SMALLEST_WRITTEN_CELL
    squares: dict[str, list[Floats]] = {}
    for column, row in np.argwhere(chart.columns).tolist():
        share = chart.columns[column][row]
        colour = RIGHT_COLOUR if row == column else ERROR_COLOURS[bisect_right(STEPS, share)]
        squares.setdefault(colour, []).append(shapes.rectangle(column, row, 1, 1))
        if has_room_for_numbers:
            ink = "white" if colour in DARK_COLOURS else INK
            text = _percentage(share)
            axes.text(column + 0.5, row + 0.52, text, ha="center", va="center", size=6.5, color=ink, clip_on=True)
    for colour, outlines in squares.items():
        shapes.fill(axes, outlines, colour)


def _name_classes(chart: HeatMap, axes: Axes, margin: float) -> None:
    """Name the classes above the axes and to their left, with each side's label at the far edge of the margin."""
    box, classes, labels = box_of(axes), len(chart.names), _labels(chart)
    axes.tick_params(bottom=False, left=False, labelbottom=False, labeltop=True, length=0, pad=3)
    middles, size = np.arange(len(labels)) + 0.5, _text_size(box.width / classes)
    axes.set_xticks(middles[:classes], labels[:classes], size=size, rotation=90)
    axes.set_yticks(middles, labels, size=size)
    set_label(axes.xaxis, chart.across)
    axes.xaxis.set_label_position("top")
    axes.xaxis.set_label_coords(0.5, 1 + (margin - LINE) / box.height)
    set_label(axes.yaxis, chart.down)
    place_y_label(axes, margin)


def _labels(chart: HeatMap) -> list[str]:
    """The rows' names, cut as short as still tells them apart."""
    for length in NAME_LENGTHS:
        labels = [_cut(printable(name), length) for name in chart.names]
        if len(set(labels)) == len(labels):
            break
    return [*labels, chart.last_row] if chart.last_row else labels


def _cut(name: str, length: int) -> str:
    """Shorten a name in its middle, since long names often differ only at their ends."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


def _text_size(cell: float) -> float:
    return min(cell * POINTS * 0.95, SIZE)


def _percentage(share: float) -> str:
    """A whole percentage, but never 0 for some or 100 for less than all."""
    if share < 0.01:
        return "<1"
    return ">99" if 0.99 < share < 1 else f"{share * 100:.0f}"


def _key() -> Legend:
    def swatch(label: str, colour: str) -> Entry:
        return Entry(label, replace(look_of("ink"), colour=colour).marker_alone(SWATCH_SIZE))

    edges = [f"{step * 100:g}" for step in STEPS]
    ranges = [f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f"≥{edges[-1]}"]
    entries = [swatch("Right", RIGHT_COLOUR), Entry("Wrong, %:", None), *map(swatch, ranges, ERROR_COLOURS)]
    return Legend(entries, PAGE, size=7.5, sample=0.12)
