"""Changes in a class, a label or a group's level, from the baseline or from the reference model, and regressions."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from reportlib.audit.comparisons.contender import Contender
from reportlib.audit.comparisons.paired import Pair, pair_of
from reportlib.audit.few_rows import FEW_IN_A_CLASS, LARGE_SAMPLE_TESTS
from reportlib.audit.settings import Settings
from reportlib.config.gates import PAIRED_MEASURES, Gate
from reportlib.data.baseline import StoredLevels
from reportlib.data.sample import Grouping
from reportlib.metrics import OTHER_RATE
from reportlib.notation import level_name
from reportlib.results.audit import LevelChange
from reportlib.results.findings import FINDING_CONFIDENCE, Regression
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import Performance
from reportlib.stats.arrays import NOISE, Ints
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals, difference

NOTABLE_FALL = 0.05
# The measures in which a regression is sought, by the scope of the gates that would read them.
WATCHED: dict[TaskKind, dict[str, tuple[str, ...]]] = {
    TaskKind.TWO_CLASSES: {"change": ("tpr", "tnr"), "change.group": ("auc", "tpr", "tnr")},
    TaskKind.SEVERAL_CLASSES: {"change.class": ("tpr",), "change.group": ("accuracy",)},
    TaskKind.MULTILABEL: {"change.class": ("f1",), "change.group": ("micro_f1",)},
}

Place = tuple[str | None, str | None]  # a column and its level; a class has no column, and all rows have neither
WHOLE: Place = (None, None)


def from_baseline(
    result: ModelResult, gates: Sequence[Gate], stored: StoredLevels, same_cases: bool
) -> list[LevelChange]:
    """A stored report has no rows, so the intervals are those of independent samples, which is cautious."""

    def earlier(place: Place, now: Performance, key: str) -> Estimate | None:
        then = stored.get(place)
        if then is None or (same_cases and then.n != now.n):  # the level then holds other rows
            return None
        return then.reported.get(key)

    return list(_changes(result, gates, earlier, _grades_of(result)))


def from_reference(
    model: Contender, reference: Contender, gates: Sequence[Gate], groups: Sequence[Grouping], settings: Settings
) -> list[LevelChange]:
    """Paired, on the cases that both models have. Models that cannot be paired are taken as independent."""
    theirs = _parts(reference.result)

    def earlier(place: Place, now: Performance, key: str) -> Estimate | None:
        return theirs[place].reported_metrics.get(key) if place in theirs else None

    changes = [
        replace(one, reference=reference.result.name)
        for one in _changes(model.result, gates, earlier, _grades_of(model.result, reference.result))
    ]
    if not any(gate.is_on_change for gate in gates):  # no interval is then shown, so none is worth a bootstrap
        settings = replace(settings, intervals=Intervals(settings.intervals.confidence))
    pair = pair_of(model, reference, settings)
    if pair is None:
        return changes if settings.are_independent else [_unpaired(change) for change in changes]
    rows: dict[Place, Ints] = {(group.name, level_name(None)): group.pooled_rows for group in groups}
    rows |= {(group.name, level_name(level.subset)): level.rows for group in groups for level in group.levels}
    paired = []
    for (column, level), alike in groupby(changes, lambda change: (change.column, change.level)):
        part: Pair | None = pair
        if level is not None:
            part = pair.of_level(rows[column, level]) if column else pair.of_class(level)
        paired += [_paired(change, part) for change in alike]
    return paired


def _parts(result: ModelResult) -> dict[Place, Performance]:
    parts: dict[Place, Performance] = {WHOLE: result}
    parts |= {(None, one.name): one for one in result.classes}
    parts |= {(level.column, level.level): level for level in result.groups}
    return parts


def _grades_of(*results: ModelResult) -> set[str]:
    """Within a grade of its own score, a model's rates are 0 or 1 and its AUC is low, so a fall there is no sign."""
    return {entry.column for result in results for entry in result.group_columns if entry.cut_from_score}


def _changes(
    result: ModelResult,
    gates: Sequence[Gate],
    earlier: Callable[[Place, Performance, str], Estimate | None],
    grades: Collection[str],
) -> Iterator[LevelChange]:
    """In the measures that are watched for a regression, and in those that a gate reads."""
    for place, now in _parts(result).items():
        scope = scope_of(*place)
        watched = [key for key in WATCHED[result.task].get(scope, ()) if key in now.metrics]
        for key in dict.fromkeys([*watched, *(gate.metric for gate in gates if gate.scope == scope)]):
            before = earlier(place, now, key) or Estimate(None)
            after = now.reported_metrics.get(key) or Estimate(None)
            is_known = before.value is not None and after.value is not None
            yield LevelChange(
                model=result.name,
                dataset=result.dataset,
                column=place[0],
                level=place[1],
                metric=key,
                n=now.positives or 0 if scope == "change.class" else now.n,
                before=before.value,
                value=after.value,
                change=difference(after, before, span=float("inf")) if is_known else Estimate(None),
                is_watched=key in watched and place[0] not in grades,
                has_few_rows=now.positives is not None and min(now.positives, now.negatives) < FEW_IN_A_CLASS,
            )


def scope_of(column: str | None, level: str | None) -> str:
    """That of the gates which read a change in this place."""
    if level is None:
        return "change"
    return "change.group" if column else "change.class"


def _unpaired(change: LevelChange) -> LevelChange:
    return replace(change, change=undefined("the two have no cases in common, or differ in their truth or weights"))


def _paired(change: LevelChange, pair: Pair | None) -> LevelChange:
    if change.change.value is None:
        return change
    if pair is None:
        return _unpaired(change)
    if change.metric in PAIRED_MEASURES:
        return replace(change, change=pair.as_reported(change.metric))
    # Without a paired test, the two values can be subtracted only if they are of the same cases.
    return replace(change, change=Estimate(change.change.value)) if pair.shared_rows is None else _unpaired(change)


def regressions(changes: Sequence[LevelChange], usual: Intervals) -> Iterator[Regression]:
    """For each model, data set and column, the falls that are large, and too sure for chance among all comparisons."""
    watched = [change for change in changes if change.is_watched and change.change.high is not None]
    strict = replace(usual, confidence=FINDING_CONFIDENCE).shared_by(max(len(watched), 1))
    falls: dict[tuple[str, str | None, str | None], list[LevelChange]] = {}
    for change in watched:
        if _has_fallen(change, usual, strict):
            falls.setdefault((change.model, change.dataset, change.column), []).append(change)
    for (model, dataset, column), fallen in falls.items():
        fallen.sort(key=lambda change: change.change.value or 0)
        worst = fallen[0]
        measures: dict[str, str] = {}
        for change in fallen:
            if change.level is not None:
                measures.setdefault(change.level, change.metric)
        yield Regression(
            model=model,
            dataset=dataset,
            column=column,
            severity="warning",
            metric=worst.metric,
            levels=tuple(measures),
            measures=measures,
            before=worst.before or 0.0,
            after=worst.value or 0.0,
            reference=worst.reference,
            traded=_traded(worst, watched),
        )


def _traded(fall: LevelChange, changes: Sequence[LevelChange]) -> tuple[str, float, float] | None:
    """A threshold that moves trades sensitivity for specificity, and the fall alone would read as a worse model."""
    rate = OTHER_RATE.get(fall.metric)
    place = attrgetter("model", "dataset", "column", "level")
    for change in changes:
        if change.metric == rate and place(change) == place(fall) and (change.value or 0) > (change.before or 0):
            return change.metric, change.before or 0.0, change.value or 0.0
    return None


def _has_fallen(change: LevelChange, usual: Intervals, strict: Intervals) -> bool:
    estimate = change.change
    assert estimate.value is not None and estimate.high is not None
    fall = min(-estimate.value, (change.before or 0) - (change.value or 0))  # which differ if the cases do
    if fall < NOTABLE_FALL - NOISE or (change.has_few_rows and estimate.tested_by in LARGE_SAMPLE_TESTS):
        return False
    if estimate.p is not None:
        return estimate.p < 1 - strict.confidence and estimate.high < 0
    return estimate.value + (estimate.high - estimate.value) * strict.z / usual.z < 0
