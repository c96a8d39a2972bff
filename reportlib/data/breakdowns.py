"""Rows by the level of a column, of a cut number or of an intersection, and by period. Small levels are pooled here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportlib import limits
from reportlib.conditions import Condition, Missing, OneOf, Range, Subset
from reportlib.config.schema import Config
from reportlib.config.subsets import Breakdown, Cuts
from reportlib.data.columns import Column, levels_in_order
from reportlib.data.levels import merged_spellings, read_levels
from reportlib.data.names import is_listed, label_key, normalised
from reportlib.data.sample import Calendar, Grouping, Level, Period
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.notation import MISSING_LEVEL, POOLED_LEVEL, exact, level_name
from reportlib.notices import Notice
from reportlib.periods import UNITS, period_name, period_numbers
from reportlib.stats.arrays import Flags, Ints, split_by
from reportlib.stats.design import Design
from reportlib.stats.ranking import at_precision

CROSS = " × "  # between the columns of an intersection


class Partition(NamedTuple):
    """Each row's level, and the conditions that make a level. Few are ever asked for, of up to one a row."""

    codes: Ints
    conditions_of: Callable[[int], tuple[Condition, ...]]
    notices: list[Notice]
    is_blank: Flags  # for each level, whether any of its columns is blank


def named_breakdowns(breakdowns: Sequence[Breakdown]) -> dict[str, Breakdown]:
    """A name for each. Where one column is cut in two ways, the later name tells its cuts."""
    named: dict[str, Breakdown] = {}
    for breakdown in dict.fromkeys(breakdowns):
        name = CROSS.join(column for column, _ in breakdown)
        if name in named:
            name = CROSS.join(_with_cuts(column, cuts) for column, cuts in breakdown)
        if name in named:
            name += " by value"
        named[name] = breakdown
    return named


def read_grouping(config: Config, name: str, parts: Sequence[tuple[Column, Cuts]], design: Design) -> Grouping:
    """Levels of under `min_group_size` rows, with `count` applied, lose their names and are pooled."""
    least_rows, order = config.min_group_size, config.order
    partitions = [_by_range(column, cuts) if cuts else _by_label(column, least_rows, order) for column, cuts in parts]
    partition = reduce(_crossed, partitions)

    sizes = np.bincount(partition.codes, design.count, partition.is_blank.size)
    large = np.flatnonzero(sizes >= max(least_rows, 1)).tolist()
    advice = (
        "For a group, cut a number as in {age: [40, 65]} or raise `min_group_size`. For so many folds, remove `fold`."
    )
    limits.enforce(len(large), limits.GROUP_LEVELS, f"column {quoted(name)}", "levels", advice)
    # A file's own "(other)" is pooled too, or two levels would have that name.
    pooled_already = (OneOf(name, (POOLED_LEVEL,)),)
    large = [code for code in large if partition.conditions_of(code) != pooled_already]

    ordered_columns = frozenset(column.name for column, cuts in parts if cuts or levels_in_order(column.name, order))
    subsets = {code: Subset(partition.conditions_of(code)) for code in large}
    is_ordered = len(parts) == 1 and bool(ordered_columns)
    grouping = _split_into_levels(name, partition.codes, subsets, ~partition.is_blank if is_ordered else None)
    largest_first = [level_name(subsets[code]) for code in sorted(large, key=lambda code: -sizes[code])]
    return replace(
        grouping,
        reference=_reference(name, [column.name for column, _ in parts], largest_first, config.reference_levels),
        notices=tuple(partition.notices),
        unknown_rows=int(sizes[partition.is_blank].sum()),
        ordered_columns=ordered_columns,
    )


def _split_into_levels(name: str, codes: Ints, large: Mapping[int, Subset], is_in_order: Flags | None) -> Grouping:
    """The `large` codes, ascending, become levels, and the others are pooled. `is_in_order` is by code."""
    large_codes = np.array(list(large), int)
    place_of_code = np.full(codes.max() + 1, len(large))
    place_of_code[large_codes] = np.arange(len(large))
    *rows_of_levels, pooled_rows = split_by(place_of_code[codes], len(large) + 1)
    pooled_codes, nearest = codes[pooled_rows], None
    if is_in_order is not None and is_in_order[large_codes].any():
        ordered = large_codes[is_in_order[large_codes]]
        nearest_place = place_of_code[ordered[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, pooled_codes)]]
        nearest = np.where(is_in_order[pooled_codes], nearest_place, -1)
    levels = tuple(map(Level, large.values(), rows_of_levels))
    return Grouping(name, levels, pooled_rows, np.unique(pooled_codes).size, nearest)


def _with_cuts(column: str, cuts: Cuts) -> str:
    return f"{column} cut at {', '.join(map(exact, cuts))}" if cuts else column


def _by_label(column: Column, least_rows: int, order: Mapping[str, Sequence[str]]) -> Partition:
    labels, notices = read_levels(column)
    if MISSING_LEVEL in labels.keys:
        labels = labels.without({MISSING_LEVEL})
    labels = labels.starting_with([column.key(level) for level in levels_in_order(column.name, order)])
    blank = len(labels.names)

    def conditions_of(code: int) -> tuple[Condition, ...]:
        return (Missing(column.name) if code == blank else OneOf(column.name, (labels.names[code],)),)

    codes = np.where(labels.codes < 0, blank, labels.codes)
    notices += merged_spellings(column, least_rows)
    return Partition(codes, conditions_of, notices, is_blank=np.arange(blank + 1) == blank)


def _by_range(column: Column, cuts: Cuts) -> Partition:
    values = column.numbers
    column.refuse(np.isinf(values), "{} is not a number, and `groups` cuts this column. Mend the cell.")
    ranges = [Range(column.name, start, below) for start, below in pairwise((None, *cuts, None))]
    conditions: list[Condition] = [*ranges, Missing(column.name)]
    codes = np.where(np.isnan(values), len(ranges), at_precision(cuts, values).searchsorted(values, "right"))
    return Partition(codes, lambda code: (conditions[code],), [], is_blank=np.arange(len(conditions)) == len(ranges))


def _crossed(first: Partition, second: Partition) -> Partition:
    shape = first.is_blank.size, second.is_blank.size
    pairs, codes = np.unique(np.ravel_multi_index((first.codes, second.codes), shape), return_inverse=True)
    of_first, of_second = np.unravel_index(pairs, shape)

    def conditions_of(code: int) -> tuple[Condition, ...]:
        return first.conditions_of(int(of_first[code])) + second.conditions_of(int(of_second[code]))

    is_blank = first.is_blank[of_first] | second.is_blank[of_second]
    return Partition(codes, conditions_of, first.notices + second.notices, is_blank)


def _reference(name: str, columns: Sequence[str], levels: Sequence[str], named: Mapping[str, str]) -> str | None:
    """The level that is named or, of an intersection, the first known one within those that are named for its columns.

    If there is no such level, it is the name as typed.
    """
    by_column = {normalised(column): level for column, level in named.items()}
    typed = by_column.get(normalised(name))
    if typed is None:
        parts = {place: by_column[key] for place, key in enumerate(map(normalised, columns)) if key in by_column}
        if not parts:
            return None
        typed = CROSS.join(parts.values())
        if len(parts) < len(columns):
            known = (level for level in levels if MISSING_LEVEL not in level.split(CROSS))
            return next((level for level in known if [_key(level)[place] for place in parts] == _key(typed)), typed)
    alike = [level for level in levels if _key(level) == _key(typed)]
    return alike[0] if len(alike) == 1 else typed


def require_reference_levels(config: Config, groupings: Sequence[Grouping]) -> None:
    """A level may be too small on one data set, but one that is shown on none is a mistake."""
    problems = [*_unused_columns(config)]
    names = dict.fromkeys(grouping.name for grouping in groupings if grouping.reference)
    for name in names:
        alike = [grouping for grouping in groupings if grouping.name == name]
        named = [column for column in name.split(CROSS) if is_listed(column, config.reference_levels)]
        is_checked_by_column = CROSS in name and all(one in names for one in named)
        is_checked_here = is_listed(name, config.reference_levels) or not is_checked_by_column
        if is_checked_here and not any(grouping.reference in _level_names(grouping) for grouping in alike):
            shown = dict.fromkeys(level for grouping in alike for level in _level_names(grouping))
            problems.append(
                f"reference_levels: {quoted(name)} has no level {quoted(alike[0].reference)} with at least "
                f"{max(config.min_group_size, 1):,} rows. Those that have are {listed(shown) or 'none'}."
            )
    if problems:
        raise InputError(*problems)


def _unused_columns(config: Config) -> Iterator[str]:
    usable = []
    for name, breakdown in named_breakdowns(config.groups).items():
        usable.append(name)
        usable += [column for column, _ in breakdown if column not in usable]
    for column in config.reference_levels:
        if not is_listed(column, usable):
            hint = did_you_mean(column, usable)
            yield f"reference_levels: {quoted(column)} is not an entry of `groups`, which has {listed(usable)}.{hint}"


def _level_names(grouping: Grouping) -> list[str]:
    return [level_name(level.subset) for level in grouping.levels]


def _key(level: str) -> list[str]:
    return [label_key(part) for part in level.replace(">=", "≥").split(CROSS)]


def read_calendar(
    dates: Column, scored_dates: Column, unit: str, design: Design, least_rows: int
) -> tuple[Calendar, Grouping]:
    """The periods of all rows with a prediction, and of the audited ones, among which the undated are pooled."""
    resolution = scored_dates.dates.resolution
    if UNITS.index(resolution) > UNITS.index(unit):
        raise InputError(f"{dates.place}: these dates tell only the {resolution}, and `time` asks for the {unit}.")
    days = scored_dates.dates.days
    is_dated = ~np.isnat(days)
    if not is_dated.any():
        raise InputError(f"{dates.place}: no row has a date. Fill the column in, or remove `time`.")
    first, last = period_numbers(np.array([days[is_dated].min(), days[is_dated].max()]), unit).tolist()
    span = f"from {period_name(first, unit)} to {period_name(last, unit)}"
    advice = f"These run {span}. Mend any stray date, or choose a longer period in `time`."
    limits.enforce(last - first + 1, limits.PERIODS, dates.place, "periods", advice)

    names = [period_name(number, unit) for number in range(first, last + 1)]
    scored_codes = np.where(is_dated, period_numbers(days, unit), last + 1) - first  # the undated rows come last
    *scored_rows, undated_rows = split_by(scored_codes, len(names) + 1)
    codes, audited_rows = scored_codes, None
    if dates is not scored_dates:
        every_row = np.arange(dates.rows.table.length)
        audited_rows = np.flatnonzero(np.isin(scored_dates.rows.pick(every_row), dates.rows.pick(every_row)))
        codes = scored_codes[audited_rows]
    sizes = np.bincount(codes, design.count, len(names) + 1)
    large = {
        code: Subset((OneOf(dates.name, (name,)),))
        for code, name in enumerate(names)
        if sizes[code] >= max(least_rows, 1)
    }
    grouping = _split_into_levels(dates.name, codes, large, is_in_order=np.arange(sizes.size) < len(names))
    periods = [
        Period(names[code], first + code, rows, int(sizes[code])) for code, rows in enumerate(scored_rows) if rows.size
    ]
    return Calendar(tuple(periods), undated_rows, scored_codes.size, audited_rows), grouping


def last_day(dates: Column, among: Flags) -> np.datetime64 | None:
    """The latest date of some rows, if any has one."""
    days = dates.dates.days
    known = days[among & ~np.isnat(days)]
    return known.max() if known.size else None
