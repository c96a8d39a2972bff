"""Files and models must have the same cases and runs, and must say the same about each case."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pyarrow as pa

from reportlib.config.schema import Config, Inherited, Model
from reportlib.data.columns import Column, Rows, Selection
from reportlib.data.ids import Ids
from reportlib.data.labels import Labels
from reportlib.data.multilabel import blank_lists, listed_labels
from reportlib.data.names import IS_POSITIVE, is_listed, label_key
from reportlib.data.queries import Query
from reportlib.data.sample import Cases
from reportlib.errors import InputError, counted, listed, quoted
from reportlib.numerals import natural_order
from reportlib.stats.arrays import SINGLE_PRECISION, Flags, Ints


def _differing_rows(column: Column, other: Column, is_quantity: bool) -> Ints:
    """The cases on which two columns disagree. A blank contradicts nothing."""
    settings = column.settings
    if isinstance(settings, Inherited) and settings.labels and column.name == settings.truth:
        differ = np.not_equal(listed_labels(settings, column), listed_labels(settings, other)).any(axis=0)
        return np.flatnonzero(differ & ~blank_lists(column) & ~blank_lists(other))
    if not is_quantity:
        return np.flatnonzero(_labels_differ(column.labels, other.labels))
    agree = np.isclose(column.numbers, other.numbers, rtol=SINGLE_PRECISION, atol=0)
    return np.flatnonzero(~(agree | np.isnan(column.numbers) | np.isnan(other.numbers)))


def require_agreement(column: Column, other: Column, is_quantity: bool, ids: Ids, keys: Ints | None) -> None:
    """Raise at the first case on which the columns disagree. `keys` are the cases' ids, if they have any."""
    rows = _differing_rows(column, other, is_quantity)
    if not rows.size:
        return
    (here, value), (there, other_value) = column.cell(rows[0]), other.cell(rows[0])
    which = counted(rows.size, "row") if keys is None else ids.describe(keys[rows])
    advice = f"The files differ for {which}. Mend one of them, or remove the column from the model's file."
    if column.rows.table is other.rows.table:
        advice = f"Rows with the same id differ for {which}. Mend them, or check that `id` identifies a case."
    raise InputError(f"{here}: {quoted(value)} disagrees with {quoted(other_value)} in {there}. {advice}")


def require_copies_agree(query: Query, selection: Selection, config: Config, ids: Ids) -> None:
    """The top-level file and every run must agree on what describes a case. A fold does not."""
    settings = query.settings
    copies = [*selection.files, *list(selection.runs.values())[1:]]
    if len(copies) == 1:
        return
    differ_by_run = {settings.fold, settings.run}
    for name in (*query.shared_columns, *config.features):
        columns = [Column(rows, name, settings) for rows in copies if name in rows.table]
        if name in differ_by_run or len(columns) < 2:
            continue
        is_quantity = name in columns[0].rows.table.request.numbers
        if name in (*config.features, *config.slices) and not is_listed(name, config.categorical):
            is_quantity = not np.isinf(columns[0].numbers).any()
        for other in columns[1:]:
            require_agreement(columns[0], other, is_quantity, ids, selection.keys if settings.id else None)


def require_one_truth(models: Sequence[tuple[Model, Selection, Cases]], ids: Ids) -> None:
    """Paired models that each bring their own copy of the truth must agree on it."""
    first_with: dict[Hashable, tuple[Selection, Cases]] = {}
    truths = [(truth, *entry) for entry in models for truth in entry[0].columns_of(entry[0].truth)]
    for truth, model, selection, cases in truths:
        first_selection, first_cases = first_with.setdefault((cases.frame, truth), (selection, cases))
        rows, other_rows = selection.rows_with(truth), first_selection.rows_with(truth)
        if rows.table is other_rows.table and (rows.positions is other_rows.positions or not model.id):
            continue
        keys = cases.keys if model.id else None
        shared = cases.shared_with(first_cases)
        if shared:
            rows, other_rows = rows.take(shared[0]), other_rows.take(shared[1])
            keys = None if keys is None else keys[shared[0]]
        require_agreement(Column(rows, truth, model), Column(other_rows, truth, model), False, ids, keys)


def _labels_differ(labels: Labels, other: Labels) -> Flags:
    keys = list(dict.fromkeys((*labels.keys, *other.keys)))
    code_of = {key: code for code, key in enumerate(keys)}
    if max(len(labels.keys), len(other.keys)) <= 2 and all(key in IS_POSITIVE for key in keys):
        code_of = {key: int(IS_POSITIVE[key]) for key in keys}  # one file's true is the other's 1
    codes, other_codes = labels.recoded(code_of), other.recoded(code_of)
    return (codes != other_codes) & (np.minimum(codes, other_codes) >= 0)


def as_one_reading(selection: Selection, query: Query) -> Selection:
    """A model whose predictions merely repeat on every reader's row has no readers."""

    def cells(rows: Rows) -> list[pa.ChunkedArray]:
        return [rows.table.columns[name].take(rows.positions) for name in query.prediction_columns]

    if not query.settings.reader or len(selection.runs) < 2:
        return selection
    first, *others = selection.runs.values()
    repeats = all(cells(rows) == cells(first) for rows in others)
    return replace(selection, runs={}, lacks_a_run=None) if repeats else selection


def require_complete_runs(runs: Sequence[tuple[Model, Sequence[str]]]) -> None:
    _require_no_hole({model.name: names for model, names in runs if not model.reader})
    _require_whole_panels({model.name: names for model, names in runs if model.reader and len(names) > 1})


def _require_whole_panels(readers_by_model: Mapping[str, Sequence[str]]) -> None:
    """Two models have the same readers, or none in common. The test knows nothing in between."""
    for (model, readers), (other, panel) in permutations(readers_by_model.items(), 2):
        absent = [name for name in panel if label_key(name) not in map(label_key, readers)]
        if 0 < len(absent) < len(panel):
            raise InputError(
                f"model {quoted(model)}: the reader {listed(absent)} is missing, although {quoted(other)} has that "
                "one. Add the readings, or list the readers that all models have in `where`."
            )


def _require_no_hole(runs_by_model: Mapping[str, Sequence[str]]) -> None:
    """Three seeds beside five is a choice. Seeds 1, 2, 4 and 5 beside 1 to 5 are a lost run, perhaps a bad one."""
    everywhere = sorted({name for names in runs_by_model.values() for name in names}, key=natural_order)
    if not any(len(names) == len(everywhere) for names in runs_by_model.values()):
        return
    for model, names in runs_by_model.items():
        spanned = everywhere[everywhere.index(names[0]) : everywhere.index(names[-1])] if names else []
        absent = [name for name in spanned if name not in names]
        if absent:
            raise InputError(
                f"model {quoted(model)}: the run {listed(absent)} is missing, although another model has it. Add its "
                "predictions, or list the runs that all models have in `where`."
            )
