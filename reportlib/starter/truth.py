"""Which column, or which set of columns, holds the real class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from reportlib.config.classes import LABEL
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.numerals import natural_order
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, some_of, words_of
from reportlib.starter.evidence import answers_to, are_alike
from reportlib.starter.files import CLASS, Family, File
from reportlib.starter.interview import Interview
from reportlib.starter.outputs import Naming, Output, label_families, naming_of, outputs_in
from reportlib.starter.settings import Choice, Question, Setting
from reportlib.stats.arrays import Flags

MOST_RANKED = 30  # candidates that are set against the outputs
NAMED = vocabulary.TRUTH | vocabulary.OUTCOME
YES = [key for key, is_positive in IS_POSITIVE.items() if is_positive]


@dataclass(frozen=True, eq=False)
class Truth:
    file: File
    name: str = ""  # a column or a pattern
    stored: Sequence[Column] = ()  # the columns that it takes; none, if the rows have no truth
    classes: Sequence[str] = ()  # those that one-hot columns or vectors stand for
    labels: Sequence[str] = ()  # where a case can have several
    is_echoed: bool = False  # whether a model's columns are named after it, or after its classes
    settings: Sequence[Setting] = ()
    rivals: Sequence[str] = ()  # the other columns that are called a truth
    is_open: bool = False  # whether it is only the first choice of an open question
    file_question: Question | None = None  # which file holds it, if that is open

    @cached_property
    def column(self) -> Column:
        return self.in_file(self.file)

    def in_file(self, file: File) -> Column:
        """The class of each row of a file with the same columns; blanks if there is none, or several."""
        stored = file.present(*(column.name for column in self.stored))
        if not stored or len(stored) < len(self.stored) or self.labels:
            return file.columns[0].emptied
        if self.classes:
            return stored[0].holding(pa.array(self.classes).take(_marks(stored).argmax(axis=1)), self.name)
        return stored[0]

    def is_in(self, file: File) -> bool:
        return file.table.name == self.file.table.name

    def spare_in(self, file: File) -> list[Column]:
        """The columns that are neither the truth nor a tool's bookkeeping."""
        taken = {*file.tool.unused, *(column.name for column in self.stored if self.is_in(file))}
        return [column for column in file.columns if column.name not in taken]

    @property
    def is_named(self) -> bool:
        return self.is_echoed or self.stored[0].says(NAMED)

    @cached_property
    def fits_the_answers(self) -> bool:
        answers = (column for column in self.file.columns if column.says(vocabulary.PREDICTION))
        return len(self.stored) > 1 or any(answers_to(column, self.column) for column in answers)

    @cached_property
    def outputs(self) -> list[Output]:
        """The outputs beside it: the named ones, if there are any."""
        outputs = [] if self.labels else outputs_in(self.file, self.spare_in(self.file), self.column)
        return [output for output in outputs if output.naming >= Naming.SCORE] or outputs

    @property
    def other_keys(self) -> list[Setting]:
        return [Setting("classes", self.classes)] if self.classes and len(self.stored) > 1 else []


def find_truth(files: Sequence[File], interview: Interview) -> Truth:
    everywhere = [truth for file in _possible_holders(files) for truth in _candidates(file, files)]
    everywhere.sort(key=lambda truth: truth.file.has_outputs)
    by_name: dict[str, list[Truth]] = {}
    for truth in everywhere:
        by_name.setdefault(normalised(truth.name), []).append(truth)
    candidates = [namesakes[0] for namesakes in by_name.values()]
    if settled := _settled_by_name(candidates):
        truth = replace(settled, settings=[Setting("truth", settled.name), *settled.other_keys])
    else:
        truth = _ask(candidates, files[0], interview)
    namesakes = by_name.get(normalised(truth.name), [])
    if len(namesakes) > 1 and not truth.file.has_outputs and not any(map(_has_named_outputs, namesakes)):
        choices = [Choice(other.file.path, f"{other.file.table.length:,} rows") for other in namesakes]
        question = Question(f"Which file's {truth.name} is the truth? The others are models' answers.", choices)
        place, _, is_open = interview.ask("file", question)
        truth = replace(namesakes[place], settings=truth.settings, file_question=question if is_open else None)
    return replace(truth, rivals=[other.name for other in candidates if other.is_named and other.name != truth.name])


def _has_named_outputs(truth: Truth) -> bool:
    return any(output.naming >= Naming.SCORE for output in truth.outputs)


def _possible_holders(files: Sequence[File]) -> Sequence[File]:
    """All the files, unless their names say which holds the truth, as solution.csv does beside submission.csv."""
    others = [file for file in files if not set(words_of(file.stem)) & {*vocabulary.OUTPUT, "submission"}]
    keys = [file for file in others if set(words_of(file.stem)) & vocabulary.ANSWER_KEY or len(others) == 1]
    return keys if len(keys) == 1 and any(_candidates(keys[0], files)) else files


def _candidates(file: File, files: Sequence[File]) -> Iterator[Truth]:
    tool = file.tool
    the_tools = file.present(tool.predicted, tool.case, tool.resample, tool.fold, *tool.candidates, *tool.unused)
    case = file.column(tool.case)
    for column in file.columns:
        is_free_text = case and column.classes and column.distinct == case.distinct  # repeated for each model
        if column in the_tools or is_free_text or naming_of(column.words) >= Naming.SCORE:
            continue
        if column.vectors is not None and np.isin(column.vectors, (0, 1)).all():
            yield _of_marks(file, column.name, [column], [str(place) for place in range(column.vectors.shape[1])])
        elif column.listed_labels:
            answers = [other for each in files for other in each.columns if other.says(vocabulary.PREDICTION)]
            labels = {name for each in (column, *answers) for name in each.listed_labels}
            yield Truth(file, column.name, [column], labels=sorted(labels, key=natural_order))
        elif len(column.classes) > 1 or (column.classes and column.is_called(NAMED)):
            yield Truth(file, column.name, [column], is_echoed=_is_echoed(column, file, files))
    yield from _indicator_columns(file, files)


def _is_echoed(column: Column, file: File, files: Sequence[File]) -> bool:
    """As in a submission, which has the truth's name, or a column for each class, and little else."""
    others = [other for other in files if other is not file and not file.has_outputs]
    for other in others:
        has_its_name = other.column(column.name) and len(other.columns) <= 2 and not column.is_id
        if has_its_name or len(other.present(*column.classes.values())) == len(column.classes) > 1:
            return True
    return False


def _indicator_columns(file: File, files: Sequence[File]) -> Iterator[Truth]:
    """The largest set of columns of 0 and 1 that have the same names as some scores or answers."""
    outputs: list[Family] = []
    for other in files:
        outputs += label_families(other, is_apart=other is not file and not file.has_outputs).values()
    pattern, best = "", Family()
    for candidate, family in file.families.items():
        marks = {part: c for part, c in family.items() if c.is_indicator and not c.says(vocabulary.OUTPUT)}
        for output in outputs if len(marks) > 1 else ():
            shared = {part: column for part, column in marks.items() if output.get(part, column) is not column}
            if len(shared) > max(len(best), 1) and len(shared) in (len(marks), len(output)):
                pattern, best = candidate, shared
    if best and not any(column.is_called(NAMED) for column in best.values()):
        yield _of_marks(file, pattern, list(best.values()), list(best))


def _marks(stored: Sequence[Column]) -> Flags:
    vectors = stored[0].vectors
    return np.column_stack([column.labels.among(YES) for column in stored]) if vectors is None else vectors == 1


def _of_marks(file: File, name: str, stored: Sequence[Column], names: Sequence[str]) -> Truth:
    """A truth of zeros and ones: classes if each row has one 1, and otherwise labels."""
    if (_marks(stored).sum(axis=1) == 1).all():
        return Truth(file, name, stored, classes=names, is_echoed=len(stored) > 1)
    return Truth(file, name.replace(CLASS, LABEL), stored, labels=names, is_echoed=len(stored) > 1)


def _settled_by_name(candidates: Sequence[Truth]) -> Truth | None:
    """The one that a tool or a name points to, unless it has a rival or may be a model's own answer."""
    in_sets = {column for truth in candidates if len(truth.stored) > 1 for column in truth.stored}
    named = [truth for truth in candidates if truth.is_named and truth.column not in in_sets]
    named = [truth for truth in named if truth.name == truth.file.tool.truth] or named
    named = [truth for truth in named if truth.fits_the_answers] or named
    declared = [truth for truth in named if truth.stored[0].says(vocabulary.TRUTH)]
    if len(declared) == 1 and declared[0].stored[0].is_called(NAMED):
        return declared[0]
    if len(named) == 1 and not _has_rival(named[0], candidates) and not _may_be_answers(named[0]):
        return named[0]
    return None


def _has_rival(truth: Truth, candidates: Sequence[Truth]) -> bool:
    """The vaguer the name, the less it takes for a column with no such name to be its rival."""
    column = truth.stored[0]
    if truth.is_echoed or column.is_called(vocabulary.TARGET):
        return False
    others = [other for other in candidates if other is not truth and other.file is truth.file]
    if column.is_called(NAMED) and column.words != ["class"]:  # `class` may be a ticket's
        return any(are_alike(other.column, truth.column) for other in others)
    return any(other.fits_the_answers or not truth.fits_the_answers for other in others)


def _may_be_answers(truth: Truth) -> bool:
    """Whether a `label` has only scores beside it, and it follows from one, or one may be the confidence in it."""
    has_answers = any(output.key == "predicted" and output.naming >= Naming.SCORE for output in truth.outputs)
    if has_answers or not truth.stored[0].says(vocabulary.LABEL):
        return False
    for output in truth.outputs:
        is_probability = output.key == "score" and output.is_probability
        may_be_confidence = is_probability and (len(truth.column.classes) > 2 or not (output.matrix < 0.5).any())
        if may_be_confidence or output.strength(truth.column) == 1:
            return True
    return False


def _ask(candidates: Sequence[Truth], first_file: File, interview: Interview) -> Truth:
    if not candidates:
        return Truth(first_file, settings=interview.ask("labelled", _no_candidates(first_file)).settings)
    by_name = sorted(candidates, key=_weight_of_name, reverse=True)
    ranked = sorted(by_name[:MOST_RANKED], key=_likelihood, reverse=True)
    truth_of = {truth.name: truth for truth in by_name}
    choices = [Choice(truth.name, _evidence(truth)) for truth in ranked]
    choices += [Choice(truth.name, "") for truth in by_name[MOST_RANKED:]]
    choices.insert(0 if _is_unlikely(ranked[0]) else len(choices), Choice(None, "these rows have no truth", "none"))
    place, settings, is_open = interview.ask("truth", Question("Which column holds the real class?", choices))
    if is_open and _is_rated(ranked[0]):
        return Truth(first_file, settings=[*settings, Setting("labelled", "false", "true, if `truth` is a column")])
    if is_open:
        settings += [Setting("labelled", "true", "false, if `truth` is null"), *ranked[0].other_keys]
        return replace(ranked[0], settings=settings, is_open=True)
    if not settings:
        return Truth(first_file, settings=[Setting("labelled", "false")])
    truth = truth_of[str(choices[place].value)]
    return replace(truth, settings=settings + truth.other_keys)


def _no_candidates(file: File) -> Question:
    text = "No column has classes that could be the truth. If another file has it, give `init` that file too."
    for column in (column for column in file.columns if column.is_called(NAMED)):
        text = f"{column.name} is called a truth, but holds no classes ({column.summary})."
    return Question(text, [Choice("false", "these rows have no truth", "go on")])


def _is_unlikely(truth: Truth) -> bool:
    """Whether nothing speaks for it: neither its name nor the model beside it. Counts would hide how the two go."""
    if truth.is_named or any(column.is_called(vocabulary.COUNT) for column in truth.file.columns):
        return _is_rated(truth)
    return _has_named_outputs(truth) and not _closest_output(truth)


def _is_rated(truth: Truth) -> bool:
    """Whether it looks like a pipeline's `label` beside the confidence in it, which tells its classes apart badly."""
    return _may_be_answers(truth) and all(output.strength(truth.column) < 0.5 for output in truth.outputs)


def _weight_of_name(truth: Truth) -> float:
    column = truth.stored[0]
    if truth.is_named:
        return 0.55 if column.is_called(NAMED) or column.says(vocabulary.TRUTH) else 0.3
    describes_rows = vocabulary.MODEL | vocabulary.RUN | vocabulary.FOLD | vocabulary.COHORT | vocabulary.PERSONAL
    if column.is_id or column.says(describes_rows):
        return -0.2
    return 0.1 * column.says(vocabulary.TRUTH_HINTS) + 0.05 * (len(column.classes) == 2)


def _closest_output(truth: Truth) -> Output | None:
    """Answers come before scores, since a confidence goes well with a column that says whether they were right."""
    answers = [output for output in truth.outputs if output.key == "predicted" and output.naming is Naming.SURE]
    closest = max(answers or truth.outputs, key=lambda output: output.strength(truth.column), default=None)
    return closest if closest and closest.bears_on(truth.column) else None


def _likelihood(truth: Truth) -> float:
    """A column that follows exactly from an output is more likely that model's answer than the truth."""
    output = _closest_output(truth)
    strength = output.strength(truth.column) if output else 0
    if strength == 1 or _may_be_answers(truth):
        strength = -0.3
    return _weight_of_name(truth) + 0.1 * truth.fits_the_answers + strength


def _evidence(truth: Truth) -> str:
    if truth.labels:
        return f"several labels a case: {some_of(truth.labels)}"
    column, output = truth.column, _closest_output(truth)
    if _is_rated(truth):
        return f"{column.summary}; but they look like a model's answers beside its confidence"
    if not output:
        return column.summary
    if output.strength(column) == 1:
        return f"{column.summary}; follows exactly from {output.name}, as a model's answers would"
    return f"{column.summary}; {output.name}: {output.evidence(column).partition(', ')[0]}"
