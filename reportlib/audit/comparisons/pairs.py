"""Which pairs of models are compared, in which measures, and what is made of their differences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from reportlib.audit.comparisons.contender import Contender
from reportlib.audit.comparisons.paired import compare_paired
from reportlib.audit.comparisons.unpaired import compare_unpaired
from reportlib.audit.settings import Settings
from reportlib.config.schema import Config
from reportlib.metrics import COMPARED_METRICS, RIGHT_RATES, is_loss
from reportlib.results.audit import Comparison
from reportlib.results.model import TaskKind
from reportlib.stats import compare
from reportlib.stats.arrays import in_parallel
from reportlib.stats.estimate import Estimate, Method

ALL_PAIRS_UP_TO = 6  # models, which make 15 pairs; more would bury the table and blunt the adjusted tests
CLASS_RATES = ("tpr", "tnr")
METRICS_OF_TASK = {
    TaskKind.TWO_CLASSES: ("auc", "accuracy", *CLASS_RATES, "brier"),
    TaskKind.SEVERAL_CLASSES: ("auc", "accuracy", "macro_f1", "brier"),
    TaskKind.MULTILABEL: ("auc", "accuracy", "micro_f1", "macro_f1"),
}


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
    pairs = []
    for a, b in combinations(contenders, 2):
        if reference in (None, a.result.name, b.result.name):
            pairs.append((a, b))
    compared = in_parallel(lambda pair: _compare(*pair, config, settings), pairs, most_rows(contenders))
    comparisons = list(filter(None, compared))
    for key in COMPARED_METRICS:
        comparisons = _adjusted(comparisons, key)
    comparisons = [_against_margins(comparison, reference, config.margin) for comparison in comparisons]
    return [with_leads(comparison, config.confidence) for comparison in comparisons]


def with_leads(pair: Comparison, confidence: float) -> Comparison:
    """A model is clearly ahead if the adjusted test is significant, and the interval leaves out zero."""
    ahead = {}
    for key, difference in pair.metrics.items():
        if (
            key in pair.unconfirmed
            or difference.p_adjusted is None
            or difference.low is None
            or difference.high is None
        ):
            continue
        if difference.p_adjusted < 1 - confidence and not difference.holds_zero:
            ahead[key] = pair.a if (difference.low > 0) != is_loss(key) else pair.b
    return replace(pair, ahead=ahead)


def most_rows(contenders: Sequence[Contender]) -> int:
    """The size of the largest model's arrays."""
    return max((contender.cases.length for contender in contenders if contender.cases), default=0)


def _compare(a: Contender, b: Contender, config: Config, settings: Settings) -> Comparison | None:
    test = compare_unpaired if config.paired is False else compare_paired
    keys = [key for key in METRICS_OF_TASK[a.result.task] if key in a.result.metrics and key in b.result.metrics]
    comparison = test(a, b, keys, settings)
    is_tuned = a.result.cross_validated or b.result.cross_validated
    if not (comparison and is_tuned and a.result.task is TaskKind.TWO_CLASSES):
        return comparison
    # A threshold flatters the rows that it was tuned on, so these intervals also span the cross-validated ones.
    # So does that for accuracy, where a claim of non-inferiority is to rest on it.
    rates = [key for key in RIGHT_RATES if key in CLASS_RATES or key in config.margin]
    held_out = test(a, b, rates, settings, cross_validated=True)
    assert held_out
    widened = {key: _widened(comparison.metrics[key], held_out.metrics[key]) for key in rates}
    return replace(comparison, metrics={**comparison.metrics, **widened})


def _widened(at_thresholds: Estimate, held_out: Estimate) -> Estimate:
    if at_thresholds.low is None:
        return at_thresholds
    return replace(at_thresholds.spanning(held_out), method=Method.WIDENED, test=at_thresholds.tested_by, draws=None)


def _adjusted(comparisons: Sequence[Comparison], key: str) -> list[Comparison]:
    tests = iter(compare.holm([comparison.metrics[key] for comparison in comparisons if key in comparison.metrics]))
    adjusted = []
    for comparison in comparisons:
        if key in comparison.metrics:
            comparison = replace(comparison, metrics={**comparison.metrics, key: next(tests)})
        adjusted.append(comparison)
    return adjusted


def _against_margins(comparison: Comparison, reference: str | None, margins: Mapping[str, float]) -> Comparison:
    """Whether the model that is not the reference falls short of it by less than each margin, at worst."""
    metrics = dict(comparison.metrics)
    for key in margins.keys() & metrics.keys():
        difference = metrics[key]
        is_inside = False
        if difference.low is not None and difference.high is not None:
            higher_is_worse = (comparison.a == reference) != is_loss(key)
            shortfall = difference.high if higher_is_worse else -difference.low
            is_inside = bool(shortfall < margins[key])
        metrics[key] = replace(difference, non_inferior=is_inside)
    return replace(comparison, metrics=metrics)
