"""The calibration plot: a smooth curve with its band, over the distribution of the probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportlib.audit.decision import sigmoid
from reportlib.document.blocks import Figure
from reportlib.document.context import Context, by_model
from reportlib.document.layout import batches, share_axis
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.plots.plot import Plot, first_limit
from reportlib.document.study.grid import Annotation, figures_of, small_multiples
from reportlib.figures.charts import Line, Lines, Spikes
from reportlib.notation import point
from reportlib.results.model import ModelResult, ScoreType

MOST_PLOTTED = 4  # more models' bands would hide each other
PROBABILITY_LIMITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
DIAGONAL = Line("Perfect calibration", "dotted", [0, 1], [0, 1])
RATIO = Annotation("observed_expected", "upper left")


def _models(context: Context) -> list[ModelResult]:
    return [model for model in context.binary if model.calibration]


def calibration_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """Each model's share of positives against its probability."""
    lines = [_curve(context, model) if model.smooth_calibration else _bins(context, model) for model in models]
    top = first_limit(PROBABILITY_LIMITS, max(float(np.max([line.x, line.y])) for line in lines))
    for line in lines:
        if line.bounds:
            top = max(top, first_limit(PROBABILITY_LIMITS, max(line.bounds[1])))
    prevalence = min(model.metrics["prevalence"].value or 0 for model in models)
    x, y = (share_axis(label, prevalence, top) for label in (context.words.probability, "Observed proportion"))
    return Lines(x, y, [*lines, DIAGONAL], [_spikes(context, model) for model in models if model.histogram])


def _curve(context: Context, model: ModelResult) -> Line:
    points = [(point.predicted, point.observed, point.low, point.high) for point in model.smooth_calibration]
    predicted, observed, lows, highs = np.array(points).T
    return Line(model.name, context.style(model), predicted, observed, band=(lows, highs))


def _bins(context: Context, model: ModelResult) -> Line:
    """For a model with too few events, or too few distinct probabilities, for a curve."""
    predicted = [bin_.predicted for bin_ in model.calibration]
    shares = [bin_.observed for bin_ in model.calibration]
    bounds = [share.low or 0 for share in shares], [share.high or 0 for share in shares]
    return Line(model.name, context.style(model), predicted, [share.value or 0 for share in shares], bounds=bounds)


def _spikes(context: Context, model: ModelResult) -> Spikes:
    """The probabilities of both classes together."""
    histogram, prevalence = model.histogram, model.metrics["prevalence"].value or 0
    assert histogram
    edges = sigmoid(histogram.edges) if model.score_scale is ScoreType.LOGIT else histogram.edges.clip(0, 1)
    return Spikes(
        context.style(model), edges, prevalence * histogram.positives + (1 - prevalence) * histogram.negatives
    )


def _caption(context: Context, models: Sequence[ModelResult]) -> str:
    parts = ["Calibration."]
    smoothed = [model for model in models if model.smooth_calibration]
    if smoothed:
        parts.append(
            "Curves are logistic fits on restricted cubic splines, and may stop short of the most extreme values. "
            f"Shading is the pointwise {context.level} interval."
        )
    if len(by_model(smoothed)) > 1:
        parts.append(f"Markers on the curves only identify the {model_noun().plural}.")
    if len(smoothed) < len(models):
        parts.append(f"Where there is no smooth curve, points are bins, with {context.level} intervals.")
    if any(model.histogram for model in models):
        parts.append(f"Underneath is the distribution of the {context.words.probability.lower()}.")
    if context.is_grid:
        parts.append("O/E is observed over expected.")
    return sentences(*parts)


def _result(context: Context, model: ModelResult) -> str:
    return f"{model.key} has slope {point(model.metrics['calibration_slope'])}"


def _figures(context: Context) -> Iterator[Figure]:
    """A few models in each, and a panel for each data set."""
    models = _models(context)
    for names in batches(list(by_model(models)), MOST_PLOTTED):
        drawn = [model for model in models if model.name in names]
        caption = _caption(context, drawn)
        if context.is_grid:
            charts = small_multiples(context, drawn, calibration_chart, RATIO)
            yield from figures_of(context, "calibration", caption, drawn, RATIO.key, charts)
        else:
            alt = f"Calibration plot: {some(_result(context, model) for model in drawn)}."
            yield Figure("calibration", sentences(caption, runs_note(drawn)), alt, calibration_chart(context, drawn))


CALIBRATION = Plot("Calibration", _models, calibration_chart, _caption, _result, _figures, MOST_PLOTTED, RATIO)
