"""Reliability diagrams and calibration errors: of two classes' probabilities, and several classes' confidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Flags, Floats, distinct, split_by
from reportlib.stats.curves import curve_stops
from reportlib.stats.design import Design, mean_and_variance, variance
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import TENTHS, Ranking, at_precision
from reportlib.stats.rates import proportions
from reportlib.stats.shares import share_of_rows
from reportlib.stats.tally import tallies

ROWS_PER_CALIBRATION_BIN = 25  # smaller samples get fewer bins, whose rates would otherwise be mostly noise
RARE = 0.05  # under this prevalence, most positives may lie in the top decile
TOP_SHARES = (0.03, 0.01, 0.003, 0.001)  # at which that decile is then split, each about a third of the last
ROWS_PER_TOP_BIN = 50  # twice the usual, since such a bin holds few positives
SHARE_DECIMALS = 9  # rounding in sums of weights must not decide which of two equally near stops is an edge

BINS = 15  # of equal width, as Guo et al. have them
MEAN_ABSOLUTE_NORMAL = math.sqrt(2 / math.pi)  # the mean of |Z|


@dataclass(frozen=True)
class CalibrationBin:
    """Some rows' number, their mean probability, and the share of them that is positive."""

    n: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class ReliabilityBin(CalibrationBin):
    """The rows with a confidence in this range: its mean, and the share of them that is right."""

    above: float
    up_to: float


class Reliability(NamedTuple):
    """The expected calibration error of all rows, and the bins that are large enough to be shown."""

    ece: Estimate
    bins: tuple[ReliabilityBin, ...]


def calibration_bins(ranking: Ranking, edges: Sequence[float], intervals: Intervals) -> tuple[CalibrationBin, ...]:
    """A bin between each two edges, unless no row falls there."""
    insides = [Ranking(*(part.between(low, high) for part in ranking.classes)) for low, high in pairwise(edges)]
    return tuple(_calibration_bin(inside, intervals) for inside in insides if inside.length)


def calibration_edges(ranking: Ranking, least_rows: int, stops: Floats | None = None) -> list[float]:
    """The edges of bins of about equal mass that never split a tie. For a rare class the top bin is split further.

    A bin of fewer than `least_rows` rows joins a neighbour, so that none shows a single person's outcome.
    The inner edges are among `stops`, by default the curve's.
    """
    inner_edges = _even_edges(ranking, curve_stops(ranking) if stops is None else stops)
    return without_small_bins(ranking, inner_edges, least_rows)


def calibration_error(ranking: Ranking, edges: Sequence[float]) -> Estimate:
    """The mean gap between the bins' probabilities and their shares of positives, weighted by mass."""
    gaps = -np.diff(ranking.positives.flagged(edges))
    for part in ranking.classes:
        places = part.position(edges)
        is_filled = places[:-1] < places[1:]
        expected = part.scores if part.design.mass is None else part.scores * part.design.mass
        gaps[is_filled] -= np.add.reduceat(expected, places[:-1][is_filled], dtype=float)
    return Estimate(float(np.abs(gaps).sum()) / ranking.total)


def _calibration_bin(inside: Ranking, intervals: Intervals) -> CalibrationBin:
    (all_flagged,) = tallies(inside, [-np.inf], intervals)
    expected = sum(part.design.sum(part.scores.astype(float, copy=False)) for part in inside.classes)
    return CalibrationBin(
        n=inside.rows,
        predicted=expected / all_flagged.mass(),
        observed=proportions(all_flagged, intervals, ["prevalence"])["prevalence"],
    )


def _even_edges(ranking: Ranking, stops: Floats) -> Floats:
    """The edges between bins: the stops that lie nearest to the wanted shares of the mass."""
    rows = ranking.rows
    mass = ranking.total
    bins = min(max(rows // ROWS_PER_CALIBRATION_BIN, 2), TENTHS)  # deciles of risk (Hosmer and Lemeshow 1980)
    wanted = [number / bins for number in range(1, bins)]
    if ranking.positives.total < RARE * mass:
        wanted += [1 - top for top in TOP_SHARES if top * rows >= ROWS_PER_TOP_BIN]
    share_below = np.round(1 - ranking.flagged(stops) / mass, SHARE_DECIMALS)
    nearest = np.abs(share_below - np.array(wanted)[:, None]).argmin(axis=1)
    return distinct(stops[nearest])


def without_small_bins(ranking: Ranking, inner_edges: Floats, least_rows: int) -> list[float]:
    """The edges that remain when the smallest bin joins its smaller neighbour, until all are large enough."""
    edges = np.array([-np.inf, *inner_edges, np.inf])
    rows_above = ranking.rows_flagged(edges)
    while edges.size > 2:
        rows = -np.diff(rows_above)
        smallest = int(rows.argmin())
        if rows[smallest] >= least_rows:
            break
        below = rows[smallest - 1] if smallest > 0 else np.inf
        above = rows[smallest + 1] if smallest + 1 < rows.size else np.inf
        shared_edge = smallest if below <= above else smallest + 1
        edges, rows_above = np.delete(edges, shared_edge), np.delete(rows_above, shared_edge)
    return edges.tolist()


def reliability(confidence: Floats, right: Flags, design: Design, intervals: Intervals, least_rows: int) -> Reliability:
    """Set the share that is right against the mean confidence, bin by bin (Guo et al. 2017)."""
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
    return Reliability(_confidence_error(gap, noise, design, intervals), tuple(bins))


def _confidence_error(gap: Floats, noise: float, design: Design, intervals: Intervals) -> Estimate:
    """The mean of each row's `gap`, which is signed so that every bin's sum is positive.

    Chance alone opens a gap in each bin, so the estimate runs high, by at most `noise`. The interval, which is
    reportlib's own, is the score interval, reaching down to the normal bound of the estimate less that much.
    """
    value, value_variance = mean_and_variance(gap, design)
    estimate = intervals.bounded(value, value_variance, design.size)
    lowest = value - noise - intervals.critical(design.size) * math.sqrt(value_variance)
    return estimate.spanning(replace(estimate, low=max(lowest, 0.0)))
