"""Where axes and legends go on a figure, in inches from its lower left corner, and where a narrow screen parts it."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reportlib.figures.drawing.fonts import POINTS, SIZE, text_width
from reportlib.figures.drawing.style import Look
from reportlib.figures.rendered import Rendered, View

COLUMN, PAGE = 3.4, 6.5  # a journal's column, and a page's text width
WIDEST_TILE = 4.2  # on a phone, the text of a wider one is too small to read
SAMPLE, SAMPLE_GAP = 0.24, 0.07  # in a legend: the length of a sample, and from there to its words
COLUMN_GAP, PADDING = 0.2, 0.03
LINE_PITCH = 1.4  # ems from one line of a legend to the next
MOST_ROWS_APART = 4  # in a taller legend, a column for each kind would waste too much room


class Box(NamedTuple):
    """A rectangle on a figure."""

    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    @property
    def centre(self) -> float:
        """Halfway across."""
        return self.left + self.width / 2

    @property
    def middle(self) -> float:
        """Halfway up."""
        return self.bottom + self.height / 2

    def between(self, left: float, right: float) -> "Box":
        """A box at the same height, with these sides."""
        return Box(left, self.bottom, right - left, self.height)


Tile = Sequence[Box]  # parts of a figure that can be read alone when set side by side, such as names and one panel


class Sheet(Figure):
    """A figure that tells a page where its parts are."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__((width, height))
        self.tiles: list[Tile] = []  # in reading order, for a narrow screen to stack
        self.legend_tiles: list[Box] = []  # which follow them
        self.roc_square: Box | None = None  # where both rates of ROC curves run from 0 to 1

    def place_axes(self, box: Box) -> Axes:
        axes = self.add_axes((*self.as_shares(box.left, box.bottom), *self.as_shares(box.width, box.height)))
        axes.title.set_parse_math(True)  # a panel's own title is the left one, so this is the caller's
        return axes

    def as_shares(self, x: float, y: float) -> tuple[float, float]:
        """Lengths across and up as shares of the figure's, which is how matplotlib places things."""
        return x / self.get_figwidth(), y / self.get_figheight()

    def rendered_as(self, content: bytes) -> Rendered:
        width, height = self.get_size_inches().tolist()

        def view(box: Box) -> View:
            return View(*(round(length * POINTS, 2) for length in (box.left, height - box.top, box.width, box.height)))

        tiles, legend_tiles = [list(map(view, tile)) for tile in self.tiles], list(map(view, self.legend_tiles))
        roc_square = view(self.roc_square) if self.roc_square else None
        return Rendered(content, view(Box(0, 0, width, height)), tiles, legend_tiles, roc_square)


def box_of(axes: Axes) -> Box:
    """Where `axes` lie, without the noise of the conversion from pixels."""
    bounds = axes.bbox.transformed(axes.figure.dpi_scale_trans.inverted()).bounds
    return Box(*(round(length, 12) for length in bounds))


def tiles_beside(names: Box, seams: Sequence[float]) -> list[Tile]:
    """A tile for the stretch between each two seams, each with the names or the axis that they share."""
    return [(names, names.between(left, right)) for left, right in pairwise(seams)]


class Entry(NamedTuple):
    """One line of a legend. With no look, it is words alone."""

    label: str
    look: Look | None

    @property
    def kind(self) -> str:
        if self.look is None:
            return "words"
        return "model" if self.look.marker_size else "reference"


class Legend:
    """Each distinct entry once, in as few rows as fit `room` across. Each kind starts a column, if that fits.

    Its size is known before it is drawn, so that the sheet can be made to fit.
    """

    def __init__(self, entries: Iterable[Entry], room: float = 0, size: float = SIZE, sample: float = SAMPLE) -> None:
        kinds = [list(alike) for _, alike in groupby(dict.fromkeys(entries), lambda entry: entry.kind)]
        self._size, self._sample = size, sample
        in_one_column = [entry for alike in kinds for entry in alike]
        self._columns = [in_one_column] if in_one_column else []
        for rows in range(1, len(in_one_column)):
            runs = kinds if rows <= MOST_ROWS_APART else [in_one_column]
            columns = [alike[start : start + rows] for alike in runs for start in range(0, len(alike), rows)]
            if self._width_of_all(columns) <= room:
                self._columns = columns
                break

    @property
    def width(self) -> float:
        return self._width_of_all(self._columns)

    @property
    def height(self) -> float:
        return max(map(self._height_of, self._columns), default=0)

    def draw(self, sheet: Sheet, left: float, top: float) -> list[Box]:
        """Draw each column as a matplotlib legend, from this upper left corner on, and give their boxes."""
        boxes, em = [], self._size / POINTS
        for column in self._columns:
            has_samples = any(entry.look for entry in column)
            drawn = sheet.legend(
                [look.line() if look else Line2D([], [], linestyle="none") for _, look in column],
                [""] * len(column),  # matplotlib 3.9 would drop an entry whose label starts with an underscore
                loc="upper left",
                bbox_to_anchor=sheet.as_shares(left, top - PADDING),
                fontsize=self._size,
                handlelength=self._sample / em if has_samples else 0,
                handletextpad=SAMPLE_GAP / em if has_samples else 0,
                labelspacing=LINE_PITCH - 1,
            )
            for text, entry in zip(drawn.get_texts(), column, strict=True):
                text.set_text(entry.label)
            width, height = self._width_of(column), self._height_of(column)
            boxes.append(Box(left - PADDING, top - height, width + COLUMN_GAP, height))
            left += width + COLUMN_GAP
        return boxes

    def _width_of_all(self, columns: Sequence[Sequence[Entry]]) -> float:
        return sum(map(self._width_of, columns)) + COLUMN_GAP * (len(columns) - 1)

    def _width_of(self, column: Sequence[Entry]) -> float:
        indent = self._sample + SAMPLE_GAP if any(entry.look for entry in column) else 0
        return indent + text_width([entry.label for entry in column], self._size)

    def _height_of(self, column: Sequence[Entry]) -> float:
        lines = sum(entry.label.count("\n") + 1 for entry in column)
        return lines * LINE_PITCH * self._size / POINTS + PADDING
