"""The measures of confusion matrices, in each resample."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, Numbers
from reportlib.stats.bootstrap.resampling import Draws, OfMasses, Statistic, resample, sums, totals_by
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import Ranking, at_precision
from reportlib.stats.seeds import multinomial, seeded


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
        in_cells = np.array([real * flagged, real * (1 - flagged), (1 - real) * flagged, (1 - real) * (1 - flagged)])
        return lambda masses: {"cells": sums(masses, in_cells).T}

    return resample(Statistic([truth, called], prepare), design, intervals)["cells"].T


def masses_by_code(codes: Ints, levels: int, design: Design, intervals: Intervals) -> Floats:
    """The mass of each of the `levels` codes, with a row for each resample."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        return lambda masses: {"masses": totals_by(columns[0], levels, masses)}

    return resample(Statistic([codes], prepare), design, intervals)["masses"]


def cells_at_thresholds(ranking: Ranking, thresholds: Sequence[float], intervals: Intervals) -> Floats:
    """For each of the ascending thresholds, the four cells in each resample."""
    scores = ranking.scores
    band = at_precision(thresholds, scores).searchsorted(scores, "right")  # how many of them a row meets
    masses = masses_by_code(2 * band + ranking.truth, 2 * (len(thresholds) + 1), ranking.design, intervals)
    cells = []
    for by_band in (masses[:, 1::2].T, masses[:, ::2].T):  # the positives, then the negatives
        cells += [np.cumsum(by_band[:0:-1], axis=0)[::-1], np.cumsum(by_band[:-1], axis=0)]
    return np.stack(cells, axis=1)


@np.errstate(divide="ignore", invalid="ignore")
def two_class_measures(cells: Floats) -> Draws:
    """The measures of a two-class matrix that are no plain proportion."""
    tp, fn, fp, tn = cells
    tpr, fnr, fpr, tnr = tp / (tp + fn), fn / (tp + fn), fp / (fp + tn), tn / (fp + tn)
    hits, real, estimated = (np.column_stack(pair) for pair in ((tp, tn), (tp + fn, fp + tn), (tp + fp, fn + tn)))
    return {
        **_agreement(hits, real, estimated),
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


def several_classes(truth: Ints, called: Ints, classes: int) -> Statistic:
    """The summaries of a matrix. A call of `classes`, one past the last, stands for no answer."""

    def measures(columns: Sequence[Numbers], masses: Floats) -> Draws:
        real_class, estimated_class = columns
        real, estimated = totals_by(real_class, classes + 1, masses), totals_by(estimated_class, classes + 1, masses)
        hits = totals_by(real_class, classes + 1, masses * (real_class == estimated_class))
        f1 = (2 * hits / (real + estimated))[:, :classes]
        return {
            **_agreement(hits, real, estimated),
            "macro_f1": mean_of_defined(f1),
            "weighted_f1": np.nansum(real[:, :classes] * f1, axis=1) / real.sum(axis=1),
        }

    return Statistic([truth, called], lambda columns: partial(measures, columns))


def several_labels(truths: Sequence[Flags], calls: Sequence[Flags | Floats]) -> Statistic:
    """The measures over all labels of a case."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        real, given = np.split(np.array(columns, float), 2)
        hits = real * given
        matches = (hits + (1 - real) * (1 - given)).prod(axis=0, keepdims=True)

        def measures(masses: Floats) -> Draws:
            tp, positives, flagged = (sums(masses, terms) for terms in (hits, real, given))
            pooled_tp, pooled_both, total = tp.sum(axis=0), (positives + flagged).sum(axis=0), masses.sum(axis=1)
            return {
                "micro_f1": 2 * pooled_tp / pooled_both,
                "macro_f1": mean_of_defined((2 * tp / (positives + flagged)).T),
                "micro_recall": pooled_tp / positives.sum(axis=0),
                "micro_precision": pooled_tp / flagged.sum(axis=0),
                "hamming_loss": (pooled_both - 2 * pooled_tp) / (total * len(truths)),
                "accuracy": sums(masses, matches)[0] / total,
            }

        return measures

    return Statistic([*truths, *calls], prepare)


def mean_of_defined(values: Floats) -> Floats:
    """Each resample's mean over the classes or labels that have a value in it."""
    means: Floats = np.nansum(values, axis=1) / np.count_nonzero(~np.isnan(values), axis=1)
    return means


def _agreement(hits: Floats, real: Floats, estimated: Floats) -> Draws:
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
