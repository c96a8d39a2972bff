"""The findings as items of a list. One cause is one item, however many models and data sets share it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reportlib.config.schema import Config, Model
from reportlib.document.blocks import Paragraph, Span, bold, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import grouped
from reportlib.document.opening.naming import name_results
from reportlib.document.wording.advice import advice_on
from reportlib.document.wording.findings import describe
from reportlib.results import findings as kinds
from reportlib.results.findings import SEVERITIES, Finding
from reportlib.results.model import Key
from reportlib.results.records import Record, Role

CONFIG_KEY = re.compile(rf"`((?:reportlib cases|{'|'.join(Config.model_fields | Model.model_fields)})(?:: \w+)?)`")

Cause = list[Finding]  # those that differ only in degree


def causes(context: Context, leader: str | None) -> list[Cause]:
    """Those that are worth a reader's time, the gravest first. report.json has them all.

    Of one severity, those on apparent results come last. Of one kind, those of the leading model come first.
    Within a cause, the worst finding does.
    """
    findings = [stated.finding for stated in context.audit.findings if stated.finding.is_news]
    missing_all = {(one.model, one.dataset) for one in findings if isinstance(one, kinds.MissesNearlyAll)}

    def is_wanted(finding: Finding) -> bool:
        if not isinstance(finding, kinds.NoBetterThanMajority):
            return True
        is_about_accuracy = finding.beats_chance and bool(context.binary) and not context.wants("majority_accuracy")
        return not is_about_accuracy and (finding.model, finding.dataset) not in missing_all

    codes = [finding.code for finding in findings]

    def place(finding: Finding) -> tuple[int, bool, int, bool]:
        is_apparent = finding.dataset in context.audit.apparent
        return SEVERITIES.index(finding.severity), is_apparent, codes.index(finding.code), finding.model != leader

    def worst_first(cause: Cause) -> Cause:
        return sorted(cause, key=lambda finding: (finding.dataset in context.audit.apparent, -finding.degree))

    by_gist = grouped(sorted(filter(is_wanted, findings), key=place), lambda finding: finding.gist)
    return [worst_first(cause) for cause in by_gist.values()]


def cause_item(context: Context, cause: Cause) -> Paragraph:
    """The first of the findings is spelled out, unless all read the same. A note is only for the authors."""
    fact = describe(cause[0])
    alike = [finding for finding in cause if describe(finding) == fact]
    others = [finding for finding in cause if finding not in alike]
    label = cause[0].severity.capitalize()
    if cause[0].model and len(alike) < len(context.audit.models):
        label += f", {_subjects(context, alike)}"
    if others and cause[0].model:
        fact += f" There is a finding of this kind for {_subjects(context, others)} too."
    elif others:
        fact = " ".join(dict.fromkeys(map(describe, cause)))
    for_readers = [bold(f"{label}."), *_spans(f" {fact}")]
    for_authors = list(_spans(f" {advice_on(cause[0])}".rstrip()))
    if cause[0].severity == "note":
        for_readers, for_authors = [], for_readers + for_authors
    return paragraph(
        *for_readers,
        *(replace(span, page_only=True) for span in for_authors),
        role=cause[0].severity,
        records=_stated_in(cause[0]) if for_readers else (),  # Methods are handed in, and a note is not
        judged=[type(cause[0])],
    )


def _subjects(context: Context, findings: Sequence[Finding]) -> str:
    return name_results(context, [Key(finding.model or "", finding.dataset) for finding in findings])


def _stated_in(finding: Finding) -> Iterator[Record]:
    """The estimate that a finding gives with its interval, if any."""
    of = partial(Record, model=finding.model, dataset=finding.dataset)
    if isinstance(finding, kinds.ScoresWorseThanChance | kinds.PerfectSeparation | kinds.NearlyPerfectScores):
        yield of("auc", finding.auc)
    elif isinstance(finding, kinds.LabelsWorseThanChance):
        yield of("balanced_accuracy", finding.balanced_accuracy)
    elif isinstance(finding, kinds.ShiftOnDataset | kinds.ShiftOverTime):
        yield of("psi", finding.psi)
    elif isinstance(finding, kinds.DropOnDataset):
        yield of(finding.metric, finding.shift, Role.SHIFT)
    elif isinstance(finding, kinds.LowImpactRatio):
        yield of("selection_rate", finding.ratio, Role.RATIO)


def _spans(message: str) -> Iterator[Span]:
    """A config's key is set as code. Any other backtick is the user's own text."""
    for place, text in enumerate(CONFIG_KEY.split(message)):
        if text:
            yield Span(text, code=place % 2 == 1)
