"""Where a model fails: the search for weak slices, their measures, and the finding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportlib.audit.calls import Calls
from reportlib.audit.decision import RankedSample
from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import MulticlassCalls
from reportlib.audit.two_classes import BinaryCalls
from reportlib.conditions import Subset, as_entry
from reportlib.data.sample import SliceColumn
from reportlib.results.findings import Finding, WeakSlice
from reportlib.results.model import ModelResult
from reportlib.results.performance import Performance, SliceResult, SliceSearch
from reportlib.stats.arrays import NOISE, Floats
from reportlib.stats.slices.candidates import rows_in
from reportlib.stats.slices.losses import Errors, Losses, Misranking
from reportlib.stats.slices.search import LEAST_GAP, Found, find_slices

FALSE_ALARMS = 0.01  # over all slices, models and data sets together, so that sound models seldom raise a finding


def with_slices(
    result: ModelResult, runs: Sequence[Calls], columns: Sequence[SliceColumn], settings: Settings
) -> ModelResult:
    """Add the slices on which the model does worse than on the rest, worst first."""
    if not columns:
        return result
    settings = settings.starting("searching for slices")
    metric, losses = _losses(runs)
    binned = [column.binned for column in columns]
    search = find_slices(losses, binned, max(settings.least_rows, 1), FALSE_ALARMS / settings.cells)
    measured = [_measured(found, columns, OverRuns(runs), settings) for found in search.found]
    # The printed values must show the gap too, which those of a slice with easy classes may not.
    slices = [weak for weak in measured if _value(weak.rest, metric) - _value(weak, metric) >= LEAST_GAP - NOISE]
    slices.sort(key=lambda weak: _value(weak, metric))
    searched = SliceSearch(
        metric=metric,
        candidates=search.candidates,
        columns=tuple(column.name for column in columns if column.conditions),
        unusable_columns=tuple(column.name for column in columns if not column.conditions),
    )
    return replace(result, slices=tuple(slices), slice_search=searched)


def findings_on_slices(model: ModelResult) -> Iterator[Finding]:
    """One finding, which names the worst slice."""
    if model.slices and model.slice_search:
        worst, metric = model.slices[0], model.slice_search.metric
        yield WeakSlice(
            conditions=worst.subset.conditions,
            rows=worst.n,
            metric=metric,
            value=_value(worst, metric),
            value_of_rest=_value(worst.rest, metric),
            others=len(model.slices) - 1,
        )


def _losses(runs: Sequence[Calls]) -> tuple[str, Losses]:
    """The measure by which slices are judged, and each row's part in it."""
    first = runs[0]
    if isinstance(first, MulticlassCalls):
        return "accuracy", Errors(first.sample.task.truth, [~run.right for run in runs], first.design)
    assert isinstance(first, BinaryCalls)  # `labels` cannot go with `slices`
    scores = [_ranked_by(run) for run in runs if isinstance(run, BinaryCalls)]
    losses = Misranking(first.sample.task.truth, scores, first.design, are_labels=not first.has_scores)
    return "auc" if first.has_scores else "balanced_accuracy", losses


def _ranked_by(calls: BinaryCalls) -> Floats:
    return RankedSample(calls.sample).scores if calls.has_scores else calls.called.astype(float)


def _measured(found: Found, columns: Sequence[SliceColumn], calls: OverRuns, settings: Settings) -> SliceResult:
    inside = rows_in(found.terms, [column.binned for column in columns])
    conditions = tuple(columns[term.column].conditions[term.span] for term in found.terms)
    of_slice, of_rest = (calls.measure(np.flatnonzero(rows), settings, with_balance=True) for rows in (inside, ~inside))
    return SliceResult(
        **vars(of_slice.performance),
        conditions=tuple(map(as_entry, conditions)),
        subset=Subset(conditions),
        rest=of_rest.performance,
        p_adjusted=found.p_adjusted * settings.cells,
    )


def _value(performance: Performance, metric: str) -> float:
    return performance.metrics[metric].value or 0.0
