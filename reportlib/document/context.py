"""What every section reads: the results, the config, and the models sorted by task."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from reportlib.config.load import Plan
from reportlib.config.schema import Config
from reportlib.errors import counted
from reportlib.metrics import band_of
from reportlib.notation import stated_percent
from reportlib.results.audit import StatedAudit
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import Performance


@dataclass(frozen=True)
class Context:
    """One report's results and settings."""

    audit: StatedAudit
    plan: Plan

    @property
    def config(self) -> Config:
        """The config as the user wrote it."""
        return self.plan.config

    @cached_property
    def binary(self) -> list[ModelResult]:
        """The models of two classes."""
        return [model for model in self.audit.models if is_binary(model)]

    @cached_property
    def several(self) -> list[ModelResult]:
        """The models of several classes."""
        return [model for model in self.audit.models if not is_binary(model)]

    @cached_property
    def with_curves(self) -> list[ModelResult]:
        """The models of two classes that have scores, and rows of both classes."""
        return [model for model in self.binary if model.curve]

    @property
    def level(self) -> str:
        """The confidence level, such as: 95%."""
        return stated_percent(self.audit.confidence)

    @property
    def unit(self) -> str:
        """What one row is, such as: pillar."""
        return self.config.unit[0]

    @property
    def units(self) -> str:
        """The plural of `unit`."""
        return self.config.unit[1] if len(self.config.unit) > 1 else self.unit + "s"

    def count(self, count: int, adjective: str = "") -> str:
        """Such as: 12 positive pillars."""
        prefix = f"{adjective} " if adjective else ""
        return counted(count, prefix + self.unit, prefix + self.units)

    def shows(self, *sections: str) -> bool:
        """Whether the config asks for any of these sections."""
        return self.config.sections is None or any(name in self.config.sections for name in sections)

    def style(self, model: ModelResult) -> int:
        """The number of the model's colour and marker, which is the same in every table and chart."""
        return self._styles[model.name]

    @cached_property
    def _styles(self) -> dict[str, int]:
        return {model.name: index for index, model in enumerate(self.audit.models)}

    def edges(self, key: str) -> Collection[float]:
        """The values that rounding this measure must not cross."""
        return self.audit.bands.values() if key == "auc" else ()

    def band_span(self, performance: Performance) -> str:
        """The bands that the AUC's interval reaches, if they are several."""
        auc = performance.metrics["auc"]
        low, high = (band_of(bound, dict(self.audit.bands)) for bound in (auc.low, auc.high))
        return "" if low == high else f"{low} to {high}"


def is_binary(model: ModelResult) -> bool:
    """Whether the model tells two classes apart. No other code in this package asks for the task."""
    return model.task is TaskKind.TWO_CLASSES


def by_task(models: Iterable[ModelResult]) -> list[list[ModelResult]]:
    """The models in lists that can share a table: those of two classes, then those of several. None is empty."""
    binary: list[ModelResult] = []
    several: list[ModelResult] = []
    for model in models:
        (binary if is_binary(model) else several).append(model)
    return [alike for alike in (binary, several) if alike]
