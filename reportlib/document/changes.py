"""What changed from the baseline or the reference model, and how the releases compare. The summary ends with these."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from reportlib.audit.changes import WHOLE, Place
from reportlib.document.blocks import Block, Cell, Figure, Table
from reportlib.document.cells import NOT_APPLICABLE, record_cell
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_NAMED
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.picking import by_dataset, by_task, having
from reportlib.document.plots.facets import axis_around
from reportlib.document.tables import Dimension, each_model, each_result, table
from reportlib.figures.charts import Line, Timeline, Track
from reportlib.metrics import METRICS, is_loss
from reportlib.notation import number
from reportlib.results.audit import Change, EarlierResult, LevelChange
from reportlib.results.findings import Regression
from reportlib.results.model import Key, ModelResult
from reportlib.results.records import By, Level, Record, Role, record_of
from reportlib.stats.arrays import Floats
from reportlib.stats.estimate import Estimate

COLUMN_TITLES = {Role.EARLIER: "Before", Role.REPORTED: "Now", Role.CHANGE: "Change"}


def changes(context: Context) -> Iterator[Block]:
    yield from _baseline_tables(context)
    yield from _levels_table(context)
    with_history = {Key(one.name, one.dataset) for one in context.audit.history}
    on_each_dataset = list(by_dataset(model for model in context.labelled if model.key in with_history).values())
    for models in on_each_dataset:
        drawn = context.drawn(by_task(models)[0])
        yield replace(drawn.noted(_history_figure(context, drawn.models)), folded=models is not on_each_dataset[-1])


def _baseline_tables(context: Context) -> Iterator[Table]:
    """In the gated measures, and then the main ones."""
    if not context.audit.changes:
        return
    changes = {(Key(one.model, one.dataset), one.metric): one for one in context.audit.changes}

    def name(model: ModelResult) -> Cell:
        notes = _what_else_moved(model, changes.get((model.key, "threshold")), changes[model.key, "n"])
        return Cell(model.name, tuple(notes), model=context.style(model))

    def cell(record: Record) -> Cell:
        if record.estimate.value is None:
            return NOT_APPLICABLE
        before = changes[record.key, record.measure].baseline
        return replace(record_cell(context, record), notes=(f"from {number(before)}",))

    for models in filter(None, [*by_task(context.labelled), context.unlabelled]):
        main = context.main_measures(models) if models[0].labelled else ["selection_rate"]
        records = [
            record_of(model, key, Estimate(changes[model.key, key].change), Role.CHANGE)
            for model, key in product(models, dict.fromkeys([*context.gated_in("change"), *main]))
            if (model.key, key) in changes and key in METRICS
        ]
        if not records:
            continue
        title = f"Change from {context.changed_from}. These differences are not tested"
        built = table(context, "changes", title, records, rows=each_model(context, name), cell=cell)
        dash = "A dash marks a value that one of the two reports lacks." if NOT_APPLICABLE in built.cells else ""
        yield replace(built, note=sentences(dash, built.note))


def _what_else_moved(model: ModelResult, threshold: Change | None, rows: Change) -> Iterator[str]:
    """Another threshold or other rows could explain a change."""
    if threshold and threshold.change:
        yield f"threshold {threshold.baseline:.4g} then, {threshold.value:.4g} now"
    if rows.baseline is None:
        yield "not in the baseline"
    elif rows.baseline != model.n:
        yield f"n = {rows.baseline:,} then, {model.n:,} now"


def _levels_table(context: Context) -> Iterator[Table]:
    """The classes and levels that fail a gate or have regressed and, against a reference, what the gates read."""
    listed = sorted(_worth_listing(context), key=_worst_first)
    if not listed:
        return
    records = [record for change in listed[:MOST_NAMED] for record in _records(context, change)]

    def heading(record: Record) -> list[Cell]:
        level = record.level
        where = f"{level.column or level.by.capitalize()}: {level.name}" if level else "All"
        return [Cell(where, (f"n = {record.n:,}",)), Cell(context.title(record))]

    rows = Dimension(lambda record: (record.level, record.measure), heading, [capitalised(context.units), "Measure"])
    titles = COLUMN_TITLES
    if reference := listed[0].reference:
        titles = {Role.EARLIER: reference, Role.REPORTED: f"This {context.words.model}", Role.CHANGE: "Difference"}
    columns = Dimension(lambda record: record.role, lambda record: [Cell(titles[record.role])])
    notes = ["A class, label or level is listed if it fails a rule or has clearly regressed."]
    if len(listed) > MOST_NAMED:
        notes.append(f"These are the worst {MOST_NAMED} of {len(listed):,} changes.")
    title, sections = f"What fell short of {context.changed_from}", each_result(context)
    if any(change.level is None for change in listed):
        title = f"Changes from {context.changed_from}"
    yield table(context, "level changes", title, records, rows=rows, columns=columns, sections=sections, notes=notes)


def _worth_listing(context: Context) -> Iterator[LevelChange]:
    wanted: set[tuple[str | None, ...]] = set()
    for verdict in (rule.verdict for rule in context.audit.rules if rule.verdict.gate.is_on_change):
        places: list[Place] = [(one.column, one.level) for one in verdict.failing if one.level is not None]
        if verdict.gate.scope == "change" and not context.audit.changes:
            places = [WHOLE]
        wanted |= {(verdict.model, verdict.dataset, *place, verdict.gate.metric) for place in places}
    for found in context.claims(Regression):
        wanted |= {(found.model, found.dataset, found.column, *fall) for fall in found.measures.items()}
    for change in context.audit.level_changes:
        is_wanted = (change.model, change.dataset, change.column, change.level, change.metric) in wanted
        if is_wanted and change.change.value is not None:
            yield change


def _worst_first(change: LevelChange) -> tuple[bool, float]:
    gain = change.change.value or 0
    return change.level is not None, -gain if is_loss(change.metric) else gain


def _records(context: Context, change: LevelChange) -> list[Record]:
    """A change from the baseline is not paired, so its interval would be far too wide to print."""
    by = By.GROUP if change.column else By.LABEL if context.is_multilabel else By.CLASS
    level = None if change.level is None else Level(by, change.level, change.column or "")
    estimates = {
        Role.EARLIER: Estimate(change.before),
        Role.REPORTED: Estimate(change.value),
        Role.CHANGE: change.change if change.reference else Estimate(change.change.value),
    }
    return [
        Record(change.metric, estimate, role, change.model, change.dataset, level, n=change.n)
        for role, estimate in estimates.items()
    ]


def _history_figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    """For results of one task on one data set."""
    earlier = [one for one in context.audit.history if Key(one.name, one.dataset) in {model.key for model in models}]
    releases = [*dict.fromkeys(one.release for one in earlier), context.audit.release or ""]
    wanted = dict.fromkeys([*context.main_measures(models)[:1], *context.gated_in("", "change")])
    keys = [key for key in wanted if any(key in one.metrics for one in earlier)][: FEW + 1] or [models[0].main_metric]
    stretches = _stretches(earlier, releases)
    spans = list(stretches.values()) or [(0, len(releases) - 1)]

    def track(key: str) -> Track:
        """One measure's panel, with a line for each model from the first release of each span to its last."""
        lines = []
        for model, (first, last) in product(models, spans):
            places = np.arange(first, last + 1)
            values, lows, highs = _course(model, key, earlier, releases)[:, places]
            label = model.name if len(models) > 1 else ""
            lines.append(Line(label, context.style(model), 1.0 * places, values, bounds=(lows, highs)))
        ends = [value for line in lines for values in (line.y, *(line.bounds or ())) for value in values]
        return Track(axis_around(context.words.title(key, models[0].task), key, ends), lines)

    tracks = list(map(track, keys))
    caption = f"Results over the releases{context.on_dataset(models[0])}, with their intervals as reported."
    if stretches:
        caption += " The line is broken where the cases changed."
    latest = some(f"{model.name} {number(model.reported_metrics[keys[0]].value)}" for model in having(models, keys[0]))
    alt = f"{tracks[0].y.label} from {releases[0]} to {releases[-1]}, where it is: {latest}."
    return Figure("history", caption, alt, Timeline(releases, tracks, "Release", stretches))


def _course(model: ModelResult, key: str, earlier: Sequence[EarlierResult], releases: Sequence[str]) -> Floats:
    """The values, the lower bounds and the upper ones. NaN leaves a gap where a release has none."""
    estimates = {one.release: one.metrics.get(key) for one in earlier if one.name == model.name}
    estimates[releases[-1]] = model.reported_metrics.get(key)
    known = [estimates.get(release) or Estimate(None) for release in releases]
    return np.array([(one.value, one.low, one.high) for one in known], float).T


def _stretches(earlier: Sequence[EarlierResult], releases: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The runs of releases that share their cases, unless all do."""
    lasts = sorted({releases.index(one.release) for one in earlier if one.cases_change})
    if not lasts:
        return {}
    spans = zip([0, *(last + 1 for last in lasts)], [*lasts, len(releases) - 1], strict=True)
    return {f"Case set {number}": span for number, span in enumerate(spans, 1)}
