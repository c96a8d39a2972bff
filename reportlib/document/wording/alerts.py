"""Findings and failed gates as lines for a terminal."""

from collections.abc import Collection
from typing import NamedTuple

from reportlib.document.layout import FEW, grouped
from reportlib.notation import joined_few
from reportlib.results.audit import StatedAudit
from reportlib.results.findings import KeyUnused, Severity
from reportlib.results.model import Key


class Alerts(NamedTuple):
    """What a build says of one report."""

    findings: list[str]  # and the watch rules that warn
    failed_gates: list[str]


def alerts_of(audit: StatedAudit, severities: Collection[Severity]) -> Alerts:
    """A line for each cause among the findings of these severities, each idle key and each rule that is not met."""
    alerts = Alerts([], [])
    wanted = [one for one in audit.findings if one.severity in severities or one.code == KeyUnused.code]
    for alike in grouped(wanted, lambda stated: stated.finding.gist).values():
        first, *others = sorted(alike, key=lambda stated: -stated.finding.degree)
        subject = f", {Key(first.model, first.dataset)}" if first.model else ""
        also = joined_few([str(Key(one.model, one.dataset)) for one in others if one.model], FEW)
        alerts.findings.append(f"{first.severity}{subject}: {first.message}" + (f" Also for {also}." if also else ""))
    for rule in audit.to_watch:
        alerts.findings.append(f"watch, {rule.key}: {rule.message} ({rule.rule})")
    for gate in audit.gates:
        if not gate.passed:
            alerts.failed_gates.append(f"gate failed, {gate.key}: {gate.message} ({gate.rule})")
    return alerts
