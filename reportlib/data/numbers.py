"""Numbers as people write them: decimal commas, grouped digits, typographic minus signs and percentages."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import numerals
from reportlib.data.arrow import SAMPLE_ROWS, CellError
from reportlib.data.names import BLANK_SPELLINGS
from reportlib.data.printed import WRAPPED_NUMBER
from reportlib.stats.arrays import Floats

PLAIN = f"^{numerals.PLAIN}$"
STARRED = rf"^\s*\*({numerals.PLAIN})\s*$"  # Weka marks the predicted class's probability
GROUPED = r"^[-+]?[1-9]\d{{0,2}}(?:[{}]\d{{3}})+(?:[.,]\d*)?%?$"
EITHER_WAY = r"^[-+]?[1-9]\d{{0,2}}[{}]\d{{3}}%?$"  # 1,234 and 1.234 can be read in two ways
USES_OF_A_VALUE = 3  # where values come this often on average, as categories do, each is parsed only once
AMBIGUOUS = (
    "may have a decimal mark or a thousands separator. Say which mark is the decimal one, with `decimal: ','` or "
    "`decimal: '.'`."
)


def parse_numbers(text: pa.ChunkedArray, decimal: str | None, elsewhere: Callable[[], set[str]]) -> Floats:
    """NaN for a missing value and infinity for anything that is no number.

    `elsewhere` gives the decimal marks of the file's other columns, for when this one does not settle it.
    Raises CellError at a cell that can still be read in two ways.
    """
    if len(text) <= SAMPLE_ROWS or len(pc.unique(text.slice(0, SAMPLE_ROWS))) > SAMPLE_ROWS / USES_OF_A_VALUE:
        return _parse_cells(text, decimal, elsewhere)
    encoded = pc.dictionary_encode(text, null_encoding="encode").combine_chunks()
    places = np.asarray(encoded.indices)
    try:
        return _parse_cells(pa.chunked_array([encoded.dictionary]), decimal, elsewhere)[places]
    except CellError as error:
        raise CellError(int(np.argmax(places == error.row)), error.complaint) from None


def _parse_cells(text: pa.ChunkedArray, decimal: str | None, elsewhere: Callable[[], set[str]]) -> Floats:
    written = text = _tidy(text)
    if _anywhere(pc.match_substring(text, ",")) or decimal == "," or "," in elsewhere():
        text = _with_decimal_point(text, decimal, elsewhere)
    if _anywhere(pc.ends_with(text, "%")):
        text = pc.replace_substring(text, "%", "e-2")  # exact, where dividing by 100 is not
    try:
        return np.asarray(pc.cast(text, pa.float64()))
    except pa.ArrowInvalid:
        missing = pc.is_in(pc.utf8_lower(text), pa.array(sorted(BLANK_SPELLINGS), text.type))
        text = pc.if_else(pc.match_substring_regex(text, PLAIN), text, pc.if_else(missing, "nan", "inf"))
        numbers = np.asarray(pc.cast(text, pa.float64()))
    return _with_wrapped_numbers(numbers, written)


def _with_wrapped_numbers(numbers: Floats, text: pa.ChunkedArray) -> Floats:
    """A program printed these, so their decimal mark is a point whatever the file's is."""
    marks = pc.or_(pc.starts_with(text, "*"), pc.or_(pc.ends_with(text, ")"), pc.ends_with(text, "]")))
    if not _anywhere(marks):
        return numbers
    bare = pc.replace_substring_regex(text, f"{WRAPPED_NUMBER}|{STARRED}", r"\1\2")
    was_wrapped = pc.fill_null(pc.not_equal(bare, text), False)
    return np.where(
        np.asarray(was_wrapped), np.asarray(pc.if_else(was_wrapped, bare, "nan").cast(pa.float64())), numbers
    )


def decimal_marks(text: pa.ChunkedArray) -> set[str]:
    """The marks that some cell uses in a way that cannot be a grouping of thousands."""
    text = _tidy(text)
    marks = set()
    for mark, other in (".,", ",."):
        decimal = pc.match_substring_regex(text, rf"^[-+]?[\d{other}]*[{mark}]\d+({numerals.EXPONENT})?%?$")
        if _anywhere(pc.and_not(decimal, pc.match_substring_regex(text, EITHER_WAY.format(mark)))):
            marks.add(mark)
    return marks


def _tidy(text: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.utf8_trim_whitespace(text)
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "^[−–]", "-")
        text = pc.replace_substring(pc.replace_substring(text, "−", "-"), "’", "'")
    if _anywhere(pc.match_substring(text, " ")) or _anywhere(pc.match_substring(text, "'")):
        text = pc.replace_substring(text, " %", "%")
        text = _ungrouped(text, " '")
    return text


def _with_decimal_point(
    text: pa.ChunkedArray, decimal: str | None, elsewhere: Callable[[], set[str]]
) -> pa.ChunkedArray:
    marks = {decimal} if decimal else decimal_marks(text.slice(0, SAMPLE_ROWS))
    for mark, other in (",.", ".,"):
        if marks == {mark} and not _anywhere(pc.match_substring(text, other)):
            return pc.replace_substring(text, ",", ".")
    marks = {decimal} if decimal else decimal_marks(text) or elsewhere()
    doubtful = "" if decimal else _doubtful_marks(marks)
    if doubtful:
        unclear = pc.match_substring_regex(text, EITHER_WAY.format(doubtful))
        if _anywhere(unclear):
            raise CellError(pc.index(unclear, True).as_py(), AMBIGUOUS)
    if len(marks) == 1:
        text = _ungrouped(text, "," if marks == {"."} else ".")
    return text if decimal == "." else pc.replace_substring(text, ",", ".")


def _doubtful_marks(decimals: set[str]) -> str:
    """The marks that could be either, before three digits, where other cells have these decimal marks."""
    if decimals == {"."}:  # a comma among decimal points groups thousands
        return ""
    if decimals == {","}:  # but 1.234 among decimal commas may be a pasted value
        return "."
    return ",." if decimals else ","


def _ungrouped(text: pa.ChunkedArray, separators: str) -> pa.ChunkedArray:
    grouped = pc.match_substring_regex(text, GROUPED.format(separators))
    return pc.if_else(grouped, pc.replace_substring_regex(text, f"[{separators}]", ""), text)


def _anywhere(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())
