"""The overview's plots of models of several classes, or of several labels."""

import math
from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Figure
from reportlib.document.classes import reliability
from reportlib.document.classes.roc import mean_roc_chart, mean_roc_figures
from reportlib.document.context import Context, by_model, is_binary
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.plots.calibration import MOST_PLOTTED
from reportlib.document.plots.plot import Plot
from reportlib.document.plots.roc import AUC
from reportlib.document.roc_curves import roc_label
from reportlib.document.study.grid import Annotation, figures_of, small_multiples
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import number
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult

ECE = Annotation("ece", "upper left")


def _parts(context: Context) -> tuple[str, str]:
    return ("label", "labels") if context.is_multilabel else ("class", "classes")


def _no_figures(context: Context) -> Iterator[Figure]:
    """The sections show each class on its own, so the panel takes the place of nothing."""
    return iter(())


def _with_curves(context: Context) -> list[ModelResult]:
    return [model for model in context.labelled if any(result.curve for result in model.classes)]


def _roc_caption(context: Context, models: Sequence[ModelResult]) -> str:
    against = "" if context.is_multilabel else ", each against the rest"
    mean = f"The mean is over {model_noun().indefinite}’s {_parts(context)[1]}{against}."
    if len(by_model(models)) > 1:
        return f"Mean ROC curves. {mean} Markers only tell the curves apart."
    return f"Mean ROC curve{'' if len(models) == 1 else 's'}. {mean}"


def _roc_result(context: Context, model: ModelResult) -> str:
    return roc_label(context, model, name=str(model.key))


def _with_bins(context: Context) -> list[ModelResult]:
    return [model for model in context.several if model.reliability]


def _ece_result(context: Context, model: ModelResult) -> str:
    return f"{model.key} has ECE {number(model.metrics['ece'].value)}"


def _reliability_figures(context: Context) -> Iterator[Figure]:
    models = _with_bins(context)
    if not context.is_grid:
        yield from reliability.reliability_figures(context, models)
        return
    for names in batches(list(by_model(models)), MOST_PLOTTED):
        drawn = [model for model in models if model.name in names]
        charts = small_multiples(context, drawn, reliability.reliability_chart, ECE)
        caption = reliability.reliability_caption(context, drawn)
        yield from figures_of(context, "reliability", caption, drawn, ECE.key, charts)


def _with_rates(context: Context) -> list[ModelResult]:
    """One model without scores makes no plot: its table says as much."""
    models = [model for model in context.labelled if not is_binary(model) and _placed(model)]
    return models if len(models) > 1 or _with_curves(context) or _with_bins(context) else []


def _placed(model: ModelResult) -> list[ClassResult]:
    return [result for result in model.classes if None not in (_rate(result, "tpr"), _rate(result, "ppv"))]


def _rate(result: ClassResult, key: str) -> float | None:
    return result.reported_metrics[key].value


def _rates_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    lines = []
    for model in models:
        recalls, precisions = ([_rate(result, key) or 0 for result in _placed(model)] for key in ("tpr", "ppv"))
        lines.append(Line(model.name, context.style(model), recalls, precisions, dots=True))
    # Good models crowd into one corner, so both axes start at the tenth under the lowest marker.
    lowest = min(min(*line.x, *line.y) for line in lines)
    start = max(math.ceil(10 * lowest) - 1, 0) / 10
    return Lines(Axis("Recall", start), Axis("Precision", start), lines)


def _rates_caption(context: Context, models: Sequence[ModelResult]) -> str:
    part, _ = _parts(context)
    caption = f"Precision against recall. Each marker is a {part}."
    if any(len(_placed(model)) < len(model.classes) for model in models):
        caption += f" A {part} that never occurs, or is never given, has none."
    return caption


def _rates_result(context: Context, model: ModelResult) -> str:
    recalls = [_rate(result, "tpr") or 0 for result in _placed(model)]
    return f"{model.key} has markers from recall {number(min(recalls))} to {number(max(recalls))}"


MEAN_ROC = Plot(
    "Discrimination", _with_curves, mean_roc_chart, _roc_caption, _roc_result, mean_roc_figures, annotation=AUC
)
RELIABILITY = Plot(
    "Calibration",
    _with_bins,
    reliability.reliability_chart,
    reliability.reliability_caption,
    _ece_result,
    _reliability_figures,
    reliability.MOST_OVERLAID,
    ECE,
)
EACH_CLASS = Plot("Precision and recall", _with_rates, _rates_chart, _rates_caption, _rates_result, _no_figures)
