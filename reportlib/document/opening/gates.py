"""Whether the gates passed, and why any failed."""

from collections.abc import Iterator, Sequence

from reportlib.config.gates import Gate
from reportlib.document.blocks import Block, Heading, Span, bold, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.groups.marks import MARKED_SCOPES
from reportlib.document.layout import FEW, grouped
from reportlib.document.opening.naming import name_results
from reportlib.document.phrases import capitalised, sentences
from reportlib.document.picking import by_model
from reportlib.document.rules import describe_rule
from reportlib.document.wording.gates import (
    also_failing,
    describe_found,
    describe_worst,
    other_failures,
    rows_not_judged,
    too_few,
)
from reportlib.errors import counted
from reportlib.notation import joined, joined_few
from reportlib.results.audit import StatedGate
from reportlib.results.gates import Reading
from reportlib.results.model import Key

MOST_TOLD = 4  # rules whose failure the opening gives a number for


def gates_verdicts(context: Context) -> Iterator[Block]:
    """How many gates failed, and why the first few did. Then what to watch. If no gate failed, what they asked."""
    gates, to_watch = context.audit.gates, context.audit.to_watch
    failed = [gate for gate in gates if not gate.passed]
    count = len(_by_rule(gates))
    if failed:
        verdict = "The gate failed." if count == 1 else f"{len(_by_rule(failed))} of {count} gates failed."
        yield from _failures(context, bold(verdict), failed, "failed", _who_passed(gates))
    if to_watch and failed:
        amber = f" The table of limits also has {counted(len(to_watch), 'result')} in amber."
        yield paragraph(bold("To watch."), amber, role="lead")
    elif to_watch:
        yield from _failures(context, bold("To watch."), to_watch, "lead")
    if gates and not failed:
        verdict = "The gate passed." if count == 1 else "All gates passed."
        has_limits = any(gate.unjudged or gate.verdict.has_pooled_rows for gate in gates)
        is_on_every_model = len({gate.model for gate in gates}) == len(by_model(context.audit.models))
        rules = "" if context.shows("gates") and is_on_every_model and not has_limits else f" {_rules(context, gates)}"
        yield paragraph(bold(verdict), rules, role="passed")


def _by_rule(gates: Sequence[StatedGate]) -> dict[Gate, list[StatedGate]]:
    """A rule is one gate to its reader, however many models and data sets it judges."""
    return grouped(gates, lambda gate: gate.verdict.gate)


def _who_passed(gates: Sequence[StatedGate]) -> str:
    of_each_model = grouped(gates, lambda gate: gate.model)
    names = [name for name, own in of_each_model.items() if all(gate.passed for gate in own)]
    return f"{joined_few(names, FEW)} passed all {'their' if names[1:] else 'its'} gates." if names else ""


def told_first(context: Context, rules: Sequence[StatedGate]) -> list[StatedGate]:
    """The failures that the opening gives a number for: the widest miss of each of the first few rules.

    Those on apparent results, and then those that may be chance, come last.
    """

    def doubt(gate: StatedGate) -> tuple[bool, bool]:
        return gate.dataset in context.audit.apparent, bool(too_few(gate.verdict.surest))

    of_each_rule = _by_rule(sorted((gate for gate in rules if not gate.passed), key=doubt)).values()
    return [min(alike, key=lambda gate: (doubt(gate), -_miss(gate))) for alike in of_each_rule][:MOST_TOLD]


def is_told_by_a_gate(context: Context, result: Key, scope: str, *metrics: str) -> bool:
    """Whether the opening has a number for this result's failure of a gate on any of these measures."""
    told = [gate.verdict for gate in told_first(context, context.audit.gates) if gate.key == result]
    return any(one.breaches and one.gate.scope == scope and one.gate.metric in metrics for one in told)


def _failures(
    context: Context, verdict: Span, failed: Sequence[StatedGate], role: str, passed: str = ""
) -> Iterator[Block]:
    """One rule's failure follows the verdict, and those of several are a list, which counts any that it leaves out."""
    told, by_rule = told_first(context, failed), _by_rule(failed)
    has_one_heading = len(told) > 1 and len({gate.key for gate in told}) == 1
    items = []
    for gate in told:
        found = _shortfall(context, gate, gate.verdict.surest)
        first = f"{capitalised(found)}." if has_one_heading else f"For {gate.key}, {found}."
        worst = describe_worst(gate.verdict, context.audit.bands)
        items.append(sentences(first, worst, *_who_else(context, gate, by_rule[gate.verdict.gate])))
    if len(items) == 1:
        yield paragraph(verdict, f" {sentences(*items, passed)}", role=role)
        return
    told_rules = _by_rule(told)
    untold = [describe_rule(context, rule).subject for rule in by_rule if rule not in told_rules]
    if untold:
        noun = "limit" if failed[0].verdict.gate.only_warns else "gate"
        count = counted(len(untold), f"more {noun} is", f"more {noun}s are")
        items.append(f"{count} not met, on {joined_few(list(dict.fromkeys(untold)), FEW)}.")
    lead = sentences(passed, f"For {told[0].key}:" if has_one_heading else "")
    yield paragraph(verdict, lead and f" {lead}", role=role)
    yield bullets(list(map(paragraph, items)), role="breaches")


def _who_else(context: Context, told: StatedGate, failed: Sequence[StatedGate]) -> Iterator[str]:
    """Sentences on the other results that fail the same rule. One that could not be judged breaches nothing."""
    others = [gate for gate in failed if gate is not told]
    for is_judged, alike in grouped(others, lambda gate: bool(gate.verdict.breaches)).items():
        names = name_results(context, [gate.key for gate in alike])
        yield f"Also breached for {names}." if is_judged else f"It is undefined for {names}."


def _miss(gate: StatedGate) -> float:
    return max((abs((one.value or 0) - gate.verdict.limit) for one in gate.verdict.breaches), default=0)


def _shortfall(context: Context, gate: StatedGate, reading: Reading) -> str:
    """Such as: AUC is 0.798 (must be at least 0.9)."""
    rule, verb = describe_rule(context, gate.verdict.gate), "should" if gate.verdict.gate.only_warns else "must"
    found = describe_found(gate.verdict, reading, context.audit.bands)
    return f"{rule.subject} is {found} ({verb} be {rule.demand})"


def gates_in_full(context: Context) -> Iterator[Block]:
    """Unless a table has them: the failures that the opening has no numbers for, and what the other gates asked."""
    if context.shows("gates") or context.audit.watch or context.audit.passed:
        return
    gates = context.audit.gates
    told = told_first(context, gates)
    on_levels = [gate for gate in told if gate.verdict.gate.scope in MARKED_SCOPES and context.shows("groups")]
    # A mark cannot say why a level was not judged.
    marked = [gate for gate in on_levels if not gate.verdict.is_partly_judged]
    yield from _listed(context, "Further failures", [gate for gate in gates if gate not in marked], level=2, told=told)
    failed_rules = _by_rule([gate for gate in gates if not gate.passed])
    passed = [gate for gate in gates if gate.verdict.gate not in failed_rules]
    if passed:
        yield Heading("Passed gates", 2)
        yield paragraph(_rules(context, passed))


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    yield from _listed(context, "Failed gates", context.audit.gates)
    if not context.shows("gates"):
        yield from _listed(context, "To watch", context.audit.watch)


def _listed(
    context: Context, title: str, rules: Sequence[StatedGate], level: int = 1, told: Sequence[StatedGate] = ()
) -> Iterator[Block]:
    """An item for each rule that a result failed. Of those that were `told`, it has only the other levels."""
    items = []
    for gate in (gate for gate in rules if not gate.passed):
        readings = other_failures(gate.verdict, gate.verdict.surest)
        if gate not in told:
            readings.insert(0, gate.verdict.surest)
        if readings:
            found = _shortfall(context, gate, readings[0]) + also_failing(gate.verdict, readings[1:])
            items.append(paragraph(f"For {gate.key}, {found}."))
    if items:
        yield from (Heading(title, level), bullets(items))


def _rules(context: Context, stated: Sequence[StatedGate]) -> str:
    """Each rule once. Those that apply to the same models and data sets share a sentence."""
    alike = grouped(stated, lambda gate: str(describe_rule(context, gate.verdict.gate)))
    by_rule = {rule + _remarks(context, gates): gates for rule, gates in alike.items()}
    by_scope = grouped(by_rule, lambda rule: _scope(context, by_rule[rule]))
    return " ".join(f"{capitalised(scope)}, {joined(rules)}." for scope, rules in by_scope.items())


def _remarks(context: Context, gates: Sequence[StatedGate]) -> str:
    """For the gates of one rule: which the reference groups are, and what "in every group" leaves out."""
    rule = gates[0].verdict.gate
    remarks = []
    if rule.scope == "ratio":
        columns = [column for gate in gates for column in context.results[gate.key].group_columns]
        references = [f"“{one.references[rule.metric]}”" for one in columns if rule.metric in one.references]
        remarks.append(f"against {joined_few(list(dict.fromkeys(references)), FEW)}")
    if any(gate.verdict.has_pooled_rows for gate in gates):
        remarks.append("the small ones were judged only together with others")
    unjudged = {gate.unjudged or 0 for gate in gates}
    if any(unjudged):
        remarks.append(("up to " if len(unjudged) > 1 else "") + rows_not_judged(max(unjudged)))
    return f" ({'; '.join(remarks)})" if remarks else ""


def _scope(context: Context, gates: Sequence[StatedGate]) -> str:
    """Such as: for every model on External."""
    models = list(dict.fromkeys(gate.model for gate in gates))
    datasets = list(dict.fromkeys(gate.dataset for gate in gates if gate.dataset))
    keys = list(dict.fromkeys(gate.key for gate in gates))
    if datasets and len(keys) < len(models) * len(datasets):
        return f"for {joined([str(key) for key in keys])}"
    is_every_model = len(models) == len(by_model(context.audit.models)) > 1
    scope = f"for every {context.words.model}" if is_every_model else f"for {joined(models)}"
    return scope + context.on_datasets(context.results[key] for key in keys)
