"""Histograms of scores, one under another: the positives upwards and the negatives downwards."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportlib.figures.charts import Axis, Distribution, Distributions, Values
from reportlib.figures.drawing import layout, scales
from reportlib.figures.drawing.layout import COLUMN, Box
from reportlib.figures.drawing.looks import INK, look_of
from reportlib.stats.arrays import Floats

NEGATIVES = "#b3b3b3"
INSET = 0.18  # on each side, so that the outer ticks' labels fit
ABOVE, BELOW = 0.03, 0.19  # between a histogram and its name, and room for its ticks
FILL = 0.94  # the share of its room that the tallest bin takes


def figure(chart: Distributions) -> Figure:
    """One column wide, with the key underneath."""
    key = layout.wrapped(key_of(chart), 54)
    key_height = layout.text_height(key) + 0.08
    height = height_of(chart, COLUMN)
    drawn = Figure((COLUMN, height + key_height))
    draw(chart, layout.add_axes(drawn, Box(0, key_height, COLUMN, height)))
    layout.write(drawn, 0.03, key_height - 0.04, key, va="top", size=7.5)
    return drawn


def key_of(chart: Distributions) -> str:
    """The words that say which rows are drawn which way."""
    return f"{chart.above}." if chart.below is None else f"Upwards: {chart.above}. Downwards: {chart.below}."


def height_of(chart: Distributions, width: float) -> float:
    """The height that suits axes of this width."""
    shrink = min(width / COLUMN, 1)
    plot_height = max(0.72 * shrink, 0.45) if len(chart.rows) > 1 else 1.6 * shrink
    return _text_heights(chart, width) + plot_height * len(chart.rows)


def draw(chart: Distributions, axes: Axes) -> None:
    """Fill the axes with the rows, each with its name and its own ticks."""
    box = layout.box_of(axes)
    axes.set(xlim=(box.left, box.right), ylim=(box.bottom, box.top))  # so that data are in inches, as text is
    axes.set_axis_off()
    plot_height = (box.height - _text_heights(chart, box.width)) / len(chart.rows)
    top = box.top
    for row in chart.rows:
        label = _label(row, box.width)
        layout.write(axes.figure, box.left + 0.03, top - 0.02, label, va="top")
        bottom = top - layout.text_height(label) - ABOVE - plot_height
        plot = Box(box.left + INSET, bottom, box.width - 2 * INSET, plot_height)
        _draw_row(row, axes, plot, has_negatives=chart.below is not None)
        top = bottom - BELOW


def _label(row: Distribution, width: float) -> str:
    return layout.wrapped(row.label, round(50 * width / COLUMN), 2)


def _text_heights(chart: Distributions, width: float) -> float:
    return sum(layout.text_height(_label(row, width)) + ABOVE + BELOW for row in chart.rows)


def _draw_row(row: Distribution, axes: Axes, plot: Box, has_negatives: bool) -> None:
    histogram = row.histogram
    baseline = plot.middle if has_negatives else plot.bottom
    room = (plot.top - baseline) * FILL
    x = np.repeat(_across(histogram.edges, row, plot), 2)
    axes.fill(x, baseline + _outline(histogram.positives) * room, color=look_of(row.style).colour, linewidth=0)
    if has_negatives:
        axes.fill(x, baseline - _outline(histogram.negatives) * room, color=NEGATIVES, linewidth=0)
    ticks = _ticks(row, most=5 if plot.width > 2 else 4)
    for tick, place in zip(ticks, _across(ticks, row, plot), strict=True):
        layout.write(
            axes.figure, place, plot.bottom - 0.02, f"{tick:g}".replace("-", "−"), ha="center", va="top", size=7
        )
    rule_x, rule_y = [plot.left, plot.right, np.nan], [baseline, baseline, np.nan]
    low, high = span_of(row)
    if row.threshold is not None and low <= row.threshold <= high:
        rule_x += list(_across([row.threshold] * 2, row, plot))
        rule_y += [plot.bottom, plot.top]
    axes.plot(rule_x, rule_y, color=INK, linewidth=0.7)


def _outline(shares: Floats) -> Floats:
    """The heights of the bins' corners, from 0 to 1, starting and ending on the baseline."""
    return np.pad(np.repeat(shares, 2), 1) / (shares.max() or 1)


def span_of(row: Distribution) -> tuple[float, float]:
    """The lowest and the highest score on a row's axis."""
    return row.span or (row.histogram.edges[0], row.histogram.edges[-1])


def _across(scores: Values, row: Distribution, plot: Box) -> Floats:
    values, ends = np.asarray(scores, float), np.array(span_of(row))
    if row.histogram.logarithmic:
        values, ends = np.log(values), np.log(ends)
    return np.interp(values, ends, [plot.left, plot.right])


def _ticks(row: Distribution, most: int) -> list[float]:
    low, high = span_of(row)
    if not row.histogram.logarithmic:
        return scales.ticks(Axis("", low, high), most)
    powers = np.arange(np.ceil(np.log10(low)), np.floor(np.log10(high)) + 1)
    stride = powers.size // (most + 2) + 1
    return list(10 ** powers[::stride])
