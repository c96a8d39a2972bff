"""Each label's confusion matrix, as one row."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial

from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import centred, count_cell, header, metric_cell
from reportlib.document.context import Context
from reportlib.document.multilabel.parts import decision_note, label_rows, shown_labels
from reportlib.document.phrases import runs_note, sentences
from reportlib.results.performance import LabelResult


def matrices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = context.labelled
    names, remark = shown_labels(models)
    is_tuned_here = any(model.cross_validated for model in models)
    head = [
        [Cell(), centred("Has the label", span=2), centred("Does not have it", span=3)],
        header(["Label"], ["Given (TP)", "Missed (FN)", "Given (FP)", "Not given (TN)", "Specificity"]),
    ]
    note = sentences(
        "A false positive (FP) is a Type I error, and a false negative (FN) a Type II error.",
        decision_note(models),
        "Where thresholds were tuned, specificity is cross-validated and the counts are not." if is_tuned_here else "",
        "Weighted counts are sums of weights." if any(model.weighted for model in models) else "",
        runs_note(models),
        remark,
    )
    rows = label_rows(context, models, names, partial(_cells, context))
    caption = f"The confusion matrix of each label, and its specificity with a {context.level} interval."
    yield Table("matrices", caption, head, rows, note=note, folded=len(models) > 1)


def _cells(context: Context, label: LabelResult) -> Row:
    assert label.confusion
    return [*map(count_cell, astuple(label.confusion)), metric_cell(context, label, "tnr")]
