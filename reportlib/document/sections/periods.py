"""Results over time: do they hold, and do the scores stay as they were?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import nan

import numpy as np

from reportlib.document.blocks import Block, Figure, Paragraph, Table, paragraph
from reportlib.document.breakdowns import levels_table, records_in, with_sizes
from reportlib.document.context import Context
from reportlib.document.layout import MOST_COLUMNS, MOST_NAMED
from reportlib.document.phrases import (
    capitalised,
    or_suppressed,
    runs_note,
    sentences,
    some,
    why_absorbed,
)
from reportlib.document.picking import by_dataset, by_model, tracked_measures, without_full_coverage
from reportlib.document.plots.facets import axis_around, has_room_for_bands
from reportlib.errors import counted
from reportlib.figures.charts import Axis, Line, Style, Timeline, Track, Volume
from reportlib.metrics import METRICS
from reportlib.notation import POOLED_LEVEL, joined, joined_few, number
from reportlib.periods import period_name
from reportlib.results.findings import DropOverTime
from reportlib.results.model import ModelResult
from reportlib.results.records import Breakdown, By, breakdowns

LEAST_PSI_SHOWN = 0.25  # so that noise around 0 does not fill the track


def periods(context: Context) -> Iterator[Block]:
    dated = [model for model in context.audit.models if model.period_pooling]
    models = [model for model in dated if model.periods]
    if dated:
        yield _introduction(context, dated)
    if models:
        drawn = context.drawn(models)
        yield from map(drawn.noted, _timeline_figures(context, drawn.models))
    if models and (len(models) <= MOST_COLUMNS or context.gated_in("period")):  # of many, the figures say it better
        yield _table(context, breakdowns(chain(*by_model(models).values()), By.PERIOD))


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    time = context.config.time
    assert time
    split = f"The {context.units} are split into {time.unit}s by “{context.named(time.column)}”."
    falls = _falls(context)
    parts = [split, falls]
    shown = [model for model in models if model.periods]
    if any(record.estimate.method for record in records_in(breakdowns(shown, By.PERIOD), ["psi"])):
        reference = context.audit.datasets[0] if context.audit.datasets else shown[0].periods[0].level
        outputs = "scores" if any(model.direction for model in shown) else "estimated classes"
        parts.append(f"PSI shows how far a period’s {outputs} have moved from those of {reference}.")
    elif shown and all(len(model.periods) == 1 for model in shown):
        parts.append(f"Only {shown[0].periods[0].level} has results, so no change over time can be seen.")
    for dataset, alike in by_dataset(models).items():
        parts += _left_out(context, alike[0], f"In {dataset}, " if context.dataset_name(dataset) else "")
    return paragraph(sentences(*parts), judged=[DropOverTime] if falls else [])


def _falls(context: Context) -> str:
    """When performance began to fall, if it clearly did. That it did not is never said, as a table may show a fall."""
    falls = []
    for finding in context.claims(DropOverTime):
        when = f"in {finding.start}" if finding.shape == "dip" else f"from about {finding.start}"
        falls.append(f"for {context.subject(finding).key} {when}")
    return f"Performance is clearly lower {joined_few(falls, MOST_NAMED)}." if falls else ""


def _left_out(context: Context, model: ModelResult, opening: str) -> Iterator[str]:
    clauses = []
    pooling = model.period_pooling
    if pooling and pooling.pooled_levels:
        small = counted(pooling.pooled_levels, "period has", "periods have")
        least = context.least_size + or_suppressed(pooling)
        clauses.append(f"{small} fewer than {least} and no results")
    awaiting = sum(not period.labelled for period in model.periods)
    if 0 < awaiting < len(model.periods):
        periods_have = counted(awaiting, "period has", "periods have")
        clauses.append(f"{periods_have} too few {context.units} with a truth to measure performance")
    if model.undated:
        verb = "is" if model.undated == 1 else "are"
        clauses.append(f"{context.count(model.undated)} with no date {verb} in no period")
    if clauses:
        yield f"{opening}{joined(clauses)}."
    if model.other_periods:
        yield f"The {context.units} that no period shows stand together as {POOLED_LEVEL}."
    if any(period.absorbed for period in model.periods):
        yield why_absorbed()


def _measures(context: Context, models: Sequence[ModelResult]) -> list[str]:
    """Those that are tracked, with the selection rate where a period has no truth to give them."""
    has_vintages = context.config.is_on_scorecards and all("gini" in one.metrics for one in models if one.labelled)
    tracked = ["gini", "observed_expected"] if has_vintages else tracked_measures(models)
    lacks_truth = not all(period.labelled for model in models for period in model.periods)
    keys = [*tracked, *(["selection_rate", "corrected_prevalence"] if lacks_truth else []), "coverage", "psi"]
    keys = without_full_coverage(keys, models)
    return [key for key in keys if any(key in period.metrics for model in models for period in model.periods)]


def _table(context: Context, each_period: Sequence[Breakdown]) -> Table:
    models = [one.result for one in each_period]
    keys = dict.fromkeys([*_measures(context, models), *(key for key in context.gated_in("period") if key in METRICS)])
    records = records_in(each_period, with_sizes(each_period, list(keys)))
    records = [one for one in records if one.measure != "psi" or one.estimate.method]  # the reference has no PSI
    awaits_truth = any(period.n < period.scored for one in each_period for period in one.result.periods)
    notes = [f"The measures that need no truth also count the {context.units} that have none." if awaits_truth else ""]
    return levels_table(context, "periods", "Results by period", records, notes=notes)


def _timeline_figures(context: Context, models: Sequence[ModelResult]) -> Iterator[Figure]:
    """Data sets share a figure where they share no period, as a development sample and a later one do.

    Of several figures, the main part has the one that reaches furthest.
    """
    figures: list[list[ModelResult]] = []
    for alike in by_dataset(models).values():
        apart = (drawn for drawn in figures if _numbers(drawn).isdisjoint(_numbers(alike)))
        figure = next(apart, None)
        if figure is None:
            figures.append(list(alike))
        else:
            figure += alike
    latest = max(figures, key=lambda drawn: (max(_numbers(drawn)), drawn[-1] is models[-1]))
    for drawn in figures:
        yield replace(_figure(context, drawn, models), folded=drawn is not latest)


def _numbers(models: Sequence[ModelResult]) -> set[int]:
    return {period.number for model in models for period in model.periods}


def _figure(context: Context, models: Sequence[ModelResult], in_all_figures: Sequence[ModelResult]) -> Figure:
    time = context.config.time
    assert time
    span = range(min(_numbers(models)), max(_numbers(models)) + 1)
    each_period = breakdowns(models, By.PERIOD)
    keys = _measures(context, models)
    tracks: list[Track | Volume] = [_track(context, models, key, span, in_all_figures) for key in keys]
    # These two describe the rows, and so are drawn for one model.
    first_model = next(iter(by_model(models).values()))
    prevalences = records_in(breakdowns(first_model, By.PERIOD), ["prevalence"])
    if prevalences:
        lines = [_line(model, "prevalence", span, "", "ink", with_band=True) for model in first_model]
        tracks.append(Track(_axis(context.words.title("prevalence"), "prevalence", in_all_figures), lines))
    volume = {period.number: period.scored for model in first_model for period in model.periods}
    most = max(period.scored for model in in_all_figures for period in model.periods)
    tracks.append(Volume(capitalised(context.units), [volume.get(number, 0) for number in span], most))
    stretches = {
        name: (min(_numbers(alike)) - span.start, max(_numbers(alike)) - span.start)
        for name, alike in by_dataset(models).items()
        if context.dataset_name(name)
    }
    names = [period_name(number, time.unit) for number in span]
    chart = Timeline(names, tracks, context.named(time.column), stretches)
    caption = sentences(*_caption(context, models, time.unit, volume), runs_note(models))
    courses = some(_course(context, model, keys[0]) for model in models)
    alt = f"{context.words.title(keys[0], models[0].task)} by {time.unit}: {courses}."
    return Figure("periods", caption, alt, chart, records=(*records_in(each_period, keys), *prevalences))


def _caption(context: Context, models: Sequence[ModelResult], unit: str, volume: Mapping[int, int]) -> Iterator[str]:
    """`volume` has the first model's rows in each period."""
    named = {name: alike[0] for name, alike in by_dataset(models).items() if context.dataset_name(name)}
    stretches = [f"{name} ({_stretch(model)})" for name, model in named.items()]
    yield f"Results by {unit} on {joined(stretches)}." if stretches else f"Results by {unit}."
    if has_room_for_bands(models):
        yield f"Bands are {context.interval}s."
    if len(volume) <= max(_numbers(models)) - min(_numbers(models)):
        yield "A period with no results is left empty."
    if any(period.scored != volume.get(period.number) for model in models for period in model.periods):
        yield f"The prevalence and the number of {context.units} are those of {models[0].name}."


def _stretch(model: ModelResult) -> str:
    first, last = model.periods[0].level, model.periods[-1].level
    return first if first == last else f"{first} to {last}"


def _course(context: Context, model: ModelResult, key: str) -> str:
    known = [period for period in model.periods if key in period.metrics]
    ends = [f"{number(period.reported_metrics[key].value)} in {period.level}" for period in known[:1] + known[1:][-1:]]
    return f"{context.label(model)} {joined(ends) or 'has none'}"


def _track(
    context: Context, models: Sequence[ModelResult], key: str, span: range, in_all_figures: Sequence[ModelResult]
) -> Track:
    are_several, with_band = len(by_model(models)) > 1, has_room_for_bands(models)
    lines = [_line(one, key, span, one.name if are_several else "", context.style(one), with_band) for one in models]
    if key == "observed_expected":
        lines.append(Line("Perfect calibration", "dotted", [0, len(span) - 1], [1, 1]))
    return Track(_axis(context.words.title(key, models[0].task), key, in_all_figures), lines)


def _line(model: ModelResult, key: str, span: range, label: str, style: Style, with_band: bool) -> Line:
    """NaN, which leaves a gap, where a period has no value."""
    points = np.full((len(span), 3), nan)
    for period in model.periods:
        estimate = period.reported_metrics.get(key)
        if estimate and estimate.value is not None:
            points[period.number - span.start] = estimate.value, estimate.low, estimate.high
    values, lows, highs = points.T
    return Line(label, style, np.arange(len(span), dtype=float), values, band=(lows, highs) if with_band else None)


def _axis(title: str, key: str, models: Sequence[ModelResult]) -> Axis:
    """One that holds the values of all these results, so that their figures share a scale."""
    has_bands = key == "prevalence" or has_room_for_bands(models)
    drawn: list[float | None] = [METRICS[key].best] if key == "observed_expected" else []
    drawn += [0.0, LEAST_PSI_SHOWN] if key == "psi" else []
    for estimate in filter(None, (period.reported_metrics.get(key) for model in models for period in model.periods)):
        drawn += [estimate.value, estimate.low, estimate.high] if has_bands else [estimate.value]
    return axis_around(title, key, drawn)
