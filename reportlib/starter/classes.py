"""What the config must say of the truth's classes: their order, the positive one, and the rows that have none."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from reportlib.data.names import pair_holding
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column
from reportlib.starter.entries import Model, class_in_name
from reportlib.starter.evidence import auc
from reportlib.starter.files import IGNORED_LABEL
from reportlib.starter.interview import Interview
from reportlib.starter.settings import Choice, Question, Setting, blanks
from reportlib.starter.truth import Truth


def settings(truth: Truth, models: Sequence[Model], interview: Interview) -> list[Setting]:
    keys = interview.settle([*_labels(truth, models), *_positive(truth, models)])
    if "positive" in blanks(keys) and any(model.single_score and not model.has_confidence for model in models):
        keys.append(Setting("direction", "higher", "lower, if low scores point to the positive class"))
    return keys + interview.settle(list(_missing(truth, models)))


def _labels(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    """Lists of labels do not say in which order a vector has them."""
    vectors = [output.name for model in models for output in model.outputs if output.columns[0].vectors is not None]
    if truth.labels and vectors and truth.stored[0].listed_labels:
        choices = [Choice(truth.labels, "alphabetical, as in scikit-learn")]
        text = f"In which order does {vectors[0]} have the labels?"
        yield Setting("labels", Question(text, choices, typed="another order, with commas"))
    elif truth.labels:
        yield Setting("labels", truth.labels)


def _positive(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    """With no truth, the answers show the classes."""
    columns = [truth.column, *(model.output.calls for model in models)]
    column = next((column for column in columns if column.classes), None)
    scored = [model for model in models if model.single_score and not model.has_confidence]
    if not column or truth.labels or pair_holding(column.classes):
        return
    has_several = len(column.classes) > 2 or any(len(model.outputs[0].classes) > 2 for model in models)
    if has_several and not scored:
        return
    named = {class_in_name(model.outputs[0].columns[0], column) for model in scored}
    if len(named) == 1 and (key := named.pop()):
        yield Setting("positive", column.classes[key], f"as the name {scored[0].outputs[0].name} says")
    else:
        choices = _classes_to_find(column, scored[0] if scored else None)
        yield Setting("positive", Question("Which class is positive, the one to be found?", choices))
    if len(column.classes) > 2:
        yield Setting("negative", "rest")


def _classes_to_find(truth: Column, scored: Model | None) -> list[Choice]:
    """First the class that high scores point to or, with no such score, one such as `yes`, or the rarest."""
    ranked = []
    for key, name in truth.classes.items():
        share = truth.labels.among([key]).mean()
        side = next((vocabulary.SIDES[word] for word in key.split(":") if word in vocabulary.SIDES), 0.5)
        rank, evidence = side - share / 2, f"{share:.0%} of rows"
        if scored and scored.single_score and scored.real.classes:
            rank = auc(scored.single_score, scored.real.holding(pa.array(scored.real.labels.among([key])))).area
            evidence += f"; {scored.single_score.name} then has an AUC of {rank:.2f}"
        ranked.append((-rank, Choice(name, evidence)))
    return [choice for _, choice in sorted(ranked)]


def rows_to_leave_out(truth: Truth, models: Sequence[Model], interview: Interview) -> Iterator[Setting]:
    """Conditions of `where`."""
    if truth.file.ignoring == truth.name:
        yield Setting(truth.name, {"from": "0"}, f"{IGNORED_LABEL} marks the rows to ignore")
    answered = {key for model in models for key in model.output.calls.classes}
    if truth.column.classes.keys() >= {"-1", "0", "1"} and "-1" not in answered:
        choices = [Choice({"from": "0"}, "leave them out", "no truth"), Choice({"from": "-1"}, "keep them", "a class")]
        question = Question(f"What does -1 mean in {truth.name}? No model answers it.", choices)
        yield from interview.ask(truth.name, question).settings


def _missing(truth: Truth, models: Sequence[Model]) -> Iterator[Setting]:
    needed = [truth.column]
    for model in models:
        may_be_refusals = model.output.key == "predicted" and model.output.calls.has_blanks
        needed += [model.real] if may_be_refusals else [model.real, *model.outputs[0].columns]
    if column := next((column for column in needed if column.has_blanks), None):
        choices = [Choice("drop", "leave them out, and say so"), Choice("stop", "point at them, to be mended")]
        yield Setting("missing", Question(f"Some rows have no {column.name}. What then?", choices))
