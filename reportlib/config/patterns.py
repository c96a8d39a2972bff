"""File names that hold `{dataset}`, `{run}`, `{fold}` or `{release}`, and names of features that hold a star."""

import glob
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from reportlib.errors import InputError
from reportlib.numerals import by_runs_of_digits, natural_order

DATASET = "{dataset}"
RUN = "{run}"
RELEASE = "{release}"
STAR = "*"
WILDCARD = re.compile(r"\{(run|fold)\}")
# Hidden files, and the lock files of Office, are not what anybody means by a pattern.
NEVER_MATCHED = (".", "~$")


class FileMatch(NamedTuple):
    """One of the files that a name stands for."""

    path: Path
    name: str  # as the config would write it
    values: dict[str, str]  # such as {"run": "3"}


def fits(name: str, pattern: str) -> bool:
    """Whether a column's name fits a pattern such as V*, in any letter case. Only the star is special."""
    return fnmatchcase(name.casefold(), STAR.join(map(glob.escape, pattern.casefold().split(STAR))))


def matching_files(file: str, locate: Callable[[str], Path]) -> list[FileMatch]:
    """The files that the name stands for, in natural order. One with no pattern stands for itself, even if absent."""
    if not WILDCARD.search(file):
        return [FileMatch(locate(file), file, {})]
    matches = []
    for values in _bindings(file, {}, locate):
        name = _filled(file, values)
        if locate(name).exists():
            matches.append(FileMatch(locate(name), name, values))
    return sorted(matches, key=lambda match: ([*map(natural_order, match.values.values())], match.name))


def _bindings(file: str, known: dict[str, str], locate: Callable[[str], Path]) -> Iterator[dict[str, str]]:
    """Each way to fill in the remaining wildcards, found one folder at a time."""
    parts = file.replace("\\", "/").split("/")
    open_parts = [index for index, part in enumerate(parts) if set(WILDCARD.findall(part)) - known.keys()]
    if not open_parts:
        yield known
        return
    part = parts[open_parts[0]]
    folder = _filled("".join(f"{name}/" for name in parts[: open_parts[0]]), known)
    pattern = _as_regex(part, known)
    for entry in _entries(locate(folder), file):
        match = pattern.fullmatch(entry)
        if match and (part.startswith(NEVER_MATCHED) or not entry.startswith(NEVER_MATCHED)):
            yield from _bindings(file, known | match.groupdict(), locate)


def _entries(folder: Path, file: str) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"{file}: cannot list the files that match: {error.strerror}.") from None


def _as_regex(part: str, known: dict[str, str]) -> re.Pattern[str]:
    """A wildcard that stands twice has the same value both times."""
    first, *rest = WILDCARD.split(part)
    pattern = re.escape(first)
    named = set()
    for wildcard, text in zip(rest[::2], rest[1::2], strict=True):
        if wildcard in known:
            pattern += re.escape(known[wildcard])
        elif wildcard in named:
            pattern += f"(?P={wildcard})"
        else:
            pattern += f"(?P<{wildcard}>.+?)"
            named.add(wildcard)
        pattern += re.escape(text)
    return re.compile(pattern)


def _filled(file: str, values: dict[str, str]) -> str:
    return WILDCARD.sub(lambda wildcard: values[wildcard[1]], file)


class EarlierReport(NamedTuple):
    """A report.json that `baseline` names or matches."""

    path: Path
    release: str | None = None  # what {release} matched


def release_order(release: str) -> list[str]:
    """Unlike a number, 1.10 comes after 1.9."""
    return by_runs_of_digits(release.casefold())


def earlier_reports(baseline: Path, release: str | None, unwritten: Iterable[Path]) -> list[EarlierReport]:
    """Oldest first. `unwritten` has the resolved paths of reports that count although they are not on disk yet."""
    if release is None or RELEASE not in str(baseline):
        return [EarlierReport(baseline)]
    first, *rest = str(baseline.resolve()).split(RELEASE)
    on_disk = glob.glob("*".join(map(glob.escape, (first, *rest))))  # noqa: PTH207 (pathlib takes no absolute pattern)
    pattern = re.escape(first) + r"(?P<release>[^/\\]+)" + "(?P=release)".join(map(re.escape, rest))
    matches = filter(None, (re.fullmatch(pattern, path) for path in sorted({*on_disk, *map(str, unwritten)})))
    earlier = [match for match in matches if release_order(match["release"]) < release_order(release)]
    earlier.sort(key=lambda match: release_order(match["release"]))
    return [EarlierReport(Path(match[0]), match["release"]) for match in earlier]
