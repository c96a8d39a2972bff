"""Results by cross-validation fold, and their spread."""

from collections.abc import Iterator, Sequence
from statistics import mean, stdev

from reportlib.document.blocks import Block, Cell, Table, paragraph
from reportlib.document.context import (
    Context,
    heads,
)
from reportlib.document.sections.groups import level_table, shown_metrics
from reportlib.errors import counted
from reportlib.metrics import METRICS
from reportlib.notation import number
from reportlib.results.model import ModelResult


def folds(context: Context) -> Iterator[Block]:
    yield from _left_out(context)
    for kind in (context.binary, context.several):
        if models := [model for model in kind if model.folds]:
            yield _spread(context, models)
            yield level_table(context, models, [model.folds for model in models], "folds", "Results by fold")


def _left_out(context: Context) -> Iterator[Block]:
    """Leave-one-out folds would each show one person's outcome."""
    small = {model.fold_pooling.pooled_levels for model in context.audit.models if model.fold_pooling} - {0}
    if small:
        how_many = counted(max(small), "fold has", "folds have")
        if len(small) > 1:
            how_many = f"Up to {how_many}"
        yield paragraph(
            f"{how_many} fewer than {context.of(context.config.min_group_size)}. Such folds count in the pooled "
            "results, but are not shown one by one and are left out of the spread."
        )


def _spread(context: Context, models: Sequence[ModelResult]) -> Table:
    rows = []
    for model in models:
        for index, key in enumerate(key for key in shown_metrics([model])[:3]):
            values = [value for own in model.folds if (value := own.reported_metrics[key].value) is not None]
            edges = context.edges(key)
            texts = [
                number(model.reported_metrics[key].value, edges),
                number(mean(values) if values else None, edges),
                number(stdev(values) if len(values) > 1 else None),
                f"{number(min(values), edges)} to {number(max(values), edges)}" if values else "–",
                str(len(values)),
            ]
            rows.append(
                [
                    Cell() if index else context.name_cell(model),
                    Cell(METRICS[key].short),
                    *(Cell(text, align="right") for text in texts),
                ]
            )
    note = (
        "Folds share training data, so their spread is no standard error. A fold where a measure is undefined "
        "is left out."
    )
    head = heads("Model", "<Measure", "Pooled", "Mean", "SD", "Range", "Folds")
    return Table(
        "fold spread", "The pooled figure beside the spread over cross-validation folds.", head, rows, note=note
    )
