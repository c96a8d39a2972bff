"""Curves on square axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from reportlib.figures.charts import Axis, Line, Lines, Style, bar_heights
from reportlib.figures.drawing import shapes
from reportlib.figures.drawing.axes import (
    limits,
    placed,
    room_for_y,
    set_label,
    set_scales,
    set_ticks,
    tick_labels,
    ticks,
    ticks_across,
    values_at,
)
from reportlib.figures.drawing.fonts import POINTS, SIZE, wrapped
from reportlib.figures.drawing.layout import COLUMN, SAMPLE, SAMPLE_GAP, Box, Entry, Legend, Sheet, box_of
from reportlib.figures.drawing.marker_names import draw_names
from reportlib.figures.drawing.style import Look, look_of

LEFT, RIGHT, BELOW = 0.56, 0.14, 0.42  # room for the ticks and the label of each axis
WIDEST_ENTRY = 2.9  # of a legend's words
MARGIN = 0.015  # beyond each end of an axis, as a share of its length
BAND_OPACITY = 0.15  # bands of several models must show through one another
SPIKES_DEPTHS = (0, 0.14, 0.18, 0.22, 0.26)  # under the curves, for up to four models, as shares of the y axis
MARKER_SPACING = 0.42  # along a curve, as a share of the axes' diagonal
POINT_SIZE = 7.5
HIDDEN_WITHIN = 0.45  # of a marker's size: nearer than this, little of the lower one would show
GROWTH = 0.5  # of its size, for each marker on top of it
MOST_COVERING = 3  # a still larger one would hide the curves


def figure(chart: Lines) -> Sheet:
    """Square axes one column wide, with the legend underneath."""
    legend = Legend(legend_entries(chart.lines), COLUMN - 0.1)
    left = max(LEFT, room_at_left(chart.y))
    side = COLUMN - left - RIGHT
    box = Box(left, legend.height + BELOW, side, side)
    sheet = Sheet(COLUMN, box.top + 0.08)
    draw(chart, sheet.place_axes(box))
    legend.draw(sheet, min(left - SAMPLE - SAMPLE_GAP, (COLUMN - legend.width) / 2), legend.height)
    if chart.is_roc:
        inner = side / (1 + 2 * MARGIN)
        sheet.roc_square = Box(box.centre - inner / 2, box.middle - inner / 2, inner, inner)
    return sheet


def room_at_left(y: Axis, size: float = SIZE) -> float:
    """What `draw` needs to the left of the axes."""
    return room_for_y(y.label, tick_labels(_y_ticks(y), y.per, is_even=not y.root), size)


def _y_ticks(y: Axis) -> list[float]:
    return ticks(y, 6 if y.low < 0 else 5)


def draw(chart: Lines, axes: Axes, size: float = SIZE) -> None:
    """Draw the curves with any histograms under them, and set the ticks and the labels."""
    bottom, top = placed(limits(chart.y, MARGIN), chart.y)
    depth = (top - bottom) * SPIKES_DEPTHS[min(len(chart.spikes), len(SPIKES_DEPTHS) - 1)]
    set_scales(axes, chart.x, chart.y)
    axes.set(xlim=limits(chart.x, MARGIN), ylim=values_at([bottom - depth, top], chart.y))
    draw_lines(chart.lines, axes, scale=size / SIZE)
    draw_names(chart.lines, axes)
    _draw_spikes(chart, axes, bottom, depth)

    set_ticks(axes.xaxis, ticks_across(chart.x, box_of(axes).width, size), size, chart.x.per)
    set_ticks(axes.yaxis, _y_ticks(chart.y), size, chart.y.per)
    set_label(axes.xaxis, chart.x.label, size)
    set_label(axes.yaxis, chart.y.label, size)


def draw_lines(lines: Sequence[Line], axes: Axes, scale: float = 1) -> None:
    """Curves with their intervals and markers, which `scale` shrinks for a small panel."""
    rivals = _rivals(lines)
    for line in lines:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        _draw_intervals(line, axes)
        zorder = 1 if isinstance(line.style, str) else 3
        drawn = axes.add_line(_look(line, rivals, scale).line(x, y))
        drawn.set(label=line.label, zorder=zorder, clip_on=not line.names, gid=_group_id(line))
        # Each curve's markers start at another place, so that they do not pile up. A curve may have no points.
        if _has_spaced_markers(line, rivals) and np.isfinite(x + y).any():
            drawn.set_markevery((MARKER_SPACING * (rivals.index(line.style) + 1) / (len(rivals) + 1), MARKER_SPACING))
    _draw_points(lines, axes, POINT_SIZE * scale)


def _group_id(line: Line) -> str:
    """What lets the page's script find a model's curves in the SVG."""
    return f"model-{line.style}" if isinstance(line.style, int) else ""


def _draw_points(lines: Sequence[Line], axes: Axes, size: float) -> None:
    """The operating points. One that others would hide is drawn larger, so that it shows around them."""
    marked = [(line.point, line) for line in lines if line.point]
    if not marked:
        return
    places = axes.transData.transform([point for point, _ in marked]) * POINTS / axes.figure.dpi
    for index, ((x, y), line) in enumerate(marked):
        distances = np.linalg.norm(places[index + 1 :] - places[index], axis=1)
        covering = min(int((distances < HIDDEN_WITHIN * size).sum()), MOST_COVERING)
        marker = look_of(line.style).marker_alone(size * (1 + GROWTH * covering))
        axes.add_line(marker.line([x], [y])).set(zorder=4, clip_on=False, gid=_group_id(line))


def _rivals(lines: Sequence[Line]) -> list[Style]:
    """The models or the classes that are drawn."""
    return list(dict.fromkeys(line.style for line in lines if not isinstance(line.style, str)))


def _has_spaced_markers(line: Line, rivals: Sequence[Style]) -> bool:
    """In grey print, only its markers tell a curve from its rivals."""
    return len(rivals) > 1 and line.style in rivals and not (line.point or line.bounds or line.names)


def _look(line: Line, rivals: Sequence[Style], scale: float) -> Look:
    look = look_of(line.style)
    look = replace(look, width=look.width * scale)
    if line.names:
        return look.marker_alone(6 * scale)
    if line.bounds:
        return replace(look.marked(5.5 * scale), width=0.9)
    return look.marked(5.5 * scale) if _has_spaced_markers(line, rivals) else look


def _draw_intervals(line: Line, axes: Axes) -> None:
    colour = look_of(line.style).colour
    if line.band:
        shapes.fill(axes, shapes.band_outlines(line.x, *line.band), colour, BAND_OPACITY)
    if line.region:
        shapes.fill(axes, [np.column_stack(line.region)], colour, BAND_OPACITY)
    if line.bounds:
        axes.plot(*shapes.segments(line.x, *line.bounds), color=colour, linewidth=0.7, alpha=0.7, gid=_group_id(line))


def _draw_spikes(chart: Lines, axes: Axes, top: float, depth: float) -> None:
    """A low histogram for each model, one under another. `top` and `depth` are on the y axis's scale."""
    for row, spikes in enumerate(chart.spikes, 1):
        heights, room = bar_heights(placed(spikes.edges, chart.x), spikes.shares), depth / len(chart.spikes)
        outline = shapes.histogram_outline(spikes.edges, heights / (heights.max() or 1))
        outline[:, 1] = values_at(top - row * room + outline[:, 1] * room * 0.8, chart.y)
        shapes.fill(axes, [outline], look_of(spikes.style).colour, opacity=0.75)


def legend_entries(lines: Sequence[Line]) -> list[Entry]:
    """An entry for each line that has a label."""
    entries, rivals = [], _rivals(lines)
    for line in filter(lambda line: line.label, lines):
        look = _look(line, rivals, scale=1)
        if line.point or look.marker_size:
            look = look_of(line.style).marked()
        entries.append(Entry(wrapped(line.label, WIDEST_ENTRY), look))
    return entries
