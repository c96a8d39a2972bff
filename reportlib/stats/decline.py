"""Whether a measure fell over time, and from when."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals

Shape = Literal["step", "slide", "dip"]


class Decline(NamedTuple):
    """The fall that fits the periods best."""

    shape: Shape  # to a lower level for good, steadily from some period on, or in one period only
    start: int  # the place of the first period that is lower
    usual: float  # the fitted level before it or, for a dip, elsewhere
    lowest: float  # and the fitted level at its worst


def find_decline(
    times: Sequence[int], estimates: Sequence[Estimate], intervals: Intervals, strict: Intervals
) -> Decline | None:
    """The best of all steps, slides and dips, if it is clear at the `strict` level.

    Each is a least-squares fit with inverse-variance weights. The search, which is reportlib's own, is allowed for by
    Bonferroni's correction. A standard error is taken from the interval's width, which unlike the estimated variance is
    never 0.
    """
    if len(estimates) < 2:
        return None
    values, lows, highs = np.array([(one.value, one.low, one.high) for one in estimates], float).T
    weights = (2 * intervals.z / np.maximum(highs - lows, np.finfo(float).eps)) ** 2
    candidates = list(_candidates(np.array(times, float)))
    critical = strict.shared_by(len(candidates)).z
    clear = []
    for shape, start, depth in candidates:
        fit = _fit(values, weights, depth)
        # A period that is low only beside later ones has not fallen.
        so_far = slice(start + 1)
        if fit.z > critical and (shape != "dip" or _fit(values[so_far], weights[so_far], depth[so_far]).z > critical):
            clear.append((fit.z, Decline(shape, start, fit.usual, fit.usual - fit.fall)))
    return max(clear, key=lambda found: found[0])[1] if clear else None


class _Fit(NamedTuple):
    usual: float
    fall: float
    z: float  # the fall over its standard error, rounded so that noise breaks no tie


def _fit(values: Floats, weights: Floats, depth: Floats) -> _Fit:
    """The weighted least-squares fit of values = usual − fall·depth."""
    mean_depth = np.average(depth, weights=weights)
    information = float(weights @ (depth - mean_depth) ** 2)
    fall = -float(weights @ ((depth - mean_depth) * values)) / information
    usual = float(np.average(values, weights=weights) + fall * mean_depth)
    return _Fit(usual, fall, round(fall * information**0.5, 9))


def _candidates(times: Floats) -> Iterator[tuple[Shape, int, Floats]]:
    """For each fall that is looked for, how deep it is in each period: from 0 to 1."""
    places = np.arange(times.size)
    for start in range(1, times.size):
        yield "step", start, (places >= start) * 1.0
        if start < times.size - 1:  # in the last period, all three are the same
            since = np.maximum(times - times[start - 1], 0)
            yield "slide", start, since / since[-1]
            yield "dip", start, (places == start) * 1.0
