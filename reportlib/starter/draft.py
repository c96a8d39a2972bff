"""The settings for some files, in the order in which they are asked: the truth, the rows, the models, the details."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportlib.config.patterns import RUN
from reportlib.data.names import PLACEHOLDER, label_key, normalised
from reportlib.numerals import parse_number
from reportlib.starter import classes, joins, vocabulary
from reportlib.starter.entries import Model
from reportlib.starter.files import File
from reportlib.starter.interview import Interview
from reportlib.starter.models import Chosen, candidates_in, choose, with_more
from reportlib.starter.outputs import Naming
from reportlib.starter.rows import MOST_PARTS, SET_AGAINST_THE_FIRST, Rows
from reportlib.starter.settings import (
    MOST_SHOWN,
    Choice,
    Entries,
    Question,
    Section,
    Setting,
    Value,
    as_mapping,
    blanks,
)
from reportlib.starter.truth import Truth, find_truth

Entry = list[Setting]
NO_MODEL = [Setting("name", "Model"), Setting("score", Question("No column looks like a model's. Which is one?", []))]


class Layout:
    """Files with the same columns. What the rows are, and which columns are models, is found from the first."""

    def __init__(self, files: list[File], truth: Truth, interview: Interview, is_alone: bool) -> None:
        self.files, self.truth = files, truth
        first = files[0]
        spare = truth.spare_in(first)
        outputs = [output for model in candidates_in(first, spare, truth) for output in model.outputs]
        named = {column for output in outputs if output.naming >= Naming.SCORE for column in output.columns}
        plain = [column for column in spare if column not in named]
        self.rows = Rows(first, joins.truth_of(first, truth), plain, interview)
        part = first.where(self.rows.models[0])
        spare = part.present(*(column.name for column in spare if column not in self.rows.explained))
        may_be_none = not is_alone and truth.is_in(first)
        self.chosen = choose(candidates_in(part, spare, truth), interview, may_be_none)


def draft(files: Sequence[File], folder: Path, interview: Interview, matrices: Sequence[Entry]) -> list[Setting]:
    truth = find_truth(files, interview)
    groups = _with_the_same_columns(joins.as_series(files, truth, folder), truth)
    layouts = [Layout(alike, truth, interview, is_alone=len(groups) == 1) for alike in groups]
    main = layouts[0]
    datasets = _files_as_datasets(main, interview)
    row_keys = [*datasets, *main.rows.settings, *_lining_up(layouts, bool(datasets), interview)]
    if "datasets" not in as_mapping(row_keys):  # a model cannot have its own
        row_keys += [setting for layout in layouts for setting in layout.rows.settings if setting.key == "datasets"][:1]
    models, offers = _models(layouts, row_keys, datasets, interview)

    class_keys = classes.settings(truth, models, interview)
    conditions = [*main.rows.conditions, *classes.rows_to_leave_out(truth, models, interview)]
    top = [Setting("file", truth.file_question or main.files[0].path), *truth.settings, *class_keys, *row_keys]
    if conditions:
        top.append(Setting("where", Section(conditions)))

    likeliest = as_mapping(class_keys).get("positive")
    positive = label_key(likeliest) if isinstance(likeliest, str) else None
    shared, entries = _entries(models, positive, interview)
    replaced = as_mapping(shared)
    top = [setting for setting in top if setting.key not in replaced] + shared
    top += interview.settle(list(_tune_on(top, entries)))
    comments = [Choice(_whole_entry(model, positive, shared), model.choice.evidence) for model in offers]
    return [*top, Setting("models", Entries([*entries, *matrices] or [NO_MODEL], comments)), *_offered_keys(main, top)]


def _with_the_same_columns(files: Sequence[File], truth: Truth) -> list[list[File]]:
    """The truth's come first. A file that holds nothing else stands alone, even if answers have the same columns."""
    groups: dict[File | frozenset[str], list[File]] = {}
    for file in sorted(files, key=lambda file: not truth.is_in(file)):
        is_key = truth.is_in(file) and not file.has_outputs
        columns = frozenset(normalised(column.name) for column in file.columns)
        groups.setdefault(file if is_key else columns, []).append(file)
    return list(groups.values())


def _files_as_datasets(main: Layout, interview: Interview) -> list[Setting]:
    """`datasets`, if the files with the truth's columns are cohorts, or while that is open."""
    first, *alike = main.files
    has_the_same_cases = all(joins.have_the_same_cases(first, file, main.truth) for file in alike)
    if has_the_same_cases or "datasets" in as_mapping(main.rows.settings):
        return []
    entries = joins.as_datasets(main.files)
    if not joins.are_called_datasets(main.files):
        cohorts = Choice(list(map(as_mapping, entries)), "the same models on other cases", "data sets")
        models = Choice(None, "each has models of its own, to be listed under `models`", "models")
        answer = interview.ask(
            "datasets", Question("These files have the same columns. What are they?", [cohorts, models])
        )
        if answer.is_open or not answer.settings:
            return answer.settings
    return [Setting("datasets", Entries(entries), SET_AGAINST_THE_FIRST)]


def _lining_up(layouts: Sequence[Layout], are_datasets: bool, interview: Interview) -> list[Setting]:
    """`id` or `paired`, where the rows of several files, runs or models must be matched."""
    main, *others = layouts
    first, truth, row_keys = main.files[0], main.truth, as_mapping(main.rows.settings)
    joined = [file for layout in (others if are_datasets else layouts) for file in layout.files if file is not first]
    is_stacked = len(main.rows.models) > 1
    if "id" in row_keys or not (joined or RUN in first.path or is_stacked):
        return []
    if "count" in row_keys:  # so no case is known
        return [Setting("paired", "false")]
    ids = [] if is_stacked else joins.ids_in_all(first, joined)  # stacked models would repeat an id
    has_own_truths = truth.file.has_outputs and all(truth.in_file(file).classes for file in joined)
    return interview.settle([joins.id_or_position(ids, has_own_truths)])


def _models(
    layouts: Sequence[Layout], top: Sequence[Setting], datasets: Sequence[Setting], interview: Interview
) -> Chosen:
    """The models to audit and those to offer, each with its name and its place."""
    main = layouts[0]
    cohorts = main.files[1:] if datasets else []
    every = {file: layout for layout in layouts for file in layout.files if layout.chosen.models}
    layout_of = {file: layout for file, layout in every.items() if file not in cohorts}
    models: list[Model] = []
    perfect: list[Model] = []
    for chosen, model in _in_each_part(layout_of, main, top):
        (perfect if model.is_perfect and not chosen.is_perfect else models).append(model)
    models, offers = with_more(models, perfect, interview, "These equal the truth on every row. Are any models?")
    if any(blanks(datasets)):  # the other files may yet hold models
        paths = {file.path for file in cohorts}
        offers += [model for _, model in _in_each_part(every, main, top) if model.file.path in paths]
    for layout in layouts:
        place = list(_place_of(layout.files[0], layout.rows.models[0], layout, main, top))
        offers += [replace(model, name=_name_of(model), place=place) for model in layout.chosen.offers[:MOST_SHOWN]]
    return Chosen(models, offers)


def _in_each_part(layout_of: dict[File, Layout], main: Layout, top: Sequence[Setting]) -> Iterator[tuple[Model, Model]]:
    """Each chosen model, and the same in each part of each file, named by whichever of those tell it from the rest."""
    for file, file_name in joins.names_of(list(layout_of)).items():
        layout = layout_of[file]
        for where in layout.rows.models:
            part, place = file.where(where), list(_place_of(file, where, layout, main, top))
            words = [file_name] if len(layout_of) > 1 else []
            words += [value if parse_number(value) is None else f"{key} {value}" for key, value in where.items()]
            for chosen in layout.chosen.models:
                name = ", ".join([*words, _name_of(chosen)] if len(layout.chosen.models) > 1 else words)
                yield chosen, replace(chosen.in_file(part), name=name or "Model", place=place)


def _name_of(model: Model) -> str:
    return PLACEHOLDER.sub("", model.output.name).strip("_ .-") or model.output.name


def _place_of(
    file: File, where: dict[str, str], layout: Layout, main: Layout, top: Sequence[Setting]
) -> Iterator[Setting]:
    """A model's `file` and `where`, and what is said of its rows if that differs from the top."""
    conditions = [Setting(key, value) for key, value in where.items()]
    if file is not main.files[0]:
        yield Setting("file", layout.truth.file_question or file.path)
    if layout is not main:
        conditions += layout.rows.conditions
        keys, top_keys = as_mapping(layout.rows.settings), as_mapping(top)
        yield from (s for s in layout.rows.settings if s.key != "datasets" and keys.get(s.key) != top_keys.get(s.key))
        if "run" in top_keys and "run" not in keys:
            yield Setting("run", None)
        for ours, theirs in joins.shared_ids(main.files[0], file):
            if ours.name == top_keys.get("id") != theirs.name and "id" not in keys:
                yield Setting("id", theirs.name)
    if conditions:
        yield Setting("where", Section(conditions) if any(blanks(conditions)) else as_mapping(conditions))


def _whole_entry(model: Model, positive: str | None, shared: Sequence[Setting]) -> Value:
    """With the first choice for each question. It switches off what the other models share and it does not need."""
    unset = [Setting(setting.key, None) for setting in shared if setting.key != "positive"]
    entry = as_mapping([Setting("name", model.name), *model.place, *model.columns(), *unset, *model.details(positive)])
    entry.pop("keep_labels", None)  # which can stand only at the top
    return entry


def _entries(models: Sequence[Model], positive: str | None, interview: Interview) -> tuple[list[Setting], list[Entry]]:
    """The keys for the top, and each model's entry. What all of several models need is asked and written once."""
    details = [list(model.details(positive)) for model in models]
    shared = [setting for own in details for setting in own if setting.key == "keep_labels"][:1]
    if len(models) > 1:
        shared += [s for s in details[0] if s.key != "keep_labels" and all(s in own for own in details)]
    top = interview.settle(shared)
    entries = []
    for model, own in zip(models, details, strict=True):
        own = [_about(model, s) if len(models) > 1 else s for s in own if s not in shared and s.key != "keep_labels"]
        entries.append([Setting("name", model.name), *model.place, *model.columns(), *interview.settle(own)])
    return top, entries


def _about(model: Model, setting: Setting) -> Setting:
    """With a question that says which model it is about."""
    question = setting.value
    if not isinstance(question, Question):
        return setting
    return setting._replace(value=question._replace(text=f"{model.name}: {question.text}"))


def _tune_on(top: Sequence[Setting], entries: Sequence[Entry]) -> Iterator[Setting]:
    """A rule for a threshold is fitted on one of the data sets."""
    cuts = [as_mapping(settings).get("threshold") for settings in (top, *entries)]
    has_rule = any(cut and not (isinstance(cut, str) and parse_number(cut) is not None) for cut in cuts)
    if has_rule and (names := _dataset_names(as_mapping(top).get("datasets"))):
        choices = [Choice(name, "and held on the others") for name in names]
        choices.append(Choice(None, "the threshold is a number", "none"))
        yield Setting("tune_on", Question("On which data set is the threshold fitted?", choices))


def _dataset_names(datasets: Value) -> Sequence[Value]:
    if isinstance(datasets, Mapping):  # of a column to its values
        return [name for names in datasets.values() for name in names or ()]
    return [entry["name"] for entry in datasets or () if isinstance(entry, Mapping)]


def _offered_keys(main: Layout, top: Sequence[Setting]) -> Iterator[Setting]:
    """Keys that add to a report, and change none of its results."""
    used = {model.output.name for model in (*main.chosen.models, *main.chosen.offers)}
    spare = [column for column in main.rows.spare if column.name not in used and not column.is_id]
    folds = [column.name for column in spare if column.says(vocabulary.FOLD)]
    dates = [column.name for column in spare if column.says(vocabulary.DATE)]
    groups = [c.name for c in spare if 2 <= len(c.classes) <= MOST_PARTS and c.name not in folds + dates]
    if folds and "fold" not in as_mapping(top):
        yield Setting("fold", folds[0], "to show each fold", is_offer=True)
    if dates:
        yield Setting("time", {dates[0]: "month"}, "to follow the results over time", is_offer=True)
    if groups:
        yield Setting("groups", groups[:MOST_SHOWN], "to break the results down", is_offer=True)
