"""Models that leave rows unanswered: the measures in which a refusal is no call, and accuracy against coverage."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.stats import bootstrap, rates, resampling
from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.multiclass import ClassMatrix
from reportlib.stats.runs import mean, mean_over_runs
from reportlib.stats.shares import share_of_rows
from reportlib.stats.tally import FN, FP, TN, TP, tally

NO_ANSWER = 2  # beside the classes 0 and 1

COVERAGE_STEPS = 20  # of a twentieth of the answers each, which is smooth enough to draw


class RealCalls:
    """Which rows were called positive, which negative, and which neither. Other measures take a refusal as wrong."""

    def __init__(self, truth: Flags, flagged: Flags, answered: Flags, design: Design, intervals: Intervals) -> None:
        self._truth, self._flagged, self._answered = truth, flagged, answered
        self._design, self._intervals = design, intervals
        self.positive_calls = tally(truth, flagged, design, intervals)  # its TP and FP hold no refusal
        self.negative_calls = tally(truth, flagged | ~answered, design, intervals)  # nor do its TN and FN

    def measures(self, keys: Collection[str]) -> dict[str, Estimate]:
        """The measures with these keys that count only real calls."""
        flagged, intervals = self.positive_calls, self._intervals
        metrics = rates.proportions(flagged, intervals, _proportions_counting({TP, FP}))
        metrics |= rates.proportions(self.negative_calls, intervals, _proportions_counting({TN, FN}))
        if "f1" in keys:
            metrics |= rates.resampled({"f1": rates.f1(flagged, intervals)}, flagged, intervals)
        if "kappa" in keys:
            metrics |= self._kappa_and_mcc()
        return {key: estimate for key, estimate in metrics.items() if key in keys}

    def predictive_values(self, prevalence: float) -> dict[str, Estimate]:
        """PPV and NPV at another prevalence."""
        values = {}
        for key, cells in (("ppv", self.positive_calls), ("npv", self.negative_calls)):
            proportions = rates.proportions(cells, self._intervals)
            values[key] = rates.predictive_values(proportions, cells, prevalence, self._intervals)[key]
        return values

    def _kappa_and_mcc(self) -> dict[str, Estimate]:
        """Kappa and MCC take a refusal as one more answer, which is never right."""
        truth, called = self._truth.astype(int), np.where(self._answered, self._flagged, NO_ANSWER)
        summaries = ClassMatrix(truth, called, NO_ANSWER, self._design).summaries(self._intervals)
        metrics = {key: summaries[key] for key in ("kappa", "mcc")}
        if not self._intervals.is_standard:
            return metrics
        statistic = bootstrap.calls_of_classes(truth, called, NO_ANSWER)
        return resampling.with_percentiles(metrics, statistic, self._design, self._intervals)


def _proportions_counting(calls: set[int]) -> list[str]:
    """The keys of those that have one kind of call, right and wrong together, above or below their line."""
    return [key for key, cells in rates.PROPORTIONS.items() if calls in (set(cells.above), set(cells.below))]


@dataclass(frozen=True)
class CoveragePoint:
    """The surest answers: their share of all rows, and their accuracy (El-Yaniv and Wiener 2010)."""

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
    for step in range(1, COVERAGE_STEPS + 1):
        wanted = design.rows * step / COVERAGE_STEPS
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
