"""Grades on several data sets, and the table of characteristics."""

import numpy as np
from scipy import stats

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near


def grades_of(study):
    return {
        f"{part.name}: {name}": level
        for part in study.parts.values()
        for name, level in part.first.levels("grade").items()
    }


@figure("groups-grade", "grid")
def forest_of_grades(study, figure):
    (colour,) = figure.drawing.marker_colours
    for panel in figure.drawing.panels:
        key = {"Prevalence": "prevalence", "O/E": "observed_expected"}[panel.x_label]
        expected = {f"{name} (n = {level.n})": near(level[key]) for name, level in grades_of(study).items()}
        assert panel.intervals(colour) == expected


@phrase(r"The lowest prevalence: (\w+: \w+) #; (\w+: \w+) #; (\w+: \w+) #; and # more")
def forest_of_grades_alt_text(study, model, *found):
    grades = grades_of(study.grid)
    lowest = sorted(grades, key=lambda name: grades[name].prevalence)[:3]
    assert found == (*(part for name in lowest for part in (name, grades[name].prevalence)), len(grades) - 3)


@table("risks-grade", "grid")
def grades_against_their_risks(study, table):
    for row, level in zip(table.rows, grades_of(study).values(), strict=True):
        assert (row["n"].number, row["Positives"].number) == (level.n, level.positives)
        assert row["Predicted"].number == level.scores.mean()
        assert (row["Observed"].numbers, row["O/E"].numbers) == (level["prevalence"], level["observed_expected"])
        posterior = stats.beta(level.positives + 0.5, level.n - level.positives + 0.5)
        assert row["Jeffreys p"].number == posterior.cdf(level.scores.mean())


@table("stability-grade")
def shares_of_the_grades(study, table):
    before = study.first.rows["grade"].value_counts(normalize=True)
    for row in table.rows:
        after = study.parts[row.under].first.rows["grade"].value_counts(normalize=True)[before.index]
        if row.name == "Total":
            assert row["PSI"].number == stats.entropy(before, after) + stats.entropy(after, before)
            continue
        a, b = before[row.name], after[row.name]
        assert (row[f"Share of {study.reference.name}"].number, row["Later share"].number) == (a, b)
        assert row["PSI"].number == (b - a) * np.log(b / a)


@table("characteristics")
def characteristics(study, table):
    size, length, *levels = table.rows
    for name, part in study.parts.items():
        model = part.first
        for label, rows in zip(study.class_names, (model.rows[model.truth], model.rows[~model.truth]), strict=True):
            column = f"{name}: {label}"
            assert size[column].numbers == (len(rows), len(rows) / model.n)
            assert length[column].numbers == tuple(rows["length"].quantile([0.5, 0.25, 0.75]))
            for row in levels:
                is_level = rows[row.under] == row.name
                assert row[column].numbers == (is_level.sum(), is_level.mean())
