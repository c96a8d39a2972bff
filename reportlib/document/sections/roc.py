"""ROC curves, and the AUC scale with each model in its row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Paragraph, Row, Table, paragraph
from reportlib.document.cells import header, metric_cell, name_cell, value_and_interval
from reportlib.document.classes.roc import class_roc_figures
from reportlib.document.context import Context, is_binary
from reportlib.document.nouns import model_noun
from reportlib.document.plots.classes import MEAN_ROC
from reportlib.document.plots.overview import separate_figures
from reportlib.document.plots.roc import ROC
from reportlib.notation import exact, joined
from reportlib.results.model import ModelResult

CONVENTION = "The scale is one convention among several."


def roc(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    with_auc = [model for model in context.audit.models if model.has_auc]
    if not with_auc:
        return
    if context.explains:
        yield _introduction(context, with_auc)
    yield from separate_figures(context, ROC)
    yield from class_roc_figures(context)
    yield from separate_figures(context, MEAN_ROC)
    if context.audit.bands:
        yield scale_table(context, with_auc)


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    text = (
        "The curve shows what each threshold would find against what it would wrongly flag. The area under "
        f"it, the AUC, is the chance that a random positive {context.unit} outranks a random negative one."
    )
    if any(not is_binary(model) for model in models):
        text += (
            " With several classes, each is set against the rest, so the AUC can be high while many calls are wrong."
        )
    unsettled = [model for model in models if context.band_span(model)]
    if not unsettled:
        return paragraph(text)
    if len(models) == 1:
        subject = "The interval"
    elif len(unsettled) == len(models):
        subject = f"For every {model_noun()} the interval"
    else:
        subject = f"For {len(unsettled)} of {len(models)} {model_noun().plural} the interval"
    return paragraph(f"{text} {subject} spans more than one band, so these data do not settle the band.")


def scale_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The AUC bands, with each model in its own."""
    rows: list[Row] = []
    for band, auc_range in band_ranges(context, models).items():
        rows += _band_rows(context, band, auc_range, [model for model in models if model.band == band])
    averaged = [model.name for model in models if not is_binary(model)]
    note = f"For {joined(averaged)} this is the unweighted mean over the classes." if averaged else ""
    if len(averaged) == len(models):
        note = f"The AUC is the unweighted mean over the {'labels' if context.is_multilabel else 'classes'}."
    head = header(["Band", "AUC range", model_noun().title], ["AUC", f"{context.level} interval"])
    return Table(
        "auc scale", f"The AUC scale, with each {model_noun()} in its band. {CONVENTION}", [head], rows, note=note
    )


def band_ranges(context: Context, models: Sequence[ModelResult]) -> dict[str, str]:
    """The AUCs in each band. The lowest of the default bands appears only if a model is in it."""
    bands = context.audit.bands
    names = list(bands)
    shown = {*(context.config.bands or names[1:]), *(model.band for model in models)}
    upper_ends = [*(f"<{_bound(bands[name])}" for name in names[1:]), "1"]
    return {
        name: f"{_bound(bands[name])} to {end}" for name, end in zip(names, upper_ends, strict=True) if name in shown
    }


def _band_rows(context: Context, band: str, auc_range: str, models: Sequence[ModelResult]) -> Iterator[Row]:
    if not models:
        yield [Cell(band), Cell(auc_range), Cell(), Cell(), Cell()]
    for index, model in enumerate(models):
        labels = [Cell(band, tone="strong"), Cell(auc_range)] if index == 0 else [Cell(), Cell()]
        auc, bounds = value_and_interval(metric_cell(context, model, "auc"))
        span = context.band_span(model)
        if span:
            bounds = replace(bounds, notes=(f"spans {span}",))
        yield [*labels, name_cell(context, model), auc, bounds]


def _bound(value: float) -> str:
    return f"{value:.2f}" if round(value, 2) == value else exact(value)
