"""Fonts: which ones a text needs, how much room it takes in them, and how to break it to fit.

Widths are those of the built-in font, which is wider than any that a browser puts in its place.
"""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from reportlib.errors import InputError, listed
from reportlib.notation import printable

BUILT_IN = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
BUILT_IN_BOLD = BUILT_IN.with_name("DejaVuSans-Bold.ttf")

POINTS = 72  # in an inch
SIZE = 8  # points, unless a figure says otherwise
LINE = 0.135  # the height of a line of text of that size
MOST_CHARACTERS = 120  # on one line
FIXED_POINT = 2**16  # FreeType's unit of width is a pixel over this


def texts(value: object) -> Iterator[str]:
    """All text in a block, a chart or a document."""
    if isinstance(value, str):
        yield value
    elif is_dataclass(value) and not isinstance(value, type):
        yield from texts([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, Mapping):
        yield from texts([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts(item)


def extra_fonts(content: object) -> dict[str, str]:
    """The family and the file of each installed font that `content` needs. A character in none stops the build."""
    characters = set(printable("".join(texts(content))))
    needed = set(filter(_has_a_glyph, characters))
    needed -= _characters(str(BUILT_IN))
    found = {}
    while needed:
        best = max(installed_fonts(), key=lambda path: len(needed & _characters(path)), default=None)
        if best is None or not needed & _characters(best):
            raise InputError(
                f"For pdf, docx and latex, no installed font has {listed(sorted(needed))}, which would print as boxes. "
                "Install one that does (for Chinese, Japanese or Korean, Noto Sans CJK), or rename what holds them."
            )
        font_manager.fontManager.addfont(best)
        found[FT2Font(best).family_name] = best
        needed -= _characters(best)
    return found


def _has_a_glyph(character: str) -> bool:
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    return unicodedata.category(character) != "Cf" and not is_variation_selector


@cache
def installed_fonts() -> list[str]:
    """The paths of the system's fonts, in a fixed order with plain sans faces first."""
    paths = font_manager.findSystemFonts()
    return sorted(
        paths,
        key=lambda path: (
            any(style in path for style in ("Bold", "Italic", "Oblique", "Thin", "Light")),
            "Sans" not in path,
            path,
        ),
    )


@cache
def _characters(path: str) -> frozenset[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # A last-resort font has a box for every character.
    usable = font.scalable and "last" not in font.family_name.lower()
    return frozenset(map(chr, font.get_charmap())) if usable else frozenset()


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
