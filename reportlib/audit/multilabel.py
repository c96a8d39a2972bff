"""Measuring a model with several labels a case: each label as two classes, and then all together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import ClassVar, NamedTuple

import numpy as np

from reportlib.audit.calls import Assessment, AucEvidence, Calls, TalliedPerformance, confusion_of, cross_validated_of
from reportlib.audit.decision import Decision, RankedSample, ThresholdSetting, called_positive, fit_decision, held
from reportlib.audit.scores import probability_measures
from reportlib.audit.settings import Settings
from reportlib.audit.two_classes import BinaryCalls, apply_decision, at_other_prevalences, check_labels, matrix_metrics
from reportlib.audit.unlabelled import Selections, two_class_selections
from reportlib.data.names import label_key
from reportlib.data.sample import Binary, Multilabel, MultilabelOutputs, Sample
from reportlib.metrics import POOLED_RATES
from reportlib.results.model import Key, LabelCheck, ModelResult, TaskKind
from reportlib.results.performance import AveragedClasses, LabelResult, Metrics, Performance
from reportlib.stats import areas, bootstrap, curves, multilabel, rates, resampling
from reportlib.stats.arrays import Flags, Floats, Ints, two_at_a_time
from reportlib.stats.bootstrap_curves import curves_of_labels
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate, Method
from reportlib.stats.intervals import Intervals
from reportlib.stats.multilabel import Called, CaseCounts, CaseMeasure, LabelAreas, MeanAreas, label_areas, on_all_cases
from reportlib.stats.tally import Tally

Decisions = tuple[Decision, ...]  # one for each label


@dataclass(frozen=True, eq=False)
class MultilabelCalls:
    """For each label, whether each row was given it. One that is unknown counts as neither real nor given."""

    gap_rates: ClassVar[tuple[str, ...]] = POOLED_RATES

    sample: Sample[Multilabel]
    called: Sequence[Flags]
    held_out: Sequence[Called] = ()  # the calls at thresholds that were tuned without the row

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def has_scores(self) -> bool:
        return self.sample.task.labels[0].score is not None

    @property
    def truths(self) -> list[Flags]:
        """For each label, whether each row has it."""
        return [label.truth for label in self.sample.task.labels]

    @property
    def known(self) -> Sequence[Flags]:
        return self.sample.task.known

    @property
    def right(self) -> Flags:
        return np.all([truth == called for truth, called in zip(self.truths, self.called, strict=True)], axis=0)

    def take(self, rows: Ints) -> "MultilabelCalls":
        called, held_out = [flags[rows] for flags in self.called], [shares[rows] for shares in self.held_out]
        return MultilabelCalls(self.sample.take(rows), called, held_out)

    def of_class(self, name: str) -> BinaryCalls:
        """One label, on the rows whose truth for it is known."""
        number = [label_key(label.positive) for label in self.sample.task.labels].index(label_key(name))
        held_out = self.held_out[number] if self.held_out else None
        calls = BinaryCalls(self.sample.of(self.sample.task.labels[number]), self.called[number], held_out)
        return calls.take(np.flatnonzero(self.known[number])) if self.known else calls

    def measure(self, settings: Settings, with_balance: bool = False) -> TalliedPerformance:
        return self.measure_with(self._mean_areas() if self.has_scores else None, settings)

    def measure_with(self, means: MeanAreas | None, settings: Settings) -> TalliedPerformance:
        """The measures of the calls, at the thresholds and cross-validated, beside the means of the areas."""
        intervals = settings.intervals.at_tuned_threshold() if self.held_out else settings.intervals
        apparent, metrics = self._of_calls(self.called, intervals)
        reported, cross_validated = apparent, None
        if self.held_out:
            reported, held_out = self._of_calls(self.held_out, intervals)
            cross_validated = cross_validated_of(reported, held_out, metrics)
        if means:
            metrics = {**metrics, **self._of_scores(means, settings.intervals)}
        performance = Performance(
            n=self.design.rows,
            band=settings.band(metrics),
            confusion=confusion_of(apparent),
            metrics=metrics,
            cross_validated=cross_validated,
            averaged=self.averaged_classes(),
            small_sample=settings.small_sample,
        )
        return TalliedPerformance(performance, (reported,))

    def _of_calls(self, calls: Sequence[Called], intervals: Intervals) -> tuple[Tally, Metrics]:
        counts = CaseCounts(self.truths, calls, self.design, self.known)
        pooled = counts.pooled()
        metrics = {key: measure.estimate for key, measure in self._linearised(calls, counts, pooled, intervals).items()}
        metrics |= rates.pooled_proportions(pooled, intervals)
        if not intervals.is_standard:
            return pooled, metrics
        # A case's labels are not independent, so of these proportions only the exact match can have Wilson's interval.
        keys = ["micro_f1", "macro_f1"]
        if intervals.resamples_rates:
            keys += POOLED_RATES if self.design.is_simple else [*POOLED_RATES, "accuracy"]
        draws = resampling.resample(bootstrap.calls_of_labels(self.truths, calls, self.known), self.design, intervals)
        return pooled, intervals.percentiles(metrics, {key: draws[key] for key in keys})

    def _of_scores(self, means: MeanAreas, intervals: Intervals) -> Metrics:
        metrics = {"auc": means.auc(intervals).estimate, "average_precision": means.average_precision(intervals)}
        keys = ["average_precision"] if intervals.is_standard else []
        if intervals.auc_method(fits_delong=False) is Method.BOOTSTRAP:
            keys.append("auc")
        if not keys or metrics["auc"].value is None:
            return metrics
        statistic = curves_of_labels(self.truths, self._scores(), self.known, keys)
        return resampling.with_percentiles(metrics, statistic, self.design, intervals)

    def statistic(self, key: str) -> resampling.Statistic:
        if key == "auc":
            return curves_of_labels(self.truths, self._scores(), self.known, [key])
        return bootstrap.calls_of_labels(self.truths, self.held_out or self.called, self.known)

    def _scores(self) -> list[Floats]:
        return [RankedSample(self.sample.of(label)).scores for label in self.sample.task.labels]

    def _linearised(
        self, calls: Sequence[Called], counts: CaseCounts, pooled: Tally, intervals: Intervals
    ) -> dict[str, CaseMeasure]:
        return {
            "micro_f1": counts.micro_f1(pooled, intervals),
            "macro_f1": multilabel.macro_f1(self.truths, calls, self.design, intervals),
            "accuracy": counts.exact_match(intervals),
        }

    def reported_counts(self) -> CaseCounts:
        """Each case's counts, cross-validated where the thresholds were tuned on these rows."""
        return CaseCounts(self.truths, self.held_out or self.called, self.design, self.known)

    def evidence(self, settings: Settings) -> dict[str, AucEvidence]:
        """The reported measures of the calls, with what a paired test of them takes."""
        counts = self.reported_counts()
        measures = self._linearised(self.held_out or self.called, counts, counts.pooled(), settings.intervals)
        return {key: as_evidence(measure) for key, measure in measures.items()}

    def auc(self, settings: Settings) -> AucEvidence:
        return as_evidence(self._mean_areas().auc(settings.intervals))

    def _mean_areas(self) -> MeanAreas:
        means = MeanAreas(self.design)
        for number, truth in enumerate(self.truths):
            if truth.any():
                label = _of_label(self.sample, number)
                its_areas = label_areas(label.task.truth, RankedSample(label, keep_order=True).steps)
                means.add(its_areas.among_all(self.known[number]) if its_areas and self.known else its_areas)
        return means

    def averaged_classes(self) -> AveragedClasses:
        """The labels that the reported means are over."""
        labels, calls = self.sample.task.labels, self.held_out or self.called
        real = frozenset(label.positive for label in labels if label.truth.any())
        everywhere = {name for name, rows in _truth_by_label(self.sample.task).items() if np.array_equal(*rows)}
        given = {label.positive for label, called in zip(labels, calls, strict=True) if called.any()}
        return AveragedClasses(real, ranked=real - everywhere, met=real | given)

    def strata(self) -> Sequence[Design]:
        return [self.design]

    def class_designs(self) -> Sequence[Design]:
        return [self.design]

    def same_truth(self, other: Calls) -> bool:
        if not isinstance(other, MultilabelCalls):
            return False
        here, there = _truth_by_label(self.sample.task), _truth_by_label(other.sample.task)
        return all(np.array_equal(truth, there[name]) for name, truth in here.items())


def _truth_by_label(task: Multilabel) -> dict[str, Flags]:
    """For each label, whether each row has it, and whether that is known."""
    return {
        label.positive: np.array([label.truth, task.known[number] if task.known else np.ones_like(label.truth)])
        for number, label in enumerate(task.labels)
    }


def _of_label(sample: Sample[Multilabel], number: int) -> Sample[Binary]:
    """One label, on the rows whose truth for it is known."""
    label, known = sample.of(sample.task.labels[number]), sample.task.known
    return label.take(np.flatnonzero(known[number])) if known else label


def as_evidence(measure: CaseMeasure) -> AucEvidence:
    """All cases are one stratum."""
    estimate, influence = measure
    if influence is None:
        return AucEvidence(estimate, None)
    # A test takes a missing standard error for a missing variance, but reads the variance from the influences.
    return AucEvidence(replace(estimate, se=estimate.se or 0.0), (influence,))


class _Label(NamedTuple):
    """One label, measured."""

    result: LabelResult
    decision: Decision
    calls: BinaryCalls
    check: LabelCheck | None


def assess_multilabel(
    key: Key, sample: Sample[Multilabel], setting: ThresholdSetting, fitted: Decisions | None, settings: Settings
) -> tuple[Assessment, Decisions]:
    """Every measure, for each label and over all. A rule picks each label's threshold, unless they are `fitted`."""
    tasks, known = sample.task.labels, sample.task.known

    def measure(number: int) -> tuple[_Label, LabelAreas | None]:
        of_label = settings.starting_part("label", number, len(tasks))
        rows = _of_label(sample, number)
        ranked = RankedSample(rows, keep_order=True)
        decision = held(fitted[number], ranked) if fitted else fit_decision(ranked, setting, key.dataset)
        label, its_areas = _one_label(rows, ranked, decision, setting, of_label)
        return label, its_areas.among_all(known[number]) if its_areas and known else its_areas

    labels, means = [], MeanAreas(sample.design)
    for label, its_areas in two_at_a_time(measure, len(tasks), sample.design.length):
        labels.append(label)
        means.add(its_areas)

    held_out = [label.calls.held_out for label in labels if label.calls.held_out is not None]
    called = [label.calls.called for label in labels]
    if known:
        called = [on_all_cases(flags, rows) for flags, rows in zip(called, known, strict=True)]
        held_out = [on_all_cases(shares, known[number]) for number, shares in enumerate(held_out)]
    calls = MultilabelCalls(sample, called, held_out)
    decision = labels[0].decision
    is_shared = not decision.rule.varies_by_label
    checks = [label.check for label in labels if label.check]
    result = ModelResult(
        **vars(calls.measure_with(means if calls.has_scores else None, settings).performance),
        name=key.model,
        task=TaskKind.MULTILABEL,
        direction=sample.direction if calls.has_scores else None,
        threshold=decision.threshold if is_shared else None,
        printed_threshold=decision.printed if is_shared else None,
        threshold_rule=decision.rule,
        classes=tuple(label.result for label in labels),
        label_check=LabelCheck(checks[0].threshold, sum(check.disagree for check in checks)) if checks else None,
    )
    influence = as_evidence(means.auc(settings.intervals)).influence if settings.has_paired_tests else None
    assessment = Assessment(result, calls.reported_counts().matches(), calls, influence)
    return assessment, tuple(label.decision for label in labels)


def _one_label(
    sample: Sample[Binary], ranked: RankedSample, decision: Decision, setting: ThresholdSetting, settings: Settings
) -> tuple[_Label, LabelAreas | None]:
    settings = settings.on_sample(sample.design, sample.truths)
    of_scores: dict[str, Estimate] = {}
    its_areas = curve = None
    if sample.task.score is not None:
        of_scores["auc"] = areas.auc(ranked.steps, settings.intervals)
        of_scores["average_precision"] = areas.average_precision(ranked.steps, settings.intervals)
        of_scores = areas.resampled(of_scores, ranked.steps, settings.intervals)
        probabilities = ranked.probabilities
        if probabilities is not None:
            of_scores |= probability_measures(ranked, probabilities, settings)
        its_areas = label_areas(sample.task.truth, ranked.steps)
        curve = curves.curve(ranked.ranking) if its_areas else None
    calls = apply_decision(sample, ranked, decision)
    measured = calls.measure_with(partial(matrix_metrics, decision.rule), of_scores, settings)
    result = LabelResult(
        **vars(measured.performance),
        name=sample.task.positive,
        at_prevalence=at_other_prevalences(measured.performance, measured.tallies[0], settings),
        curve=curve,
        threshold=decision.threshold,
        printed_threshold=decision.printed,
    )
    return _Label(result, decision, calls, check_labels(ranked, setting)), its_areas


def assess_label_outputs(
    key: Key, sample: Sample[MultilabelOutputs], setting: ThresholdSetting, fitted: Decisions | None, settings: Settings
) -> tuple[Assessment, Decisions]:
    """Without a truth: the share that is given each label."""
    labels, decisions = [], []
    for number, task in enumerate(sample.task.labels):
        ranked = RankedSample(sample.of(task))
        decision = held(fitted[number], ranked) if fitted else fit_decision(ranked, setting, key.dataset)
        performance = two_class_selections(ranked, decision).measure(settings).performance
        labels.append(
            LabelResult(
                **vars(performance),
                name=task.positive,
                threshold=decision.threshold,
                printed_threshold=decision.printed,
            )
        )
        decisions.append(decision)
    is_shared = not decisions[0].rule.varies_by_label
    result = ModelResult(
        name=key.model,
        task=TaskKind.MULTILABEL,
        labelled=False,
        n=sample.design.rows,
        metrics={},
        direction=None if sample.task.labels[0].score is None else sample.direction,
        threshold=decisions[0].threshold if is_shared else None,
        printed_threshold=decisions[0].printed if is_shared else None,
        threshold_rule=decisions[0].rule,
        classes=tuple(labels),
    )
    return Assessment(result), tuple(decisions)


def printed_alike(results: list[ModelResult]) -> list[ModelResult]:
    """One model's results on each data set. A label's shortened threshold must flag the same rows on all of them."""
    if not results[0].labels:
        return results
    most_exact = min if results[0].direction == "lower" else max
    printed = [
        most_exact((label.printed_threshold for label in alike if label.printed_threshold is not None), default=None)
        for alike in zip(*(result.labels for result in results), strict=True)
    ]

    def with_printed(result: ModelResult) -> ModelResult:
        labels = [replace(label, printed_threshold=short) for label, short in zip(result.labels, printed, strict=True)]
        return replace(result, classes=tuple(labels))

    return list(map(with_printed, results))


def label_selections(sample: Sample[MultilabelOutputs], decisions: Decisions) -> Selections:
    """What stability is judged by: each case's best score, or else how many labels it was given."""
    labels = sample.task.labels
    given = np.zeros(sample.design.length, np.int32)
    for label, decision in zip(labels, decisions, strict=True):
        given += called_positive(RankedSample(sample.of(label)), decision)
    scores = [label.score for label in labels if label.score is not None]
    best = reduce(np.maximum if sample.direction == "higher" else np.minimum, scores) if scores else None
    return Selections(sample.design, given, len(labels) + 1, best)
