"""Columns handed over from Python: a pandas or polars frame, an Arrow table, or a mapping of arrays."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from reportlib.data.arrow import (
    array_column,
    is_list,
    is_text,
    list_items,
    list_lengths,
    text_column,
    to_numpy,
    value_column,
)
from reportlib.data.readers.header import ChosenColumns
from reportlib.data.readers.nested import Fields
from reportlib.data.readers.pandas_types import range_indexes, with_pandas_labels
from reportlib.data.readers.totals import refuse_totals
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted
from reportlib.stats.arrays import CHUNK

# Frames and their columns are known by what they can do, so that none of their libraries has to be imported.
Frame = Any
Values = Any


def read(frame: Frame, request: ReadRequest) -> InputTable:
    """The wanted columns of a frame. A named pandas index is a column too."""
    header, values_at = _with_nested_fields(*_contents(frame), request)
    chosen = ChosenColumns(header, request, request.name)

    @cache
    def column_at(position: int) -> pa.ChunkedArray:
        return _column(values_at(position), f"{request.name}, column {quoted(header[position])}")

    columns = chosen.separate_columns(column_at)
    if isinstance(frame, Mapping):
        _require_one_order({name: values_at(found[0]) for name, found in chosen.positions.items()}, request.name)
    table = InputTable(request, header, columns)
    chosen.unnamed = [position for position in chosen.unnamed if _is_column(values_at(position), table.length)]
    refuse_totals(table, chosen.unnamed_columns(column_at))
    return table


def sha256(table: InputTable) -> str:
    """The digest of the columns that are read, by name."""
    digest = hashlib.sha256()
    for name, column in sorted(table.columns.items()):
        digest.update(name.encode())
        while is_list(column.type):
            digest.update(list_lengths(column).data)
            column = list_items(column)
        if is_text(column) or pa.types.is_nested(column.type) or pa.types.is_decimal(column.type):
            digest.update(repr(column.to_pylist()).encode())
            continue
        for start in range(0, len(column), CHUNK):
            digest.update(to_numpy(column.slice(start, CHUNK).cast(pa.float64(), safe=False)).data)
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


def _with_nested_fields(
    header: list[str], values_at: Callable[[int], Values], request: ReadRequest
) -> tuple[list[str], Callable[[int], Values]]:
    """A frame's columns, followed by the wanted fields inside them. A column with such a name itself wins."""
    fields = Fields(request)
    found: dict[str, pa.ChunkedArray] = {}
    for position, name in enumerate(header):
        if not fields.opens(name):
            continue
        values = values_at(position)
        column = _column(values, f"{request.name}, column {quoted(name)}")
        if is_text(column):  # as records of mixed types become
            found |= {key: value_column(cells) for key, cells in fields.of_values(name, list(values)).items()}
        else:
            found |= fields.of_column(name, column)
    taken = set(header)
    names = [*header, *(name for name in found if name not in taken)]
    return names, lambda position: values_at(position) if position < len(header) else found[names[position]]


def _pandas_contents(frame: Frame) -> tuple[list[str], Callable[[int], Values]]:
    names = [str(name) for name in frame.columns]
    levels = ["" if name is None or str(name) in names else str(name) for name in frame.index.names]

    def values_at(position: int) -> Values:
        if position < len(names):
            return frame.iloc[:, position]
        return frame.index.get_level_values(position - len(names)).to_series()

    return [*names, *levels], values_at


def _column(values: Values, place: str) -> pa.ChunkedArray:
    if hasattr(values, "to_arrow") and getattr(values, "ndim", 1) == 1:  # polars
        values = values.to_arrow()
    if not isinstance(values, pa.Array | pa.ChunkedArray | pa.Table):
        values = _unwrapped(values)
        if getattr(values, "ndim", 1) > 1:
            values = np.asanyarray(values)
            if values.shape[1:] != (1,):
                return array_column(values, place)
            values = values[:, 0]
        if not _is_column(values):
            raise InputError(f"{place}: must be a list, an array or a data frame's column, with one value a row.")
        values = _converted(_with_plain_cells(values))
    if isinstance(values, pa.Table):  # a polars frame
        return array_column(np.column_stack([to_numpy(column) for column in values.columns]), place)
    column = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    return with_pandas_labels(column, pa.field("", column.type))


def _unwrapped(values: Values) -> Values:
    """A tensor, a sparse matrix or another library's array as NumPy's. Anything else stays as it is."""
    if type(values).__module__.startswith("pandas") or isinstance(values, np.generic):
        return values
    if hasattr(values, "detach"):  # PyTorch hands over no tensor that has a gradient or is on a GPU
        values = values.detach().cpu()
        if "bfloat16" in str(values.dtype):  # which NumPy lacks; 32 bits hold it exactly
            values = values.float()
    if hasattr(values, "toarray"):
        return values.toarray()
    if hasattr(values, "__array__"):
        array = np.asanyarray(values)
        return array.astype(np.float32) if array.dtype.name == "bfloat16" else array
    return np.from_dlpack(values) if hasattr(values, "__dlpack__") else values


def _with_plain_cells(values: Values) -> Values:
    """A list that was filled in a loop may hold a tensor for each row."""
    if str(getattr(values, "dtype", "object")) != "object":
        return values
    first = next((value for value in values if value is not None), None)
    is_array = any(hasattr(first, method) for method in ("__array__", "__dlpack__", "detach", "toarray"))
    if not is_array or isinstance(first, np.generic) or (isinstance(first, np.ndarray) and first.ndim == 1):
        return values
    cells = map(_unwrapped, values)
    return [cell.squeeze()[()] if isinstance(cell, np.ndarray) else cell for cell in cells]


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
