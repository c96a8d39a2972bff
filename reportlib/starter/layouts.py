"""The ways in which a file holds a model's predictions. Each is a function, listed in `LAYOUTS`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportlib.config.values import THRESHOLD_CHOICES
from reportlib.data.names import normalised
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, File, names_of
from reportlib.starter.scores import add_up, class_columns, class_in_name, complements, source_of
from reportlib.starter.settings import Setting
from reportlib.starter.truth import Roles


class FoundModel(NamedTuple):
    """A model that a layout has recognised."""

    name: str  # empty, to be named after its file
    columns: Sequence[Column]  # those that no other model may take
    settings: list[Setting]


@dataclass(frozen=True)
class Search:
    """What a layout has to go on."""

    file: File
    truth: Column | None  # perhaps from another file
    positive: str | None  # the class's key
    has_scores: bool
    stored_labels: dict[Column, Column]  # for a score, the labels that follow from it
    scores: list[Column]  # those that no model has taken yet
    labels: list[Column]  # likewise, the columns with the truth's classes

    def predicted(self, scores: Sequence[Column]) -> list[Setting]:
        """The `predicted` setting for these scores, if the file has labels that follow from them."""
        for score in scores:
            if score in self.stored_labels:
                return [Setting("predicted", self.stored_labels[score].name, "these labels follow from the scores")]
        return []

    def without(self, taken: set[Column]) -> "Search":
        """The search among the other columns."""
        return replace(
            self,
            scores=[column for column in self.scores if column not in taken],
            labels=[column for column in self.labels if column not in taken],
        )


def _named_after_classes(search: Search) -> Iterator[FoundModel]:
    """A column for each class, with the class in its name: `.pred_No` and `.pred_Yes`."""
    truth = search.truth
    if not truth:
        return
    for by_class in class_columns(search.scores, truth):
        columns = list(by_class.values())
        if len(columns) > 2:
            setting = Setting("scores", {truth.classes[key]: column.name for key, column in by_class.items()})
        else:
            choices = [f"{column.name} if {truth.classes[key]} is positive" for key, column in by_class.items()]
            chosen = by_class[search.positive].name if search.positive else None
            setting = Setting("score", chosen, "; ".join(choices))
        named = class_in_name(columns[0], truth)
        name = named.stem if named and named.stem not in vocabulary.PROBABILITY_STEMS else ""
        yield FoundModel(name, columns, [setting, *search.predicted(columns)])


def _one_for_each_class(search: Search) -> Iterator[FoundModel]:
    """As many columns as classes, which add up to 1, but whose names do not say which is which."""
    truth, columns = search.truth, search.scores
    if truth and len(truth.classes) == len(columns) > 2 and add_up(columns):
        blank_classes: dict[str, str | None] = dict.fromkeys(truth.classes.values())
        setting = Setting("scores", blank_classes, f"each class's column, from {names_of(columns)}")
        yield FoundModel("", columns, [setting, *search.predicted(columns)])


def _complementary_pairs(search: Search) -> Iterator[FoundModel]:
    """Two columns that add up to 1, but whose names do not say which is the positive class's."""
    for first, second in complements(search.scores):
        setting = Setting("score", None, f"the positive class's column: {first.name} or {second.name}")
        yield FoundModel("", [first, second], [setting, *search.predicted([first, second])])


def _single_scores(search: Search) -> Iterator[FoundModel]:
    """One column of scores for each model."""
    for score in search.scores:
        settings = [Setting("score", score.name)]
        if _is_named_after_negative_class(score, search):
            comment = "lower if this is the negative class's probability, as its name suggests; else higher"
            settings.append(Setting("direction", None, comment))
        if not score.is_probability and score not in search.stored_labels:
            settings.append(Setting("threshold", None, THRESHOLD_CHOICES))
        yield FoundModel(score.name, [score], settings + search.predicted([score]))


def _is_named_after_negative_class(score: Column, search: Search) -> bool:
    if not search.truth or not search.positive:
        return False
    named = class_in_name(score, search.truth)
    return named is not None and named.key != search.positive and named.stem in vocabulary.PROBABILITY_STEMS


def _labels_alone(search: Search) -> Iterator[FoundModel]:
    """Estimated classes with no score behind them."""
    for column in search.labels:
        if column in search.stored_labels.values():
            continue
        # A 0/1 column may be any input variable, unless its name or the lack of anything else says otherwise.
        if column.says(vocabulary.PREDICTION) or not search.has_scores or not column.is_numeric:
            yield FoundModel(column.name, [column], [Setting("predicted", column.name)])


# Each layout sees the columns that those before it left, so the most particular comes first.
LAYOUTS: tuple[Callable[[Search], Iterator[FoundModel]], ...] = (
    _named_after_classes,
    _one_for_each_class,
    _complementary_pairs,
    _single_scores,
    _labels_alone,
)


def models_in(roles: Roles, truth: Column | None, positive: str | None) -> list[FoundModel]:
    """The models in one file. No column goes to two of them."""
    search = _start_search(roles, truth, positive)
    models = []
    taken: set[Column] = set()
    for layout in LAYOUTS:
        for model in layout(search.without(taken)):
            if taken.isdisjoint(model.columns):
                models.append(model)
                taken.update(model.columns)
    return models


def _start_search(roles: Roles, truth: Column | None, positive: str | None) -> Search:
    labels = []
    if truth:
        others = [column for column in roles.file.columns if normalised(column.name) != normalised(truth.name)]
        labels = [column for column in others if column not in roles.scores and column.has_classes_of(truth)]
    stored_labels: dict[Column, Column] = {}
    for column in labels:
        score = source_of(column, roles.scores)
        if score:
            stored_labels.setdefault(score, column)
    return Search(roles.file, truth, positive, bool(roles.scores), stored_labels, roles.scores, labels)
