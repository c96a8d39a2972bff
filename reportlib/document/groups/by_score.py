"""Beside a gap in error rates: whether a score means the same in each."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.layout import FEW
from reportlib.document.phrases import class_words, sentences
from reportlib.figures.charts import Axis, Facet, Line, Lines, OfClass, Panels
from reportlib.notation import joined, percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import GroupResult
from reportlib.results.records import Breakdown, Record, Role


def by_score_figures(context: Context, of_column: Sequence[Breakdown]) -> Iterator[Figure]:
    """A panel for each result, and a line for each of the largest levels."""
    column = of_column[0].column
    drawn = context.drawn([one.result for one in of_column])
    sizes = {name: level.n for model in drawn.models for name, level in model.levels(column).items() if level.by_score}
    names = sorted(sizes, key=lambda name: -sizes[name])[:FEW]
    of_each = [(model, _binned_levels(model, column, names)) for model in drawn.models]
    of_each = [(model, levels) for model, levels in of_each if len(levels) > 1]
    if not of_each:
        return
    facets = [Facet(context.label(model), _chart(model, levels, names)) for model, levels in of_each]
    first, first_levels = of_each[0]
    positive, _ = class_words(first)
    caption = sentences(
        f"The share of {context.units} that is {positive}, by score and {column}, with {context.interval}s.",
        "Each marker is a range of scores, at its mean.",
        "Where the lines coincide, a score means the same in each group.",
        "Only the largest groups are drawn." if len(names) < len(first.levels(column)) else "",
    )
    ends = [
        f"{percent(level.by_score[0].observed.value or 0)} to {percent(level.by_score[-1].observed.value or 0)} "
        f"for {level.level}"
        for level in first_levels
    ]
    alt = f"The outcome by score and {column}. From the lowest scores to the highest, it goes from {joined(ends)}."
    records = [
        Record("prevalence", one.observed, Role.REPORTED, *model.key, at=one.predicted, n=one.n)
        for model, levels in of_each
        for level in levels
        for one in level.by_score
    ]
    chart = facets[0].chart if len(context.audit.models) == 1 else Panels(facets, shares_axes=False)
    yield drawn.noted(Figure(f"outcome by score {column}", caption, alt, chart, records=tuple(records)))


def _binned_levels(model: ModelResult, column: str, names: Sequence[str]) -> list[GroupResult]:
    levels = model.levels(column)
    return [levels[name] for name in names if name in levels and levels[name].by_score]


def _chart(model: ModelResult, levels: Sequence[GroupResult], names: Sequence[str]) -> Lines:
    lines = []
    for level in levels:
        scores, observed = [one.predicted for one in level.by_score], [one.observed for one in level.by_score]
        bounds = [share.low or 0 for share in observed], [share.high or 0 for share in observed]
        shares = [share.value or 0 for share in observed]
        lines.append(Line(level.level, OfClass(names.index(level.level)), scores, shares, bounds=bounds))
    every_score = [one.predicted for level in levels for one in level.by_score]
    positive, _ = class_words(model)
    names_of_scores = model.score_levels
    label = f"Score, from 1 ({names_of_scores[0]})" if names_of_scores else "Score"
    return Lines(Axis(label, min(every_score), max(every_score)), Axis(f"Share {positive}"), lines)
