"""Whether a written report still follows from its config and data."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from reportlib.audit.run import Progress
from reportlib.config.load import Plan
from reportlib.config.site import DEFAULT_TITLE, Site
from reportlib.data.baseline import read_report
from reportlib.errors import InputError
from reportlib.pipeline import audit_plan
from reportlib.publishing import index
from reportlib.publishing.listing import Listing, printed_listing
from reportlib.publishing.manifest import MANIFEST, Manifest, digest, read_manifest
from reportlib.results.audit import StatedAudit
from reportlib.version import __version__
from reportlib.writers import formats

EDITED = "was edited after it was built"
NOT_REPRODUCED = (
    f"is not what a build writes now. It was edited, or made with other packages or another date; {MANIFEST}, which "
    "would tell, is missing"
)

HASHED_BYTES = 1 << 22  # at a time, so that memory does not grow with the file

TOLERANCE = 1e-9  # processors differ in the last digits of exp and log
NEAR_ZERO = 1e-11  # what is left where numbers cancel: SciPy's releases differ in the 11th digit of a t quantile
# The keys that tell a list's entries apart, so that one entry more does not shift all that follow.
NAMING_KEYS = ("name", "a", "b", "column", "level", "code", "rule", "model", "dataset", "metric")
# What a release may word or judge afresh with no number changed.
WORDING_KEYS = ("findings", "message", "reason", "method", "description")
# Breakdowns of a model's rows, whose small parts a release may merge or withhold so as to expose nobody.
BREAKDOWN = re.compile(r"models/.*/(groups|folds|gaps|slices)(/|$)")


class StoredProvenance(NamedTuple):
    config_sha256: str
    inputs: list[tuple[str, str]]  # each one's name and digest
    versions: dict[str, str]


def differences(
    plan: Plan, folder: Path, neighbours: Mapping[str, str], progress: Progress
) -> tuple[list[str], Listing]:
    """Each way in which the report in `folder` is not what `plan` gives, and what an index should say of it."""
    manifest = read_manifest(folder)
    present = _formats_in(folder, manifest)
    report = read_report(folder / "report.json")[0] if "json" in present else None
    stored = _read_provenance(report.get("provenance") if report else manifest.provenance)
    audit = audit_plan(plan, progress)

    found: list[str] = []
    if stored:
        found += _changed_inputs(stored, audit, plan)
    elif report or manifest.files:
        found.append("the report has no provenance")
    if report:
        # Installs from Git share a version number, so an unedited report of the same inputs may also lack new keys.
        is_intact = not found and manifest.files.get("report.json") == digest((folder / "report.json").read_bytes())
        found += _changed_results(report, stored, audit, is_intact)
    if manifest.files:
        found += _changed_files(folder, manifest.files, EDITED)
    else:
        pages = [name for name in present if name != "json"]
        found += _unreproduced_files(_as_stored(audit, stored), plan, folder, pages, neighbours, progress)
    return found, printed_listing(audit, plan)


def _formats_in(folder: Path, manifest: Manifest) -> list[str]:
    """The formats of the one report that `folder` must hold."""
    present = [name for name, file in formats.MAIN_FILES.items() if (folder / file).is_file()]
    if manifest.reports:
        raise InputError(f"{folder}: this holds a site. Name the folder of configs, or one report's subfolder.")
    if not present and not manifest.files:
        raise InputError(f"{folder}: there is no report here. Name the folder that `reportlib build` wrote.")
    return present


def _changed_results(
    report: Mapping[str, object], stored: StoredProvenance | None, audit: StatedAudit, is_intact: bool
) -> Iterator[str]:
    """Each value of report.json that differs, after any change of software that may explain it."""
    now = audit.provenance.versions
    then = stored.versions if stored else now
    is_other_version = then.get("reportlib") != __version__
    changed = list(changed_values(report, audit.to_dict(), only_stored=is_other_version or is_intact))
    if changed and is_other_version:
        yield f"reportlib {then.get('reportlib')} wrote it, and {__version__} may compute some numbers otherwise"
    if changed and then.get("numpy") and then["numpy"] != now["numpy"]:
        yield f"it was made with NumPy {then['numpy']}, and this is {now['numpy']}"
    yield from changed


def _unreproduced_files(
    audit: StatedAudit,
    plan: Plan,
    folder: Path,
    pages: Sequence[str],
    neighbours: Mapping[str, str],
    progress: Progress,
) -> list[str]:
    """Without a manifest, nothing says whether the page was built alone or with a link to a site's index."""
    formats.require_extras(pages)
    for links in (None, neighbours):
        rendered = formats.render(audit, plan, pages, progress, links)
        digests = {name: digest(content) for name, content in rendered.items()}
        found = list(_changed_files(folder, digests, NOT_REPRODUCED))
        if not found:
            break
    return found


def index_differences(settings: Site, listings: Mapping[str, Listing], folder: Path) -> list[str]:
    """Each way in which a site's index is not that of its reports, whose `listings` were just recomputed."""
    manifest = read_manifest(folder)
    if not manifest.reports:
        if not (folder / "index.html").is_file():
            return []  # the reports were built one by one
        entries = [
            index.ListedReport(name, listing, index.main_files_in(folder / name)) for name, listing in listings.items()
        ]
        return list(_changed_files(folder, {"index.html": digest(index.index_page(settings, entries))}, NOT_REPRODUCED))
    found = list(_changed_files(folder, manifest.files, EDITED))
    found += [f"the index lists {name}, which has no config" for name in manifest.reports if name not in listings]
    found += [f"the index does not list {name}" for name in listings if name not in manifest.reports]
    if (manifest.title or DEFAULT_TITLE) != settings.title:
        found.append("the site's title has changed")
    # Against what the reports store, since another release may word a fresh listing otherwise.
    stored = [index.stored_entry(folder / name) for name in manifest.reports]
    if manifest.listings_sha256 not in (None, index.listings_digest(stored)):
        found.append("a report was replaced after the index was written")
    return found


def _changed_files(folder: Path, digests: Mapping[str, str], complaint: str) -> Iterator[str]:
    for name, expected in digests.items():
        if not (folder / name).is_file():
            yield f"{name} is gone"
        elif digest((folder / name).read_bytes()) != expected:
            yield f"{name} {complaint}"


def _as_stored(audit: StatedAudit, stored: StoredProvenance | None) -> StatedAudit:
    """The audit with the digests and versions that the pages print, which other line ends or another Python change."""
    if stored is None or len(stored.inputs) != len(audit.provenance.inputs):
        return audit
    pairs = zip(audit.provenance.inputs, stored.inputs, strict=True)
    inputs = tuple(replace(fresh, sha256=sha256) for fresh, (_, sha256) in pairs)
    versions = {name: stored.versions.get(name, version) for name, version in audit.provenance.versions.items()}
    provenance = replace(audit.provenance, inputs=inputs, config_sha256=stored.config_sha256, versions=versions)
    return replace(audit, provenance=provenance)


def _read_provenance(stored: object) -> StoredProvenance | None:
    """The `provenance` of a report.json or a manifest, or None if it is not as a build wrote it."""
    if not isinstance(stored, dict):
        return None
    try:
        inputs = [(str(entry["name"]), str(entry["sha256"])) for entry in stored["inputs"]]
        return StoredProvenance(str(stored["config_sha256"]), inputs, dict(stored["versions"]))
    except (KeyError, TypeError, ValueError):
        return None


def _changed_inputs(stored: StoredProvenance, audit: StatedAudit, plan: Plan) -> Iterator[str]:
    """Name the config and each input that changed in more than its line ends."""
    fresh = audit.provenance
    if stored.config_sha256 != fresh.config_sha256 and stored.config_sha256 not in _with_other_line_ends(plan.path):
        yield "the config has changed"
    for entry in fresh.inputs:
        expected = {sha256 for name, sha256 in stored.inputs if name == entry.name}
        if entry.sha256 in expected:
            continue
        namesakes = [path for path in plan.inputs if path.name == entry.name]
        spellings = [_with_other_line_ends(path) for path in namesakes]
        if not any(entry.sha256 in digests and digests & expected for digests in spellings):
            yield f"the input {entry.name} has changed"
    names = {entry.name for entry in fresh.inputs}
    yield from (f"the input {name} is not read now" for name, _ in stored.inputs if name not in names)


def _with_other_line_ends(path: Path | None) -> set[str]:
    """A text file's digests as it is, with LF and with CRLF line ends: what a checkout can make of it."""
    if path is None or not path.is_file():
        return set()
    as_is, unix, windows = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(HASHED_BYTES) + file.readline():  # whole lines, so that no CRLF is cut in two
            if b"\0" in block:  # Git's test for a binary file
                return set()
            lines = block.replace(b"\r\n", b"\n")
            as_is.update(block)
            unix.update(lines)
            windows.update(lines.replace(b"\n", b"\r\n"))
    return {as_is.hexdigest(), unix.hexdigest(), windows.hexdigest()}


def changed_values(stored: Mapping[str, object], fresh: Mapping[str, object], only_stored: bool) -> Iterator[str]:
    """Name each value that differs. `only_stored` passes over wording, and over what only one release writes."""
    return _compare("", {**stored, "provenance": None}, {**fresh, "provenance": None}, only_stored)


def _compare(path: str, stored: object, fresh: object, only_stored: bool) -> Iterator[str]:
    if only_stored and (stored is None or _is_regrouped(path, stored, fresh)):
        return
    if isinstance(stored, list) and isinstance(fresh, list):
        keys = [key for key in NAMING_KEYS if any(_label(entry, key) for entry in stored)]
        stored, fresh = _by_name(stored, keys), _by_name(fresh, keys)
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            if not (only_stored and key in WORDING_KEYS and _is_wording(key, stored.get(key))):
                yield from _compare(f"{path}/{key}".lstrip("/"), stored.get(key), fresh.get(key), only_stored)
    elif not _is_same(stored, fresh):
        yield f"{path}: the report has {_shown(stored)}, but it is now {_shown(fresh)}"


def _is_regrouped(path: str, stored: object, fresh: object) -> bool:
    if path.endswith("/calibration") and isinstance(stored, list):
        return not isinstance(fresh, list) or len(stored) != len(fresh)
    return fresh is None and bool(BREAKDOWN.match(path))


def _is_wording(key: str, value: object) -> bool:
    # A user's model or class may be called "method" too, and then holds numbers.
    return isinstance(value, list if key == "findings" else str)


def _is_same(stored: object, fresh: object) -> bool:
    if isinstance(stored, float) and isinstance(fresh, float):
        return math.isclose(stored, fresh, rel_tol=TOLERANCE, abs_tol=NEAR_ZERO)
    return stored == fresh


def _shown(value: object) -> str:
    if value is None:
        return "nothing"
    return "an entry" if isinstance(value, dict | list) else repr(value)


def _label(entry: object, key: str) -> str:
    value = entry.get(key) if isinstance(entry, dict) else None
    if key == "rule" and isinstance(value, dict):  # an operating point's
        value = value.get("kind")
    return value if isinstance(value, str) else ""


def _by_name(entries: Sequence[object], keys: Sequence[str]) -> dict[str, object]:
    named: dict[str, object] = {}
    seen: Counter[str] = Counter()
    for place, entry in enumerate(entries):
        name = " ".join(filter(None, (_label(entry, key) for key in keys))) or str(place)
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = entry
    return named
