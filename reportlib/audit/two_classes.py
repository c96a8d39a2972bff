"""Measuring a model with a positive and a negative class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from reportlib.audit.calls import (
    Assessment,
    AucEvidence,
    Calls,
    ScoreEvidence,
    TalliedPerformance,
    confusion_of,
    coverage_of,
    cross_validated_of,
)
from reportlib.audit.decision import Decision, RankedSample, ThresholdSetting, called_positive, given_threshold
from reportlib.audit.scores import Calibration, Discrimination, calibration, discrimination, level_calibration
from reportlib.audit.settings import Settings
from reportlib.config.classes import Counts
from reportlib.data.sample import Binary, Sample
from reportlib.metrics import GAP_RATES, GROUP_RATES
from reportlib.results.model import LabelCheck, ModelResult, ScoreType, TaskKind, ThresholdRule
from reportlib.results.performance import AtPrevalence, Metrics, Performance
from reportlib.stats import areas, bootstrap_curves, rates, resampling
from reportlib.stats.abstention import RealCalls
from reportlib.stats.arrays import Flags, Floats, Ints, side_by_side
from reportlib.stats.compare import row_influence
from reportlib.stats.design import Design
from reportlib.stats.gaps import auc_as_share
from reportlib.stats.intervals import Intervals
from reportlib.stats.probability import expected_auc
from reportlib.stats.ranking import at_precision
from reportlib.stats.tally import NEGATIVES, POSITIVES, Tally, tally
from reportlib.stats.thresholds import held_out_calls


@dataclass(frozen=True, eq=False)
class BinaryCalls:
    """Whether each row was called positive. In `called`, a refusal stands as the wrong answer."""

    gap_rates: ClassVar[tuple[str, ...]] = GAP_RATES

    sample: Sample[Binary]
    called: Flags
    held_out: Flags | Floats | None = None  # the calls at thresholds that were tuned without the row

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def truths(self) -> Sequence[Flags | Ints]:
        return self.sample.truths

    @property
    def has_scores(self) -> bool:
        return self.sample.task.score is not None

    @property
    def right(self) -> Flags:
        return self.called == self.sample.task.truth

    def take(self, rows: Ints) -> "BinaryCalls":
        held_out = None if self.held_out is None else self.held_out[rows]
        return BinaryCalls(self.sample.take(rows), self.called[rows], held_out)

    def measure(self, settings: Settings, with_balance: bool = False) -> TalliedPerformance:
        of_scores, evidence = self._measure_scores(settings) if self.has_scores else ({}, ScoreEvidence())

        def of_tally(cells: Tally, intervals: Intervals) -> Metrics:
            metrics = rates.proportions(cells, intervals, GROUP_RATES)
            if with_balance:
                balanced = rates.balanced_accuracy(cells, intervals)
                metrics |= rates.resampled({"balanced_accuracy": balanced}, cells, intervals)
            return metrics

        return self.measure_with(of_tally, of_scores, settings)._replace(of_scores=(evidence,))

    def _measure_scores(self, settings: Settings) -> tuple[Metrics, ScoreEvidence]:
        ranked, intervals = RankedSample(self.sample), settings.intervals
        metrics = areas.resampled({"auc": areas.auc(ranked.steps, intervals)}, ranked.steps, intervals)
        mean_probability, probabilities = None, ranked.probabilities
        if probabilities is not None:
            of_probabilities, mean_probability = level_calibration(probabilities, self.design, settings)
            metrics |= of_probabilities
        auc = auc_as_share(metrics["auc"], [scores.design.size for scores in ranked.ranking.classes], intervals)
        score_range = float(ranked.scores.min()), float(ranked.scores.max())
        expected = expected_auc(probabilities) if probabilities is not None and settings.judges_risks else None
        return metrics, ScoreEvidence(auc, mean_probability, score_range, expected)

    def measure_with(
        self, of_tally: Callable[[Tally, Intervals], Metrics], of_scores: Metrics, settings: Settings
    ) -> TalliedPerformance:
        """The measures of the matrix, at the threshold and cross-validated, beside those of the scores.

        `of_tally` computes the former from a matrix. It is called on the *apparent* one, of the calls as they are, and
        at a tuned threshold again on that of the held-out calls. `of_scores` depend on no threshold, so come computed.
        """
        task, truth = self.sample.task, self.sample.task.truth
        intervals = settings.intervals if self.held_out is None else settings.intervals.at_tuned_threshold()
        apparent = tally(truth, self.called, self.design, intervals)
        metrics = {**of_tally(apparent, intervals), **coverage_of(task.answered, self.design, settings)}
        selections: tuple[Tally, ...] = ()
        real_calls = self.real_calls(intervals)
        if real_calls:
            selections = (real_calls.positive_calls,)
            metrics |= real_calls.measures(metrics)
        reported, cross_validated = apparent, None
        if self.held_out is not None:
            reported = tally(truth, self.held_out, self.design, intervals)
            cross_validated = cross_validated_of(reported, of_tally(reported, intervals), metrics)
        performance = Performance(
            n=self.design.rows,
            positives=self.design.take(truth).rows,
            band=settings.band(of_scores),
            confusion=confusion_of(apparent),
            metrics={**metrics, **of_scores},
            cross_validated=cross_validated,
            small_sample=settings.small_sample,
        )
        return TalliedPerformance(performance, (reported,), selections)

    def real_calls(self, intervals: Intervals) -> RealCalls | None:
        """The calls apart from the refusals, if there are any."""
        task = self.sample.task
        if task.answered is None or task.predicted is None or task.answered.all():
            return None
        return RealCalls(task.truth, task.predicted, task.answered, self.design, intervals)

    def auc(self, settings: Settings) -> AucEvidence:
        steps = RankedSample(self.sample, keep_order=True).steps
        influence = None if steps.ranking.undefined_reason else row_influence(steps)
        return AucEvidence(areas.auc(steps, settings.intervals), influence)

    def statistic(self, key: str) -> resampling.Statistic:
        return bootstrap_curves.curve_of_two_classes(self.sample.task.truth, RankedSample(self.sample).scores, [key])

    def strata(self) -> Sequence[Design]:
        truth = self.sample.task.truth
        return [self.design.take(truth), self.design.take(~truth)]

    def class_designs(self) -> Sequence[Design]:
        truth = self.sample.task.truth
        return [self.design.subset(np.flatnonzero(rows)) for rows in (truth, ~truth) if rows.any()]

    def same_truth(self, other: Calls) -> bool:
        return isinstance(other, BinaryCalls) and np.array_equal(self.sample.task.truth, other.sample.task.truth)


def apply_decision(sample: Sample[Binary], ranked: RankedSample, decision: Decision) -> BinaryCalls:
    """Call each row. A threshold that was tuned on these rows is cross-validated too."""
    held_out = held_out_calls(sample.task.truth, ranked.ranking, decision.tuning) if decision.tuning else None
    called = called_positive(ranked, decision)
    if sample.task.answered is not None:
        called = np.where(sample.task.answered, called, ~sample.task.truth)  # no answer is the wrong answer
    return BinaryCalls(sample, called, held_out)


def assess_two_classes(
    name: str, sample: Sample[Binary], ranked: RankedSample, decision: Decision, settings: Settings
) -> Assessment:
    """Every measure of a model on its whole sample."""
    task = sample.task
    of_ranks, of_probabilities = Discrimination(), Calibration()
    if task.score is not None:
        of_ranks, of_probabilities = side_by_side(
            partial(discrimination, ranked, decision, settings),
            partial(calibration, ranked, settings),
            rows=ranked.steps.ranking.length,  # which sorts here, and not in both threads
        )
    calls = apply_decision(sample, ranked, decision)
    of_scores = {**of_ranks.metrics, **of_probabilities.metrics}
    measured = calls.measure_with(partial(matrix_metrics, decision.rule), of_scores, settings)
    apparent = tally(task.truth, calls.called, calls.design)
    result = replace(
        _result(
            name,
            (task.positive, task.negative),
            decision.rule,
            measured.performance,
            (apparent, *measured.tallies),
            settings,
        ),
        direction=ranked.sample.direction if calls.has_scores else None,
        threshold=decision.threshold,
        printed_threshold=decision.printed,
        distinct_scores=of_ranks.curve.distinct_scores if of_ranks.curve else None,
        curve=of_ranks.curve,
        roc_band=of_ranks.roc_band,
        histogram=of_ranks.histogram,
        explorer=of_ranks.explorer,
        operating_points=of_ranks.operating_points,
        gains=of_ranks.gains,
        calibration=of_probabilities.bins,
        smooth_calibration=of_probabilities.smooth_curve,
        net_benefit=of_probabilities.net_benefit.get(None, ()),
    )
    real_calls = calls.real_calls(settings.intervals) if settings.prevalences else None
    at_prevalence = []
    for restated in result.at_prevalence:
        metrics = real_calls.predictive_values(restated.prevalence) if real_calls else restated.metrics
        net_benefit = of_probabilities.net_benefit.get(restated.prevalence, ())
        at_prevalence.append(AtPrevalence(restated.prevalence, metrics, net_benefit))
    result = replace(result, at_prevalence=tuple(at_prevalence))
    return Assessment(result, apparent, calls, of_ranks.influence, of_probabilities.smooth_fit)


def assess_counts(name: str, counts: Counts, class_names: tuple[str, str], settings: Settings) -> Assessment:
    """Every measure that follows from a confusion matrix alone."""
    cells = Tally.of_counts(counts.tp, counts.fn, counts.fp, counts.tn)
    class_rows = np.array([cells.mass(POSITIVES), cells.mass(NEGATIVES)], float)
    settings = settings.on_sample(Design(2, count=class_rows), [np.array([True, False])])
    performance = Performance(
        n=int(cells.mass()),
        positives=counts.tp + counts.fn,
        confusion=confusion_of(cells),
        metrics=rates.matrix_metrics(cells, settings.intervals),
        small_sample=settings.small_sample,
    )
    return Assessment(_result(name, class_names, ThresholdRule("counts"), performance, (cells, cells), settings), cells)


def _result(
    name: str,
    class_names: tuple[str, str],
    rule: ThresholdRule,
    performance: Performance,
    matrices: Sequence[Tally],
    settings: Settings,
) -> ModelResult:
    """`matrices` are the apparent one, and that behind the reported rates."""
    cells, reported = matrices
    return ModelResult(
        name=name,
        task=TaskKind.TWO_CLASSES,
        **vars(performance),
        positive=class_names[0],
        negative=class_names[1],
        threshold_rule=rule,
        majority_accuracy=max(cells.mass(POSITIVES), cells.mass(NEGATIVES)) / cells.mass(),
        at_prevalence=at_other_prevalences(performance, reported, settings),
    )


def at_other_prevalences(performance: Performance, reported: Tally, settings: Settings) -> tuple[AtPrevalence, ...]:
    """The predictive values that follow from the reported rates."""
    intervals = settings.intervals.at_tuned_threshold() if performance.cross_validated else settings.intervals
    return tuple(
        AtPrevalence(prevalence, rates.predictive_values(performance.reported_metrics, reported, prevalence, intervals))
        for prevalence in settings.prevalences
    )


def matrix_metrics(rule: ThresholdRule, cells: Tally, intervals: Intervals) -> Metrics:
    """The measures of a matrix, with its cost if the rule has one."""
    metrics = rates.matrix_metrics(cells, intervals)
    if rule.costs:
        metrics["cost"] = rates.mean_cost(cells, rule.costs["fp"], rule.costs["fn"], intervals)
    return metrics


def check_labels(ranked: RankedSample, setting: ThresholdSetting) -> LabelCheck | None:
    """Where there are both labels and scores, and a threshold that the labels could be expected to follow."""
    task = ranked.sample.task
    threshold = given_threshold(ranked, setting)
    # A confidence is turned into a score by the labels, so it cannot be a check on them.
    if task.predicted is None or task.score is None or threshold is None or task.score_type is ScoreType.CONFIDENCE:
        return None
    differing = ranked.flagged(threshold * ranked.sign) != task.predicted
    differing &= task.score != at_precision(threshold, task.score)  # tools differ in which side a tie falls on
    if task.answered is not None:
        differing &= task.answered
    return LabelCheck(threshold, ranked.sample.design.take(differing).rows)
