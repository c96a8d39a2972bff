"""A survey as settings. Where a wrong guess would change a number and nothing settles it, a blank is left."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from reportlib.data.names import normalised
from reportlib.starter.cohorts import dataset_settings
from reportlib.starter.columns import File, names_of
from reportlib.starter.periods import time_settings
from reportlib.starter.settings import Entries, Setting
from reportlib.starter.suggestions import suggest
from reportlib.starter.survey import Survey, survey_files

POSITIVE_MEANS = "the class that high scores point to"


def guess(files: Sequence[File]) -> list[Setting]:
    """The settings of a config for these files."""
    survey = survey_files(files)
    return [setting for topic in TOPICS for setting in topic(survey)]


def _file(survey: Survey) -> Iterator[Setting]:
    yield Setting("file", survey.main_file.path)


def _truth(survey: Survey) -> Iterator[Setting]:
    others = names_of(survey.other_truths)
    if not survey.truth:
        comment = f"the column with the real class, not a model's label: {others or 'none was found'}"
        yield Setting("truth", None, comment)
    elif others:
        yield Setting("truth", survey.truth.name, f"the real class; or {others}")
    else:
        yield Setting("truth", survey.truth.name, "the real class")


def _positive(survey: Survey) -> Iterator[Setting]:
    if not survey.truth:
        comment = f"{POSITIVE_MEANS}: needed unless the classes are 0/1, no/yes or false/true"
        yield Setting("positive", "NAME", comment, suggested=True)
    elif len(survey.truth.classes) == 2:
        classes = survey.truth.classes
        name = classes[survey.positive] if survey.positive else None
        yield Setting("positive", name, f"{POSITIVE_MEANS}: {' or '.join(classes.values())}")


def _id(survey: Survey) -> Iterator[Setting]:
    if len(survey.files) == 1 or survey.repeats:
        return
    if survey.ids:
        yield Setting("id", survey.ids[survey.main_file], "the files are joined on this")
        return
    choices = names_of(column for column in survey.main_file.columns if not column.is_fractional)
    by_position = "for rows in the same order, write `paired: true` instead"
    yield Setting("id", None, f"the column or [columns] to join on, of {choices}; {by_position}")


def _repeats(survey: Survey) -> Iterator[Setting]:
    yield from survey.repeats


def _datasets(survey: Survey) -> Iterator[Setting]:
    yield from dataset_settings(survey.unused(survey.columns))


def _time(survey: Survey) -> Iterator[Setting]:
    yield from time_settings(survey.unused(survey.main_file.columns))


def _one_class_against_the_rest(survey: Survey) -> Iterator[Setting]:
    has_single_score = any(setting.key == "score" for setting in survey.model_settings)
    if survey.truth and len(survey.truth.classes) > 2 and has_single_score:
        yield Setting("positive", None, f"{POSITIVE_MEANS}: one of {', '.join(survey.truth.classes.values())}")
        yield Setting("negative", "rest", "or a list of classes")


def _models(survey: Survey) -> Iterator[Setting]:
    entries = []
    for name, (file, model) in zip(_model_names(survey), survey.models, strict=True):
        entries.append([Setting("name", name), *_where_to_find(file, survey), *model.settings])
    if not entries:
        entries.append([Setting("name", "Model"), Setting("score", None, f"one of {names_of(survey.columns)}")])
    yield Setting("models", Entries(entries))


def _model_names(survey: Survey) -> list[str]:
    """A name of its own for each model. Where models come one to a file, the file's name says more."""
    models_per_file = Counter(file for file, _ in survey.models)
    names: list[str] = []
    for file, model in survey.models:
        has_file_to_itself = models_per_file[file] == 1 and len(models_per_file) > 1
        name = file.stem if has_file_to_itself or not model.name else model.name
        choices = (name, f"{file.stem} {name}", file.path, f"{name} {len(names) + 1}")
        names.append(next(choice for choice in choices if choice not in names))
    return names


def _where_to_find(file: File, survey: Survey) -> Iterator[Setting]:
    """A model's `file` and `id`, where they differ from those at the top."""
    if file is not survey.main_file:
        yield Setting("file", file.path)
    if survey.ids and normalised(survey.ids[file]) != normalised(survey.ids[survey.main_file]):
        yield Setting("id", survey.ids[file])


# In the order in which they are written. A topic that does not apply yields nothing.
TOPICS: tuple[Callable[[Survey], Iterator[Setting]], ...] = (
    _file,
    _truth,
    _positive,
    _id,
    _repeats,
    _datasets,
    _time,
    _one_class_against_the_rest,
    _models,
    suggest,
)
