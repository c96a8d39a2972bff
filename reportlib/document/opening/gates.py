"""Whether the gates passed, and why any failed."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Heading, Paragraph, bold, bullets, paragraph
from reportlib.document.context import Context, by_model
from reportlib.document.layout import FEW, grouped
from reportlib.document.phrases import capitalised, sentences
from reportlib.document.rules import describe_rule
from reportlib.document.verdicts import MOST_NAMES
from reportlib.document.wording.gates import describe_failure, describe_surest, rows_not_judged
from reportlib.notation import joined, joined_few
from reportlib.results.audit import StatedGate
from reportlib.results.model import Key

MOST_IN_FULL = 2  # rules that failed, each of which gets a sentence


def gates_verdicts(context: Context) -> Iterator[Paragraph]:
    """How many gates failed, and why the first few did. If none did, what they asked. Then what to watch."""
    gates, failures = context.audit.gates, _failures(context, context.audit.gates)
    if failures:
        failed = sum(not gate.passed for gate in gates)
        verdict = "The gate failed." if len(gates) == 1 else f"{failed} of {len(gates)} gates failed."
        yield paragraph(bold(verdict), f" {sentences(_told(context, gates), _who_passed(gates))}", role="failed")
    elif gates:
        verdict = "The gate passed." if len(gates) == 1 else "All gates passed."
        has_limits = any(gate.unjudged or gate.verdict.has_pooled_rows for gate in gates)
        rules = "" if context.shows("gates") and not has_limits else f" {_rules(context, gates)}"
        yield paragraph(bold(verdict), rules, role="passed")
    watched = context.audit.to_watch
    to_watch = _failures(context, watched)
    if to_watch and len(failures) <= MOST_IN_FULL:  # the table of limits has them all
        told = _told(context, to_watch[0] if failures else watched)
        if failures and to_watch[1:]:
            told += f" The table of limits has {sum(map(len, to_watch[1:]))} more."
        yield paragraph(bold("To watch."), f" {told}", role="lead")


def _who_passed(gates: Sequence[StatedGate]) -> str:
    of_each_model = grouped(gates, lambda gate: gate.model)
    names = [name for name, own in of_each_model.items() if all(gate.passed for gate in own)]
    return f"{joined_few(names, FEW)} failed none." if names else ""


def _failures(context: Context, rules: Sequence[StatedGate]) -> list[list[StatedGate]]:
    """For each rule that failed, the results that failed it. Apparent ones come last."""
    failed = [gate for gate in rules if not gate.passed]
    failed.sort(key=lambda gate: _is_apparent(context, gate))
    return list(grouped(failed, lambda gate: gate.verdict.gate).values())


def _told(context: Context, rules: Sequence[StatedGate]) -> str:
    """Each rule that failed, in a sentence with one number or, of many, in a clause with its first."""
    failures = _failures(context, rules)
    if len(failures) <= MOST_IN_FULL:
        ranked = [sorted(alike, key=lambda gate: (_is_apparent(context, gate), -_miss(gate))) for alike in failures]
        return sentences(*(_failure(context, worst, is_brief=True) + _also(rest, " it") for worst, *rest in ranked))
    named = grouped((first for first, *_ in failures[:MOST_NAMES]), _key)
    texts = [f"For {key}, {'; '.join(_shortfall(context, one) for one in alike)}." for key, alike in named.items()]
    return sentences(*texts) + _also([one for alike in failures for one in alike if _key(one) not in named], "")


def _is_apparent(context: Context, gate: StatedGate) -> bool:
    return gate.dataset in context.audit.apparent


def _miss(gate: StatedGate) -> float:
    value = gate.verdict.worst.value
    return 0 if value is None else abs(value - gate.verdict.limit)


def _key(rule: StatedGate) -> Key:
    return Key(rule.model, rule.dataset)


def _also(others: Sequence[StatedGate], what: str) -> str:
    names = [str(key) for key in grouped(others, _key)]
    return f" {joined_few(names, FEW)} {'fail' if len(names) > 1 else 'fails'}{what} too." if names else ""


def _shortfall(context: Context, gate: StatedGate) -> str:
    """Such as: AUC is 0.798 (must be at least 0.9)."""
    rule = describe_rule(context, gate.verdict.gate)
    found = describe_surest(gate.verdict, context.audit.bands, rule.subject)
    return f"{found} ({'should' if gate.verdict.gate.only_warns else 'must'} be {rule.demand.removeprefix('is ')})"


def gates_in_full(context: Context) -> Iterator[Block]:
    """Unless a table has them: each failure that the opening has no numbers for, and what the other gates asked."""
    if context.shows("gates") or context.audit.watch:
        return
    failed = [gate for gate in context.audit.gates if not gate.passed]
    in_opening = min(len(_failures(context, failed)), MOST_NAMES)
    if len(failed) > in_opening or any(gate.verdict.failing[1:] for gate in failed):
        yield Heading("Failed gates", 2)
        yield bullets([paragraph(_failure(context, gate)) for gate in failed])
    passed = [gate for gate in context.audit.gates if gate.passed]
    if passed and failed:
        yield Heading("Passed gates", 2)
        yield paragraph(_rules(context, passed))


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    if not context.audit.passed:
        yield Heading("Failed gates")
        yield bullets([paragraph(_failure(context, gate)) for gate in context.audit.gates if not gate.passed])
    to_watch = [paragraph(_failure(context, rule)) for rule in context.audit.watch if not rule.passed]
    if to_watch and not context.shows("gates"):
        yield from (Heading("To watch"), bullets(to_watch))


def _failure(context: Context, gate: StatedGate, is_brief: bool = False) -> str:
    rule = describe_rule(context, gate.verdict.gate)
    found = describe_failure(gate.verdict, context.audit.bands, is_brief)
    if gate.verdict.gate.only_warns:
        return f"For {Key(gate.model, gate.dataset)}, the aim is that {rule}, but {found}."
    return f"{Key(gate.model, gate.dataset)} passes only if {rule}, but {found}."


def _rules(context: Context, stated: Sequence[StatedGate]) -> str:
    """Each rule once. Those that apply to the same models and data sets share a sentence."""
    alike = grouped(stated, lambda gate: str(describe_rule(context, gate.verdict.gate)))
    by_rule = {rule + _reach(gates): gates for rule, gates in alike.items()}
    by_scope = grouped(by_rule, lambda rule: _scope(context, by_rule[rule]))
    return " ".join(f"{capitalised(scope)}, {joined(rules)}." for scope, rules in by_scope.items())


def _reach(gates: Sequence[StatedGate]) -> str:
    """What "in every group" leaves out, for the gates of one rule."""
    limits = []
    if any(gate.verdict.has_pooled_rows for gate in gates):
        limits.append("the small ones were judged only together with others")
    unjudged = {gate.unjudged or 0 for gate in gates}
    if any(unjudged):
        limits.append(("up to " if len(unjudged) > 1 else "") + rows_not_judged(max(unjudged)))
    return f" ({'; '.join(limits)})" if limits else ""


def _scope(context: Context, gates: Sequence[StatedGate]) -> str:
    """Such as: for every model on External."""
    models = list(dict.fromkeys(gate.model for gate in gates))
    datasets = list(dict.fromkeys(gate.dataset for gate in gates if gate.dataset))
    keys = list(dict.fromkeys(Key(gate.model, gate.dataset) for gate in gates))
    if datasets and len(keys) < len(models) * len(datasets):
        return f"for {joined([str(key) for key in keys])}"
    is_every_model = len(models) == len(by_model(context.audit.models)) > 1
    scope = f"for every {context.words.model}" if is_every_model else f"for {joined(models)}"
    return scope + context.on_datasets(context.results[key] for key in keys)
