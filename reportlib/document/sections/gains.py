"""A scorecard's view: how many of the positives lie among the top-ranked rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reportlib.document.blocks import Block, Cell, paragraph
from reportlib.document.cells import record_cell
from reportlib.document.context import Context
from reportlib.document.phrases import threshold_sign, weights_note
from reportlib.document.picking import with_curves
from reportlib.document.plots.facets import Plot, Results, figures, has_room_for_bands
from reportlib.document.tables import each_measure, each_place, each_result, measure_tables, table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.metrics import SCORECARD_METRICS
from reportlib.notation import as_level, number
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, measured, record_of, without_interval
from reportlib.stats.estimate import Estimate
from reportlib.stats.ranking import TENTHS

TITLES_OF_TENTHS = {"rate": "Positive rate", "gains": "Gain", "scores": "Scores"}


def gains(context: Context) -> Iterator[Block]:
    models = with_curves(context.binary)
    if not models:
        return
    has_tenths = all(model.gains for model in models)
    if not has_tenths:
        yield paragraph(_why_tenths_are_missing(context))
    is_in_main_table = context.shows("summary") and {"gini", "ks"} <= set(context.config.measures or ())
    if not is_in_main_table or not has_tenths:  # whose top tenth has the lift
        notes = ["The lift is that of the top tenth."]
        yield from measure_tables(context, "scorecard", "Gini, KS and lift", measured(models, SCORECARD_METRICS), notes)
    yield from figures(context, GAINS)
    records = [record for model in models for record in _tenths(model)]
    if records:
        yield table(
            context,
            "gains",
            "Gains by tenths",
            records,
            rows=each_place("Tenth", lambda depth: str(round(depth * TENTHS))),
            columns=each_measure(context, TITLES_OF_TENTHS),
            sections=each_result(context),
            cell=partial(_cell, context),
            notes=_notes(models),
            folded=True,
        )


def _why_tenths_are_missing(context: Context) -> str:
    if context.audit.disclosure:
        return f"Strict disclosure withholds the tenths where their edges would single out a few {context.units}."
    least = context.count(context.config.min_group_size * TENTHS)
    return f"The tenths of fewer than {least} are too small to be shown."


def _tenths(model: ModelResult) -> Iterator[Record]:
    for gain in model.gains:
        if model.gains[0].edge is not None:  # each run has its own
            yield record_of(model, "scores", Estimate(gain.edge), at=gain.depth)
        counts = {"n": Estimate(gain.n), "positives": Estimate(gain.positives), "rate": Estimate(gain.rate)}
        for key, estimate in (counts | {"gains": gain.captured, "lift": gain.lift}).items():
            record = record_of(model, key, estimate, at=gain.depth)
            yield without_interval(record) if gain.depth == 1 else record  # which is certain


def _cell(context: Context, record: Record) -> Cell:
    if record.measure != "scores":
        return record_cell(context, record)
    return Cell(_score_range(context.result(record), round((record.at or 0) * TENTHS)))


def _score_range(model: ModelResult, tenth: int) -> str:
    """The first and the last are left open, since the most extreme score is one person's."""
    edges = [gain.edge for gain in model.gains[max(tenth - 2, 0) : tenth] if gain.edge is not None]
    names = [as_level(edge, model.score_levels).replace("-", "−") for edge in sorted(set(edges))]
    if len(edges) > 1:
        return " to ".join(names)
    is_above = (tenth == 1) == (threshold_sign(model) == "≥")
    return f"{'≥' if is_above else '≤'} {names[0]}"


def _notes(models: Results) -> Iterator[str]:
    yield "The gain is the share of all positives in a tenth and those above it, and the lift its ratio to chance."
    yield "What lies on a tenth’s edge is shared out between its sides, so a count can be a fraction."
    yield weights_note(models)


def _chart(context: Context, models: Results) -> Lines:
    """A curve for each model, over that of going down the rows at random."""
    lines = []
    for model in models:
        points = [(0, 0, 0, 0), *((one.depth, one.captured.value, *one.captured.bounds) for one in model.gains)]
        depths, values, lows, highs = np.array(points, float).T
        band = (lows, highs) if has_room_for_bands(models) else None
        lines.append(Line(model.name, context.style(model), depths, values, band=band))
    lines.append(Line("At random", "dotted", [0, 1], [0, 1]))
    return Lines(Axis(f"Share of {context.units}"), Axis("Share of positives"), lines)


def _caption(context: Context, models: Results) -> list[str]:
    return ["Gains curves", f"Bands are {context.interval}s at each tenth." if has_room_for_bands(models) else ""]


def _top_tenth(context: Context, model: ModelResult) -> str:
    return f"{context.label(model)} has a gain of {number(model.gains[0].captured.value)} in its top tenth"


GAINS = Plot(
    "gains",
    "Gains",
    applies=lambda models: [model for model in with_curves(models) if model.gains],
    chart=_chart,
    caption=_caption,
    result=_top_tenth,
    annotation=("lift", "lower right"),
)
