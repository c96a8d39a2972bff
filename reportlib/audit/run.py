"""A study in, an audit out."""

import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportlib.audit.baseline import Changes, against_baseline, case_digest, history_of
from reportlib.audit.changes import from_reference, regressions
from reportlib.audit.characteristics import characteristics_of, with_quartiles
from reportlib.audit.claims import claims_on
from reportlib.audit.comparisons.contender import Contender
from reportlib.audit.comparisons.leaders import standings
from reportlib.audit.comparisons.pairs import compare_models, reference_of
from reportlib.audit.decision import operating_points_of, threshold_setting
from reportlib.audit.disclosure.levels import protected_from_subtraction
from reportlib.audit.disclosure.refusals import require_protectable
from reportlib.audit.drift import claims_on_overlap, findings_on_drift, findings_on_overlap, in_view_of_fitting
from reportlib.audit.features import FeatureRanking, rank_features
from reportlib.audit.findings import findings_on_features, findings_on_model, findings_on_reading, worst_first
from reportlib.audit.gates import Evidence, judge
from reportlib.audit.grades import with_findings_on_grades, with_grades
from reportlib.audit.group_findings import findings_on_groups
from reportlib.audit.idle_keys import findings_on_keys
from reportlib.audit.label_findings import findings_on_labels
from reportlib.audit.measuring import assess_counted, assess_matrix
from reportlib.audit.models import assess_model
from reportlib.audit.settings import Settings
from reportlib.audit.work_limits import enforce_work_limits
from reportlib.config.load import Plan
from reportlib.config.patterns import RELEASE
from reportlib.config.schema import Model
from reportlib.data.baseline import Baseline, stored_model
from reportlib.data.study import Study
from reportlib.metrics import METRICS
from reportlib.results.audit import Audit, Comparison, EarlierResult, Placing, Standing
from reportlib.results.findings import Finding
from reportlib.results.gates import Verdict
from reportlib.results.model import Key, ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.provenance import CaseDigest, Provenance
from reportlib.version import __version__

Progress = Callable[[str], None]
ChangesByModel = Mapping[Key, Changes]


def run_audit(plan: Plan, study: Study, progress: Progress) -> Audit:
    """Measure each model, compare them, and then judge the results."""
    config, settings = plan.config, replace(Settings.of(plan.config), progress=progress)
    require_protectable(plan, study)
    study = protected_from_subtraction(study, settings)
    enforce_work_limits(study, settings.intervals)

    results, comparisons, ranked, changes = _measure_and_compare(plan, study, settings)
    results = with_grades(results, study.predictions, plan)
    ranking = rank_features(study.variables, settings)
    characteristics = tuple(characteristics_of(study.predictions, settings))
    digests = {key: case_digest(key, predictions) for key, predictions in study.predictions.items()}
    history: list[EarlierResult] = []
    if study.baseline:
        changes, history = _from_baseline(results, digests, plan, study.baseline)
    level_changes = [change for of_model in changes.values() for change in of_model.by_level]

    findings = _findings(study, results, ranking, changes, settings)
    findings += regressions(level_changes, settings.intervals)
    findings += findings_on_keys(config, results, comparisons)
    apparent = tuple(dataset.name for dataset in config.datasets if dataset.apparent)
    return Audit(
        title=config.title,
        release=config.release,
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
        baseline_release=study.baseline.releases[-1].name if study.baseline else None,
        changes=tuple(change for of_model in changes.values() for change in of_model.of_baseline or ()),
        level_changes=tuple(level_changes),
        history=tuple(history),
        claims=(*claims_on(results, ranking.features, settings), *claims_on_overlap(study.predictions)),
        findings=worst_first([in_view_of_fitting(finding, apparent) for finding in findings]),
        verdicts=tuple(_verdicts(plan, results, changes, ranking, settings)),
        provenance=Provenance(study.inputs, plan.sha256, _versions(), tuple(digests.values())),
    )


def _measure_and_compare(
    plan: Plan, study: Study, settings: Settings
) -> tuple[Sequence[ModelResult], Sequence[Comparison], Sequence[Standing], ChangesByModel]:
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
    changes = {} if study.baseline else _from_reference(contenders, plan, study, settings)
    return [contenders[Key(cell.model.name, cell.dataset)].result for cell in plan.cells], comparisons, ranked, changes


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
    settings = replace(settings, operating_points=operating_points_of(model, list(data.values())))
    assessed = assess_model(model.name, setting, data, plan.config.tune_on, settings)
    return {result.key: Contender(result, runs, data[dataset].cases) for dataset, (result, runs) in assessed.items()}


def _from_reference(
    contenders: Mapping[Key, Contender], plan: Plan, study: Study, settings: Settings
) -> ChangesByModel:
    """Only a reference that the config names is an earlier version of the others."""
    name = reference_of(plan.config) if plan.config.reference else None
    changes = {}
    for cell in plan.cells if name else ():
        key = Key(cell.model.name, cell.dataset)
        model, reference = contenders[key], contenders[Key(name or "", cell.dataset)]
        if model is not reference and model.result.labelled and reference.result.labelled:
            groups = study.predictions[key].groups if key in study.predictions else ()
            changes[key] = Changes(from_reference(model, reference, cell.model.rules, groups, settings))
    return changes


def _from_baseline(
    results: Sequence[ModelResult], digests: Mapping[Key, CaseDigest], plan: Plan, baseline: Baseline
) -> tuple[ChangesByModel, list[EarlierResult]]:
    config, changes = plan.config, {}
    now = {result.key: stored_model(result.to_dict(), digests.get(result.key)) for result in results}
    tracked = list(config.measures or ())
    for cell, result in zip(plan.cells, results, strict=True):
        changes[result.key] = against_baseline(result, now[result.key], baseline, cell.model.rules, config.same_cases)
        tracked += [*PROFILES[result.task].main, *(gate.metric for gate in cell.model.rules if gate.metric in METRICS)]
    return changes, history_of(baseline, now, list(dict.fromkeys(tracked))) if RELEASE in str(config.baseline) else []


def _findings(
    study: Study,
    results: Sequence[ModelResult],
    ranking: FeatureRanking,
    changes: ChangesByModel,
    settings: Settings,
) -> list[Finding]:
    findings = findings_on_overlap(study.predictions) + findings_on_drift(results, settings)
    for result in results:
        findings += findings_on_labels(result) + findings_on_model(result, settings)
        if result.key in changes:
            findings += filter(None, [changes[result.key].mismatch])
    findings += with_findings_on_grades(findings_on_groups(results, settings), results)
    if ranking.outcome:
        findings += findings_on_features(ranking.features, ranking.outcome, results)
    notices = [notice for predictions in study.predictions.values() for notice in predictions.notices]
    return findings + findings_on_reading([*notices, *ranking.notices])


def _verdicts(
    plan: Plan,
    results: Sequence[ModelResult],
    changes: ChangesByModel,
    ranking: FeatureRanking,
    settings: Settings,
) -> Iterator[Verdict]:
    """A rule passes over the results of which it cannot speak, provided that others get it."""
    has_unlabelled = not all(result.labelled for result in results)
    for cell, result in zip(plan.cells, results, strict=True):
        evidence = Evidence(result, list(settings.bands), changes.get(result.key), ranking.features)
        is_reference = bool(changes) and result.key not in changes and result.name == reference_of(plan.config)
        for gate in dict.fromkeys(cell.model.rules):
            is_for_others = gate.metric == "corrected_prevalence" and result.labelled and has_unlabelled
            if not (is_for_others or (gate.is_on_change and is_reference)):
                yield judge(gate, evidence)


def _versions() -> dict[str, str]:
    return {
        "reportlib": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "pyarrow": pa.__version__,
    }
