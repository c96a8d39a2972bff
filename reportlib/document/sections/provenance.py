"""What became of every row, and what the report was made from."""

from collections.abc import Callable, Iterator, Sequence

from reportlib.conditions import Condition
from reportlib.document.blocks import Block, Cell, Span, Table, bullets, paragraph
from reportlib.document.cells import count_cell, header, name_cell
from reportlib.document.context import Context
from reportlib.document.layout import FEW, grouped
from reportlib.document.phrases import run_noun, sentences
from reportlib.document.picking import by_dataset
from reportlib.document.wording.conditions import describe_conditions
from reportlib.notation import joined, joined_few
from reportlib.results.provenance import Input, RowFlow

PROGRAMS = {"reportlib": "reportlib", "python": "Python", "numpy": "NumPy", "pyarrow": "PyArrow"}
COUNTS: dict[str, Callable[[RowFlow], int]] = {
    "Read": lambda flow: flow.read,
    "Eligible": lambda flow: flow.read - flow.filtered,
    "Dropped": lambda flow: flow.dropped,
    "No truth yet": lambda flow: flow.awaiting_truth or 0,
    "Used": lambda flow: flow.used,
}


def provenance(context: Context) -> Iterator[Block]:
    audit = context.audit
    flows = list(_flows(context))
    if flows:
        yield _flow_table(context, flows)
    versions = joined([f"{PROGRAMS[key]} {version}" for key, version in audit.provenance.versions.items()])
    yield paragraph(f"Made with {versions}. The SHA-256 digests of what went in:", role="small")
    digests = [("The settings", audit.provenance.config_sha256)] if audit.provenance.config_sha256 else []
    digests += _named_inputs([file for file in audit.provenance.inputs if not file.is_history])
    yield bullets([paragraph(f"{name}: ", Span(digest, code=True)) for name, digest in digests], role="references")


def _named_inputs(inputs: Sequence[Input]) -> Iterator[tuple[str, str]]:
    """With their digests. Folders may tell of the user, so files of one name are told apart by what they are for."""
    by_name = grouped(inputs, lambda file: file.name)
    for file in inputs:
        namesakes, details = by_name[file.name], []
        if file.models and any(other.models != file.models for other in namesakes):
            details.append(joined_few(file.models, FEW))
        if file.datasets and any(other.datasets != file.datasets for other in namesakes):
            details.append(joined_few(file.datasets, FEW))
        if file.part and any(other.part != file.part for other in namesakes):
            details.append(file.part)
        yield f"{file.name} ({', '.join(details)})" if details else file.name, file.sha256


def _flows(context: Context) -> Iterator[tuple[Cell, RowFlow]]:
    """Each with its label. Models that have the same rows of a data set share one."""
    flows = []
    for models in by_dataset(model for model in context.audit.models if model.rows).values():
        are_alike = len(models) > 1 and len({(model.rows, model.conditions) for model in models}) == 1
        for model in models[:1] if are_alike else models:
            assert model.rows
            flows.append(model.rows)
            every = Cell(f"Every {context.words.model}{context.on_dataset(model)}", _where(model.conditions))
            yield every if are_alike else name_cell(context, model, *_where(model.conditions)), model.rows
    outcome = context.audit.outcome
    if outcome and outcome.rows not in flows:
        yield Cell("Input variables", _where(outcome.conditions)), outcome.rows


def _flow_table(context: Context, flows: Sequence[tuple[Cell, RowFlow]]) -> Table:
    columns = [title for title in COUNTS if title != "No truth yet" or any(flow.awaiting_truth for _, flow in flows)]
    rows = [[label, *(count_cell(COUNTS[title](flow)) for title in columns)] for label, flow in flows]
    notes = []
    if any(flow.filtered for _, flow in flows):
        settings = context.config, *(cell.model for cell in context.plan.cells)
        and_by_weight = " and do not have a weight of 0" if any(keys.weight or keys.count for keys in settings) else ""
        notes.append(f"Rows are read from the whole file, and eligible if they meet the conditions{and_by_weight}.")
    if any(flow.dropped for _, flow in flows):
        notes.append("Rows are dropped for a missing value or an unmatched id.")
    if any(model.runs for model in context.audit.models):
        notes.append(f"Where there are {run_noun(context.audit.models)}s, the counts are those of one.")
    head = header([context.words.model.title], columns)
    return Table("rows", "What became of the input’s rows.", [head], rows, note=sentences(*notes))


def _where(conditions: Sequence[Condition]) -> tuple[str, ...]:
    return (f"where {describe_conditions(conditions)}",) if conditions else ()
