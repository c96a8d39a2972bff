"""Every measure of each model, and its predictive values at other prevalences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import (
    APPARENT,
    CROSS_VALIDATED,
    cross_validated_among,
    estimate_cell,
    header,
    metric_cell,
    name_cell,
    number_cell,
    numeric,
    undefined_in_models,
    undefined_note,
    value_and_interval,
)
from reportlib.document.context import Context, by_task, is_binary, is_plain_result
from reportlib.document.counting import counting_note
from reportlib.document.layout import batches
from reportlib.document.nouns import in_chosen_nouns, model_noun
from reportlib.document.phrases import decision_phrase, sentences
from reportlib.metrics import METRICS
from reportlib.notation import stated_percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import Metrics

MOST_COLUMNS = 5  # models side by side, whose intervals still fit a page
MOST_TUNED = 3  # the same, where some have two columns
SEVERAL_CLASS_FORMULAS = {  # where the two-class formula does not hold
    "accuracy": "share estimated right",
    "auc": "mean of each class against the rest",
    "brier": "summed over the classes",
}


class ModelColumn(NamedTuple):
    """A model's values. A tuned threshold has two columns, which `kind` tells apart."""

    model: ModelResult
    metrics: Metrics
    kind: str = ""


def measures(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    for models in by_task(context.audit.models):
        tuned = sum(model.cross_validated is not None for model in models)
        is_crowded = tuned > 0 and len(models) + tuned > MOST_COLUMNS
        for batch in batches(models, MOST_TUNED if is_crowded else MOST_COLUMNS):
            yield measures_table(context, batch)
    if context.config.prevalence and context.binary:
        yield prevalence_table(context, context.binary)


def measures_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The measures of the calls and of the ranking, for models of one task."""
    table = metric_table(context, models, ("matrix", "ranking"), "measures", "Measures")
    rows = list(table.rows)
    if not context.words.for_a_journal:
        rows.insert(1, _majority_row(context, _columns(models, ["accuracy"])))  # under accuracy
    note = sentences(*_decision_notes(context, models), counting_note(context, models), table.note)
    return replace(table, rows=rows, note=note)


def _majority_row(context: Context, columns: Sequence[ModelColumn]) -> Row:
    label = Cell("Always guessing the largest class")
    values = [Cell() if one.kind == CROSS_VALIDATED else number_cell(one.model.majority_accuracy) for one in columns]
    if len(columns) > 1:
        return [label, *values]
    return [label, Cell("the accuracy to beat"), *values, Cell()] if context.explains else [label, *values, Cell()]


def metric_table(
    context: Context, models: Sequence[ModelResult], families: Sequence[str], table_key: str, title: str
) -> Table:
    """A row for each measure in these families, for models of one task."""
    keys = context.measures_in(families, models)
    columns = _columns(models, keys)
    if len(columns) == 1:
        caption = f"{title} of {models[0].name}."
        labels = ["Measure", "Definition"] if context.explains else ["Measure"]
        head = header(labels, ["Value", f"{context.level} interval"])
        rows = [_one_model_row(context, models[0], key) for key in keys]
    else:
        caption = f"{title}, with {context.level} intervals."
        head = [Cell("Measure"), *(_heading(context, column) for column in columns)]
        rows = [_row(context, columns, key) for key in keys]
    return Table(table_key, caption, [head], rows, note=undefined_in_models(models, keys))


def _columns(models: Sequence[ModelResult], keys: Sequence[str]) -> list[ModelColumn]:
    columns = []
    for model in models:
        held_out = cross_validated_among(model, keys)
        if held_out:
            columns += [ModelColumn(model, model.metrics, APPARENT), ModelColumn(model, held_out, CROSS_VALIDATED)]
        else:
            columns.append(ModelColumn(model, model.metrics))
    return columns


def _heading(context: Context, column: ModelColumn) -> Cell:
    notes = [column.kind] if column.kind else []
    return replace(name_cell(context, column.model, *notes), align="right")


def _row(context: Context, columns: Sequence[ModelColumn], key: str) -> Row:
    """The measure's name over its definition, then each column's value over its interval."""
    definition = (_formula(key, columns[0].model),) if context.explains else ()
    row = [Cell(context.words.name(key), definition)]
    for column in columns:
        needs_no_threshold = column.kind == CROSS_VALIDATED and key not in column.metrics
        row.append(Cell() if needs_no_threshold else estimate_cell(column.metrics.get(key), context.edges(key)))
    return row


def _one_model_row(context: Context, model: ModelResult, key: str) -> Row:
    """One model leaves room to put it all on one line."""
    definition = [Cell(_formula(key, model))] if context.explains else []
    return [Cell(context.words.name(key)), *definition, *value_and_interval(metric_cell(context, model, key))]


def _formula(key: str, model: ModelResult) -> str:
    if not is_binary(model) and key in SEVERAL_CLASS_FORMULAS:
        return SEVERAL_CLASS_FORMULAS[key]
    return in_chosen_nouns(METRICS[key].formula)


def _decision_notes(context: Context, models: Sequence[ModelResult]) -> Iterator[str]:
    """Which class is positive, and how the calls were made. What all models share is said once."""
    same_positive = len({model.positive for model in models}) == 1
    if same_positive and models[0].positive:
        yield f"The {context.words.positive_class} is “{models[0].positive}”."
    by_decision: dict[str, list[str]] = {}
    for model in models:
        decision = "results as recorded" if is_plain_result(context, model) else decision_phrase(model)
        if not same_positive:
            decision += f"; “{model.positive}” is positive"
        by_decision.setdefault(decision, []).append(model.name)
    for decision, names in by_decision.items():
        if len(by_decision) == 1:
            yield f"Estimates come from {decision}."
        else:
            yield f"{', '.join(names)}: {decision}."


def prevalence_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each model's predictive values at the prevalences that the config names."""
    rows, estimates = [], []
    for model in models:
        for index, restated in enumerate(model.at_prevalence):
            name = name_cell(context, model) if index == 0 else Cell()
            values = map(estimate_cell, restated.metrics.values())
            rows.append([name, numeric(stated_percent(restated.prevalence)), *values])
            estimates += [
                (f"{key.upper()} of {context.label(model)}", estimate) for key, estimate in restated.metrics.items()
            ]
    caption = (
        f"Predictive values at other prevalences, with {context.level} intervals, if sensitivity and specificity "
        "stay as they are here."
    )
    head = header([model_noun().title], ["Prevalence", context.words.title("ppv"), "NPV"])
    note = undefined_note(estimates)
    if any(model.cross_validated for model in models):
        note = sentences("At a tuned threshold, these follow from the cross-validated rates.", note)
    return Table("prevalence", caption, [head], rows, note=note)
