"""What abstentions add to a result: the matrix's extra row, the answered rows' measures, and the coverage curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportlib.audit.calls import whole
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import called_classes
from reportlib.data.sample import Binary, Multiclass, Outputs, Sample
from reportlib.results.model import ModelResult, ScoreType
from reportlib.results.performance import Answered, Confusion, Unanswered
from reportlib.stats.abstention import coverage_curve
from reportlib.stats.arrays import Flags, Floats
from reportlib.stats.multiclass import score_of

NO_ROWS = Confusion(0, 0, 0, 0)


def with_answered(result: ModelResult, sample: Sample[Outputs], on_answered: ModelResult | None) -> ModelResult:
    """Add one run's account of its answers. `on_answered` is its result on the answered rows, if there are any."""
    assert sample.answered is not None
    if on_answered is None:
        answered = Answered(0, {}, NO_ROWS if result.confusion else None)
    else:
        metrics = {key: estimate for key, estimate in on_answered.reported_metrics.items() if key != "coverage"}
        answered = Answered(on_answered.n, metrics, on_answered.confusion, on_answered.reliability)
    rows = sample.take(np.flatnonzero(~sample.answered))
    return replace(result, answered=answered, unanswered=Unanswered(rows.design.rows, _by_real_class(rows)))


def with_few_refusals_withheld(result: ModelResult, least_rows: int) -> ModelResult:
    """Their real classes are outcomes, like those of a small level."""
    if result.labelled and result.unanswered and 0 < result.unanswered.n < least_rows:
        return replace(result, unanswered=Unanswered(result.unanswered.n, None))
    return result


def _by_real_class(sample: Sample[Outputs]) -> dict[str, float]:
    task, design = sample.task, sample.design
    names: Sequence[str] = ()
    masses: Sequence[float] | Floats = ()
    if isinstance(task, Binary):
        names, masses = (task.positive, task.negative), [design.take(rows).total for rows in (task.truth, ~task.truth)]
    elif isinstance(task, Multiclass):
        names, masses = task.classes, design.sum_by(task.truth, len(task.classes))
    return dict(zip(names, map(whole, masses), strict=True))


def with_coverage_curve(result: ModelResult, answered: Sample[Outputs], settings: Settings) -> ModelResult:
    """Add accuracy against coverage, if the scores on the `answered` rows say how sure each answer is."""
    judged = _confidence_and_right(answered)
    if judged is None:
        return result
    coverage = result.metrics["coverage"].value if "coverage" in result.metrics else 1
    assert coverage is not None
    intervals = settings.intervals.on_sample(answered.design, answered.truths)
    curve = coverage_curve(*judged, answered.design, coverage, intervals, settings.least_rows)
    return replace(result, coverage_curve=curve)


def _confidence_and_right(sample: Sample[Outputs]) -> tuple[Floats, Flags] | None:
    task = sample.task
    if isinstance(task, Multiclass):
        called = called_classes(sample.of(task))
        if task.confidence is not None:
            return task.confidence, called == task.truth
        if task.has_probabilities:  # a class with no scores has no probability
            return np.nan_to_num(score_of(called, task.scores), posinf=0), called == task.truth
    if isinstance(task, Binary) and task.predicted is not None and task.score is not None:
        return _of_two_classes(sample.of(task), task.predicted, task.score)
    return None


def _of_two_classes(sample: Sample[Binary], called: Flags, score: Floats) -> tuple[Floats, Flags] | None:
    """A logit's sign is turned, which ranks the answers as their probabilities would."""
    scale = sample.task.scale
    if sample.direction == "lower" or scale is ScoreType.VALUE:
        return None
    confidence = np.where(called, score, -score if scale is ScoreType.LOGIT else 1 - score)
    # 1 − 0.3 is not quite 0.7, and must stay tied with it.
    return confidence.round(np.finfo(score.dtype).precision), called == sample.task.truth
