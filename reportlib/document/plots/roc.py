"""The ROC plot of models of two classes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.plots.plot import Plot
from reportlib.document.roc_curves import roc_axes, roc_label, roc_line
from reportlib.document.study.grid import Annotation, figures_of, small_multiples
from reportlib.figures.charts import Line, Lines
from reportlib.notation import number
from reportlib.results.model import ModelResult

AUC = Annotation("auc", "lower right")


def _models(context: Context) -> list[ModelResult]:
    """Those with a curve, and those with labels alone, each of which is a point. One point alone makes no plot."""
    placed = [model for model in context.binary if None not in _rates(model)]
    return placed if context.with_curves or len(placed) > 1 else []


def _rates(model: ModelResult) -> tuple[float | None, float | None]:
    return model.metrics["fpr"].value, model.metrics["tpr"].value


def roc_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """A curve or a point for each model."""
    lines = [_curve(context, model) if model.curve else _point(context, model) for model in models]
    return replace(roc_axes(lines), is_roc=True)


def _curve(context: Context, model: ModelResult) -> Line:
    line = roc_line(context, model, context.style(model))
    if not model.roc_band:
        return line
    fpr, tpr = np.vstack((model.roc_band.upper, model.roc_band.lower[::-1])).T
    return replace(line, region=(fpr, tpr))


def _point(context: Context, model: ModelResult) -> Line:
    """With a cross of the two rates' intervals."""
    fpr, tpr = model.metrics["fpr"], model.metrics["tpr"]
    x = np.array([fpr.low, fpr.high, None, fpr.value, fpr.value], float)
    y = np.array([tpr.value, tpr.value, None, tpr.low, tpr.high], float)
    return Line(model.name, context.style(model), x, y, point=(fpr.value or 0, tpr.value or 0))


def _caption(context: Context, models: Sequence[ModelResult]) -> str:
    curves = [model for model in models if model.curve]
    if not curves:
        return f"Sensitivity against 1 − specificity. Crosses are {context.level} intervals."
    parts = [f"ROC curves. A marker shows each {model_noun()}’s operating point."]
    if len({model.name for model in curves}) == 1:
        parts = [f"ROC curve{'' if len(curves) == 1 else 's'}. A marker shows the operating point."]
    if any(model.roc_band for model in curves):
        parts.append(
            f"Shading is a conservative pointwise {context.level} region, which joins the rectangles of the two rates’ "
            "intervals at each threshold."
        )
    if len(curves) < len(models):
        parts.append(
            f"{capitalised(model_noun().indefinite)} without scores is a point, crossed by its {context.level} "
            "intervals."
        )
    return sentences(*parts)


def _result(context: Context, model: ModelResult) -> str:
    if model.curve:
        return roc_label(context, model, name=str(model.key))
    sensitivity, specificity = (number(model.metrics[key].value) for key in ("tpr", "tnr"))
    return f"{model.key} is a point at sensitivity {sensitivity} and specificity {specificity}"


def _figures(context: Context) -> Iterator[Figure]:
    if not context.with_curves:
        return
    models = _models(context)
    caption = sentences(_caption(context, models), "Tied scores are diagonal segments.")
    if context.is_grid:
        charts = small_multiples(context, models, roc_chart, AUC)
        yield from figures_of(context, "roc", caption, models, partial(_result, context), charts)
        return
    if any(model.runs for model in models):
        caption += f" The curve of {model_noun().indefinite} with several runs is their mean."
    alt = f"ROC curves: {some(_result(context, model) for model in models)}."
    yield Figure("roc", caption, alt, roc_chart(context, models))


ROC = Plot("Discrimination", _models, roc_chart, _caption, _result, _figures, annotation=AUC)
