"""Whether each model meets each rule."""

import math
import operator
from collections.abc import Mapping, Sequence

from reportlib.audit.results import Change, GateResult, ModelResult, Performance
from reportlib.config.gates import Gate
from reportlib.metrics import METRICS
from reportlib.notation import number
from reportlib.stats.arrays import NOISE

# The test, its sign where it holds, and its sign where it fails.
COMPARISONS = {
    ">=": (operator.ge, "≥", "<"),
    ">": (operator.gt, ">", "≤"),
    "<=": (operator.le, "≤", ">"),
    "<": (operator.lt, "<", "≥"),
    "==": (operator.eq, "=", "≠"),
}
Reading = tuple[str, float | None, str]  # what was read, its value, and why it has none


def check_gate(gate: Gate, model: ModelResult, bands: Mapping[str, float], changes: Sequence[Change]) -> GateResult:
    names = list(bands)
    limit = gate.limit if isinstance(gate.limit, float) else [*map(str.casefold, names)].index(gate.limit.casefold())
    holds, sign_if_passed, sign_if_failed = COMPARISONS[gate.comparison]

    def meets(value: float | None) -> bool:
        return value is not None and holds(
            limit if math.isclose(value, limit, rel_tol=NOISE, abs_tol=NOISE / 1000) else value, limit
        )

    def shown(value: float) -> str:
        if gate.metric == "band":
            return names[int(value)]
        if gate.metric not in METRICS:
            return f"{value:,.15g}"
        edges = (limit, math.nextafter(limit, math.inf), *(bands.values() if gate.metric == "auc" else ()))
        return number(limit if math.isclose(value, limit, rel_tol=NOISE) else value, edges)

    readings = _readings(gate, model, names, changes) or [(_subject(gate), None, "it does not apply to this model")]
    failed = [reading for reading in readings if not meets(reading[1])]
    worst = min if ">" in gate.comparison else max
    subject, value, reason = worst(
        failed or readings, key=lambda own: -worst(-math.inf, math.inf) if own[1] is None else own[1]
    )
    if value is None:
        message = f"{subject} is undefined, as {reason}"
    else:
        message = f"{subject} {shown(value)} {sign_if_failed if failed else sign_if_passed} {shown(limit)}"
    if len(failed) > 1:
        others = [own[0].rpartition(": ")[0] for own in failed if own[0] != subject]
        message += f"; also failing: {', '.join(others[:3])}" + f" and {len(others) - 3} more" * (len(others) > 3)
    return GateResult(gate.rule, model.name, not failed, message)


def _subject(gate: Gate) -> str:
    name = METRICS[gate.metric].short if gate.metric in METRICS else gate.metric.replace("band", "Band")
    return name + {"value": "", "low": " lower bound", "high": " upper bound"}[gate.bound]


def _readings(gate: Gate, model: ModelResult, bands: list[str], changes: Sequence[Change]) -> list[Reading]:
    subject = _subject(gate)
    match gate.scope:
        case "group":
            return [_read(gate, own, f"{own.column} “{own.level}”: ", bands) for own in model.groups]
        case "class":
            return [_read(gate, own, f"Class “{own.name}”: ", bands) for own in model.classes]
        case "gap":
            gaps = [gap for gap in model.gaps if gap.metric == gate.metric]
            return [(f"Gap by {gap.column}: {subject}", getattr(gap.difference, gate.bound), "") for gap in gaps]
        case "change":
            own = [change for change in changes if (change.model, change.metric) == (model.name, gate.metric)]
            return [
                (f"Change in {subject}", change.change, "this report or the baseline has no such value")
                for change in own
            ]
    return [_read(gate, model, "", bands)]


def _read(gate: Gate, own: Performance, prefix: str, bands: list[str]) -> Reading:
    subject = prefix + _subject(gate)
    if gate.metric == "band":
        return subject, bands.index(own.band) if own.band else None, "there is no AUC"
    if gate.metric not in METRICS:
        return subject, getattr(own, gate.metric, None), "it does not apply to this model"
    if own.cross_validated and gate.metric in own.cross_validated.metrics:
        subject = f"{prefix}{'cross' if prefix else 'Cross'}-validated {_subject(gate)}"
    estimate = own.reported_metrics.get(gate.metric)
    if estimate is None:
        return subject, None, "it does not apply to this model"
    return subject, getattr(estimate, gate.bound), estimate.reason or ""
