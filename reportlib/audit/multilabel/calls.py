"""The calls for every label, and the measures over all labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportlib.audit.calls import AucEvidence, Calls, TalliedPerformance, confusion_of, cross_validated_of
from reportlib.audit.decision import RankedSample
from reportlib.audit.settings import Settings
from reportlib.data.sample import Multilabel, Sample
from reportlib.metrics import POOLED_RATES
from reportlib.results.performance import AveragedClasses, Metrics, Performance
from reportlib.stats import bootstrap, multilabel, rates, resampling
from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.design import Design
from reportlib.stats.estimate import Method
from reportlib.stats.intervals import Intervals
from reportlib.stats.multilabel import Called, CaseCounts, CaseMeasure, MeanAreas
from reportlib.stats.tally import Tally


@dataclass(frozen=True, eq=False)
class MultilabelCalls:
    """For each label, whether each row was given it."""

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
    def right(self) -> Flags:
        return np.all([truth == called for truth, called in zip(self.truths, self.called, strict=True)], axis=0)

    def take(self, rows: Ints) -> "MultilabelCalls":
        called, held_out = [flags[rows] for flags in self.called], [shares[rows] for shares in self.held_out]
        return MultilabelCalls(self.sample.take(rows), called, held_out)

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
        counts = CaseCounts(self.truths, calls, self.design)
        pooled = counts.pooled()
        metrics = {key: measure.estimate for key, measure in self._linearised(calls, counts, pooled, intervals).items()}
        metrics |= rates.pooled_proportions(pooled, intervals)
        if not intervals.is_standard:
            return pooled, metrics
        # A case's labels are not independent, so of these proportions only the exact match can have Wilson's interval.
        keys = ["micro_f1", "macro_f1"]
        if intervals.resamples_rates:
            keys += POOLED_RATES if self.design.is_simple else [*POOLED_RATES, "accuracy"]
        draws = resampling.resample(bootstrap.calls_of_labels(self.truths, calls), self.design, intervals)
        return pooled, intervals.percentiles(metrics, {key: draws[key] for key in keys})

    def _of_scores(self, means: MeanAreas, intervals: Intervals) -> Metrics:
        metrics = {"auc": means.auc(intervals).estimate, "average_precision": means.average_precision(intervals)}
        keys = ["average_precision"] if intervals.is_standard else []
        if intervals.auc_method(fits_delong=False) is Method.BOOTSTRAP:
            keys.append("auc")
        if not keys or metrics["auc"].value is None:
            return metrics
        statistic = bootstrap.curves_of_labels(self.truths, self._scores(), keys)
        return resampling.with_percentiles(metrics, statistic, self.design, intervals)

    def statistic(self, key: str) -> resampling.Statistic:
        if key == "auc":
            return bootstrap.curves_of_labels(self.truths, self._scores(), [key])
        return bootstrap.calls_of_labels(self.truths, self.held_out or self.called)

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
        return CaseCounts(self.truths, self.held_out or self.called, self.design)

    def evidence(self, settings: Settings) -> dict[str, AucEvidence]:
        """The reported measures of the calls, with what a paired test of them takes."""
        counts = self.reported_counts()
        measures = self._linearised(self.held_out or self.called, counts, counts.pooled(), settings.intervals)
        return {key: as_evidence(measure) for key, measure in measures.items()}

    def auc(self, settings: Settings) -> AucEvidence:
        return as_evidence(self._mean_areas().auc(settings.intervals))

    def _mean_areas(self) -> MeanAreas:
        means = MeanAreas(self.design)
        for label in self.sample.task.labels:
            means.add(multilabel.label_areas(label.truth, RankedSample(self.sample.of(label), keep_order=True).steps))
        return means

    def averaged_classes(self) -> AveragedClasses:
        """The labels that the reported means are over."""
        labels, calls = self.sample.task.labels, self.held_out or self.called
        real = frozenset(label.positive for label in labels if label.truth.any())
        everywhere = {label.positive for label in labels if label.truth.all()}
        given = {label.positive for label, called in zip(labels, calls, strict=True) if called.any()}
        return AveragedClasses(real, ranked=real - everywhere, met=real | given)

    def strata(self) -> Sequence[Design]:
        return [self.design]

    def class_designs(self) -> Sequence[Design]:
        return [self.design]

    def same_truth(self, other: Calls) -> bool:
        if not isinstance(other, MultilabelCalls):
            return False
        truth_of = {label.positive: label.truth for label in other.sample.task.labels}
        return all(np.array_equal(label.truth, truth_of[label.positive]) for label in self.sample.task.labels)


def as_evidence(measure: CaseMeasure) -> AucEvidence:
    """All cases are one stratum."""
    estimate, influence = measure
    if influence is None:
        return AucEvidence(estimate, None)
    # A test takes a missing standard error for a missing variance, but reads the variance from the influences.
    return AucEvidence(replace(estimate, se=estimate.se or 0.0), (influence,))
