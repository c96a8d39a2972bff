"""How much the results vary between seeds or repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Row, Table, paragraph
from reportlib.document.cells import DASH, header, metric_cell, name_cell, number_cell, numeric
from reportlib.document.context import Context, by_task
from reportlib.document.layout import batches
from reportlib.document.levels import shown_metrics
from reportlib.document.mean_and_sd import mean_and_sd_table
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import some
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.metrics import METRICS
from reportlib.notation import number
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate

MOST_MEASURES = 3  # panels side by side
MOST_ROWS = 24  # in one figure, which must fit a page


def runs(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    repeated = by_task(model for model in context.audit.models if model.runs)
    if repeated:
        yield paragraph(
            f"Every run predicts the same {context.units}, and each {context.unit} counts once. An interval allows "
            f"both for the sampling of {context.units} and for the spread between runs."
        )
    for models in repeated:
        # Several classes get the measures in which their models are compared.
        keys = ["macro_f1" if key == "balanced_accuracy" else key for key in shown_metrics(models)[:MOST_MEASURES]]
        is_for_benchmark = context.config.words == "ml" and not context.is_multilabel
        if is_for_benchmark:
            yield mean_and_sd_table(context, models)
        drawn = context.drawn(models)
        for batch in batches(drawn.models, MOST_ROWS):
            yield drawn.noted(runs_figure(context, batch, keys))
        table = runs_table(context, models, keys)
        yield replace(table, folded=True) if is_for_benchmark else table


def run_values(model: ModelResult, key: str) -> list[float]:
    """The measure in each run in which it is defined."""
    estimates = [run.reported_metrics.get(key) for run in model.runs]
    return [estimate.value for estimate in estimates if estimate and estimate.value is not None]


def runs_figure(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Figure:
    """A row for each model: its mean with the interval, and a dot for each run."""
    panels = []
    for key in keys:
        means: dict[Style, list[Estimate | None]] = {}
        dots: dict[Style, list[list[float]]] = {}
        for row, model in enumerate(models):
            means.setdefault(context.style(model), [None] * len(models))[row] = model.reported_metrics.get(key)
            dots.setdefault(context.style(model), [[] for _ in models])[row] = run_values(model, key)
        panels.append(Panel(METRICS[key].short, means, dots=dots))
    caption = f"Means over runs, with {context.level} intervals. Each small dot is one run."
    ranges = some(f"{context.label(model)} {_range(context, model, keys[0])}" for model in models)
    chart = Forest([context.label(model) for model in models], panels, {})
    return Figure("runs", caption, f"{METRICS[keys[0]].short} over runs: {ranges}.", chart)


def runs_table(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Table:
    """Each model's main measures, with their spread."""
    rows: list[Row] = []
    for model in models:
        for index, key in enumerate(key for key in keys if key in model.metrics):
            name = name_cell(context, model) if index == 0 else Cell()
            spread = number_cell(model.reported_metrics[key].sd), numeric(_range(context, model, key))
            count = numeric(str(len(model.runs)))
            rows.append([name, Cell(METRICS[key].short), metric_cell(context, model, key), *spread, count])
    head = header([model_noun().title, "Measure"], ["Mean", "SD", "Range", "Runs"])
    caption = f"The mean over runs with its {context.level} interval, and the runs’ standard deviation and range."
    return Table("runs", caption, [head], rows, folded=len(rows) > MOST_ROWS / 2)


def _range(context: Context, model: ModelResult, key: str) -> str:
    values, edges = run_values(model, key), context.edges(key)
    return f"{number(min(values), edges)} to {number(max(values), edges)}" if values else DASH
