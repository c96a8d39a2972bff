"""Which groups, folds and periods get results.

This is settled before anything is measured, and not afterwards, because gaps, findings and gates all quote levels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from reportlib.audit.disclosure.suppression import FIRST_LEVEL, OUTSIDE, REST, Breakdown, suppress
from reportlib.audit.settings import Settings
from reportlib.data.sample import Grouping, Level, Predictions
from reportlib.data.study import Study
from reportlib.results.model import Key
from reportlib.results.performance import Pooling
from reportlib.stats.arrays import Floats, Ints, renumbered, split_by
from reportlib.stats.design import Design


class Disclosed(NamedTuple):
    """The sets of rows that get results, and an account of the rest."""

    levels: list[Level]
    pooling: Pooling


def disclosed_levels(grouping: Grouping, design: Design, least_rows: int, show_pooled: bool = True) -> Disclosed:
    """The large levels and, if they are enough rows together, the small ones as one."""
    levels = list(grouping.levels)
    pooled_rows = design.take(grouping.pooled_rows).rows
    is_shown = show_pooled and pooled_rows >= max(least_rows, 1)
    if is_shown:
        levels.append(Level(None, grouping.pooled_rows))
    withheld = bool(pooled_rows) and not is_shown
    suppressed = grouping.suppressed_levels or None
    return Disclosed(
        levels, Pooling(grouping.name, len(grouping.levels), grouping.pooled_levels, pooled_rows, withheld, suppressed)
    )


def protected_from_subtraction(study: Study, settings: Settings) -> Study:
    """The study with levels of which no sum or difference rests on a few rows."""
    if settings.least_rows <= 1:
        return study
    protected = dict(study.predictions)
    for family in families(study) if settings.is_strict else _on_the_same_rows(study):
        groupings = _protected_groupings([study.predictions[key] for key in family], settings)
        protected |= {key: _with_groupings(study.predictions[key], groupings) for key in family}
    return replace(study, predictions=protected)


def families(study: Study) -> list[list[Key]]:
    """The samples among which equal keys mean the same case: by their origin, or as they are paired in a data set."""
    family_of = {key: number for number, key in enumerate(study.predictions)}
    for (key, first), (other_key, second) in combinations(study.predictions.items(), 2):
        are_paired = key.dataset == other_key.dataset and first.cases.frame == second.cases.frame
        kept, merged = family_of[key], family_of[other_key]
        if kept != merged and (are_paired or first.cases.origin == second.cases.origin):
            family_of |= {member: kept for member, number in family_of.items() if number == merged}
    return [[key for key in family_of if family_of[key] == number] for number in sorted(set(family_of.values()))]


def _on_the_same_rows(study: Study) -> list[list[Key]]:
    found: list[list[Key]] = []
    for key, predictions in study.predictions.items():
        for family in found:
            cases = study.predictions[family[0]].cases
            is_paired = family[0].dataset == key.dataset and cases.frame == predictions.cases.frame
            if is_paired and cases.shared_with(predictions.cases) is None:
                family.append(key)
                break
        else:
            found.append([key])
    return found


def _protected_groupings(related: Sequence[Predictions], settings: Settings) -> dict[Grouping, Grouping]:
    """Models on the same rows share their groupings, so each is protected once."""
    owners = {grouping: predictions for predictions in related for grouping in chain(*predictions.groupings.values())}
    if not owners:
        return {}
    totals = list({(id(one.cases.keys), one.cases.length, one.sample.design): one for one in related}.values())
    rows_of_case = _rows_of_each_case(totals)
    published = [*((None, predictions) for predictions in totals), *owners.items()]
    cell_of_case = np.zeros(rows_of_case.size, int)
    for grouping, predictions in published:
        codes = _level_codes(grouping, predictions, rows_of_case.size)
        _, cell_of_case = renumbered(cell_of_case * (int(codes.max()) + 1) + codes)
    sizes = np.bincount(cell_of_case, rows_of_case).astype(float)
    case_of_cell = np.zeros(sizes.size, int)
    case_of_cell[cell_of_case] = np.arange(cell_of_case.size)

    distinct: dict[bytes, Breakdown] = {}
    breakdown_of = {}
    for grouping, predictions in published:
        codes = _level_codes(grouping, predictions, rows_of_case.size)[case_of_cell]
        neighbours = np.full(sizes.size, REST)
        if grouping and grouping.nearest_levels is not None:
            pooled_cases = predictions.cases.all_keys()[grouping.pooled_rows]
            neighbours[cell_of_case[pooled_cases]] = FIRST_LEVEL + grouping.nearest_levels
        breakdown_of[grouping] = distinct.setdefault(codes.tobytes(), Breakdown(codes, neighbours))
    suppress(list(distinct.values()), sizes, settings.least_difference, may_absorb=not settings.is_strict)

    protected = {}
    for grouping, predictions in owners.items():
        breakdown = breakdown_of[grouping]
        if not settings.is_strict:
            _keep_the_name(breakdown, sizes, settings.least_rows)
        if not np.array_equal(breakdown.codes, breakdown.own_codes):
            codes = breakdown.codes[cell_of_case[predictions.cases.all_keys()]]
            protected[grouping] = _regrouped(grouping, codes, predictions.sample.design)
    return protected


def _keep_the_name(breakdown: Breakdown, sizes: Floats, least_rows: int) -> None:
    """One level that was pooled with rows too few to be shown is still that level, with those rows taken in."""
    is_rest = breakdown.codes == REST
    if len(breakdown.suppressed) == 1 and sizes[is_rest & (breakdown.own_codes == REST)].sum() < least_rows:
        breakdown.move(is_rest, breakdown.suppressed.pop())


def _rows_of_each_case(totals: Sequence[Predictions]) -> Floats:
    """By the case's key. Where models count a case differently, the least holds."""
    rows = np.full(max(int(predictions.cases.all_keys()[-1]) for predictions in totals) + 1, np.inf)
    for predictions in totals:
        keys, count = predictions.cases.all_keys(), predictions.sample.design.count
        rows[keys] = np.minimum(rows[keys], 1 if count is None else count)
    rows[np.isinf(rows)] = 0
    return rows


def _level_codes(grouping: Grouping | None, predictions: Predictions, cases: int) -> Ints:
    """By the case's key. With no grouping, they are those of the total."""
    of_rows = np.full(predictions.cases.length, REST, np.int32)
    for code, level in enumerate(grouping.levels if grouping else (), FIRST_LEVEL):
        of_rows[level.rows] = code
    if cases == of_rows.size:
        return of_rows
    codes = np.full(cases, OUTSIDE, np.int32)
    codes[predictions.cases.all_keys()] = of_rows
    return codes


def _regrouped(grouping: Grouping, codes: Ints, design: Design) -> Grouping:
    rows_by_code = split_by(codes, FIRST_LEVEL + len(grouping.levels))
    levels = []
    for level, rows in zip(grouping.levels, rows_by_code[FIRST_LEVEL:], strict=True):
        if rows.size:
            levels.append(Level(level.subset, rows, absorbed=design.take(rows).rows - design.take(level.rows).rows))
    suppressed = len(grouping.levels) - len(levels)
    return replace(
        grouping,
        levels=tuple(levels),
        pooled_rows=rows_by_code[REST],
        pooled_levels=grouping.pooled_levels + suppressed,
        suppressed_levels=suppressed,
        nearest_levels=None,
    )


def _with_groupings(predictions: Predictions, protected: Mapping[Grouping, Grouping]) -> Predictions:
    groupings = {by: tuple(protected.get(one, one) for one in alike) for by, alike in predictions.groupings.items()}
    return replace(predictions, groupings=groupings)
