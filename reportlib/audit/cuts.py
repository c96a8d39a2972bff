"""A model's threshold, and others that it could have.

A *cut* is a threshold on the oriented scores, where higher always means positive. Results hold thresholds on the
user's own scale.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from reportlib.audit.results import OperatingPoint, ThresholdRule
from reportlib.audit.settings import Settings, confusion_of
from reportlib.config.schema import Model
from reportlib.stats import curves, rates
from reportlib.stats.ranking import Ranking, RocSteps
from reportlib.stats.tally import tallies
from reportlib.stats.thresholds import NOBODY, Rule, choose, shortened

DEFAULT_THRESHOLD = 0.5
USUAL_RULES = (
    *(Rule("sensitivity", target) for target in (0.95, 0.9, 0.8)),
    Rule("youden"),
    *(Rule("specificity", target) for target in (0.9, 0.95, 0.99)),
)
RARE_RULES = (Rule("top", 0.005), Rule("top", 0.001))
RARE = 0.02  # the prevalence under which those are added


def tuning_rule(model: Model) -> Rule | None:
    return model.threshold if isinstance(model.threshold, Rule) and not model.predicted else None


def given_threshold(model: Model) -> float:
    return model.threshold if isinstance(model.threshold, float) else DEFAULT_THRESHOLD


def within_0_and_1(ranking: Ranking, model: Model) -> bool:
    return all(0 <= end * _sign(model) <= 1 for end in ranking.extremes)


def own_cut(steps: RocSteps, model: Model) -> tuple[float, dict[str, Any]]:
    """The model's cut, and the fields of its result that describe it."""
    if rule := tuning_rule(model):
        cut = choose(steps, rule)
        ((threshold, printed),) = _thresholds(steps.ranking, [cut], model)
        return cut, {"threshold": threshold, "printed_threshold": printed, "threshold_rule": _described(rule)}
    given, described = given_threshold(model), ThresholdRule("default" if model.threshold is None else "fixed")
    return given * _sign(model), {"threshold": given, "printed_threshold": given, "threshold_rule": described}


def curve_of(ranking: Ranking, cut: float, model: Model) -> curves.Curve:
    curve = curves.curve(ranking, None if model.predicted else cut)
    return replace(curve, thresholds=shortened(ranking, curve.thresholds) * _sign(model))


def operating_points(steps: RocSteps, model: Model, settings: Settings) -> tuple[OperatingPoint, ...]:
    positives, negatives = (side.total for side in steps.ranking.classes)
    rules = [*USUAL_RULES, *(RARE_RULES if positives < RARE * (positives + negatives) else ()), tuning_rule(model)]
    chosen = {rule: choose(steps, rule) for rule in rules if rule}
    ascending = sorted(chosen, key=chosen.__getitem__)
    cuts = [chosen[rule] for rule in ascending]
    rows = zip(ascending, _thresholds(steps.ranking, cuts, model), tallies(steps.ranking, cuts), strict=True)
    keys = "tpr", "tnr", "ppv", "selection_rate"
    return tuple(
        OperatingPoint(
            _described(rule), *shown, confusion_of(counts), rates.proportions(counts, settings.intervals, keys)
        )
        for rule, shown, counts in rows
    )


def _thresholds(ranking: Ranking, cuts: list[float], model: Model) -> list[tuple[float | None, float | None]]:
    """Each cut as the observed score (a float32 0.7 is 0.7, not 0.699999988), and as it is printed."""
    precision, sign = ranking.positives.scores.dtype.type, _sign(model)
    short = iter(shortened(ranking, np.array([cut for cut in cuts if cut != NOBODY])).tolist())
    return [
        (None, None) if cut == NOBODY else (float(str(precision(cut))) * sign + 0.0, next(short) * sign) for cut in cuts
    ]


def _sign(model: Model) -> int:
    return 1 if model.direction == "higher" else -1


def _described(rule: Rule) -> ThresholdRule:
    costs = dict(zip(("fp", "fn"), rule.costs, strict=True)) if rule.kind == "cost" else None
    return ThresholdRule(rule.kind, rule.target or None, costs)
