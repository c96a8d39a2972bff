"""Which of a file's outputs are models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportlib.starter import joins
from reportlib.starter.columns import Column, some_of
from reportlib.starter.entries import Model
from reportlib.starter.evidence import NEARLY_ALL, answers_to, is_miscoded
from reportlib.starter.files import File
from reportlib.starter.interview import Interview
from reportlib.starter.outputs import Naming, Output, outputs_for_labels, outputs_in, own_words
from reportlib.starter.settings import Choice, Question
from reportlib.starter.truth import Truth


class Chosen(NamedTuple):
    models: list[Model]
    offers: list[Model]  # to be written as comments


def candidates_in(file: File, spare: Sequence[Column], truth: Truth) -> list[Model]:
    """A model for each output, with answers and the scores that go with them as one."""
    real = joins.truth_of(file, truth)
    if truth.labels:
        outputs = list(outputs_for_labels(file, spare, truth.labels, is_apart=not truth.is_in(file)))
    else:
        outputs = outputs_in(file, spare, truth.column)
    for output in [output for output in outputs if output.name == truth.name]:  # in another file
        outputs.remove(output)
        is_copy = output.strength(real) == 1 or not real.classes
        if not is_copy or not any(other.naming >= Naming.SCORE for other in outputs):
            outputs.append(replace(output, naming=Naming.SURE))  # as in a submission
    models = [Model(file, truth, real, output) for output in outputs]
    answers = [model for model in models if model.output.key == "predicted" and model.output.naming > Naming.NONE]
    for model in sorted(answers, key=lambda model: (not _is_coded_as_the_truth(model), -model.output.naming)):
        if partner := _partner(model, models):
            models[models.index(partner)] = replace(model, scores=partner.output)
            models.remove(model)
    return models


def _is_coded_as_the_truth(model: Model) -> bool:
    return bool(model.truth.labels) or answers_to(model.output.calls, model.truth.column)


def _partner(model: Model, others: Sequence[Model]) -> Model | None:
    """The named scores that a model's answers follow from, that rate them, or whose name says that they belong."""
    answers = model.output

    def follows(scores: Output) -> bool:
        return bool(model.truth.labels) or scores.strength(answers.calls) >= NEARLY_ALL

    def belongs(scores: Output) -> bool:
        if replace(model, scores=scores).has_confidence:
            return True
        if answers.naming is Naming.HINT:  # such as `decision`
            return scores.strength(answers.calls) == 1
        has_its_name = scores.naming is Naming.SURE and own_words(scores.name) == own_words(answers.name)
        suits = scores.key == "scores" or len(model.truth.column.classes) <= 2
        return follows(scores) or (has_its_name and suits)

    def likeness(other: Model) -> tuple[bool, int, Naming, tuple[bool, bool]]:
        scores = other.output
        return follows(scores), len(own_words(scores.name) & own_words(answers.name)), scores.naming, _fullness(scores)

    named = [other for other in others if other.output.key != "predicted" and other.output.naming >= Naming.SCORE]
    return max((other for other in named if belongs(other.output)), key=likeness, default=None)


def choose(candidates: Sequence[Model], interview: Interview, may_be_none: bool) -> Chosen:
    """The models that their names settle; or else those that the user picks."""
    named = _named(candidates)
    others = sorted((model for model in candidates if model not in named), key=_likelihood, reverse=True)
    offers = [model for model in others if _is_worth_offering(model, named)]
    if named or may_be_none:
        return with_more(named, offers, interview, "Are any of these columns models too?")
    picked = interview.pick(Question("Which columns are models?", [model.choice for model in others]), several=True)
    if picked or not others:
        return Chosen([model for model in others if model.choice in picked], [])
    # A blank can take only the columns that need the same keys beside it.
    choices = [model.choice for model in others if _other_keys(model) == _other_keys(others[0])]
    first = replace(others[0], question=Question("Which column is the model's?", choices))
    return Chosen([first], [model for model in offers if model is not others[0]])


def with_more(models: list[Model], offers: list[Model], interview: Interview, text: str) -> Chosen:
    """Ask which of the offers to add. With nobody to ask, they stay offers."""
    choices = [model.choice._replace(label=model.name if model.place else model.output.name) for model in offers]
    audited = some_of(model.name if model.place else model.output.name for model in models) or "the other files"
    question = Question(text, [Choice(None, f"audit only {audited}", "none"), *choices])
    picked = interview.pick(question, several=True) if offers else []
    added = [model for model, choice in zip(offers, choices, strict=True) if choice in picked]
    return Chosen(models + added, [] if picked else offers)


def _other_keys(model: Model) -> list[object]:
    details = [(key, isinstance(value, Question) or value) for key, value, *_ in model.details(None)]
    return [model.output.key, model.scores, *details]


def _named(candidates: Sequence[Model]) -> list[Model]:
    """The models that a name vouches for, unless that name has a rival or the values speak against it."""
    candidates = list(filter(_suits_the_truth, candidates))
    named = [model for model in candidates if model.naming is Naming.SURE]
    if not named:
        named = [model for model in candidates if model.naming is Naming.SCORE]
        if any(_is_rival(other, model) for model in named for other in candidates if other is not model):
            return []
    if any(model.truth.is_open and _is_for_a_rival(model) for model in named):
        return []
    named = [model for model in named if not any(_restates(model, other) for other in named)]
    return [model for model in named if not _is_doubtful(model)]


def _is_rival(other: Model, model: Model) -> bool:
    """Of a model that is only called a score. Probabilities that are all called scores are no rivals."""
    if other.naming is Naming.SCORE:
        return not (_looks_like_an_output(model) and _looks_like_an_output(other))
    is_plain = not own_words(model.output.name) and not model.has_confidence
    if other.naming is Naming.HINT and other.output.key == "predicted":
        return model.output.strength(other.output.calls) < NEARLY_ALL
    return not is_plain and _looks_like_an_output(other) and other.output.bears_on(other.real)


def _restates(model: Model, other: Model) -> bool:
    """Whether it is the other's output in a lesser form, as `logits` is of `probs`, and `pred_id` of `pred`."""
    if model is other:
        return False
    if model.output.key == "predicted":
        is_recoded = _is_coded_as_the_truth(other) and not _is_coded_as_the_truth(model)
        return is_recoded and other.output.strength(model.output.calls) == 1
    scores = other.outputs[0]
    if scores.key == "predicted" or own_words(scores.name) != own_words(model.output.name):
        return False
    return bool(other.scores) or _fullness(model.output) < _fullness(scores)


def _fullness(scores: Output) -> tuple[bool, bool]:
    return scores.is_probability, scores.key == "scores"


def _looks_like_an_output(model: Model) -> bool:
    return model.output.key != "score" or model.output.is_probability


def _suits_the_truth(model: Model) -> bool:
    """With several classes, a lone score is seldom a model."""
    return model.output.key != "score" or len(model.truth.column.classes) <= 2


def _is_for_a_rival(model: Model) -> bool:
    """Whether its name ties it to another truth, as pred_topic is tied to true_topic."""
    telling = own_words(model.output.name) - own_words(model.truth.name)
    return any(telling & own_words(rival) for rival in model.truth.rivals)


def _is_doubtful(model: Model) -> bool:
    is_coded_otherwise = model.output.key != "score" and is_miscoded(model.output.calls, model.real)
    scores = model.output.matrix
    is_constant = model.output.key == "score" and scores.size and np.nanmin(scores) == np.nanmax(scores)
    if model.is_perfect or is_coded_otherwise or is_constant:
        return True
    return _is_for_a_rival(model) or not _suits_the_truth(model)


def _is_worth_offering(model: Model, named: Sequence[Model]) -> bool:
    if model.output.name in model.truth.rivals or _is_for_a_rival(model) or not _suits_the_truth(model):
        return False
    if any(_restates(model, other) for other in named):
        return False
    return model.naming >= Naming.SCORE or (model.output.bears_on(model.real) and not model.is_perfect)


def _likelihood(model: Model) -> float:
    strength = -0.3 if _is_doubtful(model) else model.output.strength(model.real)
    return strength + 0.15 * (model.naming + _looks_like_an_output(model))
