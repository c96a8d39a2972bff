"""The first screen: the leading model, its weakest label, and the measures over all labels."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Row, Table
from reportlib.document.cells import group_row, header, metric_rows, model_cell, undefined_in_models
from reportlib.document.context import Context, by_dataset
from reportlib.document.multilabel.parts import TITLES, decision_note
from reportlib.document.nouns import in_chosen_nouns, model_noun
from reportlib.document.phrases import APPARENT_NOTE, capitalised, measure_name, runs_note, sentences
from reportlib.document.sections.summary import summary_around
from reportlib.document.sections.summary.opening import how_errors_are_counted, lead_paragraph
from reportlib.document.sections.summary.table import conditions_note, main_measures
from reportlib.document.study.opening import opening
from reportlib.notation import interval, percent, point, with_interval
from reportlib.results.model import ModelResult

COLUMNS = ("auc", "average_precision", "micro_f1", "macro_f1", "hamming_loss", "accuracy")


def summary(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = context.labelled
    lead = list(opening(context)) if context.is_grid else [lead_paragraph(context, models, _claim, _weaknesses)]
    yield from summary_around(context, lead, [_table(context, models)])


def _claim(context: Context, model: ModelResult, rivals: Sequence[ModelResult], key: str) -> str:
    estimate, edges, measure = model.reported_metrics[key], context.edges(key), measure_name(model, key)
    if estimate.value is None:
        return f"has no {measure}, as {in_chosen_nouns(estimate.reason or '')}."
    value = f"{point(estimate, edges)} ({context.level} interval {interval(estimate, edges)})"
    labels = len(model.labels)
    scope = f"over {labels:,} labels"
    with_auc = sum(label.has_auc for label in model.labels)
    if key == "auc" and with_auc < labels:
        scope = f"over {with_auc:,} of the {labels:,} labels"
    if not rivals:
        return f"has a {measure} of {value} {scope}."
    is_shared = any(rival.reported_metrics[key].value == estimate.value for rival in rivals)
    return f"{'shares' if is_shared else 'has'} the highest {measure} here, {value} {scope}."


def _weaknesses(context: Context, model: ModelResult) -> str:
    return sentences(_weakest_label(model), _errors(context, model))


def _weakest_label(model: ModelResult) -> str:
    key, measure = ("auc", "AUC") if model.has_auc else ("f1", "F1")
    defined = [label for label in model.labels if label.reported_metrics[key].value is not None]
    if len({label.reported_metrics[key].value for label in defined}) < 2:
        return ""
    weakest = min(defined, key=lambda label: label.reported_metrics[key].value or 0)
    return f"Its lowest {measure} is {with_interval(weakest.reported_metrics[key])}, for “{weakest.name}”."


def _errors(context: Context, model: ModelResult) -> str:
    recall, precision = (model.reported_metrics[key].value for key in ("micro_recall", "micro_precision"))
    if recall is None:
        return ""
    clauses = how_errors_are_counted(model)
    if model.cross_validated:
        clauses.append("with its thresholds cross-validated")
    clauses.append(f"it found {percent(recall)} of the labels that the {context.units} have")
    if precision is not None:
        clauses.append(f"and {percent(precision)} of those that it gave were right")
    return capitalised(", ".join(clauses)) + "."


def _table(context: Context, models: Sequence[ModelResult]) -> Table:
    keys = main_measures(context, models, COLUMNS)
    head = header([model_noun().title], [TITLES.get(key) or context.words.title(key) for key in keys])
    rows: list[Row] = []
    for dataset, alike in by_dataset(models).items():
        same_size = len({model.n for model in alike}) == 1
        if context.is_grid:
            rows.append(group_row(f"{dataset}: {context.count(alike[0].n)}" if same_size else dataset, len(head)))
        for model in alike:
            details = [] if same_size else [f"n = {model.n:,}"]
            rows += metric_rows(context, model_cell(context, model, *details), model, keys)
    title = f"Results over {len(models[0].labels):,} labels"
    if context.is_grid:
        title += " on each data set"
    elif len({model.n for model in models}) == 1:
        title += f" on {context.count(models[0].n)}"
    note = sentences(
        "AP is average precision." if "average_precision" in keys else "",
        decision_note(models),
        APPARENT_NOTE if any(model.cross_validated for model in models) else "",
        runs_note(models),
        undefined_in_models(models, keys),
        conditions_note(context, models),
    )
    return Table("summary", f"{title}, with {context.level} intervals.", [head], rows, note=note)
