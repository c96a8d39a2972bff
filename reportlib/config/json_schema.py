"""The config's JSON Schema, for editors: each key's own form. The rules between keys are in `rules.py` alone."""

import json
from collections import defaultdict
from functools import cache

from reportlib import limits, numerals
from reportlib.config import forms
from reportlib.config.forms import Form
from reportlib.config.gates import ALIASES, RULE_KEYS, SCOPES, parse_gate
from reportlib.config.schema import Config
from reportlib.config.subsets import SHORT_DATASETS_FORM

_COMPARISON = r"\s*(?:>=|<=|==|[<>≥≤=])\s*"
_BOUNDS = ("", ".low", ".high", ".value")


@cache
def json_schema() -> str:
    schema = Config.model_json_schema()
    model, dataset = schema["$defs"]["Model"], schema["$defs"]["Dataset"]
    schema["properties"]["datasets"] = _datasets_form(schema["properties"]["datasets"]["description"])
    schema["$defs"]["Gate"] = _gate_form()
    for holder in (schema, dataset, model):
        for key in RULE_KEYS:
            holder["properties"][key] = {
                "description": holder["properties"][key]["description"],
                **forms.one_or_list({"$ref": "#/$defs/Gate"}),
            }
        for key in holder["properties"].keys() - holder.get("required", []):
            holder["properties"][key] = _or_null(holder["properties"][key])
    dataset["properties"]["threshold"] = {"description": "Belongs at the top or in a model.", **forms.NULL}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"


def _or_null(form: Form) -> Form:
    notes = {key: form[key] for key in ("title", "description", "default") if key in form}
    checks = {key: value for key, value in form.items() if key not in notes}
    choices = checks["anyOf"] if checks.keys() == {"anyOf"} else [checks]
    assert isinstance(choices, list)
    return notes | forms.any_of(*(choice for choice in choices if choice != forms.NULL), forms.NULL)


def _datasets_form(description: str) -> Form:
    entries = forms.list_of({"$ref": "#/$defs/Dataset"}, maxItems=limits.DATASETS)
    return {"description": description, **forms.any_of(entries, SHORT_DATASETS_FORM)}


def _gate_form() -> Form:
    """The parser is asked which subjects a gate may have, so that they are not listed twice."""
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
