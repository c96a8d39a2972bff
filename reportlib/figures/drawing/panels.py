"""Small multiples: titled panels in a grid, with one legend."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportlib.figures.charts import Axis, Distribution, Distributions, Facet, Lines, Panels
from reportlib.figures.drawing import distributions, layout, lines
from reportlib.figures.drawing.layout import CHARACTER, PAGE, Box
from reportlib.figures.drawing.looks import look_of

GAP = 0.2  # between panels that share their axes
RIGHT = 0.1  # room for half of the last tick's label
UNDER_TITLE = 0.05
NOTE_LINE = 0.12  # the height of a line of notes
NOTE_INSET = 0.06
BOLD_CHARACTER = CHARACTER * 1.15


def figure(chart: Panels) -> Figure:
    """A page wide, with the legend and the histograms' key underneath."""
    curves = [line for facet in chart.facets if isinstance(facet.chart, Lines) for line in facet.chart.lines]
    legend = layout.WideLegend(lines.legend_entries(curves), lines.LEFT if curves else 0)
    key = _key(chart)
    key_height = layout.text_height(key) + 0.06 if key else 0
    boxes, height = _grid(chart)
    height += key_height + legend.height
    drawn = Figure((PAGE, height))
    draw(chart, [layout.add_axes(drawn, box._replace(bottom=height + box.bottom)) for box in boxes])
    if key:
        layout.write(drawn, 0.03, legend.height + key_height - 0.04, key, va="top", size=7.5)
    legend.draw(drawn)
    return drawn


def draw(chart: Panels, axes: Sequence[Axes]) -> None:
    """Each facet on its axes, which are in reading order. Shared axes are labelled only at the grid's edge."""
    columns, shared = _columns(chart), _shared_axes(chart)
    for place, (facet, facet_axes) in enumerate(zip(chart.facets, axes, strict=True)):
        box = layout.box_of(facet_axes)
        if isinstance(facet.chart, Distributions):
            rows = [replace(row, span=_shared_span(row, chart)) for row in facet.chart.rows]
            distributions.draw(replace(facet.chart, rows=rows), facet_axes)
        else:
            x, y = shared or (facet.chart.x, facet.chart.y)
            is_lowest, is_leftmost = place + columns >= len(chart.facets), place % columns == 0
            x = _labelled(x, box.width, is_lowest or not shared)
            y = _labelled(y, box.height, is_leftmost or not shared)
            lines.draw(Lines(x, y, facet.chart.lines), facet_axes)
            if shared and not is_leftmost:
                facet_axes.tick_params(labelleft=False)
        title = _title(facet, box.width)
        layout.write(facet_axes.figure, box.left + 0.03, box.top + UNDER_TITLE, title, va="bottom", bold=True)
        _draw_notes(facet, facet_axes, box)


def _columns(chart: Panels) -> int:
    count = len(chart.facets)
    if chart.columns:
        return chart.columns
    if count in (1, 2, 4):
        return 2
    has_curves = any(isinstance(facet.chart, Lines) for facet in chart.facets)
    has_own_labels = has_curves and not _shared_axes(chart)
    return 3 if count <= 9 or has_own_labels else 4


def _shared_axes(chart: Panels) -> tuple[Axis, Axis] | None:
    """Axes that hold every panel's, if all are curves of the same two things."""
    charts = [facet.chart for facet in chart.facets if isinstance(facet.chart, Lines)]
    kinds = {(curves.x.label, curves.x.root, curves.y.label, curves.y.root) for curves in charts}
    if len(charts) < len(chart.facets) or len(kinds) > 1:
        return None
    return _spanning([curves.x for curves in charts]), _spanning([curves.y for curves in charts])


def _spanning(axes: Sequence[Axis]) -> Axis:
    return replace(axes[0], low=min(axis.low for axis in axes), high=max(axis.high for axis in axes))


def _shared_span(row: Distribution, chart: Panels) -> tuple[float, float]:
    """The range of this model's scores in all panels. Different models' scores may be in different units."""
    rows = [other for facet in chart.facets if isinstance(facet.chart, Distributions) for other in facet.chart.rows]
    spans = [
        distributions.span_of(other)
        for other in rows
        if other.style == row.style and other.histogram.logarithmic == row.histogram.logarithmic
    ]
    return min(low for low, _ in spans), max(high for _, high in spans)


def _labelled(axis: Axis, length: float, is_labelled: bool) -> Axis:
    if not is_labelled:
        return replace(axis, label="")
    characters = int(length / CHARACTER) + 2
    words, bracket, remark = axis.label.partition(" (")
    if bracket and len(axis.label) > characters:
        return replace(
            axis, label=f"{layout.wrapped(words, characters, 1)}\n{layout.wrapped(f'({remark}', characters, 1)}"
        )
    return replace(axis, label=layout.wrapped(axis.label, characters, 2))


def _title(facet: Facet, width: float) -> str:
    return layout.wrapped(facet.title, int(width / BOLD_CHARACTER), 2)


def _key(chart: Panels) -> str:
    """Which way the classes are drawn. Where panels differ in that, each key names its panels."""
    titles: dict[str, list[str]] = {}
    for facet in chart.facets:
        if isinstance(facet.chart, Distributions):
            titles.setdefault(distributions.key_of(facet.chart), []).append(facet.title)
    if len(titles) == 1:
        return layout.wrapped(next(iter(titles)), 105)
    return "\n".join(layout.wrapped(f"{', '.join(names)}. {key}", 105) for key, names in titles.items())


def _grid(chart: Panels) -> tuple[list[Box], float]:
    """Each facet's box, measured from the figure's top and so below 0, and the height of them all."""
    columns = _columns(chart)
    has_curves = any(isinstance(facet.chart, Lines) for facet in chart.facets)
    is_shared = _shared_axes(chart) is not None
    left = lines.LEFT if has_curves else 0
    gap = lines.LEFT + 0.06 if has_curves and not is_shared else GAP
    width = (PAGE - left - RIGHT - gap * (columns - 1)) / columns
    boxes, top = [], -0.04
    for start in range(0, len(chart.facets), columns):
        row = chart.facets[start : start + columns]
        top -= max(layout.text_height(_title(facet, width)) for facet in row) + UNDER_TITLE
        for column, facet in enumerate(row):
            height = _height(facet, width)
            boxes.append(Box(left + column * (width + gap), top - height, width, height))
        is_above_full_row = start + 2 * columns <= len(chart.facets)
        has_labels = not (is_shared and is_above_full_row)
        top -= max(_height(facet, width) + _room_below(facet, width, has_labels) for facet in row)
    return boxes, -top


def _height(facet: Facet, width: float) -> float:
    return width if isinstance(facet.chart, Lines) else distributions.height_of(facet.chart, width)


def _room_below(facet: Facet, width: float, has_label: bool) -> float:
    if isinstance(facet.chart, Distributions):
        return 0.06  # its ticks are inside its box
    ticks_height = lines.BELOW - layout.LINE
    if not has_label:
        return ticks_height
    return ticks_height + layout.text_height(_labelled(facet.chart.x, width, is_labelled=True).label)


def _draw_notes(facet: Facet, axes: Axes, box: Box) -> None:
    vertical, horizontal = facet.corner.split()
    x = box.right - NOTE_INSET if horizontal == "right" else box.left + 2 * NOTE_INSET
    top = box.top - NOTE_INSET if vertical == "upper" else box.bottom + NOTE_INSET + NOTE_LINE * len(facet.notes)
    for number, note in enumerate(facet.notes):
        text = layout.wrapped(note.text, int(box.width / CHARACTER), 1)
        colour = look_of(note.style).colour
        layout.write(axes.figure, x, top - number * NOTE_LINE, text, ha=horizontal, va="top", size=7, colour=colour)
