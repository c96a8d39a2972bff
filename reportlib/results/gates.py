"""How each gate was judged."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from reportlib.config.gates import Gate
from reportlib.name_kinds import ColumnName, DatasetName, LevelName


class Obstacle(Enum):
    """Why a gate could not read a value. It then fails."""

    NOT_APPLICABLE = auto()
    NO_AUC = auto()
    NO_INTERVAL = auto()
    TOO_FEW_LEVELS = auto()
    MOSTLY_POOLED = auto()
    SUPPRESSED = auto()
    LEVEL_WITHOUT_RATE = auto()
    NO_JEFFREYS_TEST = auto()
    NO_TRUTH = auto()
    FIRST_DATASET = auto()
    NO_BASELINE = auto()
    NOT_IN_BASELINE = auto()
    NO_BASELINE_VALUE = auto()
    OTHER_CASES = auto()


class Basis(NamedTuple):
    """The rows whose number limits how sure a value can be."""

    rows: int
    kind: str = ""  # positive or negative, if they are of one class


@dataclass(frozen=True)
class Reading:
    """One value that a gate tests: the model's, or that of one of its levels, classes or columns."""

    value: float | None  # for a band, its place on the scale
    obstacle: Obstacle | str | None = None  # text is an undefined estimate's reason
    column: ColumnName | None = None
    level: LevelName | None = None  # or a class
    rests_on: Basis | None = None  # in a level, or in that level of a gap which has fewer
    between: tuple[LevelName, ...] = ()  # the two levels of a gap
    reference: LevelName | None = None  # the level that a ratio is taken against
    cross_validated: bool = False
    is_label: bool = False  # whether `level` is one of several labels a case
    interval: tuple[float, float] | None = None  # of the estimate in a level, a ratio or a gap


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """One gate on one model."""

    gate: Gate
    model: str
    dataset: DatasetName | None
    limit: float  # for a band, its place on the scale
    worst: Reading
    failing: tuple[Reading, ...]  # worst first
    surest: Reading  # the failure to tell of first. The worst group is often a tiny one, and so by chance.
    # For a gate over levels: the rows that it did not read, and whether it read some only together with other levels'.
    unjudged: int | None = None
    has_pooled_rows: bool = False

    @property
    def passed(self) -> bool:
        """Whether every reading met the rule."""
        return not self.failing

    @property
    def breaches(self) -> list[Reading]:
        """The failures that were measured, worst first. The others could not be judged."""
        return [reading for reading in self.failing if reading.value is not None]

    @property
    def is_partly_judged(self) -> bool:
        """Whether some failures were measured, and others could not be judged."""
        return 0 < len(self.breaches) < len(self.failing)
