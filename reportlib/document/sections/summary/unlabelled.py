"""What the summary says of rows with no truth."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Cell, Paragraph, Table, paragraph
from reportlib.document.cells import count_cell, group_row, header, metric_cell, model_cell
from reportlib.document.context import Context, by_dataset, by_model
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import runs_note, sentences, threshold_phrase
from reportlib.document.sections.summary.table import conditions_note
from reportlib.notation import joined_few, percent
from reportlib.results.model import ModelResult

MOST_DESCRIBED = 4  # in the opening; the table has them all
MOST_CLASSES = 20  # the commonest, for each model


def unlabelled_opening(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    """For a report in which no row has a truth."""
    text = (
        f"These {context.units} have no truth, so this report cannot say how often {model_noun().indefinite} is right."
    )
    flagging = by_model(model for model in models if "selection_rate" in model.metrics)
    shares = [f"{shares_flagged(results)} for {name}" for name, results in flagging.items()]
    if shares:
        opening = "Across the data sets, the" if context.is_grid else "The"
        text += f" {opening} share that is flagged is {joined_few(shares, MOST_DESCRIBED)}."
    return paragraph(text, role="lead")


def shares_flagged(results: Sequence[ModelResult]) -> str:
    """The range of the shares that a model flags, such as: 17% to 25%."""
    shares = [model.metrics["selection_rate"].value or 0 for model in results]
    lowest, highest = percent(min(shares)), percent(max(shares))
    return lowest if lowest == highest else f"{lowest} to {highest}"


def unlabelled_tables(context: Context, models: Sequence[ModelResult]) -> Iterator[Table]:
    """The share that each model flags or, with several classes, calls each class."""
    note = sentences(runs_note(models), conditions_note(context, models))
    of_two_classes = [model for model in models if not model.classes]
    if of_two_classes:
        yield _flagged_table(context, of_two_classes, note)
    of_several = [model for model in models if model.classes]
    if of_several:
        yield _class_shares(context, of_several, note)


def _flagged_table(context: Context, models: Sequence[ModelResult], note: str) -> Table:
    head = header([model_noun().title], ["n", "Flagged"])
    rows = []
    for dataset, alike in by_dataset(models).items():
        if context.is_grid:
            rows.append(group_row(dataset, len(head)))
        for model in alike:
            threshold = () if model.threshold is None else (threshold_phrase(model),)
            name = model_cell(context, model, *threshold)
            rows.append([name, count_cell(model.n), metric_cell(context, model, "selection_rate")])
    caption = f"The share of {context.units} that is flagged where there is no truth, with {context.level} intervals."
    return Table("unlabelled", caption, [head], rows, note=note)


def _class_shares(context: Context, models: Sequence[ModelResult], note: str) -> Table:
    head = header(["Estimated class"], ["Share"])
    rows = []
    for model in models:
        rows.append(group_row(f"{context.label(model)}: {context.count(model.n)}", len(head), context.style(model)))
        commonest = sorted(model.classes, key=lambda result: -(result.metrics["selection_rate"].value or 0))
        rows += [
            [Cell(result.name), metric_cell(context, result, "selection_rate")] for result in commonest[:MOST_CLASSES]
        ]
    if any(len(model.classes) > MOST_CLASSES for model in models):
        note = sentences(f"Only the {MOST_CLASSES} commonest classes are listed.", note)
    caption = (
        f"The share of {context.units} that is given each class where there is no truth, "
        f"with {context.level} intervals."
    )
    return Table("unlabelled classes", caption, [head], rows, note=note)
