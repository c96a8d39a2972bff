"""Whom does a model fail? Results by group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Table, paragraph, records_of
from reportlib.document.breakdowns import levels_figure
from reportlib.document.cells import record_cell
from reportlib.document.context import Context
from reportlib.document.groups.by_score import by_score_figures
from reportlib.document.groups.columns import grades, is_judged_as_risks, pooled, unknown
from reportlib.document.groups.first_screen import columns_drawn_in_full
from reportlib.document.groups.marks import Marks, findings_on
from reportlib.document.groups.tables import column_tables, drawn_measures, gates_error_rates, ranking_measure
from reportlib.document.naming import CROSSED
from reportlib.document.phrases import sentences
from reportlib.document.picking import by_task
from reportlib.document.supplement import folded
from reportlib.document.tables import Dimension, crossed, each_measure, each_model, table
from reportlib.notation import joined, point, usual_decimals
from reportlib.results.findings import GroupGap
from reportlib.results.model import ModelResult
from reportlib.results.performance import Gap, GradeShare
from reportlib.results.records import Breakdown, By, Level, Record, Role, breakdowns, level_of, surest_gap
from reportlib.stats.estimate import Estimate


def groups(context: Context) -> Iterator[Block]:
    grouped_models = [model for model in context.audit.models if model.pooling]
    models = [model for model in grouped_models if model.groups and model.groups[0].metrics]
    compared = [model for model in models if not _has_only_shares_to_show(context, model)]
    columns = list(dict.fromkeys(level.column for model in models for level in model.groups))
    tasks = [*by_task(models), [model for model in compared if not model.labelled]]
    each_column = list(filter(None, (breakdowns(alike, By.GROUP, column) for alike in tasks for column in columns)))
    tables = [built for of_column in each_column for built in column_tables(context, of_column)]
    yield from _verdict(context, compared, tables)
    yield from grades(context, [model for model in models if not is_judged_as_risks(context, model)])
    yield from unknown(context, grouped_models)
    yield from pooled(context, grouped_models)
    yield from _all_figures(context, each_column, tables)
    yield from _gaps_tables(context, models)
    yield from tables
    for column in columns if context.wants("psi") else ():
        yield from _stability_tables(context, models, column)


def _all_figures(
    context: Context, each_column: Sequence[Sequence[Breakdown]], tables: Sequence[Table]
) -> Iterator[Block]:
    """The forest plots, and then the outcome by score. The main part has that of the first finding's column."""
    has_main_table = not all(built.folded for built in tables)
    columns = {of_column[0].column for of_column in each_column}
    disputed = next((gap.column for gap in context.claims(GroupGap) if gap.column in columns), None)
    by_score: list[Figure] = []
    for of_column in each_column:
        forests = _figures(context, of_column) if _is_worth_drawing(context, of_column) else []
        yield from folded(forests) if has_main_table else forests
        drawn = list(by_score_figures(context, of_column))
        by_score = [*drawn, *by_score] if of_column[0].column == disputed else [*by_score, *drawn]
    yield from (*by_score[:1], *folded(by_score[1:]))


def _is_worth_drawing(context: Context, of_column: Sequence[Breakdown]) -> bool:
    """A forest plot repeats its table, so the supplement has one only where a gate or a finding points at a level."""
    return context.in_main_part("groups") or any(Marks(context, one.result, one.column).levels for one in of_column)


def _has_only_shares_to_show(context: Context, model: ModelResult) -> bool:
    """Without a truth, grades have only the selection rates that they were cut to have. Their PSI has a table."""
    if model.labelled or gates_error_rates(context):
        return False
    return all(entry.stability for entry in model.group_columns)


def _figures(context: Context, of_column: Sequence[Breakdown]) -> Iterator[Figure]:
    """The forest plot of one column, unless a fairness audit's overview has drawn it or its parts."""
    column, models = of_column[0].column, [one.result for one in of_column]
    in_overview = columns_drawn_in_full(context) if context.shows("summary") and not models[0].classes else []
    if column in in_overview or set(column.split(CROSSED)) <= set(in_overview):
        return
    drawn = context.drawn(models)
    of_drawn = breakdowns(drawn.models, By.GROUP, column)
    keys, ranked_by = drawn_measures(context, of_drawn), ranking_measure(context, of_drawn)
    yield drawn.noted(levels_figure(context, f"groups {column}", f"Results by {column}", of_drawn, keys, ranked_by))


def _gaps_tables(context: Context, models: Sequence[ModelResult]) -> Iterator[Table]:
    """The gaps that a gate reads. The largest is often between two tiny levels, so it comes second."""
    gated = context.gated_in("gap")
    gaps = {surest_gap(model, gap): gap for model in models for gap in model.gaps if gap.metric in gated}
    if not gaps:
        return

    def cell(record: Record) -> Cell:
        notes = [f"“{level_of(record).name}” over “{record.rival}”"]
        if _is_another_larger(gaps[record]):
            notes.append(f"largest {point(gaps[record].difference)}")
        return replace(record_cell(context, record), notes=tuple(notes))

    notes = ["The intervals allow for the pair being picked."]
    if any(map(_is_another_larger, gaps.values())):
        notes.append("Where a less certain gap is larger, its size follows, and that is what a limit applies to.")
    each_column = Dimension(lambda one: level_of(one).column, lambda one: [Cell(level_of(one).column)], ["By"])
    title = "The surest gap between two levels, which is that with the highest lower bound"
    rows = crossed(each_model(context), each_column)
    yield table(context, "gaps", title, list(gaps), rows=rows, cell=cell, notes=notes, folded=True)


def _is_another_larger(gap: Gap) -> bool:
    return gap.difference.value != gap.surest.difference.value


def _stability_tables(context: Context, models: Sequence[ModelResult], column: str) -> Iterator[Table]:
    """How the shares of a column's grades have moved. Models with the same rows share their part of the table."""
    owners: dict[tuple[str | None, tuple[GradeShare, ...]], ModelResult] = {}
    for model in models:
        for entry in model.group_columns:
            if entry.column == column and entry.stability:
                owners.setdefault((model.dataset, entry.stability), model)
    if not owners:
        return
    first = context.audit.datasets[0]
    is_shared = len(owners) == len({dataset for dataset, _ in owners})
    records = [record for (_, shares), model in owners.items() for record in _grade_records(model, shares)]

    def section(record: Record) -> list[Cell]:
        return [Cell(str(record.dataset) if is_shared else context.label(context.result(record)))]

    def cell(record: Record) -> Cell:
        return replace(record_cell(context, record), edges=tuple(context.edges("psi")) if record.at else ())

    notes = ["This PSI has the grades as its bins, so it differs from that over the deciles of the scores."]
    notes += _on_grades(context, [grade for _, shares in owners for grade in shares])
    if any(model.weighted for model in models):
        notes.append("Shares are by weight.")
    built = table(
        context,
        f"stability {column}",
        f"The share of {context.units} by {column}, and each level’s part of the PSI against {first}",
        records,
        rows=Dimension(lambda record: (record.level, record.at), lambda one: [Cell(level_of(one).name)], ["Level"]),
        columns=each_measure(context, {"before": f"Share of {first}", "after": "Later share", "part": "PSI"}),
        sections=Dimension(lambda record: record.key, section),
        cell=cell,
        notes=notes,
        folded=all(model.labelled for model in models),  # with no truth, it is all that is known of the grades
    )
    yield replace(built, keeps_order=True)


def _grade_records(model: ModelResult, shares: Sequence[GradeShare]) -> Iterator[Record]:
    """Each grade's shares and its part of the PSI. Their total alone has a place, by which it is told from a grade."""
    decimals, unnamed = usual_decimals(), sum(grade.level is None for grade in shares)
    for grade in shares:
        others = "All others" if unnamed == 1 else f"Others that {'grew' if grade.after > grade.before else 'shrank'}"
        level, part = Level(By.GROUP, others if grade.level is None else grade.level), grade.contribution
        if part < 10**-decimals:  # a grade that has hardly moved should not lengthen the whole column
            part = round(part, decimals + 1)
        for key, value in {"before": grade.before, "after": grade.after, "part": part}.items():
            yield Record(key, Estimate(value), Role.REPORTED, *model.key, level)
    total = Estimate(sum(grade.contribution for grade in shares))
    yield Record("part", total, Role.REPORTED, *model.key, Level(By.GROUP, "Total"), at=1)


def _on_grades(context: Context, shares: Sequence[GradeShare]) -> Iterator[str]:
    if any(grade.level is None for grade in shares):
        yield "Grades that are not named on both data sets are pooled, which can hide a shift among them."
    if not all(grade.before and grade.after for grade in shares):
        yield f"An empty bin counts as half of one {context.unit}."


def _verdict(context: Context, models: Sequence[ModelResult], tables: Sequence[Table]) -> Iterator[Block]:
    """The summary words the findings, and the tables mark their values."""
    labelled = [model for model in models if model.labelled]
    unlabelled = [model for model in models if not model.labelled and not model.correction]
    if labelled:
        yield _introduction(context, labelled, tables)
    if unlabelled and context.config.adverse is None:
        yield paragraph(
            "Without a truth, groups are compared by how often they are flagged. No impact ratio is given, since that "
            "depends on whether being flagged is a benefit or a harm."
        )
    elif unlabelled:
        yield paragraph(
            "By a rule of thumb, an impact ratio under four fifths calls for a closer look; it is a finding here if "
            "chance cannot explain the difference. It does not show why the rates differ, or whether that is unfair."
        )


def _introduction(context: Context, models: Sequence[ModelResult], tables: Sequence[Table]) -> Paragraph:
    rule = ""
    if any(is_judged_as_risks(context, model) for model in models):
        rule = "Groups are judged by discrimination and calibration, since error rates differ wherever risks do."
    columns = dict.fromkeys(finding.column or "" for model in models for finding in findings_on(context, model))
    found = (
        "With all the comparisons allowed for, no difference between groups is both large and sure enough for a "
        "finding. That does not show that there is none."
    )
    if columns:
        in_main_part = {level_of(one).column for built in tables if not built.folded for one in records_of(built)}
        is_elsewhere = bool(in_main_part) and context.in_main_part("groups") and in_main_part.isdisjoint(columns)
        where = ", which the supplement tabulates" if is_elsewhere else ""
        found = (
            "With all the comparisons allowed for, the differences that are both large and sure enough for a finding "
            f"are by {joined(list(columns))}{where}."
        )
    return paragraph(sentences(rule, found), judged=[GroupGap])
