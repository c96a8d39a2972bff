"""The calibration plot of two classes, and the reliability plot of the confidence with several."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from reportlib.audit.decision import sigmoid
from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.layout import MOST_DRAWN, MOST_OVERLAID, batches
from reportlib.document.picking import by_dataset, by_model, is_binary
from reportlib.document.plots.facets import (
    Plot,
    Results,
    figure,
    figures,
    first_limit,
    prevalence_of,
    share_axis,
    stated_value,
    values_of,
)
from reportlib.figures.charts import Axis, Line, Lines, Spikes
from reportlib.notation import point
from reportlib.results.model import ModelResult, ScoreType
from reportlib.results.records import Record, Role, record_of
from reportlib.stats.estimate import Estimate
from reportlib.stats.logistic import logit
from reportlib.stats.reliability import CalibrationBin, ReliabilityBin

PROBABILITY_LIMITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
# Where a class is absent, Wald's band may flare from 0 to 1 however many rows there are. It is then past both of these.
WIDEST_LOG_ODDS, WIDEST_SHARE = np.log(10_000), 0.1
DIAGONAL = Line("Perfect calibration", "dotted", [0, 1], [0, 1])


def _calibration_chart(context: Context, models: Results) -> Lines:
    """Each model's share of positives against its probability, over the distribution of that."""
    lines = [
        _curve(context, model) if model.smooth_calibration else _bins(context, model, model.calibration)
        for model in models
    ]
    reaches = [np.max([line.x, line.bounds[1] if line.bounds else line.y]) for line in lines]
    top = first_limit(PROBABILITY_LIMITS, float(max(reaches)))
    prevalence = min(map(prevalence_of, models))
    x, y = (share_axis(label, prevalence, top) for label in (context.words.probability, "Observed proportion"))
    return Lines(x, y, [*lines, DIAGONAL], [_spikes(context, model) for model in models if model.histogram])


def _curve(context: Context, model: ModelResult) -> Line:
    points = [(point.predicted, point.observed, point.low, point.high) for point in model.smooth_calibration]
    predicted, observed, lows, highs = np.array(points).T
    flares = (logit(highs) - logit(lows) > WIDEST_LOG_ODDS) & (highs - lows > WIDEST_SHARE)
    band = np.where(flares, np.nan, lows), np.where(flares, np.nan, highs)
    return Line(model.name, context.style(model), predicted, observed, band=band)


def where_unshaded(lines: Iterable[Line]) -> str:
    """A clause for the caption, if a band has a gap."""
    has_gap = any(np.isnan(line.band[0]).any() for line in lines if line.band)
    return ", left out where a class is too rare to give one" if has_gap else ""


def _bins(context: Context, model: ModelResult, bins: Sequence[CalibrationBin | ReliabilityBin]) -> Line:
    shares = [one.observed for one in bins]
    bounds = [share.low or 0 for share in shares], [share.high or 0 for share in shares]
    predicted, observed = [one.predicted for one in bins], [share.value or 0 for share in shares]
    return Line(model.name, context.style(model), predicted, observed, bounds=bounds)


def _spikes(context: Context, model: ModelResult) -> Spikes:
    """The probabilities of both classes together."""
    histogram, prevalence = model.histogram, prevalence_of(model)
    assert histogram
    edges = sigmoid(histogram.edges) if model.score_scale is ScoreType.LOGIT else histogram.edges.clip(0, 1)
    shares = prevalence * histogram.positives + (1 - prevalence) * histogram.negatives
    return Spikes(context.style(model), edges, shares)


def _calibration_caption(context: Context, models: Results) -> list[str]:
    parts = ["Calibration"]
    smoothed = [model for model in models if model.smooth_calibration]
    if smoothed:
        gaps = where_unshaded(_curve(context, model) for model in smoothed)
        parts.append(f"Shading is the pointwise {context.interval} of a smooth curve{gaps}.")
    if len(smoothed) < len(models):
        parts.append(f"Where there is no smooth curve, points are bins, with {context.interval}s.")
    if any(model.histogram for model in models):
        parts.append(f"Underneath is the distribution of the {context.words.probability.lower()}.")
    if len(by_dataset(models)) > 1:
        parts.append("O/E is observed over expected.")
    return parts


def _calibration_records(model: ModelResult) -> list[Record]:
    if not model.smooth_calibration:
        return [record_of(model, "prevalence", one.observed, at=one.predicted) for one in model.calibration]
    bands = {
        one.predicted: Estimate(one.observed, one.low, one.high, method=one.method) for one in model.smooth_calibration
    }
    return [record_of(model, "calibration", band, Role.BAND, at) for at, band in bands.items()]


CALIBRATION = Plot(
    "calibration",
    "Calibration",
    applies=lambda models: [model for model in models if is_binary(model) and model.calibration],
    chart=_calibration_chart,
    caption=_calibration_caption,
    result=lambda context, model: f"{context.label(model)} has slope {point(model.metrics['calibration_slope'])}",
    records=_calibration_records,
    most_models=MOST_OVERLAID,
    annotation=("observed_expected", "upper left"),
)


def _reliability_chart(context: Context, models: Results) -> Lines:
    """Each model's share of right answers against its mean confidence, bin by bin."""
    lines = [_bins(context, model, model.reliability) for model in models]
    return Lines(Axis("Mean confidence"), Axis("Proportion correct"), [*lines, DIAGONAL])


def _reliability_caption(context: Context, models: Results) -> list[str]:
    lacks_bins = any(sum(one.n for one in model.reliability) < model.n for model in models)
    return [
        "Reliability of the confidence",
        f"Points are bins of it, with {context.interval}s; below the diagonal, {context.words.model.indefinite} is "
        "overconfident.",
        f"A bin of under {context.least_size} is not shown." if lacks_bins else "",
    ]


def _reliability_records(model: ModelResult) -> list[Record]:
    shares = [record_of(model, "prevalence", one.observed, at=one.predicted) for one in model.reliability]
    return [*shares, *values_of(model, "ece")]


RELIABILITY = Plot(
    "reliability",
    "Calibration",
    applies=lambda models: [model for model in models if model.labelled and model.reliability],
    chart=_reliability_chart,
    caption=_reliability_caption,
    result=lambda context, model: f"{context.label(model)} has {stated_value(context, model, 'ece')}",
    records=_reliability_records,
    most_models=2,  # with fifteen bins each, more would hide each other's intervals
    annotation=("ece", "upper left"),
)


def reliability_figures(context: Context, models: Results) -> Iterator[Figure]:
    """Where too many models would share a panel, each result gets its own, and not each pair a figure."""
    drawn = context.drawn(RELIABILITY.applies(models))
    if len(by_model(drawn.models)) <= RELIABILITY.most_models:
        yield from figures(context, RELIABILITY, models)
        return
    for batch in batches(drawn.models, MOST_DRAWN):
        yield drawn.noted(figure(context, RELIABILITY, {context.label(model): [model] for model in batch}, ""))
