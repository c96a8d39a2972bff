"""Measuring a multi-label model on its whole sample."""

from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from reportlib.audit.calls import Assessment
from reportlib.audit.decision import Decision, RankedSample, ThresholdSetting, called_positive, fit_decision, held
from reportlib.audit.multilabel.calls import MultilabelCalls, as_evidence
from reportlib.audit.scores import probability_measures
from reportlib.audit.settings import Settings
from reportlib.audit.two_classes import BinaryCalls, apply_decision, at_other_prevalences, check_labels, matrix_metrics
from reportlib.audit.unlabelled import Selections, two_class_selections
from reportlib.data.sample import Binary, Multilabel, MultilabelOutputs, Sample
from reportlib.results.model import Key, LabelCheck, ModelResult, TaskKind
from reportlib.results.performance import LabelResult
from reportlib.stats import areas, curves
from reportlib.stats.arrays import in_parallel
from reportlib.stats.estimate import Estimate
from reportlib.stats.multilabel import LabelAreas, MeanAreas, label_areas

LABELS_AT_ONCE = 2  # one for each core of a small machine; memory would grow with more

Decisions = tuple[Decision, ...]  # one for each label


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
    tasks = sample.task.labels

    def measure(number: int) -> tuple[_Label, LabelAreas | None]:
        of_label = settings.starting_part("label", number, len(tasks))
        ranked = RankedSample(sample.of(tasks[number]), keep_order=True)
        decision = held(fitted[number], ranked) if fitted else fit_decision(ranked, setting, key.dataset)
        return _one_label(sample.of(tasks[number]), ranked, decision, setting, of_label)

    labels, means = [], MeanAreas(sample.design)
    numbers = range(len(tasks))
    for first in numbers[::LABELS_AT_ONCE]:
        for label, its_areas in in_parallel(measure, numbers[first : first + LABELS_AT_ONCE], sample.design.length):
            labels.append(label)
            means.add(its_areas)

    held_out = [label.calls.held_out for label in labels if label.calls.held_out is not None]
    calls = MultilabelCalls(sample, [label.calls.called for label in labels], held_out)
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
