"""Plain text as LaTeX."""

import re
import unicodedata
from urllib.parse import quote

from reportlib.notation import printable

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATH = {"≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "−": "-", "×": r"\times", "±": r"\pm", "→": r"\to", "≈": r"\approx"}

# Commands that need no package, so that a table compiles inside anyone's manuscript.
SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"\\ensuremath{{{command}}}" for character, command in _MATH.items()},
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


def escape(text: str) -> str:
    text = unicodedata.normalize("NFC", printable(text))
    escaped = re.sub(r"([-',])(?=\1)", r"\1{}", "".join(SYMBOLS.get(character, character) for character in text))
    # A Greek letter on its own is a symbol, and needs no other engine.
    return re.sub(f"(?<![\u0370-\u03ff])[{_GREEK}](?![\u0370-\u03ff])", _greek_symbol, escaped)


def _greek_symbol(match: re.Match[str]) -> str:
    name = unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")
    return f"\\ensuremath{{\\{name.capitalize() if match[0].isupper() else name}}}"


def escape_link(link: str) -> str:
    return re.sub("[%#&]", r"\\\g<0>", quote(link, ":/?#@&=+%,;").replace("~", "%7E").replace("_", "%5F"))


def beyond_pdflatex(text: str) -> set[str]:
    """The characters that only a Unicode engine can set."""
    return set(
        re.findall(
            "[^\x00-\xff\u0100-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”„…•€]", text
        )
    )
