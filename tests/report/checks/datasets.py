"""Several data sets: matrices side by side and the opening's sentences."""

import re

from tests.report.claims import phrase, table
from tests.report.names import key_of
from tests.report.reference.studies import shift


@table("matrices", "grid")
def matrices_side_by_side(grid, table):
    positive, negative = grid.class_names
    for part in grid.parts.values():
        flagged, passed, rates = (row for row in table.rows if row.under == part.name)
        assert (flagged.name, passed.name) == (positive, negative)
        for name, model in part.models.items():
            counts = model.at_threshold
            for real, above, below, names in (
                (positive, counts.tp, counts.fn, ["TPR", "FNR"]),
                (negative, counts.fp, counts.tn, ["FPR", "TNR"]),
            ):
                column = f"{name}: Real: {real}"
                assert (flagged[column].number, passed[column].number) == (above, below)
                assert rates[column].numbers == (above, above + below, below, above + below)
                assert re.findall("[A-Z]+", rates[column].text) == names


def assert_is_range(lowest, highest, values):
    assert (lowest, highest or lowest) == (min(values), max(values))


@phrase(r"change in (AUC|Gini|balanced accuracy) is from # on (\w+) to # on (\w+), a difference of # \(# to #\)")
def least_favourable_shift(study, model, measure, before, first, after, later, *difference):
    key, results = key_of(measure), study.grid.results_of(model.name)
    assert (before, after) == (results[first][key].value, results[later][key].value)
    assert difference == shift(results[first], results[later], key)
    labelled = [part for part in study.grid.later if part.is_labelled]
    others = [
        one[key].value - study.grid.models[name][key].value for part in labelled for name, one in part.models.items()
    ]
    assert difference[0] == min(others)
