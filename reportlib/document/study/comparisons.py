"""Is one model really better? Models are compared only within a data set."""

from collections.abc import Iterator
from dataclasses import replace

from reportlib.document.blocks import Block, bold, bullets, paragraph
from reportlib.document.context import Context, by_dataset
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised
from reportlib.document.sections.comparisons import (
    UNCLEAR_MAY_BE_REAL,
    differences_table,
    discordant_tables,
    verdicts_text,
    why_no_tests,
)
from reportlib.notation import joined


def comparisons(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    pairs, on_each_dataset = context.audit.comparisons, by_dataset(context.labelled)
    if not pairs:
        yield from why_no_tests(context)
        return
    reference = context.audit.reference
    scope = (
        f"Each {model_noun()} is compared with {reference}"
        if reference
        else f"{capitalised(model_noun().plural)} are compared"
    )
    yield paragraph(
        f"{scope} within each data set, and never across them. The tests do not allow for the number of data sets. "
        f"{UNCLEAR_MAY_BE_REAL}"
    )
    by_verdict: dict[str, list[str]] = {}
    for dataset, models in on_each_dataset.items():
        verdict = verdicts_text(context, models, [pair for pair in pairs if pair.dataset == dataset])
        by_verdict.setdefault(verdict, []).append(dataset)
    yield bullets([paragraph(bold(f"{joined(names)}."), f" {verdict}") for verdict, names in by_verdict.items()])
    yield replace(differences_table(context, pairs), folded=True)
    yield from discordant_tables(context, pairs)
