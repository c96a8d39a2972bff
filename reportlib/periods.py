"""Days, weeks, months, quarters and years: their numbers and their names."""

from datetime import date, timedelta
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from reportlib.stats.arrays import Ints

TimeUnit = Literal["day", "week", "month", "quarter", "year"]  # shortest first
UNITS: tuple[TimeUnit, ...] = get_args(TimeUnit)
EPOCH = date(1970, 1, 1)  # from which NumPy counts
DAYS_SINCE_MONDAY = EPOCH.weekday()  # ISO weeks start on a Monday


def period_numbers(days: NDArray[np.datetime64], unit: str) -> Ints:
    """Each day's period, counted from the one that holds 1 January 1970."""
    if unit == "day":
        return days.astype(int)
    if unit == "week":
        return (days.astype(int) + DAYS_SINCE_MONDAY) // 7
    months = days.astype("datetime64[M]").astype(int)
    return months // {"month": 1, "quarter": 3, "year": 12}[unit]


def period_name(number: int, unit: str) -> str:
    """A period's name, such as 2024-03-31, 2024-W13, 2024-03, 2024-Q1 or 2024."""
    if unit == "day":
        return (EPOCH + timedelta(days=number)).isoformat()
    if unit == "week":
        monday = (EPOCH + timedelta(days=7 * number - DAYS_SINCE_MONDAY)).isocalendar()
        return f"{monday.year}-W{monday.week:02}"
    if unit == "month":
        return f"{EPOCH.year + number // 12}-{number % 12 + 1:02}"
    if unit == "quarter":
        return f"{EPOCH.year + number // 4}-Q{number % 4 + 1}"
    return str(EPOCH.year + number)
