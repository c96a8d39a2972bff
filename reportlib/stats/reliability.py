"""Whether a model with several classes is right as often as its confidence says (Guo et al. 2017)."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Flags, Floats, split_by
from reportlib.stats.curves import CalibrationBin
from reportlib.stats.design import Design, mean_and_variance, variance
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import at_precision
from reportlib.stats.shares import share_of_rows

BINS = 15  # of equal width, as Guo et al. have them
MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)  # the mean of |Z|


@dataclass(frozen=True)
class ReliabilityBin(CalibrationBin):
    """The rows with a confidence in this range: its mean, and the share of them that is right."""

    above: float
    up_to: float


class Reliability(NamedTuple):
    """The expected calibration error of all rows, and the bins that are large enough to be shown."""

    ece: Estimate
    bins: tuple[ReliabilityBin, ...]


def reliability(confidence: Floats, right: Flags, design: Design, intervals: Intervals, least_rows: int) -> Reliability:
    """Set the share that is right against the mean confidence, bin by bin."""
    bin_of_row = at_precision(np.arange(1, BINS) / BINS, confidence).searchsorted(confidence)
    confidence = confidence.astype(float, copy=False)
    gap = right - confidence
    bins, noise = [], 0.0
    for number, rows in enumerate(split_by(bin_of_row, BINS)):
        if not rows.size:
            continue
        part = design.subset(rows)
        noise += MEAN_ABSOLUTE_NORMAL * math.sqrt(variance(part.spread(gap[rows])).value) / design.total
        if part.rows >= least_rows:
            predicted = part.sum(confidence[rows]) / part.total
            observed = share_of_rows(right[rows], part, intervals)
            bins.append(ReliabilityBin(part.rows, predicted, observed, number / BINS, (number + 1) / BINS))
    gap *= np.sign(design.sum_by(bin_of_row, BINS, gap))[bin_of_row]
    return Reliability(_calibration_error(gap, noise, design, intervals), tuple(bins))


def _calibration_error(gap: Floats, noise: float, design: Design, intervals: Intervals) -> Estimate:
    """The mean of each row's `gap`, which is signed so that every bin's sum is positive.

    Chance alone opens a gap in each bin, so the estimate runs high, by at most `noise`. The interval, which is
    reportlib's own, is the score interval, reaching down to the normal bound of the estimate less that much.
    """
    value, value_variance = mean_and_variance(gap, design)
    estimate = intervals.bounded(value, value_variance, design.size)
    lowest = value - noise - intervals.critical(design.size) * math.sqrt(value_variance)
    return estimate.spanning(replace(estimate, low=max(lowest, 0.0)))
