"""Measuring a model with several classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from reportlib.audit.calls import Assessment, AucEvidence, Calls, Measured, confusion_of, whole
from reportlib.audit.settings import Settings
from reportlib.data.names import label_key
from reportlib.data.sample import Multiclass, MulticlassOutputs, Sample
from reportlib.results.model import LabelCheck, Matrix, ModelResult, TaskKind, ThresholdRule
from reportlib.results.performance import ClassResult, Performance
from reportlib.stats import areas, curves, multiclass, rates
from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel, split_by
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.ranking import RocSteps, rank
from reportlib.stats.tally import Tally, tally

CLASSES_AT_ONCE = 2  # one for each core of a small machine; memory would grow with more
FIRST_LOOK = 1000  # rows that show almost any column of scores to have many values


@dataclass(frozen=True, eq=False)
class MulticlassCalls:
    """The class that each row was called, as an index into the classes."""

    error_rates: ClassVar[tuple[str, ...]] = ("accuracy",)
    gap_rates: ClassVar[tuple[str, ...]] = ("accuracy",)

    sample: Sample[Multiclass]
    called: Ints

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def has_scores(self) -> bool:
        return bool(self.sample.task.scores)

    @property
    def right(self) -> Flags:
        return self.called == self.sample.task.truth

    def take(self, rows: Ints) -> "MulticlassCalls":
        return MulticlassCalls(self.sample.take(rows), self.called[rows])

    def measure(self, settings: Settings, with_balance: bool = False) -> Measured:
        metrics = self.matrix_metrics(self.matrix(), settings)
        if self.has_scores:
            metrics["auc"] = self.auc(settings).estimate
        return Measured(
            Performance(n=self.design.rows, band=settings.band(metrics), metrics=metrics), (self.accuracy(),)
        )

    def auc(self, settings: Settings) -> AucEvidence:
        task = self.sample.task
        means = multiclass.MeanAucs(task.truth, len(task.classes), self.design)
        for number in np.unique(task.truth).tolist():
            means.add(number, self.against_the_rest(number))
        return AucEvidence(means.metrics(settings.intervals)["auc"], means.row_influence())

    def strata(self) -> Sequence[Design]:
        return [self.design]

    def class_designs(self) -> Sequence[Design]:
        task = self.sample.task
        return [self.design.subset(rows) for rows in split_by(task.truth, len(task.classes)) if rows.size]

    def same_truth(self, other: Calls) -> bool:
        if not isinstance(other, MulticlassCalls):
            return False
        task, other_task = self.sample.task, other.sample.task
        code_of = {label_key(name): code for code, name in enumerate(task.classes)}
        exactly = {name: code for code, name in enumerate(task.classes)}
        recoded = np.array([exactly.get(name, code_of.get(label_key(name), -1)) for name in other_task.classes])
        return np.array_equal(task.truth, recoded[other_task.truth])

    def against_the_rest(self, number: int) -> RocSteps:
        """One class's ROC curve."""
        task = self.sample.task
        return RocSteps(rank(task.truth == number, _oriented(self.sample, number), self.design, keep_order=True))

    def matrix(self) -> Floats:
        """Rows are the real class."""
        return multiclass.class_matrix(self.sample.task.truth, self.called, len(self.sample.task.classes), self.design)

    def accuracy(self) -> Tally:
        """A tally whose true positives are the rows that were called right."""
        return tally(np.ones(self.called.size, bool), self.right, self.design)

    def matrix_metrics(self, matrix: Floats, settings: Settings) -> dict[str, Estimate]:
        """Accuracy, and the other summaries of the matrix."""
        truth, intervals = self.sample.task.truth, settings.intervals
        summaries = multiclass.matrix_summaries(truth, self.called, matrix, self.design, intervals)
        return rates.proportions(self.accuracy(), intervals, ["accuracy"]) | summaries


def assess_several_classes(name: str, sample: Sample[Multiclass], settings: Settings) -> Assessment:
    """Every measure of a model on its whole sample. Stored labels make the calls, or else the highest score."""
    task, intervals = sample.task, settings.intervals
    calls = MulticlassCalls(sample, called_classes(sample))
    means = multiclass.MeanAucs(task.truth, len(task.classes), sample.design)
    classes = _each_class(calls, means, settings)
    matrix = calls.matrix()
    metrics = calls.matrix_metrics(matrix, settings)
    if task.scores:
        metrics |= means.metrics(intervals)
        if sample.direction == "higher" and all(score.min() >= 0 and score.max() <= 1 for score in task.scores):
            metrics |= multiclass.class_probability_metrics(task.truth, task.scores, sample.design, intervals)
    result = ModelResult(
        name=name,
        task=TaskKind.SEVERAL_CLASSES,
        n=sample.design.rows,
        band=settings.band(metrics),
        metrics=metrics,
        direction=sample.direction if task.scores else None,
        threshold_rule=ThresholdRule("highest" if task.predicted is None else "labels"),
        majority_accuracy=float(matrix.sum(axis=1).max() / matrix.sum()),
        matrix=_by_name(matrix, task.classes),
        classes=tuple(classes),
        label_check=_label_check(sample),
        distinct_scores=_distinct_scores(task.scores),
    )
    return Assessment(result, calls.accuracy(), calls, means.row_influence() if settings.has_paired_tests else None)


def called_classes(sample: Sample[MulticlassOutputs]) -> Ints:
    """The stored labels, or else the class with the best score."""
    if sample.task.predicted is not None:
        return sample.task.predicted
    return multiclass.highest([_oriented(sample, number) for number in range(len(sample.task.scores))])


def _oriented(sample: Sample[MulticlassOutputs], number: int) -> Floats:
    score = sample.task.scores[number]
    return score if sample.direction == "higher" else -score


def _each_class(calls: MulticlassCalls, means: multiclass.MeanAucs, settings: Settings) -> list[ClassResult]:
    """Each class against the rest. Its curve is added to `means` on the way, so that it is sorted only once."""
    results = []
    count = len(calls.sample.task.classes)
    for first in range(0, count, CLASSES_AT_ONCE):
        numbers = range(first, min(first + CLASSES_AT_ONCE, count))
        measured = in_parallel(partial(_one_class, calls, settings), numbers, calls.called.size)
        for number, (result, steps) in zip(numbers, measured, strict=True):
            results.append(result)
            if steps:
                means.add(number, steps)
    return results


def _one_class(calls: MulticlassCalls, settings: Settings, number: int) -> tuple[ClassResult, RocSteps | None]:
    task, intervals = calls.sample.task, settings.intervals
    is_member = task.truth == number
    cells = tally(is_member, calls.called == number, calls.design)
    metrics = rates.matrix_metrics(cells, intervals)
    steps = curve = None
    if number < len(task.scores):
        steps = calls.against_the_rest(number)
        metrics["auc"] = areas.auc(steps, intervals)
        metrics["average_precision"] = areas.average_precision(steps, intervals)
        curve = None if steps.ranking.undefined_reason else curves.curve(steps.ranking)
    result = ClassResult(
        name=task.classes[number],
        n=calls.design.rows,
        positives=calls.design.take(is_member).rows,
        band=settings.band(metrics),
        confusion=confusion_of(cells),
        metrics=metrics,
        curve=curve,
    )
    return result, steps


def _by_name(matrix: Floats, names: Sequence[str]) -> Matrix:
    rows = [dict(zip(names, map(whole, row), strict=True)) for row in matrix.tolist()]
    return dict(zip(names, rows, strict=True))


def _label_check(sample: Sample[Multiclass]) -> LabelCheck | None:
    """How many stored labels name a class that another outscores. A tie is no disagreement."""
    task = sample.task
    if task.predicted is None or not task.scores:
        return None
    best = np.full(task.predicted.size, -np.inf)
    of_label = np.full(task.predicted.size, np.inf)  # a class with no scores cannot be outscored
    for number in range(len(task.scores)):
        score = _oriented(sample, number)
        np.maximum(best, score, out=best)
        np.copyto(of_label, score, where=task.predicted == number)
    return LabelCheck(None, sample.design.take(of_label < best).rows)


def _distinct_scores(scores: Sequence[Floats]) -> int | None:
    """The most values that a class's scores take, if that is one or two."""
    if not scores or any(np.unique(score[:FIRST_LOOK]).size > 2 for score in scores):
        return None
    return max(np.unique(score).size for score in scores)
