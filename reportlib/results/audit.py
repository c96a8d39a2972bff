"""A whole audit: as it is computed, and as it is published, with its findings and gates in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from reportlib.conditions import Condition
from reportlib.name_kinds import ClassName, ColumnName, DatasetName, LevelName
from reportlib.results.as_json import ALWAYS_WRITTEN, NOT_WRITTEN, Record, as_record
from reportlib.results.claims import Claim
from reportlib.results.findings import Finding, Severity
from reportlib.results.gates import Verdict
from reportlib.results.model import Key, ModelResult
from reportlib.results.performance import Metrics
from reportlib.results.provenance import Provenance, RowFlow
from reportlib.stats.estimate import Estimate

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Discordant:
    """The numbers of rows that only one model of a pair has right, with counts applied and weights not."""

    only_a: int
    only_b: int


@dataclass(frozen=True)
class Comparison:
    """Model `a` minus model `b`."""

    a: str
    b: str
    n: int
    paired: bool
    metrics: Metrics
    dataset: DatasetName | None = None
    discordant: Mapping[str, Discordant] | None = None  # for each rate that has McNemar's test
    unconfirmed: tuple[str, ...] = ()  # the measures whose small p-values rest on too few rows to be believed
    ahead: Mapping[str, str] = field(default_factory=dict, metadata=NOT_WRITTEN)  # by measure, who clearly is

    def reversed(self) -> "Comparison":
        """Model `b` minus model `a`."""
        metrics = {key: difference.negated() for key, difference in self.metrics.items()}
        discordant = {key: Discordant(one.only_b, one.only_a) for key, one in (self.discordant or {}).items()}
        return replace(self, a=self.b, b=self.a, metrics=metrics, discordant=discordant or None)

    def is_tested(self, key: str) -> bool:
        """Whether the difference in this measure has a p-value."""
        return key in self.metrics and self.metrics[key].p_adjusted is not None


class Placing(StrEnum):
    """Where a model stands to the best one."""

    BEST = auto()
    CLOSE = auto()  # it cannot be told from the best
    UNTESTED = auto()
    AHEAD = auto()  # on the cases that both have or, for a model with no scores, in its calls
    BEHIND = auto()


@dataclass(frozen=True)
class Standing:
    """A model's place on one data set, and the measure by which it was set against the best."""

    name: str
    dataset: DatasetName | None
    metric: str
    place: Placing
    from_best: Comparison | None = field(default=None, metadata=NOT_WRITTEN)  # this model minus the best, in `metric`


@dataclass(frozen=True)
class Quartiles:
    """Those of a numeric input variable on one data set."""

    dataset: DatasetName | None
    lower: float
    median: float
    upper: float
    missing: int


@dataclass(frozen=True)
class LevelCount:
    """A level's rows, in all and in each real class. The latter are withheld where they would be too few."""

    level: LevelName
    n: int
    by_class: tuple[int, ...] = ()
    absorbed: int = 0


@dataclass(frozen=True, kw_only=True)
class Characteristic:
    """A column on one data set: its levels or, of numbers, their quartiles."""

    column: ColumnName
    dataset: DatasetName | None
    levels: tuple[LevelCount, ...] = ()
    is_numeric: bool = False
    quartiles: Quartiles | None = None
    quartiles_by_class: tuple[Quartiles, ...] = ()
    missing: int = 0


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What an input variable tells about the real class."""

    name: ColumnName
    kind: str  # numeric or categorical
    gain: float | None = field(default=None, metadata=ALWAYS_WRITTEN)
    gain_ratio: float | None = field(default=None, metadata=ALWAYS_WRITTEN)
    share_of_entropy: float | None = field(default=None, metadata=ALWAYS_WRITTEN)
    levels: int
    missing: int
    cuts: tuple[float, ...] = ()
    reason: str | None = None  # why it has no gain
    psi: Mapping[DatasetName, Estimate] | None = None  # by data set, against the first
    quartiles: tuple[Quartiles, ...] = ()  # only for the table of characteristics


@dataclass(frozen=True)
class Outcome:
    """What the features are ranked against."""

    entropy: float
    classes: tuple[ClassName, ...]
    rows: RowFlow
    conditions: tuple[Condition, ...] = field(metadata=NOT_WRITTEN)
    dataset: DatasetName | None = None
    over_labels: bool | None = None  # true if `classes` are labels, and entropies and gains are means over them


@dataclass(frozen=True)
class Change:
    """One value, set against the baseline's."""

    model: str
    metric: str
    baseline: float | None = field(metadata=ALWAYS_WRITTEN)
    value: float | None = field(metadata=ALWAYS_WRITTEN)
    change: float | None = field(metadata=ALWAYS_WRITTEN)
    dataset: DatasetName | None = None


@dataclass(frozen=True, kw_only=True)
class LevelChange:
    """A change in one level of a group or, with no column, in one class or label. With neither, it is in all rows."""

    model: str
    dataset: DatasetName | None
    reference: str | None = None  # the model that it is from, unless it is from the baseline
    column: ColumnName | None
    level: LevelName | None
    metric: str
    n: int  # the level's rows, or the class's
    before: float | None = field(metadata=ALWAYS_WRITTEN)
    value: float | None = field(metadata=ALWAYS_WRITTEN)
    change: Estimate
    is_watched: bool = field(metadata=NOT_WRITTEN)  # whether a regression is sought in it
    has_few_rows: bool = field(metadata=NOT_WRITTEN)  # of one class, for a test that needs many


@dataclass(frozen=True, kw_only=True)
class EarlierResult:
    """One model on one data set in an earlier release, with the main and the gated measures."""

    release: str
    name: str
    dataset: DatasetName | None
    n: int
    metrics: Metrics
    cases_change: bool  # whether the next release was measured on other cases


@dataclass(frozen=True, kw_only=True)
class Results:
    """The numbers."""

    format_version: int = FORMAT_VERSION
    title: str
    release: str | None = None
    confidence: float
    bands: Mapping[str, float]
    disclosure: str | None = None  # if it is strict
    datasets: tuple[DatasetName, ...] = ()
    apparent: tuple[DatasetName, ...] = ()  # the data sets on whose rows the models were fitted
    models: tuple[ModelResult, ...] = field(metadata=ALWAYS_WRITTEN)
    comparisons: tuple[Comparison, ...] = field(metadata=ALWAYS_WRITTEN)
    leaders: tuple[Standing, ...] = field(default=(), metadata=ALWAYS_WRITTEN)  # each data set's best comes first
    trailing: tuple[Standing, ...] = field(default=(), metadata=NOT_WRITTEN)  # the models that are clearly behind
    reference: str | None = field(default=None, metadata=NOT_WRITTEN)  # what the others are compared with, if not all
    features: tuple[Feature, ...] = field(metadata=ALWAYS_WRITTEN)
    characteristics: tuple[Characteristic, ...] = field(default=(), metadata=NOT_WRITTEN, repr=False)
    outcome: Outcome | None = None
    baseline_release: str | None = None
    changes: tuple[Change, ...] = ()
    level_changes: tuple[LevelChange, ...] = field(default=(), repr=False)
    history: tuple[EarlierResult, ...] = field(default=(), repr=False)
    claims: tuple[Claim, ...] = field(default=(), metadata=NOT_WRITTEN, repr=False)  # those that are no findings
    provenance: Provenance


@dataclass(frozen=True, kw_only=True)
class Audit(Results):
    """The numbers, and what follows from them."""

    findings: tuple[Finding, ...]
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True, kw_only=True)
class StatedFinding:
    """One entry of `findings` in report.json."""

    code: str
    model: str | None = field(metadata=ALWAYS_WRITTEN)
    dataset: DatasetName | None
    column: ColumnName | None
    severity: Severity
    message: str
    finding: Finding = field(metadata=NOT_WRITTEN, repr=False)


@dataclass(frozen=True, kw_only=True)
class StatedGate:
    """One entry of `gates` or `watch` in report.json."""

    rule: str
    model: str
    dataset: DatasetName | None
    passed: bool
    unjudged: int | None  # rows that a gate over levels did not read
    message: str
    verdict: Verdict = field(metadata=NOT_WRITTEN, repr=False)

    @property
    def key(self) -> Key:
        """Of the result that it judges."""
        return Key(self.model, self.dataset)

    @property
    def subject(self) -> tuple[Key, str, str]:
        """What it reads."""
        return self.key, self.verdict.gate.scope, self.verdict.gate.metric


@dataclass(frozen=True, kw_only=True)
class StatedAudit(Results):
    """What every format is written from."""

    findings: tuple[StatedFinding, ...] = field(metadata=ALWAYS_WRITTEN)
    gates: tuple[StatedGate, ...] = field(metadata=ALWAYS_WRITTEN)
    watch: tuple[StatedGate, ...] = field(metadata=ALWAYS_WRITTEN)

    @property
    def rules(self) -> tuple[StatedGate, ...]:
        """The gates, and then the watch rules."""
        return (*self.gates, *self.watch)

    @property
    def to_watch(self) -> list[StatedGate]:
        """The watch rules that warn, unless the same value has failed a gate."""
        failed = {gate.subject for gate in self.gates if not gate.passed}
        return [rule for rule in self.watch if not rule.passed and rule.subject not in failed]

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(gate.passed for gate in self.gates)

    def to_dict(self) -> Record:
        """The content of report.json."""
        return as_record(self)
