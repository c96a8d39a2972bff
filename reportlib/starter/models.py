"""Which of a file's outputs are models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from reportlib.data.names import label_key
from reportlib.starter import joins, vocabulary
from reportlib.starter.columns import Column, some_of
from reportlib.starter.evidence import NEARLY_ALL, answers_to, is_miscoded
from reportlib.starter.files import File
from reportlib.starter.interview import Interview
from reportlib.starter.outputs import Naming, Output, outputs_for_labels, outputs_in, own_words
from reportlib.starter.settings import Choice, Keys, Question, Value
from reportlib.starter.truth import Truth

MOST_ALONE, MOST_TOGETHER = 3, 10  # of the columns that a blank lists as models
ROUNDING = 0.005  # of a probability with two decimals
NO_MODELS = vocabulary.NO_OUTPUT | vocabulary.PERSONAL | (vocabulary.ANY_TRUTH - vocabulary.LABEL)


@dataclass(frozen=True, eq=False)
class Model:
    file: File
    truth: Truth
    real: Column  # the truth of the file's rows; blanks if they cannot be lined up with it
    output: Output  # its answers, or its scores if it has no answers
    scores: Output | None = None  # those that go with its answers
    was_asked: Value = None  # what to write for `output`, if a question chose it
    place: Keys = field(default_factory=dict)  # `name`, `file`, `where` and such

    @property
    def outputs(self) -> list[Output]:
        return [self.scores, self.output] if self.scores else [self.output]

    @property
    def naming(self) -> Naming:
        return max(output.naming for output in self.outputs)

    @property
    def words(self) -> frozenset[str]:
        """Those that tell it from other models. The forms of one output, such as `logit` and `prob`, have the same."""
        return frozenset(own_words(self.output.name))

    @property
    def single_score(self) -> Column | None:
        first = self.outputs[0]
        return first.columns[0] if first.key == "score" and not self.truth.labels else None

    def is_perfect_where(self, part: Mapping[str, str]) -> bool:
        if self.truth.labels:
            return all(
                own.cells == real.cells for own, real in zip(self.output.columns, self.truth.stored, strict=False)
            )
        real = self.real
        for name, value in part.items():
            real = real.only_where(self.file.table.labels(name).among([label_key(value)]))
        return any(output.strength(real) == 1 for output in self.outputs)

    @cached_property
    def has_confidence(self) -> bool:
        """Whether its score may be the probability of whichever class was predicted."""
        score, answers = self.single_score, self.output.calls
        if not score or not self.scores or not score.is_probability:
            return False
        even_share = 1 / max(len(answers.classes), len(self.real.classes), 2)
        is_never_under = np.nanmin(score.numbers) >= even_share - ROUNDING  # as the likeliest class never is
        if is_never_under:
            return self.is_called_confident or self.scores.strength(answers) < 1
        return self.is_called_confident and self.scores.strength(answers) < NEARLY_ALL

    @property
    def is_called_confident(self) -> bool:
        """A pipeline's `label` and `score` keep those names when they are saved as columns."""
        score = self.outputs[0].columns[0]
        is_a_pipelines = (self.output.name.casefold(), score.name.casefold()) == ("label", "score")
        return is_a_pipelines or score.name == self.file.tool.confidence or score.says(vocabulary.CONFIDENCE)

    @property
    def choice(self) -> Choice:
        output = self.output
        values = f"for {some_of(output.classes)}" if output.classes else output.columns[0].summary
        evidence = "; ".join(filter(None, [values, output.evidence(self.real)]))
        return Choice(output.name, evidence, str(self.place.get("name", "")))

    @property
    def columns(self) -> Keys:
        keys: Keys = {output.key: output.name for output in self.outputs}
        return keys | {self.output.key: self.was_asked or self.output.name}


Chosen = tuple[list[Model], list[Model]]  # the models, and others to offer as comments


def choose_models(file: File, files: Sequence[File], truth: Truth, interview: Interview) -> Chosen:
    """The models that their names settle, or else those that the user picks."""
    candidates = _candidates(file, truth)
    ranked = sorted(candidates, key=_likelihood, reverse=True)
    likely = list(filter(_is_likely, ranked))
    named = _named([model for model in candidates if model in likely])
    if named or not ranked or _may_hold_no_model(file, files, truth, likely):
        others = [model for model in likely if model not in named]
        models, offers = with_more(named, others, interview, "Are any of these columns models too?")
        rivals = [model for model in offers if _rivals(model, named)]
        return _one_of([named, named + rivals], interview) if named and rivals else (models, offers)
    options = {model.choice: model for model in ranked}
    question = Question("Which column is a model's?", list(options))
    if picked := interview.pick(question, several=True):
        return [replace(options[choice], was_asked=choice.value) for choice in picked], []
    if len(likely or ranked) == 1:
        return [replace(ranked[0], was_asked=Question(question.text, [ranked[0].choice], "another column"))], []
    return _one_of(_alone_and_together(likely or ranked, file), interview)


def _alone_and_together(ranked: Sequence[Model], file: File) -> list[list[Model]]:
    """Each of the likeliest by itself, and then all in the order of the file."""
    listed = [replace(model, was_asked=model.output.name) for model in ranked]
    called = [model for model in listed if model.naming > Naming.NONE]
    together = called if len(called) > 1 else listed[:MOST_TOGETHER]
    in_order = sorted(together, key=lambda model: file.columns.index(model.output.columns[0]))
    return [*([model] for model in together[:MOST_ALONE]), in_order]


def _rivals(model: Model, named: Sequence[Model]) -> bool:
    """Beside a named model, mere numbers and flags are taken for its inputs, and a `logit` for another form of it."""
    is_another = model.output.bears_on(model.real) and all(model.words != other.words for other in named)
    column = model.output.columns[0]
    is_an_input = model.naming is Naming.NONE and (column.is_numeric or column.is_indicator)
    is_a_rating = column.says(vocabulary.RATER | vocabulary.ANY_TRUTH)
    has_answers = answers_to(model.output.calls, model.real) and not is_an_input and not is_a_rating
    return is_another and (model.naming >= Naming.SCORE or has_answers)


def _one_of(sets: Sequence[list[Model]], interview: Interview) -> Chosen:
    """Several answers cannot share one blank, so each candidate is a whole set of models."""
    options = {}
    for models in sets:
        name = " + ".join(model.output.name for model in models)
        evidences = (model.output.evidence(model.real) for model in models)
        evidence = models[0].choice.evidence if len(models) == 1 else ", ".join(filter(None, evidences))
        options[Choice(name, evidence)] = models
    return options[interview.fork_on_the_models("model", Question("Which columns are models?", list(options)))], []


def _may_hold_no_model(file: File, files: Sequence[File], truth: Truth, likely: Sequence[Model]) -> bool:
    """Whether other files have the models, and this one has the truth or a copy of it."""
    if truth.is_in(file) and not all(map(truth.is_in, files)):
        return True
    others_have_models = any(other.has_outputs or not truth.is_in(other) for other in files if other is not file)
    return others_have_models and bool(likely) and all(model.is_perfect_where({}) for model in likely)


def with_more(models: list[Model], offers: list[Model], interview: Interview, text: str) -> Chosen:
    """Ask which of the offers to add. With nobody to ask, they stay offers."""
    audited = some_of(model.choice.name for model in models) or "the other files"
    choices = [Choice(None, f"audit only {audited}", "none"), *(model.choice for model in offers)]
    picked = interview.pick(Question(text, choices), several=True) if offers else []
    added = [replace(model, was_asked=model.choice.value) for model in offers if model.choice in picked]
    return models + added, [] if picked else offers


@lru_cache
def _candidates(file: File, truth: Truth) -> list[Model]:
    """A model for each output, with answers and the scores that go with them as one."""
    real, spare = joins.truth_of(file, truth), truth.spare_in(file)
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
    for model in sorted(answers, key=lambda model: (_fullness(model), model.naming), reverse=True):
        if partner := _partner(model, models):
            models[models.index(partner)] = replace(model, scores=partner.output)
            models.remove(model)
    return models


def _partner(model: Model, others: Sequence[Model]) -> Model | None:
    """The named scores that a model's answers follow from, that rate them, or whose name says that they belong."""
    answers, found = model.output, {}
    for other in others:
        scores = other.output
        if scores.key == "predicted" or scores.naming < Naming.SCORE:
            continue
        follows = bool(model.truth.labels) or scores.strength(answers.calls) >= NEARLY_ALL
        are_sure = answers.naming is scores.naming is Naming.SURE
        has_its_name = are_sure and other.words == model.words and _suits_the_truth(other)
        if follows or has_its_name or replace(model, scores=scores).has_confidence:
            found[other] = (follows, len(other.words & model.words), _fullness(other))
    return max(found, key=found.__getitem__, default=None)


def _named(likely: Sequence[Model]) -> list[Model]:
    """The models that a name vouches for, each in its fullest form. `credit_score` may be one input of many."""
    sure = [model for model in likely if model.naming is Naming.SURE]
    called = [model for model in likely if model.naming > Naming.NONE]
    if len(called) == 1 and called[0].naming is Naming.SCORE:
        sure = called if len(likely) == 1 or not called[0].words else []
    fullest = {model.words: _fullness(model) for model in sorted(sure, key=_fullness)}
    return [model for model in sure if _fullness(model) == fullest[model.words] and not _is_doubtful(model)]


def _fullness(model: Model) -> tuple[bool, ...]:
    """Of the forms of one output, `probs` says more than `logits`, and `pred` more than `pred_id`."""
    first = model.outputs[0]
    is_coded_alike = first.key == "predicted" and answers_to(first.calls, model.truth.column)
    return bool(model.scores), first.key != "predicted", is_coded_alike, first.is_probability, first.key == "scores"


def _suits_the_truth(model: Model) -> bool:
    """A lone score seldom serves several classes, and pred_topic belongs to true_topic and to no other truth."""
    if model.output.key == "score" and len(model.real.classes) > 2:
        return False
    telling = model.words - own_words(model.truth.name)
    truths = [c for c in model.truth.file.columns if c.classes and c.is_called_a_truth]
    rivals = [column for column in truths if not column.says(vocabulary.OUTPUT | vocabulary.OUTPUT_HINTS)]
    return not any(rival.says(telling) for rival in rivals if rival.name != model.output.name)


def _is_doubtful(model: Model) -> bool:
    scores = model.output.matrix
    if model.output.key == "score":
        return model.is_perfect_where({}) or bool(scores.size and np.nanmin(scores) == np.nanmax(scores))
    return model.is_perfect_where({}) or is_miscoded(model.output.calls, model.real)


def _is_likely(model: Model) -> bool:
    column = model.output.columns[0]
    if not _suits_the_truth(model):
        return False
    if model.naming >= Naming.SCORE:
        return True
    if column.says(NO_MODELS) or column.is_called(vocabulary.TIME):
        return False
    return model.output.bears_on(model.real) and not model.is_perfect_where({})


def _likelihood(model: Model) -> tuple[bool, bool, Naming, float]:
    return _is_likely(model), not _is_doubtful(model), model.naming, model.output.strength(model.real)
