"""Whom does a model fail? Results by group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, paragraph
from reportlib.document.cells import NOT_APPLICABLE, estimate_cell, header, name_cell, numeric
from reportlib.document.context import Context, by_model, by_task, is_binary, is_labelled
from reportlib.document.disclosure import or_suppressed
from reportlib.document.levels import level_table, shown_metrics
from reportlib.document.phrases import measure_name, sentences, some
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.metrics import METRICS
from reportlib.notation import UNDEFINED, joined, number, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.performance import Gap, GroupResult
from reportlib.stats.estimate import Estimate

# What a forest plot can hold and still fit a page.
MOST_PANELS = 3
MOST_LEVELS = 30
MOST_MARKERS = 60  # in one panel
FEWEST_LEVELS = 4  # drawn however many models there are
MOST_DESCRIBED = 3  # models in the opening paragraph, and levels in alt text


def groups(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    grouped = [model for model in context.audit.models if model.pooling]
    models = [model for model in grouped if model.groups and model.groups[0].metrics]
    labelled = [model for model in models if is_labelled(model)]
    if labelled:
        yield _introduction(context, labelled)
    yield from _pooling(context, grouped)
    columns = list(dict.fromkeys(level.column for model in models for level in model.groups))
    without_truth = [model for model in models if not is_labelled(model)]
    alike_models = [_one_result_a_model(context, alike) for alike in (*by_task(models), without_truth) if alike]
    breakdowns = [
        (alike, column)
        for alike in alike_models
        for column in columns
        if any(_levels(model, column) for model in alike)
    ]
    for alike, column in breakdowns:
        yield groups_figure(context, alike, column)
    if any(model.gaps for model in models):
        yield gaps_table(context, models)
    for alike, column in breakdowns:
        levels = [list(_levels(model, column).values()) for model in alike]
        yield level_table(context, alike, levels, f"groups {column}", f"Results by {column}")


def _one_result_a_model(context: Context, models: Sequence[ModelResult]) -> list[ModelResult]:
    """With data sets, each model's levels on all of them in one list, so that they share a chart and a table."""
    if not context.is_grid:
        return list(models)
    merged = []
    for results in by_model(models).values():
        levels = [
            replace(level, level=f"{result.dataset}: {level.level}") for result in results for level in result.groups
        ]
        merged.append(replace(results[0], dataset=None, groups=tuple(levels)))
    return merged


def _levels(model: ModelResult, column: str) -> dict[str, GroupResult]:
    return {result.level: result for result in model.groups if result.column == column}


def _main_metric(model: ModelResult) -> str:
    """The key of the measure by which levels are ranked."""
    if not is_labelled(model):
        return "selection_rate"
    if model.labels:
        return "micro_recall"
    return "tpr" if is_binary(model) else "accuracy"


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    parts = ["A model decides by one rule in all groups. Small groups can differ by chance, so go by the intervals."]
    if len(models) <= MOST_DESCRIBED:
        parts += map(_worst_level, models)
    uneven = [f"{context.label(model)} (by {model.clear_gap.column})" for model in models if model.clear_gap]
    if uneven:
        parts.append(f"Error rates differ by more than chance explains for {joined(uneven)}.")
    else:
        parts.append(
            "With all the comparisons allowed for, no gap in error rates is both large and sure enough for a "
            "finding. That does not show that there is none."
        )
    return paragraph(sentences(*parts))


def _worst_level(model: ModelResult) -> str:
    """By the interval's upper end, so that a tiny level does not come last by luck."""
    key = _main_metric(model)
    overall = model.reported_metrics[key].value or 0
    below = [level for level in model.groups if (level.reported_metrics[key].high or 1) < overall]
    if not below:
        return ""
    worst = min(below, key=lambda level: level.reported_metrics[key].high or 0)
    measure = "TPR" if key == "tpr" else measure_name(model, key)
    return (
        f"{model.key} fares worst where {worst.column} is “{worst.level}”: its {measure} is "
        f"{with_interval(worst.reported_metrics[key])} there, against {number(overall)} overall."
    )


def _pooling(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """How many rows are in levels too small to be named."""
    by_phrase: dict[str, list[str]] = {}
    for model in models:
        for pooling in model.pooling:
            if pooling.pooled_rows:
                fate = "too few to be shown even together" if pooling.withheld else "shown together as (other)"
                place = f" in {model.dataset}" if context.is_grid else ""
                phrase = f"{context.count(pooling.pooled_rows)} by {pooling.column}{place}, {fate}"
                by_phrase.setdefault(phrase, []).append(model.name)
    parts = [
        phrase if len(names) == len(by_model(models)) else f"{phrase} (for {joined(names)})"
        for phrase, names in by_phrase.items()
    ]
    if parts:
        least = context.count(context.config.min_group_size)
        least += or_suppressed(*(pooling for model in models for pooling in model.pooling))
        yield paragraph(f"Levels with fewer than {least} are not named. They hold {'; '.join(parts)}.")


def groups_chart(context: Context, models: Sequence[ModelResult], column: str, names: Sequence[str]) -> Forest:
    """A row for each of the named levels of a column, and a panel for each main measure."""
    by_style = {context.style(model): _levels(model, column) for model in models}
    panels = []
    for key in shown_metrics(models)[:MOST_PANELS]:
        overall = models[0].reported_metrics[key].value if _shows_overall(context, models) else None
        markers: dict[Style, Sequence[Estimate | None]] = {
            style: _estimates(levels, names, key) for style, levels in by_style.items()
        }
        panels.append(Panel(METRICS[key].short, markers, overall))
    sizes = {name: level.n for levels in by_style.values() for name, level in levels.items()}
    legend: dict[Style, str] = {}
    if len(models) > 1:
        legend = {context.style(model): model.name for model in models}
    return Forest([f"{name} (n = {sizes[name]:,})" for name in names], panels, legend)


def _shows_overall(context: Context, models: Sequence[ModelResult]) -> bool:
    return len(models) == 1 and not context.is_grid


def _estimates(levels: Mapping[str, GroupResult], names: Sequence[str], key: str) -> list[Estimate | None]:
    return [levels[name].reported_metrics.get(key) if name in levels else None for name in names]


def groups_figure(context: Context, models: Sequence[ModelResult], column: str) -> Figure:
    """The chart of one column, with its caption. Of too many levels, it shows those that are surest to fare badly."""
    key = _main_metric(models[0])
    measure = METRICS[key].short
    by_level: dict[str, list[Estimate]] = {}
    for model in models:
        for name, level in _levels(model, column).items():
            by_level.setdefault(name, []).append(level.reported_metrics[key])

    caption = f"Results by {column}, with {context.level} intervals."
    if _shows_overall(context, models):
        caption += " Dotted lines mark the overall values."
    drawn = list(by_level)
    most = min(max(MOST_MARKERS // len(models), FEWEST_LEVELS), MOST_LEVELS)
    if len(drawn) > most:
        drawn = sorted(drawn, key=lambda name: _lowest(estimate.high for estimate in by_level[name]))[:most]
        caption += f" Of {len(by_level)} levels, the {most} with the lowest upper bound of {measure} are drawn."

    lowest = {name: _lowest(estimate.value for estimate in estimates) for name, estimates in by_level.items()}
    ranked = sorted((name for name in lowest if lowest[name] < inf), key=lambda name: lowest[name])
    worst = some([f"{name} {number(lowest[name])}" for name in ranked], MOST_DESCRIBED)
    alt = f"Forest plot by {column}. The lowest {measure}: {worst or UNDEFINED}."
    return Figure(f"groups {column}", caption, alt, groups_chart(context, models, column, drawn))


def _lowest(values: Iterable[float | None]) -> float:
    """Infinite if none is defined, which sorts last."""
    return min((value for value in values if value is not None), default=inf)


def gap_rows(context: Context, model: ModelResult, keys: Sequence[str]) -> Iterator[Row]:
    """A row for each grouping column, with the largest gap in each of these measures."""
    gaps = {(gap.column, gap.metric): gap for gap in model.gaps}
    for index, column in enumerate(dict.fromkeys(gap.column for gap in model.gaps)):
        name = name_cell(context, model) if index == 0 else Cell()
        yield [name, Cell(column), *(_gap_cell(gaps.get((column, key))) for key in keys)]


def _gap_cell(gap: Gap | None) -> Cell:
    if gap is None:
        return NOT_APPLICABLE
    difference = estimate_cell(gap.difference)
    return numeric(difference.text, *difference.notes, f"“{gap.higher}” over “{gap.lower}”")


def gaps_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each model's largest gaps between two levels."""
    keys = list(dict.fromkeys(gap.metric for model in models for gap in model.gaps))
    gated = {gate.metric for model in context.plan.models for gate in model.gates if gate.scope == "gap"}
    if not context.several and "accuracy" not in gated:  # of two classes, the error rates say more
        keys = [key for key in keys if key != "accuracy"]
    rows = [row for model in models for row in gap_rows(context, model, keys)]
    caption = (
        f"The largest gap between two levels, with {context.level} intervals that allow for its being picked as "
        "the largest."
    )
    notes = []
    if "selection_rate" in keys:
        notes.append("The selection rate is the share flagged; it differs wherever prevalence does.")
    if any(model.clear_gap for model in models):
        notes.append("A finding names the surest gap, which may be another.")
    head = header(["Model", "By"], [METRICS[key].short for key in keys])
    return Table("gaps", caption, [head], rows, note=sentences(*notes), folded=context.is_grid)
