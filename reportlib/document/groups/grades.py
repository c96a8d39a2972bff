"""The table of how the grades' shares have moved."""

from collections.abc import Sequence

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import group_row, header, number_cell
from reportlib.document.context import Context
from reportlib.document.phrases import sentences
from reportlib.notation import usual_decimals
from reportlib.results.model import ModelResult
from reportlib.results.performance import GradeShare
from reportlib.stats.stability import LARGE_PSI, NOTABLE_PSI


def stability_table(context: Context, models: Sequence[ModelResult], column: str) -> Table:
    """For a column of grades. Models with the same rows share their part of the table."""
    owners: dict[tuple[str | None, tuple[GradeShare, ...]], ModelResult] = {}
    for model in models:
        for entry in model.group_columns:
            if entry.column == column and entry.stability:
                owners.setdefault((model.dataset, entry.stability), model)
    first = context.audit.datasets[0]
    head = header(["Level"], [f"Share of {first}", "Later share", "PSI"])
    is_shared = len(owners) == len({dataset for dataset, _ in owners})
    rows: list[Row] = []
    for (dataset, grades), model in owners.items():
        rows.append(group_row(str(dataset) if is_shared else context.label(model), len(head)))
        for grade in grades:
            shares = map(number_cell, (grade.before, grade.after))
            rows.append([Cell(_name(grade, grades)), *shares, _part_cell(grade.contribution)])
        total = sum(grade.contribution for grade in grades)
        rows.append([Cell("Total"), Cell(), Cell(), number_cell(total, [NOTABLE_PSI, LARGE_PSI])])

    every = [grade for _, grades in owners for grade in grades]
    notes = ["This PSI has the grades as its bins, so it differs from that over the deciles of the scores."]
    if any(grade.level is None for grade in every):
        notes.append("Grades that are not named on both data sets are pooled, which can hide a shift among them.")
    if not all(grade.before and grade.after for grade in every):
        notes.append(f"An empty bin counts as half of one {context.unit}.")
    if any(model.weighted for model in models):
        notes.append("Shares are by weight.")
    caption = f"The share of {context.units} by {column}, and each level’s part of the PSI against {first}."
    return Table(f"stability {column}", caption, [head], rows, note=sentences(*notes))


def _name(grade: GradeShare, grades: Sequence[GradeShare]) -> str:
    if grade.level is not None:
        return grade.level
    if sum(other.level is None for other in grades) == 1:
        return "All others"
    return "Others that grew" if grade.after > grade.before else "Others that shrank"


def _part_cell(part: float) -> Cell:
    """A grade that has hardly moved should not lengthen the whole column."""
    decimals = usual_decimals()
    return number_cell(round(part, decimals + 1) if part < 10**-decimals else part)
