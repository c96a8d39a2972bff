"""The measures that the main table leaves out, on each data set."""

from collections.abc import Iterator
from dataclasses import replace

from reportlib.document.blocks import Block
from reportlib.document.context import Context, by_task
from reportlib.document.sections.measures import prevalence_table
from reportlib.document.study.grid import measure_tables
from reportlib.document.study.summary import main_columns
from reportlib.metrics import METRICS


def measures(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    for models in by_task(context.labelled):
        shown = main_columns(models) if context.shows("summary") else {}
        keys = [key for key, metric in METRICS.items() if metric.family in ("matrix", "ranking") and key not in shown]
        yield from measure_tables(context, models, keys, "measures")
    if context.config.prevalence and context.binary:
        yield replace(prevalence_table(context, context.binary), folded=True)
