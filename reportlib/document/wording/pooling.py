"""Why levels are not shown."""

from reportlib.document.nouns import row_noun
from reportlib.errors import counted
from reportlib.results.performance import Pooling
from reportlib.results.records import Level


def or_suppressed(*poolings: Pooling | None) -> str:
    """What follows "fewer than 10 rows", if larger levels were kept back too."""
    if any(pooling and pooling.suppressed_levels for pooling in poolings):
        return " (or more, where subtraction would give others away)"
    return ""


def level_title(level: Level) -> str:
    """Such as: Female and 1 other row."""
    if not level.absorbed:
        return level.name
    return f"{level.name} and {counted(level.absorbed, f'other {row_noun()}', f'other {row_noun().plural}')}"


def why_absorbed() -> str:
    """For a section in which a level has such a title."""
    return f"Where subtraction would give away one or two {row_noun().plural}, a larger level takes them in."
