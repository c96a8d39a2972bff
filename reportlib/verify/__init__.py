"""Whether a written report still follows from its config and data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportlib.audit.run import Progress
from reportlib.config.load import Plan
from reportlib.config.site import DEFAULT_TITLE, Site
from reportlib.data.stored import read_report
from reportlib.errors import InputError
from reportlib.pipeline import audit_plan
from reportlib.results.audit import StatedAudit
from reportlib.verify.provenance import StoredProvenance, changed_inputs, read_provenance
from reportlib.verify.values import changed_values
from reportlib.version import __version__
from reportlib.writers import formats, site
from reportlib.writers.listing import Listing, printed_listing
from reportlib.writers.manifest import MANIFEST, digest, read_manifest

EDITED = "was edited after it was built"
NOT_REPRODUCED = (
    f"is not what a build writes now. It was edited, or made with other packages or another date; {MANIFEST}, which "
    "would tell, is missing"
)


def differences(plan: Plan, folder: Path, progress: Progress) -> tuple[list[str], Listing]:
    """Each way in which the report in `folder` is not what `plan` gives, and what an index should say of it."""
    manifest = read_manifest(folder)
    present = [name for name, file in formats.MAIN_FILES.items() if (folder / file).is_file()]
    if manifest.reports:
        raise InputError(f"{folder}: this holds a site. Name the folder of configs, or one report's subfolder.")
    if not present and not manifest.files:
        raise InputError(f"{folder}: there is no report here. Name the folder that `reportlib build` wrote.")
    report = read_report(folder / "report.json")[0] if "json" in present else None
    stored = read_provenance(report.get("provenance") if report else manifest.provenance)
    audit = audit_plan(plan, progress)

    found: list[str] = []
    if stored:
        found += changed_inputs(stored, audit, plan)
    elif report or manifest.files:
        found.append("the report has no provenance")
    is_other_release = stored is not None and stored.release != __version__
    if report:
        # Installs from Git share a version number, so an unedited report of the same inputs may also lack new keys.
        is_intact = not found and manifest.files.get("report.json") == digest((folder / "report.json").read_bytes())
        changed = list(changed_values(report, audit.to_dict(), only_stored=is_other_release or is_intact))
        if changed and stored:
            found += _other_programs(stored, audit)
        found += changed
    if manifest.files:
        found += _changed_files(folder, manifest.files, EDITED)
    else:
        pages = [name for name in present if name != "json"]
        found += _unreproduced_files(_as_stored(audit, stored), plan, folder, pages, progress)
    return found, printed_listing(audit, plan)


def _other_programs(stored: StoredProvenance, audit: StatedAudit) -> Iterator[str]:
    """Why numbers may differ though the inputs do not."""
    if stored.release != __version__:
        yield f"reportlib {stored.release} wrote it, and {__version__} may compute some numbers otherwise"
    then, now = stored.versions.get("numpy"), audit.provenance.versions["numpy"]
    if then and then != now:
        yield f"it was made with NumPy {then}, and this is {now}"


def _unreproduced_files(
    audit: StatedAudit, plan: Plan, folder: Path, pages: Sequence[str], progress: Progress
) -> list[str]:
    """Without a manifest, nothing says whether the page was built alone or with a link to a site's index."""
    formats.require_extras(pages)
    for in_site in (False, True):
        rendered = formats.render(audit, plan, pages, progress, in_site)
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
            site.ListedReport(name, listing, site.main_files_in(folder / name)) for name, listing in listings.items()
        ]
        return list(_changed_files(folder, {"index.html": digest(site.index_page(settings, entries))}, NOT_REPRODUCED))
    found = list(_changed_files(folder, manifest.files, EDITED))
    found += [f"the index lists {name}, which has no config" for name in manifest.reports if name not in listings]
    found += [f"the index does not list {name}" for name in listings if name not in manifest.reports]
    if (manifest.title or DEFAULT_TITLE) != settings.title:
        found.append("the site's title has changed")
    # Against what the reports store, since another release may word a fresh listing otherwise.
    stored = [site.stored_entry(folder / name) for name in manifest.reports]
    if manifest.listings_sha256 not in (None, site.listings_digest(stored)):
        found.append("a report was replaced after the index was written")
    return found


def _changed_files(folder: Path, digests: Mapping[str, str], complaint: str) -> Iterator[str]:
    for name, expected in digests.items():
        if not (folder / name).is_file():
            yield f"{name} is gone"
        elif digest((folder / name).read_bytes()) != expected:
            yield f"{name} {complaint}"


def _as_stored(audit: StatedAudit, stored: StoredProvenance | None) -> StatedAudit:
    """With the digests and versions that the written pages print, which other line ends or another Python change."""
    if stored is None or len(stored.inputs) != len(audit.provenance.inputs):
        return audit
    pairs = zip(audit.provenance.inputs, stored.inputs, strict=True)
    inputs = tuple(replace(fresh, sha256=sha256) for fresh, (_, sha256) in pairs)
    versions = {name: stored.versions.get(name, version) for name, version in audit.provenance.versions.items()}
    provenance = replace(audit.provenance, inputs=inputs, config_sha256=stored.config_sha256, versions=versions)
    return replace(audit, provenance=provenance)
