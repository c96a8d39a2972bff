"""Repeated predictions of the same cases: which run each row belongs to."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reportlib import limits
from reportlib.data.columns import Column
from reportlib.errors import InputError, listed, quoted
from reportlib.numerals import natural_order
from reportlib.stats.arrays import Ints, split_by

FOLD_OF_A_REPEAT = re.compile(r"fold\d+\.(rep\d+)", re.IGNORECASE)  # caret has no column for the repeat alone


def rows_by_run(column: Column) -> dict[str, Ints]:
    """Each run's rows in the file, in the order of the runs' names."""
    labels = column.labels
    column.refuse(labels.codes < 0, "the run is missing ({}). Fill it in, or remove the row.")
    run_of_label = labels.present()
    repeats = {key: FOLD_OF_A_REPEAT.fullmatch(name) for key, name in run_of_label.items()}
    if all(repeats.values()):
        run_of_label = {key: match[1] for key, match in repeats.items() if match}
    names = sorted(set(run_of_label.values()), key=natural_order)
    limits.enforce(len(names), limits.RUNS, column.place, "runs", "Is this the column with the seed or the repeat?")
    code_of = {name: code for code, name in enumerate(names)}
    codes = labels.recoded({key: code_of[name] for key, name in run_of_label.items()})
    positions = column.rows.pick(np.arange(column.rows.table.length))
    return {name: positions[rows] for name, rows in zip(names, split_by(codes, len(names)), strict=False)}


def require_the_same_runs(model: str, runs_by_dataset: Mapping[str | None, Sequence[str]]) -> None:
    """A run is one fitted model, which must be there on every data set."""
    everywhere = list(dict.fromkeys(name for names in runs_by_dataset.values() for name in names))
    for dataset, names in runs_by_dataset.items():
        absent = [name for name in everywhere if name not in names]
        if absent:
            raise InputError(
                f"model {quoted(model)}: the data set {quoted(dataset)} lacks the run {listed(absent)}, which another "
                "has. Add its predictions, or leave that run out with `where`."
            )


def require_no_hole(runs_by_model: Mapping[str, Sequence[str]]) -> None:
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
