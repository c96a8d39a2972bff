"""The syntax of `where`: for each column, its values or a range."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from reportlib.conditions import Bound, Condition, OneOf, Range
from reportlib.config.values import as_list, as_number, as_text
from reportlib.errors import quoted

RANGE_FORM = "Write a range like {from: 18, below: 65}, where `from` is included and `below` is not"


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
    """One condition for each column."""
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
        raise ValueError(f"is not a range. {RANGE_FORM}")
    start, below = _as_bound(ends.get("from")), _as_bound(ends.get("below"))
    if start is None and below is None:
        raise ValueError(f"has no bounds. {RANGE_FORM}")
    if start is not None and below is not None:
        if type(start) is not type(below):
            raise ValueError("mixes a number and a date. Write both bounds in one way")
        if start >= below:  # type: ignore[operator]
            raise ValueError(f"holds no value, as `from` is not under `below`. {RANGE_FORM}")
    return Bounds(start, below)


def _as_bound(value: object) -> Bound | None:
    if value is None:
        return None
    try:
        return as_number(value)
    except ValueError:
        pass
    text = as_text(value).strip()
    is_month = len(text) == len("2024-03")
    try:
        return datetime.fromisoformat(f"{text}-01" if is_month else text).replace(tzinfo=None)
    except ValueError:
        raise ValueError(f"{quoted(text)} is neither a number nor a date. Write a date like 2024-03-31") from None
