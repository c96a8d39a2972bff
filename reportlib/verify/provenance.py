"""Whether the config and the inputs are those that a report was made from."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportlib.config.load import Plan
from reportlib.results.audit import StatedAudit

BLOCK = 1 << 22  # bytes hashed at a time, so that memory does not grow with the file


@dataclass(frozen=True)
class StoredProvenance:
    """A written report's provenance."""

    config_sha256: str
    inputs: list[tuple[str, str]]  # each one's name and digest
    versions: dict[str, str]

    @property
    def release(self) -> str | None:
        """The version of reportlib that wrote the report."""
        return self.versions.get("reportlib")


def read_provenance(stored: object) -> StoredProvenance | None:
    """The `provenance` of a report.json or a manifest, or None if it is not as a build wrote it."""
    if not isinstance(stored, dict):
        return None
    try:
        inputs = [(str(entry["name"]), str(entry["sha256"])) for entry in stored["inputs"]]
        return StoredProvenance(str(stored["config_sha256"]), inputs, dict(stored["versions"]))
    except (KeyError, TypeError, ValueError):
        return None


def changed_inputs(stored: StoredProvenance, audit: StatedAudit, plan: Plan) -> Iterator[str]:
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
        while block := file.read(BLOCK) + file.readline():  # whole lines, so that no CRLF is cut in two
            if b"\0" in block:  # Git's test for a binary file
                return set()
            lines = block.replace(b"\r\n", b"\n")
            as_is.update(block)
            unix.update(lines)
            windows.update(lines.replace(b"\n", b"\r\n"))
    return {as_is.hexdigest(), unix.hexdigest(), windows.hexdigest()}
