"""The audit of one model with several classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportlib.audit.groups import Level, breakdowns
from reportlib.audit.results import ClassResult, ModelResult, ThresholdRule
from reportlib.audit.settings import Assessed, Settings, confusion_of, oriented, sample_fields, whole
from reportlib.data.sampler import Sample
from reportlib.stats import areas, curves, multiclass, rates
from reportlib.stats.arrays import Floats, Ints, in_parallel
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.ranking import RocSteps, rank
from reportlib.stats.tally import Tally, tally


def assess_several(sample: Sample, settings: Settings) -> Assessed:
    names, design, scores = sample.classes.names, sample.design, oriented(sample)
    truth: Any = sample.classes.truth
    estimate: Any = multiclass.highest(scores) if sample.classes.predicted is None else sample.classes.predicted
    means = multiclass.MeanAucs(truth, len(names), design)

    def one_class(number: int) -> tuple[ClassResult, RocSteps | None]:
        is_own = truth == number
        counts = tally(is_own, estimate == number, design)
        metrics, steps, curve = rates.matrix_metrics(counts, settings.intervals), None, None
        if number < len(scores):
            steps = RocSteps(rank(is_own, scores[number], design, keep_order=True))
            metrics["auc"] = areas.auc(steps, settings.intervals)
            metrics["average_precision"] = areas.average_precision(steps, settings.intervals)
            curve = None if steps.ranking.undefined_reason else curves.curve(steps.ranking)
        fields = {"name": names[number], "n": design.rows, "positives": design.take(is_own).rows, "curve": curve}
        return ClassResult(
            **fields, band=settings.band(metrics), confusion=confusion_of(counts), metrics=metrics
        ), steps  # type: ignore[arg-type]

    classes = []
    for first in range(0, len(names), 2):  # two at a time, so that memory does not grow with the classes
        numbers = range(first, min(first + 2, len(names)))
        for number, (result, steps) in zip(numbers, in_parallel(one_class, numbers, truth.size), strict=True):
            classes.append(result)
            if steps:
                means.add(number, steps)
    matrix, accuracy, metrics = _overall(truth, estimate, len(names), design, settings)
    if scores:
        metrics |= means.metrics(settings.intervals)
        if sample.model.direction == "higher" and all(own.min() >= 0 and own.max() <= 1 for own in scores):
            metrics |= multiclass.class_probability_metrics(truth, scores, design, settings.intervals)

    def level(rows: Ints) -> Level:
        part = design.subset(rows)
        _, own_accuracy, own = _overall(truth[rows], estimate[rows], len(names), part, settings)
        if scores:
            own["auc"] = mean_aucs(truth[rows], [column[rows] for column in scores], part).metrics(settings.intervals)[
                "auc"
            ]
        return Level({"n": part.rows, "metrics": own, "band": settings.band(own)}, own_accuracy)

    model = ModelResult(
        **sample_fields(sample),
        **breakdowns(sample, level, settings),
        threshold_rule=ThresholdRule("highest" if sample.classes.predicted is None else "labels"),
        matrix={
            real: dict(zip(names, map(whole, row), strict=True))
            for real, row in zip(names, matrix.tolist(), strict=True)
        },
        classes=tuple(classes),
        metrics=metrics,
        band=settings.band(metrics),
        majority_accuracy=float(matrix.sum(axis=1).max() / matrix.sum()),
    )
    evidence = (truth == estimate, means.row_influence()) if settings.paired_tests else (None, None)
    return Assessed(model, accuracy, sample, *evidence)


def mean_aucs(truth: Ints, scores: Sequence[Floats], design: Design) -> multiclass.MeanAucs:
    means = multiclass.MeanAucs(truth, max(len(scores), int(truth.max()) + 1), design)
    for number in np.unique(truth).tolist():
        means.add(number, RocSteps(rank(truth == number, scores[number], design, keep_order=True)))
    return means


def _overall(
    truth: Ints, estimate: Ints, classes: int, design: Design, settings: Settings
) -> tuple[Floats, Tally, dict[str, Estimate]]:
    matrix = multiclass.class_matrix(truth, estimate, classes, design)
    accuracy = tally(np.ones(truth.size, bool), truth == estimate, design)
    metrics = rates.proportions(accuracy, settings.intervals, ["accuracy"])
    return matrix, accuracy, metrics | multiclass.matrix_summaries(truth, estimate, matrix, design, settings.intervals)
