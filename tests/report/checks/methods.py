"""The level of the intervals, the constants of the methods, and what became of the rows."""

from tests.report.claims import phrase, table
from tests.report.reader.numbers import numbers_in


@phrase(r"# intervals?|two-sided at #")
def confidence_level(study, model, before, after):
    assert (before or after) == study.confidence


@phrase(r"p-value.{0,60} is below #")
def significance_level(study, model, level):
    assert level == 1 - study.confidence


@phrase(r"specificities from # to #")
def range_of_the_partial_auc(study, model, low, high):
    assert (low, high) == (0.8, 1)


@phrase(r"the folds of the #-fold cross-validation")
def folds_of_the_predictions(study, model, folds):
    assert folds == study.data[study.config["fold"]].nunique()


@phrase(r"by #-fold cross-validation")
def folds_of_the_tuning(study, model, folds):
    assert folds == 10


@phrase(r"Newcombe’s method #")
def newcombes_method(study, model, number):
    assert number == 5


@phrase(r"^(Table|Figure) #(?=\. (.+))")
def numbering(study, model, kind, number, caption):
    parts = study.page.tables if kind == "Table" else study.page.figures
    assert parts[int(number.value) - 1].caption == f"{kind} {number}. {caption}"


@table("rows")
def row_counts(study, table):
    """Models with the same rows of a data set share a line."""
    rows = {row.name: row for row in table.rows}
    for part in study.parts.values():
        place = part.name and f" on {part.name}"
        for name, model in part.models.items():
            row = rows.get(name + place) or rows[f"Every model{place}"]
            chosen = len(part.chosen_rows(name))
            assert (row["Read"].number, row["Eligible"].number) == (len(study.data), chosen)
            assert (row["Dropped"].number, row["Used"].number) == (chosen - model.n, model.n)


@phrase(r"(?:within a margin of|The margin of non-inferiority is) (.+?[a-zA-Z]\.)")
def margins(study, model, text):
    assert [number.value for number in numbers_in(text)] == list(study.config["margin"].values())


@phrase(r"averaged over # random splits")
def repeats_of_the_tuning(study, model, repeats):
    assert repeats == 30  # for any sample as small as these


@phrase(r"A finding on groups needs # confidence")
def confidence_of_findings(study, model, level):
    assert level == 0.99
