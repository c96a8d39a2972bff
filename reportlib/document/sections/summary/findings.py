"""The list of findings."""

import re
from collections.abc import Iterator, Sequence

from reportlib.config.schema import Config, Model
from reportlib.document.blocks import Block, Heading, Paragraph, Span, bold, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.phrases import sentences
from reportlib.notation import joined_few
from reportlib.results.audit import StatedFinding

FOR_THE_AUTHORS = "For the authors"
MOST_ALIKE = 2  # findings that are each spelled out; more would bury the others
MOST_NAMED = 12  # models or data sets that share a finding; report.json has them all
CONFIG_KEY = re.compile(rf"`((?:{'|'.join(Config.model_fields | Model.model_fields)})(?:: \w+)?)`")


def finding_items(context: Context) -> list[Paragraph]:
    """Those of the summary."""
    return _items(context, [finding for finding in context.findings if not _is_for_the_authors(context, finding)])


def pointer_to_the_end(context: Context) -> Iterator[Paragraph]:
    """So that a warning is not overlooked for standing last."""
    if any(finding.severity == "warning" and _is_for_the_authors(context, finding) for finding in context.findings):
        yield paragraph(f"There are warnings at the end, under “{FOR_THE_AUTHORS}”.", role="small")


def for_the_authors(context: Context) -> Iterator[Block]:
    """A finding gives advice, which a paper does not. So in one, all but the serious ones follow it."""
    items = _items(context, [finding for finding in context.findings if _is_for_the_authors(context, finding)])
    if items:
        yield Heading(FOR_THE_AUTHORS)
        yield bullets(items, role="findings")


def _is_for_the_authors(context: Context, finding: StatedFinding) -> bool:
    return context.words.for_a_journal and finding.severity != "serious"


def _items(context: Context, findings: Sequence[StatedFinding]) -> list[Paragraph]:
    """The worst first. A finding that many models share, but for its numbers, is spelled out once."""
    by_gist: dict[tuple[object, ...], list[StatedFinding]] = {}
    for finding in findings:
        by_gist.setdefault(finding.finding.gist, []).append(finding)
    items = []
    for alike in by_gist.values():
        if len(alike) > MOST_ALIKE and alike[0].model:
            items.append(_item(context, alike[0], f"The same finding is raised for {_subjects(context, alike[1:])}."))
        else:
            items += [_item(context, finding) for finding in alike]
    return items


def _subjects(context: Context, findings: Sequence[StatedFinding]) -> str:
    """Such as: Forest on Test and External; and Lasso on External."""
    datasets_of: dict[str, list[str]] = {}
    for finding in findings:
        datasets_of.setdefault(finding.model or "", []).append(finding.dataset or "")
    if not context.is_grid:
        return joined_few(list(datasets_of), MOST_NAMED)
    models_on: dict[str, list[str]] = {}
    for model, datasets in datasets_of.items():
        models_on.setdefault(joined_few(datasets, MOST_NAMED), []).append(model)
    return ", and for ".join(
        f"{joined_few(models, MOST_NAMED)} on {datasets}" for datasets, models in models_on.items()
    )


def _item(context: Context, finding: StatedFinding, remark: str = "") -> Paragraph:
    label = finding.severity.capitalize()
    if finding.model and len(context.audit.models) > 1:
        label += f", {_subjects(context, [finding])}"
    return paragraph(bold(f"{label}."), *_spans(f" {sentences(finding.message, remark)}"), role=finding.severity)


def _spans(message: str) -> Iterator[Span]:
    """A config's key is set as code. Any other backtick is the user's own text."""
    for place, text in enumerate(CONFIG_KEY.split(message)):
        if text:
            yield Span(text, code=place % 2 == 1)
