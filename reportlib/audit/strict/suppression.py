"""Complementary suppression: pooling further levels, until no sum or difference of levels rests on a few rows.

Two breakdowns make a graph. Its nodes are their levels, and an edge weighs as many rows as two levels share. Adding up
one's levels on one side of a cut, and subtracting the other's, leaves the rows on the edges that were cut. So two
breakdowns are safe together exactly if no cut is light. A level of a third that lies within an edge can be subtracted
as well, and does not count towards its weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.min_cut import light_cut

OUTSIDE = 0  # the code of the rows that a model was not measured on
REST = 1  # that of the rows in no level that is shown. The total less those levels gives their results
FIRST_LEVEL = 2


@dataclass(eq=False)
class Breakdown:
    """The level of each cell. A cell is some rows that no breakdown tells apart."""

    codes: Ints
    suppressed: set[int] = field(default_factory=set)  # levels, counted from 0

    def suppress(self, code: int) -> None:
        """Make a level part of the rest."""
        self.codes = np.where(self.codes == code, REST, self.codes)
        self.suppressed.add(code - FIRST_LEVEL)


Choice = tuple[Breakdown, int]  # a level, by its code


def suppress(breakdowns: Sequence[Breakdown], sizes: Floats, least_rows: int) -> None:
    """Suppress levels until all is safe. `sizes` are the cells' rows. The totals must be safe among themselves."""
    combined = list(_combinations(breakdowns))
    is_settled = False
    while not is_settled:
        is_settled = True
        for first, second, third in combined:
            while choices := _remedies(first, second, third, sizes, least_rows):
                breakdown, code = _smallest(choices, sizes)
                breakdown.suppress(code)
                is_settled = False


def _combinations(breakdowns: Sequence[Breakdown]) -> Iterator[tuple[Breakdown, Breakdown, Breakdown | None]]:
    """Every pair, and then every pair with each third breakdown of the same rows."""
    same_rows: dict[bytes, list[Breakdown]] = {}
    for breakdown in breakdowns:
        same_rows.setdefault((breakdown.codes == OUTSIDE).tobytes(), []).append(breakdown)
    for first, second in combinations(breakdowns, 2):
        yield first, second, None
    for alike in same_rows.values():
        for first, second in combinations(alike, 2):
            yield from ((first, second, third) for third in alike if third not in (first, second))


def _smallest(choices: Sequence[Choice], sizes: Floats) -> Choice:
    rows = {breakdown: np.bincount(breakdown.codes, sizes) for breakdown in {breakdown for breakdown, _ in choices}}
    return min(choices, key=lambda choice: rows[choice[0]][choice[1]])


def _remedies(
    first: Breakdown, second: Breakdown, third: Breakdown | None, sizes: Floats, least_rows: int
) -> list[Choice]:
    """The levels whose suppression would best mend a light cut. There are none if no cut is light."""
    is_known = np.zeros(sizes.size, bool)
    if third:
        is_known = _within_a_level(third, first) & _within_a_level(third, second) & (third.codes != OUTSIDE)
        if not is_known.any():
            return []
    # The second's nodes are negative, so that both share the node of the rows outside.
    nodes, other_nodes = first.codes, -second.codes
    cut = light_cut(_edges(first.codes[~is_known], second.codes[~is_known], sizes[~is_known]), least_rows)
    if cut is None:
        return []
    side, other_side = _side_of(nodes, cut), _side_of(other_nodes, cut)
    is_across = side * other_side < 0
    best_first = [
        _levels(third, is_known & is_across),
        _levels(third, is_known & (side != other_side)),
        _levels(second, _opposite_the_rest(second, other_side)) + _levels(first, _opposite_the_rest(first, side)),
        _levels(second, is_across) + _levels(first, is_across),
        _levels(second, other_side != 0) + _levels(first, side != 0),
    ]
    return next(filter(None, best_first))


def _edges(codes: Ints, other_codes: Ints, sizes: Floats) -> Iterator[tuple[int, int, float]]:
    span = int(other_codes.max(initial=0)) + 1
    pairs, pair_of_cell = np.unique(codes.astype(int) * span + other_codes, return_inverse=True)
    return zip(
        (pairs // span).tolist(), (-(pairs % span)).tolist(), np.bincount(pair_of_cell, sizes).tolist(), strict=True
    )


def _within_a_level(inner: Breakdown, outer: Breakdown) -> Flags:
    """For each cell, whether its whole level of `inner` lies in one level of `outer`."""
    one_outer_code = np.zeros(inner.codes.max() + 1, int)
    one_outer_code[inner.codes] = outer.codes
    strays = np.bincount(inner.codes, one_outer_code[inner.codes] != outer.codes)
    return np.equal(strays[inner.codes], 0)


def _side_of(nodes: Ints, cut: tuple[set[int], set[int]]) -> Ints:
    """1 or −1, or 0 in another part of the graph."""
    return np.isin(nodes, list(cut[0])).astype(int) - np.isin(nodes, list(cut[1]))


def _opposite_the_rest(breakdown: Breakdown, side: Ints) -> Flags:
    """The cells whose level would bridge the cut by joining the rest."""
    return np.isin(-side, side[breakdown.codes == REST][:1]) & (side != 0)


def _levels(breakdown: Breakdown | None, cells: Flags) -> list[Choice]:
    if breakdown is None:
        return []
    return [(breakdown, code) for code in np.unique(breakdown.codes[cells]).tolist() if code >= FIRST_LEVEL]
