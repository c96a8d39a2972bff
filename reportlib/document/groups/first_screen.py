"""The first screen of a fairness audit: which groups are flagged or missed more, by how much, and how surely."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from reportlib.document.blocks import Figure, Paragraph, bold, paragraph
from reportlib.document.context import Context, by_model
from reportlib.document.drawn import Drawn
from reportlib.document.groups.columns import is_graded
from reportlib.document.groups.forest import one_result_a_model, row_label
from reportlib.document.layout import forest_rows
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import class_words, runs_note, sentences, some
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.notation import joined, number, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.performance import Gap, Performance
from reportlib.stats.estimate import Estimate
from reportlib.stats.gaps import PairGap

MOST_DESCRIBED = 3  # paragraphs; more would push the picture off the first screen
HAPPENINGS = {"selection_rate": "flagged", "fpr": "wrongly flagged", "tpr": "missed"}  # the last, if the rate is low


class Breakdown(NamedTuple):
    """One model's results by one column."""

    model: ModelResult
    column: str
    gaps: dict[str, Gap]  # by measure


def breakdowns(context: Context) -> list[Breakdown]:
    """Those that can lead a report. Grades differ by construction, and an intersection only refines its columns."""
    found = []
    for model in context.audit.models:
        if model.classes:
            continue
        columns = dict.fromkeys(gap.column for gap in model.gaps)
        parts = {column: _parts(model, column) for column in columns if not is_graded(model, column)}
        for column in parts:
            gaps = {gap.metric: gap for gap in model.gaps if gap.column == column and gap.metric in HAPPENINGS}
            if gaps and not any(set() < other < parts[column] for other in parts.values()):
                found.append(Breakdown(model, column, gaps))
    return found


def _parts(model: ModelResult, column: str) -> set[str]:
    subsets = [level.subset for level in model.levels(column).values() if level.subset]
    return {condition.column for subset in subsets for condition in subset.conditions}


def groups_opening(context: Context) -> Iterator[Paragraph]:
    """A paragraph for each breakdown or, of many, for those with the surest gaps."""
    every = breakdowns(context)
    if not every:
        return
    ranked = _surest_first(every)
    surest, others = ranked[:MOST_DESCRIBED], ranked[MOST_DESCRIBED:]
    for breakdown in every:
        if not any(breakdown is one for one in surest):
            continue
        whose = f"{context.label(breakdown.model)}, by" if len(context.audit.models) > 1 else "By"
        yield paragraph(bold(f"{whose} {breakdown.column}."), f" {_gaps_in_words(context, breakdown)}", role="lead")
    key = sentences(_how_to_read(context, surest), _of_the_others(others))
    if key:
        yield paragraph(key, role="small")


def _surest_first(every: Sequence[Breakdown]) -> list[Breakdown]:
    return sorted(every, key=lambda one: -max(gap.highest_low or 0 for gap in one.gaps.values()))


def _has_clear_gap(some_breakdowns: Sequence[Breakdown]) -> bool:
    return any(_clear_pair(gap) for one in some_breakdowns for gap in one.gaps.values())


def _how_to_read(context: Context, described: Sequence[Breakdown]) -> str:
    if not _has_clear_gap(described):
        return ""
    return f"Each gap is a difference in rates, with a {context.level} interval that allows for the pair being picked."


def _of_the_others(others: Sequence[Breakdown]) -> str:
    if not others:
        return ""
    if _has_clear_gap(others):
        return "These breakdowns have the surest gaps, but others have gaps too."
    return "No other breakdown is shown to have a gap."


def _gaps_in_words(context: Context, breakdown: Breakdown) -> str:
    by_pair: dict[tuple[str, str], list[str]] = {}
    unclear = []
    for key in filter(breakdown.gaps.__contains__, HAPPENINGS):
        pair = _clear_pair(breakdown.gaps[key])
        if pair is None:
            unclear.append(_happening(key, [breakdown.model]))
            continue
        more, less = (pair.lower, pair.higher) if key == "tpr" else (pair.higher, pair.lower)
        clauses = by_pair.setdefault((more, less), [])
        than = "" if clauses else f" than “{less}” ones"
        clauses.append(f"{_happening(key, [breakdown.model])} more often{than}, by {with_interval(pair.difference)}")
    parts = [f"“{more}” {context.units} are {', and '.join(clauses)}." for (more, _), clauses in by_pair.items()]
    if unclear:
        parts.append(f"No group is shown to be {joined(unclear, 'or')} more often than another.")
    return sentences(*parts)


def _happening(key: str, models: Sequence[ModelResult]) -> str:
    """The error rates include the refusals, which are no flags."""
    has_refusals = key != "selection_rate" and any(model.abstains for model in models)
    return f"{HAPPENINGS[key]} or unanswered" if has_refusals else HAPPENINGS[key]


def _clear_pair(gap: Gap) -> PairGap | None:
    """The surest pair that chance does not explain. One with the author's reference comes first."""
    return next((pair for pair in (gap.with_reference, gap.surest) if pair and (pair.difference.low or 0) > 0), None)


def overview_columns(context: Context) -> list[str]:
    """Those whose levels the overview has room for. The surest gaps get it first."""
    every = breakdowns(context)
    if not every:
        return []
    models = one_result_a_model(context, _drawn(context, every).models)
    columns, room = [], forest_rows(len(models))
    for column in dict.fromkeys(one.column for one in _surest_first(every)):
        levels = {name for model in models for name in model.levels(column)}
        if 0 < len(levels) <= room:
            columns.append(column)
            room -= len(levels)
    return [column for column in dict.fromkeys(one.column for one in every) if column in columns]


def columns_drawn_in_full(context: Context) -> list[str]:
    """Those that need no figure beside the overview."""
    return [] if _drawn(context, breakdowns(context)).remark else overview_columns(context)


def _drawn(context: Context, every: Sequence[Breakdown]) -> Drawn:
    """Of many, those that the opening names: the most accurate need not be the least fair."""
    models = list({one.model.key: one.model for one in every}.values())
    if not context.drawn(models).remark:
        return Drawn(models)
    named = {one.model.key for one in _surest_first(every)[:MOST_DESCRIBED]}
    return Drawn([model for model in models if model.key in named], "Only the results with the surest gaps are drawn.")


def groups_overview(context: Context) -> Figure:
    """The same rates in every level, for a report that has `overview_columns`."""
    columns = overview_columns(context)
    every = breakdowns(context)
    drawn = _drawn(context, every)
    results = drawn.models
    models = one_result_a_model(context, results)
    rows = list(dict.fromkeys((by, name) for by in columns for model in models for name in model.levels(by)))
    keys = [key for key in HAPPENINGS if any(key in model.metrics for model in results)]
    is_alone = len(results) == 1
    panels = []
    for letter, key in zip(ascii_uppercase, keys, strict=False):
        series: dict[Style, Sequence[Estimate | None]] = {
            context.style(model): [_rate(model.levels(column).get(name), key) for column, name in rows]
            for model in models
        }
        overall = _rate(results[0], key) if is_alone else None
        panels.append(
            Panel(f"({letter}) {_happening(key, results).capitalize()}", series, overall.value if overall else None)
        )
    labels = [f"{column}: {row_label(name, [model.levels(column) for model in models])}" for column, name in rows]
    legend: dict[Style, str] = {context.style(model): model.name for model in models if len(models) > 1}
    chart = Forest(labels, panels, legend)
    caption = _caption(context, results, keys)
    left_out = list(dict.fromkeys(one.column for one in every if one.column not in columns))
    if left_out:
        caption += f" There is no room for the levels of {joined(left_out)}."
    return drawn.noted(Figure("overview", caption, _alt_text(rows, panels[0]), chart))


def _rate(rows: Performance | None, key: str) -> Estimate | None:
    estimate = rows.reported_metrics.get(key) if rows else None
    if estimate and key == "tpr":
        return estimate.mapped(lambda found: 1 - found)
    return estimate


def _caption(context: Context, results: Sequence[ModelResult], keys: Sequence[str]) -> str:
    subject = results[0].name if len(by_model(results)) == 1 else f"the {model_noun().plural}"
    parts = [
        f"Overview of {subject} by group, with {context.level} intervals.",
        "(A) The selection rate: the share flagged.",
    ]
    if len(keys) > 1:
        positive, negative = class_words(results[0])
        or_unanswered = " or left unanswered" if any(model.abstains for model in results) else ""
        parts.append(f"(B) The share of {negative} {context.units} that is flagged{or_unanswered}.")
        parts.append(f"(C) The share of {positive} {context.units} that is missed{or_unanswered}.")
    if len(results) == 1:
        parts.append("Dotted lines mark the overall values.")
    if any(model.cross_validated for model in results):
        parts.append("At a tuned threshold the rates are cross-validated.")
    return sentences(*parts, runs_note(results))


def _alt_text(rows: Sequence[tuple[str, str]], panel: Panel) -> str:
    rates = next(iter(panel.series.values()))
    shares = some(f"{name} {number(rate.value)}" for (_, name), rate in zip(rows, rates, strict=True) if rate)
    whose = f" by the first {model_noun()}" if len(panel.series) > 1 else ""
    return f"Forest plot of rates by group. The shares flagged{whose}: {shares}."
