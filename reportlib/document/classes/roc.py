"""ROC curves of several classes: each class's for a model or two, and else each model's mean."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.phrases import runs_note, sentences
from reportlib.document.roc_curves import roc_alt_text, roc_axes, roc_label, roc_line, roc_rates
from reportlib.figures.charts import CLASS_COLOURS, Line, Lines, OfClass
from reportlib.results.model import ModelResult
from reportlib.stats.curves import RocPath
from reportlib.stats.runs import mean_curve

MOST_BY_CLASS = 2  # models that get a figure each
MEAN_CURVES = "Each is a mean over the classes, each against the rest."


def with_class_curves(context: Context) -> list[ModelResult]:
    """The models of several classes that have any."""
    return [model for model in context.several if any(result.curve for result in model.classes)]


def class_roc_figures(context: Context) -> Iterator[Figure]:
    """For a model or two on one data set."""
    models = with_class_curves(context)
    if len(models) <= MOST_BY_CLASS:
        yield from (_by_class(context, model) for model in models)


def mean_roc_figures(context: Context) -> Iterator[Figure]:
    """For more models on one data set."""
    models = with_class_curves(context)
    if len(models) > MOST_BY_CLASS and not context.is_grid:
        caption = sentences("ROC curves.", MEAN_CURVES, runs_note(models))
        yield Figure("mean roc", caption, roc_alt_text(context, models), mean_roc_chart(context, models))


def _by_class(context: Context, model: ModelResult) -> Figure:
    classes, most = [result for result in model.classes if result.curve], len(CLASS_COLOURS)
    caption = f"{model.name}: ROC curves of each class against the rest. Markers show the estimated classes."
    if len(classes) > most:
        classes = sorted(classes, key=lambda result: result.metrics["auc"].value or 0)[:most]
        caption += f" Only the {most} classes with the lowest AUC are drawn."
    chart = roc_axes([roc_line(context, result, OfClass(number)) for number, result in enumerate(classes)])
    return Figure(f"roc {model.name}", caption, roc_alt_text(context, classes), chart)


def mean_roc_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """For each model, its classes' mean height at each false positive rate. The area under that is the mean AUC."""
    lines = []
    for model in models:
        mean = mean_curve([_as_rates(result.curve) for result in model.classes if result.curve])
        lines.append(Line(roc_label(context, model), context.style(model), *roc_rates(mean)))
    return roc_axes(lines)


def _as_rates(curve: RocPath) -> RocPath:
    positives, negatives = curve.tp[-1], curve.fp[-1]
    return RocPath(curve.tp / positives, curve.fp / negatives, curve.tp_above / positives, curve.fp_above / negatives)
