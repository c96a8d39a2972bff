"""A study in, an audit out."""

import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportlib import limits
from reportlib.audit.baseline import AgainstBaseline, against_baseline, case_digest
from reportlib.audit.characteristics import characteristics_of, with_quartiles
from reportlib.audit.claims import claims_on
from reportlib.audit.comparisons.contender import Contender
from reportlib.audit.comparisons.leaders import standings
from reportlib.audit.comparisons.pairs import compare_models, reference_of
from reportlib.audit.decision import operating_points_of, threshold_setting
from reportlib.audit.disclosure.levels import protected_from_subtraction
from reportlib.audit.disclosure.refusals import require_protectable
from reportlib.audit.drift import findings_on_drift, findings_on_overlap, in_view_of_fitting
from reportlib.audit.features import FeatureRanking, rank_features
from reportlib.audit.findings import findings_on_features, findings_on_model, findings_on_reading, worst_first
from reportlib.audit.gates import Evidence, judge
from reportlib.audit.grades import with_findings_on_grades, with_grades
from reportlib.audit.group_findings import findings_on_groups
from reportlib.audit.idle_keys import findings_on_keys
from reportlib.audit.label_findings import findings_on_labels
from reportlib.audit.models import assess_counted, assess_matrix, assess_model
from reportlib.audit.settings import Settings
from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.data.sample import MulticlassOutputs, MultilabelOutputs, Predictions
from reportlib.data.study import Study
from reportlib.errors import InputError, quoted
from reportlib.results.audit import Audit, Comparison, Placing, Standing
from reportlib.results.findings import Finding
from reportlib.results.gates import Verdict
from reportlib.results.model import Key, ModelResult
from reportlib.results.provenance import CaseDigest, Provenance
from reportlib.stats.intervals import Intervals
from reportlib.version import __version__

Progress = Callable[[str], None]


def run_audit(plan: Plan, study: Study, progress: Progress) -> Audit:
    """Measure each model, compare them, and then judge the results."""
    config, settings = plan.config, replace(Settings.of(plan.config), progress=progress)
    require_protectable(plan, study)
    study = protected_from_subtraction(study, settings)
    enforce_work_limits(study, settings.intervals)

    results, comparisons, ranked = _measure_and_compare(plan, study, settings)
    results = with_grades(results, study.predictions, plan)
    ranking = rank_features(study.variables, settings)
    characteristics = tuple(characteristics_of(study.predictions, settings))
    digests = {key: case_digest(key, predictions) for key, predictions in study.predictions.items()}
    baselines = _against_baseline(results, digests, study, config.same_cases)

    findings = _findings(study, results, ranking, baselines, settings)
    findings += findings_on_keys(config, results, comparisons)
    apparent = tuple(dataset.name for dataset in config.datasets if dataset.apparent)
    return Audit(
        title=config.title,
        confidence=config.confidence,
        bands=settings.bands,
        disclosure="strict" if settings.is_strict else None,
        datasets=tuple(dataset.name for dataset in config.datasets),
        apparent=apparent,
        models=tuple(results),
        comparisons=tuple(comparisons),
        leaders=tuple(model for model in ranked if model.place is not Placing.BEHIND),
        trailing=tuple(model for model in ranked if model.place is Placing.BEHIND),
        reference=reference_of(config),
        features=tuple(with_quartiles(feature, characteristics) for feature in ranking.features),
        characteristics=characteristics,
        outcome=ranking.outcome,
        changes=tuple(change for baseline in baselines.values() for change in baseline.changes),
        claims=tuple(claims_on(results, ranking.features, settings)),
        findings=worst_first([in_view_of_fitting(finding, apparent) for finding in findings]),
        verdicts=tuple(_verdicts(plan, results, baselines, ranking, settings)),
        provenance=Provenance(study.inputs, plan.sha256, _versions(), tuple(digests.values())),
    )


def _measure_and_compare(
    plan: Plan, study: Study, settings: Settings
) -> tuple[Sequence[ModelResult], Sequence[Comparison], Sequence[Standing]]:
    """What the tests need of each row is large, and is let go on return."""
    contenders: dict[Key, Contender] = {}
    for number, model in enumerate(plan.models, 1):
        step = f"model {number} of {len(plan.models)}"
        contenders |= _measure(model, plan, study, settings.starting(step))
    settings = settings.starting("comparing models")
    comparisons, ranked = [], []
    for dataset in plan.bases:
        on_dataset = [contenders[Key(model.name, dataset)] for model in plan.models]
        labelled = [model for model in on_dataset if model.result.labelled]
        pairs = compare_models(labelled, plan.config, settings)
        comparisons += pairs
        ranked += standings(labelled, pairs, plan.config, settings)
    return [contenders[Key(cell.model.name, cell.dataset)].result for cell in plan.cells], comparisons, ranked


def _measure(model: Model, plan: Plan, study: Study, settings: Settings) -> dict[Key, Contender]:
    if model.counts:
        peers = [(peer, study.predictions[Key(peer.name)]) for peer in plan.models if not peer.counts]
        if model.name in study.matrices:
            assessment = assess_matrix(model.name, study.matrices[model.name], settings)
        else:
            assessment = assess_counted(model, peers, settings)
        return {Key(model.name): Contender(assessment.result, [assessment], cases=None)}
    data = {dataset: study.predictions[Key(model.name, dataset)] for dataset in plan.bases}
    first_dataset = next(iter(data))
    setting = threshold_setting(model, study.baseline, data[first_dataset])
    settings = replace(settings, operating_points=operating_points_of(model, data[first_dataset]))
    assessed = assess_model(model.name, setting, data, plan.config.tune_on or first_dataset, settings)
    return {result.key: Contender(result, runs, data[dataset].cases) for dataset, (result, runs) in assessed.items()}


def _against_baseline(
    results: Sequence[ModelResult], digests: Mapping[Key, CaseDigest], study: Study, same_cases: bool
) -> dict[Key, AgainstBaseline]:
    if not study.baseline:
        return {}
    return {one.key: against_baseline(one, digests.get(one.key), study.baseline, same_cases) for one in results}


def _findings(
    study: Study,
    results: Sequence[ModelResult],
    ranking: FeatureRanking,
    baselines: Mapping[Key, AgainstBaseline],
    settings: Settings,
) -> list[Finding]:
    findings = findings_on_overlap(study.predictions) + findings_on_drift(results, settings)
    for result in results:
        findings += findings_on_labels(result) + findings_on_model(result, settings)
        if baselines:
            findings += filter(None, [baselines[result.key].mismatch])
    findings += with_findings_on_grades(findings_on_groups(results, settings), results)
    if ranking.outcome:
        findings += findings_on_features(ranking.features, ranking.outcome, results)
    notices = [notice for predictions in study.predictions.values() for notice in predictions.notices]
    return findings + findings_on_reading([*notices, *ranking.notices])


def _verdicts(
    plan: Plan,
    results: Sequence[ModelResult],
    baselines: Mapping[Key, AgainstBaseline],
    ranking: FeatureRanking,
    settings: Settings,
) -> Iterator[Verdict]:
    for cell, result in zip(plan.cells, results, strict=True):
        evidence = Evidence(result, list(settings.bands), baselines.get(result.key), ranking.features)
        for gate in dict.fromkeys(cell.model.rules):
            yield judge(gate, evidence)


def _versions() -> dict[str, str]:
    return {
        "reportlib": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "pyarrow": pa.__version__,
    }


def enforce_work_limits(study: Study, intervals: Intervals) -> None:
    """Raise if there are too many sets of rows to measure, or too many scores to resample."""
    limits.enforce(
        sum(map(_measurements, study.predictions.values())),
        limits.MEASUREMENTS,
        "The audit",
        "measurements, which is one for each group level and period of each model, data set and run",
        "Split the config, raise `min_group_size`, or choose a longer period in `time`.",
    )
    if intervals.resamples_anything:
        for key, predictions in study.predictions.items():
            _require_resamplable(f"Model {quoted(key.model)}", predictions, intervals.resamples)


def _measurements(predictions: Predictions) -> int:
    levels = sum(len(grouping.levels) for grouping in predictions.groups)
    periods = len(predictions.calendar.periods) if predictions.calendar else 0
    return len(predictions.runs) * (levels + periods)


def _require_resamplable(place: str, predictions: Predictions, resamples: int) -> None:
    sample, columns = predictions.sample, 1
    if isinstance(sample.task, MulticlassOutputs):
        columns = max(len(sample.task.scores), 1)
    elif isinstance(sample.task, MultilabelOutputs):
        columns = len(sample.task.labels)
    limits.enforce(
        sample.design.length * columns * len(predictions.runs) * resamples,
        limits.RESAMPLED_SCORES,
        place,
        "resampled scores",
        "Lower `resamples`, or do without the bootstrap: `intervals: robust`, and no `auc_interval: bootstrap`.",
    )
    if sample.design.rows > limits.LARGEST_COUNT:
        raise InputError(f"{place}: the counts add up to over 1e15, which is too many to resample.")
