"""One report, into a folder of its own or into its place in a site."""

from collections.abc import Sequence
from pathlib import Path

from reportlib.audit.run import Progress
from reportlib.config.load import Plan
from reportlib.pipeline import prepare, quiet
from reportlib.results.as_json import as_record
from reportlib.results.audit import StatedAudit
from reportlib.writers import folder
from reportlib.writers.manifest import MANIFEST, digests_of, manifest_of


def build_report(
    plan: Plan, output: Path, chosen: Sequence[str] | None = None, progress: Progress = quiet, reusable: bool = False
) -> StatedAudit:
    """Write one report into `output`, in the `chosen` formats or else the config's.

    With `reusable`, a later build of its site may keep it. That is for a new process alone: one that has been running
    may hold older code than the disk does.
    """
    chosen = chosen or plan.config.formats
    if name := folder.name_in_site(output):
        from reportlib.publishing.site import rebuild_in_site

        return rebuild_in_site(plan, output.resolve().parent, name, chosen, progress, reusable)
    audit, files = prepare(plan, chosen, progress)
    files[MANIFEST] = manifest_of(digests_of(files), provenance=as_record(audit.provenance))
    folder.publish_report(output, files, plan.inputs)
    return audit
