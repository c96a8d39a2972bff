"""The truth and the predictions of `evaluate`, where a case can have several labels."""

from collections.abc import Sequence

import numpy as np

from reportlib.api.columns import Columns, named_columns, refusal
from reportlib.config.classes import LABEL
from reportlib.errors import listed


def add_by_label(columns: Columns, parameter: str, values: object, labels: Sequence[str]) -> str:
    """Add a matrix, a table by label or a column of lists. Returns what a config would call it."""
    by_label = _by_label(parameter, values, labels)
    if not by_label:
        return columns.add(parameter, values)
    prefix = f"{parameter} of "
    columns.add_named(parameter, by_label, prefix)
    return prefix + LABEL


def _by_label(parameter: str, values: object, labels: Sequence[str]) -> dict[str, object]:
    named = named_columns(values)
    if named.keys() >= set(labels):
        return {label: named[label] for label in labels}
    if list(named) == [str(place) for place in range(len(labels))] and named.keys().isdisjoint(labels):
        return dict(zip(labels, named.values(), strict=True))
    if named:
        absent = [label for label in labels if label not in named]
        raise refusal(
            parameter, f"has no column for {listed(absent)}. Name its columns as in `labels`, or pass a matrix."
        )
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) != 2:
        return {}
    if shape[1] != len(labels):
        raise refusal(parameter, f"has {shape[1]} columns, and `labels` names {len(labels)}. Give one for each label.")
    dense = values.toarray() if hasattr(values, "toarray") else values  # SciPy's sparse matrices
    return dict(zip(labels, np.ascontiguousarray(np.asarray(dense).T), strict=True))
