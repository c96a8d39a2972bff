"""Whether a model meets a rule. A value that cannot be read fails it."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from reportlib.audit.baseline import Changes
from reportlib.audit.changes import scope_of
from reportlib.audit.findings import is_mostly_pooled
from reportlib.conditions import has_a_blank
from reportlib.config.gates import COUNTS, Gate
from reportlib.metrics import METRICS, POOLED_RATES
from reportlib.results.audit import Feature
from reportlib.results.findings import NotInBaseline
from reportlib.results.gates import Basis, Obstacle, Reading, Verdict
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import GroupResult, Performance, PeriodResult, Pooling
from reportlib.stats.arrays import NOISE
from reportlib.stats.estimate import OTHER_CLASSES, Estimate

COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "==": operator.eq}
OVER_GROUPS = ("group", "gap", "ratio", "change.group")  # scopes
CLASSES_NEEDED = {
    **dict.fromkeys(("tpr", "fnr", "observed_expected"), ("positive",)),
    **dict.fromkeys(("tnr", "fpr"), ("negative",)),
    **dict.fromkeys(("auc", "band", "gini"), ("positive", "negative")),
}
NEED_NO_TRUTH = ("psi", "selection_rate", "coverage")
NOISE_AT_ZERO = NOISE / 1000  # a difference of two equal values may be this far from a limit of 0


@dataclass(frozen=True)
class Evidence:
    """All that the gates of one model can read."""

    model: ModelResult
    bands: Sequence[str]
    changes: Changes | None
    features: Sequence[Feature]


def judge(gate: Gate, evidence: Evidence) -> Verdict:
    """Test every value that the rule speaks of."""
    if isinstance(gate.limit, str):
        limit: float = [band.casefold() for band in evidence.bands].index(gate.limit.casefold())
    else:
        limit = gate.limit
    if gate.metric == "jeffreys_p":
        evidence = replace(evidence, model=_with_grades_alone(evidence.model))
    readings = [_without_noise(reading, limit) for reading in READERS[gate.scope](gate, evidence)]
    readings = sorted(readings, key=_worst_first(gate)) or [Reading(None, Obstacle.NOT_APPLICABLE)]
    holds = COMPARISONS[gate.comparison]
    failing = tuple(reading for reading in readings if reading.value is None or not holds(reading.value, limit))
    return Verdict(
        gate=gate,
        model=evidence.model.name,
        dataset=evidence.model.dataset,
        limit=limit,
        worst=(failing or readings)[0],
        failing=failing,
        surest=_surest(gate, failing, limit, evidence.model) if failing else readings[0],
        unjudged=_unjudged_rows(gate, evidence.model),
        has_pooled_rows=_has_pooled_rows(gate, evidence.model),
    )


def _surest(gate: Gate, failing: Sequence[Reading], limit: float, model: ModelResult) -> Reading:
    """Of levels, the one that misses the limit by the most margins of error. Of anything else, the worst.

    One that could not be judged is told only if none was measured.
    """
    failing = [reading for reading in failing if reading.value is not None] or failing
    if gate.bound != "value" or not all(reading.interval for reading in failing):
        return failing[0]

    def evidence(reading: Reading) -> float:
        assert reading.value is not None and reading.interval
        low, high = reading.interval
        margin = high - reading.value if reading.value < limit else reading.value - low
        return abs(reading.value - limit) / max(margin, NOISE)

    return max((_as_surest_gap(gate, reading, limit, model) for reading in failing), key=evidence)


def _as_surest_gap(gate: Gate, reading: Reading, limit: float, model: ModelResult) -> Reading:
    """In place of a column's largest gap, its surest one if that is too large as well."""
    if not reading.between or "<" not in gate.comparison:
        return reading
    (pair,) = (gap.surest for gap in model.gaps if (gap.column, gap.metric) == (reading.column, gate.metric))
    if (pair.difference.value or 0) <= limit + NOISE or (pair.higher, pair.lower) == reading.between:
        return reading
    return _read_gap(gate, model, reading.column or "", (pair.higher, pair.lower), pair.difference)


def _read_gap(gate: Gate, model: ModelResult, column: str, between: tuple[str, str], gap: Estimate) -> Reading:
    fewer = min(_basis(gate, model.levels(column)[name]) for name in between)
    return Reading(gap.value, column=column, rests_on=fewer, between=between, interval=_interval_of(gap))


def _basis(gate: Gate, level: Performance) -> Basis:
    """A large level can still have few of the class that a measure needs."""
    if isinstance(level, PeriodResult) and gate.metric in NEED_NO_TRUTH:
        return Basis(level.scored)
    if level.positives is None or gate.metric not in CLASSES_NEEDED:
        return Basis(level.n)
    sizes = {"positive": level.positives, "negative": level.negatives}
    return min(Basis(sizes[kind], kind) for kind in CLASSES_NEEDED[gate.metric])


def _unjudged_rows(gate: Gate, model: ModelResult) -> int | None:
    if gate.scope == "period" and model.period_pooling:
        return model.period_pooling.pooled_rows if model.period_pooling.withheld else 0
    if gate.scope not in OVER_GROUPS:
        return None
    return model.ungrouped_rows if gate.scope == "ratio" else model.withheld_rows


def _has_pooled_rows(gate: Gate, model: ModelResult) -> bool:
    if gate.scope == "period":
        return model.other_periods is not None or any(period.absorbed for period in model.periods)
    return gate.scope in OVER_GROUPS and any(level.subset is None or level.absorbed for level in model.groups)


def _with_grades_alone(model: ModelResult) -> ModelResult:
    """Other groups have no Jeffreys test, and are passed over."""
    tested = {level.column for level in model.groups if level.jeffreys_p is not None}
    pooling = tuple(one for one in model.pooling if one.column in tested)
    withheld = max((one.pooled_rows for one in pooling if one.withheld), default=0)
    levels = tuple(level for level in model.groups if level.column in tested)
    return replace(model, groups=levels, pooling=pooling, withheld_rows=withheld)


def _without_noise(reading: Reading, limit: float) -> Reading:
    """Rounding in a sum must not decide a gate that is met exactly."""
    if reading.value is not None and math.isclose(reading.value, limit, rel_tol=NOISE, abs_tol=NOISE_AT_ZERO):
        return replace(reading, value=limit)
    return reading


def _worst_first(gate: Gate) -> Callable[[Reading], float]:
    sign = 1 if ">" in gate.comparison else -1
    return lambda reading: -math.inf if reading.value is None else sign * reading.value


def _read(gate: Gate, performance: Performance, bands: Sequence[str]) -> Reading:
    if gate.metric == "band":
        return Reading(bands.index(performance.band)) if performance.band else Reading(None, Obstacle.NO_AUC)
    if gate.metric not in METRICS:
        value = getattr(performance, gate.metric, None)
        obstacle = Obstacle.LEVEL_WITHOUT_RATE if gate.metric == "jeffreys_p" else Obstacle.NOT_APPLICABLE
        return Reading(value, obstacle if value is None else None)
    estimate = performance.reported_metrics.get(gate.metric)
    if estimate is None:
        return Reading(None, Obstacle.NOT_APPLICABLE)
    is_cross_validated = performance.cross_validated is not None and gate.metric in performance.cross_validated.metrics
    return replace(_read_bound(gate, estimate), cross_validated=is_cross_validated)


def _read_bound(gate: Gate, estimate: Estimate) -> Reading:
    bound = getattr(estimate, gate.bound)
    if bound is None and estimate.value is not None:
        return Reading(None, estimate.reason or Obstacle.NO_INTERVAL)
    return Reading(bound, estimate.reason)


def _of_model(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    yield _without_truth(_read(gate, evidence.model, evidence.bands), not evidence.model.labelled)


def _without_truth(reading: Reading, is_unlabelled: bool) -> Reading:
    """Give the real reason why rows with no truth lack a measure."""
    return replace(reading, obstacle=Obstacle.NO_TRUTH) if is_unlabelled and reading.value is None else reading


def _of_periods(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    model, pooling = evidence.model, evidence.model.period_pooling
    if pooling and pooling.suppressed_levels:
        yield Reading(None, Obstacle.SUPPRESSED, column=pooling.column)
    elif pooling and is_mostly_pooled(pooling, pooling.pooled_rows + sum(period.scored for period in model.periods)):
        yield Reading(None, Obstacle.MOSTLY_POOLED, column=pooling.column)
    for period in filter(None, (*model.periods, model.other_periods)):
        yield _without_truth(_read_level(gate, period, evidence.bands), not period.labelled)


def _of_shift(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    model = evidence.model
    shift = (model.shift or {}).get(gate.metric)
    if shift:
        yield _read_bound(gate, shift)
    elif "psi" not in model.metrics:
        yield Reading(None, Obstacle.FIRST_DATASET)
    else:
        yield _without_truth(Reading(None, Obstacle.NOT_APPLICABLE), not model.labelled)


def _of_pooled(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    summary = (evidence.model.pooled or {}).get(gate.metric)
    yield _read_bound(gate, summary.estimate) if summary else Reading(None, "fewer than two centres gave an estimate")


def _of_classes(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    for result in evidence.model.classes:
        yield replace(
            _read(gate, result, evidence.bands), level=result.name, is_label=evidence.model.task is TaskKind.MULTILABEL
        )


def _of_groups(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    if gate.metric == "jeffreys_p" and not evidence.model.groups:
        yield _without_truth(Reading(None, Obstacle.NO_JEFFREYS_TEST), not evidence.model.labelled)
    yield from _pooled_columns(evidence.model)
    for group in evidence.model.groups:
        yield _read_level(gate, group, evidence.bands)


def _read_level(gate: Gate, level: GroupResult, bands: Sequence[str]) -> Reading:
    reading = replace(_read(gate, level, bands), column=level.column, level=level.level)
    if gate.metric in COUNTS:
        return reading
    return replace(
        reading, rests_on=_basis(gate, level), interval=_interval_of(level.reported_metrics.get(gate.metric))
    )


def _interval_of(estimate: Estimate | None) -> tuple[float, float] | None:
    return None if estimate is None or estimate.low is None else estimate.bounds


def _of_features(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    for feature in evidence.features:
        psi = (feature.psi or {}).get(evidence.model.dataset or "")
        reading = _read_bound(gate, psi) if psi else Reading(None, feature.reason or Obstacle.FIRST_DATASET)
        yield replace(reading, column=feature.name)


def _of_ratios(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    model = evidence.model
    yield from _pooled_columns(model)
    references = {column.column: column.references.get(gate.metric) for column in model.group_columns}
    for group in model.groups:
        if has_a_blank(group.subset):
            continue
        if not group.ratios or gate.metric not in group.ratios:
            lacks_truth = not model.labelled and gate.metric != "selection_rate"
            yield Reading(None, Obstacle.NO_TRUTH if lacks_truth else Obstacle.NOT_APPLICABLE)
            return
        ratio, reference = group.ratios[gate.metric], references[group.column]
        if group.level != reference:
            reading = Reading(getattr(ratio, gate.bound), ratio.reason, group.column, group.level, _basis(gate, group))
            yield replace(reading, reference=reference, interval=_interval_of(ratio))
    for pooling in model.pooling:
        known = [level for level in model.levels(pooling.column).values() if level.is_known]
        if len(known) < 2 and not _too_pooled(pooling, model):
            yield Reading(None, Obstacle.TOO_FEW_LEVELS, column=pooling.column)


def _pooled_columns(model: ModelResult) -> Iterator[Reading]:
    for pooling in model.pooling:
        obstacle = _too_pooled(pooling, model)
        if obstacle:
            yield Reading(None, obstacle, column=pooling.column)


def _of_gaps(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    for pooling in evidence.model.pooling:
        obstacle = _too_pooled(pooling, evidence.model)
        reading = Reading(None, obstacle) if obstacle else _gap(gate, pooling.column, evidence.model)
        yield replace(reading, column=pooling.column)


def _gap(gate: Gate, column: str, model: ModelResult) -> Reading:
    levels = model.levels(column).values()
    has_measure = all(gate.metric in level.metrics for level in levels)
    if not has_measure or (model.task is TaskKind.MULTILABEL and gate.metric not in POOLED_RATES):
        return Reading(None, Obstacle.NOT_APPLICABLE)
    gap = next((gap for gap in model.gaps if (gap.column, gap.metric) == (column, gate.metric)), None)
    # A level without the rate could differ from the others by any amount.
    if gap is None or any(gate.metric not in level.shares for level in levels):
        return Reading(None, Obstacle.LEVEL_WITHOUT_RATE)
    if gate.bound == "value":
        return _read_gap(gate, model, column, (gap.higher, gap.lower), gap.difference)
    return Reading(gap.highest_low if gate.bound == "low" else gap.highest_high)


def _too_pooled(pooling: Pooling, model: ModelResult) -> Obstacle | None:
    if pooling.suppressed_levels:
        return Obstacle.SUPPRESSED
    if pooling.levels < 2:
        return Obstacle.TOO_FEW_LEVELS
    return Obstacle.MOSTLY_POOLED if is_mostly_pooled(pooling, model.n) else None


def _of_change(gate: Gate, evidence: Evidence) -> Iterator[Reading]:
    changes, model = evidence.changes, evidence.model
    if changes is None:
        yield _without_truth(Reading(None, Obstacle.NO_BASELINE), not model.labelled)
    elif changes.mismatch:
        is_absent = isinstance(changes.mismatch, NotInBaseline)
        yield Reading(None, Obstacle.NOT_IN_BASELINE if is_absent else Obstacle.OTHER_CASES)
    elif gate.scope == "change" and changes.of_baseline is not None:
        for change in changes.of_baseline:
            if change.metric == gate.metric:
                lacks_a_value = change.baseline is None or change.value is None
                obstacle = Obstacle.NO_BASELINE_VALUE if lacks_a_value else OTHER_CLASSES
                yield Reading(change.change, obstacle if change.change is None else None)
    else:
        yield from _pooled_columns(model) if gate.scope == "change.group" else ()
        for one in changes.by_level:
            if (scope_of(one.column, one.level), one.metric) == (gate.scope, gate.metric):
                reading = _read_bound(gate, one.change)
                if one.before is None or one.value is None:
                    reading = Reading(None, Obstacle.NO_BASELINE_VALUE)
                yield replace(
                    reading, column=one.column, level=one.level, is_label=bool(model.labels and not one.column)
                )


READERS = {
    "": _of_model,
    "class": _of_classes,
    "group": _of_groups,
    "gap": _of_gaps,
    "ratio": _of_ratios,
    "change": _of_change,
    "change.class": _of_change,
    "change.group": _of_change,
    "period": _of_periods,
    "shift": _of_shift,
    "pooled": _of_pooled,
    "feature": _of_features,
}
