"""The measures of ROC and precision-recall curves, in each resample."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from reportlib.stats.areas import PARTIAL_FPR
from reportlib.stats.arrays import Flags, Floats, Ints, Numbers, run_edges
from reportlib.stats.bootstrap.matrices import mean_of_defined
from reportlib.stats.bootstrap.resampling import Draws, OfMasses, Statistic, resample, totals_by
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import RocSteps
from reportlib.stats.scorecard import TENTHS


class Curves(NamedTuple):
    """A row for each resample, and a column for each distinct score of the positives, from the highest down."""

    mass: Floats  # of the positives with that score
    tp: Floats  # the positives' mass at or above it
    fp: Floats  # the negatives'
    fp_above: Floats  # the negatives' mass strictly above it
    negatives: Floats  # their whole mass, in one column

    @property
    def positives(self) -> Floats:
        """The positives' whole mass, in one column."""
        return self.tp[:, -1:]

    def auc(self) -> Floats:
        """Ties count half."""
        return 1 - self._mean_at_positives(self.fp + self.fp_above) / (2 * self.negatives[:, 0])

    def average_precision(self) -> Floats:
        """The step sum, with no interpolation."""
        flagged = np.maximum(self.tp + self.fp, np.finfo(float).tiny)
        return np.where(self.negatives[:, 0] > 0, self._mean_at_positives(self.tp / flagged), np.nan)

    def partial_auc(self) -> Floats:
        """McClish's standardised area. A tie is a diagonal, which the limit may cut."""
        allowed_fp = PARTIAL_FPR * self.negatives
        width = np.maximum(allowed_fp - self.fp_above, 0)
        if self.fp is not self.fp_above:
            tied = self.fp - self.fp_above
            width = np.where(tied > width, width * width / (2 * tied), width - tied / 2)
        mean_tpr, chance = self._mean_at_positives(width) / allowed_fp[:, 0], PARTIAL_FPR / 2
        return (1 + (mean_tpr - chance) / (1 - chance)) / 2

    def captured(self) -> Floats:
        """The share of the positives in the top tenth, the top two tenths and so on, with ties shared out."""
        depths = np.arange(1, TENTHS + 1) / TENTHS * (self.positives + self.negatives)
        flagged = self.tp + self.fp
        steps = np.array([row.searchsorted(wanted) for row, wanted in zip(flagged, depths, strict=True)])
        steps = np.minimum(steps, flagged.shape[1] - 1)  # the first at which that much is flagged, or else the last
        mass, tp, fp, fp_above = (np.take_along_axis(totals, steps, axis=1) for totals in self[:4])
        share_left_out = np.nan_to_num((tp + fp - depths) / (mass + fp - fp_above)).clip(0, 1)
        shares: Floats = (tp - share_left_out * mass) / self.positives
        return shares

    def _mean_at_positives(self, values: Floats) -> Floats:
        means: Floats = np.einsum("rs,rs->r", self.mass, values) / self.positives[:, 0]
        return means


MEASURES = {
    "auc": Curves.auc,
    "average_precision": Curves.average_precision,
    "partial_auc": Curves.partial_auc,
    "captured": Curves.captured,
}


class _Ranked:
    """The kinds of each class in the order of their scores. There must be a positive."""

    def __init__(self, truth: Numbers, scores: Numbers) -> None:
        descending = np.argsort(scores, kind="stable")[::-1]
        is_positive = truth[descending].astype(bool)
        self._positives, self._negatives = descending[is_positive], descending[~is_positive]
        self._step_starts = run_edges(scores[self._positives])[:-1]
        steps, ascending = scores[self._positives[self._step_starts]], scores[self._negatives[::-1]]
        self._above = ascending.size - ascending.searchsorted(steps, "right")
        self._at_or_above = ascending.size - ascending.searchsorted(steps, "left")
        self._has_ties = not np.array_equal(self._above, self._at_or_above)

    def curves(self, masses: Floats) -> Curves:
        mass = masses.take(self._positives, axis=1)
        if self._step_starts.size < self._positives.size:
            mass = np.add.reduceat(mass, self._step_starts, axis=1)
        running = np.zeros((len(masses), self._negatives.size + 1))
        np.cumsum(masses.take(self._negatives, axis=1), axis=1, out=running[:, 1:])
        fp = running.take(self._at_or_above, axis=1)
        fp_above = running.take(self._above, axis=1) if self._has_ties else fp
        return Curves(mass, np.cumsum(mass, axis=1), fp, fp_above, running[:, -1:])


def of_steps(steps: RocSteps, keys: Collection[str], intervals: Intervals) -> Draws:
    """The `MEASURES` with these keys, of one curve. All negatives between the same two steps are one kind."""
    ranking = steps.ranking
    scores = ranking.scores
    places = steps.scores.searchsorted(scores, "left") + steps.scores.searchsorted(scores, "right")
    return resample(two_classes(ranking.truth, places, keys), ranking.design, intervals)


def two_classes(truth: Flags, scores: Numbers, keys: Collection[str]) -> Statistic:
    """The `MEASURES` with these keys, for rows of both classes in any order."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        ranked = _Ranked(*columns)

        def measures(masses: Floats) -> Draws:
            curves = ranked.curves(masses)
            return {key: MEASURES[key](curves) for key in keys}

        return measures

    return Statistic([truth, scores], prepare)


def several_classes(truth: Ints, scores: Sequence[Floats], with_pairs: bool = False) -> Statistic:
    """The mean AUC of each class against the rest and, `with_pairs`, Hand and Till's."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        real = columns[0]
        classes = [_Ranked(real == number, columns[1 + number]) for number in np.unique(real).tolist()]

        def mean_auc(masses: Floats) -> Floats:
            return mean_of_defined(np.column_stack([ranked.curves(masses).auc() for ranked in classes]))

        def measures(masses: Floats) -> Draws:
            draws = {"auc": mean_auc(masses)}
            if with_pairs:  # the mean over pairs is that against the rest, once every class has the same mass
                class_mass = totals_by(real, len(scores), masses).take(real.astype(int, copy=False), axis=1)
                draws["auc_hand_till"] = mean_auc(np.nan_to_num(masses / class_mass))
            return draws

        return measures

    return Statistic([truth, *scores], prepare)


def several_labels(truths: Sequence[Flags], scores: Sequence[Floats], keys: Collection[str]) -> Statistic:
    """The means of the `MEASURES` with these keys over the labels that have both classes. There must be one."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        pairs = zip(columns[: len(truths)], columns[len(truths) :], strict=True)
        labels = [_Ranked(truth, score) for truth, score in pairs if truth.any()]

        def measures(masses: Floats) -> Draws:
            by_label = []
            for ranked in labels:
                curves = ranked.curves(masses)
                by_label.append([MEASURES[key](curves) for key in keys])
            return dict(zip(keys, map(mean_of_defined, np.stack(by_label, axis=-1)), strict=True))

        return measures

    return Statistic([*truths, *scores], prepare)
