"""Rows by the level of a column, of a cut number or of an intersection."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportlib import limits
from reportlib.data.view import View
from reportlib.errors import quoted
from reportlib.stats.arrays import Floats, Ints, split_by
from reportlib.stats.ranking import at_precision

BLANK, POOLED = "(missing)", "(other)"


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    levels: dict[str, Ints]  # each level's rows


def grouping(
    view: View, parts: Sequence[tuple[str, tuple[float, ...]]], count: Floats | None, smallest: int
) -> Grouping:
    column = " × ".join(name for name, _ in parts)
    codes, names = _levels(view, *parts[0])
    for part in parts[1:]:
        own, own_names = _levels(view, *part)
        pairs, codes = np.unique(codes.astype(int) * len(own_names) + own, return_inverse=True)
        names = [f"{names[pair // len(own_names)]} × {own_names[pair % len(own_names)]}" for pair in pairs.tolist()]
    sizes = np.bincount(codes, count, len(names))
    # Blanks stay a level of their own, however few: they name nobody, and their number matters.
    kept = [
        code for code, name in enumerate(names) if sizes[code] >= max(smallest, 1) or (name == BLANK and sizes[code])
    ]
    kept = [code for code in kept if names[code] != POOLED]
    advice = (
        "For a group, cut a number as in {age: [40, 65]} or raise `min_group_size`. For so many folds, remove `fold`."
    )
    limits.enforce(len(kept), limits.GROUP_LEVELS, f"column {quoted(column)}", "levels", advice)
    place = np.full(len(names), len(kept))
    place[kept] = np.arange(len(kept))
    rows = split_by(place[codes], len(kept) + 1)
    levels = zip([*(names[code] for code in kept), POOLED], rows, strict=True)
    return Grouping(column, {name: own for name, own in levels if own.size})


def _levels(view: View, column: str, cuts: tuple[float, ...]) -> tuple[Ints, list[str]]:
    if not cuts:
        labels = view.categories(column)
        names = [*labels.names, *([] if BLANK in labels.names else [BLANK])]
        return np.where(labels.codes < 0, names.index(BLANK), labels.codes), names
    values = view.numbers(column)
    view.refuse(column, np.isinf(values), "{} is not a number, and `groups` cuts this column. Mend the cell.")
    edges = [f"{cut:.15g}" for cut in cuts]
    between = [f"{low} to <{high}" for low, high in pairwise(edges)]
    codes = np.where(np.isnan(values), len(cuts) + 1, at_precision(cuts, values).searchsorted(values, "right"))
    return codes, [f"<{edges[0]}", *between, f"≥{edges[-1]}", BLANK]
