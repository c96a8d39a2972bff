"""Place axes, text and legends on a figure, in inches from its lower left corner."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D

from reportlib.figures.drawing.looks import Look
from reportlib.notation import printable

COLUMN, PAGE = 3.4, 6.5  # a journal's column, and a page's text width
LINE = 0.135  # the height of a line of text
CHARACTER = 0.062  # the width of a character, on average
LEGEND_INDENT = 0.39  # from the start of an entry's sample to its words
LEGEND_GAP = 0.02  # between entries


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


class Entry(NamedTuple):
    """One line of a legend."""

    label: str
    look: Look


def add_axes(figure: Figure, box: Box) -> Axes:
    """New axes that fill `box`."""
    across, up = figure.get_size_inches()
    return figure.add_axes((box.left / across, box.bottom / up, box.width / across, box.height / up))


def box_of(axes: Axes) -> Box:
    """Where `axes` lie, without the noise of the conversion from pixels."""
    bounds = axes.bbox.transformed(axes.figure.dpi_scale_trans.inverted()).bounds
    return Box(*(round(length, 12) for length in bounds))


def write(
    figure: FigureBase,
    x: float,
    y: float,
    text: str,
    *,
    ha: str = "left",
    va: str = "baseline",
    rotation: float = 0,
    size: float | None = None,
    colour: str | None = None,
    bold: bool = False,
) -> None:
    """Set text at a place. `ha` and `va` are matplotlib's alignments."""
    assert figure.figure
    figure.text(
        x,
        y,
        text,
        transform=figure.figure.dpi_scale_trans,
        linespacing=1.15,
        ha=ha,
        va=va,
        multialignment="center" if rotation else None,
        rotation=rotation,
        fontsize=size,
        color=colour,
        fontweight="bold" if bold else "normal",
    )


def wrapped(text: str, characters: int, lines: int = 3) -> str:
    """Broken into lines of so many characters, and cut short after so many lines."""
    text = printable(text)
    if any(unicodedata.east_asian_width(character) in "WF" for character in text):
        characters = characters * 6 // 10
    return "\n".join(textwrap.wrap(text, characters, max_lines=lines, placeholder="…")) or " "


def text_height(text: str) -> float:
    """The height of wrapped text."""
    return LINE * (text.count("\n") + 1)


def text_width(texts: Iterable[str]) -> float:
    """Roughly the width of the longest line among wrapped texts."""
    return CHARACTER * max((len(line) for text in texts for line in text.split("\n")), default=0)


def legend_height(entries: Sequence[Entry]) -> float:
    """The room that one column of entries takes."""
    return sum(text_height(entry.label) + LEGEND_GAP for entry in entries) + 0.03


def draw_legend(figure: Figure, entries: Sequence[Entry], left: float, top: float) -> None:
    """One column of entries, each a sample of its line and then its words."""
    for label, look in entries:
        xs, ys = [left, left + 0.16, left + 0.32], [top - 0.058] * 3
        figure.add_artist(Line2D(xs, ys, transform=figure.dpi_scale_trans, markevery=[1], **look.options))
        write(figure, left + LEGEND_INDENT, top, label, va="top")
        top -= text_height(label) + LEGEND_GAP


class WideLegend:
    """The legend at the foot of a page-wide figure: each distinct entry once, in as many columns as fit."""

    def __init__(self, entries: Iterable[Entry], left: float) -> None:
        distinct = list(dict.fromkeys(entries))
        self._left = left
        self._step = LEGEND_INDENT + text_width(entry.label for entry in distinct) + 0.25
        most_columns = max(int((PAGE - left) / self._step), 1)
        rows = max(math.ceil(len(distinct) / most_columns), 1)
        self._columns = [distinct[start : start + rows] for start in range(0, len(distinct), rows)]
        self.height = max(map(legend_height, self._columns), default=0)

    def draw(self, figure: Figure) -> None:
        """Draw it in the lowest `height` inches."""
        for number, column in enumerate(self._columns):
            draw_legend(figure, column, self._left + number * self._step, self.height - 0.03)
