"""Whether the gates passed, and why any failed."""

from collections.abc import Sequence

from reportlib.document.blocks import Bullets, Paragraph, bold, bullets, paragraph
from reportlib.document.context import Context, by_model
from reportlib.document.phrases import typeset_rule
from reportlib.notation import joined
from reportlib.results.audit import StatedGate
from reportlib.results.model import Key


def gates_verdict(context: Context) -> Paragraph:
    """One line: how many gates failed or, if none did, what they asked."""
    gates = context.audit.gates
    failures = sum(not gate.passed for gate in gates)
    if failures:
        verdict = "The gate failed." if len(gates) == 1 else f"{failures} of {len(gates)} gates failed."
        return paragraph(bold(verdict), role="failed")
    verdict = "The gate passed" if len(gates) == 1 else "All gates passed"
    return paragraph(bold(verdict), f": {_rules(context)}.", role="passed")


def failures_list(gates: Sequence[StatedGate]) -> Bullets:
    """An item for each gate that failed."""
    failed = [gate for gate in gates if not gate.passed]
    return bullets(
        [
            paragraph(f"{Key(gate.model, gate.dataset)}: {gate.message} (the rule is {typeset_rule(gate.rule)}).")
            for gate in failed
        ]
    )


def _rules(context: Context) -> str:
    """Each rule once, with the models and the data sets that it applies to, unless it applies to all."""
    by_rule: dict[str, list[StatedGate]] = {}
    for gate in context.audit.gates:
        by_rule.setdefault(typeset_rule(gate.rule), []).append(gate)
    phrases = []
    for rule, gates in by_rule.items():
        models = list(dict.fromkeys(gate.model for gate in gates))
        datasets = list(dict.fromkeys(gate.dataset for gate in gates if gate.dataset))
        if datasets and len(gates) < len(models) * len(datasets):
            rule += f" for {joined([str(Key(gate.model, gate.dataset)) for gate in gates])}"
        else:
            if len(models) < len(by_model(context.audit.models)):
                rule += f" for {joined(models)}"
            if len(datasets) < len(context.audit.datasets):
                rule += f" on {joined(datasets)}"
        phrases.append(rule)
    return "; ".join(phrases)
