"""What the files hold, taken together: the truth, the ids that join them, and the models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportlib.data.names import normalised
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, File
from reportlib.starter.layouts import FoundModel, models_in
from reportlib.starter.repeats import repeats_in
from reportlib.starter.settings import Setting
from reportlib.starter.truth import Roles, positive_class


@dataclass(frozen=True)
class Survey:
    """The findings from which each setting is guessed."""

    files: Sequence[File]
    main_file: File  # the one with the truth
    truth: Column | None
    other_truths: list[Column]  # the other columns that could be it
    positive: str | None  # the class's key
    ids: dict[File, str]  # empty, unless every file has one
    models: list[tuple[File, FoundModel]]
    repeats: list[Setting]  # empty, unless every file was resampled in the same way

    @property
    def columns(self) -> list[Column]:
        """The columns of all the files."""
        return [column for file in self.files for column in file.columns]

    @property
    def model_settings(self) -> list[Setting]:
        """The settings of all the models."""
        return [setting for _, model in self.models for setting in model.settings]

    def unused(self, columns: Iterable[Column]) -> list[Column]:
        """Those of the columns that are neither the truth nor a model's."""
        used = {setting.value for setting in self.model_settings if isinstance(setting.value, str)}
        truth = normalised(self.truth.name) if self.truth else None
        return [column for column in columns if normalised(column.name) != truth and column.name not in used]


def survey_files(files: Sequence[File]) -> Survey:
    """Find the part that each file and column plays."""
    repeats = [repeats_in(file) for file in files]
    are_alike = all(found.settings == repeats[0].settings for found in repeats)
    repeated = repeats[0].settings if are_alike else []
    if repeated:
        files = [file.without(found.columns) for file, found in zip(files, repeats, strict=True)]
    all_roles = [Roles(file) for file in files]
    main = max(all_roles, key=_claim_to_truth)
    truth = main.truth
    scores = [score for roles in all_roles for score in roles.scores]
    positive = positive_class(truth, scores) if truth else None
    return Survey(
        files=files,
        main_file=main.file,
        truth=truth,
        other_truths=[column for column in main.categorical if column is not truth],
        positive=positive,
        ids={} if repeated else _shared_ids(files) or _named_ids(files),
        models=[(roles.file, model) for roles in all_roles for model in models_in(roles, truth, positive)],
        repeats=repeated,
    )


def _claim_to_truth(roles: Roles) -> tuple[bool, bool, bool]:
    """Best is a column that is called the truth, then any truth, then a file with no scores."""
    is_declared = roles.truth is not None and roles.truth.says(vocabulary.TRUTH)
    return is_declared, roles.truth is not None, not roles.scores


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


def _unique_columns(file: File) -> dict[str, Column]:
    return {"".join(column.words): column for column in file.columns if column.is_unique}
