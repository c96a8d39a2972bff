"""The four cells of a confusion matrix, with what their variances need."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportlib.stats.arrays import Flags, Floats, dot
from reportlib.stats.design import Design, Size, bessel
from reportlib.stats.ranking import Ranking

TP, FN, FP, TN = CELLS = range(4)


@dataclass(frozen=True, eq=False)
class Tally:
    totals: tuple[float, ...]  # the mass in TP, FN, FP and TN
    squares: tuple[float, ...]  # their sums of squared weights
    cross: Floats | None = None  # with clusters: sums over clusters of the products of two cells' totals

    @classmethod
    def of_counts(cls, *counts: float) -> "Tally":
        return cls(counts, counts)

    def mass(self, cells: Sequence[int] = CELLS) -> float:
        return sum(self.totals[cell] for cell in cells)

    def size(self, cells: Sequence[int] = CELLS) -> Size:
        mass = self.mass(cells)
        rows = mass * (mass / sum(self.squares[cell] for cell in cells))
        if self.cross is None:
            return Size(rows, rows)
        return Size(rows, mass**2 / float(self.cross[np.ix_(cells, cells)].sum()), True)

    def covariance(self, a: Sequence[float], b: Sequence[float]) -> float:
        """Of two statistics, given each cell's influence on them."""
        if self.cross is None:
            return sum(square * x * y for square, x, y in zip(self.squares, a, b, strict=True))
        return float(np.einsum("i,ij,j", a, self.cross, b))

    def variance(self, influence: Sequence[float], size: Size) -> float:
        return max(self.covariance(influence, influence), 0.0) * (bessel(size.units) if size.clustered else 1)


def tally(truth: Flags, called: Flags | Floats, design: Design) -> Tally:
    """`called` may be a share, for a counted row whose copies were not all called alike."""
    if called.dtype != bool:
        shares = (truth * called, truth * (1 - called), ~truth * called, ~truth * (1 - called))
        squares = (float(share.sum()) if design.square is None else dot(design.square, share) for share in shares)
        return Tally(tuple(map(design.sum, shares)), tuple(squares))
    if design.plain:
        tp, positives, flagged = (int(np.count_nonzero(rows)) for rows in (truth & called, truth, called))  # type: ignore[operator]
        return Tally.of_counts(tp, positives - tp, flagged - tp, truth.size - positives - flagged + tp)
    cell = 3 - 2 * truth.view(np.int8) - called.view(np.int8)
    cross = None
    if design.cluster is not None:
        by_cluster = design.sum_by(design.cluster.astype(int) * 4 + cell, design.clusters * 4).reshape(-1, 4)
        cross = np.einsum("gi,gj->ij", by_cluster, by_cluster)
    return Tally(tuple(design.sum_by(cell, 4).tolist()), tuple(np.bincount(cell, design.square, 4).tolist()), cross)


def tallies(ranking: Ranking, thresholds: Sequence[float]) -> list[Tally]:
    """The tally at each of the ascending `thresholds`, in one sweep."""
    cuts = [side.position(thresholds).tolist() for side in ranking.classes]
    if ranking.positives.design.plain:
        positives, negatives = (side.scores.size for side in ranking.classes)
        return [Tally.of_counts(positives - fn, fn, negatives - tn, tn) for fn, tn in zip(*cuts, strict=True)]
    totals, squares, slices = [], [], []
    for side, positions in zip(ranking.classes, cuts, strict=True):
        edges = [0, *positions, side.scores.size]
        parts = [side.design.take(slice(start, stop)) for start, stop in pairwise(edges)]
        slices.append(parts)
        totals += _above_and_below([part.total for part in parts])
        squares += _above_and_below([part.length if part.square is None else part.square.sum() for part in parts])
    crosses = [None] * len(thresholds) if ranking.positives.design.cluster is None else _crosses(ranking, slices)
    return list(map(Tally, zip(*totals, strict=True), zip(*squares, strict=True), crosses))


def _above_and_below(parts: Sequence[float]) -> list[list[float]]:
    return [np.cumsum(parts[:0:-1], dtype=float)[::-1].tolist(), np.cumsum(parts[:-1], dtype=float).tolist()]


def _crosses(ranking: Ranking, slices: list[list[Design]]) -> list[Floats]:
    by_cluster = np.zeros((4, ranking.positives.design.clusters))
    by_cluster[TP], by_cluster[FP] = (side.design.by_cluster(None) for side in ranking.classes)
    crosses = []
    for parts in zip(slices[0][:-1], slices[1][:-1], strict=True):
        for part, (flagged, passed) in zip(parts, ((TP, FN), (FP, TN)), strict=True):
            assert part.cluster is not None
            mass = 1.0 if part.mass is None else part.mass
            np.subtract.at(by_cluster[flagged], part.cluster, mass)
            np.add.at(by_cluster[passed], part.cluster, mass)
        crosses.append(np.einsum("ig,jg->ij", by_cluster, by_cluster))
    return crosses
