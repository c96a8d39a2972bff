"""What other thresholds would give, on each data set."""

from collections.abc import Iterator

from reportlib.document.blocks import Block
from reportlib.document.context import Context
from reportlib.document.nouns import model_noun
from reportlib.document.operating_points import operating_points_tables
from reportlib.document.sections.thresholds import cost_paragraph, precision_recall_chart
from reportlib.document.study.grid import Annotation, figures_of, small_multiples


def thresholds(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    models = context.with_curves
    if not models:
        return
    for model in models:
        if model.threshold_rule.costs:
            yield cost_paragraph(context, model)
    if context.wants("average_precision"):
        annotation = Annotation("average_precision", "upper right")
        drawn = context.drawn(models)
        charts = small_multiples(context, drawn.models, precision_recall_chart, annotation, {"dotted": "Prevalence"})
        caption = (
            f"Precision against recall. A marker shows {model_noun().indefinite}’s operating point; AP is average "
            "precision."
        )
        figures = figures_of(context, "precision recall", caption, drawn.models, "average_precision", charts)
        yield from map(drawn.noted, figures)
    yield from operating_points_tables(context, models)
