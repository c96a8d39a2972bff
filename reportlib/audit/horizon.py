"""Measuring at a horizon: on the cases whose outcome is known, weighted to stand for the censored too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeVar, cast

import numpy as np

from reportlib.audit.calls import Assessment, Calls, Measurable, TalliedPerformance
from reportlib.audit.decision import Decision, RankedSample, called_positive, sigmoid
from reportlib.audit.settings import Settings
from reportlib.audit.two_classes import BinaryCalls
from reportlib.config.subsets import Horizon
from reportlib.data.sample import Binary, Followup, Sample
from reportlib.metrics import GAP_RATES, GROUP_RATES
from reportlib.results.model import FollowupSummary, ScoreType
from reportlib.results.performance import Performance
from reportlib.stats import censoring, rates
from reportlib.stats.arrays import Flags, Floats, Ints, blurred
from reportlib.stats.design import Design
from reportlib.stats.estimate import undefined
from reportlib.stats.tally import tally

Result = TypeVar("Result", bound=Performance)

NOBODY_FOLLOWED = "nobody was followed past the horizon"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Cases with their follow-up, of whom the censored are not positive in the `sample`."""

    sample: Sample[Binary]

    @property
    def outcomes(self) -> censoring.Outcomes:
        assert self.sample.task.followup
        return self.sample.task.followup.outcomes

    @cached_property
    def known(self) -> Sample[Binary] | None:
        """The positives and the negatives with their weights, unless nobody can stand for the censored."""
        design = self.outcomes.design()
        if design is None:
            return None
        task = replace(self.sample.task, followup=None).take(self.outcomes.known)
        return Sample(task, design, self.sample.direction)

    @property
    def censored(self) -> int:
        return self.sample.design.take(self.outcomes.censored).rows

    @property
    def risks(self) -> Floats:
        """Every case's predicted probability."""
        task = self.sample.task
        assert task.score is not None
        return sigmoid(task.score) if task.scale is ScoreType.LOGIT else task.score

    def counting_everyone(self, of_known: Result, settings: Settings) -> Result:
        """With the censored among the cases, and their predicted risks among those that are expected."""
        metrics = dict(of_known.metrics)
        if self.known and self.censored and "observed_expected" in metrics:
            intervals = settings.on_sample(self.known.design, self.known.truths).intervals
            ratio = censoring.observed_expected(self.outcomes, self.known.design, self.risks, intervals)
            metrics["observed_expected"] = ratio
        return replace(of_known, n=self.sample.design.rows, censored=self.censored, metrics=metrics)


@dataclass(frozen=True, eq=False)
class HorizonCalls:
    """The calls on every case, so that any part of them gets weights of its own."""

    gap_rates: ClassVar[tuple[str, ...]] = GAP_RATES

    cohort: Cohort
    called: Flags
    held_out: Flags | Floats | None  # which means nothing for the censored

    @property
    def design(self) -> Design:
        return self.cohort.sample.design

    @property
    def truths(self) -> Sequence[Flags | Ints]:
        return self.cohort.sample.truths

    @cached_property
    def known(self) -> BinaryCalls | None:
        if not self.cohort.known:
            return None
        rows = self.cohort.outcomes.known
        return BinaryCalls(self.cohort.known, self.called[rows], None if self.held_out is None else self.held_out[rows])

    def take(self, rows: Ints) -> "HorizonCalls":
        held_out = None if self.held_out is None else self.held_out[rows]
        return HorizonCalls(Cohort(self.cohort.sample.take(rows)), self.called[rows], held_out)

    def measure(self, settings: Settings, with_balance: bool = False) -> TalliedPerformance:
        if not self.known:
            return self._without_outcomes(settings, with_balance)
        measured = self.known.measure(settings.on_sample(self.known.design, self.known.truths), with_balance)
        (of_scores,) = measured.of_scores
        if of_scores.mean_probability:
            mean_risk = self.design.sum(self.cohort.risks.astype(float)) / self.design.total
            of_scores = of_scores._replace(mean_probability=of_scores.mean_probability._replace(value=mean_risk))
        performance = self.cohort.counting_everyone(measured.performance, settings)
        return measured._replace(performance=performance, of_scores=(of_scores,))

    def _without_outcomes(self, settings: Settings, with_balance: bool) -> TalliedPerformance:
        """As for a vintage of loans that has not matured, of which only the share flagged is known."""
        task = self.cohort.sample.task
        keys = [*GROUP_RATES, *(["balanced_accuracy"] if with_balance else [])]
        keys += ["auc"] if task.score is not None else []
        keys += ["observed_expected"] if RankedSample(self.cohort.sample).probabilities else []
        flagged = tally(task.truth, self.called, self.design, settings.intervals)
        metrics = dict.fromkeys(keys, undefined(NOBODY_FOLLOWED))
        metrics |= rates.proportions(flagged, settings.intervals, ["selection_rate"])
        positives, censored = self.design.take(task.truth).rows, self.cohort.censored
        performance = Performance(n=self.design.rows, positives=positives, censored=censored, metrics=metrics)
        return TalliedPerformance(performance, tallies=(), selections=(flagged,))


def with_the_censored(of_known: Assessment, cohort: Cohort, decision: Decision, settings: Settings) -> Assessment:
    """An assessment of the known cases, extended to the whole cohort."""
    assert isinstance(of_known.calls, BinaryCalls)
    held_out = None
    if of_known.calls.held_out is not None:
        held_out = np.zeros(cohort.sample.design.length)
        held_out[cohort.outcomes.known] = of_known.calls.held_out
    every_case = HorizonCalls(cohort, called_positive(RankedSample(cohort.sample), decision), held_out)
    return replace(of_known, result=cohort.counting_everyone(of_known.result, settings), every_case=every_case)


def summary_of(followup: Followup, horizon: Horizon) -> FollowupSummary:
    median = None if followup.median is None else blurred(followup.median, spread=0)
    return FollowupSummary(horizon.column, horizon.time, median)


def on_known_cases(calls: Measurable) -> Calls | None:
    """The calls on which models are compared."""
    return calls.known if isinstance(calls, HorizonCalls) else cast(Calls, calls)
