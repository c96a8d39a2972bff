"""Each label's confusion matrix, as one row."""

from collections.abc import Iterator
from dataclasses import astuple

from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import centred, count_cell, header
from reportlib.document.context import Context
from reportlib.document.multilabel.parts import decision_note, label_rows, shown_labels
from reportlib.document.phrases import runs_note, sentences
from reportlib.results.performance import LabelResult


def matrices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = context.labelled
    names, remark = shown_labels(models)
    head = [
        [Cell(), centred("Has the label", span=2), centred("Does not have it", span=2)],
        header(["Label"], ["Given (TP)", "Missed (FN)", "Given (FP)", "Not given (TN)"]),
    ]
    note = sentences(
        "A false positive (FP) is a Type I error, and a false negative (FN) a Type II error.",
        decision_note(models),
        "The counts are not cross-validated." if any(model.cross_validated for model in models) else "",
        "Weighted counts are sums of weights." if any(model.weighted for model in models) else "",
        runs_note(models),
        remark,
    )
    rows = label_rows(context, models, names, _cells)
    yield Table("matrices", "The confusion matrix of each label.", head, rows, note=note, folded=len(models) > 1)


def _cells(label: LabelResult) -> Row:
    assert label.confusion
    return list(map(count_cell, astuple(label.confusion)))
