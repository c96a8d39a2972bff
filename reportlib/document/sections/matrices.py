"""Each model's confusion matrix: estimated condition in the rows, real condition in the columns."""

from collections.abc import Iterator

from reportlib.document.answers import (
    all_unanswered_cell,
    answered_cells,
    counted_as_errors,
    has_refusals_by_class,
    matrix_decimals,
    unanswered_in,
)
from reportlib.document.blocks import Block, Cell, Heading, Table, paragraph
from reportlib.document.cells import centred, undefined_note
from reportlib.document.classes.by_class import class_blocks, heat_maps_note
from reportlib.document.context import Context, is_binary, is_plain_result
from reportlib.document.counting import merged_note
from reportlib.document.phrases import WEIGHTED_NOTE, decision_phrase, runs_note, sentences
from reportlib.metrics import METRICS
from reportlib.notation import amount, interval, point, stated_percent
from reportlib.results.model import ModelResult

CELL_NAMES = {
    "tp": "true positive",
    "fp": "false positive",
    "fn": "false negative",
    "tn": "true negative",
}
ERROR_TYPES = {"fp": " (Type I error)", "fn": " (Type II error)"}
RATE_NAMES = {
    "tpr": "TPR, sensitivity, recall",
    "fpr": "FPR, fall-out",
    "fnr": "FNR, miss rate",
    "tnr": "TNR, specificity",
}


def matrices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    if context.binary and context.explains:
        yield paragraph(
            "Each rate stands under the real class that is its denominator. TPR and FNR share the real positives "
            "and add up to 1; FPR and TNR share the real negatives and add up to 1."
        )
    yield from heat_maps_note(context)
    for model in context.labelled:
        if len(context.audit.models) > 1 and not (context.words.for_a_journal and is_binary(model)):
            yield Heading(model.name, 2)
        yield from matrix_blocks(context, model)


def matrix_blocks(context: Context, model: ModelResult) -> Iterator[Block]:
    """One model's matrix, or its results by class."""
    if is_binary(model):
        yield binary_matrix(context, model)
    else:
        yield from class_blocks(context, model)


def binary_matrix(context: Context, model: ModelResult) -> Table:
    """The four counts, with each rate under the real class that is its denominator."""

    def count(key: str, tone: str) -> Cell:
        name = CELL_NAMES[key] if words.for_a_journal else CELL_NAMES[key] + ERROR_TYPES.get(key, "")
        return Cell(_amount(model, getattr(answered_cells(model), key)), (name,), "center", tone=tone, slot=key)

    words = context.words
    positive, negative = model.positive or "", model.negative or ""
    head = [
        [Cell(), centred(words.real_axis, span=2)],
        [Cell(words.estimated_axis), centred(positive), centred(negative)],
    ]
    rows = [
        [Cell(positive), count("tp", "right"), count("fp", "wrong")],
        [Cell(negative), count("fn", "wrong"), count("tn", "right")],
    ]
    if has_refusals_by_class(model):
        rows.append([Cell(words.no_answer), _unanswered_cell(model, positive), _unanswered_cell(model, negative)])
    elif model.abstains:
        rows.append([Cell(words.no_answer), all_unanswered_cell(model, 2)])
    foot = [
        [Cell(), _rate_cell(context, model, "tpr"), _rate_cell(context, model, "fpr")],
        [Cell(), _rate_cell(context, model, "fnr"), _rate_cell(context, model, "tnr")],
    ]
    source = "" if is_plain_result(context, model) else f", from {decision_phrase(model)}"
    caption = f"{words.matrix} of {model.name}{source}. The {words.positive_class} is “{positive}”."
    return Table(f"matrix {model.name}", caption, head, rows, foot, sentences(*_binary_notes(context, model)))


def _amount(model: ModelResult, mass: float | None) -> str:
    return amount(mass or 0, matrix_decimals([model]))


def _unanswered_cell(model: ModelResult, real: str) -> Cell:
    return Cell(_amount(model, unanswered_in(model, real)), align="center", tone="wrong")


def _rate_cell(context: Context, model: ModelResult, key: str) -> Cell:
    rate = model.metrics[key]
    fraction = f"{_amount(model, rate.numerator)}/{_amount(model, rate.denominator)}"
    formula = f"{METRICS[key].formula} = " if context.explains and not model.abstains else ""
    lines = [f"{formula}{fraction} = {point(rate)}"]
    if rate.value is not None:
        level = stated_percent(context.audit.confidence)  # in full, the words would not fit a journal's column
        lines.append(f"{level} {'CI' if context.words.for_a_journal else 'interval'} {interval(rate)}")
    name = context.words.name(key) if context.words.for_a_journal else RATE_NAMES[key]
    return Cell(name, tuple(lines), "center", slot=key, value=rate.value, low=rate.low, high=rate.high)


def _binary_notes(context: Context, model: ModelResult) -> Iterator[str]:
    yield merged_note([model])
    if model.abstains:
        yield counted_as_errors(context.words, [model])
    if model.weighted:
        yield WEIGHTED_NOTE
    yield runs_note([model])
    yield undefined_note((METRICS[key].short, model.metrics[key]) for key in RATE_NAMES)
    if model.cross_validated:
        tpr, fpr = (point(model.cross_validated.metrics[key]) for key in ("tpr", "fpr"))
        rates = f"TPR is {tpr} and FPR {fpr}"
        if context.words.for_a_journal:
            rates = f"sensitivity is {tpr} and the false positive rate {fpr}"
        yield f"These are the apparent counts and rates. Cross-validated, {rates}."
