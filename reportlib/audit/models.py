"""One model on one set of rows: fit its decision, measure it, and break the results down."""

from collections.abc import Iterable
from dataclasses import replace

from reportlib.audit.calls import Assessment
from reportlib.audit.decision import RankedSample, fit_decision
from reportlib.audit.groups import with_folds, with_groups
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import assess_several_classes
from reportlib.audit.two_classes import assess_counts, assess_two_classes
from reportlib.conditions import as_where
from reportlib.config.schema import Model
from reportlib.data.sample import Binary, Predictions, Sample
from reportlib.stats.thresholds import Rule


def assess_predictions(model: Model, predictions: Predictions, settings: Settings) -> Assessment:
    """A model that has a prediction for each row."""
    assessment = _assess_sample(model, predictions, settings)
    assert assessment.calls
    design = predictions.sample.design
    result = replace(
        assessment.result,
        dropped=predictions.flow.dropped,
        rows=predictions.flow,
        where=as_where(predictions.conditions) or None,
        conditions=predictions.conditions,
        weighted=design.weight is not None,
        clusters=design.clusters or None,
    )
    result = with_groups(result, assessment.calls, predictions.groups, settings)
    result = with_folds(result, assessment.calls, predictions.folds, settings)
    return replace(assessment, result=result)


def assess_counted(model: Model, peers: Iterable[tuple[Model, Predictions]], settings: Settings) -> Assessment:
    """A model given as four counts. They name no classes, so it borrows those of a peer with the same positive one."""
    assert model.counts
    for peer, predictions in peers:
        task = predictions.sample.task
        if isinstance(task, Binary) and peer.positive == model.positive:
            return assess_counts(model.name, model.counts, (task.positive, task.negative), settings)
    negative = " or ".join(name for name in model.negative or () if name != "rest")
    names = "Positive", negative or "Negative"
    if model.positive:
        names = model.positive, negative or f"Not {model.positive}"
    return assess_counts(model.name, model.counts, names, settings)


def _assess_sample(model: Model, predictions: Predictions, settings: Settings) -> Assessment:
    task, design, direction = predictions.sample.task, predictions.sample.design, predictions.sample.direction
    if not isinstance(task, Binary):
        return assess_several_classes(model.name, Sample(task, design, direction), settings)
    keep_order = settings.has_paired_tests or isinstance(model.threshold, Rule)
    ranked = RankedSample(Sample(task, design, direction), keep_order)
    return assess_two_classes(model.name, ranked, fit_decision(ranked, model.threshold), model.threshold, settings)
