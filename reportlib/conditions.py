"""Sets of rows, described by conditions on their columns. `where` and a group's levels are both made of these."""

from dataclasses import dataclass
from datetime import datetime

Bound = float | datetime


@dataclass(frozen=True)
class OneOf:
    """The column holds one of these labels."""

    column: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Range:
    """The column's number or date is at least `start` and under `below`. One of the two may be left open."""

    column: str
    start: Bound | None = None
    below: Bound | None = None


@dataclass(frozen=True)
class Missing:
    """The column is blank."""

    column: str


Condition = OneOf | Range | Missing


@dataclass(frozen=True)
class Subset:
    """The rows that meet all of the conditions."""

    conditions: tuple[Condition, ...]
