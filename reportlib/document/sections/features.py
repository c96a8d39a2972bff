"""Input variables, ranked by information gain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, paragraph
from reportlib.document.cells import DASH, count_cell, group_row, header, number_cell, numeric
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_NAMED
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import some
from reportlib.errors import counted
from reportlib.figures.charts import Bars
from reportlib.notation import UNDEFINED, joined, joined_few, number, percent, usual_decimals
from reportlib.results.audit import Feature, Outcome

MOST_BARS = 15  # about half a page


def features(context: Context) -> Iterator[Block]:
    variables, outcome = context.audit.features, context.audit.outcome
    if not outcome:
        return
    best = variables[0]
    yield _introduction(context, outcome, best)
    if best.gain:
        yield _figure(variables)
    yield replace(_table(variables, outcome), folded=bool(best.gain))


def _introduction(context: Context, outcome: Outcome, best: Feature) -> Paragraph:
    if best.gain:
        share = percent(best.share_of_entropy or 0)
        removed = f"Knowing {best.name} removes the most: {number(best.gain)} bits, or {share}."
    else:
        removed = "No variable removes any of it."
    rows = context.count(outcome.rows.used)
    among = f"the {rows} of {outcome.dataset}" if context.dataset_name(outcome.dataset) else f"these {rows}"
    subject = "a label is on average" if outcome.over_labels else "the class is"
    return paragraph(
        f"Among {among}, the uncertainty about {subject} "
        f"{number(outcome.entropy)} bits. {removed} "
        f"Each variable is taken alone, so gains overlap, and they do not show what {model_noun().indefinite} relies "
        "on."
    )


def _figure(variables: Sequence[Feature]) -> Figure:
    gains = {variable.name: variable.gain for variable in variables if variable.gain is not None}
    with_gain = sum(gain > 0 for gain in gains.values())
    most = MOST_BARS if len(gains) - with_gain <= FEW else min(with_gain, MOST_BARS)
    drawn = dict(islice(gains.items(), most))
    if len(gains) > len(drawn):
        caption = f"Information gain of the first {len(drawn)} of {len(gains)} variables."
    else:
        caption = "Information gain of each input variable."
    values = some(f"{name} {number(gain)}" for name, gain in drawn.items())
    return Figure(
        "information gain",
        caption,
        f"Information gain in bits: {values}.",
        Bars("Information gain (bits)", drawn, usual_decimals()),
    )


def _table(variables: Sequence[Feature], outcome: Outcome) -> Table:
    """Every variable, in the order given."""
    note = "Missing values form a level of their own. A number with no cut that pays for itself has a gain of 0."
    unranked = [variable.name for variable in variables if variable.gain is None]
    if unranked:
        note += f" Not ranked, with nearly one level a row: {joined(unranked)}."
    head = header(["Variable", "Taken as"], ["Missing", "Gain (bits)", "Gain ratio", "Share of entropy"])
    without_gain = [variable.name for variable in variables if variable.gain == 0]
    if len(without_gain) <= FEW:
        rows = [_row(variable) for variable in variables]
    else:
        rows = [_row(variable) for variable in variables if variable.gain != 0]
        note = f"{len(without_gain):,} variables have a gain of 0: {joined_few(without_gain, MOST_NAMED)}. {note}"
        rows = rows or [group_row("No variable has any gain", len(head))]
    caption = "Input variables, ranked by information gain about the class."
    if outcome.over_labels:
        caption = "Input variables, ranked by their mean information gain over the labels."
        note += " A number is cut anew for each label; its intervals are those for the label that it tells most about."
    return Table("information gain", caption, [head], rows, note=note)


def _row(variable: Feature) -> Row:
    if variable.kind == "numeric":
        taken_as = counted(len(variable.cuts) + 1, "interval")
    else:
        categories = variable.levels - 1 if variable.missing else variable.levels
        taken_as = counted(categories, "category", "categories")
    if variable.gain is None:
        gains = numeric("not ranked"), numeric(DASH), numeric(DASH)
    else:
        share = UNDEFINED if variable.share_of_entropy is None else percent(variable.share_of_entropy, 1)
        share_cell = replace(number_cell("share", variable.share_of_entropy), text=share)
        gains = number_cell("gain", variable.gain), number_cell("gain_ratio", variable.gain_ratio), share_cell
    return [Cell(variable.name), Cell(taken_as), count_cell(variable.missing), *gains]
