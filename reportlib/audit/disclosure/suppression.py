"""Complementary suppression: merging rows into levels, until no sum or difference of levels rests on a few rows.

Two breakdowns make a graph. Its nodes are their levels, and an edge weighs as many rows as two levels share. Adding up
one's levels on one side of a cut, and subtracting the other's, leaves the rows on the edges that were cut. So two
breakdowns are safe together exactly if no cut is light. A level of a third that lies within an edge can be subtracted
as well, and does not count towards its weight.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, renumbered
from reportlib.stats.min_cut import light_cut

OUTSIDE = 0  # the code of the rows that a model was not measured on
REST = 1  # that of the rows in no level that is shown. The total less those levels gives their results
FIRST_LEVEL = 2


class Breakdown:
    """The level of each cell. A cell is some rows that no breakdown tells apart."""

    def __init__(self, codes: Ints, neighbours: Ints) -> None:
        self.own_codes = codes
        self.codes = codes.copy()
        self.neighbours = neighbours  # for a cell of the rest, the nearest level if they are ordered
        self.suppressed: set[int] = set()
        self.may_move = codes == REST  # into a level, and only once, so that the search ends

    @property
    def is_absorbed(self) -> Flags:
        """Whether each cell was taken in by a level that is not its own."""
        return (self.own_codes == REST) & (self.codes != REST)

    def move(self, cells: Flags | int, code: int) -> None:
        """Give some cells another level."""
        self.codes[cells] = code
        self.may_move[cells] = False

    def suppress(self, code: int) -> None:
        """Make a level part of the rest."""
        self.move(self.codes == code, REST)
        self.suppressed.add(code)


Choice = tuple[Breakdown, int]  # a level, by its code


class Leak(NamedTuple):
    """A light cut between two breakdowns."""

    first: Breakdown
    second: Breakdown
    side: Ints  # of each cell's level in the first: 1 or −1, or 0 in another part of the graph
    other_side: Ints  # the same for the second
    third: Breakdown | None
    is_known: Flags  # the cells that the third's levels account for

    @property
    def is_across(self) -> Flags:
        """The cells on the edges that were cut."""
        return self.side * self.other_side < 0


def suppress(breakdowns: Sequence[Breakdown], sizes: Floats, least_rows: int, may_absorb: bool) -> None:
    """Mend every light cut. `sizes` are the cells' rows. The totals must be safe among themselves."""
    is_settled = False
    while not is_settled:
        is_settled = True
        for first, second, third in _combinations(breakdowns):
            while leak := _leak(first, second, third, sizes, least_rows):
                is_mended = may_absorb and (_give_back(leak) or _absorb(leak, breakdowns, sizes))
                if not is_mended and not _suppress_a_level(leak, sizes):
                    break
                is_settled = False


def _combinations(breakdowns: Sequence[Breakdown]) -> Iterator[tuple[Breakdown, Breakdown, Breakdown | None]]:
    """Every pair, and then every pair with each third breakdown of the same rows that has a level within both."""
    for first, second in combinations(breakdowns, 2):
        yield first, second, None
    same_rows: dict[bytes, list[Breakdown]] = {}
    for breakdown in breakdowns:
        same_rows.setdefault((breakdown.codes == OUTSIDE).tobytes(), []).append(breakdown)
    for alike in same_rows.values():
        for third in alike:
            nested = {outer: _nested_levels(third, outer) for outer in alike if outer is not third}
            for first, second in combinations(nested, 2):
                if np.intersect1d(nested[first], nested[second]).size:
                    yield first, second, third


def _nested_levels(inner: Breakdown, outer: Breakdown) -> Ints:
    """The codes of the levels that lie wholly in one level of `outer`."""
    one_outer_code = np.zeros(inner.codes.max() + 1, outer.codes.dtype)
    one_outer_code[inner.codes] = outer.codes
    strays = np.bincount(inner.codes, one_outer_code[inner.codes] != outer.codes)
    return np.flatnonzero((strays == 0) & (one_outer_code != OUTSIDE))


def _leak(first: Breakdown, second: Breakdown, third: Breakdown | None, sizes: Floats, least_rows: int) -> Leak | None:
    is_known = np.zeros(sizes.size, bool)
    if third:
        is_known = np.isin(third.codes, np.intersect1d(_nested_levels(third, first), _nested_levels(third, second)))
    span = int(second.codes.max()) + 1
    pairs, pair_of_cell = renumbered(first.codes.astype(int) * span + second.codes)
    weights = np.bincount(pair_of_cell, sizes * ~is_known).astype(float)
    # The second's nodes are negative, so that both share the node of the rows outside.
    cut = light_cut(pairs // span, -(pairs % span), weights, least_rows)
    if cut is None:
        return None
    return Leak(first, second, _side_of(first.codes, cut), _side_of(-second.codes, cut), third, is_known)


def _side_of(nodes: Ints, cut: tuple[Ints, Ints]) -> Ints:
    return np.isin(nodes, cut[0]).astype(int) - np.isin(nodes, cut[1])


def _absorb(leak: Leak, breakdowns: Sequence[Breakdown], sizes: Floats) -> bool:
    """Let a level take in an exposed cell that has no level of its own, if there is one."""
    is_exposed = leak.is_across & ~leak.is_known
    for breakdown, side in ((leak.second, leak.other_side), (leak.first, leak.side)):
        for cell in np.flatnonzero(is_exposed & breakdown.may_move).tolist():
            hosts = np.flatnonzero((side == -side[cell]) & (breakdown.codes >= FIRST_LEVEL))
            if hosts.size:
                breakdown.move(cell, _best_host(cell, hosts, breakdown, breakdowns, sizes))
                return True
    return False


def _best_host(cell: int, hosts: Ints, breakdown: Breakdown, breakdowns: Sequence[Breakdown], sizes: Floats) -> int:
    """The level of the most similar cell, so that no other breakdown exposes it. Then the nearest, or the smallest."""
    codes = breakdown.codes[hosts]
    differences = np.sum([other.codes[hosts] != other.codes[cell] for other in breakdowns], axis=0)
    rows = np.bincount(breakdown.codes, sizes)[codes]
    return int(codes[np.lexsort((codes, rows, codes != breakdown.neighbours[cell], differences))[0]])


def _give_back(leak: Leak) -> bool:
    """Undo the taking in of cells that are exposed all the same."""
    for breakdown in (leak.second, leak.first):
        cells = leak.is_across & ~leak.is_known & breakdown.is_absorbed
        if cells.any():
            breakdown.move(cells, REST)
            return True
    return False


def _suppress_a_level(leak: Leak, sizes: Floats) -> bool:
    """The smallest of those that best mend the cut. A total of a few rows has none."""
    first, second, side, other_side, third, is_known = leak
    best_first = [
        _levels(third, is_known & leak.is_across),
        _levels(third, is_known & (side != other_side)),
        _levels(second, _opposite_the_rest(second, other_side)) + _levels(first, _opposite_the_rest(first, side)),
        _levels(second, leak.is_across) + _levels(first, leak.is_across),
        _levels(second, other_side != 0) + _levels(first, side != 0),
    ]
    choices = next(filter(None, best_first), None)
    if not choices:
        return False
    rows = {breakdown: np.bincount(breakdown.codes, sizes) for breakdown in {breakdown for breakdown, _ in choices}}
    breakdown, code = min(choices, key=lambda choice: rows[choice[0]][choice[1]])
    breakdown.suppress(code)
    return True


def _opposite_the_rest(breakdown: Breakdown, side: Ints) -> Flags:
    """The cells whose level would bridge the cut by joining the rest."""
    return np.isin(-side, side[breakdown.codes == REST][:1]) & (side != 0)


def _levels(breakdown: Breakdown | None, cells: Flags) -> list[Choice]:
    if breakdown is None:
        return []
    return [(breakdown, code) for code in np.unique(breakdown.codes[cells]).tolist() if code >= FIRST_LEVEL]
