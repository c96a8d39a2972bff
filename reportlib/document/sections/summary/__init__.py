"""The first screen: which model, how good, how sure, and what is wrong."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Heading
from reportlib.document.context import Context, by_task
from reportlib.document.sections.summary.changes import changes_table
from reportlib.document.sections.summary.findings import findings_list
from reportlib.document.sections.summary.gates import failures_list, gates_verdict
from reportlib.document.sections.summary.opening import opening
from reportlib.document.sections.summary.table import summary_table


def summary(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    audit = context.audit
    if audit.models:
        yield opening(context, audit.models)
    if audit.gates:
        yield gates_verdict(audit.gates, len(audit.models))
    for models in by_task(audit.models):
        yield summary_table(context, models)
    if not audit.passed:
        yield Heading("Failed gates", 2)
        yield failures_list(audit.gates)
    if audit.changes:
        yield changes_table(context, audit.models)
    if audit.findings:
        yield Heading("Findings", 2)
        yield findings_list(audit.findings, name_models=len(audit.models) > 1)


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    audit = context.audit
    if not audit.passed:
        yield Heading("Failed gates")
        yield gates_verdict(audit.gates, len(audit.models))
        yield failures_list(audit.gates)
