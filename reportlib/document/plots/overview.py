"""The overview: the main plots as the lettered panels of one figure, which takes the place of their own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from string import ascii_uppercase
from typing import NamedTuple

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.groups.first_screen import groups_overview, overview_columns
from reportlib.document.layout import MOST_PANELS_ACROSS, grouped
from reportlib.document.phrases import capitalised, runs_note, sentences, some
from reportlib.document.picking import by_dataset, by_model
from reportlib.document.plots.calibration import CALIBRATION, RELIABILITY, where_unshaded
from reportlib.document.plots.decision import DECISION
from reportlib.document.plots.distributions import DISTRIBUTIONS, mixes_truths
from reportlib.document.plots.facets import Plot, Results, facet, figures, scale_note
from reportlib.document.plots.roc import EACH_CLASS, MEAN_ROC, ROC
from reportlib.document.typesetting import finished
from reportlib.document.vocabulary import in_a_sentence
from reportlib.figures.charts import Chart, Distributions, Facet, Lines, Overview, Style

# The first of these that has anything to show is drawn.
PLOTS_BY_TASK = ((ROC, CALIBRATION, DECISION, DISTRIBUTIONS), (MEAN_ROC, RELIABILITY, EACH_CLASS))


class Slot(NamedTuple):
    plot: Plot
    dataset: str


def is_in_overview(context: Context, plot: Plot) -> bool:
    """Whether the plot's section is to leave it out."""
    if not context.shows("summary") or overview_columns(context):
        return False
    if plot in (ROC, MEAN_ROC) and context.config.large_roc:
        return False
    return plot in _plots(context, context.drawn(context.audit.models).models)


def separate_figures(context: Context, plot: Plot) -> Iterator[Figure]:
    """A section's own figures of a plot, unless the overview takes their place."""
    if not is_in_overview(context, plot):
        yield from figures(context, plot)


def overview(context: Context) -> Iterator[Figure]:
    """The figure, if there is anything to draw. A fairness audit's is of its groups."""
    if overview_columns(context):
        yield groups_overview(context)
        return
    drawn = context.drawn(context.audit.models)
    plots = _plots(context, drawn.models)
    if plots:
        yield drawn.noted(_figure(context, plots))


def _plots(context: Context, models: Results) -> dict[Plot, Results]:
    """Those that apply and fit, with the results that each draws. Many data sets leave room for only the first."""
    for candidates in PLOTS_BY_TASK:
        wanted = [plot for plot in candidates if plot is not DECISION or context.wants_decision_curves]
        plots = {plot: plot.applies(models) for plot in wanted}
        plots = {plot: drawn for plot, drawn in plots.items() if _fits(plot, drawn)}
        if plots:
            has_room = len(by_dataset(chain(*plots.values()))) <= MOST_PANELS_ACROSS
            return plots if has_room else dict(islice(plots.items(), 1))
    return {}


def _fits(plot: Plot, models: Results) -> bool:
    if plot is DISTRIBUTIONS and mixes_truths(models):
        return False
    return 0 < len(by_model(models)) <= plot.most_models


def _figure(context: Context, plots: Mapping[Plot, Results]) -> Figure:
    drawn = {Slot(plot, name): alike for plot, models in plots.items() for name, alike in by_dataset(models).items()}
    datasets = [name for name in context.audit.datasets or [""] if any(slot.dataset == name for slot in drawn)]
    rows = _arranged(list(plots), datasets)
    letters = ascii_uppercase if len(drawn) > 1 else [""]
    facets = {
        slot: replace(_facet(context, slot, drawn[slot], plots[slot.plot]), letter=letter)
        for slot, letter in zip(filter(drawn.__contains__, chain(*rows)), letters, strict=False)
    }
    models = list(chain(*plots.values()))
    chart = Overview(
        rows=[[facets.get(slot) for slot in row] for row in rows],
        legend=_legend(context, models, facets.values()),
        singles=_single_charts(context, plots),
    )
    panels = {plot: [one for slot, one in facets.items() if slot.plot is plot] for plot in plots}
    caption, alt = _caption_and_alt(context, plots, panels)
    records = tuple(record for plot, of_plot in plots.items() for model in of_plot for record in plot.records(model))
    return Figure("overview", caption, alt, chart, records=records, plots=tuple(plot.key for plot in plots))


def _caption_and_alt(
    context: Context, plots: Mapping[Plot, Results], panels: Mapping[Plot, Sequence[Facet]]
) -> tuple[str, str]:
    models = list(chain(*plots.values()))
    names, scales, alt = [], [], ["Overview."]
    for plot, of_plot in plots.items():
        letters = _letters(panels[plot])
        name, *_ = plot.caption(context, of_plot)
        names.append(f"{letters}{in_a_sentence(name)}")
        if scale := scale_note(context, [one.chart for one in panels[plot]]):
            scales.append(f"{letters}{scale}")
        alt.append(f"{letters}{plot.title}: {some(plot.result(context, model) for model in of_plot)}.")
    subject = f"Overview of {_subject(context, models)}: {'; '.join(names)}."
    caption = sentences(subject, _marks(context, plots, panels), *scales, runs_note(models, "Curves and values"))
    return caption, sentences(*alt)


def _marks(context: Context, plots: Mapping[Plot, Results], panels: Mapping[Plot, Sequence[Facet]]) -> str:
    """One sentence on what the legend does not explain."""
    charts = [one.chart for one in chain(*panels.values()) if isinstance(one.chart, Lines)]
    lines = [line for chart in charts for line in chart.lines]
    has_shading = any(line.band or line.region for line in lines)
    smoothed = [model for model in plots.get(CALIBRATION, ()) if model.smooth_calibration]
    models, marker = context.words.model.plural, "label" if context.is_multilabel else "class"
    if any(one.reported_metrics["ppv"].value is None for model in plots.get(EACH_CLASS, ()) for one in model.classes):
        marker += " that was given at least once"
    has_crosses = any(not model.curve for model in plots.get(ROC, ()))
    has_thresholds = any(model.threshold is not None for model in plots.get(DISTRIBUTIONS, ()))
    meanings = {
        "markers on the ROC axes are operating points": any(model.curve for model in plots.get(ROC, ())),
        f"on other curves they only tell the {models} apart": len(by_model(smoothed)) > 1,
        "under calibration curves are histograms": any(chart.spikes for chart in charts),
        "O/E is observed over expected": any(one.notes for one in panels.get(CALIBRATION, ())),
        f"shading is a pointwise {context.interval}{where_unshaded(lines)}": has_shading,
        f"whiskers are {context.interval}s": has_crosses or any(line.bounds for line in lines),
        "a line across a histogram is the threshold": has_thresholds,
        f"on ROC curves, markers only tell the {models} apart": len(by_model(plots.get(MEAN_ROC, ()))) > 1,
        f"in precision against recall, each marker is a {marker}, named where there is room": EACH_CLASS in plots,
    }
    said = "; ".join(meaning for meaning, applies in meanings.items() if applies)
    return f"{capitalised(said)}." if said else ""


def _single_charts(context: Context, plots: Mapping[Plot, Results]) -> dict[str, Chart]:
    """For a manuscript: the plots whose place the overview takes, by the keys that their figures would have."""
    alone = [plot for plot in plots if plot is not EACH_CLASS and is_in_overview(context, plot)]
    replaced = [one for plot in alone for one in figures(context, plot, plots[plot])]
    return {one.key: one.chart for one in finished(replaced) if isinstance(one, Figure)}


def _arranged(plots: Sequence[Plot], datasets: Sequence[str]) -> list[list[Slot]]:
    """Plots one way and data sets the other. The more numerous run across, which keeps the figure low."""
    if len(datasets) < len(plots):
        return [[Slot(plot, dataset) for plot in plots] for dataset in datasets]
    runs = [datasets[start : start + MOST_PANELS_ACROSS] for start in range(0, len(datasets), MOST_PANELS_ACROSS)]
    return [[Slot(plot, dataset) for dataset in run] for plot in plots for run in runs]


def _facet(context: Context, slot: Slot, models: Results, on_all_datasets: Results) -> Facet:
    """It is titled by its data set or, where that goes without saying, by its plot."""
    dataset = context.dataset_name(slot.dataset)
    whole = slot.plot.chart(context, on_all_datasets) if dataset else None
    panel = facet(context, slot.plot, dataset or slot.plot.title, models, whole)
    if isinstance(panel.chart, Distributions):  # the legend names the models
        return replace(panel, chart=replace(panel.chart, rows=[replace(row, label="") for row in panel.chart.rows]))
    return panel


def _legend(context: Context, models: Results, facets: Iterable[Facet]) -> dict[Style, str]:
    """The models, as their first panel labels them, and then what each reference line stands for."""
    lines = [line for one in facets if isinstance(one.chart, Lines) for line in one.chart.lines if line.label]
    legend: dict[Style, str] = {context.style(model): model.name for model in sorted(models, key=context.style)}
    for style, alike in grouped(lines, lambda line: line.style).items():
        first, *others = dict.fromkeys(line.label for line in alike)
        legend[style] = first if isinstance(style, int) else ", or ".join([first, *map(str.lower, others)])
    return legend


def _letters(facets: Sequence[Facet]) -> str:
    """Such as (A–D), or (A, E), with a space to follow. A lone panel has none."""
    letters = "".join(one.letter for one in facets)
    if len(letters) > 2 and letters in ascii_uppercase:
        return f"({letters[0]}–{letters[-1]}) "
    return f"({', '.join(letters)}) " if letters else ""


def _subject(context: Context, models: Results) -> str:
    subject = models[0].name if len(by_model(models)) == 1 else f"the {context.words.model.plural}"
    on_rows = f" on {context.count(models[0].n)}" if len({model.n for model in models}) == 1 else ""
    return subject + (context.on_datasets(models) or on_rows)
