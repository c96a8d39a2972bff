"""Numbers as text. Rounding never crosses an edge, and never shows 0 or 1 for what is not."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import replace

from reportlib.conditions import Bound, Condition, Missing, OneOf, Subset
from reportlib.stats.estimate import Estimate

UNDEFINED = "undefined"
MISSING_LEVEL, POOLED_LEVEL = "(missing)", "(other)"
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
PLAIN_RANGE = (1e-6, 1e12)  # outside it, a number has too many zeros to count and gets an exponent
FLOAT_DIGITS = 17  # enough to tell any two floats apart
MOST_PERCENT_DIGITS = 14  # about all that a float near 100 holds
USUAL_DECIMALS = 3
NARROWEST_INTERVAL = 1e-12  # anything less is rounding error
LARGEST_PLAIN_AMOUNT = 1e18  # larger ones would not fit a cell
# The least values that two significant digits round up to 0.01 and 0.1.
ROUNDS_TO_A_HUNDREDTH, ROUNDS_TO_A_TENTH = 0.00995, 0.0995
SIGNIFICANCE_LEVELS = (0.01, 0.05, 0.1)  # the usual ones, which a rounded p-value must not cross

_chosen_decimals: ContextVar[int | None] = ContextVar("decimals", default=None)


@contextmanager
def printing_with(decimals: int | None) -> Iterator[None]:
    """Within this, numbers have that many decimals, unless they need more. None stands for about three digits."""
    token = _chosen_decimals.set(decimals)
    try:
        yield
    finally:
        _chosen_decimals.reset(token)


def printing_finely() -> AbstractContextManager[None]:
    """Within this, numbers have at least the usual three decimals, however few were chosen."""
    chosen = _chosen_decimals.get()
    return printing_with(chosen and max(chosen, USUAL_DECIMALS))


def usual_decimals() -> int:
    """How many decimals a number such as 0.5 has."""
    return _chosen_decimals.get() or USUAL_DECIMALS


def number(value: float | None, edges: Collection[float] = (), signed: bool = False) -> str:
    """The usual digits, or more to stay on the right side of `edges`, which are inclusive lower bounds."""
    return estimate_texts(Estimate(value), edges, signed)[0]


def _usual_for(size: float, is_difference: bool) -> int:
    if size >= 100:
        return 0
    if size >= 10:
        return 1
    is_small = 0 < size < ROUNDS_TO_A_HUNDREDTH and not is_difference
    return USUAL_DECIMALS + 1 if is_small and _chosen_decimals.get() is None else usual_decimals()


def _kept_off_0_and_1(estimate: Estimate) -> list[float | None]:
    """The numbers that must not round to 0 or 1: all of them or, if the user chose the decimals, only a few."""
    if _chosen_decimals.get() is None:
        # A ratio such as O/E may round to 1 where its interval holds 1, as it does on a model's training data.
        is_about_1 = 0 < (estimate.low or 0) < 1 < (estimate.high or 0)
        return [estimate.low, estimate.high] if is_about_1 else [estimate.value, estimate.low, estimate.high]
    is_share = (estimate.low or 0) >= 0 and (estimate.high or 0) <= 1 and 0 < (estimate.value or 0) < 1
    bounds = [] if estimate.p is None else [estimate.low, estimate.high]  # or they would seem at odds with the test
    return [estimate.value, *bounds] if is_share else bounds


def is_plain(value: float) -> bool:
    """Whether the value is printed without an exponent."""
    smallest, largest = PLAIN_RANGE
    return not value or smallest <= abs(value) < largest


def is_faithful(estimate: Estimate, decimals: int, edges: Collection[float]) -> bool:
    """Whether these decimals move no number onto 0 or 1 or across an edge, and leave the interval a width."""
    numbers = [one for one in (estimate.value, estimate.low, estimate.high) if one is not None and is_plain(one)]
    for exact_value in numbers:
        shown = round(exact_value, decimals)
        if shown in (-1, 0, 1) and shown != exact_value and exact_value in _kept_off_0_and_1(estimate):
            return False
        if any((exact_value >= edge) != (shown >= edge) for edge in edges):
            return False
    low, high = estimate.low, estimate.high
    if low is None or high is None or high - low < NARROWEST_INTERVAL or not is_plain(low):
        return True
    return round(low, decimals) < round(high, decimals)


def fixed(value: float | None, decimals: int, signed: bool = False) -> str:
    """The value with just these decimals, or with an exponent if it has too many zeros to count."""
    if value is None:
        return UNDEFINED
    if is_plain(value) and not round(value, decimals):
        value = 0.0  # which has no sign
    sign = "+" if signed and value else ""
    form = f"{sign},.{decimals}f" if is_plain(value) else f"{sign}.1e"
    return format(value, form).replace("-", "−")


def estimate_texts(estimate: Estimate, edges: Collection[float] = (), signed: bool = False) -> tuple[str, str, str]:
    """The value and its bounds, all with the same decimals."""
    estimate = settled(estimate, edges)
    return texts_with(estimate, decimals_for(estimate, edges, signed), signed)


def decimals_for(estimate: Estimate, edges: Collection[float], signed: bool) -> int:
    """The usual number for its size, or as many more as it takes to be faithful."""
    decimals = _usual_for(abs(estimate.value or 0), is_difference=signed or (estimate.low or 0) < 0)
    while decimals < FLOAT_DIGITS and not is_faithful(estimate, decimals, edges):
        decimals += 1
    return decimals


def texts_with(estimate: Estimate, decimals: int, signed: bool = False) -> tuple[str, str, str]:
    """The value and its bounds, with just these decimals."""
    return fixed(estimate.value, decimals, signed), fixed(estimate.low, decimals), fixed(estimate.high, decimals)


def settled(estimate: Estimate, edges: Collection[float]) -> Estimate:
    """The estimate without floating-point error, as in a perfect partial AUC or an intercept on training data."""
    if estimate.high == 1 and 0 < 1 - (estimate.value or 0) < NARROWEST_INTERVAL:
        return replace(estimate, value=1.0)
    value, smallest = estimate.value or 0.0, PLAIN_RANGE[0]
    is_around_zero = (estimate.low or 0) < -smallest and (estimate.high or 0) > smallest
    is_zero = is_around_zero and abs(value) < smallest and all((value >= edge) == (edge <= 0) for edge in edges)
    return replace(estimate, value=0.0) if is_zero and estimate.value else estimate


def point(estimate: Estimate, edges: Collection[float] = ()) -> str:
    """The value alone, with the digits that it has beside its interval."""
    return estimate_texts(estimate, edges)[0]


def interval(estimate: Estimate, edges: Collection[float] = ()) -> str:
    """The interval, such as 0.712 to 0.845, or an empty text if there is none."""
    return "" if estimate.low is None else " to ".join(estimate_texts(estimate, edges)[1:])


def with_interval(estimate: Estimate, edges: Collection[float] = ()) -> str:
    """The value and its interval, such as 0.781 (0.712 to 0.845)."""
    value, low, high = estimate_texts(estimate, edges)
    return value if estimate.low is None else f"{value} ({low} to {high})"


def percent(share: float, least_digits: int = 0) -> str:
    """A share, such as 12%. It shows 0% or 100% only for exactly none or all."""
    if least_digits:
        digits = least_digits
    elif share == 0 or share >= ROUNDS_TO_A_TENTH:
        digits = 0
    elif share >= ROUNDS_TO_A_HUNDREDTH:
        digits = 1
    else:
        digits = 2
    while digits < MOST_PERCENT_DIGITS and round(share * 100, digits) in (0, 100) and share not in (0, 1):
        digits += 1
    return f"{share * 100:.{digits}f}%"


def stated_percent(share: float) -> str:
    """A share that the user chose, unrounded."""
    return f"{share * 100:.10g}%"


def amount(mass: float, decimals: int | None = None) -> str:
    """A count, or a sum of weights. Those that stand together take `amount_decimals`."""
    if mass >= LARGEST_PLAIN_AMOUNT:
        return f"{mass:.4g}"
    if not decimals and mass == round(mass):
        return f"{int(mass):,}"
    if decimals is None:
        decimals = amount_decimals([mass])
    return f"{_rounded_amount(mass, decimals):,.{decimals}f}"


def amount_decimals(masses: Collection[float]) -> int:
    """Two, or enough for four digits of the largest and two of the smallest; less the zeros in which all end."""
    fractional = [mass for mass in masses if mass != round(mass)]
    if not fractional:
        return 0
    decimals = max(2, 3 - math.floor(math.log10(max(masses))), 1 - math.floor(math.log10(min(fractional))))
    rounded = [_rounded_amount(mass, decimals) for mass in fractional]
    while decimals and all(round(mass, decimals - 1) == mass for mass in rounded):
        decimals -= 1
    return decimals


def _rounded_amount(mass: float, decimals: int) -> float:
    # In two steps, or the order in which weights were added up decides which way 12.345 goes.
    return round(round(mass, decimals + 4), decimals)


def as_level(threshold: float, levels: Sequence[str]) -> str:
    """A threshold in full or, for an ordinal score, the level that it stands for."""
    return levels[round(threshold) - 1] if levels else exact(threshold)


def exact(value: float) -> str:
    """The shortest text that reads back as the same float, fit to be typed into a config."""
    return repr(value + 0.0).removesuffix(".0")


def p_value(p: float | None) -> str:
    """A p-value, such as 0.032, <0.001 or >0.99. It has three decimals, whatever other numbers have."""
    if p is None:
        return UNDEFINED
    if p < 0.001:
        return "<0.001"
    if p < 0.0095:  # too small to round up to the lowest significance level
        return f"{p:.3f}"
    if p > 0.99:
        return ">0.99"
    with printing_with(USUAL_DECIMALS):
        return number(p, SIGNIFICANCE_LEVELS)


def joined(items: Sequence[str], last: str = "and") -> str:
    """A list in prose, such as “a, b and c”."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def joined_few(items: Sequence[str], most: int, last: str = "and") -> str:
    """A list in prose that, past `most` items, ends by counting the rest."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return joined(items, last)


def bound_text(bound: Bound) -> str:
    """One end of a range."""
    return f"{bound:.15g}" if isinstance(bound, float) else bound.isoformat()


def level_name(subset: Subset | None) -> str:
    """A level's name, such as North × 40 to <65. None stands for the small levels together."""
    if subset is None:
        return POOLED_LEVEL
    return " × ".join(map(_level_name, subset.conditions))


def _level_name(condition: Condition) -> str:
    if isinstance(condition, Missing):
        return MISSING_LEVEL
    if isinstance(condition, OneOf):
        return joined(condition.values, "or")
    if condition.below is None:
        return f"≥{bound_text(condition.start or 0.0)}"
    if condition.start is None:
        return f"<{bound_text(condition.below)}"
    return f"{bound_text(condition.start)} to <{bound_text(condition.below)}"


def printable(text: str) -> str:
    """The text without control characters and direction overrides, which could disguise a line or break a file."""
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)
