"""Sets of rows, described by conditions on their columns. `where` and a group's levels are both made of these."""

from dataclasses import dataclass
from datetime import date

from reportlib.name_kinds import ColumnName, LevelName

Bound = float | date


@dataclass(frozen=True)
class OneOf:
    """The column holds one of these labels."""

    column: ColumnName
    values: tuple[LevelName, ...]


@dataclass(frozen=True)
class Range:
    """The column's number or date is at least `start` and under `below`. One of the two may be left open."""

    column: ColumnName
    start: Bound | None = None
    below: Bound | None = None


@dataclass(frozen=True)
class Missing:
    """The column is blank."""

    column: ColumnName


Condition = OneOf | Range | Missing


@dataclass(frozen=True)
class Subset:
    """The rows that meet all of the conditions."""

    conditions: tuple[Condition, ...]


def has_a_blank(subset: Subset | None) -> bool:
    """Whether these are rows of which a value is unknown. They are then no group of people."""
    return subset is not None and any(isinstance(condition, Missing) for condition in subset.conditions)


def as_where(conditions: tuple[Condition, ...]) -> dict[str, object]:
    """The conditions as a config would write them, for report.json."""
    where: dict[str, object] = {}
    for condition in conditions:
        if isinstance(condition, OneOf):
            where[condition.column] = condition.values
        elif isinstance(condition, Range):
            where[condition.column] = _ends(condition)
    return where


def as_entry(condition: Condition) -> dict[str, object]:
    """One condition with its column, for report.json."""
    if isinstance(condition, Missing):
        return {"column": condition.column, "missing": True}
    if isinstance(condition, OneOf):
        return {"column": condition.column, "values": condition.values}
    return {"column": condition.column, **_ends(condition)}


def _ends(condition: Range) -> dict[str, float | str]:
    ends = {"from": condition.start, "below": condition.below}
    given = {key: bound for key, bound in ends.items() if bound is not None}
    return {key: bound.isoformat() if isinstance(bound, date) else bound for key, bound in given.items()}
