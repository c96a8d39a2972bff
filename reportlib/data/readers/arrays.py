"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportlib import limits
from reportlib.data.arrow import array_column
from reportlib.data.readers.header import ChosenColumns
from reportlib.data.readers.totals import refuse_totals
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, quoted


def read(path: Path, request: ReadRequest) -> InputTable:
    """Each wanted array as a column. An .npy file's one array is named after the file."""
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            return _table([path.stem], lambda name: np.lib.format.read_array(file, allow_pickle=False), request)
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
            return _table(names, lambda name: _unpacked(archive, name, request), request)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last for a password or a codec
        raise pa.ArrowInvalid(str(error)) from None


def _unpacked(archive: zipfile.ZipFile, name: str, request: ReadRequest) -> NDArray[Any]:
    entry = archive.getinfo(f"{name}.npy")
    if entry.compress_type != zipfile.ZIP_STORED:
        limits.enforce(entry.file_size, limits.UNPACKED_BYTES, request.name, "bytes unpacked", "Save it with np.savez.")
    with archive.open(entry) as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def _table(header: list[str], load: Callable[[str], NDArray[Any]], request: ReadRequest) -> InputTable:
    @cache
    def column_at(position: int) -> pa.ChunkedArray:
        return _column(load, header[position], f"{request.name}, array {quoted(header[position])}")

    table = InputTable(request, header, ChosenColumns(header, request, request.name).separate_columns(column_at))
    refuse_totals(table, {})
    return table


def _column(load: Callable[[str], NDArray[Any]], name: str, place: str) -> pa.ChunkedArray:
    try:
        array = load(name)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:  # its header is parsed as Python
        if "allow_pickle" not in str(error):
            raise pa.ArrowInvalid(str(error)) from None
        raise InputError(
            f"{place}: it holds Python objects, and loading those can run code. "
            "Save it as numbers or text, with .astype(float) or .astype(str)."
        ) from None
    return array_column(array, place)
