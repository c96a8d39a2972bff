"""Results by group and by fold."""

import re
from statistics import mean, stdev

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.names import key_of, measures_in
from tests.report.reference.differences import largest_gap


@table("groups-.+|folds")
def levels_table(study, table):
    column = study.config["fold"] if table.id == "folds" else table.id.removeprefix("groups-")
    for model in study.models.values():
        rows = {row.name: row for row in table.rows if row.under in (None, model.name)}
        assert list(rows) == list(model.levels(column))
        for name, level in model.levels(column).items():
            assert rows[name]["n"].number == level.n
            if model.is_binary:
                assert rows[name]["Positives"].number == level.positives
            for key, cell in measures_in(rows[name]):
                assert cell.numbers == level[key], (model.name, name, key)


@figure("groups-.+")
def forest_plot(study, figure):
    drawing, column = figure.drawing, figure.id.removeprefix("groups-")
    assert len(drawing.panels) == 3
    for panel in drawing.panels:
        key = key_of(panel.x_label)
        for model in study.models.values():
            (colour,) = [drawing.key(model.name).colour] if drawing.legend else drawing.marker_colours
            expected = {f"{name} (n = {level.n})": near(level[key]) for name, level in model.levels(column).items()}
            assert panel.intervals(colour) == expected
        if len(study.models) == 1:
            assert panel.dotted_verticals() == near([study.first[key].value])


@phrase(r"by (\w+)\. The lowest (\w+): (.+)\.")
def forest_alt_text(study, model, column, measure, listed):
    def lowest(level):
        return min(one.levels(column)[level][key_of(measure)].value for one in study.models.values())

    levels = sorted(model.levels(column), key=lowest)
    assert listed == "; ".join(f"{level} {lowest(level):.3f}" for level in levels)


@table("gaps")
def gaps_table(study, table):
    assert table.names() == list(study.models)
    for row in table.rows:
        for key, cell in measures_in(row):
            gap, higher, lower = largest_gap(study.models[row.name], row["By"].text, key)
            assert cell.numbers == gap
            assert re.findall("“(.+?)”", cell.text) == [higher, lower]


@phrase(r"worst where (\w+) is “(\w+)”: its (\w+) is # \(# to #\)\D+# overall")
def worst_level(study, model, column, name, measure, value, low, high, overall):
    levels, key = model.levels(column), key_of(measure)
    assert (value, low, high) == levels[name][key]
    assert overall == model[key].value
    assert name == min(levels, key=lambda level: levels[level][key].high)
    assert high.value < overall.value


@table("fold-spread")
def spread_over_folds(study, table):
    for row in table.rows:
        model, key = study.models[row.name], key_of(row["Measure"].text)
        values = [float(fold[key].value) for fold in model.levels(study.config["fold"]).values()]
        assert row["Pooled"].number == model[key].value
        assert (row["Mean"].number, row["SD"].number) == (mean(values), stdev(values))
        assert row["Range"].numbers == (min(values), max(values))
        assert row["Folds"].number == len(values)
