"""The ways in which a file holds a model's predictions. Each is a function, listed in `LAYOUTS`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reportlib.config.thresholds import THRESHOLD_CHOICES
from reportlib.data.names import IS_POSITIVE
from reportlib.data.patterns import PLACEHOLDER
from reportlib.starter import class_scores, vocabulary
from reportlib.starter.columns import SampledColumn, names_of, words_of
from reportlib.starter.scores import (
    SUM_TOLERANCE,
    add_up,
    class_columns,
    class_in_name,
    complements,
    has_points_in,
    is_sigmoid_of,
)
from reportlib.starter.search import ModelSearch, start_search
from reportlib.starter.settings import Setting
from reportlib.starter.truth import Roles

OPPOSED = -0.5  # two models' scores rise together; two classes' scores with this correlation do not
NUMERAL = re.compile(r"\d[.,]\d|\d\s*%")


class FoundModel(NamedTuple):
    """A model that a layout has recognised."""

    name: str  # empty, to be named after its file
    columns: Sequence[SampledColumn]  # those that no other model may take
    settings: list[Setting]

    @property
    def has_several_classes(self) -> bool:
        """Whether it scores more than two classes, though the rows may hold only two."""
        if all(setting.key != "scores" for setting in self.settings):
            return False
        vectors = self.columns[0].vectors
        return (len(self.columns) if vectors is None else vectors.shape[1]) > 2


def model_name(stem: str) -> str:
    """What is left of a name such as `forest_p_cat` without its class, unless that names no model."""
    return "" if stem in vocabulary.PROBABILITY_STEMS or vocabulary.LOGIT.fullmatch(stem) else stem


def name_in(pattern: str) -> str:
    """The model's name in a pattern, if it has one."""
    return model_name(" ".join(words_of(PLACEHOLDER.sub(" ", pattern))))


def _vectors_of_a_tool(search: ModelSearch) -> Iterator[FoundModel]:
    """Weka's `distribution`, or Spark's `probability` with its `rawPrediction`."""
    tool, file = search.tool, search.file
    columns = [column for column in map(file.column, (tool.scores, tool.raw_scores)) if column and column.holds_vectors]
    if not columns:
        return
    settings = [Setting("scores", columns[0].name), *class_scores.vector_classes(columns[0], search.truth)]
    if columns[0].name == tool.raw_scores:
        settings.append(Setting("score_type", "value", "what raw predictions mean depends on the algorithm"))
    yield FoundModel("", columns, settings + search.predicted(columns))


def _confidence_of_a_tool(search: ModelSearch) -> Iterator[FoundModel]:
    """The predicted class and its probability, as Weka, PyCaret and a Hugging Face pipeline give them."""
    predicted, score = search.file.column(search.tool.predicted), search.file.column(search.tool.confidence)
    if not predicted or not score or not score.is_numeric:
        return
    if search.stored_labels.get(score) is predicted and np.nanmin(score.numbers) < 0.5:
        return  # the names are the tool's, but the score is one class's
    meaning = Setting("score_type", "confidence", f"{search.tool.name} gives the probability of the predicted class")
    settings = [Setting("score", score.name), meaning, *search.answers(predicted)]
    if search.truth:
        settings += class_scores.unnamed_classes(predicted.classes.values(), search.truth)
    yield FoundModel("", [score, predicted], settings)


def _ranked_lists(search: ModelSearch) -> Iterator[FoundModel]:
    """Classes beside their scores, the best first, as from a zero-shot pipeline. The order differs from row to row."""
    lists = [column for column in search.file.columns if column.table.holds_lists(column.name)]
    names = [column for column in lists if column.says(vocabulary.RANKED) and not column.has_fractional_vectors]
    for column in lists if len(names) == 1 else ():
        scores = column.vectors
        if scores is None or not column.has_fractional_vectors or (np.diff(scores) > 0).any():
            continue
        settings = [Setting("predicted", f"{names[0].name}.0", "each row lists its best class first")]
        if np.nanmin(scores) >= 0 and np.nanmax(scores.sum(axis=1)) < 1 + SUM_TOLERANCE:
            settings += [Setting("score", f"{column.name}.0"), Setting("score_type", "confidence")]
        yield FoundModel("", [column, *names], settings)


def _vectors(search: ModelSearch) -> Iterator[FoundModel]:
    """A column with every class's score in each cell. Probabilities beside their logits are one model."""
    found = [column for column in search.file.columns if search.has_scores_in_cells(column)]
    for column in found:
        fields = [other for other in search.file.columns if other.name.startswith(f"{column.name}.")]
        settings = [Setting("scores", column.name), *class_scores.vector_classes(column, search.truth)]
        if column.vectors is not None:
            settings += class_scores.score_type(column.name, column.vectors)
        logits = [other for other in found if class_scores.is_softmax_of(column.vectors, other.vectors)]
        if not any(class_scores.is_softmax_of(other.vectors, column.vectors) for other in found):
            yield FoundModel(column.name, [column, *fields, *logits], settings + search.predicted([column]))


def _named_after_classes(search: ModelSearch) -> Iterator[FoundModel]:
    """A column for each class, with the class in its name: `.pred_No` and `.pred_Yes`."""
    truth = search.truth
    if not truth:
        return
    for by_class in class_columns(search.class_candidates, truth):
        columns = list(by_class.values())
        named = class_in_name(columns[0], truth)
        name = model_name(named.stem) if named else ""
        pattern = class_scores.pattern_for(by_class, search.file)
        by_name = class_scores.with_absent_classes(columns, pattern, search.file) if pattern else {}
        columns = list(by_name.values()) or columns
        if len(columns) == 2 and add_up(columns) and (search.positive or not pattern):
            choices = [f"{column.name} if {truth.classes[key]} is positive" for key, column in by_class.items()]
            chosen = by_class[search.positive].name if search.positive else None
            settings = [Setting("score", chosen, "; ".join(choices))]
        elif len(by_class) == 2 and not _are_of_one_model(columns):
            continue
        elif pattern:
            settings = list(class_scores.pattern_settings(pattern, by_name, search.file))
        else:
            settings = [Setting("scores", {truth.classes[key]: column.name for key, column in by_class.items()})]
            settings += class_scores.score_type(columns[0].name, class_scores.side_by_side(columns))
        yield FoundModel(name, columns, settings + search.predicted(columns))


def _are_of_one_model(columns: Sequence[SampledColumn]) -> bool:
    """m0 and m1 may be two models, so for two classes more than the names must speak for it."""
    if add_up(columns) or all(vocabulary.LOGIT.search(column.name) and not column.is_probability for column in columns):
        return True
    pair = class_scores.side_by_side(columns[:2])
    pair = pair[~np.isnan(pair).any(axis=1)]
    if len(pair) < 3 or not np.ptp(pair, axis=0).all():
        return False
    return bool(np.min(np.corrcoef(pair.T)) < OPPOSED)


def _numbered(search: ModelSearch) -> Iterator[FoundModel]:
    """Columns such as `logit_0` and `logit_1`, where the truth has names or other numbers."""
    classes = len(search.truth.classes) if search.truth else 0
    for pattern, by_number in class_scores.numbered(search.scores).items():
        columns = list(by_number.values())
        are_logits = vocabulary.LOGIT.search(pattern) and not columns[0].is_probability
        if not (are_logits or len(columns) >= classes > 2 or (len(columns) > 2 and add_up(columns))):
            continue
        settings = [Setting("scores", pattern)]
        if search.truth:
            settings.append(class_scores.blank_classes(len(columns), search.truth))
        settings += class_scores.score_type(pattern, class_scores.side_by_side(columns))
        yield FoundModel(name_in(pattern), columns, settings + search.predicted(columns))


def _adding_up(search: ModelSearch) -> Iterator[FoundModel]:
    """Probabilities that add up to 1, but whose names are not known to be the classes."""
    columns = search.scores
    if len(columns) <= 2 or not add_up(columns):
        return
    if search.truth:
        blank_columns = dict.fromkeys(search.truth.classes.values())
        settings = [Setting("scores", blank_columns, f"each class's column, from {names_of(columns)}")]
    else:
        pattern = class_scores.shared_pattern(columns)
        matched = class_scores.matching(pattern, search.file)
        by_name = {part: column for part, column in matched.items() if column in columns}
        settings = list(class_scores.pattern_settings(pattern, by_name, search.file))
    yield FoundModel("", columns, settings + search.predicted(columns))


def _complementary_pairs(search: ModelSearch) -> Iterator[FoundModel]:
    """Two columns that add up to 1, but whose names do not say which is the positive class's."""
    for first, second in complements(search.scores):
        setting = Setting("score", None, f"the positive class's column: {first.name} or {second.name}")
        yield FoundModel("", [first, second], [setting, *search.predicted([first, second])])


def _confidences(search: ModelSearch) -> Iterator[FoundModel]:
    """A score that may be the probability of the predicted class, which only its name can confirm."""
    for score in search.scores:
        if not search.may_be_confidence(score):
            continue
        predicted = search.labels_beside(score)
        if score.says(vocabulary.CONFIDENCE) and score.is_probability and predicted:
            meaning = Setting("score_type", "confidence", "the probability of the predicted class")
        else:
            comment = "confidence, if this is the probability of the predicted class; probability, if of the positive"
            meaning = Setting("score_type", None, comment)
        answers = search.answers(predicted) if predicted else [Setting("predicted", None, "the predicted class")]
        if predicted and search.truth:
            answers += class_scores.unnamed_classes(predicted.classes.values(), search.truth)
        columns = [score, predicted] if predicted else [score]
        yield FoundModel(score.name, columns, [Setting("score", score.name), meaning, *answers])


def _single_scores(search: ModelSearch) -> Iterator[FoundModel]:
    """One column of scores for each model. A probability beside its logit or its points is one model."""
    if search.has_models and search.truth and len(search.truth.classes) > 2:
        return  # beside a model of all the classes, these are its entropy, its margin or the like
    logits = {
        score: [other for other in search.scores if is_sigmoid_of(score, other) or has_points_in(score, other)]
        for score in search.scores
    }
    repeated = {column for columns in logits.values() for column in columns}
    for score in search.scores:
        if score not in repeated:
            columns = [score, *logits[score]]
            settings = [Setting("score", score.name), *_direction(score, search), *_scale(score, search)]
            yield FoundModel(score.name, columns, settings + search.predicted(columns))


def _direction(score: SampledColumn, search: ModelSearch) -> Iterator[Setting]:
    if not search.truth or not search.positive:
        return
    named = class_in_name(score, search.truth)
    if named and named.key != search.positive and named.stem in vocabulary.PROBABILITY_STEMS:
        comment = "lower if this is the negative class's probability, as its name suggests; else higher"
        yield Setting("direction", None, comment)
    elif search.is_low_where_called_positive(score):
        yield Setting("direction", None, "lower, if low scores mean positive, as the labels suggest; else higher")
    elif search.is_low_where_positive(score):
        yield Setting("direction", None, "lower, if low scores mean positive, as the truth suggests; else higher")


def _scale(score: SampledColumn, search: ModelSearch) -> Iterator[Setting]:
    """What the score is, and where it is cut."""
    is_logit = not score.is_probability and vocabulary.LOGIT.search(score.name)
    if is_logit:
        yield Setting("score_type", "logit", "as its name says")
    if score in search.stored_labels:
        return
    cuts = [column for column in search.file.columns if column.is_numeric and column.says(vocabulary.THRESHOLD)]
    if len(cuts) == len(search.scores) == 1 and cuts[0].is_constant:
        yield Setting("threshold", str(np.nanmin(cuts[0].numbers)), f"from the column {cuts[0].name}")
    elif cuts:
        yield Setting("threshold", None, f"see {names_of(cuts)}: {THRESHOLD_CHOICES}")
    elif not score.is_probability and not is_logit:
        yield Setting("threshold", None, THRESHOLD_CHOICES)


def _labels_alone(search: ModelSearch) -> Iterator[FoundModel]:
    """Estimated classes with no score behind them."""
    named = [column for column in search.labels if column.says(vocabulary.PREDICTION)]
    has_nothing_else = not (named or search.has_scores or search.has_models)
    for column in search.labels:
        # Numbers, or yes and no, may be any input variable.
        is_telling = not column.is_numeric and not column.classes.keys() <= IS_POSITIVE.keys()
        if column in named or is_telling or has_nothing_else:
            yield FoundModel(column.name, [column], search.answers(column))


def _unreadable_scores(search: ModelSearch) -> Iterator[FoundModel]:
    """Called a score, and with digits in it, but not numbers. The build will point at the cell."""
    for column in search.file.columns:
        is_named = column.says(vocabulary.SCORE - vocabulary.PREDICTION) or (
            column.says(vocabulary.PREDICTION) and not column.classes
        )
        if not is_named or column.is_numeric or column.holds_vectors or column.says(vocabulary.ID):
            continue
        if 2 * sum(bool(NUMERAL.search(spelling)) for spelling in column.spellings) > len(column.spellings):
            yield FoundModel(column.name, [column], [Setting("score", column.name, "not all of its cells are numbers")])


# Each layout sees the columns that those before it left, so the most particular comes first.
LAYOUTS: tuple[Callable[[ModelSearch], Iterator[FoundModel]], ...] = (
    _vectors_of_a_tool,
    _confidence_of_a_tool,
    _ranked_lists,
    _vectors,
    _named_after_classes,
    _numbered,
    _adding_up,
    _complementary_pairs,
    _confidences,
    _single_scores,
    _labels_alone,
    _unreadable_scores,
)


def models_in(roles: Roles, truth: SampledColumn | None, positive: str | None, is_submission: bool) -> list[FoundModel]:
    """The models in one file. No column goes to two of them."""
    search = start_search(roles, truth, positive, is_submission)
    models = []
    taken: set[SampledColumn] = set()
    for layout in LAYOUTS:
        for model in layout(search.without(taken)):
            if taken.isdisjoint(model.columns):
                models.append(model)
                taken.update(model.columns, filter(None, [search.labels_of(model.columns)]))
    return models
