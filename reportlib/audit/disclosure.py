"""What may be published. No outcome or rate rests on fewer than `min_group_size` rows.

This is settled before anything is measured, and not afterwards, because gaps, findings and gates all quote levels.
"""

from typing import NamedTuple

from reportlib.conditions import Subset
from reportlib.data.sample import Grouping
from reportlib.results.model import ExplorerStops
from reportlib.results.performance import Pooling
from reportlib.stats.arrays import Ints
from reportlib.stats.curves import Curve
from reportlib.stats.design import Design


class Disclosed(NamedTuple):
    """The sets of rows that get results, and an account of the rest."""

    levels: list[tuple[Subset | None, Ints]]  # None stands for the small levels together
    pooling: Pooling


def disclosed_levels(grouping: Grouping, design: Design, least_rows: int, show_pooled: bool = True) -> Disclosed:
    """The large levels and, if they are enough rows together, the small ones as one."""
    levels: list[tuple[Subset | None, Ints]] = [(level.subset, level.rows) for level in grouping.levels]
    pooled_rows = design.take(grouping.pooled_rows).rows
    is_shown = show_pooled and pooled_rows >= max(least_rows, 1)
    if is_shown:
        levels.append((None, grouping.pooled_rows))
    withheld = bool(pooled_rows) and not is_shown
    suppressed = grouping.suppressed_levels or None
    return Disclosed(
        levels, Pooling(grouping.name, len(grouping.levels), grouping.pooled_levels, pooled_rows, withheld, suppressed)
    )


def explorer_stops(curve: Curve, flagged: int, threshold: float | None, least_rows: int) -> ExplorerStops | None:
    """Stops at least `least_rows` rows from each other, from both ends, and from the `flagged` of the matrix."""
    rows, thresholds = curve.rows.tolist(), curve.thresholds.tolist()
    least_rows, everyone = max(least_rows, 1), rows[-1]
    kept, previous = [], 0
    for stop, count in enumerate(rows):
        clear_of_the_matrix = count == flagged or abs(count - flagged) >= least_rows
        clear_of_the_end = count == everyone or everyone - count >= least_rows
        if count - previous >= least_rows and clear_of_the_matrix and clear_of_the_end:
            kept.append(stop)
            previous = count
    if not kept or rows[kept[-1]] < everyone:  # the last stop gives the classes' totals, which are public
        kept.append(len(rows) - 1)
    if len(kept) < 2:
        return None
    start = min(range(len(kept)), key=lambda place: abs(rows[kept[place]] - flagged))
    shown = [thresholds[stop] for stop in kept]
    if rows[kept[start]] == flagged and threshold is not None:
        shown[start] = threshold
    return ExplorerStops(shown, curve.tp[kept].tolist(), curve.fp[kept].tolist(), start)
