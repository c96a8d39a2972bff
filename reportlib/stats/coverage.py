"""Accuracy against coverage: how right a model is if only its surest answers are kept (El-Yaniv and Wiener 2010)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.runs import mean, mean_over_runs
from reportlib.stats.shares import share_of_rows

STEPS = 20  # of a twentieth of the answers each, which is smooth enough to draw


@dataclass(frozen=True)
class CoveragePoint:
    """The surest answers: their share of all rows, and their accuracy."""

    coverage: float
    accuracy: Estimate


def coverage_curve(
    confidence: Floats, right: Flags, design: Design, coverage: float, intervals: Intervals, least_rows: int
) -> tuple[CoveragePoint, ...]:
    """A point for each step, from the answered rows, which are `coverage` of all.

    Ties are never split, and points lie `least_rows` rows apart, so several steps may have the same point.
    """
    order = np.argsort(-confidence, kind="stable")
    right, design = right[order], design.take(order)
    ends = _step_ends(confidence[order], design, least_rows)
    points = {}
    for end in set(ends):
        kept = design.take(slice(end))
        points[end] = CoveragePoint(coverage * kept.total / design.total, share_of_rows(right[:end], kept, intervals))
    return tuple(points[end] for end in ends)


def _step_ends(descending: Floats, design: Design, least_rows: int) -> list[int]:
    """How many stored rows each step keeps."""
    tie_ends: Ints = np.append(np.flatnonzero(descending[1:] != descending[:-1]) + 1, descending.size)
    rows = tie_ends if design.count is None else np.cumsum(design.count)[tie_ends - 1]
    last = rows.size - 1
    ends, end, kept = [], 0, 0
    for step in range(1, STEPS + 1):
        wanted = design.rows * step / STEPS
        if kept < wanted:
            place = min(int(rows.searchsorted(max(wanted, kept + least_rows))), last)
            if design.rows - rows[place] < least_rows:
                place = last
            end, kept = int(tie_ends[place]), rows[place]
        ends.append(end)
    return ends


def mean_coverage_curve(runs: Sequence[Sequence[CoveragePoint]], intervals: Intervals) -> tuple[CoveragePoint, ...]:
    """The runs' mean at each step. It is empty unless every run has a curve."""
    return tuple(
        CoveragePoint(
            mean([point.coverage for point in step]),
            mean_over_runs([point.accuracy for point in step], intervals, 0, 1),
        )
        for step in zip(*runs, strict=False)
    )
