"""Curves on square axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from reportlib.figures.charts import Line, Lines, Style, bar_heights
from reportlib.figures.drawing import rulers, scales, shapes
from reportlib.figures.drawing.layout import COLUMN, Box, Sheet, box_of
from reportlib.figures.drawing.legends import INDENT, Entry, Legend
from reportlib.figures.drawing.looks import Look, look_of
from reportlib.figures.drawing.text import LINE, SIZE, wrapped

SIDE = 2.66  # of the square, in a figure of its own
LEFT, BELOW = 0.62, 0.44  # room for the ticks and the label of each axis
X_LABEL_DROP = 0.32  # from the axes down to the label's baseline
MARGIN = 0.015  # beyond each end of an axis, as a share of its length
BAND_OPACITY = 0.15  # bands of several models must show through one another
SPIKES_DEPTHS = (0, 0.14, 0.18, 0.22, 0.26)  # under the curves, for up to four models, as shares of the y axis
MARKER_SPACING = 0.42  # along a curve, as a share of the axes' diagonal
POINT_SIZE, POINTS_PER_INCH = 7.5, 72
HIDDEN_WITHIN = 0.45  # of a marker's size: nearer than this, little of the lower one would show
GROWTH = 0.5  # of its size, for each marker on top of it
MOST_COVERING = 3  # a still larger one would hide the curves


def figure(chart: Lines, new_sheet: type[Sheet]) -> Sheet:
    """One column wide, with the legend underneath."""
    legend = Legend(legend_entries(chart.lines), COLUMN - 0.1)
    sheet = new_sheet(COLUMN, legend.height + BELOW + SIDE + 0.08)
    box = Box(LEFT, legend.height + BELOW, SIDE, SIDE)
    draw(chart, sheet.place_axes(box))
    legend.draw(sheet, min(LEFT - INDENT, (COLUMN - legend.width) / 2), legend.height)
    if chart.is_roc:
        side = SIDE / (1 + 2 * MARGIN)
        sheet.roc_square = Box(box.centre - side / 2, box.middle - side / 2, side, side)
    return sheet


def draw(chart: Lines, axes: Axes, size: float = SIZE, left: float | None = LEFT) -> None:
    """The curves, the ticks and the axes' labels. `left` is the room for the y axis's words; with none it has none."""
    bottom, top = scales.placed(scales.limits(chart.y, MARGIN), chart.y)
    depth = (top - bottom) * SPIKES_DEPTHS[min(len(chart.spikes), len(SPIKES_DEPTHS) - 1)]
    lowest, highest = scales.values_at([bottom - depth, top], chart.y)
    rulers.set_scales(axes, chart.x, chart.y)
    rulers.set_limits(axes, scales.limits(chart.x, MARGIN), (lowest, highest))
    draw_lines(chart.lines, axes, scale=size / SIZE)
    _draw_spikes(chart, axes, bottom, depth)

    rulers.draw_x(axes, scales.ticks_across(chart.x, box_of(axes).width, size), size)
    if chart.x.label:
        rulers.label_x(axes, chart.x.label, (X_LABEL_DROP + LINE * chart.x.label.count("\n")) * size / SIZE, size)
    y_ticks = scales.ticks_of(chart.y, 6 if chart.y.low < 0 else 5)
    rulers.draw_y(axes, y_ticks if left else y_ticks._replace(labels=()), size)
    if left and chart.y.label:
        rulers.label_y(axes, chart.y.label, left, size)


def draw_lines(lines: Sequence[Line], axes: Axes, scale: float = 1) -> None:
    """Curves with their intervals and markers, which `scale` shrinks for a small panel."""
    rivals = _rivals(lines)
    for line in lines:
        x, y = np.asarray(line.x, float), np.asarray(line.y, float)
        _draw_intervals(line, axes)
        zorder = 1 if isinstance(line.style, str) else 3
        drawn = Line2D(x, y, label=line.label, zorder=zorder, **_look(line, rivals, scale).options)
        # Each curve's markers start at another place, so that they do not pile up. A curve may have no points.
        if _has_spaced_markers(line, rivals) and np.isfinite(x + y).any():
            drawn.set_markevery((MARKER_SPACING * (rivals.index(line.style) + 1) / (len(rivals) + 1), MARKER_SPACING))
        drawn.set_clip_on(not line.dots)
        axes.add_artist(drawn)
    _draw_points(lines, axes, POINT_SIZE * scale)


def _draw_points(lines: Sequence[Line], axes: Axes, size: float) -> None:
    """The operating points. One that others would hide is drawn larger, so that it shows around them."""
    marked = [(line.point, look_of(line.style)) for line in lines if line.point]
    if not marked:
        return
    places = axes.transData.transform([point for point, _ in marked]) * POINTS_PER_INCH / axes.figure.dpi
    for index, (point, look) in enumerate(marked):
        distances = np.linalg.norm(places[index + 1 :] - places[index], axis=1)
        covering = min(int((distances < HIDDEN_WITHIN * size).sum()), MOST_COVERING)
        marker = look.marker_alone(size * (1 + GROWTH * covering))
        axes.add_artist(Line2D(point[:1], point[1:], zorder=4, clip_on=False, **marker.options))


def _rivals(lines: Sequence[Line]) -> list[Style]:
    """The models or the classes that are drawn."""
    return list(dict.fromkeys(line.style for line in lines if not isinstance(line.style, str)))


def _has_spaced_markers(line: Line, rivals: Sequence[Style]) -> bool:
    """In grey print, only its markers tell a curve from its rivals."""
    return len(rivals) > 1 and line.style in rivals and not (line.point or line.bounds or line.dots)


def _look(line: Line, rivals: Sequence[Style], scale: float) -> Look:
    look = look_of(line.style)
    look = replace(look, width=look.width * scale)
    if line.dots:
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
        axes.add_artist(Line2D(*scales.segments(line.x, *line.bounds), color=colour, linewidth=0.7, alpha=0.7))


def _draw_spikes(chart: Lines, axes: Axes, top: float, depth: float) -> None:
    """A low histogram for each model, one under another. `top` and `depth` are on the y axis's scale."""
    for row, spikes in enumerate(chart.spikes, 1):
        heights, room = bar_heights(scales.placed(spikes.edges, chart.x), spikes.shares), depth / len(chart.spikes)
        outline = shapes.histogram_outline(spikes.edges, heights / (heights.max() or 1))
        outline[:, 1] = scales.values_at(top - row * room + outline[:, 1] * room * 0.8, chart.y)
        shapes.fill(axes, [outline], look_of(spikes.style).colour, opacity=0.75)


def legend_entries(lines: Sequence[Line]) -> list[Entry]:
    """An entry for each line that has a label."""
    entries, rivals = [], _rivals(lines)
    for line in filter(lambda line: line.label, lines):
        look = _look(line, rivals, scale=1)
        if line.point or look.marker_size:
            look = look_of(line.style).marked()
        entries.append(Entry(wrapped(line.label, 44), look))
    return entries
