"""What the parts of an audit hand to each other."""

from dataclasses import dataclass
from typing import Any

from reportlib.audit.results import Confusion, ModelResult
from reportlib.config.schema import Config
from reportlib.data.sampler import Sample
from reportlib.metrics import band_of, band_scale
from reportlib.stats.arrays import Flags
from reportlib.stats.compare import Influence
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.tally import Tally


class Settings:
    def __init__(self, config: Config) -> None:
        self.intervals = Intervals(config.confidence, config.auc_interval, config.rate_interval)
        self.bands = band_scale(config.bands)
        self.prevalences = config.prevalence
        self.min_group_size = config.min_group_size
        self.paired_tests = len(config.models) > 1 and config.paired is not False

    def band(self, metrics: dict[str, Estimate]) -> str | None:
        return band_of(metrics["auc"].value, self.bands) if "auc" in metrics else None


@dataclass(frozen=True, eq=False)
class Assessed:
    """A model's result, with the evidence that comparing it takes."""

    result: ModelResult
    accuracy: Tally  # its TP and TN cells hold the rows that were called right
    sample: Sample | None = None
    right: Flags | None = None
    influence: Influence | None = None


def confusion_of(tally: Tally) -> Confusion:
    return Confusion(*map(whole, tally.totals))


def whole(mass: float) -> float:
    """Counts are written as integers."""
    return int(mass) if mass % 1 == 0 and mass < 1e18 else float(mass)


def sample_fields(sample: Sample) -> dict[str, Any]:
    """The fields of a model's result that describe its rows."""
    design = sample.design
    return {
        "name": sample.model.name,
        "n": design.rows,
        "dropped": sample.flow.dropped,
        "rows": sample.flow,
        "direction": sample.model.direction if sample.scores else None,
        "weighted": design.weight is not None,
        "clusters": design.clusters or None,
    }


def oriented(sample: Sample) -> list[Any]:
    """The scores, with higher always meaning positive."""
    return [scores if sample.model.direction == "higher" else -scores for scores in sample.scores]
