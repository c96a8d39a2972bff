"""What other thresholds would give, and which ones a rule picked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, ExploredModel, Explorer, Paragraph, Table, paragraph
from reportlib.document.breakdowns import weakest_labels
from reportlib.document.cells import numeric, range_cell, threshold_cell
from reportlib.document.context import Context
from reportlib.document.layout import MOST_COLUMNS, batches
from reportlib.document.notes import calls_note
from reportlib.document.phrases import rule_label, run_noun, sentences, threshold_sign
from reportlib.document.picking import by_model, with_curves
from reportlib.document.plots.distributions import DISTRIBUTIONS, distribution_figures
from reportlib.document.plots.facets import figures, prevalence_of
from reportlib.document.plots.overview import is_in_overview
from reportlib.document.plots.roc import PRECISION_RECALL
from reportlib.document.tables import UNDIVIDED, Dimension, each_level, each_model, each_result, table
from reportlib.notation import number, with_interval
from reportlib.results.model import ModelResult, OperatingPoint
from reportlib.results.performance import LabelResult
from reportlib.results.records import By, Level, Record, Role, in_role, level_of, measured, record_of
from reportlib.stats.estimate import Estimate

LISTED_RATES = ("tpr", "tnr", "ppv", "npv", "selection_rate")
EXPLORED_RATES = ("tpr", "fnr", "fpr", "tnr", "ppv")


def thresholds(context: Context) -> Iterator[Block]:
    models = with_curves(context.binary)
    yield from (_cost_paragraph(context, model) for model in models if model.threshold_rule.costs)
    if context.wants("average_precision"):
        yield from figures(context, PRECISION_RECALL)
    if not is_in_overview(context, DISTRIBUTIONS):
        yield from distribution_figures(context)
    if any(model.operating_points for model in context.plan.models):  # the usual targets are left to the explorer
        yield from _operating_points_tables(context, models)
    # A model has the same thresholds on every data set.
    with_labels = [first for first, *_ in by_model(context.audit.models).values() if first.labels]
    varying = [model for model in with_labels if model.threshold_rule.varies_by_label]
    yield from (_label_thresholds_table(context, batch) for batch in batches(varying, MOST_COLUMNS))


def _cost_paragraph(context: Context, model: ModelResult) -> Paragraph:
    """What a model that was tuned for cost costs, beside flagging none and flagging all."""
    costs, prevalence = model.threshold_rule.costs or {}, prevalence_of(model)
    (cost,) = measured([model], ["cost"])
    per_unit = f"per {context.unit}, cross-validated" if model.cross_validated else f"per {context.unit}"
    flagging = context.words.flagging
    return paragraph(
        f"At its threshold, {context.label(model)} costs {with_interval(cost.estimate)} {per_unit}. "
        f"{flagging.capitalize()} none would cost {number(costs['fn'] * prevalence)}, and {flagging} all "
        f"{number(costs['fp'] * (1 - prevalence))}.",
        records=[cost],
    )


def _operating_points_tables(context: Context, models: Sequence[ModelResult]) -> Iterator[Table]:
    """Each model's rates at the thresholds in `operating_points`."""
    points = {(model.key, place): one for model in models for place, one in enumerate(_listed_points(context, model))}
    if not points:
        return
    has_rules = any(one.rule.tuned for one in points.values())
    records = [
        replace(record, at=place)
        for (key, place), one in points.items()
        for record in in_role(context.results[key], Role.REPORTED, one.metrics, LISTED_RATES)
    ]

    def heading(record: Record) -> list[Cell]:
        one = points[record.key, int(record.at or 0)]
        threshold = Cell("none") if one.printed is None else threshold_cell(context.result(record), one.printed)
        return [Cell(rule_label(one.rule) if one.rule.tuned else "As given"), threshold] if has_rules else [threshold]

    notes = ["A threshold for a target was picked on these data, so its rates tend to flatter it."] if has_rules else []
    if any(one.threshold is None for one in points.values()):
        notes.append(f"Where no score meets the target, nobody is {context.words.flagged}.")
    rows = Dimension(lambda record: record.at, heading, ["Target", "Threshold"] if has_rules else ["Threshold"])
    sections = each_result(context)
    yield table(context, "operating points", "Operating points", records, rows=rows, sections=sections, notes=notes)


def _listed_points(context: Context, model: ModelResult) -> list[OperatingPoint]:
    """A rule is listed only where thresholds are tuned: on another data set that would be retuning."""
    fitted_on = (result.threshold_rule.fitted_on for result in context.audit.models)
    home = next(filter(None, fitted_on), with_curves(context.binary)[0].dataset)
    return [one for one in model.operating_points if model.dataset == home or not one.rule.tuned]


def _label_thresholds_table(context: Context, models: Sequence[ModelResult]) -> Table:
    names, on_weakest = weakest_labels(models)
    labels = {(model.key, label.name): label for model in models for label in model.labels}
    records = [
        Record("threshold", Estimate(None), Role.REPORTED, *key, Level(By.LABEL, name))
        for key, name in labels
        if name in names
    ]
    has_runs = any(model.runs for model in models)
    by_run = f"Each {run_noun(models)} has its own, and a range spans them." if has_runs else ""
    built = table(
        context,
        "thresholds",
        "The scores at which each label is given",
        records,
        rows=each_level("Label"),
        columns=each_model(context),
        sections=UNDIVIDED,
        cell=lambda record: _label_threshold(context.result(record), labels[record.key, level_of(record).name]),
    )
    return replace(built, note=sentences(calls_note(context, models), by_run, on_weakest))


def _label_threshold(model: ModelResult, label: LabelResult) -> Cell:
    if label.threshold_range:
        ends = range_cell(label.threshold_range, ())
        lowest = record_of(model, "threshold", Estimate(label.threshold_range[0]))
        return replace(ends, text=f"{threshold_sign(model)} {ends.text}", record=lowest)
    if label.printed_threshold is None:
        return numeric("never given")
    return threshold_cell(model, label.printed_threshold, align="right")


def _explored_name(context: Context, model: ModelResult) -> str:
    dataset = context.dataset_name(model.dataset)
    return f"{model.name} on {context.marked_if_apparent(dataset)}" if dataset else model.name


def explorer(context: Context) -> Iterator[Explorer]:
    """One for the models whose calls follow from a threshold, if there are any. Of many, those that are drawn."""
    drawn = context.drawn([model for model in context.binary if model.explorer])
    models = [
        ExploredModel(
            name=_explored_name(context, model),
            style=context.style(model),
            classes=(model.positive or "", model.negative or ""),
            stops=model.explorer,
            sign=threshold_sign(model),
            levels=model.score_levels,
        )
        for model in drawn.models
        if model.explorer
    ]
    if models:
        gates = [gate for cell in context.plan.cells for gate in cell.model.rules if gate.metric in EXPLORED_RATES]
        limits = tuple(sorted({float(gate.limit) for gate in gates}))
        titles = {key: context.words.title(key) for key in ("tpr", "tnr", "ppv")}
        yield Explorer(tuple(models), titles, limits, context.config.digits)
