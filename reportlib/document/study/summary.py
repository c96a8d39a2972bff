"""The first screen of a study: how each model holds up, and the table of models by data sets."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Row, Table
from reportlib.document.calibration_errors import errors_note
from reportlib.document.cells import (
    cross_validated_among,
    group_row,
    header,
    metric_rows,
    model_cell,
    undefined_in_models,
)
from reportlib.document.context import Context, by_dataset, by_task
from reportlib.document.counting import counting_note
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import (
    APPARENT_NOTE,
    capitalised,
    class_words,
    rule_phrase,
    runs_note,
    sentences,
    threshold_phrase,
)
from reportlib.document.sections.summary import summary_around
from reportlib.document.sections.summary.table import conditions_note, main_columns
from reportlib.document.study.grid import scope
from reportlib.document.study.opening import opening
from reportlib.notation import joined, percent
from reportlib.results.model import ModelResult

BINARY_MEASURES = ("auc", "calibration_intercept", "calibration_slope", "tpr", "tnr", "ppv")


def summary(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    tables = [main_table(context, models) for models in by_task(context.labelled)]
    yield from summary_around(context, list(opening(context)), tables)


def study_columns(context: Context, models: Sequence[ModelResult]) -> dict[str, str]:
    """The titles of the main table's measures, by key, for models of one task."""
    if any("auc" in model.metrics for model in models):
        return main_columns(context, models, BINARY_MEASURES)
    return main_columns(context, models, ("balanced_accuracy", *BINARY_MEASURES))  # which the opening then quotes


def main_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """What papers call Table 2."""
    columns = study_columns(context, models)
    head = header([model_noun().title], columns.values())
    rows: list[Row] = []
    for place, (dataset, alike) in enumerate(by_dataset(models).items()):
        sizes = [_size(context, model) for model in alike]
        are_alike = len(set(sizes)) == 1
        rows.append(group_row(f"{dataset}: {sizes[0]}" if are_alike else dataset, len(head)))
        for model, size in zip(alike, sizes, strict=True):
            details = [] if are_alike else [size]
            if place == 0 and model.threshold is not None:
                details.append(threshold_phrase(model))
            rows += metric_rows(context, model_cell(context, model, *details), model, list(columns))
    note = sentences(
        counting_note(context, models),
        _thresholds_note(models, list(columns)),
        errors_note(models, list(columns), with_meanings=True),
        runs_note(models),
        undefined_in_models(models, list(columns)),
        conditions_note(context, models),
    )
    caption = f"Results on {scope(context, list(by_dataset(models)))}, with {context.level} intervals."
    return Table("summary", caption, [head], rows, note=note)


def _size(context: Context, model: ModelResult) -> str:
    """Such as: 600 patients, 198 positive (33%)."""
    if model.positives is None:
        return context.count(model.n)
    share = percent(model.metrics["prevalence"].value or 0)
    weighting = " by weight" if model.weighted else ""
    return f"{context.count(model.n)}, {model.positives:,} {class_words(model)[0]} ({share}{weighting})"


def _thresholds_note(models: Sequence[ModelResult], keys: Sequence[str]) -> str:
    if all(model.threshold is None for model in models):
        return ""
    holder = "A run" if any(model.runs for model in models) else capitalised(model_noun().indefinite)
    note = f"{holder} has the same threshold on every data set."
    tuned = [model for model in models if model.threshold_rule.tuned]
    if not tuned:
        return note
    names = list(dict.fromkeys(model.name for model in tuned))
    subject = "It" if len(tuned) == len(models) else f"That of {joined(names)}"
    rules = joined(list(dict.fromkeys(rule_phrase(model.threshold_rule) for model in tuned)), "or")
    note += f" {subject} was tuned on {tuned[0].threshold_rule.fitted_on} for {rules}"
    return sentences(f"{note}.", APPARENT_NOTE if any(cross_validated_among(model, keys) for model in tuned) else "")
