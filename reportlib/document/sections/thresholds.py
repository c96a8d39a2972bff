"""What other thresholds would give."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Table, paragraph
from reportlib.document.context import (
    Context,
    batches,
    class_words,
    estimate_cell,
    group_row,
    heads,
    rule_phrase,
    some,
)
from reportlib.figures.charts import Axis, Distribution, Distributions, Line, Lines
from reportlib.notation import exact, number, percent, with_interval
from reportlib.results.model import ModelResult
from reportlib.stats.curves import Histogram

MOST_DISTRIBUTIONS = 6


def thresholds(context: Context) -> Iterator[Block]:
    if models := context.with_curves:
        yield paragraph(
            "A laxer threshold finds more positives and raises more false alarms. How many of the alarms are right "
            "also depends on how common the positives are."
        )
        yield from (_cost(context, model) for model in models if model.threshold_rule.costs)
        yield _precision_recall(context, models)
        for batch in batches(models, MOST_DISTRIBUTIONS):
            yield _distributions(context, batch)
        yield _operating_points(context, models)


def _cost(context: Context, model: ModelResult) -> Paragraph:
    costs, prevalence = model.threshold_rule.costs or {}, model.metrics["prevalence"].value or 0
    return paragraph(
        f"At its threshold, {model.name} costs {with_interval(model.reported_metrics['cost'])} per {context.unit}, "
        f"cross-validated. Flagging none would cost {number(costs['fn'] * prevalence)}, and flagging all "
        f"{number(costs['fp'] * (1 - prevalence))}."
    )


def _precision_recall(context: Context, models: Sequence[ModelResult]) -> Figure:
    lines = []
    for model in models:
        curve = model.curve
        assert curve
        found = (curve.tp > 0) & (curve.tp > curve.tp_above)
        recall, precision = curve.tp[found] / curve.tp[-1], curve.tp[found] / (curve.tp + curve.fp)[found]
        ppv = model.metrics["ppv"].value
        point = None if ppv is None else (model.metrics["tpr"].value or 0, ppv)
        label = f"{model.name}, AP {number(model.metrics['average_precision'].value)}"
        # RocSteps, so that the area drawn is the average precision.
        lines.append(
            Line(label, context.style(model), np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(precision, 2), point)
        )
    prevalences = sorted({model.metrics["prevalence"].value or 0 for model in models})
    shown = dict.fromkeys((percent(prevalences[0]), percent(prevalences[-1])))
    labels = [f"Prevalence, {' to '.join(shown)}", *[""] * len(prevalences)]
    floors = [Line(label, "dotted", [0, 1], [own, own]) for label, own in zip(labels, prevalences, strict=False)]
    rare = prevalences[0] < 0.05
    chart = Lines(
        Axis("Recall (sensitivity)"), Axis("Precision" + ", square-root scale" * rare, root=rare), lines + floors
    )
    caption = (
        "Precision against recall, with each average precision (AP) and operating point. Flagging at random "
        "would give the dotted line."
    )
    return Figure("precision recall", caption, f"Precision-recall curves: {some(line.label for line in lines)}.", chart)


def _distributions(context: Context, models: Sequence[ModelResult]) -> Figure:
    rows, medians = [], []
    for model in models:
        own = model.histogram
        assert own
        if model.direction == "lower":
            own = Histogram(-own.edges[::-1], own.positives[::-1], own.negatives[::-1])
        rows.append(
            Distribution(model.name + " (log scale)" * own.logarithmic, context.style(model), own, model.threshold)
        )
        centres = (own.edges[1:] + own.edges[:-1]) / 2
        middle = [centres[np.searchsorted(np.cumsum(shares), 0.5)] for shares in (own.positives, own.negatives)]
        medians.append(f"for {model.name}, positives centre near {middle[0]:.2g} and negatives near {middle[1]:.2g}")
    names = {class_words(model) for model in models}
    chart = Distributions(rows, *(names.pop() if len(names) == 1 else ("positive", "negative")))
    caption = "The scores of each real class, scaled to the class’s tallest bar. A vertical line marks the threshold."
    return Figure("score distributions", caption, f"Score distributions: {some(medians)}.", chart)


def _operating_points(context: Context, models: Sequence[ModelResult]) -> Table:
    columns = {"tpr": "Sensitivity", "tnr": "Specificity", "ppv": "Precision", "selection_rate": "Flagged"}
    rows = []
    for model in models:
        if len(models) > 1:
            rows.append(group_row(model.name, len(columns) + 2, context.style(model)))
        for point in model.operating_points:
            rule = rule_phrase(point.rule).replace(" of at least ", " ≥ ").removeprefix("the ")
            cut = Cell("none" if point.printed is None else exact(point.printed))
            rows.append(
                [Cell(rule[0].upper() + rule[1:]), cut, *(estimate_cell(point.metrics[key]) for key in columns)]
            )
    note = "These thresholds were picked on these data, so their rates are somewhat flattering."
    if any(point.threshold is None for model in models for point in model.operating_points):
        note += " Where no score meets the target, nobody is flagged and precision is undefined."
    caption = f"Operating points, with {context.level} intervals."
    return Table(
        "operating points", caption, heads("Target", "<Threshold", *columns.values()), rows, note=note, folded=True
    )
