"""What a reader would hold against a figure: words that collide, leave the picture, or are cut by a phone's tiles."""

from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from reportlib.figures.drawing.pictures import figure_of
from reportlib.figures.drawing.style import house_style

SLACK = 0.012  # inches: a text's box is a little larger than its ink


def shown_texts(figure):
    """Those that are drawn. An axis keeps more ticks than it shows."""
    figure.draw_without_rendering()
    spare = set()
    for side in (side for axes in figure.axes for side in (axes.xaxis, axes.yaxis)):
        spare |= set(side.findobj(Text)) - {side.label, *side.get_majorticklabels()}
    return [text for text in figure.findobj(Text) if text.get_text() and text.get_visible() and text not in spare]


def faults_of(chart):
    with house_style():
        sheet = figure_of(chart)
        sheet.set_dpi(300)  # on a coarser grid, glyphs' widths are rounded
        renderer, inches = FigureCanvasAgg(sheet).get_renderer(), sheet.dpi_scale_trans.inverted()
        texts = shown_texts(sheet)
        boxes = {text: text.get_window_extent(renderer).transformed(inches).padded(-SLACK) for text in texts}

    def outside(views):
        return [text for text in texts if all(view.count_contains(boxes[text].corners()) < 4 for view in views)]

    faults = [f"{a} collides with {b}" for a, b in combinations(texts, 2) if boxes[a].overlaps(boxes[b])]
    faults += [f"{text} leaves the picture" for text in outside([sheet.bbox_inches])]
    if sheet.tiles:
        views = [Bbox.from_bounds(*view) for tile in (*sheet.tiles, sheet.legend_tiles) for view in tile]
        faults += [f"{text} is cut on a phone" for text in outside(views)]
    return faults
