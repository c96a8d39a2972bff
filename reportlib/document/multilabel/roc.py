"""A small ROC plot for each label, and the AUC scale."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Figure, paragraph
from reportlib.document.context import Context, by_dataset
from reportlib.document.multilabel.parts import labels_named, shown_labels
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences, some
from reportlib.document.roc_curves import CHANCE, roc_rates
from reportlib.document.sections.roc import scale_table
from reportlib.document.study.grid import MOST_NOTES
from reportlib.figures.charts import Axis, Facet, Line, Lines, Note, Panels
from reportlib.notation import number
from reportlib.results.model import ModelResult

MOST_FACETS = 16  # four rows of four fill a page


def roc(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    scored = [model for model in context.labelled if model.has_auc]
    if not scored:
        return
    if context.explains:
        yield paragraph(
            "A curve shows what each threshold would find against what it would wrongly flag. The area under it, the "
            f"AUC, is the chance that a random {context.unit} with the label outranks a random one without it."
        )
    drawn = context.drawn(scored)
    for models in by_dataset(drawn.models).values():
        yield from map(drawn.noted, _figure(context, models))
    if context.audit.bands:
        yield scale_table(context, scored)


def _figure(context: Context, models: Sequence[ModelResult]) -> Iterator[Figure]:
    names, remark = shown_labels(models, MOST_FACETS)
    facets = [facet for facet in (_facet(context, models, name) for name in names) if facet]
    if not facets:
        return
    place = context.on_dataset(models[0])
    caption = sentences(
        f"ROC curves of each label{place}. A marker shows the operating point.",
        f"The curve of {model_noun().indefinite} with several runs is their mean."
        if any(model.runs for model in models)
        else "",
        remark,
        "A label needs both positives and negatives to have a curve." if len(facets) < len(names) else "",
    )
    means = some(
        f"{model.name}, mean AUC {number(model.metrics['auc'].value, context.edges('auc'))}" for model in models
    )
    yield Figure("roc", caption, f"ROC curves of {len(facets)} labels{place}: {means}.", Panels(facets))


def _facet(context: Context, models: Sequence[ModelResult], name: str) -> Facet | None:
    lines, notes = [], []
    for model in models:
        (label,) = labels_named(model, [name])
        if label.curve:
            point = label.metrics["fpr"].value or 0, label.metrics["tpr"].value or 0
            style = context.style(model)
            lines.append(Line(model.name, style, *roc_rates(label.curve), point))
            notes.append(Note(f"AUC {number(label.metrics['auc'].value, context.edges('auc'))}", style))
    if not lines:
        return None
    chart = Lines(Axis("False positive rate"), Axis("True positive rate"), [*lines, CHANCE])
    return Facet(name, chart, notes if len(notes) <= MOST_NOTES else ())
