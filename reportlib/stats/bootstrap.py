"""The value of each measure in each resample: its *draws*.

The estimate itself comes from the measure's own module, and `Intervals.percentile` puts the two together.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportlib.stats.arrays import NOISE, TINY, Flags, Floats, Ints, Masses, Numbers, run_edges
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import PARTIAL_FPR, TENTHS, Ranking, RocSteps, at_precision
from reportlib.stats.resampling import (
    Draws,
    OfMasses,
    Statistic,
    multinomial,
    resample,
    running_totals,
    seeded,
    sums,
    totals_by,
)


def multinomial_cells(totals: Sequence[float], rows: float, intervals: Intervals) -> Floats:
    """TP, FN, FP and TN in each resample of independent, equally weighted rows."""
    mass, whole_rows = sum(totals), round(rows)
    counts = multinomial(seeded(), np.full(intervals.resamples, whole_rows), np.array(totals, float))
    cells: Floats = counts.T * (mass / whole_rows)
    return cells


def cells_of_calls(truth: Flags, called: Flags | Floats, design: Design, intervals: Intervals) -> Floats:
    """TP, FN, FP and TN in each resample, for any design. A row keeps its call, which may be a share."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        real, flagged = np.array(columns, float)
        in_cells = np.column_stack([side * call for side in (real, 1 - real) for call in (flagged, 1 - flagged)])
        return lambda masses: {"cells": sums(masses, in_cells)}

    return resample(Statistic([truth, called], prepare), design, intervals)["cells"].T


def below_thresholds(ranking: Ranking, thresholds: Sequence[float], intervals: Intervals) -> Draws:
    """The mass of the `positives` and of the `negatives` below each of the ascending thresholds, and then in all."""
    thresholds_met = at_precision(thresholds, ranking.scores).searchsorted(ranking.scores, "right")

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        truth, met = columns
        split = int(np.count_nonzero(truth == 0))  # the negatives come first

        def below(totals: Masses, start: int, stop: int) -> Floats:
            ends = start + met[start:stop].searchsorted(np.arange(len(thresholds) + 1), "right")
            return np.subtract(totals.take(ends, axis=1), totals[:, [start]], dtype=float)

        return lambda totals: {"positives": below(totals, split, met.size), "negatives": below(totals, 0, split)}

    return resample(Statistic([ranking.truth, thresholds_met], prepare, is_cumulative=True), ranking.design, intervals)


def cells_at_thresholds(ranking: Ranking, thresholds: Sequence[float], intervals: Intervals) -> Floats:
    """TP, FN, FP and TN, in each resample, at each of the ascending thresholds."""
    cells = []
    for below in below_thresholds(ranking, thresholds, intervals).values():
        cells += [below[:, -1:] - below[:, :-1], below[:, :-1]]
    return np.array(cells)


@np.errstate(divide="ignore", invalid="ignore")
def two_class_measures(cells: Floats) -> Draws:
    """The measures of a two-class matrix that are no plain proportion."""
    tp, fn, fp, tn = cells
    tpr, fnr, fpr, tnr = tp / (tp + fn), fn / (tp + fn), fp / (fp + tn), tn / (fp + tn)
    hits, real, estimated = (np.column_stack(pair) for pair in ((tp, tn), (tp + fn, fp + tn), (tp + fp, fn + tn)))
    return {
        **_summaries(hits, real, estimated),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "lr_positive": tpr / fpr,
        "lr_negative": fnr / tnr,
        "dor": tp * tn / (fp * fn),
    }


@np.errstate(divide="ignore", invalid="ignore")
def predictive_values(cells: Floats, prevalence: float) -> Draws:
    """PPV and NPV at another prevalence."""
    tp, fn, fp, tn = shares_at(cells, prevalence)
    return {"ppv": tp / (tp + fp), "npv": tn / (tn + fn)}


@np.errstate(invalid="ignore")
def shares_at(cells: Floats, prevalence: float | None = None) -> Floats:
    """Each cell's share of the whole, at the resample's own prevalence or at another."""
    shares: Floats = cells / cells.sum(axis=0)
    if prevalence is not None:
        shares[:2] = prevalence * cells[:2] / cells[:2].sum(axis=0)
        shares[2:] = (1 - prevalence) * cells[2:] / cells[2:].sum(axis=0)
    return shares


def calls_of_classes(truth: Ints, called: Ints, classes: int) -> Statistic:
    """The summaries of a matrix. A call of `classes`, one past the last, stands for no answer."""

    def measures(columns: Sequence[Numbers], masses: Masses) -> Draws:
        real_class, estimated_class = columns
        real, estimated = totals_by(real_class, classes + 1, masses), totals_by(estimated_class, classes + 1, masses)
        hits = totals_by(real_class, classes + 1, masses * (real_class == estimated_class))
        f1 = (2 * hits / (real + estimated))[:, :classes]
        return {
            **_summaries(hits, real, estimated),
            "macro_f1": mean_of_defined(f1),
            "weighted_f1": np.nansum(real[:, :classes] * f1, axis=1) / real.sum(axis=1),
        }

    return Statistic([truth, called], lambda columns: partial(measures, columns))


def calls_of_labels(truths: Sequence[Flags], calls: Sequence[Flags | Floats], known: Sequence[Flags] = ()) -> Statistic:
    """The measures over all labels of a case. A label that is not `known` must be neither real nor given."""
    labels_known = np.sum(known, axis=0) if known else np.full(truths[0].size, len(truths))

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        real, given, judged = np.hsplit(np.column_stack(columns).astype(float), [len(truths), 2 * len(truths)])
        hits = real * given
        matches = (hits + (1 - real) * (1 - given)).prod(axis=1, keepdims=True)

        def measures(masses: Masses) -> Draws:
            tp, positives, flagged = (sums(masses, terms) for terms in (hits, real, given))
            pooled_tp, pooled_both, total = tp.sum(axis=1), (positives + flagged).sum(axis=1), masses.sum(axis=1)
            return {
                "micro_f1": 2 * pooled_tp / pooled_both,
                "macro_f1": mean_of_defined(2 * tp / (positives + flagged)),
                "micro_recall": pooled_tp / positives.sum(axis=1),
                "micro_precision": pooled_tp / flagged.sum(axis=1),
                "hamming_loss": (pooled_both - 2 * pooled_tp) / sums(masses, judged)[:, 0],
                "accuracy": sums(masses, matches)[:, 0] / total,
            }

        return measures

    return Statistic([*truths, *calls, labels_known], prepare)


def mean_of_defined(values: Floats) -> Floats:
    """Each resample's mean over the classes or labels that have a value in it."""
    means: Floats = np.nansum(values, axis=1) / np.count_nonzero(~np.isnan(values), axis=1)
    return means


def _summaries(hits: Floats, real: Floats, estimated: Floats) -> Draws:
    """Balanced accuracy, kappa and MCC, from masses with a row for each resample and a column for each class."""
    total = real.sum(axis=1)

    def chance_disagreement(a: Floats, b: Floats) -> Floats:
        products: Floats = (a * (b.sum(axis=1, keepdims=True) - b)).sum(axis=1)
        return products / total**2

    by_chance = chance_disagreement(real, estimated)
    gain = by_chance - (real - hits).sum(axis=1) / total
    scale = np.sqrt(chance_disagreement(real, real) * chance_disagreement(estimated, estimated))
    return {
        "balanced_accuracy": np.where(np.count_nonzero(real, axis=1) > 1, mean_of_defined(hits / real), np.nan),
        "kappa": np.where(by_chance > 0, gain / by_chance, np.nan),
        "mcc": np.where(scale > 0, gain / scale, np.nan),
    }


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
        inside = slice(np.count_nonzero((self.fp < allowed_fp).any(axis=0)))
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
        negatives = totals[:, [self._negatives]].astype(float)
        tp = totals[:, -1:].astype(float) - totals.take(self._step_edges, axis=1)
        not_flagged = totals.take(self._first_flagged, axis=1)
        tied_mass = (totals[:, self._tie_ends] - not_flagged[:, self._tied]).astype(float, copy=False)
        return Curves(np.diff(tp), tp[:, 1:], negatives - not_flagged, negatives, self._tied, tied_mass)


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


def curves_of_labels(truths: Sequence[Flags], scores: Sequence[Floats], keys: Collection[str]) -> Statistic:
    """The means of the `CURVE_MEASURES` with these keys over the labels that have both classes. There must be one."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        pairs = zip(columns[: len(truths)], columns[len(truths) :], strict=True)
        labels = [_Ranked(truth, score) for truth, score in pairs if truth.any()]

        def measures(masses: Masses) -> Draws:
            by_label = [_measures_of(ranked.curves(masses), keys) for ranked in labels]
            return {key: mean_of_defined(np.column_stack([label[key] for label in by_label])) for key in keys}

        return measures

    return Statistic([*truths, *scores], prepare)


@np.errstate(divide="ignore", invalid="ignore")
def of_probabilities(ranking: Ranking, intervals: Intervals, with_log_loss: bool = True) -> Draws:
    """The proper scores, and observed over expected."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        p, y = np.array(columns, float)
        losses = [-np.where(y, np.log(p), np.log1p(-p))] if with_log_loss else []
        terms = np.column_stack([np.ones(p.size), y, p, (y - p) ** 2, *losses])
        return lambda masses: {"sums": sums(masses, terms)}

    totals = resample(Statistic([ranking.scores, ranking.truth], prepare), ranking.design, intervals)["sums"].T
    total, observed, expected, squared_error = totals[:4]
    of_prevalence = np.where(observed < total * (1 - NOISE), observed * (1 - observed / total), 0)
    draws = {
        "brier": squared_error / total,
        "scaled_brier": np.where(of_prevalence > 0, 1 - squared_error / of_prevalence, np.nan),
        "observed_expected": observed / expected,
    }
    if with_log_loss:
        draws["log_loss"] = totals[4] / total
    return draws
