"""ROC curves and AUC bands on each data set."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Table
from reportlib.document.cells import header
from reportlib.document.classes.roc import MEAN_CURVES, mean_roc_chart, with_class_curves
from reportlib.document.context import Context, by_dataset
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.plots.overview import separate_figures
from reportlib.document.plots.roc import ROC
from reportlib.document.sections.roc import CONVENTION, band_ranges
from reportlib.document.study.grid import Annotation, figures_of, scope, small_multiples
from reportlib.results.model import ModelResult

MOST_COLUMNS = 6  # data sets side by side


def roc(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    yield from separate_figures(context, ROC)
    drawn = context.drawn(with_class_curves(context))
    if drawn.models:
        charts = small_multiples(context, drawn.models, mean_roc_chart, Annotation("auc", "lower right"))
        caption = f"ROC curves on each data set. {MEAN_CURVES}"
        yield from map(drawn.noted, figures_of(context, "mean roc", caption, drawn.models, "auc", charts))
    banded = by_dataset(model for model in context.labelled if model.band)
    for batch in batches(list(banded.values()), MOST_COLUMNS):
        yield scale_table(context, batch)


def scale_table(context: Context, on_each_dataset: Sequence[Sequence[ModelResult]]) -> Table:
    """The AUC bands, with a column for each data set."""
    models = [model for alike in on_each_dataset for model in alike]
    rows = []
    for band, auc_range in band_ranges(context, models).items():
        inside = [
            ", ".join(_name(context, model) for model in alike if model.band == band) for alike in on_each_dataset
        ]
        rows.append([Cell(band, tone="strong" if any(inside) else ""), Cell(auc_range), *map(Cell, inside)])
    head = header(["Band", "AUC range", *(alike[0].dataset or "" for alike in on_each_dataset)])
    note = f"† The {context.level} interval spans more than one band." if any(map(context.band_span, models)) else ""
    caption = (
        f"The AUC scale, with each {model_noun()} in its band on {scope(context, list(by_dataset(models)))}. "
        f"{CONVENTION}"
    )
    return Table("auc scale", caption, [head], rows, note=note)


def _name(context: Context, model: ModelResult) -> str:
    return f"{model.name}†" if context.band_span(model) else model.name
