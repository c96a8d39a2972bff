"""The list of findings."""

from collections.abc import Sequence

from reportlib.document.blocks import Bullets, Paragraph, bold, bullets, paragraph
from reportlib.document.phrases import sentences
from reportlib.notation import joined
from reportlib.results.audit import StatedFinding

MOST_ALIKE = 2  # findings that are each spelled out; more would bury the others


def findings_list(findings: Sequence[StatedFinding], name_models: bool) -> Bullets:
    """A finding that many models share, but for its numbers, is spelled out once."""
    by_gist: dict[tuple[object, ...], list[StatedFinding]] = {}
    for finding in findings:
        by_gist.setdefault(finding.finding.gist, []).append(finding)
    items = []
    for alike in by_gist.values():
        if len(alike) > MOST_ALIKE and alike[0].model:
            others = joined([other.model or "" for other in alike[1:]])
            items.append(_item(alike[0], name_models, f"The same finding is raised for {others}."))
        else:
            items += [_item(finding, name_models) for finding in alike]
    return bullets(items, role="findings")


def _item(finding: StatedFinding, name_models: bool, remark: str = "") -> Paragraph:
    label = finding.severity.capitalize()
    if finding.model and name_models:
        label += f", {finding.model}"
    return paragraph(bold(f"{label}."), f" {sentences(finding.message, remark)}", role=finding.severity)
