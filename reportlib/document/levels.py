"""The table of results by level, which groups and folds share."""

from collections.abc import Sequence

from reportlib.document.blocks import Row, Table
from reportlib.document.cells import count_cell, header, metric_cell, model_title, undefined_in
from reportlib.document.context import Context, is_binary, is_labelled, present
from reportlib.document.groups.marks import Marks
from reportlib.document.phrases import sentences
from reportlib.metrics import METRICS
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult

# The most telling first, since a narrow chart or table shows only the first few.
BINARY_METRICS = ("auc", "tpr", "fpr", "ppv", "coverage")
SEVERAL_METRICS = ("accuracy", "balanced_accuracy", "auc", "coverage")
MULTILABEL_COLUMNS = ("auc", "micro_f1", "micro_recall", "macro_f1", "hamming_loss")
MEANS_BY_LEVEL = "AUC and macro F1 are means over the labels for which they are defined in that row."


def shown_metrics(models: Sequence[ModelResult]) -> list[str]:
    """The keys of the measures that are broken down by level, for models of one task."""
    if not is_labelled(models[0]):
        return present(("selection_rate", "coverage"), models)
    if models[0].labels:
        return present(MULTILABEL_COLUMNS, models)
    return present(BINARY_METRICS if is_binary(models[0]) else SEVERAL_METRICS, models)


def level_row(context: Context, level: GroupResult, keys: Sequence[str], with_positives: bool, marks: Marks) -> Row:
    """The level's name and size, then these measures."""
    row = [marks.name(level), count_cell(level.n)]
    if with_positives:
        row.append(count_cell(level.positives))
    return row + [marks.on(metric_cell(context, level, key), level.level, key) for key in keys]


def level_table(
    context: Context,
    models: Sequence[ModelResult],
    levels: Sequence[Sequence[GroupResult]],
    key: str,
    title: str,
    column: str | None = None,
) -> Table:
    """For models of one task. `levels` holds each model's results, in the order of `models`.

    Given a group's `column`, it marks the values that a gate or a finding points at.
    """
    keys, with_positives = shown_metrics(models), is_binary(models[0])
    sizes = ["n", "Positives"] if with_positives else ["n"]
    head = header(["Level"], [*sizes, *(METRICS[metric].short for metric in keys)])
    rows = []
    for model, results in zip(models, levels, strict=True):
        rows += model_title(context, model, len(head))
        marks = Marks(context, model, column)
        rows += [level_row(context, level, keys, with_positives, marks) for level in results]
    notes = [undefined_in([(f"“{level.level}”", level) for results in levels for level in results], keys)]
    if context.is_multilabel:
        notes.append(MEANS_BY_LEVEL)
    if any(model.cross_validated for model in models):
        notes.append("At a tuned threshold the rates are cross-validated.")
    return Table(key, f"{title}, with {context.level} intervals.", [head], rows, note=sentences(*notes), folded=True)
