"""Grades: columns that are cut from the score, and whose levels so differ in their error rates by construction."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from reportlib.audit.calls import TalliedPerformance
from reportlib.conditions import Condition, Missing
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult

ScoreRange = tuple[float, float]

# Two levels with no scores in common may be two groups that the model sets wholly apart, which is the worst of gaps.
FEWEST_UNORDERED_GRADES = 3


def columns_cut_from_score(
    levels: Sequence[tuple[GroupResult, TalliedPerformance]], ordered: Collection[str]
) -> tuple[str, ...]:
    """Those of a grouping's columns whose values hold ranges of the scores that do not overlap."""
    spans: dict[str, dict[Condition, list[ScoreRange]]] = {}
    for level, measured in levels:
        of_runs = [run.score_range for run in measured.of_scores if run.score_range]
        for condition in level.subset.conditions if level.subset and of_runs else ():
            if not isinstance(condition, Missing):
                of_value = spans.setdefault(condition.column, {}).setdefault(condition, [])
                if not level.absorbed:  # the rows that it took in may be of any grade
                    of_value += of_runs
    grades = []
    for column, by_value in spans.items():
        fewest = 2 if column in ordered else FEWEST_UNORDERED_GRADES
        ranges = [_envelope(of_value) for of_value in by_value.values() if of_value]
        if len(by_value) >= fewest and len(ranges) > 1 and _follow_each_other(ranges):
            grades.append(column)
    return tuple(grades)


def with_grades_shared(results: Sequence[ModelResult]) -> list[ModelResult]:
    """A champion's grades sort the rows by risk, so any sound challenger's error rates differ between them too."""
    grades: dict[str, dict[str, None]] = {}
    for model in results:
        for entry in model.group_columns:
            grades.setdefault(entry.column, {}).update(dict.fromkeys(entry.cut_from_score))
    shared = []
    for model in results:
        entries = []
        for entry in model.group_columns:
            of_rivals = tuple(name for name in grades[entry.column] if name not in entry.cut_from_score)
            entries.append(replace(entry, cut_from_rival=of_rivals))
        shared.append(replace(model, group_columns=tuple(entries)))
    return shared


def comparable_levels(levels: Iterable[GroupResult], grades: Collection[str]) -> list[list[GroupResult]]:
    """The sets of levels that have the same grade. With no grade among the columns, that is all of them."""
    by_grade: dict[tuple[Condition, ...], list[GroupResult]] = {}
    for level in levels:
        conditions = level.subset.conditions if level.subset else ()
        by_grade.setdefault(tuple(part for part in conditions if part.column in grades), []).append(level)
    return [alike for alike in by_grade.values() if len(alike) > 1]


def _envelope(spans: Sequence[ScoreRange]) -> ScoreRange:
    return min(low for low, _ in spans), max(high for _, high in spans)


def _follow_each_other(spans: Iterable[ScoreRange]) -> bool:
    """Neighbours may share an edge, as rounding makes them, unless that edge is the only score that one has."""
    for (lowest, end), (start, highest) in pairwise(sorted(spans)):
        if end > start or (end == start and end in (lowest, highest)):
            return False
    return True
