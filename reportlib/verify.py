"""Whether a written report still follows from its config and data."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportlib.audit.baseline import read_report
from reportlib.audit.run import Progress
from reportlib.config.load import Plan
from reportlib.errors import InputError
from reportlib.pipeline import audit_plan
from reportlib.writers.folder import digest, read_manifest

TOLERANCE = 1e-9  # processors differ in the last digits of exp and log


def differences(plan: Plan, folder: Path, progress: Progress) -> list[str]:
    manifest = read_manifest(folder)
    has_json = (folder / "report.json").is_file()
    if not has_json and not manifest["files"]:
        raise InputError(f"{folder}: there is no report here. Name the folder that `reportlib build` wrote.")
    stored = read_report(folder / "report.json")[0] if has_json else manifest
    fresh = audit_plan(plan, progress).to_dict()
    found = list(_provenance(stored.get("provenance"), fresh["provenance"]))
    if has_json:
        found += _values("", {**stored, "provenance": None}, {**fresh, "provenance": None})
    for name, expected in manifest["files"].items():
        if not (folder / name).is_file():
            found.append(f"{name} is gone")
        elif digest((folder / name).read_bytes()) != expected:
            found.append(f"{name} was edited after it was built")
    return found


def _provenance(stored: Any, fresh: dict[str, Any]) -> Iterator[str]:
    if not isinstance(stored, dict) or not isinstance(stored.get("inputs"), list):
        yield "the report has no provenance"
        return
    if stored.get("config_sha256") != fresh["config_sha256"]:
        yield "the config has changed"
    yield from (f"the input {own['name']} has changed" for own in fresh["inputs"] if own not in stored["inputs"])


def _values(path: str, stored: Any, fresh: Any) -> Iterator[str]:
    if isinstance(stored, list) and isinstance(fresh, list):
        stored, fresh = _by_name(stored), _by_name(fresh)
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in {**stored, **fresh}:
            yield from _values(f"{path}/{key}".lstrip("/"), stored.get(key), fresh.get(key))
    elif isinstance(stored, float) and isinstance(fresh, float):
        if not math.isclose(stored, fresh, rel_tol=TOLERANCE, abs_tol=1e-14):
            yield f"{path}: the report has {stored!r}, but it is now {fresh!r}"
    elif stored != fresh:
        shown = [
            "nothing" if own is None else "an entry" if isinstance(own, dict | list) else repr(own)
            for own in (stored, fresh)
        ]
        yield f"{path}: the report has {shown[0]}, but it is now {shown[1]}"


def _by_name(entries: list[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for index, entry in enumerate(entries):
        keys = ("name", "a", "b", "column", "level", "code", "rule", "model", "metric")
        name = " ".join(entry[key] for key in keys if isinstance(entry, dict) and isinstance(entry.get(key), str))
        named[name if name and name not in named else str(index)] = entry
    return named
