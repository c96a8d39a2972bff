"""Every measure of the calls and of the ranking, and the predictive values at other prevalences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Table
from reportlib.document.breakdowns import weakest_labels
from reportlib.document.context import Context
from reportlib.document.notes import calls_note, counting_note
from reportlib.document.picking import by_task
from reportlib.document.tables import crossed, each_level, each_model, each_place, measure_tables, table
from reportlib.notation import stated_percent
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, Role, level_of, measured, restated
from reportlib.stats.estimate import Estimate

PREDICTIVE_VALUES = ("ppv", "npv")


def measures(context: Context) -> Iterator[Block]:
    for models in by_task(context.labelled):
        keys = _listed(context, models)
        notes = [calls_note(context, models), counting_note(context, models, keys)]
        if any(label.metrics[key].value is None for one in models for label in one.labels for key in ("tpr", "tnr")):
            notes.append("A mean leaves out the labels for which its measure is undefined.")
        records = []
        for record in measured(models, keys, with_apparent=True):
            records += [record, *_to_beat(context, record)]
        yield from measure_tables(context, "measures", "Measures", records, notes)
    restating = [model for model in context.labelled if restated(model, PREDICTIVE_VALUES)]
    if restating:
        yield _prevalence_table(context, restating)


def _listed(context: Context, models: Sequence[ModelResult]) -> list[str]:
    """The main table is not repeated, but for the measures that get a value to beat."""
    keys = context.measures_in(("matrix", "ranking"), models)
    further = context.beyond_main_table(keys, models)
    return [key for key in keys if key in further or key in ("accuracy", "hamming_loss")]


def _to_beat(context: Context, record: Record) -> Iterator[Record]:
    """What a model that knows nothing would get in this measure."""
    model = context.result(record)
    if record.role is Role.CROSS_VALIDATED:
        return
    if record.measure == "hamming_loss":
        yield replace(record, measure="constant_loss", estimate=Estimate(model.constant_loss))
    elif record.measure == "accuracy" and not model.labels and (model.classes or context.wants("majority_accuracy")):
        yield replace(record, measure="majority_accuracy", estimate=Estimate(model.majority_accuracy))


def _prevalence_table(context: Context, models: Sequence[ModelResult]) -> Table:
    notes = [f"They assume that {context.words.noun('tpr')} and specificity stay as they are here."]
    if any(model.cross_validated for model in models):
        notes.append("At a tuned threshold, they follow from the cross-validated rates.")
    records = [record for model in models for record in restated(model, PREDICTIVE_VALUES)]
    subjects = each_model(context)
    if models[0].labels:
        names, on_weakest = weakest_labels(models)
        records = [record for record in records if level_of(record).name in names]
        subjects = crossed(subjects, each_level("Label"))
        notes.append(on_weakest)
    rows = crossed(subjects, each_place("Prevalence", stated_percent))
    return table(context, "prevalence", "Predictive values at other prevalences", records, rows=rows, notes=notes)
