"""Parquet, Feather and Arrow streams, as one file or as a folder of parts."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.ipc
import pyarrow.parquet

from reportlib.data.arrow import as_text, is_list, is_text, list_items, plain
from reportlib.data.readers.folders import partition_values, parts_of
from reportlib.data.readers.formats import ARROW_STREAM, FEATHER, PARQUET
from reportlib.data.readers.header import ChosenColumns, Columns
from reportlib.data.readers.nested import Fields
from reportlib.data.readers.pandas_types import range_indexes, with_pandas_labels
from reportlib.data.readers.sums import refuse_sums
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted

END_OF_STREAM = ARROW_STREAM + bytes(4)


@dataclass(frozen=True)
class Part:
    """What was read from one file."""

    name: str
    header: list[str]
    length: int
    named: Columns
    unnamed: Columns


def read(path: Path, request: ReadRequest) -> InputTable:
    """The wanted columns, with the parts' rows in order of path."""
    parts = [_read_part(file, path, request) for file in parts_of(path, request.name)]
    if not parts:
        raise InputError(f"{request.name}: this folder has no Parquet files.")
    parts = [part for part in parts if part.length] or parts[:1]
    for part in parts:
        if different := part.named.keys() ^ parts[0].named.keys():
            raise InputError(
                f"{request.name}: only one of {parts[0].name} and {part.name} has the column "
                f"{quoted(min(different))}. Keep one table's parts in a folder."
            )
    names = [part.name for part in parts]
    starts = [0, *accumulate(part.length for part in parts)]
    is_folder = path.is_dir()

    def locate(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return f"{names[index]}, row {row - starts[index] + 1}" if is_folder else f"row {row + 1}"

    columns = {name: _stacked([part.named[name] for part in parts], name, request) for name in parts[0].named}
    table = InputTable(request, parts[0].header, columns, locate)
    refuse_sums(table, _unnamed_labels(parts))
    return table


def _read_part(path: Path, root: Path, request: ReadRequest) -> Part:
    name = path.name if path == root else path.relative_to(root).as_posix()
    with pa.OSFile(str(path)) as file:
        schema = _schema(file, request.name if path == root else f"{request.name}, {name}")
        indexes = range_indexes(schema)
        partitions = partition_values(path, root)
        header = [*schema.names, *(key for key in {**indexes, **partitions} if key not in schema.names)]
        fields = _nested_fields(file, schema, request, set(header))
        header += fields
        selection = ChosenColumns(header, request, request.name)
        selection.unnamed = [
            position
            for position in selection.unnamed
            if position >= len(schema) or _may_hold_labels(schema[position].type)
        ]
        stored, length = _stored(
            file, schema, [position for position in selection.named + selection.unnamed if position < len(schema)]
        )

    def column_at(position: int) -> pa.ChunkedArray:
        key = header[position]
        if position in stored:
            return plain(with_pandas_labels(stored[position], schema[position]))
        if key in fields:
            return plain(fields[key])
        if key in partitions:
            return pa.chunked_array([pa.repeat(pa.scalar(partitions[key], pa.string()), length)])
        if len(indexes[key]) != length:
            raise InputError(
                f"{request.name}: the index {quoted(key)} was not saved with the rows. "
                "In pandas, call reset_index() before saving."
            )
        return pa.chunked_array([pa.array(indexes[key], pa.int64())])

    selection.unnamed = [
        position for position in selection.unnamed if position in stored or header[position] in partitions
    ]
    return Part(name, header, length, selection.named_columns(column_at), selection.unnamed_columns(column_at))


def _nested_fields(file: pa.NativeFile, schema: pa.Schema, request: ReadRequest, taken: set[str]) -> Columns:
    """The fields inside columns, by dotted name, unless a column has that name itself."""
    fields = Fields(request)
    parents = [position for position, field in enumerate(schema) if fields.opens_stored(field)]
    found: Columns = {}
    if parents:
        for position, column in _stored(file, schema, parents)[0].items():
            found |= fields.of_column(schema[position].name, with_pandas_labels(column, schema[position]))
    return {name: column for name, column in found.items() if name not in taken}


def _schema(file: pa.NativeFile, place: str) -> pa.Schema:
    start = file.read_at(8, 0)
    if start.startswith(PARQUET):
        return pyarrow.parquet.ParquetFile(file).schema_arrow
    if start.startswith(FEATHER):
        return pyarrow.ipc.open_file(file).schema
    if start.startswith(ARROW_STREAM):
        file.seek(0)
        return pyarrow.ipc.open_stream(file).schema
    if start.startswith(b"FEA1"):
        raise InputError(f"{place}: this is Feather version 1, which is not read. Save it as version 2 or Parquet.")
    raise InputError(f"{place}: this is not a Parquet or Arrow file. A folder must hold only one table's parts.")


def _stored(file: pa.NativeFile, schema: pa.Schema, positions: list[int]) -> tuple[dict[int, pa.ChunkedArray], int]:
    """The columns at these positions, and the number of rows."""
    start = file.read_at(8, 0)
    # Parquet is read by name, so every column of a repeated name comes along.
    names = list(dict.fromkeys(schema[position].name for position in sorted(positions)))
    fields = sorted(position for name in names for position in schema.get_all_field_indices(name))
    options = pyarrow.ipc.IpcReadOptions(included_fields=fields or [0][: len(schema)])  # none would mean all
    if start.startswith(PARQUET):
        table = pyarrow.parquet.ParquetFile(file, pre_buffer=False).read(names)
    elif start.startswith(FEATHER):
        table = pyarrow.ipc.open_file(file, options=options).read_all()
    else:
        file.seek(0)
        table = pyarrow.ipc.open_stream(file, options=options).read_all()
        # Arrow takes a stream that was cut off between two batches for a whole one.
        if file.tell() != file.size() or file.read_at(8, file.size() - 8) != END_OF_STREAM:
            raise pa.ArrowInvalid("the stream does not end where the file does")
    table.validate(full=True)
    columns = {}
    read_schema = table.schema
    for name in names:
        pairs = zip(schema.get_all_field_indices(name), read_schema.get_all_field_indices(name), strict=True)
        columns.update({position: table.column(index) for position, index in pairs})
    return columns, table.num_rows


def _may_hold_labels(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind) and not isinstance(kind, pa.BaseExtensionType)


def _unnamed_labels(parts: Sequence[Part]) -> Columns:
    """The columns in which to look for sums. A part that lacks one has blanks there."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.unnamed):
        pieces = [part.unnamed.get(name, pa.chunked_array([pa.nulls(part.length)])) for part in parts]
        if len({piece.type for piece in pieces}) > 1:
            pieces = [as_text(piece) for piece in pieces]
        columns[name] = pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)
    return columns


def _stacked(pieces: Sequence[pa.ChunkedArray], name: str, request: ReadRequest) -> pa.ChunkedArray:
    """One column from its piece in each part. Each writer chose a type for the rows that it saw."""
    kind = pieces[0].type
    if any(piece.type != kind for piece in pieces):
        kind = _common_type([piece for piece in pieces if not _is_empty(piece)] or pieces[:1], name, request)
        pieces = [_converted(piece, kind) for piece in pieces]
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], kind)


def _common_type(pieces: Sequence[pa.ChunkedArray], name: str, request: ReadRequest) -> pa.DataType:
    kinds = {piece.type for piece in pieces}
    floats = [piece for piece in pieces if pa.types.is_floating(piece.type)]
    if len(kinds) == 1:
        return pieces[0].type
    if any(map(pa.types.is_nested, kinds)):
        return _common_nested_type(pieces, name, request)
    if any(map(is_text, pieces)):
        return pa.large_string()
    if not floats:
        return pa.large_string() if pa.uint64() in kinds else pa.int64()
    narrowest = min((piece.type for piece in floats), key=lambda kind: kind.bit_width)
    if narrowest != pa.float64() and all(_survives(piece, narrowest) for piece in pieces):
        return narrowest
    # 0.1 in 32 bits is not 0.1 in 64, whereas 0.5 and 3 are the same in both.
    if all(piece.type == pa.float64() or _survives(piece.cast(pa.float64()), piece.type, True) for piece in floats):
        return pa.float64()
    raise InputError(
        f"{request.name}: the parts store {quoted(name)} at different precisions, so equal scores would differ. "
        "Write them with one type."
    )


def _common_nested_type(pieces: Sequence[pa.ChunkedArray], name: str, request: ReadRequest) -> pa.DataType:
    if all(is_list(piece.type) and not pa.types.is_map(piece.type) for piece in pieces):
        items = [plain(list_items(piece)) for piece in pieces]
        return pa.large_list(_common_type([part for part in items if not _is_empty(part)] or items[:1], name, request))
    try:
        return pa.unify_schemas([pa.schema({name: piece.type}) for piece in pieces])[0].type
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        raise InputError(
            f"{request.name}: the parts store {quoted(name)} as different kinds of list or record. "
            "Write them with one type."
        ) from None


def _survives(piece: pa.ChunkedArray, narrow: pa.DataType, through_text: bool = False) -> bool:
    """Whether every value is the same after a round trip through a narrower float."""
    wide = piece.cast(pa.float64(), safe=False)
    narrowed = wide.cast(narrow, safe=False)
    back = (as_text(narrowed) if through_text else narrowed).cast(pa.float64())
    return pc.all(pc.or_(pc.equal(wide, back), pc.is_nan(wide))).as_py() is not False


def _converted(piece: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if _is_empty(piece):
        return pa.chunked_array([pa.nulls(len(piece), kind)])
    return piece.cast(kind)


def _is_empty(piece: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.is_null(piece, nan_is_null=True)).as_py())
