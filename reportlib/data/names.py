"""When two column names or two labels are the same, and which columns a pattern such as p_{class} stands for."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache

from reportlib import numerals

NOT_AVAILABLE = ("NA", "N/A", "NaN", "-NaN", "null", "#N/A", "<NA>", "NaT", "\\N")
MISSING_LABELS = frozenset(map(str.casefold, (*NOT_AVAILABLE, ".", "?")))
DASHES = frozenset("-–—")
BLANK_SPELLINGS = MISSING_LABELS | DASHES | {"", "none"}  # among numbers or dates, where none can be a value
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))
WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*|,0{1,2})?")
SCIENTIFIC = re.compile(r"[-+]?\d(\.\d+)?e[-+]\d\d")
DECIMAL_COMMA = re.compile(f"-?{numerals.DECIMAL_COMMA}")
FORMULA_ERROR = re.compile(r"#(div/0!|value!|ref!|name\?|num!|null!|spill!|calc!|error!)|err:5\d\d", re.IGNORECASE)

# Classes that need no `positive`, each with the positive one first.
WELL_KNOWN_PAIRS = (("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"))
IS_POSITIVE = {key: key == pair[0] for pair in WELL_KNOWN_PAIRS for key in pair}
LONGEST_NUMBER = 100  # digits; Python refuses to turn very long ones into an int

PLACEHOLDER = re.compile(r"\{(?:class|label)\}")


def normalised(text: str, keep_case: bool = False) -> str:
    """The text in one spacing, one Unicode form and, unless that is kept, one letter case."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(INVISIBLE).replace("−", "-")
    return " ".join((text if keep_case else text.casefold()).split())


def label_key(text: str, keep_case: bool = False) -> str:
    """What two spellings of one label have in common. 1, 1.0 and +1 are one; 010 and 10, or 1.10 and 1.1, are two."""
    key = normalised(text)
    whole = WHOLE_NUMBER.fullmatch(key)
    if whole and len(key) < LONGEST_NUMBER:
        return str(int(key[: whole.end(1)]))
    if SCIENTIFIC.fullmatch(key) and float(key).is_integer():
        return str(int(float(key)))
    if DECIMAL_COMMA.fullmatch(key):
        return key.replace(",", ".")
    if keep_case and key not in IS_POSITIVE:  # TRUE and True never mean different things
        return normalised(text, keep_case=True)
    return key


def is_listed(name: str, names: Collection[str]) -> bool:
    """Whether a column's name is among `names`, however it is spelled there."""
    return normalised(name) in map(normalised, names)


def pair_holding(keys: Collection[str]) -> tuple[str, str] | None:
    """The well-known pair of classes that has all of these labels, if there is one."""
    return next((pair for pair in WELL_KNOWN_PAIRS if set(keys) <= set(pair)), None)


def is_pattern(name: str) -> bool:
    """Whether the name stands for several columns."""
    return PLACEHOLDER.search(name) is not None


def filled_pattern(pattern: str, name: str) -> str:
    """The column that the pattern gives for one class or label."""
    return name.join(PLACEHOLDER.split(pattern, maxsplit=1))


def is_bare_pattern(pattern: str) -> bool:
    """Whether the pattern is only its braces, and so matches every column."""
    return PLACEHOLDER.fullmatch(pattern.strip()) is not None


def matching_names(pattern: str, header: Iterable[str]) -> dict[str, str]:
    """The names that fit the pattern, in order, each under what the braces matched."""
    matches = map(_pattern_regex(pattern).fullmatch, map(str.strip, header))
    return {match[1]: match[0] for match in matches if match}


@cache
def _pattern_regex(pattern: str) -> re.Pattern[str]:
    """As in any column's name, letter case and the width of a space do not count."""
    before, after = (re.escape(part) for part in PLACEHOLDER.split(pattern.strip(), maxsplit=1))
    return re.compile(re.sub(r"(\\ )+", r"\\s+", f"{before}(.+){after}"), re.IGNORECASE | re.DOTALL)
