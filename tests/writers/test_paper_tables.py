import random
from collections import Counter
from dataclasses import replace

import pytest

from reportlib.document.blocks import Cell, Figure, Heading, Table, paragraph
from reportlib.document.cells import NOT_APPLICABLE, ROLE_WORDS, group_row, header
from reportlib.document.typesetting import typeset
from reportlib.results.records import Record, Role
from reportlib.stats.estimate import Estimate
from reportlib.writers.page_breaks import introductions, unbroken_runs
from reportlib.writers.paper_tables import fitted
from reportlib.writers.widths import bracketed


def estimate(value, role=Role.REPORTED):
    cell = Cell(align="right", record=Record("auc", Estimate(value, value - 0.05, value + 0.05), role))
    return typeset(Table("key", "", [header([], ["AUC"])], [[cell]])).rows[0][0]


def grid(names, measures, groups=("",), seed=0):
    draw = random.Random(seed)
    head = header(["Model"], [f"measure{n}" for n in range(measures)])
    rows = []
    for group in groups:
        rows += [group_row(group, len(head))] if group else []
        rows += [
            [Cell(f"model{n}"), *(estimate(draw.uniform(0.1, 0.9)) for _ in range(measures))] for n in range(names)
        ]
    return Table("key", "Caption.", [head], rows)


def printed(cell):
    interval = [bracketed(cell)] if cell.bounds else []
    return "\n".join([" ".join([cell.text, *interval]), *cell.notes])


def readings(table):
    """Each value with its group and the titles of its row and column, whichever way round they stand."""
    group = ""
    for row in table.rows:
        if row[0].tone == "group":
            group = row[0].text
        for title, cell in zip(table.head[-1][1:], row[1:], strict=False):
            yield group, frozenset([row[0].text, title.text]), cell.text


@pytest.mark.parametrize(("value", "text"), [(0.74, "0.740 (0.690–0.790)"), (0.02, "0.020 (−0.030 to 0.070)")])
def test_an_estimate_is_one_line(value, text):
    rows = [group_row("All", 2), [Cell("m"), estimate(value)]]
    [(table, _)] = fitted(Table("key", "", [header(["Model"], ["AUC (CI)"])], rows))
    assert [[*map(printed, row)] for row in (*table.head, *table.rows)] == [["Model", "AUC (CI)"], ["All"], ["m", text]]
    assert table.rows[0][0].span == 2


def test_a_table_writes_all_its_intervals_one_way():
    rows = [[Cell("a"), estimate(0.5), estimate(0.5)], [Cell("b"), estimate(0.5), estimate(0.02)]]
    [(table, _)] = fitted(Table("key", "", [header(["Model"], ["AUC", "Intercept"])], rows))
    assert [*map(printed, table.rows[0])] == ["a", "0.500 (0.450 to 0.550)", "0.500 (0.450 to 0.550)"]


@pytest.mark.parametrize(
    ("names", "measures", "parts", "first_title", "lines"),
    [(9, 3, 1, "measure0", 1), (3, 6, 1, "model0", 1), (9, 6, 1, "measure0", 2), (9, 10, 2, "measure0", 1)],
)
def test_a_wide_table_is_transposed_then_stacked_then_split(names, measures, parts, first_title, lines):
    tables = [table for table, _ in fitted(grid(names, measures))]
    assert len(tables) == parts and tables[0].head[-1][1].text == first_title
    assert len(printed(tables[0].rows[0][1]).splitlines()) == lines


def test_a_turned_table_has_no_row_of_dashes():
    table = grid(2, 6, ["A", "B"])
    rows = [[*row[:-1], NOT_APPLICABLE] if place in (1, 2) else row for place, row in enumerate(table.rows)]
    [(turned, _)] = fitted(replace(table, rows=rows))
    assert [row[0].text for row in turned.rows].count("measure5") == 1


def test_one_model_on_several_data_sets_is_not_turned_into_a_long_column():
    [(table, _)] = fitted(grid(1, 6, ["A", "B"]))
    assert table.head[-1][1].text == "measure0" and len(table.rows) == 4


@pytest.mark.parametrize("seed", range(40))
def test_each_value_keeps_its_row_column_and_group(seed):
    draw = random.Random(seed)
    table = grid(draw.randint(1, 12), draw.randint(1, 25), draw.choice([[""], ["A"], ["A", "B", "C"]]), seed)
    parts = [part for part, _ in fitted(table)]
    assert Counter(reading for part in parts for reading in readings(part)) == Counter(readings(table))
    for part in parts:
        assert all(sum(cell.span for cell in row) == part.width for row in part.rows)
        runs = unbroken_runs(part)
        assert [row for run in runs for row in run] == list(part.rows)
        assert all(run[-1][0].tone != "group" for run in runs)


def test_turned_columns_never_lose_their_names():
    table = grid(3, 6)
    [(turned, _)] = fitted(table)
    assert [[cell.text for cell in row] for row in turned.head] == [["", "Model"], ["", "model0", "model1", "model2"]]
    continued = [*table.rows[:2], [Cell(), *table.rows[2][1:]]]
    [(upright, _)] = fitted(replace(table, rows=continued))
    assert upright.head[0][1].text == "measure0"


@pytest.mark.parametrize("across", ["", "Threshold"])
def test_a_transposed_table_gains_no_decimals(across):
    values = [estimate(0.5)] * 5 + [estimate(0.0502)]
    [(turned, _)] = fitted(replace(grid(2, 6), rows=[[Cell(name), *values] for name in "ab"], across=across))
    assert [printed(turned.rows[row][1]) for row in (0, -1)] == ["0.500 (0.450–0.550)", "0.0502 (0.0002–0.1002)"]
    assert turned.head[-1][0].text == across


def test_a_models_second_row_goes_below_its_first_when_turned():
    table = grid(3, 6, ["Tuned", "Held"])
    rows = list(table.rows)
    for place in (3, 2, 1):
        name = replace(rows[place][0], notes=("cross-validated",))
        rows.insert(place + 1, [name, *[Cell()] * 5, estimate(place / 10, Role.CROSS_VALIDATED)])
    [(turned, _)] = fitted(replace(table, rows=rows))
    texts = [[printed(cell).strip() for cell in row] for row in turned.rows]
    assert texts[7:10] == [
        ["Cross-validated:", "", "", ""],
        ["measure5", "0.100 (0.050–0.150)", "0.200 (0.150–0.250)", "0.300 (0.250–0.350)"],
        ["Held"],
    ]


def test_apparent_stands_over_only_the_measures_that_are_also_cross_validated():
    rows = []
    for name, *values in grid(3, 6).rows:
        apparent, held_out = ([estimate(cell.value, role) for cell in values] for role in ROLE_WORDS)
        rows.append([replace(name, notes=("score ≥ 2", "apparent")), *apparent])
        rows.append([replace(name, notes=("cross-validated",)), *[Cell()] * 4, *held_out[4:]])
    [(turned, _)] = fitted(replace(grid(3, 6), rows=rows))
    titles = [printed(row[0]).strip() for row in turned.rows]
    assert titles[3:] == ["measure3", "Apparent:", "measure4", "measure5", "Cross-validated:", "measure4", "measure5"]
    assert [cell.notes for cell in turned.rows[4][1:]] == [("score ≥ 2",)] * 3


def test_rows_stay_under_the_note_that_tells_what_they_are():
    table = grid(12, 1)
    rows = [*table.rows[:7], [Cell(), Cell(notes=("cross-validated",))], *table.rows[7:]]
    assert unbroken_runs(replace(table, rows=rows)) == [rows[:7], rows[7:]]


def test_a_turned_table_writes_all_its_intervals_one_way():
    values = [estimate(0.5)] * 5 + [estimate(0.02)]
    [(turned, _)] = fitted(replace(grid(2, 6), rows=[[Cell(name), *values] for name in "ab"]))
    assert [printed(turned.rows[row][1]) for row in (0, -1)] == ["0.500 (0.450 to 0.550)", "0.020 (−0.030 to 0.070)"]


def test_a_few_short_groups_stay_on_one_page():
    assert len(unbroken_runs(grid(2, 1, "ABCD"))) == 1
    assert len(unbroken_runs(grid(3, 1, "ABCD"))) == 4
    assert len(unbroken_runs(grid(7, 0, "AB"))) == 1


def test_columns_under_one_title_are_not_parted():
    titles = [Cell(), *(Cell(f"model{n}", span=2) for n in range(7))]
    rows = [[Cell(f"row{n}"), *(estimate(0.5) for _ in range(14))] for n in range(9)]
    parts = [part for part, _ in fitted(Table("key", "", [titles, header([""], ["yes", "no"] * 7)], rows))]
    assert len(parts) > 1 and [cell for part in parts for cell in part.head[0][1:]] == titles[1:]


def test_only_a_short_introduction_stays_with_what_follows():
    short, long, table = paragraph("A line."), paragraph("Many words. " * 100), grid(1, 1)
    figure = Figure("key", "", "", None)
    blocks = [Heading("A"), short, table, short, figure, Heading("B"), long, table, Heading("C"), short, short, figure]
    assert introductions(blocks) == {1, 9, 10}
    assert introductions([Heading("A", 1), short, Heading("B", 2), short, Heading("C", 1), table]) == {1}


def test_a_group_of_tall_rows_breaks_only_on_request():
    table = grid(6, 1, "ABC")
    rows = [row if len(row) == 1 else [row[0], replace(row[1], notes=("p = 0.5",))] for row in table.rows]
    table = replace(table, rows=rows)
    assert [len(run) for run in unbroken_runs(table, parts_tall_groups=True)] == [3, 1, 1, 2] * 3
    assert [len(run) for run in unbroken_runs(table)] == [7] * 3
