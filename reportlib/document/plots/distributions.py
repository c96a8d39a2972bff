"""Histograms of scores."""

from collections.abc import Iterator

import numpy as np

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.layout import MOST_OVERLAID, MOST_PANELS_ACROSS
from reportlib.document.phrases import class_words, run_noun
from reportlib.document.picking import by_dataset
from reportlib.document.plots.facets import Plot, Results, figures
from reportlib.figures.charts import Distribution, Distributions
from reportlib.results.model import ModelResult, ScoreType
from reportlib.stats.arrays import Floats
from reportlib.stats.curves import Histogram

MOST_OF_THE_RANGE = 0.5  # probabilities that reach past this are drawn from 0 to 1


def _with_histograms(models: Results) -> Results:
    return [model for model in models if model.histogram]


def _chart(context: Context, models: Results) -> Distributions:
    """For each model, a histogram of the scores of each real class."""
    rows = [_row(context, model) for model in models]
    label = context.words.probability if all(map(_gives_probabilities, models)) else "Score"
    if not models[0].labelled:
        return Distributions(rows, label, f"All {context.units}")
    return Distributions(rows, label, *_class_words(models))


def _class_words(models: Results) -> tuple[str, str]:
    class_names = {class_words(model) for model in models}
    return class_names.pop() if len(class_names) == 1 else ("positive", "negative")


def _gives_probabilities(model: ModelResult) -> bool:
    return model.score_scale is ScoreType.PROBABILITY and model.direction != "lower"


def _row(context: Context, model: ModelResult) -> Distribution:
    """On a scale that all probabilities share. Other scores may be in any unit, so each model's keep their own."""
    alike = [other for other in _with_histograms(context.audit.models) if other.name == model.name]
    if _gives_probabilities(model):
        alike = list(filter(_gives_probabilities, _with_histograms(context.audit.models)))
    histograms = list(map(_histogram, alike))
    low, high = min(one.edges[0] for one in histograms), max(one.edges[-1] for one in histograms)
    log_starts = [one.edges[0] for one in histograms if one.logarithmic]
    is_logarithmic = bool(log_starts and low >= 0)
    if _gives_probabilities(model):
        low, high = 0, 1 if high > MOST_OF_THE_RANGE else high
    if is_logarithmic:
        low = min(log_starts)
    span = float(low), float(high)
    return Distribution(model.name, context.style(model), _histogram(model), model.threshold, span, is_logarithmic)


def _caption(context: Context, models: Results) -> list[str]:
    scores = context.words.probability.lower() if all(map(_gives_probabilities, models)) else "score"
    parts = [f"Distribution of the {scores}"]
    labelled = [model for model in models if model.labelled]
    if labelled:
        positive, negative = _class_words(labelled)
        parts.append(f"Bars go up for {positive} {context.units} and down for {negative} ones.")
    if labelled and len(labelled) < len(models):
        parts.append(f"Where there is no truth, they go up for all {context.units}.")
    if any(model.threshold is not None for model in models):
        parts.append("A vertical line marks the threshold.")
    if any(model.runs for model in models):
        parts.append(f"All {run_noun(models)}s are taken together, and any line is at their mean threshold.")
    if any(model.score_levels for model in models):
        parts.append("The levels of an ordinal score are numbered from 1.")
    return parts


def _histogram(model: ModelResult) -> Histogram:
    """On the user's scale: where lower scores are positive, the audit has negated them."""
    histogram = model.histogram
    assert histogram
    if model.direction == "lower":
        return Histogram(-histogram.edges[::-1], histogram.positives[::-1], histogram.negatives[::-1])
    return histogram


def _medians(context: Context, model: ModelResult) -> str:
    """Where the scores lie, for alt text."""
    histogram = _histogram(model)
    positive, negative = (_median(histogram.edges, shares) for shares in (histogram.positives, histogram.negatives))
    if not model.labelled:
        return f"for {context.label(model)}, they centre near {positive}"
    return f"for {context.label(model)}, positives centre near {positive} and negatives near {negative}"


def _median(edges: Floats, shares: Floats) -> str:
    """The middle of its bin to two digits, or a whole number in that bin, as a rating is."""
    place = np.searchsorted(np.cumsum(shares), 0.5)
    low, high = edges[place], edges[place + 1]
    middle = (low + high) / 2
    if middle >= 1 and low <= round(middle) <= high:
        middle = round(middle)
    return format(float(f"{middle:.2g}"), "g")  # as 510 and not as 5.1e+02


DISTRIBUTIONS = Plot(
    "score distributions", "Distribution", _with_histograms, _chart, _caption, _medians,
    most_models=MOST_OVERLAID, most_panels=MOST_PANELS_ACROSS,
)  # fmt: skip


def mixes_truths(models: Results) -> bool:
    """Whether a panel would have rows with a truth beside rows with none, which it cannot show."""
    return any(len({model.labelled for model in alike}) > 1 for alike in by_dataset(models).values())


def distribution_figures(context: Context) -> Iterator[Figure]:
    models = context.audit.models
    for alike in (context.labelled, context.unlabelled) if mixes_truths(models) else (models,):
        yield from figures(context, DISTRIBUTIONS, alike)
