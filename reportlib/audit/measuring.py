"""A model's runs on each data set: its decision is fitted once, and each run is measured by its task."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportlib.audit.answers import with_answered, with_coverage_curve
from reportlib.audit.calls import Assessment
from reportlib.audit.decision import Decision, RankedSample, ThresholdSetting, fit_decision, held, mean_decision
from reportlib.audit.disclosure.thresholds import thinned
from reportlib.audit.horizon import Cohort, with_the_censored
from reportlib.audit.multilabel import (
    Decisions,
    assess_label_outputs,
    assess_multilabel,
    label_selections,
)
from reportlib.audit.readers import with_mean_of_readers
from reportlib.audit.runs import mean_result
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import assess_several_classes
from reportlib.audit.two_classes import assess_counts, assess_two_classes, check_labels
from reportlib.audit.unlabelled import (
    Selections,
    assess_class_outputs,
    assess_two_outputs,
    class_selections,
    two_class_selections,
)
from reportlib.config.classes import Counts
from reportlib.config.schema import Model
from reportlib.data.classes import either
from reportlib.data.sample import (
    Binary,
    BinaryOutputs,
    Multiclass,
    Multilabel,
    MultilabelOutputs,
    Outputs,
    Predictions,
    Run,
    Sample,
)
from reportlib.results.model import Key, ModelResult, ScoreType, ThresholdRule
from reportlib.stats.thresholds import Rule

Fitted = Decision | Decisions | None  # None with several classes, where there is nothing to fit


@dataclass(frozen=True, eq=False)
class ModelRuns:
    """One model on one data set, run by run."""

    predictions: Predictions
    runs: list[Assessment]
    decisions: list[Fitted]
    mean: ModelResult

    def decisions_for(self, other: Predictions) -> Sequence[Fitted]:
        """On other rows, a run that was fitted here keeps its threshold, and any other gets their mean."""
        if len(self.decisions) == 1:
            return self.decisions * len(other.runs)
        mean: Fitted = None
        if of_labels := [run for run in self.decisions if isinstance(run, tuple)]:
            mean = tuple(map(mean_decision, zip(*of_labels, strict=True)))
        elif of_two_classes := [run for run in self.decisions if isinstance(run, Decision)]:
            mean = mean_decision(of_two_classes)
        own = dict(zip(self.predictions.run_names, self.decisions, strict=True))
        return [own.get(name, mean) for name in other.run_names] or [mean]

    @property
    def as_one_run(self) -> Assessment:
        """The mean, with the truth and the design that all runs share."""
        return replace(self.runs[0], result=self.mean)

    @cached_property
    def selections(self) -> list[Selections]:
        """Each run's calls and scores on the rows that are audited."""
        return [
            _selections(run.sample, decision)
            for run, decision in zip(self.predictions.runs, self.decisions, strict=True)
        ]

    @property
    def scored(self) -> list[Selections]:
        """The same on every row that has a prediction."""
        runs = self.predictions.runs
        if runs[0].scored is runs[0].sample:
            return self.selections
        return [_selections(run.scored, decision) for run, decision in zip(runs, self.decisions, strict=True)]


def measured_runs(
    name: str,
    setting: ThresholdSetting,
    data: Mapping[str | None, Predictions],
    tune_on: str | None,
    settings: Settings,
) -> dict[str | None, ModelRuns]:
    """Each run on each data set, with a rule fitted on `tune_on`, or else on the first, and held on the others."""
    tune_on = tune_on or next(iter(data))
    assessed: dict[str | None, ModelRuns] = {}
    for number, dataset in enumerate(sorted(data, key=lambda dataset: dataset != tune_on)):
        of_dataset = settings.starting_part("data set", number, len(data))
        is_held = isinstance(setting, Rule) and tune_on in assessed
        fitted = assessed[tune_on].decisions_for(data[dataset]) if is_held else None
        assessed[dataset] = _assess_runs(Key(name, dataset), data[dataset], setting, fitted, of_dataset)
    return assessed


def assess_counted(model: Model, peers: Iterable[tuple[Model, Predictions]], settings: Settings) -> Assessment:
    """A model given as four counts. They name no classes, so it borrows those of a peer with the same positive one."""
    assert isinstance(model.counts, Counts)
    for peer, predictions in peers:
        task = predictions.sample.task
        if isinstance(task, Binary) and peer.positive == model.positive:
            return assess_counts(model.name, model.counts, (task.positive, task.negative), settings)
    negative = either(name for name in model.negative or () if name != "rest")
    names = "Positive", negative or "Negative"
    if model.positive:
        names = either(model.positive), negative or f"Not {either(model.positive)}"
    return assess_counts(model.name, model.counts, names, settings)


def assess_matrix(name: str, sample: Sample[Binary | Multiclass], settings: Settings) -> Assessment:
    """A model given as counts with a row for each class."""
    assessment, _ = _assess_run(Key(name), sample, None, None, settings)
    return replace(assessment, result=replace(assessment.result, threshold_rule=ThresholdRule("counts")))


def _assess_runs(
    key: Key,
    predictions: Predictions,
    setting: ThresholdSetting,
    fitted: Sequence[Fitted] | None,
    settings: Settings,
) -> ModelRuns:
    if predictions.has_readers:
        settings = replace(settings, has_paired_tests=True)  # each reader is paired with every other
    settings = replace(settings, is_one_of_runs=len(predictions.runs) > 1)
    outcomes = []
    for number, run in enumerate(predictions.runs):
        of_run = settings.starting_part("run", number, len(predictions.runs))
        outcomes.append(_assess_run(key, run.sample, setting, fitted[number] if fitted else None, of_run))
    assessments = [
        replace(assessment, result=_with_answers(assessment.result, run, settings))
        for run, (assessment, _) in zip(predictions.runs, outcomes, strict=True)
    ]
    mean = mean_result(assessments, settings)
    if predictions.has_readers:
        mean = with_mean_of_readers(mean, assessments, settings.intervals)
    return ModelRuns(predictions, assessments, [decision for _, decision in outcomes], mean)


def _with_answers(result: ModelResult, run: Run, settings: Settings) -> ModelResult:
    """What `abstain`, or a confidence, adds to a run's result."""
    may_abstain = run.sample.answered is not None
    if may_abstain:
        on_answered = result if run.answered else None
        if run.answered and run.answered is not run.sample:
            on_answered = _assess_run(result.key, run.answered, None, None, settings)[0].result
        result = with_answered(result, run.sample, on_answered)
    if run.answered and (may_abstain or run.answered.task.score_type is ScoreType.CONFIDENCE):
        result = with_coverage_curve(result, run.answered, settings)
    return result


def _assess_run(
    key: Key, sample: Sample[Outputs], setting: ThresholdSetting, fitted: Fitted, settings: Settings
) -> tuple[Assessment, Fitted]:
    """The one place where the audit asks which task a sample has."""
    task, settings = sample.task, settings.on_sample(sample.design, sample.truths)
    if isinstance(task, Binary) and task.followup:
        cohort = Cohort(sample.of(task))
        assert cohort.known
        of_known, at_horizon = _assess_run(key, cohort.known, setting, fitted, settings)
        assert isinstance(at_horizon, Decision)
        return with_the_censored(of_known, cohort, at_horizon, settings), at_horizon
    if isinstance(task, MultilabelOutputs):
        assert not isinstance(fitted, Decision)
        if isinstance(task, Multilabel):
            return assess_multilabel(key, sample.of(task), setting, fitted, settings)
        return assess_label_outputs(key, sample.of(task), setting, fitted, settings)
    if isinstance(task, Multiclass):
        return assess_several_classes(key.model, sample.of(task), settings), None
    if not isinstance(task, BinaryOutputs):
        return assess_class_outputs(key.model, sample.of(task), settings), None
    is_tuned_here = isinstance(setting, Rule) and fitted is None
    ranked = RankedSample(sample.of(task), keep_order=settings.has_paired_tests or is_tuned_here)
    decision = held(fitted, ranked) if isinstance(fitted, Decision) else fit_decision(ranked, setting, key.dataset)
    if isinstance(task, Binary):
        assessment = assess_two_classes(key.model, sample.of(task), ranked, decision, settings)
    else:
        assessment = assess_two_outputs(key.model, ranked, decision, settings)
    result = replace(assessment.result, label_check=check_labels(ranked, setting))
    if settings.is_strict:
        result = thinned(result, key, ranked, decision, settings)
    return replace(assessment, result=result), decision


def _selections(sample: Sample[Outputs], decision: Fitted) -> Selections:
    task = sample.task
    if isinstance(task, MultilabelOutputs):
        assert isinstance(decision, tuple)
        return label_selections(sample.of(task), decision)
    if isinstance(task, BinaryOutputs):
        assert isinstance(decision, Decision)
        return two_class_selections(RankedSample(sample.of(task)), decision)
    return class_selections(sample.of(task))
