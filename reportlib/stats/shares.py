"""Proportions: of some cells of a two-class confusion matrix among others, or of rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportlib.stats import resampling
from reportlib.stats.arrays import Flags, Floats, dot
from reportlib.stats.design import Design, bessel
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.tally import CELLS, Tally


class Share(NamedTuple):
    """A proportion, with what an interval or a test for it needs."""

    value: float
    rows: float  # the number of independent, unweighted rows that would be as precise


def share_of(tally: Tally, above: Sequence[int], below: Sequence[int], intervals: Intervals) -> Share:
    """The mass of the cells `above` the line over that of the cells `below` it, which must not be empty.

    Its effective size follows Korn and Graubard (1998), but is never more than Kish's.
    """
    mass = tally.mass(below)
    value = min(tally.mass(above) / mass, 1.0)
    if tally.is_counted:  # which is what the formulas below come to
        return Share(value, mass)
    size = tally.size(below)
    variance = tally.variance(share_influence(tally, above, below), size)
    return Share(value, min(intervals.effective_size(value, variance, size), size.rows))


def share_influence(tally: Tally, above: Sequence[int], below: Sequence[int]) -> list[float]:
    """The influence of a row in each cell on the share of the cells `above` the line among those `below` it."""
    mass = tally.mass(below)
    value = min(tally.mass(above) / mass, 1.0)
    influence = [0.0] * len(CELLS)
    for cell in below:
        outcome = 1 if cell in above else 0
        influence[cell] = (outcome - value) / mass
    return influence


def share_of_rows(hits: Flags | Floats, design: Design, intervals: Intervals) -> Estimate:
    """The share of rows that are hits, with the interval that `share_of` leads to. A row may be part of a hit."""
    numerator, size = design.sum(hits), design.size
    value = min(numerator / design.total, 1.0)
    _, variance, by_cluster = design.spread((hits - value) / design.total)
    if by_cluster is not None:
        variance = dot(by_cluster, by_cluster) * bessel(size.units)
    low, high = intervals.rate(value, min(intervals.effective_size(value, variance, size), size.rows))
    share = Estimate(value, low, high, numerator=numerator, denominator=design.total, method=intervals.rate_method)
    if not intervals.resamples_rates or (design.is_simple and not np.any(hits % 1)):
        return share
    return intervals.percentile(share, resampling.mean_draws(hits, design, intervals))
