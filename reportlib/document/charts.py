"""What a figure shows, as data. `drawing` turns these into pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportlib.stats.curves import Histogram
from reportlib.stats.estimate import Estimate

# Okabe and Ito's colours, less the yellow, which is too pale for lines.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b8569a", "#c98a00", "#3fa2d9", "#4d4d4d")


@dataclass(frozen=True, eq=False)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    root: bool = False  # a square-root scale spreads out small values


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    style: int | str  # a model's or a class's number; `dotted` or `grey` for a reference
    x: Any
    y: Any
    point: tuple[float, float] | None = None
    bounds: tuple[Any, Any] | None = None  # draws markers with vertical intervals


@dataclass(frozen=True, eq=False)
class Lines:
    x: Axis
    y: Axis
    lines: Sequence[Line]
    wide = False


@dataclass(frozen=True, eq=False)
class Panel:
    label: str
    series: dict[int | str, Sequence[Estimate | None]]  # by style, one estimate a row
    reference: float | None = None


@dataclass(frozen=True, eq=False)
class Forest:
    rows: Sequence[str]
    panels: Sequence[Panel]
    legend: dict[int | str, str]
    wide = True


@dataclass(frozen=True, eq=False)
class Bars:
    label: str
    bars: dict[str, float]
    wide = False


@dataclass(frozen=True, eq=False)
class Distribution:
    label: str
    style: int
    histogram: Histogram
    threshold: float | None


@dataclass(frozen=True, eq=False)
class Distributions:
    rows: Sequence[Distribution]
    above: str
    below: str
    wide = False


Chart = Lines | Forest | Bars | Distributions
