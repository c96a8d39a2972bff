"""Whether the gates passed, and why any failed."""

from collections.abc import Sequence

from reportlib.document.blocks import Bullets, Paragraph, bold, bullets, paragraph
from reportlib.notation import joined
from reportlib.results.audit import StatedGate


def gates_verdict(gates: Sequence[StatedGate], model_count: int) -> Paragraph:
    """One line: how many gates failed or, if none did, what they asked."""
    failures = sum(not gate.passed for gate in gates)
    if failures:
        verdict = "The gate failed." if len(gates) == 1 else f"{failures} of {len(gates)} gates failed."
        return paragraph(bold(verdict), role="failed")
    verdict = "The gate passed" if len(gates) == 1 else "All gates passed"
    return paragraph(bold(verdict), f": {_rules(gates, model_count)}.", role="passed")


def failures_list(gates: Sequence[StatedGate]) -> Bullets:
    """An item for each gate that failed."""
    failed = [gate for gate in gates if not gate.passed]
    return bullets([paragraph(f"{gate.model}: {gate.message} (the rule is {_typeset(gate.rule)}).") for gate in failed])


def _rules(gates: Sequence[StatedGate], model_count: int) -> str:
    """Each rule once, with the models that it applies to unless it applies to all."""
    by_rule: dict[str, list[str]] = {}
    for gate in gates:
        by_rule.setdefault(_typeset(gate.rule), []).append(gate.model)
    phrases = [rule if len(names) == model_count else f"{rule} for {joined(names)}" for rule, names in by_rule.items()]
    return "; ".join(phrases)


def _typeset(rule: str) -> str:
    return rule.replace(">=", "≥").replace("<=", "≤")
