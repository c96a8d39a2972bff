"""ROC curves, and the AUC scale with each model in its row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.context import Context, heads, some
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import exact, joined, number
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult

MOST_CLASSES = 10
CHANCE = Line("Chance", "dotted", [0, 1], [0, 1])


def roc(context: Context) -> Iterator[Block]:
    banded = [model for model in context.audit.models if model.band]
    if not banded:
        return
    spanning = sum(bool(context.band_span(model)) for model in banded)
    text = (
        "The curve shows what each threshold would find against what it would wrongly flag. The area under "
        "it, the AUC, "
    )
    text += f"is the chance that a random positive {context.unit} outranks a random negative one."
    if spanning:
        whose = "The interval" if len(banded) == 1 else "For every model the interval"
        if spanning < len(banded):
            whose = f"For {spanning} of {len(banded)} models the interval"
        text += f" {whose} spans more than one band, so these data do not settle the band."
    yield paragraph(text)
    if context.with_curves:
        lines = [_line(context, model, context.style(model)) for model in context.with_curves]
        caption = "ROC curves. A marker shows each model’s operating point, and tied scores are diagonal segments."
        yield _figure(
            "roc",
            caption if len(lines) > 1 else caption.replace("curves", "curve").replace("each model’s", "the"),
            lines,
        )
    for model in context.several:
        if classes := [own for own in model.classes if own.curve]:
            caption = f"{model.name}: ROC curves of each class against the rest. Markers show the estimated classes."
            if len(classes) > MOST_CLASSES:
                classes = sorted(classes, key=lambda own: own.metrics["auc"].value or 0)[:MOST_CLASSES]
                caption += f" Only the {MOST_CLASSES} classes with the lowest AUC are drawn."
            yield _figure(
                f"roc {model.name}", caption, [_line(context, own, style) for style, own in enumerate(classes)]
            )
    yield _scale(context, banded)


def _line(context: Context, own: ModelResult | ClassResult, style: int) -> Line:
    assert own.curve
    tp, fp = own.curve.path()
    point = own.metrics["fpr"].value or 0, own.metrics["tpr"].value or 0
    label = f"{own.name}, AUC {number(own.metrics['auc'].value, context.edges('auc'))}"
    return Line(label, style, np.append(0, fp) / fp[-1], np.append(0, tp) / tp[-1], point)


def _figure(key: str, caption: str, lines: Sequence[Line]) -> Figure:
    chart = Lines(
        Axis("False positive rate (1 − specificity)"), Axis("True positive rate (sensitivity)"), [*lines, CHANCE]
    )
    return Figure(key, caption, f"ROC curves: {some(line.label for line in lines)}.", chart)


def _scale(context: Context, models: Sequence[ModelResult]) -> Table:
    bands = list(context.audit.bands.items())
    named = context.config.bands or {name for name, _ in bands[1:]}
    rows = []
    for (name, low), (_, high) in zip(bands, [*bands[1:], ("", None)], strict=True):
        inside = [model for model in models if model.band == name]
        if not inside and name not in named:
            continue
        bounds = f"{_bound(low)} to {'1' if high is None else f'<{_bound(high)}'}"
        first = [Cell(name, tone="strong" if inside else ""), Cell(bounds)]
        if not inside:
            rows.append([*first, Cell(), Cell(), Cell()])
        for model in inside:
            auc = replace(context.cell(model, "auc"), notes=())
            bounds_text = context.cell(model, "auc").notes[0]
            span = context.band_span(model)
            rows.append(
                [*first, context.name_cell(model), auc, Cell(bounds_text, (f"spans {span}",) if span else (), "right")]
            )
            first = [Cell(), Cell()]
    means = [model.name for model in models if model.classes]
    note = f"For {joined(means)} this is the unweighted mean over the classes." if means else ""
    head = heads("Band", "<AUC range", "<Model", "AUC", f"{context.level} interval")
    return Table("auc scale", "The AUC scale, with each model in its band.", head, rows, note=note)


def _bound(value: float) -> str:
    return f"{value:.2f}" if round(value, 2) == value else exact(value)
