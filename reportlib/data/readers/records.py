"""JSON Lines, and a JSON array of records."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from reportlib import limits
from reportlib.data.arrow import text_column
from reportlib.data.readers.header import find_columns
from reportlib.data.readers.text import BLOCK, TextFile
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted

ARROW_TYPES = {float: pa.float64(), int: pa.int64(), bool: pa.bool_(), str: pa.string()}
SAMPLE = 1000
SHAPE = 'Write one {"column": value} record a line, or an array of such records, as orient="records" does.'


def read(path: Path, request: ReadRequest) -> InputTable:
    file = TextFile(path, request)
    is_array = file.head.lstrip().startswith("[")

    def locate(row: int) -> str:
        return f"record {row + 1}" if is_array else f"line {next(islice(_lines(file, request.name), row, None))[0]}"

    if not is_array and not file.whole:
        with suppress(pa.ArrowInvalid):  # mixed types, or a fault that the loop below will place
            if quick := _with_arrow(file, request):
                return InputTable(request, *quick, locate)
    if is_array:
        records = _decode(b"".join(file.blocks()).decode("utf-8-sig"), request.name, 1)
        _require_records(records, request.name)
    else:
        records = [record for _, record in _lines(file, request.name)]
    header = list({key: None for record in records for key in record})
    found = find_columns(header, request.columns, request.name)
    columns = {name: _column([record.get(header[position]) for record in records]) for name, position in found.items()}
    return InputTable(request, header, columns, locate)


def _with_arrow(file: TextFile, request: ReadRequest) -> tuple[list[str], dict[str, pa.ChunkedArray]] | None:
    """The quick way through a large file whose first records show each column's type."""
    sample = [record for _, record in islice(_lines(file, request.name), SAMPLE)]
    header = list({key: None for record in sample for key in record})
    keys = {name: header[position] for name, position in find_columns(header, request.columns, request.name).items()}
    kinds = {key: {type(record.get(key)) for record in sample} - {type(None)} for key in keys.values()}
    types = {
        key: ARROW_TYPES.get(float if own == {int, float} else next(iter(own), list)) for key, own in kinds.items()
    }
    if not types or None in types.values():
        return None
    with file.open() as stream:
        options = pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="ignore")
        table = pyarrow.json.read_json(stream, pyarrow.json.ReadOptions(block_size=BLOCK), options)
    table.validate(full=True)
    return header, {name: table[key] for name, key in keys.items()}


def _column(values: list[Any]) -> pa.ChunkedArray:
    if any(isinstance(value, list | dict) for value in values):
        return pa.chunked_array([pa.nulls(len(values), pa.list_(pa.string()))])
    if all(isinstance(value, float) for value in values):
        return pa.chunked_array([values], pa.float64())
    return text_column(values)


def _lines(file: TextFile, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    with io.TextIOWrapper(file.open(), "utf-8-sig") as text:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_BYTES + 1), ""), 1):
            if line.strip():
                limits.enforce(len(line), limits.LINE_BYTES, f"{name}, line {number}", "bytes in a line", SHAPE)
                record = _decode(line.rstrip(), name, number)
                _require_records([record], f"{name}, line {number}")
                yield number, record


def _decode(text: str, name: str, first_line: int) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {first_line + error.lineno - 1}: {error.msg}. {SHAPE}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}, from line {first_line}: {error}. {SHAPE}") from None


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"a record has the key {quoted(max(keys, key=keys.count))} twice")
    return record


def _require_records(records: list[Any], place: str) -> None:
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{place}: this is not a record. {SHAPE}")


DECODER = json.JSONDecoder(object_pairs_hook=_record)
