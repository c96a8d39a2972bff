"""What one column of scores shows, whatever the threshold: as a ranking, and as probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportlib.audit.calls import confusion_of
from reportlib.audit.decision import Decision, RankedSample, at_threshold, fit_rules
from reportlib.audit.explorer import explorer_stops, rule_for, stops_meeting
from reportlib.audit.settings import Settings
from reportlib.results.model import ExplorerStops, OperatingPoint, ScoreType
from reportlib.results.performance import Metrics
from reportlib.stats import areas, bootstrap, curves, rates, recalibration, scorecard
from reportlib.stats.compare import Influence, row_influence
from reportlib.stats.curves import Curve, Histogram, RocBand, roc_band
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.net_benefit import NetBenefit, decision_curve, decision_thresholds, restated_curve, with_draws
from reportlib.stats.probability import level_metrics, log_loss_of_logits, probability_metrics
from reportlib.stats.ranking import TENTHS, Ranking
from reportlib.stats.reliability import CalibrationBin, calibration_bins, calibration_edges, calibration_error
from reportlib.stats.shares import Share
from reportlib.stats.smooth_calibration import Smoothed, SmoothPoint, SplineFit, smooth, smooth_curve
from reportlib.stats.tally import tallies
from reportlib.stats.thresholds import YOUDEN, Rule, shortened

USUAL_RULES = (
    *(Rule("sensitivity", target) for target in (0.95, 0.9, 0.8)),
    YOUDEN,
    *(Rule("specificity", target) for target in (0.9, 0.95, 0.99)),
)
RARE = 0.02  # under this prevalence, even 99% specificity raises more alarms than a team can follow up
RULES_FOR_A_RARE_CLASS = (Rule("top", 0.005), Rule("top", 0.001))
EXTREME_LOGIT = 20  # from here on, 1 − p has lost over half its digits
LARGEST_LOGIT = 1e100  # past this, the squares of losses may overflow
OPERATING_RATES = ("tpr", "tnr", "ppv", "npv", "selection_rate")

DecisionCurves = Mapping[float | None, tuple[NetBenefit, ...]]  # by prevalence, with None for the sample's own


@dataclass(frozen=True)
class Discrimination:
    """How well the scores rank. With one class only, there are undefined measures and no curves."""

    metrics: Metrics = field(default_factory=dict)
    curve: Curve | None = None
    roc_band: RocBand | None = None
    histogram: Histogram | None = None
    explorer: ExplorerStops | None = None
    operating_points: tuple[OperatingPoint, ...] = ()
    gains: tuple[scorecard.Gain, ...] = ()
    influence: Influence | None = None


@dataclass(frozen=True)
class Calibration:
    """How well the scores serve as probabilities. Empty if they are none."""

    metrics: Metrics = field(default_factory=dict)
    bins: tuple[CalibrationBin, ...] = ()
    smooth_curve: tuple[SmoothPoint, ...] = ()
    smooth_fit: SplineFit | None = None
    net_benefit: DecisionCurves = field(default_factory=dict)


def discrimination(ranked: RankedSample, decision: Decision, settings: Settings) -> Discrimination:
    """The areas, the curves, and other thresholds that the model could have."""
    steps, ranking, intervals = ranked.steps, ranked.ranking, settings.intervals
    metrics = {
        "auc": areas.auc(steps, intervals),
        "average_precision": areas.average_precision(steps, intervals),
        "partial_auc": areas.partial_auc(steps, intervals),
    }
    draws = areas.curve_draws(steps, [*metrics, "captured"], intervals)
    metrics = intervals.percentiles(metrics, draws)
    metrics["ks"] = scorecard.ks(ranking, ranked.cut_by(YOUDEN), intervals)
    metrics["gini"] = scorecard.gini(metrics["auc"])
    if ranking.undefined_reason:
        return Discrimination(metrics | {"lift": undefined(ranking.undefined_reason)})
    gains: tuple[scorecard.Gain, ...] = ()
    metrics["lift"] = undefined(f"a tenth of the rows is fewer than {settings.least_rows:,}")
    if ranked.sample.design.rows >= TENTHS * settings.least_rows:
        gains = scorecard.gains(ranking, intervals, draws.get("captured"), ranked.sign)
        metrics["lift"] = gains[0].lift
    target_cuts = [ranked.cut_by(rule_for(target)) for target in settings.targets]
    curve = curves.curve(ranking, including=[decision.cut, *target_cuts])
    cuts = curve.thresholds
    curve = replace(curve, thresholds=shortened(ranking, cuts) * ranked.sign)
    influence = row_influence(steps) if settings.has_paired_tests else None
    of_any_run = Discrimination(metrics, curve, histogram=curves.histogram(ranking), gains=gains, influence=influence)
    if settings.is_one_of_runs:
        return of_any_run
    explorer = None
    if decision.cut is not None:  # stored labels stay as they are, whatever the threshold
        flagged = int(ranking.rows_flagged(np.array([decision.cut]))[0])
        meeting = stops_meeting(settings.targets, curve, ranking, cuts, intervals)
        explorer = explorer_stops(curve, flagged, decision.printed, settings.least_rows, meeting)
    return replace(
        of_any_run,
        roc_band=roc_band(ranking, cuts, intervals) if settings.has_one_curve else None,
        explorer=explorer,
        operating_points=_operating_points(ranked, decision, settings),
    )


def calibration(ranked: RankedSample, settings: Settings) -> Calibration:
    """For scores that give the positive class's probability."""
    ranking = ranked.probabilities
    if ranking is None:
        return Calibration()
    intervals = settings.intervals
    edges = calibration_edges(ranking, settings.least_rows)
    smoothed = smooth(ranking)
    return Calibration(
        metrics={**probability_measures(ranked, ranking, settings), **_calibration_errors(ranking, edges, smoothed)},
        bins=calibration_bins(ranking, edges, intervals),
        smooth_curve=smooth_curve(smoothed, intervals, settings.least_rows),
        smooth_fit=smoothed.fit,
        net_benefit=_decision_curves(ranking, settings),
    )


def _decision_curves(probabilities: Ranking, settings: Settings) -> DecisionCurves:
    thresholds, intervals = decision_thresholds(settings.risks), settings.intervals
    cells = tallies(probabilities, thresholds)
    curves: dict[float | None, tuple[NetBenefit, ...]] = {None: decision_curve(thresholds, cells, intervals)}
    if not probabilities.undefined_reason:
        curves |= {share: restated_curve(thresholds, cells, share, intervals) for share in settings.prevalences}
    if not intervals.is_standard:
        return curves
    draws = bootstrap.below_thresholds(probabilities, thresholds, intervals)
    return {prevalence: with_draws(curve, draws, intervals, prevalence) for prevalence, curve in curves.items()}


def probability_measures(ranked: RankedSample, probabilities: Ranking, settings: Settings) -> dict[str, Estimate]:
    """Those of a whole sample's `probabilities`. Logits are used as they are, since a large one rounds to certainty."""
    design, intervals = ranked.sample.design, settings.intervals
    metrics = probability_metrics(probabilities, design, intervals)
    most_extreme = max(map(abs, ranked.ranking.extremes))
    logits = ranked.ranking if ranked.sample.task.scale is ScoreType.LOGIT and most_extreme < LARGEST_LOGIT else None
    if logits and most_extreme > EXTREME_LOGIT:
        metrics["log_loss"] = log_loss_of_logits(logits, design, intervals)
    metrics |= recalibration.recalibrate(probabilities, logits, intervals, settings.least_rows)
    return _resampled(metrics, probabilities, intervals)


def level_calibration(probabilities: Ranking, design: Design, settings: Settings) -> tuple[Metrics, Share]:
    """The measures of calibration that a level of a breakdown has, and its mean probability."""
    intervals = settings.intervals
    metrics, mean_probability = level_metrics(probabilities, design, intervals)
    metrics = _resampled(metrics, probabilities, intervals)
    if settings.with_recalibration:
        # The variances weight a pooling, so they are the published ones at any size.
        as_published = replace(intervals, wants_standard=True, is_small_sample=False)
        metrics |= recalibration.recalibrate(probabilities, None, as_published, settings.least_rows)
    if settings.with_calibration_errors:
        edges, smoothed = calibration_edges(probabilities, settings.least_rows), smooth(probabilities)
        metrics |= _calibration_errors(probabilities, edges, smoothed)
    return metrics, mean_probability


def _resampled(metrics: dict[str, Estimate], probabilities: Ranking, intervals: Intervals) -> dict[str, Estimate]:
    if not intervals.is_standard:
        return metrics
    return intervals.percentiles(metrics, bootstrap.of_probabilities(probabilities, intervals, "log_loss" in metrics))


def _calibration_errors(ranking: Ranking, edges: Sequence[float], smoothed: Smoothed) -> Metrics:
    return {**smoothed.metrics, "ece": calibration_error(ranking, edges)}


def _prevalence(ranking: Ranking) -> float:
    return ranking.positives.total / ranking.total


def _operating_points(ranked: RankedSample, decision: Decision, settings: Settings) -> tuple[OperatingPoint, ...]:
    wanted = _usual_rules(ranked, decision) if settings.operating_points is None else settings.operating_points
    if not wanted:
        return ()
    tuned = fit_rules(ranked, [point for point in wanted if isinstance(point, Rule)])
    given = [at_threshold(ranked, point) for point in wanted if not isinstance(point, Rule)]
    laxest_first = sorted(tuned + given, key=_cut_of)
    points = []
    at_each = tallies(ranked.ranking, [*map(_cut_of, laxest_first)], settings.intervals)
    for option, tally in zip(laxest_first, at_each, strict=True):
        metrics = rates.proportions(tally, settings.intervals, OPERATING_RATES)
        points.append(OperatingPoint(option.rule, option.threshold, option.printed, confusion_of(tally), metrics))
    return tuple(points)


def _usual_rules(ranked: RankedSample, decision: Decision) -> list[Rule]:
    rules = list(USUAL_RULES)
    if _prevalence(ranked.ranking) < RARE:
        rules += RULES_FOR_A_RARE_CLASS
    if decision.tuning and decision.tuning not in rules:
        rules.append(decision.tuning)
    return rules


def _cut_of(decision: Decision) -> float:
    assert decision.cut is not None
    return decision.cut
