"""What matrices say of unanswered rows, and how they round their counts."""

from collections.abc import Iterable

from reportlib.document.vocabulary import Vocabulary
from reportlib.notation import amount_decimals
from reportlib.results.model import ModelResult
from reportlib.results.performance import Confusion

NO_ANSWER = Vocabulary().no_answer


def counted_as_errors(words: Vocabulary) -> str:
    """A note on the matrix's extra row."""
    return (
        f"In the rates, an {words.unanswered} case is a false negative if it is really positive, and otherwise a "
        "false positive."
    )


def unanswered_in(model: ModelResult, real: str | None) -> float:
    """How much of a real class went unanswered."""
    return model.unanswered.by_class[real or ""] if model.unanswered else 0


def matrix_decimals(models: Iterable[ModelResult]) -> int:
    """Those of every count in a table of these models' matrices. Only weights and runs make any."""
    masses: list[float] = []
    for model in models:
        if model.confusion:
            cells = answered_cells(model)
            masses += [cells.tp, cells.fn, cells.fp, cells.tn]
        else:
            masses += [mass for row in (model.matrix or {}).values() for mass in row.values()]
        if model.unanswered:
            masses += model.unanswered.by_class.values()
    return amount_decimals(masses)


def answered_cells(model: ModelResult) -> Confusion:
    """The four cells of a two-class matrix, without what stands in its extra row."""
    cells = model.answered.confusion if model.answered else model.confusion
    assert cells
    return cells
