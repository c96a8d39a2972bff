"""How much room a text needs, and how to break it to fit.

Widths are those of the built-in font, which is wider than any that a browser puts in its place.
"""

import textwrap
import unicodedata
from collections.abc import Iterable
from functools import cache

from matplotlib.ft2font import FT2Font

from reportlib.figures.drawing.fonts import BUILT_IN, BUILT_IN_BOLD
from reportlib.notation import printable

POINTS = 72  # in an inch
SIZE = 8  # points, unless a figure says otherwise
LINE = 0.135  # the height of a line of text of that size
MOST_CHARACTERS = 120  # on one line
FIXED_POINT = 2**16  # FreeType's unit of width is a pixel over this


def wrapped(text: str, width: float, lines: int = 3, size: float = SIZE, bold: bool = False) -> str:
    """The text broken into lines that fit the width, and cut short after so many lines."""
    text = printable(text)
    for characters in range(min(len(text), MOST_CHARACTERS), 0, -1):
        broken = "\n".join(textwrap.wrap(text, characters, max_lines=lines, placeholder="…"))
        if text_width([broken], size, bold) <= width:
            return broken
    return ""


def text_height(text: str, size: float = SIZE) -> float:
    return LINE * (text.count("\n") + 1) * size / SIZE


def text_width(texts: Iterable[str], size: float = SIZE, bold: bool = False) -> float:
    """The width of the longest line among the texts."""
    lines = [line for text in texts for line in text.split("\n")]
    return max((sum(_ems(character, bold) for character in line) for line in lines), default=0) * size / POINTS


@cache
def _ems(character: str, bold: bool) -> float:
    """A character's width over the font's size. One that another font must supply is taken to be square."""
    font = _font(bold)
    if unicodedata.east_asian_width(character) in "WF" or not font.get_char_index(ord(character)):
        return 1
    return font.load_char(ord(character)).linearHoriAdvance / FIXED_POINT / SIZE


@cache
def _font(bold: bool) -> FT2Font:
    font = FT2Font(str(BUILT_IN_BOLD if bold else BUILT_IN))
    font.set_size(SIZE, POINTS)
    return font
