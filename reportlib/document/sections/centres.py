"""Results by centre, with their pooled value and what a new centre can expect."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

from reportlib.document.blocks import Block, Cell, Figure, Row, Table, paragraph
from reportlib.document.breakdowns import levels_figure, levels_table, records_in, with_sizes
from reportlib.document.cells import NOT_APPLICABLE, count_cell, group_row, header, number_cell, range_cell, record_cell
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_NAMED, MOST_ROWS, forest_rows, grouped
from reportlib.document.phrases import in_quotes, measure_name, or_suppressed, sentences, why_absorbed
from reportlib.document.picking import by_dataset, by_task, present
from reportlib.errors import counted
from reportlib.notation import POOLED_LEVEL, joined, joined_few, percent, stated_percent
from reportlib.results.findings import SmallCentres
from reportlib.results.model import ModelResult
from reportlib.results.performance import MOST_LEVELS_IN_FULL
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Record, breakdowns, named_centres, pooled, predicted

SCALES = {"auc": "the logit of the AUC", "observed_expected": "the log of O/E"}


def centres(context: Context) -> Iterator[Block]:
    with_centres = [model for model in context.audit.models if model.centre_pooling]
    if left_out := sentences(*_left_out(context, with_centres)):
        yield paragraph(left_out)
    for of_task in by_task(model for model in with_centres if model.centres):
        for models in by_dataset(of_task).values():
            keys = list(dict.fromkeys(key for model in models for key in model.pooled or ()))
            keys = keys or present(PROFILES[models[0].task].by_level, models)[:FEW]
            drawn = context.drawn(models)
            if any(map(named_centres, drawn.models)):
                yield drawn.noted(_forest(context, drawn.models, keys))
            if any(model.pooled for model in models):
                yield _pooled_table(context, [model for model in models if model.pooled])
            if len(models) <= FEW and len(models[0].centres) <= MOST_LEVELS_IN_FULL:  # more are left to report.json
                each_centre = breakdowns(models, By.CENTRE)
                title = f"Results by centre{context.on_dataset(models[0])}"
                yield levels_table(context, "centres", title, records_in(each_centre, with_sizes(each_centre, keys)))


def _forest(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> Figure:
    """Of too many it has the largest, since a choice by their results would mislead."""
    sizes = {centre.level: centre.n for model in models for centre in named_centres(model)}
    largest = nlargest(forest_rows(len(models)), sizes, key=sizes.__getitem__)
    each_centre = [one.only(name for name in sizes if name in largest) for one in breakdowns(models, By.CENTRE)]
    title, new = f"Results by centre{context.on_dataset(models[0])}", predicted(models, keys)
    figure = levels_figure(context, "centres", title, each_centre, keys, keys[0], below=[*pooled(models, keys), *new])
    cut_short = f"The {len(largest)} largest of {len(sizes):,} are drawn." if len(largest) < len(sizes) else ""
    last_row = "The last row has the prediction interval." if new else ""
    return replace(figure, caption=sentences(figure.caption, cut_short, last_row))


def _pooled_table(context: Context, models: Sequence[ModelResult]) -> Table:
    titles = ["Centres", "Pooled", "Prediction interval", "τ", "I²"]
    rows: list[Row] = []
    for model in models:
        if len(models) > 1:
            rows.append(group_row(model.name, 1 + len(titles), context.style(model)))
        rows += [_pooled_row(context, record) for record in pooled([model], list(model.pooled or ()))]
    keys = dict.fromkeys(key for model in models for key in model.pooled or ())
    scales = joined([SCALES[key] for key in keys if key in SCALES])
    level = stated_percent(context.audit.confidence)
    note = (
        f"The {level} prediction interval is where the true value in a new, similar centre may lie; it "
        "takes τ as known, and so tends to be too narrow. "
        f"τ is the standard deviation between centres{f', of {scales}' if scales else ''}. I² is the share of the "
        "variance that is between centres."
    )
    with_small_centres = {context.subject(finding).key for finding in context.claims(SmallCentres)}
    if any(model.key in with_small_centres for model in models):
        note += " With so few positives a centre, the pooled O/E runs high and the pooled slope low."
    caption = f"Random-effects summary of the centres{context.on_dataset(models[0])}, with {context.interval}s."
    head, is_long = [header(["Measure"], titles)], len(rows) > MOST_ROWS // 2
    return Table("pooled", caption, head, rows, note=note, folded=is_long, lists_measures=True, keeps_order=True)


def _pooled_row(context: Context, record: Record) -> Row:
    model, key = context.result(record), record.measure
    summary = (model.pooled or {})[key]
    prediction = range_cell(summary.prediction.bounds, context.edges(key)) if summary.prediction else NOT_APPLICABLE
    return [
        Cell(context.title(record)),
        replace(count_cell(summary.centres), text=f"{summary.centres:,}"),
        record_cell(context, record),
        prediction,
        number_cell("tau", summary.tau),
        replace(number_cell("i2", summary.i2), text=percent(summary.i2)),
    ]


def _left_out(context: Context, models: Sequence[ModelResult]) -> Iterator[str]:
    """What became of the centres that are in no pooled value. Models on the same rows say it once."""
    yield from dict.fromkeys(sentence for model in models for sentence in _left_out_of(context, model))
    if any(centre.absorbed for model in models for centre in model.centres):
        yield why_absorbed()


def _left_out_of(context: Context, model: ModelResult) -> Iterator[str]:
    pooling, place = model.centre_pooling, context.on_dataset(model)
    assert pooling
    if pooling.pooled_levels:
        shown = "not shown" if pooling.withheld else f"shown together as {POOLED_LEVEL}"
        yield (
            f"{counted(pooling.pooled_levels, 'centre')}{place} with fewer than {context.least_size}"
            f"{or_suppressed(pooling)} {'is' if pooling.pooled_levels == 1 else 'are'} {shown}, and not pooled."
        )
    named = named_centres(model)
    unnamed = sum(centre.n for centre in model.centres if centre.subset and not centre.is_known)
    if unnamed:
        yield f"The centre is unknown for {context.count(unnamed)}{place}, which are not pooled."
    lacking = grouped(model.pooled or (), lambda key: (model.pooled or {})[key].left_out)
    for places, keys in lacking.items():
        if places:
            names = joined_few(in_quotes(named[number].level for number in places), MOST_NAMED)
            measures = joined([measure_name(model, key) for key in keys])
            yield (
                f"For the {measures}{place}, {names} {'is' if len(places) == 1 else 'are'} left out of the pooling, "
                "for lack of an estimate or of its variance."
            )
    if model.labelled and model.has_auc and not model.pooled:
        yield f"Fewer than two centres{place} gave an estimate, so nothing is pooled."
