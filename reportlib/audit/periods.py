"""Results by period. Those too small to be shown, and the undated rows, are measured together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportlib.audit.runs import OverRuns
from reportlib.audit.settings import Settings
from reportlib.audit.shift import OutputReference
from reportlib.audit.unlabelled import Selections
from reportlib.data.sample import Calendar, Grouping
from reportlib.notation import POOLED_LEVEL, level_name
from reportlib.results.model import ModelResult
from reportlib.results.performance import Performance, PeriodResult, Pooling
from reportlib.stats.arrays import Ints, over_parts
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.scorecard import gini

OF_THE_REFERENCE = Estimate(0.0, 0.0, 0.0)  # a period's index against itself


class ShownPeriod(NamedTuple):
    """The rows behind one period's results."""

    name: str
    number: int
    scored_rows: Ints
    audited_rows: Ints | None  # None if too few have a truth
    absorbed: int = 0


def with_periods(
    result: ModelResult,
    calls: OverRuns,
    scored: Sequence[Selections],
    calendar: Calendar,
    audited: Grouping,
    first_dataset: OutputReference | None,
    settings: Settings,
) -> ModelResult:
    """Add each period's results. Its stability is against the first data set or, with none, the first period."""
    design = scored[0].design
    shown = _shown_periods(calendar, audited, design, settings)
    other_truths = calls.design.take(audited.pooled_rows).rows
    has_enough_truths = other_truths >= max(settings.least_rows, 1)
    others = _other_rows(calendar, audited.pooled_rows, shown, has_enough_truths)
    other_rows = design.take(others.scored_rows).rows
    are_enough = others.audited_rows is not None or _awaits_its_truth(other_rows, other_truths, settings)
    shows_others = bool(shown) and are_enough
    large = sum(design.take(period.scored_rows).rows >= settings.least_rows for period in calendar.periods)
    pooling = Pooling(
        column=audited.name,
        levels=len(shown),
        pooled_levels=len(calendar.periods) - len(shown),
        pooled_rows=other_rows,
        withheld=bool(other_rows) and not shows_others,
        suppressed_levels=large - len(shown) or None,
    )
    result = replace(result, period_pooling=pooling, undated=design.take(calendar.undated_rows).rows or None)
    if not shown:
        return result

    def outputs_in(period: ShownPeriod) -> list[Selections]:
        return [run.take(period.scored_rows) for run in scored]

    reference = first_dataset or OutputReference(outputs_in(shown[0]), settings)
    parts = [*shown, others] if shows_others else shown

    def measure(number: int) -> PeriodResult:
        period = parts[number]
        if not result.labelled:
            period = period._replace(audited_rows=None)
        performance = _performance(period, calls, scored, settings.starting_part("period", number, len(parts)))
        is_reference = first_dataset is None and number == 0
        psi = OF_THE_REFERENCE if is_reference else reference.psi(outputs_in(period))
        metrics = {**performance.metrics, "psi": psi}
        if "gini" in result.metrics and "auc" in metrics:
            metrics["gini"] = gini(metrics["auc"])
        return PeriodResult(
            **vars(replace(performance, metrics=metrics)),
            column=pooling.column,
            level=period.name,
            absorbed=period.absorbed or None,
            number=period.number,
            scored=design.take(period.scored_rows).rows,
            labelled=period.audited_rows is not None,
        )

    measured = over_parts(measure, range(len(parts)), calls.design.length)
    return replace(result, periods=tuple(measured[: len(shown)]), other_periods=measured[-1] if shows_others else None)


def _shown_periods(calendar: Calendar, audited: Grouping, design: Design, settings: Settings) -> list[ShownPeriod]:
    """Those that have enough rows with a truth, and those that have enough and still await it."""
    levels = {level_name(level.subset): level for level in audited.levels}
    shown = []
    for period in calendar.periods:
        level = levels.get(period.name)
        if level:
            scored_rows = period.scored_rows
            if level.absorbed:
                scored_rows = np.union1d(scored_rows, calendar.among_scored(level.rows))
            shown.append(ShownPeriod(period.name, period.number, scored_rows, level.rows, level.absorbed))
        elif _awaits_its_truth(design.take(period.scored_rows).rows, period.audited, settings):
            shown.append(ShownPeriod(period.name, period.number, period.scored_rows, None))
    return shown


def _awaits_its_truth(scored: int, audited: int, settings: Settings) -> bool:
    """Whether some rows get the results that need no truth, and only those."""
    # Their share flagged would be of the few rows with a truth, which are in the total, and of the others.
    if settings.is_strict and audited:
        return False
    return audited < max(settings.least_rows, 1) <= scored


def _other_rows(calendar: Calendar, pooled: Ints, shown: Sequence[ShownPeriod], has_enough_truths: bool) -> ShownPeriod:
    """All that no shown period holds. The few truths of a period that awaits the others' are among them."""
    is_other = np.ones(calendar.scored, bool)
    for period in shown:
        is_other[period.scored_rows] = False
    if has_enough_truths:
        is_other[calendar.among_scored(pooled)] = True
    return ShownPeriod(POOLED_LEVEL, 0, np.flatnonzero(is_other), pooled if has_enough_truths else None)


def _performance(period: ShownPeriod, calls: OverRuns, scored: Sequence[Selections], settings: Settings) -> Performance:
    """What needs no truth is measured on every row with a prediction."""
    if period.audited_rows is None:
        return OverRuns(scored).measure(period.scored_rows, settings).performance
    audited = calls.measure(period.audited_rows, settings, with_balance=True).performance
    if period.audited_rows.size == period.scored_rows.size:
        return audited
    of_all = OverRuns(scored).measure(period.scored_rows, settings).performance.metrics
    held_out = audited.cross_validated
    if held_out:
        held_out = replace(held_out, metrics={key: one for key, one in held_out.metrics.items() if key not in of_all})
    return replace(audited, metrics={**audited.metrics, **of_all}, cross_validated=held_out)
