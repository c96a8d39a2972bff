"""Columns handed over from Python: a pandas or polars frame, an Arrow table, or a mapping of arrays."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportlib.data.arrow import is_text, text_column, to_numpy
from reportlib.data.readers.header import find_columns
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted


def read(frame: Any, request: ReadRequest) -> InputTable:
    keys = list(frame if isinstance(frame, Mapping) else getattr(frame, "column_names", None) or frame.columns)
    header = [str(key) for key in keys]
    found = find_columns(header, request.columns, request.name)
    given = {name: frame[keys[position]] for name, position in found.items()}
    columns = {name: _column(values, f"{request.name}, column {quoted(name)}") for name, values in given.items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column):,}" for name, column in sorted(columns.items()))
        raise InputError(f"{request.name}: the columns differ in length: {lengths}. Give one value a row in each.")
    _require_one_order(given, request.name)
    return InputTable(request, header, columns)


def _column(values: Any, place: str) -> pa.ChunkedArray:
    if isinstance(values, pa.ChunkedArray):
        return values
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    elif hasattr(values, "__array__") and not hasattr(values, "iloc") and not isinstance(values, pa.Array):
        values = np.asanyarray(values)
    if getattr(values, "ndim", 1) == 2 and values.shape[1] == 1:
        values = np.asarray(values)[:, 0]
    if getattr(values, "ndim", 1) != 1 or isinstance(values, str | Mapping | set) or not hasattr(values, "__len__"):
        raise InputError(f"{place}: must be a list, an array or a data frame's column, with one value a row.")
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types
        return text_column(values)
    if isinstance(getattr(column.type, "value_type", column.type), pa.BaseExtensionType):  # intervals and periods
        return text_column(values)
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _require_one_order(given: dict[str, Any], name: str) -> None:
    """pandas users expect alignment by index, and arrays are paired by position."""
    indexed = [(key, values.index) for key, values in sorted(given.items()) if hasattr(values, "iloc")]
    for key, index in indexed[1:]:
        if not index.equals(indexed[0][1]) and index.isin(indexed[0][1]).all():
            raise InputError(
                f"{name}: {quoted(key)} and {quoted(indexed[0][0])} have the same index in different orders. "
                "Align them with .reindex(), or pass .to_numpy() to pair them by position."
            )


def sha256(table: InputTable) -> str:
    """Of the columns that are read, by name."""
    digest = hashlib.sha256()
    for name, column in sorted(table.columns.items()):
        digest.update(name.encode())
        if is_text(column):
            digest.update(repr(column.to_pylist()).encode())
        else:
            digest.update(to_numpy(column.cast(pa.float64(), safe=False)).data)
    return digest.hexdigest()
