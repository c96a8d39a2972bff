import pytest

from reportlib.conditions import OneOf
from reportlib.config.load import load_file, load_mapping
from reportlib.config.schema import Config

BASE = "file: d.csv\ntruth: y\n"
MODEL = "models: [{name: m, score: p}]\n"
NEEDED_OR_LABELS = {"file", "truth", "models", "positive", "negative", "keep_labels"}


@pytest.fixture
def load(write):
    return lambda text: load_file(write("a.yaml", BASE + text))


@pytest.mark.parametrize("null", ["null", "~"])
def test_null_is_as_if_the_key_were_not_there(load, null):
    nulls = "".join(f"{key}: {null}\n" for key in Config.model_fields if key not in NEEDED_OR_LABELS)
    assert load(MODEL + nulls).config == load(MODEL).config


def test_null_in_a_model_switches_a_default_off(load):
    plan = load(
        "weight: w\ndirection: lower\nthreshold: 3\nmodels:\n- {name: a, score: p}\n"
        "- {name: b, score: p, predicted: ~, weight: null, direction: null, threshold: ~}\n"
        "- {name: c, counts: {tp: 1, fn: 1, fp: 1, tn: 1}, weight: null}"
    )
    assert [(model.weight, model.direction, model.threshold) for model in plan.models[:2]] == [
        ("w", "lower", 3),
        (None, "higher", None),
    ]


def test_null_in_a_model_keeps_the_file_the_conditions_and_the_gates(load):
    nulls = "file: ~, truth: ~, where: ~, gates: ~"
    model = load(f"where: {{split: test}}\ngates: auc > 0.5\nmodels: [{{name: m, score: p, {nulls}}}]").models[0]
    assert (model.file, model.truth, len(model.gates)) == ("d.csv", "y", 1)
    assert model.conditions == (OneOf("split", ("test",)),)


def test_none_from_python_is_not_given():
    model = {"name": "m", "score": "p", "weight": None}
    plan = load_mapping({"file": "d.csv", "truth": "y", "weight": "w", "fold": "null", "id": None, "models": [model]})
    assert (plan.models[0].weight, plan.models[0].fold, plan.models[0].id) == ("w", "null", None)


def test_null_is_text_where_a_label_is_expected_or_in_quotes(load):
    plan = load(
        "positive: null\nnegative: ~\nkeep_labels: null\nwhere: {site: null}\nweight: 'null'\n"
        "models: [{name: null, scores: {null: p, ~: q}}]"
    )
    model = plan.models[0]
    assert (model.name, model.positive, model.negative, model.weight) == ("null", ["null"], ["~"], "null")
    assert (plan.config.keep_labels, model.where) == (["null"], {"site": ("null",)})
    assert model.scores == {"null": "p", "~": "q"}


def test_a_model_card_leaves_out_null_parts_and_keeps_colons(load):
    card = load(MODEL + "model_card:\n  ethics: null\n  limits:\n  - Small: 40 cases").config.model_card
    assert card == {"limits": "- Small: 40 cases"}


def test_a_misspelt_key_is_refused_even_if_null(refusal):
    assert "Did you mean 'weight'?" in refusal(BASE + MODEL + "wieght: null")
