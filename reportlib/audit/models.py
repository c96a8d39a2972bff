"""One model through a study: its results on each data set, broken down and set against the first."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportlib.audit.answers import with_few_refusals_withheld
from reportlib.audit.calls import Assessment
from reportlib.audit.centres import with_centres
from reportlib.audit.correction import checked_rates, with_correction
from reportlib.audit.decision import RankedSample, ThresholdSetting
from reportlib.audit.disclosure.thresholds import without_other_curves
from reportlib.audit.folds import with_folds
from reportlib.audit.groups import with_groups
from reportlib.audit.horizon import summary_of
from reportlib.audit.measuring import ModelRuns, measured_runs
from reportlib.audit.multilabel import (
    printed_alike,
)
from reportlib.audit.periods import with_periods
from reportlib.audit.raters import agreement_with_raters
from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.audit.shift import OutputReference, shift_between
from reportlib.audit.slices import with_slices
from reportlib.audit.two_classes import BinaryCalls
from reportlib.conditions import as_where
from reportlib.data.sample import (
    Binary,
    BinaryOutputs,
    MultilabelOutputs,
    Outputs,
    Predictions,
    Run,
    Sample,
)
from reportlib.notation import level_name
from reportlib.results.model import ModelResult
from reportlib.results.performance import RunResult
from reportlib.results.records import By
from reportlib.stats import curves
from reportlib.stats.ranking import Ranking


def assess_model(
    name: str,
    setting: ThresholdSetting,
    data: Mapping[str | None, Predictions],
    tune_on: str | None,
    settings: Settings,
) -> dict[str | None, tuple[ModelResult, list[Assessment]]]:
    """A model's result on each data set, with each run's evidence for comparing it."""
    assessed = measured_runs(name, setting, data, tune_on, settings)
    first_dataset = next(iter(data))
    first = assessed[first_dataset]
    reference = None if first_dataset is None else OutputReference(first.selections, settings)
    checked_on = next((dataset for dataset in data if data[dataset].sample.truths), None)
    results = {}
    for number, dataset in enumerate(data):
        of_dataset = settings.starting_part("data set", number, len(data))
        task = data[dataset].sample.task
        if settings.corrects_prevalence and isinstance(task, BinaryOutputs) and not isinstance(task, Binary):
            rates = checked_rates(assessed[checked_on].runs, settings.intervals) if checked_on else ()
            of_dataset = replace(of_dataset, checked_rates=rates)
        result = _described(assessed[dataset], dataset, of_dataset)
        result = _broken_down(result, assessed[dataset], reference, of_dataset)
        if of_dataset.checked_rates is not None:
            result = with_correction(result, assessed[dataset].selections, checked_on, of_dataset)
        if reference and dataset != first_dataset:
            later = assessed[dataset]
            psi = reference.psi(later.selections)
            if first.predictions.run_names == later.predictions.run_names:
                shift = shift_between(first.runs, later.runs, settings)
            else:
                shift = shift_between([first.as_one_run], [later.as_one_run], settings)
            result = replace(result, metrics={**result.metrics, "psi": psi}, shift=shift or None)
        results[dataset] = result
    alike = printed_alike(_with_one_printed_threshold(list(results.values())))
    return {dataset: (result, assessed[dataset].runs) for dataset, result in zip(data, alike, strict=True)}


def _described(assessed: ModelRuns, dataset: str | None, settings: Settings) -> ModelResult:
    """The mean over the runs, with what is known of its rows and its scores."""
    predictions, design = assessed.predictions, assessed.predictions.sample.design
    task = predictions.sample.task
    result = with_few_refusals_withheld(assessed.mean, settings.least_rows)
    result = replace(
        result,
        dataset=dataset,
        coverage_curve=tuple(dict.fromkeys(result.coverage_curve)),  # steps that share a point
        score_type=task.score_type,
        score_scale=task.scale if isinstance(task, BinaryOutputs | MultilabelOutputs) else None,
        score_levels=task.levels if isinstance(task, BinaryOutputs) else (),
        negative_classes=task.negative_classes if isinstance(task, Binary) else (),
        positive_classes=task.positive_classes if isinstance(task, Binary) else (),
        dropped=predictions.flow.dropped,
        rows=predictions.flow,
        where=as_where(predictions.conditions) or None,
        conditions=predictions.conditions,
        weighted=design.weight is not None or bool(result.censored),
        clusters=design.clusters or None,
        extraction=predictions.extraction,
    )
    if predictions.horizon and isinstance(task, Binary) and task.followup:
        result = replace(result, followup=summary_of(task.followup, predictions.horizon))
    if predictions.votes is not None:
        result = replace(result, raters=agreement_with_raters(predictions, assessed.scored, settings.intervals))
    return without_other_curves(result, settings.least_rows) if settings.is_strict else result


def _broken_down(
    result: ModelResult, assessed: ModelRuns, reference: OutputReference | None, settings: Settings
) -> ModelResult:
    predictions = assessed.predictions
    if len(predictions.runs) > 1:
        runs = [
            _run_result(run, assessment.result) for run, assessment in zip(predictions.runs, assessed.runs, strict=True)
        ]
        result = replace(result, runs=tuple(runs), histogram=result.histogram and _histogram_of_all(assessed))
    calls = OverRuns([run.all_calls for run in assessed.runs if run.all_calls] or assessed.selections)
    result = with_groups(result, calls, predictions.groups, settings)
    result = with_slices(result, [run.calls for run in assessed.runs if run.calls], predictions.slice_columns, settings)
    if By.FOLD in predictions.groupings:
        result = with_folds(result, calls, predictions, settings)
    if By.CENTRE in predictions.groupings:
        result = with_centres(result, calls, predictions.groupings[By.CENTRE][0], settings)
    if predictions.calendar:
        (periods,) = predictions.groupings[By.PERIOD]
        result = with_periods(result, calls, assessed.scored, predictions.calendar, periods, reference, settings)
    return result


def _run_result(run: Run, result: ModelResult) -> RunResult:
    assert run.subset
    return RunResult(
        column=run.subset.conditions[0].column,
        level=level_name(run.subset),
        subset=run.subset,
        n=result.n,
        positives=result.positives,
        censored=result.censored,
        band=result.band,
        confusion=result.confusion,
        metrics=result.metrics,
        cross_validated=result.cross_validated,
        threshold=result.threshold,
    )


def _histogram_of_all(assessed: ModelRuns) -> curves.Histogram:
    """The scores of all runs together."""
    with_truth: list[Sample[Outputs]] = [
        run.calls.sample for run in assessed.runs if isinstance(run.calls, BinaryCalls)
    ]
    samples = with_truth or [run.sample for run in assessed.predictions.runs]
    stacked = samples[0].take(np.tile(np.arange(samples[0].design.length), len(samples)))
    tasks = [sample.task for sample in samples]
    scores = [task.score for task in tasks if isinstance(task, BinaryOutputs) and task.score is not None]
    assert isinstance(stacked.task, BinaryOutputs)
    ranking = RankedSample(stacked.of(replace(stacked.task, score=np.concatenate(scores)))).ranking
    return curves.histogram(Ranking(ranking.negatives, ranking.negatives) if ranking.undefined_reason else ranking)


def _with_one_printed_threshold(results: list[ModelResult]) -> list[ModelResult]:
    """A shortened threshold must flag the same rows on every data set, so the one with the most digits holds."""
    with_one = [result for result in results if not result.threshold_range]
    printed = [result.printed_threshold for result in with_one if result.printed_threshold is not None]
    most_exact = None
    if printed and len(printed) == len(with_one):
        most_exact = min(printed) if results[0].direction == "lower" else max(printed)
    return [result if result.threshold_range else replace(result, printed_threshold=most_exact) for result in results]
