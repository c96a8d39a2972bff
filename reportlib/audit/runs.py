"""A model's results as the mean of its runs'. With one run, they are that run's."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import TypeVar

from reportlib.audit.calls import Assessment, Measurable, TalliedPerformance, whole
from reportlib.audit.settings import Settings
from reportlib.metrics import METRICS
from reportlib.results.model import Matrix, ModelResult
from reportlib.results.performance import (
    Answered,
    AtPrevalence,
    ClassResult,
    Confusion,
    CrossValidated,
    LabelResult,
    Metrics,
    Performance,
    Unanswered,
)
from reportlib.stats.abstention import mean_coverage_curve
from reportlib.stats.arrays import Ints
from reportlib.stats.curves import RocPath
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.net_benefit import NetBenefit
from reportlib.stats.runs import mean, mean_bins, mean_curve, mean_over_runs, mean_reliability, mean_smooth_curve
from reportlib.stats.scorecard import Gain

Result = TypeVar("Result", bound=Performance)
Cut = TypeVar("Cut", ModelResult, LabelResult)  # what has a threshold


@dataclass(frozen=True, eq=False)
class OverRuns:
    """Each run's calls on the same rows."""

    runs: Sequence[Measurable]

    @property
    def design(self) -> Design:
        """How the rows were sampled."""
        return self.runs[0].design

    def measure(self, rows: Ints, settings: Settings, with_balance: bool = False) -> TalliedPerformance:
        """The mean of the main measures on some of the rows."""
        parts = (run.take(rows) for run in self.runs)
        measured = [part.measure(settings.on_sample(part.design, part.truths), with_balance) for part in parts]
        tallies = tuple(tally for run in measured for tally in run.tallies)
        selections = tuple(tally for run in measured for tally in run.selections or run.tallies)
        of_scores = tuple(evidence for run in measured for evidence in run.of_scores)
        performance = mean_performance([run.performance for run in measured], settings)
        return TalliedPerformance(performance, tallies, selections, of_scores)


def mean_metrics(runs: Sequence[Metrics], settings: Settings) -> dict[str, Estimate]:
    """Each measure that every run has."""
    means = {}
    for key in runs[0]:
        if all(key in metrics for metrics in runs):
            estimates = [metrics[key] for metrics in runs]
            means[key] = mean_over_runs(estimates, settings.intervals, METRICS[key].lowest, METRICS[key].highest)
    return means


def mean_performance(runs: Sequence[Result], settings: Settings) -> Result:
    """The measures and the matrix's cells. What describes the cases is the same in every run."""
    if len(runs) == 1:
        return runs[0]
    metrics = mean_metrics([run.metrics for run in runs], settings)
    confusions = [run.confusion for run in runs if run.confusion]
    held_out = [run.cross_validated for run in runs if run.cross_validated]
    cross_validated = None
    if held_out:
        confusion = _mean_confusion([run.confusion for run in held_out])
        cross_validated = CrossValidated(confusion, mean_metrics([run.metrics for run in held_out], settings))
    return replace(
        runs[0],
        metrics=metrics,
        band=settings.band(metrics),
        confusion=_mean_confusion(confusions) if confusions else None,
        cross_validated=cross_validated,
    )


def mean_result(assessments: Sequence[Assessment], settings: Settings) -> ModelResult:
    """Every part of a model's result."""
    runs = [assessment.result for assessment in assessments]
    if len(runs) == 1:
        return runs[0]
    classes = [_mean_class(alike, settings) for alike in zip(*(run.classes for run in runs), strict=True)]
    checks = [run.label_check for run in runs if run.label_check]
    result = replace(
        mean_performance(runs, settings),
        matrix=_mean_matrix([run.matrix for run in runs if run.matrix]),
        classes=tuple(classes),
        at_prevalence=_mean_restated(runs, settings),
        label_check=max(checks, key=lambda check: check.disagree, default=None),
        answered=_mean_answered([run.answered for run in runs if run.answered], settings),
        unanswered=_mean_unanswered([run.unanswered for run in runs if run.unanswered]),
    )
    return _with_mean_curves(_with_mean_threshold(result, runs), assessments, settings)


def _with_mean_curves(result: ModelResult, assessments: Sequence[Assessment], settings: Settings) -> ModelResult:
    runs, intervals = [assessment.result for assessment in assessments], settings.intervals
    are_probabilities = all(run.calibration for run in runs)
    fits = [assessment.smooth_fit for assessment in assessments if assessment.smooth_fit]
    return replace(
        result,
        distinct_scores=result.distinct_scores if len({run.distinct_scores for run in runs}) == 1 else None,
        curve=_mean_curve([run.curve for run in runs]),
        gains=_mean_gains(runs, settings),
        calibration=mean_bins([run.calibration for run in runs], intervals) if are_probabilities else (),
        smooth_calibration=mean_smooth_curve([run.smooth_calibration for run in runs], fits, intervals),
        reliability=mean_reliability([run.reliability for run in runs], intervals),
        coverage_curve=mean_coverage_curve([run.coverage_curve for run in runs], intervals),
        net_benefit=_mean_net_benefit([run.net_benefit for run in runs], settings),
    )


def _with_mean_threshold(result: Cut, runs: Sequence[Cut]) -> Cut:
    thresholds = [run.threshold for run in runs if run.threshold is not None]
    if not thresholds or (len(thresholds) == len(runs) and min(thresholds) == max(thresholds)):
        return result
    extremes = min(thresholds), max(thresholds)
    return replace(result, threshold=mean(thresholds), printed_threshold=None, threshold_range=extremes)


def _mean_answered(runs: Sequence[Answered], settings: Settings) -> Answered | None:
    if not runs:
        return None
    confusions = [run.confusion for run in runs if run.confusion]
    return Answered(
        n=whole(mean([run.n for run in runs])),
        metrics=mean_metrics([run.metrics for run in runs], settings),
        confusion=_mean_confusion(confusions) if confusions else None,
        reliability=mean_reliability([run.reliability for run in runs], settings.intervals),
    )


def _mean_unanswered(runs: Sequence[Unanswered]) -> Unanswered | None:
    if not runs:
        return None
    of_runs = [run.by_class or {} for run in runs]
    by_class = {name: whole(mean([masses[name] for masses in of_runs])) for name in of_runs[0]}
    return Unanswered(whole(mean([run.n for run in runs])), by_class)


def _mean_class(runs: Sequence[ClassResult], settings: Settings) -> ClassResult:
    result = replace(mean_performance(runs, settings), curve=_mean_curve([run.curve for run in runs]))
    if isinstance(result, LabelResult):
        labels = [run for run in runs if isinstance(run, LabelResult)]
        return _with_mean_threshold(replace(result, at_prevalence=_mean_restated(labels, settings)), labels)
    return result


def _mean_curve(curves: Sequence[RocPath | None]) -> RocPath | None:
    drawn = [curve for curve in curves if curve]
    return mean_curve(drawn) if drawn else None


def _mean_confusion(runs: Sequence[Confusion]) -> Confusion:
    return Confusion(*(whole(mean(cell)) for cell in zip(*map(astuple, runs), strict=True)))


def _mean_matrix(runs: Sequence[Matrix]) -> Matrix | None:
    if not runs:
        return None
    place = {name: number for number, name in enumerate(runs[0])}
    matrix = {}
    for real in runs[0]:
        rows = [run[real] for run in runs]
        estimated = sorted({name for row in rows for name in row}, key=place.__getitem__)
        matrix[real] = {name: whole(mean([row.get(name, 0) for row in rows])) for name in estimated}
    return matrix


def _mean_gains(runs: Sequence[ModelResult], settings: Settings) -> tuple[Gain, ...]:
    tenths = []
    for alike in zip(*(run.gains for run in runs), strict=True):
        captured = mean_over_runs([gain.captured for gain in alike], settings.intervals, 0, 1)
        edge = alike[0].edge if len({gain.edge for gain in alike}) == 1 else None
        tenths.append(Gain.of(alike[0].depth, mean([gain.rate for gain in alike]), captured, alike[0].n, edge))
    return tuple(tenths)


def _mean_restated(runs: Sequence[Cut], settings: Settings) -> tuple[AtPrevalence, ...]:
    restated = []
    for alike in zip(*(run.at_prevalence for run in runs), strict=True):
        metrics = mean_metrics([run.metrics for run in alike], settings)
        net_benefit = _mean_net_benefit([run.net_benefit for run in alike], settings)
        restated.append(AtPrevalence(alike[0].prevalence, metrics, net_benefit))
    return tuple(restated)


def _mean_net_benefit(curves: Sequence[Sequence[NetBenefit]], settings: Settings) -> tuple[NetBenefit, ...]:
    if not all(curves):
        return ()
    points = []
    for alike in zip(*curves, strict=True):
        benefit = mean_over_runs([point.estimate for point in alike], settings.intervals)
        points.append(alike[0].with_estimate(benefit))
    return tuple(points)
