"""Several data sets: matrices side by side, the opening's sentences and the appendix."""

import re

from tests.report.claims import phrase, table
from tests.report.names import key_of
from tests.report.reader.numbers import numbers_in
from tests.report.reader.page import text_of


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
