"""The first screen: which model, how good, how sure, and what is wrong."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Heading, bullets, paragraph
from reportlib.document.context import Context, by_task
from reportlib.document.phrases import apparent_note
from reportlib.document.plots.overview import overview
from reportlib.document.sections.summary.answers import answers_opening, answers_tables
from reportlib.document.sections.summary.changes import changes_table
from reportlib.document.sections.summary.findings import finding_items, pointer_to_the_end
from reportlib.document.sections.summary.gates import failures_list, gates_verdict, passed_beside_failures
from reportlib.document.sections.summary.opening import opening
from reportlib.document.sections.summary.table import summary_table
from reportlib.document.sections.summary.unlabelled import unlabelled_opening, unlabelled_tables


def summary(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    lead = [opening(context, context.labelled)] if context.labelled else []
    yield from summary_around(context, lead, [summary_table(context, models) for models in by_task(context.labelled)])


def summary_around(context: Context, lead: Sequence[Block], tables: Sequence[Block]) -> Iterator[Block]:
    """The opening sentences and the main tables, with the gates, the changes and the findings.

    The gates and the worst finding follow the first paragraph, and so are on the first screen.
    """
    audit = context.audit
    first, rest, after_overview = _placed(context, lead)
    yield from first
    if context.unlabelled and not context.labelled:
        yield unlabelled_opening(context, context.unlabelled)
    if audit.apparent:
        yield paragraph(apparent_note(audit), role="small")
    yield from answers_opening(context)
    if audit.gates:
        yield gates_verdict(context)
    findings = finding_items(context)
    if findings:
        yield bullets(findings[:1], role="findings")
    yield from pointer_to_the_end(context)
    yield from rest
    yield from overview(context)
    yield from after_overview
    yield from tables
    yield from answers_tables(context)
    yield from unlabelled_tables(context, context.unlabelled)
    if _failures(context) > 1:  # the verdict tells of a single one
        yield Heading("Failed gates", 2)
        yield failures_list(context)
    yield from passed_beside_failures(context)
    if audit.changes:
        yield changes_table(context, audit.models)
    if findings[1:]:
        yield Heading("Further findings", 2)
        yield bullets(findings[1:], role="findings")


def _placed(context: Context, lead: Sequence[Block]) -> tuple[Sequence[Block], Sequence[Block], Sequence[Block]]:
    """The paragraphs before the gates, before the overview and after it.

    An abstract stays whole. A fairness audit opens with its groups, and tells of the whole model after their picture.
    """
    first, rest = lead[:1], lead[1:]
    if context.has_abstract:
        from reportlib.document.sections.summary.abstract import abstract

        first, rest = list(abstract(context)), []
    if context.config.judge_impact:
        from reportlib.document.groups.first_screen import groups_opening

        on_groups = list(groups_opening(context))
        if on_groups:
            return on_groups, [], [*first, *rest]
    return first, rest, []


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    if _failures(context):
        yield Heading("Failed gates")
        yield gates_verdict(context)
    if _failures(context) > 1:
        yield failures_list(context)


def _failures(context: Context) -> int:
    return sum(not gate.passed for gate in context.audit.gates)
