"""The overview: the main plots as the lettered panels of one figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from reportlib.document.blocks import Figure
from reportlib.document.context import Context, by_dataset, by_model
from reportlib.document.nouns import model_noun
from reportlib.document.numbering import finished
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.plots.calibration import CALIBRATION
from reportlib.document.plots.classes import EACH_CLASS, MEAN_ROC, RELIABILITY
from reportlib.document.plots.decision import DECISION
from reportlib.document.plots.distributions import DISTRIBUTIONS
from reportlib.document.plots.plot import Plot
from reportlib.document.plots.roc import ROC
from reportlib.document.study.grid import MOST_SIDE_BY_SIDE, annotated, scope
from reportlib.figures.charts import Axis, Distributions, Facet, Lines, Overview, Style
from reportlib.notation import joined
from reportlib.results.model import ModelResult

# The first of these that has anything to show is drawn.
PLOTS_BY_TASK = ((ROC, CALIBRATION, DECISION, DISTRIBUTIONS), (MEAN_ROC, RELIABILITY, EACH_CLASS))
MOST_NOTES = 4  # more values would cover a small panel's curves


class Slot(NamedTuple):
    """What one panel shows."""

    plot: Plot
    dataset: str


def separate_figures(context: Context, plot: Plot) -> Iterator[Figure]:
    """A section's own figures of a plot, unless the overview takes their place."""
    if not _replaces(context, plot):
        drawn = context.drawn(plot.models(context))
        yield from map(drawn.noted, plot.figures(context.narrowed_to(drawn)))


def overview(context: Context) -> Iterator[Figure]:
    """The figure, if there is anything to draw."""
    if _is_of_groups(context):
        from reportlib.document.groups.first_screen import groups_overview

        return iter([groups_overview(context)])
    drawn = context.drawn(context.audit.models)
    return map(drawn.noted, _overview(context.narrowed_to(drawn)))


def _overview(context: Context) -> Iterator[Figure]:
    plots = _plots(context)
    if not plots:
        return
    rows = _arranged(context, plots)
    slots = [slot for row in rows for slot in row if _models_at(context, slot)]
    facets = {slot: _facet(context, slot, letter) for slot, letter in zip(slots, ascii_uppercase, strict=False)}
    replaced = [figure for plot in plots if _replaces(context, plot) for figure in plot.figures(context)]
    chart = Overview(
        rows=[[facets.get(slot) for slot in row] for row in rows],
        legend=_legend(context, facets),
        singles={figure.key: figure.chart for figure in finished(replaced) if isinstance(figure, Figure)},
        titles=[plot.title for plot in plots],
    )
    yield Figure("overview", _caption(context, plots, facets), _alt_text(context, plots, facets), chart)


def _is_of_groups(context: Context) -> bool:
    """Whether it is a fairness audit's overview, which leaves the usual plots to their sections."""
    if not context.config.judge_impact:
        return False
    from reportlib.document.groups.first_screen import overview_columns

    return bool(overview_columns(context))


def _plots(context: Context) -> list[Plot]:
    """Those that apply and fit. Many data sets leave room for only the first."""
    for candidates in PLOTS_BY_TASK:
        plots = [plot for plot in candidates if _fits(plot, plot.models(context))]
        if plots:
            return plots if len(_datasets(context, plots)) <= MOST_SIDE_BY_SIDE else plots[:1]
    return []


def _fits(plot: Plot, models: Sequence[ModelResult]) -> bool:
    if plot is DISTRIBUTIONS and any(len({one.labelled for one in alike}) > 1 for alike in by_dataset(models).values()):
        return False  # one panel cannot show rows with a truth beside rows with none
    return bool(models) and (plot.most_models is None or len(by_model(models)) <= plot.most_models)


def _datasets(context: Context, plots: Sequence[Plot]) -> list[str]:
    drawn = {model.dataset or "" for plot in plots for model in plot.models(context)}
    return [dataset for dataset in context.audit.datasets or [""] if dataset in drawn]


def _replaces(context: Context, plot: Plot) -> bool:
    if not context.shows("summary") or (plot in (ROC, MEAN_ROC) and context.config.large_roc):
        return False
    if _is_of_groups(context):
        return False
    return plot in _plots(context.narrowed_to(context.drawn(context.audit.models)))


def _arranged(context: Context, plots: Sequence[Plot]) -> list[list[Slot]]:
    """Plots one way and data sets the other. The more numerous run across, which keeps the figure low."""
    datasets = _datasets(context, plots)
    if len(datasets) < len(plots):
        return [[Slot(plot, dataset) for plot in plots] for dataset in datasets]
    starts = range(0, len(datasets), MOST_SIDE_BY_SIDE)
    runs = [datasets[start : start + MOST_SIDE_BY_SIDE] for start in starts]
    return [[Slot(plot, dataset) for dataset in run] for plot in plots for run in runs]


def _models_at(context: Context, slot: Slot) -> list[ModelResult]:
    return by_dataset(slot.plot.models(context)).get(slot.dataset, [])


def _facet(context: Context, slot: Slot, letter: str) -> Facet:
    plot, models = slot.plot, _models_at(context, slot)
    chart = plot.chart(context, models)
    if isinstance(chart, Distributions):
        chart = replace(
            chart, rows=[replace(row, label="") for row in chart.rows], label=chart.label.partition(", ")[0]
        )
    else:
        whole = plot.chart(context, plot.models(context)) if context.is_grid else chart  # for the same axes in all
        assert isinstance(whole, Lines)
        chart = replace(chart, x=_short(context, whole.x), y=_short(context, whole.y))
    if not context.is_grid:
        return Facet(plot.title, chart, letter=letter)
    facet = Facet(slot.dataset, chart, letter=letter)
    return annotated(context, facet, models, plot.annotation) if len(models) <= MOST_NOTES else facet


def _short(context: Context, axis: Axis) -> Axis:
    """With only one of the two names of a ROC axis, and with its scale left to the caption."""
    words, _, other_name = axis.label.partition(", ")[0].partition(" (")
    if other_name and context.words.title("tpr") == "Sensitivity":
        words = other_name[0].upper() + other_name[1:-1]
    return replace(axis, label=words)


def _legend(context: Context, facets: dict[Slot, Facet]) -> dict[Style, str]:
    """The models, with their AUCs if each has only one, and then what each reference line stands for."""
    models = {context.style(model): model.name for slot in facets for model in _models_at(context, slot)}
    labels: dict[Style, list[str]] = {style: [] for style in sorted(models)}
    for facet in facets.values():
        for line in facet.chart.lines if isinstance(facet.chart, Lines) else ():
            if line.label and line.label not in labels.setdefault(line.style, []):
                labels[line.style].append(line.label)
    legend: dict[Style, str] = {}
    for style, texts in labels.items():
        if isinstance(style, int):
            legend[style] = texts[0] if texts and not context.is_grid else models[style]
        else:
            legend[style] = ", or ".join([texts[0], *map(str.lower, texts[1:])])
    return legend


def _panels_of(plot: Plot, facets: dict[Slot, Facet]) -> dict[Slot, Facet]:
    return {slot: facet for slot, facet in facets.items() if slot.plot is plot}


def _letters(facets: dict[Slot, Facet]) -> str:
    """Such as (A–D), or (A, E)."""
    letters = "".join(facet.letter for facet in facets.values())
    if len(letters) > 2 and letters in ascii_uppercase:
        return f"({letters[0]}–{letters[-1]})"
    return f"({', '.join(letters)})"


def _drawn(context: Context, facets: dict[Slot, Facet]) -> list[ModelResult]:
    return [model for slot in facets for model in _models_at(context, slot)]


def _caption(context: Context, plots: Sequence[Plot], facets: dict[Slot, Facet]) -> str:
    models = _drawn(context, facets)
    subject = models[0].name if len(by_model(models)) == 1 else f"the {model_noun().plural}"
    parts = [f"Overview of {subject}{_rows_phrase(context, models)}."]
    for plot in plots:
        panels = _panels_of(plot, facets)
        caption = plot.caption(context, _drawn(context, panels))
        parts += [f"{_letters(panels)} {caption}", _scale_note(context, [facet.chart for facet in panels.values()])]
    return sentences(*parts, runs_note(models).replace("Values", "Curves and values"))


def _rows_phrase(context: Context, models: Sequence[ModelResult]) -> str:
    if context.is_grid:
        return f" on {scope(context, list(by_dataset(models)))}"
    return f" on {context.count(models[0].n)}" if len({model.n for model in models}) == 1 else ""


def _scale_note(context: Context, charts: Sequence[Lines | Distributions]) -> str:
    if any(isinstance(chart, Lines) and chart.x.root for chart in charts):
        return "Both axes have a square-root scale."
    rows = [row for chart in charts if isinstance(chart, Distributions) for row in chart.rows]
    if not any(row.is_logarithmic for row in rows):
        return ""
    if all(row.is_logarithmic for row in rows):
        return "The scale is logarithmic."
    styles = {row.style for row in rows if row.is_logarithmic}
    names = by_model(model for model in context.audit.models if context.style(model) in styles)
    return f"The scale is logarithmic for {joined(list(names))}."


def _alt_text(context: Context, plots: Sequence[Plot], facets: dict[Slot, Facet]) -> str:
    parts = []
    for plot in plots:
        panels = _panels_of(plot, facets)
        results = some(plot.result(context, model) for model in _drawn(context, panels))
        parts.append(f"{_letters(panels)} {plot.title}: {results}.")
    return sentences("Overview.", *parts)
