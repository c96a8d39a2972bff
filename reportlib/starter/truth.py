"""Which column, or which set of columns, holds the real class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from reportlib import limits
from reportlib.config.classes import LABEL
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.data.raters import majority
from reportlib.numerals import natural_order
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, some_of, words_of
from reportlib.starter.evidence import are_alike
from reportlib.starter.files import CLASS, Family, File
from reportlib.starter.interview import Interview
from reportlib.starter.outputs import Naming, Output, label_families, naming_of, outputs_in
from reportlib.starter.settings import Choice, Keys, Question
from reportlib.stats.arrays import Flags

MOST_RANKED = 30  # candidates that are set against the outputs
USEFUL = 0.2  # a kappa, or an AUC of 0.6; many a mere input goes with a model less well than that
YES = [key for key, is_positive in IS_POSITIVE.items() if is_positive]


@dataclass(frozen=True, eq=False)
class Truth:
    file: File
    name: str = ""  # a column or a pattern
    stored: Sequence[Column] = ()  # the columns that it takes; none, if the rows have no truth
    classes: Sequence[str] = ()  # those that one-hot columns or vectors stand for
    labels: Sequence[str] = ()  # where a case can have several
    raters: Sequence[str] = ()  # the columns whose majority it is

    @cached_property
    def column(self) -> Column:
        return self.in_file(self.file)

    def in_file(self, file: File) -> Column:
        """The class of each row of a file with the same columns; blanks if there is none, or several."""
        stored = file.present(*(column.name for column in self.stored))
        if not stored or len(stored) < len(self.stored) or self.labels:
            return file.columns[0].emptied
        if self.raters:
            return stored[0].holding(majority([column.labels for column in stored]), self.name)
        if self.classes:
            return stored[0].holding(pa.array(self.classes).take(_marks(stored).argmax(axis=1)), self.name)
        return stored[0]

    def is_in(self, file: File) -> bool:
        """A file with the same columns has a truth of its own, unless they hold nothing but answers."""
        is_alike = set(map(normalised, file.table.columns)) == set(map(normalised, self.file.table.columns))
        return file.table is self.file.table or (is_alike and self.file.has_outputs)

    def spare_in(self, file: File) -> list[Column]:
        """The columns that it does not take."""
        taken = file.present(*(column.name for column in self.stored if self.is_in(file)))
        return [column for column in file.columns if column not in taken]

    @property
    def is_echoed(self) -> bool:
        """Whether it has a column for each class or label, which a model's columns are named after."""
        return len(self.stored) > 1 and not self.raters

    @property
    def is_named(self) -> bool:
        return self.is_echoed or bool(self.raters) or self.stored[0].is_called_a_truth

    @cached_property
    def outputs(self) -> list[Output]:
        """The best named outputs beside it. A confidence is left out, since it goes well with a column of hits."""
        outputs = [] if self.labels else outputs_in(self.file, self.spare_in(self.file), self.column)
        named = [output for output in outputs if output.naming >= Naming.SCORE]
        return [output for output in named if output.is_sure_answer] or named or outputs

    @cached_property
    def closest_output(self) -> Output | None:
        closest = max(self.outputs, key=lambda output: output.strength(self.column), default=None)
        return closest if closest and closest.bears_on(self.column) else None

    @property
    def strength(self) -> float:
        return self.closest_output.strength(self.column) if self.closest_output else 0

    @property
    def may_be_answers(self) -> bool:
        """Whether it follows exactly from an output, is named as a judge's are, or is a `label` beside a confidence."""
        column = self.stored[0]
        if self.strength == 1 and self.outputs[0].naming >= Naming.SCORE:
            return True
        if column.says(vocabulary.JUDGE) and not column.says(vocabulary.TRUTH):
            return True
        probabilities = [output.matrix for output in self.outputs if output.key == "score" and output.is_probability]
        has_several = len(self.column.classes) > 2
        return column.says(vocabulary.LABEL) and any(has_several or np.nanmin(p) >= 0.5 for p in probabilities)

    @property
    def evidence(self) -> str:
        parts = [f"several labels a case: {some_of(self.labels)}" if self.labels else self.column.summary]
        if self.raters:
            parts.append("the raters' most frequent answer")
        if output := self.closest_output:
            parts.append(f"{output.name}: {output.evidence(self.column)}")
        if self.may_be_answers:
            parts.append("but these may be a model's answers")
        return "; ".join(parts)


def truth_candidates(files: Sequence[File]) -> list[Truth]:
    """The named ones first, then those of yes and no.

    A name that several files have counts once, unless each holds nothing but classes.
    """
    found: dict[tuple[str, File | None], Truth] = {}
    holders = sorted(_possible_holders(files), key=lambda file: file.has_outputs)
    hold_only_classes = not holders[-1].has_outputs
    for file in holders:
        for truth in _candidates(file, files):
            found.setdefault((normalised(truth.name), file if hold_only_classes else None), truth)
    return sorted(found.values(), key=lambda truth: (not truth.is_named, not truth.stored[0].is_indicator))


def find_truth(candidates: Sequence[Truth], first_file: File, interview: Interview) -> tuple[Truth, Keys]:
    if not candidates:
        return Truth(first_file), interview.settle({"labelled": _no_candidates(first_file)})
    truth = _settled_by_name(candidates)
    keys: Keys = {"truth": truth.name} if truth else {}
    if not truth:
        options = _choices(candidates)
        choice, keys["truth"] = interview.fork("truth", Question("Which column holds the real class?", list(options)))
        truth = options[choice]
    if not truth:
        return Truth(first_file), interview.settle(keys | {"labelled": "false"})
    if truth.is_echoed and truth.classes:
        keys["classes"] = truth.classes
    return truth, keys


def _settled_by_name(candidates: Sequence[Truth]) -> Truth | None:
    """The vaguer the name, the less it takes to be its rival."""
    if len(candidates) == 1 and _is_an_answer_key(candidates[0].file):
        return candidates[0]
    named = _best_named(candidates)
    if len(named) != 1 or named[0].raters:
        return None
    truth, column = named[0], named[0].stored[0]
    is_plain = column.is_called(vocabulary.ANY_TRUTH)
    if truth.is_echoed or (is_plain and column.says(vocabulary.TRUTH | vocabulary.TARGET)):
        return truth
    rivals = [other for other in candidates if other is not truth and other.file is truth.file]
    if is_plain and column.words != ["class"]:  # `class` may be a ticket's
        rivals = [other for other in rivals if are_alike(other.column, truth.column)]
    return None if rivals or truth.may_be_answers else truth


def _best_named(candidates: Sequence[Truth]) -> list[Truth]:
    """A tool's word counts for more than `true`, and `true` for more than `label`."""
    in_sets = {column for truth in candidates if truth.is_echoed for column in truth.stored}
    named = [truth for truth in candidates if truth.is_named and truth.column not in in_sets]
    the_tools = [truth for truth in named if truth.name == truth.file.tool.truth]
    called_true = [truth for truth in named if truth.stored[0].says(vocabulary.TRUTH)]
    return the_tools or called_true or named


def _not_ruled_out(candidates: Sequence[Truth]) -> list[Truth]:
    """Those that a name or a model speaks for, and that are neither answers nor constant. The likeliest first."""

    def likelihood(truth: Truth) -> tuple[bool, bool, bool, float]:
        # A column that another separates perfectly is more often cut from it than predicted by it.
        is_predicted = USEFUL <= truth.strength < 1
        return bool(truth.raters), truth.is_named, is_predicted, truth.strength

    ranked = sorted(candidates, key=likelihood, reverse=True)
    supported = [truth for truth in ranked if truth.closest_output and not truth.stored[0].is_called(vocabulary.COHORT)]
    strong = [truth for truth in ranked if truth.is_named or (truth in supported and truth.strength >= USEFUL)]
    likely = strong or supported or ranked
    # Sex and the like go with many a score, so they are listed only if nothing goes with it better.
    likely[1:] = [truth for truth in likely[1:] if not truth.stored[0].is_called(vocabulary.PERSONAL)]
    return [truth for truth in likely if not truth.may_be_answers and len(truth.column.classes) != 1] or likely


def _choices(candidates: Sequence[Truth]) -> dict[Choice, Truth | None]:
    ranked = candidates[:MOST_RANKED]
    likely = _not_ruled_out(ranked)
    names = [truth.name for truth in candidates]
    choices: dict[Choice, Truth | None] = {}
    for truth in dict.fromkeys([*likely, *candidates]):
        evidence = truth.evidence if truth in ranked else ""
        label = truth.file.path if names.count(truth.name) > 1 else ""
        choices[Choice(truth.raters or truth.name, evidence, label, is_listed=truth in likely)] = truth
    first = likely[0]
    has_no_support = bool(first.outputs) and not first.closest_output and not first.is_named
    none = Choice(None, "these rows have no truth", "none", is_listed=has_no_support or first.may_be_answers)
    return {none: None} | choices if none.is_listed else choices | {none: None}


def _no_candidates(file: File) -> Question:
    text = "No column has classes that could be the truth. If another file has it, give `init` that file too."
    for column in (column for column in file.columns if column.is_called(vocabulary.ANY_TRUTH)):
        text = f"{column.name} is called a truth, but holds no classes ({column.summary})."
    return Question(text, [Choice("false", "these rows have no truth", "go on")])


def _is_an_answer_key(file: File) -> bool:
    return not file.has_outputs and not vocabulary.ANSWER_KEY.isdisjoint(words_of(file.stem))


def _possible_holders(files: Sequence[File]) -> Sequence[File]:
    """All the files, unless their names say which holds the truth, as solution.csv does beside submission.csv."""
    others = [file for file in files if not set(words_of(file.stem)) & {*vocabulary.OUTPUT, "submission"}]
    keys = [file for file in others if _is_an_answer_key(file) or len(others) == 1]
    return keys if len(keys) == 1 and any(_candidates(keys[0], files)) else files


def _candidates(file: File, files: Sequence[File]) -> Iterator[Truth]:
    tool = file.tool
    the_tools = file.present(tool.predicted, tool.case, tool.run, tool.resample, tool.fold, *tool.candidates)
    columns = [c for c in file.columns if c not in the_tools and naming_of(c.words) < Naming.SCORE]
    raters = [c for c in columns if c.says(vocabulary.RATER) and len(c.classes) > 1 and not c.is_id]
    if 1 < len(raters) <= limits.RATERS:
        yield Truth(file, "majority", raters, raters=[column.name for column in raters])
    yield from filter(None, (_one_column(column, file, files) for column in columns))
    yield from _indicator_columns(file, files)


def _one_column(column: Column, file: File, files: Sequence[File]) -> Truth | None:
    if column.vectors is not None and np.isin(column.vectors, (0, 1)).all():
        return _of_marks(file, column.name, [column], [str(place) for place in range(column.vectors.shape[1])])
    if column.listed_labels:
        answers = [other for each in files for other in each.columns if other.says(vocabulary.PREDICTION)]
        labels = {name for each in (column, *answers) for name in each.listed_labels}
        return Truth(file, column.name, [column], labels=sorted(labels, key=natural_order))
    case = file.column(file.tool.case)
    if not column.classes or (case and column.distinct == case.distinct):  # free text, repeated for each model
        return None
    return Truth(file, column.name, [column]) if len(column.classes) > 1 or column.is_called_a_truth else None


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
    if best and not any(column.is_called(vocabulary.ANY_TRUTH) for column in best.values()):
        yield _of_marks(file, pattern, list(best.values()), list(best))


def _marks(stored: Sequence[Column]) -> Flags:
    vectors = stored[0].vectors
    return np.column_stack([column.labels.among(YES) for column in stored]) if vectors is None else vectors == 1


def _of_marks(file: File, name: str, stored: Sequence[Column], names: Sequence[str]) -> Truth:
    """A truth of zeros and ones: classes if each row has one 1, and otherwise labels."""
    if (_marks(stored).sum(axis=1) == 1).all():
        return Truth(file, name, stored, classes=names)
    return Truth(file, name.replace(CLASS, LABEL), stored, labels=names)
