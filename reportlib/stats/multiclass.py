"""Overall measures for several classes. Each class against the rest is a two-class problem, and lives elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.stats import agreement
from reportlib.stats.areas import auc_influence, auc_interval, without_noise
from reportlib.stats.arrays import Floats, Ints, dot, running_total, split_by
from reportlib.stats.compare import Influence
from reportlib.stats.design import Design, Size, variance
from reportlib.stats.estimate import ONE_CLASS, Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.probability import CERTAIN_AND_WRONG, mean_loss
from reportlib.stats.ranking import RocSteps

WORST_BRIER = 2  # for probabilities that sum to 1: all on one wrong class


def class_matrix(truth: Ints, estimate: Ints, classes: int, design: Design) -> Floats:
    """The confusion matrix, with the real class in rows."""
    return design.sum_by(truth.astype(int) * classes + estimate, classes**2).reshape(classes, classes)


def matrix_summaries(
    truth: Ints, estimate: Ints, matrix: Floats, design: Design, intervals: Intervals
) -> dict[str, Estimate]:
    """Balanced accuracy, kappa, MCC and macro F1 of `matrix`, which is that of these rows."""
    cell = truth.astype(int) * len(matrix) + estimate

    def variance_of(influence: Floats) -> float:
        return variance(design.spread(influence[cell])).value

    summaries = agreement.BALANCED_ACCURACY, agreement.KAPPA, agreement.MCC, agreement.MACRO_F1
    sizes = [design.subset(rows).size for rows in split_by(truth, len(matrix)) if rows.size]
    return agreement.summarise(summaries, matrix, variance_of, sizes, intervals)


def highest(scores: Sequence[Floats]) -> Ints:
    """The class with the highest score; the first of them among ties."""
    best, estimate = scores[0], np.zeros(scores[0].size, np.int32)
    for number, column in enumerate(scores[1:], 1):
        estimate[column > best] = number
        best = np.maximum(best, column)
    return estimate


@dataclass
class _AucSum:
    """A sum of AUCs, and each row's influence on it."""

    value: float
    influence: Floats


class MeanAucs:
    """Two means of AUCs over the classes that occur, gathered a class at a time.

    One is the unweighted mean of each class against the rest. The other is Hand and Till's (2001) mean over pairs of
    classes, which equals the first if every class in "the rest" is given the same total mass.
    """

    def __init__(self, truth: Ints, classes: int, design: Design) -> None:
        self._truth, self._design = truth, design
        self._class_mass = design.sum_by(truth, classes)
        self._share_of_class = 1 / self._class_mass[truth]  # for one unit of each row's mass
        self._sizes: list[Size] = []
        self._against_rest = _AucSum(0.0, np.zeros(truth.size))
        self._hand_till = _AucSum(0.0, np.zeros(truth.size))

    def add(self, number: int, steps: RocSteps) -> None:
        """Take in class `number`, given its ROC curve against the rest, ranked with `keep_order`."""
        if steps.ranking.undefined_reason:
            return
        positives, negatives = steps.ranking.classes
        in_class = self._truth == number
        class_rows, rest_rows = np.flatnonzero(in_class)[positives.order], np.flatnonzero(~in_class)[negatives.order]
        value, of_positives, of_negatives = auc_influence(steps)
        of_rest = np.repeat(of_negatives, np.diff(steps.negative_edges))
        self._against_rest.value += value
        self._against_rest.influence[class_rows] += np.repeat(of_positives, np.diff(steps.positive_edges))
        self._against_rest.influence[rest_rows] += of_rest
        self._add_pairs(steps, class_rows, rest_rows, of_rest)
        self._sizes.append(positives.design.size)

    def _add_pairs(self, steps: RocSteps, class_rows: Ints, rest_rows: Ints, of_rest: Floats) -> None:
        """Add Hand and Till's term. `of_rest` is the influence of `rest_rows` on the plain AUC against the rest."""
        positives, negatives = steps.ranking.classes
        other_classes = np.count_nonzero(self._class_mass) - 1
        share_of_rest = self._share_of_class[rest_rows] / other_classes
        mass = negatives.design.mass
        share_below = running_total(share_of_rest if mass is None else share_of_rest * mass)
        outranked = share_below[steps.first_flagged]
        outranked[steps.tied] = (outranked[steps.tied] + share_below[steps.tie_ends]) / 2
        value = dot(steps.mass, outranked) / positives.total

        # A row's mass also counts in its class's total, so its influence is centred within its class.
        rest_class = self._truth[rest_rows]
        class_means = negatives.design.sum_by(
            rest_class, self._class_mass.size, of_rest * self._share_of_class[rest_rows]
        )
        influence = self._hand_till.influence
        influence[class_rows] += np.repeat(outranked - value, np.diff(steps.positive_edges)) / positives.total
        influence[rest_rows] += (of_rest - class_means[rest_class]) * negatives.total * share_of_rest
        self._hand_till.value += value

    def metrics(self, intervals: Intervals) -> dict[str, Estimate]:
        """Both means, with their intervals."""
        return {
            "auc": self._mean(self._against_rest, intervals),
            "auc_hand_till": self._mean(self._hand_till, intervals),
        }

    def _mean(self, total: _AucSum, intervals: Intervals) -> Estimate:
        classes = len(self._sizes)
        if not classes:
            return undefined(ONE_CLASS)
        spread = self._design.spread(total.influence / classes)
        return auc_interval(without_noise(total.value / classes), variance(spread), self._sizes, intervals)

    def row_influence(self) -> Influence | None:
        """Each row's influence on the mean against the rest, if there is such a mean."""
        return (self._against_rest.influence / len(self._sizes),) if self._sizes else None


def class_probability_metrics(
    truth: Ints, scores: Sequence[Floats], design: Design, intervals: Intervals
) -> dict[str, Estimate]:
    """Brier's (1950) score, the mean of Σₖ(pₖ − yₖ)², and log loss (Good 1952), the mean of −ln p of the real class."""
    squared_error, p_of_real_class = np.zeros(truth.size), np.zeros(truth.size)
    for number, column in enumerate(scores):
        in_class = truth == number
        squared_error += (column.astype(float) - in_class) ** 2
        p_of_real_class[in_class] = column[in_class]

    log_loss = undefined(CERTAIN_AND_WRONG)
    if p_of_real_class.all():
        loss, loss_variance = _mean_and_variance(-np.log(p_of_real_class), design)
        log_loss = mean_loss(loss, loss_variance, design.size, intervals)
    # Scores are used as given, so they may sum to more than 1.
    worst = WORST_BRIER if squared_error.max() <= WORST_BRIER else len(scores)
    brier, brier_variance = _mean_and_variance(squared_error, design)
    return {"brier": intervals.bounded(brier, brier_variance, design.size, highest=worst), "log_loss": log_loss}


def _mean_and_variance(values: Floats, design: Design) -> tuple[float, float]:
    """The mean of `values`, and that mean's variance."""
    mean = design.sum(values) / design.total
    return mean, variance(design.spread((values - mean) / design.total)).value
