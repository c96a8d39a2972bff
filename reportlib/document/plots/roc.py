"""The plots of discrimination: ROC curves of models, classes and labels, and precision against recall."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from reportlib.document.blocks import Figure
from reportlib.document.breakdowns import weakest_labels
from reportlib.document.context import Context
from reportlib.document.layout import MOST_DRAWN
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.picking import by_model, is_binary, with_curves
from reportlib.document.plots.facets import Plot, Results, figure, prevalence_of, share_axis, stated_value, values_of
from reportlib.errors import counted
from reportlib.figures.charts import CLASS_COLOURS, Axis, Line, Lines, OfClass, Style
from reportlib.notation import number, percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult, Performance
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Record, measured
from reportlib.stats.arrays import Floats
from reportlib.stats.curves import RocPath
from reportlib.stats.runs import mean_curve

CHANCE = Line("Chance", "dotted", [0, 1], [0, 1])


def _roc_axes(context: Context, lines: Sequence[Line]) -> Lines:
    x, y = Axis("False positive rate (1 − specificity)"), Axis(f"True positive rate ({context.words.noun('tpr')})")
    return Lines(x, y, [*lines, CHANCE])


def _rates_along(curve: RocPath) -> tuple[Floats, Floats]:
    """The false and the true positive rate."""
    tp, fp = curve.path()
    return np.append(0, fp) / fp[-1], np.append(0, tp) / tp[-1]


def _with_auc(context: Context, name: str, result: Performance) -> str:
    return f"{name}, {stated_value(context, result, 'auc')}"


def _roc_line(context: Context, result: ModelResult | ClassResult, style: Style) -> Line:
    """A curve with its operating point."""
    assert result.curve and result.confusion
    cells = result.confusion
    operating_point = cells.fp / (cells.fp + cells.tn), cells.tp / (cells.tp + cells.fn)
    return Line(_with_auc(context, result.name, result), style, *_rates_along(result.curve), operating_point)


# Models of two classes


def _on_the_roc_plot(models: Results) -> Results:
    """Those with a curve, and those with labels alone, each of which is a point. One point alone makes no plot."""
    binary = filter(is_binary, models)
    placed = [model for model in binary if None not in (model.metrics["fpr"].value, model.metrics["tpr"].value)]
    return placed if len(placed) > 1 or any(model.curve for model in placed) else []


def _roc_chart(context: Context, models: Results) -> Lines:
    lines = [_curve(context, model) if model.curve else _cross(context, model) for model in models]
    return replace(_roc_axes(context, lines), is_roc=True)


def _curve(context: Context, model: ModelResult) -> Line:
    line = _roc_line(context, model, context.style(model))
    if not model.roc_band:
        return line
    fpr, tpr = np.vstack((model.roc_band.upper, model.roc_band.lower[::-1])).T
    return replace(line, region=(fpr, tpr))


def _cross(context: Context, model: ModelResult) -> Line:
    """A point, crossed by the two rates' intervals."""
    fpr, tpr = model.metrics["fpr"], model.metrics["tpr"]
    x = np.array([fpr.low, fpr.high, None, fpr.value, fpr.value], float)
    y = np.array([tpr.value, tpr.value, None, tpr.low, tpr.high], float)
    return Line(model.name, context.style(model), x, y, point=(fpr.value or 0, tpr.value or 0))


def _roc_caption(context: Context, models: Results) -> list[str]:
    curves = [model for model in models if model.curve]
    if not curves:
        return [f"{context.words.title('tpr')} against 1 − specificity", f"Crosses are {context.interval}s."]
    whose = "the" if len(by_model(curves)) == 1 else f"each {context.words.model}’s"
    parts = ["ROC curve" if len(curves) == 1 else "ROC curves", f"A marker shows {whose} operating point."]
    if any(model.roc_band for model in curves):
        parts.append(f"Shading is a conservative pointwise {context.confidence_level} region.")
    if len(curves) < len(models):
        subject = capitalised(context.words.model.indefinite)
        parts.append(f"{subject} without scores is a point, crossed by its {context.interval}s.")
    return parts


def _roc_result(context: Context, model: ModelResult) -> str:
    if model.has_auc:
        return _with_auc(context, context.label(model), model)
    tpr, tnr = (f"{context.words.noun(key)} {number(model.metrics[key].value)}" for key in ("tpr", "tnr"))
    return f"{context.label(model)} is a point at {tpr} and {tnr}"


def _roc_records(model: ModelResult) -> list[Record]:
    return values_of(model, "auc") if model.has_auc else measured([model], ["tpr", "tnr"])


ROC = Plot(
    "roc", "Discrimination", _on_the_roc_plot, _roc_chart, _roc_caption, _roc_result, _roc_records,
    annotation=("auc", "lower right"), has_roc_axes=True,
)  # fmt: skip


# Models of several classes or labels


def _with_class_curves(models: Results) -> Results:
    return [model for model in models if any(result.curve for result in model.classes)]


def _mean_roc_chart(context: Context, models: Results) -> Lines:
    """For each model, its classes' mean height at each false positive rate. The area under that is the mean AUC."""
    lines = []
    for model in models:
        mean = mean_curve([_as_rates(result.curve) for result in model.classes if result.curve])
        lines.append(Line(_with_auc(context, model.name, model), context.style(model), *_rates_along(mean)))
    return _roc_axes(context, lines)


def _as_rates(curve: RocPath) -> RocPath:
    positives, negatives = curve.tp[-1], curve.fp[-1]
    return RocPath(curve.tp / positives, curve.fp / negatives, curve.tp_above / positives, curve.fp_above / negatives)


def _mean_roc_caption(context: Context, models: Results) -> list[str]:
    _, parts = PROFILES[models[0].task].part
    against = "" if models[0].labels else ", each against the rest"
    return [
        "Mean ROC curve" if len(models) == 1 else "Mean ROC curves",
        f"The mean is over {context.words.model.indefinite}’s {parts}{against}.",
        "Markers only tell the curves apart." if len(by_model(models)) > 1 else "",
    ]


MEAN_ROC = Plot(
    "mean roc", "Discrimination", _with_class_curves, _mean_roc_chart, _mean_roc_caption, _roc_result, _roc_records,
    annotation=("auc", "lower right"), has_roc_axes=True,
)  # fmt: skip


def class_curves_figure(context: Context, model: ModelResult) -> Figure:
    """One result's curve of each class, as far as there are colours."""
    classes, most = [result for result in model.classes if result.curve], len(CLASS_COLOURS)
    caption = f"{context.label(model)}: ROC curves of each class against the rest. Markers show the estimated classes."
    if len(classes) > most:
        classes = sorted(classes, key=lambda result: result.metrics["auc"].value or 0)[:most]
        caption += f" Only the {most} classes with the lowest AUC are drawn."
    chart = _roc_axes(context, [_roc_line(context, one, OfClass(place)) for place, one in enumerate(classes)])
    alt = f"ROC curves: {some(_with_auc(context, result.name, result) for result in classes)}."
    return Figure(f"roc {context.label(model)}", caption, alt, chart, records=tuple(values_of(model, "auc")))


def label_curves_figures(context: Context, models: Results) -> Iterator[Figure]:
    """For multi-label results on one data set: the plot of two classes, with a panel for each label."""
    names, on_weakest = weakest_labels(models, MOST_DRAWN)
    panels = {name: [_as_two_classes(model, name) for model in models] for name in names}
    panels = {name: [model for model in alike if model.curve] for name, alike in panels.items()}
    panels = {name: alike for name, alike in panels.items() if alike}
    if not panels:
        return
    which = "each label" if len(panels) > 1 else f"“{next(iter(panels))}”"
    drawn = figure(context, ROC, panels, f" of {which}{context.on_datasets(models)}")
    on_others = "A label needs both positives and negatives to have a curve." if len(panels) < len(names) else ""
    caption = sentences(drawn.caption, on_weakest, on_others)
    means = some(f"{model.name}, mean {stated_value(context, model, 'auc')}" for model in models)
    yield replace(drawn, caption=caption, alt=f"ROC curves of {counted(len(panels), 'label')}: {means}.")


def _as_two_classes(model: ModelResult, name: str) -> ModelResult:
    (label,) = (label for label in model.labels if label.name == name)
    return replace(model, metrics=label.metrics, confusion=label.confusion, curve=label.curve, classes=())


def _with_placed_classes(models: Results) -> Results:
    """One model without scores makes no plot: its table says as much."""
    placed = [model for model in models if model.labelled and _recalls_and_precisions(model)]
    return placed if len(placed) > 1 or _with_class_curves(models) or any(one.reliability for one in models) else []


def _recalls_and_precisions(model: ModelResult) -> dict[str, tuple[float, float]]:
    """Of the classes that have both."""
    rates = {one.name: (one.reported_metrics["tpr"].value, one.reported_metrics["ppv"].value) for one in model.classes}
    return {name: (tpr, ppv) for name, (tpr, ppv) in rates.items() if tpr is not None and ppv is not None}


def _each_class_chart(context: Context, models: Results) -> Lines:
    lines = []
    for model in models:
        rates = _recalls_and_precisions(model)
        recalls, precisions = zip(*rates.values(), strict=True)
        lines.append(Line(model.name, context.style(model), recalls, precisions, names=list(rates)))
    # Good models crowd into one corner, so both axes start at the tenth under the lowest marker.
    lowest = min(min(*line.x, *line.y) for line in lines)
    start = max(ceil(10 * lowest) - 1, 0) / 10
    return Lines(Axis("Recall", start), Axis("Precision", start), lines)


def _each_class_result(context: Context, model: ModelResult) -> str:
    recalls = [recall for recall, _ in _recalls_and_precisions(model).values()]
    return f"{context.label(model)} has markers from recall {number(min(recalls))} to {number(max(recalls))}"


# It is drawn only in the overview, whose caption explains its markers.
EACH_CLASS = Plot(
    "each class",
    "Precision and recall",
    _with_placed_classes,
    _each_class_chart,
    caption=lambda context, models: ["Precision against recall"],
    result=_each_class_result,
)


# Precision against recall, along the scores of two classes


def _precision_recall_chart(context: Context, models: Results) -> Lines:
    """A curve for each model, over the precision of flagging at random."""
    lines = [_precision_recall_line(context, model) for model in models]
    prevalences = sorted(set(map(prevalence_of, models)))
    lowest, highest = percent(prevalences[0]), percent(prevalences[-1])
    label = f"Prevalence, {lowest}" if lowest == highest else f"Prevalence, {lowest} to {highest}"
    for index, prevalence in enumerate(prevalences):
        lines.append(Line(label if index == 0 else "", "dotted", [0, 1], [prevalence, prevalence]))
    tpr = context.words.noun("tpr")
    recall = "Recall" if tpr == "recall" else f"Recall ({tpr})"
    return Lines(Axis(recall), share_axis("Precision", prevalences[0]), lines)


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
    label = f"{model.name}, {stated_value(context, model, 'average_precision')}"
    return Line(label, context.style(model), x, y, operating_point)


def _precision_recall_caption(context: Context, models: Results) -> list[str]:
    return [
        "Precision against recall",
        "A marker shows the operating point, and AP is the average precision.",
        f"{context.words.flagging.capitalize()} at random would give the dotted line.",
    ]


PRECISION_RECALL = Plot(
    "precision recall",
    "Precision and recall",
    with_curves,
    _precision_recall_chart,
    _precision_recall_caption,
    result=lambda context, model: f"{context.label(model)}, {stated_value(context, model, 'average_precision')}",
    records=lambda model: values_of(model, "average_precision"),
    annotation=("average_precision", "upper right"),
)
