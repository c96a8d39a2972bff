"""The results of an audit. `report.json` is these classes, field for field."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

from reportlib.data.sample import RowFlow
from reportlib.data.sources import Input
from reportlib.notation import with_interval
from reportlib.stats.curves import CalibrationBin, Curve, Histogram
from reportlib.stats.estimate import Estimate

FORMAT_VERSION = 1
Metrics = Mapping[str, Estimate]
Matrix = Mapping[str, Mapping[str, float]]  # real class, then estimated class

DRAWN_ONLY = {"json": False}
ALWAYS = {"json": True}  # written even if empty


@dataclass(frozen=True)
class Confusion:
    tp: float
    fn: float
    fp: float
    tn: float


@dataclass(frozen=True)
class Rates:
    confusion: Confusion
    metrics: Metrics


@dataclass(frozen=True, kw_only=True)
class Performance:
    """How a model did on some rows: all of them, a group's, or one class's against the rest."""

    n: int
    positives: int | None = None
    band: str | None = field(default=None, metadata=ALWAYS)
    confusion: Confusion | None = None
    matrix: Matrix | None = None
    metrics: Metrics
    cross_validated: Rates | None = None
    curve: Curve | None = field(default=None, metadata=DRAWN_ONLY, repr=False)

    @property
    def reported_metrics(self) -> Metrics:
        """With cross-validated rates in place of those that a tuned threshold flatters."""
        return {**self.metrics, **self.cross_validated.metrics} if self.cross_validated else self.metrics


@dataclass(frozen=True, kw_only=True)
class GroupResult(Performance):
    column: str
    level: str


@dataclass(frozen=True, kw_only=True)
class ClassResult(Performance):
    name: str


@dataclass(frozen=True)
class Gap:
    column: str
    metric: str
    higher: str
    lower: str
    difference: Estimate


@dataclass(frozen=True)
class ThresholdRule:
    kind: str  # default, fixed, labels, highest, counts, or the name of a tuning rule
    target: float | None = None
    costs: Mapping[str, float] | None = None

    @property
    def tuned(self) -> bool:
        return self.kind not in ("default", "fixed", "labels", "highest", "counts")


@dataclass(frozen=True)
class OperatingPoint:
    rule: ThresholdRule
    threshold: float | None = field(metadata=ALWAYS)
    printed: float | None = field(metadata=DRAWN_ONLY)
    confusion: Confusion
    metrics: Metrics


@dataclass(frozen=True)
class NetBenefit:
    threshold: float
    model: float
    low: float
    high: float
    treat_all: float


@dataclass(frozen=True)
class AtPrevalence:
    prevalence: float
    metrics: Metrics


@dataclass(frozen=True)
class LabelCheck:
    """Stored labels against the scores cut at a threshold."""

    threshold: float
    disagree: int


@dataclass(frozen=True, kw_only=True)
class ModelResult(Performance):
    name: str
    dropped: int = 0
    positive: str | None = None
    negative: str | None = None
    direction: str | None = None
    threshold: float | None = field(default=None, metadata=ALWAYS)
    printed_threshold: float | None = field(default=None, metadata=DRAWN_ONLY)  # fewer digits, the same counts
    threshold_rule: ThresholdRule
    majority_accuracy: float
    weighted: bool = False
    clusters: int | None = None
    rows: RowFlow | None = None
    classes: tuple[ClassResult, ...] = ()
    operating_points: tuple[OperatingPoint, ...] = ()
    at_prevalence: tuple[AtPrevalence, ...] = ()
    calibration: tuple[CalibrationBin, ...] = ()
    net_benefit: tuple[NetBenefit, ...] = field(default=(), metadata=ALWAYS, repr=False)
    groups: tuple[GroupResult, ...] = field(default=(), metadata=ALWAYS)
    gaps: tuple[Gap, ...] = ()
    folds: tuple[GroupResult, ...] = ()
    label_check: LabelCheck | None = None
    clear_gap: Gap | None = field(default=None, metadata=DRAWN_ONLY)  # one that chance cannot explain
    histogram: Histogram | None = field(default=None, metadata=DRAWN_ONLY, repr=False)

    def headline(self, bands: Mapping[str, float]) -> str:
        auc = f"AUC {with_interval(self.metrics['auc'], bands.values())}, {self.band}; " if self.band else ""
        return f"{auc}accuracy {with_interval(self.reported_metrics['accuracy'])}; n = {self.n:,}"

    def to_dict(self) -> dict[str, Any]:
        """One entry of `models` in report.json."""
        return plain(self)


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    n: int
    paired: bool
    metrics: Metrics


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str  # numeric or categorical
    gain: float | None = field(metadata=ALWAYS)
    gain_ratio: float | None = field(metadata=ALWAYS)
    share_of_entropy: float | None = field(metadata=ALWAYS)
    levels: int
    missing: int
    cuts: tuple[float, ...] = ()
    reason: str | None = None


@dataclass(frozen=True)
class Outcome:
    """What the features are ranked against."""

    entropy: float
    classes: tuple[str, ...]
    rows: RowFlow


@dataclass(frozen=True)
class Finding:
    code: str
    model: str | None = field(metadata=ALWAYS)
    severity: str  # serious, warning or note
    message: str


@dataclass(frozen=True)
class GateResult:
    rule: str
    model: str
    passed: bool
    message: str


@dataclass(frozen=True)
class Change:
    model: str
    metric: str
    baseline: float | None = field(metadata=ALWAYS)
    value: float | None = field(metadata=ALWAYS)
    change: float | None = field(metadata=ALWAYS)


@dataclass(frozen=True)
class Provenance:
    inputs: tuple[Input, ...] = field(metadata=ALWAYS)
    config_sha256: str
    versions: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Audit:
    format_version: int = FORMAT_VERSION
    title: str
    confidence: float
    bands: Mapping[str, float]
    models: tuple[ModelResult, ...] = field(metadata=ALWAYS)
    comparisons: tuple[Comparison, ...] = field(metadata=ALWAYS)
    features: tuple[Feature, ...] = field(metadata=ALWAYS)
    outcome: Outcome | None = None
    findings: tuple[Finding, ...] = field(metadata=ALWAYS)
    gates: tuple[GateResult, ...] = field(metadata=ALWAYS)
    changes: tuple[Change, ...] = ()
    provenance: Provenance

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(gate.passed for gate in self.gates)

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return plain(self)


def plain(value: Any) -> Any:
    """As dicts, lists and Python's own numbers. A field that does not apply is left out."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value)
    kind: Any = type(value)
    if is_dataclass(value):
        items = ((name, getattr(value, name), always) for name, always in _written_fields(kind))
        return {name: plain(item) for name, item, always in items if always or not (item is None or item == ())}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value.item()


@cache
def _written_fields(kind: Any) -> list[tuple[str, bool]]:
    written = [own for own in fields(kind) if own.metadata.get("json") is not False]
    written.sort(key=lambda own: own.name not in ("name", "column", "level"))
    always = ("value", "low", "high") if kind is Estimate else ()
    return [(own.name, own.name in always or bool(own.metadata.get("json"))) for own in written]
