"""The syntax of `where`: for each column, its values or a range."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, NamedTuple

from pydantic import PlainValidator, WithJsonSchema

from reportlib.conditions import Bound, Condition, OneOf, Range
from reportlib.config import forms
from reportlib.config.values import Text, as_list, as_text, is_unset
from reportlib.errors import quoted
from reportlib.numerals import parse_number

RANGE_HINT = "Write a range like {from: 18, below: 65}, where `from` is included and `below` is not"
ISO_DATE = r"\d{4}-\d\d(?:-\d\d)?"  # a month or a day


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
    conditions: list[Condition] = []
    for column, wanted in where.items():
        if isinstance(wanted, Bounds):
            conditions.append(Range(column, wanted.start, wanted.below))
        else:
            conditions.append(OneOf(column, wanted))
    return tuple(conditions)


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
