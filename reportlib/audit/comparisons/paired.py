"""Differences between two models on the cases that both have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from reportlib.audit.calls import AucEvidence, Calls, over_the_same_classes
from reportlib.audit.comparisons.contender import RATES, Contender, freedom_of
from reportlib.audit.decision import sigmoid
from reportlib.audit.few_rows import with_unconfirmed
from reportlib.audit.multilabel import MultilabelCalls
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import MulticlassCalls
from reportlib.audit.two_classes import BinaryCalls
from reportlib.metrics import METRICS
from reportlib.results.audit import Comparison, Discordant
from reportlib.results.model import ScoreType
from reportlib.stats import compare, multiclass, resampling
from reportlib.stats.arrays import Flags, Floats
from reportlib.stats.design import mean_and_variance
from reportlib.stats.estimate import NO_NEGATIVES, NO_POSITIVES, Estimate, Method, undefined
from reportlib.stats.runs import mean_over_cases, paired_mean, with_spread_of_runs

ALL_ROWS = slice(None)


class RowTerms(NamedTuple):
    """A measure, and for any stretch of rows the terms whose mean varies as the measure does."""

    estimate: Estimate
    of_rows: Callable[[slice], Floats]


def compare_paired(
    a: Contender, b: Contender, keys: Sequence[str], settings: Settings, cross_validated: bool = False
) -> Comparison | None:
    """`a` minus `b` in these measures, which both have. Rates are at the thresholds unless `cross_validated`."""
    if not (a.cases and b.cases) or a.cases.frame != b.cases.frame:
        return None
    calls, other_calls = a.calls, b.calls
    shared = a.cases.shared_with(b.cases)
    if shared:
        calls, other_calls = [run.take(shared[0]) for run in calls], [run.take(shared[1]) for run in other_calls]
    first, other_first = calls[0], other_calls[0]
    # Models that predict different outcomes, or weigh the rows differently, have no common scale.
    if not first.design.length or not first.design.same_as(other_first.design) or not first.same_truth(other_first):
        return None

    settings = settings.on_sample(first.design, first.truths)
    pair = _Pair((a, b), (calls, other_calls), shared is None, cross_validated, settings)
    averaged = [run.averaged_classes() for run in (*calls, *other_calls) if isinstance(run, MultilabelCalls)]
    metrics = over_the_same_classes({key: pair.difference(key) for key in keys}, averaged)
    discordant = {key: pair.discordant(key) for key in keys if metrics[key].tested_by is Method.MCNEMAR}
    comparison = Comparison(
        a.result.name, b.result.name, first.design.rows, True, metrics, a.result.dataset, discordant or None
    )
    return with_unconfirmed(comparison, a.result, b.result, settings.intervals)


@dataclass(frozen=True, eq=False)
class _Pair:
    """Two models, with each run's calls on their common rows."""

    models: tuple[Contender, Contender]
    calls: tuple[Sequence[Calls], Sequence[Calls]]
    is_whole: bool  # no row was left out, so that what was measured for each model holds here
    cross_validated: bool
    settings: Settings

    @property
    def rows(self) -> Calls:
        """Any run's calls, for the truth and the design that all share."""
        return self.calls[0][0]

    def difference(self, key: str) -> Estimate:
        """The first model minus the second."""
        tested, intervals = self._tested(key), self.settings.intervals
        runs_differ = tested.method is Method.WELCH
        if tested.value is None or runs_differ or not self._is_resampled(key, tested):
            return tested
        statistic = resampling.paired(*(self._statistic(key, runs[0]) for runs in self.calls))
        return intervals.percentile(tested, resampling.resample(statistic, self.rows.design, intervals)[key])

    def _is_resampled(self, key: str, tested: Estimate) -> bool:
        """DeLong's interval and Bonett and Price's are standard, for the samples that they were published for."""
        intervals = self.settings.intervals
        is_simple = intervals.is_standard and self.rows.design.is_simple
        if key == "auc":
            return intervals.auc_method(is_simple and isinstance(self.rows, BinaryCalls)) is Method.BOOTSTRAP
        if key != "brier" and any(model.result.cross_validated for model in self.models):
            return False  # the resamples would keep each threshold as it was tuned
        return intervals.is_standard and not (is_simple and tested.method is Method.MCNEMAR)

    def _statistic(self, key: str, calls: Calls) -> resampling.Statistic:
        if key == "brier":
            return resampling.means({key: _squared_errors(calls, ALL_ROWS)})
        if key in RATES and not isinstance(calls, MultilabelCalls):
            return resampling.means({key: _right(calls, self.cross_validated)}, among=self._class_of(key))
        return calls.statistic(key)

    def _tested(self, key: str) -> Estimate:
        if key == "auc":
            return self._by_influence(key, self._aucs())
        if isinstance(self.rows, MultilabelCalls):
            is_tuned = any(model.result.cross_validated for model in self.models)
            if key != "accuracy" or is_tuned:  # as reported, which McNemar's test is not
                evidence = [[run[key] for run in runs] for runs in self._over_labels]
                return compare.relabelled(self._by_influence(key, evidence), Method.DELTA)
        return self._rate(key) if key in RATES else self._by_terms(key)

    def discordant(self, key: str) -> Discordant:
        """The rows behind a rate that only one model has right. Every run must have made the same calls."""
        first, second = (runs[0].astype(bool, copy=False) for runs in self._right)
        alone = compare.only_one_right(first, second, self._class_of(key))
        return Discordant(*(self.rows.design.take(rows).rows for rows in alone))

    @cached_property
    def _right(self) -> list[list[Flags | Floats]]:
        return [[_right(run, self.cross_validated) for run in runs] for runs in self.calls]

    @cached_property
    def _over_labels(self) -> list[list[dict[str, AucEvidence]]]:
        return [
            [run.evidence(self.settings) for run in runs if isinstance(run, MultilabelCalls)] for runs in self.calls
        ]

    def _class_of(self, key: str) -> Flags | None:
        """The rows that a rate is a share of, unless that is all of them."""
        if key == "accuracy":
            return None
        assert isinstance(self.rows, BinaryCalls)
        truth = self.rows.sample.task.truth
        return truth if key == "tpr" else ~truth

    def _rate(self, key: str) -> Estimate:
        """McNemar's test, unless some case is right in only some of a model's runs."""
        design, intervals, among = self.rows.design, self.settings.intervals, self._class_of(key)
        if among is not None and not among.any():
            return undefined(NO_POSITIVES if key == "tpr" else NO_NEGATIVES)
        right = self._right
        if all(map(_is_settled, right)):
            return compare.paired_accuracy(right[0][0], right[1][0], design, intervals, among)
        if among is not None:
            design, right = design.take(among), [[run[among] for run in runs] for runs in right]
        of_cases = paired_mean(np.mean(right[0], axis=0) - np.mean(right[1], axis=0), design, intervals)
        rates = [[Estimate(design.sum(run) / design.total) for run in runs] for runs in right]
        return with_spread_of_runs(of_cases, rates, design.freedom, intervals)

    def _aucs(self) -> list[list[AucEvidence]]:
        if not self.is_whole:
            return [[run.auc(self.settings) for run in runs] for runs in self.calls]
        return [[AucEvidence(run.result.metrics["auc"], run.influence) for run in model.runs] for model in self.models]

    def _by_influence(self, key: str, evidence: Sequence[Sequence[AucEvidence]]) -> Estimate:
        influence, other_influence = map(_mean_influence, evidence)
        variance = 0.0
        if influence and other_influence:
            variance = compare.paired_variance(influence, other_influence, self.rows.strata())
        return self._wald_test(key, [[run.estimate for run in runs] for runs in evidence], variance)

    def _by_terms(self, key: str) -> Estimate:
        terms_of = _brier_terms if key == "brier" else _macro_f1_terms
        terms = []
        for model, runs in zip(self.models, self.calls, strict=True):
            known = zip(runs, model.of_each_run(key), strict=True)
            terms.append([terms_of(run, estimate if self.is_whole else None, self.settings) for run, estimate in known])

        def gaps(rows: slice) -> Floats:
            return _mean_terms(terms[0], rows) - _mean_terms(terms[1], rows)

        variance = compare.variance_of_mean(gaps, self.rows.design)
        estimates = [[run.estimate for run in runs] for runs in terms]
        return compare.relabelled(self._wald_test(key, estimates, variance), Method.WALD)

    def _wald_test(self, key: str, runs: Sequence[Sequence[Estimate]], variance: float) -> Estimate:
        """`runs` holds each of the two models' estimates, and `variance` is that of their difference over cases."""
        freedom, intervals, span = freedom_of(self.rows, key), self.settings.intervals, METRICS[key].highest
        first, second = map(mean_over_cases, runs)
        of_cases = compare.wald_difference(first, second, variance, freedom, intervals, span)
        return with_spread_of_runs(of_cases, runs, freedom, intervals, span)


def _right(calls: Calls, cross_validated: bool) -> Flags | Floats:
    """Whether each row was called right; a share where cross-validation did not always call it alike."""
    if not (cross_validated and isinstance(calls, BinaryCalls)) or calls.held_out is None:
        return calls.right
    truth = calls.sample.task.truth
    if calls.held_out.dtype == bool:
        return calls.held_out == truth
    return np.where(truth, calls.held_out, 1.0 - calls.held_out)


def _is_settled(runs: Sequence[Flags | Floats]) -> bool:
    return all(np.array_equal(run, runs[0]) for run in runs[1:])


def _squared_errors(calls: Calls, rows: slice) -> Floats:
    if isinstance(calls, MulticlassCalls):
        classes = calls.sample.task
        return multiclass.squared_errors(classes.truth[rows], [score[rows] for score in classes.scores])
    assert isinstance(calls, BinaryCalls)
    task = calls.sample.task
    assert task.score is not None
    probabilities = sigmoid(task.score[rows]) if task.scale is ScoreType.LOGIT else task.score[rows]
    return np.square(np.subtract(probabilities, task.truth[rows], dtype=float))


def _brier_terms(calls: Calls, known: Estimate | None, settings: Settings) -> RowTerms:
    squared_errors = partial(_squared_errors, calls)
    if known:
        return RowTerms(known, squared_errors)
    value, variance = mean_and_variance(squared_errors(ALL_ROWS), calls.design)
    worst = multiclass.WORST_BRIER if isinstance(calls, MulticlassCalls) else 1
    return RowTerms(settings.intervals.bounded(value, variance, calls.design.size, highest=worst), squared_errors)


def _macro_f1_terms(calls: Calls, known: Estimate | None, settings: Settings) -> RowTerms:
    assert isinstance(calls, MulticlassCalls)
    matrix = calls.matrix()
    return RowTerms(known or matrix.summaries(settings.intervals)["macro_f1"], matrix.macro_f1_terms())


def _mean_terms(runs: Sequence[RowTerms], rows: slice) -> Floats:
    if len(runs) == 1:
        return runs[0].of_rows(rows)
    return np.mean([run.of_rows(rows) for run in runs], axis=0)


def _mean_influence(runs: Sequence[AucEvidence]) -> compare.Influence | None:
    influences = [run.influence for run in runs if run.influence]
    if len(influences) <= 1:
        return influences[0] if influences else None
    return tuple(np.mean(stratum, axis=0) for stratum in zip(*influences, strict=True))
