"""A study's groups, folds and periods, without the levels that would give others away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.audit.strict.suppression import FIRST_LEVEL, OUTSIDE, REST, Breakdown, suppress
from reportlib.data.sample import Calendar, Grouping, Predictions
from reportlib.data.study import Study
from reportlib.results.model import Key
from reportlib.stats.arrays import Floats, Ints

Source = Grouping | Calendar


class Published(NamedTuple):
    """One breakdown of a model's rows. With no source, it is the total."""

    source: Source | None
    predictions: Predictions
    levels: list[Ints]


def with_levels_suppressed(study: Study, least_rows: int) -> Study:
    """Models and data sets that can share cases are taken together."""
    suppressed: dict[Source, set[int]] = {}
    for family in families(study):
        suppressed |= _suppressed_levels([study.predictions[key] for key in family], least_rows)
    kept = {key: _without(predictions, suppressed, least_rows) for key, predictions in study.predictions.items()}
    return replace(study, predictions=kept)


def families(study: Study) -> list[list[Key]]:
    """The samples among which equal keys mean the same case: by their origin, or as they are paired in a data set."""
    family_of = {key: number for number, key in enumerate(study.predictions)}
    for (key, first), (other_key, second) in combinations(study.predictions.items(), 2):
        are_paired = key.dataset == other_key.dataset and first.cases.frame == second.cases.frame
        kept, merged = family_of[key], family_of[other_key]
        if kept != merged and (are_paired or first.cases.origin == second.cases.origin):
            family_of |= {member: kept for member, number in family_of.items() if number == merged}
    return [[key for key in family_of if family_of[key] == number] for number in sorted(set(family_of.values()))]


def _suppressed_levels(related: Sequence[Predictions], least_rows: int) -> dict[Source, set[int]]:
    # Models on the same rows share their groupings and their design.
    distinct = {
        entry.source or predictions.sample.design: entry
        for predictions in related
        for entry in _published(predictions, least_rows)
    }
    published = list(distinct.values())
    rows_of_case = _rows_of_each_case(related)
    cell_of_case = np.zeros(rows_of_case.size, int)
    for entry in published:
        crossed = cell_of_case * (FIRST_LEVEL + len(entry.levels)) + _codes(entry, rows_of_case.size)
        _, case_of_cell, cell_of_case = np.unique(crossed, return_index=True, return_inverse=True)

    alike: dict[bytes, Breakdown] = {}
    suppressed = {}
    for entry in published:
        codes = _codes(entry, rows_of_case.size)[case_of_cell]
        breakdown = alike.setdefault(codes.tobytes(), Breakdown(codes))
        if entry.source:
            suppressed[entry.source] = breakdown.suppressed
    suppress(list(alike.values()), np.bincount(cell_of_case, rows_of_case).astype(float), least_rows)
    return suppressed


def _published(predictions: Predictions, least_rows: int) -> Iterator[Published]:
    yield Published(None, predictions, [])
    for grouping in filter(None, (*predictions.groups, predictions.runs[0].folds)):
        yield Published(grouping, predictions, [level.rows for level in grouping.levels])
    if predictions.calendar:
        design = predictions.sample.design
        periods = [period.rows for period in predictions.calendar.periods]
        shown = [rows if design.take(rows).rows >= least_rows else rows[:0] for rows in periods]
        yield Published(predictions.calendar, predictions, shown)


def _rows_of_each_case(related: Sequence[Predictions]) -> Floats:
    """By the case's key. Where models count a case differently, the least holds."""
    rows = np.full(max(int(predictions.cases.all_keys()[-1]) for predictions in related) + 1, np.inf)
    for predictions in related:
        keys, count = predictions.cases.all_keys(), predictions.sample.design.count
        rows[keys] = np.minimum(rows[keys], 1 if count is None else count)
    return np.nan_to_num(rows, posinf=0)


def _codes(entry: Published, cases: int) -> Ints:
    keys = entry.predictions.cases.all_keys()
    codes = np.full(cases, OUTSIDE, np.int32)
    codes[keys] = REST
    for code, rows in enumerate(entry.levels, FIRST_LEVEL):
        codes[keys[rows]] = code
    return codes


def _without(predictions: Predictions, suppressed: Mapping[Source, set[int]], least_rows: int) -> Predictions:
    (run,) = predictions.runs
    if run.folds:
        run = replace(run, folds=_pooled(run.folds, suppressed[run.folds]))
    calendar = predictions.calendar
    if calendar:
        periods = []
        for place, period in enumerate(calendar.periods):
            # Its share flagged would be of the few rows with a truth, which are in the total, and of the others.
            has_little_truth = 0 < run.sample.design.take(period.rows).rows < least_rows
            periods.append(replace(period, suppressed=has_little_truth or place in suppressed[calendar]))
        calendar = replace(calendar, periods=tuple(periods))
    groups = tuple(_pooled(grouping, suppressed[grouping]) for grouping in predictions.groups)
    return replace(predictions, runs=(run,), groups=groups, calendar=calendar)


def _pooled(grouping: Grouping, places: set[int]) -> Grouping:
    return replace(
        grouping,
        levels=tuple(level for place, level in enumerate(grouping.levels) if place not in places),
        pooled_rows=np.sort(np.concatenate([grouping.pooled_rows, *(grouping.levels[place].rows for place in places)])),
        pooled_levels=grouping.pooled_levels + len(places),
        suppressed_levels=len(places),
    )
