"""Which column holds the real class, and which class is the positive one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from reportlib.data.names import IS_POSITIVE, WELL_KNOWN_PAIRS
from reportlib.starter import vocabulary
from reportlib.starter.columns import SampledColumn
from reportlib.starter.files import File
from reportlib.starter.scores import answers_to, class_in_name, scores_in, source_of
from reportlib.starter.tools import Tool, tool_of


@dataclass(frozen=True, eq=False)
class Roles:
    """The parts that one file's columns may play."""

    file: File

    @cached_property
    def tool(self) -> Tool:
        """The tool that wrote it."""
        return tool_of(self.file)

    @cached_property
    def scores(self) -> list[SampledColumn]:
        """The columns that are likely to be scores. Beside a tool's, the others are the model's inputs."""
        scores = scores_in(self.file)
        if self.tool.scores or self.tool.is_appended:
            return [score for score in scores if self.tool.names_score(score.name)]
        return scores

    @cached_property
    def categorical(self) -> list[SampledColumn]:
        """The columns that could hold the real class."""
        if self.tool.holds_truth is False:
            return []
        others = {self.tool.predicted, *self.tool.unused}
        with_classes = [
            column for column in self.file.columns if len(column.classes) >= 2 and column.name not in others
        ]
        return [
            column
            for column in with_classes
            if column not in self.scores and not column.is_split and not column.is_fold and not column.label_sets
        ]

    @cached_property
    def derived(self) -> list[SampledColumn]:
        """Those of them that follow from a score."""
        return [column for column in self.categorical if source_of(column, self.scores)]

    @cached_property
    def independent(self) -> list[SampledColumn]:
        """Those that are no prediction by name or by value, and that have the classes of a prediction, if any."""
        columns = [
            column
            for column in self.categorical
            if column not in self.derived and not column.says(vocabulary.PREDICTION)
        ]
        predicted = self.file.column(self.tool.predicted)
        if predicted and any(map(predicted.has_classes_of, columns)):
            return list(filter(predicted.has_classes_of, columns))
        if not self.derived:
            return columns
        return [column for column in columns if any(answers_to(labels, column) for labels in self.derived)]

    @cached_property
    def truth(self) -> SampledColumn | None:
        """The column with the real class, if one stands out."""
        for case in TRUTH_CASES:
            column = case(self)
            if column:
                return column
        return None


def _named_by_the_tool(roles: Roles) -> SampledColumn | None:
    """Weka's `actual` or caret's `obs`."""
    column = roles.file.column(roles.tool.truth)
    return column if column and column.classes else None


def _called_the_truth(roles: Roles) -> SampledColumn | None:
    """`y_true` or `actual`, unless it follows from a score and a column with its classes does not."""
    declared = _only(
        column
        for column in roles.categorical
        if column.says(vocabulary.TRUTH) and not column.says(vocabulary.PREDICTION)
    )
    if declared and declared in roles.derived:
        rivals = [column for column in roles.categorical if column not in roles.derived]
        if any(rival.has_classes_of(declared) for rival in rivals):
            return None
    return declared


def _called_an_outcome(roles: Roles) -> SampledColumn | None:
    """`target` or `diagnosis`. `label` will do only if no other column has its classes."""
    outcome = _only(column for column in roles.independent if column.says(vocabulary.OUTCOME))
    if outcome and outcome.says(vocabulary.LABEL):
        rivals = [column for column in roles.independent if column is not outcome]
        if any(rival.has_classes_of(outcome) for rival in rivals):
            return None
    return outcome


def _only_yes_or_no_column(roles: Roles) -> SampledColumn | None:
    """`is_fraud` beside a score, where no other column has two classes or an outcome's name."""
    if not roles.scores or any(column.says(vocabulary.OUTCOME) for column in roles.independent):
        return None
    binary = _only(column for column in roles.independent if len(column.classes) == 2)
    return binary if binary and binary.classes.keys() <= IS_POSITIVE.keys() else None


def _only_column_left(roles: Roles) -> SampledColumn | None:
    """Any name will do, though several classes beside a single score are more likely a group."""
    column = _only(roles.independent)
    predicted = roles.file.column(roles.tool.predicted)
    if column and predicted and predicted.has_classes_of(column):
        return column
    if column and len(column.classes) > 2 and len(roles.scores) == 1:
        return None
    return column


# The first case that finds a column wins.
TRUTH_CASES: tuple[Callable[[Roles], SampledColumn | None], ...] = (
    _named_by_the_tool,
    _called_the_truth,
    _called_an_outcome,
    _only_yes_or_no_column,
    _only_column_left,
)


def positive_class(truth: SampledColumn, scores: Iterable[SampledColumn]) -> str | None:
    """The key of the positive one of two classes, if convention or the scores' names settle it."""
    if len(truth.classes) != 2:
        return None
    for pair in WELL_KNOWN_PAIRS:
        if truth.classes.keys() == set(pair):
            return pair[0]
    in_names = (class_in_name(score, truth) for score in scores)
    keys = {named.key for named in in_names if named}
    if len(keys) != 1:
        return None
    key = keys.pop()
    return None if key.isdigit() else key  # the 2 in `score2` may number a model


def _only(columns: Iterable[SampledColumn]) -> SampledColumn | None:
    found = list(columns)
    return found[0] if len(found) == 1 else None
