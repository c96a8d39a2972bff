"""The findings as a list: in the summary or, where the section `advice` is listed, mostly at the end."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from reportlib.config.schema import Config, Model
from reportlib.document.blocks import Block, Paragraph, Span, bold, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import MOST_NAMED, grouped
from reportlib.document.phrases import sentences
from reportlib.notation import joined_few
from reportlib.results.audit import StatedFinding
from reportlib.results.findings import (
    DropOnDataset,
    Finding,
    LabelsWorseThanChance,
    LowImpactRatio,
    NearlyPerfectScores,
    PerfectSeparation,
    ScoresWorseThanChance,
    ShiftOnDataset,
    ShiftOverTime,
)
from reportlib.results.records import Record, Role

MOST_ALIKE = 2  # findings that are each spelled out; more would bury the others
CONFIG_KEY = re.compile(rf"`((?:{'|'.join(Config.model_fields | Model.model_fields)})(?:: \w+)?)`")


def advice(context: Context) -> Iterator[Block]:
    """A finding gives advice, which a paper does not. So all but the serious ones may follow it."""
    items = _items(context, [finding for finding in context.findings if _is_advice(context, finding)])
    if items:
        yield bullets(items, role="findings")


def summary_findings(context: Context) -> list[Paragraph]:
    return _items(context, [finding for finding in context.findings if not _is_advice(context, finding)])


def pointer_to_the_advice(context: Context) -> Iterator[Paragraph]:
    """So that a warning is not overlooked for standing last."""
    if any(finding.severity == "warning" and _is_advice(context, finding) for finding in context.findings):
        yield paragraph(f"There are warnings at the end, under “{context.words.headings['advice']}”.", role="small")


def _is_advice(context: Context, finding: StatedFinding) -> bool:
    return context.shows("advice") and finding.severity != "serious"


def _items(context: Context, findings: Sequence[StatedFinding]) -> list[Paragraph]:
    """The worst first. A finding that many models share, but for its numbers, is spelled out once."""
    items = []
    for alike in grouped(findings, lambda stated: stated.finding.gist).values():
        if len(alike) > MOST_ALIKE and alike[0].model:
            items.append(_item(context, alike[0], f"The same finding is raised for {_subjects(context, alike[1:])}."))
        else:
            items += [_item(context, finding) for finding in alike]
    return items


def _subjects(context: Context, findings: Sequence[StatedFinding]) -> str:
    """Such as: Forest on Test and External; and Lasso on External."""

    def places(alike: Sequence[StatedFinding]) -> str:
        names = list(filter(None, (context.dataset_name(finding.dataset) for finding in alike)))
        return f" on {joined_few(names, MOST_NAMED)}" if names else ""

    of_each_model = grouped(findings, lambda finding: finding.model or "")
    by_places = grouped(of_each_model, lambda model: places(of_each_model[model]))
    return ", and for ".join(joined_few(models, MOST_NAMED) + on for on, models in by_places.items())


def _item(context: Context, finding: StatedFinding, remark: str = "") -> Paragraph:
    label = finding.severity.capitalize()
    if finding.model and len(context.audit.models) > 1:
        label += f", {_subjects(context, [finding])}"
    spans = _spans(f" {sentences(finding.message, remark)}")
    return paragraph(
        bold(f"{label}."),
        *spans,
        role=finding.severity,
        records=_stated_in(finding.finding),
        judged=[type(finding.finding)],
    )


def _stated_in(finding: Finding) -> Iterator[Record]:
    """The estimate that a finding gives with its interval, if any."""
    of = partial(Record, model=finding.model, dataset=finding.dataset)
    if isinstance(finding, ScoresWorseThanChance | PerfectSeparation | NearlyPerfectScores):
        yield of("auc", finding.auc)
    elif isinstance(finding, LabelsWorseThanChance):
        yield of("balanced_accuracy", finding.balanced_accuracy)
    elif isinstance(finding, ShiftOnDataset | ShiftOverTime):
        yield of("psi", finding.psi)
    elif isinstance(finding, DropOnDataset):
        yield of(finding.metric, finding.shift, Role.SHIFT)
    elif isinstance(finding, LowImpactRatio):
        yield of("selection_rate", finding.ratio, Role.RATIO)


def _spans(message: str) -> Iterator[Span]:
    """A config's key is set as code. Any other backtick is the user's own text."""
    for place, text in enumerate(CONFIG_KEY.split(message)):
        if text:
            yield Span(text, code=place % 2 == 1)
