"""Which gates failed, and on what numbers."""

import operator
import re

from tests.report.claims import phrase
from tests.report.reference.differences import largest_gap

HOLDS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
SIGN_IF_BROKEN = {">=": "<", "<=": ">", ">": "≤", "<": "≥"}


def worst_reading(study, model, rule):
    """The value on which a rule stands or falls."""
    subject, comparison, _ = rule.split()
    columns = study.config.get("groups", [])
    match subject.split("."):
        case ["group", key]:
            values = [level[key].value for column in columns for level in model.levels(column).values()]
        case ["gap", key]:
            values = [largest_gap(model, column, key)[0].value for column in columns]
        case ["change", key]:
            values = [model[key].value - study.baseline.models[model.name][key].value]
        case [key, bound]:
            values = [getattr(model[key], bound)]
        case [key]:
            values = [model[key].value]
    return min(values) if ">" in comparison else max(values)


def verdicts(study):
    """Whether each model passes each of its rules."""
    passed = {}
    for name, model in study.models.items():
        for rule in study.settings(name)["gates"]:
            _, comparison, limit = rule.split()
            passed[name, rule] = HOLDS[comparison](worst_reading(study, model, rule), float(limit))
    return passed


def as_typed(rule):
    return rule.replace("≥", ">=").replace("≤", "<=").replace("−", "-")


@phrase(r"# of # gates failed")
def gates_failed(study, model, failed, total):
    passed = list(verdicts(study).values())
    assert (failed, total) == (passed.count(False), len(passed))
    assert failed == sum("the rule is" in passage.text for passage in study.page.passages)


@phrase(r"gates? passed: (.+)\.$")
def gates_passed(study, model, rules):
    assert all(verdicts(study).values())
    assert as_typed(rules).split("; ") == study.config["gates"]


@phrase(r"^@: (\D+) # ([<>≤≥]) #\D*\(the rule is (.+)\)")
def failed_gate(study, model, name, subject, value, sign, limit, rule):
    rule = as_typed(rule)
    _, comparison, stated_limit = rule.split()
    assert not verdicts(study)[name, rule]
    assert (value, sign, limit) == (worst_reading(study, model, rule), SIGN_IF_BROKEN[comparison], float(stated_limit))
    assert ("lower bound" in subject, "upper bound" in subject) == (".low" in rule, ".high" in rule)
    if rule.startswith("group."):
        column, level = re.match(r"(\w+) “(.+)”", subject).groups()
        assert value == model.levels(column)[level][rule.split()[0].removeprefix("group.")].value
