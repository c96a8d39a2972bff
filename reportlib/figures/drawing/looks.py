"""The colour, dashes and marker that go with each style."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict

from matplotlib.path import Path

from reportlib.figures.charts import CLASS_COLOURS, OfClass, Style
from reportlib.figures.marks import Outline, mark_of

INK, GREY, PALE = "#222222", "#777777", "#e6e6e6"
SLATE = "#5b7183"  # for bars, which belong to no model
CURVE_WIDTH = 1.1  # points

Dashes = Literal["-", "none"] | tuple[float, tuple[float, ...]]
DASHES: dict[str, Dashes] = {"dotted": (0, (1, 2)), "dashed": (0, (5, 2.5))}


class LineOptions(TypedDict):
    """Keyword arguments of matplotlib's Line2D."""

    color: str
    linewidth: float
    linestyle: Dashes
    marker: str | Path
    markersize: float
    markeredgecolor: str
    markeredgewidth: float


@dataclass(frozen=True)
class Look:
    """How a line and its markers are drawn. Sizes are in points."""

    colour: str
    width: float
    dashes: Dashes
    outline: Outline
    marker_size: float = 0

    def marked(self, size: float = 6.5) -> "Look":
        """The same, with markers."""
        return replace(self, marker_size=size)

    def marker_alone(self, size: float = 6.5) -> "Look":
        """Its markers, with no line between them."""
        return replace(self, marker_size=size, dashes="none")

    @property
    def options(self) -> LineOptions:
        """For `Axes.plot`."""
        reach = max(abs(length) for corner in self.outline for length in corner)  # which matplotlib scales away
        return LineOptions(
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
