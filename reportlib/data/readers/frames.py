"""Columns handed over from Python: a pandas or polars frame, an Arrow table, or a mapping of arrays."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportlib.data.arrow import is_text, text_column, to_numpy
from reportlib.data.readers.header import Selection
from reportlib.data.readers.pandas_types import range_indexes, with_pandas_labels
from reportlib.data.readers.sums import refuse_sums
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted

# Frames and their columns are known by what they can do, so that none of their libraries has to be imported.
Frame = Any
Values = Any


def read(frame: Frame, request: ReadRequest) -> InputTable:
    """The wanted columns of a frame. A named pandas index is a column too."""
    header, values_at = _contents(frame)
    selection = Selection(header, request, request.name)

    def column_at(position: int) -> pa.ChunkedArray:
        return _column(values_at(position), f"{request.name}, column {quoted(header[position])}")

    columns = selection.named_columns(column_at)
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        found = ", ".join(f"{name} has {len(column):,}" for name, column in sorted(columns.items()))
        raise InputError(f"{request.name}: the columns differ in length: {found}. Give one value a row in each.")
    if isinstance(frame, Mapping):
        _require_one_order({name: values_at(found[0]) for name, found in selection.positions.items()}, request.name)
    table = InputTable(request, header, columns)
    selection.unnamed = [position for position in selection.unnamed if _is_column(values_at(position), table.length)]
    refuse_sums(table, selection.unnamed_columns(column_at))
    return table


def sha256(table: InputTable) -> str:
    """The digest of the columns that are read, by name."""
    digest = hashlib.sha256()
    for name, column in sorted(table.columns.items()):
        digest.update(name.encode())
        if is_text(column):
            digest.update(repr(column.to_pylist()).encode())
        else:
            digest.update(to_numpy(column.cast(pa.float64(), safe=False)).data)
    return digest.hexdigest()


def _contents(frame: Frame) -> tuple[list[str], Callable[[int], Values]]:
    """A frame's header, and the way to the values at a position in it."""
    if hasattr(frame, "iloc"):
        return _pandas_contents(frame)
    if isinstance(frame, pa.Table | pa.RecordBatch):
        indexes = {name: index for name, index in range_indexes(frame.schema).items() if len(index) == len(frame)}
        indexes = {name: index for name, index in indexes.items() if name not in frame.column_names}
        columns = [*frame.columns, *indexes.values()]
        return [*frame.column_names, *indexes], columns.__getitem__
    keys = list(frame if isinstance(frame, Mapping) else getattr(frame, "column_names", None) or frame.columns)
    return [str(key) for key in keys], lambda position: frame[keys[position]]


def _pandas_contents(frame: Frame) -> tuple[list[str], Callable[[int], Values]]:
    names = [str(name) for name in frame.columns]
    levels = ["" if name is None or str(name) in names else str(name) for name in frame.index.names]

    def values_at(position: int) -> Values:
        if position < len(names):
            return frame.iloc[:, position]
        return frame.index.get_level_values(position - len(names)).to_series()

    return [*names, *levels], values_at


def _column(values: Values, place: str) -> pa.ChunkedArray:
    if hasattr(values, "to_arrow"):  # polars
        values = values.to_arrow()
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        values = _converted(_one_dimensional(values, place))
    column = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    return with_pandas_labels(column, pa.field("", column.type))


def _one_dimensional(values: Values, place: str) -> Values:
    if hasattr(values, "__array__") and not type(values).__module__.startswith("pandas"):  # such as a tensor
        values = np.asanyarray(values)
    if getattr(values, "ndim", 1) == 2 and values.shape[1] == 1:
        values = np.asarray(values)[:, 0]
    if not _is_column(values):
        raise InputError(f"{place}: must be a list, an array or a data frame's column, with one value a row.")
    return values


def _is_column(values: Values, length: int | None = None) -> bool:
    if getattr(values, "ndim", 1) != 1 or isinstance(values, str | Mapping | set) or not hasattr(values, "__len__"):
        return False
    return length is None or len(values) == length


def _converted(values: Values) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(values, from_pandas=True)
    except MemoryError:
        raise
    except (pa.ArrowException, OverflowError):  # mixed types
        return text_column(values)


def _require_one_order(given: Mapping[str, Values], name: str) -> None:
    """pandas users expect alignment by index, and arrays are paired by position."""
    indexes = {key: values.index for key, values in sorted(given.items()) if hasattr(values, "iloc")}
    if not indexes:
        return
    (first_key, first), *rest = indexes.items()
    for key, index in rest:
        if not index.equals(first) and index.isin(first).all():
            raise InputError(
                f"{name}: {quoted(key)} and {quoted(first_key)} have the same index in different orders. "
                "Align them with .reindex(), or pass .to_numpy() to pair them by position."
            )
