"""What a kind of plot is, and the one way in which any of them gets a panel for each data set, label or prevalence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import isnan
from typing import NamedTuple

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.layout import MOST_DRAWN, MOST_OVERLAID, batches
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.picking import by_dataset, by_model
from reportlib.figures.charts import Axis, Chart, Corner, Distributions, Facet, Lines, Note, Panels
from reportlib.metrics import METRICS
from reportlib.notation import joined, number, point
from reportlib.results.model import ModelResult
from reportlib.results.performance import Performance
from reportlib.results.records import Record, measured, without_interval

Results = Sequence[ModelResult]
MARGIN = 0.05  # of an axis's range, above and below what is drawn
RARE_PREVALENCE = 0.05  # below it, a linear axis crowds the points into a corner


class Plot(NamedTuple):
    key: str
    title: str  # of its panel in the overview
    applies: Callable[[Results], Results]  # picks the results that it draws
    chart: Callable[[Context, Results], Lines | Distributions]
    caption: Callable[[Context, Results], list[str]]  # its name, and then sentences
    result: Callable[[Context, ModelResult], str]  # what it shows of one result, for alt text
    records: Callable[[ModelResult], Iterable[Record]] = lambda model: ()  # the estimates that it draws or states
    most_models: int = MOST_DRAWN + 1  # that one panel can hold; by default, all that are drawn
    most_panels: int = MOST_DRAWN  # in one figure
    annotation: tuple[str, Corner] | None = None  # a measure to write in each panel, if one legend serves several
    has_roc_axes: bool = False  # whose labels a small panel shortens


def figures(context: Context, plot: Plot, models: Results | None = None) -> Iterator[Figure]:
    """The plot with a panel for each data set, in as many figures as its models need. By default, it is of all."""
    drawn = context.drawn(plot.applies(context.audit.models if models is None else models))
    for names in batches(list(by_model(drawn.models)), plot.most_models):
        on_each_dataset = by_dataset(model for model in drawn.models if model.name in names)
        for datasets in batches(list(on_each_dataset), plot.most_panels):
            panels = {dataset: on_each_dataset[dataset] for dataset in datasets}
            yield drawn.noted(figure(context, plot, panels, context.on_datasets(chain(*panels.values()))))


def figure(context: Context, plot: Plot, panels: Mapping[str, Results], scope: str, shares_axes: bool = True) -> Figure:
    """The results under each title in a panel, or as the whole chart if there is one. `scope` follows the name."""
    models = list(chain(*panels.values()))
    name, *remarks = plot.caption(context, models)
    chart: Chart
    if len(panels) == 1:
        chart = _with_scales_named(plot.chart(context, models))
    else:
        whole = plot.chart(context, models)
        facets = [facet(context, plot, title, alike, whole if shares_axes else None) for title, alike in panels.items()]
        chart = Panels(facets, shares_axes)
        remarks.append(scale_note(context, [one.chart for one in facets]))
    caption = sentences(f"{name}{scope}.", *remarks, runs_note(models, "Curves and values"))
    alt = f"{name}{scope}: {some(plot.result(context, model) for model in models)}."
    records = tuple(record for model in models for record in plot.records(model))
    return Figure(plot.key, caption, alt, chart, records=records, plots=(plot.key,))


def facet(context: Context, plot: Plot, title: str, models: Results, whole: Lines | Distributions | None) -> Facet:
    """One small panel. With `whole`, the chart of all panels together, it has that one's axes and shares a legend."""
    chart = plot.chart(context, models)
    if isinstance(chart, Distributions):
        return Facet(title, chart)
    if isinstance(whole, Lines):
        # One legend serves all panels, so its entries can hold no panel's numbers.
        labels = {line.style: line.label for line in whole.lines if line.label}
        labels |= {context.style(model): model.name for model in models}
        lines = [replace(line, label=line.label and labels[line.style]) for line in chart.lines]
        chart = replace(chart, x=whole.x, y=whole.y, lines=lines)
    if plot.has_roc_axes:
        x, y = context.words.short_roc_axes
        chart = replace(chart, x=replace(chart.x, label=x), y=replace(chart.y, label=y))
    if whole is None or plot.annotation is None or len(models) > MOST_OVERLAID:
        return Facet(title, chart)
    key, corner = plot.annotation
    notes = [Note(stated_value(context, model, key), context.style(model)) for model in models if key in model.metrics]
    return Facet(title, chart, notes, corner)


def stated_value(context: Context, result: Performance, key: str) -> str:
    """Such as: AUC 0.912."""
    estimate, edges = result.metrics[key], context.edges(key)
    # Only with its interval in view may a ratio round to 1.
    return f"{METRICS[key].short} {number(estimate.value, edges) if key == 'auc' else point(estimate, edges)}"


def values_of(model: ModelResult, *keys: str) -> list[Record]:
    """The records of measures that a legend or a note states without their intervals."""
    return list(map(without_interval, measured([model], keys)))


def _with_scales_named(chart: Lines | Distributions) -> Lines | Distributions:
    """A whole chart has room for that on its axes."""
    if isinstance(chart, Distributions):
        is_logarithmic = all(row.is_logarithmic for row in chart.rows)
        return replace(chart, label=f"{chart.label}, log scale") if is_logarithmic else chart
    x, y = (
        replace(axis, label=f"{axis.label}, square-root scale") if axis.root else axis for axis in (chart.x, chart.y)
    )
    return replace(chart, x=x, y=y)


def scale_note(context: Context, charts: Sequence[Lines | Distributions]) -> str:
    """A small panel leaves an unusual scale to the caption."""
    curves = [chart for chart in charts if isinstance(chart, Lines)]
    if any(chart.y.root for chart in curves):
        return f"{'Both axes have' if curves[0].x.root else 'The upright axis has'} a square-root scale."
    rows = [row for chart in charts if isinstance(chart, Distributions) for row in chart.rows]
    styles = {row.style for row in rows if row.is_logarithmic}
    if not styles:
        return ""
    names = by_model(model for model in context.audit.models if context.style(model) in styles)
    whose = "" if all(row.is_logarithmic for row in rows) else f" for {joined(list(names))}"
    return f"The scale is logarithmic{whose}."


def has_room_for_bands(models: Results) -> bool:
    return len(by_model(models)) <= MOST_OVERLAID


def share_axis(label: str, prevalence: float, top: float = 1) -> Axis:
    """An axis from 0 to `top`, on a square-root scale if positives are rare."""
    return Axis(label, 0, top, root=prevalence < RARE_PREVALENCE)


def first_limit(limits: Sequence[float], reach: float) -> float:
    """The first of these round numbers at which an axis holds what there is to see."""
    return next((limit for limit in limits if limit >= reach), reach)


def prevalence_of(model: ModelResult) -> float:
    return model.metrics["prevalence"].value or 0


def axis_around(title: str, key: str, values: Iterable[float | None]) -> Axis:
    """One that holds these values of a measure, with some room."""
    known = {value for value in values if value is not None and not isnan(value)}
    low, high = (min(known), max(known)) if len(known) > 1 else (0.0, max([1.0, *known]))
    margin = MARGIN * (high - low)
    return Axis(title, max(low - margin, METRICS[key].lowest), min(high + margin, METRICS[key].highest))
