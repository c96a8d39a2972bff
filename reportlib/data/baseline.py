"""The earlier reports that a config names, read back, and what this one must have in common with the last of them."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from reportlib.config.gates import COUNTS
from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.config.thresholds import FromBaseline
from reportlib.data.classes import either
from reportlib.data.names import IS_POSITIVE, label_key
from reportlib.data.sample import BinaryOutputs, MultilabelOutputs, Predictions
from reportlib.errors import InputError, listed, quoted
from reportlib.results.as_json import Record
from reportlib.results.audit import FORMAT_VERSION
from reportlib.results.model import Key
from reportlib.results.performance import AveragedClasses, Metrics
from reportlib.results.provenance import CaseDigest, Input
from reportlib.stats.estimate import Estimate

UNNAMED_POSITIVE = "positive"  # what four counts call their class if the config does not name it

Stored = TypeVar("Stored")


class StoredRows(NamedTuple):
    """The measures on all of a model's rows, on one level of a group, or of one class."""

    n: int
    reported: Metrics
    apparent: Metrics  # the rates at the threshold, where the reported ones are cross-validated


@dataclass(frozen=True)
class StoredModel:
    """One entry of `models`."""

    whole: StoredRows  # whose measures include the counts and the threshold
    averaged: AveragedClasses
    positive: str | None
    class_sizes: Counter[tuple[str, int]]
    weighted: bool | None  # None if the report does not say
    cases: CaseDigest | None
    direction: str | None
    thresholds: Mapping[str | None, float]  # of each label, by its key, or else under None; not if the runs' differ
    score_scale: str | None  # that of the threshold, if the report says
    score_type: str | None
    score_levels: tuple[str, ...]


StoredLevels = dict[tuple[str | None, str | None], StoredRows]  # by column and level; a class or a label has no column


class Release(NamedTuple):
    """An earlier report's models, by name and data set."""

    name: str | None
    models: Mapping[Key, StoredModel]
    input: Input


@dataclass(frozen=True)
class Baseline:
    """The earlier releases, oldest first. Changes are from the last."""

    releases: tuple[Release, ...]
    levels: Mapping[Key, StoredLevels]  # of the last

    @property
    def models(self) -> Mapping[Key, StoredModel]:
        return self.releases[-1].models

    @property
    def input(self) -> Input:
        return self.releases[-1].input

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (*(replace(release.input, is_history=True) for release in self.releases[:-1]), self.input)


def read_baseline(plan: Plan, predictions: Mapping[Key, Predictions]) -> Baseline | None:
    """None if the config names none, or if no earlier release matches its pattern."""
    baseline = _read_releases(plan)
    for cell in plan.cells:
        key = Key(cell.model.name, cell.dataset)
        task = predictions[key].sample.task if key in predictions else None
        named = either(cell.model.positive or ()) or None
        if baseline:
            _require_same_positive(baseline, key, task.positive if isinstance(task, BinaryOutputs) else named)
        is_held = isinstance(cell.model.threshold, FromBaseline)
        for outputs in task.labels if isinstance(task, MultilabelOutputs) else [task]:
            if is_held and isinstance(outputs, BinaryOutputs) and outputs.predicted is None:
                stored_threshold(baseline, cell.model, outputs)
    return baseline


def _read_releases(plan: Plan) -> Baseline | None:
    releases = []
    for path, name in plan.earlier_reports:
        report, digest = read_report(path, plan.unwritten.get(path.resolve()))
        with _as_written(path):
            releases.append(Release(name or report.get("release"), _renamed(_stored_models(report), plan), digest))
    if not releases:
        return None
    with _as_written(path):
        levels = {_key_of(model): _stored_levels(model) for model in report["models"]}
    return Baseline(tuple(releases), _renamed(levels, plan))


def _renamed(stored: dict[Key, Stored], plan: Plan) -> dict[Key, Stored]:
    """Where both reports have one model, it is the same one whatever it was called."""
    if len(plan.models) != 1 or len({key.model for key in stored}) != 1:
        return stored
    return {Key(plan.models[0].name, key.dataset): entry for key, entry in stored.items()}


def stored_threshold(baseline: Baseline | None, model: Model, outputs: BinaryOutputs) -> float:
    """For `threshold: baseline`, the threshold that the baseline's model of this name had, or had for this label."""
    if baseline is None:
        raise InputError(
            f"model {quoted(model.name)}, `threshold: baseline`: no earlier release matches `baseline`. Give the "
            "first release a `threshold` of its own."
        )
    stored = next((stored for key, stored in baseline.models.items() if key.model == model.name), None)
    label = label_key(outputs.positive) if model.labels else None
    if stored is None:
        problem = f"has no model of this name, only {listed(dict.fromkeys(key.model for key in baseline.models))}"
    elif label not in stored.thresholds:
        problem = f"has no single threshold for {f'its label {quoted(outputs.positive)}' if label else 'it'}"
    elif stored.direction not in (None, model.direction):
        problem = f"had `direction: {stored.direction}` for it"
    elif not _has_the_same_scale(stored, outputs):
        problem = f"had `score_type: {stored.score_type}` for it, and its threshold is not on the scale of these scores"
    elif stored.score_levels != outputs.levels:
        problem = "had other levels in `order` for its scores"
    else:
        return stored.thresholds[label]
    raise InputError(
        f"model {quoted(model.name)}, `threshold: baseline`: {baseline.input.name} {problem}. Give this model a "
        "`threshold` of its own."
    )


def _has_the_same_scale(stored: StoredModel, outputs: BinaryOutputs) -> bool:
    """A pair of logits is cut as a probability, and a single one as a logit."""
    if stored.score_scale:
        return stored.score_scale == outputs.scale
    return stored.score_type in (None, outputs.scale, outputs.score_type)


def differ_in_positive(stored: StoredModel, positive: str | None) -> bool:
    """Whether every stored rate would be set against its opposite."""
    if stored.positive is None or positive is None:
        return False
    then, now = label_key(stored.positive), label_key(positive)
    return UNNAMED_POSITIVE not in (then, now) and IS_POSITIVE.get(then, then) != IS_POSITIVE.get(now, now)


def _require_same_positive(baseline: Baseline, key: Key, positive: str | None) -> None:
    stored = baseline.models.get(key)
    if stored and differ_in_positive(stored, positive):
        raise InputError(
            f"{baseline.input.name}: in this baseline the positive class of {quoted(key.model)} is "
            f"{quoted(stored.positive)}, and now it is {quoted(positive)}. Mend `positive`, or build a new baseline."
        )


def read_report(path: Path, content: bytes | None = None) -> tuple[Record, Input]:
    """A report.json of this format version, and its digest. `content` stands in for a file yet to be written."""
    try:
        content = content or path.read_bytes()
        report = json.loads(content)
        version = report["format_version"]
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}. Name the report.json of an earlier build."
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is not a report.json. Name the one that an earlier build wrote.") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: format version {version!r} is newer than this reportlib. Upgrade reportlib.")
    return report, Input(path.name, hashlib.sha256(content).hexdigest())


@contextmanager
def _as_written(path: Path) -> Iterator[None]:
    """Refuse a report whose entries turn out to have been edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path}: its `models` are not as a build wrote them. Use an unedited report.json.") from None


def _stored_models(report: Record) -> dict[Key, StoredModel]:
    """A report that stores no digests of its cases is judged by its counts alone."""
    cases = {}
    for entry in report.get("provenance", {}).get("cases", []):
        key = Key(entry["model"], entry.get("dataset"))
        cases[key] = CaseDigest(*key, ids=entry.get("ids"), order=entry.get("order"))
    return {_key_of(model): stored_model(model, cases.get(_key_of(model))) for model in report["models"]}


def _key_of(model: Record) -> Key:
    return Key(model["name"], model.get("dataset"))


def stored_model(model: Record, cases: CaseDigest | None) -> StoredModel:
    whole = _stored_rows(model)
    counts = {key: _estimate({"value": model.get(key)}) for key in (*COUNTS, "threshold")}
    sizes = [
        (label_key(entry["name"]), entry["positives"]) for entry in model.get("classes", []) if entry.get("positives")
    ]
    return StoredModel(
        whole=whole._replace(reported={**whole.reported, **counts}),
        averaged=_averaged_classes(model),
        positive=model.get("positive"),
        class_sizes=Counter(sizes or [(UNNAMED_POSITIVE, model.get("positives", 0))]),
        weighted=model.get("weighted"),
        cases=cases,
        direction=model.get("direction"),
        thresholds=_thresholds(model),
        score_scale=model.get("score_scale"),
        # Version 0.1 stored no type, and gave a Brier score to probabilities alone.
        score_type=model.get("score_type", "probability" if "brier" in whole.reported else None),
        score_levels=tuple(model.get("score_levels", ())),
    )


def _stored_levels(model: Record) -> StoredLevels:
    levels: StoredLevels = {(None, entry["name"]): _stored_rows(entry) for entry in model.get("classes", [])}
    for entry in model.get("groups", []):
        levels[entry["column"], entry["level"]] = _stored_rows(entry)
    return levels


def _stored_rows(entry: Record) -> StoredRows:
    held_out = entry.get("cross_validated", {}).get("metrics", {})
    reported = {key: _estimate(metric) for key, metric in (entry["metrics"] | held_out).items()}
    return StoredRows(int(entry["n"]), reported, {key: _estimate(entry["metrics"][key]) for key in held_out})


def _estimate(metric: Record) -> Estimate:
    numbers = metric["value"], metric.get("low"), metric.get("high")
    if not all(number is None or math.isfinite(number) for number in numbers):
        raise ValueError("a value is not finite")
    return Estimate(*numbers)


def _thresholds(model: Record) -> dict[str | None, float]:
    entries = {None: model} | {label_key(entry["name"]): entry for entry in model.get("classes", [])}
    single = {key: entry for key, entry in entries.items() if "threshold_range" not in entry}
    return {key: float(entry["threshold"]) for key, entry in single.items() if entry.get("threshold") is not None}


def _averaged_classes(model: Record) -> AveragedClasses:
    by_name = {label_key(entry["name"]): entry for entry in model.get("classes", [])}
    real = frozenset(name for name, entry in by_name.items() if entry.get("positives"))
    everywhere = {name for name in real if by_name[name]["positives"] == model["n"]}
    with_f1 = {name for name, entry in by_name.items() if entry["metrics"].get("f1", {}).get("value") is not None}
    return AveragedClasses(real, ranked=real - everywhere, met=real | with_f1)
