"""The questions that no other depends on: which class is positive, and how a model's columns are to be read."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reportlib.data.names import label_key, pair_holding
from reportlib.starter import vocabulary
from reportlib.starter.classes import ANOTHER_ORDER, coding, strays
from reportlib.starter.columns import Column, some_of, words_of
from reportlib.starter.evidence import CLEARLY, Auc, add_up, auc
from reportlib.starter.models import Model
from reportlib.starter.outputs import Output
from reportlib.starter.settings import Choice, Keys, Question, Value, fillings
from reportlib.starter.texts import PATTERNS
from reportlib.starter.truth import Truth

STRAYS = (Choice("rest", "they count as errors", "refusals"), Choice(None, "the build is to point at them", "faults"))
THRESHOLDS = (
    Choice("youden", "the cut with the most sensitivity plus specificity"),
    Choice({"sensitivity": "0.9"}, "the strictest cut that finds 90% of the positives"),
    Choice({"specificity": "0.9"}, "the laxest cut that clears 90% of the negatives"),
)


def sides(truth: Truth, models: Sequence[Model]) -> Keys:
    """Which class is positive. With no truth, the answers show the classes."""
    column = next((c for c in (truth.column, *(model.output.calls for model in models)) if c.classes), None)
    if not column or truth.labels:
        return {}
    score = next((model for model in models if model.single_score and not model.has_confidence), None)
    has_several = len(column.classes) > 2 or any(len(model.outputs[0].classes) > 2 for model in models)
    if has_several and not score:
        return {}
    if pair := pair_holding(column.classes):
        return {"positive": pair[0]}
    keys: Keys = {"positive": _which_is_positive(column, score)}
    return keys | {"negative": "rest"} if len(column.classes) > 2 else keys


def _which_is_positive(column: Column, model: Model | None) -> Question:
    """The class that high scores point to comes first; with no score, the rarest."""
    text = "Which class is positive, the one to be found?"
    score = model.single_score if model else None
    if score and score.is_probability:
        text = f"Which class is positive, the one whose probability {score.name} is?"
    ranks = {}
    for key, name in column.classes.items():
        if model and score and model.real.classes:
            area = _auc_for(key, score, model.real).area
            ranks[Choice(name, f"high values of {score.name} then give an AUC of {area:.2f}")] = -area
        else:
            share = column.labels.among([key]).mean()
            ranks[Choice(name, f"{share:.0%} of rows")] = share
    return Question(text, sorted(ranks, key=ranks.__getitem__))


def labels(truth: Truth, models: Sequence[Model]) -> Keys:
    """Where a case can have several."""
    if not truth.labels:
        return {}
    vectors = [output.name for model in models for output in model.outputs if output.columns[0].vectors is not None]
    if not vectors or not truth.stored[0].listed_labels:
        return {"labels": truth.labels}
    choices = [Choice(truth.labels, "alphabetical, as in scikit-learn")]
    return {"labels": Question(f"In which order does {vectors[0]} have the labels?", choices, typed=ANOTHER_ORDER)}


def missing(truth: Truth, models: Sequence[Model], offered: Sequence[Column], has_traffic: bool) -> Keys:
    needed = [truth.column, *offered]
    for model in models:
        if not has_traffic:
            needed.append(model.real)
        may_be_refusals = model.output.key == "predicted" and model.output.calls.has_blanks
        if not may_be_refusals:
            needed += model.outputs[0].columns
    column = next((column for column in needed if column.has_blanks), None)
    choices = [Choice("drop", "leave them out, and say so"), Choice("stop", "point at them, to be mended")]
    if column is None:
        return {}
    text = f"Some rows have no {column.name}. What then?"
    if column.name == truth.column.name and not truth.column.has_blanks:
        text = f"Some cases are not in {truth.file.path}. What then?"
    return {"missing": Question(text, choices)}


def rows_to_leave_out(truth: Truth, models: Sequence[Model]) -> Keys:
    """Conditions of `where`."""
    if truth.file.ignoring == truth.name:
        return {truth.name: {"from": "0"}}
    has_minus_1 = truth.column.classes.keys() >= {"-1", "0", "1"}
    if has_minus_1 and not any("-1" in model.output.calls.classes for model in models):
        choices = [Choice({"from": "0"}, "leave them out", "no truth"), Choice({"from": "-1"}, "keep them", "a class")]
        return {truth.name: Question(f"What does -1 mean in {truth.name}? No model answers it.", choices)}
    return {}


def of_model(model: Model, positive: Value) -> Keys:
    first, keys = model.outputs[0], Keys()
    if first.key != "predicted" and first.matrix.size:
        score = model.single_score
        keys |= _of_one_score(model, score, positive) if score else _score_type(model, first)
    keys |= coding(model)
    if model.output.readings:
        choices = [Choice(r.pattern, f"{PATTERNS[r.pattern]}; in {r.share:.0%} of rows") for r in model.output.readings]
        text = f"{model.output.name} holds free text. Where is the class in it?"
        keys["extract"] = Question(text, choices, typed="a regular expression with one group")
    elif model.truth.column.classes and model.output.key == "predicted":
        keys |= _abstain(model)
    return keys


def _abstain(model: Model) -> Keys:
    answers = model.output.calls
    found = some_of(["blanks"] * answers.has_blanks + strays(model))
    return {"abstain": Question(f"{answers.name} also holds {found}. What are they?", STRAYS)} if found else {}


def _of_one_score(model: Model, score: Column, positive: Value) -> Keys:
    if model.has_confidence:
        has_two_classes = len(model.output.calls.classes) <= 2
        if model.is_called_confident and not (has_two_classes and (score.numbers < 0.5).any()):
            return {"score_type": "confidence"}
        choices = [Choice("confidence", f"the probability of the class in {model.output.name}")]
        choices += [Choice("probability", "that of the positive class")] if has_two_classes else []
        return {"score_type": Question(f"What is {score.name}?", choices)}
    is_logit = score.says(vocabulary.LOGIT) and not score.is_probability
    keys: Keys = {"score_type": "logit"} if is_logit else {}
    keys |= _direction(model, score, positive) if positive and model.real.classes else {}
    return keys if model.scores else keys | _threshold(model, score, has_default=is_logit or score.is_probability)


def _direction(model: Model, score: Column, positive: Value) -> Keys:
    """While the positive class is open, its question settles a probability's direction, but no other score's."""
    names = next(fillings(positive))
    likeliest = str(names[0] if isinstance(names, list) else names)
    area, error = _auc_for(label_key(likeliest), score, model.real)
    is_called_negative = any(vocabulary.SIDES.get(word) is False for word in score.words)
    is_open = isinstance(positive, Question) and not score.is_probability
    if area >= 0.5 - CLEARLY * error and not is_called_negative and not is_open:
        return {}
    choices = [
        Choice("higher", f"AUC {area:.2f} for {likeliest}"),
        Choice("lower", f"AUC {1 - area:.2f} for {likeliest}"),
    ]
    text = f"Which values of {score.name} point to the positive class?"
    return {"direction": Question(text, choices if area > 0.5 else choices[::-1])}


def _auc_for(key: str, score: Column, truth: Column) -> Auc:
    return auc(score, truth.holding(pa.array(truth.labels.among([key]), mask=truth.labels.codes < 0)))


def _threshold(model: Model, score: Column, has_default: bool) -> Keys:
    cuts = [column for column in model.file.columns if column.is_numeric and column.says(vocabulary.THRESHOLD)]
    stated = [Choice(f"{np.nanmedian(cut.numbers):.15g}", f"{cut.name} holds {cut.summary}") for cut in cuts]
    scores = [column for column in model.file.columns if column.is_fractional and column not in cuts]
    if len(cuts) == len(scores) == 1 and cuts[0].distinct == 1:
        return {"threshold": stated[0].value}
    if has_default and not cuts:
        return {}
    rules = THRESHOLDS if model.truth.stored else [Choice({"top": "0.1"}, "flag a tenth of the rows")]
    return {"threshold": Question(f"Where is {score.name} cut?", [*stated, *rules], typed="a number")}


def _score_type(model: Model, output: Output) -> Keys:
    """Of a score for each class, or for each label."""
    tool, scores = model.file.tool, output.matrix
    if tool.score_type and output.name == tool.scores[-1]:
        return {"score_type": tool.score_type}
    if output.is_probability if model.truth.labels else add_up(scores):
        return {}
    if set(words_of(output.name)) & vocabulary.LOGIT:
        return {"score_type": "logit"}
    choices = [Choice("probability", "each is its class's, as it stands")] if output.is_probability else []
    choices.append(Choice("logit", "logarithms, or the input of a softmax or a sigmoid"))
    if model.scores or (len(output.classes) > 2 and not model.truth.labels):  # else it would need a threshold
        choices.append(Choice("value", "they only rank"))
    return {"score_type": Question(f"{output.name} does not add up to 1. What does it hold?", choices)}
