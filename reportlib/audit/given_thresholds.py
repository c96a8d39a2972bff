"""The thresholds that a config gives, as numbers and rules."""

from collections.abc import Sequence

from reportlib.audit.decision import StoredThreshold, ThresholdSetting
from reportlib.config.schema import Model
from reportlib.config.thresholds import FromBaseline, OrdinalLevel
from reportlib.data.sample import BinaryOutputs, MultilabelOutputs, Predictions
from reportlib.data.scores import level_number
from reportlib.data.stored import Baseline, stored_threshold
from reportlib.errors import InputError, quoted
from reportlib.stats.thresholds import Rule


def threshold_setting(model: Model, baseline: Baseline | None, predictions: Predictions) -> ThresholdSetting:
    """The config's `threshold`, with a number in place of a level or of the word `baseline`."""
    task, threshold = predictions.sample.task, model.threshold
    if not isinstance(threshold, FromBaseline):
        return _as_number(threshold, task.levels if isinstance(task, BinaryOutputs) else ())
    if isinstance(task, MultilabelOutputs) and task.labels[0].predicted is None:
        return {label.positive: StoredThreshold(stored_threshold(baseline, model, label)) for label in task.labels}
    if isinstance(task, BinaryOutputs) and task.predicted is None:
        return StoredThreshold(stored_threshold(baseline, model, task))
    return None


def operating_points_of(model: Model, predictions: Predictions) -> tuple[float | Rule, ...] | None:
    """The config's `operating_points`, with a number in place of each level."""
    task = predictions.sample.task
    if model.operating_points is None or not isinstance(task, BinaryOutputs) or task.score is None:
        return None
    if model.operating_points and len(predictions.runs) > 1:
        raise InputError(
            f"model {quoted(model.name)}: `operating_points` are not averaged over runs. Keep one run with `where`, "
            "or remove them."
        )
    points = [_as_number(point, task.levels) for point in model.operating_points]
    return tuple(point for point in points if point is not None)


def _as_number(threshold: float | Rule | OrdinalLevel | None, levels: Sequence[str]) -> float | Rule | None:
    if isinstance(threshold, OrdinalLevel) or (levels and isinstance(threshold, float)):
        return level_number(threshold, levels)
    return threshold
