"""The first screen: which model, how good, how sure, and what is wrong."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Heading
from reportlib.document.context import Context, by_task
from reportlib.document.sections.summary.answers import answers_opening, answers_tables
from reportlib.document.sections.summary.changes import changes_table
from reportlib.document.sections.summary.findings import findings_list
from reportlib.document.sections.summary.gates import failures_list, gates_verdict
from reportlib.document.sections.summary.opening import opening
from reportlib.document.sections.summary.table import summary_table
from reportlib.document.sections.summary.unlabelled import unlabelled_opening, unlabelled_tables


def summary(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    lead = [opening(context, context.labelled)] if context.labelled else []
    yield from summary_around(context, lead, [summary_table(context, models) for models in by_task(context.labelled)])


def summary_around(context: Context, lead: Sequence[Block], tables: Sequence[Block]) -> Iterator[Block]:
    """The opening sentences and the main tables, with the gates, the changes and the findings."""
    audit = context.audit
    yield from lead
    if context.unlabelled and not context.labelled:
        yield unlabelled_opening(context, context.unlabelled)
    yield from answers_opening(context)
    if audit.gates:
        yield gates_verdict(context)
    yield from tables
    yield from answers_tables(context)
    yield from unlabelled_tables(context, context.unlabelled)
    if not audit.passed:
        yield Heading("Failed gates", 2)
        yield failures_list(audit.gates)
    if audit.changes:
        yield changes_table(context, audit.models)
    if context.findings:
        yield Heading("Findings", 2)
        yield findings_list(context)


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    audit = context.audit
    if not audit.passed:
        yield Heading("Failed gates")
        yield gates_verdict(context)
        yield failures_list(audit.gates)
