"""Results by group, and the gaps between a group's levels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from reportlib.audit.disclosure import Disclosed, disclosed_levels
from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.data.sample import Grouping
from reportlib.notation import level_name
from reportlib.results.model import ModelResult
from reportlib.results.performance import Gap, GroupResult
from reportlib.stats.arrays import in_parallel
from reportlib.stats.gaps import ExtremeGaps, PairGap, extreme_gaps
from reportlib.stats.intervals import Intervals
from reportlib.stats.rates import POOLED_PROPORTIONS, PROPORTIONS
from reportlib.stats.runs import mean_share
from reportlib.stats.shares import share_of
from reportlib.stats.tally import Tally

CLEAR_GAP = 0.1  # ten percentage points: the least that is worth a finding, however sure it is
CLEAR_GAP_CONFIDENCE = 0.99  # over all pairs, rates and columns together, so that sound models seldom raise it

Tallies = Mapping[str, Sequence[Tally]]


class MeasuredLevels(NamedTuple):
    """A grouping's results, with each run's tally for each level."""

    results: list[GroupResult]
    tallies: dict[str, tuple[Tally, ...]]
    selections: dict[str, tuple[Tally, ...]]  # those behind the selection rate


def with_groups(result: ModelResult, calls: OverRuns, groupings: Sequence[Grouping], settings: Settings) -> ModelResult:
    """Add each level's results, and the gaps between them."""
    if not groupings:
        return result
    error_rates, gap_rates = calls.runs[0].error_rates, calls.runs[0].gap_rates
    strict = replace(settings.intervals, confidence=CLEAR_GAP_CONFIDENCE)
    strict = strict.shared_by(max(len(error_rates), 1) * len(groupings))
    groups, pooling, gaps, surest_gaps = [], [], [], []
    for grouping in groupings:
        disclosed = disclosed_levels(grouping, calls.design, settings.least_rows)
        levels = measure_levels(calls, disclosed, settings)
        groups += levels.results
        pooling.append(disclosed.pooling)
        for metric in gap_rates:
            tallies = levels.selections if metric == "selection_rate" else levels.tallies
            gaps += _largest_gap(grouping.name, metric, tallies, settings.intervals)
        for metric in error_rates:
            surest_gaps += _clear_gaps(grouping.name, metric, levels.tallies, strict)
    clear_gap = max(surest_gaps, key=lambda gap: gap.difference.low or 0, default=None)
    return replace(result, groups=tuple(groups), pooling=tuple(pooling), gaps=tuple(gaps), clear_gap=clear_gap)


def measure_levels(calls: OverRuns, disclosed: Disclosed, settings: Settings) -> MeasuredLevels:
    """The same measurement on each level's rows."""
    measured = in_parallel(lambda level: calls.measure(level[1], settings), disclosed.levels, calls.design.length)
    results, tallies, selections = [], {}, {}
    for (subset, _), level in zip(disclosed.levels, measured, strict=True):
        name = level_name(subset)
        results.append(
            GroupResult(**vars(level.performance), column=disclosed.pooling.column, level=name, subset=subset)
        )
        tallies[name] = level.tallies
        selections[name] = level.selections or level.tallies
    return MeasuredLevels(results, tallies, selections)


def _extremes(metric: str, tallies: Tallies, intervals: Intervals) -> ExtremeGaps | None:
    """Among the levels that have this rate, if two do."""
    cells = (PROPORTIONS | POOLED_PROPORTIONS)[metric]
    shares = {}
    for level, runs in tallies.items():
        if runs and runs[0].mass(cells.below):
            shares[level] = mean_share([share_of(run, cells.above, cells.below, intervals) for run in runs], intervals)
    return extreme_gaps(shares, intervals) if len(shares) > 1 else None


def _gap(column: str, metric: str, pair: PairGap) -> Gap:
    return Gap(column, metric, pair.higher, pair.lower, pair.difference)


def _largest_gap(column: str, metric: str, tallies: Tallies, intervals: Intervals) -> list[Gap]:
    extremes = _extremes(metric, tallies, intervals)
    if extremes is None:
        return []
    gap = _gap(column, metric, extremes.largest)
    return [replace(gap, highest_low=extremes.surest.difference.low, highest_high=extremes.widest.difference.high)]


def _clear_gaps(column: str, metric: str, tallies: Tallies, intervals: Intervals) -> list[Gap]:
    extremes = _extremes(metric, tallies, intervals)
    clear = []
    for pair in (extremes.largest, extremes.surest) if extremes else ():
        if (pair.difference.low or 0) > 0 and (pair.difference.value or 0) >= CLEAR_GAP:
            clear.append(_gap(column, metric, pair))
    return clear
