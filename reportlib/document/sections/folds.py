"""Results by cross-validation fold, and their spread."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from reportlib.document.blocks import Block, Cell, Table, paragraph
from reportlib.document.breakdowns import levels_table, records_in, values_over, with_sizes
from reportlib.document.cells import NOT_APPLICABLE, number_cell, range_cell
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_ROWS
from reportlib.document.notes import CROSS_VALIDATED_NOTE
from reportlib.document.phrases import folds_phrase, or_suppressed, sentences, why_absorbed
from reportlib.document.picking import by_task, present, without_full_coverage
from reportlib.document.tables import table
from reportlib.errors import counted
from reportlib.notation import number
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Breakdown, By, Record, breakdowns, record_of
from reportlib.stats.estimate import Estimate


def folds(context: Context) -> Iterator[Block]:
    yield from _left_out(context)
    for models in by_task(model for model in context.audit.models if model.folds):
        each_fold = breakdowns(models, By.FOLD)
        keys = without_full_coverage(present(PROFILES[models[0].task].by_level, models), models)
        yield _spread_table(context, each_fold, keys[:FEW])
        if len(models) <= FEW and len(models[0].folds) <= MOST_ROWS:  # more are left to report.json
            records = records_in(each_fold, with_sizes(each_fold, keys))
            yield levels_table(context, "folds", "Results by fold", records)


def _spread_table(context: Context, each_fold: Sequence[Breakdown], keys: Sequence[str]) -> Table:
    """The pooled values are those of the main table."""
    models = [one.result for one in each_fold]
    values = {(one.result.key, key): values_over(one, key) for one in each_fold for key in keys}

    def cell(record: Record) -> Cell:
        in_folds, edges = values[record.key, record.measure], context.edges(record.measure)
        if len(in_folds) < 2:
            return NOT_APPLICABLE
        mean, sd, ends = fmean(in_folds), stdev(in_folds), range_cell(in_folds, edges)
        notes = [ends.text]
        if len(in_folds) < len(context.result(record).folds):
            notes.append(f"defined in {len(in_folds)} folds")
        text = f"{number(mean, edges)}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{number(sd)}"
        saved = (("SD", sd), ("lowest", min(in_folds)), ("highest", max(in_folds)), ("folds", len(in_folds)))
        return replace(number_cell("mean", mean), text=text, notes=tuple(notes), saved=saved)

    records = [record_of(model, key, Estimate(None)) for model in models for key in present(keys, [model])]
    in_all_runs = ", in all runs" if any(model.runs for model in models) else ""
    title = f"Mean ± standard deviation, and range, over {folds_phrase(models)}{in_all_runs}"
    notes = ["Folds share training data, so their spread is no standard error."]
    if any(model.cross_validated for model in models):
        notes += [CROSS_VALIDATED_NOTE, "That took random splits of its own, and not these folds."]
    built = table(context, "fold spread", title, records, cell=cell)
    return replace(built, note=sentences(*notes))  # the records' own notes would call these means over runs


def _left_out(context: Context) -> Iterator[Block]:
    """Leave-one-out folds would each show one person's outcome."""
    poolings = [model.fold_pooling for model in context.audit.models if model.fold_pooling]
    small_fold_counts = {pooling.pooled_levels for pooling in poolings} - {0}
    if small_fold_counts:
        how_many = counted(max(small_fold_counts), "fold has", "folds have")
        if len(small_fold_counts) > 1:
            how_many = f"Up to {how_many}"
        yield paragraph(
            f"{how_many} fewer than {context.least_size}{or_suppressed(*poolings)}. Such folds count in the pooled "
            "results, but are not shown one by one."
        )
    if any(fold.absorbed for model in context.audit.models for fold in model.folds):
        yield paragraph(why_absorbed())
