"""The draws of the measures of a ROC curve: its areas, and the positives that each tenth captures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from reportlib.stats.arrays import TINY, Flags, Floats, Ints, Masses, Numbers, run_edges
from reportlib.stats.bootstrap import mean_of_defined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import PARTIAL_FPR, TENTHS, RocSteps
from reportlib.stats.resampling import (
    Draws,
    OfMasses,
    Statistic,
    resample,
    running_totals,
    totals_by,
)


@dataclass(frozen=True, eq=False)
class Curves:
    """A row for each resample, and a column for each step: a distinct score of the positives, from the highest down."""

    mass: Floats  # of the positives with that score
    tp: Floats  # the positives' mass at or above it
    fp: Floats  # the negatives'
    negatives: Floats  # their whole mass, in one column
    tied: Ints  # the steps whose score a negative has too
    tied_mass: Floats  # of the negatives at each of those

    @property
    def positives(self) -> Floats:
        """The positives' whole mass, in one column."""
        return self.tp[:, -1:]

    @cached_property
    def _flagged(self) -> Floats:
        """The mass of both classes at or above each step. It is never 0, so that it can be divided by."""
        flagged = self.tp + self.fp
        flagged += TINY
        return flagged

    def auc(self) -> Floats:
        """Ties count half."""
        outranking = self._mean_at_positives(self.fp) - self._mean_at_positives(self.tied_mass, self.tied) / 2
        return 1 - outranking / self.negatives[:, 0]

    def average_precision(self) -> Floats:
        """The step sum, with no interpolation."""
        return np.where(self.negatives[:, 0] > 0, self._mean_at_positives(self.tp / self._flagged), np.nan)

    def partial_auc(self) -> Floats:
        """McClish's standardised area. A tie is a diagonal, which the limit may cut."""
        allowed_fp = PARTIAL_FPR * self.negatives
        inside = slice(np.count_nonzero(self.fp.min(axis=0) < allowed_fp.max()))
        rectangles = np.maximum(allowed_fp - self.fp[:, inside], 0)
        tied_inside = (allowed_fp - self.fp[:, self.tied] + self.tied_mass).clip(0, self.tied_mass)
        triangles = tied_inside * tied_inside / (2 * self.tied_mass + TINY)
        mean_width = self._mean_at_positives(rectangles, inside) + self._mean_at_positives(triangles, self.tied)
        mean_tpr, chance = mean_width / allowed_fp[:, 0], PARTIAL_FPR / 2
        return (1 + (mean_tpr - chance) / (1 - chance)) / 2

    def captured(self) -> Floats:
        """The share of the positives in the top tenth, the top two tenths and so on, with ties shared out."""
        depths = np.arange(1, TENTHS + 1) / TENTHS * (self.positives + self.negatives)
        flagged = self._flagged
        steps = np.array(list(map(np.ndarray.searchsorted, flagged, depths)))
        steps = np.minimum(steps, flagged.shape[1] - 1)  # the first at which that much is flagged, or else the last
        at_steps = np.arange(len(steps))[:, None], steps
        with_that_score = self.mass.copy()
        with_that_score[:, self.tied] += self.tied_mass
        share_left_out = ((flagged[at_steps] - depths) / (with_that_score[at_steps] + TINY)).clip(0, 1)
        shares: Floats = (self.tp[at_steps] - share_left_out * self.mass[at_steps]) / self.positives
        return shares

    def _mean_at_positives(self, values: Floats, steps: Ints | slice = slice(None)) -> Floats:
        """The `values` are those at the `steps`, and any other step has 0."""
        means: Floats = np.einsum("rs,rs->r", self.mass[:, steps], values) / self.positives[:, 0]
        return means


CURVE_MEASURES = {
    "auc": Curves.auc,
    "average_precision": Curves.average_precision,
    "partial_auc": Curves.partial_auc,
    "captured": Curves.captured,
}


class _Ranked:
    """The kinds in order: the negatives by ascending score, and then the positives. There must be a positive."""

    def __init__(self, truth: Numbers, scores: Numbers) -> None:
        self._order = np.lexsort((scores, truth))
        self._negatives = np.count_nonzero(truth == 0)
        of_negatives, of_positives = scores[self._order[: self._negatives]], scores[self._order[self._negatives :]]
        edges = run_edges(of_positives)[::-1]
        self._step_edges, steps = self._negatives + edges, of_positives[edges[1:]]
        self._first_flagged = of_negatives.searchsorted(steps, "left")
        first_above = of_negatives.searchsorted(steps, "right")
        self._tied = np.flatnonzero(self._first_flagged < first_above)
        self._tie_ends = first_above[self._tied]

    def curves(self, masses: Masses) -> Curves:
        return self.curves_of_totals(running_totals(masses.take(self._order, axis=1)))

    def curves_of_totals(self, totals: Masses) -> Curves:
        """From the running totals of the kinds in that order."""
        negatives, not_flagged = totals[:, [self._negatives]], totals.take(self._first_flagged, axis=1)
        tp = totals[:, -1:] - totals.take(self._step_edges, axis=1)
        tied_mass = totals[:, self._tie_ends] - not_flagged[:, self._tied]
        return Curves(
            mass=np.diff(tp).astype(float, copy=False),
            tp=tp[:, 1:].astype(float, copy=False),
            fp=(negatives - not_flagged).astype(float, copy=False),
            negatives=negatives.astype(float, copy=False),
            tied=self._tied,
            tied_mass=tied_mass.astype(float, copy=False),
        )


def of_steps(steps: RocSteps, keys: Collection[str], intervals: Intervals) -> Draws:
    """The `CURVE_MEASURES` with these keys, of one curve. All negatives between the same two steps are one kind."""
    ranking = steps.ranking
    scores = ranking.scores
    places = steps.scores.searchsorted(scores, "left") + steps.scores.searchsorted(scores, "right")

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        ranked = _Ranked(*columns)  # whose order the kinds already have
        return lambda totals: _measures_of(ranked.curves_of_totals(totals), keys)

    return resample(Statistic([ranking.truth, places], prepare, is_cumulative=True), ranking.design, intervals)


def curve_of_two_classes(truth: Flags, scores: Numbers, keys: Collection[str]) -> Statistic:
    """The `CURVE_MEASURES` with these keys, for rows of both classes in any order."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        ranked = _Ranked(*columns)
        return lambda masses: _measures_of(ranked.curves(masses), keys)

    return Statistic([truth, scores], prepare)


def _measures_of(curves: Curves, keys: Collection[str]) -> Draws:
    return {key: CURVE_MEASURES[key](curves) for key in keys}


def curves_of_classes(truth: Ints, scores: Sequence[Floats], with_pairs: bool = False) -> Statistic:
    """The mean AUC of each class against the rest and, `with_pairs`, Hand and Till's."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        real = columns[0]
        classes = [_Ranked(real == number, columns[1 + number]) for number in np.unique(real).tolist()]

        def mean_auc(masses: Masses) -> Floats:
            return mean_of_defined(np.column_stack([ranked.curves(masses).auc() for ranked in classes]))

        def measures(masses: Masses) -> Draws:
            draws = {"auc": mean_auc(masses)}
            if with_pairs:  # the mean over pairs is that against the rest, once every class has the same mass
                class_mass = totals_by(real, len(scores), masses).take(real.astype(int, copy=False), axis=1)
                draws["auc_hand_till"] = mean_auc(np.nan_to_num(masses / class_mass))
            return draws

        return measures

    return Statistic([truth, *scores], prepare)


def curves_of_labels(
    truths: Sequence[Flags], scores: Sequence[Floats], known: Sequence[Flags], keys: Collection[str]
) -> Statistic:
    """The means of the `CURVE_MEASURES` with these keys over the labels that have both classes. There must be one.

    `known` is empty, or else has each label's cases. The others have no mass in its curve.
    """
    count = len(truths)

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        labels = zip_longest(columns[:count], columns[count : 2 * count], columns[2 * count :])
        curves = [(_Ranked(truth, score), is_known) for truth, score, is_known in labels if truth.any()]

        def measures(masses: Masses) -> Draws:
            by_label = []
            for ranked, is_known in curves:
                by_label.append(_measures_of(ranked.curves(masses if is_known is None else masses * is_known), keys))
            return {key: mean_of_defined(np.column_stack([label[key] for label in by_label])) for key in keys}

        return measures

    return Statistic([*truths, *scores, *known], prepare)
