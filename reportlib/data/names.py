"""When two column names, or two labels, are the same; and which row of a file is its header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from reportlib.errors import InputError, quoted

NOT_AVAILABLE = ("NA", "N/A", "NaN", "-NaN", "null", "#N/A", "<NA>", "NaT", "\\N")
MISSING_LABELS = frozenset(map(str.casefold, (*NOT_AVAILABLE, ".", "?")))
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))
WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*|,0{1,2})?")
SCIENTIFIC = re.compile(r"[-+]?\d(\.\d+)?e[-+]\d\d")
DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")  # and not a separator of thousands
FORMULA_ERROR = re.compile(r"#(div/0!|value!|ref!|name\?|num!|null!)")
TOTAL = re.compile(r"(grand |sub ?)?totals?:?")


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


def find_columns(header: Sequence[str], names: Collection[str] | None, place: str) -> dict[str, int]:
    """The position of each name that the header has. With no names, of every named column."""
    keys = _header_keys(header)
    if names is None:
        names = [name.strip() for name in header if name.strip()]
    found = {}
    for name in names:
        wanted = normalised(name)
        near = [index for index, key in enumerate(keys) if wanted in key]
        exact = [index for index in near if header[index].strip() == name.strip()]
        if len(near) > 1 and len(exact) != 1:
            raise InputError(
                f"{place}: columns {near[0] + 1} and {near[1] + 1} are both called {quoted(name)}. "
                "Rename or remove one."
            )
        if near:
            found[name] = (exact or near)[0]
    return found


def _header_keys(cells: Sequence[str]) -> list[tuple[str, ...]]:
    keys: list[tuple[str, ...]] = [(normalised(cell), normalised(cell.strip().strip('"'))) for cell in cells]
    if cells and cells[0].startswith("#"):  # NumPy writes its header as a comment
        keys[0] += (normalised(cells[0][1:]),)
    return keys


def find_header(rows: Sequence[Sequence[str]], names: Collection[str] | None) -> tuple[int, int]:
    """How many of the names the likeliest header row has, and that row's index."""
    wanted = set(map(normalised, names or ()))
    best = (0, False, 0)
    for index, row in enumerate(rows if wanted else ()):
        hits = len(wanted.intersection(key for keys in _header_keys(row) for key in keys))
        best = max(best, (hits, bool(hits) and not row[0].startswith("#"), -index))
        if best[:2] == (len(wanted), True):
            break
    if best[0]:
        return best[0], -best[2]
    # No name to go by: the first row that is about as full as most.
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)
    return 0, next(
        (i for i, count in enumerate(filled) if usual and count >= max(usual[0][0] - 1, min(usual[0][0], 2))), 0
    )


def refuse_total(row: Sequence[str], others: Sequence[Sequence[str]], place: Callable[[], str]) -> None:
    """A first or last row that sums the others would be counted as one of them."""
    for column, cell in enumerate(row):
        if TOTAL.fullmatch(normalised(cell)) and not any(other[column : column + 1] == [cell] for other in others):
            raise InputError(f"{place()}: this row, {quoted(cell.strip())}, is a sum and not data. Remove it.")
