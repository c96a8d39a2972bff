"""The conditions in `where`, as a reader would say them."""

from collections.abc import Sequence

from reportlib.conditions import Condition, Missing, OneOf
from reportlib.notation import bound_text, joined, joined_few

MOST_VALUES = 12  # of one column; a longer list is counted


def describe_conditions(conditions: Sequence[Condition]) -> str:
    """Such as: split is test and age is at least 18."""
    return joined([_describe(condition) for condition in conditions])


def _describe(condition: Condition) -> str:
    if isinstance(condition, Missing):
        return f"{condition.column} is missing"
    if isinstance(condition, OneOf):
        values = joined_few(condition.values, MOST_VALUES, "or") or "one of those listed"  # ids are never printed
        return f"{condition.column} is {values}"
    start, below = condition.start, condition.below
    is_number = isinstance(below if start is None else start, float)
    ends = []
    if start is not None:
        ends.append(f"{'at least' if is_number else 'on or after'} {bound_text(start)}")
    if below is not None:
        ends.append(f"{'under' if is_number else 'before'} {bound_text(below)}")
    return f"{condition.column} is {' but '.join(ends)}"
