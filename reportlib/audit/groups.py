"""Results by group and by fold, and the gaps between a group's levels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from reportlib.audit.results import Gap, GroupResult
from reportlib.audit.settings import Settings
from reportlib.data.groupings import Grouping
from reportlib.data.sampler import Sample
from reportlib.stats.arrays import Ints, in_parallel
from reportlib.stats.compare import extreme_gaps
from reportlib.stats.intervals import Intervals
from reportlib.stats.rates import PROPORTIONS, share_of
from reportlib.stats.tally import Tally

CLEAR_GAP = 0.1  # the least gap that is worth a finding
CLEAR_GAP_CONFIDENCE = 0.99  # over all pairs, rates and columns together


class Level(NamedTuple):
    fields: dict[str, Any]  # of a GroupResult
    tally: Tally
    held_out: Tally | None = None


def breakdowns(sample: Sample, assess: Callable[[Ints], Level], settings: Settings) -> dict[str, Any]:
    """The fields of a model's result that hold its groups and folds."""

    def levels_of(grouping: Grouping) -> tuple[list[GroupResult], dict[str, Tally]]:
        levels = in_parallel(assess, grouping.levels.values(), sample.design.length)
        named = dict(zip(grouping.levels, levels, strict=True))
        results = [GroupResult(column=grouping.column, level=name, **own.fields) for name, own in named.items()]
        return results, {name: own.held_out or own.tally for name, own in named.items()}

    errors = ["accuracy"] if sample.several else ["tpr", "fpr"]
    strict = replace(settings.intervals, confidence=CLEAR_GAP_CONFIDENCE).shared_by(
        len(errors) * len(sample.groups) or 1
    )
    groups, gaps, clear = [], [], []
    for grouping in sample.groups:
        results, tallies = levels_of(grouping)
        groups += results
        for metric in errors if sample.several else [*errors, "selection_rate"]:
            gaps += _gaps(grouping.column, metric, tallies, settings.intervals)[:1]
        for metric in errors:
            clear += _gaps(grouping.column, metric, tallies, strict)
    clear = [gap for gap in clear if (gap.difference.low or 0) > 0 and (gap.difference.value or 0) >= CLEAR_GAP]
    return {
        "groups": tuple(groups),
        "gaps": tuple(gaps),
        "clear_gap": max(clear, key=lambda gap: gap.difference.low or 0, default=None),
        "folds": tuple(levels_of(sample.folds)[0]) if sample.folds else (),
    }


def _gaps(column: str, metric: str, tallies: dict[str, Tally], intervals: Intervals) -> list[Gap]:
    above, below, _ = PROPORTIONS[metric]
    shares = {name: share_of(tally, above, below, intervals) for name, tally in tallies.items() if tally.mass(below)}
    if len(shares) < 2:
        return []
    names = list(shares)
    return [
        Gap(column, metric, names[a], names[b], gap) for a, b, gap in extreme_gaps(list(shares.values()), intervals)
    ]
