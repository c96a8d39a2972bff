"""The value of each measure in each resample: its *draws*.

The estimate itself comes from the measure's own module, and `Intervals.percentile` puts the two together. The
measures of a ROC curve are in `bootstrap_curves.py`.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reportlib.stats.arrays import NOISE, Flags, Floats, Ints, Masses, Numbers
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import Ranking, at_precision
from reportlib.stats.resampling import (
    Draws,
    OfMasses,
    Statistic,
    multinomial,
    resample,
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
