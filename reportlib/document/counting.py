"""What a table must say of merged classes and unanswered rows, since it may be read on its own."""

from collections.abc import Sequence

from reportlib.document.context import Context, by_model
from reportlib.document.phrases import in_quotes, sentences
from reportlib.notation import joined, joined_few
from reportlib.results.model import ModelResult

MOST_NAMED = 12  # classes or answers in one sentence


def counting_note(context: Context, models: Sequence[ModelResult]) -> str:
    """For a table of these models' rates."""
    abstaining = [model for model in models if model.abstains]
    if not abstaining:
        return merged_note(models)
    unanswered = f"{unanswered_subject(context)} ({indeterminate_answers(context, abstaining)}) count as errors"
    if abstaining[0].confusion:
        unanswered += ", but the predictive values and the selection rate count only real calls"
    return sentences(merged_note(models), f"{unanswered}.")


def unanswered_subject(context: Context) -> str:
    """At the start of a sentence."""
    return "Indeterminate results" if context.words.for_a_journal else f"Unanswered {context.units}"


def merged_note(models: Sequence[ModelResult]) -> str:
    """Which classes are behind a negative class that stands for several. The positive one's name lists its own."""
    results = by_model(models)
    names_by_classes: dict[str, list[str]] = {}
    for name, alike in results.items():
        merged = merged_negatives(alike)
        if merged:
            names_by_classes.setdefault(merged, []).append(name)
    notes = []
    for merged, names in names_by_classes.items():
        whose = "" if len(names) == len(results) else f" of {joined(names)}"
        notes.append(f"The negative class{whose} merges {merged}.")
    return sentences(*notes)


def merged_negatives(results: Sequence[ModelResult]) -> str:
    """The classes that count as negative in any of a model's results, if they are several."""
    names = dict.fromkeys(name for model in results for name in model.negative_classes)
    return joined_few(in_quotes(names), MOST_NAMED) if len(names) > 1 else ""


def indeterminate_answers(context: Context, models: Sequence[ModelResult]) -> str:
    """The answers that stand for no class, as the config lists them. The rows' own text is never printed."""
    names = {model.name for model in models}
    answers = [answer for cell in context.plan.cells if cell.model.name in names for answer in cell.model.abstain]
    if any(answer.casefold() == "rest" for answer in answers):
        return "any answer that is no class"
    printed = dict.fromkeys(f"“{context.named(answer)}”" if answer else "a blank" for answer in answers)
    return joined_few(list(printed), MOST_NAMED, "or")
