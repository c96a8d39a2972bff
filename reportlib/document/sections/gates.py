"""Every gate with the value that it read, for those who must sign off what passed as well."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, group_row, header
from reportlib.document.context import Context, by_dataset, by_model
from reportlib.document.layout import MOST_OVERLAID, batches, grouped
from reportlib.document.phrases import capitalised
from reportlib.document.wording.gates import describe_reading
from reportlib.results.audit import StatedGate


def gates(context: Context) -> Iterator[Block]:
    gated = {gate.model for gate in context.audit.gates}
    for names in batches([name for name in by_model(context.audit.models) if name in gated], MOST_OVERLAID):
        yield _table(context, names)


def _table(context: Context, names: Sequence[str]) -> Table:
    head = header(["Gate"], names)
    rows: list[Row] = []
    shown = [gate for gate in context.audit.gates if gate.model in names]
    for dataset in by_dataset(context.audit.models):
        on_dataset = [gate for gate in shown if (gate.dataset or "") == dataset]
        if on_dataset and context.dataset_name(dataset):
            rows.append(group_row(dataset, len(head)))
        for rule, alike in grouped(on_dataset, lambda gate: context.rule(gate.verdict.gate)).items():
            of_model = {gate.model: gate for gate in alike}
            rows.append([Cell(capitalised(rule)), *(_cell(context, of_model.get(name)) for name in names)])
    has_parts = any(gate.verdict.worst.level is not None for gate in shown)
    note = "Of several groups, periods or classes, the worst is shown." if has_parts else ""
    return Table(
        "gates", "Each gate, the value that it read, and the result.", [head], rows, note=note, keeps_order=True
    )


def _cell(context: Context, gate: StatedGate | None) -> Cell:
    if gate is None:
        return NOT_APPLICABLE
    value, *details = describe_reading(gate.verdict, context.audit.bands)
    result, tone = ("passed", "") if gate.passed else ("failed", "wrong")
    return Cell(f"{value}, {result}", tuple(details), align="right", tone=tone)
