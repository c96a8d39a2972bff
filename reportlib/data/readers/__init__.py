"""One reader for each kind of file. Each is imported when its kind is met."""

import hashlib
import re
from importlib import import_module
from pathlib import Path

import pyarrow as pa

from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, did_you_mean

# Anything else is read as delimited text.
READERS = {
    "columnar": (".parquet", ".pq", ".parq", ".feather", ".arrow", ".ipc"),
    "records": (".json", ".jsonl", ".ndjson"),
    "workbook": (".xlsx", ".xlsm"),
}
UNREADABLE = (".xls", ".xlsb", ".ods", ".zip", ".bz2", ".xz", ".zst", ".pkl", ".pickle", ".npy", ".npz", ".rds", ".sav")


def read(path: Path, request: ReadRequest) -> InputTable:
    suffix = Path(re.sub(r"\.gz$|(?<=\.parquet)\.(gzip|snappy|zstd)$", "", path.name.lower())).suffix
    try:
        if not path.is_file() and not path.is_dir():
            near = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
            raise InputError(f"{request.name}: there is no such file.{near} Paths are relative to the config.")
        if suffix in UNREADABLE:
            raise InputError(f"{request.name}: {suffix} files are not read. Save it as CSV, Parquet or xlsx.")
        kind = "columnar" if path.is_dir() else next((k for k, ends in READERS.items() if suffix in ends), "delimited")
        return import_module(f"{__name__}.{kind}").read(path, request)
    except UnicodeError:
        raise not_text(request) from None
    except (OSError, pa.ArrowException) as error:
        if "UTF8" in str(error):
            raise not_text(request) from None
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(
            f"{request.name}: cannot be read ({cause}). If it is truncated or damaged, export it again."
        ) from None


def not_text(request: ReadRequest) -> InputError:
    return InputError(
        f"{request.name}: this is not {request.encoding or 'UTF-8'} text. Name its encoding, such as "
        "`encoding: cp1252` for a Western European file from Excel, or save it as CSV UTF-8."
    )


def parts_of(path: Path) -> list[Path]:
    """A file itself, or a folder's data files. Spark's _SUCCESS and .crc files are none."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in found if not any(step[0] in "._" for step in file.relative_to(path).parts))


def sha256(path: Path) -> str:
    """A file's digest. A folder's is that of the lines `sha256sum` prints for its parts."""
    if path.is_dir():
        lines = (f"{sha256(part)}  {part.relative_to(path).as_posix()}\n" for part in parts_of(path))
        return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()
    digest, block = hashlib.sha256(), bytearray(1 << 22)
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            digest.update(memoryview(block)[:size])
    return digest.hexdigest()
