"""Each reader's result, and their mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Table
from reportlib.document.breakdowns import records_in
from reportlib.document.context import Context
from reportlib.document.forests import forest
from reportlib.document.layout import MOST_COLUMNS, MOST_FOREST_PANELS, MOST_NAMED, MOST_ROWS, batches
from reportlib.document.phrases import some
from reportlib.document.picking import by_dataset, by_task, present
from reportlib.document.tables import UNDIVIDED, Dimension, crossed, each_measure, each_model, table
from reportlib.notation import number
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Record, breakdowns, measured

MEAN = "Mean"


def readers(context: Context) -> Iterator[Block]:
    for of_task in by_task(context.audit.models):
        for models in by_dataset(of_task).values():
            panels = [model for model in models if model.has_readers]
            if not panels:
                continue
            keys = present(["auc", *PROFILES[models[0].task].of_calls], panels)[:MOST_FOREST_PANELS]
            for batch in batches(panels, MOST_COLUMNS):
                yield _readers_table(context, batch, keys[: MOST_COLUMNS // len(batch)])
            if len(panels) < len(models):
                yield _against_the_panel(context, context.drawn(models).models, keys)


def _with_means(models: Sequence[ModelResult], keys: Sequence[str]) -> list[Record]:
    return [*records_in(breakdowns(models, By.RUN), keys), *measured(models, keys)]


def _readers_table(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Table:
    def name(record: Record) -> list[Cell]:
        return [Cell(record.level.name) if record.level else Cell(MEAN, tone="strong")]

    built = table(
        context,
        "readers",
        f"Results by reader{context.on_dataset(models[0])}",
        [record for key in keys for record in _with_means(models, [key])],
        rows=Dimension(lambda record: record.level, name, ["Reader"]),
        columns=crossed(each_measure(context), each_model(context)) if len(models) > 1 else None,
        sections=UNDIVIDED,
        notes=[f"The interval of a mean allows for the sampling of both readers and {context.units}."],
        folded=max(len(model.runs) for model in models) > MOST_NAMED,
    )
    return replace(built, keeps_order=True)


def _against_the_panel(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Figure:
    """The readers, their mean, and whatever has no readers."""

    def row(record: Record) -> str:
        if record.level:
            return f"Reader {record.level.name}" if record.level.name.isdigit() else record.level.name
        return f"{MEAN} of the readers" if context.result(record).has_readers else record.model or ""

    panels = [model for model in models if model.has_readers]
    fits = max(len(model.runs) for model in models) <= MOST_ROWS
    records = _with_means(panels, keys) if fits else measured(panels, keys)
    records += measured([model for model in models if not model.has_readers], keys)
    caption = f"Results beside the readers’{context.on_dataset(models[0])}, with {context.interval}s."
    values = some(f"{one.model} {number(one.estimate.value)}" for one in measured(models, keys[:1]))
    alt = f"Forest plot of the readers. {context.title(records[0])}: {values}."
    chart = forest(context, records, keys, rows=row)
    chart = replace(chart, summary_rows=len({row(one) for one in records if not one.level}) if fits else 0)
    return Figure("readers", caption, alt, chart, records=tuple(records))
