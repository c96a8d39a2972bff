"""What became of every row, and what the report was made from."""

from collections.abc import Iterator, Sequence

from reportlib.conditions import Condition
from reportlib.document.blocks import Block, Cell, Span, Table, bullets, paragraph
from reportlib.document.cells import count_cell, header, name_cell
from reportlib.document.context import Context
from reportlib.document.wording.conditions import describe_conditions
from reportlib.notation import joined
from reportlib.results.provenance import RowFlow

PROGRAMS = {"reportlib": "reportlib", "python": "Python", "numpy": "NumPy", "pyarrow": "PyArrow"}


def provenance(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    audit = context.audit
    flows = [(name_cell(context, model, *_where(model.conditions)), model.rows) for model in audit.models if model.rows]
    if audit.outcome and audit.outcome.rows not in [flow for _, flow in flows]:
        flows.append((Cell("Input variables", _where(audit.outcome.conditions)), audit.outcome.rows))
    if flows:
        yield flow_table(flows)
    versions = joined([f"{PROGRAMS[key]} {version}" for key, version in audit.provenance.versions.items()])
    yield paragraph(f"Made with {versions}. The SHA-256 digests of what went in:", role="small")
    digests = [("The config", audit.provenance.config_sha256)]
    digests += [(file.name, file.sha256) for file in audit.provenance.inputs]
    yield bullets([paragraph(f"{name}: ", Span(digest, code=True)) for name, digest in digests], role="references")


def flow_table(flows: Sequence[tuple[Cell, RowFlow]]) -> Table:
    """From pairs of a row's label and its counts."""
    head = header(["Model"], ["Read", "Filtered out", "Dropped", "Used"])
    rows = [[label, *map(count_cell, (flow.read, flow.filtered, flow.dropped, flow.used))] for label, flow in flows]
    note = (
        "Rows are filtered out by the config’s conditions or a weight of 0, and dropped for a missing value "
        "or an unmatched id."
    )
    return Table("rows", "What became of the rows.", [head], rows, note=note)


def _where(conditions: Sequence[Condition]) -> tuple[str, ...]:
    return (f"where {describe_conditions(conditions)}",) if conditions else ()
