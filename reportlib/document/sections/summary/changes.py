"""The table of changes from the baseline report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, header, name_cell, number_cell
from reportlib.document.context import Context
from reportlib.document.nouns import model_noun
from reportlib.metrics import METRICS
from reportlib.notation import number
from reportlib.results.audit import Change
from reportlib.results.model import ModelResult

COLUMNS = ("auc", "tpr", "fpr", "ppv", "accuracy")
MULTILABEL_COLUMNS = ("auc", "average_precision", "micro_f1", "macro_f1", "hamming_loss")


def changes_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """A row for each model, and a column for each main measure that any model has."""
    changes = context.audit.changes
    columns = MULTILABEL_COLUMNS if context.is_multilabel else COLUMNS
    keys = [key for key in columns if any(change.metric == key for change in changes)]
    rows = [change_row(context, model, keys) for model in models]
    note = ""
    if any(NOT_APPLICABLE in row for row in rows):
        note = "A dash marks a value that one of the two reports lacks."
    caption = "Change from the baseline report. These differences are not tested."
    return Table(
        "changes", caption, [header([model_noun().title], [METRICS[key].short for key in keys])], rows, note=note
    )


def change_row(context: Context, model: ModelResult, keys: Sequence[str]) -> Row:
    """The model's name, then the change in each of these measures."""
    changes = {change.metric: change for change in context.audit.changes if (change.model, change.dataset) == model.key}
    return [name_cell(context, model, *_what_else_moved(model, changes)), *(_cell(changes.get(key)) for key in keys)]


def _what_else_moved(model: ModelResult, changes: Mapping[str, Change]) -> list[str]:
    """Another threshold or other rows could explain a change."""
    notes = []
    threshold = changes.get("threshold")
    if threshold and threshold.change:
        notes.append(f"threshold {threshold.baseline:.4g} then, {threshold.value:.4g} now")
    rows_then = changes["n"].baseline
    if rows_then is None:
        notes.append("not in the baseline")
    elif rows_then != model.n:
        notes.append(f"n = {rows_then:,} then, {model.n:,} now")
    return notes


def _cell(change: Change | None) -> Cell:
    if change is None or change.change is None:
        return NOT_APPLICABLE
    return replace(number_cell(change.change, signed=True), notes=(f"from {number(change.baseline)}",))
