"""A model's results against those in an earlier report, and whether both are of the same cases."""

import hashlib
import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from reportlib.data.sample import Binary, Multiclass, Predictions
from reportlib.data.stored import Baseline, StoredModel, stored_model
from reportlib.results.audit import Change
from reportlib.results.findings import BaselineDiffers, NotInBaseline
from reportlib.results.model import Key, ModelResult
from reportlib.results.provenance import CaseDigest
from reportlib.stats import information_gain
from reportlib.stats.arrays import NOISE

# The order of the real classes is everyone's outcome. So its digest is cut short, and is given only where a vast
# number of other orders have the same one.
ORDER_DIGITS = 4  # hexadecimal: other cases then pass for the same once in 65,536 times
LEAST_ORDER_BITS = 64


class AgainstBaseline(NamedTuple):
    """The change in each value, and why those changes cannot be judged, if they cannot."""

    changes: list[Change]
    mismatch: BaselineDiffers | NotInBaseline | None


def case_digest(key: Key, predictions: Predictions) -> CaseDigest:
    """Of the ids; without them, of the real classes in their order. Counted rows have no order to speak of."""
    if predictions.cases.id_digest:
        return CaseDigest(*key, ids=predictions.cases.id_digest())
    task = predictions.sample.task
    if isinstance(task, Binary):
        positives = np.count_nonzero(task.truth)
        sizes, order = np.array([positives, task.truth.size - positives]), np.packbits(task.truth).tobytes()
    elif isinstance(task, Multiclass):
        alphabetical = np.argsort(np.argsort([name.casefold() for name in task.classes], kind="stable"))
        sizes, order = np.bincount(task.truth), alphabetical.astype("<u2")[task.truth].tobytes()
    else:
        return CaseDigest(*key)
    if (
        predictions.sample.design.count is not None
        or task.truth.size * information_gain.entropy(sizes * 1.0) < LEAST_ORDER_BITS
    ):
        return CaseDigest(*key)
    return CaseDigest(*key, order=hashlib.sha256(order).hexdigest()[:ORDER_DIGITS])


def against_baseline(
    result: ModelResult, cases: CaseDigest | None, baseline: Baseline, same_cases: bool
) -> AgainstBaseline:
    """Set a model against the baseline's of that name. Other cases are a mismatch unless `same_cases` is false."""
    now = stored_model(result.to_dict(), cases)
    then = baseline.models.get(result.key)
    values_then = _values_to_compare(then, now) if then else {}
    changes = []
    for metric, value in now.values.items():
        before = values_then.get(metric)
        is_comparable = then is not None and not then.averaged.differ_in(metric, now.averaged)
        change = value - before if is_comparable and before is not None and value is not None else None
        changes.append(Change(result.name, metric, before, value, change, result.dataset))
    if then is None:
        others = tuple(baseline.models)
        return AgainstBaseline(
            changes, NotInBaseline(model=result.name, dataset=result.dataset, baseline_models=others)
        )
    evidence = _sign_of_other_cases(then, now) if same_cases else None
    if evidence is None:
        return AgainstBaseline(changes, None)
    mismatch = BaselineDiffers(
        model=result.name, dataset=result.dataset, evidence=evidence, rows_then=then.rows, rows_now=now.rows
    )
    return AgainstBaseline(changes, mismatch)


def _values_to_compare(then: StoredModel, now: StoredModel) -> Mapping[str, float | None]:
    """Where the baseline's threshold is held, both sides are at that threshold."""
    is_held = not now.apparent and bool(then.thresholds) and then.thresholds == now.thresholds
    return {**then.values, **then.apparent} if is_held else then.values


def _sign_of_other_cases(
    then: StoredModel, now: StoredModel
) -> Literal["rows", "classes", "weights", "ids", "order"] | None:
    if then.rows != now.rows:
        return "rows"
    if then.class_sizes != now.class_sizes:
        return "classes"
    if then.weighted is not None and then.weighted != now.weighted:
        return "weights"
    if then.cases is None or now.cases is None:
        return None
    if then.cases.ids and now.cases.ids and then.cases.ids != now.cases.ids:
        return "ids"
    if then.cases.order and now.cases.order and then.cases.order != now.cases.order:
        return None if _same_predictions(then, now) else "order"
    return None


def _same_predictions(then: StoredModel, now: StoredModel) -> bool:
    """An unchanged AUC, or without one an unchanged matrix, shows the same rows in another order."""
    keys = ["auc"] if now.values.get("auc") is not None else ["accuracy", "balanced_accuracy", "kappa"]
    return all(math.isclose(then.values.get(key) or 0, now.values.get(key) or 0, rel_tol=NOISE) for key in keys)
