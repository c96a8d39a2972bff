"""Results by cross-validation fold, and their spread."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, stdev

from reportlib.audit.disclosure.levels import disclosed_levels
from reportlib.audit.groups import measure_levels
from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.data.sample import Predictions
from reportlib.notation import level_name
from reportlib.results.model import ModelResult
from reportlib.results.performance import FoldSpread, GroupResult, Pooling
from reportlib.results.records import By


def with_folds(result: ModelResult, calls: OverRuns, predictions: Predictions, settings: Settings) -> ModelResult:
    """Add each fold of each run. Small folds are left out: together they would be no fold."""
    folds: list[GroupResult] = []
    poolings: list[Pooling] = []
    for run, grouping, run_calls in zip(predictions.runs, predictions.groupings[By.FOLD], calls.runs, strict=True):
        disclosed = disclosed_levels(grouping, calls.design, settings.least_rows, show_pooled=False)
        poolings.append(disclosed.pooling)
        for fold, _ in measure_levels(OverRuns([run_calls]), disclosed, settings):
            names_its_run = run.subset is None or run.subset.conditions[0].column == fold.column
            folds.append(fold if names_its_run else replace(fold, level=f"{level_name(run.subset)} × {fold.level}"))
    pooling = Pooling(
        column=poolings[0].column,
        levels=len(folds),
        pooled_levels=sum(pooling.pooled_levels for pooling in poolings),
        pooled_rows=max(pooling.pooled_rows for pooling in poolings),
        withheld=any(pooling.withheld for pooling in poolings),
        suppressed_levels=poolings[0].suppressed_levels,
    )
    spread = _spreads(folds) or None
    return replace(
        result, folds=tuple(folds), fold_count=predictions.fold_count, fold_pooling=pooling, fold_spread=spread
    )


def _spreads(folds: Sequence[GroupResult]) -> dict[str, FoldSpread]:
    values_by_metric: dict[str, list[float]] = {}
    for fold in folds:
        for key, estimate in fold.reported_metrics.items():
            if estimate.value is not None:
                values_by_metric.setdefault(key, []).append(estimate.value)
    return {
        key: FoldSpread(
            fmean(values), stdev(values) if len(values) > 1 else None, min(values), max(values), len(values)
        )
        for key, values in values_by_metric.items()
    }
