"""The syntax of `threshold`, `operating_points`, `risks` and `prevalence`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import PlainValidator, WithJsonSchema

from reportlib import limits
from reportlib.config import forms
from reportlib.config.values import SHARE_FORM, SMALLEST_SHARE, as_list, as_number, as_share, as_text
from reportlib.config.yaml_text import Bracketed
from reportlib.errors import did_you_mean, quoted
from reportlib.numerals import parse_number
from reportlib.stats.thresholds import Rule

THRESHOLD_CHOICES = (
    "a number, baseline, youden, {sensitivity: 0.9}, {specificity: 0.9}, {precision: 0.9}, {top: 0.05} "
    "or {cost: {fp: 1, fn: 5}}"
)
TARGETS = ("sensitivity", "specificity", "precision", "top")
LARGEST_COST = 1e30  # times any count, still far from overflow


@dataclass(frozen=True)
class FromBaseline:
    """The threshold that the baseline's model of the same name had."""


class OrdinalLevel(NamedTuple):
    """A threshold that is one of an ordinal score's levels. `rules.py` sees that `order` lists it."""

    name: str


def as_threshold(value: object) -> float | Rule | FromBaseline | OrdinalLevel:
    """A number, the rule that picks one, the baseline's, or a level."""
    if isinstance(value, Mapping):
        return _as_rule(value)
    if str(value).strip().casefold() == "youden":
        return Rule("youden")
    if str(value).strip().casefold() == "baseline":
        return FromBaseline()
    try:
        text = as_text(value)
    except ValueError:
        raise ValueError(f"{quoted(value)} is not a threshold. Write {THRESHOLD_CHOICES}") from None
    number = parse_number(text)
    return OrdinalLevel(text) if number is None else number


def _as_rule(rule: Mapping[str, object]) -> Rule:
    kind, target = next(iter(rule.items()), ("", None))
    if len(rule) == 1 and kind in TARGETS:
        return Rule(kind, 1.0 if as_number(target) == 1 else as_share(target))
    if len(rule) == 1 and kind == "cost" and isinstance(target, Mapping) and set(target) == {"fp", "fn"}:
        costs = as_number(target["fp"]), as_number(target["fn"])
        if min(costs) < 0 or not 0 < max(costs) <= LARGEST_COST:
            raise ValueError("needs costs from 0 to 1e30, and not both 0")
        return Rule("cost", costs=costs)
    kinds = (*TARGETS, "cost")
    hint = "" if kind in kinds else did_you_mean(str(kind), kinds)
    raise ValueError(f"is not one of the rules.{hint} Write {THRESHOLD_CHOICES}")


_COST_FORM = forms.number(minimum=0, maximum=LARGEST_COST)
_COSTS_FORM = forms.record(fp=_COST_FORM, fn=_COST_FORM) | {"not": {"const": {"fp": 0, "fn": 0}}}
_RULE_FORM = forms.any_of(
    {"const": "youden"},  # for an editor to offer
    forms.spelled(forms.in_any_case(["youden"])),
    *(forms.record(**{kind: forms.number(minimum=SMALLEST_SHARE, maximum=1)}) for kind in TARGETS),
    forms.record(cost=_COSTS_FORM),
)
_BASELINE_FORM = forms.any_of({"const": "baseline"}, forms.spelled(forms.in_any_case(["baseline"])))

Threshold = Annotated[
    float | Rule | FromBaseline | OrdinalLevel,
    PlainValidator(as_threshold),
    WithJsonSchema(forms.any_of(_RULE_FORM, _BASELINE_FORM, forms.TEXT)),
]


def as_operating_points(value: object) -> tuple[float | Rule | OrdinalLevel, ...]:
    """Numbers, levels and rules, or the word none."""
    if isinstance(value, str) and value.strip().casefold() == "none":
        return ()
    points = []
    for point in map(as_threshold, as_list(value)):
        if isinstance(point, FromBaseline):
            raise ValueError("cannot hold `baseline`. Write its threshold as a number")
        points.append(point)
    if len(points) > limits.OPERATING_POINTS:
        raise ValueError(f"has {len(points):,} entries, and {limits.OPERATING_POINTS} is the most. Remove some")
    return tuple(dict.fromkeys(points))


_POINT_FORM = forms.any_of(_RULE_FORM, forms.TEXT | {"not": _BASELINE_FORM})
OperatingPoints = Annotated[
    tuple[float | Rule | OrdinalLevel, ...],
    PlainValidator(as_operating_points),
    WithJsonSchema(forms.one_or_list(_POINT_FORM, maxItems=limits.OPERATING_POINTS)),
]


def as_shares(value: object) -> list[float]:
    """Numbers between 0 and 1. What stands before a decimal comma is never one, so only one reading can be valid."""
    try:
        return [as_share(share) for share in as_list(value)]
    except ValueError as error:
        typed = value.typed if isinstance(value, Bracketed) else value
        if isinstance(typed, str) and "," in typed:
            raise ValueError(f"{error}. Write a list in brackets and with decimal points, like [0.01, 5%]") from None
        raise


def as_risks(value: object) -> tuple[float, float]:
    """The two ends of a range of probabilities, which may be 0 and 1."""
    ends = as_list(value)
    if len(ends) != 2:
        raise ValueError("needs the lowest risk and the highest, in brackets and with decimal points, like [0.05, 50%]")
    start, end = (as_number(end) if as_number(end) in (0, 1) else as_share(end) for end in ends)
    if start >= end:
        raise ValueError("needs the lower risk first and then a higher one, like [0.05, 0.5]")
    return start, end


_RISKS_FORM = forms.list_of(forms.number(minimum=0, maximum=1), minItems=2, maxItems=2)
Risks = Annotated[tuple[float, float], PlainValidator(as_risks), WithJsonSchema(_RISKS_FORM)]
Shares = Annotated[list[float], PlainValidator(as_shares), WithJsonSchema(forms.one_or_list(SHARE_FORM))]
