"""Histograms of scores, one under another: the positives upwards and the negatives downwards."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from reportlib.figures.charts import Axis, Distribution, Distributions
from reportlib.figures.drawing import shapes
from reportlib.figures.drawing.axes import place_y_label, set_label, set_ticks, ticks_across
from reportlib.figures.drawing.fonts import SIZE, text_height, wrapped
from reportlib.figures.drawing.layout import COLUMN, Box, Entry, Legend, Sheet
from reportlib.figures.drawing.style import INK, look_of
from reportlib.stats.arrays import Floats

NEGATIVES = "#b3b3b3"
LEFT, RIGHT, BELOW = 0.3, 0.18, 0.42  # room for the labels, and for the outer ticks' own
ROOM_FOR_TICKS = 0.19  # under a row that has its own
ROW_GAP, MARKER_GAP = 0.03, 0.07
KEY_SIZE = 7.5
FILL = 0.94  # the share of its room that the tallest bin takes


def figure(chart: Distributions) -> Sheet:
    """A sheet one column wide, with the key underneath."""
    key = Legend([Entry(wrapped(chart.key, COLUMN - 0.1, size=KEY_SIZE), None)], size=KEY_SIZE)
    width = COLUMN - LEFT - RIGHT
    box = Box(LEFT, key.height + BELOW, width, height_of(chart, width))
    sheet = Sheet(COLUMN, box.top + 0.03)
    draw(chart, sheet, box)
    key.draw(sheet, (COLUMN - key.width) / 2, key.height)
    return sheet


def height_of(chart: Distributions, width: float) -> float:
    """The height that suits axes of this width."""
    shrink = min(width / (COLUMN - LEFT - RIGHT), 1)
    plot_height = max(0.72 * shrink, 0.45) if len(chart.rows) > 1 else 1.6 * shrink
    return _room_between(chart, width) + plot_height * len(chart.rows)


def draw(chart: Distributions, sheet: Sheet, box: Box, size: float = SIZE) -> Axes:
    """Fill the box with the rows, on new axes for each run of them with one scale. Returns the first of those.

    A y axis counts inches from the foot of the sheet. The last row's ticks, and the labels, lie outside the box.
    """
    plot_height = (box.height - _room_between(chart, box.width)) / len(chart.rows)
    tallest_bars = chart.tallest_bars
    all_axes, top = [], box.top
    for rows in _runs(chart):
        height = sum(_room_above(row, box.width) + plot_height + ROW_GAP for row in rows) - ROW_GAP
        axes = _place_axes(sheet, Box(box.left, top - height, box.width, height), rows[0], size)
        all_axes.append(axes)
        for row in rows:
            plot = Box(box.left, top - _room_above(row, box.width) - plot_height, box.width, plot_height)
            _draw_row(row, axes, plot, tallest_bars[row], has_negatives=chart.below is not None)
            if row.label or len(chart.rows) > 1:
                _name_row(row, axes, plot, size)
            top = plot.bottom - ROW_GAP
        top -= ROOM_FOR_TICKS - ROW_GAP
    first, last = all_axes[0], all_axes[-1]
    set_label(last.xaxis, wrapped(chart.label, box.width + 2 * RIGHT, 1, size), size)
    set_label(first.yaxis, "Relative frequency", size)
    bottom, top = first.get_ylim()
    place_y_label(first, LEFT, height=(box.middle - bottom) / (top - bottom))
    return first


def _runs(chart: Distributions) -> list[list[Distribution]]:
    return [list(rows) for _, rows in groupby(chart.rows, lambda row: row.scale)]


def _place_axes(sheet: Sheet, box: Box, row: Distribution, size: float) -> Axes:
    axes = sheet.place_axes(box)
    if row.is_logarithmic:
        axes.set_xscale("log")
    axes.set(xlim=row.span, ylim=(box.bottom, box.top), yticks=[])
    axes.spines.left.set_visible(False)
    set_ticks(axes.xaxis, ticks_across(Axis("", *row.span), box.width, size, row.is_logarithmic), size)
    return axes


def _name_row(row: Distribution, axes: Axes, plot: Box, size: float) -> None:
    """Name a row by its label above it or, if it has none, by its model's marker beside it."""
    across_as_share = axes.get_yaxis_transform()
    if row.label:
        label = _label(row, plot.width)
        axes.text(0, plot.top + ROW_GAP, label, va="bottom", fontsize=size, transform=across_as_share)
    else:
        marker = look_of(row.style).marker_alone().line([-MARKER_GAP / plot.width], [plot.middle])
        axes.add_line(marker).set(transform=across_as_share, clip_on=False)


def _label(row: Distribution, width: float) -> str:
    return wrapped(row.label, width, 2)


def _room_above(row: Distribution, width: float) -> float:
    return text_height(_label(row, width)) + ROW_GAP if row.label else 0


def _room_between(chart: Distributions, width: float) -> float:
    runs = len(_runs(chart))
    gaps = ROOM_FOR_TICKS * (runs - 1) + ROW_GAP * (len(chart.rows) - runs)
    return gaps + sum(_room_above(row, width) for row in chart.rows)


def _draw_row(row: Distribution, axes: Axes, plot: Box, tallest_bars: Floats, has_negatives: bool) -> None:
    baseline = plot.middle if has_negatives else plot.bottom
    room = (plot.top - baseline) * FILL
    positives, negatives = row.heights / tallest_bars[:, None] * room
    halves = [(positives, look_of(row.style).colour), (-negatives, NEGATIVES)]
    for heights, colour in halves if has_negatives else halves[:1]:
        outline = shapes.histogram_outline(row.edges, heights)
        outline[:, 1] += baseline
        shapes.fill(axes, [outline], colour)
    low, high = row.span
    rule_x, rule_y = [low, high, np.nan], [baseline, baseline, np.nan]
    if row.threshold is not None and low <= row.threshold <= high:
        rule_x += [row.threshold] * 2
        rule_y += [plot.bottom, plot.top]
    axes.plot(rule_x, rule_y, color=INK, linewidth=0.5)
