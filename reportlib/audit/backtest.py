"""What a validator asks of each grade: whether its probability is too low, and how far its share has moved."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betainc

from reportlib.audit.aligned_levels import aligned_levels
from reportlib.config.load import Plan
from reportlib.data.sample import Predictions
from reportlib.notation import POOLED_LEVEL
from reportlib.results.model import Key, ModelResult
from reportlib.results.performance import GradeShare, GroupResult, Performance
from reportlib.stats.arrays import NOISE
from reportlib.stats.design import Design
from reportlib.stats.stability import psi_terms


def with_grades_backtested(
    results: Sequence[ModelResult], predictions: Mapping[Key, Predictions], plan: Plan
) -> list[ModelResult]:
    """Add each grade's Jeffreys test and, on later data sets, its part of the PSI."""
    first_of = {result.name: result for result in reversed(results)}
    tested = []
    for result in results:
        first = first_of[result.name]
        levels, columns = result.groups, []
        for entry in result.group_columns:
            designs = [predictions[one.key].sample.design for one in (first, result)]
            if entry.grades and designs[1].is_simple and result.distinct_scores != 2:  # two values are labels
                levels = tuple(_with_test(level) if level.column == entry.column else level for level in levels)
            bins = []
            if entry.column in entry.grades and result is not first:
                bins = _bins([first, result], entry.column, plan)
            stability = tuple(_contribution(name, pair, designs) for name, pair in bins)
            columns.append(replace(entry, stability=stability))
        tested.append(replace(result, groups=levels, group_columns=tuple(columns)))
    return tested


def _with_test(level: GroupResult) -> GroupResult:
    """The chance under Jeffreys' prior that the true rate is below the mean probability (ECB 2019)."""
    if level.mean_probability is None or level.positives is None:
        return level
    if not level.mean_probability and not level.positives:  # a rate of 0 came true, yet p would be 0
        return level
    p = betainc(level.positives + 0.5, level.n - level.positives + 0.5, min(level.mean_probability, 1.0))
    return replace(level, jeffreys_p=float(p))


def _bins(results: Sequence[ModelResult], column: str, plan: Plan) -> list[tuple[str | None, list[float]]]:
    """Each grade's share of each data set. Those that may be among the pooled rows of either have no name."""
    has_pooled = [any(one.pooled_rows for one in result.pooling if one.column == column) for result in results]
    named: dict[str, list[float]] = {}
    every = []
    for name, levels in aligned_levels(results, column, plan).items():
        is_unknown = any(
            pooled and not (level and level.subset) for level, pooled in zip(levels, has_pooled, strict=True)
        )
        shares = [_mass(level) / _mass(result) for level, result in zip(levels, results, strict=True)]
        if name != POOLED_LEVEL:
            every.append(shares)
        if not is_unknown:
            named[name] = shares
    bins: list[tuple[str | None, list[float]]] = list(named.items())
    if named and any(has_pooled):
        bins += [(None, shares) for shares in _unnamed_bins(_rest(named.values()), pooled=_rest(every))]
    return bins


def _rest(shares: Iterable[Sequence[float]]) -> list[float]:
    """The share of each data set that these grades leave."""
    rests = [1 - math.fsum(of_dataset) for of_dataset in zip(*shares, strict=True)]
    return [rest if rest > NOISE else 0.0 for rest in rests]


def _unnamed_bins(unnamed: list[float], pooled: list[float]) -> list[list[float]]:
    """A grade that all but emptied and one that filled would cancel in one bin, so each kind gets its own.

    Such a grade's small side is taken to be all the pooled rows, which is the most that it can be.
    """
    pooled_before, pooled_after = pooled
    emptied, filled = unnamed[0] - pooled_before, unnamed[1] - pooled_after
    if emptied > pooled_after + NOISE and filled > pooled_before + NOISE:
        return [[emptied, pooled_after], [pooled_before, filled]]
    return [unnamed]


def _mass(rows: Performance | None) -> float:
    return (rows.metrics["selection_rate"].denominator or 0) if rows else 0


def _contribution(name: str | None, shares: Sequence[float], designs: Sequence[Design]) -> GradeShare:
    before, after = shares
    return GradeShare(name, before, after, contribution=float(psi_terms(np.array(before), np.array(after), designs)))
