"""What a figure shows, as data. `drawing` turns these into pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from reportlib.stats.arrays import Floats
from reportlib.stats.curves import Histogram
from reportlib.stats.estimate import Estimate

# Darker and duller, after Paul Tol's muted scheme, so that a class is not taken for a model.
CLASS_COLOURS = (
    "#332288", "#cc6677", "#8a8a1e", "#882255", "#0f5c2e", "#8a63d2", "#7a4a1e", "#000000", "#6b8e9f", "#c2185b",
)  # fmt: skip
MOST_UNEVEN = 8  # beside a histogram that is taller by more than this factor, another would look like a line


@dataclass(frozen=True)
class OfClass:
    """The style of the class with this number."""

    number: int


Style = int | OfClass | str  # a model's number; a class; or `dotted`, `dashed`, `grey` or `ink` for a reference
Corner = Literal["lower right", "upper left", "upper right"]
Values = Sequence[float] | Floats  # NaN leaves a gap


@dataclass(frozen=True, eq=False)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    root: bool = False  # a square-root scale spreads out small values
    per: int = 1  # the ticks give values per so many, which keeps small ones short


@dataclass(frozen=True, eq=False)
class Line:
    """One curve. With no label, it has no entry in the legend."""

    label: str
    style: Style
    x: Values
    y: Values
    point: tuple[float, float] | None = None  # marks one place on it
    bounds: tuple[Values, Values] | None = None  # lows and highs, drawn as markers with vertical intervals
    band: tuple[Values, Values] | None = None  # lows and highs, drawn as a shaded band
    region: tuple[Values, Values] | None = None  # x and y around a shaded band that is uncertain in both
    names: Sequence[str] = ()  # of its places, which then have a marker each, and no line


@dataclass(frozen=True, eq=False)
class Spikes:
    """A low histogram of x, under the curves."""

    style: Style
    edges: Values
    shares: Values


@dataclass(frozen=True, eq=False)
class Lines:
    """Curves on square axes."""

    x: Axis
    y: Axis
    lines: Sequence[Line]
    spikes: Sequence[Spikes] = ()
    is_roc: bool = False  # of models, so that a page can mark a threshold on them
    wide: ClassVar = False


@dataclass(frozen=True, eq=False)
class Panel:
    """One measure's column in a forest plot."""

    label: str
    series: Mapping[Style, Sequence[Estimate | None]]  # one estimate a row
    reference: float | None = None
    dots: Mapping[Style, Sequence[Sequence[float]]] = field(default_factory=dict)  # for each row, its runs' values
    margin: float | None = None  # of non-inferiority, as a place on the axis


@dataclass(frozen=True, eq=False)
class Forest:
    """Estimates with their intervals, in named rows."""

    rows: Sequence[str]
    panels: Sequence[Panel]
    legend: Mapping[Style, str]
    summary_rows: int = 0  # the last ones, which sum the others up and are ruled off
    wide: ClassVar = True


@dataclass(frozen=True, eq=False)
class Bars:
    """A horizontal bar for each name."""

    label: str
    bars: Mapping[str, float]
    decimals: int | None = None  # of the value beside each bar
    wide: ClassVar = False


@dataclass(frozen=True, eq=False)
class Distribution:
    """One model's scores: the positives' upwards and the negatives' downwards."""

    label: str  # if empty, the model's marker stands beside the row
    style: int
    histogram: Histogram
    threshold: float | None
    span: tuple[float, float]  # the axis's range
    is_logarithmic: bool = False

    @property
    def scale(self) -> tuple[float, float, bool]:
        """What rows on one axis have in common."""
        return *self.span, self.is_logarithmic

    @property
    def edges(self) -> Floats:
        """The bins' edges, within the axis's range."""
        return self.histogram.edges.clip(*self.span)

    @cached_property
    def heights(self) -> Floats:
        """The heights of the positives' bars, and of the negatives'."""
        places = np.log(self.edges) if self.is_logarithmic else self.edges
        return np.array([bar_heights(places, part) for part in (self.histogram.positives, self.histogram.negatives)])


def bar_heights(places: Floats, shares: Values) -> Floats:
    """The heights of bars between these places, whose areas follow the shares."""
    widths = np.diff(places)
    return np.divide(shares, widths, out=np.zeros(widths.size), where=widths > 0)


@dataclass(frozen=True, eq=False)
class Distributions:
    """Histograms of scores, one under another.

    For rows with no truth, leave `below` out. Only each histogram's `positives` is then drawn, and `above` names it.
    """

    rows: Sequence[Distribution]
    label: str  # of the scores' axis
    above: str
    below: str | None = None
    wide: ClassVar = False

    @property
    def key(self) -> str:
        """The words that say which rows are drawn which way."""
        return f"{self.above}." if self.below is None else f"Upwards: {self.above}. Downwards: {self.below}."

    @property
    def shares_heights(self) -> bool:
        """Whether some rows are on one axis, and all such can have one scale of height for each class."""
        shared = [peaks for peaks in self._peaks_by_scale.values() if len(peaks) > 1]
        return bool(shared) and all((peaks.max(axis=0) <= MOST_UNEVEN * peaks.min(axis=0)).all() for peaks in shared)

    @property
    def tallest_bars(self) -> dict[Distribution, Floats]:
        """For each row, the heights that fill its room upwards and downwards."""
        if self.shares_heights:
            return {row: self._peaks_by_scale[row.scale].max(axis=0) for row in self.rows}
        return {row: _peaks(row) for row in self.rows}

    @cached_property
    def _peaks_by_scale(self) -> dict[tuple[float, float, bool], Floats]:
        scales = {row.scale for row in self.rows}
        return {scale: np.array([_peaks(row) for row in self.rows if row.scale == scale]) for scale in scales}


def _peaks(row: Distribution) -> Floats:
    """Each class's tallest bar, or 1 if it has none."""
    peaks = row.heights.max(axis=1)
    return np.where(peaks > 0, peaks, 1)


@dataclass(frozen=True, eq=False)
class Note:
    """A few words inside a panel of curves, in a model's colour."""

    text: str
    style: int


@dataclass(frozen=True, eq=False)
class Facet:
    """One titled panel among small multiples."""

    title: str
    chart: Lines | Distributions
    notes: Sequence[Note] = ()
    corner: Corner = "lower right"  # where the notes go
    letter: str = ""  # by which a caption names it


@dataclass(frozen=True, eq=False)
class Panels:
    """Small multiples, in a grid at page width, with one legend."""

    facets: Sequence[Facet]
    shares_axes: bool = True  # if every panel has curves, with the same labels and scales
    wide: ClassVar = True


@dataclass(frozen=True, eq=False)
class Overview:
    """Lettered panels of different things, in a grid at page width, with one legend. None leaves a place empty."""

    rows: Sequence[Sequence[Facet | None]]
    legend: Mapping[Style, str]
    singles: Mapping[str, "Chart"] = field(default_factory=dict)  # by key: the figures whose place it takes
    wide: ClassVar = True


@dataclass(frozen=True, eq=False)
class Track:
    """One measure over time, on a linear scale. Each line's x counts periods from 0."""

    y: Axis
    lines: Sequence[Line]


@dataclass(frozen=True, eq=False)
class Volume:
    """A bar for each period."""

    label: str
    counts: Sequence[float]
    most: float = 1  # the least that its axis reaches


@dataclass(frozen=True, eq=False)
class Timeline:
    """Tracks one under another, over the same periods."""

    periods: Sequence[str]
    tracks: Sequence[Track | Volume]
    label: str = ""  # of the time axis
    stretches: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # by name: the first and the last period
    wide: ClassVar = True


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A confusion matrix, with the same classes across and down."""

    names: Sequence[str]
    columns: Sequence[Sequence[float]]  # for each class across, the share of it that goes to each class down
    across: str
    down: str
    last_row: str | None = None  # the name of one more row, which is no class and ends each column
    wide: ClassVar = True


Chart = Lines | Forest | Bars | Distributions | Panels | Overview | Timeline | HeatMap
