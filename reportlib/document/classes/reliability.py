"""Is a model of several classes right as often as its confidence says?"""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Cell, Figure, Paragraph, Table, paragraph
from reportlib.document.cells import (
    count_cell,
    estimate_cell,
    header,
    model_title,
    probability_cell,
    value_and_interval,
)
from reportlib.document.context import Context
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, runs_note, sentences, some
from reportlib.figures.charts import Axis, Facet, Line, Lines, Note, Panels
from reportlib.notation import interval, number
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate

MOST_OVERLAID = 2  # models; with fifteen bins each, more would hide each other's intervals
MOST_PANELS = 12  # three rows of four


def introduction(context: Context) -> Iterator[Paragraph]:
    """What the measures of several classes' probabilities say."""
    parts = []
    if any("ece" in model.metrics for model in context.several):
        parts.append(
            f"{capitalised(model_noun().indefinite)}’s confidence is the probability that it gives its first choice. "
            f"It is calibrated if, of the {context.units} where that is 80%, it gets about 80% right. The expected "
            "calibration error (ECE) is the mean gap between the two; chance alone keeps it above zero."
        )
    if any("brier" in model.metrics for model in context.several):
        parts.append("The Brier score and log loss judge the probabilities of all classes together. Lower is better.")
    if parts and context.explains:
        yield paragraph(sentences(*parts))


def reliability_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """Each model's share of right answers against its mean confidence, bin by bin."""
    lines = []
    for model in models:
        confidence = [one.predicted for one in model.reliability]
        right = [one.observed for one in model.reliability]
        bounds = [share.low or 0 for share in right], [share.high or 0 for share in right]
        shares = [share.value or 0 for share in right]
        lines.append(Line(model.name, context.style(model), confidence, shares, bounds=bounds))
    diagonal = Line("Perfect calibration", "dotted", [0, 1], [0, 1])
    return Lines(Axis("Mean confidence"), Axis("Proportion correct"), [*lines, diagonal])


def reliability_caption(context: Context, models: Sequence[ModelResult]) -> str:
    """What the points are, and which are left out."""
    caption = (
        f"Reliability of the confidence. Points are bins of it, with {context.level} intervals; below the diagonal, "
        f"{model_noun().indefinite} is overconfident."
    )
    if any(sum(one.n for one in model.reliability) < model.n for model in models):
        caption += f" A bin of under {context.least_size} is not shown."
    return caption


def reliability_figures(context: Context, models: Sequence[ModelResult]) -> Iterator[Figure]:
    """One plot for a model or two, and else a panel for each."""
    for batch in batches(models, MOST_PANELS):
        chart: Lines | Panels = reliability_chart(context, batch)
        if len(batch) > MOST_OVERLAID:
            chart = Panels([_facet(context, model) for model in batch])
        alt = f"Reliability plot: {some(f'{model.name} has {_ece(model)}' for model in batch)}."
        yield Figure("reliability", sentences(reliability_caption(context, batch), runs_note(batch)), alt, chart)


def _facet(context: Context, model: ModelResult) -> Facet:
    chart = reliability_chart(context, [model])
    curve, diagonal = chart.lines
    unlabelled = Line("", curve.style, curve.x, curve.y, bounds=curve.bounds)  # the panel's title names it
    return Facet(model.name, Lines(chart.x, chart.y, [unlabelled, diagonal]), [Note(_ece(model))])


def _ece(model: ModelResult) -> str:
    return f"ECE {number(model.metrics['ece'].value)}"


def reliability_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The numbers behind the plot."""
    head = header(["Confidence"], ["n", "Mean confidence", "Share right", f"{context.level} interval"])
    rows = []
    for model in models:
        rows += model_title(context, model, len(head))
        for one in model.reliability:
            numbers = probability_cell(one.predicted), *value_and_interval(estimate_cell(one.observed))
            edges = interval(Estimate(one.up_to, one.above, one.up_to))
            rows.append([Cell(edges), count_cell(one.n), *numbers])
    caption = "The bins of the reliability plot."
    return Table("reliability bins", caption, [head], rows, note=runs_note(models), folded=True)
