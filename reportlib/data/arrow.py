"""Arrow columns to NumPy arrays and to text."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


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
