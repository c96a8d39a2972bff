"""What matrices say of unanswered rows, and how they round their counts."""

from collections.abc import Iterable

from reportlib.document.blocks import Cell
from reportlib.document.vocabulary import Vocabulary
from reportlib.notation import amount, amount_decimals
from reportlib.results.model import ModelResult
from reportlib.results.performance import Confusion

NO_ANSWER = Vocabulary().no_answer


def counted_as_errors(words: Vocabulary, models: Iterable[ModelResult]) -> str:
    """A note on the matrix's extra row."""
    note = f"An {words.unanswered} case counts against the rates of its real class, so FNR and FPR include it."
    if any(model.abstains and not has_refusals_by_class(model) for model in models):
        note += " Where there are only a few, they are not given by class."
    return note


def has_refusals_by_class(model: ModelResult) -> bool:
    """Whether some rows went unanswered, and enough for their real classes to be shown."""
    return model.abstains and bool(model.unanswered and model.unanswered.by_class)


def unanswered_in(model: ModelResult, real: str | None) -> float:
    """How much of a real class went unanswered, if that is shown."""
    return (model.unanswered.by_class or {}).get(real or "", 0) if model.unanswered else 0


def all_unanswered_cell(model: ModelResult, classes: int) -> Cell:
    """The matrix's extra row, where it is not shown by class."""
    assert model.unanswered
    return Cell(f"{amount(model.unanswered.n)} in all", align="center", span=classes)


def matrix_decimals(models: Iterable[ModelResult]) -> int:
    """Those of every count in a table of these models' matrices. Only weights and runs make any."""
    masses: list[float] = []
    for model in models:
        if model.confusion:
            cells = answered_cells(model)
            masses += [cells.tp, cells.fn, cells.fp, cells.tn]
        else:
            masses += [mass for row in (model.matrix or {}).values() for mass in row.values()]
        if model.unanswered and model.unanswered.by_class:
            masses += model.unanswered.by_class.values()
    return amount_decimals(masses)


def answered_cells(model: ModelResult) -> Confusion:
    """The four cells of a two-class matrix, without what stands in its extra row."""
    cells = model.answered.confusion if model.answered else model.confusion
    assert cells
    return cells
