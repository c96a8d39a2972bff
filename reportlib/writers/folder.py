"""Put files into an output folder: all or none, and never over what someone else wrote.

Each report's folder keeps a manifest of the files that were written there, with their digests. Only a file
that still has its digest is ever replaced or removed.
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from reportlib.errors import InputError

MANIFEST = ".reportlib.json"


def digest(content: bytes) -> str:
    # Git may change a published file's line ends, and that is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def manifest_of(files: Mapping[str, bytes], **more: Any) -> bytes:
    return (
        json.dumps({"files": {name: digest(files[name]) for name in sorted(files)}, **more}, indent=1).encode() + b"\n"
    )


def read_manifest(folder: Path) -> dict[str, Any]:
    """Anyone could have edited it, so names that lead out of the folder are ignored."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        files = {name: own for name, own in manifest["files"].items() if _stays_inside(folder, name)}
        reports = [name for name in manifest.get("reports", []) if _stays_inside(folder, name)]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {"files": {}, "reports": []}
    return {**manifest, "files": files, "reports": reports}


def publish(folder: Path, files: Mapping[str, bytes], inputs: Collection[Path]) -> None:
    """`files` includes the manifests, the root's and those of any reports under it."""
    try:
        written, stale = _plan(folder, files, [path.resolve() for path in inputs])
        _swap(folder, written, stale)
    except OSError as error:
        place = error.filename or folder
        raise InputError(
            f"{place}: cannot write the report: {error.strerror}. The previous one is unchanged."
        ) from None


def _stays_inside(folder: Path, name: str) -> bool:
    return (
        (folder / name).resolve() == folder.resolve() / name and not Path(name).is_absolute() and name not in ("", ".")
    )


def _plan(folder: Path, files: Mapping[str, bytes], inputs: list[Path]) -> tuple[dict[str, bytes], list[str]]:
    before = read_manifest(folder)
    reports = {
        *before["reports"],
        *(name.removesuffix(f"/{MANIFEST}") for name in files if name.endswith(f"/{MANIFEST}")),
    }
    ours = dict(before["files"])
    for report in reports:
        ours |= {f"{report}/{name}": own for name, own in read_manifest(folder / report)["files"].items()}

    def is_input(name: str) -> bool:
        path = (folder / name).resolve()
        return any(path == source or source in path.parents for source in inputs)

    def is_ours(name: str) -> bool:
        path = folder / name
        return path.is_file() and (path.name == MANIFEST or digest(path.read_bytes()) == ours.get(name))

    written, problems = {}, []
    for name, content in files.items():
        path = folder / name
        if is_input(name):
            problems.append(
                f"{path}: this is an input, or lies in one, and is never overwritten. Build into another folder."
            )
        elif not _stays_inside(folder, name):
            problems.append(
                f"{path}: a link leads out of the output folder here. Remove it, or build into another folder."
            )
        elif path.is_file() and path.read_bytes() == content:
            continue
        elif path.exists() and not is_ours(name):
            how = "was edited after reportlib wrote it" if name in ours else "was not written by reportlib"
            problems.append(
                f"{path}: this {how}, so it is not overwritten. Move it away, or build into another folder."
            )
        written[name] = content
    if problems:
        raise InputError(*problems[:10])
    candidates = [*ours, *(f"{report}/{MANIFEST}" for report in reports)]
    return written, [name for name in candidates if name not in files and is_ours(name) and not is_input(name)]


def _swap(folder: Path, written: Mapping[str, bytes], stale: list[str]) -> None:
    """Write everything aside first, so that a full disk shows before anything moves; undo if a move fails."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".reportlib-", dir=folder))
    names = sorted([*written, *stale], key=lambda name: name.endswith(MANIFEST))
    begun: list[tuple[Path, Path, Path]] = []
    try:
        moves = [(folder / name, staging / f"new-{n}", staging / f"old-{n}") for n, name in enumerate(names)]
        for name, (target, new, old) in zip(names, moves, strict=True):
            if name in written:
                new.write_bytes(written[name])
            if target.exists():
                shutil.copy2(target, old)
        for name, (target, new, old) in zip(names, moves, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((target, new, old))
            if name in written:
                new.replace(target)
            else:
                target.unlink()
    except BaseException:
        for target, _, old in begun:
            if old.exists():
                old.replace(target)
            else:
                target.unlink(missing_ok=True)
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        emptied = {parent for name in names for parent in Path(name).parents if parent.name or is_new}
        for parent in sorted(emptied, reverse=True):
            with suppress(OSError):  # it is not empty
                (folder / parent).rmdir()
