"""What the files hold, taken together: the truth, the ids that join them, and the models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.data.names import normalised
from reportlib.starter import vocabulary
from reportlib.starter.columns import SampledColumn, names_of, words_of
from reportlib.starter.files import File
from reportlib.starter.indicators import WideTruth, multi_label_models, wide_truth
from reportlib.starter.layouts import FoundModel, models_in
from reportlib.starter.repeats import RowStructure, repeats_in
from reportlib.starter.settings import Setting
from reportlib.starter.stacks import is_one_sequence, unstack
from reportlib.starter.tallies import count_in
from reportlib.starter.tools import tool_of
from reportlib.starter.truth import Roles, positive_class


@dataclass(frozen=True)
class Survey:
    """The findings from which each setting is guessed."""

    files: Sequence[File]
    main_file: File  # the one with the truth
    truth: SampledColumn | None
    other_truths: list[SampledColumn]  # the other columns that could be it
    positive: str | None  # the class's key
    ids: dict[File, str]  # empty, unless every file has one
    models: list[tuple[File, FoundModel]]
    repeats: list[Setting]  # empty, unless every file was resampled in the same way
    counts: list[Setting]  # empty, unless a row may stand for many cases
    wide_truth: WideTruth | None
    undecided: dict[str, str]  # the columns in which the user must choose a model, each with a value for example
    ignores_rows: bool  # whether the truth marks some rows as not to be counted
    is_in_one_order: bool  # whether every file has the same cases in the same order, as far as the truth shows

    @property
    def is_multi_label(self) -> bool:
        """Whether a case can have several labels."""
        return self.wide_truth is not None and self.wide_truth.key == "labels"

    @property
    def columns(self) -> list[SampledColumn]:
        """The columns of all the files."""
        return [column for file in self.files for column in file.columns]

    def unused(self, columns: Iterable[SampledColumn]) -> list[SampledColumn]:
        """Those of the columns that are neither the truth nor a model's."""
        used = {column.name for _, model in self.models for column in model.columns}
        settings = [setting for _, model in self.models for setting in model.settings]
        used.update(setting.value for setting in settings if isinstance(setting.value, str))
        used.update(column.name for column in (self.wide_truth.stored if self.wide_truth else ()))
        used.update(name for file in self.files for name in tool_of(file).unused)
        truth = normalised(self.truth.name) if self.truth else None
        return [column for column in columns if normalised(column.name) != truth and column.name not in used]


def survey_files(files: Sequence[File]) -> Survey:
    """Find the part that each file and column plays."""
    without_ignored = list(map(_without_ignored_rows, files))
    unstacked = [unstack(file) for file, _ in without_ignored]
    files = [part for found in unstacked for part in found.parts]
    tallies = list(map(count_in, files))
    files, counts = _set_aside(files, tallies)
    if not counts and any(tally.settings for tally in tallies):
        found = names_of(column for tally in tallies for column in tally.columns)
        counts = [Setting("count", None, f"not every file has {found}: move this to the models whose rows it counts")]
    files, repeats = _set_aside(files, map(repeats_in, files))

    wide = wide_truth(files)
    all_roles = [Roles(file.without(wide.stored) if wide else file) for file in files]
    main = all_roles[files.index(wide.file)] if wide else max(all_roles, key=_claim_to_truth)
    truth = wide.column if wide else main.truth
    positive = positive_class(truth, [score for roles in all_roles for score in roles.scores]) if truth else None
    files = [roles.file for roles in all_roles]
    models: list[tuple[File, FoundModel]] = []
    for roles in all_roles:
        if wide and wide.key == "labels":
            in_file = list(multi_label_models(roles.file, wide))
        else:
            in_file = models_in(roles, truth, positive, is_submission=_is_submission(roles, main))
        models += [(roles.file, model) for model in in_file]
    return Survey(
        files=files,
        main_file=main.file,
        truth=truth,
        other_truths=[] if wide else [column for column in main.categorical if column is not truth],
        positive=positive,
        ids={} if repeats else _shared_ids(files) or _named_ids(files),
        models=models,
        repeats=repeats,
        counts=counts,
        wide_truth=wide,
        undecided={name: example for found in unstacked for name, example in found.undecided.items()},
        is_in_one_order=is_one_sequence([file.column(truth.name) if truth else None for file in files]),
        ignores_rows=truth is not None and any(name == truth.name for _, name in without_ignored),
    )


def _set_aside(files: Sequence[File], each_file: Iterable[RowStructure]) -> tuple[list[File], list[Setting]]:
    """The files without the columns that describe their rows, and the settings for those, if all files agree."""
    designs = list(each_file)
    if any(design.settings != designs[0].settings for design in designs):
        return list(files), []
    return [file.without(design.columns) for file, design in zip(files, designs, strict=True)], designs[0].settings


def _without_ignored_rows(file: File) -> tuple[File, str | None]:
    """The rows that count, and the column that marks the others. It would have one class too many with them."""
    for column in file.columns:
        others = column.classes.keys() - {vocabulary.IGNORED_LABEL}
        if column.labels and 0 < len(others) < len(column.classes) and all(map(str.isdigit, others)):
            rest = file.take(np.flatnonzero(~column.labels.among([vocabulary.IGNORED_LABEL])))
            truth = Roles(rest).truth
            if truth and truth.name == column.name:
                return rest, column.name
    return file, None


def _claim_to_truth(roles: Roles) -> tuple[bool, bool, bool, bool]:
    """Best is a column that is called the truth, then any truth, then a file called so, then one with no scores."""
    is_declared = roles.truth is not None and roles.truth.says(vocabulary.TRUTH)
    return is_declared, roles.truth is not None, _is_answer_key(roles), not roles.scores


def _is_answer_key(roles: Roles) -> bool:
    return bool(roles.tool.holds_truth) or not vocabulary.TRUTH.isdisjoint(words_of(roles.file.stem))


def _is_submission(roles: Roles, main: Roles) -> bool:
    """Whether a column that has the truth's name holds predictions here."""
    return roles is not main and (roles.tool.holds_truth is False or (_is_answer_key(main) and not roles.scores))


def _shared_ids(files: Sequence[File]) -> dict[File, str]:
    """The one unique column that all the files have, however each spells its name."""
    unique = {file: _unique_columns(file) for file in files}
    first = unique[files[0]]
    shared = [name for name in first if all(name in columns for columns in unique.values())]
    likeliest = [name for name in shared if first[name].says(vocabulary.ID)] or shared
    if len(likeliest) != 1:
        return {}
    return {file: columns[likeliest[0]].name for file, columns in unique.items()}


def _named_ids(files: Sequence[File]) -> dict[File, str]:
    """Each file's one unique column with `id` in its name. A row number or an index would pair files by position."""
    ids = {}
    for file in files:
        names = [column.name for column in _unique_columns(file).values() if column.says({"id"})]
        if len(names) != 1:
            return {}
        ids[file] = names[0]
    return ids


def _unique_columns(file: File) -> dict[str, SampledColumn]:
    return {"".join(column.words): column for column in file.columns if column.is_unique}
