"""A confusion matrix as coloured cells. Only errors get colour, and a scale that is the same for every model."""

import unicodedata
from bisect import bisect_right
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from reportlib.figures.charts import HeatMap
from reportlib.figures.drawing import layout
from reportlib.figures.drawing.layout import PAGE, Box
from reportlib.figures.drawing.looks import GREY, INK, PALE
from reportlib.notation import printable

STEPS = (0.02, 0.05, 0.1, 0.25, 0.5)  # the shares at which an error gets the next colour
ERROR_COLOURS = ("#fdeeb3", "#fed271", "#fd9d43", "#f0532a", "#b8101f", "#5c0017")  # darker in grey too
RIGHT_COLOUR = "#c3cad1"
DARK_COLOURS = ERROR_COLOURS[-2:]  # on which text is white
LARGEST_CELL = 0.3
SMALLEST_WRITTEN_CELL = 0.19  # that holds a percentage
NAME_LENGTHS = (28, 36, 48)  # characters: names are cut to the first of these that tells them apart
KEY_HEIGHT, TITLE_HEIGHT = 0.45, 0.22
POINTS = 72  # in an inch


def figure(chart: HeatMap) -> Figure:
    """A page wide, with the names above and to the left, and the key underneath."""
    classes = len(chart.names)
    longest = max(map(_width, _labels(chart))) / POINTS
    margin = TITLE_HEIGHT + 0.12 + min(longest * _text_size((PAGE - 1) / classes), PAGE / 2)
    side = min(PAGE - margin - 0.05, classes * LARGEST_CELL)
    height = side * len(_labels(chart)) / classes
    drawn = Figure((PAGE, KEY_HEIGHT + height + margin))
    box = Box((PAGE - side + margin) / 2, KEY_HEIGHT, side, height)
    draw(chart, layout.add_axes(drawn, box))
    layout.write(drawn, box.centre, box.top + margin - 0.04, chart.across, ha="center", va="top")
    layout.write(drawn, box.left - margin + 0.04, box.middle, chart.down, rotation=90, va="center")
    _draw_key(drawn)
    return drawn


def draw(chart: HeatMap, axes: Axes) -> None:
    """The cells, with the classes' names outside the axes."""
    box, classes = layout.box_of(axes), len(chart.names)
    cell, rows = box.width / classes, len(_labels(chart))
    axes.set(xlim=(0, classes), ylim=(rows, 0), xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GREY)
    axes.hlines(range(1, classes), 0, classes, color=PALE, linewidth=0.3, zorder=0)
    axes.vlines(range(1, classes), 0, rows, color=PALE, linewidth=0.3, zorder=0)
    if chart.last_row:
        axes.axhline(classes, color=GREY, linewidth=0.8)

    squares: dict[str, list[Path]] = {}
    for column, row in np.argwhere(chart.columns).tolist():
        share = chart.columns[column][row]
        colour = RIGHT_COLOUR if row == column else ERROR_COLOURS[bisect_right(STEPS, share)]
        square = Path.unit_rectangle()
        squares.setdefault(colour, []).append(Path(np.add(square.vertices, (column, row)), square.codes))
        if cell >= SMALLEST_WRITTEN_CELL:
            ink = "white" if colour in DARK_COLOURS else INK
            axes.text(column + 0.5, row + 0.54, _percentage(share), ha="center", va="center", size=6.5, color=ink)
    for colour, paths in squares.items():  # one shape for each colour keeps the file small
        axes.add_artist(PathPatch(Path.make_compound_path(*paths), facecolor=colour, linewidth=0))

    size = _text_size(cell)
    for place, label in enumerate(_labels(chart)):
        middle = (place + 0.5) * cell
        layout.write(axes.figure, box.left - 0.04, box.top - middle, label, ha="right", va="center", size=size)
    for place, label in enumerate(_labels(chart)[:classes]):
        middle = (place + 0.5) * cell
        layout.write(
            axes.figure, box.left + middle, box.top + 0.04, label, ha="center", va="bottom", rotation=90, size=size
        )


def _labels(chart: HeatMap) -> list[str]:
    """Those of the rows."""
    for length in NAME_LENGTHS:
        labels = [_cut(printable(name), length) for name in chart.names]
        if len(set(labels)) == len(labels):
            break
    return [*labels, chart.last_row] if chart.last_row else labels


def _cut(name: str, length: int) -> str:
    """In the middle, since long names often differ only at their ends."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


def _width(label: str) -> float:
    """In ems. It errs on the wide side, so that no name is cut off."""
    return sum(1 if unicodedata.east_asian_width(character) in "WF" else 0.62 for character in label)


def _text_size(cell: float) -> float:
    return min(cell * POINTS * 0.95, 8)


def _percentage(share: float) -> str:
    """Whole, but never 0 for some or 100 for less than all."""
    if share < 0.01:
        return "<1"
    return ">99" if 0.99 < share < 1 else f"{share * 100:.0f}"


def _draw_key(figure: Figure) -> None:
    edges = [f"{step * 100:g}" for step in STEPS]
    ranges = [f"<{edges[0]}", *(f"{low} to <{high}" for low, high in pairwise(edges)), f"≥{edges[-1]}"]
    left, baseline = 0.35, 0.16
    entries = [(RIGHT_COLOUR, "Right"), (None, "Wrong, %:"), *zip(ERROR_COLOURS, ranges, strict=True)]
    for colour, label in entries:
        if colour:
            swatch = Rectangle((left, baseline - 0.02), 0.12, 0.12, color=colour, transform=figure.dpi_scale_trans)
            figure.add_artist(swatch)
            left += 0.17
        layout.write(figure, left, baseline, label, size=7.5)
        left += layout.text_width([label]) + 0.17
