"""What every section reads, and the cells and phrases that they share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from reportlib.config.load import Plan
from reportlib.config.schema import Config
from reportlib.data.names import IS_POSITIVE, label_key
from reportlib.document.blocks import Cell
from reportlib.errors import counted
from reportlib.metrics import METRICS, band_of
from reportlib.notation import amount, exact, interval, joined, point, stated_percent, with_interval
from reportlib.results.audit import StatedAudit
from reportlib.results.model import ModelResult, ThresholdRule
from reportlib.results.performance import Performance
from reportlib.stats.estimate import Estimate

Item = TypeVar("Item")
NOT_APPLICABLE = Cell("–", align="right")


@dataclass(frozen=True)
class Context:
    audit: StatedAudit
    plan: Plan

    @property
    def config(self) -> Config:
        return self.plan.config

    @cached_property
    def binary(self) -> list[ModelResult]:
        return [model for model in self.audit.models if not model.classes]

    @cached_property
    def several(self) -> list[ModelResult]:
        return [model for model in self.audit.models if model.classes]

    @cached_property
    def with_curves(self) -> list[ModelResult]:
        return [model for model in self.binary if model.curve]

    @property
    def level(self) -> str:
        return stated_percent(self.audit.confidence)

    @property
    def unit(self) -> str:
        return self.config.unit[0]

    @property
    def units(self) -> str:
        return self.config.unit[1] if len(self.config.unit) > 1 else self.unit + "s"

    def of(self, count: int, kind: str = "") -> str:
        """Such as: 12 positive pillars."""
        return counted(count, kind + self.unit, kind + self.units)

    def shows(self, *sections: str) -> bool:
        return self.config.sections is None or any(name in self.config.sections for name in sections)

    def style(self, model: ModelResult) -> int:
        return self._styles[model.name]

    @cached_property
    def _styles(self) -> dict[str, int]:
        return {model.name: index for index, model in enumerate(self.audit.models)}

    def name_cell(self, model: ModelResult, *notes: str) -> Cell:
        return Cell(model.name, notes, model=self.style(model))

    def edges(self, key: str) -> Collection[float]:
        return self.audit.bands.values() if key == "auc" else ()

    def cell(self, own: Performance, key: str) -> Cell:
        return estimate_cell(own.reported_metrics.get(key), self.edges(key))

    def auc(self, own: Performance) -> str:
        return with_interval(own.metrics["auc"], self.edges("auc"))

    def band_span(self, own: Performance) -> str:
        """The bands that the AUC's interval reaches, if they are several."""
        auc = own.metrics["auc"]
        low, high = (band_of(bound, dict(self.audit.bands)) for bound in (auc.low, auc.high))
        return "" if low == high else f"{low} to {high}"


def estimate_cell(estimate: Estimate | None, edges: Collection[float] = (), signed: bool = False) -> Cell:
    if estimate is None:
        return NOT_APPLICABLE
    bounds = interval(estimate, edges)
    return Cell(point(estimate, edges, signed), (bounds,) if bounds else (), "right")


def count_cell(mass: float | None) -> Cell:
    return NOT_APPLICABLE if mass is None else Cell(amount(mass), align="right")


def heads(first: str, *others: str) -> list[list[Cell]]:
    """A header row: a label, then numeric columns. A leading `<` marks a column of text, and `^` a centred one."""
    aligns = {"<": "left", "^": "center"}
    cells = (Cell(own[1:], align=aligns[own[0]]) if own[0] in aligns else Cell(own, align="right") for own in others)
    return [[Cell(first), *cells]]


def group_row(text: str, width: int, model: int | None = None) -> list[Cell]:
    return [Cell(text, span=width, tone="group", model=model)]


def undefined_note(entries: Iterable[tuple[str, Estimate | None]]) -> str:
    """Why values are undefined, from pairs of a subject and its estimate."""
    by_reason: dict[str, list[str]] = {}
    for subject, estimate in entries:
        if estimate and estimate.value is None and estimate.reason:
            by_reason.setdefault(estimate.reason, []).append(subject)
    notes = []
    for reason, subjects in by_reason.items():
        subjects = list(dict.fromkeys(subjects))
        named = joined(subjects if len(subjects) <= 5 else [*subjects[:4], f"{len(subjects) - 4} more"])
        notes.append(f"Undefined for {named}: {reason}.")
    return " ".join(notes)


def undefined_in(rows: Iterable[tuple[str, Performance]], keys: Sequence[str]) -> str:
    return undefined_note(
        (f"{METRICS[key].short}{f' of {name}' if name else ''}", own.reported_metrics.get(key))
        for name, own in rows
        for key in keys
    )


def class_words(model: ModelResult) -> tuple[str, str]:
    """The two classes as adjectives, which codes such as 1 and 0 are not."""
    keys = {label_key(model.positive or ""), label_key(model.negative or "")}
    if keys <= {*IS_POSITIVE, "positive", "negative"}:
        return "positive", "negative"
    return f"“{model.positive}”", f"“{model.negative}”"


def rule_phrase(rule: ThresholdRule) -> str:
    if rule.costs:
        return f"the least cost ({exact(rule.costs['fp'])} × FP + {exact(rule.costs['fn'])} × FN)"
    if rule.target is None:
        return "the largest TPR − FPR (Youden)"
    target = stated_percent(rule.target)
    return f"flagging at most {target}" if rule.kind == "top" else f"{rule.kind} of at least {target}"


def cut_phrase(model: ModelResult) -> str:
    threshold = model.printed_threshold
    return (
        "nobody flagged"
        if threshold is None
        else f"score {'≤' if model.direction == 'lower' else '≥'} {exact(threshold)}"
    )


def decision_phrase(model: ModelResult) -> str:
    """How the model's calls were made."""
    rule = model.threshold_rule
    if rule.tuned:
        return f"{cut_phrase(model)}, tuned on these data for {rule_phrase(rule)}"
    return {
        "default": f"{cut_phrase(model)}, the default threshold",
        "fixed": f"{cut_phrase(model)}, a threshold fixed beforehand in the config",
        "labels": "stored labels" + (", while the curves come from the scores" if "auc" in model.metrics else ""),
        "highest": f"the class with the {'lowest' if model.direction == 'lower' else 'highest'} score",
        "counts": "counts as given",
    }[rule.kind]


def batches(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Runs of about equal length."""
    count = -(-len(items) // most)
    size = -(-len(items) // count) if count else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def some(phrases: Iterable[str], most: int = 6) -> str:
    """For alt text, which should state a result but stay short."""
    items = list(phrases)
    return "; ".join(items[:most]) + (f"; and {len(items) - most} more" if len(items) > most else "")
