"""The table of gaps between levels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, estimate_cell, header, name_cell
from reportlib.document.context import Context, is_binary, is_labelled
from reportlib.document.groups.columns import is_graded
from reportlib.document.groups.marks import findings_on
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences
from reportlib.metrics import GAP_METRICS, METRICS
from reportlib.notation import point
from reportlib.results.findings import GroupGap
from reportlib.results.model import ModelResult
from reportlib.results.performance import Gap


def gaps_tables(context: Context, models: Sequence[ModelResult]) -> Iterator[Table]:
    """Each model's surest gaps, if there are any. The largest is often between two tiny levels, so it comes second."""
    gated = {gate.metric for cell in context.plan.cells for gate in cell.model.gates if gate.scope == "gap"}
    shown = [(model, _shown_gaps(model, gated)) for model in models]
    keys = [key for key in GAP_METRICS if any(gap.metric == key for _, gaps in shown for gap in gaps)]
    if not keys:
        return
    rows = [row for model, gaps in shown for row in _rows(context, model, gaps, keys)]
    caption = (
        f"The surest gap between two levels: that with the highest lower bound. The {context.level} intervals allow "
        "for its being picked."
    )
    notes = []
    if any(_is_another_larger(gap) for _, gaps in shown for gap in gaps):
        of_gates = ", and a gate on the gap reads that" if context.audit.gates else ""
        notes.append(f"Where a less certain gap is larger, its size follows{of_gates}.")
    if "selection_rate" in keys:
        notes.append("The selection rate is the share flagged; it can differ because prevalence does.")
    if any(isinstance(finding, GroupGap) for model in models for finding in findings_on(context, model)):
        notes.append("A finding may name another pair.")
    head = header([model_noun().title, "By"], [METRICS[key].short for key in keys])
    yield Table("gaps", caption, [head], rows, note=sentences(*notes), folded=context.is_grid)


def _shown_gaps(model: ModelResult, gated: set[str]) -> list[Gap]:
    """Some say little, and are shown only for a gate: a grade's, accuracy of two classes, and those without a truth."""

    def says_little(gap: Gap) -> bool:
        return is_graded(model, gap.column) or not is_labelled(model) or (gap.metric == "accuracy" and is_binary(model))

    return [gap for gap in model.gaps if gap.metric in gated or not says_little(gap)]


def _rows(context: Context, model: ModelResult, gaps: Sequence[Gap], keys: Sequence[str]) -> Iterator[Row]:
    by_place = {(gap.column, gap.metric): gap for gap in gaps}
    for index, column in enumerate(dict.fromkeys(gap.column for gap in gaps)):
        name = name_cell(context, model) if index == 0 else Cell()
        yield [name, Cell(column), *(_gap_cell(by_place.get((column, key))) for key in keys)]


def _gap_cell(gap: Gap | None) -> Cell:
    if gap is None:
        return NOT_APPLICABLE
    higher, lower, difference = gap.surest
    cell = estimate_cell(difference)
    notes = [*cell.notes, f"“{higher}” over “{lower}”"]
    if _is_another_larger(gap):
        notes.append(f"largest {point(gap.difference)}")
    return replace(cell, notes=tuple(notes))


def _is_another_larger(gap: Gap) -> bool:
    return gap.difference.value != gap.surest.difference.value
