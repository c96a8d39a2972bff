"""ROC curves, and the AUC scale with each model in its band."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Row, Table, paragraph
from reportlib.document.cells import header, name_cell, record_cell
from reportlib.document.context import Context, by_dataset, by_model
from reportlib.document.layout import FEW
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences
from reportlib.document.plots.overview import separate_figures
from reportlib.document.plots.roc import MEAN_ROC, ROC, class_curves_figure, label_curves_figures
from reportlib.notation import exact, joined
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import measured


def roc(context: Context) -> Iterator[Block]:
    models = [model for model in context.labelled if model.has_auc]
    if not models:
        return
    if context.explains:
        yield paragraph(sentences(_lesson(context, models), _unsettled_bands(context, models)))
    if context.with_curves:
        yield from separate_figures(context, ROC)
    with_classes = MEAN_ROC.applies(models)
    if context.is_multilabel:
        drawn = context.drawn(with_classes)
        for alike in by_dataset(drawn.models).values():
            yield from map(drawn.noted, label_curves_figures(context, alike))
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


def _unsettled_bands(context: Context, models: Sequence[ModelResult]) -> str:
    unsettled = sum(bool(context.band_span(model)) for model in models)
    if not unsettled:
        return ""
    if len(models) == 1:
        subject = "The interval"
    elif unsettled == len(models):
        subject = f"For every {model_noun()} the interval"
    else:
        things = model_noun().plural if len(by_model(models)) == len(models) else "results"
        subject = f"For {unsettled} of {len(models)} {things} the interval"
    return f"{subject} spans more than one band, so these data do not settle the band."


def _scale_table(context: Context, models: Sequence[ModelResult]) -> Table:
    rows: list[Row] = []
    for band, auc_range in _band_ranges(context, models).items():
        inside = measured([model for model in models if model.band == band], ["auc"])
        if not inside:
            rows.append([Cell(band), Cell(auc_range), Cell(), Cell(), Cell()])
        for place, record in enumerate(inside):
            model = context.result(record)
            labels = [Cell(), Cell()] if place else [Cell(band, tone="strong"), Cell(auc_range)]
            rows.append(
                [*labels, name_cell(context, model), record_cell(context, record), Cell(context.band_span(model))]
            )
    head = [*header(["Band", "AUC range", model_noun().title], ["AUC"]), Cell("Interval spans")]
    if not any(map(context.band_span, models)):
        head, rows = head[:-1], [row[:-1] for row in rows]
    averaged = [model for model in models if model.classes]
    note = ""
    if averaged:
        subject = "The AUC" if len(averaged) == len(models) else f"For {joined(list(by_model(averaged)))} this"
        note = f"{subject} is the unweighted mean over the {PROFILES[averaged[0].task].part[1]}."
    caption = (
        f"The AUC scale, with each {model_noun()} in its band and its {context.interval}. The scale is one convention "
        "among several."
    )
    return Table("auc scale", caption, [head], rows, note=note, keeps_order=True)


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
