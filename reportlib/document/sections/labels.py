"""Each label of a multi-label model on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Table, paragraph
from reportlib.document.breakdowns import levels_figure, levels_table, records_in, weakest_labels
from reportlib.document.context import Context
from reportlib.document.layout import FEW
from reportlib.document.notes import calls_note, has_unknown_labels
from reportlib.document.picking import by_dataset
from reportlib.document.tables import Dimension
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, breakdowns


def labels(context: Context) -> Iterator[Block]:
    each_label = breakdowns(context.labelled, By.LABEL)
    if not each_label:
        return
    yield paragraph("Each label is judged as two classes. The intervals are not adjusted for the number of labels.")
    keys = PROFILES[TaskKind.MULTILABEL].by_class
    drawn = ["auc", "average_precision", "f1"] if any(model.has_auc for model in context.labelled) else keys[2:]
    leading = context.drawn(context.labelled)
    for alike in by_dataset(leading.models).values():
        title, of_alike = f"Results by label{context.on_dataset(alike[0])}", breakdowns(alike, By.LABEL)
        figure = leading.noted(levels_figure(context, "Results by label", title, of_alike, drawn, ranked_by="f1"))
        yield replace(figure, folded=alike[0].dataset != leading.models[-1].dataset)
    notes = [calls_note(context, context.labelled)]
    if "auc" in drawn:
        notes.append("Guessing gives an AP of about the label’s prevalence.")
    sizes = ["n", "positives"] if any(map(has_unknown_labels, context.labelled)) else ["positives"]
    listed = labels_table(context, "labels", "Results of each label", context.labelled, [*sizes, *keys], notes)
    yield replace(listed, folded=len(each_label) >= FEW)


def labels_table(
    context: Context,
    key: str,
    title: str,
    models: Sequence[ModelResult],
    keys: Sequence[str],
    notes: Sequence[str] = (),
    columns: Dimension | None = None,
) -> Table:
    """A row for each label of each model or, of too many labels, for the weakest."""
    names, on_weakest = weakest_labels(models)
    records = records_in((one.only(names) for one in breakdowns(models, By.LABEL)), keys)
    return levels_table(context, key, title, records, columns=columns, notes=[on_weakest, *notes])
