"""Results over time: do they hold, and do the scores stay as they were?"""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Paragraph, Row, Table, paragraph
from reportlib.document.cells import (
    NOT_APPLICABLE,
    count_cell,
    header,
    metric_cell,
    model_title,
    undefined_in,
)
from reportlib.document.context import Context, by_dataset, by_model
from reportlib.document.levels import MEANS_BY_LEVEL
from reportlib.document.phrases import measure_name, runs_note, sentences
from reportlib.document.timelines import period_metrics, timeline_figures
from reportlib.document.wording.pooling import level_title, or_suppressed, why_absorbed
from reportlib.errors import counted
from reportlib.notation import POOLED_LEVEL, joined, joined_few
from reportlib.results.model import Key, ModelResult
from reportlib.results.performance import PeriodResult
from reportlib.results.study_findings import DropOverTime

MOST_FALLS = 6  # named in the opening paragraph; the findings have them all


def periods(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    dated = [model for model in context.audit.models if model.period_pooling]
    models = [model for model in dated if model.periods]
    if dated:
        yield _introduction(context, dated)
    if models:
        drawn = context.drawn(models)
        yield from map(drawn.noted, timeline_figures(context, drawn.models))
        yield periods_table(context, models)


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    time = context.config.time
    assert time
    split = f"The {context.units} are split into {time.unit}s by “{context.named(time.column)}”."
    parts = [split, _falls(context, models)]
    shown = [model for model in models if model.periods]
    if any(len(model.periods) > 1 or context.is_grid for model in shown):
        reference = context.audit.datasets[0] if context.audit.datasets else shown[0].periods[0].level
        outputs = "scores" if any(model.histogram for model in shown) else "estimated classes"
        parts.append(f"PSI shows how far a period’s {outputs} have moved from those of {reference}.")
    elif shown:
        parts.append(f"Only {shown[0].periods[0].level} has results, so no change over time can be seen.")
    for dataset, alike in by_dataset(models).items():
        parts += _left_out(context, alike[0], f"In {dataset}, " if context.is_grid else "")
    return paragraph(sentences(*parts))


def _falls(context: Context, models: Sequence[ModelResult]) -> str:
    """When performance began to fall, if it clearly did."""
    judged = [model for model in models if sum(_can_be_judged(model, period) for period in model.periods) > 1]
    if not judged:
        return ""
    falls = []
    for stated in context.audit.findings:
        finding = stated.finding
        if isinstance(finding, DropOverTime):
            when = f"in {finding.start}" if finding.shape == "dip" else f"from about {finding.start}"
            falls.append(f"for {Key(finding.model or '', finding.dataset)} {when}")
    if falls:
        return f"Performance is clearly lower {joined_few(falls, MOST_FALLS)}."
    keys = [(model, model.comparable_metric(model.periods)) for model in judged]
    measures = joined(list(dict.fromkeys(measure_name(model, key) for model, key in keys)), "or")
    scope = "Within a data set, no" if context.is_grid else "No"
    return f"{scope} fall in {measures} is both large and sure enough for a finding, though there may be one."


def _can_be_judged(model: ModelResult, period: PeriodResult) -> bool:
    return period.labelled and period.reported_metrics[model.main_metric].value is not None


def _left_out(context: Context, model: ModelResult, opening: str) -> Iterator[str]:
    clauses = []
    pooling = model.period_pooling
    if pooling and pooling.pooled_levels:
        small = counted(pooling.pooled_levels, "period has", "periods have")
        least = context.least_size + or_suppressed(pooling)
        clauses.append(f"{small} fewer than {least} and no results")
    awaiting = sum(not period.labelled for period in model.periods)
    if 0 < awaiting < len(model.periods):
        periods_have = counted(awaiting, "period has", "periods have")
        clauses.append(f"{periods_have} too few {context.units} with a truth to measure performance")
    if model.undated:
        clauses.append(
            f"{context.count(model.undated)} with no date {'is' if model.undated == 1 else 'are'} in no period"
        )
    if clauses:
        yield f"{opening}{joined(clauses)}."
    if model.other_periods:
        yield f"The {context.units} that no period shows stand together as {POOLED_LEVEL}."
    if any(period.absorbed for period in model.periods):
        yield why_absorbed()


def periods_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each period's size and main measures."""
    keys = period_metrics(models)
    with_positives = any(period.positives is not None for model in models for period in model.periods)
    titles = map(context.words.plain_title, keys)
    head = header(["Period"], ["n", *(["Positives"] if with_positives else []), *titles])
    rows: list[Row] = []
    for results in by_model(models).values():
        for model in results:
            rows += model_title(context, model, len(head))
            rows += [_row(context, period, keys, with_positives) for period in _with_the_others(model)]
    named = [
        (f"{context.label(model)} in {period.level}", period) for model in models for period in _with_the_others(model)
    ]
    notes = [runs_note(models), undefined_in(named, keys)]
    if context.is_multilabel:
        notes.append(MEANS_BY_LEVEL)
    if any(model.cross_validated for model in models):
        notes.append("Where the threshold was tuned, the rates are cross-validated.")
    if any(period.n < period.scored for model in models for period in model.periods):
        notes.append(f"The measures that need no truth also count the {context.units} that have none.")
    caption = f"Results by period, with {context.level} intervals."
    return Table("periods", caption, [head], rows, note=sentences(*notes), folded=True)


def _with_the_others(model: ModelResult) -> list[PeriodResult]:
    return list(filter(None, (*model.periods, model.other_periods)))


def _row(context: Context, period: PeriodResult, keys: Sequence[str], with_positives: bool) -> Row:
    row = [Cell(level_title(period)), count_cell(period.n)]
    if with_positives:
        row.append(count_cell(period.positives))
    for key in keys:
        is_reference = key == "psi" and period.metrics[key].method is None
        row.append(NOT_APPLICABLE if is_reference else metric_cell(context, period, key))
    return row
