"""How rows were sampled (weights, counts, clusters), and the variances that follow.

A row's *mass* is its weight times its count. A statistic's variance comes from each row's *influence*, its
change for one more unit of that row's mass: squared and summed over rows, or summed by cluster first.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportlib.stats.arrays import NOISE, Flags, Floats, Ints, dot


class Size(NamedTuple):
    """Kish's effective numbers of rows and of independent units. Without clusters the units are the rows."""

    rows: float
    units: float
    clustered: bool = False


def balanced_size(sizes: Sequence[Size]) -> Size:
    """The size behind an unweighted mean over classes, which the smallest class dominates."""
    rows = len(sizes) ** 2 / sum(1 / size.rows for size in sizes)
    units = len(sizes) ** 2 / sum(1 / size.units for size in sizes)
    return Size(rows, units, sizes[0].clustered)


@dataclass(frozen=True, eq=False)
class Design:
    length: int
    weight: Floats | None = None
    count: Floats | None = None
    cluster: Ints | None = None
    clusters: int = 0  # the codes in `cluster` lie below this

    @property
    def plain(self) -> bool:
        return self.weight is None and self.count is None and self.cluster is None

    @cached_property
    def mass(self) -> Floats | None:
        return _product(self.weight, self.count)

    @cached_property
    def square(self) -> Floats | None:
        """The squared weights of the rows that each stored row stands for."""
        return _product(self.mass, self.weight)

    @cached_property
    def total(self) -> float:
        return float(self.length if self.mass is None else self.mass.sum())

    @cached_property
    def rows(self) -> int:
        return int(self.length if self.count is None else self.count.sum())

    @cached_property
    def size(self) -> Size:
        if not self.length:
            return Size(0, 0)
        rows = self.rows if self.weight is None or self.square is None else self.total**2 / float(self.square.sum())
        if self.cluster is None:
            return Size(rows, rows)
        masses = self.by_cluster(None)
        return Size(rows, self.total**2 / dot(masses, masses), True)

    @cached_property
    def units(self) -> float:
        """What counts as the sample size in the n/(n − 1) correction of a variance."""
        return self.size.rows if self.cluster is None else int(np.count_nonzero(self.by_cluster(None)))

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom of a variance. Equal independent rows count as infinitely many."""
        if self.cluster is not None:
            squares = (self.by_cluster(None) / self.total) ** 2
            return max(float(squares.sum()) ** 2 / dot(squares, squares) - 1, 1.0)
        if self.weight is None or self.square is None:
            return math.inf
        shares = self.square / self.square.sum()
        excess = dot(shares, shares if self.count is None else shares / self.count) - 1 / self.rows
        return 1 / excess if excess > NOISE else math.inf

    def take(self, rows: Ints | Flags | slice) -> "Design":
        if isinstance(rows, slice):
            length = len(range(self.length)[rows])
        else:
            length = int(np.count_nonzero(rows)) if rows.dtype == bool else rows.size
        weight, count, cluster = (None if a is None else a[rows] for a in (self.weight, self.count, self.cluster))
        return Design(length, weight, count, cluster, self.clusters)  # type: ignore[arg-type]

    def subset(self, rows: Ints) -> "Design":
        """Like `take`, with clusters numbered afresh so that a small subset is cheap."""
        part = self.take(rows)
        if part.cluster is None:
            return part
        present, codes = np.unique(part.cluster, return_inverse=True)
        return replace(part, cluster=codes, clusters=present.size)

    def same_as(self, other: "Design") -> bool:
        """Up to the rounding with which two files may hold one weight."""
        pairs = (self.weight, other.weight, 1e-6), (self.count, other.count, 0), (self.cluster, other.cluster, 0)
        return all(a is b or (a is not None and b is not None and np.allclose(a, b, slack, 0)) for a, b, slack in pairs)

    def sum(self, values: NDArray[Any]) -> float:
        return float(values.sum()) if self.mass is None else dot(self.mass, values)

    def sum_by(self, codes: Ints, levels: int, values: NDArray[Any] | None = None) -> Floats:
        return np.bincount(codes, _product(self.mass, values), levels).astype(float, copy=False)

    def by_cluster(self, values: NDArray[Any] | None) -> Floats:
        assert self.cluster is not None
        return self.sum_by(self.cluster, self.clusters, values)

    def spread(self, influence: Floats) -> "Spread":
        squares = dot(influence if self.square is None else self.square * influence, influence)
        return Spread(self, squares, None if self.cluster is None else self.by_cluster(influence))


class Spread(NamedTuple):
    """One stratum's influence values, reduced to what a variance needs."""

    design: Design
    squares: float
    by_cluster: Floats | None


class Variance(NamedTuple):
    value: float
    of_rows: float  # what it would be if clusters were ignored


def variance(*strata: Spread) -> Variance:
    """DeLong's variance for the strata of an AUC, and Obuchowski's where they share clusters."""
    of_rows = sum(stratum.squares * bessel(stratum.design.size.rows) for stratum in strata)
    sums = [stratum.by_cluster for stratum in strata if stratum.by_cluster is not None]
    if not sums:
        return Variance(of_rows, of_rows)
    value = sum(dot(own, own) * bessel(stratum.design.units) for own, stratum in zip(sums, strata, strict=True))
    if len(sums) == 2:
        units = np.count_nonzero(strata[0].design.by_cluster(None) + strata[1].design.by_cluster(None))
        value += 2 * dot(*sums) * bessel(int(units))
    return Variance(max(value, 0.0), of_rows)


def bessel(units: float) -> float:
    return units / (units - 1) if units >= 2 else 2.0


def _product(a: NDArray[Any] | None, b: NDArray[Any] | None) -> Floats | None:
    return b if a is None else a if b is None else a * b
