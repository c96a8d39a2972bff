"""Round numbers at which to cut a column into bins."""

import math

import numpy as np

from reportlib.stats.arrays import Floats

# The deciles, and a twentieth at each end, since models often fail at the extremes.
SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
LEEWAY = 0.01  # the share of the rows by which a cut may miss its quantile, to be a rounder number
FLOAT_DIGITS = 17


def round_cuts(distinct: Floats, rows: Floats) -> list[float]:
    """Cuts near the quantiles of the ascending `distinct` values, each of which that many `rows` have.

    A cut is the roundest number that will do, so it does not spell out one row's value. A few values are all cut apart.
    """
    if distinct.size <= len(SHARES) + 1:
        return [roundest(float(distinct[gap]), float(distinct[gap + 1])) for gap in range(distinct.size - 1)]
    share_below = np.cumsum(rows)[:-1] / rows.sum()  # each gap between two values
    cuts = set()
    for share in SHARES:
        distance = np.abs(share_below - share)
        gaps = np.flatnonzero(distance <= max(LEEWAY, distance.min()))
        cuts.add(roundest(float(distinct[gaps[0]]), float(distinct[gaps[-1] + 1])))
    return sorted(cuts)


def roundest(above: float, at_most: float) -> float:
    """The number with the fewest digits in this range and, of several, the nearest to its middle."""
    if above < 0 <= at_most:
        return 0.0
    middle = above / 2 + at_most / 2
    magnitude = math.floor(math.log10(max(abs(above), abs(at_most))))
    for decimals in range(-magnitude, FLOAT_DIGITS - magnitude):
        for number in (round(middle, decimals), round(at_most, decimals)):
            if above < number <= at_most:
                return number
    return at_most
