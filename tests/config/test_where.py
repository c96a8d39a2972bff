from datetime import date

import pytest

from reportlib.conditions import OneOf, Range
from reportlib.config.load import load_file, load_mapping

BASE = "file: d.csv\ntruth: y\n"


@pytest.fixture
def conditions(write):
    def conditions(top, model="{}"):
        text = f"{BASE}where: {top}\nmodels: [{{name: m, score: p, where: {model}}}]"
        return load_file(write("a.yaml", text)).models[0].conditions

    return conditions


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("010", OneOf("x", ("010",))),
        ("[b, a, b]", OneOf("x", ("b", "a"))),
        ("{from: 18, below: 65}", Range("x", 18, 65)),
        ("{from: 0}", Range("x", 0, None)),
        ("{from: null, below: 5%}", Range("x", None, 0.05)),
        ("{from: 2024-03, below: 2024-04-15}", Range("x", date(2024, 3, 1), date(2024, 4, 15))),
    ],
)
def test_values_and_ranges(conditions, typed, expected):
    assert conditions(f"{{x: {typed}}}") == (expected,)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("[]", "lists no value"),
        ("{from: 18, to: 65}", "is not a range"),
        ("{from: ~}", "has no bounds"),
        ("{from: 5, below: 5}", "`from` is not under `below`"),
        ("{from: 5, below: 2024-01-01}", "mixes a number and a date"),
        ("{from: 01/02/2024}", "neither a number nor a date"),
        ("{from: 2024-02-30}", "not in the calendar"),
    ],
)
def test_refusals(refusal, typed, words):
    assert words in refusal(f"{BASE}models: [{{name: m, score: p}}]\nwhere: {{x: {typed}}}")


def test_conditions_add_up(conditions):
    assert conditions("{split: test}", "{model: A}") == (OneOf("split", ("test",)), OneOf("model", ("A",)))


def test_for_one_column_the_model_wins_however_it_is_capitalised(conditions):
    assert conditions("{Age: {from: 18}, sex: f}", "{age: {below: 5}}") == (OneOf("sex", ("f",)), Range("age", None, 5))


def test_dates_from_python():
    config = load_mapping(
        {"file": "d.csv", "truth": "y", "features": "x", "where": {"day": {"from": date(2024, 3, 1)}}}
    )
    assert config.config.conditions == (Range("day", date(2024, 3, 1)),)
