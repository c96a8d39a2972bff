"""Who fares worst, in words that agree with the findings and the gates."""

from collections.abc import Iterator, Sequence

from reportlib.conditions import has_a_blank
from reportlib.document.blocks import Block, Paragraph, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.groups.marks import SHOWN_AS, findings_on, level_verdicts
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import measure_name, sentences
from reportlib.metrics import METRICS
from reportlib.notation import joined, joined_few, number, with_interval
from reportlib.results.claims import FaresWorst
from reportlib.results.findings import GroupGap, LowImpactRatio, MiscalibratedLevels
from reportlib.results.gates import Verdict
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult
from reportlib.results.profiles import PROFILES
from reportlib.stats.gaps import FOUR_FIFTHS, is_under_four_fifths

MOST_DESCRIBED = 3  # models whose worst levels are spelled out
MOST_LISTED = 12  # levels in one sentence; the tables have them all
FLAG_IS_BENEFIT = "Impact ratios take being selected as a benefit."
FLAG_IS_HARM = "Impact ratios take being flagged as a harm, and so compare the shares that are not flagged."


def verdict(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """What the findings say, and then each model's worst levels."""
    labelled = [model for model in models if model.labelled]
    if labelled:
        yield _introduction(context, labelled)
    if len(labelled) < len(models) and context.config.adverse is None:
        yield paragraph(
            "Without a truth, groups are compared by how often they are flagged. No impact ratio is given, since that "
            "depends on whether being flagged is a benefit or a harm."
        )
    elif len(labelled) < len(models):
        yield paragraph(
            "Without a truth, groups are compared by how often they are selected. By a rule of thumb, an impact ratio "
            "under four fifths calls for a closer look; it is a finding here if chance cannot explain the difference. "
            "It does not show why the rates differ, or whether that is unfair."
        )
    if _judges_impact(context, models):
        yield paragraph(FLAG_IS_HARM if context.config.adverse else FLAG_IS_BENEFIT)
    items: list[str] = []
    for model in models:
        if not model.labelled:
            items += _impact_ratios(context, model)
        elif len(labelled) <= MOST_DESCRIBED:
            items += _worst_levels(context, model)
        items += [_failing_levels(context, model, one) for one in level_verdicts(context, model)]
    if any(items):
        yield bullets([paragraph(item) for item in items if item])


def _judges_impact(context: Context, models: Sequence[ModelResult]) -> bool:
    """Whether a gate or a finding rests on the impact ratios of a model that has a truth."""
    for model in (model for model in models if model.labelled):
        gates = [one.gate for one in level_verdicts(context, model)]
        has_gate = any((gate.scope, gate.metric) == ("ratio", "selection_rate") for gate in gates)
        if has_gate or any(isinstance(finding, LowImpactRatio) for finding in findings_on(context, model)):
            return True
    return False


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    claims = []
    for claim, columns_by_model in _claims(context, models).items():
        models_by_columns: dict[str, list[str]] = {}
        for label, columns in columns_by_model.items():
            models_by_columns.setdefault(joined(columns), []).append(label)
        for columns_text, labels in models_by_columns.items():
            claims.append(f"By {columns_text}, {claim}{_for_which(context, labels)}.")
    nothing = (
        "With all the comparisons allowed for, no difference between groups is both large and sure enough for a "
        "finding. That does not show that there is none."
    )
    rule = "No threshold is tuned anew for a group. Small groups can differ by chance, so go by the intervals."
    return paragraph(sentences(rule, *(claims or [nothing])), judged=[GroupGap])


def _for_which(context: Context, labels: Sequence[str]) -> str:
    """Which models a claim is about. It is empty if the report has no other."""
    results = context.audit.models
    if len(results) == 1:
        return ""
    if len(labels) < len(results):
        return f" for {joined_few(labels, MOST_LISTED)}"
    return f" for each {model_noun()} on each data set" if context.later_datasets else f" for each {model_noun()}"


def _claims(context: Context, models: Sequence[ModelResult]) -> dict[str, dict[str, list[str]]]:
    """What the findings say, with each model's columns of which they say it."""
    found: dict[str, dict[str, list[str]]] = {}
    for model in models:
        for finding in findings_on(context, model):
            if isinstance(finding, MiscalibratedLevels):
                claim = "the probabilities are off in some levels"
            elif isinstance(finding, LowImpactRatio):
                claim = "an impact ratio is under four fifths"
            elif isinstance(finding, GroupGap) and finding.metrics == ("auc",):
                claim = "the AUC differs by more than chance explains"
            else:
                claim = "error rates differ by more than chance explains"
            found.setdefault(claim, {}).setdefault(context.label(model), []).append(finding.column or "")
    return found


def _worst_levels(context: Context, model: ModelResult) -> Iterator[str]:
    """For each main measure: the level that its gate finds worst or, with no gate, the one surest to fare badly."""
    surely_worst = {
        claim.metric: model.levels(claim.column or "")[claim.level]
        for claim in context.claims(FaresWorst)
        if context.subject(claim) is model
    }
    for key in PROFILES[model.task].fared:
        gates = [one for one in level_verdicts(context, model) if _guards(one, key)]
        if gates:
            basis = "As its gate reads it"
            worst = _worst_by_gate(model, min(gates, key=lambda one: one.passed))
        else:
            basis = "Going by the intervals"
            worst = surely_worst.get(key)
        if worst:
            measure = METRICS[key].short if key in ("tpr", "fpr") else measure_name(model, key)
            edges = context.edges(key)
            yield (
                f"{basis}, {context.label(model)} fares worst in {measure} where {worst.column} is "
                f"“{worst.level}”: {with_interval(worst.reported_metrics[key], edges)} there, against "
                f"{number(model.reported_metrics[key].value, edges)} overall."
            )


def _guards(verdict: Verdict, key: str) -> bool:
    """Whether the gate keeps every level's measure from being too bad."""
    gate = verdict.gate
    if gate.scope != "group" or SHOWN_AS.get(gate.metric, gate.metric) != key:
        return False
    higher_is_better = gate.metric == "band" or METRICS[gate.metric].best == 1
    return (">" if higher_is_better else "<") in gate.comparison


def _worst_by_gate(model: ModelResult, verdict: Verdict) -> GroupResult | None:
    for reading in verdict.failing or [verdict.worst]:
        if reading.value is not None and reading.column and reading.level:
            return model.levels(reading.column)[reading.level]
    return None


def _impact_ratios(context: Context, model: ModelResult) -> Iterator[str]:
    """The levels under four fifths, whether or not that is sure."""
    whose = f" for {context.label(model)}" if len(context.audit.models) > 1 else ""
    for entry in model.group_columns:
        levels = {name: level for name, level in model.levels(entry.column).items() if not has_a_blank(level.subset)}
        ratios = {name: level.ratios["selection_rate"] for name, level in levels.items() if level.ratios}
        values = {name: ratio.value for name, ratio in ratios.items() if ratio.value is not None}
        if len(values) < 2 or entry.grades or entry.adverse is None:
            continue
        low = sorted((name for name in values if is_under_four_fifths(values[name])), key=values.__getitem__)
        against = f"By {entry.column}{whose}, against “{entry.references['selection_rate']}”"
        if low:
            phrases = [f"“{name}” at {with_interval(ratios[name], [FOUR_FIFTHS])}" for name in low]
            yield f"{against}, the impact ratio is under four fifths for {joined_few(phrases, MOST_LISTED)}."
        else:
            yield f"{against}, no impact ratio is under four fifths."


def _failing_levels(context: Context, model: ModelResult, verdict: Verdict) -> str:
    names = [f"{reading.column} “{reading.level}”" for reading in verdict.failing if reading.level is not None]
    if not names:
        return ""
    order = ", worst first," if len(names) > 1 else ""
    rule = context.rule(verdict.gate)
    return f"{context.label(model)} fails the gate that {rule}{order} for {joined_few(names, MOST_LISTED)}."
