"""The gaps between the levels of a group."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals, difference
from reportlib.stats.shares import Share


class PairGap(NamedTuple):
    """One level's share minus another's."""

    higher: str
    lower: str
    difference: Estimate


class ExtremeGaps(NamedTuple):
    """The pairs with the highest difference, the highest lower bound and the highest upper bound."""

    largest: PairGap
    surest: PairGap
    widest: PairGap


def extreme_gaps(shares: Mapping[str, Share], intervals: Intervals) -> ExtremeGaps:
    """Search all pairs of levels.

    The pairs are picked for their size, so the intervals are made to hold for all pairs at once: exact intervals at
    Bonferroni's level, combined by MOVER (Zou and Donner 2008).
    """
    names = list(shares)
    joint = intervals.shared_by(math.comb(len(shares), 2))
    estimates = [Estimate(share.value, *joint.exact(share.value, share.rows)) for share in shares.values()]
    values, lows, highs = np.array([(estimate.value, estimate.low, estimate.high) for estimate in estimates]).T
    gaps = np.subtract.outer(values, values)
    lower_bounds = gaps - np.hypot.outer(values - lows, highs - values)
    upper_bounds = gaps + np.hypot.outer(highs - values, values - lows)

    def highest(by_pair: Floats) -> PairGap:
        np.fill_diagonal(by_pair, -np.inf)
        higher, lower = divmod(int(by_pair.argmax()), len(names))
        return PairGap(names[higher], names[lower], difference(estimates[higher], estimates[lower]))

    return ExtremeGaps(largest=highest(gaps), surest=highest(lower_bounds), widest=highest(upper_bounds))
