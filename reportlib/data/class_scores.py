"""A score for each class, as one array with a row for each: gathered, checked and, from logits, made probabilities."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reportlib.config.schema import Model
from reportlib.data.columns import Column, VectorColumn
from reportlib.errors import InputError
from reportlib.results.model import ScoreType
from reportlib.stats.arrays import Flags, Floats

# How far from 1 the sum can be after three significant digits, or after the 8 bits of a bfloat16.
RELATIVE_ROUNDING = 0.005
MOST_DECIMALS = 6  # with more, even the rounding of 5,000 classes stays under that
ROWS_TO_TELL_SORTED = 10  # fewer rows may all fall in one order by chance
TRANSPOSED_AT_ONCE = 1 << 18  # numbers, which fit in the processor's cache
# In single precision, 1 + exp(−17) is 1, and exp(−88) has begun to lose its digits.
LEAD_THAT_GIVES_1, LAG_THAT_GIVES_0 = 16, 80
CHOICES = (
    "Say what they are with `score_type`: `logit` takes their softmax, `value` only ranks by them, and `probability` "
    "takes them as they are. If a class is left out, add it to `scores` or `classes`."
)


def type_of_class_scores(model: Model) -> ScoreType:
    """Undeclared scores are probabilities, which `read_class_scores` then tests, unless the lowest wins."""
    if model.score_type:
        return ScoreType(model.score_type)
    return ScoreType.PROBABILITY if model.direction == "higher" else ScoreType.VALUE


def read_class_scores(model: Model, columns: Sequence[Column], order: Sequence[int]) -> Floats:
    """Classes × rows, C-contiguous. `order` has each class's place among the columns, or in the vector."""
    first = columns[0]
    scores = _transposed(first, order) if isinstance(first, VectorColumn) else _stacked([columns[at] for at in order])
    score_type = type_of_class_scores(model)
    if score_type is ScoreType.LOGIT:
        return _softmax(scores)
    if score_type is ScoreType.PROBABILITY:
        outside = (scores.min(axis=0) < 0) | (scores.max(axis=0) > 1)
        advice = "Set `score_type` to `logit` or `value`." if model.score_type else CHOICES
        _refuse(first, outside, f"the classes' scores are not all from 0 to 1, so they are no probabilities. {advice}")
    if score_type is ScoreType.PROBABILITY and not model.score_type:
        _require_sums_of_1(first, scores)
        if isinstance(first, VectorColumn):
            _refuse_sorted(first, [scores[row] for row in np.argsort(order)])
    return scores


def _refuse_sorted(column: VectorColumn, as_stored: Sequence[Floats]) -> None:
    """A zero-shot pipeline lists each row's scores from the best down, so a place in the list is no class."""
    if len(as_stored) < 3 or as_stored[0].size < ROWS_TO_TELL_SORTED or not np.ptp(as_stored[0]):
        return
    if all((earlier >= later).all() for earlier, later in pairwise(as_stored)):
        raise InputError(
            f"{column.place}: in every row the scores fall from first to last, so they seem to be sorted by size and "
            "not by class. Store them in the order of `classes`. If they are in that order, set "
            "`score_type: probability`."
        )


def _stacked(columns: Sequence[Column]) -> Floats:
    stored = [column.rows.table.numbers(column.name) for column in columns]
    scores = np.empty((len(columns), columns[0].rows.length), np.result_type(np.float32, *{s.dtype for s in stored}))
    for row, column, values in zip(scores, columns, stored, strict=True):
        row[:] = column.rows.pick(values)
    return scores


def _transposed(column: VectorColumn, order: Sequence[int]) -> Floats:
    """The vectors as classes × rows, copied in blocks so that no second copy is ever whole."""
    stored, rows = column.rows.table.vectors(column.name), column.rows
    scores = np.empty((len(order), rows.length), np.result_type(np.float32, stored.dtype))
    places = np.array(order)
    step = max(TRANSPOSED_AT_ONCE // len(order), 1)
    for start in range(0, rows.length, step):
        block = slice(start, start + step)
        scores[:, block] = stored[block if rows.positions is None else rows.positions[block]].T[places]
    return scores


def _softmax(scores: Floats) -> Floats:
    """It overwrites the scores, unless their single precision is too coarse."""
    highest = scores.max(axis=0)
    if scores.dtype == np.float32 and _needs_double_precision(scores, highest):
        scores = scores.astype(float)
    scores -= highest
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0, dtype=float).astype(scores.dtype, copy=False)
    return scores


def _needs_double_precision(logits: Floats, highest: Floats) -> bool:
    """Whether a probability would be rounded to 0 or 1, which ties rows in an AUC and makes the log loss infinite."""
    if len(logits) == 2:  # one probability then ranks the rows, and its values serve as thresholds
        return True
    if (logits.min(axis=0) < highest - LAG_THAT_GIVES_0).any():
        return True
    within_reach = highest - LEAD_THAT_GIVES_1
    contenders = np.zeros(highest.size, np.int32)
    for of_class in logits:
        contenders += of_class >= within_reach
    return bool((contenders == 1).any())


def _require_sums_of_1(column: Column, scores: Floats) -> None:
    excess = scores.sum(axis=0, dtype=float) - 1
    wrong = np.abs(excess) > RELATIVE_ROUNDING
    if not wrong.any():
        return
    # Rounding may have taken half a unit from any score, but added it only to those that are not 0.
    half_unit = 0.5 * _last_decimal(scores)
    not_zero = sum((row > 0 for row in scores), np.zeros(excess.size, int))
    wrong = np.abs(excess) > RELATIVE_ROUNDING + half_unit * np.where(excess > 0, not_zero, len(scores))
    total = 1 + excess[wrong.argmax()]
    _refuse(column, wrong, f"the classes' scores add up to {total:.4g} and not to 1. {CHOICES}")


def _last_decimal(scores: Floats) -> float:
    """The unit to which all scores are rounded, such as 0.01; or 0."""
    for decimals in range(1, MOST_DECIMALS + 1):
        if all(np.allclose(row, row.round(decimals), rtol=1e-6, atol=0) for row in scores):
            return 10.0**-decimals
    return 0.0


def _refuse(column: Column, wrong: Flags, message: str) -> None:
    if wrong.any():
        table, position = column.rows.table, column.rows.position(int(wrong.argmax()))
        raise InputError(f"{table.name}, {table.locate(position)}: {message}")
