"""Rows by the period of their date."""

import numpy as np

from reportlib import limits
from reportlib.conditions import OneOf, Subset
from reportlib.data.columns import Column
from reportlib.data.groupings import split_into_levels
from reportlib.data.sample import Calendar, Period
from reportlib.errors import InputError
from reportlib.periods import UNITS, period_name, period_numbers
from reportlib.stats.arrays import Flags, Ints, split_by
from reportlib.stats.design import Design


def read_calendar(dates: Column, scored_dates: Column, unit: str, design: Design, least_rows: int) -> Calendar:
    """`scored_dates` are those of all rows with a prediction, and `dates` those of the rows that are audited."""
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
    scored_codes = _period_codes(scored_dates, unit, first, last)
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
    grouping = split_into_levels(dates.name, codes, large, is_in_order=np.arange(sizes.size) < len(names))
    periods = [
        Period(names[code], first + code, rows, int(sizes[code])) for code, rows in enumerate(scored_rows) if rows.size
    ]
    return Calendar(grouping, tuple(periods), undated_rows, scored_codes.size, audited_rows)


def last_day(dates: Column, among: Flags) -> np.datetime64 | None:
    """The latest date of some rows, if any has one."""
    days = dates.dates.days
    known = days[among & ~np.isnat(days)]
    return known.max() if known.size else None


def _period_codes(dates: Column, unit: str, first: int, last: int) -> Ints:
    """Each row's period, counted from the first. The rows with no date come after the last."""
    days = dates.dates.days
    return np.where(np.isnat(days), last + 1, period_numbers(days, unit)) - first
