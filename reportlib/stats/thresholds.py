"""Choosing a threshold among the observed scores. Infinity stands for flagging nobody."""

import math
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Floats
from reportlib.stats.ranking import Ranking, RocSteps, at_precision

NOBODY = math.inf


class Rule(NamedTuple):
    kind: str  # youden, cost, sensitivity, specificity, precision or top
    target: float = 0.0
    costs: tuple[float, float] = (1.0, 1.0)  # of a false positive and of a false negative


def choose(steps: RocSteps, rule: Rule) -> float:
    positives, negatives = (side.total for side in steps.ranking.classes)
    match rule.kind:
        case "youden":
            return (
                NOBODY if steps.ranking.undefined_reason else _cheapest(steps, positives, negatives, may_abstain=False)
            )
        case "cost":
            return _cheapest(steps, *rule.costs, may_abstain=True)
        case "sensitivity":
            enough = np.count_nonzero(steps.tp[:-1] >= rule.target * positives * (1 - NOISE))
            return float(steps.scores[enough - 1]) if enough else NOBODY
        case "specificity":
            allowed = np.broadcast_to(negatives * (1 - rule.target), steps.tp.shape)
            return _laxest(steps, allowed) if negatives else NOBODY
        case "precision":
            return _laxest(steps, steps.tp * ((1 - rule.target) / rule.target))
        case _:
            return _laxest(steps, rule.target * (positives + negatives) - steps.tp)


def _cheapest(steps: RocSteps, fp_cost: float, fn_cost: float, may_abstain: bool) -> float:
    positives = steps.ranking.positives.total
    cost = fn_cost * (positives - steps.tp)
    cost[:-1] += fp_cost * steps.fp
    if not may_abstain:
        cost = cost[:-1]
    strictest = np.flatnonzero(cost <= cost.min() * (1 + NOISE / 10))[-1]
    return float(steps.scores[strictest]) if strictest < steps.scores.size else NOBODY


def _laxest(steps: RocSteps, allowed_fp: Floats) -> float:
    """The lowest score at which the false positives stay within what is allowed at that step."""
    negatives = steps.ranking.negatives
    slack = NOISE / 10 * (negatives.total + steps.ranking.positives.total)
    within = steps.fp <= allowed_fp[:-1] + slack
    step = int(within.argmax()) if within.any() else steps.scores.size
    threshold = float(steps.scores[step]) if step < steps.scores.size else NOBODY
    if not negatives.scores.size:
        return threshold
    # Negatives below the step may fit too, down to the next step or the first score that does not fit.
    floor = float(steps.scores[step - 1]) if step else -math.inf
    must_pass = negatives.total - allowed_fp[step] - slack
    if must_pass > 0:
        floor = max(floor, float(negatives.scores[negatives.position_at(must_pass)]))
    lowest = negatives.position(floor, strict=True)
    return min(threshold, float(negatives.scores[lowest])) if lowest < negatives.scores.size else threshold


def shortened(ranking: Ranking, cuts: Floats) -> Floats:
    """For each finite cut, a number with few digits that flags exactly the same rows."""
    exact = at_precision(cuts, ranking.positives.scores)
    next_lower = np.full(exact.size, -np.inf)
    for side in ranking.classes:
        if side.scores.size:
            place = side.position(exact)
            next_lower = np.maximum(next_lower, np.where(place > 0, side.scores[place - 1], -np.inf))
    values = exact.astype(float)
    short, done = values.copy(), np.zeros(values.size, bool)
    magnitude = np.floor(np.log10(np.clip(np.abs(values), 1e-7, 1e15)))
    # A score that is short already stays as it is. Others are cut off, at four digits if that will do.
    for digits, rounding in ((6, np.round), *((digits, np.floor) for digits in range(4, 16))):
        scale = 10.0 ** np.maximum(digits - 1 - magnitude, 0)
        candidate = rounding(values * scale) / scale  # type: ignore[operator]
        typed = at_precision(candidate, exact)
        fits = ~done & ((typed == exact) if rounding is np.round else (typed <= exact) & (typed > next_lower))
        short[fits], done = candidate[fits], done | fits
        if done.all():
            break
    return short
