"""The rows that a model answered, and those that it did not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportlib.name_kinds import ClassName
from reportlib.results.as_json import ALWAYS_WRITTEN
from reportlib.results.performance import Confusion, Metrics
from reportlib.stats.reliability import ReliabilityBin


@dataclass(frozen=True)
class Answered:
    """The results on the answered rows alone. If there are none, there are no measures."""

    n: float  # with runs, their mean
    metrics: Metrics = field(metadata=ALWAYS_WRITTEN)
    confusion: Confusion | None = None
    reliability: tuple[ReliabilityBin, ...] = ()


@dataclass(frozen=True)
class Unanswered:
    """The confusion matrix's row for the answers that are no class."""

    n: float  # with runs, their mean
    # Counts or sums of weights, by real class. It is empty for rows with no truth, and None if they are too few.
    by_class: Mapping[ClassName, float] | None
