"""Whether the gates passed, and why any failed."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Bullets, Heading, Paragraph, bold, bullets, paragraph
from reportlib.document.context import Context, by_model
from reportlib.document.layout import grouped
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised
from reportlib.document.wording.gates import describe_failure, rows_not_judged
from reportlib.notation import joined
from reportlib.results.audit import StatedGate
from reportlib.results.model import Key


def gates_verdict(context: Context) -> Paragraph:
    """How many gates failed, and why if it is one. If none did, what they asked."""
    gates = context.audit.gates
    failed = [gate for gate in gates if not gate.passed]
    if failed:
        verdict = "The gate failed." if len(gates) == 1 else f"{len(failed)} of {len(gates)} gates failed."
        only_reason = f" {_failure(context, failed[0])}" if len(failed) == 1 else ""
        return paragraph(bold(verdict), only_reason, role="failed")
    verdict = "The gate passed." if len(gates) == 1 else "All gates passed."
    return paragraph(bold(verdict), f" {_rules(context, gates)}", role="passed")


def _failures(context: Context) -> Iterator[Bullets]:
    """An item for each gate that failed, unless the verdict tells of the only one."""
    failed = [gate for gate in context.audit.gates if not gate.passed]
    if len(failed) > 1:
        yield bullets([paragraph(_failure(context, gate)) for gate in failed])


def gates_in_full(context: Context) -> Iterator[Block]:
    """What the verdict leaves out: why several failed and, unless a table has them, what the others asked."""
    for failures in _failures(context):
        yield from (Heading("Failed gates", 2), failures)
    passed = [gate for gate in context.audit.gates if gate.passed]
    if 0 < len(passed) < len(context.audit.gates) and not context.shows("gates"):
        yield Heading("Passed gates", 2)
        yield paragraph(_rules(context, passed))


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    if not context.audit.passed:
        yield Heading("Failed gates")
        yield gates_verdict(context)
        yield from _failures(context)


def _failure(context: Context, gate: StatedGate) -> str:
    rule, found = context.rule(gate.verdict.gate), describe_failure(gate.verdict, context.audit.bands)
    return f"{Key(gate.model, gate.dataset)} passes only if {rule}, but {found}."


def _rules(context: Context, stated: Sequence[StatedGate]) -> str:
    """Each rule once. Those that apply to the same models and data sets share a sentence."""
    alike = grouped(stated, lambda gate: context.rule(gate.verdict.gate))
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
    scope = f"for every {model_noun()}" if is_every_model else f"for {joined(models)}"
    return scope + context.on_datasets(context.results[key] for key in keys)
