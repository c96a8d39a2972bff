"""When two column names, or two labels, are the same."""

import re
import unicodedata
from collections.abc import Collection

NOT_AVAILABLE = ("NA", "N/A", "NaN", "-NaN", "null", "#N/A", "<NA>", "NaT", "\\N")
MISSING_LABELS = frozenset(map(str.casefold, (*NOT_AVAILABLE, ".", "?")))
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))
WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*|,0{1,2})?")
SCIENTIFIC = re.compile(r"[-+]?\d(\.\d+)?e[-+]\d\d")
DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")  # and not a separator of thousands
FORMULA_ERROR = re.compile(r"#(div/0!|value!|ref!|name\?|num!|null!)")


def normalised(text: str) -> str:
    """Without regard to letter case, spacing or Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(INVISIBLE).replace("−", "-")
    return " ".join(text.casefold().split())


def label_key(text: str) -> str:
    """Also makes 1, 1.0 and +1 one label, while 010 stays apart from 10 and 1.10 from 1.1."""
    key = normalised(text)
    if len(key) < 100 and (whole := WHOLE_NUMBER.fullmatch(key)):
        return str(int(key[: whole.end(1)]))
    if SCIENTIFIC.fullmatch(key) and float(key).is_integer():
        return str(int(float(key)))
    return key.replace(",", ".") if DECIMAL_COMMA.fullmatch(key) else key


def is_listed(name: str, names: Collection[str]) -> bool:
    return normalised(name) in map(normalised, names)


def natural_order(key: str) -> tuple[float, list[str]]:
    """Numbers by value, then text with its digits by value: site 2 before site 10."""
    number = float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else float("inf")
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", key)]
