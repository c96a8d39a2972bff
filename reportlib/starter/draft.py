"""The settings for some files, in the order in which they are asked: the truth, the rows, the models, the details."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from reportlib.config.patterns import RUN
from reportlib.data.names import PLACEHOLDER, label_key, normalised, pair_holding
from reportlib.numerals import parse_number
from reportlib.starter import joins, vocabulary
from reportlib.starter.columns import Column
from reportlib.starter.entries import Model, class_in_name
from reportlib.starter.evidence import auc
from reportlib.starter.files import IGNORED_LABEL, File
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
    together = _files_together(layouts, truth, interview)
    datasets = next((setting for setting in together if setting.key == "datasets"), None)
    top = [*together, *main.rows.settings]
    if "datasets" not in as_mapping(top):  # a model cannot have its own
        top += [setting for layout in layouts for setting in layout.rows.settings if setting.key == "datasets"][:1]
    models, offers = _models(layouts, top, interview, are_cohorts=datasets is not None)

    labels = interview.settle(list(_labels(truth, models)))
    positive = interview.settle(list(_positive(truth, models)))
    conditions = [*main.rows.conditions, *_rows_with_no_class(truth, models, interview)]
    top = [Setting("file", truth.file_question or main.files[0].path), *truth.settings, *labels, *positive, *top]
    top += [Setting("where", Section(conditions))] if conditions else []
    top += interview.settle(list(_missing(truth, models)))

    likeliest = as_mapping(positive).get("positive")
    positive_key = label_key(likeliest) if isinstance(likeliest, str) else None
    shared, entries = _entries(models, positive_key, interview)
    top += [setting for setting in shared if setting.key not in as_mapping(top)]
    top += interview.settle(list(_tune_on(top, entries)))
    if datasets and isinstance(datasets.value, Question):
        last = _models_either_way(entries, layouts, top, positive_key)
    else:
        comments = [Choice(_whole_entry(model, positive_key, shared), model.choice.evidence) for model in offers]
        last = Setting("models", Entries([*entries, *matrices] or [NO_MODEL], comments[:MOST_SHOWN]))
    return [*top, last, *_offered_keys(main, top)]


def _with_the_same_columns(files: Sequence[File], truth: Truth) -> list[list[File]]:
    """The truth's come first. A file that holds nothing else stands alone, even if answers have the same columns."""
    groups: dict[File | frozenset[str], list[File]] = {}
    for file in sorted(files, key=lambda file: not truth.is_in(file)):
        is_key = truth.is_in(file) and not file.has_outputs
        columns = frozenset(normalised(column.name) for column in file.columns)
        groups.setdefault(file if is_key else columns, []).append(file)
    return list(groups.values())


def _files_together(layouts: Sequence[Layout], truth: Truth, interview: Interview) -> list[Setting]:
    """`datasets` if the files are cohorts; and how the rows of models or of runs are lined up."""
    main, *others = layouts
    first, *alike = main.files
    settings = []
    row_keys = as_mapping(main.rows.settings)
    if "datasets" not in row_keys and not all(joins.have_the_same_cases(first, file, truth) for file in alike):
        entries = joins.as_datasets(main.files)
        cohorts = Choice(list(map(as_mapping, entries)), "the same models on other cases", "data sets")
        question = Question(
            "These files have the same columns. What are they?", [cohorts, Choice(None, "other models", "models")]
        )
        settings = [Setting("datasets", Entries(entries), SET_AGAINST_THE_FIRST)]
        if not joins.are_called_datasets(main.files):
            answer = interview.ask("datasets", question)
            settings = settings if answer.settings and not answer.is_open else answer.settings
    joined = [*([] if settings else alike), *(file for layout in others for file in layout.files)]
    if "id" in row_keys or not (joined or RUN in first.path or len(main.rows.models) > 1):
        return settings
    if "count" in row_keys:  # so no case is known
        return [*settings, Setting("paired", "false")]
    ids = [] if len(main.rows.models) > 1 else joins.ids_in_all(first, joined)  # stacked models would repeat an id
    has_own_truths = all(truth.in_file(file).classes for file in joined) and truth.file.has_outputs
    return settings + interview.settle([joins.id_or_position(ids, has_own_truths)])


def _models(layouts: Sequence[Layout], top: Sequence[Setting], interview: Interview, are_cohorts: bool) -> Chosen:
    """A model for each chosen column in each part of each file, named by whichever of those tell it from the rest."""
    main = layouts[0]
    layout_of = {file: layout for layout in layouts for file in layout.files if layout.chosen.models}
    if are_cohorts:
        layout_of = {file: layout for file, layout in layout_of.items() if file not in main.files[1:]}
    models: list[Model] = []
    perfect: list[Model] = []
    for file, file_name in joins.names_of(list(layout_of)).items():
        layout = layout_of[file]
        for where in layout.rows.models:
            part = file.where(where)
            words = [file_name] if len(layout_of) > 1 else []
            words += [value if parse_number(value) is None else f"{key} {value}" for key, value in where.items()]
            for chosen in layout.chosen.models:
                name = ", ".join([*words, _name_of(chosen)] if len(layout.chosen.models) > 1 else words)
                place = list(_place_of(file, where, layout, main, top))
                model = replace(chosen.in_file(part), name=name or "Model", place=place)
                (perfect if model.is_perfect and not chosen.is_perfect else models).append(model)
    models, offers = with_more(models, perfect, interview, "These equal the truth on every row. Are any models?")
    for layout in layouts:
        place = list(_place_of(layout.files[0], layout.rows.models[0], layout, main, top))
        offers += [replace(model, name=_name_of(model), place=place) for model in layout.chosen.offers]
    return Chosen(models, offers)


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


def _models_either_way(
    entries: Sequence[Entry], layouts: Sequence[Layout], top: Sequence[Setting], positive: str | None
) -> Setting:
    """A blank for `models`, while it is open whether the files are data sets."""
    models = _models(layouts, top, Interview(is_live=False), are_cohorts=False).models
    choices = [
        Choice(list(map(as_mapping, entries)), "if the files are data sets"),
        Choice([_whole_entry(model, positive, shared=()) for model in models], "if `datasets` is null"),
    ]
    return Setting("models", Question("Which models are there, then?", choices))


def _labels(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    """Lists of labels do not say in which order a vector has them."""
    vectors = [output.name for model in models for output in model.outputs if output.columns[0].vectors is not None]
    if truth.labels and vectors and truth.stored[0].listed_labels:
        choices = [Choice(truth.labels, "alphabetical, as in scikit-learn")]
        text = f"In which order does {vectors[0]} have the labels?"
        yield Setting("labels", Question(text, choices, typed="another order, with commas"))
    elif truth.labels:
        yield Setting("labels", truth.labels)


def _positive(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    """With no truth, the answers show the classes."""
    columns = [truth.column, *(model.output.calls for model in models)]
    column = next((column for column in columns if column.classes), None)
    scored = [model for model in models if model.single_score and not model.has_confidence]
    if not column or truth.labels or pair_holding(column.classes):
        return
    has_several = len(column.classes) > 2 or any(len(model.outputs[0].classes) > 2 for model in models)
    if has_several and not scored:
        return
    named = {class_in_name(model.outputs[0].columns[0], column) for model in scored}
    if len(named) == 1 and (key := named.pop()):
        yield Setting("positive", column.classes[key], f"as the name {scored[0].outputs[0].name} says")
    else:
        choices = _classes_to_find(column, scored[0] if scored else None)
        yield Setting("positive", Question("Which class is positive, the one to be found?", choices))
    if len(column.classes) > 2:
        yield Setting("negative", "rest")


def _classes_to_find(truth: Column, scored: Model | None) -> list[Choice]:
    """First the class that high scores point to or, with no such score, one such as `yes`, or the rarest."""
    ranked = []
    for key, name in truth.classes.items():
        share = truth.labels.among([key]).mean()
        side = next((vocabulary.SIDES[word] for word in key.split(":") if word in vocabulary.SIDES), 0.5)
        rank, evidence = side - share / 2, f"{share:.0%} of rows"
        if scored and scored.single_score and scored.real.classes:
            rank = auc(scored.single_score, scored.real.holding(pa.array(scored.real.labels.among([key])))).area
            evidence += f"; {scored.single_score.name} then has an AUC of {rank:.2f}"
        ranked.append((-rank, Choice(name, evidence)))
    return [choice for _, choice in sorted(ranked)]


def _rows_with_no_class(truth: Truth, models: Sequence[Model], interview: Interview) -> Iterator[Setting]:
    """Conditions of `where`."""
    if truth.file.ignoring == truth.name:
        yield Setting(truth.name, {"from": "0"}, f"{IGNORED_LABEL} marks the rows to ignore")
    answered = {key for model in models for key in model.output.calls.classes}
    if truth.column.classes.keys() >= {"-1", "0", "1"} and "-1" not in answered:
        choices = [Choice({"from": "0"}, "leave them out", "no truth"), Choice({"from": "-1"}, "keep them", "a class")]
        question = Question(f"What does -1 mean in {truth.name}? No model answers it.", choices)
        yield from interview.ask(truth.name, question).settings


def _missing(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    needed = [truth.column]
    for model in models:
        may_be_refusals = model.output.key == "predicted" and model.output.calls.has_blanks
        needed += [model.real] if may_be_refusals else [model.real, *model.outputs[0].columns]
    if column := next((column for column in needed if column.has_blanks), None):
        choices = [Choice("drop", "leave them out, and say so"), Choice("stop", "point at them, to be mended")]
        yield Setting("missing", Question(f"Some rows have no {column.name}. What then?", choices))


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
