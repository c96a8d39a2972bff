"""What other thresholds would give."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportlib.document.blocks import Block, Figure, Paragraph, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import share_axis
from reportlib.document.operating_points import operating_points_tables
from reportlib.document.phrases import some
from reportlib.document.plots.distributions import DISTRIBUTIONS
from reportlib.document.plots.overview import separate_figures
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import number, percent, with_interval
from reportlib.results.model import ModelResult


def thresholds(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = context.with_curves
    if not models:
        yield from separate_figures(context, DISTRIBUTIONS)
        return
    if context.explains:
        yield paragraph(
            "A laxer threshold finds more positives and raises more false alarms. How many of the alarms are right "
            "also depends on how common the positives are."
        )
    for model in models:
        if model.threshold_rule.costs:
            yield cost_paragraph(context, model)
    if context.wants("average_precision"):
        drawn = context.drawn(models)
        yield drawn.noted(precision_recall_figure(context, drawn.models))
    yield from separate_figures(context, DISTRIBUTIONS)
    yield from operating_points_tables(context, models)


def cost_paragraph(context: Context, model: ModelResult) -> Paragraph:
    """What a model that was tuned for cost costs, beside flagging none and flagging all."""
    costs, prevalence = model.threshold_rule.costs or {}, model.metrics["prevalence"].value or 0
    per_unit = f"per {context.unit}, cross-validated" if model.cross_validated else f"per {context.unit}"
    return paragraph(
        f"At its threshold, {context.label(model)} costs {with_interval(model.reported_metrics['cost'])} {per_unit}. "
        f"Flagging none would cost {number(costs['fn'] * prevalence)}, and flagging all "
        f"{number(costs['fp'] * (1 - prevalence))}."
    )


def precision_recall_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """A curve for each model, over the precision of flagging at random."""
    lines = [_precision_recall_line(context, model) for model in models]
    prevalences = sorted({model.metrics["prevalence"].value or 0 for model in models})
    lowest, highest = percent(prevalences[0]), percent(prevalences[-1])
    label = f"Prevalence, {lowest}" if lowest == highest else f"Prevalence, {lowest} to {highest}"
    for index, prevalence in enumerate(prevalences):
        lines.append(Line(label if index == 0 else "", "dotted", [0, 1], [prevalence, prevalence]))
    return Lines(Axis("Recall (sensitivity)"), share_axis("Precision", prevalences[0]), lines)


def precision_recall_figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    """The precision-recall chart, with its caption."""
    caption = (
        "Precision against recall, with each average precision (AP) and operating point. Flagging at random "
        "would give the dotted line."
    )
    alt = f"Precision-recall curves: {some(map(_average_precision_label, models))}."
    return Figure("precision recall", caption, alt, precision_recall_chart(context, models))


def _precision_recall_line(context: Context, model: ModelResult) -> Line:
    curve = model.curve
    assert curve
    finds_more = (curve.tp > 0) & (curve.tp > curve.tp_above)
    tp, fp = curve.tp[finds_more], curve.fp[finds_more]
    recall, precision = tp / curve.tp[-1], tp / (tp + fp)
    # Drawn in steps, so that the area under the line is the average precision.
    x, y = np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(precision, 2)
    ppv = model.metrics["ppv"].value
    operating_point = None if ppv is None else (model.metrics["tpr"].value or 0, ppv)
    return Line(_average_precision_label(model), context.style(model), x, y, operating_point)


def _average_precision_label(model: ModelResult) -> str:
    return f"{model.name}, AP {number(model.metrics['average_precision'].value)}"
