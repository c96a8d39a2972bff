"""Can the probabilities be trusted, and does acting on them help?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.context import Context, batches, estimate_cell, group_row, heads, some
from reportlib.document.sections.measures import MOST_COLUMNS, metric_table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import amount, number
from reportlib.results.model import ModelResult

MOST_PLOTTED = 4  # more models' intervals would hide each other


def calibration(context: Context) -> Iterator[Block]:
    models = [model for model in context.binary if model.calibration]
    if models:
        yield paragraph(
            f"A model is calibrated if, of the {context.units} that it gives 20%, about 20% are positive. Its "
            "intercept is then 0, its slope 1 and observed over expected 1. Net benefit counts the true positives "
            f"per {context.unit}, less the false ones, weighted by the odds of the risk at which one would act."
        )
        yield from (_plot(context, batch) for batch in batches(models, MOST_PLOTTED))
        if both_classes := [model for model in models if model.curve]:
            yield _decision_curve(context, both_classes)
    if any("brier" in model.metrics for model in context.several):
        yield paragraph(
            "The Brier score and log loss judge the probabilities of all classes together, and lower is better. "
            "Both reward probabilities that are calibrated and that separate the classes."
        )
    for kind in (context.binary, context.several):
        for batch in batches([model for model in kind if "brier" in model.metrics], MOST_COLUMNS):
            yield metric_table(context, batch, ["probability"], "calibration", "Probability measures")
    if models:
        yield _bins(context, models)


def _plot(context: Context, models: Sequence[ModelResult]) -> Figure:
    lines, reach = [], 0.0
    for model in models:
        observed = [own.observed for own in model.calibration]
        predicted = [own.predicted for own in model.calibration]
        lows, highs = [own.low or 0 for own in observed], [own.high or 0 for own in observed]
        lines.append(
            Line(
                model.name, context.style(model), predicted, [own.value or 0 for own in observed], bounds=(lows, highs)
            )
        )
        reach = max(reach, *predicted, *highs)
    rare = min(model.metrics["prevalence"].value or 0 for model in models) < 0.05
    top = next(limit for limit in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, reach) if limit >= reach)
    x, y = (
        Axis(label + ", square-root scale" * rare, 0, top, rare) for label in ("Mean probability", "Share positive")
    )
    caption = f"Calibration: the share that is positive in each bin of probabilities, with {context.level} intervals."
    slopes = some(f"{model.name} has slope {number(model.metrics['calibration_slope'].value)}" for model in models)
    return Figure(
        "calibration",
        caption,
        f"Calibration plot: {slopes}.",
        Lines(x, y, [*lines, Line("Perfect calibration", "dotted", [0, top], [0, top])]),
    )


def _decision_curve(context: Context, models: Sequence[ModelResult]) -> Figure:
    # At a risk of 0 everyone is treated, so every curve starts from the prevalence.
    thresholds = [0, *(own.threshold for own in models[0].net_benefit)]
    lines, alls = [], {}
    for model in models:
        start = model.metrics["prevalence"].value or 0
        lines.append(
            Line(model.name, context.style(model), thresholds, [start, *(own.model for own in model.net_benefit)])
        )
        alls[f"{start:.2g}"] = [start, *(own.treat_all for own in model.net_benefit)]
    lines += [Line("" if index else "Treat all", "grey", thresholds, own) for index, own in enumerate(alls.values())]
    top = 1.05 * max(line.y[0] for line in lines)
    useful = [own.threshold for model in models for own in model.net_benefit if own.model > 0.03 * top]
    reach = next(limit for limit in (0.1, 0.2, 0.5, 1) if limit >= max(useful, default=0))
    lines.append(Line("Treat none", "dotted", [0, 1], [0, 0]))
    chart = Lines(Axis("Risk at which one would act", 0, reach), Axis("Net benefit", -0.15 * top, top), lines)
    caption = "Decision curves. A model helps at the risks where it lies above both treating all and treating none."
    return Figure("decision curve", caption, f"Decision curves: {some(map(_useful_range, models))}.", chart)


def _useful_range(model: ModelResult) -> str:
    runs = groupby(model.net_benefit, lambda own: own.model > max(own.treat_all, 0) + 1e-12)
    longest = max((list(run) for helps, run in runs if helps), key=len, default=None)
    if not longest:
        return f"{model.name} never beats treating all or none"
    return f"{model.name} beats treating all or none from {longest[0].threshold:g} to {longest[-1].threshold:g}"


def _bins(context: Context, models: Sequence[ModelResult]) -> Table:
    rows = []
    for model in models:
        if len(models) > 1:
            rows.append(group_row(model.name, 5, context.style(model)))
        for place, own in enumerate(model.calibration, 1):
            fraction = Cell(
                f"{amount(own.observed.numerator or 0)}/{amount(own.observed.denominator or 0)}", align="right"
            )
            observed = estimate_cell(own.observed)
            cells = Cell(number(own.predicted), align="right"), fraction, Cell(observed.text, align="right")
            rows.append([Cell(str(place)), *cells, Cell(observed.notes[0], align="right")])
    head = heads("Bin", "Mean probability", "Positives", "Share positive", f"{context.level} interval")
    return Table("calibration bins", "The counts behind the calibration plot.", head, rows, folded=True)
