"""What pandas leaves in an Arrow file's metadata: an index, periods and intervals. It is read without pandas."""

import json
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import cell_text, decoded

# NumPy's unit for each of pandas' frequencies, in their old and new spellings.
TIME_UNITS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "H": "m", "h": "m", "T": "m", "min": "m", "S": "s", "s": "s"}
TIME_UNITS |= {"L": "ms", "ms": "ms", "U": "us", "us": "us", "N": "ns", "ns": "ns"}
WEEK_ENDS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
BRACKETS = {"left": ("[", ")"), "right": ("(", "]"), "both": ("[", "]"), "neither": ("(", ")")}


def range_indexes(schema: pa.Schema) -> dict[str, range]:
    """A named index of evenly spaced numbers, of which pandas stores only the ends and the step."""
    try:
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        ranges = [index for index in indexes if isinstance(index, dict) and index["name"] is not None]
        return {str(index["name"]): range(index["start"], index["stop"], index["step"]) for index in ranges}
    except (ValueError, KeyError, TypeError):  # the columns can be read without it
        return {}


def with_pandas_labels(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    """Periods as 2024-01 and intervals as (0, 40], in place of the numbers that store them. Others stay as they are."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if isinstance(kind, pa.ExtensionType):  # pandas has been imported, and has registered its types
        name, settings = kind.extension_name, kind.__arrow_ext_serialize__()
    else:
        metadata = field.metadata or {}
        name, settings = metadata.get(b"ARROW:extension:name", b"").decode(), metadata.get(b"ARROW:extension:metadata")
    if name not in ("pandas.period", "pandas.interval"):
        return column
    stored = decoded(column)
    if name == "pandas.period":
        return _labelled(stored, partial(_period, frequency=json.loads(settings)["freq"]))
    opening, closing = BRACKETS[json.loads(settings)["closed"]]
    left, right = (_labelled(pc.struct_field(stored, side), cell_text) for side in ("left", "right"))
    return pc.binary_join_element_wise(opening, left, ", ", right, closing, "")


def _labelled(column: pa.ChunkedArray, label: Callable[[int], str]) -> pa.ChunkedArray:
    values = pc.unique(column).drop_null()
    labels = pa.array([label(value) for value in values.to_pylist()], pa.string())
    return pc.take(labels, pc.index_in(column, values))


def _period(ordinal: int, frequency: str) -> str:
    """pandas counts periods from the one that holds 1 January 1970."""
    unit, _, anchor = re.sub(r"^\d+", "", frequency).partition("-")
    if unit == "Q":
        return f"{1970 + ordinal // 4}-Q{ordinal % 4 + 1}"
    if unit == "W":
        first_day = np.datetime64("1969-12-22") + np.timedelta64(7 * ordinal + WEEK_ENDS.index(anchor or "SUN"), "D")
        return f"{first_day}/{first_day + np.timedelta64(6, 'D')}"
    if unit == "B":
        return str(np.busday_offset(np.datetime64("1970-01-01"), ordinal))
    if unit not in TIME_UNITS:
        raise pa.ArrowNotImplementedError(f"periods of the frequency {frequency}")
    steps = ordinal * 60 if unit in ("H", "h") else ordinal
    return str(np.array(steps).astype(f"datetime64[{TIME_UNITS[unit]}]")).replace("T", " ")
