"""The cases as one table: a row for each case and run, with each model's call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.audit.comparisons.pairs import reference_of
from reportlib.audit.decision import threshold_setting
from reportlib.audit.measuring import measured_runs
from reportlib.audit.run import Progress
from reportlib.audit.settings import Settings
from reportlib.cases.calls import CaseCalls, case_calls
from reportlib.config.load import Plan
from reportlib.config.schema import Config, Model
from reportlib.data.arrow import as_text
from reportlib.data.columns import Selection
from reportlib.data.feature_patterns import with_features_named
from reportlib.data.study import Study, load_study
from reportlib.errors import InputError, as_memory_error, first_few, quoted
from reportlib.results.model import Key, ModelResult
from reportlib.stats.arrays import Ints
from reportlib.stats.intervals import Intervals

CONFIDENCE = "\0confidence"  # a column that only orders the rows, under a name that no input has
RESERVED = ("row", "dataset", "run", "truth")  # a model of such a name would hide that column
# Not 007, nor a card's sixteen digits, which would not survive as numbers.
PLAIN_NUMBER = r"^(-?(0|[1-9]\d{0,10})(\.\d+)?([eE][-+]?\d+)?)?$"


class _Run(NamedTuple):
    """One run of one model on one data set."""

    model: Model
    name: str | None  # None if it is the model's only one
    keys: Ints
    selection: Selection
    calls: CaseCalls


@as_memory_error()
def list_cases(
    plan: Plan, columns: Sequence[str], keep_all: bool, progress: Progress, reported: Sequence[ModelResult] = ()
) -> pa.Table:
    """The cases that any model gets wrong, or all, the most confident error first.

    `reported` are results that the cases must add up to.
    """
    progress("reading data")
    plan = with_features_named(plan)
    study = load_study(plan, digests=False, case_columns=columns)
    if not study.predictions:
        raise InputError("There are no cases to list: no model has a prediction file.")
    _require_columns(study, columns)
    runs = _runs(plan, study, {result.key: result for result in reported}, progress)
    progress("listing the cases")
    parts = []
    for dataset in plan.bases:
        keys = [key for key in runs if key.dataset == dataset]
        for frame in dict.fromkeys(study.predictions[key].cases.frame for key in keys):
            paired = [run for key in keys if study.predictions[key].cases.frame == frame for run in runs[key]]
            for name in dict.fromkeys(run.name for run in paired if run.name) or [None]:
                labels = {"dataset": dataset, "run": name}
                in_run = [run for run in paired if run.name in (None, name)]
                parts.append(_part(in_run, labels, plan.config, columns, keep_all))
    table = pa.concat_tables(parts, promote_options="default")
    table = table.take(pc.sort_indices(table, [(CONFIDENCE, "descending")])).drop_columns(CONFIDENCE)
    inputs = {*columns, *_describing(plan.config, plan.models)}
    return pa.table({name: _typed(table[name]) if name in inputs else table[name] for name in table.column_names})


def _require_columns(study: Study, columns: Sequence[str]) -> None:
    selections = [selection for _, selection in study.sources_of_cases.values()]
    absent = [name for name in columns if not any(name in selection for selection in selections)]
    if absent:
        raise InputError(*first_few(map(selections[0].files[-1].table.no_such_column, absent)))


def _runs(plan: Plan, study: Study, reported: Mapping[Key, ModelResult], progress: Progress) -> dict[Key, list[_Run]]:
    """The thresholds are fitted as for the report. No interval is needed, so nothing is resampled."""
    settings = replace(Settings.of(plan.config), intervals=Intervals(), has_paired_tests=False, progress=progress)
    runs = {}
    for model in (model for model in plan.models if not model.counts):
        data = {dataset: study.predictions[Key(model.name, dataset)] for dataset in plan.bases}
        setting = threshold_setting(model, study.baseline, next(iter(data.values())))
        for dataset, measured in measured_runs(model.name, setting, data, plan.config.tune_on, settings).items():
            key = Key(model.name, dataset)
            if key in reported and _counts(reported[key]) != _counts(measured.mean):
                raise InputError(f"The data of {quoted(str(key))} have changed since this result. Compute it again.")
            as_read, selection = study.sources_of_cases[key]
            names = list(selection.runs) if len(selection.runs) > 1 else [None]
            each = zip(names, selection.of_each_run(), data[dataset].runs, measured.decisions, strict=True)
            runs[key] = [
                _Run(as_read, name, data[dataset].cases.all_keys(), rows, case_calls(run.sample, decision))
                for name, rows, run, decision in each
            ]
    return runs


def _counts(result: ModelResult) -> tuple[object, ...]:
    return result.n, result.confusion, result.matrix


def _part(
    runs: Sequence[_Run], labels: Mapping[str, str | None], config: Config, columns: Sequence[str], keep_all: bool
) -> pa.Table:
    """The cases of models that are paired, in one run on one data set."""
    is_listed = np.zeros(max(int(run.keys[-1]) for run in runs) + 1, bool)
    for run in runs:
        is_listed[run.keys if keep_all else run.keys[run.calls.is_wrong]] = True
    listed = np.flatnonzero(is_listed)
    places = [_places(run.keys, listed) for run in runs]

    table = dict(_identities(runs, places))
    table |= {name: pa.repeat(label, listed.size) for name, label in labels.items() if label}
    table |= _calls(runs, places, reference_of(config) if config.reference else None)
    for name in dict.fromkeys([*_describing(config, [run.model for run in runs]), *columns]):
        if name not in (runs[0].model.id or ()) and (cells := _input_column(name, runs, places)) is not None:
            table[f"{name} (input)" if name in table else name] = cells
    errors = [pa.array(np.where(run.calls.is_wrong, run.calls.confidence, -1.0)) for run in runs]
    table[CONFIDENCE] = pc.max_element_wise(*map(pa.Array.take, errors, places))
    return pa.table(table)


def _places(keys: Ints, listed: Ints) -> pa.Array:
    """Where each listed case stands among a model's, or null if the model lacks it."""
    places = np.searchsorted(keys, listed).clip(max=keys.size - 1)
    return pa.array(places, mask=keys[places] != listed)


def _identities(runs: Sequence[_Run], places: Sequence[pa.Array]) -> Iterator[tuple[str, pa.Array]]:
    """The id's columns or, without an id, the row's number under the header."""
    first = runs[0].model
    for part, name in enumerate(first.id or ()):
        ids = [_cells(run.selection, (run.model.id or ())[part], at) for run, at in zip(runs, places, strict=True)]
        yield name, pc.coalesce(*ids)
    if not first.id:
        rows = [run.selection.files[0] for run in runs]
        numbers = [pa.array(own.pick(np.arange(1, own.table.length + 1))) for own in rows]
        yield "row", pc.coalesce(*map(pa.Array.take, numbers, places))


def _calls(runs: Sequence[_Run], places: Sequence[pa.Array], reference: str | None) -> dict[str, pa.Array]:
    """The truth, and each model's call, score and change. A model with another truth gets a column for that too."""
    columns: dict[str, pa.Array] = {}
    is_wrong = {run.model.name: pa.array(run.calls.is_wrong).take(at) for run, at in zip(runs, places, strict=True)}
    for run, at in zip(runs, places, strict=True):
        name, calls = run.model.name, run.calls
        if calls.truth is not None:
            truth = as_text(calls.truth.take(at))
            if "truth" in columns and pc.any(pc.not_equal(columns["truth"], truth)).as_py():
                columns[f"{name} truth"] = truth
            else:
                columns["truth"] = pc.coalesce(columns.get("truth", truth), truth)
        columns[f"{name} call" if name in (*RESERVED, *(run.model.id or ())) else name] = as_text(calls.call.take(at))
        if calls.score is not None:
            columns[f"{name} score"] = pa.array(calls.score, from_pandas=True).take(at)
        if reference in is_wrong and name != reference:
            differs = pc.not_equal(is_wrong[name], is_wrong[reference])
            columns[f"{name} change"] = pc.if_else(differs, pc.if_else(is_wrong[name], "broken", "fixed"), None)
    return columns


def _describing(config: Config, models: Sequence[Model]) -> list[str]:
    """The input columns that the report breaks results down by, and those that say how much a row counts."""
    names = [*(column for breakdown in config.groups for column, _ in breakdown), *config.slices]
    return [*names, *(name for model in models for name in (model.count, model.weight) if name)]


def _input_column(name: str, runs: Sequence[_Run], places: Sequence[pa.Array]) -> pa.Array | None:
    found = [_cells(run.selection, name, at) for run, at in zip(runs, places, strict=True) if name in run.selection]
    return pc.coalesce(*found) if found else None


def _cells(selection: Selection, name: str, places: pa.Array) -> pa.Array:
    rows = selection.rows_with(name)
    positions = places if rows.positions is None else pa.array(rows.positions).take(places)
    return as_text(rows.table.scalars(name).take(positions).combine_chunks())


def _typed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An input column that holds only numbers, as numbers."""
    if not pa.types.is_large_string(cells.type) or not pc.all(pc.match_substring_regex(cells, PLAIN_NUMBER)).as_py():
        return cells
    return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
