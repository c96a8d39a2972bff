"""A bounded number of exact points for figures and for the threshold explorer, and the band of a ROC curve."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportlib.stats.arrays import Floats, Ints, distinct, run_edges
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import ClassScores, Ranking, at_precision
from reportlib.stats.shares import share_of
from reportlib.stats.tally import FP, NEGATIVES, POSITIVES, TP, tallies

# A curve stops at each percentile of each class, and more often at the top, where rare positives are found.
STOP_SHARES = np.concatenate((np.linspace(0, 1, 101), 1 - np.geomspace(1e-5, 0.04, 19)))

HISTOGRAM_BINS = 30  # enough to show a shape, and each still a visible bar
HISTOGRAM_RANGE = (0.001, 0.999)  # quantiles, so that an outlier does not squeeze the rest into one bar
NARROWEST_RANGE = 1e-9  # relative to the scores: a narrower one is drawn as a single value
LOG_RANGE_START = 0.01  # the negatives' quantile at which logarithmic bins start
LOG_RANGE_DEPTH = 1000  # but they start at most this factor under the negatives' median, since scores may be 0


BAND_THRESHOLDS = 40  # the band's edges are smooth, so more would not show


@dataclass(frozen=True, eq=False)
class RocPath:
    """The totals of true and false positives where each stretch of a ROC curve ends, and where it starts."""

    tp: Floats
    fp: Floats
    tp_above: Floats
    fp_above: Floats

    def path(self) -> tuple[Floats, Floats]:
        """TP and FP along the curve, with both ends of each tie's diagonal."""
        return np.column_stack((self.tp_above, self.tp)).ravel(), np.column_stack((self.fp_above, self.fp)).ravel()


@dataclass(frozen=True, eq=False)
class Curve(RocPath):
    """Totals at some thresholds, strictest first: of the rows that meet each, and of those that exceed it."""

    thresholds: Floats
    rows: Ints  # how many meet each threshold, with counts applied and weights not

    @property
    def distinct_scores(self) -> int:
        """Exact for the few scores at which it matters: the curve then stops at them all."""
        return int((self.tp + self.fp > self.tp_above + self.fp_above).sum())


@dataclass(frozen=True, eq=False)
class Histogram:
    """Each class's share in each bin."""

    edges: Floats
    positives: Floats
    negatives: Floats
    logarithmic: bool = False


def curve(ranking: Ranking, including: Iterable[float | None] = ()) -> Curve:
    """The curve at a bounded number of observed scores, and at the finite thresholds among `including`."""
    extra = [cut for cut in including if cut is not None and np.isfinite(cut)]
    thresholds = distinct(curve_stops(ranking), at_precision(extra, ranking.positives.scores))[::-1]
    positives, negatives = ranking.classes
    return Curve(
        thresholds=thresholds,
        tp=positives.flagged(thresholds),
        fp=negatives.flagged(thresholds),
        tp_above=positives.flagged(thresholds, strict=True),
        fp_above=negatives.flagged(thresholds, strict=True),
        rows=ranking.rows_flagged(thresholds),
    )


def curve_stops(ranking: Ranking) -> Floats:
    """The scores at which a curve is drawn, ascending."""
    return distinct(_stops_of(ranking.positives), _stops_of(ranking.negatives))


def _stops_of(class_scores: ClassScores) -> Floats:
    """Every distinct score if they are few, or else the quantiles at `STOP_SHARES`."""
    scores = class_scores.scores
    if np.count_nonzero(scores[1:] != scores[:-1]) < STOP_SHARES.size:
        return scores[run_edges(scores)[:-1]]
    return class_scores.quantiles(STOP_SHARES)


def histogram(ranking: Ranking) -> Histogram:
    """The distribution of each class's scores. The outer bins also take the scores beyond the edges."""
    positives, negatives = ranking.classes
    low, high = _histogram_range(ranking)
    log_start, negative_median = negatives.quantiles([LOG_RANGE_START, 0.5])
    (positive_median,) = positives.quantiles([0.5])
    # The risks of a rare class crowd against 0, where equal bins would show one bar.
    logarithmic = bool(low >= 0 and 0 < negative_median < high / HISTOGRAM_BINS and positive_median < high / 2)
    if logarithmic:
        start = max(float(log_start), float(negative_median) / LOG_RANGE_DEPTH)
        edges = np.geomspace(start, high, HISTOGRAM_BINS + 1)
    else:
        edges = np.linspace(low, high, HISTOGRAM_BINS + 1)
    open_edges = [-np.inf, *edges[1:-1], np.inf]
    return Histogram(
        edges,
        positives=-np.diff(positives.flagged(open_edges)) / positives.total,
        negatives=-np.diff(negatives.flagged(open_edges)) / negatives.total,
        logarithmic=logarithmic,
    )


def _histogram_range(ranking: Ranking) -> tuple[float, float]:
    ends = [class_scores.quantiles(HISTOGRAM_RANGE) for class_scores in ranking.classes]
    low, high = float(np.min(ends)), float(np.max(ends))
    if high / 2 - low / 2 > NARROWEST_RANGE * abs(high):  # halved first, since the difference may overflow
        return low, high
    # One value gets half a unit of room on either side, or a hundredth of itself if it is large.
    return low - max(0.5, abs(low) / 100), high + max(0.5, abs(high) / 100)


@dataclass(frozen=True, eq=False)
class RocBand:
    """The band's two edges, each as rows of FPR and TPR that run from (0, 0) to (1, 1)."""

    upper: Floats
    lower: Floats


def roc_band(ranking: Ranking, thresholds: Floats, intervals: Intervals) -> RocBand:
    """Join the outer corners of the rectangles at some of the descending `thresholds` (Hilgers 1991).

    A rectangle's sides are the intervals of the two rates, which allow for weights and clusters. They are at
    Bonferroni's level, since clusters make the rates depend on each other. The true curve passes through every
    rectangle that holds the true rates, so the band is conservative.
    """
    chosen = thresholds[distinct(np.linspace(0, thresholds.size - 1, BAND_THRESHOLDS).astype(int))]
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
