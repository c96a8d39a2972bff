"""Findings, gates and conditions as sentences. report.json and the terminal use these too, so they import little."""

from dataclasses import fields

from reportlib.document.phrases import sentences
from reportlib.document.wording.advice import advice_on
from reportlib.document.wording.findings import describe
from reportlib.document.wording.gates import describe_verdict
from reportlib.document.wording.slices import with_slices_described
from reportlib.results.audit import Audit, Results, StatedAudit, StatedFinding, StatedGate


def stated(audit: Audit) -> StatedAudit:
    """The audit with its findings and gates in words."""
    findings = [
        StatedFinding(
            code=finding.code,
            model=finding.model,
            dataset=finding.dataset,
            column=finding.column,
            severity=finding.severity,
            message=sentences(describe(finding), advice_on(finding)),
            finding=finding,
        )
        for finding in audit.findings
    ]
    rules = [
        StatedGate(
            rule=verdict.gate.rule,
            model=verdict.model,
            dataset=verdict.dataset,
            passed=verdict.passed,
            unjudged=verdict.unjudged,
            message=describe_verdict(verdict, audit.bands),
            verdict=verdict,
        )
        for verdict in audit.verdicts
    ]
    numbers = {field.name: getattr(audit, field.name) for field in fields(Results)}
    numbers["models"] = tuple(map(with_slices_described, audit.models))
    gates = tuple(rule for rule in rules if not rule.verdict.gate.only_warns)
    watch = tuple(rule for rule in rules if rule.verdict.gate.only_warns)
    return StatedAudit(**numbers, findings=tuple(findings), gates=gates, watch=watch)


def restated(audit: StatedAudit) -> StatedAudit:
    """Worded afresh, after its names or its decimals have changed."""
    numbers = {field.name: getattr(audit, field.name) for field in fields(Results)}
    findings = tuple(entry.finding for entry in audit.findings)
    return stated(Audit(**numbers, findings=findings, verdicts=tuple(entry.verdict for entry in audit.rules)))
