"""What matrices and the methods say of unanswered rows."""

from collections.abc import Iterator

from reportlib.document.context import Context
from reportlib.document.references import Citations
from reportlib.results.model import ModelResult
from reportlib.results.performance import Confusion

NO_ANSWER = "No answer"  # the matrix's extra row
COUNTED_AS_ERRORS = (
    "In the rates, an unanswered positive is a false negative, and an unanswered negative a false positive."
)


def unanswered_in(model: ModelResult, real: str | None) -> float:
    """How much of a real class went unanswered."""
    return model.unanswered.by_class[real or ""] if model.unanswered else 0


def answered_cells(model: ModelResult) -> Confusion:
    """The four cells of a two-class matrix, without what stands in its extra row."""
    cells = model.answered.confusion if model.answered else model.confusion
    assert cells
    return cells


def answers_methods(context: Context, cite: Citations) -> Iterator[str]:
    """How unanswered rows were counted."""
    models = [model for model in context.labelled if model.abstains]
    if models:
        yield (
            f"Answers that were no class were counted as errors, and no {context.unit} was left out for that reason; "
            "coverage is the share answered."
        )
    if any(model.confusion for model in models):
        yield (
            "With two classes, they were false negatives among the positives and false positives among the negatives, "
            f"as in an intention-to-diagnose analysis {cite('schuetz')}, but were not counted in the selection rate."
        )
    if any(model.classes for model in models):
        yield "With several classes, they lowered the recall of their real class, and formed no class of their own."
    if any("auc" in model.metrics for model in models):
        yield f"Measures of the scores used every {context.unit}’s score, whether or not it was answered."
    if any(model.answered and model.answered.metrics.keys() - model.metrics.keys() for model in models):
        yield f"Where unanswered {context.units} had no usable score, scores were assessed on the answered ones alone."
    if context.shows("coverage") and any(model.coverage_curve for model in context.labelled):
        yield (
            f"Accuracy against coverage {cite('el-yaniv')} ranks the answers by the probability of the estimated "
            "class, and never splits ties."
        )
