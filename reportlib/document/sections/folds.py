"""Results by cross-validation fold, and their spread."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Row, Table, paragraph
from reportlib.document.cells import DASH, header, name_cell, number_cell, numeric
from reportlib.document.context import Context, by_task
from reportlib.document.levels import level_table, shown_metrics
from reportlib.document.nouns import model_noun
from reportlib.document.wording.pooling import or_suppressed, why_absorbed
from reportlib.errors import counted
from reportlib.metrics import METRICS
from reportlib.notation import UNDEFINED, number
from reportlib.results.model import ModelResult

MOST_MEASURES = 3  # each takes a row for every model


def folds(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    yield from _left_out(context, context.audit.models)
    for models in by_task(model for model in context.audit.models if model.folds):
        yield spread_table(context, models)
        yield level_table(context, models, [model.folds for model in models], "folds", "Results by fold")


def _left_out(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """Leave-one-out folds would each show one person's outcome."""
    small_fold_counts = {model.fold_pooling.pooled_levels for model in models if model.fold_pooling} - {0}
    if small_fold_counts:
        how_many = counted(max(small_fold_counts), "fold has", "folds have")
        if len(small_fold_counts) > 1:
            how_many = f"Up to {how_many}"
        least = context.least_size + or_suppressed(*(model.fold_pooling for model in models))
        yield paragraph(
            f"{how_many} fewer than {least}. Such folds count in the pooled results, but are not shown one by one."
        )
    if any(fold.absorbed for model in models for fold in model.folds):
        yield paragraph(why_absorbed())


def spread_cells(context: Context, model: ModelResult, key: str) -> Row:
    """One measure's pooled value, then its mean, standard deviation, range and count over the folds."""
    edges, spread = context.edges(key), (model.fold_spread or {}).get(key)
    pooled = number_cell(model.reported_metrics[key].value, edges)
    if spread is None:
        return [pooled, numeric(UNDEFINED), numeric(UNDEFINED), numeric(DASH), numeric("0")]
    return [
        pooled,
        number_cell(spread.mean, edges),
        number_cell(spread.sd),
        numeric(f"{number(spread.lowest, edges)} to {number(spread.highest, edges)}"),
        numeric(str(spread.folds)),
    ]


def spread_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """How each model's main measures vary over the folds."""
    rows = []
    for model in models:
        for index, key in enumerate(shown_metrics([model])[:MOST_MEASURES]):
            name = name_cell(context, model) if index == 0 else Cell()
            rows.append([name, Cell(METRICS[key].short), *spread_cells(context, model, key)])
    note = (
        "Folds share training data, so their spread is no standard error. A fold where a measure is undefined "
        "is left out."
    )
    head = header([model_noun().title, "Measure"], ["Pooled", "Mean", "SD", "Range", "Folds"])
    caption = "The pooled figure beside the spread over cross-validation folds."
    return Table("fold spread", caption, [head], rows, note=note)
