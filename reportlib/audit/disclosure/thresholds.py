"""Thinning all that a two-class model publishes along its scores, to one set of stops that lie far enough apart.

A threshold is known here by its *depth*: the number of rows that it flags.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from reportlib.audit.decision import Decision, RankedSample, called_positive
from reportlib.audit.disclosure.refusals import require_clear_calls
from reportlib.audit.explorer import explorer_stops, stops_meeting
from reportlib.audit.settings import Settings
from reportlib.results.model import Key, ModelResult, OperatingPoint
from reportlib.stats.arrays import NOISE, Floats, Ints
from reportlib.stats.curves import Curve, Histogram, roc_band
from reportlib.stats.estimate import undefined
from reportlib.stats.ranking import TENTHS, ClassScores, Ranking
from reportlib.stats.reliability import calibration_bins, calibration_edges
from reportlib.stats.smooth_calibration import MOST_KNOTS
from reportlib.stats.thresholds import YOUDEN, shortened

WITHHELD = "strict disclosure withholds it"
# Shares of the rows from the top, twice as fine as a curve's. They ignore the classes, so a stop's score tells of none.
STOP_SHARES = np.concatenate((np.geomspace(1e-5, 0.04, 38), np.linspace(0, 1, 201)))


class Ladder(NamedTuple):
    """Distinct scores, strictest first, with the depth of each."""

    cuts: Floats
    depths: Ints

    @classmethod
    def of(cls, ranking: Ranking) -> "Ladder":
        """Every score that occurs."""
        cuts = np.unique(np.concatenate([class_scores.scores for class_scores in ranking.classes]))
        return cls(cuts[::-1], ranking.rows_flagged(cuts)[::-1])

    def at(self, depths: list[int]) -> "Ladder":
        """Only the scores at these depths."""
        is_kept = np.isin(self.depths, depths)
        return Ladder(self.cuts[is_kept], self.depths[is_kept])


class Stops:
    """The depths that may be published. Whatever asks first has its way."""

    def __init__(self, rows: int, least_rows: int) -> None:
        self.depths = [0, rows]
        self._least_rows = least_rows
        self._barred: int | None = None

    def keep_clear_of(self, depth: int) -> None:
        """For calls that follow from no threshold: one that flags as many rows may still differ in a few."""
        self._barred = depth

    def admit(self, *depths: int) -> bool:
        """Take all of these, or none if any lies too near a stop or another of them."""
        taken = self.depths.copy()
        for depth in depths:
            place = bisect_left(taken, depth)
            if taken[place] == depth:
                continue
            neighbours = [taken[place - 1], taken[place], self._barred]
            if any(other is not None and abs(depth - other) < self._least_rows for other in neighbours):
                return False
            insort(taken, depth)
        self.depths = taken
        return True


def thinned(result: ModelResult, key: Key, ranked: RankedSample, decision: Decision, settings: Settings) -> ModelResult:
    """The same measures, with fewer points. The model's own calls come first, and the curve gets the room left."""
    design, called = ranked.sample.design, called_positive(ranked, decision)
    flagged = design.take(called).rows
    if result.labelled:
        require_clear_calls(key, flagged, design.rows, settings.least_rows)
    if ranked.sample.task.score is None:
        return result
    stops, ladder = Stops(design.rows, settings.least_rows), Ladder.of(ranked.ranking)
    if ranked.scores[called].min(initial=np.inf) > ranked.scores[~called].max(initial=-np.inf):
        stops.admit(flagged)
    else:
        stops.keep_clear_of(flagged)

    result = _with_clear_gains(result, ranked.ranking, ladder, stops)
    result = _with_clear_ks(result, ranked, stops)
    result = replace(result, operating_points=_clear_points(result.operating_points, ranked, stops))
    probabilities = ranked.probabilities if result.calibration else None
    if probabilities:
        result = _with_clear_net_benefit(result, probabilities, stops)
    for depth in _curve_depths(ladder):
        stops.admit(depth)

    if probabilities:
        cuts = Ladder.of(probabilities).at(stops.depths).cuts[::-1]
        edges = calibration_edges(probabilities, settings.least_rows, cuts)
        result = replace(result, calibration=calibration_bins(probabilities, edges, settings.intervals))
    # Each of the smooth curve's coefficients is one equation in the positives at the scores that have no stop.
    if 0 < ladder.depths.size - (len(stops.depths) - 1) <= MOST_KNOTS:
        result = replace(result, smooth_calibration=())
    ladder = ladder.at(stops.depths)
    if result.histogram:
        result = replace(result, histogram=_histogram(result.histogram, ranked.ranking, ladder))
    if result.curve:
        curve = _curve(ranked, ladder)
        meeting = stops_meeting(settings.targets, curve, ranked.ranking, ladder.cuts, settings.intervals)
        explorer = result.explorer and explorer_stops(curve, flagged, decision.printed, settings.least_rows, meeting)
        band = result.roc_band and roc_band(ranked.ranking, ladder.cuts, settings.intervals)
        result = replace(result, curve=curve, roc_band=band, explorer=explorer)
    return result


def _with_clear_net_benefit(result: ModelResult, probabilities: Ranking, stops: Stops) -> ModelResult:
    """The decision curve and those at other prevalences keep the same thresholds."""
    depths = probabilities.rows_flagged(np.array([point.threshold for point in result.net_benefit])).tolist()
    is_clear = [stops.admit(depth) for depth in depths]
    at_prevalence = [
        replace(restated, net_benefit=tuple(compress(restated.net_benefit, is_clear)))
        for restated in result.at_prevalence
    ]
    return replace(
        result, net_benefit=tuple(compress(result.net_benefit, is_clear)), at_prevalence=tuple(at_prevalence)
    )


def _with_clear_gains(result: ModelResult, ranking: Ranking, ladder: Ladder, stops: Stops) -> ModelResult:
    """The lift is the top tenth's gain. The table has all ten tenths or none."""
    if "lift" not in result.metrics or ranking.undefined_reason:
        return result
    masses = ranking.flagged(ladder.cuts)
    if not stops.admit(*_depths_behind([1 / TENTHS], masses, ladder)):
        return replace(result, metrics={**result.metrics, "lift": undefined(WITHHELD)}, gains=())
    if not stops.admit(*_depths_behind([gain.depth for gain in result.gains], masses, ladder)):
        return replace(result, gains=())
    return result


def _depths_behind(shares: Iterable[float], masses: Floats, ladder: Ladder) -> list[int]:
    """An edge that shares out a tie, or a single row, tells of the thresholds on both sides of it."""
    depths = []
    for share in shares:
        mass = share * masses[-1]
        place = int(masses.searchsorted(mass * (1 - NOISE)))
        depths.append(int(ladder.depths[place]))
        if place and masses[place] > mass * (1 + NOISE):
            depths.append(int(ladder.depths[place - 1]))
    return depths


def _with_clear_ks(result: ModelResult, ranked: RankedSample, stops: Stops) -> ModelResult:
    """KS is TPR − FPR at Youden's threshold, which makes that a stop like any other."""
    if "ks" not in result.metrics or ranked.ranking.undefined_reason:
        return result
    if stops.admit(int(ranked.ranking.rows_flagged(np.array([ranked.cut_by(YOUDEN)]))[0])):
        return result
    return replace(result, metrics={**result.metrics, "ks": undefined(WITHHELD)})


def _clear_points(points: tuple[OperatingPoint, ...], ranked: RankedSample, stops: Stops) -> tuple[OperatingPoint, ...]:
    def depth_of(point: OperatingPoint) -> int:
        if point.threshold is None:
            return 0
        return int(ranked.ranking.rows_flagged(np.array([point.threshold * ranked.sign]))[0])

    return tuple(point for point in points if stops.admit(depth_of(point)))


def _curve_depths(ladder: Ladder) -> list[int]:
    if ladder.depths.size <= STOP_SHARES.size:
        return ladder.depths.tolist()
    return np.unique(ladder.depths[ladder.depths.searchsorted(STOP_SHARES * ladder.depths[-1])]).tolist()


def _curve(ranked: RankedSample, ladder: Ladder) -> Curve:
    """Straight from stop to stop, as if the rows between them were tied."""
    tp, fp = (class_scores.flagged(ladder.cuts) for class_scores in ranked.ranking.classes)
    return Curve(
        thresholds=shortened(ranked.ranking, ladder.cuts) * ranked.sign,
        tp=tp,
        fp=fp,
        tp_above=np.append(0, tp[:-1]),
        fp_above=np.append(0, fp[:-1]),
        rows=ladder.depths,
    )


def _histogram(histogram: Histogram, ranking: Ranking, ladder: Ladder) -> Histogram:
    """The same bins, filled from the stops alone: the rows between two are spread evenly over the scores between."""
    cuts = ladder.cuts[::-1]
    # A stretch reaches up to its own highest score, so that a tie stays in its bin.
    highest = np.max([_highest_under(class_scores, np.append(cuts[1:], np.inf)) for class_scores in ranking.classes], 0)
    low, high = cuts.astype(float)[:, None], highest.astype(float)[:, None]
    inner_edges = histogram.edges[1:-1]
    with np.errstate(all="ignore"):  # a tie has no width
        share_under = np.where(inner_edges <= low, 0, ((inner_edges - low) / (high - low)).clip(0, 1))
    spread = np.diff(share_under, prepend=0, append=1)

    def shares(class_scores: ClassScores) -> Floats:
        masses: Floats = -np.diff(class_scores.flagged(cuts), append=0) @ spread
        return masses / class_scores.total

    negatives = shares(ranking.negatives)
    positives = shares(ranking.positives) if ranking.positives.scores.size else negatives  # as with no truth
    return replace(histogram, positives=positives, negatives=negatives)


def _highest_under(class_scores: ClassScores, cuts: Floats) -> Floats:
    return np.append(-np.inf, class_scores.scores)[class_scores.position(cuts)]


def without_other_curves(result: ModelResult, least_rows: int) -> ModelResult:
    """Each class's scores, and the confidence, rank the rows in their own way, so no one set of stops serves all."""
    bins = list(result.reliability)
    # The overall accuracy less that of the bins gives that of the rows in no bin.
    if bins and 0 < result.n - sum(bin_.n for bin_ in bins) < least_rows:
        bins.remove(min(bins, key=lambda bin_: bin_.n))
    classes = tuple(replace(of_class, curve=None) for of_class in result.classes)
    return replace(result, classes=classes, reliability=tuple(bins), coverage_curve=())
