"""The config's JSON Schema, for editors: each key's own form, and what `rules.py` asks of keys together."""

import json
from collections import defaultdict

from reportlib import numerals
from reportlib.config import forms
from reportlib.config.forms import Form
from reportlib.config.gates import ALIASES, SCOPES, parse_gate
from reportlib.config.rules import COMBINATIONS, KINDS, NEEDED_BY_GATE_SCOPE, NEEDED_FOR_ROWS, USELESS_FOR_COUNTS
from reportlib.config.schema import Config
from reportlib.config.unset import LABEL_KEYS
from reportlib.config.values import THRESHOLD_RULE_FORM

_COMPARISON = r"\s*(?:>=|<=|==|[<>≥≤=])\s*"
_BOUNDS = ("", ".low", ".high", ".value")


def json_schema() -> str:
    """The schema as the text of a file."""
    schema = Config.model_json_schema()
    model = schema["$defs"]["Model"]
    schema["$defs"]["Gate"] = _gate()
    for holder in (schema, model):
        holder["properties"]["gates"] = {
            "description": holder["properties"]["gates"]["description"],
            **forms.one_or_list({"$ref": "#/$defs/Gate"}),
        }
        for key in holder["properties"].keys() - holder.get("required", []):
            holder["properties"][key] = _or_null(holder["properties"][key])
    model["allOf"] = _model_rules()
    schema["allOf"] = _top_rules()
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


def _or_null(form: Form) -> Form:
    notes = {key: form[key] for key in ("title", "description", "default") if key in form}
    checks = {key: value for key, value in form.items() if key not in notes}
    choices = checks["anyOf"] if checks.keys() == {"anyOf"} else [checks]
    assert isinstance(choices, list)
    return notes | forms.any_of(*(choice for choice in choices if choice != forms.NULL), forms.NULL)


def _gate() -> Form:
    """A gate. The parser is asked which subjects it takes, so that they are not listed twice."""
    patterns = []
    for scope, metrics in SCOPES.items():
        prefix = f"{scope}." if scope else ""
        metrics_by_ending = defaultdict(list)
        for metric in dict.fromkeys([*metrics, *ALIASES]):
            bounds = tuple(bound for bound in _BOUNDS if _is_gate(f"{prefix}{metric}{bound} >= 0"))
            limit = r"[^<>=\s].*" if metric == "band" else numerals.TYPED
            if bounds:
                metrics_by_ending[bounds, limit].append(metric)
        for (bounds, limit), names in metrics_by_ending.items():
            subject = forms.in_any_case([prefix]) + forms.in_any_case(names) + forms.in_any_case(bounds)
            patterns.append(subject + _COMPARISON + limit)
    return forms.any_of(*map(forms.spelled, patterns))


def _is_gate(rule: str) -> bool:
    try:
        parse_gate(rule)
    except ValueError:
        return False
    return True


def _model_rules() -> list[Form]:
    combinations = [_all(*(_has(kind) if kind in kinds else _lacks(kind) for kind in KINDS)) for kinds in COMBINATIONS]
    two_classes = _has("scores", {"type": "object", "maxProperties": 2})
    return [
        forms.any_of(*combinations),
        {"if": _has("counts"), "then": _all(*map(_lacks, USELESS_FOR_COUNTS))},
        {"if": _has("threshold"), "then": forms.any_of(_has("score"), two_classes)},
        {"if": _has("threshold", THRESHOLD_RULE_FORM), "then": _lacks("predicted")},
    ]


def _top_rules() -> list[Form]:
    rules = [forms.any_of(_has("models"), _has("features"))]
    only_counts = _each_model(_has("counts"))
    rules.append({"if": _all(_has("features"), only_counts), "then": _all(*map(_has, NEEDED_FOR_ROWS))})
    for key in NEEDED_FOR_ROWS:
        rules.append({"if": _lacks(key), "then": _each_model(forms.any_of(_has(key), _has("counts")))})
    cuts_scores = _all(_has("threshold"), _has("scores"))
    rules.append({"if": _lacks("positive"), "then": _each_model({"if": cuts_scores, "then": _has("positive")})})
    for scope, key in NEEDED_BY_GATE_SCOPE.items():
        in_scope: Form = {"type": "string", "pattern": rf"^\s*{forms.in_any_case([scope])}\."}
        no_such_gate: Form = {"properties": {"gates": {"not": in_scope, "items": {"not": in_scope}}}}
        rules.append({"if": _lacks(key), "then": _all(no_such_gate, _each_model(no_such_gate))})
    return rules


def _has(key: str, form: Form | None = None) -> Form:
    """The key is set: to a value of this form, if one is given."""
    if form is None:
        form = {} if key in LABEL_KEYS else {"not": {"enum": [None, []]}}
    return {"required": [key], "properties": {key: form}}


def _lacks(key: str) -> Form:
    return {"not": _has(key)}


def _all(*rules: Form) -> Form:
    return {"allOf": list(rules)}


def _each_model(rule: Form) -> Form:
    return {"properties": {"models": {"items": rule}}}
