"""Tables and small multiples with a part for each data set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Literal, NamedTuple

from reportlib.document.blocks import Figure, Row, Table
from reportlib.document.cells import (
    cross_validated_among,
    group_row,
    header,
    metric_rows,
    model_cell,
    undefined_in_models,
)
from reportlib.document.context import Context, by_dataset, present
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import APPARENT_NOTE, runs_note, sentences, some
from reportlib.document.vocabulary import TITLES
from reportlib.figures.charts import Facet, Line, Lines, Note, Panels, Style
from reportlib.metrics import METRICS
from reportlib.notation import joined_few, point
from reportlib.results.model import ModelResult

MOST_SIDE_BY_SIDE = 4  # panels that can still be read at a page's width
MOST_FACETS = 2 * MOST_SIDE_BY_SIDE
MOST_NOTES = 5  # more values would cover a panel's curves
MOST_NAMED = 3  # data sets in a caption
MOST_MEASURES = 6  # columns with intervals that fit a page


class Annotation(NamedTuple):
    """A measure that is written into each panel, in each model's colour."""

    key: str
    corner: Literal["lower right", "upper left", "upper right", "lower left"]


def grid_rows(models: Sequence[ModelResult], width: int, row_of: Callable[[ModelResult], Row]) -> list[Row]:
    """A row for each model, under a title row for each data set."""
    rows = []
    for dataset, alike in by_dataset(models).items():
        rows += [group_row(dataset, width), *map(row_of, alike)]
    return rows


def measure_tables(
    context: Context, models: Sequence[ModelResult], keys: Sequence[str], name: str, legend: str = ""
) -> Iterator[Table]:
    """Those of the measures that any model has, in as few tables as fit. A `legend` says what their headings mean."""
    for place, batch in enumerate(batches(present(keys, models), MOST_MEASURES)):
        title = f"More {name}" if place else name.capitalize()
        yield _measure_table(context, models, batch, name, title, legend)


def _measure_table(
    context: Context, models: Sequence[ModelResult], keys: Sequence[str], name: str, title: str, legend: str
) -> Table:
    head = header([model_noun().title], [_heading(key) for key in keys])
    rows = []
    for dataset, alike in by_dataset(models).items():
        rows.append(group_row(dataset, len(head)))
        for model in alike:
            rows += metric_rows(context, model_cell(context, model), model, keys)
    spelled_out = [
        f"{METRICS[key].short}: {METRICS[key].name}."
        for key in keys
        if METRICS[key].short.casefold() not in METRICS[key].name.casefold()
    ]
    note = sentences(
        legend or sentences(*spelled_out),
        APPARENT_NOTE if any(cross_validated_among(model, keys) for model in models) else "",
        runs_note(models),
        undefined_in_models(models, keys),
    )
    caption = f"{title} on {scope(context, list(by_dataset(models)))}"
    if any(cell.bounds for row in rows for cell in row):
        caption += f", with {context.level} intervals"
    return Table(name, f"{caption}.", [head], rows, note=note, folded=True)


def _heading(key: str) -> str:
    """Alone, "Intercept" and "Slope" do not say of what."""
    return TITLES[key] if key.startswith("calibration_") else METRICS[key].short


def small_multiples(
    context: Context,
    models: Sequence[ModelResult],
    chart_of: Callable[[Context, Sequence[ModelResult]], Lines],
    annotation: Annotation | None = None,
    references: Mapping[Style, str] | None = None,
) -> Iterator[Panels]:
    """One panel for each data set, on the axes that all of them together would have.

    `references` gives, by the style of a reference line, another label for it.
    """
    whole = chart_of(context, models)
    names = {context.style(model): model.name for model in models}
    facets = []
    for dataset, alike in by_dataset(models).items():
        chart = chart_of(context, alike)
        lines = [_for_the_legend(line, names, references or {}) for line in chart.lines]
        facet = Facet(dataset, replace(chart, x=whole.x, y=whole.y, lines=lines))
        facets.append(annotated(context, facet, alike, annotation) if len(alike) <= MOST_NOTES else facet)
    yield from map(side_by_side, batches(facets, MOST_FACETS))


def annotated(context: Context, facet: Facet, models: Sequence[ModelResult], annotation: Annotation | None) -> Facet:
    """With the value of each model that has the measure."""
    if annotation is None:
        return facet
    key, corner = annotation
    notes = [Note(_value(context, model, key), context.style(model)) for model in models if key in model.metrics]
    return replace(facet, notes=notes, corner=corner)


def side_by_side(facets: Sequence[Facet]) -> Panels:
    """In as few rows as will do, so that the eye can run along the data sets."""
    rows = ceil(len(facets) / MOST_SIDE_BY_SIDE)
    return Panels(facets, columns=max(ceil(len(facets) / rows), 2))


def figures_of(
    context: Context,
    name: str,
    caption: str,
    models: Sequence[ModelResult],
    key: str | Callable[[ModelResult], str],
    charts: Iterator[Panels],
) -> Iterator[Figure]:
    """The small multiples under a caption, whose first sentence gains the data sets that each figure shows.

    Their alt text gives each model's value of a measure, or a phrase.
    """
    for chart in charts:
        datasets = [facet.title for facet in chart.facets]
        drawn = [model for model in models if model.dataset in datasets]
        results = (
            map(key, drawn) if callable(key) else (f"{model.key}, {_value(context, model, key)}" for model in drawn)
        )
        title, _, rest = caption.partition(".")
        title = f"{title} on {scope(context, datasets)}"
        yield Figure(name, sentences(f"{title}.{rest}", runs_note(drawn)), f"{title}: {some(results)}.", chart)


def scope(context: Context, datasets: Sequence[str]) -> str:
    """Which data sets a table or figure shows. Some may have no truth, or no room in it."""
    return "each data set" if len(datasets) == len(context.audit.datasets) else joined_few(datasets, MOST_NAMED)


def _value(context: Context, model: ModelResult, key: str) -> str:
    return f"{METRICS[key].short} {point(model.metrics[key], context.edges(key))}"


def _for_the_legend(line: Line, names: Mapping[int, str], references: Mapping[Style, str]) -> Line:
    """One legend serves all panels, so its entries can hold no panel's numbers."""
    if isinstance(line.style, int):
        return replace(line, label=names[line.style])
    return replace(line, label=references.get(line.style, line.label))
