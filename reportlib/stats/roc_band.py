"""A pointwise confidence band for a ROC curve, from a rectangle at each threshold (Hilgers 1991)."""

from dataclasses import dataclass

import numpy as np

from reportlib.stats.arrays import Floats, distinct
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import Ranking
from reportlib.stats.shares import share_of
from reportlib.stats.tally import FP, NEGATIVES, POSITIVES, TP, tallies

MOST_THRESHOLDS = 40  # the band's edges are smooth, so more would not show


@dataclass(frozen=True, eq=False)
class RocBand:
    """The band's two edges, each as rows of FPR and TPR that run from (0, 0) to (1, 1)."""

    upper: Floats
    lower: Floats


def roc_band(ranking: Ranking, thresholds: Floats, intervals: Intervals) -> RocBand:
    """Join the outer corners of the rectangles at some of the descending `thresholds`.

    A rectangle's sides are the intervals of the two rates, which allow for weights and clusters. They are at
    Bonferroni's level, since clusters make the rates depend on each other. The true curve passes through every
    rectangle that holds the true rates, so the band is conservative.
    """
    chosen = thresholds[distinct(np.linspace(0, thresholds.size - 1, MOST_THRESHOLDS).astype(int))]
    of_each_rate = intervals.shared_by(2)
    corners = []
    for tally in tallies(ranking, [*chosen[::-1].tolist(), np.inf])[::-1]:
        fpr, tpr = share_of(tally, [FP], NEGATIVES, of_each_rate), share_of(tally, [TP], POSITIVES, of_each_rate)
        corners.append((*of_each_rate.rate(fpr.value, fpr.rows), *of_each_rate.rate(tpr.value, tpr.rows)))
    fpr_low, fpr_high, tpr_low, tpr_high = np.array(corners).T
    return RocBand(upper=_edge(_low(fpr_low), _high(tpr_high)), lower=_edge(_high(fpr_high), _low(tpr_low)))


# A rate's effective size differs from threshold to threshold. These widen its bounds so that no edge turns back.
def _low(bounds: Floats) -> Floats:
    return np.minimum.accumulate(bounds[::-1])[::-1]


def _high(bounds: Floats) -> Floats:
    return np.maximum.accumulate(bounds)


def _edge(fpr: Floats, tpr: Floats) -> Floats:
    return np.vstack(([0, 0], np.column_stack((fpr, tpr)), [1, 1]))
