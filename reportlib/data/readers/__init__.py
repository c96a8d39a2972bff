"""One reader for each kind of file. Each is imported when its kind is met."""

import errno
import re
from importlib import import_module
from pathlib import Path

import pyarrow as pa

from reportlib.data.readers.formats import reader_for
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, did_you_mean

# Arrow passes these on from its codecs and its thread pool under other types than MemoryError.
OUT_OF_MEMORY = re.compile(
    r"out of memory|bad_alloc|cannot allocate|allocation (error|failed)|launch worker thread|temporarily unavailable",
    re.IGNORECASE,
)


def read(path: Path, request: ReadRequest) -> InputTable:
    """The wanted columns of a file, or of a folder of parts."""
    try:
        if not path.is_file() and not path.is_dir():
            near = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
            raise InputError(f"{request.name}: there is no such file.{near} Paths are relative to the config.")
        return import_module(f"{__name__}.{reader_for(path, request.name)}").read(path, request)
    except (UnicodeError, OSError, pa.ArrowException) as error:
        raise explained(error, request) from None


def explained(error: Exception, request: ReadRequest) -> Exception:
    """What to raise for a library's error. The file is blamed only for what is its fault."""
    cause = str(error).partition("\n")[0][:200]
    code = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or code == errno.ENOMEM or OUT_OF_MEMORY.search(cause):
        return MemoryError(cause)
    if isinstance(error, UnicodeError) or "UTF8" in cause:
        return InputError(
            f"{request.name}: this is not {request.encoding or 'UTF-8'} text. Name its encoding, such as "
            "`encoding: cp1252` for a Western European file from Excel, or save it as CSV UTF-8."
        )
    if isinstance(error, OSError) and code:
        return InputError(f"{request.name}: cannot be read ({error.strerror}).")
    if isinstance(error, pa.ArrowNotImplementedError | pa.ArrowTypeError):
        return InputError(f"{request.name}: it uses a type or a feature that is not read ({cause}). Save it as CSV.")
    return InputError(f"{request.name}: cannot be read ({cause}). If it is truncated or damaged, export it again.")
