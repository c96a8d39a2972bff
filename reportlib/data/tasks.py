"""Whether a model has two classes or several. This is decided here, and nowhere else."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reportlib import limits
from reportlib.config.schema import Model
from reportlib.config.values import THRESHOLD_CHOICES
from reportlib.data.columns import Column
from reportlib.data.levels import merged_spellings
from reportlib.data.names import IS_POSITIVE
from reportlib.data.sample import Binary, BinaryOutputs, Multiclass, MulticlassOutputs, Outputs
from reportlib.data.several_classes import ask_about_case, read_several_classes
from reportlib.data.two_classes import read_two_classes, read_two_outputs
from reportlib.notices import MergedSpellings, Notice
from reportlib.numerals import natural_order
from reportlib.results.model import ScoreType


class ModelColumns(NamedTuple):
    """A model's columns on one set of rows."""

    truth: Column | None
    predicted: Column | None
    scores: Sequence[Column]


class TaskClasses(NamedTuple):
    """What a model tells apart, on all of its data sets."""

    has_several_classes: bool
    classes: Mapping[str, str]  # by key, the names of those that occur on any


def decide_task(model: Model, on_each_dataset: Sequence[ModelColumns]) -> TaskClasses:
    """Several classes, if each has its scores, or if labels of over two come with no word of a positive one."""
    labelled = [columns.truth for columns in on_each_dataset if columns.truth]
    with_classes = labelled or [columns.predicted for columns in on_each_dataset if columns.predicted]
    classes: dict[str, str] = {}
    for column in with_classes:
        classes = present_classes(column) | classes
    in_order = {key: classes[key] for key in sorted(classes, key=lambda key: (natural_order(key), key))}
    may_be_several = bool(model.scores) or not (model.positive or model.score)
    for truth, predicted, _ in on_each_dataset:
        if may_be_several and truth and predicted:
            ask_about_case(truth, predicted)
    return TaskClasses(bool(model.scores) or (may_be_several and len(classes) > 2), in_order)


def read_task(model: Model, kind: TaskClasses, columns: ModelColumns) -> Outputs:
    """The predictions as arrays, with the truth if there is one."""
    if kind.has_several_classes:
        return _multiclass(model, kind, columns)
    truth, predicted, scores = columns
    if scores and not predicted and model.threshold is None:
        _require_probabilities(scores[0])
    score = scores[0].numbers if scores else None
    if truth is None:
        positive, negative, called = read_two_outputs(predicted, model, kind.classes)
        return BinaryOutputs(positive=positive, negative=negative, predicted=called, score=score)
    two = read_two_classes(truth, predicted, model, kind.classes)
    return Binary(positive=two.positive, negative=two.negative, truth=two.truth, predicted=two.predicted, score=score)


def _multiclass(model: Model, kind: TaskClasses, columns: ModelColumns) -> MulticlassOutputs:
    several = read_several_classes(columns.truth, columns.predicted, model, kind.classes, list(model.scores or ()))
    scores = tuple(score.numbers for score in columns.scores)
    score_type = ScoreType.VALUE if scores else None
    if scores and model.direction == "higher" and all(score.min() >= 0 and score.max() <= 1 for score in scores):
        score_type = ScoreType.PROBABILITY
    outputs = MulticlassOutputs(
        classes=several.names, predicted=several.predicted, scores=scores, score_type=score_type
    )
    return outputs if several.truth is None else Multiclass(**vars(outputs), truth=several.truth)


def present_classes(column: Column) -> dict[str, str]:
    """The classes that occur. Too many stop the build."""
    present = column.labels.present()
    limits.enforce(len(present), limits.CLASSES, column.place, "classes", "Is this the column with the classes?")
    return present


def merged_classes(truth: Column | None, predicted: Column | None) -> list[Notice]:
    """The spellings that were taken as one class, within a column or between the two."""
    notices = [notice for column in (truth, predicted) if column for notice in merged_spellings(column, least_rows=1)]
    if not truth or not predicted:
        return notices
    real = dict(zip(truth.labels.keys, truth.labels.names, strict=True))
    listed_already = {*truth.labels.case_variants, *predicted.labels.case_variants, *IS_POSITIVE}
    pairs = []
    for key, name in zip(predicted.labels.keys, predicted.labels.names, strict=True):
        if key in real and key not in listed_already and name != real[key] and name.lower() == real[key].lower():
            pairs.append((real[key], name))
    if pairs:
        notices.append(MergedSpellings(predicted.name, tuple(pairs)))
    return notices


def _require_probabilities(score: Column) -> None:
    values = score.numbers
    if values.min() < 0 or values.max() > 1:
        advice = f"so there is no default threshold. Set `threshold` to {THRESHOLD_CHOICES}."
        score.refuse((values < 0) | (values > 1), f"the score {{}} is outside 0 to 1, {advice}")
