"""The index page of a folder of reports. Each report's manifest keeps its listing, so one can be rebuilt alone."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NotRequired, TypedDict
from urllib.parse import quote

from reportlib.notation import interval, point
from reportlib.stats.estimate import Estimate
from reportlib.writers.formats import MAIN_FILES
from reportlib.writers.manifest import MANIFEST, manifest_of, read_manifest

NOT_APPLICABLE = "–"


class _Model(TypedDict):
    name: str
    dataset: NotRequired[str | None]
    n: int
    band: str | None
    metrics: dict[str, dict[str, float | None]]


class _Gate(TypedDict):
    model: str
    dataset: NotRequired[str | None]
    passed: bool


class _Report(TypedDict):
    """The parts of report.json that an index shows."""

    title: str
    bands: dict[str, float]
    models: list[_Model]
    gates: list[_Gate]
    features: list[object]


@dataclass(frozen=True)
class Row:
    """One model's line in the index, as text."""

    name: str
    style: int
    n: str
    auc: str
    interval: str
    band: str
    gates: str
    failed: bool


@dataclass(frozen=True)
class Listing:
    """One report's part of the index."""

    title: str
    models: list[Row] = field(default_factory=list)
    features: int = 0
    links: dict[str, str] = field(default_factory=dict)


def listing_of(report_json: bytes) -> Listing:
    """What the index says of the report with this report.json."""
    report: _Report = json.loads(report_json)
    return Listing(report["title"], [_row(model, report) for model in report["models"]], len(report["features"]))


def _row(model: _Model, report: _Report) -> Row:
    name, dataset = model["name"], model.get("dataset")
    passes = [gate["passed"] for gate in report["gates"] if (gate["model"], gate.get("dataset")) == (name, dataset)]
    auc, bounds = NOT_APPLICABLE, ""
    if stored := model["metrics"].get("auc"):
        estimate, edges = Estimate(stored["value"], stored["low"], stored["high"]), report["bands"].values()
        auc, bounds = point(estimate, edges), interval(estimate, edges)
    names = list(dict.fromkeys(entry["name"] for entry in report["models"]))
    return Row(
        name=f"{name}, {dataset}" if dataset else name,
        style=names.index(name),
        n=f"{model['n']:,}",
        auc=auc,
        interval=bounds,
        band=model.get("band") or NOT_APPLICABLE,
        gates=_verdict(passes),
        failed=not all(passes),
    )


def _verdict(passes: list[bool]) -> str:
    if not passes:
        return NOT_APPLICABLE
    return "Passed" if all(passes) else f"{passes.count(False)} of {len(passes)} failed"


def linked(listing: Listing, name: str, files: Collection[str]) -> Listing:
    """With a link to each format among the `files` of the subfolder `name`."""
    return replace(listing, links={file: f"./{quote(name)}/{file}" for file in MAIN_FILES.values() if file in files})


def stored_listings(site: Path, changed: Mapping[str, Listing]) -> dict[str, Listing]:
    """The listing of each report in a site, from its folder unless it is among those `changed`."""
    listings = {}
    for name in read_manifest(site).reports:
        listing = changed.get(name) or stored_listing(site / name)
        if listing.links:
            listings[name] = listing
    return listings


def stored_listing(folder: Path) -> Listing:
    """The listing of a written report: from its manifest or, failing that, its report.json."""
    stored = read_manifest(folder).listing
    listing = Listing(folder.name)  # a folder that stores no numbers is listed without any
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        if isinstance(stored, dict):
            listing = Listing(stored["title"], [Row(**row) for row in stored["models"]], stored["features"])
        else:
            listing = listing_of((folder / "report.json").read_bytes())
    return linked(listing, folder.name, [file for file in MAIN_FILES.values() if (folder / file).is_file()])


def index_files(listings: Mapping[str, Listing], templates: Path | None, shared_templates: bool) -> dict[str, bytes]:
    """The files at a site's root: its index and its manifest."""
    # Imported here, so that a build of one report.json loads no templates.
    from reportlib.writers.assets import Assets
    from reportlib.writers.html import render_page

    files = {"index.html": render_page(Assets(templates), "html/site.html.j2", "", reports=list(listings.values()))}
    return files | {MANIFEST: manifest_of(files, reports=list(listings), shared_templates=shared_templates)}
