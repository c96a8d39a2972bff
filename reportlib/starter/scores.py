"""Which columns are scores, and how they bear on classes. Names mislead, so values count for more."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.data.labels import Labels
from reportlib.data.names import IS_POSITIVE
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, File, words_of

MOST_UNNAMED_PROBABILITIES = 4  # beside named scores; more than this are likely scaled inputs
MOST_PAIRED_COLUMNS = 30  # the work grows with the square
SUM_TOLERANCE = 0.03  # several probabilities, each rounded to two decimals
SHARE_THAT_ADDS_UP = 0.95  # of the rows, since a few may be broken
SHARE_THAT_FOLLOWS = 0.995  # of the rows, since rounding makes ties for the highest score


class ClassInName(NamedTuple):
    """The parts of a name such as `p1`, `.pred_Yes` or `True_probability`."""

    key: str  # the class
    stem: str  # the other words


def scores_in(file: File) -> list[Column]:
    """The columns that are likely to be scores."""
    possible = [column for column in file.columns if _could_be_score(column, file)]
    named = [column for column in possible if column.says(vocabulary.SCORE)]
    probabilities = [column for column in possible if column.is_probability]
    if named and len(probabilities) > len(named) + MOST_UNNAMED_PROBABILITIES:
        return named
    if named or probabilities:
        return [column for column in possible if column in named or column in probabilities]
    fractional = [column for column in possible if column.is_fractional]
    return fractional if len(fractional) == 1 else []


def _could_be_score(column: Column, file: File) -> bool:
    if not column.is_numeric or column.says(vocabulary.FOLD | vocabulary.WEIGHT | vocabulary.COUNT):
        return False
    if column.is_fractional:
        # One value in every row is a tuning parameter, such as caret's `alpha`.
        return column.says(vocabulary.SCORE) or bool(np.nanmin(column.numbers) < np.nanmax(column.numbers))
    if len(column.classes) == 2 or column.says(vocabulary.ID):
        return False
    # Whole numbers called `prediction` are classes if some other column has the same ones.
    shares_classes = any(other is not column and column.has_classes_of(other) for other in file.columns)
    return column.says(vocabulary.POINTS) or not shares_classes


def source_of(column: Column, scores: Sequence[Column]) -> Column | None:
    """The score that this column follows from exactly. Such a column is a prediction, whatever its name."""
    if not column.labels or len(column.classes) < 2:
        return None
    if len(column.classes) == 2:
        return next((score for score in scores if _is_cut_of(column.labels, score)), None)
    for by_class in class_columns(scores, column):
        if _is_highest_of(column.labels, by_class):
            return next(iter(by_class.values()))
    return None


def _is_cut_of(labels: Labels, score: Column) -> bool:
    """Whether some threshold on the score parts the two labels."""
    has_score = ~np.isnan(score.numbers)
    codes = np.unique(labels.codes[labels.codes >= 0])
    first, second = (score.numbers[(labels.codes == code) & has_score] for code in codes)
    if not first.size or not second.size or first.mean() == second.mean():
        return False
    return bool(first.max() <= second.min() or second.max() <= first.min())


def _is_highest_of(labels: Labels, by_class: dict[str, Column]) -> bool:
    """Whether the labels name the class with the highest score."""
    highest = np.argmax([np.nan_to_num(score.numbers) for score in by_class.values()], axis=0)
    positions = labels.recoded({key: position for position, key in enumerate(by_class)})
    return bool(np.mean(positions == highest) > SHARE_THAT_FOLLOWS)


def class_in_name(score: Column, truth: Column) -> ClassInName | None:
    """The class with which a score's name starts or ends. The longest wins, so that `dark red` is not `red`."""
    words = score.words
    matches = []
    for key in truth.classes:
        for class_words in filter(None, map(words_of, _spellings(key))):
            length = len(class_words)
            if words[-length:] == class_words:
                matches.append((length, ClassInName(key, " ".join(words[:-length]))))
            elif words[:length] == class_words:
                matches.append((length, ClassInName(key, " ".join(words[length:]))))
    return max(matches)[1] if matches else None


def _spellings(key: str) -> list[str]:
    """A class and its synonyms, as 1 has true and yes. A name's words keep no sign, so -1 would be taken for 1."""
    synonyms = [other for other, sign in IS_POSITIVE.items() if sign == IS_POSITIVE.get(key) and other != "-1"]
    return [key, *synonyms]


def class_columns(scores: Sequence[Column], truth: Column) -> list[dict[str, Column]]:
    """Each set of columns that has one for every class."""
    by_stem: dict[str, dict[str, Column]] = {}
    for score in scores:
        named = class_in_name(score, truth)
        if named:
            by_stem.setdefault(named.stem, {})[named.key] = score
    complete = [by_class for by_class in by_stem.values() if by_class.keys() == truth.classes.keys()]
    # m0 and m1 may be two models, so for two classes the values must bear the names out.
    return [by_class for by_class in complete if len(by_class) > 2 or add_up(list(by_class.values()))]


def add_up(scores: Sequence[Column]) -> bool:
    """Whether the columns add up to 1, as the probabilities of all classes do."""
    if len(scores) < 2:
        return False
    totals = np.sum([score.numbers for score in scores], axis=0)
    complete_rows = max(np.isfinite(totals).sum(), 1)
    return bool((np.abs(totals - 1) < SUM_TOLERANCE).sum() >= SHARE_THAT_ADDS_UP * complete_rows)


def complements(scores: Sequence[Column]) -> list[tuple[Column, Column]]:
    """The pairs of columns that add up to 1."""
    return [pair for pair in combinations(scores[:MOST_PAIRED_COLUMNS], 2) if add_up(pair)]
