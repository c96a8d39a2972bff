"""One reader for each kind of file. Each is imported when its kind is met."""

import re
from importlib import import_module
from pathlib import Path

import pyarrow as pa

from reportlib.data.readers.formats import reader_for
from reportlib.data.readers.parts import parts_of
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, did_you_mean, ran_out_of_memory

FAILED_ALLOCATION = re.compile(r"alloc of size (\d+) failed")  # in Arrow's words
# One column's bytes for each byte of its file. The best codecs stay under this, but a damaged length does not.
MOST_EXPANSION = 100_000


def read(path: Path, request: ReadRequest) -> InputTable:
    """The wanted columns of a file, or of a folder of parts."""
    try:
        if not path.is_file() and not path.is_dir():
            near = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
            raise InputError(f"{request.name}: there is no such file.{near} Paths are relative to the config.")
        return import_module(f"{__name__}.{reader_for(path, request.name)}").read(path, request)
    except (UnicodeError, OSError, pa.ArrowException) as error:
        failure = explained(error, path, request)
    raise failure  # with no context, or a damaged length's failed allocation would pass for a lack of memory


def explained(error: Exception, path: Path, request: ReadRequest) -> Exception:
    """What to raise for a library's error. The file is blamed only for what is its fault."""
    cause = str(error).partition("\n")[0][:200]
    if _asks_too_much(cause, path, request.name):
        cause = "it claims more data than a file of its size can hold"
    elif ran_out_of_memory(error):
        return MemoryError(cause)
    if isinstance(error, UnicodeError) or "UTF8" in cause:
        return InputError(
            f"{request.name}: this is not {request.encoding or 'UTF-8'} text. Name its encoding, such as "
            "`encoding: cp1252` for a Western European file from Excel, or save it as CSV UTF-8."
        )
    if isinstance(error, OSError) and error.errno:
        return InputError(f"{request.name}: cannot be read ({error.strerror}).")
    if isinstance(error, pa.ArrowNotImplementedError | pa.ArrowTypeError):
        return InputError(f"{request.name}: it uses a type or a feature that is not read ({cause}). Save it as CSV.")
    return InputError(f"{request.name}: cannot be read ({cause}). If it is truncated or damaged, export it again.")


def _asks_too_much(cause: str, path: Path, name: str) -> bool:
    allocation = FAILED_ALLOCATION.search(cause)
    if not allocation:
        return False
    return int(allocation[1]) > MOST_EXPANSION * sum(part.stat().st_size for part in parts_of(path, name))
