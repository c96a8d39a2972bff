"""A chart as the bytes of an SVG, PDF or PNG file."""

import io
import json
from collections.abc import Sequence
from contextlib import nullcontext
from html import escape

from matplotlib.figure import Figure

from reportlib.figures.charts import Bars, Chart, Distributions, Forest, HeatMap, Lines, Overview, Panels, Timeline
from reportlib.figures.drawing import bars, distributions, forest, heat_map, lines, overview, panels, timeline
from reportlib.figures.drawing.editable import EditableSheet
from reportlib.figures.drawing.layout import Box, Sheet
from reportlib.figures.drawing.settings import house_style, missing_glyphs_allowed
from reportlib.figures.drawing.svg import compact
from reportlib.figures.drawing.text import POINTS

DPI = 300  # what journals ask for
SCREEN_FONTS = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
# Left out, so that equal inputs give equal bytes.
METADATA = {
    "svg": ("Date", "Creator", "Format", "Type"),
    "pdf": ("CreationDate", "Creator", "Producer"),
    "png": ("Software",),
}


def render(chart: Chart, kind: str, fonts: Sequence[str] = ()) -> bytes:
    """The chart as svg, pdf or png. `fonts` are families for characters that the built-in font lacks."""
    picture = io.BytesIO()
    # An SVG's text stays text, and the viewer finds the glyphs.
    with house_style(fonts), missing_glyphs_allowed() if kind == "svg" else nullcontext():
        sheet = figure_of(chart)
        sheet.savefig(picture, format=kind, dpi=DPI, metadata=dict.fromkeys(METADATA[kind]))
    if kind == "svg":
        attributes = f'font-family="{SCREEN_FONTS}" data-parts="{escape(_parts(sheet))}"'
        return compact(picture.getvalue().decode()).replace("<svg", f"<svg {attributes}", 1).encode()
    return picture.getvalue()


def matplotlib_figure(chart: Chart, fonts: Sequence[str] = ()) -> Figure:
    """The chart in the report's style, for the caller to change, show or save. pyplot does not know of it."""
    with house_style(fonts):
        sheet = figure_of(chart, EditableSheet)
    assert isinstance(sheet, EditableSheet)
    sheet.finish()
    return sheet


def figure_of(chart: Chart, new_sheet: type[Sheet] = Sheet) -> Sheet:
    """A figure that holds the chart and its legend."""
    match chart:
        case Lines():
            return lines.figure(chart, new_sheet)
        case Forest():
            return forest.figure(chart, new_sheet)
        case Bars():
            return bars.figure(chart, new_sheet)
        case Distributions():
            return distributions.figure(chart, new_sheet)
        case Panels():
            return panels.figure(chart, new_sheet)
        case Overview():
            return overview.figure(chart, new_sheet)
        case Timeline():
            return timeline.figure(chart, new_sheet)
        case HeatMap():
            return heat_map.figure(chart, new_sheet)


def _parts(sheet: Sheet) -> str:
    """The sheet's tiles and ROC square, as JSON for writers/html_pictures.py. A box is as in an SVG's viewBox."""

    def view(box: Box) -> list[float]:
        from_top = float(sheet.get_figheight()) - box.top
        return [round(length * POINTS, 2) for length in (box.left, from_top, box.width, box.height)]

    tiles = [[view(box) for box in tile] for tile in sheet.tiles]
    legend, roc = list(map(view, sheet.legend_tiles)), sheet.roc_square and view(sheet.roc_square)
    return json.dumps({"tiles": tiles, "legend": legend, "roc": roc}, separators=(",", ":"))
