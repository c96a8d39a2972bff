"""Results by cross-validation fold, and their spread."""

from collections.abc import Iterator
from dataclasses import replace

from reportlib.document.blocks import Block, paragraph
from reportlib.document.breakdowns import levels_table, records_in, spread_table, with_sizes
from reportlib.document.context import Context, by_task, present
from reportlib.document.layout import FEW
from reportlib.document.phrases import folds_phrase, sentences
from reportlib.document.wording.pooling import or_suppressed, why_absorbed
from reportlib.errors import counted
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, breakdowns


def folds(context: Context) -> Iterator[Block]:
    yield from _left_out(context)
    for models in by_task(model for model in context.audit.models if model.folds):
        each_fold, keys = breakdowns(models, By.FOLD), present(PROFILES[models[0].task].by_level, models)
        caption = f"Pooled results, with {context.interval}s, beside the spread over {folds_phrase(models)}."
        spread = spread_table(context, "fold spread", caption, each_fold, keys[:FEW])
        caveat = (
            "Folds share training data, so their spread is no standard error. A fold where a measure is undefined is "
            "left out."
        )
        yield replace(spread, note=sentences(caveat, spread.note))
        if len(models) <= FEW:  # those of many are left to report.json
            records = records_in(each_fold, with_sizes(each_fold, keys))
            yield levels_table(context, "folds", "Results by fold", records)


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
