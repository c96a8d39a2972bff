"""Each model's confusion matrix: estimated condition in the rows, real condition in the columns."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Cell, Explorer, Heading, Row, Table, paragraph
from reportlib.document.cells import (
    DASH,
    centred,
    count_cell,
    header,
    metric_cell,
    numeric,
    undefined_in,
    undefined_note,
)
from reportlib.document.context import Context, is_binary
from reportlib.document.phrases import decision_phrase, runs_note, sentences, threshold_sign
from reportlib.metrics import METRICS
from reportlib.notation import amount, interval, number
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult

CELL_NAMES = {
    "tp": "true positive",
    "fp": "false positive (Type I error)",
    "fn": "false negative (Type II error)",
    "tn": "true negative",
}
RATE_NAMES = {
    "tpr": "TPR, sensitivity, recall",
    "fpr": "FPR, fall-out",
    "fnr": "FNR, miss rate",
    "tnr": "TNR, specificity",
}
CLASS_COLUMNS = {"tpr": "Recall", "tnr": "Specificity", "ppv": "Precision"}
MOST_CLASSES = 12  # a wider matrix does not fit a page
MOST_CONFUSIONS = 20  # listed in its place, in about half a page
WEIGHTED_NOTE = "The cells are sums of weights."


def matrices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    if context.binary:
        yield paragraph(
            "Each rate stands under the real class that is its denominator. TPR and FNR share the real positives "
            "and add up to 1; FPR and TNR share the real negatives and add up to 1."
        )
    for model in context.labelled:
        if len(context.audit.models) > 1:
            yield Heading(model.name, 2)
        yield from matrix_blocks(context, model)


def matrix_blocks(context: Context, model: ModelResult) -> Iterator[Block]:
    """One model's matrix, with its explorer or its results by class."""
    if is_binary(model):
        yield binary_matrix(context, model)
        if model.explorer:
            yield Explorer(context.style(model), model.explorer, threshold_sign(model), model.score_levels)
    else:
        yield class_matrix(model) if len(model.classes) <= MOST_CLASSES else confusions_table(model)
        yield class_table(context, model)


def binary_matrix(context: Context, model: ModelResult) -> Table:
    """The four counts, with each rate under the real class that is its denominator."""

    def count(key: str, tone: str) -> Cell:
        return Cell(amount(getattr(model.confusion, key)), (CELL_NAMES[key],), "center", tone=tone, slot=key)

    positive, negative = model.positive or "", model.negative or ""
    head = [
        [Cell(), centred("Real condition", span=2)],
        [Cell("Estimated condition"), centred(positive), centred(negative)],
    ]
    rows = [
        [Cell(positive), count("tp", "right"), count("fp", "wrong")],
        [Cell(negative), count("fn", "wrong"), count("tn", "right")],
    ]
    foot = [
        [Cell(), _rate_cell(context, model, "tpr"), _rate_cell(context, model, "fpr")],
        [Cell(), _rate_cell(context, model, "fnr"), _rate_cell(context, model, "tnr")],
    ]
    caption = f"Confusion matrix of {model.name}, from {decision_phrase(model)}. The positive class is “{positive}”."
    return Table(f"matrix {model.name}", caption, head, rows, foot, sentences(*_binary_notes(model)))


def _rate_cell(context: Context, model: ModelResult, key: str) -> Cell:
    rate = model.metrics[key]
    fraction = f"{amount(rate.numerator or 0)}/{amount(rate.denominator or 0)}"
    lines = [f"{METRICS[key].formula} = {fraction} = {number(rate.value)}"]
    if rate.value is not None:
        lines.append(f"{context.level} interval {interval(rate)}")
    return Cell(RATE_NAMES[key], tuple(lines), "center", slot=key)


def _binary_notes(model: ModelResult) -> Iterator[str]:
    if model.weighted:
        yield WEIGHTED_NOTE
    yield runs_note([model])
    yield undefined_note((METRICS[key].short, model.metrics[key]) for key in RATE_NAMES)
    if model.cross_validated:
        tpr, fpr = (number(model.cross_validated.metrics[key].value) for key in ("tpr", "fpr"))
        yield f"These counts are at the tuned threshold. Cross-validated, TPR is {tpr} and FPR {fpr}."


def class_matrix(model: ModelResult) -> Table:
    """The whole matrix of a model of several classes, with each class's recall beneath."""
    assert model.matrix
    names = list(model.matrix)
    head = [[Cell(), centred("Real condition", span=len(names))], header(["Estimated condition"], names)]
    rows = []
    for estimated in names:
        row = [Cell(estimated)]
        for real in names:
            tone = "right" if real == estimated else ""
            row.append(Cell(amount(model.matrix[real][estimated]), align="right", tone=tone))
        rows.append(row)
    foot = [[Cell("Recall"), *(numeric(number(result.metrics["tpr"].value)) for result in model.classes)]]
    caption = f"Confusion matrix of {model.key}, from {decision_phrase(model)}."
    note = sentences(WEIGHTED_NOTE if model.weighted else "", runs_note([model]))
    return Table(f"matrix {model.key}", caption, head, rows, foot, note)


def confusions_table(model: ModelResult) -> Table:
    """The largest cells off the diagonal, in place of a matrix that is too wide."""
    assert model.matrix
    confusions = [
        (mass, real, estimated)
        for real, row in model.matrix.items()
        for estimated, mass in row.items()
        if mass and real != estimated
    ]
    confusions.sort(key=lambda confusion: -confusion[0])
    head = header(["Estimated condition", "Real condition"], ["Count"])
    rows = [[Cell(estimated), Cell(real), count_cell(mass)] for mass, real, estimated in confusions[:MOST_CONFUSIONS]]
    caption = f"The commonest confusions of {model.key}, from {decision_phrase(model)}."
    note = f"With {len(model.matrix)} classes the whole matrix is too wide to print. It is in report.json."
    return Table(f"matrix {model.name}", caption, [head], rows or [[Cell("None", span=len(head))]], note=note)


def class_row(context: Context, result: ClassResult, with_auc: bool) -> Row:
    """One class against the rest."""
    row = [Cell(result.name), count_cell(result.positives)]
    if with_auc:
        row += [metric_cell(context, result, "auc"), centred(result.band or DASH)]
    return row + [metric_cell(context, result, key) for key in CLASS_COLUMNS]


def class_table(context: Context, model: ModelResult) -> Table:
    """Each class against the rest."""
    with_auc = "auc" in model.metrics
    head = header(["Class"], ["n"])
    if with_auc:
        head += [numeric("AUC"), centred("Band")]
    head += map(numeric, CLASS_COLUMNS.values())
    rows = [class_row(context, result, with_auc) for result in model.classes]
    caption = f"{model.key}: each class against the rest, with {context.level} intervals."
    note = undefined_in([(f"“{result.name}”", result) for result in model.classes], ["auc", *CLASS_COLUMNS])
    return Table(f"classes {model.key}", caption, [head], rows, note=note, folded=len(rows) > MOST_CLASSES)
