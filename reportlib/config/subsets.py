"""The syntax of the keys that pick rows or divide them: `where`, `datasets`, `time`, `followup` and `groups`."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, PlainValidator, WithJsonSchema

from reportlib import limits
from reportlib.conditions import Bound, Condition, OneOf, Range
from reportlib.config import forms
from reportlib.config.values import Text, as_list, as_number, as_text, is_unset
from reportlib.config.yaml_text import Bracketed
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.numerals import parse_number
from reportlib.periods import UNITS, TimeUnit

RANGE_HINT = "Write a range like {from: 18, below: 65}, where `from` is included and `below` is not"
ISO_DATE = r"\d{4}-\d\d(?:-\d\d)?"  # a month or a day

SHORT_DATASETS_FORM = forms.mapping_to(
    forms.one_or_list(forms.TEXT, minItems=1, maxItems=limits.DATASETS), minProperties=1, maxProperties=1
)

Cuts = tuple[float, ...]
Breakdown = tuple[tuple[str, Cuts], ...]  # its columns, each with the numbers at which to cut it, if any


class Bounds(NamedTuple):
    """A range, before it is tied to its column."""

    start: Bound | None
    below: Bound | None


Wanted = tuple[str, ...] | Bounds


def as_wanted(value: object) -> Wanted:
    """What `where` asks of one column."""
    if isinstance(value, Mapping):
        return _as_bounds(value)
    values = tuple(dict.fromkeys(map(as_text, as_list(value))))
    if not values:
        raise ValueError("lists no value, so it would keep no row. Fill it in or remove it")
    return values


def as_conditions(where: Mapping[str, Wanted]) -> tuple[Condition, ...]:
    return tuple(
        Range(column, *wanted) if isinstance(wanted, Bounds) else OneOf(column, wanted)
        for column, wanted in where.items()
    )


def combined(general: Mapping[str, Wanted], particular: Mapping[str, Wanted]) -> dict[str, Wanted]:
    """Both sets of conditions. Where both speak of one column, the particular one holds."""
    replaced = {column.casefold().strip() for column in particular}
    kept = {column: wanted for column, wanted in general.items() if column.casefold().strip() not in replaced}
    return {**kept, **particular}


def _as_bounds(ends: Mapping[object, object]) -> Bounds:
    if not ends or not ends.keys() <= {"from", "below"}:
        raise ValueError(f"is not a range. {RANGE_HINT}")
    start, below = _as_bound(ends.get("from")), _as_bound(ends.get("below"))
    if start is None and below is None:
        raise ValueError(f"has no bounds. {RANGE_HINT}")
    if start is not None and below is not None and not _is_under(start, below):
        raise ValueError(f"holds no value, as `from` is not under `below`. {RANGE_HINT}")
    return Bounds(start, below)


def _is_under(start: Bound, below: Bound) -> bool:
    if isinstance(start, date) and isinstance(below, date):
        return start < below
    if isinstance(start, float) and isinstance(below, float):
        return start < below
    raise ValueError("mixes a number and a date. Write both bounds in one way")


def _as_bound(value: object) -> Bound | None:
    if is_unset(value):
        return None
    text = as_text(value).strip()
    number = parse_number(text)
    if number is not None:
        return number
    if not re.fullmatch(ISO_DATE, text):
        raise ValueError(
            f"{quoted(text)} is neither a number nor a date without a time of day. Write a date like 2024-03-31"
        )
    is_month = len(text) == len("2024-03")
    try:
        return date.fromisoformat(f"{text}-01" if is_month else text)
    except ValueError:
        raise ValueError(f"{quoted(text)} is not in the calendar. Write the year, the month and the day") from None


def _range_form(bound: forms.Form) -> forms.Form:
    """A range with one or two bounds of this form."""
    end = forms.any_of(bound, forms.NULL)
    return {
        "type": "object",
        "properties": {"from": end, "below": end},
        "additionalProperties": False,
        "not": {"additionalProperties": forms.NULL},
    }


_WANTED_FORM = forms.any_of(
    forms.one_or_list(forms.TEXT, minItems=1), _range_form(forms.number()), _range_form(forms.spelled(ISO_DATE))
)

Where = Annotated[
    dict[Text, Annotated[Wanted, PlainValidator(as_wanted)]], WithJsonSchema(forms.mapping_to(_WANTED_FORM))
]


def as_entries(value: object) -> list[object]:
    """The entries of `datasets`. `{cohort: [dev, test]}` is short for one entry a value, named after it."""
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, Mapping) or len(value) != 1:
        raise ValueError(
            "must be a list of data sets, each with a `name`, or one column and its values, like {cohort: [dev, test]}"
        )
    ((column, values),) = value.items()
    names = [as_text(name) for name in as_list(values)]
    if not names:
        raise ValueError("lists no value. Write it like {cohort: [dev, test]}")
    return [{"name": name, "where": {column: name}} for name in names]


def name_key(name: object) -> str:
    """What the spellings of one data set's name have in common."""
    return " ".join(str(name).casefold().split())


class Time(NamedTuple):
    """How rows are sorted into periods."""

    column: str
    unit: TimeUnit


def as_time(value: object) -> Time:
    """One column with its unit, as in `{opened: month}`."""
    if not isinstance(value, Mapping) or len(value) != 1:
        raise ValueError("needs one column of dates and the length of a period. Write it like {opened: month}")
    ((column, typed),) = value.items()
    for unit in UNITS:
        if unit == typed:
            return Time(as_text(column), unit)
    hint = did_you_mean(str(typed), UNITS)
    raise ValueError(f"{quoted(typed)} is not a length of period.{hint} The choices are {listed(UNITS)}")


_TIME_FORM = forms.mapping_to({"enum": list(UNITS)}, minProperties=1, maxProperties=1)

Periods = Annotated[Time, PlainValidator(as_time), WithJsonSchema(_TIME_FORM)]


class Horizon(NamedTuple):
    """The time by which an event makes a case positive."""

    column: str  # with each case's time of follow-up
    time: float  # in that column's unit


def as_horizon(value: object) -> Horizon:
    """One column with a time, as in `{years: 5}`."""
    if not isinstance(value, Mapping) or len(value) != 1:
        raise ValueError("needs the column of follow-up times and the horizon in its unit. Write it like {years: 5}")
    ((column, typed),) = value.items()
    time = as_number(typed)
    if time <= 0:
        raise ValueError(f"the horizon {quoted(typed)} must be above 0")
    return Horizon(as_text(column), time)


_HORIZON_FORM = forms.mapping_to(forms.number(exclusiveMinimum=0), minProperties=1, maxProperties=1)

Followup = Annotated[Horizon, PlainValidator(as_horizon), WithJsonSchema(_HORIZON_FORM)]


def as_cuts(value: object) -> Cuts:
    """The numbers at which to cut a column, in order."""
    if isinstance(value, str) and "," in value:
        raise ValueError(_explain_comma(value))
    if isinstance(value, Bracketed) and _may_hold_decimal_comma(value):
        raise ValueError(_explain_comma(value.typed))
    return tuple(sorted({as_number(cut) for cut in as_list(value)}))


def as_breakdown(value: object) -> Breakdown:
    """One entry of `groups`."""
    columns: list[tuple[str, Cuts]] = []
    for part in as_list(value):
        if isinstance(part, Mapping):
            columns += [(as_text(name), as_cuts(cuts)) for name, cuts in part.items()]
        else:
            columns.append((as_text(part), ()))
    if not columns:
        raise ValueError("names no column. Fill it in or remove it")
    return tuple(columns)


def _may_hold_decimal_comma(cuts: Bracketed) -> bool:
    """[40,65] and [0,5,10] are plainly lists. [0,5], [18,5] and [18,5, 25] are not."""
    if not re.search(r"(?:^|[ ,])[-+−]?\d+,\d+ ?%?(?:$|,)", cuts.typed):
        return False
    is_unevenly_spaced = ", " in cuts.typed
    is_one_fraction = re.fullmatch(r"[-+−]?0,\d+ ?%?", cuts.typed) is not None
    has_leading_zero = re.search(r",0\d", cuts.typed) is not None
    numbers = [as_number(cut) for cut in cuts]
    return is_unevenly_spaced or is_one_fraction or has_leading_zero or numbers != sorted(set(numbers))


def _explain_comma(typed: str) -> str:
    parts = [part.strip() for part in typed.split(",")]
    if len(parts) == 2 and re.fullmatch(r"[-+−]?\d+,\d+ ?%?", typed.strip()):
        return (
            f"{quoted(typed)} can be read in two ways. Write [{', '.join(parts)}] for two cuts, "
            f"or {'.'.join(parts)} for one"
        )
    return f"the commas in {quoted(typed)} are unclear. Write cuts in brackets and with decimal points, like [18.5, 25]"


_ONE_CUT_FORM = forms.number() | {"not": {"type": "string", "pattern": ","}}
_CUTS_FORM = forms.any_of(_ONE_CUT_FORM, forms.list_of(forms.number()))
_COLUMN_FORM = forms.any_of(forms.TEXT, forms.mapping_to(_CUTS_FORM, minProperties=1))
_GROUPS_FORM = forms.any_of(_COLUMN_FORM, forms.list_of(forms.one_or_list(_COLUMN_FORM, minItems=1)))

Groups = Annotated[
    list[Annotated[Breakdown, PlainValidator(as_breakdown)]], BeforeValidator(as_list), WithJsonSchema(_GROUPS_FORM)
]
