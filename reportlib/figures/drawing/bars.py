"""Horizontal bars, each with its name and its value."""

import numpy as np

from reportlib.figures.charts import Axis, Bars
from reportlib.figures.drawing.axes import set_label, set_ticks, ticks
from reportlib.figures.drawing.fonts import text_height, text_width, wrapped
from reportlib.figures.drawing.layout import COLUMN, Box, Sheet
from reportlib.figures.drawing.style import SLATE
from reportlib.notation import number, printing_with

RIGHT, BELOW = 0.14, 0.42  # room for the ticks and the label
WIDEST_NAME = 1.4
THICKNESS, BAR_GAP = 0.13, 0.08
ROOM_FOR_VALUE = 1.25  # the axis's length over the longest bar's


def figure(chart: Bars) -> Sheet:
    """A sheet one column wide, and as tall as its bars."""
    names, values = [wrapped(name, WIDEST_NAME, 2) for name in chart.bars], list(chart.bars.values())
    heights = np.array([text_height(name) + BAR_GAP for name in names])
    left = 0.12 + text_width(names)
    box = Box(left, BELOW, COLUMN - left - RIGHT, float(heights.sum()))
    sheet = Sheet(COLUMN, box.top + 0.05)

    axes = sheet.place_axes(box)
    axis = Axis(chart.label, 0, (max(values) or 1) * ROOM_FOR_VALUE)
    axes.set(xlim=(0, axis.high), ylim=(box.height, 0))
    bars = axes.barh(np.cumsum(heights) - heights / 2, values, THICKNESS, color=SLATE, tick_label=names)
    with printing_with(chart.decimals):
        axes.bar_label(bars, [number(value) for value in values], padding=3, size=7)
    axes.tick_params(left=False)
    set_ticks(axes.xaxis, ticks(axis, 4))
    set_label(axes.xaxis, chart.label)
    return sheet
