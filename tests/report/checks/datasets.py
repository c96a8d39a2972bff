"""The grid of models by data sets: its tables and its opening sentences."""

import re

from tests.report.checks.summary import assert_flags_the_same_rows
from tests.report.checks.thresholds import operating_points
from tests.report.claims import grid_table, phrase
from tests.report.names import filled, key_of, value_for
from tests.report.reader.numbers import numbers_in
from tests.report.reader.page import text_of
from tests.report.reference.models import BANDS, band_of


def each_result(grid, table, parts):
    """Each row with its data set and model, once it is sure that none is missing."""
    places = [(row.under.partition(":")[0], row.name) for row in table.rows]
    assert list(dict.fromkeys(places)) == [(part.name, name) for part in parts for name in grid.models]
    for row, (dataset, name) in zip(table.rows, places, strict=True):
        yield row, grid.parts[dataset], grid.parts[dataset].models[name]


@grid_table("summary")
def main_table(grid, table):
    for row, part, model in each_result(grid, table, grid.parts.values()):
        for key, cell in filled(row):
            assert cell.numbers == value_for(model, key, row["Model"].text)
        if not model.is_binary:
            assert numbers_in(row.under) == (model.n,)
            continue
        assert numbers_in(row.under) == (model.n, model.positives, model.prevalence)
        if part is grid.reference and "cross-validated" not in row["Model"].text:
            assert_flags_the_same_rows(model, "≥", row["Model"].number)


@grid_table(r"(probability-)?measures(-\d+)?|calibration-errors")
def other_measures(grid, table):
    for row, _, model in each_result(grid, table, grid.parts.values()):
        for key, cell in filled(row):
            assert cell.numbers == value_for(model, key, row["Model"].text)


@grid_table("auc-scale")
def bands_on_each_dataset(grid, table):
    assert table.names() == list(BANDS)
    for row, highest in zip(table.rows, [*BANDS.values(), 1][1:], strict=True):
        assert row["AUC range"].numbers[0] == BANDS[row.name]
        assert row["AUC range"].numbers[1].value == highest
        for part in grid.parts.values():
            bands = {name: model["auc"].mapped(band_of) for name, model in part.models.items()}
            inside = [name + ("" if of.low == of.high else "†") for name, of in bands.items() if of.value == row.name]
            assert row[part.name].text == ", ".join(inside)


@grid_table("matrices")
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


@grid_table("operating-points")
def operating_points_where_tuned(grid, table):
    home = grid.config["tune_on"]
    for row in table.rows:
        row.under, _, dataset = row.under.partition(" on ")
        assert dataset == home
    operating_points(grid.parts[home], table)


def assert_is_range(lowest, highest, values):
    assert (lowest, highest or lowest) == (min(values), max(values))


@phrase(r"has an? (AUC|balanced accuracy) of # on (\w+) and (?:from )?#(?: to #)? on (\w+)(?: and (\w+))?, (but|with)")
def level_and_range(study, model, measure, level, first, lowest, highest, *rest):
    *others, ending = filter(None, rest)
    values = {dataset: result[key_of(measure)].value for dataset, result in study.grid.results_of(model.name).items()}
    assert (first, level) == next(iter(values.items()))
    assert_is_range(lowest, highest, [values[dataset] for dataset in others])
    assert (ending == "with") == ([first, *others] == list(values))


@phrase(r"falls clearly to # \(# to #\) on (\w+)")
def clear_fall(study, model, value, low, high, dataset):
    key = "auc" if model.is_binary else "balanced_accuracy"
    fallen = study.grid.results_of(model.name)[dataset][key]
    assert (value, low, high) == fallen
    assert fallen.high < study.grid.models[model.name][key].low


@phrase(r"(sensitivity|specificity)(?: is)? from # to #(?=.*? on (\w+) and (\w+)\.)")
def range_elsewhere(study, model, measure, lowest, highest, *datasets):
    assert list(datasets) == [part.name for part in study.grid.later]
    assert_is_range(lowest, highest, [part.models[model.name][key_of(measure)].value for part in study.grid.later])


@phrase(r"accuracy of # on (\w+) and from # to # on \D+ with a macro F1 of # and from # to #")
def accuracy_and_f1(study, model, accuracy, first, least_accuracy, most_accuracy, f1, least_f1, most_f1):
    assert (first, accuracy, f1) == (study.name, model["accuracy"].value, model["macro_f1"].value)
    later = [part.models[model.name] for part in study.grid.later]
    assert_is_range(least_accuracy, most_accuracy, [result["accuracy"].value for result in later])
    assert_is_range(least_f1, most_f1, [result["macro_f1"].value for result in later])


@phrase(r"^Tables? #(?: (?:and|to) #)?, in the appendix")
def pointer_to_the_appendix(study, model, first, last):
    """It names all the tables that the appendix has under its section's heading, and no others."""
    (pointer,) = study.page.main.xpath(
        f".//p[starts-with(., 'Table{'s' if last else ''} {first}')][contains(., 'appendix')]"
    )
    (target,) = study.page.main.xpath(".//*[@id = $id]", id=pointer.find("a").get("href").removeprefix("#"))
    assert text_of(target).startswith(f"Table {first}.")
    section = text_of(pointer.xpath("preceding::h2")[-1])
    captions = study.page.main.xpath(".//*[starts-with(@id, 'table-')][preceding::h2[1] = 'Appendix']/*[1]")
    moved = [text_of(caption) for caption in captions if text_of(caption.xpath("preceding::h3")[-1]) == section]
    assert [numbers_in(text)[0].value for text in moved] == list(
        range(int(first.value), int((last or first).value) + 1)
    )
