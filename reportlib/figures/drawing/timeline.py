"""Measures over time: tracks one under another, over the same periods."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from reportlib.figures.charts import Axis, Line, Timeline, Track, Volume
from reportlib.figures.drawing import lines, shapes
from reportlib.figures.drawing.axes import limits, place_y_label, room_for_y, set_label, set_ticks, tick_labels, ticks
from reportlib.figures.drawing.fonts import LINE, text_width, wrapped
from reportlib.figures.drawing.layout import COLUMN, PAGE, Box, Legend, Sheet, tiles_beside
from reportlib.figures.drawing.style import PALE, SLATE, look_of
from reportlib.notation import amount, printable

TRACK_HEIGHT, VOLUME_HEIGHT = 1.15, 0.5
TRACKS_HEIGHT = 4.2  # of them all at most, so that the figure can share a page with its text
GAP = 0.2  # between tracks
RIGHT = 0.3  # room for half of the last period's name
# Steps that divide a year of months or quarters, or span whole years, so that ticks fall on the same months.
TICK_STEPS = (1, 2, 3, 4, 6, 12)
TRACK_STEPS = 4  # at most, between the ticks of a track
TICKS_HEIGHT = 0.2  # with the periods' names
END_ROOM = 0.6  # periods, before the first and after the last
BAR_WIDTH = 0.8  # of a period


def figure(chart: Timeline) -> Sheet:
    """A sheet a page wide, with the periods' names under the last track, and the legend underneath."""
    measures = [track for track in chart.tracks if isinstance(track, Track)]
    track_height = min(TRACK_HEIGHT, TRACKS_HEIGHT / max(len(measures), 1))
    heights = [VOLUME_HEIGHT if isinstance(track, Volume) else track_height for track in chart.tracks]
    left = max(map(_room_at_left, chart.tracks, heights)) + 0.05
    legend = Legend(lines.legend_entries([line for track in measures for line in track.lines]), PAGE - left)
    below = lines.BELOW if chart.label else lines.BELOW - LINE
    stack = Box(left, legend.height + below, PAGE - left - RIGHT, sum(heights) + GAP * (len(heights) - 1))
    names = _stretch_names(chart, stack.width)
    above = GAP / 2 + LINE * max((name.count("\n") + 1 for name in names), default=0)
    sheet = Sheet(PAGE, stack.top + above)

    named = _named_periods(chart.periods, stack.width)
    top = stack.top
    for track, height in zip(chart.tracks, heights, strict=True):
        axes = sheet.place_axes(Box(left, top - height, stack.width, height))
        axes.set(xlim=(-END_ROOM, len(chart.periods) - 1 + END_ROOM), xticks=[])
        if isinstance(track, Volume):
            _draw_volume(track, axes)
        else:
            _draw_track(track, axes)
        _draw_guides(named, axes)
        set_label(axes.yaxis, _label(track, height))
        place_y_label(axes, left)
        top -= height + GAP
    highest, lowest = sheet.axes[0], sheet.axes[-1]
    for name, (first, last) in zip(names, chart.stretches.values(), strict=True):
        place = (first + last) / 2
        highest.text(place, 1.03, name, transform=highest.get_xaxis_transform(), ha="center", va="bottom")
    lowest.set_xticks(named, [printable(chart.periods[period]) for period in named])
    set_label(lowest.xaxis, printable(chart.label))

    y_axes = Box(0, stack.bottom - TICKS_HEIGHT, left, TICKS_HEIGHT + stack.height + above)
    sheet.tiles += tiles_beside(y_axes, [left, *_seam(chart.periods, stack), PAGE])
    if chart.label:
        sheet.tiles.append([Box(stack.centre - COLUMN / 2, legend.height, COLUMN, below - TICKS_HEIGHT)])
    sheet.legend_tiles += legend.draw(sheet, left, legend.height)
    return sheet


def _stretch_names(chart: Timeline, width: float) -> list[str]:
    """Each fitted to the width of its periods."""
    of_a_period = width / len(chart.periods)
    return [wrapped(name, (last - first + 1) * of_a_period, 2) for name, (first, last) in chart.stretches.items()]


def _label(track: Track | Volume, height: float) -> str:
    return wrapped(track.label if isinstance(track, Volume) else track.y.label, height + GAP - 0.02, 2)


def _room_at_left(track: Track | Volume, height: float) -> float:
    if isinstance(track, Volume):
        numbers = [amount(tick) for tick in _volume_ticks(track)]
    else:
        numbers = tick_labels(ticks(track.y, TRACK_STEPS), track.y.per, is_even=True)
    return room_for_y(_label(track, height), numbers)


def _seam(periods: Sequence[str], box: Box) -> list[float]:
    """Where a narrow screen breaks the tracks in two: near the middle, between two periods' names."""
    named = _named_periods(periods, box.width)
    middle = (len(periods) - 1) / 2
    between_names = [period + named.step / 2 for period in named[:-1]]
    if not between_names:
        return []
    place = min(between_names, key=lambda place: abs(place - middle))
    return [box.left + (place + END_ROOM) / (len(periods) - 1 + 2 * END_ROOM) * box.width]


def _named_periods(periods: Sequence[str], width: float) -> range:
    """The periods to name: as many as fit, evenly spaced."""
    name_width = text_width(periods) + 0.18
    least_step = math.ceil(len(periods) * name_width / width)
    whole_years = math.ceil(least_step / 12) * 12
    step = min(step for step in (*TICK_STEPS, whole_years) if step >= least_step)
    return range(0, len(periods), step)


def _draw_guides(periods: range, axes: Axes) -> None:
    """Pale lines that lead the eye down from a track to the periods' names."""
    x, y = shapes.segments(periods, [0] * len(periods), [1] * len(periods))
    axes.plot(x, y, transform=axes.get_xaxis_transform(), color=PALE, linewidth=0.5, zorder=0)


def _draw_track(track: Track, axes: Axes) -> None:
    axes.set_ylim(limits(track.y, margin=0.03))
    lines.draw_lines(track.lines, axes)
    for line in track.lines:
        _draw_lone_points(line, axes)
    set_ticks(axes.yaxis, ticks(track.y, TRACK_STEPS), per=track.y.per)


def _draw_lone_points(line: Line, axes: Axes) -> None:
    """A value between two gaps makes no line and no band, so it gets a marker and an interval."""
    x, y, look = np.asarray(line.x, float), np.asarray(line.y, float), look_of(line.style)
    known = np.pad(np.isfinite(y), 1)
    is_lone = known[1:-1] & ~known[:-2] & ~known[2:]
    if line.bounds or not is_lone.any():
        return
    if line.band:
        lows, highs = (np.asarray(ends, float)[is_lone] for ends in line.band)
        axes.plot(*shapes.segments(x[is_lone], lows, highs), color=look.colour, linewidth=1.5, alpha=0.3)
    axes.add_line(look.marker_alone(5).line(x[is_lone], y[is_lone])).set_zorder(3)


def _volume_ticks(volume: Volume) -> list[float]:
    return [tick for tick in ticks(Axis("", 0, max(*volume.counts, volume.most)), 3) if tick.is_integer()]


def _draw_volume(volume: Volume, axes: Axes) -> None:
    axes.set_ylim(0, max(*volume.counts, volume.most))
    bars = [shapes.rectangle(period - BAR_WIDTH / 2, 0, BAR_WIDTH, count) for period, count in enumerate(volume.counts)]
    shapes.fill(axes, bars, SLATE)
    counts = _volume_ticks(volume)
    axes.set_yticks(counts, [amount(count) for count in counts])
