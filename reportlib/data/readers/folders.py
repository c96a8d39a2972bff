"""The files that make up a folder of parts."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from reportlib.errors import InputError

# Databricks lists the parts that a write replaced, and deletes them only days later.
REMOVED_PARTS = re.compile(r'"removed"\s*:\s*\[([^\]]*)')


def parts_of(path: Path, name: str) -> list[Path]:
    """A file itself, or a folder's data files in order of path. A file that links make appear twice is taken once."""
    if not path.is_dir():
        return [path]
    real_path = path.resolve()
    for parent in real_path.parents:
        _refuse_versioned(parent, name, inside=real_path)
    parts: dict[Path, Path] = {}
    # Of a file's names, one that gives partition values is preferred to one such as latest/.
    for part in sorted(_files_under(path, name, ()), key=lambda part: (-len(partition_values(part, path)), part)):
        first = parts.setdefault(part.resolve(), part)
        if not partition_values(part, path).items() <= partition_values(first, path).items():
            raise InputError(
                f"{name}: {first.relative_to(path)} and {part.relative_to(path)} are one file, in two partitions. "
                "Remove the link."
            )
    return sorted(parts.values())


def partition_values(part: Path, root: Path) -> dict[str, str | None]:
    """The columns that Spark keeps in the names of folders, such as region=north/."""
    values: dict[str, str | None] = {}
    for folder in part.relative_to(root).parts[:-1]:
        key, equals, value = folder.partition("=")
        if equals:
            values[unquote(key)] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return values


def _files_under(folder: Path, name: str, above: tuple[Path, ...]) -> Iterator[Path]:
    real_folder = folder.resolve()
    if any(visited.is_relative_to(real_folder) for visited in above):  # a link that leads back up
        return
    _refuse_versioned(real_folder, name, inside=real_folder / "data")
    for entry in folder.iterdir():
        if entry.name.startswith("_committed_"):
            _refuse_replaced_parts(entry, name)
        if _is_bookkeeping(entry):
            continue
        if entry.is_dir():
            yield from _files_under(entry, name, (*above, real_folder))
        elif entry.is_file():
            yield entry
        else:
            raise InputError(f"{name}: {entry.name} leads to no file or folder, so rows may be absent. Mend the link.")


def _is_bookkeeping(entry: Path) -> bool:
    """Such as _SUCCESS, _temporary/ and .crc files; but _day=1/ is a partition."""
    if entry.name.startswith("_"):
        return not ("=" in entry.name and not entry.is_file())
    return entry.name.startswith(".")


def _refuse_versioned(folder: Path, name: str, inside: Path) -> None:
    """Stop if `folder` is a table whose log says which of its files count, and `inside` holds some of those."""
    if (folder / "_delta_log").is_dir():
        kind = "a Delta"
    elif (folder / ".hoodie").is_dir():
        kind = "a Hudi"
    elif inside.is_relative_to(folder / "data") and any((folder / "metadata").glob("*.metadata.json*")):
        kind = "an Iceberg"
    else:
        return
    raise InputError(
        f"{name}: these are files of {kind} table, which keeps rows that were replaced or deleted. "
        "Export the table as plain Parquet."
    )


def _refuse_replaced_parts(commit: Path, name: str) -> None:
    for removed in REMOVED_PARTS.findall(commit.read_text("utf-8")):
        for part in re.findall(r'"([^"/]+)"', removed):
            if (commit.parent / part).exists():
                raise InputError(f"{name}: {commit.name} says that {part} was replaced. Export to an empty folder.")
