"""The few limits that keep sentences, tables and figures legible. Each holds wherever its kind of thing appears."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import ceil
from typing import TypeVar

Item = TypeVar("Item")
Group = TypeVar("Group", bound=Hashable)

FEW = 3  # results that each get a paragraph or a table of bins, and things that one clause names
MOST_NAMED = 12  # names in one list, which then counts the rest
MOST_COLUMNS = 6  # of estimates with their intervals
MOST_ROWS = 30  # of a forest plot, or of a list of levels
MOST_FOREST_PANELS = 3
MOST_PANELS_ACROSS = 4  # of curves
MOST_OVERLAID = 4  # models with a band, a histogram or a written value in one panel
MOST_DRAWN = 12  # models, as there are colours; and panels, in three rows
MOST_MARKERS = 60  # in one panel of a forest plot


def batches(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """The fewest runs of at most `most` items, of about equal length."""
    if not items:
        return []
    count = ceil(len(items) / most)
    size = ceil(len(items) / count)
    return [items[start : start + size] for start in range(0, len(items), size)]


def grouped(items: Iterable[Item], key: Callable[[Item], Group]) -> dict[Group, list[Item]]:
    """The items that share each key, in the order in which they come."""
    groups: dict[Group, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def forest_rows(model_count: int) -> int:
    """How many rows a forest plot has room for, with a marker for each model in each."""
    return min(max(MOST_MARKERS // model_count, FEW + 1), MOST_ROWS)
