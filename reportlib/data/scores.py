"""One column of scores: what it is, and whether the data bear that out."""

from collections.abc import Sequence

import numpy as np

from reportlib.config.schema import Model
from reportlib.config.thresholds import THRESHOLD_CHOICES, OrdinalLevel
from reportlib.data.columns import Column, Ordinal
from reportlib.data.names import label_key
from reportlib.errors import InputError, listed, quoted
from reportlib.numerals import parse_number
from reportlib.results.model import ScoreType
from reportlib.stats.arrays import Flags, Floats


def type_of_score(model: Model, everywhere: Sequence[Column]) -> ScoreType:
    """An undeclared score is a probability if it lies in [0, 1] on every data set and in every run."""
    if isinstance(everywhere[0], Ordinal):
        if model.score_type not in (None, "value"):
            raise InputError(
                f"{everywhere[0].place}: `order` makes this score ordinal, so it is no {model.score_type}. "
                "Give this model `score_type: value`."
            )
        return ScoreType.VALUE
    if model.score_type:
        return ScoreType(model.score_type)
    return ScoreType.PROBABILITY if all(map(_within_0_and_1, everywhere)) else ScoreType.VALUE


def checked_score(model: Model, score: Column) -> Floats:
    """The numbers, once they are seen to be what is declared."""
    if model.score_type in ("probability", "confidence"):
        advice = "Mend the cell, or change `score_type`. If these are percentages, divide them by 100."
        _require_0_to_1(score, f"so it is no {model.score_type}. {advice}")
    return score.numbers


def require_threshold(model: Model, score: Column, score_type: ScoreType) -> None:
    """A value has no default threshold, and only an ordinal score has a level for one."""
    if isinstance(model.threshold, OrdinalLevel | float):
        _require_on_scale(model.threshold, score, "`threshold`")
    for point in model.operating_points or ():
        if isinstance(point, OrdinalLevel | float):
            _require_on_scale(point, score, "each of `operating_points`")
    if score_type is not ScoreType.VALUE or model.predicted or model.threshold is not None:
        return
    if isinstance(score, Ordinal):
        raise InputError(f"{score.place}: set `threshold` to a rule, or to one of the levels {listed(score.levels)}.")
    advice = f"so there is no default threshold. Set `threshold` to {THRESHOLD_CHOICES}."
    advice += " If no cut-off is in use, youden takes the one at which KS is reached."
    if model.score_type or model.scores:
        raise InputError(f"{score.place}: these scores only rank, {advice}")
    _require_0_to_1(score, f"{advice} For log-odds, set `score_type: logit`.")


def _require_on_scale(threshold: OrdinalLevel | float, score: Column, key: str) -> None:
    if isinstance(score, Ordinal) and level_number(threshold, score.levels) is None:
        raise InputError(f"{score.place}: {key} must be one of its levels: {listed(score.levels)}.")
    if isinstance(threshold, OrdinalLevel) and not isinstance(score, Ordinal):
        raise InputError(
            f"{score.place}: {quoted(threshold.name)} is not a threshold, as `order` does not list this "
            f"column's levels. Write {THRESHOLD_CHOICES}."
        )


def level_number(threshold: OrdinalLevel | float, levels: Sequence[str]) -> float | None:
    """The place of a threshold among an ordinal score's levels, from 1. A level may be spelled as a number."""
    if isinstance(threshold, OrdinalLevel):
        found = [level for level in levels if level == threshold.name]
        found = found or [level for level in levels if label_key(level) == label_key(threshold.name)]
    else:
        found = [level for level in levels if parse_number(level) == threshold]
    return levels.index(found[0]) + 1.0 if found else None


def of_positive_class(confidence: Floats, called: Flags) -> Floats:
    """The positive class's probability, from that of the class that was called."""
    # 1 − 0.7 is not quite 0.3. Rounding to the digits that are stored keeps it tied with a stored 0.3.
    complement = np.round(1 - confidence, np.finfo(confidence.dtype).precision)
    return np.where(called, confidence, np.where(complement > 0, complement, 1 - confidence))


def ask_about_confidence(model: Model, score: Column, called: Flags) -> None:
    """Scores of 0.5 or more that do not explain the labels are likely the confidence in each label."""
    values = score.numbers
    if values.min() < 0.5 or called.all() or not called.any():
        return
    above, below = (called, ~called) if model.direction == "higher" else (~called, called)
    if values[above].min() <= values[below].max():
        raise InputError(
            f"{score.place}: no score is under 0.5, and the labels in {quoted(model.predicted)} follow from no cut of "
            "them. If a score is the probability of the predicted class, set `score_type: confidence`. If it is that "
            "of the positive class, set `score_type: probability`."
        )


def _within_0_and_1(score: Column) -> bool:
    # An unanswered row may have no score, which fmin and fmax pass over.
    return not (np.fmin.reduce(score.numbers) < 0 or np.fmax.reduce(score.numbers) > 1)


def _require_0_to_1(score: Column, consequence: str) -> None:
    if not _within_0_and_1(score):
        score.refuse((score.numbers < 0) | (score.numbers > 1), f"the score {{}} is outside 0 to 1, {consequence}")
