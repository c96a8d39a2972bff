"""The part that each column plays. Names mislead, so values count for more."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from reportlib.data.classes import POLARITY
from reportlib.starter.columns import Column, File, words_of

TRUTH_WORDS = "truth true actual obs observed gold real reference gt ytrue"
OUTCOME_WORDS = "y target outcome condition diagnosis label labels class status response event"
PREDICTION_WORDS = (
    "pred preds predict predicted prediction predictions hat yhat ypred estimate estimated verdict decision"
)
SCORE_WORDS = f"score scores p prob probs proba probability risk logit logits margin confidence {PREDICTION_WORDS}"
ID_WORDS = "id key uuid index idx row case sample"
DESIGN_WORDS = {"fold": "fold kfold resample", "weight": "weight weights wt", "count": "count freq frequency"}
TEST_LABELS = ("test", "testing", "holdout", "eval", "validation", "valid", "val", "dev")
TRAINING_LABELS = ("train", "training")


def is_split(column: Column) -> bool:
    return len(column.classes) > 1 and column.classes.keys() <= {*TEST_LABELS, *TRAINING_LABELS}


def scores_in(file: File) -> list[Column]:
    numeric = [own for own in file.columns if own.numbers is not None and (own.fractional or len(own.classes) != 2)]
    numeric = [
        own
        for own in numeric
        if not own.says(" ".join(DESIGN_WORDS.values())) and (own.fractional or not own.says(ID_WORDS))
    ]
    # Whole numbers called `prediction` are classes if some other column has the same ones.
    numeric = [
        own
        for own in numeric
        if not (
            own.labels
            and any(other is not own and same_classes(own, other) for other in file.columns)
            and not own.says("score rating")
        )
    ]
    named = [own for own in numeric if own.says(SCORE_WORDS)]
    probabilities = [own for own in numeric if own.is_probability]
    if named and len(probabilities) > len(named) + 4:  # the others are likely scaled inputs
        return named
    likely = [own for own in numeric if own in named or own in probabilities]
    fractional = [own for own in numeric if own.fractional]
    return likely or (fractional if len(fractional) == 1 else [])


def same_classes(column: Column, truth: Column) -> bool:
    own, real = column.classes.keys(), truth.classes.keys()
    return bool(own) and (own <= real or (own | real) <= POLARITY.keys())


def source_of(column: Column, scores: list[Column]) -> Column | None:
    """The score that this column follows from exactly. Such a column is a prediction, whatever its name."""
    if not column.labels or len(column.classes) < 2:
        return None
    codes = column.labels.codes
    for group in class_columns(scores, column):
        if len(group) > 2:
            highest = np.argmax([np.nan_to_num(own.numbers) for own in group.values()], axis=0)  # type: ignore[arg-type]
            if np.mean(column.labels.recoded({key: n for n, key in enumerate(group)}) == highest) > 0.995:
                return next(iter(group.values()))
    for score in scores if len(column.classes) == 2 else ():
        assert score.numbers is not None
        a, b = (score.numbers[(codes == code) & ~np.isnan(score.numbers)] for code in np.unique(codes[codes >= 0]))
        if a.size and b.size and (a.max() <= b.min() or b.max() <= a.min()) and a.mean() != b.mean():
            return score
    return None


def truth_in(file: File) -> tuple[Column | None, list[Column]]:
    """The column with the real class, if one stands out, and all that could be it."""
    scores = scores_in(file)
    possible = [
        own
        for own in file.columns
        if len(own.classes) >= 2 and own not in scores and not is_split(own) and not own.says(DESIGN_WORDS["fold"])
    ]
    derived = [own for own in possible if source_of(own, scores)]
    free = [own for own in possible if not own.says(PREDICTION_WORDS)]
    declared = [own for own in free if own.says(TRUTH_WORDS)]
    if len(declared) == 1 and not (
        declared[0] in derived and any(same_classes(own, declared[0]) and own not in derived for own in possible)
    ):
        return declared[0], possible
    free = [
        own
        for own in free
        if own not in derived and (not derived or any(same_classes(other, own) for other in derived))
    ]
    named = [own for own in free if own.says(OUTCOME_WORDS)]
    binary = [own for own in free if len(own.classes) == 2]
    if not named and scores and len(binary) == 1 and binary[0].classes.keys() <= POLARITY.keys():
        named = binary
    if len(named) == 1 and not (
        named[0].says("label labels class") and any(own is not named[0] and same_classes(own, named[0]) for own in free)
    ):
        return named[0], possible
    return free[0] if len(free) == 1 and (len(free[0].classes) == 2 or len(scores) != 1) else None, possible


def class_named(score: Column, truth: Column) -> tuple[str, str] | None:
    """The class in a name such as `p1`, `.pred_Yes` or `True_probability`, and the rest of the name."""
    words = score.words
    found = []
    for key in truth.classes:
        spellings = [key, *(other for other, sign in POLARITY.items() if sign == POLARITY.get(key) and other != "-1")]
        for own in map(words_of, spellings):
            if own and words[-len(own) :] == own:
                found.append((len(own), key, " ".join(words[: -len(own)])))
            elif own and words[: len(own)] == own:
                found.append((len(own), key, " ".join(words[len(own) :])))
    return max(found)[1:] if found else None


def class_columns(scores: list[Column], truth: Column) -> list[dict[str, Column]]:
    """Each set of columns that has one for every class."""
    by_stem: dict[str, dict[str, Column]] = {}
    for score in scores:
        if named := class_named(score, truth):
            by_stem.setdefault(named[1], {})[named[0]] = score
    complete = [group for group in by_stem.values() if group.keys() == truth.classes.keys()]
    # m0 and m1 may be two models, so for two classes the values must bear the names out.
    return [group for group in complete if len(group) > 2 or add_up(list(group.values()))]


def add_up(scores: list[Column]) -> bool:
    total = np.sum([own.numbers for own in scores], axis=0)  # type: ignore[arg-type]
    return len(scores) > 1 and bool((np.abs(total - 1) < 0.03).sum() >= 0.95 * max(np.isfinite(total).sum(), 1))


def complements(scores: list[Column]) -> list[tuple[Column, Column]]:
    return [pair for pair in combinations(scores[:30], 2) if add_up(list(pair))]


def ids_in(files: Sequence[File]) -> dict[File, str]:
    """Each file's id: a unique column whose name all files share or, failing that, each file's only likely one."""
    unique = {file: {"".join(own.words): own for own in file.columns if own.unique} for file in files}
    shared = [key for key in unique[files[0]] if all(key in own for own in unique.values())]
    shared = [key for key in shared if unique[files[0]][key].says(ID_WORDS)] or shared
    if len(shared) == 1:
        return {file: own[shared[0]].name for file, own in unique.items()}
    # Not a row number or an index, which would pair the files by position.
    named = {file: [column.name for column in own.values() if column.says("id")] for file, own in unique.items()}
    return {file: own[0] for file, own in named.items()} if all(len(own) == 1 for own in named.values()) else {}
