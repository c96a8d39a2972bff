"""The decision curve at a few round thresholds, on these rows and at other prevalences."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, estimate_cell, group_row, header, model_cell
from reportlib.document.context import Context, by_dataset
from reportlib.document.phrases import runs_note, sentences
from reportlib.notation import is_faithful, percent, printing_with, stated_percent, usual_decimals
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate
from reportlib.stats.net_benefit import NetBenefit, benefit_of_all, round_thresholds

MOST_THRESHOLDS = 6  # columns with intervals that fit a page
ROUND_STEPS = (1, 2, 5, 10, 20)  # times a power of ten; the last always leaves few enough
# With no `risks`: by the highest prevalence that they suit, thresholds on both sides of it.
USUAL_THRESHOLDS = {0.05: (0.01, 0.02, 0.05, 0.1, 0.2), 0.4: (0.05, 0.1, 0.2, 0.3, 0.5), 1: (0.1, 0.3, 0.5, 0.7, 0.9)}
ACROSS = "Threshold"
NOISE_DIGITS = 12  # past these, numbers that should be equal differ by rounding

_Strategy = tuple[Cell, Sequence[Estimate | None]]  # its name, and its net benefit at each threshold


class _Curve(NamedTuple):
    """One model's decision curve at one prevalence."""

    model: ModelResult
    prevalence: float
    points: Sequence[NetBenefit]


def net_benefit_tables(context: Context) -> Iterator[Table]:
    """One for the rows as they are, which is unfolded if the config names its risks, and one for all restatements."""
    models = [model for model in context.with_curves if model.net_benefit]
    if not models:
        return
    on_these_rows, restated = {}, {}
    for dataset, alike in by_dataset(models).items():
        place = dataset if context.is_grid else ""
        on_these_rows[place] = [_Curve(one, one.metrics["prevalence"].value or 0, one.net_benefit) for one in alike]
        for index, prevalence in enumerate(context.config.prevalence):
            title = f"{place}, prevalence" if place else "Prevalence"
            curves = [_Curve(one, prevalence, one.at_prevalence[index].net_benefit) for one in alike]
            restated[f"{title} {stated_percent(prevalence)}"] = curves

    head, rows, note = _parts(context, on_these_rows)
    caption = f"Net benefit at selected threshold probabilities, with {context.level} intervals."
    yield Table("net benefit", caption, [head], rows, note=note, folded=not context.config.risks, across=ACROSS)
    if restated:
        head, rows, note = _parts(context, restated)
        caption = f"Net benefit at other prevalences, with {context.level} intervals."
        assumption = "The probabilities are not adjusted, so each threshold keeps its sensitivity and specificity."
        note = sentences(assumption, note)
        yield Table("restated net benefit", caption, [head], rows, note=note, folded=True, across=ACROSS)


def _parts(context: Context, by_title: dict[str, list[_Curve]]) -> tuple[Row, list[Row], str]:
    """A table's header, rows and note. Curves with a title stand under it."""
    curves = [curve for alike in by_title.values() for curve in alike]
    thresholds = _thresholds(context.config.risks, min(curve.prevalence for curve in curves))
    head = header(["Strategy"], map(stated_percent, thresholds))
    strategies = {title: list(_strategies(context, alike, thresholds)) for title, alike in by_title.items()}
    columns = zip(*(benefits for alike in strategies.values() for _, benefits in alike), strict=True)
    with printing_with(context.fine_digits):
        decimals = list(map(_decimals, columns))
    rows = []
    for title, alike in strategies.items():
        if title:
            rows.append(group_row(title, len(head)))
        rows += [[name, *map(_cell, benefits, decimals)] for name, benefits in alike]
    is_thinned = any(NOT_APPLICABLE in row for row in rows)
    note = sentences(
        "Each percentage is a threshold probability: the lowest at which one would act.",
        "A dash marks a threshold that strict disclosure withholds." if is_thinned else "",
        runs_note([curve.model for curve in curves]),
    )
    return head, rows, note


def _thresholds(risks: tuple[float, float] | None, prevalence: float) -> Sequence[float]:
    """The range's ends, and between them the multiples of the smallest round step that leaves few enough."""
    if risks is None:
        return next(usual for highest, usual in USUAL_THRESHOLDS.items() if prevalence <= highest)
    start, end = risks
    scale = 10.0 ** math.floor(math.log10((end - start) / MOST_THRESHOLDS))
    candidates = (round_thresholds(start, end, scale * step) for step in ROUND_STEPS)
    return next(thresholds for thresholds in candidates if len(thresholds) <= MOST_THRESHOLDS)


def _strategies(context: Context, curves: Sequence[_Curve], thresholds: Sequence[float]) -> Iterator[_Strategy]:
    """The models, with acting on all after those that share a prevalence, and lastly acting on none."""
    by_prevalence: dict[float, list[_Curve]] = {}
    for curve in curves:
        by_prevalence.setdefault(round(curve.prevalence, NOISE_DIGITS), []).append(curve)
    for alike in by_prevalence.values():
        for model, _, points in alike:
            estimates = {point.threshold: point.estimate for point in points}
            yield model_cell(context, model), list(map(estimates.get, thresholds))
        prevalence = alike[0].prevalence
        whose = (f"at a prevalence of {percent(prevalence)}",) if len(by_prevalence) > 1 else ()
        of_all = [Estimate(round(benefit_of_all(prevalence, threshold), NOISE_DIGITS)) for threshold in thresholds]
        yield Cell(context.words.act_on_all, whose), of_all
    yield Cell(context.words.act_on_none), [Estimate(0.0)] * len(thresholds)


def _decimals(column: Sequence[Estimate | None]) -> int:
    """The fewest that suit a whole column. Net benefit is often so near 0 that the usual ones would hide its sign."""
    decimals = usual_decimals()
    while decimals < NOISE_DIGITS and not all(is_faithful(benefit, decimals, ()) for benefit in column if benefit):
        decimals += 1
    return decimals


def _cell(benefit: Estimate | None, decimals: int) -> Cell:
    with printing_with(decimals):
        return estimate_cell(benefit)
