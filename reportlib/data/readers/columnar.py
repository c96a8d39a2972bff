"""Parquet, as a file or a folder of parts, and Feather."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet

from reportlib.data.readers import parts_of
from reportlib.data.readers.header import find_columns
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted


def read(path: Path, request: ReadRequest) -> InputTable:
    if any((path / log).is_dir() for log in ("_delta_log", ".hoodie")):
        raise InputError(
            f"{request.name}: a Delta or Hudi table keeps rows that were replaced. Export it as plain Parquet."
        )
    parts = parts_of(path)
    if not parts:
        raise InputError(f"{request.name}: this folder has no Parquet files.")
    headers, tables = zip(*(_read_part(part, path, request) for part in parts), strict=True)
    for part, table in zip(parts, tables, strict=True):
        if different := set(table.schema.names) ^ set(tables[0].schema.names):
            raise InputError(
                f"{request.name}: only one of {parts[0].name} and {part.name} has the column "
                f"{quoted(min(different))}. Keep one table's parts in a folder."
            )
    for field in tables[0].schema:
        if len({own for table in tables if pa.types.is_floating(own := table[field.name].type)}) > 1:
            raise InputError(
                f"{request.name}: the parts store {quoted(field.name)} at different precisions, so equal scores "
                "would differ. Write them with one type."
            )
    whole = pa.concat_tables(tables, promote_options="permissive")
    starts = [0, *accumulate(table.num_rows for table in tables)]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{parts[part].name}, row {row - starts[part] + 1}" if path.is_dir() else f"row {row + 1}"

    return InputTable(request, headers[0], dict(zip(whole.schema.names, whole.columns, strict=True)), locate)


def _read_part(part: Path, root: Path, request: ReadRequest) -> tuple[list[str], pa.Table]:
    # Spark keeps the columns that it partitions by in folder names: region=north/.
    folders = [step.partition("=") for step in part.relative_to(root).parts[:-1] if "=" in step]
    constants = {unquote(key): None if "__HIVE_DEFAULT" in value else unquote(value) for key, _, value in folders}
    with pa.OSFile(str(part)) as file:
        if part != root and (file.read(4) not in (b"PAR1", b"ARRO")):
            raise InputError(
                f"{request.name}: {part.name} is not a Parquet file. Keep only the table's parts in the folder."
            )
        is_parquet = part.suffix.lower() not in (".feather", ".arrow", ".ipc")
        source = pyarrow.parquet.ParquetFile(file, pre_buffer=False) if is_parquet else pyarrow.ipc.open_file(file)
        stored = (source.schema_arrow if is_parquet else source.schema).names
        header = [*stored, *(key for key in constants if key not in stored)]
        found = find_columns(header, request.columns, request.name)
        positions = sorted({position for position in found.values() if position < len(stored)})
        if is_parquet:
            table = source.read([stored[position] for position in positions])
        else:
            table = pyarrow.ipc.open_file(
                file, options=pyarrow.ipc.IpcReadOptions(included_fields=positions)
            ).read_all()
    table.validate(full=True)
    columns = {
        name: table[header[position]]
        if position < len(stored)
        else pa.repeat(pa.scalar(constants[header[position]], pa.string()), table.num_rows)
        for name, position in found.items()
    }
    return header, pa.Table.from_arrays(list(columns.values()), list(columns)) if columns else table.select([])
