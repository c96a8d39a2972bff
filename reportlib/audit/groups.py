"""Results by group, and the gaps between a group's levels."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from reportlib.audit.calls import TalliedPerformance
from reportlib.audit.disclosure.levels import Disclosed, disclosed_levels
from reportlib.audit.grades import columns_cut_from_score
from reportlib.audit.outcome_by_score import outcomes_by_score
from reportlib.audit.ratios import reference_levels, suits_standard, with_ratios
from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.audit.two_classes import BinaryCalls
from reportlib.conditions import has_a_blank
from reportlib.data.sample import Grouping
from reportlib.notation import level_name
from reportlib.results.model import ModelResult
from reportlib.results.performance import (
    LEVELS_OF_MANY,
    MOST_LEVELS_IN_FULL,
    Gap,
    GroupColumn,
    GroupResult,
    Performance,
)
from reportlib.stats.arrays import over_parts
from reportlib.stats.estimate import Method
from reportlib.stats.gaps import Pairs
from reportlib.stats.intervals import Intervals
from reportlib.stats.rates import POOLED_PROPORTIONS, PROPORTIONS
from reportlib.stats.runs import mean_share
from reportlib.stats.shares import Share, share_of


def with_groups(result: ModelResult, calls: OverRuns, groupings: Sequence[Grouping], settings: Settings) -> ModelResult:
    """Add each level's results and ratios, and the gaps between levels."""
    if not groupings:
        return result
    gap_rates, intervals = calls.runs[0].gap_rates, settings.intervals
    groups: list[GroupResult] = []
    gaps_in_rates: list[Gap] = []
    gaps_in_auc: list[Gap] = []
    pooling, columns = [], []
    is_withheld, is_unknown = np.zeros((2, calls.design.length), bool)
    for grouping in groupings:
        disclosed = disclosed_levels(grouping, calls.design, settings.least_rows)
        measured = measure_levels(calls, disclosed, settings, _levels_to_fit(calls, disclosed, settings))
        levels = [_with_shares(level, evidence, result, gap_rates, intervals) for level, evidence in measured]
        grades = columns_cut_from_score(measured, grouping.ordered_columns)
        if settings.judges_impact and not grades:
            levels = _with_outcomes_by_score(levels, disclosed, calls, settings)
        references = reference_levels(levels, grouping.reference, result.n, bool(settings.adverse))
        groups += with_ratios(levels, references, settings)
        gaps_in_rates += _largest_gaps(levels, gap_rates, intervals)
        gaps_in_auc += _largest_gaps(levels, ["auc"], intervals)
        pooling.append(disclosed.pooling)
        is_withheld[grouping.pooled_rows] |= disclosed.pooling.withheld
        for level in grouping.levels:
            if has_a_blank(level.subset):
                is_unknown[level.rows] = True
        columns.append(
            GroupColumn(
                column=grouping.name,
                unknown_rows=grouping.unknown_rows,
                references=references,
                cut_from_score=grades,
                adverse=settings.adverse,
                has_named_reference=grouping.reference is not None,
            )
        )
    return replace(
        result,
        groups=tuple(groups),
        pooling=tuple(pooling),
        withheld_rows=calls.design.take(is_withheld).rows,
        ungrouped_rows=calls.design.take(is_withheld | is_unknown).rows,
        gaps=(*gaps_in_rates, *gaps_in_auc),
        group_columns=tuple(columns),
    )


def _levels_to_fit(calls: OverRuns, disclosed: Disclosed, settings: Settings) -> Collection[int]:
    """The numbers of those that get calibration errors, which take longer than all their other measures together."""
    numbers = range(len(disclosed.levels))
    if len(numbers) <= MOST_LEVELS_IN_FULL or settings.gates_errors_of_groups:
        return numbers
    sizes = [calls.design.take(level.rows).rows for level in disclosed.levels]
    return sorted(numbers, key=lambda number: -sizes[number])[:LEVELS_OF_MANY]


def measure_levels(
    calls: OverRuns, disclosed: Disclosed, settings: Settings, to_fit: Collection[int] = ()
) -> list[tuple[GroupResult, TalliedPerformance]]:
    """The same measurement on each level's rows. Those whose numbers are in `to_fit` get calibration errors too."""
    column, count = disclosed.pooling.column, len(disclosed.levels)

    def measure(number: int) -> TalliedPerformance:
        of_level = replace(settings, with_calibration_errors=number in to_fit)
        return calls.measure(disclosed.levels[number].rows, of_level.starting_part("level", number, count))

    measured = over_parts(measure, range(count), calls.design.length)
    results = []
    for level, evidence in zip(disclosed.levels, measured, strict=True):
        result = GroupResult(
            **vars(evidence.performance),
            column=column,
            level=level_name(level.subset),
            subset=level.subset,
            absorbed=level.absorbed or None,
        )
        results.append((result, evidence))
    return results


def _with_shares(
    level: GroupResult, measured: TalliedPerformance, whole: Performance, rates: Sequence[str], intervals: Intervals
) -> GroupResult:
    """With the mean over the runs of each measure that every run has, unless it averages fewer classes than `whole`."""
    by_run: dict[str, list[Share | None]] = {
        "auc": [run.auc for run in measured.of_scores],
        "mean_probability": [run.mean_probability for run in measured.of_scores],
    }
    for key in rates:
        above, below, _ = (PROPORTIONS | POOLED_PROPORTIONS)[key]
        tallies = measured.selections if key == "selection_rate" else measured.tallies
        by_run[key] = [share_of(run, above, below, intervals) if run.mass(below) else None for run in tallies]
    shares = {
        key: mean_share(list(filter(None, runs)), intervals)
        for key, runs in by_run.items()
        if runs and all(runs) and level.averages_alike(key, whole)
    }
    mean_probability = shares["mean_probability"].value if "mean_probability" in shares else None
    expected = [run.expected_auc for run in measured.of_scores if run.expected_auc is not None]
    expected_auc = fmean(expected) if expected else None
    return replace(level, shares=shares, mean_probability=mean_probability, expected_auc=expected_auc)


def _with_outcomes_by_score(
    levels: Sequence[GroupResult], disclosed: Disclosed, calls: OverRuns, settings: Settings
) -> list[GroupResult]:
    """For the known groups of one column. Strict disclosure would have to check each bin against every threshold."""
    run, *other_runs = calls.runs
    if other_runs or settings.is_strict or not isinstance(run, BinaryCalls):
        return list(levels)
    rows = {
        level.level: source.rows
        for level, source in zip(levels, disclosed.levels, strict=True)
        if level.is_known and level.subset and len(level.subset.conditions) == 1
    }
    bins = outcomes_by_score(run.sample, rows, settings)
    return [replace(level, by_score=bins.get(level.level, ())) for level in levels]


def _largest_gaps(levels: Sequence[GroupResult], keys: Sequence[str], intervals: Intervals) -> Iterator[Gap]:
    """In each of the measures that two levels have."""
    for key in keys:
        if sum(key in level.shares for level in levels) > 1:
            pairs, method = pairs_of(levels, key, intervals)
            largest, surest, widest = pairs.extremes(method)
            # Lopsided intervals can give the highest lower bound to a pair that is the wrong way round.
            shown = surest if (surest.difference.value or 0) >= 0 else largest
            yield Gap(levels[0].column, key, *largest, shown, surest.difference.low, widest.difference.high)


def pairs_of(levels: Sequence[GroupResult], key: str, intervals: Intervals) -> tuple[Pairs, Method]:
    """The gaps in one measure between all of a column's levels, and the method of their intervals."""
    shares = {level.level: level.shares[key] for level in levels if key in level.shares}
    estimates = {level.level: level.reported_metrics[key] for level in levels if level.level in shares}
    method = Method.EFFECTIVE_SIZE if key == "auc" else Method.MOVER
    if any(estimate.method is Method.RUNS for estimate in estimates.values()):
        method = Method.RUNS
    is_standard = intervals.is_standard and all(suits_standard(level, key) for level in levels)
    return Pairs(shares, intervals, estimates if is_standard else None), method
