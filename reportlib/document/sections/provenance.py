"""What became of every row, and what the report was made from."""

from collections.abc import Iterator, Sequence

from reportlib.conditions import Condition
from reportlib.document.blocks import Block, Cell, Span, Table, bullets, paragraph
from reportlib.document.cells import count_cell, header, name_cell
from reportlib.document.context import Context, by_dataset
from reportlib.document.nouns import model_noun
from reportlib.document.wording.conditions import describe_conditions
from reportlib.notation import joined, joined_few
from reportlib.results.provenance import Input, RowFlow

PROGRAMS = {"reportlib": "reportlib", "python": "Python", "numpy": "NumPy", "pyarrow": "PyArrow"}
MOST_NAMED = 3  # models or data sets beside a file's name


def provenance(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    audit = context.audit
    flows = []
    for dataset, models in by_dataset(model for model in audit.models if model.rows).items():
        first = models[0]
        are_alike = all((model.rows, model.conditions) == (first.rows, first.conditions) for model in models)
        if context.is_grid and are_alike and first.rows:
            flows.append(
                (
                    Cell(
                        f"Every {model_noun()} on {dataset}" if models[1:] else str(first.key), _where(first.conditions)
                    ),
                    first.rows,
                )
            )
        else:
            flows += [
                (name_cell(context, model, *_where(model.conditions)), model.rows) for model in models if model.rows
            ]
    if audit.outcome and audit.outcome.rows not in [flow for _, flow in flows]:
        flows.append((Cell("Input variables", _where(audit.outcome.conditions)), audit.outcome.rows))
    if flows:
        yield flow_table(context, flows)
    versions = joined([f"{PROGRAMS[key]} {version}" for key, version in audit.provenance.versions.items()])
    yield paragraph(f"Made with {versions}. The SHA-256 digests of what went in:", role="small")
    digests = [("The settings", audit.provenance.config_sha256)] if audit.provenance.config_sha256 else []
    digests += _named_inputs(audit.provenance.inputs)
    yield bullets([paragraph(f"{name}: ", Span(digest, code=True)) for name, digest in digests], role="references")


def _named_inputs(inputs: Sequence[Input]) -> Iterator[tuple[str, str]]:
    """With their digests. Folders may tell of the user, so files of one name are told apart by what they are for."""
    by_name: dict[str, list[Input]] = {}
    for file in inputs:
        by_name.setdefault(file.name, []).append(file)
    for file in inputs:
        namesakes, details = by_name[file.name], []
        if file.models and any(other.models != file.models for other in namesakes):
            details.append(joined_few(file.models, MOST_NAMED))
        if file.datasets and any(other.datasets != file.datasets for other in namesakes):
            details.append(joined_few(file.datasets, MOST_NAMED))
        if file.part and any(other.part != file.part for other in namesakes):
            details.append(file.part)
        yield f"{file.name} ({', '.join(details)})" if details else file.name, file.sha256


def flow_table(context: Context, flows: Sequence[tuple[Cell, RowFlow]]) -> Table:
    """From pairs of a row's label and its counts."""
    # The other data sets in a file were not excluded, as "filtered out" would suggest.
    columns = ["Read", "Selected" if context.is_grid else "Filtered out", "Dropped", "No truth yet", "Used"]
    if not any(flow.awaiting_truth for _, flow in flows):
        columns.remove("No truth yet")
    head = header([model_noun().title], columns)
    rows = [[label, *(count_cell(_counts(flow)[title]) for title in columns)] for label, flow in flows]
    notes = []
    if any(flow.filtered for _, flow in flows):
        settings = context.config, *(cell.model for cell in context.plan.cells)
        has_weights = any(keys.weight or keys.count for keys in settings)
        if context.is_grid:
            and_by_weight = " and do not have a weight of 0" if has_weights else ""
            notes.append(f"Rows are read from the whole file, and selected if they meet the conditions{and_by_weight}.")
        else:
            or_by_weight = " or a weight of 0" if has_weights else ""
            notes.append(f"Rows are filtered out by the stated conditions{or_by_weight}.")
    if any(flow.dropped for _, flow in flows):
        notes.append("Rows are dropped for a missing value or an unmatched id.")
    return Table("rows", "What became of the input’s rows.", [head], rows, note=" ".join(notes))


def _counts(flow: RowFlow) -> dict[str, int]:
    return {
        "Read": flow.read,
        "Filtered out": flow.filtered,
        "Selected": flow.read - flow.filtered,
        "Dropped": flow.dropped,
        "No truth yet": flow.awaiting_truth or 0,
        "Used": flow.used,
    }


def _where(conditions: Sequence[Condition]) -> tuple[str, ...]:
    return (f"where {describe_conditions(conditions)}",) if conditions else ()
