"""The differences between a stored report.json and a fresh one."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

TOLERANCE = 1e-9  # processors differ in the last digits of exp and log
NEAR_ZERO = 1e-11  # what is left where numbers cancel: SciPy's releases differ in the 11th digit of a t quantile
# The keys that tell a list's entries apart, so that one entry more does not shift all that follow.
NAMING_KEYS = ("name", "a", "b", "column", "level", "code", "rule", "model", "dataset", "metric")
# What a release may word or judge afresh with no number changed.
WORDING_KEYS = ("findings", "message", "reason", "method", "description")
# Breakdowns of a model's rows, whose small parts a release may merge or withhold so as to expose nobody.
BREAKDOWN = re.compile(r"models/.*/(groups|folds|gaps|slices)(/|$)")


def changed_values(stored: Mapping[str, object], fresh: Mapping[str, object], only_stored: bool) -> Iterator[str]:
    """Name each value that differs. `only_stored` passes over wording, and over what only one release writes."""
    yield from _compare("", {**stored, "provenance": None}, {**fresh, "provenance": None}, only_stored)


def _compare(path: str, stored: object, fresh: object, only_stored: bool) -> Iterator[str]:
    if only_stored and (stored is None or _is_regrouped(path, stored, fresh)):
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        keys = [key for key in NAMING_KEYS if any(_label(entry, key) for entry in stored)]
        stored, fresh = _by_name(stored, keys), _by_name(fresh, keys)
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            if not (only_stored and key in WORDING_KEYS and _is_wording(key, stored.get(key))):
                yield from _compare(f"{path}/{key}".lstrip("/"), stored.get(key), fresh.get(key), only_stored)
    elif not _is_same(stored, fresh):
        yield f"{path}: the report has {_shown(stored)}, but it is now {_shown(fresh)}"


def _is_regrouped(path: str, stored: object, fresh: object) -> bool:
    if path.endswith("/calibration") and isinstance(stored, list):
        return not isinstance(fresh, list) or len(stored) != len(fresh)
    return fresh is None and bool(BREAKDOWN.match(path))


def _is_wording(key: str, value: object) -> bool:
    # A user's model or class may be called "method" too, and then holds numbers.
    return isinstance(value, list if key == "findings" else str)


def _is_same(stored: object, fresh: object) -> bool:
    if isinstance(stored, float) and isinstance(fresh, float):
        return math.isclose(stored, fresh, rel_tol=TOLERANCE, abs_tol=NEAR_ZERO)
    return stored == fresh


def _shown(value: object) -> str:
    if value is None:
        return "nothing"
    return "an entry" if isinstance(value, dict | list) else repr(value)


def _label(entry: object, key: str) -> str:
    value = entry.get(key) if isinstance(entry, dict) else None
    if key == "rule" and isinstance(value, dict):  # an operating point's
        value = value.get("kind")
    return value if isinstance(value, str) else ""


def _by_name(entries: Sequence[object], keys: Sequence[str]) -> dict[str, object]:
    named: dict[str, object] = {}
    seen: Counter[str] = Counter()
    for index, entry in enumerate(entries):
        name = " ".join(filter(None, (_label(entry, key) for key in keys))) or str(index)
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = entry
    return named
