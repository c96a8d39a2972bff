"""A chart as a matplotlib figure, and as the bytes of an SVG, PDF or PNG file."""

import io
import re
import warnings
from collections.abc import Iterable
from operator import sub

from matplotlib.figure import Figure

from reportlib.figures.charts import Bars, Chart, Distributions, Forest, HeatMap, Lines, Overview, Panels, Timeline
from reportlib.figures.drawing import bars, distributions, forest, heat_map, lines, panels, timeline
from reportlib.figures.drawing.fonts import extra_fonts
from reportlib.figures.drawing.layout import Sheet
from reportlib.figures.drawing.style import house_style
from reportlib.figures.rendered import Rendered

DPI = 300  # what journals ask for
SCREEN_FONTS = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
# Left out, so that equal inputs give equal bytes.
METADATA = {
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
    "png": ("Software",),
}
STEPS_PER_POINT = 100  # coordinates are kept to a hundredth of a point
# What a viewer assumes anyway, and the font, which the whole picture names once.
NEEDLESS = re.compile(r"""(; font-family:)? 'DejaVu Sans'| transform="rotate\(-?0 [^"]*"|; text-anchor: start""")


def render(chart: Chart, kind: str) -> Rendered:
    """The chart as svg, pdf or png. The last two take any character that the built-in font lacks from another."""
    fonts = [] if kind == "svg" else list(extra_fonts(chart))
    file = io.BytesIO()
    with house_style(fonts), warnings.catch_warnings():
        if kind == "svg":  # whose viewer finds the glyphs
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        sheet = figure_of(chart)
        sheet.savefig(file, format=kind, dpi=DPI, metadata=dict.fromkeys(METADATA[kind]))
    content = file.getvalue()
    if kind == "svg":
        content = compact(content.decode()).replace("<svg", f'<svg font-family="{SCREEN_FONTS}"', 1).encode()
    return sheet.rendered_as(content)


def matplotlib_figure(chart: Chart) -> Figure:
    """The chart in the report's style, for the caller to change, show or save. pyplot does not know of it."""
    with house_style():
        return figure_of(chart)


def figure_of(chart: Chart) -> Sheet:
    """A figure that holds the chart and its legend. Call it within `house_style`."""
    match chart:
        case Lines():
            return lines.figure(chart)
        case Forest():
            return forest.figure(chart)
        case Bars():
            return bars.figure(chart)
        case Distributions():
            return distributions.figure(chart)
        case Panels():
            return panels.small_multiples(chart)
        case Overview():
            return panels.overview(chart)
        case Timeline():
            return timeline.figure(chart)
        case HeatMap():
            return heat_map.figure(chart)


def compact(svg: str) -> str:
    """matplotlib's SVG without fonts, line breaks, or needless ids and digits. Only tags change, never text."""
    return re.sub(r"<[^<>]*>(\n *)?", _compact_tag, svg[svg.index("<svg") :])


def _compact_tag(tag: re.Match[str]) -> str:
    text = tag[0].rstrip()
    if text.startswith("<g "):
        text = text.replace(' id="model-', ' class="model-')  # a model may have several curves
        return re.sub(r' id="(line2d|patch|text)_\d+"', "", text)
    if text.startswith("<path"):
        return re.sub(r' d="([^"]*)"', _compact_outline, text.replace("; stroke-dashoffset: 0;", ";"), count=1)
    if text.startswith("<text"):
        text = re.sub(r"font: (700 )?", _font_size, NEEDLESS.sub("", text))
    if text.startswith(("<text", "<use")):
        return re.sub(r' (x|y|transform)="[^"]*"', lambda attribute: _with_two_decimals(attribute[0]), text)
    return text


def _font_size(shorthand: re.Match[str]) -> str:
    """Some releases of matplotlib write the `font` shorthand, which is void without a family."""
    return "font-weight: 700; font-size: " if shorthand[1] else "font-size: "


def _with_two_decimals(text: str) -> str:
    return re.sub(r"(?<=\.\d\d)\d+|\n", "", text)


def _compact_outline(attribute: re.Match[str]) -> str:
    outline = attribute[1]
    if "C" in outline or "Q" in outline:  # curved
        return _with_two_decimals(attribute[0])
    pieces = "".join(map(_as_steps, outline.split("M")[1:]))
    return f' d="{pieces}"'


def _as_steps(piece: str) -> str:
    """A run of straight lines as its start and the steps from there, which take half as many characters as places."""
    places = [round(float(word) * STEPS_PER_POINT) for word in piece.replace("L", "").replace("z", "").split()]
    text = f"M{_joined(places[:2])}"
    if len(places) > 2:
        text += f"l{_joined(map(sub, places[2:], places))}"
    return f"{text}z" if "z" in piece else text


def _joined(lengths: Iterable[int]) -> str:
    return "".join(map(_in_points, lengths)).lstrip()


def _in_points(length: int) -> str:
    """A number of steps as points, with no leading zero, after a space or a minus."""
    digits = f"{abs(length) / STEPS_PER_POINT:.9g}".lstrip("0") or "0"
    return f"-{digits}" if length < 0 else f" {digits}"
