"""What a gate asks, as a clause that a reader who has seen no config can follow."""

from typing import NamedTuple

from reportlib.config.gates import Gate
from reportlib.document.context import Context
from reportlib.document.phrases import capitalised
from reportlib.document.vocabulary import OF_A_CLASS
from reportlib.metrics import RATIO_NAMES
from reportlib.notation import exact, joined

COMPARISONS = {">=": "at least", ">": "above", "<=": "at most", "<": "under", "==": "exactly"}
BAND_COMPARISONS = {
    ">=": "in the band {} or a higher one",
    ">": "in a band above {}",
    "<=": "in the band {} or a lower one",
    "<": "in a band below {}",
    "==": "in the band {}",
}
BOUNDS = {"low": "lower", "high": "upper"}
NOUNS = {
    "band": "the AUC",
    "jeffreys_p": "the Jeffreys p-value",
    "n": "the number of {units}",
    "positives": "the number of positives",
    "dropped": "the number of {units} left out",
}
SUBJECTS = {
    "gap": "the gap between groups in {}",
    "ratio": "the ratio of {} to the reference group’s",
    **dict.fromkeys(("change", "change.class", "change.group"), "the change from {changed_from} in {}"),
    "shift": "the change from {first} in {}",
    "pooled": "the pooled {}",
}
PLACES = {
    "group": "in every group",
    "ratio": "in every group",
    "period": "in every period",
    "class": "in every class",
    "change.class": "in every class",
    "change.group": "in every group",
    "feature": "for every input variable",
}

PARTS = {
    "group": "worst group",
    "ratio": "worst group",
    "period": "worst period",
    "class": "worst class",
    "feature": "worst input variable",
    "gap": "largest gap between groups",
    "change": "change from {changed_from}",
    "change.class": "change from {changed_from}, worst class",
    "change.group": "change from {changed_from}, worst group",
    "shift": "change from {}",
    "pooled": "pooled over centres",
}


class Rule(NamedTuple):
    """It prints as a clause, such as: the lower 95% bound of sensitivity is at least 0.8 in every group."""

    subject: str
    demand: str  # such as: at least 0.8 in every group

    def __str__(self) -> str:
        return f"{self.subject} is {self.demand}"


def describe_rule(context: Context, gate: Gate) -> Rule:
    noun = _noun(context, gate)
    if gate.scope.endswith("class") and gate.metric in OF_A_CLASS:
        noun = OF_A_CLASS[gate.metric].lower()
    first = context.audit.datasets[0] if context.audit.datasets else "the first data set"
    subject = SUBJECTS.get(gate.scope, "{}").format(noun, changed_from=context.changed_from, first=first)
    if gate.is_on_impact:
        by = f" (by the share not {context.words.flagged})" if context.config.adverse else ""
        subject = f"the impact ratio{by}"
    if gate.bound in BOUNDS:
        subject = f"the {BOUNDS[gate.bound]} {context.confidence_level} bound of {subject}"
    if isinstance(gate.limit, str):
        demand = BAND_COMPARISONS[gate.comparison].format(gate.limit)
    else:
        demand = f"{COMPARISONS[gate.comparison]} {shown_limit(gate)}"
    place = "for every label" if context.is_multilabel and gate.scope.endswith("class") else PLACES.get(gate.scope, "")
    if gate.metric == "jeffreys_p":
        owners = owners_of_grades(context)
        place = f"in every grade cut from the scores of {owners}" if owners else "in every grade"
    return Rule(subject, f"{demand} {place}" if place else demand)


def owners_of_grades(context: Context) -> str:
    """The models from whose scores the grades are cut, if another is tested in them and not in grades of its own."""
    columns = [(model.name, entry) for model in context.audit.models for entry in model.group_columns]
    owners = dict.fromkeys(name for name, entry in columns if entry.cut_from_score)
    are_shared = any(entry.cut_from_rival and name not in owners for name, entry in columns)
    return joined(list(owners)) if are_shared else ""


def name_subject(context: Context, gate: Gate) -> str:
    """What a gate reads, at the head of a row. Such as: Sensitivity, worst group, lower 95% bound."""
    noun = "AUC band" if gate.metric == "band" else _noun(context, gate).removeprefix("the ")
    if gate.scope == "ratio":
        noun = RATIO_NAMES[gate.metric]
    bound = f"{BOUNDS[gate.bound]} {context.confidence_level} bound" if gate.bound in BOUNDS else ""
    part = PARTS.get(gate.scope, "").replace("class", "label" if context.is_multilabel else "class")
    part = part.format(*context.audit.datasets[:1] or [""], changed_from=context.changed_from)
    if gate.metric == "jeffreys_p":
        part = "worst grade"
    return capitalised(", ".join(filter(None, [noun, part, bound])))


def _noun(context: Context, gate: Gate) -> str:
    return NOUNS[gate.metric].format(units=context.units) if gate.metric in NOUNS else context.words.noun(gate.metric)


def shown_limit(gate: Gate) -> str:
    return gate.limit if isinstance(gate.limit, str) else exact(gate.limit).replace("-", "−")
