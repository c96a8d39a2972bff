"""Overall measures for several classes. Each class against the rest is a two-class problem, and lives elsewhere."""

from collections.abc import Sequence

import numpy as np

from reportlib.stats import agreement
from reportlib.stats.areas import auc_influence, auc_interval, without_noise
from reportlib.stats.arrays import Floats, Ints, dot, running_total, split_by
from reportlib.stats.compare import Influence
from reportlib.stats.design import Design, Size, variance
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.probability import CERTAIN_AND_WRONG, mean_loss
from reportlib.stats.ranking import RocSteps


def class_matrix(truth: Ints, estimate: Ints, classes: int, design: Design) -> Floats:
    """Rows are the real class."""
    return design.sum_by(truth.astype(int) * classes + estimate, classes**2).reshape(classes, classes)


def matrix_summaries(
    truth: Ints, estimate: Ints, matrix: Floats, design: Design, intervals: Intervals
) -> dict[str, Estimate]:
    cell = truth.astype(int) * len(matrix) + estimate

    def variance_of(influence: Floats) -> float:
        return variance(design.spread(influence[cell])).value

    summaries = agreement.balanced_accuracy, agreement.kappa, agreement.mcc, agreement.macro_f1
    sizes = [design.subset(rows).size for rows in split_by(truth, len(matrix)) if rows.size]
    return agreement.summarise(summaries, matrix, variance_of, sizes, intervals)


def highest(scores: Sequence[Floats]) -> Ints:
    """The class with the highest score; the first of them among ties."""
    best, estimate = scores[0], np.zeros(scores[0].size, np.int32)
    for number, column in enumerate(scores[1:], 1):
        estimate[column > best] = number
        best = np.maximum(best, column)
    return estimate


class MeanAucs:
    """The mean of one-against-rest AUCs, and Hand and Till's mean over pairs, gathered a class at a time."""

    def __init__(self, truth: Ints, classes: int, design: Design) -> None:
        self.truth, self.design = truth, design
        self.class_mass = design.sum_by(truth, classes)
        self.row_share = 1 / self.class_mass[truth]
        self.sizes: list[Size] = []
        self.sums = np.zeros(2)
        self.influence = np.zeros((2, truth.size))

    def add(self, number: int, steps: RocSteps) -> None:
        if steps.ranking.undefined_reason:
            return
        positives, negatives = steps.ranking.classes
        is_own = self.truth == number
        own, others = np.flatnonzero(is_own)[positives.order], np.flatnonzero(~is_own)[negatives.order]
        value, of_positives, of_negatives = auc_influence(steps)
        of_others = np.repeat(of_negatives, np.diff(steps.negative_edges))
        self.influence[0, own] += np.repeat(of_positives, np.diff(steps.positive_edges))
        self.influence[0, others] += of_others
        # Hand and Till's term is the same AUC with every other class given the same total mass.
        other_class, share = self.truth[others], self.row_share[others] / (np.count_nonzero(self.class_mass) - 1)
        running = running_total(share if negatives.design.mass is None else share * negatives.design.mass)
        outranked = running[steps.first_flagged]
        outranked[steps.tied] = (outranked[steps.tied] + running[steps.tie_ends]) / 2
        balanced = dot(steps.mass, outranked) / positives.total
        class_means = negatives.design.sum_by(other_class, self.class_mass.size, of_others * self.row_share[others])
        self.influence[1, own] += np.repeat(outranked - balanced, np.diff(steps.positive_edges)) / positives.total
        self.influence[1, others] += (of_others - class_means[other_class]) * negatives.total * share
        self.sums += value, balanced
        self.sizes.append(positives.design.size)

    def metrics(self, intervals: Intervals) -> dict[str, Estimate]:
        keys = "auc", "auc_hand_till"
        if not self.sizes:
            return dict.fromkeys(keys, undefined("only one class occurs"))
        count = len(self.sizes)
        return {
            key: auc_interval(
                without_noise(float(total) / count), variance(self.design.spread(rows / count)), self.sizes, intervals
            )
            for key, total, rows in zip(keys, self.sums, self.influence, strict=True)
        }

    def row_influence(self) -> Influence | None:
        return (self.influence[0] / len(self.sizes),) if self.sizes else None


def class_probability_metrics(
    truth: Ints, scores: Sequence[Floats], design: Design, intervals: Intervals
) -> dict[str, Estimate]:
    errors, given = np.zeros(truth.size), np.zeros(truth.size)
    for number, column in enumerate(scores):
        is_own = truth == number
        errors += (column.astype(float) - is_own) ** 2
        given[is_own] = column[is_own]

    def mean(values: Floats) -> tuple[float, float]:
        value = design.sum(values) / design.total
        return value, variance(design.spread((values - value) / design.total)).value

    # Probabilities that sum to 1 cannot score above 2, but scores are used as given.
    worst = 2 if errors.max() <= 2 else len(scores)
    loss = mean_loss(*mean(-np.log(given)), design.size, intervals) if given.all() else undefined(CERTAIN_AND_WRONG)
    return {"brier": intervals.bounded(*mean(errors), design.size, 0, worst), "log_loss": loss}
