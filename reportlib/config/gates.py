"""The syntax of a gate: `[scope.]metric[.low|.high] comparison limit`."""

import math
import re
from typing import Any, NamedTuple

from reportlib.config.values import as_number
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.metrics import GAP_METRICS, GROUP_METRICS, METRICS, RATIO_NAMES

COUNTS = ("n", "positives", "dropped")
ALIASES = {"recall": "tpr", "sensitivity": "tpr", "specificity": "tnr", "precision": "ppv"}
MEASURES = tuple(key for key in METRICS if key != "psi")  # PSI is itself a comparison of two sets of rows
OF_A_LEVEL = (*GROUP_METRICS, "n", "positives", "band")
SCOPES = {
    "": (*METRICS, *COUNTS, "band"),
    "group": OF_A_LEVEL,
    "period": (*OF_A_LEVEL, "balanced_accuracy", "psi"),
    "class": (*MEASURES, "positives", "band"),
    "gap": GAP_METRICS,
    "ratio": tuple(RATIO_NAMES),
    "change": (*MEASURES, *COUNTS),
    "shift": MEASURES,
}
PATTERN = re.compile(r"(?P<subject>[\w.]+)\s*(?P<comparison>>=|<=|==|[<>≥≤=])\s*(?P<limit>[^<>=\s].*)")


class Gate(NamedTuple):
    """One rule, parsed. `audit/gates.py` judges it."""

    rule: str  # as typed
    scope: str  # a key of SCOPES; empty for the model as a whole
    metric: str
    bound: str  # value, low or high
    comparison: str
    limit: float | str  # a band's name, for `band`

    @property
    def is_on_impact(self) -> bool:
        """Whether it reads the impact ratio."""
        return (self.scope, self.metric) == ("ratio", "selection_rate")

    @property
    def is_against_first_dataset(self) -> bool:
        """Whether it compares a data set with the first, and so has nothing to say of the first."""
        return self.scope == "shift" or (self.scope, self.metric) == ("", "psi")


def parse_gate(value: Any) -> Gate:
    """Raises `ValueError` unless the rule names a metric that `SCOPES` lists for its scope."""
    rule = str(value).strip()
    match = PATTERN.fullmatch(rule)
    if not match:
        raise ValueError(f"{quoted(rule)} is not a rule. Write it like auc >= 0.8, tpr.low >= 0.7 or band >= Good")
    words = match["subject"].casefold().split(".")
    scope = words.pop(0) if len(words) > 1 and words[0] in SCOPES else ""
    bound = words.pop() if len(words) > 1 and words[-1] in ("low", "high", "value") else "value"
    typed = ".".join(words)
    metric = ALIASES.get(typed, typed)
    if scope and words[0] in SCOPES:
        raise ValueError(f"{quoted(rule)}: `{scope}.` and `{words[0]}.` cannot be combined. Use one of them")
    if metric not in SCOPES[scope]:
        hint = did_you_mean(typed, [*SCOPES[scope], *ALIASES])
        raise ValueError(f"{quoted(typed)} cannot be gated.{hint} The choices are {listed(SCOPES[scope], 40)}")
    if bound != "value" and (metric not in METRICS or scope == "change"):
        raise ValueError(f"{quoted(rule)}: this has no interval. Remove .{bound}")
    comparison = {"≥": ">=", "≤": "<=", "=": "=="}.get(match["comparison"], match["comparison"])
    if metric == "band":
        return Gate(rule, scope, metric, bound, comparison, match["limit"])
    limit = as_number(match["limit"])
    if metric in COUNTS and (limit % 1 or "%" in rule):
        raise ValueError(f"{quoted(rule)}: {metric} is a number of rows. Write a whole number")
    if scope == "ratio" and metric == "selection_rate" and ">" in comparison and limit > 1:
        raise ValueError(f"{quoted(rule)}: a ratio of 1 is parity. Write the limit like 0.8 or 80%")
    highest = _highest(scope, metric)
    if limit > highest:
        raise ValueError(f"{quoted(rule)}: {metric} is never above {highest:g}. Write the limit like 0.8 or 80%")
    return Gate(rule, scope, metric, bound, comparison, limit)


def _highest(scope: str, metric: str) -> float:
    if metric not in METRICS or scope == "ratio":
        return math.inf
    if scope == "shift":
        return METRICS[metric].highest - METRICS[metric].lowest
    return METRICS[metric].highest
