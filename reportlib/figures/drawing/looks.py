"""The colour, dashes and marker that go with each style."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict

from reportlib.figures.charts import CLASS_COLOURS, COLOURS, OfClass, Style

INK, GREY, PALE = "#222222", "#777777", "#e6e6e6"
SLATE = "#5b7183"  # for bars, which belong to no model
# Lines differ in dashes and markers too, for print in grey and for readers who do not see colour.
DASHES = ((), (5, 1.6), (1.2, 1.2), (5, 1.3, 1.2, 1.3), (2.6, 1.3))
MARKERS = "osD^vPX<>hp"
HEAVY_MARKERS = "sD"  # these look larger than a circle of the same size

Dashes = Literal["-", "none"] | tuple[float, tuple[float, ...]]


class LineOptions(TypedDict):
    """Keyword arguments of matplotlib's Line2D."""

    color: str
    linewidth: float
    linestyle: Dashes
    marker: str
    markersize: float
    markeredgecolor: str
    markeredgewidth: float


@dataclass(frozen=True)
class Look:
    """How a line and its markers are drawn. Sizes are in points."""

    colour: str
    width: float
    dashes: Dashes
    shape: str
    marker_size: float = 0

    def marked(self, size: float = 5.5) -> "Look":
        """The same, with markers."""
        return replace(self, marker_size=size * 0.85 if self.shape in HEAVY_MARKERS else size)

    @property
    def options(self) -> LineOptions:
        """For `Axes.plot`."""
        return LineOptions(
            color=self.colour,
            linewidth=self.width,
            linestyle=self.dashes,
            marker=self.shape if self.marker_size else "none",
            markersize=self.marker_size,
            markeredgecolor="white",
            markeredgewidth=0.5,
        )


def look_of(style: Style) -> Look:
    """A model's or a class's look, or that of a reference line."""
    if isinstance(style, str):
        return Look(INK if style == "ink" else GREY, 0.8, (0, (1, 2)) if style == "dotted" else "-", "s")
    number, colours = (style.number, CLASS_COLOURS) if isinstance(style, OfClass) else (style, COLOURS)
    dashes = DASHES[number % len(DASHES)]
    return Look(colours[number % len(colours)], 1.3, (0, dashes) if dashes else "-", MARKERS[number % len(MARKERS)])
