"""Cells that hold a record. Most get their text later, from `typesetting`, once the whole column is known."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Row, Saved
from reportlib.document.context import Context
from reportlib.document.phrases import threshold_sign
from reportlib.metrics import band_of
from reportlib.notation import amount, as_level, number, p_value
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, Role, record_of
from reportlib.stats.estimate import Estimate

DASH = "–"
NOT_APPLICABLE = Cell(DASH, align="right")
ROLE_WORDS = {Role.APPARENT: "apparent", Role.CROSS_VALIDATED: "cross-validated"}


def record_cell(context: Context, record: Record) -> Cell:
    """A value with its interval beneath; or a p-value; or, for the record of a band, the band that its AUC is in."""
    if record.measure == "p":
        text = p_value(record.estimate.value)
        return Cell(text, align="right", record=record, saved=(("", text),))
    if record.measure == "band":
        band = band_of(record.estimate.value, context.audit.bands)
        return Cell(band, align="center", tone="strong", record=record, saved=(("", band),)) if band else centred(DASH)
    return Cell(align="right", record=record, edges=context.edges_of(record))


def with_bands(context: Context, records: Iterable[Record]) -> list[Record]:
    """The records, with that of its band after each AUC, if the report has a scale."""
    extended = []
    for record in records:
        extended.append(record)
        if record.measure == "auc" and context.audit.bands:
            extended.append(Record("band", Estimate(record.estimate.value), record.role, *record.key, record.level))
    return extended


def number_cell(measure: str, value: float | None) -> Cell:
    """A number that has no interval and is of no one model, or whose row says all about it."""
    return Cell(align="right", record=Record(measure, Estimate(value)))


def count_cell(mass: float | None) -> Cell:
    """A count, or a sum of weights."""
    return NOT_APPLICABLE if mass is None else number_cell("n", mass)


def mass_cell(mass: float, decimals: int, align: str, tone: str) -> Cell:
    """A count in a matrix, whose cells have the same decimals. A zero has none, so that errors stand out."""
    return Cell(amount(mass, decimals if mass else 0), align=align, tone=tone, record=Record("n", Estimate(mass)))


def all_unanswered_cell(model: ModelResult, classes: int) -> Cell:
    """A matrix's extra row, where it is not shown by class."""
    assert model.unanswered
    count = model.unanswered.n
    return Cell(f"{amount(count)} in all", align="center", span=classes, record=Record("n", Estimate(count)))


def range_cell(values: Sequence[float], edges: Collection[float]) -> Cell:
    if not values:
        return NOT_APPLICABLE
    lowest, highest = min(values), max(values)
    text = f"{number(lowest, edges)} to {number(highest, edges)}"
    return Cell(text, align="right", saved=(("", ""), ("low", lowest), ("high", highest)))


def threshold_cell(model: ModelResult, threshold: float, align: str = "left") -> Cell:
    """Such as: ≥ 0.5, or ≥ High for an ordinal score. Either sorts by its number."""
    sign, level = threshold_sign(model), as_level(threshold, model.score_levels)
    saved: Saved = (("", level if model.score_levels else threshold), ("sign", sign))
    return Cell(f"{sign} {level}", align=align, record=record_of(model, "threshold", Estimate(threshold)), saved=saved)


def sized(cell: Cell, n: int) -> Cell:
    """A row's name, with its number of rows first among the notes."""
    words = (("note", "; ".join(cell.notes)),)
    return replace(cell, notes=("; ".join([f"n = {n:,}", *cell.notes]),), saved=(("n", n), *words))


def name_cell(context: Context, model: ModelResult, *notes: str) -> Cell:
    """The model's name and colour, with its data set where there are several."""
    return Cell(context.label(model), notes, model=context.style(model))


def numeric(text: str) -> Cell:
    """A word in a column of numbers."""
    return Cell(text, align="right")


def centred(text: str, span: int = 1) -> Cell:
    return Cell(text, align="center", span=span)


def header(labels: Sequence[str], numbers: Iterable[str] = ()) -> Row:
    """A header row: the titles of the columns of text, then those of the columns of numbers."""
    return [*map(Cell, labels), *map(numeric, numbers)]


def group_row(text: str, width: int, model: int | None = None) -> Row:
    """A row across the whole table, such as the title of the rows below it."""
    return [Cell(text, span=width, tone="group", model=model)]
