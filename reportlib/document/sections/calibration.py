"""Can the probabilities be trusted, and does acting on them help?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Paragraph, Row, Table, paragraph
from reportlib.document.calibration_errors import errors_note
from reportlib.document.cells import (
    DASH,
    estimate_cell,
    group_row,
    header,
    numeric,
    probability_cell,
    value_and_interval,
)
from reportlib.document.classes import reliability
from reportlib.document.context import Context, by_task
from reportlib.document.layout import batches
from reportlib.document.net_benefit import net_benefit_tables
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, sentences
from reportlib.document.plots.calibration import CALIBRATION
from reportlib.document.plots.classes import RELIABILITY
from reportlib.document.plots.decision import DECISION, restated_figures
from reportlib.document.plots.overview import separate_figures
from reportlib.document.sections.measures import MOST_COLUMNS, metric_table
from reportlib.notation import amount, printing_with
from reportlib.results.model import ModelResult


def calibration(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    yield from calibration_figures(context)
    for alike in by_task(filter(has_probabilities, context.labelled)):
        for batch in batches(alike, MOST_COLUMNS):
            with printing_with(context.fine_digits):
                table = metric_table(context, batch, ["probability"], "calibration", "Probability measures")
            caveat = errors_note(batch, context.measures_in(["probability"], batch), with_meanings=not context.explains)
            yield replace(table, note=sentences(caveat, table.note))
    yield from net_benefit_tables(context)
    drawn = context.drawn([model for model in context.binary if model.calibration])
    if drawn.models:
        note = f"{drawn.remark} The counts of the others are in report.json." if drawn.remark else ""
        yield replace(bins_table(context, drawn.models), note=note)
    with_bins = [model for model in context.several if model.reliability]
    if with_bins:
        yield reliability.reliability_table(context, with_bins)


def calibration_figures(context: Context) -> Iterator[Block]:
    """The plots that the overview does not hold, each kind after what it shows."""
    if context.explains and any(model.calibration for model in context.binary):
        yield _introduction(context)
    yield from separate_figures(context, CALIBRATION)
    yield from separate_figures(context, DECISION)
    yield from restated_figures(context)
    yield from reliability.introduction(context)
    yield from separate_figures(context, RELIABILITY)


def has_probabilities(model: ModelResult) -> bool:
    """Whether it gives a probability for every class, or at least for its first choice."""
    return "brier" in model.metrics or "ece" in model.metrics


def _introduction(context: Context) -> Paragraph:
    """What calibration and net benefit are."""
    return paragraph(
        f"{capitalised(model_noun().indefinite)} is calibrated if, of the {context.units} that it gives 20%, about "
        "20% are positive. Its intercept is then 0, its slope 1 and observed over expected 1. Net benefit counts the "
        f"true positives per {context.unit}, less the false ones, weighted by the odds of the risk at which one would "
        "act."
    )


def bin_rows(model: ModelResult) -> Iterator[Row]:
    """A row for each bin of the model's probabilities."""
    for place, bin_ in enumerate(model.calibration, 1):
        observed = bin_.observed
        fraction = DASH  # of runs whose bins differ in size
        if observed.numerator is not None and observed.denominator is not None:
            fraction = f"{amount(observed.numerator)}/{amount(observed.denominator)}"
        share = value_and_interval(estimate_cell(observed))
        yield [Cell(str(place)), probability_cell(bin_.predicted), numeric(fraction), *share]


def bins_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The counts behind the calibration chart."""
    head = header(["Bin"], ["Mean probability", "Positives", "Observed proportion", f"{context.level} interval"])
    rows = []
    for model in models:
        if len(models) > 1:
            rows.append(group_row(model.name, len(head), context.style(model)))
        rows += bin_rows(model)
    return Table("calibration bins", "The counts behind the calibration plot.", [head], rows, folded=True)
