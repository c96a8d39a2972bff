"""Which pairs of models are compared, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from reportlib.audit.calls import Assessment, AucEvidence, Calls
from reportlib.audit.settings import Settings
from reportlib.config.schema import Config
from reportlib.data.sample import Cases
from reportlib.results.audit import Comparison
from reportlib.stats import compare
from reportlib.stats.arrays import in_parallel
from reportlib.stats.estimate import Estimate
from reportlib.stats.rates import PROPORTIONS
from reportlib.stats.shares import Share, share_of

ALL_PAIRS_UP_TO = 6  # models, which make 15 pairs; more would bury the table and blunt the adjusted tests
COMPARED_METRICS = ("auc", "accuracy")


class Contender(NamedTuple):
    """A model's assessment, and which cases it rests on."""

    assessment: Assessment
    cases: Cases | None  # None for a model given as counts


def reference_of(config: Config) -> str | None:
    """The model that each other one is compared with, unless all pairs are."""
    if config.reference:
        return next(model.name for model in config.models if model.name.split() == config.reference.split())
    if len(config.models) <= ALL_PAIRS_UP_TO:
        return None
    with_rows = [model for model in config.models if not model.counts]
    return (with_rows or config.models)[0].name


def compare_models(contenders: Sequence[Contender], config: Config, settings: Settings) -> list[Comparison]:
    """Test each pair that can be tested, and adjust the p-values over the pairs."""
    reference = reference_of(config)
    pairs = []
    for a, b in combinations(contenders, 2):
        if reference in (None, a.assessment.result.name, b.assessment.result.name):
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


def _independent(first: Contender, second: Contender, settings: Settings) -> Comparison | None:
    a, b = first.assessment, second.assessment
    if a.result.task is not b.result.task:
        return None
    metrics = {}
    if a.calls and a.calls.has_scores and b.calls and b.calls.has_scores:
        aucs = a.result.metrics["auc"], b.result.metrics["auc"]
        units = a.calls.design.size.units, b.calls.design.size.units
        freedom = min(_freedom(a.calls), _freedom(b.calls))
        metrics["auc"] = compare.unpaired_aucs(*aucs, units, freedom, settings.intervals)
    metrics["accuracy"] = compare.unpaired_shares(_accuracy(a, settings), _accuracy(b, settings), settings.intervals)
    return Comparison(a.result.name, b.result.name, a.result.n + b.result.n, paired=False, metrics=metrics)


def _accuracy(assessment: Assessment, settings: Settings) -> Share:
    cells = PROPORTIONS["accuracy"]
    return share_of(assessment.accuracy, cells.above, cells.below, settings.intervals)


def _paired(first: Contender, second: Contender, settings: Settings) -> Comparison | None:
    a, b = first.assessment, second.assessment
    if not (a.calls and b.calls and first.cases and second.cases) or first.cases.frame != second.cases.frame:
        return None
    calls, other_calls = a.calls, b.calls
    shared = first.cases.shared_with(second.cases)
    if shared:
        calls, other_calls = calls.take(shared[0]), other_calls.take(shared[1])
    design = calls.design
    # Models that predict different outcomes, or weigh the rows differently, have no common scale.
    if not design.length or not design.same_as(other_calls.design) or not calls.same_truth(other_calls):
        return None

    metrics = {}
    if calls.has_scores and other_calls.has_scores:
        if shared:
            evidence = calls.auc(settings), other_calls.auc(settings)
        else:
            evidence = (
                AucEvidence(a.result.metrics["auc"], a.influence),
                AucEvidence(b.result.metrics["auc"], b.influence),
            )
        metrics["auc"] = _paired_aucs(*evidence, calls, settings)
    metrics["accuracy"] = compare.paired_accuracy(calls.right, other_calls.right, design, settings.intervals)
    return Comparison(a.result.name, b.result.name, design.rows, paired=True, metrics=metrics)


def _paired_aucs(a: AucEvidence, b: AucEvidence, calls: Calls, settings: Settings) -> Estimate:
    variance = 0.0
    if a.influence and b.influence:
        variance = compare.paired_variance(a.influence, b.influence, calls.strata())
    return compare.auc_difference(a.estimate, b.estimate, variance, _freedom(calls), settings.intervals)


def _freedom(calls: Calls) -> float:
    """That of the class with the least, since it dominates an AUC's variance."""
    design = calls.design
    if design.weight is None and design.cluster is None:
        return design.freedom
    return min(part.freedom for part in calls.class_designs())
