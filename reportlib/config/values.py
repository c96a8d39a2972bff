"""The kinds of value that a config holds. YAML hands every scalar over as text, and these give it its type."""

import math
import re
from collections.abc import Mapping
from datetime import date
from numbers import Real
from os import PathLike
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator, WithJsonSchema

from reportlib.errors import did_you_mean, quoted
from reportlib.stats.thresholds import Rule

THRESHOLD_CHOICES = (
    "a number, youden, {sensitivity: 0.9}, {specificity: 0.9}, {precision: 0.9}, {top: 0.05} or {cost: {fp: 1, fn: 5}}"
)
TARGETS = ("sensitivity", "specificity", "precision", "top")


def as_text(value: Any) -> str:
    if hasattr(value, "item") and not isinstance(value, Mapping):
        value = value.item()  # a NumPy scalar
    if not isinstance(value, str | Real | PathLike | date):
        raise ValueError("must be a single value. Put it in quotes if it holds [, { or a colon")
    if not str(value).strip():
        raise ValueError("is blank. Fill it in or remove it")
    return str(value)


def as_number(value: Any) -> float:
    text = as_text(value).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?\d+,\d+ ?%?", text) and not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        text = text.replace(",", ".")
    try:
        number = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{quoted(value)} is not a number. Write it like 0.25 or 1200")
    return number


def as_count(value: Any) -> int:
    number = as_number(value)
    if number < 0 or number % 1 or number > 1e15:
        raise ValueError(f"{quoted(value)} is not a count. Write a whole number from 0 to 1e15")
    return int(number)


def as_share(value: Any, closed: bool = False) -> float:
    number = as_number(value)
    if not (1e-9 <= number <= 1 - 1e-9 or (closed and number == 1)):
        raise ValueError(f"{quoted(value)} must lie between 0 and 1. Write it like 0.9 or 90%")
    return number


def as_list(value: Any) -> Any:
    is_array = bool(getattr(value, "shape", ()))
    return list(value) if is_array or isinstance(value, list | tuple | set | range) else [value]


def as_threshold(value: Any) -> float | Rule:
    if not isinstance(value, Mapping):
        if str(value).strip().casefold() == "youden":
            return Rule("youden")
        try:
            return as_number(value)
        except ValueError:
            raise ValueError(f"{quoted(value)} is not a threshold. Write {THRESHOLD_CHOICES}") from None
    kind, target = next(iter(value.items()), ("", None))
    if len(value) == 1 and kind in TARGETS:
        return Rule(kind, as_share(target, closed=True))
    if len(value) == 1 and kind == "cost" and isinstance(target, Mapping) and set(target) == {"fp", "fn"}:
        costs = as_number(target["fp"]), as_number(target["fn"])
        if min(costs) < 0 or not 0 < max(costs) <= 1e30:
            raise ValueError("needs costs from 0 to 1e30, and not both 0")
        return Rule("cost", costs=costs)
    hint = "" if kind in (*TARGETS, "cost") else did_you_mean(str(kind), (*TARGETS, "cost"))
    raise ValueError(f"is not one of the rules.{hint} Write {THRESHOLD_CHOICES}")


def as_groups(value: Any) -> tuple[tuple[str, tuple[float, ...]], ...]:
    """One breakdown: its columns, each with the numbers at which to cut it, if any."""
    parts: list[tuple[str, tuple[float, ...]]] = []
    for part in as_list(value):
        if isinstance(part, Mapping):
            parts += [(as_text(name), tuple(sorted({*map(as_number, as_list(cuts))}))) for name, cuts in part.items()]
        else:
            parts.append((as_text(part), ()))
    if not 1 <= len(parts) <= 5:
        raise ValueError("needs from one to five columns")
    return tuple(parts)


def as_file(value: Any) -> Any:
    """A path, or from Python a data frame or a mapping of columns."""
    if hasattr(value, "columns") or (
        isinstance(value, Mapping) and not any(isinstance(v, str) for v in value.values())
    ):
        return value
    return as_path(value)


def as_path(value: Any) -> str:
    path = as_text(value)
    if re.match(r"[a-zA-Z][\w+.-]+://|[/\\]{2}\w", path.strip()):
        raise ValueError(f"{quoted(path)} is a URL or a network path, and nothing is fetched. Download the file first")
    if re.search(r"[\x00-\x1f]", path):
        raise ValueError(f"{quoted(path)} holds a control character. Write the path with / and without double quotes")
    return path


def _distinct(names: list[str]) -> list[str]:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"lists {quoted(repeated[0])} twice. Remove one")
    return names


def _one_of(*schemas: dict[str, Any]) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": list(schemas)})


def _record(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


# An editor's YAML parser does type scalars, so the schema allows what it will see.
_SCALAR = {"type": ["string", "number", "boolean"]}
_NUMBER = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^[-+−]?[\d.,]+([eE][-+]?\d+)? ?%?$"}]}
_CUTS = {"type": "object", "additionalProperties": {"anyOf": [_NUMBER, {"type": "array", "items": _NUMBER}]}}

Text = Annotated[str, PlainValidator(as_text), WithJsonSchema(_SCALAR)]
Number = Annotated[float, PlainValidator(as_number), WithJsonSchema(_NUMBER)]
Share = Annotated[float, PlainValidator(lambda value: as_share(value)), WithJsonSchema(_NUMBER)]
Count = Annotated[int, PlainValidator(as_count), WithJsonSchema({"type": "integer", "minimum": 0})]
PathText = Annotated[str, PlainValidator(as_path), WithJsonSchema({"type": "string"})]
File = Annotated[Any, PlainValidator(as_file), WithJsonSchema({"type": "string"})]
Texts = Annotated[
    list[Text],
    BeforeValidator(as_list),
    AfterValidator(_distinct),
    _one_of(_SCALAR, {"type": "array", "items": _SCALAR}),
]
Shares = Annotated[list[Share], BeforeValidator(as_list), _one_of(_NUMBER, {"type": "array", "items": _NUMBER})]
Threshold = Annotated[
    float | Rule,
    PlainValidator(as_threshold),
    _one_of(
        _NUMBER,
        {"const": "youden"},
        *(_record(**{kind: _NUMBER}) for kind in TARGETS),
        _record(cost=_record(fp=_NUMBER, fn=_NUMBER)),
    ),
]
Breakdown = Annotated[
    tuple[tuple[str, tuple[float, ...]], ...],
    PlainValidator(as_groups),
    _one_of(_SCALAR, _CUTS, {"type": "array", "items": {"anyOf": [_SCALAR, _CUTS]}}),
]
