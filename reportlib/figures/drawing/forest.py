"""Forest plots: estimates with their intervals, in named rows and a panel for each measure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportlib.figures.charts import Axis, Forest, Panel
from reportlib.figures.drawing import shapes
from reportlib.figures.drawing.axes import limits, set_label, set_ticks, ticks_across
from reportlib.figures.drawing.fonts import POINTS, text_height, text_width, wrapped
from reportlib.figures.drawing.layout import PAGE, WIDEST_TILE, Box, Entry, Legend, Sheet, box_of, tiles_beside
from reportlib.figures.drawing.style import INK, PALE, Look, look_of
from reportlib.stats.arrays import Floats
from reportlib.stats.estimate import Estimate

BELOW = 0.42  # room for the ticks and the label of a panel
GAP = 0.3  # between panels
NARROWEST_PANEL = 2.2  # with its gap, unless the page has no room for that
WIDEST_NAME, WIDEST_ENTRY = 2.1, 3.4  # of a row, and in the legend
TICK_SIZE = 7.5  # points
SERIES_STEP = 0.085  # between the models in one row
DOTS_DROP = 0.065  # from an estimate down to its runs' dots


def figure(chart: Forest) -> Sheet:
    """A sheet a page wide and as tall as its rows, with the legend underneath."""
    entries = [Entry(wrapped(label, WIDEST_ENTRY), look_of(style).marked()) for style, label in chart.legend.items()]
    legend = Legend(entries, PAGE - 0.1)
    labels = ["\n".join(wrapped(line, WIDEST_NAME) for line in row.split("\n", 1)) for row in chart.rows]
    series_step = SERIES_STEP + DOTS_DROP if any(panel.dots for panel in chart.panels) else SERIES_STEP
    marks_height = series_step * max(map(_slots, chart.panels))
    heights = np.array([max(text_height(label), marks_height) + 0.1 for label in labels])
    names = Box(0, legend.height, 0.1 + text_width(labels), BELOW + float(heights.sum()) + 0.04)

    count = len(chart.panels)
    step = min((PAGE - names.width) / count, max(WIDEST_TILE - names.width, NARROWEST_PANEL))
    names = names._replace(left=(PAGE - names.width - step * count) / 2)
    seams = [names.right + place * step for place in range(count + 1)]

    sheet = Sheet(PAGE, names.top)
    boxes = [Box(seam + GAP / 2, names.bottom + BELOW, step - GAP, names.height - BELOW - 0.04) for seam in seams[:-1]]
    for panel, box in zip(chart.panels, boxes, strict=True):
        axes = sheet.place_axes(box)
        _draw_panel(panel, axes, heights, series_step)
        if chart.summary_rows:
            axes.axhline(heights[: -chart.summary_rows].sum(), color=INK, linewidth=0.8)
    _name_rows(sheet.axes[0], labels, heights, names.width)
    sheet.tiles += tiles_beside(names, seams)
    sheet.legend_tiles += legend.draw(sheet, (PAGE - legend.width) / 2, legend.height)
    return sheet


def _name_rows(axes: Axes, labels: Sequence[str], heights: Floats, room: float) -> None:
    """Set the names flush left, at the far side of their room."""
    axes.set_yticks(np.cumsum(heights) - heights / 2, labels, horizontalalignment="left")
    axes.tick_params("y", left=False, length=0, pad=(GAP / 2 + room - 0.02) * POINTS)


def _slots(panel: Panel) -> int:
    """The marks that a row has room for: one for each series, unless no two series share a row."""
    rows = zip(*panel.series.values(), strict=True)
    is_shared = any(sum(estimate is not None for estimate in row) > 1 for row in rows)
    return len(panel.series) if is_shared else 1


def _draw_panel(panel: Panel, axes: Axes, heights: Floats, series_step: float) -> None:
    centres, total = np.cumsum(heights) - heights / 2, float(heights.sum())
    slots = _slots(panel)
    low, high = _range_of(panel)
    axes.set(xlim=(low, high), ylim=(total, 0), yticks=[])
    axes.spines.left.set_visible(False)
    for order, (style, estimates) in enumerate(panel.series.items()):
        depths = centres + series_step * (order % slots - (slots - 1) / 2)
        depths -= (series_step - SERIES_STEP) / 2  # so that an estimate and its dots are centred together
        _draw_estimates(estimates, axes, depths, look_of(style))
        if style in panel.dots:
            _draw_dots(panel.dots[style], axes, depths + DOTS_DROP, look_of(style))
    for place, style in ((panel.reference, "dotted"), (panel.margin, "dashed")):
        if place is not None:
            axes.add_line(look_of(style).line([place] * 2, [total, 0])).set_zorder(0)
    rules = np.cumsum(heights)[:-1]
    rule_depths, rule_ends = shapes.segments(rules, [low] * rules.size, [high] * rules.size)
    axes.plot(rule_ends, rule_depths, color=PALE, linewidth=0.5, zorder=0)
    set_ticks(axes.xaxis, ticks_across(Axis("", low, high), box_of(axes).width, TICK_SIZE), TICK_SIZE)
    set_label(axes.xaxis, panel.label)


def _draw_estimates(estimates: Sequence[Estimate | None], axes: Axes, depths: Floats, look: Look) -> None:
    rows = [
        (depth, estimate.value, estimate.low, estimate.high)
        for depth, estimate in zip(depths, estimates, strict=True)
        if estimate
    ]
    y, values, lows, highs = np.array(rows, float).reshape(-1, 4).T
    interval_depths, interval_ends = shapes.segments(y, lows, highs)
    axes.plot(interval_ends, interval_depths, color=look.colour, linewidth=1.1, solid_capstyle="butt")
    axes.add_line(look.marker_alone().line(values, y)).set_clip_on(False)


def _draw_dots(rows: Sequence[Sequence[float]], axes: Axes, depths: Floats, look: Look) -> None:
    x = [value for values in rows for value in values]
    y = np.repeat(depths, [len(values) for values in rows])
    axes.plot(x, y, "o", color=look.colour, markersize=2.4, markeredgewidth=0, alpha=0.6)


def _range_of(panel: Panel) -> tuple[float, float]:
    """The range that holds every interval, every dot and the vertical lines, with some room."""
    ends = [panel.reference, panel.margin]
    for estimates in panel.series.values():
        for estimate in filter(None, estimates):
            ends += [estimate.low, estimate.value, estimate.high]
    for rows in panel.dots.values():
        ends += [value for values in rows for value in values]
    known = {end for end in ends if end is not None and np.isfinite(end)}
    low, high = (min(known), max(known)) if len(known) > 1 else (0, 1)
    return limits(Axis("", low, high), margin=0.05)
