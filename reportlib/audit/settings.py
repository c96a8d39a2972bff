"""The choices that hold for every measurement of an audit."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from reportlib.audit.explorer import USUAL_TARGETS, targets_of
from reportlib.config.load import cells_of
from reportlib.config.schema import Config
from reportlib.metrics import CALIBRATION_ERRORS, band_of, band_scale
from reportlib.results.model import Target
from reportlib.results.performance import Metrics
from reportlib.stats.arrays import Flags, Ints
from reportlib.stats.design import Design
from reportlib.stats.estimate import Method
from reportlib.stats.intervals import Intervals
from reportlib.stats.prevalence import CheckedRates
from reportlib.stats.thresholds import Rule

LEAST_DIFFERENCE = 3  # rows, by default: of two, each could tell the other's outcome


@dataclass(frozen=True)
class Settings:
    """How to measure."""

    intervals: Intervals
    bands: Mapping[str, float]
    prevalences: tuple[float, ...]
    least_rows: int  # that any published outcome or rate must rest on
    is_strict: bool  # whether that holds for the differences between results too
    has_paired_tests: bool  # which need each row's influence on the AUC
    are_independent: bool = False  # whether the config says that the models were tested on different cases
    has_one_curve: bool = False  # which then gets a band; several bands would hide each other
    is_one_of_runs: bool = False  # thresholds mean something else in each run, so their mean offers no others
    judges_impact: bool = False  # whether a low impact ratio is a finding even where the truth is known
    judges_risks: bool = False  # whether a score's groups are judged by discrimination and calibration alone
    adverse: bool | None = None  # whether being flagged does harm, if the config says
    # Whether subsets get their calibration errors, which take a fit each. Periods do only for a gate.
    with_calibration_errors: bool = False
    with_recalibration: bool = False  # whether they get a calibration intercept and slope
    is_on_scorecards: bool = False
    gates_errors_of_groups: bool = False  # which every level then gets, however many there are
    risks: tuple[float, float] | None = None  # the decision curve's range
    operating_points: tuple[float | Rule, ...] | None = None  # the model's; None for the usual ones
    corrects_prevalence: bool = False
    checked_rates: tuple[CheckedRates, ...] | None = None  # the model's, on rows whose prevalence is to be corrected
    cells: int = 1  # models times data sets, which share a search's chance of a false alarm
    targets: tuple[Target, ...] = USUAL_TARGETS  # for which the explorer has stops
    progress: Callable[[str], None] = field(default=lambda step: None, compare=False)  # told of each step of the work

    @classmethod
    def of(cls, config: Config) -> "Settings":
        """Those that a config asks for."""
        gates = [gate for cell in cells_of(config) for gate in cell.model.rules]
        scopes_of_errors = {gate.scope for gate in gates if gate.metric in CALIBRATION_ERRORS}
        return cls(
            intervals=Intervals(
                confidence=config.confidence,
                auc_choice=Method(config.auc_interval_in_use) if config.auc_interval_in_use else None,
                rate_choice=Method(config.rate_interval) if config.rate_interval else None,
                wants_standard=config.intervals == "standard",
                resamples=config.resamples,
            ),
            bands=band_scale(config.bands),
            prevalences=tuple(config.prevalence),
            with_calibration_errors="period" in scopes_of_errors,
            gates_errors_of_groups="group" in scopes_of_errors,
            is_on_scorecards=config.is_on_scorecards,
            risks=config.risks,
            least_rows=config.min_group_size,
            is_strict=config.disclosure == "strict",
            has_paired_tests=len(config.models) > 1 and config.paired is not False,
            are_independent=config.paired is False,
            has_one_curve=sum(bool(model.score or model.scores) for model in config.models) == 1,
            judges_impact=config.judge_impact,
            judges_risks=config.judges_risks,
            adverse=config.adverse,
            corrects_prevalence="corrected_prevalence" in {*(config.measures or ()), *(gate.metric for gate in gates)},
            cells=len(config.models) * max(len(config.datasets), 1),
            targets=targets_of(gates),
        )

    def on_sample(self, design: Design, truths: Iterable[Flags | Ints]) -> "Settings":
        """With the interval methods that suit the size of these rows."""
        intervals = self.intervals.on_sample(design, truths)
        return self if intervals is self.intervals else replace(self, intervals=intervals)

    @property
    def least_difference(self) -> int:
        """The fewest rows that subtraction may leave."""
        return self.least_rows if self.is_strict else min(self.least_rows, LEAST_DIFFERENCE)

    @property
    def small_sample(self) -> bool | None:
        """As a result has it, so that report.json has the key only where it is true."""
        return self.intervals.is_small_sample or None

    def starting(self, step: str) -> "Settings":
        """Show a step. The steps and the bootstraps of the returned settings are shown as parts of it."""
        self.progress(step)

        def within(part: str) -> None:
            self.progress(f"{step}, {part}")

        intervals = self.intervals
        if intervals.resamples_anything:
            intervals = replace(intervals, progress=lambda share: within(f"resampling {share:.0%}"))
        return replace(self, progress=within, intervals=intervals)

    def starting_part(self, kind: str, index: int, count: int) -> "Settings":
        """The same for a step such as "run 2 of 5", unless it is the only one."""
        return self if count == 1 else self.starting(f"{kind} {index + 1:,} of {count:,}")

    def band(self, metrics: Metrics) -> str | None:
        """The band of the AUC among these measures, if there is one."""
        return band_of(metrics["auc"].value, self.bands) if "auc" in metrics else None
