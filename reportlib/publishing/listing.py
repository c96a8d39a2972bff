"""What a site's index says of one report.

A listing is taken from the keys of report.json, which any release has written. Each report's manifest keeps its
listing, so that one report can be rebuilt alone.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from reportlib.config.load import Plan
from reportlib.document.context import Context
from reportlib.document.opening.findings import causes
from reportlib.document.opening.gates import told_first
from reportlib.errors import counted
from reportlib.metrics import METRICS
from reportlib.notation import interval, point, printing_with
from reportlib.results.as_json import Record
from reportlib.results.audit import StatedAudit
from reportlib.results.findings import SEVERITIES
from reportlib.results.model import Key
from reportlib.stats.estimate import Estimate

MOST_ROWS = 12  # three models on four data sets; more would crowd out the other reports
KEY = r"(?<!“)`([a-z_][a-z_: ]*)`"  # of a config; a user's name stands in quotes
ADVICE_ON_KEYS = re.compile(rf"(?<=\.) (?:Check|Change|Give|Set|Use) [^.]*{KEY}.*")
PLOTTED_DECIMALS = 3  # finer than a pixel of the index's figure


class State(StrEnum):
    """The worst that is known of a report or a model, from bad to good."""

    FAILED = auto()  # as does a gate that could not be judged
    SERIOUS = auto()
    WARNING = auto()
    PASSED = auto()
    UNGATED = auto()


@dataclass(frozen=True)
class ModelRow:
    """One model on one data set."""

    name: str
    dataset: str | None
    style: int  # the number of its colour
    n: str
    measure: str
    value: str
    interval: str
    plotted: list[float]  # the lower bound, the value and the upper bound; empty if there is no value
    band: str | None
    state: str
    status: str  # the state in words


@dataclass(frozen=True)
class Remark:
    """A failed gate or a finding."""

    state: str
    label: str
    message: str

    @property
    def for_readers(self) -> str:
        """The message without what is meant for whoever has the config. Stored listings of any release have that."""
        return re.sub(KEY, r"“\1”", ADVICE_ON_KEYS.sub("", self.message))


@dataclass(frozen=True)
class Listing:
    """One report's part of the index. A folder that stores no numbers has a title alone."""

    title: str
    state: str = ""
    status: str = ""
    remarks: list[Remark] = field(default_factory=list)
    rows: list[ModelRow] = field(default_factory=list)
    rows_left_out: int = 0
    confidence: float | None = None
    features: int = 0
    release: str | None = None

    @classmethod
    def from_record(cls, stored: Record) -> "Listing":
        """The inverse of `dataclasses.asdict`."""
        return replace(
            cls(**stored),
            state=State(stored["state"]),
            remarks=[Remark(**remark) for remark in stored["remarks"]],
            rows=[ModelRow(**row) for row in stored["rows"]],
        )


def printed_listing(audit: StatedAudit, plan: Plan) -> Listing:
    """A report's listing, with the names and the decimals that the report prints."""
    context = Context(audit, plan)
    told = told_first(context, context.audit.gates)
    gates = sorted(context.audit.gates, key=lambda gate: gate not in told[:1])  # the index quotes the first failure
    printed = replace(context.audit, gates=tuple(gates), watch=tuple(context.audit.to_watch))
    with printing_with(plan.config.digits):
        report = printed.to_dict()
        return listing_of(report | {"findings": _by_cause(context, report["findings"])})


def _by_cause(context: Context, records: Sequence[Record]) -> list[Record]:
    """The records of the findings that the report tells, in its order. Those of one item share a number."""
    record_of = {id(stated.finding): record for stated, record in zip(context.audit.findings, records, strict=True)}
    items = enumerate(causes(context, leader=None))
    return [record_of[id(finding)] | {"cause": number} for number, cause in items for finding in cause]


def listing_of(report: Record) -> Listing:
    """The listing of the report with this report.json. A watch rule that is not met counts as a warning."""
    unmet = [rule for rule in report.get("watch", []) if not rule["passed"]]
    amber = [rule | {"severity": "warning", "cause": f"amber {number}"} for number, rule in enumerate(unmet)]
    findings = sorted([*report["findings"], *amber], key=lambda finding: SEVERITIES.index(finding["severity"]))
    report = report | {"findings": findings}
    states = _states(report["gates"], report["findings"])
    styles = {name: style for style, name in enumerate(dict.fromkeys(model["name"] for model in report["models"]))}
    models = _listed_models(report, sorted(report["models"], key=lambda model: styles[model["name"]]))
    return Listing(
        title=report["title"],
        state=next(iter(states)),
        status=", ".join(states.values()),
        remarks=_remarks(report),
        rows=[_row(report, model, styles[model["name"]]) for model in models],
        rows_left_out=len(report["models"]) - len(models),
        confidence=report["confidence"],
        features=len(report["features"]),
        release=report.get("release"),
    )


def _listed_models(report: Record, models: Sequence[Record]) -> Sequence[Record]:
    """Of too many, all that failed a gate, and as room allows those with a serious finding, the best and the rest."""
    if len(models) <= MOST_ROWS:
        return models
    failed = [gate for gate in report["gates"] if gate["model"] and not gate["passed"]]
    serious = [finding for finding in report["findings"] if finding["model"] and finding["severity"] == "serious"]
    best = [leader["name"] for leader in report.get("leaders", [])[:1]]

    def is_in(entries: Sequence[Record], model: Record) -> bool:
        return any(_concerns(entry, model) for entry in entries)

    def urgency(model: Record) -> tuple[bool, bool, bool]:
        return is_in(failed, model), is_in(serious, model), model["name"] in best

    failing = sum(is_in(failed, model) for model in models)
    return sorted(models, key=urgency, reverse=True)[: max(MOST_ROWS, failing)]


def _states(gates: Sequence[Record], findings: Sequence[Record]) -> dict[State, str]:
    """The states that apply, with their words, worst first."""
    rules = len({gate["rule"] for gate in gates})
    failures = len({gate["rule"] for gate in gates if not gate["passed"]})
    # An old report.json does not say which findings have one cause.
    by_cause = {finding.get("cause", finding["message"]): finding["severity"] for finding in findings}
    severities = list(by_cause.values())
    words = {}
    if failures:
        words[State.FAILED] = "Gate failed" if rules == 1 else f"{failures:,} of {rules:,} gates failed"
    if "serious" in severities:
        words[State.SERIOUS] = counted(severities.count("serious"), "serious finding")
    if "warning" in severities:
        words[State.WARNING] = counted(severities.count("warning"), "warning")
    if gates and not failures:
        passed = "gate passed" if rules == 1 else "gates passed"
        words[State.PASSED] = passed if words else passed.capitalize()
    return words or {State.UNGATED: "No gates, no warnings"}


def _remarks(report: Record) -> list[Remark]:
    """The first gate that failed, and the worst finding unless it is a mere note."""
    remarks = []
    failed = [gate for gate in report["gates"] if not gate["passed"]]
    if failed:
        remarks.append(_remark(report, State.FAILED, "Gate failed", failed[0]))
    if report["findings"] and report["findings"][0]["severity"] != "note":
        worst = report["findings"][0]
        remarks.append(_remark(report, worst["severity"], worst["severity"].capitalize(), worst))
    return remarks


def _remark(report: Record, state: str, label: str, entry: Record) -> Remark:
    if entry["model"] and len(report["models"]) > 1:
        label += f", {Key(entry['model'], entry.get('dataset'))}"
    return Remark(state, label, entry["message"].removesuffix(".") + ".")


def _row(report: Record, model: Record, style: int) -> ModelRow:
    gates = [gate for gate in report["gates"] if _concerns(gate, model)]
    findings = [finding for finding in report["findings"] if _concerns(finding, model)]
    states = _states(gates, findings)
    state = next(iter(states))
    key, measure, estimate = _main_measure(model)
    edges = report.get("bands", {}).values() if key == "auc" else ()
    has_band = key == "auc" and State.SERIOUS not in states  # a number in doubt gets no word of praise
    status = ", ".join(states.values()) if State.PASSED in states else states[state]
    return ModelRow(
        name=model["name"],
        dataset=model.get("dataset"),
        style=style,
        n=f"{model['n']:,}",
        measure=measure,
        value=point(estimate, edges) if estimate else "",
        interval=interval(estimate, edges) if estimate else "",
        plotted=_plotted(estimate),
        band=model.get("band") if has_band else None,
        state=state,
        status="" if state is State.UNGATED else status,
    )


def _concerns(entry: Record, model: Record) -> bool:
    """A finding that names no model is of them all, and likewise for the data set."""
    return entry["model"] in (None, model["name"]) and entry.get("dataset") in (None, model.get("dataset"))


def _main_measure(model: Record) -> tuple[str, str, Estimate | None]:
    """The key, name and estimate of the measure with which the report opens."""
    metrics: Mapping[str, Record] = model["metrics"] | model.get("cross_validated", {}).get("metrics", {})
    has_auc = metrics.get("auc", {}).get("value") is not None
    if "micro_f1" in metrics:  # several labels a case
        key, name = ("auc", "Mean AUC") if has_auc else ("micro_f1", METRICS["micro_f1"].short)
    elif "accuracy" not in metrics:
        key, name = "selection_rate", "No truth; share flagged"
    elif has_auc and not model.get("classes"):
        key, name = "auc", METRICS["auc"].short
    else:
        key, name = "accuracy", METRICS["accuracy"].short
    if key not in metrics:  # several classes, with no truth
        return key, "No truth", None
    return key, name, Estimate(metrics[key]["value"], metrics[key]["low"], metrics[key]["high"])


def _plotted(estimate: Estimate | None) -> list[float]:
    if estimate is None or estimate.value is None:
        return []
    values = [estimate.value if value is None else value for value in (estimate.low, estimate.value, estimate.high)]
    return [round(value, PLOTTED_DECIMALS) for value in values]
