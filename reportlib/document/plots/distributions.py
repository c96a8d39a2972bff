"""Histograms of scores."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from reportlib.document.blocks import Figure
from reportlib.document.context import Context, by_dataset, by_model, is_labelled
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, class_words, sentences, some
from reportlib.document.plots.plot import Plot
from reportlib.document.study.grid import MOST_SIDE_BY_SIDE, figures_of, side_by_side
from reportlib.figures.charts import Distribution, Distributions, Facet
from reportlib.results.model import ModelResult, ScoreType
from reportlib.stats.curves import Histogram

MOST_DISTRIBUTIONS = 6  # stacked in one figure, which must fit a page
MOST_IN_A_PANEL = 4  # of the overview
MOST_OF_THE_RANGE = 0.5  # probabilities that reach past this are drawn from 0 to 1


def _models(context: Context) -> list[ModelResult]:
    return [model for model in context.audit.models if model.histogram]


def distributions_chart(context: Context, models: Sequence[ModelResult]) -> Distributions:
    """For each model, a histogram of the scores of each real class."""
    rows = [_row(context, model) for model in models]
    label = context.words.probability if all(map(_gives_probabilities, models)) else "Score"
    if all(row.is_logarithmic for row in rows):
        label += ", log scale"
    if not is_labelled(models[0]):
        return Distributions(rows, label, f"All {context.units}")
    return Distributions(rows, label, *_class_words(models))


def _class_words(models: Sequence[ModelResult]) -> tuple[str, str]:
    class_names = {class_words(model) for model in models}
    return class_names.pop() if len(class_names) == 1 else ("positive", "negative")


def _gives_probabilities(model: ModelResult) -> bool:
    return model.score_scale is ScoreType.PROBABILITY and model.direction != "lower"


def _row(context: Context, model: ModelResult) -> Distribution:
    """On a scale that all probabilities share. Other scores may be in any unit, so each model's keep their own."""
    alike = [other for other in _models(context) if other.name == model.name]
    if _gives_probabilities(model):
        alike = list(filter(_gives_probabilities, _models(context)))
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


def _caption(context: Context, models: Sequence[ModelResult]) -> str:
    scores = context.words.probability.lower() if all(map(_gives_probabilities, models)) else "score"
    parts = [f"Distribution of the {scores}."]
    labelled = list(filter(is_labelled, models))
    if labelled:
        positive, negative = _class_words(labelled)
        parts.append(f"Bars go up for {positive} {context.units} and down for {negative} ones.")
    if labelled and len(labelled) < len(models):
        parts.append(f"Where there is no truth, they go up for all {context.units}.")
    parts.append(_heights_note(context, models))
    if any(model.threshold is not None for model in models):
        parts.append("A vertical line marks the threshold.")
    if any(model.runs for model in models):
        parts.append("All runs are taken together, and any line is at their mean threshold.")
    if any(model.score_levels for model in models):
        parts.append("The levels of an ordinal score are numbered from 1.")
    return sentences(*parts)


def _heights_note(context: Context, models: Sequence[ModelResult]) -> str:
    are_shared = [distributions_chart(context, alike).shares_heights for alike in by_dataset(models).values()]
    if all(are_shared):
        scope = " for each class" if is_labelled(models[0]) else ""
        return f"{capitalised(model_noun().plural)} on one axis share a scale of height{scope}."
    if any(are_shared):
        return "The scales of height vary."
    return "Each histogram is scaled to its tallest bar."


def _figures(context: Context) -> Iterator[Figure]:
    models = _models(context)
    for names in batches(list(by_model(models)), MOST_DISTRIBUTIONS):
        drawn = [model for model in models if model.name in names]
        if context.is_grid:
            yield from _on_each_dataset(context, drawn)
            continue
        for alike in (list(filter(is_labelled, drawn)), [model for model in drawn if not is_labelled(model)]):
            if alike:
                alt = f"Score distributions: {some(_medians(context, model) for model in alike)}."
                yield Figure("score distributions", _caption(context, alike), alt, distributions_chart(context, alike))


def _on_each_dataset(context: Context, models: Sequence[ModelResult]) -> Iterator[Figure]:
    facets = [Facet(dataset, distributions_chart(context, alike)) for dataset, alike in by_dataset(models).items()]
    charts = map(side_by_side, batches(facets, MOST_SIDE_BY_SIDE))
    caption = _caption(context, models)
    return figures_of(context, "score distributions", caption, models, partial(_medians, context), charts)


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
    centres = (histogram.edges[1:] + histogram.edges[:-1]) / 2
    positive = centres[np.searchsorted(np.cumsum(histogram.positives), 0.5)]
    negative = centres[np.searchsorted(np.cumsum(histogram.negatives), 0.5)]
    if not is_labelled(model):
        return f"for {model.key}, they centre near {_roughly(positive)}"
    return f"for {model.key}, positives centre near {_roughly(positive)} and negatives near {_roughly(negative)}"


def _roughly(score: float) -> str:
    """Two significant digits, written as 510 and not as 5.1e+02."""
    return format(float(f"{score:.2g}"), "g")


DISTRIBUTIONS = Plot("Distribution", _models, distributions_chart, _caption, _medians, _figures, MOST_IN_A_PANEL)
