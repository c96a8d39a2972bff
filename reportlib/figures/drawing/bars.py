"""Horizontal bars, each with its name and its value."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportlib.figures.charts import Axis, Bars
from reportlib.figures.drawing import layout, scales
from reportlib.figures.drawing.layout import COLUMN, Box
from reportlib.figures.drawing.looks import SLATE
from reportlib.notation import number
from reportlib.stats.arrays import Floats

BELOW = 0.45  # room for the ticks and the label
THICKNESS = 0.13
ROOM_FOR_VALUE = 1.22  # the axis's length over the longest bar's


def figure(chart: Bars) -> Figure:
    """One column wide, and as tall as its bars."""
    height = float(_row_heights(chart).sum())
    left = 0.15 + layout.text_width(_labels(chart))
    drawn = Figure((COLUMN, height + 0.5))
    draw(chart, layout.add_axes(drawn, Box(left, BELOW, COLUMN - left - 0.12, height)))
    return drawn


def draw(chart: Bars, axes: Axes) -> None:
    """The bars, with their names to the left of the axes."""
    heights, box = _row_heights(chart), layout.box_of(axes)
    centres, total = np.cumsum(heights) - heights / 2, float(heights.sum())
    longest = max(chart.bars.values()) or 1
    axes.barh(centres, list(chart.bars.values()), THICKNESS, color=SLATE)
    for label, centre, value in zip(_labels(chart), centres, chart.bars.values(), strict=True):
        layout.write(
            axes.figure, box.left - 0.06, box.top - centre / total * box.height, label, va="center", ha="right"
        )
        axes.text(value + longest * 0.02, centre, number(value), va="center", fontsize=7)
    scales.set_ticks(axes.xaxis, Axis("", 0, longest * ROOM_FOR_VALUE), 4)
    axes.set(xlim=(0, longest * ROOM_FOR_VALUE), ylim=(total, 0))
    axes.yaxis.set_visible(False)
    layout.write(axes.figure, box.centre, box.bottom - 0.37, chart.label, ha="center")


def _labels(chart: Bars) -> list[str]:
    return [layout.wrapped(name, 22, 2) for name in chart.bars]


def _row_heights(chart: Bars) -> Floats:
    return np.array([layout.text_height(label) + 0.08 for label in _labels(chart)])
