"""Results as dicts, lists and Python's own numbers."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from reportlib.stats.estimate import Estimate

# A field's metadata. Without either, a field is written unless it is None or empty.
NOT_WRITTEN = {"json": False}
ALWAYS_WRITTEN = {"json": True}

NAMING_FIELDS = ("name", "column", "level")  # written first, for whoever reads the file
ALWAYS_IN_AN_ESTIMATE = ("value", "low", "high")

Record = dict[str, Any]  # what a caller looks up in it is known only to that caller


def as_record(result: object) -> Record:
    """One of the result classes as JSON's types. A field that does not apply is left out."""
    kind: type = type(result)
    record = {}
    for name, even_if_empty in _written_fields(kind).items():
        value = getattr(result, name)
        if even_if_empty or not (value is None or value == ()):
            record[name] = _plain(value)
    return record


def _plain(value: object) -> object:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return str(value)  # a member of a StrEnum becomes plain text
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return as_record(value)


@cache
def _written_fields(kind: type) -> dict[str, bool]:
    """Each one's name, and whether it is written even if it is empty."""
    assert is_dataclass(kind)
    return {
        field.name: field.metadata == ALWAYS_WRITTEN or (kind is Estimate and field.name in ALWAYS_IN_AN_ESTIMATE)
        for field in sorted(fields(kind), key=lambda field: field.name not in NAMING_FIELDS)
        if field.metadata != NOT_WRITTEN
    }
