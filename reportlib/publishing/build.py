"""Build one report, or a folder of configs as a site with a report for each and their index."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from reportlib.audit.run import Progress
from reportlib.config.load import Plan
from reportlib.config.site import plans_at, site_at
from reportlib.document.wording.alerts import Alerts, alerts_of
from reportlib.errors import InputError
from reportlib.pipeline import prepare, quiet
from reportlib.publishing import folder
from reportlib.publishing.index import ListedReport, index_files, index_files_with
from reportlib.publishing.listing import printed_listing
from reportlib.publishing.manifest import MANIFEST, digests_of, manifest_of
from reportlib.publishing.reuse import Reuse, SiteReport, site_report
from reportlib.results.as_json import as_record
from reportlib.results.audit import StatedAudit
from reportlib.writers import formats


def build_report(
    plan: Plan, output: Path, chosen: Sequence[str] | None = None, progress: Progress = quiet, reusable: bool = False
) -> StatedAudit:
    """Write one report into `output`, in the `chosen` formats or else the config's.

    With `reusable`, a later build of its site may keep it. That is for a new process alone: one that has been running
    may hold older code than the disk does.
    """
    chosen = chosen or plan.config.formats
    if name := folder.name_in_site(output):
        return _rebuild_in_site(plan, output.resolve().parent, name, chosen, progress, reusable)
    audit, files = prepare(plan, chosen, progress)
    files[MANIFEST] = manifest_of(digests_of(files), provenance=as_record(audit.provenance))
    folder.publish_report(output, files, plan.inputs)
    return audit


def build_site(
    source: Path, output: Path, chosen: Sequence[str] | None = None, progress: Progress = quiet
) -> dict[str, Alerts]:
    """Write a report for each config in `source`, and their index. If any config is bad, nothing is written."""
    plans = plans_at(source)
    formats.require_extras(chosen or [name for plan in plans.values() for name in plan.config.formats])
    reports, problems, reuse = {}, [], Reuse()
    for name, plan in plans.items():
        step = partial(_step_of, name, progress)
        try:
            reports[name] = _kept_or_built(plan, output / name, chosen or plan.config.formats, step, reuse)
        except InputError as error:
            problems += [f"{plan.path}: {problem}" for problem in error.problems]
    if problems:
        raise InputError(*problems)
    entries = [ListedReport(name, report.listing, report.files) for name, report in reports.items()]
    index = index_files(site_at(source, plans), entries)
    inputs = {path for plan in plans.values() for path in plan.inputs}
    folder.publish_site(output, index, {name: report.files for name, report in reports.items()}, inputs)
    return {name: report.alerts for name, report in reports.items()}


def _rebuild_in_site(
    plan: Plan, site: Path, name: str, chosen: Sequence[str], progress: Progress, reusable: bool
) -> StatedAudit:
    """Write the one report of this name, and the index with it."""
    reuse = Reuse()
    recipe = reuse.recipe(plan, chosen) if reusable else None
    audit, report = _built(plan, chosen, progress, reuse, recipe)
    index = partial(index_files_with, site, ListedReport(name, report.listing, report.files), plan.templates)
    folder.publish_in_site(site, name, report.files, index, plan.inputs)
    return audit


def _kept_or_built(plan: Plan, output: Path, chosen: Sequence[str], progress: Progress, reuse: Reuse) -> SiteReport:
    progress("looking for changes")
    recipe = reuse.recipe(plan, chosen)
    report = reuse.current_report(output, plan, recipe) if recipe else None
    if report is None:
        _, report = _built(plan, chosen, progress, reuse, recipe)
    return report


def _built(
    plan: Plan, chosen: Sequence[str], progress: Progress, reuse: Reuse, recipe: str | None
) -> tuple[StatedAudit, SiteReport]:
    audit, files = prepare(plan, chosen, progress, in_site=True)
    if recipe and recipe != reuse.recipe(plan, chosen):
        recipe = None  # a template or a folder changed meanwhile
    listing, alerts = printed_listing(audit, plan), alerts_of(audit, ["serious"])
    return audit, site_report(recipe, files, as_record(audit.provenance), listing, alerts)


def _step_of(report: str, progress: Progress, step: str) -> None:
    progress(f"{report}: {step}")
