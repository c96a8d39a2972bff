"""A column's levels on several data sets, whose files may spell them differently."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from reportlib.config.load import Plan
from reportlib.data.names import label_key
from reportlib.notation import MISSING_LEVEL, POOLED_LEVEL

Level = TypeVar("Level")


def aligned_levels(of_each: Sequence[Mapping[str, Level]], plan: Plan) -> dict[str, list[Level | None]]:
    """By its first spelling, each level's result on each data set, or None where it is empty or pooled."""
    keeps_case = any(cell.model.keeps_case for cell in plan.cells)
    spellings: dict[str, str] = {}
    aligned: dict[str, list[Level | None]] = {}
    order: list[str] = []
    for place, levels in enumerate(of_each):
        names = []
        for name, level in levels.items():
            first = spellings.setdefault(label_key(name, keeps_case), name)
            if first in levels:  # a data set that has both spellings tells them apart
                first = name
            aligned.setdefault(first, [None] * len(of_each))[place] = level
            names.append(first)
        _merge(order, names)
    order.sort(key=lambda name: (name == POOLED_LEVEL, name == MISSING_LEVEL))
    return {name: aligned[name] for name in order}


def _merge(order: list[str], names: Sequence[str]) -> None:
    """Put each new name before the known one that follows it, so that a level which one data set lacks is not last."""
    places = {name: place for place, name in enumerate(order)}
    place = len(order)
    for name in reversed(names):
        if name in places:
            place = min(place, places[name])
        else:
            order.insert(place, name)
