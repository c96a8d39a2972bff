"""Which pairs of models are compared, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.audit.calls import Assessment, AucEvidence, Calls
from reportlib.audit.multilabel.calls import MultilabelCalls, on_the_same_labels
from reportlib.audit.settings import Settings
from reportlib.config.schema import Config
from reportlib.data.sample import Cases
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult, TaskKind
from reportlib.stats import compare
from reportlib.stats.arrays import Flags, in_parallel
from reportlib.stats.estimate import Estimate
from reportlib.stats.multilabel import freedom_of_mean
from reportlib.stats.rates import PROPORTIONS
from reportlib.stats.runs import mean_over_cases, mean_share, paired_mean, with_spread_of_runs
from reportlib.stats.shares import Share, share_of

ALL_PAIRS_UP_TO = 6  # models, which make 15 pairs; more would bury the table and blunt the adjusted tests
F1_SCORES = ("micro_f1", "macro_f1")  # of multi-label models
MEANS_OVER_LABELS = ("auc", "macro_f1")  # in which a rare label counts as much as any
COMPARED_METRICS = ("auc", "accuracy", *F1_SCORES)


class Contender(NamedTuple):
    """A model's result on one data set, each run's evidence, and which cases they rest on."""

    result: ModelResult
    runs: Sequence[Assessment]
    cases: Cases | None  # None for a model given as counts

    @property
    def calls(self) -> list[Calls]:
        """Each run's. There are none for counts."""
        return [run.calls for run in self.runs if run.calls]


def reference_of(config: Config) -> str | None:
    """The model that each other one is compared with, unless all pairs are."""
    if config.reference:
        return next(model.name for model in config.models if model.name.split() == config.reference.split())
    if len(config.models) <= ALL_PAIRS_UP_TO:
        return None
    with_rows = [model for model in config.models if not model.counts]
    return (with_rows or config.models)[0].name


def compare_models(contenders: Sequence[Contender], config: Config, settings: Settings) -> list[Comparison]:
    """Within one data set, test each pair that can be tested, and adjust the p-values over the pairs."""
    reference = reference_of(config)
    labelled = [contender for contender in contenders if contender.result.task is not TaskKind.UNLABELLED]
    pairs = []
    for a, b in combinations(labelled, 2):
        if reference in (None, a.result.name, b.result.name):
            pairs.append((a, b))
    test = _independent if config.paired is False else _paired
    rows = max((contender.cases.length for contender in contenders if contender.cases), default=0)
    comparisons = list(filter(None, in_parallel(lambda pair: test(*pair, settings), pairs, rows)))
    for key in COMPARED_METRICS:
        comparisons = _adjusted(comparisons, key)
    return comparisons


def _adjusted(comparisons: Sequence[Comparison], key: str) -> list[Comparison]:
    tests = iter(compare.holm([comparison.metrics[key] for comparison in comparisons if key in comparison.metrics]))
    adjusted = []
    for comparison in comparisons:
        if key in comparison.metrics:
            comparison = replace(comparison, metrics={**comparison.metrics, key: next(tests)})
        adjusted.append(comparison)
    return adjusted


def unpaired_aucs(aucs: tuple[Estimate, Estimate], calls: tuple[Calls, Calls], settings: Settings) -> Estimate:
    """The first AUC minus the second, for independent samples."""
    units = [sample.design.size.units for sample in calls]
    return compare.unpaired_aucs(*aucs, units, min(map(_freedom, calls)), settings.intervals)


def _independent(a: Contender, b: Contender, settings: Settings) -> Comparison | None:
    if a.result.task is not b.result.task:
        return None
    metrics = {}
    if "auc" in a.result.metrics and "auc" in b.result.metrics:
        metrics["auc"] = _unpaired_by_variance(a, b, "auc", settings)
    if a.result.task is TaskKind.MULTILABEL:
        metrics |= {key: _by_delta_method(_unpaired_by_variance(a, b, key, settings)) for key in F1_SCORES}
    metrics["accuracy"] = compare.unpaired_shares(_accuracy(a, settings), _accuracy(b, settings), settings.intervals)
    metrics = on_the_same_labels(metrics, [*a.calls, *b.calls])
    return Comparison(a.result.name, b.result.name, a.result.n + b.result.n, False, metrics, a.result.dataset)


def _unpaired_by_variance(a: Contender, b: Contender, key: str, settings: Settings) -> Estimate:
    runs = _of_each_run(a, key), _of_each_run(b, key)
    of_cases = unpaired_aucs((mean_over_cases(runs[0]), mean_over_cases(runs[1])), (a.calls[0], b.calls[0]), settings)
    freedom = min(_freedom(a.calls[0]), _freedom(b.calls[0]))
    return with_spread_of_runs(of_cases, runs, freedom, settings.intervals)


def _by_delta_method(difference: Estimate) -> Estimate:
    """The test of two AUCs serves any measure with influence values, but is DeLong's only for AUCs."""
    return replace(difference, method="delta") if difference.method == "delong" else difference


def _of_each_run(contender: Contender, key: str) -> list[Estimate]:
    return [run.result.reported_metrics[key] for run in contender.runs]


def _accuracy(contender: Contender, settings: Settings) -> Share:
    cells, intervals = PROPORTIONS["accuracy"], settings.intervals
    shares = [share_of(run.accuracy, cells.above, cells.below, intervals) for run in contender.runs if run.accuracy]
    return mean_share(shares, intervals)


def _paired(a: Contender, b: Contender, settings: Settings) -> Comparison | None:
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

    metrics = {}
    if first.has_scores and other_first.has_scores:
        if shared:
            evidence = [[run.auc(settings) for run in runs] for runs in (calls, other_calls)]
        else:
            evidence = [[AucEvidence(run.result.metrics["auc"], run.influence) for run in one.runs] for one in (a, b)]
        metrics["auc"] = _paired_aucs(evidence, first, settings)
    metrics["accuracy"] = _paired_accuracies(
        [run.right for run in calls], [run.right for run in other_calls], first, settings
    )
    if isinstance(first, MultilabelCalls):
        metrics |= _paired_over_labels(calls, other_calls, settings)
        metrics = on_the_same_labels(metrics, [*calls, *other_calls])
    return Comparison(a.result.name, b.result.name, first.design.rows, True, metrics, a.result.dataset)


def _paired_over_labels(
    calls: Sequence[Calls], other_calls: Sequence[Calls], settings: Settings
) -> dict[str, Estimate]:
    """The F1 scores as reported; and the exact match too where it is cross-validated, which McNemar's test is not."""
    models = [[run for run in runs if isinstance(run, MultilabelCalls)] for runs in (calls, other_calls)]
    evidence = [[run.evidence(settings) for run in runs] for runs in models]
    keys = (*F1_SCORES, "accuracy") if any(runs[0].held_out for runs in models) else F1_SCORES
    return {
        key: _by_delta_method(_paired_aucs([[run[key] for run in runs] for runs in evidence], calls[0], settings, key))
        for key in keys
    }


def _paired_aucs(
    evidence: Sequence[Sequence[AucEvidence]], calls: Calls, settings: Settings, key: str = "auc"
) -> Estimate:
    """`evidence` holds the runs of each of the two models."""
    aucs = [[run.estimate for run in runs] for runs in evidence]
    influence, other_influence = map(_mean_influence, evidence)
    variance = 0.0
    if influence and other_influence:
        variance = compare.paired_variance(influence, other_influence, calls.strata())
    freedom, intervals = _freedom(calls, key), settings.intervals
    of_cases = compare.auc_difference(mean_over_cases(aucs[0]), mean_over_cases(aucs[1]), variance, freedom, intervals)
    return with_spread_of_runs(of_cases, aucs, freedom, intervals)


def _mean_influence(runs: Sequence[AucEvidence]) -> compare.Influence | None:
    influences = [run.influence for run in runs if run.influence]
    if len(influences) <= 1:
        return influences[0] if influences else None
    return tuple(np.mean(stratum, axis=0) for stratum in zip(*influences, strict=True))


def _paired_accuracies(
    right: Sequence[Flags], other_right: Sequence[Flags], calls: Calls, settings: Settings
) -> Estimate:
    """McNemar's test, unless a model's runs differ on some case."""
    design, intervals = calls.design, settings.intervals
    if all(np.array_equal(run, runs[0]) for runs in (right, other_right) for run in runs[1:]):
        return compare.paired_accuracy(right[0], other_right[0], design, intervals)
    of_cases = paired_mean(np.mean(right, axis=0) - np.mean(other_right, axis=0), design, intervals)
    accuracies = [[Estimate(design.sum(run) / design.total) for run in runs] for runs in (right, other_right)]
    return with_spread_of_runs(of_cases, accuracies, design.freedom, intervals)


def _freedom(calls: Calls, key: str = "auc") -> float:
    """That of the class with the least, since it dominates an AUC's variance."""
    design = calls.design
    if isinstance(calls, MultilabelCalls):
        return freedom_of_mean(calls.truths, design) if key in MEANS_OVER_LABELS else design.freedom
    if design.weight is None and design.cluster is None:
        return design.freedom
    return min(part.freedom for part in calls.class_designs())
