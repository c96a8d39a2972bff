"""Charts to pictures, with matplotlib. Everything is placed in inches: automatic layout would double the time."""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from reportlib.document.charts import COLOURS, Axis, Bars, Chart, Distributions, Forest, Lines
from reportlib.notation import number, printable
from reportlib.stats.curves import Histogram

COLUMN, PAGE = 3.4, 6.5  # a journal's column, and a page's text width
LINE = 0.135  # the height of a line of text
INK, GREY, PALE = "#222222", "#777777", "#e6e6e6"
DASHES = ((), (5, 1.6), (1.2, 1.2), (5, 1.3, 1.2, 1.3), (2.6, 1.3))
MARKERS = "osD^vPX<>hp"
SCREEN_FONTS = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # no label here is mathematics, and a user's $ must stay one
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "reportlib",
    "pdf.fonttype": 42,
}
NO_METADATA: dict[str, Any] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": {"Software": None},
}


def render(chart: Chart, kind: str, fonts: Sequence[str] = ()) -> bytes:
    """The chart as svg, pdf or png. `fonts` are families for characters that the built-in font lacks."""
    # A user's matplotlibrc must not change the report.
    defaults: dict[Any, Any] = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"}
    with matplotlib.rc_context(), warnings.catch_warnings():
        dict.update(matplotlib.rcParams, defaults)
        matplotlib.rcParams.update(STYLE | {"font.family": ["DejaVu Sans", *fonts]})
        if fonts:  # journals prefer Type 42, but it cannot embed most fonts for Chinese
            matplotlib.rcParams["pdf.fonttype"] = 3
        if kind == "svg":  # its text stays text, and the viewer finds the glyphs
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw: Any = {Lines: _lines, Forest: _forest, Bars: _bars, Distributions: _distributions}[type(chart)]
        picture = io.BytesIO()
        draw(chart).savefig(picture, format=kind, dpi=300, metadata=NO_METADATA[kind])
    return _compact(picture.getvalue().decode()).encode() if kind == "svg" else picture.getvalue()


def _compact(svg: str) -> str:
    """With the fonts named once, and coordinates to a hundredth of a point. Only tags change, never their text."""

    def tag(match: re.Match[str]) -> str:
        text = re.sub(r"(; font-family:)? 'DejaVu Sans'", "", match[0].rstrip()).replace("font: ", "font-size: ")
        return re.sub(r'(?<= )(d|x|y|transform)="[^"]*"', lambda own: re.sub(r"(\.\d\d)\d+|\n", r"\1", own[0]), text)

    body = re.sub(r"<[^<>]*>(\n *)?", tag, svg[svg.index("<svg") :])
    return body.replace("<svg", f'<svg font-family="{SCREEN_FONTS}"', 1)


def _wrapped(text: str, width: int, lines: int = 3) -> str:
    text = printable(text)
    if any(unicodedata.east_asian_width(character) in "WF" for character in text):
        width = width * 6 // 10
    return "\n".join(textwrap.wrap(text, width, max_lines=lines, placeholder="…")) or " "


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def _look(style: int | str) -> dict[str, Any]:
    if isinstance(style, str):
        dashes: Any = (0, (1, 2)) if style == "dotted" else "-"
        return {"color": INK if style == "ink" else GREY, "linewidth": 0.8, "linestyle": dashes}
    dashes = (0, DASHES[style % len(DASHES)]) if style % len(DASHES) else "-"
    return {"color": COLOURS[style % len(COLOURS)], "linewidth": 1.3, "linestyle": dashes}


def _marker(style: int | str, size: float = 5.5) -> dict[str, Any]:
    shape = MARKERS[style % len(MARKERS)] if isinstance(style, int) else "s"
    return {"marker": shape, "markersize": size * (0.85 if shape in "sD" else 1), "mec": "white", "mew": 0.5}


def _axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def _text(figure: Figure, x: float, y: float, text: str, **options: Any) -> None:
    figure.text(x, y, text, transform=figure.dpi_scale_trans, linespacing=1.15, **options)


def _legend(figure: Figure, entries: Sequence[tuple[str, dict[str, Any]]], left: float, top: float) -> None:
    for label, look in entries:
        xs, ys = [left, left + 0.16, left + 0.32], [top - 0.058] * 3
        figure.add_artist(Line2D(xs, ys, transform=figure.dpi_scale_trans, markevery=[1], **look))
        _text(figure, left + 0.39, top, label, va="top")
        top -= _height(label) + 0.02


def _legend_height(entries: Sequence[tuple[str, Any]]) -> float:
    return sum(_height(label) + 0.02 for label, _ in entries) + 0.03


def _ticks(axis: Axis, most: int = 5) -> tuple[Any, list[str]]:
    ticks: Any = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(axis.low, axis.high)
    if axis.root:
        ticks = [0.0]
        for tick in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1):
            if tick**0.5 - ticks[-1] ** 0.5 >= 0.12 * axis.high**0.5:
                ticks.append(tick)
    slack = (axis.high - axis.low) * 1e-9
    ticks = [round(tick, 12) + 0.0 for tick in ticks if axis.low - slack <= tick <= axis.high + slack]
    labels = [np.format_float_positional(tick, trim="-").replace("-", "−") for tick in ticks]
    return _placed(ticks, axis), labels


def _placed(values: Any, axis: Axis) -> Any:
    return np.sqrt(values) if axis.root else np.asarray(values)


def _segments(fixed: Any, lows: Any, highs: Any) -> tuple[Any, Any]:
    """Many intervals as one line with breaks, which draws far faster than errorbar."""
    gaps = np.full(len(fixed), np.nan)
    return np.column_stack((fixed, fixed, gaps)).ravel(), np.column_stack((lows, highs, gaps)).ravel()


def _lines(chart: Lines) -> Figure:
    entries = [
        (_wrapped(line.label, 38), _look(line.style) | (_marker(line.style) if line.point or line.bounds else {}))
        for line in chart.lines
        if line.label
    ]
    left, side, below = 0.62, 2.66, _legend_height(entries)
    figure = Figure((COLUMN, below + 0.47 + side + 0.08))
    axes = _axes(figure, left, below + 0.47, side, side)
    for line in chart.lines:
        x, y, look = _placed(line.x, chart.x), _placed(line.y, chart.y), _look(line.style)
        if line.bounds:
            bounds = (_placed(own, chart.y) for own in line.bounds)
            axes.plot(*_segments(x, *bounds), color=look["color"], linewidth=0.7, alpha=0.7)
            look |= _marker(line.style, 4.5) | {"linewidth": 0.9}
        axes.plot(x, y, zorder=1 if isinstance(line.style, str) else 3, **look)
        if line.point:
            axes.plot(
                _placed(line.point[0], chart.x),
                _placed(line.point[1], chart.y),
                color=look["color"],
                zorder=4,
                clip_on=False,
                **_marker(line.style, 6.5),
            )
    for axis, drawn, set_limits in ((chart.x, axes.xaxis, axes.set_xlim), (chart.y, axes.yaxis, axes.set_ylim)):
        low, high = _placed([axis.low, axis.high], axis)
        drawn.set_ticks(*_ticks(axis, 6 if axis.low < 0 else 5))
        set_limits(low - (high - low) * 0.015, high + (high - low) * 0.015)
    _text(figure, left + side / 2, below + 0.12, chart.x.label, ha="center")
    _text(figure, 0.03, below + 0.47 + side / 2, chart.y.label, rotation=90, va="center")
    _legend(figure, entries, left - 0.39, below - 0.03)
    return figure


def _forest(chart: Forest) -> Figure:
    labels = ["\n".join(_wrapped(line, 34) for line in row.split("\n", 1)) for row in chart.rows]
    entries = [
        (_wrapped(label, 80), _look(style) | _marker(style) | {"linestyle": "-"})
        for style, label in chart.legend.items()
    ]
    series = max(len(panel.series) for panel in chart.panels)
    heights = np.array([max(_height(label), 0.085 * series) + 0.1 for label in labels])
    centres, total = np.cumsum(heights) - heights / 2, float(heights.sum())
    left = 0.2 + 0.062 * max(len(line) for label in labels for line in label.split("\n"))
    below = _legend_height(entries)
    figure = Figure((PAGE, below + 0.45 + total + 0.04))
    step = (PAGE - left + 0.12) / len(chart.panels)
    for place, panel in enumerate(chart.panels):
        axes = _axes(figure, left + place * step, below + 0.45, step - 0.28, total)
        ends = [] if panel.reference is None else [panel.reference]
        for order, (style, estimates) in enumerate(panel.series.items()):
            rows = centres + 0.085 * (order - (len(panel.series) - 1) / 2)
            drawn = [(row, own.value, own.low, own.high) for row, own in zip(rows, estimates, strict=True) if own]
            y, values, lows, highs = np.array(drawn, float).reshape(-1, 4).T
            ends += [end for end in (*lows, *highs) if end == end]
            colour = _look(style)["color"]
            axes.plot(*_segments(y, lows, highs)[::-1], color=colour, linewidth=1.1, solid_capstyle="butt")
            axes.plot(values, y, color=colour, linestyle="none", clip_on=False, **_marker(style))
        low, high = (min(ends), max(ends)) if len(set(ends)) > 1 else (0, 1)
        low, high = low - (high - low) * 0.05, high + (high - low) * 0.05
        if panel.reference is not None:
            axes.plot([panel.reference] * 2, [0, total], zorder=0, **_look("dotted"))
        rules = np.cumsum(heights)[:-1]
        axes.plot(*_segments(rules, [low] * rules.size, [high] * rules.size)[::-1], color=PALE, linewidth=0.5, zorder=0)
        axes.set_xticks(*_ticks(Axis("", low, high), 4))
        axes.set(xlim=(low, high), ylim=(total, 0))
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
        _text(figure, left + place * step + (step - 0.28) / 2, below + 0.1, panel.label, ha="center")
    for label, centre in zip(labels, centres, strict=True):
        _text(figure, 0.02, below + 0.45 + total - centre, label, va="center")
    _legend(figure, entries, 0.03, below - 0.03)
    return figure


def _bars(chart: Bars) -> Figure:
    labels = [_wrapped(name, 22, 2) for name in chart.bars]
    heights = np.array([_height(label) + 0.08 for label in labels])
    centres, total = np.cumsum(heights) - heights / 2, float(heights.sum())
    left = 0.15 + 0.062 * max(len(line) for label in labels for line in label.split("\n"))
    figure = Figure((COLUMN, total + 0.5))
    axes = _axes(figure, left, 0.45, COLUMN - left - 0.12, total)
    longest = max(chart.bars.values()) or 1
    axes.barh(centres, list(chart.bars.values()), 0.13, color="#5b7183")
    for label, centre, value in zip(labels, centres, chart.bars.values(), strict=True):
        _text(figure, left - 0.06, 0.45 + total - centre, label, va="center", ha="right")
        axes.text(value + longest * 0.02, centre, number(value), va="center", fontsize=7)
    axes.set_xticks(*_ticks(Axis("", 0, longest * 1.22), 4))
    axes.set(xlim=(0, longest * 1.22), ylim=(total, 0))
    axes.yaxis.set_visible(False)
    _text(figure, (left + COLUMN - 0.12) / 2, 0.08, chart.label, ha="center")
    return figure


def _distributions(chart: Distributions) -> Figure:
    labels = [_wrapped(row.label, 50, 2) for row in chart.rows]
    key = _wrapped(f"Upwards: {chart.above}. Downwards: {chart.below}.", 54)
    half = 0.36 if len(labels) > 1 else 0.8
    top = sum(_height(label) + 2 * half + 0.22 for label in labels) + _height(key) + 0.08
    figure = Figure((COLUMN, top))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, COLUMN), ylim=(0, top))
    axes.set_axis_off()
    left, right = 0.18, COLUMN - 0.18
    for label, row in zip(labels, chart.rows, strict=True):
        own = row.histogram
        _text(figure, 0.03, top - 0.02, label, va="top")
        middle = top - _height(label) - half - 0.03
        x = np.repeat(np.linspace(left, right, own.edges.size), 2)
        for shares, sign, colour in ((own.positives, 1, _look(row.style)["color"]), (own.negatives, -1, "#b3b3b3")):
            y = np.pad(np.repeat(shares, 2), 1) / shares.max() * half * 0.94 * sign + middle
            axes.fill(x, y, color=colour, linewidth=0)
        places = np.linspace(left, right, own.edges.size)
        for tick in _score_ticks(own):
            name = f"{tick:g}".replace("-", "−")
            _text(
                figure,
                np.interp(tick, own.edges, places),
                middle - half - 0.02,
                name,
                ha="center",
                va="top",
                fontsize=7,
            )
        lines = [left, right, np.nan], [middle, middle, np.nan]
        if row.threshold is not None and own.edges[0] <= row.threshold <= own.edges[-1]:
            lines[0].extend([np.interp(row.threshold, own.edges, places)] * 2)
            lines[1].extend([middle - half, middle + half])
        axes.plot(*lines, color=INK, linewidth=0.7)
        top = middle - half - 0.19
    _text(figure, 0.03, top - 0.04, key, va="top", fontsize=7.5)
    return figure


def _score_ticks(histogram: Histogram) -> Any:
    low, high = histogram.edges[[0, -1]]
    if not histogram.logarithmic:
        return _ticks(Axis("", low, high))[0]
    powers = np.arange(np.ceil(np.log10(low)), np.floor(np.log10(high)) + 1)
    return 10 ** powers[:: powers.size // 7 + 1]
