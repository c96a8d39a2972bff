"""The forest plot of one column's levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf

from reportlib.document.blocks import Figure
from reportlib.document.context import Context, by_model, is_binary, is_labelled, present
from reportlib.document.groups.columns import is_graded
from reportlib.document.layout import forest_rows
from reportlib.document.levels import shown_metrics
from reportlib.document.phrases import some
from reportlib.document.wording.pooling import level_title
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.metrics import METRICS
from reportlib.notation import UNDEFINED, number
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult
from reportlib.stats.estimate import Estimate

MOST_PANELS = 3  # that fit across a page
MOST_DESCRIBED = 3  # levels in alt text


def one_result_a_model(context: Context, models: Sequence[ModelResult]) -> list[ModelResult]:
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


def ranking_metric(models: Sequence[ModelResult], column: str) -> str:
    """The key of the measure by which a column's levels are ranked."""
    key, panels = _main_metric(models[0]), _panel_metrics(models, column)
    return key if key in panels else panels[0]


def _main_metric(model: ModelResult) -> str:
    if not is_labelled(model):
        return "selection_rate"
    if model.labels:
        return "micro_recall"
    return "tpr" if is_binary(model) else "accuracy"


def groups_chart(context: Context, models: Sequence[ModelResult], column: str, names: Sequence[str]) -> Forest:
    """A row for each of the named levels of a column, and a panel for each main measure."""
    by_style = {context.style(model): model.levels(column) for model in models}
    panels = []
    for key in _panel_metrics(models, column):
        overall = models[0].reported_metrics[key].value if _shows_overall(context, models) else None
        if key == "observed_expected" and overall is None:
            overall = 1
        markers: dict[Style, Sequence[Estimate | None]] = {
            style: _estimates(levels, names, key) for style, levels in by_style.items()
        }
        panels.append(Panel(METRICS[key].short, markers, overall))
    legend: dict[Style, str] = {}
    if len(models) > 1:
        legend = {context.style(model): model.name for model in models}
    return Forest([row_label(name, by_style.values()) for name in names], panels, legend)


def _panel_metrics(models: Sequence[ModelResult], column: str) -> list[str]:
    """The error rates of a grade say nothing, so it gets its observed rate and how that compares with the predicted."""
    if all(is_binary(model) and is_graded(model, column) for model in models):
        return present(("prevalence", "observed_expected"), models)
    return shown_metrics(models)[:MOST_PANELS]


def row_label(name: str, of_models: Iterable[Mapping[str, GroupResult]]) -> str:
    """Models may have different rows, and so different numbers in a level."""
    alike = [levels[name] for levels in of_models if name in levels]
    sizes, titles = [level.n for level in alike], {level_title(level) for level in alike}
    name = titles.pop() if len(titles) == 1 else name
    if min(sizes) == max(sizes):
        return f"{name} (n = {sizes[0]:,})"
    return f"{name} (n = {min(sizes):,} to {max(sizes):,})"


def _shows_overall(context: Context, models: Sequence[ModelResult]) -> bool:
    return len(models) == 1 and not context.is_grid


def _estimates(levels: Mapping[str, GroupResult], names: Sequence[str], key: str) -> list[Estimate | None]:
    return [levels[name].reported_metrics.get(key) if name in levels else None for name in names]


def groups_figure(context: Context, models: Sequence[ModelResult], column: str) -> Figure:
    """The chart of one column, with its caption. Of too many levels, it shows those that are surest to fare badly."""
    key, panels = ranking_metric(models, column), _panel_metrics(models, column)
    measure = METRICS[key].short
    by_level: dict[str, list[Estimate]] = {}
    for model in models:
        for name, level in model.levels(column).items():
            by_level.setdefault(name, []).append(level.reported_metrics[key])

    caption = f"Results by {column}, with {context.level} intervals."
    if _shows_overall(context, models):
        caption += " Dotted lines mark the overall values."
    elif "observed_expected" in panels:
        caption += " On the dotted line, the observed rate is as predicted."
    drawn = list(by_level)
    most = forest_rows(len(models))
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
