"""The ways in which a file holds resampled or repeated predictions. Each is a function, listed in `REPEAT_CASES`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, File, names_of
from reportlib.starter.settings import Setting

SAME_CASE = "rows with one id are the same case"
SMALLEST_RUN = 0.8  # of the largest. Runs cover the same cases, but only a sample of the rows is seen


class Repeats(NamedTuple):
    """How a file's predictions were resampled."""

    columns: Sequence[Column]  # those that describe it, and so are neither truth nor prediction
    settings: list[Setting]


def _caret(file: File) -> Repeats | None:
    """`train()$pred`: `rowIndex`, and `Resample` such as Fold01.Rep1, Fold01 or Resample01."""
    case, resample = file.column("rowIndex"), file.column("Resample")
    if not case or not resample:
        return None
    if _all_like(resample, r"Fold\d+\.Rep\d+"):
        return Repeats([case, resample], _repeated_folds(case, run=resample, fold=resample))
    return Repeats([case, resample], _one_round(case, resample))


def _tidymodels(file: File) -> Repeats | None:
    """`collect_predictions()`: `.row`, and `id` such as Fold01 or Bootstrap01, or Repeat1 with the fold in `id2`."""
    case, resample, fold = file.column(".row"), file.column("id"), file.column("id2")
    if not case or not resample:
        return None
    columns = [case, resample]
    if fold and _all_like(resample, r"Repeat\d+"):
        columns.append(fold)
        settings = _repeated_folds(case, run=resample, fold=fold)
    else:
        settings = _one_round(case, resample)
    candidate = file.column(".config")
    if candidate and len(candidate.spellings) > 1:
        columns.append(candidate)
        comment = f"the tuning candidate to audit, such as {candidate.spellings[0]}"
        settings.append(Setting("where", {candidate.name: None}, comment))
    return Repeats(columns, settings)


def _repeated_folds(case: Column, run: Column, fold: Column) -> list[Setting]:
    return [
        Setting("id", case.name, SAME_CASE),
        Setting("run", run.name, "each repeat predicts every case once"),
        Setting("fold", fold.name),
    ]


def _one_round(case: Column, resample: Column) -> list[Setting]:
    if _all_like(resample, r"Fold\d+"):
        return [Setting("id", case.name), Setting("fold", resample.name)]
    if case.is_unique:
        return [Setting("id", case.name)]
    # Bootstraps and random splits each hold out other cases, so they are no runs.
    return [
        Setting("id", [case.name, resample.name]),
        Setting("cluster", case.name, "a case is held out in several resamples, and n counts each time"),
    ]


def _all_like(column: Column, pattern: str) -> bool:
    return bool(column.spellings) and all(re.fullmatch(pattern, spelling) for spelling in column.spellings)


def _column_of_runs(file: File) -> Repeats | None:
    """`seed`, `run` or `repeat`, where each of its values holds the same cases, or at least as many."""
    for run in file.columns:
        if not run.is_called(vocabulary.RUN) or len(run.classes) < 2:
            continue
        cases = _case_columns(file, run)
        meaning = Setting("run", run.name, "its values are repeated predictions of the same cases")
        if len(cases) == 1:
            return Repeats([cases[0], run], [Setting("id", cases[0].name, SAME_CASE), meaning])
        sizes = np.bincount(run.codes)
        if cases or sizes.min() >= SMALLEST_RUN * sizes.max():
            choices = names_of(cases or (column for column in file.columns if not column.is_fractional))
            comment = f"the column or [columns] that name a case, of {choices}; if no case repeats, remove this and run"
            return Repeats([run], [Setting("id", None, comment), meaning])
    return None


def _case_columns(file: File, run: Column) -> list[Column]:
    """The columns whose values repeat, but never within one run of one data set. Those called an id come alone."""
    within = [run, *(column for column in file.columns if column.is_split)]
    repeating = [column for column in file.columns if not column.is_fractional and not column.is_unique]
    cases = [column for column in repeating if column not in within and _tell_rows_apart([column, *within])]
    named = [column for column in cases if column.says(vocabulary.ID | vocabulary.CLUSTER)]
    return named or [column for column in cases if not column.says(vocabulary.SCORE)]


def _tell_rows_apart(columns: Sequence[Column]) -> bool:
    rows = np.column_stack([column.codes for column in columns])
    return len(np.unique(rows, axis=0)) == len(rows)


# The first case that fits wins.
REPEAT_CASES: tuple[Callable[[File], Repeats | None], ...] = (_caret, _tidymodels, _column_of_runs)


def repeats_in(file: File) -> Repeats:
    """How the file's predictions were resampled; with no columns and no settings if they were not."""
    for case in REPEAT_CASES:
        repeats = case(file)
        if repeats:
            return repeats
    return Repeats([], [])
