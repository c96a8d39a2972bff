"""Whether a model has two classes or several. This is decided here, and nowhere else."""

from collections.abc import Hashable, Sequence

from reportlib import limits
from reportlib.config.schema import Model
from reportlib.config.values import THRESHOLD_CHOICES
from reportlib.data.columns import Column
from reportlib.data.levels import merged_spellings
from reportlib.data.names import IS_POSITIVE
from reportlib.data.sample import Binary, Multiclass
from reportlib.data.several_classes import ask_about_case, read_several_classes
from reportlib.data.two_classes import TwoClasses, read_two_classes
from reportlib.notices import MergedSpellings, Notice


class TaskReader:
    """Models on the same rows share their truth, so it is sorted into classes once."""

    def __init__(self) -> None:
        self._two_classes: dict[Hashable, TwoClasses] = {}

    def read(
        self, model: Model, truth: Column, predicted: Column | None, scores: Sequence[Column]
    ) -> Binary | Multiclass:
        """The truth and the predictions as arrays."""
        may_be_several = bool(model.scores) or not (model.positive or model.score)
        if may_be_several and predicted:
            ask_about_case(truth, predicted)
        if model.scores or (may_be_several and count_classes(truth) > 2):
            classes = read_several_classes(truth, predicted, list(model.scores or ()))
            return Multiclass(classes.names, classes.truth, classes.predicted, tuple(score.numbers for score in scores))

        if scores and not predicted and model.threshold is None:
            _require_probabilities(scores[0])
        key = truth, predicted, model.positive, tuple(model.negative or ())
        if key not in self._two_classes:
            count_classes(truth)
            self._two_classes[key] = read_two_classes(truth, predicted, model)
        return Binary(*self._two_classes[key], score=scores[0].numbers if scores else None)


def count_classes(truth: Column) -> int:
    """How many classes occur. Too many stop the build."""
    count = len(truth.labels.present())
    limits.enforce(count, limits.CLASSES, truth.place, "classes", "Is this the column with the real class?")
    return count


def merged_classes(truth: Column, predicted: Column | None) -> list[Notice]:
    """The spellings that were taken as one class, within a column or between the two."""
    notices = merged_spellings(truth, least_rows=1)
    if not predicted:
        return notices
    notices += merged_spellings(predicted, least_rows=1)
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
