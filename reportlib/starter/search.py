"""What a layout has to go on: a file's scores and labels, and which of them belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportlib.data.names import label_key, normalised
from reportlib.starter import vocabulary
from reportlib.starter.columns import SampledColumn, some_of
from reportlib.starter.files import File
from reportlib.starter.scores import SHARE_THAT_FOLLOWS, answers_to, class_in_name, rows_add_up, source_of
from reportlib.starter.settings import Setting
from reportlib.starter.tools import Tool
from reportlib.starter.truth import Roles, positive_class

CLEAR_STANDARD_ERRORS = 3  # so that a useless score seldom raises a question


@dataclass(frozen=True)
class ModelSearch:
    """The columns of one file that no model has taken yet."""

    file: File
    tool: Tool
    truth: SampledColumn | None  # perhaps from another file
    positive: str | None  # the class's key
    has_scores: bool
    stored_labels: dict[SampledColumn, SampledColumn]  # for a score, the labels that follow from it
    scores: list[SampledColumn]
    labels: list[SampledColumn]  # those that could be a model's answers
    has_models: bool = False  # whether some have been found already

    def without(self, taken: set[SampledColumn]) -> "ModelSearch":
        """The search among the other columns."""
        return replace(
            self,
            file=self.file.without(taken),
            scores=[column for column in self.scores if column not in taken],
            labels=[column for column in self.labels if column not in taken],
            has_models=bool(taken),
        )

    @property
    def class_candidates(self) -> list[SampledColumn]:
        """The columns that may be one class's score. A class that is never likely has only zeros."""
        scores = set(self.scores)
        others = [column for column in self.file.columns if column.is_numeric and column not in scores]
        if self.truth and len(self.truth.classes) > 2:
            return [column for column in others if column.is_fractional or column.is_constant] + self.scores
        return self.scores

    def labels_of(self, scores: Sequence[SampledColumn]) -> SampledColumn | None:
        """The labels that follow from these scores, or that the tool wrote with them."""
        for score in scores:
            if score in self.stored_labels:
                return self.stored_labels[score]
        is_the_tools = self.tool.names_score(scores[0].name)
        return self.file.column(self.tool.predicted) if is_the_tools else None

    def predicted(self, scores: Sequence[SampledColumn]) -> list[Setting]:
        """The `predicted` setting for these scores, if the file has their labels."""
        labels = self.labels_of(scores)
        return self.answers(labels, "the labels that go with these scores") if labels else []

    def answers(self, column: SampledColumn, comment: str = "") -> list[Setting]:
        """`predicted`, and `abstain` if some answers are no class."""
        return [Setting("predicted", column.name, comment), *self._abstain(column)]

    def _abstain(self, column: SampledColumn) -> Iterator[Setting]:
        if not self.truth or not column.labels or not answers_to(column, self.truth):
            return
        scored = {word for score in self.scores for word in score.words}  # such a class only happens to have no rows
        # Two classes may be spelled in another way, but -1 beside 0 and 1 is a third answer.
        is_respelled = column.has_classes_of(self.truth) and len(column.classes) <= len(self.truth.classes)
        strays = {} if is_respelled else column.classes
        strays = {key: name for key, name in strays.items() if key not in self.truth.classes and key not in scored}
        has_blanks = bool((column.labels.codes < 0).any())
        if strays and strays.keys() <= vocabulary.REFUSALS and not has_blanks:
            yield Setting("abstain", list(strays.values()), "these answers are no class, and count as errors")
        elif strays or has_blanks:
            found = some_of([*(['""'] if has_blanks else []), *strays.values()])
            comment = f"rest, or a [list], to count the answers that are no class as errors: {found}"
            yield Setting("abstain", None, f"{comment}. If they are classes, list them in `keep_labels` instead")

    def has_scores_in_cells(self, column: SampledColumn) -> bool:
        """Whether it holds vectors with a score for each class, and not a case's inputs or embedding."""
        if not column.holds_vectors or column.name in self.tool.unused:
            return False
        if column.vectors is None:
            return column.says(vocabulary.SCORE)  # the build will say what is wrong with it
        if column.label_sets:
            return False
        names = column.table.vector_classes(column.name)
        if names and self.truth and self.truth.classes.keys() <= set(map(label_key, names)):
            return True
        if rows_add_up(column.vectors):
            return True
        is_as_wide = self.truth is not None and column.vectors.shape[1] == len(self.truth.classes)
        return not names and (column.says(vocabulary.SCORE) or (is_as_wide and not self.has_scores))

    def may_be_confidence(self, score: SampledColumn) -> bool:
        """Whether a probability could be that of whichever class was predicted, and some column could hold that."""
        if not score.is_probability:  # perhaps in per cent, which the build will refuse once it is told
            return score.says(vocabulary.CONFIDENCE) and score not in self.stored_labels and bool(self._spare_labels())
        if not self._spare_labels():
            return score.says(vocabulary.CONFIDENCE) and not self.has_models and bool(np.nanmin(score.numbers) >= 0.5)
        classes = len((self.truth or self._spare_labels()[0]).classes)
        if classes > 2:
            return self.truth is None or class_in_name(score, self.truth) is None
        return score not in self.stored_labels and bool(np.nanmin(score.numbers) >= 0.5)

    def labels_beside(self, score: SampledColumn) -> SampledColumn | None:
        """The one column of labels that is left, or the one whose name is most like the score's."""
        spare = self._spare_labels()
        likeness = [len(set(column.words) & set(score.words)) for column in spare]
        stands_out = (self.labels or self.truth) and likeness.count(max(likeness, default=0)) == 1
        return spare[likeness.index(max(likeness))] if stands_out else None

    def _spare_labels(self) -> list[SampledColumn]:
        if not self.truth and not self.labels:
            return [column for column in self.file.columns if column.says(vocabulary.LABEL) and column.classes]
        if self.truth and not self.labels:  # the answers may be in another coding, as POSITIVE is beside 1
            named = [column for column in self.file.columns if column.says(vocabulary.PREDICTION | vocabulary.LABEL)]
            others = [column for column in named if normalised(column.name) != normalised(self.truth.name)]
            return [column for column in others if len(column.classes) == len(self.truth.classes)]
        return [column for column in self.labels if column not in self.stored_labels.values()]

    def is_low_where_called_positive(self, score: SampledColumn) -> bool:
        """Whether the stored labels call the lower scores positive."""
        stored = self.stored_labels.get(score)
        if not stored or not stored.labels or self.positive not in stored.classes:
            return False
        called = stored.labels.among([self.positive])
        return bool(np.nanmean(score.numbers[called]) < np.nanmean(score.numbers[~called]))

    def is_low_where_positive(self, score: SampledColumn) -> bool:
        """Whether the real positives have clearly lower scores, as defaulters have fewer points."""
        truth = self.truth
        if not truth or not truth.labels or not self.positive or truth.table is not score.table:
            return False  # another file's rows may come in another order
        is_known = np.isfinite(score.numbers) & (truth.labels.codes >= 0)
        scores, is_positive = score.numbers[is_known], truth.labels.among([self.positive])[is_known]
        if is_positive.all() or not is_positive.any() or scores.min() == scores.max():
            return False
        is_high = scores > np.median(scores)
        if not is_high.any():
            is_high = scores == scores.max()
        # With no relation, a correlation has a standard error of about one over the root of the rows.
        return bool(np.corrcoef(is_high, is_positive)[0, 1] * np.sqrt(scores.size) < -CLEAR_STANDARD_ERRORS)


def start_search(roles: Roles, truth: SampledColumn | None, positive: str | None, is_submission: bool) -> ModelSearch:
    """The search among all of a file's columns. In a submission, the answers may have the truth's name."""
    predicted = roles.file.column(roles.tool.predicted)
    labels = [predicted] if predicted else _possible_answers(roles, truth, is_submission)
    if predicted and not truth:  # it shows the classes as well
        truth, positive = predicted, positive_class(predicted, roles.scores)
    stored_labels: dict[SampledColumn, SampledColumn] = {}
    for column in labels:
        score = source_of(column, roles.scores) or _vectors_behind(column, roles.file)
        if score:
            stored_labels.setdefault(score, column)
    return ModelSearch(roles.file, roles.tool, truth, positive, bool(roles.scores), stored_labels, roles.scores, labels)


def _possible_answers(roles: Roles, truth: SampledColumn | None, is_submission: bool) -> list[SampledColumn]:
    others = [column for column in roles.file.without(roles.scores).columns if column.classes]
    if not truth:
        return [column for column in others if column.says(vocabulary.PREDICTION)]
    if not is_submission:
        others = [column for column in others if normalised(column.name) != normalised(truth.name)]
    return [column for column in others if answers_to(column, truth)]


def _vectors_behind(labels: SampledColumn, file: File) -> SampledColumn | None:
    """The column of vectors whose highest score settles these labels. Of two, the probabilities."""
    sources = []
    for column in file.columns:
        if column.vectors is None:
            continue
        highest = np.nan_to_num(column.vectors).argmax(axis=1)
        pairs, uses = np.unique(np.column_stack([highest, labels.codes]), axis=0, return_counts=True)
        commonest = np.zeros(column.vectors.shape[1], int)
        np.maximum.at(commonest, pairs[:, 0], uses)
        if labels.distinct > 1 and commonest.sum() > SHARE_THAT_FOLLOWS * highest.size:
            sources.append((rows_add_up(column.vectors), column))
    return max(sources, key=lambda source: source[0])[1] if sources else None
