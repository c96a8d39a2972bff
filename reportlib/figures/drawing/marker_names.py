"""Names beside the markers of a scatter plot, wherever a reader can tell whose each is."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from reportlib.figures.charts import Line
from reportlib.figures.drawing.fonts import POINTS, text_width, wrapped
from reportlib.figures.drawing.layout import box_of
from reportlib.figures.drawing.style import look_of

SIZE = 6  # points, as are the next three
RADIUS = 2.4  # of a marker
OFFSET = 3.5  # from the centre of a marker to its name
CLEARANCE = 6.5  # from a name to the centre of a marker that it does not name
MOST_TRIED = 20
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1))  # across and up; the last two suit the left corners


def draw_names(lines: Sequence[Line], axes: Axes) -> None:
    """The leftmost markers come first. A name goes on the first side that has room, or is left out."""
    markers = sorted(
        (*marker, look_of(line.style).colour)
        for line in lines
        for marker in zip(line.x, line.y, line.names, strict=False)
    )
    if not markers:
        return
    to_points = POINTS / axes.figure.dpi
    places = axes.transData.transform([(x, y) for x, y, *_ in markers]) * to_points
    names = np.array([name for _, _, name, _ in markers])
    frame = Bbox(axes.bbox.get_points() * to_points)
    taken: list[Bbox] = []
    for (x, y, name, colour), place in zip(markers[:MOST_TRIED], places, strict=False):
        text = wrapped(name, box_of(axes).width / 2, lines=1, size=SIZE)
        half_extent = np.array([text_width([text], SIZE) * POINTS, SIZE]) / 2
        for side in SIDES:
            offset = (half_extent + OFFSET / np.hypot(*side)) * side
            box = Bbox([place + offset - half_extent, place + offset + half_extent])
            is_inside = frame.count_contains(box.corners()) == 4
            covers_any = box.padded(RADIUS).count_contains(places) or box.padded(1).count_overlaps(taken)
            is_ambiguous = box.padded(CLEARANCE).count_contains(places[names != name])
            if is_inside and not covers_any and not is_ambiguous:
                axes.annotate(
                    text, (x, y), offset, textcoords="offset points", size=SIZE, color=colour, ha="center", va="center"
                )
                taken.append(box)
                break
