"""Values to places on an axis, and the ticks that name them."""

import matplotlib.axis
import numpy as np
from matplotlib.ticker import MaxNLocator

from reportlib.figures.charts import Axis, Values
from reportlib.stats.arrays import Floats

ROOT_TICKS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
LEAST_ROOT_GAP = 0.12  # of the axis's length, so that labels do not touch


def placed(values: Values, axis: Axis) -> Floats:
    """Where values lie on the axis's scale."""
    numbers = np.asarray(values, float)
    return np.sqrt(numbers) if axis.root else numbers


def ticks(axis: Axis, most: int = 5) -> list[float]:
    """Round values within the axis's range, which they cut into at most `most` steps."""
    if axis.root:
        candidates = _root_ticks(axis.high)
    else:
        candidates = list(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(axis.low, axis.high))
    slack = (axis.high - axis.low) * 1e-9
    return [round(tick, 12) + 0.0 for tick in candidates if axis.low - slack <= tick <= axis.high + slack]


def _root_ticks(high: float) -> list[float]:
    chosen = [0.0]
    for tick in ROOT_TICKS:
        if tick**0.5 - chosen[-1] ** 0.5 >= LEAST_ROOT_GAP * high**0.5:
            chosen.append(tick)
    return chosen


def set_ticks(drawn: matplotlib.axis.Axis, axis: Axis, most: int) -> None:
    """Put labelled ticks on one of matplotlib's axes."""
    values = ticks(axis, most)
    labels = [np.format_float_positional(value, trim="-").replace("-", "−") for value in values]
    drawn.set_ticks(placed(values, axis), labels)


def limits(axis: Axis, margin: float) -> tuple[float, float]:
    """The axis's ends, each moved out by a share of its length, so that a line along the edge shows whole."""
    low, high = placed([axis.low, axis.high], axis)
    return low - (high - low) * margin, high + (high - low) * margin


def segments(positions: Values, lows: Values, highs: Values) -> tuple[Floats, Floats]:
    """Many intervals as one line with breaks, which draws far faster than errorbar: their positions, and their ends."""
    gaps = np.full(len(positions), np.nan)
    return np.array([positions, positions, gaps], float).T.ravel(), np.array([lows, highs, gaps], float).T.ravel()
