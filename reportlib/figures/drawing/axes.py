"""An axis's scale, ticks and label."""

from collections.abc import Sequence

import matplotlib.axis
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import AutoLocator, Formatter, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from reportlib.figures.charts import Axis, Values
from reportlib.figures.drawing.fonts import POINTS, SIZE, text_height, text_width
from reportlib.figures.drawing.style import LABEL_PAD, TICK_LENGTH, TICK_PAD
from reportlib.stats.arrays import Floats

ROOT_TICKS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
LEAST_ROOT_STEP = 0.6  # as a share of an even step
LABEL_GAP = 0.045  # at least, between two ticks' labels
EDGE_GAP = 0.03  # from a y label to the edge of its room
FEWEST_TICKS = 3  # two would not show that the scale is even
MOST_DIGITS = 7  # a longer label is written with a power of ten


def placed(values: Values, axis: Axis) -> Floats:
    """Where values lie on the axis's scale."""
    numbers = np.asarray(values, float)
    return _signed_root(numbers) if axis.root else numbers


def values_at(places: Values, axis: Axis) -> Floats:
    """The inverse of `placed`."""
    numbers = np.asarray(places, float)
    return _signed_square(numbers) if axis.root else numbers


def _signed_root(values: Floats) -> Floats:
    """The square-root scale, mirrored below 0 so that an axis can have a margin."""
    return np.sign(values) * np.sqrt(np.abs(values))


def _signed_square(places: Floats) -> Floats:
    return places * np.abs(places)


def set_scales(axes: Axes, x: Axis, y: Axis) -> None:
    """Give the axes a square-root scale where one is asked for."""
    for axis, set_scale in ((x, axes.set_xscale), (y, axes.set_yscale)):
        if axis.root:
            set_scale("function", functions=(_signed_root, _signed_square))


def limits(axis: Axis, margin: float) -> tuple[float, float]:
    """The axis's ends, each moved out by a share of its length, so that a line along the edge shows whole."""
    low, high = placed([axis.low, axis.high], axis)
    low, high = values_at([low - (high - low) * margin, high + (high - low) * margin], axis)
    return low, high


def ticks(axis: Axis, most: int = 5) -> list[float]:
    """Round values within the axis's range, which they cut into at most `most` steps unless that leaves too few."""
    if axis.root:
        return _within(axis, _root_ticks(axis.high, most))
    values = _within(axis, MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(axis.low, axis.high))
    for steps in (most, most + 1, most + 2):
        if len(values) < FEWEST_TICKS:
            values = _within(axis, MaxNLocator(steps, steps=[1, 2, 2.5, 5, 10]).tick_values(axis.low, axis.high))
    return values


def ticks_across(axis: Axis, length: float, size: float, is_logarithmic: bool = False) -> list[float]:
    """As many round values as have room for their labels side by side."""
    for steps in (5, 4, 3, 2):
        values = _log_ticks(axis, steps) if is_logarithmic else ticks(axis, steps)
        labels = tick_labels(values, axis.per, is_even=not (is_logarithmic or axis.root))
        widths = np.array([text_width([label], size) for label in labels])
        ends_and_values = [axis.low, axis.high, *values]
        low, high, *places = np.log(ends_and_values) if is_logarithmic else placed(ends_and_values, axis)
        if (np.diff(places) / (high - low) * length >= (widths[1:] + widths[:-1]) / 2 + LABEL_GAP).all():
            break
    return values


def _log_ticks(axis: Axis, most: int) -> list[float]:
    """Powers of ten or, if the axis spans few, some of their multiples."""
    powers = 10 ** np.arange(np.floor(np.log10(axis.low)), np.ceil(np.log10(axis.high)) + 1)
    for multiples in ([1], [1, 3], [1, 2, 5]):
        values = [float(value) for value in np.outer(powers, multiples).ravel() if axis.low <= value <= axis.high]
        if len(values) >= FEWEST_TICKS:
            break
    return values[::-1][:: len(values) // (most + 2) + 1][::-1]


def _root_ticks(high: float, most: int) -> list[float]:
    chosen = [0.0]
    for tick in ROOT_TICKS:
        if tick**0.5 - chosen[-1] ** 0.5 >= LEAST_ROOT_STEP / most * high**0.5:
            chosen.append(tick)
    return chosen


def _within(axis: Axis, candidates: Values) -> list[float]:
    slack = (axis.high - axis.low) * 1e-9
    return [round(tick, 12) + 0.0 for tick in candidates if axis.low - slack <= tick <= axis.high + slack]


def tick_labels(values: Sequence[float], per: int, is_even: bool) -> list[str]:
    """The values per so many. On an even scale, all but 0 have one number of decimals."""
    values = [round(value * per, 12) + 0.0 for value in values]
    labels = [np.format_float_positional(value, precision=12, trim="-") for value in values]
    if max(map(len, labels), default=0) > MOST_DIGITS + 1:
        labels = [f"{value:.{MOST_DIGITS}g}" for value in values]
    elif is_even:
        decimals = max((len(label.partition(".")[2]) for label in labels), default=0)
        labels = [f"{value:.{decimals}f}" if value else "0" for value in values]
    return [label.replace("-", "−") for label in labels]


class _ChosenTicks(AutoLocator):
    """The given ticks while the limits stay as they are, and round values for any limits that a caller sets."""

    def __init__(self, values: Sequence[float], ends: Values, is_logarithmic: bool) -> None:
        super().__init__()
        self._values, self._ends, self._is_logarithmic = values, tuple(ends), is_logarithmic

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        if (vmin, vmax) == self._ends:
            return self._values
        if self._is_logarithmic and vmin > 0:
            return _log_ticks(Axis("", vmin, vmax), most=5)
        return super().tick_values(vmin, vmax)


class _TickLabels(Formatter):
    def __init__(self, per: int, is_even: bool) -> None:
        self._per, self._is_even = per, is_even

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        return tick_labels(values, self._per, self._is_even)


def set_ticks(side: matplotlib.axis.Axis, values: Sequence[float], size: float = SIZE, per: int = 1) -> None:
    """Number an x or a y axis at these values. Its scale and limits must be set first."""
    scale = side.get_scale()
    side.set_major_locator(_ChosenTicks(values, side.get_view_interval(), is_logarithmic=scale == "log"))
    side.set_major_formatter(_TickLabels(per, is_even=scale == "linear"))
    side.set_minor_locator(NullLocator())
    side.set_tick_params(labelsize=size)


def set_label(side: matplotlib.axis.Axis, text: str, size: float = SIZE) -> None:
    """Label an x or a y axis. The text's dollar signs stay, but a label that a caller sets may hold mathematics."""
    side.set_label_text(text.replace("$", r"\$"), fontsize=size, parse_math=True)


def place_y_label(axes: Axes, room: float, height: float = 0.5) -> None:
    """Put the y label at the far side of the room to the left of the axes, at this share of their height."""
    to_the_left = ScaledTranslation(EDGE_GAP - room, 0, axes.figure.dpi_scale_trans)
    axes.yaxis.set_label_coords(0, height, axes.transAxes + to_the_left)
    axes.yaxis.label.set_verticalalignment("top")


def room_for_y(label: str, tick_texts: Sequence[str], size: float = SIZE) -> float:
    """What a y axis's ticks and label take up, to the left of the axes."""
    return (TICK_LENGTH + TICK_PAD + LABEL_PAD) / POINTS + text_width(tick_texts, size) + text_height(label, size)
