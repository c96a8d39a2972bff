"""matplotlib's SVG in fewer bytes."""

import re
from itertools import pairwise

STEPS_PER_POINT = 100  # coordinates are kept to a hundredth of a point
# What a viewer assumes anyway, and the font, which the whole picture names once.
NEEDLESS = re.compile(
    r"""(; font-family:)? 'DejaVu Sans'| transform="rotate\(-?0 [^"]*"|"""
    r"; text-anchor: start|; stroke-dashoffset: 0(?=;)"
)


def compact(svg: str) -> str:
    """Without fonts, line breaks and needless digits. Only tags change, never their text."""
    return re.sub(r"<[^<>]*>(\n *)?", _compact_tag, svg[svg.index("<svg") :])


def _compact_tag(tag: re.Match[str]) -> str:
    text = NEEDLESS.sub("", tag[0].rstrip())
    if text.startswith("<text"):
        text = re.sub(r"font: (700 )?", _font_size, text)
    if text.startswith(("<text", "<use")):
        return re.sub(r'(?<= )(x|y|transform)="[^"]*"', lambda attribute: _with_two_decimals(attribute[0]), text)
    return re.sub(r'(?<= d=")[^"]*', _compact_outline, text)


def _font_size(shorthand: re.Match[str]) -> str:
    """Some releases of matplotlib write the `font` shorthand, which is void without a family."""
    return "font-weight: 700; font-size: " if shorthand[1] else "font-size: "


def _with_two_decimals(text: str) -> str:
    return re.sub(r"(?<=\.\d\d)\d+|\n", "", text)


def _compact_outline(outline: re.Match[str]) -> str:
    if "C" in outline[0] or "Q" in outline[0]:  # curved
        return _with_two_decimals(outline[0])
    return "".join(map(_as_steps, outline[0].split("M")[1:]))


def _as_steps(piece: str) -> str:
    """A run of straight lines as its start and the steps from there, which take half as many characters as places."""
    numbers = [round(float(word) * STEPS_PER_POINT) for word in piece.split() if word not in ("L", "z")]
    corners = list(zip(numbers[::2], numbers[1::2], strict=True))
    steps = [(x - last_x, y - last_y) for (last_x, last_y), (x, y) in pairwise(corners)]
    text = f"M{_pairs(corners[:1])}"
    if steps:
        text += f"l{_pairs([step for step in steps if any(step)] or steps[:1])}"
    return f"{text}z" if "z" in piece else text


def _pairs(pairs: list[tuple[int, int]]) -> str:
    """Such as: .5-1.25 0 .1"""
    text = "".join(f" {x / STEPS_PER_POINT:.9g} {y / STEPS_PER_POINT:.9g}" for x, y in pairs)
    return text.replace(" 0.", " .").replace(" -0.", " -.").replace(" -", "-").lstrip()
