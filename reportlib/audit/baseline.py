"""An earlier report.json, and the change since."""

import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reportlib.audit.results import FORMAT_VERSION, Change, ModelResult
from reportlib.config.gates import COUNTS
from reportlib.data.sources import Input
from reportlib.errors import InputError

Values = dict[str, float | None]


def read_report(path: Path) -> tuple[dict[str, Any], Input]:
    try:
        content = path.read_bytes()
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


def read_baseline(path: Path) -> tuple[dict[str, Values], Input]:
    report, digest = read_report(path)
    try:
        return {model["name"]: _values(model) for model in report["models"]}, digest
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path}: its `models` are not as a build wrote them. Use an unedited report.json.") from None


def changes(models: Sequence[ModelResult], baseline: dict[str, Values]) -> tuple[Change, ...]:
    found = []
    for model in models:
        for key, value in _values(model.to_dict()).items():
            before = baseline.get(model.name, {}).get(key)
            found.append(Change(model.name, key, before, value, None if None in (before, value) else value - before))  # type: ignore[operator]
    return tuple(found)


def _values(model: dict[str, Any]) -> Values:
    metrics = model["metrics"] | model.get("cross_validated", {}).get("metrics", {})
    values = {key: metric["value"] for key, metric in metrics.items()} | {
        key: model.get(key) for key in (*COUNTS, "threshold")
    }
    if not all(value is None or math.isfinite(value) for value in values.values()):
        raise ValueError
    return values
