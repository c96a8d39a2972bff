"""Every measure of each model, and its predictive values at other prevalences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Table
from reportlib.document.context import (
    Context,
    batches,
    decision_phrase,
    estimate_cell,
    heads,
    undefined_in,
    undefined_note,
)
from reportlib.metrics import METRICS
from reportlib.notation import number, stated_percent
from reportlib.results.model import ModelResult

MOST_COLUMNS = 5


def measures(context: Context) -> Iterator[Block]:
    for models in (context.binary, context.several):
        for batch in batches(models, MOST_COLUMNS):
            table = metric_table(context, batch, ("matrix", "ranking"), "measures", "Measures")
            baseline = [Cell(number(model.majority_accuracy), align="right") for model in batch]
            if len(batch) == 1:
                baseline = [Cell("the accuracy to beat"), *baseline, Cell()]
            rows = [table.rows[0], [Cell("Always guessing the largest class"), *baseline], *table.rows[1:]]
            yield replace(table, rows=rows, note=" ".join(filter(None, (_decisions(batch), table.note))))
    if context.config.prevalence and context.binary:
        yield _at_prevalence(context)


def metric_table(
    context: Context, models: Sequence[ModelResult], families: Sequence[str], key: str, title: str
) -> Table:
    keys = [
        own.key
        for own in METRICS.values()
        if own.family in families and any(own.key in model.metrics for model in models)
    ]
    head = [Cell("Measure"), *(replace(context.name_cell(model), align="right") for model in models)]
    rows = [
        [Cell(METRICS[own].name, (_formula(own, models[0]),)), *(context.cell(model, own) for model in models)]
        for own in keys
    ]
    caption = f"{title}, with {context.level} intervals."
    if len(models) == 1:  # there is room for one line a measure
        (head,) = heads("Measure", "<Definition", "Value", f"{context.level} interval")
        rows = [
            [Cell(name.text), Cell(name.notes[0]), replace(cell, notes=()), Cell("".join(cell.notes), align="right")]
            for name, cell in rows
        ]
        caption = f"{title} of {models[0].name}."
    note = undefined_in(((model.name if len(models) > 1 else "", model) for model in models), keys)
    return Table(key, caption, [head], rows, note=note)


def _formula(key: str, model: ModelResult) -> str:
    several = {
        "accuracy": "share estimated right",
        "auc": "mean of each class against the rest",
        "brier": "summed over the classes",
    }
    return several.get(key, METRICS[key].formula) if model.classes else METRICS[key].formula


def _decisions(models: Sequence[ModelResult]) -> str:
    positives = {model.positive for model in models}
    parts = [f"The positive class is “{models[0].positive}”."] if len(positives) == 1 and models[0].positive else []
    by_decision: dict[str, list[str]] = {}
    for model in models:
        phrase = decision_phrase(model) + (
            "; the matrix’s measures are cross-validated" if model.cross_validated else ""
        )
        by_decision.setdefault(phrase + (f"; “{model.positive}” is positive" if len(positives) > 1 else ""), []).append(
            model.name
        )
    if len(by_decision) == 1:
        return " ".join([*parts, f"Estimates come from {next(iter(by_decision))}."])
    return " ".join(parts + [f"{', '.join(names)}: {phrase}." for phrase, names in by_decision.items()])


def _at_prevalence(context: Context) -> Table:
    rows, entries = [], []
    for model in context.binary:
        for index, own in enumerate(model.at_prevalence):
            name = Cell() if index else context.name_cell(model)
            rows.append(
                [name, Cell(stated_percent(own.prevalence), align="right"), *map(estimate_cell, own.metrics.values())]
            )
            entries += [(f"{key.upper()} of {model.name}", estimate) for key, estimate in own.metrics.items()]
    caption = (
        f"Predictive values at other prevalences, with {context.level} intervals, if sensitivity and specificity "
        "stay as they are here."
    )
    return Table(
        "prevalence",
        caption,
        heads("Model", "Prevalence", "Precision (PPV)", "NPV"),
        rows,
        note=undefined_note(entries),
    )
