"""Read a file and take its SHA-256, such that both are of the same version."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from reportlib.data import readers
from reportlib.data.readers.parts import parts_of
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError

ATTEMPTS = 3  # enough for a file that is replaced once or twice, and soon over for one that is being written
# A file this small can be rewritten within one tick of the disk's clock, and is quick to hash twice.
SMALL_BYTES = 1 << 22


class Stamp(NamedTuple):
    """What changes when a file or a link is written or replaced."""

    path: Path
    inode: int
    size: int
    modified: int
    changed: int


def read_with_digest(path: Path, request: ReadRequest) -> tuple[InputTable, str]:
    """The table and the digest. If the file changes meanwhile, both are taken again."""
    for _ in range(ATTEMPTS):
        before = _stamps(path, request.name)
        try:
            table, digest = _read_and_hash(path, request, sum(stamp.size for stamp in before))
        except InputError:
            if _stamps(path, request.name) == before:
                raise
        else:
            if digest and _stamps(path, request.name) == before:
                return table, digest
    raise InputError(f"{request.name}: it kept changing while it was read. Build again once it has been written.")


def sha256(path: Path, name: str) -> str:
    """A file's digest. A folder's is that of the lines that `sha256sum` prints for its parts."""
    if path.is_dir():
        lines = (f"{sha256(part, name)}  {part.relative_to(path).as_posix()}\n" for part in parts_of(path, name))
        return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_and_hash(path: Path, request: ReadRequest, size: int) -> tuple[InputTable, str | None]:
    """The digest is None if the content was seen to change."""
    try:
        if size <= SMALL_BYTES:
            digest = sha256(path, request.name)
            table = readers.read(path, request)
            return table, digest if digest == sha256(path, request.name) else None
        pool = ThreadPoolExecutor(1)
        try:
            hashing = pool.submit(sha256, path, request.name)
        except RuntimeError as error:  # no room for the thread's stack
            raise MemoryError(str(error)) from None
        pool.shutdown(wait=False)  # a refusal or a Ctrl-C should not wait for the digest
        return readers.read(path, request), hashing.result()
    except OSError as error:
        raise readers.explained(error, path, request) from None


def _stamps(path: Path, name: str) -> list[Stamp]:
    """A stamp for each part, and each link on the way to one. Empty if a file is gone, which reading will report."""
    try:
        parts = parts_of(path, name)
        steps = {step for part in parts for step in (part, *part.parents)}
        statuses = [(part, part.stat()) for part in parts]
        statuses += [(step, step.lstat()) for step in sorted(steps) if step.is_symlink()]
    except OSError:
        return []
    return [Stamp(file, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in statuses]
