"""Measures over all labels. The labels of one case are correlated, so the case is the unit of every variance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

import numpy as np

from reportlib.stats import areas, rates
from reportlib.stats.arrays import Flags, Floats
from reportlib.stats.design import Design, Size, balanced_size, bessel, variance
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import RocSteps
from reportlib.stats.tally import FN, FP, TP, Tally, tally

Values = TypeVar("Values", bound=Flags | Floats)
Called = Flags | Floats  # a share, where cross-validation did not call a row's copies alike
NO_LABELS = "no case has a label or was given one"
NO_CURVES = "no label has both positives and negatives"


class CaseMeasure(NamedTuple):
    """A measure, and each case's influence on it. An undefined one has none."""

    estimate: Estimate
    influence: Floats | None


class CaseCounts:
    """How many of each case's labels are in each cell of the confusion matrix.

    A label that is not `known` is in none. It must be false in both `truths` and `calls`.
    """

    def __init__(
        self, truths: Sequence[Flags], calls: Sequence[Called], design: Design, known: Sequence[Flags] = ()
    ) -> None:
        self._design = design
        hits, real, given = (np.zeros(design.length) for _ in range(3))
        self.right = np.ones(design.length, np.result_type(*{called.dtype for called in calls}))  # in every label
        for truth, called in zip(truths, calls, strict=True):
            hits += truth * called
            real += truth
            given += called
            self.right *= truth == called if called.dtype == bool else np.where(truth, called, 1 - called)
        labels = np.sum(known, axis=0) if known else len(truths)
        self._cells = np.maximum([hits, real - hits, given - hits, labels - real - given + hits], 0)

    def pooled(self) -> Tally:
        """All labels in one matrix, in which each case, or each cluster of cases, is a cluster of labels."""
        design, cells = self._design, self._cells
        squared = cells if design.square is None else cells * design.square
        if design.cluster is None:
            cross = np.einsum("ir,jr->ij", squared, cells)
        else:
            by_cluster = np.array([design.sum_by(design.cluster, design.clusters, cell) for cell in cells])
            cross = np.einsum("ig,jg->ij", by_cluster, by_cluster)
        return Tally(tuple(map(design.sum, cells)), tuple(squared.sum(axis=1).tolist()), cross)

    def matches(self) -> Tally:
        """A tally whose true positives are the cases with every label right."""
        return tally(np.ones(self._design.length, bool), self.right, self._design)

    def exact_match(self, intervals: Intervals) -> CaseMeasure:
        """The share of cases with every label right."""
        estimate = rates.proportions(self.matches(), intervals, ["accuracy"])["accuracy"]
        return CaseMeasure(estimate, (self.right - (estimate.value or 0.0)) / self._design.total)

    def micro_f1(self, pooled: Tally, intervals: Intervals) -> CaseMeasure:
        if not pooled.mass((TP, FN, FP)):
            return CaseMeasure(undefined(NO_LABELS), None)
        _, influence = _f1(self._cells[TP], self._cells[FN] + self._cells[FP], self._design)
        se = math.sqrt(variance(self._design.spread(influence)).value)
        return CaseMeasure(replace(rates.f1(pooled, intervals), se=se), influence)


def _f1(hits: Called, errors: Called, design: Design) -> tuple[float, Floats]:
    """F = 2·TP / D for D = 2·TP + FP + FN. A case's influence is (2·hits·(1 − F) − errors·F) / D."""
    twice_tp = 2 * design.sum(hits)
    denominator = twice_tp + design.sum(errors)
    value = twice_tp / denominator
    return value, hits * (2 * (1 - value) / denominator) - errors * (value / denominator)


def macro_f1(truths: Sequence[Flags], calls: Sequence[Called], design: Design, intervals: Intervals) -> CaseMeasure:
    """The mean F1 score of the labels that some case has or was given.

    A rare label's F1 runs low, and at 0 or 1 has no variance. So the interval, which is reportlib's own, spans the
    score intervals around the mean and around that of the smoothed values.
    """
    values, sizes, influence = [], [], np.zeros(design.length)
    for truth, called in zip(truths, calls, strict=True):
        involved = np.flatnonzero(truth | (called > 0))  # a true negative has no influence
        if not involved.size:
            continue
        part, is_real, is_given = design.take(involved), truth[involved], called[involved].astype(float)
        value, of_involved = _f1(is_real * is_given, np.abs(is_real - is_given), part)
        influence[involved] += of_involved * math.sqrt(bessel(part.size.rows))
        values.append(value)
        sizes.append(part.size)
    if not values:
        return CaseMeasure(undefined(NO_LABELS), None)
    influence /= len(values)
    spread = variance(design.spread(influence)).value
    size, smoothed = _size_of_mean(sizes, design), float(np.mean(list(map(_smoothed_f1, values, sizes))))
    estimate = intervals.bounded(float(np.mean(values)), spread, size)
    return CaseMeasure(estimate.spanning(intervals.bounded(smoothed, spread, size)), influence)


def _smoothed_f1(value: float, size: Size) -> float:
    """F1 with half a hit and half an error more, as Jeffreys' prior adds to the Jaccard index F / (2 − F)."""
    jaccard = (value / (2 - value) * size.units + 0.5) / (size.units + 1)
    return 2 * jaccard / (1 + jaccard)


def freedom_of_mean(truths: Sequence[Flags], design: Design) -> float:
    """Satterthwaite's (1946) degrees of freedom for a mean over labels.

    A label whose smaller class has m units is taken to have a variance in proportion to 1/m, on m − 1 degrees.
    """
    smaller = np.array([min(design.take(truth).size.units, design.take(~truth).size.units) for truth in truths])
    units = smaller[smaller > 0]
    if not units.size:
        return design.freedom
    shares = 1 / units / np.sum(1 / units)
    return min(1 / float(np.sum(shares**2 / np.maximum(units - 1, 1))), design.freedom)


def _size_of_mean(sizes: Sequence[Size], design: Design) -> Size:
    """The effective size of a mean over labels. They share their cases, so it is at most the sample's."""
    balanced = balanced_size(sizes)
    return Size(min(balanced.rows, design.size.rows), min(balanced.units, design.size.units), balanced.clustered)


class LabelAreas(NamedTuple):
    """One label's AUC and average precision, with each case's influence on them."""

    auc: float
    of_auc: Floats
    precision: float
    of_precision: Floats
    positives: Size
    negatives: Size

    def among_all(self, known: Flags) -> "LabelAreas":
        """The same, where these were the `known` cases among more. The others have no influence."""
        return self._replace(
            of_auc=on_all_cases(self.of_auc, known), of_precision=on_all_cases(self.of_precision, known)
        )


def on_all_cases(values: Values, known: Flags) -> Values:
    """The values of the `known` cases in their places, and 0 for the others."""
    filled = np.zeros(known.size, values.dtype)
    filled[known] = values
    return cast(Values, filled)


def label_areas(truth: Flags, steps: RocSteps) -> LabelAreas | None:
    """The curve must have been ranked with `keep_order`. A label with one class has no areas."""
    if steps.ranking.undefined_reason:
        return None
    positives, negatives = steps.ranking.classes
    sizes = positives.design.size, negatives.design.size

    def by_case(of_positives: Floats, of_negatives: Floats) -> Floats:
        # Each class has its own n/(n − 1), as in DeLong's variance, which matters for a rare label.
        influence = np.empty(truth.size)
        influence[truth] = positives.by_row(steps.positive_edges, of_positives * math.sqrt(bessel(sizes[0].rows)))
        influence[~truth] = negatives.by_row(steps.negative_edges, of_negatives * math.sqrt(bessel(sizes[1].rows)))
        return influence

    auc, *of_auc = areas.auc_influence(steps)
    precision, *of_precision = areas.precision_influence(steps)
    return LabelAreas(auc, by_case(*of_auc), precision, by_case(*of_precision), *sizes)


class MeanAreas:
    """The means of the labels' AUCs and average precisions, gathered a label at a time."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._aucs: list[float] = []
        self._precisions: list[float] = []
        self._positives: list[Size] = []
        self._negatives: list[Size] = []
        self._of_auc, self._of_precision = np.zeros(design.length), np.zeros(design.length)

    def add(self, label: LabelAreas | None) -> None:
        """Take in one more label, if it has a curve."""
        if label is None:
            return
        self._aucs.append(label.auc)
        self._precisions.append(label.precision)
        self._positives.append(label.positives)
        self._negatives.append(label.negatives)
        self._of_auc += label.of_auc
        self._of_precision += label.of_precision

    def auc(self, intervals: Intervals) -> CaseMeasure:
        """The mean AUC, with the interval that one AUC has at the labels' balanced sizes."""
        if not self._aucs:
            return CaseMeasure(undefined(NO_CURVES), None)
        value, influence = areas.without_noise(float(np.mean(self._aucs))), self._of_auc / len(self._aucs)
        sizes = [_size_of_mean(sizes, self._design) for sizes in (self._positives, self._negatives)]
        spread = variance(self._design.spread(influence))
        method = intervals.auc_method(fits_delong=False)
        return CaseMeasure(areas.auc_interval(value, spread, sizes, intervals, method), influence)

    def average_precision(self, intervals: Intervals) -> Estimate:
        """The mean average precision. Each label's runs high with few positives, and a mean does not cancel that."""
        if not self._precisions:
            return undefined(NO_CURVES)
        spread = variance(self._design.spread(self._of_precision / len(self._precisions))).value
        size = _size_of_mean(self._positives, self._design)
        lowered = [areas.lowered_precision(*label) for label in zip(self._precisions, self._positives, strict=True)]
        value, cautious = float(np.mean(self._precisions)), float(np.mean(lowered))
        return intervals.bounded(value, spread, size).spanning(intervals.bounded(cautious, spread, size))
