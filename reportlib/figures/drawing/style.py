"""The house style: matplotlib's settings, and the colour, dashes and marker of each model, class or reference line."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import matplotlib.style
from matplotlib.lines import Line2D
from matplotlib.path import Path
from numpy.typing import ArrayLike

from reportlib.figures.charts import CLASS_COLOURS, OfClass, Style
from reportlib.figures.drawing.fonts import SIZE
from reportlib.figures.marks import Outline, mark_of

INK, GREY, PALE = "#222222", "#777777", "#e6e6e6"
SLATE = "#5b7183"  # for bars, which belong to no model
CURVE_WIDTH, RULE_WIDTH = 1.1, 0.6  # points, as are the next
TICK_LENGTH, TICK_PAD, LABEL_PAD = 2.5, 2, 3

TICKS = {"color": INK, "major.size": TICK_LENGTH, "major.width": RULE_WIDTH, "major.pad": TICK_PAD}
SETTINGS = {
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,  # no label here is mathematics, and a user's $ must stay one
    "axes.edgecolor": INK,
    "axes.facecolor": "none",
    "axes.labelcolor": INK,
    "axes.labelpad": LABEL_PAD,
    "axes.linewidth": RULE_WIDTH,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,  # or matplotlib would measure all that is on the axes, to keep a title clear of it
    **{f"{side}tick.{key}": value for side in "xy" for key, value in TICKS.items()},
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, and the viewer finds the glyphs
    "svg.hashsalt": "reportlib",  # for the same ids each time
}

_one_figure_at_a_time = threading.Lock()  # matplotlib's settings are the whole process's


@contextmanager
def house_style(fonts: Sequence[str] = ()) -> Iterator[None]:
    """Our settings in place of the caller's and any matplotlibrc. `fonts` stand in for what the built-in one lacks."""
    # Journals prefer Type 42, but it cannot embed most fonts for Chinese.
    font_settings = {"font.family": ["DejaVu Sans", *fonts], "pdf.fonttype": 3 if fonts else 42}
    with _one_figure_at_a_time, matplotlib.style.context(["default", SETTINGS, font_settings]):
        yield


Dashes = Literal["-", "none"] | tuple[float, tuple[float, ...]]
DASHES: dict[str, Dashes] = {"dotted": (0, (1, 2)), "dashed": (0, (5, 2.5))}


@dataclass(frozen=True)
class Look:
    """How a line and its markers are drawn. Sizes are in points."""

    colour: str
    width: float
    dashes: Dashes
    outline: Outline
    marker_size: float = 0

    def marked(self, size: float = 6.5) -> "Look":
        return replace(self, marker_size=size)

    def marker_alone(self, size: float = 6.5) -> "Look":
        """This look with markers, and no line between them."""
        return replace(self, marker_size=size, dashes="none")

    def line(self, x: ArrayLike = (), y: ArrayLike = ()) -> Line2D:
        """A line that looks so. With no points, it is a sample for a legend."""
        reach = max(abs(length) for corner in self.outline for length in corner)  # which matplotlib scales away
        return Line2D(
            x,
            y,
            color=self.colour,
            linewidth=self.width,
            linestyle=self.dashes,
            marker=Path([*self.outline, self.outline[0]], closed=True) if self.marker_size else "none",
            markersize=self.marker_size * reach,
            markeredgecolor="white",
            markeredgewidth=0.5,
        )


def look_of(style: Style) -> Look:
    """A model's or a class's look, or that of a reference line.

    Dashes would hide a curve's steps, so it is by their markers that curves differ in grey print.
    """
    if isinstance(style, str):
        return Look(INK if style == "ink" else GREY, 0.8, DASHES.get(style, "-"), mark_of(1).outline)
    if isinstance(style, OfClass):
        return Look(CLASS_COLOURS[style.number % len(CLASS_COLOURS)], CURVE_WIDTH, "-", mark_of(style.number).outline)
    return Look(mark_of(style).colour, CURVE_WIDTH, "-", mark_of(style).outline)
