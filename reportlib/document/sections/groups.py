"""Whom does a model fail? Results by group."""

from collections.abc import Iterator

from reportlib.document.blocks import Block
from reportlib.document.context import Context, by_task, is_labelled
from reportlib.document.groups.columns import grades, pooled, unknown
from reportlib.document.groups.forest import groups_figure, one_result_a_model
from reportlib.document.groups.gaps import gaps_tables
from reportlib.document.groups.tables import column_tables, gates_error_rates
from reportlib.document.groups.verdict import verdict
from reportlib.results.model import ModelResult


def groups(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    grouped = [model for model in context.audit.models if model.pooling]
    models = [model for model in grouped if model.groups and model.groups[0].metrics]
    compared = [model for model in models if not _has_only_shares_to_show(context, model)]
    yield from verdict(context, compared)
    yield from grades(context, models)
    yield from unknown(context, grouped)
    yield from pooled(context, grouped)
    columns = list(dict.fromkeys(level.column for model in models for level in model.groups))
    without_truth = [model for model in compared if not is_labelled(model)]
    breakdowns = [
        (alike, column)
        for alike in (*by_task(models), without_truth)
        for column in columns
        if any(model.levels(column) for model in alike)
    ]
    in_overview = _in_overview(context)
    for alike, column in breakdowns:
        if column in in_overview and not alike[0].classes:
            continue
        drawn = context.drawn([model for model in alike if model.levels(column)])
        yield drawn.noted(groups_figure(context, one_result_a_model(context, drawn.models), column))
    yield from gaps_tables(context, models)
    for alike, column in breakdowns:
        yield from column_tables(context, alike, column)
    for column in columns:
        if any(entry.stability for model in models for entry in model.group_columns if entry.column == column):
            from reportlib.document.groups.grades import stability_table

            yield stability_table(context, models, column)


def _has_only_shares_to_show(context: Context, model: ModelResult) -> bool:
    """Without a truth, grades have only the selection rates that they were cut to have. Their PSI has a table."""
    if is_labelled(model) or gates_error_rates(context):
        return False
    return all(entry.stability for entry in model.group_columns)


def _in_overview(context: Context) -> list[str]:
    """The columns that a fairness audit has already drawn."""
    if not (context.config.judge_impact and context.shows("summary")):
        return []
    from reportlib.document.groups.first_screen import columns_drawn_in_full

    return columns_drawn_in_full(context)
