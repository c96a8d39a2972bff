"""Which columns are scores, and how they bear on classes. Names mislead, so values count for more."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.data.labels import Labels
from reportlib.starter import vocabulary
from reportlib.starter.columns import SampledColumn
from reportlib.starter.files import File
from reportlib.starter.settings import Setting
from reportlib.stats.arrays import Floats

MOST_UNNAMED_PROBABILITIES = 4  # beside named scores; more than this are likely scaled inputs
MOST_PAIRED_COLUMNS = 30  # the work grows with the square
SUM_TOLERANCE = 0.03  # several probabilities, each rounded to two decimals
ROUNDING = 0.005  # of a probability with two decimals
SHARE_THAT_ADDS_UP = 0.95  # of the rows, since a few may be broken
SHARE_THAT_FOLLOWS = 0.995  # of the rows, since rounding makes ties for the highest score
ON_A_LINE = 0.999  # a correlation that rounding to whole points still reaches
FEWEST_ON_A_LINE = 10  # distinct values; fewer may line up by chance
MOST_TIED = 0.5  # of a label's rows may lie at the very cut. With more, the score is only constant on those rows


class ClassInName(NamedTuple):
    """The parts of a name such as `p1`, `.pred_Yes` or `True_probability`."""

    key: str  # the class
    stem: str  # the other words


def scores_in(file: File) -> list[SampledColumn]:
    """The columns that are likely to be scores."""
    possible = [column for column in file.columns if _could_be_score(column, file)]
    possible = [column for column in possible if not _is_confidence_of_another(column, possible)]
    named = [column for column in possible if column.says(vocabulary.SCORE)]
    probabilities = [column for column in possible if column.is_probability]
    if named and len(probabilities) > len(named) + MOST_UNNAMED_PROBABILITIES and not add_up(probabilities):
        return named
    if named or probabilities:
        return [column for column in possible if column in named or column in probabilities]
    fractional = [column for column in possible if column.is_fractional]
    return fractional if len(fractional) == 1 else []


def _could_be_score(column: SampledColumn, file: File) -> bool:
    other_parts = vocabulary.FOLD | vocabulary.WEIGHT | vocabulary.COUNT | vocabulary.THRESHOLD
    if not column.is_numeric or column.says(other_parts):
        return False
    if column.is_fractional:
        # One value in every row is a tuning parameter, such as caret's `alpha`.
        return column.says(vocabulary.SCORE) or not column.is_constant
    if len(column.classes) == 2 or column.says(vocabulary.ID):
        return False
    # Whole numbers called `prediction` are classes if some other column has the same ones.
    shares_classes = any(other is not column and answers_to(column, other) for other in file.columns)
    return column.says(vocabulary.POINTS) or not shares_classes


def _is_confidence_of_another(column: SampledColumn, scores: Sequence[SampledColumn]) -> bool:
    """Whether it is only the larger of p and 1 - p, for another column p."""
    if not column.is_probability or np.nanmin(column.numbers) < 0.5:
        return False
    others = [score.numbers for score in scores if score.is_probability and np.nanmin(score.numbers) < 0.5]
    return any(np.allclose(np.maximum(p, 1 - p), column.numbers, atol=ROUNDING, equal_nan=True) for p in others)


def is_sigmoid_of(probability: SampledColumn, logit: SampledColumn) -> bool:
    """Whether the first is the second after a sigmoid, up to rounding."""
    if not probability.is_probability or logit.is_probability or not vocabulary.LOGIT.search(logit.name):
        return False
    return np.allclose((1 + np.tanh(logit.numbers / 2)) / 2, probability.numbers, atol=ROUNDING, equal_nan=True)


def has_points_in(probability: SampledColumn, points: SampledColumn) -> bool:
    """Whether the second is a scorecard's points for the first, which fall in a straight line with its log odds."""
    if not probability.is_probability or points.is_probability:
        return False
    usable = (probability.numbers > 0) & (probability.numbers < 1) & np.isfinite(points.numbers)
    p, values = probability.numbers[usable], points.numbers[usable]
    if min(np.unique(p).size, np.unique(values).size) < FEWEST_ON_A_LINE:
        return False
    return bool(np.corrcoef(np.log(p / (1 - p)), values)[0, 1] < -ON_A_LINE)


def answers_to(column: SampledColumn, truth: SampledColumn) -> bool:
    """Whether the column could be a model's answers: most of its rows have a class of the truth."""
    if column.has_classes_of(truth):
        return True
    if not column.labels or (column.is_numeric and not column.says(vocabulary.PREDICTION)):
        return False
    return bool(column.labels.among(truth.classes).mean() > 0.5)


def source_of(column: SampledColumn, scores: Sequence[SampledColumn]) -> SampledColumn | None:
    """The score that this column follows from exactly. Such a column is a prediction, whatever its name."""
    if not column.labels or len(column.classes) < 2:
        return None
    if len(column.classes) == 2:
        sources = [score for score in scores if _is_cut_of(column.labels, score)]
        # A model's input, such as a grade, can part the labels too, but a probability is the likelier source.
        return max(
            sources, key=lambda score: (len(set(score.words) & set(column.words)), score.is_probability), default=None
        )
    for by_class in class_columns(scores, column):
        if _is_highest_of(column.labels, by_class):
            return next(iter(by_class.values()))
    return None


def _is_cut_of(labels: Labels, score: SampledColumn) -> bool:
    """Whether some threshold on the score parts the two labels."""
    has_score = ~np.isnan(score.numbers)
    codes = np.unique(labels.codes[labels.codes >= 0])
    first, second = (score.numbers[(labels.codes == code) & has_score] for code in codes)
    if not first.size or not second.size:
        return False
    lower, upper = (first, second) if first.mean() < second.mean() else (second, first)
    if lower.max() != upper.min():
        return bool(lower.max() < upper.min())
    return bool(max(np.mean(lower == lower.max()), np.mean(upper == upper.min())) <= MOST_TIED)


def _is_highest_of(labels: Labels, by_class: dict[str, SampledColumn]) -> bool:
    """Whether the labels name the class with the highest score."""
    highest = np.argmax([np.nan_to_num(score.numbers) for score in by_class.values()], axis=0)
    positions = labels.recoded({key: position for position, key in enumerate(by_class)})
    return bool(np.mean(positions == highest) > SHARE_THAT_FOLLOWS)


def class_in_name(score: SampledColumn, truth: SampledColumn) -> ClassInName | None:
    """The class with which a score's name starts or ends. The longest wins, so that `dark red` is not `red`."""
    words = tuple(score.words)
    for length in range(len(words), 0, -1):
        for class_words, stem in ((words[-length:], words[:-length]), (words[:length], words[length:])):
            if class_words in truth.classes_by_words:
                return ClassInName(truth.classes_by_words[class_words], " ".join(stem))
    return None


def class_columns(scores: Sequence[SampledColumn], truth: SampledColumn) -> list[dict[str, SampledColumn]]:
    """Each set of columns that has one for every class."""
    by_stem: dict[str, dict[str, SampledColumn]] = {}
    for score in scores:
        named = class_in_name(score, truth)
        if named:
            by_stem.setdefault(named.stem, {})[named.key] = score
    return [by_class for by_class in by_stem.values() if by_class.keys() == truth.classes.keys()]


def add_up(scores: Sequence[SampledColumn]) -> bool:
    """Whether the columns add up to 1, as the probabilities of all classes do."""
    return len(scores) > 1 and rows_add_up(np.column_stack([score.numbers for score in scores]))


def rows_add_up(scores: Floats) -> bool:
    """Whether nearly all of the rows add up to 1."""
    totals = scores.sum(axis=1)
    complete_rows = max(np.isfinite(totals).sum(), 1)
    return bool((np.abs(totals - 1) < SUM_TOLERANCE).sum() >= SHARE_THAT_ADDS_UP * complete_rows)


def score_type_of_each(name: str, scores: Sequence[Floats]) -> Iterator[Setting]:
    """`score_type` for scores that each stand alone, as those of several labels do, unless they are probabilities."""
    if not any(((score < 0) | (score > 1)).any() for score in scores):
        return
    if vocabulary.LOGIT.search(name):
        yield Setting("score_type", "logit", "as their name says")
    else:
        yield Setting("score_type", None, "logit; or value, with a `threshold`, if they only rank")


def complements(scores: Sequence[SampledColumn]) -> list[tuple[SampledColumn, SampledColumn]]:
    """The pairs of columns that add up to 1."""
    return [pair for pair in combinations(scores[:MOST_PAIRED_COLUMNS], 2) if add_up(pair)]
