"""A study in, an audit out."""

import platform
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from reportlib.audit.baseline import against_baseline, case_digest
from reportlib.audit.comparisons import Contender, compare_models, reference_of
from reportlib.audit.features import Ranked, rank_features
from reportlib.audit.findings import findings_on_features, findings_on_model, findings_on_reading, worst_first
from reportlib.audit.gates import Evidence, judge
from reportlib.audit.models import assess_counted, assess_predictions
from reportlib.audit.settings import Settings
from reportlib.config.load import Plan
from reportlib.data.study import Study
from reportlib.results.audit import Audit, Change, Comparison
from reportlib.results.findings import Finding
from reportlib.results.gates import Verdict
from reportlib.results.model import ModelResult
from reportlib.results.provenance import Provenance
from reportlib.version import __version__

Progress = Callable[[str], None]


def run_audit(plan: Plan, study: Study, progress: Progress) -> Audit:
    """Measure each model, compare them, and then judge the results."""
    config, settings = plan.config, Settings.of(plan.config)
    results, comparisons = _measure_and_compare(plan, study, settings, progress)
    progress("ranking variables")
    features, outcome, notices = rank_features(study.variables) if study.variables else Ranked()
    digests = {name: case_digest(name, predictions) for name, predictions in study.predictions.items()}

    findings: list[Finding] = []
    verdicts: list[Verdict] = []
    changes: list[Change] = []
    for model, result in zip(plan.models, results, strict=True):
        findings += findings_on_model(result, settings)
        baseline = None
        if study.baseline:
            baseline = against_baseline(result, digests.get(model.name), study.baseline, config.same_cases)
            changes += baseline.changes
            findings += filter(None, [baseline.mismatch])
        evidence = Evidence(result, list(settings.bands), baseline)
        verdicts += [judge(gate, evidence) for gate in dict.fromkeys(model.gates)]
    if outcome:
        findings += findings_on_features(features, outcome, results)
    noticed = [notice for predictions in study.predictions.values() for notice in predictions.notices]
    findings += findings_on_reading([*noticed, *notices])

    return Audit(
        title=config.title,
        confidence=config.confidence,
        bands=settings.bands,
        models=tuple(results),
        comparisons=tuple(comparisons),
        reference=reference_of(config),
        features=features,
        outcome=outcome,
        changes=tuple(changes),
        findings=worst_first(findings),
        verdicts=tuple(verdicts),
        provenance=Provenance(study.inputs, plan.sha256, _versions(), tuple(digests.values())),
    )


def _measure_and_compare(
    plan: Plan, study: Study, settings: Settings, progress: Progress
) -> tuple[Sequence[ModelResult], Sequence[Comparison]]:
    """What the tests need of each row is large, and is let go on return."""
    with_rows = [(model, study.predictions[model.name]) for model in plan.models if not model.counts]
    contenders = []
    for number, model in enumerate(plan.models, 1):
        progress(f"auditing model {number} of {len(plan.models)}")
        if model.counts:
            contenders.append(Contender(assess_counted(model, with_rows, settings), None))
        else:
            predictions = study.predictions[model.name]
            contenders.append(Contender(assess_predictions(model, predictions, settings), predictions.cases))
    progress("comparing models")
    results = [contender.assessment.result for contender in contenders]
    return results, compare_models(contenders, plan.config, settings)


def _versions() -> dict[str, str]:
    return {
        "reportlib": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "pyarrow": pa.__version__,
    }
