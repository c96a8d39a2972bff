"""The share that some cells of a two-class confusion matrix have of others."""

from collections.abc import Sequence
from typing import NamedTuple

from reportlib.stats.intervals import Intervals
from reportlib.stats.tally import CELLS, Tally


class Share(NamedTuple):
    """A proportion, with what an interval or a test for it needs."""

    value: float
    rows: float  # the number of independent, unweighted rows that would be as precise
    influence: list[float]  # of each cell


def share_of(tally: Tally, above: Sequence[int], below: Sequence[int], intervals: Intervals) -> Share:
    """The mass of the cells `above` the line over that of the cells `below` it, which must not be empty.

    Its effective size follows Korn and Graubard (1998), but is never more than Kish's.
    """
    mass, size = tally.mass(below), tally.size(below)
    value = min(tally.mass(above) / mass, 1.0)
    influence = [0.0] * len(CELLS)
    for cell in below:
        outcome = 1 if cell in above else 0
        influence[cell] = (outcome - value) / mass
    effective_rows = intervals.effective_size(value, tally.variance(influence, size), size)
    return Share(value, min(effective_rows, size.rows), influence)
