"""Measuring a model with several classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reportlib.audit.calls import Assessment, AucEvidence, Calls, ScoreEvidence, TalliedPerformance, coverage_of
from reportlib.audit.each_class import each_class, matrix_by_name
from reportlib.audit.settings import Settings
from reportlib.audit.two_classes import BinaryCalls
from reportlib.data.names import label_key
from reportlib.data.sample import Binary, Multiclass, MulticlassOutputs, Sample
from reportlib.results.model import LabelCheck, ModelResult, TaskKind, ThresholdRule
from reportlib.results.performance import AveragedClasses, Performance
from reportlib.stats import bootstrap, bootstrap_curves, multiclass, rates, resampling
from reportlib.stats.arrays import Flags, Floats, Ints, split_by
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate, Method
from reportlib.stats.gaps import auc_as_share
from reportlib.stats.intervals import Intervals
from reportlib.stats.multiclass import MeanAucs, rank_class
from reportlib.stats.reliability import Reliability, reliability
from reportlib.stats.tally import Tally, tally

FIRST_LOOK = 1000  # rows that show almost any column of scores to have many values


@dataclass(frozen=True, eq=False)
class MulticlassCalls:
    """The class that each row was called, as an index into the classes."""

    gap_rates: ClassVar[tuple[str, ...]] = ("accuracy",)

    sample: Sample[Multiclass]
    called: Ints

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def truths(self) -> Sequence[Flags | Ints]:
        return self.sample.truths

    @property
    def has_scores(self) -> bool:
        return bool(self.sample.task.scores)

    @property
    def right(self) -> Flags:
        return self.called == self.sample.task.truth

    def take(self, rows: Ints) -> "MulticlassCalls":
        return MulticlassCalls(self.sample.take(rows), self.called[rows])

    def measure(self, settings: Settings, with_balance: bool = False) -> TalliedPerformance:
        metrics = self.matrix_metrics(self.matrix().summaries(settings.intervals), settings)
        auc = None
        if self.has_scores:
            metrics |= self.resampled_aucs({"auc": self.auc(settings).estimate}, settings)
            auc = auc_as_share(metrics["auc"], [design.size for design in self.class_designs()], settings.intervals)
        performance = Performance(
            n=self.design.rows,
            band=settings.band(metrics),
            metrics=metrics,
            averaged=self.averaged_classes(),
            small_sample=settings.small_sample,
        )
        return TalliedPerformance(performance, (self.accuracy(),), of_scores=(ScoreEvidence(auc),))

    def auc(self, settings: Settings) -> AucEvidence:
        task = self.sample.task
        means = MeanAucs(task.truth, len(task.classes), self.design)
        scores = _oriented(self.sample)
        for number in np.unique(task.truth).tolist():
            means.add(rank_class(task.truth == number, scores[number], self.design))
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

    def of_class(self, name: str) -> BinaryCalls:
        """One class against the rest. Another model's file may spell it otherwise."""
        task = self.sample.task
        keys = list(map(label_key, task.classes))
        number = task.classes.index(name) if name in task.classes else keys.index(label_key(name))
        is_member, is_called, answered = task.truth == number, self.called == number, self.called != task.no_answer
        score = task.scores[number] if number < len(task.scores) else None
        against_rest = Binary(
            positive=name, negative="", truth=is_member, predicted=is_called, score=score, answered=answered
        )
        return BinaryCalls(self.sample.of(against_rest), np.where(answered, is_called, ~is_member))

    def averaged_classes(self) -> AveragedClasses:
        """Those that occur on these rows."""
        names = self.sample.task.classes

        def occurring(codes: Ints) -> frozenset[str]:
            counts = np.bincount(codes)[: len(names)]  # the last may be of the refusals
            return frozenset(names[code].casefold() for code in np.flatnonzero(counts).tolist())

        real = occurring(self.sample.task.truth)
        return AveragedClasses(real, ranked=real, met=real | occurring(self.called))

    def matrix(self) -> multiclass.ClassMatrix:
        """The real against the estimated class."""
        return multiclass.ClassMatrix(self.sample.task.truth, self.called, len(self.sample.task.classes), self.design)

    def accuracy(self, intervals: Intervals | None = None) -> Tally:
        """A tally whose true positives are the rows that were called right."""
        return tally(np.ones(self.called.size, bool), self.right, self.design, intervals)

    def matrix_metrics(self, summaries: dict[str, Estimate], settings: Settings) -> dict[str, Estimate]:
        """These summaries of the matrix, with the accuracy and the coverage."""
        intervals = settings.intervals
        if intervals.is_standard:
            summaries = resampling.with_percentiles(summaries, self.statistic("macro_f1"), self.design, intervals)
        coverage = coverage_of(self.sample.task.answered, self.design, settings)
        return rates.proportions(self.accuracy(intervals), intervals, ["accuracy"]) | summaries | coverage

    def resampled_aucs(self, aucs: dict[str, Estimate], settings: Settings) -> dict[str, Estimate]:
        """These means of AUCs, with the bootstrap's intervals if those are asked for."""
        if settings.intervals.auc_method(fits_delong=False) is not Method.BOOTSTRAP:
            return aucs
        statistic = self.statistic("auc_hand_till" if "auc_hand_till" in aucs else "auc")
        return resampling.with_percentiles(aucs, statistic, self.design, settings.intervals)

    def statistic(self, key: str) -> resampling.Statistic:
        task = self.sample.task
        if key in ("auc", "auc_hand_till"):
            return bootstrap_curves.curves_of_classes(task.truth, _oriented(self.sample), with_pairs=key != "auc")
        return bootstrap.calls_of_classes(task.truth, self.called, len(task.classes))


def assess_several_classes(name: str, sample: Sample[Multiclass], settings: Settings) -> Assessment:
    """Every measure of a model on its whole sample. Stored labels make the calls, or else the highest score."""
    task, design, intervals = sample.task, sample.design, settings.intervals
    scores = _oriented(sample)
    calls = MulticlassCalls(sample, called_classes(sample))
    means = MeanAucs(task.truth, len(task.classes), design)
    classes = each_class(sample, calls.called, scores, means, settings)
    matrix = calls.matrix()
    metrics = calls.matrix_metrics(matrix.summaries(intervals) | matrix.weighted_f1(intervals), settings)
    if scores:
        metrics |= multiclass.top_accuracies(task.truth, scores, design, intervals)
        metrics |= calls.resampled_aucs(means.metrics(intervals), settings)
    if task.has_probabilities:
        metrics |= multiclass.class_probability_metrics(task.truth, scores, design, intervals)
    of_confidence = _reliability(calls, settings)
    if of_confidence:
        metrics["ece"] = of_confidence.ece
    result = ModelResult(
        name=name,
        task=TaskKind.SEVERAL_CLASSES,
        n=design.rows,
        band=settings.band(metrics),
        metrics=metrics,
        averaged=calls.averaged_classes(),
        small_sample=settings.small_sample,
        direction=sample.direction if scores else None,
        threshold_rule=ThresholdRule("highest" if task.predicted is None else "labels"),
        majority_accuracy=float(design.sum_by(task.truth, len(task.classes)).max() / design.total),
        matrix=matrix_by_name(matrix.cells, task.classes),
        classes=classes,
        label_check=_label_check(sample, scores),
        distinct_scores=_distinct_scores(scores),
        reliability=of_confidence.bins if of_confidence else (),
    )
    return Assessment(result, calls.accuracy(), calls, means.row_influence() if settings.has_paired_tests else None)


def called_classes(sample: Sample[MulticlassOutputs]) -> Ints:
    """The stored labels, or else the class with the best score."""
    if sample.task.predicted is not None:
        return sample.task.predicted
    return multiclass.highest(_oriented(sample))[0]


def _oriented(sample: Sample[MulticlassOutputs]) -> Sequence[Floats]:
    """Each class's scores, such that higher ones point to it."""
    return sample.task.scores if sample.direction == "higher" else [-score for score in sample.task.scores]


def _reliability(calls: MulticlassCalls, settings: Settings) -> Reliability | None:
    """How often the first choice is the real class, against its probability, if that is known."""
    task = calls.sample.task
    if task.confidence is not None:
        choice, confidence = calls.called, task.confidence
    elif task.has_probabilities:
        choice, confidence = multiclass.highest(task.scores)
    else:
        return None
    return reliability(confidence, choice == task.truth, calls.design, settings.intervals, settings.least_rows)


def _label_check(sample: Sample[Multiclass], scores: Sequence[Floats]) -> LabelCheck | None:
    """How many stored labels name a class that another outscores. A tie is no disagreement."""
    if sample.task.predicted is None or not scores:
        return None
    _, best = multiclass.highest(scores)
    is_outscored = multiclass.score_of(sample.task.predicted, scores) < best
    return LabelCheck(None, sample.design.take(is_outscored).rows)


def _distinct_scores(scores: Sequence[Floats]) -> int | None:
    """The most values that a class's scores take, if that is one or two."""
    if not scores or any(np.unique(score[:FIRST_LOOK]).size > 2 for score in scores):
        return None
    return max(np.unique(score).size for score in scores)
