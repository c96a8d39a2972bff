"""How several files go together: as models of the same cases, as cohorts, or as one model's runs or folds."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from reportlib.config.patterns import RUN, WILDCARD, matching_files
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column
from reportlib.starter.datasets import stage_of
from reportlib.starter.evidence import NEARLY_ALL, agreement, are_one_sequence
from reportlib.starter.files import File
from reportlib.starter.interview import Interview
from reportlib.starter.settings import Choice, Keys, Question
from reportlib.starter.truth import Truth

RUN_NUMBER = re.compile(rf"(?i)((?<![a-z])(?:{'|'.join(sorted(vocabulary.RUN))})[ _=-]?)\d+")
FOLD_NUMBER = re.compile(r"(?i)(fold[ _=-]?)\d+")
FIRST_NUMBER = re.compile(r"(?<!\d)0?[01](?!\d)")
SERIES = re.compile(rf"[ _-]?[A-Za-z]*[ _=-]?{WILDCARD.pattern}")  # such as `_seed{run}`


def shared_ids(file: File, other: File) -> list[tuple[Column, Column]]:
    """The pairs of columns on which two files could be joined, with those called an id first."""
    by_name = {"".join(column.words): column for column in other.columns}
    their_ids = [column for column in other.columns if column.is_id]
    pairs = []
    for own in file.columns:
        theirs = by_name.get("".join(own.words))
        if not theirs and own.is_id and len(their_ids) == 1 and _overlap(own, their_ids[0]):
            theirs = their_ids[0]
        if theirs and not own.is_fractional and not own.says(vocabulary.OUTPUT) and own.distinct == own.table.length:
            pairs.append((own, theirs))
    return sorted(pairs, key=lambda pair: (not pair[0].is_id, pair[0].name != pair[1].name))


def _overlap(first: Column, second: Column) -> bool:
    return bool(pc.any(pc.is_in(first.text, second.text)).as_py())


def truth_of(file: File, truth: Truth) -> Column:
    """The truth of a file's rows, if they can be lined up with it; else blanks. It serves only as evidence."""
    own, real = truth.in_file(file), truth.column
    if truth.is_in(file) or not real.classes or (own.classes and truth.file.has_outputs):
        return own
    for ours, theirs in shared_ids(truth.file, file)[:1]:
        return real.holding(real.cells.take(pc.index_in(theirs.text, ours.text)))
    return real if real.table.length == file.table.length else file.columns[0].emptied


def _may_share_cases(first: File, second: File, truth: Truth) -> bool:
    """Whether most rows of one have a row in the other, with the same id or place and the same truth."""
    real, theirs = truth.in_file(first), truth.in_file(second)
    for own_id, their_id in shared_ids(first, second)[:1]:
        places = pc.index_in(their_id.text, own_id.text)
        if places.null_count > len(places) / 2:
            return False
        real = real.holding(real.cells.take(places))
    if real.table.length != theirs.table.length:
        return False
    return not (real.classes and theirs.classes and truth.is_in(second)) or agreement(theirs, real).share >= NEARLY_ALL


def have_the_same_cases(first: File, second: File, truth: Truth) -> bool:
    """Two cohorts may be numbered alike and sorted by class, so it takes named cases or shuffled truths."""
    has_names = any(not own.is_numeric for own, _ in shared_ids(first, second)[:1])
    return _may_share_cases(first, second, truth) and (has_names or are_one_sequence(truth.in_file(first).codes))


def as_series(files: Sequence[File], truth: Truth, folder: Path) -> list[File]:
    """Files such as seed1.csv and seed2.csv as the first of them under a pattern, unless that fits other files too."""
    by_pattern: dict[str, list[File]] = {}
    for file in files:
        by_pattern.setdefault(FOLD_NUMBER.sub(r"\1{fold}", RUN_NUMBER.sub(r"\1{run}", file.path)), []).append(file)
    merged = []
    for pattern, (first, *others) in by_pattern.items():
        if others and RUN not in pattern and have_the_same_cases(first, others[0], truth):
            pattern = pattern.replace("{fold}", RUN)  # each fold's model has predicted one test set
        is_series = others and _fits_only(pattern, [first, *others], folder)
        lacks_id = RUN in pattern and not shared_ids(first, first)
        merged += [replace(first, path=pattern)] if is_series and not lacks_id else [first, *others]
    return merged


def _fits_only(pattern: str, files: Sequence[File], folder: Path) -> bool:
    # The config's folder may not exist yet, and `..` cannot be followed out of it until it does.
    matched = {match.name for match in matching_files(pattern, lambda name: (folder / name).resolve())}
    return matched == {file.path for file in files}


def _as_folds(files: Sequence[File], folder: Path) -> str | None:
    """A pattern for files that differ only in a number that counts from 0 or 1."""
    first = min(file.path for file in files)
    patterns = [f"{first[: one.start()]}{{fold}}{first[one.end() :]}" for one in FIRST_NUMBER.finditer(first)]
    return next((pattern for pattern in patterns if _fits_only(pattern, files, folder)), None)


def names_of(files: Sequence[File]) -> dict[File, str]:
    """A name for each file, from its own and its folders', without the parts that all of them share."""
    parts = {file: [*Path(SERIES.sub("", file.path)).parent.parts, SERIES.sub("", file.stem)] for file in files}
    shared = {"..", *set.intersection(*map(set, parts.values()))} if files else set()
    names = {file: " ".join(part for part in own if part and part not in shared) for file, own in parts.items()}
    if all(names.values()) and len(set(names.values())) == len(files):
        return names
    return {file: file.path for file in files}


def as_datasets(
    main: File, others: list[File], truth: Truth, folder: Path, interview: Interview
) -> tuple[Keys, list[File]]:
    """`datasets`, if the files with the truth's columns are cohorts; and the files that are left to hold models."""
    alike = list(filter(truth.is_in, others))
    if all(have_the_same_cases(main, file, truth) for file in alike):
        return {}, others
    names = names_of([main, *alike])
    entries = [{"name": names[file], "file": file.path} for file in sorted(names, key=lambda f: stage_of(names[f]))]
    if len(set(map(stage_of, names.values())) - {len(vocabulary.STAGES)}) == len(names):  # as train.csv and test.csv
        return {"datasets": entries}, [file for file in others if file not in alike]
    choices = [Choice(entries, "the same models on other cases", "data set"), Choice(None, "each has its own", "model")]
    folds = _as_folds([main, *alike], folder) if len(alike) > 1 else None
    if folds:
        choices.append(Choice([], "a part of one cross-validation", "fold"))
    choice, value = interview.fork("file", Question("These files have the same columns. What is each?", choices))
    keys: Keys = {"datasets": value} if value else {}
    if choice.label == "fold":
        keys["file"] = folds
    return keys, [file for file in others if choice.label == "model" or file not in alike]


def checked_and_traffic(main: File, others: Sequence[File], truth: Truth) -> Choice | None:
    """`datasets`, in place of `file`, where each model's file has every case of the truth's file, and more."""
    if not others or main.has_outputs or any(map(truth.is_in, others)):
        return None
    if not all(file.table.length > main.table.length and _has_every_case(file, main) for file in others):
        return None
    entries = [{"name": "Checked", "file": main.path}, {"name": "Traffic", "labelled": "false"}]
    return Choice(entries, "to report on all the cases too, as Traffic", "yes")


def _has_every_case(file: File, of: File) -> bool:
    return any(pc.all(pc.is_in(ours.text, theirs.text)).as_py() for ours, theirs in shared_ids(of, file)[:1])


def lining_up(main: File, others: Sequence[File], truth: Truth, is_stacked: bool, has_counts: bool) -> Keys:
    """`id` or `paired`, to match the rows of several files, runs or models."""
    if has_counts or not all(_may_share_cases(main, file, truth) for file in filter(truth.is_in, others)):
        return {"paired": "false"}
    ids = [] if is_stacked else _ids_in_all(main, others)
    named = [column for column in ids if column.says(vocabulary.ID)] or [column for column in ids if column.is_id]
    if len(named) == 1:
        return {"id": named[0].name}
    if ids:
        choices = [Choice(column.name, f"{column.distinct:,} values, all different") for column in ids]
        return {"id": Question("Which column says that two rows are the same case?", choices)}
    return {"paired": _whether_paired(main, others, truth)}


def _ids_in_all(main: File, others: Sequence[File]) -> list[Column]:
    joinable = [{own for own, _ in shared_ids(main, other)} for other in others]
    return [own for own, _ in shared_ids(main, main) if all(own in found for found in joinable)]


def _whether_paired(main: File, others: Sequence[File], truth: Truth) -> Question:
    choices = []
    if all(file.table.length == main.table.length for file in others):
        choices.append(Choice("true", "row 1 goes with row 1", "yes"))
    if not choices or (main.has_outputs and all(truth.in_file(file).classes for file in others)):
        choices.append(Choice("false", "they are other cases, and are compared unpaired", "no"))
    return Question("There is no id. Are the same cases in the same order each time?", choices)
