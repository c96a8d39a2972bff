"""Which gates failed, and on what numbers."""

import operator
import re
from itertools import takewhile

from tests.report.claims import phrase
from tests.report.names import key_of
from tests.report.reference.differences import largest_gap

HOLDS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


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


COMPARISONS = {"at least": ">=", "at most": "<=", "above": ">", "under": "<"}
SCOPES = {"the gap between groups in ": "gap.", "the change from the baseline in ": "change."}
CLAUSE = (
    rf"(?:the (lower|upper) 95% bound of )?({'|'.join(SCOPES)})?(\w+|false positive rate) "
    rf"is ({'|'.join(COMPARISONS)}) (−?[\d.]*\d)"
    r"( in every group)?"
)


def as_typed(clauses):
    """The rules that the words stand for."""
    rules = []
    for bound, scope, measure, comparison, limit, in_groups in re.findall(CLAUSE, clauses):
        subject = ("group." if in_groups else SCOPES.get(scope, "")) + key_of(measure)
        subject += {"lower": ".low", "upper": ".high", "": ""}[bound]
        rules.append(f"{subject} {COMPARISONS[comparison]} {limit.replace('−', '-')}")
    return rules


@phrase(r"# of # gates failed")
def gates_failed(study, model, failed, total):
    passed = verdicts(study)
    breaches = {key for key in passed if not passed[key]}
    assert (failed, total) == (len({rule for _, rule in breaches}), len({rule for _, rule in passed}))
    told = {found for one in study.page.passages for found in re.findall(r"For (\w+), .+?\(must be ([^)]+)", one.text)}
    assert len(breaches) == len(told)


@phrase(r"^# more gates are not met, on (.+)\.")
def untold_failures(study, model, untold, subjects):
    before = takewhile(lambda passage: "more gates are not met" not in passage.text, study.page.passages)
    told = " ".join(passage.text for passage in before)
    failed = {rule for (_, rule), passed in verdicts(study).items() if not passed}
    assert untold == len(failed) - told.count("(must be") == len(subjects.split(" and "))


@phrase(r"gates? passed\. For [\w ]+, (.+)\.$")
def gates_passed(study, model, clauses):
    assert all(verdicts(study).values())
    assert as_typed(clauses) == study.config["gates"]


@phrase(
    r"For @, ([^;.]+?) is #(?: (?:for|by) (\w+)(?: “(\w+)”|, with “(\w+)” above “(\w+)”))?"
    r"(?:, (?:with|where one group has) only # positive \w+)?(, cross-validated)? "
    r"\(must be (\D+ )#( in every group)?\)(?:\. That is the worst of # breaches)?(?:\. Also breached for (\w+))?"
)
def failed_gate(study, model, name, subject, value, column, level, higher, lower, positives, *demand):
    cross_validated, comparison, limit, in_groups, failing, other = demand
    model = study.models[name]
    (rule,) = as_typed(f"{subject} is {comparison}{limit.text}{in_groups or ''}")
    key = rule.split()[0].rpartition(".")[2]
    assert not verdicts(study)[model.name, rule]
    assert value == worst_reading(study, model, rule)
    assert bool(cross_validated) == (model.is_tuned and "auc" not in rule)
    if level:
        assert value == model.levels(column)[level][key].value
    if higher:
        assert value == model.levels(column)[higher][key].value - model.levels(column)[lower][key].value
    if positives is not None:
        assert positives == min(model.levels(column)[one].positives for one in (level, higher, lower) if one)
    assert other is None or not verdicts(study)[other, rule]
    assert failing is None or failing.value > 1
