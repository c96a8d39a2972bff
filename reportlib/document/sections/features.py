"""Input variables, ranked by information gain."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.context import Context, count_cell, heads, some
from reportlib.errors import counted
from reportlib.figures.charts import Bars
from reportlib.notation import joined, number, percent
from reportlib.results.audit import Feature

MOST_BARS = 15


def features(context: Context) -> Iterator[Block]:
    found, outcome = context.audit.features, context.audit.outcome
    if not outcome:
        return
    ranked = {own.name: own.gain for own in found if own.gain is not None}
    text = (
        f"Among these {context.of(outcome.rows.used)}, the uncertainty about the class is "
        f"{number(outcome.entropy)} bits."
    )
    if found[0].gain:
        text += (
            f" Knowing {found[0].name} removes the most: {number(found[0].gain)} bits, or "
            f"{percent(found[0].share_of_entropy or 0)}."
        )
    else:
        text += " No variable removes any of it."
    yield paragraph(
        f"{text} Each variable is taken alone, so gains overlap, and they do not show what a model relies on."
    )
    if found[0].gain:
        bars = dict(list(ranked.items())[:MOST_BARS])
        caption = "Information gain of " + (
            "each input variable." if bars == ranked else f"the first {MOST_BARS} of {len(ranked)} variables."
        )
        alt = f"Information gain in bits: {some(f'{name} {number(gain)}' for name, gain in bars.items())}."
        yield Figure("information gain", caption, alt, Bars("Information gain (bits)", bars))
    notes = ["Missing values form a level of their own. A number with no cut that pays for itself has a gain of 0."]
    if unranked := [own.name for own in found if own.gain is None]:
        notes.append(f"Not ranked, with nearly one level a row: {joined(unranked)}.")
    head = heads("Variable", "<Taken as", "Missing", "Gain (bits)", "Gain ratio", "Share of entropy")
    caption = "Input variables, ranked by information gain about the class."
    yield Table(
        "information gain", caption, head, [*map(_row, found)], note=" ".join(notes), folded=len(found) > MOST_BARS
    )


def _row(own: Feature) -> list[Cell]:
    taken = (
        counted(len(own.cuts) + 1, "interval")
        if own.kind == "numeric"
        else counted(own.levels - bool(own.missing), "category", "categories")
    )
    share = "undefined" if own.share_of_entropy is None else percent(own.share_of_entropy, 1)
    texts = ("not ranked", "–", "–") if own.gain is None else (number(own.gain), number(own.gain_ratio), share)
    return [Cell(own.name), Cell(taken), count_cell(own.missing), *(Cell(text, align="right") for text in texts)]
