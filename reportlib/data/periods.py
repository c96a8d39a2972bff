"""Rows by the period of their date."""

import numpy as np

from reportlib import limits
from reportlib.data.columns import Column
from reportlib.data.sample import Calendar, Period
from reportlib.errors import InputError
from reportlib.periods import UNITS, period_name, period_numbers
from reportlib.stats.arrays import Flags, Ints, split_by


def read_calendar(dates: Column, scored_dates: Column, unit: str) -> Calendar:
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

    *scored, undated = _rows_by_period(scored_dates, unit, first, last)
    audited = scored if dates is scored_dates else _rows_by_period(dates, unit, first, last)
    periods = [
        Period(period_name(first + offset, unit), first + offset, audited[offset], rows)
        for offset, rows in enumerate(scored)
        if rows.size
    ]
    return Calendar(dates.name, tuple(periods), undated.size)


def awaiting_truth(dates: Column, has_truth: Flags) -> Flags:
    """The rows that are later than every row with a truth. Theirs is not missing: it has yet to come."""
    days = dates.dates.days
    known = days[has_truth & ~np.isnat(days)]
    return days > known.max() if known.size else np.zeros(days.size, bool)


def _rows_by_period(dates: Column, unit: str, first: int, last: int) -> list[Ints]:
    """The rows of each period, and then those with no date."""
    days, periods = dates.dates.days, last - first + 1
    return split_by(np.where(np.isnat(days), periods, period_numbers(days, unit) - first), periods + 1)
