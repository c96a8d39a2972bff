"""Choosing a threshold among the observed scores. Infinity stands for flagging nobody."""

import math
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Floats
from reportlib.stats.ranking import Steps

NOBODY = math.inf


class Rule(NamedTuple):
    kind: str  # youden, cost, sensitivity, specificity, precision or top
    target: float = 0.0
    costs: tuple[float, float] = (1.0, 1.0)  # of a false positive and of a false negative


def choose(steps: Steps, rule: Rule) -> float:
    positives, negatives = (side.total for side in steps.ranking.sides)
    match rule.kind:
        case "youden":
            return NOBODY if steps.ranking.lacks else _cheapest(steps, positives, negatives, may_abstain=False)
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


def _cheapest(steps: Steps, fp_cost: float, fn_cost: float, may_abstain: bool) -> float:
    positives = steps.ranking.positives.total
    cost = fn_cost * (positives - steps.tp)
    cost[:-1] += fp_cost * steps.fp
    if not may_abstain:
        cost = cost[:-1]
    strictest = np.flatnonzero(cost <= cost.min() * (1 + NOISE / 10))[-1]
    return float(steps.scores[strictest]) if strictest < steps.scores.size else NOBODY


def _laxest(steps: Steps, allowed_fp: Floats) -> float:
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
