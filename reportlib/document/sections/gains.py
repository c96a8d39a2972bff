"""A scorecard's view: how many of the positives lie among the top-ranked rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportlib.document.blocks import Block, paragraph
from reportlib.document.context import Context, by_model
from reportlib.document.layout import MOST_OVERLAID
from reportlib.document.phrases import sentences
from reportlib.document.plots.facets import Annotation, Plot, Results, figures
from reportlib.document.plots.roc import with_curves
from reportlib.document.tables import each_measure, each_place, each_result, measure_tables, table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.metrics import SCORECARD_METRICS
from reportlib.notation import number, stated_percent
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, measured, record_of, without_interval
from reportlib.stats.estimate import Estimate
from reportlib.stats.ranking import TENTHS

TITLES_OF_TENTHS = {"rate": "Positive in the last tenth", "gains": "Gain"}


def gains(context: Context) -> Iterator[Block]:
    models = context.with_curves
    if not models:
        return
    text = sentences(_lesson(context) if context.explains else "", _why_tenths_are_missing(context))
    if text:
        yield paragraph(text)
    notes = ["The lift is that of the top tenth."]
    for scorecard in measure_tables(
        context, "scorecard", "Gini, KS and lift", measured(models, SCORECARD_METRICS), notes
    ):
        yield replace(scorecard, is_secondary=False)
    yield from figures(context, GAINS)
    records = [record for model in models for record in _tenths(model)]
    if records:
        yield table(
            context,
            "gains",
            "Gains by tenths",
            records,
            rows=each_place("Top", stated_percent),
            columns=each_measure(context, TITLES_OF_TENTHS),
            sections=each_result(context),
            notes=["Equal scores at the edge of a tenth are shared out between its sides."],
            folded=True,
        )


def _lesson(context: Context) -> str:
    return (
        f"Go down the {context.units} from the most positive score. The gain is the share of all positives met so far, "
        "and the lift is the gain over the share gone through."
    )


def _why_tenths_are_missing(context: Context) -> str:
    if all(model.gains for model in context.with_curves):
        return ""
    if context.audit.disclosure:
        return f"Strict disclosure withholds the tenths where their edges would single out a few {context.units}."
    return (
        f"The tenths of fewer than {context.count(context.config.min_group_size * TENTHS)} are too small to be shown."
    )


def _tenths(model: ModelResult) -> Iterator[Record]:
    for gain in model.gains:
        for key, estimate in (("rate", Estimate(gain.rate)), ("gains", gain.captured), ("lift", gain.lift)):
            record = record_of(model, key, estimate, at=gain.depth)
            yield without_interval(record) if gain.depth == 1 else record  # which is certain


def _has_bands(models: Results) -> bool:
    return len(by_model(models)) <= MOST_OVERLAID


def _chart(context: Context, models: Results) -> Lines:
    """A curve for each model, over that of going down the rows at random."""
    lines = []
    for model in models:
        points = [(0, 0, 0, 0), *((one.depth, one.captured.value, *one.captured.bounds) for one in model.gains)]
        depths, values, lows, highs = np.array(points, float).T
        band = (lows, highs) if _has_bands(models) else None
        lines.append(Line(model.name, context.style(model), depths, values, band=band))
    lines.append(Line("At random", "dotted", [0, 1], [0, 1]))
    return Lines(Axis(f"Share of {context.units}"), Axis("Share of positives"), lines)


def _caption(context: Context, models: Results) -> list[str]:
    return ["Gains curves", f"Bands are {context.interval}s at each tenth." if _has_bands(models) else ""]


def _top_tenth(context: Context, model: ModelResult) -> str:
    return f"{context.label(model)} has a gain of {number(model.gains[0].captured.value)} in its top tenth"


GAINS = Plot(
    "gains",
    "Gains",
    applies=lambda models: [model for model in with_curves(models) if model.gains],
    chart=_chart,
    caption=_caption,
    result=_top_tenth,
    annotation=Annotation("lift", "lower right"),
)
