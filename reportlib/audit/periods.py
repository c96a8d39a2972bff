"""Results by period. Periods are never pooled, and a small one has no results."""

from collections.abc import Sequence
from dataclasses import replace

from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.audit.stability import OutputReference
from reportlib.audit.unlabelled import Selections
from reportlib.data.sample import Calendar, Period
from reportlib.results.model import ModelResult
from reportlib.results.performance import PeriodResult, Pooling
from reportlib.stats.arrays import over_parts
from reportlib.stats.estimate import Estimate

OF_THE_REFERENCE = Estimate(0.0, 0.0, 0.0)  # a period's index against itself


def with_periods(
    result: ModelResult,
    calls: OverRuns,
    scored: Sequence[Selections],
    calendar: Calendar,
    first_dataset: OutputReference | None,
    settings: Settings,
) -> ModelResult:
    """Add each period's results. Its stability is against the first data set or, with none, the first period."""
    least_rows = max(settings.least_rows, 1)
    scored_rows = {period: scored[0].design.take(period.scored_rows).rows for period in calendar.periods}
    large = [period for period in calendar.periods if scored_rows[period] >= least_rows]
    shown = [period for period in large if not period.suppressed]
    withheld_rows = sum(scored_rows.values()) - sum(scored_rows[period] for period in shown)
    pooling = Pooling(calendar.column, len(shown), len(scored_rows) - len(shown), withheld_rows, bool(withheld_rows))
    pooling = replace(pooling, suppressed_levels=len(large) - len(shown) or None)
    result = replace(result, period_pooling=pooling, undated=calendar.undated_rows or None)
    if not shown:
        return result

    def outputs_in(period: Period) -> list[Selections]:
        return [run.take(period.scored_rows) for run in scored]

    reference = first_dataset or OutputReference(outputs_in(shown[0]), settings)

    def measure(number: int) -> PeriodResult:
        period, of_period = shown[number], settings.starting_part("period", number, len(shown))
        labelled = result.labelled and calls.design.take(period.rows).rows >= least_rows
        if labelled:
            performance = calls.measure(period.rows, of_period, with_balance=True).performance
        else:
            performance = OverRuns(scored).measure(period.scored_rows, of_period).performance
        is_reference = first_dataset is None and period is shown[0]
        psi = OF_THE_REFERENCE if is_reference else reference.psi(outputs_in(period))
        return PeriodResult(
            **vars(replace(performance, metrics={**performance.metrics, "psi": psi})),
            column=calendar.column,
            level=period.name,
            number=period.number,
            scored=scored_rows[period],
            labelled=labelled,
        )

    return replace(result, periods=tuple(over_parts(measure, range(len(shown)), calls.design.length)))
