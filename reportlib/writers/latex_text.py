"""Plain text as LaTeX."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup

from reportlib.document.blocks import Paragraph
from reportlib.notation import printable
from reportlib.writers.widths import LONGEST_UNBROKEN

NEEDS_LUALATEX = "% Compile with LuaLaTeX and a font that has these characters.\n"

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATH = {"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "−": "-", "×": r"\times", "±": r"\pm", "→": r"\to", "≈": r"\approx"}

# pdfLaTeX's default font encoding lacks these, and T1 has them. A Unicode engine needs no switch.
_ONLY_IN_T1 = "ĄąĘęĮįŲųÐðĐđÞþŊŋ«»‹›„‚"
_SWITCH_TO_T1 = r"\ifdefined\Umathcode\else\fontencoding{T1}\selectfont\fi"

# Commands that need no package, so that a table compiles inside anyone's manuscript.
SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"\\ensuremath{{{command}}}" for character, command in _MATH.items()},
    **{character: f"{{{_SWITCH_TO_T1} {character}}}" for character in _ONLY_IN_T1},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "\xa0": "~",
}
_RELUCTANT_BREAK = r"\penalty300{}"  # TeX prefers a space, if the line has one
_TRANSLATION = str.maketrans(SYMBOLS)
_LIGATURE = re.compile(r"([-',])(?=\1)")  # TeX would set -- as a dash
_LONE_GREEK = re.compile(f"(?<![\u0370-\u03ff])[{_GREEK}](?![\u0370-\u03ff])")
_BEYOND_PDFLATEX = re.compile(
    "[^\x00-\xff\u0100-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”„‚‹›†‡‰…•€]"
)
# A long name, or Chinese, Japanese or Korean.
_UNBROKEN = re.compile(rf"(\S{{{LONGEST_UNBROKEN + 1},}}|[\u2e80-\ud7a3]{{2,}})")


def escape(text: str) -> str:
    """Text that TeX prints as it stands."""
    text = unicodedata.normalize("NFC", printable(text)).translate(_TRANSLATION)
    text = _LIGATURE.sub(lambda match: match[0] + "{}", text)
    # A Greek letter on its own is a symbol, and needs no other engine.
    return _LONE_GREEK.sub(_greek_symbol, text)


@lru_cache(maxsize=4096)  # a long table repeats its names and numbers
def breakable(text: str) -> str:
    """The text escaped, and free to break anywhere in a run that TeX would let spill into the next column."""
    pieces = []
    for index, piece in enumerate(_UNBROKEN.split(text)):
        is_unbroken = index % 2 == 1
        pieces.append(_RELUCTANT_BREAK.join(map(escape, piece)) if is_unbroken else escape(piece))
    return "".join(pieces)


def running_text(text: str) -> Markup:
    """A caption or a note, for a template."""
    return Markup(breakable(text))


def spans(paragraph: Paragraph) -> Markup:
    """A paragraph, with its emphasis and links."""
    parts = []
    for span in paragraph.spans:
        text = breakable(span.text)
        if span.code:
            text = f"\\texttt{{{text}}}"
        if span.italic:
            text = f"\\emph{{{text}}}"
        if span.bold:
            text = f"\\textbf{{{text}}}"
        if span.link:
            text = f"\\href{{{_escape_link(span.link)}}}{{{text}}}"
        parts.append(text)
    return Markup("".join(parts))


def _greek_symbol(match: re.Match[str]) -> str:
    name = unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")
    return f"\\ensuremath{{\\{name.capitalize() if match[0].isupper() else name}}}"


def _escape_link(link: str) -> str:
    return re.sub("[%#&]", r"\\\g<0>", quote(link, ":/?#@&=+%,;").replace("~", "%7E").replace("_", "%5F"))


def beyond_pdflatex(text: str) -> set[str]:
    """The characters that only a Unicode engine can set."""
    return set(_BEYOND_PDFLATEX.findall(text))
