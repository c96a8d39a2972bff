"""Which pairs of models are compared, and on which rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from reportlib.audit.results import Comparison
from reportlib.audit.settings import Assessed, Settings, oriented
from reportlib.audit.several_classes import mean_aucs
from reportlib.config.schema import Config
from reportlib.data.names import label_key
from reportlib.data.sampler import Sample
from reportlib.data.study import common_rows
from reportlib.stats import areas, compare
from reportlib.stats.arrays import Ints, in_parallel, split_by
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.ranking import RocSteps, rank
from reportlib.stats.rates import PROPORTIONS, share_of

ALL_PAIRS_UP_TO = 6


def reference_of(config: Config) -> str | None:
    """The model that each other one is compared with, unless all pairs are."""
    if config.reference:
        return next(model.name for model in config.models if model.name.split() == config.reference.split())
    with_rows = [model for model in config.models if not model.counts] or config.models
    return with_rows[0].name if len(config.models) > ALL_PAIRS_UP_TO else None


def compare_models(models: Sequence[Assessed], config: Config, settings: Settings) -> tuple[Comparison, ...]:
    reference = reference_of(config)
    pairs = [pair for pair in combinations(models, 2) if reference in (None, pair[0].result.name, pair[1].result.name)]
    test = _independent if config.paired is False else _paired
    rows = max((model.sample.design.length for model in models if model.sample), default=0)
    found = [own for own in in_parallel(lambda pair: test(*pair, settings), pairs, rows) if own]
    for key in ("auc", "accuracy"):
        places = [index for index, own in enumerate(found) if key in own.metrics]
        for index, adjusted in zip(places, compare.holm([found[index].metrics[key] for index in places]), strict=True):
            found[index] = replace(found[index], metrics={**found[index].metrics, key: adjusted})
    return tuple(found)


def _independent(a: Assessed, b: Assessed, settings: Settings) -> Comparison | None:
    if bool(a.result.classes) != bool(b.result.classes):
        return None
    metrics = {}
    if a.sample and a.sample.scores and b.sample and b.sample.scores:
        first, second = a.result.metrics["auc"], b.result.metrics["auc"]
        freedom = min(_freedom(own.classes.truth, own.design) for own in (a.sample, b.sample))
        units = a.sample.design.size.units, b.sample.design.size.units
        metrics["auc"] = compare.unpaired_aucs(first, second, units, freedom, settings.intervals)
    shares = (share_of(own.accuracy, *PROPORTIONS["accuracy"][:2], settings.intervals) for own in (a, b))
    metrics["accuracy"] = compare.unpaired_shares(*shares, settings.intervals)  # type: ignore[call-arg, arg-type]
    return Comparison(a.result.name, b.result.name, a.result.n + b.result.n, False, metrics)


def _paired(a: Assessed, b: Assessed, settings: Settings) -> Comparison | None:
    if not a.sample or not b.sample or a.sample.frame != b.sample.frame or a.sample.several != b.sample.several:
        return None
    rows: tuple[Any, Any] = common_rows(a.sample.view, b.sample.view) or (slice(None), slice(None))
    on_all_rows = isinstance(rows[0], slice)
    design, other = (
        own.design if on_all_rows else own.design.subset(i) for own, i in zip((a.sample, b.sample), rows, strict=True)
    )
    if not design.length or not design.same_as(other) or not _same_truth(a.sample, b.sample, *rows):
        return None
    assert a.right is not None and b.right is not None
    metrics = {}
    if a.sample.scores and b.sample.scores:
        (first, of_first), (second, of_second) = (
            (own.result.metrics["auc"], own.influence) if on_all_rows else _auc_on(sample, i, design, settings)
            for own, sample, i in zip((a, b), (a.sample, b.sample), rows, strict=True)
        )
        truth: Any = a.sample.classes.truth[rows[0]]
        variance = 0.0
        if of_first and of_second:
            strata = [design] if a.sample.several else [design.take(truth), design.take(~truth)]
            variance = compare.paired_variance(of_first, of_second, strata)
        metrics["auc"] = compare.auc_difference(first, second, variance, _freedom(truth, design), settings.intervals)
    metrics["accuracy"] = compare.paired_accuracy(a.right[rows[0]], b.right[rows[1]], design, settings.intervals)
    return Comparison(a.result.name, b.result.name, design.rows, True, metrics)


def _freedom(truth: Any, design: Design) -> float:
    """That of the class with the least, since it dominates an AUC's variance."""
    if design.weight is None and design.cluster is None:
        return design.freedom
    return min(
        design.subset(rows).freedom for rows in split_by(truth.astype(np.int16), int(truth.max()) + 1) if rows.size
    )


def _same_truth(a: Sample, b: Sample, rows_of_a: Any, rows_of_b: Any) -> bool:
    """Models that predict different outcomes have no common scale."""
    first, second = a.classes.truth[rows_of_a], b.classes.truth[rows_of_b]
    if a.several:
        code_of = {label_key(name): code for code, name in enumerate(a.classes.names)}
        second = np.array([code_of.get(label_key(name), -1) for name in b.classes.names])[second]
    return np.array_equal(first, second)


def _auc_on(
    sample: Sample, rows: Ints, design: Design, settings: Settings
) -> tuple[Estimate, compare.Influence | None]:
    truth: Any = sample.classes.truth[rows]
    scores = [column[rows] for column in oriented(sample)]
    if sample.several:
        means = mean_aucs(truth, scores, design)
        return means.metrics(settings.intervals)["auc"], means.row_influence()
    steps = RocSteps(rank(truth, scores[0], design, keep_order=True))
    return areas.auc(steps, settings.intervals), None if steps.ranking.undefined_reason else compare.row_influence(
        steps
    )
