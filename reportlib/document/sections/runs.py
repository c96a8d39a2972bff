"""How much the results vary between seeds or repeats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Table
from reportlib.document.breakdowns import values_over
from reportlib.document.cells import range_cell
from reportlib.document.context import Context
from reportlib.document.forests import forest
from reportlib.document.layout import MOST_FOREST_PANELS, MOST_ROWS, batches, grouped
from reportlib.document.phrases import some
from reportlib.document.picking import beside_runs, by_model, by_task, present
from reportlib.document.tables import table
from reportlib.metrics import METRICS
from reportlib.notation import FLOAT_DIGITS, fixed, is_faithful, usual_decimals
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Record, breakdowns, measured
from reportlib.stats.estimate import Estimate

SPARE = ("top3_accuracy", "top5_accuracy", "balanced_accuracy")  # with these, means ± SD would not fit across a page


def runs(context: Context) -> Iterator[Block]:
    repeated = by_task(model for model in context.audit.models if model.runs and not model.has_readers)
    for models in repeated:
        keys = present(PROFILES[models[0].task].compared, models)[:MOST_FOREST_PANELS]
        of_task = [model for model in context.labelled if model.task is models[0].task]
        # Without those of one run, the best mean would seem to be the best result.
        shown = {model.key for model in (*models, *beside_runs(of_task))}
        yield _mean_and_sd_table(context, [model for model in of_task if model.key in shown])
        drawn = context.drawn(models)
        for batch in batches(drawn.models, MOST_ROWS):
            yield drawn.noted(_runs_figure(context, batch, keys))


def _runs_figure(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Figure:
    """A row for each result: its mean with the interval, and a dot for each run."""
    records, each_run = measured(models, keys), breakdowns(models, By.RUN)
    keys = present(keys, models)
    chart = forest(context, records, keys, rows=lambda record: context.label(context.result(record)))
    panels = []
    for key, panel in zip(keys, chart.panels, strict=True):
        dots = {
            style: [values_over(one, key) if context.style(one.result) == style else [] for one in each_run]
            for style in panel.series
        }
        panels.append(replace(panel, dots=dots))
    ranges = some(
        f"{context.label(one.result)} {range_cell(values_over(one, keys[0]), context.edges(keys[0])).text}"
        for one in each_run
    )
    caption = f"Means over runs, with {context.interval}s. Each small dot is one run."
    alt = f"{panels[0].label} over runs: {ranges}."
    return Figure("runs", caption, alt, replace(chart, panels=panels, legend={}), records=tuple(records))


def _mean_and_sd_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The table that a machine learning paper prints."""
    keys = [key for key in context.main_measures(models) if key not in SPARE or key in (context.config.measures or ())]
    records = [replace(one, estimate=replace(one.estimate, low=None, high=None)) for one in measured(models, keys)]
    by_measure = grouped(records, lambda record: record.measure)
    decimals = {key: _decimals([record.estimate for record in alike]) for key, alike in by_measure.items()}

    def cell(record: Record) -> Cell:
        mean, digits = record.estimate, decimals[record.measure]
        rivals = [other for other in by_measure[record.measure] if other.dataset == record.dataset]
        tone = "strong" if mean.value is not None and _is_best(record, rivals, digits) else ""
        if mean.value is None or mean.sd is None:
            return Cell(fixed(mean.value, digits), align="right", tone=tone, record=record)
        text = f"{fixed(mean.value, digits)}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{fixed(mean.sd, digits)}"
        return Cell(text, align="right", tone=tone, record=record, saved=(("SD", mean.sd),))

    notes = [f"The standard deviation leaves out the sampling of {context.units}."]
    if not all(model.runs for model in models):
        notes.append("A value that stands alone is of one run.")
    if len(by_model(models)) > 1:
        notes.append("The best mean is in bold, which is no test.")
    return table(context, "mean sd", "Mean ± standard deviation over the runs", records, cell=cell, notes=notes)


def _decimals(means: Sequence[Estimate]) -> int:
    """The usual number, one more if every spread would round to 0, and enough that no mean rounds to 0 or 1."""
    decimals = usual_decimals()
    widest = max(mean.sd or 0 for mean in means)
    if widest and not round(widest, decimals):
        decimals += 1
    while decimals < FLOAT_DIGITS and not all(is_faithful(mean, decimals, ()) for mean in means):
        decimals += 1
    return decimals


def _is_best(record: Record, rivals: Sequence[Record], decimals: int) -> bool:
    """As printed, so that two means which look alike are marked alike."""
    ideal = METRICS[record.measure].best
    means = [round(rival.estimate.value, decimals) for rival in rivals if rival.estimate.value is not None]
    if math.isnan(ideal) or len(means) < 2:
        return False
    ideal = min(ideal, max(means))  # an infinite one is equally far from all
    return abs(round(record.estimate.value or 0, decimals) - ideal) == min(abs(mean - ideal) for mean in means)
