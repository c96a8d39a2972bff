"""How much went unanswered, and the main measures with and without those rows."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Cell, Paragraph, Row, Table, paragraph
from reportlib.document.cells import centred, estimate_cell, metric_cell, name_cell, numeric, undefined_note
from reportlib.document.context import Context, by_model, by_task, is_binary, is_labelled
from reportlib.document.counting import unanswered_subject
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import in_a_sentence, runs_note, sentences
from reportlib.notation import amount, percent, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.performance import Metrics

SEVERAL_COLUMNS = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}
MOST_DESCRIBED = 3  # results; the table has the rest


def answers_opening(context: Context) -> Iterator[Paragraph]:
    """Who left how many rows unanswered."""
    models = [model for model in context.audit.models if model.abstains]
    if not models:
        return
    most_first = sorted(models, key=lambda model: model.metrics["coverage"].value or 0)
    if len(models) <= MOST_DESCRIBED:
        parts = [f"{context.label(model)} {_left_unanswered(context, model)}." for model in models]
    else:
        parts = [
            f"{context.label(most_first[0])} has the least coverage: it {_left_unanswered(context, most_first[0])}."
        ]
    if any(map(is_labelled, models)):
        parts.append(f"{unanswered_subject(context)} count as errors.")
    if len(models) == 1 and models[0].answered:
        parts.append(_without_unanswered(context, models[0].answered.metrics))
    yield paragraph(sentences(*parts))


def _without_unanswered(context: Context, metrics: Metrics) -> str:
    if context.words.for_a_journal and "tpr" in metrics:
        sensitivity, specificity = with_interval(metrics["tpr"]), with_interval(metrics["tnr"])
        return f"Without them, sensitivity is {sensitivity} and specificity {specificity}."
    if "accuracy" in metrics:
        return f"On the {context.words.answered} ones alone, accuracy is {with_interval(metrics['accuracy'])}."
    return ""


def _left_unanswered(context: Context, model: ModelResult) -> str:
    share = percent(1 - (model.metrics["coverage"].value or 0))
    weighting = " by weight" if model.weighted else ""
    average = ", on average over its runs" if model.runs else ""
    how_many = f"{_unanswered(model)} of {context.count(model.n)}"
    if context.words.for_a_journal:
        return f"gave an indeterminate result for {how_many} ({share}{weighting}){average}"
    return f"left {how_many} unanswered ({share}{weighting}){average}"


def _unanswered(model: ModelResult) -> str:
    assert model.unanswered
    return amount(round(model.unanswered.n, 1) or model.unanswered.n)


def answers_tables(context: Context) -> Iterator[Table]:
    """One for each task in which some row went unanswered."""
    for models in by_task(model for model in context.audit.models if model.answered):
        if any(model.abstains for model in models):
            yield _answers_table(context, models)


def _answers_table(context: Context, models: Sequence[ModelResult]) -> Table:
    columns = {key: context.words.title(key) for key in ("tpr", "tnr")} if is_binary(models[0]) else SEVERAL_COLUMNS
    answered = context.words.answered
    coverage = f"Proportion {answered}" if context.words.for_a_journal else "Coverage"
    head = [
        [Cell(), Cell(), *(centred(title, span=2) for title in columns.values())],
        [
            Cell(model_noun().title),
            numeric(coverage),
            *(numeric(rows) for _ in columns for rows in ("All", answered.capitalize())),
        ],
    ]
    rows = [_row(context, model, list(columns)) for model in models]
    undefined = undefined_note(
        (f"{answered} {in_a_sentence(title)} of {context.label(model)}", model.answered.metrics.get(key))
        for model in models
        for key, title in columns.items()
        if model.answered
    )
    caption = f"Results on all {context.units} and on the {answered} ones alone, with {context.level} intervals."
    note = "" if context.words.for_a_journal else "Coverage is the share answered."
    if len(by_model(models)) > 1:
        caveat = (
            f"Each {answered} value rests on the {context.units} that its {model_noun()} chose, so compare "
            f"{model_noun().plural} on all."
        )
        note = sentences(note, caveat)
    return Table("answers", caption, head, rows, note=sentences(note, runs_note(models), undefined))


def _row(context: Context, model: ModelResult, keys: Sequence[str]) -> Row:
    assert model.answered
    name = name_cell(context, model, f"{_unanswered(model)} {context.words.unanswered}")
    row = [name, metric_cell(context, model, "coverage")]
    for key in keys:
        row += [metric_cell(context, model, key), estimate_cell(model.answered.metrics.get(key))]
    return row
