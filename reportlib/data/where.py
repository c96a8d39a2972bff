"""The rows that `where` keeps."""

import numpy as np

from reportlib.config.schema import Model
from reportlib.data.names import label_key
from reportlib.data.table import InputTable
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Flags


def conditions(table: InputTable, model: Model) -> dict[str, Flags]:
    """For each condition whose column the table has, the rows that meet it."""
    return {name: _meeting(table, name, values) for name, values in model.where.items() if name in table}


def meeting_all(table: InputTable, met: dict[str, Flags]) -> Flags:
    return np.logical_and.reduce(list(met.values())) if met else np.ones(table.length, bool)


def _meeting(table: InputTable, name: str, values: list[str]) -> Flags:
    labels, keys = table.labels(name), set(map(label_key, values))
    others = [own for key, own in zip(labels.keys, labels.names, strict=True) if key not in keys][:1000]
    for value in values:
        # A list may name a year that has no rows yet. A near miss of another label is a typo.
        hint = "" if any(map(str.isdigit, value)) else did_you_mean(value, others)
        if label_key(value) not in labels.keys and (hint or keys.isdisjoint(labels.keys)):
            raise InputError(
                f"{table.name}, column {quoted(name)}: no row has the value {quoted(value)} that `where` asks "
                f"for.{hint} The values are {listed(labels.names)}."
            )
    return labels.among(keys)
