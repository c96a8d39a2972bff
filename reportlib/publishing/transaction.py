"""Change several files of a folder together: all or none, and one build at a time.

New files and copies of the old ones are first put in a staging folder, so that a full disk shows before anything
moves. A journal there lists the changes, and deleting it commits them. While a journal exists, `_roll_back` restores
the old files: at once after a failure, or at the start of the next build after a hard kill.
"""

import errno
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, SoftFileLock, Timeout

from reportlib.errors import InputError
from reportlib.publishing.manifest import digest, stays_inside

LOCK = ".reportlib.lock"
SOFT_LOCK = ".reportlib.busy"  # locks by existing, on a mount that refuses `flock`
FLOCK_REFUSED = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)  # filelock falls back by itself only on ENOSYS
# Made with mkdir, not mkdtemp: on Windows, files would keep a temporary folder's owner-only permissions.
STAGING = ".reportlib-staging"
JOURNAL = "journal"
STAGED_FILE = re.compile(rf"(new|old)-\d+|{JOURNAL}")
PATIENCE = 120  # seconds to wait for another build, which holds the lock only while it writes


class _Change(NamedTuple):
    name: str
    existed: bool
    new_digest: str | None  # None for a file to remove


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep other builds out of `folder`, and clear up after one that was killed."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with _locked(folder):
            try:
                _roll_back(folder)
                yield
            finally:
                # While it is held: filelock then sends a waiting build to a new file. Windows removes it on release.
                with suppress(OSError):
                    (folder / LOCK).unlink()
    finally:
        if is_new:
            with suppress(OSError):  # it is not empty
                folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    def acquire() -> AbstractContextManager[object]:
        try:
            return FileLock(folder / LOCK).acquire(PATIENCE)
        except OSError as error:
            if error.errno not in FLOCK_REFUSED:
                raise
        return SoftFileLock(folder / SOFT_LOCK).acquire(PATIENCE)

    try:
        with acquire():
            yield
    except Timeout as timeout:
        raise InputError(
            f"{folder}: another build is writing here. Wait for it to end, or stop it. If none is running, delete "
            f"{timeout.lock_file}."
        ) from None


def change(folder: Path, written: Mapping[str, bytes], removed: Sequence[str]) -> None:
    """Remove some files and write others. The caller holds `exclusive(folder)`."""
    # Removals come first, because on some disks `Model/index.html` and `model/index.html` are one file.
    changes = [_Change(name, True, None) for name in removed]
    changes += [_Change(name, (folder / name).exists(), digest(content)) for name, content in written.items()]
    staging = folder / STAGING
    staging.mkdir()
    try:
        for number, (name, existed, _) in enumerate(changes):
            if name in written:
                (staging / f"new-{number}").write_bytes(written[name])
            if existed:
                shutil.copy2(folder / name, staging / f"old-{number}")
        (staging / JOURNAL).write_text(json.dumps(changes), "utf-8")
        for name in removed:
            (folder / name).unlink(missing_ok=True)
        _remove_empty_folders(folder, removed)
        for number, name in enumerate(written, len(removed)):
            _move(staging / f"new-{number}", folder / name)
        (staging / JOURNAL).unlink()
    finally:
        _roll_back(folder)


def _roll_back(folder: Path) -> None:
    """Undo the changes that were not committed, and remove what was staged. It may itself be cut short and repeated."""
    changes = _read_journal(folder / STAGING / JOURNAL)
    for number, (name, existed, new_digest) in reversed(list(enumerate(changes))):
        target, old = folder / name, folder / STAGING / f"old-{number}"
        if not stays_inside(folder, name):
            continue
        if target.is_file() and digest(target.read_bytes()) != new_digest:
            continue  # it was not reached, or has been edited since
        if old.exists():
            _move(old, target)
        elif not existed and target.is_file():
            target.unlink()
    _remove_empty_folders(folder, [name for name, _, _ in changes if stays_inside(folder, name)])
    for staging in folder.glob(".reportlib-*"):
        if staging.is_dir() and all(STAGED_FILE.fullmatch(path.name) for path in staging.iterdir()):
            shutil.rmtree(staging, ignore_errors=True)


def _read_journal(path: Path) -> list[_Change]:
    try:
        return [_Change(*entry) for entry in json.loads(path.read_bytes())]
    except (FileNotFoundError, ValueError):  # nothing moves until the journal is whole
        return []


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _remove_empty_folders(folder: Path, names: Iterable[str]) -> None:
    parents = {parent for name in names for parent in Path(name).parents if parent.name}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):  # it is not empty
            (folder / parent).rmdir()
