"""ROC curves, and the AUC scale with each model in its band."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Table, paragraph
from reportlib.document.cells import name_cell, numeric, record_cell
from reportlib.document.context import Context
from reportlib.document.drawn import featured, featured_note
from reportlib.document.layout import FEW, MOST_NAMED
from reportlib.document.notes import BANDS_NOTE
from reportlib.document.phrases import sentences
from reportlib.document.picking import by_dataset, by_model, with_curves
from reportlib.document.plots.overview import separate_figures
from reportlib.document.plots.roc import MEAN_ROC, ROC, class_curves_figure, label_curves_figures
from reportlib.document.supplement import folded
from reportlib.document.tables import UNDIVIDED, Dimension, each_measure, table
from reportlib.notation import exact, joined
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Record, measured
from reportlib.stats.estimate import Estimate


def roc(context: Context) -> Iterator[Block]:
    models = [model for model in context.labelled if model.has_auc]
    if not models:
        return
    if context.explains:
        yield paragraph(_lesson(context, models))
    if with_curves(context.binary):
        yield from separate_figures(context, ROC)
    with_classes = MEAN_ROC.applies(models)
    if context.is_multilabel:
        drawn = context.drawn(with_classes)
        for alike in by_dataset(drawn.models).values():
            curves = list(map(drawn.noted, label_curves_figures(context, alike)))
            yield from curves if alike[0].dataset == drawn.models[-1].dataset else folded(curves)
    elif len(with_classes) < FEW:
        yield from (class_curves_figure(context, model) for model in with_classes)
    else:
        yield from separate_figures(context, MEAN_ROC)
    if context.audit.bands:
        yield _scale_table(context, models)


def _lesson(context: Context, models: Sequence[ModelResult]) -> str:
    text = (
        f"The curve shows what each threshold would find against what it would wrongly {context.words.flag}. The area "
        f"under it, the AUC, is the chance that a random positive {context.unit} outranks a random negative one."
    )
    if any(model.task is TaskKind.SEVERAL_CLASSES for model in models):
        text += (
            " With several classes, each is set against the rest, so the AUC can be high while many calls are wrong."
        )
    return text


def _scale_table(context: Context, every_model: Sequence[ModelResult]) -> Table:
    """A band with no model in it has a record of no model."""
    models = featured(every_model, MOST_NAMED)
    ranges, has_spans = _band_ranges(context, models), any(map(context.band_span, models))
    bands, records, firsts = list(ranges), [], []
    for place, band in enumerate(bands):
        inside = measured([model for model in models if model.band == band], ["auc"])
        inside = [replace(record, at=place) for record in inside or [Record("auc", Estimate(None))]]
        firsts.append(inside[0])
        records += [*inside, *(replace(one, measure="span", estimate=Estimate(None)) for one in inside if has_spans)]

    def heading(record: Record) -> list[Cell]:
        band = bands[int(record.at or 0)]
        if not record.model:
            return [Cell(band), Cell(ranges[band]), Cell()]
        auc_range = Cell(ranges[band] if record in firsts else "")
        return [Cell(band, tone="strong"), auc_range, name_cell(context, context.result(record))]

    def cell(record: Record) -> Cell:
        if record.measure == "span":
            return Cell(context.band_span(context.result(record)) if record.model else "")
        return record_cell(context, record) if record.model else numeric("")

    notes = [featured_note(models, every_model), BANDS_NOTE]
    if averaged := [model for model in models if model.classes]:
        subject = "The AUC" if len(averaged) == len(models) else f"For {joined(list(by_model(averaged)))} this"
        notes.append(f"{subject} is the unweighted mean over the {PROFILES[averaged[0].task].part[1]}.")
    rows = Dimension(lambda record: (record.at, record.key), heading, ["Band", "AUC range", context.words.model.title])
    columns = each_measure(context, {"auc": "AUC", "span": "Interval spans"})
    title = f"The AUC scale, and each {context.words.model} in its band"
    built = table(context, "auc scale", title, records, rows=rows, columns=columns, sections=UNDIVIDED, cell=cell)
    return replace(built, note=sentences(*notes, built.note), keeps_order=True)


def _band_ranges(context: Context, models: Sequence[ModelResult]) -> dict[str, str]:
    """The AUCs in each band. The lowest of the default bands appears only if a model is in it."""
    bands = context.audit.bands
    names = list(bands)
    shown = {*(context.config.bands or names[1:]), *(model.band for model in models)}
    upper_ends = [*(f"<{_bound(bands[name])}" for name in names[1:]), "1"]
    ranges = {name: f"{_bound(bands[name])} to {end}" for name, end in zip(names, upper_ends, strict=True)}
    return {name: text for name, text in ranges.items() if name in shown}


def _bound(value: float) -> str:
    return f"{value:.2f}" if round(value, 2) == value else exact(value)
