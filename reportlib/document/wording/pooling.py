"""Why levels are not shown."""

from reportlib.document.nouns import row_noun
from reportlib.errors import counted
from reportlib.results.performance import GroupResult, Pooling


def or_suppressed(*poolings: Pooling | None) -> str:
    """What follows "fewer than 10 rows", if larger levels were kept back too."""
    if any(pooling and pooling.suppressed_levels for pooling in poolings):
        return " (or more, where subtraction would give others away)"
    return ""


def level_title(level: GroupResult) -> str:
    """Such as: Female and 1 other row."""
    if not level.absorbed:
        return level.level
    return f"{level.level} and {counted(level.absorbed, f'other {row_noun()}', f'other {row_noun().plural}')}"


def why_absorbed() -> str:
    """For a section in which a level has such a title."""
    return f"Where subtraction would give away one or two {row_noun().plural}, a larger level takes them in."
