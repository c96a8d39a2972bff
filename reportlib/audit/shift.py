"""A later data set's measures, minus the first's."""

from collections.abc import Sequence
from dataclasses import replace

from reportlib.audit.calls import Assessment, over_the_same_classes
from reportlib.audit.comparisons.unpaired import unpaired_aucs
from reportlib.audit.settings import Settings
from reportlib.metrics import METRICS
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import difference
from reportlib.stats.runs import mean_over_runs


def shift_between(first: Sequence[Assessment], later: Sequence[Assessment], settings: Settings) -> dict[str, Estimate]:
    """Both hold the same runs, so each run is set against itself and the differences are averaged."""
    by_run = [_shift_of_run(before, after, settings) for before, after in zip(first, later, strict=True)]
    shifts = {}
    for key in by_run[0]:
        if all(key in run for run in by_run):
            span = _span(key)
            shifts[key] = mean_over_runs([run[key] for run in by_run], settings.intervals, -span, span)
    if "gini" in shifts and shifts["auc"].low is not None:  # so that the two intervals never disagree about 0
        shifts["gini"] = replace(shifts["auc"].mapped(lambda change: 2 * change), sd=shifts["gini"].sd)
    return shifts


def _shift_of_run(first: Assessment, later: Assessment, settings: Settings) -> dict[str, Estimate]:
    # Not the cross-validated rates, which are at other thresholds than the one that is held.
    before, after = first.result.metrics, later.result.metrics
    shifts = {}
    for key in filter(before.__contains__, after):
        if before[key].value is None or after[key].value is None:
            shifts[key] = undefined(after[key].reason or before[key].reason or "")
        else:
            shifts[key] = difference(after[key], before[key], _span(key))
    if "auc" in shifts and first.calls and later.calls:
        tested = unpaired_aucs((after["auc"], before["auc"]), (later.calls, first.calls), settings)
        shifts["auc"] = replace(tested, reason=None) if tested.value is not None else tested
    shifts = {key: settings.intervals.between_samples(shift, after[key], before[key]) for key, shift in shifts.items()}
    return over_the_same_classes(shifts, [first.result.averaged, later.result.averaged])


def _span(key: str) -> float:
    return METRICS[key].highest - METRICS[key].lowest
