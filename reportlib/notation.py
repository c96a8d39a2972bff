"""Numbers as text. Rounding never crosses an edge, and never shows 0 or 1 for what is not."""

import math
import re
from collections.abc import Collection, Sequence

from reportlib.conditions import Bound, Condition, Missing, OneOf, Subset
from reportlib.stats.estimate import Estimate

UNDEFINED = "undefined"
MISSING_LEVEL, POOLED_LEVEL = "(missing)", "(other)"
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def number(value: float | None, edges: Collection[float] = (), signed: bool = False) -> str:
    """`edges` are inclusive lower bounds, such as those of the AUC bands."""
    if value is None:
        return UNDEFINED
    size = abs(value)
    if size and not 1e-6 <= size < 1e12:
        return _typeset(f"{value:{'+' if signed else ''}.1e}")
    digits = 0 if size >= 100 else 1 if size >= 10 else 4 if 0 < size < 0.00995 else 3
    while digits < 17 and _misleads(value, round(value, digits), edges):
        digits += 1
    return _typeset(f"{value + 0.0:{'+' if signed and value else ''},.{digits}f}")


def _misleads(value: float, shown: float, edges: Collection[float]) -> bool:
    return (shown in (-1, 0, 1) and shown != value) or any((value >= edge) != (shown >= edge) for edge in edges)


def _typeset(text: str) -> str:
    return text.replace("-", "−")


def _texts(estimate: Estimate, edges: Collection[float], signed: bool = False) -> tuple[str, str, str]:
    """The value and its bounds, with enough digits that the interval has a width and holds the value."""
    texts = number(estimate.value, edges, signed), number(estimate.low, edges), number(estimate.high, edges)
    if estimate.value is None or estimate.low is None or estimate.high is None or "e" in "".join(texts):
        return texts
    first = max(len(text.partition(".")[2]) for text in texts)
    for digits in range(first, first + 9):
        value, low, high = (float(text.replace("−", "-").replace(",", "")) for text in texts)
        if low <= value <= high and (low < high or estimate.low == estimate.high):
            break
        sign = "+" if signed and estimate.value else ""
        texts = (
            _typeset(f"{estimate.value:{sign},.{digits}f}"),
            _typeset(f"{estimate.low:,.{digits}f}"),
            _typeset(f"{estimate.high:,.{digits}f}"),
        )
    return texts


def point(estimate: Estimate, edges: Collection[float] = (), signed: bool = False) -> str:
    return _texts(estimate, edges, signed)[0]


def interval(estimate: Estimate, edges: Collection[float] = ()) -> str:
    return "" if estimate.low is None else " to ".join(_texts(estimate, edges)[1:])


def with_interval(estimate: Estimate, edges: Collection[float] = ()) -> str:
    value, bounds = point(estimate, edges), interval(estimate, edges)
    return f"{value} ({bounds})" if bounds else value


def percent(share: float, least_digits: int = 0) -> str:
    digits = least_digits or (0 if share >= 0.0995 or not share else 1 if share >= 0.00995 else 2)
    while digits < 14 and round(share * 100, digits) in (0, 100) and share not in (0, 1):
        digits += 1
    return f"{share * 100:.{digits}f}%"


def stated_percent(share: float) -> str:
    """For a share that the user chose."""
    return f"{share * 100:.10g}%"


def amount(mass: float) -> str:
    """A count, or a sum of weights."""
    if mass == round(mass) and mass < 1e18:
        return f"{int(mass):,}"
    return (
        f"{mass:,.{max(2, 3 - math.floor(math.log10(mass)))}f}".rstrip("0").rstrip(".")
        if mass < 1e18
        else f"{mass:.4g}"
    )


def exact(value: float) -> str:
    """The shortest text that reads back as the same float, fit to be typed into a config."""
    return repr(value + 0.0).removesuffix(".0")


def p_value(p: float | None) -> str:
    if p is None:
        return UNDEFINED
    return "<0.001" if p < 0.001 else number(p, (0.01, 0.05, 0.1)) if p >= 0.0095 else f"{p:.3f}"


def joined(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def joined_few(items: Sequence[str], most: int, last: str = "and") -> str:
    """As `joined`, but a long list ends by counting the rest."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return joined(items, last)


def bound_text(bound: Bound) -> str:
    """One end of a range."""
    return f"{bound:.15g}" if isinstance(bound, float) else bound.isoformat()


def level_name(subset: Subset | None) -> str:
    """Such as: North × 40 to <65. None stands for the small levels together."""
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
    """Without control characters and direction overrides, which could disguise a line or break a file."""
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)
