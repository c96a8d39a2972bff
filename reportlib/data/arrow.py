"""Arrow columns to NumPy arrays and to text."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

NATIVE = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)


def to_numpy(column: pa.ChunkedArray | pa.Array) -> NDArray[Any]:
    """Arrow's own conversion imports pandas where it is installed, which takes longer than a small audit."""
    if column.null_count or not len(column) or pa.types.is_boolean(column.type):
        return np.asarray(column)
    parts = [np.from_dlpack(chunk) for chunk in getattr(column, "chunks", [column]) if len(chunk)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def cell_text(value: Any) -> str:
    """A cell as a text file would hold it."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    return str(value)


def text_column(values: Any) -> pa.ChunkedArray:
    return pa.chunked_array([[cell_text(value) for value in values]], pa.string())


def as_number_or_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Other types become the text that a CSV file of the same table would hold."""
    kind = column.type
    if is_text(column) or any(test(kind) for test in NATIVE):
        return column
    if pa.types.is_fixed_size_binary(kind):
        return text_column(own and own.hex() for own in column.to_pylist())
    text = column.cast(pa.string())
    if pa.types.is_decimal(kind):
        text = pc.replace_substring_regex(text, r"^0E-\d+$", "0")
    if pa.types.is_decimal(kind) or pa.types.is_timestamp(kind):
        text = pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$|(\.\d*[1-9])0+$", r"\3")
    return text
