"""The JSON Schema and the loader agree on each value. Keys are read from the config's classes, so new ones count."""

import json
import random
import re
from functools import cache

import jsonschema
import pytest
import yaml
from pydantic import ValidationError

from reportlib.config.gates import ALIASES, SCOPES
from reportlib.config.json_schema import json_schema
from reportlib.config.load import without_unset
from reportlib.config.schema import Config, Model
from reportlib.config.yaml_text import Parsed
from tests.support import ROOT

SCHEMA = json.loads(json_schema())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)

# Refusals of one value that JSON Schema cannot make.
BEYOND_THE_SCHEMA = re.compile("is not an encoding|two bands start|is not under `below`|is not in the calendar")
# And those that it can make only for a number that is not written as text.
OUT_OF_RANGE = re.compile(
    "between 0 and 1|is not a count|at least 0.5|lower bounds|never above|number of rows|outside the limits"
)
NUMBER_IN_TEXT = re.compile(r"\d%|\d,\d|\de-|[<>=≥]|'\d")

COUNTS = "{tp: 1, fn: 2, fp: 3, tn: 4}"
SCALARS = ["a", "m", "null", "~", "' '", "true", "0", "1", "-2", "0.3", "0.9", "90%", "'0,9'", "9e-1", "'1,234'"]
VALUES = [
    *SCALARS,
    *["[]", "{}", "[a, b]", "[a, a]", "[a, b, c]", "[[a]]", "[0.1, 20%]", "{a: b}", "'a, b'", "y", "html, md"],
    *["utf-8", "tab", "YouDen", "https://example.org/a", "[auc >= 0.8]", "[roc]", "summary,roc", "[html]"],
    *["{a: 0.5, b: 0.8}", "{sensitivity: 1}", "{cost: {fp: 0, fn: 0}}", "{cost: {fp: 0, fn: 2}}"],
    *["{a: {from: 1}}", "{a: '40,65'}", "[[a, {b: [1, 2]}]]", COUNTS, "[{name: n, score: q}]"],
    *["{a: [b, c]}", "['', a]", "{a: {a: 1}, b: {a: 0}}", "{a: {a: 0}, b: {}}"],
    *["{a: month}", "Baseline", "[{name: a}, {name: b, file: e.csv}]", "'{run}.csv'", "'{dataset}.csv'"],
]
INNER_KEYS = ["a", "b", "top", "cost", "from", "below"]


def random_value(dice, depth=0):
    shape = dice.random()
    if depth == 2 or (depth and shape < 0.6):
        return dice.choice(SCALARS)
    if dice.random() < 0.5:
        return f"[{', '.join(random_value(dice, depth + 1) for _ in range(dice.randint(1, 2)))}]"
    return flow({key: random_value(dice, depth + 1) for key in dice.sample(INNER_KEYS, dice.randint(1, 2))})


def flow(keys):
    return "{" + ", ".join(f"{key}: {value}" for key, value in keys.items()) + "}"


def choices_in(form):
    """The values that the schema itself lists."""
    if isinstance(form, list):
        return [choice for item in form for choice in choices_in(item)]
    if isinstance(form, dict):
        return [json.dumps(choice) for choice in form.get("enum", [])[:4]] + choices_in(list(form.values()))
    return []


@cache
def read_by_loader(value):
    return Parsed(f"key: {value}".encode(), "a.yaml").data["key"]


@cache
def read_by_editor(value):
    return json.loads(json.dumps(yaml.load(f"key: {value}", yaml.CSafeLoader)["key"], default=str))


def config_of(top, model, read):
    top, model = ({key: read(value) for key, value in keys.items()} for keys in (top, model))
    return {"models": [model], **top}


def agreed_verdict(top, model):
    """Whether each value is valid in itself, once the schema and the config's classes are seen to agree."""
    text = f"{flow(top)} with the model {flow(model)}"
    try:
        Config.model_validate(without_unset(config_of(top, model, read_by_loader)))
        problems = []
    except ValidationError as error:
        problems = [details["msg"] for details in error.errors()]
    if VALIDATOR.is_valid(config_of(top, model, read_by_editor)):
        unexplained = [problem for problem in problems if not BEYOND_THE_SCHEMA.search(problem)]
        if NUMBER_IN_TEXT.search(text):
            unexplained = [problem for problem in unexplained if not OUT_OF_RANGE.search(problem)]
        assert unexplained == [], f"only the schema accepts:\n{text}"
    else:
        assert problems, f"only the loader accepts:\n{text}"
    return not problems


@pytest.mark.parametrize("key", {**Config.model_fields, **Model.model_fields})
def test_each_key(key):
    dice = random.Random(key)
    forms = [SCHEMA["properties"].get(key), SCHEMA["$defs"]["Model"]["properties"].get(key)]
    verdicts = set()
    for value in [*VALUES, *dict.fromkeys(choices_in(forms)), *(random_value(dice) for _ in range(12))]:
        top, model = {"file": "d.csv", "truth": "y"}, {"name": "m", "score": "p"}
        holders = [keys for keys, kind in ((top, Config), (model, Model)) if key in kind.model_fields]
        dice.choice(holders)[key] = value
        verdicts.add(agreed_verdict(top, model))
    assert verdicts == {True, False}


def test_gates():
    dice = random.Random(0)
    metrics = sorted({metric for metrics in SCOPES.values() for metric in metrics} | {*ALIASES, "acu"})
    verdicts = []
    for _ in range(300):
        parts = [dice.choice([*SCOPES, "", "all"]), dice.choice(metrics), dice.choice(["", "", "low", "value", "top"])]
        subject = dice.choice([str.lower, str.upper])(".".join(filter(None, parts)))
        rule = subject + dice.choice([" >= ", "<", " ≥ ", "=", " => "]) + dice.choice(["1", "0,8", "80%", "Good"])
        verdicts.append(agreed_verdict({"gates": rule}, {"name": "m", "score": "p"}))
    assert 20 < sum(verdicts) < 280


@pytest.mark.parametrize(
    ("key", "value", "is_valid"),
    [
        ("counts", "{TP: 1, Fn: '2', fp: 1e3, tn: 4.0}", True),
        ("counts", "{tp: 1, TP: 2, fp: 3, tn: 4}", False),
        ("counts", "{tp: 1, fn: 2, fp: 3}", False),
        ("counts", "{tp: 0, fn: 0, fp: 0, tn: 0}", False),
        ("counts", "{tp: 0.5, fn: 2, fp: 3, tn: 4}", False),
        ("where", "{day: {from: 2024-01, below: 2024-03-31}}", True),
        ("where", "{day: {from: 2024-01-01T08:00:00, below: null}}", False),
        ("where", "{day: {from: 2024-01-01, below: null}}", True),
        ("where", "{day: {from: 2024-01, below: 3}}", False),
        ("where", "{day: {from: 1/2/2024}}", False),
        ("where", "{age: {from: null}}", False),
    ],
)
def test_nested_values(key, value, is_valid):
    model = {"name": "m", key: value} if key == "counts" else {"name": "m", "score": "p", key: value}
    assert agreed_verdict({"file": "d.csv", "truth": "y"}, model) == is_valid


def test_the_command_prints_a_schema_that_accepts_the_examples(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))
    validator.check_schema(validator.schema)
    for path in ROOT.glob("config/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text("utf-8")))
    with pytest.raises(jsonschema.ValidationError):
        validator.validate({"features": "x", "file": "d.csv", "truth": "y", "treshold": 0.5})
