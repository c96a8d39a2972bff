"""How good are the answers that a model does give, and would it gain by giving fewer?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import floor

from reportlib.document.blocks import Block, Figure, paragraph
from reportlib.document.classes.reliability import reliability_figures
from reportlib.document.context import Context, by_dataset, by_task
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, runs_note, sentences, some
from reportlib.document.sections.measures import MOST_COLUMNS, metric_table
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import number, point
from reportlib.results.model import ModelResult

MOST_PLOTTED = 4  # more models' bands would hide each other


def coverage(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    with_curves = [model for model in context.labelled if model.coverage_curve]
    if with_curves:
        yield paragraph(
            f"Coverage is the share answered. {capitalised(model_noun().indefinite)} can give some of it up, by "
            "withholding its least confident answers. If its confidence means something, the answers that remain are "
            "more often right."
        )
    drawn = context.drawn(with_curves)
    for alike in by_dataset(drawn.models).values():
        for batch in batches(alike, MOST_PLOTTED):
            yield drawn.noted(coverage_figure(context, batch))
    yield from _on_answered_rows(context)


def _on_answered_rows(context: Context) -> Iterator[Block]:
    models = [model for model in context.labelled if model.answered and model.answered.metrics]
    if not any(model.abstains for model in models):
        return
    caveat = (
        f"These describe the answers that were given, and not how {model_noun().indefinite} does on everything that "
        "it is asked."
    )
    if context.words.for_a_journal:
        caveat = "Leaving out indeterminate results can overstate performance."
    title = f"Measures on the {context.answered_units} alone"
    for alike in by_task(map(_answered_alone, models)):
        for batch in batches(alike, MOST_COLUMNS):
            table = metric_table(context, batch, ("matrix", "ranking", "probability"), "answered", title)
            if len(batch) == 1:
                table = replace(table, caption=f"{title}, for {context.label(batch[0])}.")
            yield replace(table, note=sentences(caveat, runs_note(batch), table.note), folded=context.is_grid)
    # The section on calibration has the models whose confidence is known on every row.
    for dataset, alike in by_dataset(model for model in models if not model.reliability).items():
        with_bins = [model for model in map(_answered_alone, alike) if model.reliability]
        place = f" of {dataset}" if context.is_grid else ""
        for figure in reliability_figures(context, with_bins):
            yield replace(figure, caption=f"{figure.caption} Only the answered {context.units}{place} count.")


def _answered_alone(model: ModelResult) -> ModelResult:
    answered = model.answered
    assert answered
    return replace(
        model, n=floor(answered.n), metrics=answered.metrics, cross_validated=None, reliability=answered.reliability
    )


def coverage_chart(context: Context, models: Sequence[ModelResult]) -> Lines:
    """Each model's accuracy against its coverage, with a mark where all its answers are kept."""
    lines, lowest = [], 1.0
    for model in models:
        shares = [step.coverage for step in model.coverage_curve]
        accuracies = [step.accuracy.value or 0 for step in model.coverage_curve]
        lows = [step.accuracy.low or 0 for step in model.coverage_curve]
        highs = [step.accuracy.high or 0 for step in model.coverage_curve]
        end = shares[-1], accuracies[-1]
        lines.append(Line(model.name, context.style(model), shares, accuracies, point=end, band=(lows, highs)))
        lowest = min(lowest, *lows)
    return Lines(Axis("Coverage"), Axis("Accuracy of the answers kept", min(floor(lowest * 10) / 10, 0.9)), lines)


def coverage_figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    """The chart of one data set, with its caption."""
    place = context.on_dataset(models[0])
    caption = (
        f"Accuracy against coverage{place}, keeping the most confident answers first, with pointwise {context.level} "
        "intervals. The mark is where every answer is kept."
    )
    alt = f"Accuracy against coverage: {some(map(_ends, models))}."
    return Figure("coverage", sentences(caption, runs_note(models)), alt, coverage_chart(context, models))


def _ends(model: ModelResult) -> str:
    first, last = model.coverage_curve[0], model.coverage_curve[-1]
    return (
        f"{model.name} goes from {point(first.accuracy)} at a coverage of {number(first.coverage)} to "
        f"{point(last.accuracy)} at {number(last.coverage)}"
    )
