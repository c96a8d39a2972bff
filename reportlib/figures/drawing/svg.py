"""matplotlib's SVG in fewer bytes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import sub

STEPS_PER_POINT = 100  # coordinates are kept to a hundredth of a point
# What a viewer assumes anyway, and the font, which the whole picture names once.
NEEDLESS = re.compile(r"""(; font-family:)? 'DejaVu Sans'| transform="rotate\(-?0 [^"]*"|; text-anchor: start""")


def compact(svg: str) -> str:
    """Without fonts, line breaks and needless digits. Only tags change, never their text."""
    return re.sub(r"<[^<>]*>(\n *)?", _compact_tag, svg[svg.index("<svg") :])


def _compact_tag(tag: re.Match[str]) -> str:
    text = tag[0].rstrip()
    if text.startswith("<path"):
        return re.sub(r' d="([^"]*)"', _compact_outline, text.replace("; stroke-dashoffset: 0;", ";"), count=1)
    if text.startswith("<text"):
        text = re.sub(r"font: (700 )?", _font_size, NEEDLESS.sub("", text))
    if text.startswith(("<text", "<use")):
        return re.sub(r' (x|y|transform)="[^"]*"', lambda attribute: _with_two_decimals(attribute[0]), text)
    return text


def _font_size(shorthand: re.Match[str]) -> str:
    """Some releases of matplotlib write the `font` shorthand, which is void without a family."""
    return "font-weight: 700; font-size: " if shorthand[1] else "font-size: "


def _with_two_decimals(text: str) -> str:
    return re.sub(r"(?<=\.\d\d)\d+|\n", "", text)


def _compact_outline(attribute: re.Match[str]) -> str:
    outline = attribute[1]
    if "C" in outline or "Q" in outline:  # curved
        return _with_two_decimals(attribute[0])
    pieces = "".join(map(_as_steps, outline.split("M")[1:]))
    return f' d="{pieces}"'


def _as_steps(piece: str) -> str:
    """A run of straight lines as its start and the steps from there, which take half as many characters as places."""
    places = [round(float(word) * STEPS_PER_POINT) for word in piece.replace("L", "").replace("z", "").split()]
    text = f"M{_joined(places[:2])}"
    if len(places) > 2:
        text += f"l{_joined(map(sub, places[2:], places))}"
    return f"{text}z" if "z" in piece else text


def _joined(lengths: Iterable[int]) -> str:
    return "".join(map(_in_points, lengths)).lstrip()


@lru_cache(maxsize=4096)  # most steps are short, and recur
def _in_points(length: int) -> str:
    """With no leading zero, after a space or a minus."""
    digits = f"{abs(length) / STEPS_PER_POINT:.9g}".lstrip("0") or "0"
    return f"-{digits}" if length < 0 else f" {digits}"
