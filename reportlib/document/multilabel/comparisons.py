"""Is one model really better, over all labels?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlib.document.blocks import Block, Cell, Row, Table, bold, paragraph
from reportlib.document.cells import count_cell, estimate_cell, group_row, header, value_and_interval
from reportlib.document.context import Context, by_dataset
from reportlib.document.multilabel.parts import TITLES, tuning_note
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import runs_note, sentences
from reportlib.document.sections.comparisons import (
    UNCLEAR_MAY_BE_REAL,
    adjustment_note,
    missing_notes,
    verdicts_text,
    why_no_tests,
)
from reportlib.document.verdicts import compared_measures, has_unclear, is_clear
from reportlib.notation import p_value
from reportlib.results.audit import Comparison

MOST_UNFOLDED = 3  # pairs, at a row for each measure


def comparisons(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    pairs, reference = context.audit.comparisons, context.audit.reference
    if not pairs:
        yield from why_no_tests(context)
        return
    if reference:
        yield paragraph(f"Each {model_noun()} is compared with {reference}.")
    for dataset, on_dataset in groupby(pairs, lambda pair: pair.dataset):
        text = verdicts_text(context, by_dataset(context.labelled)[dataset or ""], list(on_dataset))
        yield paragraph(bold(f"{dataset}."), f" {text}") if context.is_grid else paragraph(text)
    yield _table(context, pairs)


def _rows(context: Context, pair: Comparison) -> Iterator[Row]:
    for index, key in enumerate(compared_measures(context, [pair])):
        estimate = pair.metrics[key]
        difference = estimate_cell(estimate, signed=True)
        yield [
            Cell(f"{pair.a} − {pair.b}") if index == 0 else Cell(),
            Cell(TITLES[key]),
            count_cell(pair.n),
            *value_and_interval(difference),
            Cell(p_value(estimate.p_adjusted), align="right", tone="strong" if is_clear(context, pair, key) else ""),
        ]


def _table(context: Context, pairs: Sequence[Comparison]) -> Table:
    head = header(["Pair", "Measure"], ["n", "Difference", f"{context.level} interval", "p"])
    rows = []
    for dataset, on_dataset in groupby(pairs, lambda pair: pair.dataset):
        if dataset and context.is_grid:
            rows.append(group_row(dataset, len(head)))
        rows += [row for pair in on_dataset for row in _rows(context, pair)]
    caption = (
        f"{'Paired' if pairs[0].paired else 'Unpaired'} differences between {model_noun().plural}, over all labels."
    )
    note = sentences(*_notes(context, pairs))
    return Table("comparisons", caption, [head], rows, note=note, folded=len(pairs) > MOST_UNFOLDED)


def _notes(context: Context, pairs: Sequence[Comparison]) -> Iterator[str]:
    if has_unclear(context, pairs):
        yield UNCLEAR_MAY_BE_REAL
    yield adjustment_note(context, pairs)
    yield tuning_note(context, context.labelled)
    yield runs_note(context.labelled)
    yield from missing_notes(context, pairs, TITLES)
