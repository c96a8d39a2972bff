"""Gini, KS, lift and gains on each data set."""

from collections.abc import Iterator
from dataclasses import replace

from reportlib.document.blocks import Block
from reportlib.document.context import Context
from reportlib.document.phrases import sentences
from reportlib.document.sections.gains import (
    bands_note,
    gains_chart,
    gains_table,
    introduction,
    top_tenth_phrase,
    with_gains,
)
from reportlib.document.study.grid import Annotation, figures_of, measure_tables, small_multiples
from reportlib.metrics import SCORECARD_METRICS


def gains(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    if not context.with_curves:
        return
    yield from introduction(context)
    for table in measure_tables(context, context.with_curves, SCORECARD_METRICS, "scorecard measures"):
        yield replace(table, folded=False)
    models = with_gains(context)
    if models:
        drawn = context.drawn(models)
        charts = small_multiples(context, drawn.models, gains_chart, Annotation("lift", "lower right"))
        caption = sentences("Gains curves on each data set, with the lift of the top tenth.", bands_note(context))
        yield from map(drawn.noted, figures_of(context, "gains", caption, drawn.models, top_tenth_phrase, charts))
        yield gains_table(context, models)
