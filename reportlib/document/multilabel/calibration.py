"""Can each label's probabilities be read as risks?"""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Row, Table, paragraph
from reportlib.document.cells import header, metric_cell, undefined_in
from reportlib.document.context import Context, by_dataset
from reportlib.document.multilabel.labels import labels_figure
from reportlib.document.multilabel.parts import label_rows, labels_named, shown_labels
from reportlib.document.phrases import runs_note, sentences
from reportlib.metrics import METRICS
from reportlib.results.model import ModelResult
from reportlib.results.performance import LabelResult

COLUMNS = ("brier", "observed_expected", "calibration_intercept", "calibration_slope")


def with_probabilities(context: Context) -> list[ModelResult]:
    """The models whose scores are probabilities."""
    return [model for model in context.labelled if "brier" in model.labels[0].metrics]


def calibration(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = with_probabilities(context)
    if not models:
        return
    if context.explains:
        yield paragraph(
            "A label’s probabilities can be read as risks if its observed over expected positives (O/E) and its slope "
            "are near 1, and its intercept is near 0. An O/E under 1 means that they are too high, and a slope under 1 "
            "that they are too extreme."
        )
    drawn = context.drawn(models)
    for alike in by_dataset(drawn.models).values():
        figure = labels_figure(context, alike, ["observed_expected", "calibration_slope"], "Calibration by label")
        yield drawn.noted(figure)
    names, remark = shown_labels(models)

    def cells(label: LabelResult) -> Row:
        return [metric_cell(context, label, key) for key in COLUMNS]

    results = [(f"“{label.name}”", label) for model in models for label in labels_named(model, names)]
    yield Table(
        "calibration",
        f"Calibration of each label, with {context.level} intervals.",
        [header(["Label"], [METRICS[key].short for key in COLUMNS])],
        label_rows(context, models, names, cells),
        note=sentences(remark, runs_note(models), undefined_in(results, COLUMNS)),
        folded=True,
    )
