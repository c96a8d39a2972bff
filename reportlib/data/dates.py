"""Dates as people write them. Day and month are never guessed."""

import re
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportlib.data.arrow import CellError, is_text, to_numpy
from reportlib.data.names import BLANK_SPELLINGS
from reportlib.errors import quoted

Days = NDArray[np.datetime64]

# With a space for each separator. A year of two digits could also be a day, so those formats rival each other.
DAY_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"),
    *("%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%Y %b %d", "%d %b %y", "%d%b%Y"),
)
MONTH_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b")
QUARTER_FORMAT, YEAR_FORMAT = "%Y Q", "%Y"
# Digits alone get their separators back, as strptime would let 20241 be a date.
RUN_TOGETHER = re.compile(r"((?:19|20)\d\d)m?(\d\d)(\d\d)?")
QUARTER = re.compile(r"(?P<year>\d{4}) ?q(?P<quarter>[1-4])|q(?P<first>[1-4]) ?(?P<last>\d{4})")
TIME_OF_DAY = r"[T ]+\d{1,2}:\d\d.*$"
FORMAT_WORDS = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m", "dd": "%d", "d": "%d"}


@dataclass(frozen=True, eq=False)
class Dates:
    """Each row's day, as written: a time zone shifts nothing."""

    days: Days  # NaT where missing
    resolution: str  # day, month, quarter or year. A longer span stands as its first day


def parse_dates(column: pa.ChunkedArray, date_format: str | None) -> Dates:
    """Read a column in the one format that fits all of its cells."""
    spellings, spelling_of_row = _distinct_days(column)
    texts = {index: _spaced(text) for index, text in enumerate(spellings) if text.casefold() not in BLANK_SPELLINGS}
    formats = (*DAY_FORMATS, *MONTH_FORMATS, QUARTER_FORMAT, YEAR_FORMAT)
    readings = {form: _read(list(texts.values()), form) for form in formats}
    # Real dates and ISO ones need no format, even if another file of the study does.
    if date_format and len(readings[DAY_FORMATS[0]]) < len(texts):
        stated = _as_strptime(date_format)
        readings = {stated: _read(list(texts.values()), stated)}

    def first_row(position: int) -> int:
        return int(np.argmax(spelling_of_row == list(texts)[position]))

    form = max(readings, key=lambda form: len(readings[form]))
    days = readings[form]
    if len(days) < len(texts):
        raise CellError(first_row(len(days)), _unreadable(date_format, follows_dates=bool(days)))
    for rival in readings.values():
        if len(rival) == len(days) and rival != days:
            position = next(position for position, day in enumerate(days) if day != rival[position])
            raise CellError(first_row(position), _ambiguous(days[position], rival[position]))

    day_of_spelling = np.full(len(spellings), "NaT", "datetime64[D]")
    day_of_spelling[list(texts)] = days
    return Dates(day_of_spelling[spelling_of_row], _resolution(form))


def _distinct_days(column: pa.ChunkedArray) -> tuple[list[str], NDArray[np.int32]]:
    """The column's spellings without their times of day, and which of them each row has."""
    text = pc.utf8_trim_whitespace(column if is_text(column) else column.cast(pa.string()))
    if pc.any(pc.match_substring(text, ":")).as_py():
        text = pc.replace_substring_regex(text, TIME_OF_DAY, "")
    encoded = pc.dictionary_encode(text.combine_chunks(), null_encoding="encode")
    return [spelling or "" for spelling in encoded.dictionary.to_pylist()], to_numpy(encoded.indices)


def _spaced(text: str) -> str:
    text = " ".join(re.split(r"[-/.,\s]+", text.casefold().removesuffix(".0"))).strip()
    parts = RUN_TOGETHER.fullmatch(text)
    return " ".join(filter(None, parts.groups())) if parts else text


def _as_strptime(date_format: str) -> str:
    """A format in strptime's notation or a spreadsheet's, such as DD/MM/YYYY, as `DAY_FORMATS` would write it."""
    form = re.split(r"[T ]+(?:%-?[HI]|[hH]{1,2}:)", date_format)[0].replace("%-", "%")
    if "%" not in form:
        form = re.sub("|".join(FORMAT_WORDS), lambda word: FORMAT_WORDS[word[0]], form.casefold())
    form = " ".join(re.split(r"[-/.,\s]+", form)).strip()
    return {"%Y%m%d": "%Y %m %d", "%Y%m": "%Y %m"}.get(form, form)


def _read(texts: list[str], form: str) -> list[date]:
    """The dates of the texts, up to the first that is not in this format."""
    days = []
    for text in texts:
        try:
            days.append(_first_day_of_quarter(text) if form == QUARTER_FORMAT else datetime.strptime(text, form).date())
        except (ValueError, re.error):
            break
    return days


def _first_day_of_quarter(text: str) -> date:
    match = QUARTER.fullmatch(text)
    if not match:
        raise ValueError(text)
    quarter = int(match["quarter"] or match["first"])
    return date(int(match["year"] or match["last"]), 3 * quarter - 2, 1)


def _resolution(form: str) -> str:
    if "%d" in form or "%j" in form:
        return "day"
    if form == QUARTER_FORMAT:
        return "quarter"
    return "year" if form in (YEAR_FORMAT, "%y") else "month"


def _unreadable(date_format: str | None, follows_dates: bool) -> str:
    if date_format:
        return f"is not a date in the `date_format` {quoted(date_format)}. Mend the cell or the format."
    if follows_dates:
        return "is not a date as the rows above it write them. Mend the cell."
    return "is not a date. Write dates like 2024-03-31, or say how they are written, as in `date_format: '%d/%m/%Y'`."


def _ambiguous(first: date, second: date) -> str:
    return (
        f"may be {first.day} {first:%B %Y} or {second.day} {second:%B %Y}, and no other cell settles it. "
        "Say which with `date_format`, such as '%d/%m/%Y' or '%m/%d/%Y'."
    )
