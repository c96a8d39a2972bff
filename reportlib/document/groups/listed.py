"""Which levels the tables list, of a column that has too many to read."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from reportlib.document.context import Context
from reportlib.document.groups.forest import ranking_metric
from reportlib.document.groups.marks import Marks
from reportlib.document.phrases import in_a_sentence
from reportlib.metrics import METRICS
from reportlib.results.model import ModelResult
from reportlib.results.performance import LEVELS_OF_MANY, MOST_LEVELS_IN_FULL


def listed_levels(context: Context, models: Sequence[ModelResult], column: str) -> tuple[list[ModelResult], str]:
    """The models with only the levels to list, and a note that says which those are, if any are left out."""
    most = max(len(model.levels(column)) for model in models)
    if most <= MOST_LEVELS_IN_FULL:
        return list(models), ""
    key = ranking_metric(models, column)
    measure = in_a_sentence(METRICS[key].short)
    note = (
        f"Of more than {MOST_LEVELS_IN_FULL} levels, these are the {LEVELS_OF_MANY} largest, the {LEVELS_OF_MANY} with "
        f"the lowest upper bound of {measure}, any reference, and up to {LEVELS_OF_MANY} more that a gate "
        f"or a finding points at. All {most:,} are in report.json."
    )
    return [_with_fewer_levels(context, model, column, key) for model in models], note


def _with_fewer_levels(context: Context, model: ModelResult, column: str, key: str) -> ModelResult:
    levels = model.levels(column)
    if len(levels) <= MOST_LEVELS_IN_FULL:
        return model

    def upper_bound(name: str) -> float:
        high = levels[name].reported_metrics[key].high
        return inf if high is None else high

    listed = set(sorted(levels, key=lambda name: -levels[name].n)[:LEVELS_OF_MANY])
    listed.update(sorted(levels, key=upper_bound)[:LEVELS_OF_MANY])
    listed.update(name for entry in model.group_columns if entry.column == column for name in entry.references.values())
    marked = [name for name in Marks(context, model, column).levels if name not in listed]
    listed.update(marked[:LEVELS_OF_MANY])
    return replace(model, groups=tuple(level for name, level in levels.items() if name in listed))
