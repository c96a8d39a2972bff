"""What the config must say of one model: what its scores are, where they are cut, and which classes they stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportlib.data.names import filled_pattern, is_bare_pattern, is_pattern, label_key, matching_names, pair_holding
from reportlib.data.truth_columns import UNNAMED
from reportlib.starter import joins, vocabulary
from reportlib.starter.columns import Column, some_of, words_of
from reportlib.starter.evidence import CLEARLY, NEARLY_ALL, add_up, answers_to, auc, best_match, high_class
from reportlib.starter.files import File
from reportlib.starter.outputs import Naming, Output, class_named
from reportlib.starter.settings import Choice, Question, Setting, Value
from reportlib.starter.truth import Truth

ROUNDING = 0.005  # of a probability with two decimals
MOST_LISTED = 100  # classes in a config; more belong in a file
MANY_CLASSES = 5  # among more, a stray answer is more likely a rare class than a refusal
THRESHOLDS = (
    Choice("youden", "the cut with the most sensitivity plus specificity"),
    Choice({"sensitivity": "0.9"}, "the strictest cut that finds 90% of the positives", "90% sensitivity"),
    Choice({"specificity": "0.9"}, "the laxest cut that clears 90% of the negatives", "90% specificity"),
)


@dataclass(frozen=True, eq=False)
class Model:
    file: File  # its own rows
    truth: Truth
    real: Column  # the truth of those rows; blanks if they cannot be lined up with it
    output: Output  # its answers, or its scores if it has no answers
    scores: Output | None = None  # those that go with its answers
    question: Question | None = None  # which column `output` is, if that is open
    name: str = "Model"
    place: Sequence[Setting] = ()  # `file`, `where` and such

    def in_file(self, file: File) -> "Model":
        """The same columns of other rows."""
        scores = self.scores and self.scores.in_file(file)
        real = joins.truth_of(file, self.truth)
        return replace(self, file=file, real=real, output=self.output.in_file(file), scores=scores)

    @property
    def outputs(self) -> list[Output]:
        return [self.scores, self.output] if self.scores else [self.output]

    @property
    def naming(self) -> Naming:
        return max(output.naming for output in self.outputs)

    @property
    def single_score(self) -> Column | None:
        first = self.outputs[0]
        return first.columns[0] if first.key == "score" and not self.truth.labels else None

    @cached_property
    def is_perfect(self) -> bool:
        if not self.truth.labels:
            return any(output.strength(self.real) == 1 for output in self.outputs)
        pairs = zip(self.output.columns, self.truth.stored, strict=False)
        return all(own.cells == real.cells for own, real in pairs)

    @cached_property
    def has_confidence(self) -> bool:
        """Whether its score may be the probability of whichever class was predicted."""
        score, answers = self.single_score, self.output.calls
        if not score or not self.scores or not score.is_probability or class_in_name(score, self.truth.column):
            return False
        even_share = 1 / max(len(answers.classes), len(self.truth.column.classes), 2)
        if (score.numbers < even_share - ROUNDING).any():  # which the likeliest class is never under
            return self._is_called_a_confidence(score) and self.scores.strength(answers) < NEARLY_ALL
        return self._is_called_a_confidence(score) or self.scores.strength(answers) < 1

    def _is_called_a_confidence(self, score: Column) -> bool:
        """A pipeline's `label` and `score` keep those names when they are saved as columns."""
        is_a_pipelines = (self.output.name.casefold(), score.name.casefold()) == ("label", "score")
        return is_a_pipelines or score.name == self.file.tool.confidence or score.says(vocabulary.CONFIDENCE)

    @cached_property
    def choice(self) -> Choice:
        output = self.output
        values = f"for {some_of(output.classes)}" if output.classes else output.columns[0].summary
        evidence = "; ".join(filter(None, [values, output.evidence(self.real)]))
        return Choice(self._value_of(output), evidence, output.name)

    def _value_of(self, output: Output) -> Value:
        """The column or the pattern; each class's column, where the names spell the classes in another way."""
        columns = {name: column.name for name, column in zip(output.classes, output.columns, strict=False)}
        is_as_spelled = all(self.file.column(filled_pattern(output.name, name)) for name in columns)
        return output.name if len(output.columns) == 1 or is_as_spelled else columns

    def columns(self) -> Iterator[Setting]:
        if self.scores:
            yield Setting(self.scores.key, self._value_of(self.scores))
        yield Setting(self.output.key, self.question or self._value_of(self.output))

    def details(self, positive: str | None) -> Iterator[Setting]:
        """How its columns are to be read. The questions are yet to be asked."""
        first = self.outputs[0]
        if first.key != "predicted" and first.matrix.size:
            yield from self._of_one_score(self.single_score, positive) if self.single_score else self._score_type(first)
        if len(self.truth.column.classes) > 1 and (first.key == "scores" or self.output.key == "predicted"):
            yield from self._classes(first if first.key == "scores" else self.output)
        if self.truth.column.classes and self.output.key == "predicted":
            yield from self._other_answers(self.output.calls)

    def _of_one_score(self, score: Column, positive: str | None) -> Iterator[Setting]:
        if self.has_confidence:
            choices = [Choice("confidence", f"the probability of the class in {self.output.name}")]
            has_two_classes = len(self.output.calls.classes) <= 2
            if has_two_classes:
                choices.append(Choice("probability", "that of the positive class"))
            is_settled = self._is_called_a_confidence(score) and not (has_two_classes and (score.numbers < 0.5).any())
            yield Setting("score_type", "confidence" if is_settled else Question(f"What is {score.name}?", choices))
            return
        is_logit = score.says(vocabulary.LOGIT) and not score.is_probability
        if is_logit:
            yield Setting("score_type", "logit")
        truth = self.truth.column
        if len(truth.classes) == 2 and (positive or pair_holding(truth.classes)):
            yield from self._direction(score, positive or high_class(truth))
        if not self.scores:
            yield from self._threshold(has_default=is_logit or score.is_probability)

    def _direction(self, score: Column, positive: str) -> Iterator[Setting]:
        truth = self.truth.column
        area, error = auc(score, self.real)
        if positive != high_class(truth):
            area = 1 - area
        if area < 0.5 - CLEARLY * error or class_in_name(score, truth) not in (None, positive):
            choices = [Choice("lower", f"AUC {1 - area:.2f}"), Choice("higher", f"AUC {area:.2f}")]
            text = f"Which values of {score.name} point to {truth.name} being {truth.classes[positive]}?"
            yield Setting("direction", Question(text, choices if area <= 0.5 else choices[::-1]))

    def _threshold(self, has_default: bool) -> Iterator[Setting]:
        cuts = [column for column in self.file.columns if column.is_numeric and column.says(vocabulary.THRESHOLD)]
        stated = [Choice(f"{np.nanmedian(cut.numbers):.15g}", f"{cut.name} holds {cut.summary}") for cut in cuts]
        scores = [column for column in self.file.columns if column.says(vocabulary.OUTPUT) and column not in cuts]
        if len(cuts) == len(scores) == 1 and cuts[0].distinct == 1:
            yield Setting("threshold", stated[0].value, f"from the column {cuts[0].name}")
        elif cuts or not has_default:
            rules = THRESHOLDS if self.truth.stored else [Choice({"top": "0.1"}, "flag a tenth of the rows")]
            yield Setting("threshold", Question("Where is the score cut?", [*stated, *rules], typed="a number"))

    def _score_type(self, output: Output) -> Iterator[Setting]:
        """Of a score for each class, or for each label."""
        tool, scores = self.file.tool, output.matrix
        if tool.score_type and output.name == tool.scores[-1]:
            yield Setting("score_type", *tool.score_type)
        elif output.is_probability if self.truth.labels else add_up(scores):
            return
        elif set(words_of(output.name)) & vocabulary.LOGIT or (np.nanmax(scores) <= 0 and add_up(np.exp(scores))):
            yield Setting("score_type", "logit")
        else:
            choices = [Choice("probability", "each is its class's, as it stands")] if output.is_probability else []
            choices.append(Choice("logit", "the input of a softmax or a sigmoid"))
            if self.scores or (len(output.classes) > 2 and not self.truth.labels):  # else it would need a threshold
                choices.append(Choice("value", "they only rank"))
            yield Setting("score_type", Question(f"{output.name} does not add up to 1. What does it hold?", choices))

    def _classes(self, output: Output) -> Iterator[Setting]:
        """`classes`, where one side numbers them and the other names them, or a pattern needs them."""
        truth, own = self.truth.column, list(output.classes or output.calls.classes.values())
        positions = [str(place) for place in range(max(len(own), len(truth.classes)))]
        has_all = truth.classes.keys() <= set(map(label_key, own))
        if not own or has_all or (output.key == "predicted" and answers_to(output.calls, truth)):
            if self._needs_its_classes(output):
                yield Setting("classes", own)
        elif not truth.classes.keys() <= set(positions):
            yield Setting("classes", _class_order(output.calls, self.real, list(truth.classes.values())))
        elif {name.removeprefix(UNNAMED) for name in own} <= set(positions):
            yield Setting("classes", positions, f"what {UNNAMED}0 and so on stand for")
        elif len(own) > 1:
            yield Setting("classes", _class_order(self.real, output.calls, own))
            if len(own) == 2 and not pair_holding(list(map(label_key, own))):
                matches_1 = best_match(self.real.labels, output.calls.labels).get("1")
                ranked = sorted(own, key=lambda name: label_key(name) != matches_1)
                choices = [Choice(name, f"a class in {output.name}") for name in ranked]
                yield Setting("positive", Question("Which class is positive?", choices))

    def _needs_its_classes(self, output: Output) -> bool:
        """Whether a pattern fits other columns too, or is bare and so would find only the truth's classes."""
        if not is_pattern(output.name) or self._value_of(output) != output.name:
            return False
        matched = set(matching_names(output.name, self.file.table.header).values())
        return is_bare_pattern(output.name) or len(matched - {self.truth.name, self.output.name}) > len(output.columns)

    def _other_answers(self, answers: Column) -> Iterator[Setting]:
        """Answers that are no class of the truth."""
        known = {*self.truth.column.classes, *(map(label_key, self.scores.classes) if self.scores else ())}
        given = answers.labels.present()
        strays = [name for key, name in given.items() if key not in known]
        if len(strays) == len(given) or (answers.is_indicator and len(given) == 2):
            strays = []  # the classes in another coding
        found = some_of(["blanks", *strays] if answers.has_blanks else strays)
        text = f"{answers.name} also holds {found}. What are they?"
        faults = Choice(None, "the build is to point at them", "faults")
        if strays and len(strays) < len(known) > MANY_CLASSES and not answers.has_blanks:
            yield Setting("keep_labels", Question(text, [Choice(strays, "classes that no row has", "classes"), faults]))
        elif found:
            yield Setting("abstain", Question(text, [Choice("rest", "they count as errors", "refusals"), faults]))


def _class_order(numbered: Column, named: Column, names: list[str]) -> Question:
    text = f"Which classes do 0, 1 and so on stand for in {numbered.name}?"
    if len(names) > MOST_LISTED:
        return Question(f"{text} Name a file with one class a line.", [])
    name_of = named.labels.present()
    match = best_match(numbered.labels, named.labels)
    matched = {key.removeprefix(UNNAMED.lower()): name_of[to] for key, to in match.items()}
    unmatched = iter(name for name in names if name not in matched.values())
    fitted = [matched.get(str(place)) or next(unmatched, "") for place in range(len(names))]
    choices = [Choice(fitted, "the order that fits the truth best")] if matched and all(fitted) else []
    if fitted != sorted(names) or not choices:
        choices.append(Choice(sorted(names), "alphabetical, as in scikit-learn"))
    return Question(text, choices, typed="another order, with commas")


def class_in_name(score: Column, truth: Column) -> str | None:
    """The key of the class whose probability a name such as p_dog or prob0 says that it is."""
    words = [word for word in score.words if word not in vocabulary.OUTPUT | vocabulary.LABEL]
    name = class_named(" ".join(words), truth) if words and score.says(vocabulary.OUTPUT) else None
    return label_key(name) if name and (pair_holding(truth.classes) or not name.isdigit()) else None
