"""A scorecard's view: how many of the positives lie among the top-ranked rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportlib.document.blocks import Block, Cell, Figure, Row, Table, paragraph
from reportlib.document.cells import estimate_cell, header, model_title, number_cell, numeric
from reportlib.document.context import Context
from reportlib.document.layout import batches
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.sections.measures import MOST_COLUMNS, metric_table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import number, stated_percent
from reportlib.results.model import ModelResult
from reportlib.stats.scorecard import TENTHS

MOST_BANDS = 3  # more models' intervals would hide each other


def gains(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    if not context.with_curves:
        return
    yield from introduction(context)
    for batch in batches(context.with_curves, MOST_COLUMNS):
        yield metric_table(context, batch, ("scorecard",), "scorecard", "Gini, KS and lift")
    models = with_gains(context)
    if models:
        drawn = context.drawn(models)
        alt = f"Gains curves: {some(map(top_tenth_phrase, drawn.models))}."
        caption = sentences("Gains curves.", bands_note(context), runs_note(drawn.models), drawn.remark)
        yield Figure("gains", caption, alt, gains_chart(context, drawn.models))
        yield gains_table(context, models)


def introduction(context: Context) -> Iterator[Block]:
    """What gains and lift are, and why some model has no table of them."""
    parts = [
        f"Go down the {context.units} from the most positive score. The gain is the share of all positives met so far, "
        "and the lift is the gain over the share gone through. A lift on its own is that of the top tenth."
    ]
    lacks_tenths = len(with_gains(context)) < len(context.with_curves)
    if lacks_tenths and context.audit.disclosure:
        parts.append(
            f"Strict disclosure withholds the tenths where their edges would single out a few {context.units}."
        )
    elif lacks_tenths:
        least = context.count(context.config.min_group_size * TENTHS)
        parts.append(f"The tenths of fewer than {least} are too small to be shown.")
    yield paragraph(sentences(*parts))


def with_gains(context: Context) -> list[ModelResult]:
    """The models whose tenths are large enough to show."""
    return [model for model in context.with_curves if model.gains]


def top_tenth_phrase(model: ModelResult) -> str:
    """For alt text."""
    return f"{model.key} has a gain of {number(model.gains[0].captured.value)} in its top tenth"


def bands_note(context: Context) -> str:
    """For a caption, if bands are drawn."""
    return f"Bands are {context.level} intervals at each tenth." if _has_bands(context) else ""


def _has_bands(context: Context) -> bool:
    return len({model.name for model in context.with_curves}) <= MOST_BANDS


def gains_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """A curve for each model, over that of going down the rows at random."""
    lines = []
    for model in models:
        depths = [0, *(gain.depth for gain in model.gains)]
        points = [(0, 0, 0), *((gain.captured.value, gain.captured.low, gain.captured.high) for gain in model.gains)]
        values, lows, highs = np.array(points, float).T
        band = (lows, highs) if _has_bands(context) else None
        lines.append(Line(model.name, context.style(model), depths, values, band=band))
    lines.append(Line("At random", "dotted", [0, 1], [0, 1]))
    return Lines(Axis(f"Share of {context.units}"), Axis("Share of positives"), lines)


def gains_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each model's tenths."""
    head = header(["Top"], ["Positive in the last tenth", "Gain", "Lift"])
    rows: list[Row] = []
    for model in models:
        rows += model_title(context, model, len(head))
        for gain in model.gains:
            cumulative = [estimate_cell(gain.captured), estimate_cell(gain.lift)]
            if gain.depth == 1:  # certain, so an interval would only puzzle
                cumulative = [numeric(cell.text) for cell in cumulative]
            rows.append([Cell(stated_percent(gain.depth)), number_cell(gain.rate), *cumulative])
    note = sentences("Equal scores at the edge of a tenth are shared out between its sides.", runs_note(models))
    return Table("gains", f"Gains by tenths, with {context.level} intervals.", [head], rows, note=note, folded=True)
