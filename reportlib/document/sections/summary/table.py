"""The summary's main table: a row for each model, with its AUC and main rates."""

from collections.abc import Sequence

from reportlib.conditions import Condition, OneOf
from reportlib.document.blocks import Cell, Table
from reportlib.document.calibration_errors import errors_note
from reportlib.document.cells import DASH, centred, header, metric_rows, name_cell, undefined_in_models
from reportlib.document.context import Context, by_dataset, is_binary, present
from reportlib.document.counting import counting_note
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import (
    APPARENT_NOTE,
    BANDS_NOTE,
    class_words,
    rule_phrase,
    runs_note,
    sentences,
    threshold_phrase,
)
from reportlib.document.wording.conditions import describe_conditions
from reportlib.notation import joined
from reportlib.results.model import ModelResult

BINARY_MEASURES = ("auc", "tpr", "tnr", "ppv", "accuracy")
SMALL_SAMPLE_NOTE = "The sample is small, so wider intervals stand in for standard ones that would cover too seldom."
SEVERAL_COLUMNS = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "top3_accuracy": "Top-3 accuracy",
    "top5_accuracy": "Top-5 accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "ece": "Calibration error (ECE)",
    "auc": "Mean AUC",
}


def summary_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """A row for each of these models, which all have two classes or all have several."""
    columns = main_columns(context, models, BINARY_MEASURES)
    with_band = is_binary(models[0]) and "auc" in columns and bool(context.audit.bands)
    same_rows = len({(model.n, model.positives, model.positive) for model in models}) == 1

    head = header([model_noun().title], columns.values())
    band_place = list(columns).index("auc") + 2 if with_band else 0  # after the name and the AUC
    if with_band:
        head.insert(band_place, centred("Band"))
    rows = []
    for model in models:
        first, *others = metric_rows(context, _label(context, model, with_size=not same_rows), model, list(columns))
        if with_band:
            first.insert(band_place, Cell(model.band, align="center", tone="strong") if model.band else centred(DASH))
            for row in others:
                row.insert(band_place, Cell())
        rows += [first, *others]
    title = f"Results on {rows_phrase(context, models[0])}" if same_rows else "Results"
    note = sentences(
        counting_note(context, models),
        runs_note(models),
        tuning_note(models),
        SMALL_SAMPLE_NOTE if any(model.small_sample for model in models) else "",
        errors_note(models, list(columns), with_meanings=True),
        BANDS_NOTE if with_band else "",
        undefined_in_models(models, list(columns)),
        conditions_note(context, models),
    )
    return Table("summary", f"{title}, with {context.level} intervals.", [head], rows, note=note)


def main_columns(context: Context, models: Sequence[ModelResult], of_two_classes: Sequence[str]) -> dict[str, str]:
    """The titles of the main table's measures, by key."""
    if is_binary(models[0]):
        return {key: context.words.title(key) for key in main_measures(context, models, of_two_classes)}
    usual = list(SEVERAL_COLUMNS)
    if present(["top5_accuracy"], models):  # one top-k is enough
        usual.remove("top3_accuracy")
    return {key: SEVERAL_COLUMNS.get(key) or context.words.title(key) for key in main_measures(context, models, usual)}


def main_measures(context: Context, models: Sequence[ModelResult], usual: Sequence[str]) -> list[str]:
    """Those in `measures` that apply. A list that was mostly meant for another task only adds to the usual ones."""
    listed = context.config.measures or []
    chosen = present(listed, models)
    is_for_this_task = bool(chosen) if is_binary(models[0]) else 2 * len(chosen) > len(listed)
    return chosen if is_for_this_task else present(list(dict.fromkeys([*usual, *chosen])), models)


def _label(context: Context, model: ModelResult, with_size: bool) -> Cell:
    details = []
    if with_size:
        details.append(f"n = {model.n:,}")
    if model.threshold is not None or model.threshold_rule.tuned:
        details.append(threshold_phrase(model))
    if not details:
        return name_cell(context, model)
    return name_cell(context, model, "; ".join(details))


def rows_phrase(context: Context, model: ModelResult) -> str:
    """Such as: 120 pillars (31 positive)."""
    size = context.count(model.n)
    if not is_binary(model):
        return size
    positive, _ = class_words(model)
    if positive == "positive":
        return f"{size} ({model.positives:,} positive)"
    return f"{size} ({model.positives:,} {positive}, the {context.words.positive_class})"


def tuning_note(models: Sequence[ModelResult]) -> str:
    """Which thresholds were tuned on these rows, and what for."""
    tuned = [model for model in models if model.cross_validated]
    if not tuned:
        return ""
    rules = joined(list(dict.fromkeys(rule_phrase(model.threshold_rule) for model in tuned)), "or")
    if len(models) == 1:
        subject = "The threshold"
    elif len(tuned) == len(models):
        subject = "Each threshold"
    else:
        subject = f"The threshold of {joined([model.name for model in tuned])}"
    return f"{subject} was tuned on these data for {rules}. {APPARENT_NOTE}"


def conditions_note(context: Context, models: Sequence[ModelResult]) -> str:
    """Which rows were audited, if not all."""
    with_rows = [model for model in models if model.rows]
    if not with_rows:
        return ""
    is_one_of_several = len(by_dataset(with_rows)) == 1 and with_rows[0].dataset is not None
    shared = [] if is_one_of_several else _shared_conditions(with_rows)
    notes = [f"Only {context.units} where {describe_conditions(shared)} are included."] if shared else []
    of_dataset = {}
    for dataset, alike in by_dataset(with_rows).items():
        of_dataset[dataset] = [condition for condition in _shared_conditions(alike) if condition not in shared]
        if of_dataset[dataset] and not _only_names(of_dataset[dataset], dataset):
            notes.append(f"{dataset} has the {context.units} where {describe_conditions(of_dataset[dataset])}.")
    for model in with_rows:
        general = [*shared, *of_dataset[model.dataset or ""]]
        particular = [condition for condition in model.conditions if condition not in general]
        if particular:
            notes.append(f"{model.name} is assessed on the {context.units} where {describe_conditions(particular)}.")
    return sentences(*dict.fromkeys(notes))


def _only_names(conditions: Sequence[Condition], dataset: str) -> bool:
    """Such as: cohort is External, for the data set External. That would tell the reader nothing."""
    first = conditions[0]
    return len(conditions) == 1 and isinstance(first, OneOf) and first.values == (dataset,)


def _shared_conditions(models: Sequence[ModelResult]) -> list[Condition]:
    return [condition for condition in models[0].conditions if all(condition in model.conditions for model in models)]
