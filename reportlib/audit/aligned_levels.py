"""A column's levels on several data sets, whose files may spell them differently."""

from collections.abc import Sequence

from reportlib.config.load import Plan
from reportlib.data.names import label_key
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult


def aligned_levels(results: Sequence[ModelResult], column: str, plan: Plan) -> dict[str, list[GroupResult | None]]:
    """By its first spelling, each level's result on each data set, or None where it is empty or pooled."""
    keeps_case = any(cell.model.keeps_case for cell in plan.cells)
    spellings: dict[str, str] = {}
    aligned: dict[str, list[GroupResult | None]] = {}
    for place, result in enumerate(results):
        levels = result.levels(column)
        for name, level in levels.items():
            first = spellings.setdefault(label_key(name, keeps_case), name)
            if first in levels:  # a data set that has both spellings tells them apart
                first = name
            aligned.setdefault(first, [None] * len(results))[place] = level
    return aligned
