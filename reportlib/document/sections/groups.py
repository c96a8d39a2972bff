"""Whom does a model fail? Results by group."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.context import (
    NOT_APPLICABLE,
    Context,
    count_cell,
    estimate_cell,
    group_row,
    heads,
    some,
    undefined_in,
)
from reportlib.figures.charts import Forest, Panel
from reportlib.metrics import METRICS
from reportlib.notation import joined, number, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult

MOST_MARKERS = 60
MOST_DESCRIBED = 3


def groups(context: Context) -> Iterator[Block]:
    grouped = [model for model in context.audit.models if model.pooling]
    models = [model for model in grouped if model.groups]
    if not models:
        yield from _pooling(context, grouped)
        return
    sentences = [
        "A model decides by one rule in all groups. Small groups can differ by chance, so go by the intervals."
    ]
    sentences += map(_worst_level, models if len(models) <= MOST_DESCRIBED else ())
    if uneven := [f"{model.name} (by {model.clear_gap.column})" for model in models if model.clear_gap]:
        sentences.append(f"Error rates differ by more than chance explains for {joined(uneven)}.")
    else:
        sentences.append(
            "With all the comparisons allowed for, no gap in error rates is both large and sure enough for a "
            "finding. That does not show that there is none."
        )
    yield paragraph(" ".join(filter(None, sentences)))
    yield from _pooling(context, grouped)
    kinds = [kind for kind in ([m for m in models if not m.classes], [m for m in models if m.classes]) if kind]
    columns = list(dict.fromkeys(own.column for model in models for own in model.groups))
    for kind in kinds:
        yield from (_forest(context, kind, column) for column in columns)
    if any(model.gaps for model in models):
        yield _gaps(context, models)
    for kind in kinds:
        for column in columns:
            levels = [[own for own in model.groups if own.column == column] for model in kind]
            yield level_table(context, kind, levels, f"groups {column}", f"Results by {column}")


def _pooling(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """How many rows are in levels too small to be named."""
    by_sentence: dict[str, list[str]] = {}
    for model in models:
        for pooling in model.pooling:
            if pooling.pooled_rows:
                fate = "too few to be shown even together" if pooling.withheld else "shown together as (other)"
                by_sentence.setdefault(f"{context.of(pooling.pooled_rows)} by {pooling.column}, {fate}", []).append(
                    model.name
                )
    parts = [
        text if len(names) == len(models) else f"{text} (for {joined(names)})" for text, names in by_sentence.items()
    ]
    if parts:
        least = context.of(context.config.min_group_size)
        yield paragraph(f"Levels with fewer than {least} are not named. They hold {'; '.join(parts)}.")


def _worst_level(model: ModelResult) -> str:
    """By the interval's upper end, so that a tiny level does not come last by luck."""
    key = "accuracy" if model.classes else "tpr"
    overall = model.reported_metrics[key].value or 0
    below = [own for own in model.groups if (own.reported_metrics[key].high or 1) < overall]
    if not below:
        return ""
    worst = min(below, key=lambda own: own.reported_metrics[key].high or 0)
    return (
        f"{model.name} fares worst where {worst.column} is “{worst.level}”: its {key.replace('tpr', 'TPR')} is "
        f"{with_interval(worst.reported_metrics[key])} there, against {number(overall)} overall."
    )


def shown_metrics(models: Sequence[ModelResult]) -> list[str]:
    keys = ["auc", "accuracy", "balanced_accuracy"] if models[0].classes else ["auc", "tpr", "fpr", "ppv"]
    return [key for key in keys if any(key in model.metrics for model in models)]


def _forest(context: Context, models: Sequence[ModelResult], column: str) -> Figure:
    by_model = [{own.level: own for own in model.groups if own.column == column} for model in models]
    levels = {level: own for found in by_model for level, own in found.items()}
    keys = shown_metrics(models)[:3]
    key = "accuracy" if models[0].classes else "tpr"

    def lowest(level: str, bound: str = "value") -> float:
        values = [getattr(found[level].reported_metrics[key], bound) for found in by_model if level in found]
        return min((value for value in values if value is not None), default=2)

    caption = f"Results by {column}, with {context.level} intervals."
    caption += " Dotted lines mark the overall values." * (len(models) == 1)
    drawn, most = list(levels), max(MOST_MARKERS // len(models), 4) if len(models) > 1 else 30
    if len(levels) > most:
        drawn = sorted(levels, key=lambda level: lowest(level, "high"))[:most]
        caption += (
            f" Of {len(levels)} levels, the {most} with the lowest upper bound of {METRICS[key].short} are drawn."
        )
    panels = [
        Panel(
            METRICS[own].short,
            {
                context.style(model): [
                    found[level].reported_metrics.get(own) if level in found else None for level in drawn
                ]
                for model, found in zip(models, by_model, strict=True)
            },
            models[0].reported_metrics[own].value if len(models) == 1 else None,
        )
        for own in keys
    ]
    legend: dict[int | str, str] = {context.style(model): model.name for model in models} if len(models) > 1 else {}
    worst = some((f"{level} {number(lowest(level))}" for level in sorted(levels, key=lowest) if lowest(level) <= 1), 3)
    alt = f"Forest plot by {column}. The lowest {METRICS[key].short}: {worst or 'undefined'}."
    return Figure(
        f"groups {column}",
        caption,
        alt,
        Forest([f"{level} (n = {levels[level].n:,})" for level in drawn], panels, legend),
    )


def _gaps(context: Context, models: Sequence[ModelResult]) -> Table:
    keys = list(dict.fromkeys(gap.metric for model in models for gap in model.gaps))
    gated = {gate.metric for model in context.plan.models for gate in model.gates if gate.scope == "gap"}
    if not context.several and "accuracy" not in gated:  # of two classes, the error rates say more
        keys = [key for key in keys if key != "accuracy"]
    rows = []
    for model in models:
        for index, column in enumerate(dict.fromkeys(gap.column for gap in model.gaps)):
            row = [Cell() if index else context.name_cell(model), Cell(column)]
            for key in keys:
                gap = next((gap for gap in model.gaps if (gap.column, gap.metric) == (column, key)), None)
                cell = estimate_cell(gap.difference if gap else None)
                row.append(
                    Cell(cell.text, (*cell.notes, f"“{gap.higher}” over “{gap.lower}”"), "right")
                    if gap
                    else NOT_APPLICABLE
                )
            rows.append(row)
    caption = (
        f"The largest gap between two levels, with {context.level} intervals that allow for its being picked as "
        "the largest."
    )
    note = (
        "The selection rate is the share flagged; it differs wherever prevalence does."
        if "selection_rate" in keys
        else ""
    )
    note += " A finding names the surest gap, which may be another." * any(model.clear_gap for model in models)
    return Table("gaps", caption, heads("Model", "<By", *(METRICS[key].short for key in keys)), rows, note=note.strip())


def level_table(
    context: Context, models: Sequence[ModelResult], levels: Sequence[Sequence[GroupResult]], key: str, title: str
) -> Table:
    keys, binary = shown_metrics(models), not models[0].classes
    head = heads("Level", "n", *["Positives"] * binary, *(METRICS[own].short for own in keys))
    rows = []
    for model, found in zip(models, levels, strict=True):
        if len(context.audit.models) > 1:
            rows.append(group_row(model.name, len(head[0]), context.style(model)))
        for own in found:
            sizes = [count_cell(own.n), *[count_cell(own.positives)] * binary]
            rows.append([Cell(own.level), *sizes, *(context.cell(own, metric) for metric in keys)])
    notes = [undefined_in(((f"“{own.level}”", own) for found in levels for own in found), keys)]
    if any(model.cross_validated for model in models):
        notes.append("At a tuned threshold the rates are cross-validated.")
    return Table(
        key, f"{title}, with {context.level} intervals.", head, rows, note=" ".join(filter(None, notes)), folded=True
    )
