"""A chart once it is drawn: the file, and where its parts are."""

from collections.abc import Sequence
from typing import NamedTuple


class View(NamedTuple):
    """A rectangle of a picture, in points from its top left. As text, it is an SVG's viewBox."""

    x: float
    y: float
    width: float
    height: float

    def __str__(self) -> str:
        return " ".join(f"{length:g}" for length in self)


class Rendered(NamedTuple):
    """The bytes of an SVG, PDF or PNG file, with the parts that its `Sheet` lists."""

    content: bytes
    whole: View
    tiles: Sequence[Sequence[View]]
    legend_tiles: Sequence[View]
    roc_square: View | None
