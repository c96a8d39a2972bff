"""A site's index page, made from the listing of each report."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from reportlib.config.patterns import release_order
from reportlib.config.schema import UNTITLED
from reportlib.config.site import DEFAULT_TITLE, Site
from reportlib.notation import stated_percent
from reportlib.publishing.listing import Listing, ModelRow, State, listing_of
from reportlib.publishing.manifest import MALFORMED, MANIFEST, digest, digests_of, manifest_of, read_manifest
from reportlib.writers.assets import Assets
from reportlib.writers.formats import MAIN_FILES, OUTPUTS
from reportlib.writers.html import render_page

CHANCE = 0.5  # where the figures' scale starts, unless something lies below it


class StateWords(NamedTuple):
    title: str
    tally: str  # after the number of reports in that state


# The index's parts, in order. The last is for folders that store no numbers.
HEADINGS = {
    State.FAILED: StateWords("Failed gates", "with a failed gate"),
    State.SERIOUS: StateWords("Serious findings", "with a serious finding"),
    State.WARNING: StateWords("Warnings", "with a warning"),
    State.PASSED: StateWords("Passed", "passed"),
    State.UNGATED: StateWords("No gates", "with no gate or warning"),
    "": StateWords("Not summarised", "not summarised"),
}


@dataclass(frozen=True)
class ListedReport:
    name: str  # of its subfolder, and of its config
    listing: Listing
    files: Collection[str]

    @property
    def heading(self) -> str:
        """The report's title or, if it has none, its name."""
        return self.name if self.listing.title == UNTITLED else self.listing.title

    @property
    def links(self) -> dict[str, str]:
        """The address of each format that it has, the best for reading first."""
        present = [output for output in OUTPUTS.values() if output.main_file in self.files]
        return {output.title: f"./{quote(self.name)}/{output.main_file}" for output in present}


def stored_entry(folder: Path) -> ListedReport:
    """The entry of a report that is already written."""
    return ListedReport(folder.name, _stored_listing(folder), main_files_in(folder))


def main_files_in(folder: Path) -> list[str]:
    """The file to open for each format that a written report has."""
    return [file for file in MAIN_FILES.values() if (folder / file).is_file()]


def _stored_listing(folder: Path) -> Listing:
    stored = read_manifest(folder).listing
    if isinstance(stored, dict):
        with suppress(*MALFORMED):
            return Listing.from_record(stored)
    with suppress(*MALFORMED):
        return listing_of(json.loads((folder / "report.json").read_bytes()))
    return Listing(folder.name)


def index_files(site: Site, entries: Collection[ListedReport]) -> dict[str, bytes]:
    """The files at a site's root: its index and its manifest."""
    files = {"index.html": index_page(site, entries)}
    manifest = manifest_of(
        digests_of(files),
        reports=[entry.name for entry in entries],
        shared_templates=site.shared_templates,
        title=site.title,
        listings_sha256=listings_digest(entries),
    )
    return files | {MANIFEST: manifest}


def index_files_with(folder: Path, changed: ListedReport, templates: Path | None) -> dict[str, bytes]:
    """The root's files for a written site in which one report has `changed`. `templates` are that report's."""
    manifest = read_manifest(folder)
    shared = manifest.shared_templates
    site = Site(manifest.title or DEFAULT_TITLE, templates if shared else None, shared)
    entries = [changed if name == changed.name else stored_entry(folder / name) for name in manifest.reports]
    return index_files(site, [entry for entry in entries if entry.links])


def listings_digest(entries: Collection[ListedReport]) -> str:
    """The digest by which `verify` can tell whether an index is that of the reports now beside it."""
    listings = {entry.name: asdict(entry.listing) for entry in entries}
    for listing in listings.values():
        if listing["release"] is None:  # as in the sites that were written before there were releases
            del listing["release"]
    return digest(json.dumps(listings, sort_keys=True).encode())


def releases_by_title(entries: Collection[ListedReport]) -> dict[str, list[ListedReport]]:
    """The reports that have a `release`, oldest first."""
    series: dict[str, list[ListedReport]] = {}
    for entry in sorted(entries, key=lambda entry: release_order(entry.listing.release or "")):
        if entry.listing.release:
            series.setdefault(entry.listing.title, []).append(entry)
    return series


def _trend(releases: Sequence[ListedReport]) -> list[tuple[ListedReport, ModelRow | None]]:
    """Each release, with its row for the first model and data set of the latest."""
    latest = releases[-1].listing.rows

    def row_of(rows: Sequence[ModelRow]) -> ModelRow | None:
        has_one_model = all(len({row.name for row in side}) == 1 for side in (rows, latest))
        for row in rows if latest else ():
            is_same_model = has_one_model or row.name == latest[0].name
            if is_same_model and (row.dataset, row.measure) == (latest[0].dataset, latest[0].measure) and row.plotted:
                return row
        return None

    return [(entry, row_of(entry.listing.rows)) for entry in releases]


def index_page(site: Site, entries: Collection[ListedReport]) -> bytes:
    """The index, with the reports by state, worst first. The latest release of a title stands for all."""
    series = releases_by_title(entries)
    entries = [entry for entry in entries if not entry.listing.release or entry is series[entry.listing.title][-1]]
    parts = {state: [entry for entry in entries if entry.listing.state == state] for state in HEADINGS}
    plotted = [value for entry in entries for row in entry.listing.rows for value in row.plotted]
    return render_page(
        Assets(site.templates),
        "html/site.html.j2",
        script="",
        sheets=("style.css", "site.css"),
        title=site.title,
        entries=entries,
        parts={state: alike for state, alike in parts.items() if alike},
        headings=HEADINGS,
        trends={releases[-1].name: _trend(releases) for releases in series.values() if len(releases) > 1},
        namesakes=Counter(entry.heading for entry in entries),
        scale_start=CHANCE if min(plotted, default=1) >= CHANCE else 0,
        stated_percent=stated_percent,
    )
