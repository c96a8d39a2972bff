"""Calibration and net benefit on each data set."""

from collections.abc import Iterator

from reportlib.document.blocks import Block
from reportlib.document.classes import reliability
from reportlib.document.context import Context, by_model, by_task
from reportlib.document.layout import batches
from reportlib.document.sections.calibration import (
    MOST_PLOTTED,
    calibration_chart,
    decision_chart,
    has_probabilities,
    introduction,
    useful_range,
)
from reportlib.document.study.grid import Annotation, figures_of, measure_tables, small_multiples
from reportlib.document.study.summary import main_columns
from reportlib.figures.charts import Line
from reportlib.metrics import METRICS

DIAGONAL = Line("Perfect calibration", "dotted", [0, 1], [0, 1])  # across the shared axes, not one panel's own range


def calibration(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = [model for model in context.binary if model.calibration]
    if models:
        yield introduction(context)
    for names in batches(list(by_model(models)), MOST_PLOTTED):
        drawn = [model for model in models if model.name in names]
        annotation = Annotation("observed_expected", "upper left")
        charts = small_multiples(context, drawn, calibration_chart, annotation, {"dotted": DIAGONAL})
        caption = (
            f"Calibration. Points are bins of probabilities, with {context.level} intervals; O/E is "
            "observed over expected."
        )
        yield from figures_of(context, "calibration", caption, drawn, "observed_expected", charts)
    with_curves = [model for model in models if model.curve]
    if with_curves:
        caption = "Decision curves. A model helps where it lies above both treating all and treating none."
        charts = small_multiples(context, with_curves, decision_chart)
        yield from figures_of(context, "decision curve", caption, with_curves, useful_range, charts)
    yield from _reliability(context)
    for alike in by_task(filter(has_probabilities, context.labelled)):
        shown = main_columns(alike) if context.shows("summary") else {}
        keys = [key for key, metric in METRICS.items() if metric.family == "probability" and key not in shown]
        yield from measure_tables(context, alike, keys, "probability measures")


def _reliability(context: Context) -> Iterator[Block]:
    yield from reliability.introduction(context)
    models = [model for model in context.several if model.reliability]
    for names in batches(list(by_model(models)), MOST_PLOTTED):
        drawn = [model for model in models if model.name in names]
        charts = small_multiples(context, drawn, reliability.reliability_chart, Annotation("ece", "upper left"))
        caption = reliability.reliability_caption(context, drawn)
        yield from figures_of(context, "reliability", caption, drawn, "ece", charts)
