"""A model's results against those in an earlier report, and whether both are of the same cases."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from reportlib.audit.changes import WHOLE, from_baseline
from reportlib.config.gates import Gate
from reportlib.data.baseline import Baseline, StoredModel, differ_in_positive
from reportlib.data.sample import Binary, Multiclass, Predictions
from reportlib.results.audit import Change, EarlierResult, LevelChange
from reportlib.results.findings import BaselineDiffers, NotInBaseline
from reportlib.results.model import Key, ModelResult
from reportlib.results.provenance import CaseDigest
from reportlib.stats import information_gain
from reportlib.stats.arrays import NOISE

# The order of the real classes is everyone's outcome. So its digest is cut short, and is given only where a vast
# number of other orders have the same one.
ORDER_DIGITS = 4  # hexadecimal: other cases then pass for the same once in 65,536 times
LEAST_ORDER_BITS = 64


class Changes(NamedTuple):
    """One model's changes, and why they cannot be judged, if they cannot."""

    by_level: list[LevelChange]
    of_baseline: list[Change] | None = None  # each stored value's. None if the changes are from the reference model
    mismatch: BaselineDiffers | NotInBaseline | None = None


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
    result: ModelResult, now: StoredModel, baseline: Baseline, gates: Sequence[Gate], same_cases: bool
) -> Changes:
    """Set a model against the baseline's of that name. Other cases are a mismatch unless `same_cases` is false."""
    then = baseline.models.get(result.key)
    if then is None:
        absent = NotInBaseline(model=result.name, dataset=result.dataset, baseline_models=tuple(baseline.models))
        return Changes([], [_change(result, key, None, now) for key in now.whole.reported], absent)
    stored = {WHOLE: then.whole, **baseline.levels[result.key]}
    if not now.whole.apparent and then.thresholds and then.thresholds == now.thresholds:
        # The baseline's threshold is held, so both sides are at that threshold.
        stored = {place: rows._replace(reported={**rows.reported, **rows.apparent}) for place, rows in stored.items()}
    then = replace(then, whole=stored[WHOLE])
    changes = [_change(result, key, then, now) for key in now.whole.reported]
    evidence = _sign_of_other_cases(then, now) if same_cases else None
    if evidence is None:
        return Changes(from_baseline(result, gates, stored, same_cases), changes)
    mismatch = BaselineDiffers(
        model=result.name, dataset=result.dataset, evidence=evidence, rows_then=then.whole.n, rows_now=now.whole.n
    )
    return Changes([], changes, mismatch)


def _change(result: ModelResult, key: str, then: StoredModel | None, now: StoredModel) -> Change:
    before, value = _value(then, key) if then else None, _value(now, key)
    is_comparable = then is not None and not then.averaged.differ_in(key, now.averaged)
    change = value - before if is_comparable and before is not None and value is not None else None
    return Change(result.name, key, before, value, change, result.dataset)


def _value(model: StoredModel, key: str) -> float | None:
    return model.whole.reported[key].value if key in model.whole.reported else None


def history_of(baseline: Baseline, now: Mapping[Key, StoredModel], keys: Sequence[str]) -> list[EarlierResult]:
    """These measures of today's models in each earlier release that has a name, oldest first."""
    history, following = [], dict(now)
    for release in reversed(baseline.releases):
        for key in reversed(list(now)):
            then = release.models.get(key)
            if then and release.name:
                earlier = EarlierResult(
                    release=release.name,
                    name=key.model,
                    dataset=key.dataset,
                    n=then.whole.n,
                    metrics={one: then.whole.reported[one] for one in keys if _means_the_same(one, then, now[key])},
                    cases_change=_sign_of_other_cases(then, following[key]) is not None,
                )
                history.append(earlier)
                following[key] = then
    return history[::-1]


def _means_the_same(key: str, then: StoredModel, now: StoredModel) -> bool:
    return key in then.whole.reported and key in now.whole.reported and not differ_in_positive(then, now.positive)


def _sign_of_other_cases(
    then: StoredModel, now: StoredModel
) -> Literal["rows", "classes", "weights", "ids", "order"] | None:
    if then.whole.n != now.whole.n:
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
    keys = ["auc"] if _value(now, "auc") is not None else ["accuracy", "balanced_accuracy", "kappa"]
    return all(math.isclose(_value(then, key) or 0, _value(now, key) or 0, rel_tol=NOISE) for key in keys)
