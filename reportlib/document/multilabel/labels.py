"""Each label on its own: a forest plot of the models, and a table for each."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.cells import count_cell, header, metric_cell, undefined_in
from reportlib.document.context import Context, by_dataset
from reportlib.document.layout import forest_rows
from reportlib.document.multilabel.parts import decision_note, labels_named, shown_labels, tuning_note
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.notation import UNDEFINED, number
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate

COLUMNS = {
    "auc": "AUC",
    "average_precision": "AP",
    "tpr": "Recall",
    "ppv": "Precision",
    "f1": "F1",
}
PANELS = COLUMNS | {"average_precision": "Average precision", "observed_expected": "O/E", "calibration_slope": "Slope"}
REFERENCES = {"auc": 0.5, "observed_expected": 1.0, "calibration_slope": 1.0}  # guessing, and perfect calibration
MOST_UNFOLDED = 2  # tables, each most of a page
MOST_DESCRIBED = 3  # labels in alt text


def labels(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    yield paragraph(
        f"Each label is judged on all {context.units}, as two classes. A mean over labels can hide one that fails, and "
        "a rare label’s results are the least sure. The intervals are not adjusted for the number of labels."
    )
    drawn = context.drawn(context.labelled)
    for models in by_dataset(drawn.models).values():
        keys = ["auc", "average_precision", "f1"] if any(model.has_auc for model in models) else ["tpr", "ppv", "f1"]
        yield drawn.noted(labels_figure(context, models, keys, "Results by label"))
    for model in context.labelled:
        yield _table(context, model)


def labels_figure(context: Context, models: Sequence[ModelResult], keys: Sequence[str], title: str) -> Figure:
    """For models on one data set: a row for each label, and a panel for each measure."""
    names, remark = shown_labels(models, forest_rows(len(models)))
    by_style = {context.style(model): labels_named(model, names) for model in models}
    panels = []
    for key in keys:
        series: dict[Style, list[Estimate | None]] = {
            style: [label.reported_metrics.get(key) for label in results] for style, results in by_style.items()
        }
        panels.append(Panel(PANELS[key], series, REFERENCES.get(key)))
    legend: dict[Style, str] = {context.style(model): model.name for model in models if len(models) > 1}

    place = context.on_dataset(models[0])
    caption = f"{title}{place}, with {context.level} intervals."
    if "auc" in keys:
        caption += " The dotted line marks guessing."
    rows = names
    positives = [[label.positives for label in results] for results in by_style.values()]
    if all(counts == positives[0] for counts in positives):
        rows = [f"{name} ({count:,})" for name, count in zip(names, positives[0], strict=True)]
        caption += f" In brackets are the numbers of {context.units} that have the label."
    alt = f"Forest plot by label{place}. The lowest {PANELS[keys[0]]}: {_lowest(models, keys[0]) or UNDEFINED}."
    return Figure(title, sentences(caption, remark), alt, Forest(rows, panels, legend))


def _lowest(models: Sequence[ModelResult], key: str) -> str:
    lowest: dict[str, float] = {}
    for model in models:
        for label in model.labels:
            estimate = label.reported_metrics.get(key)
            if estimate and estimate.value is not None:
                lowest[label.name] = min(estimate.value, lowest.get(label.name, estimate.value))
    return some([f"{name} {number(lowest[name])}" for name in sorted(lowest, key=lowest.__getitem__)], MOST_DESCRIBED)


def _table(context: Context, model: ModelResult) -> Table:
    names, remark = shown_labels([model])
    results = labels_named(model, names)
    keys = [key for key in COLUMNS if key in results[0].metrics]
    rows = [
        [Cell(label.name), count_cell(label.positives), *(metric_cell(context, label, key) for key in keys)]
        for label in results
    ]
    note = sentences(
        remark,
        "AP is average precision; guessing gives about the label’s prevalence." if "auc" in keys else "",
        decision_note([model]),
        tuning_note(context, [model]),
        runs_note([model]),
        undefined_in([(f"“{label.name}”", label) for label in results], keys),
    )
    head = header(["Label"], ["Positives", *(COLUMNS[key] for key in keys)])
    caption = f"{context.label(model)}: each label on {context.count(model.n)}, with {context.level} intervals."
    return Table(
        f"labels {context.label(model)}", caption, [head], rows, note=note, folded=len(context.labelled) > MOST_UNFOLDED
    )
