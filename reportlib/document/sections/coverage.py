"""How good are the answers that a model does give, and would it gain by giving fewer?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import floor

import numpy as np

from reportlib.document.blocks import Block
from reportlib.document.context import Context
from reportlib.document.layout import MOST_OVERLAID
from reportlib.document.picking import answered_metrics, by_task
from reportlib.document.plots.calibration import reliability_figures
from reportlib.document.plots.facets import Plot, Results, figures
from reportlib.document.tables import measure_tables
from reportlib.document.vocabulary import in_a_sentence
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import number, point
from reportlib.results.model import ModelResult
from reportlib.results.records import Role, in_role, record_of


def coverage(context: Context) -> Iterator[Block]:
    yield from figures(context, COVERAGE)
    models = [model for model in context.labelled if answered_metrics(model)]
    if any(model.abstains for model in models):
        yield from _on_answered_rows(context, models)


def _on_answered_rows(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    alone = list(map(_answered_alone, models))
    title = f"Measures on the {context.answered_units} alone"
    caveat = f"Leaving out {in_a_sentence(context.unanswered_units)} can overstate performance."
    for alike in by_task(alone):
        keys = context.measures_in(("matrix", "ranking", "probability"), alike)
        records = [record for model in alike for record in in_role(model, Role.ANSWERED, model.metrics, keys)]
        yield from measure_tables(context, "answered", title, records, [caveat])
    # The section on calibration has the models whose confidence is known on every row.
    partly_known = [one for one, model in zip(alone, models, strict=True) if not model.reliability]
    for drawn in reliability_figures(context, partly_known):
        yield replace(drawn, caption=f"{drawn.caption} Only the {context.answered_units} count.")


def _answered_alone(model: ModelResult) -> ModelResult:
    answered = model.answered
    assert answered
    return replace(
        model, n=floor(answered.n), metrics=answered.metrics, cross_validated=None, reliability=answered.reliability
    )


def _chart(context: Context, models: Results) -> Lines:
    """Each model's accuracy against its coverage, with a mark where all its answers are kept."""
    lines, lowest = [], 1.0
    for model in models:
        steps = [(one.coverage, one.accuracy.value, *one.accuracy.bounds) for one in model.coverage_curve]
        shares, accuracies, lows, highs = np.array(steps, float).T
        end = shares[-1], accuracies[-1]
        lines.append(Line(model.name, context.style(model), shares, accuracies, point=end, band=(lows, highs)))
        lowest = min(lowest, *lows)
    return Lines(Axis("Coverage"), Axis("Accuracy of the answers kept", min(floor(lowest * 10) / 10, 0.9)), lines)


def _caption(context: Context, models: Results) -> list[str]:
    return [
        "Accuracy against coverage",
        "Coverage is the share answered, with the most confident answers kept first.",
        f"Bands are pointwise {context.interval}s, and the mark is where every answer is kept.",
    ]


def _ends(context: Context, model: ModelResult) -> str:
    first, last = model.coverage_curve[0], model.coverage_curve[-1]
    return (
        f"{context.label(model)} goes from {point(first.accuracy)} at a coverage of {number(first.coverage)} to "
        f"{point(last.accuracy)} at {number(last.coverage)}"
    )


COVERAGE = Plot(
    "coverage",
    "Coverage",
    applies=lambda models: [model for model in models if model.labelled and model.coverage_curve],
    chart=_chart,
    caption=_caption,
    result=_ends,
    records=lambda model: [record_of(model, "accuracy", one.accuracy, at=one.coverage) for one in model.coverage_curve],
    most_models=MOST_OVERLAID,
)
