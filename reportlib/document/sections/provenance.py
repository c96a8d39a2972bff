"""What became of every row, and what the report was made from."""

from collections.abc import Iterator, Sequence

from reportlib.conditions import Condition
from reportlib.document.blocks import Block, Cell, Span, Table, bullets, paragraph
from reportlib.document.context import Context, count_cell, heads
from reportlib.document.wording.conditions import describe_conditions
from reportlib.notation import joined

PROGRAMS = {"reportlib": "reportlib", "python": "Python", "numpy": "NumPy", "pyarrow": "PyArrow"}


def provenance(context: Context) -> Iterator[Block]:
    audit = context.audit
    flows = [(context.name_cell(model, *_filter(model.conditions)), model.rows) for model in audit.models if model.rows]
    if audit.outcome and audit.outcome.rows not in [flow for _, flow in flows]:
        flows.append((Cell("Input variables", _filter(audit.outcome.conditions)), audit.outcome.rows))
    if flows:
        rows = [[name, *map(count_cell, (own.read, own.filtered, own.dropped, own.used))] for name, own in flows]
        note = (
            "Rows are filtered out by the config’s conditions or a weight of 0, and dropped for a missing value "
            "or an unmatched id."
        )
        yield Table(
            "rows",
            "What became of the rows.",
            heads("Model", "Read", "Filtered out", "Dropped", "Used"),
            rows,
            note=note,
        )
    versions = joined([f"{PROGRAMS[key]} {version}" for key, version in audit.provenance.versions.items()])
    yield paragraph(f"Made with {versions}. The SHA-256 digests of what went in:", role="small")
    digests = [
        ("The config", audit.provenance.config_sha256),
        *((own.name, own.sha256) for own in audit.provenance.inputs),
    ]
    yield bullets([paragraph(f"{name}: ", Span(digest, code=True)) for name, digest in digests], role="references")


def _filter(conditions: Sequence[Condition]) -> tuple[str, ...]:
    return (f"where {describe_conditions(conditions)}",) if conditions else ()
