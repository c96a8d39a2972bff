"""Findings and failed gates as lines for a terminal."""

from collections.abc import Collection
from typing import NamedTuple

from reportlib.results.audit import StatedAudit
from reportlib.results.findings import KeyUnused, Severity
from reportlib.results.model import Key


class Alerts(NamedTuple):
    """What a build says of one report."""

    findings: list[str]  # and the watch rules that warn
    failed_gates: list[str]


def alerts_of(audit: StatedAudit, severities: Collection[Severity]) -> Alerts:
    """A line for each finding of these severities, for each idle key and for each rule that is not met."""
    alerts = Alerts([], [])
    for finding in audit.findings:
        if finding.severity in severities or finding.code == KeyUnused.code:
            subject = f", {Key(finding.model, finding.dataset)}" if finding.model else ""
            alerts.findings.append(f"{finding.severity}{subject}: {finding.message}")
    for rule in audit.watch:
        if not rule.passed:
            alerts.findings.append(f"watch, {Key(rule.model, rule.dataset)}: {rule.message} ({rule.rule})")
    for gate in audit.gates:
        if not gate.passed:
            alerts.failed_gates.append(f"gate failed, {Key(gate.model, gate.dataset)}: {gate.message} ({gate.rule})")
    return alerts
