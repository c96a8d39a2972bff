"""A study in, an audit out."""

import platform
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from reportlib.audit.baseline import changes, read_baseline
from reportlib.audit.comparisons import compare_models
from reportlib.audit.features import rank_features
from reportlib.audit.findings import find_all
from reportlib.audit.gates import check_gate
from reportlib.audit.results import Audit, Provenance
from reportlib.audit.settings import Assessed, Settings
from reportlib.audit.several_classes import assess_several
from reportlib.audit.two_classes import assess_counts, assess_two
from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.data.study import Study
from reportlib.version import __version__

Progress = Callable[[str], None]


def run_audit(plan: Plan, study: Study, progress: Progress) -> Audit:
    config, settings = plan.config, Settings(plan.config)
    baseline, digest = read_baseline(plan.locate(config.baseline)) if config.baseline else (None, None)
    assessed = []
    for number, model in enumerate(plan.models, 1):
        progress(f"auditing model {number} of {len(plan.models)}")
        assessed.append(_assess(model, study, settings))
    progress("comparing models")
    comparisons = compare_models(assessed, config, settings)
    models = tuple(own.result for own in assessed)
    del assessed
    progress("ranking variables")
    features, outcome = rank_features(study.features, config) if study.features else ((), None)
    changed = () if baseline is None else changes(models, baseline)
    gates = tuple(
        check_gate(gate, result, settings.bands, changed)
        for model, result in zip(plan.models, models, strict=True)
        for gate in dict.fromkeys(model.gates)
    )
    versions = {
        "reportlib": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "pyarrow": pa.__version__,
    }
    return Audit(
        title=config.title,
        confidence=config.confidence,
        bands=settings.bands,
        models=models,
        comparisons=comparisons,
        features=features,
        outcome=outcome,
        findings=find_all(models, features, outcome),
        gates=gates,
        changes=changed,
        provenance=Provenance(study.inputs + ((digest,) if digest else ()), plan.sha256, versions),
    )


def _assess(model: Model, study: Study, settings: Settings) -> Assessed:
    if sample := study.samples.get(model.name):
        return (assess_several if sample.several else assess_two)(sample, settings)
    # Counts name no classes, so they borrow those of a model with the same positive one.
    peers = (own for own in study.samples.values() if not own.several and own.model.positive == model.positive)
    if peer := next(peers, None):
        return assess_counts(model, settings, peer.classes.names)
    negative = " or ".join(name for name in model.negative or () if name != "rest")
    names = model.positive or "Positive", negative or (f"Not {model.positive}" if model.positive else "Negative")
    return assess_counts(model, settings, names)
