"""Can the probabilities be trusted, and does acting on them help?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlib.audit.scores import DECISION_THRESHOLDS
from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, paragraph
from reportlib.document.cells import DASH, group_row, header, numeric
from reportlib.document.classes import reliability
from reportlib.document.context import Context, by_task
from reportlib.document.layout import batches, share_axis
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.sections.measures import MOST_COLUMNS, metric_table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import amount, interval, number, point
from reportlib.results.model import ModelResult, NetBenefit

MOST_PLOTTED = 4  # more models' intervals would hide each other
# An axis ends at the first of these round numbers that holds what there is to see.
PROBABILITY_LIMITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
RISK_LIMITS = (0.1, 0.2, 0.5, 1)
HEADROOM = 1.05  # keeps the highest net benefit off the frame
# As shares of the net benefit axis's top:
DEPTH_BELOW_ZERO = 0.15  # enough to see a curve cross into harm
VISIBLE_BENEFIT = 0.03  # a lower curve looks like treating none
ROUNDING_ERROR = 1e-12  # a model that treats everyone must not beat treating all


def calibration(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = [model for model in context.binary if model.calibration]
    if models:
        yield introduction(context)
    for batch in batches(models, MOST_PLOTTED):
        yield calibration_figure(context, batch)
    with_both_classes = [model for model in models if model.curve]
    if with_both_classes:
        yield decision_figure(context, with_both_classes)
    yield from reliability.introduction(context)
    with_bins = [model for model in context.several if model.reliability]
    yield from reliability.reliability_figures(context, with_bins)
    for alike in by_task(filter(has_probabilities, context.labelled)):
        for batch in batches(alike, MOST_COLUMNS):
            yield metric_table(context, batch, ["probability"], "calibration", "Probability measures")
    if models:
        yield bins_table(context, models)
    if with_bins:
        yield reliability.reliability_table(context, with_bins)


def has_probabilities(model: ModelResult) -> bool:
    """Whether it gives a probability for every class, or at least for its first choice."""
    return "brier" in model.metrics or "ece" in model.metrics


def introduction(context: Context) -> Paragraph:
    """What calibration and net benefit are."""
    return paragraph(
        f"A model is calibrated if, of the {context.units} that it gives 20%, about 20% are positive. Its "
        "intercept is then 0, its slope 1 and observed over expected 1. Net benefit counts the true positives "
        f"per {context.unit}, less the false ones, weighted by the odds of the risk at which one would act."
    )


def calibration_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """Each model's share of positives against its mean probability, bin by bin."""
    lines, reach = [], 0.0
    for model in models:
        predicted = [bin_.predicted for bin_ in model.calibration]
        observed = [bin_.observed.value or 0 for bin_ in model.calibration]
        lows = [bin_.observed.low or 0 for bin_ in model.calibration]
        highs = [bin_.observed.high or 0 for bin_ in model.calibration]
        lines.append(Line(model.name, context.style(model), predicted, observed, bounds=(lows, highs)))
        reach = max(reach, *predicted, *highs)
    top = _first_limit(PROBABILITY_LIMITS, reach)
    lines.append(Line("Perfect calibration", "dotted", [0, top], [0, top]))
    prevalence = min(model.metrics["prevalence"].value or 0 for model in models)
    return Lines(share_axis("Mean probability", prevalence, top), share_axis("Share positive", prevalence, top), lines)


def calibration_figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    """The calibration chart, with its caption."""
    caption = f"Calibration: the share that is positive in each bin of probabilities, with {context.level} intervals."
    caption = sentences(caption, runs_note(models))
    slopes = some(f"{model.name} has slope {number(model.metrics['calibration_slope'].value)}" for model in models)
    return Figure("calibration", caption, f"Calibration plot: {slopes}.", calibration_chart(context, models))


def decision_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """Each model's net benefit against the risk at which one would act, beside treating all and none."""
    # At a risk of 0 everyone is treated, so every curve starts from the prevalence.
    lines = []
    treat_all = {}  # one curve for each prevalence that the eye can tell apart
    for model in models:
        prevalence = model.metrics["prevalence"].value or 0
        risks = [0, *(step.threshold for step in model.net_benefit)]
        benefits = [prevalence, *(step.model for step in model.net_benefit)]
        lines.append(Line(model.name, context.style(model), risks, benefits))
        treat_all[f"{prevalence:.2g}"] = risks, [prevalence, *(step.treat_all for step in model.net_benefit)]
    for index, (risks, benefits) in enumerate(treat_all.values()):
        lines.append(Line("Treat all" if index == 0 else "", "grey", risks, benefits))
    top = HEADROOM * max(line.y[0] for line in lines)
    lines.append(Line("Treat none", "dotted", [0, 1], [0, 0]))

    useful = [step.threshold for model in models for step in model.net_benefit if step.model > VISIBLE_BENEFIT * top]
    risk_axis = Axis("Risk at which one would act", 0, _first_limit(RISK_LIMITS, max(useful, default=0)))
    return Lines(risk_axis, Axis("Net benefit", -DEPTH_BELOW_ZERO * top, top), lines)


def decision_figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    """The decision chart, with its caption."""
    caption = "Decision curves. A model helps at the risks where it lies above both treating all and treating none."
    alt = f"Decision curves: {some(map(useful_range, models))}."
    return Figure("decision curve", caption, alt, decision_chart(context, models))


def _first_limit(limits: Sequence[float], reach: float) -> float:
    return next((limit for limit in limits if limit >= reach), reach)


def _helps(step: NetBenefit) -> bool:
    return step.model > max(step.treat_all, 0) + ROUNDING_ERROR


def useful_range(model: ModelResult) -> str:
    """The longest stretch of risks at which the model helps, for alt text."""
    helpful_runs = [list(run) for helps, run in groupby(model.net_benefit, _helps) if helps]
    if not helpful_runs:
        where = " at the risks shown" if len(model.net_benefit) < len(DECISION_THRESHOLDS) else ""
        return f"{model.key} never beats treating all or none{where}"
    longest = max(helpful_runs, key=len)
    return f"{model.key} beats treating all or none from {longest[0].threshold:g} to {longest[-1].threshold:g}"


def bin_rows(model: ModelResult) -> Iterator[Row]:
    """A row for each point of the model's calibration curve."""
    for place, bin_ in enumerate(model.calibration, 1):
        observed = bin_.observed
        fraction = DASH  # of runs whose bins differ in size
        if observed.numerator is not None and observed.denominator is not None:
            fraction = f"{amount(observed.numerator)}/{amount(observed.denominator)}"
        texts = number(bin_.predicted), fraction, point(observed), interval(observed)
        yield [Cell(str(place)), *map(numeric, texts)]


def bins_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The counts behind the calibration chart."""
    head = header(["Bin"], ["Mean probability", "Positives", "Share positive", f"{context.level} interval"])
    rows = []
    for model in models:
        if len(models) > 1:
            rows.append(group_row(model.name, len(head), context.style(model)))
        rows += bin_rows(model)
    return Table("calibration bins", "The counts behind the calibration plot.", [head], rows, folded=True)
