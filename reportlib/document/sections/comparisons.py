"""Is one model really better?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import comb

from reportlib.document.blocks import Block, Cell, Figure, Row, Table, paragraph
from reportlib.document.cells import (
    NOT_APPLICABLE,
    centred,
    count_cell,
    estimate_cell,
    group_row,
    header,
    undefined_note,
)
from reportlib.document.context import Context, by_dataset
from reportlib.document.leaders import leaders_in_full
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.verdicts import (
    MOST_PAIRS,
    clear_if,
    compared_measures,
    has_unclear,
    is_clear,
    margins_phrase,
    verdicts,
)
from reportlib.figures.charts import Forest, Panel
from reportlib.metrics import is_loss
from reportlib.notation import joined, p_value, printing_with, with_interval
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult
from reportlib.stats.methods import Method

MOST_DRAWN = 20  # pairs, at two lines each, fill a page
MOST_PANELS = 3  # more would leave no room for their ticks
UNCLEAR_MAY_BE_REAL = "A difference that is not clear may still be real: its interval shows how large it could be."
WHY_UNTESTED = (
    "A paired test needs two sets of predictions of one outcome on the same cases, with the same weights; "
    "an unpaired one needs samples that are declared independent."
)


def comparisons(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    pairs = context.audit.comparisons
    if not pairs:
        yield from why_no_tests(context)
        return
    text = sentences(
        f"Each {model_noun()} is compared with {context.audit.reference}." if context.audit.reference else "",
        verdicts_text(context, context.labelled, pairs),
        UNCLEAR_MAY_BE_REAL if context.explains and has_unclear(context, pairs) else "",
    )
    yield paragraph(text)
    yield differences_figure(context, pairs)
    yield differences_table(context, pairs)
    yield from discordant_tables(context, pairs)


def why_no_tests(context: Context) -> Iterator[Block]:
    """For a report with no comparison. One that has no rivals needs no word."""
    if _possible_pairs(context):
        yield paragraph(f"The {model_noun().plural} stand side by side, with no test between them. {WHY_UNTESTED}")


def _possible_pairs(context: Context) -> int:
    counts = [len(models) for models in by_dataset(context.labelled).values()]
    return sum(count - 1 if context.audit.reference else comb(count, 2) for count in counts)


def verdicts_text(context: Context, models: Sequence[ModelResult], pairs: Sequence[Comparison]) -> str:
    """Which differences are clear on one data set. Where the pairs are too many to tell, it ends with who leads."""
    text = sentences(*verdicts(context, pairs)) if pairs else ""
    is_every_pair = len(pairs) == comb(len(models), 2)
    opening_has_leader = context.shows("summary") and not context.is_grid
    leaves_leader_open = pairs and not (is_every_pair or opening_has_leader or context.words.for_a_journal)
    if len(pairs) > MOST_PAIRS or leaves_leader_open:
        text = sentences(text, leaders_in_full(context, models))
    return text or "No pair could be tested."


def differences_figure(context: Context, pairs: Sequence[Comparison]) -> Figure:
    """A row for each of as many pairs as fit, and a panel for each of the main measures."""
    drawn = pairs[:MOST_DRAWN]
    names = compared_measures(context, drawn)
    margins = context.config.margin
    keys = [key for key in names if not is_loss(key)]
    chosen = sorted(keys, key=lambda key: key not in margins)[:MOST_PANELS]
    keys = [key for key in keys if key in chosen]
    caption = (
        f"Differences between {model_noun().plural}, with {context.level} intervals. To the right of the dotted line, "
        "the first of the pair is ahead."
    )
    if margins.keys() & keys:
        caption += " A dashed line marks the margin: an interval wholly to its right shows non-inferiority."
    if len(pairs) > len(drawn):
        caption += f" The first {MOST_DRAWN} of {len(pairs)} pairs are drawn."
    panels = []
    for key in keys:
        differences = [pair.metrics.get(key) for pair in drawn]
        margin = -margins[key] if key in margins else None
        panels.append(Panel(f"Difference in {names[key]}", {"ink": differences}, reference=0, margin=margin))
    chart = Forest([f"{pair.a}\n− {pair.b}" for pair in drawn], panels, {})
    main = keys[0]
    values = some(f"{_name(pair)}: {with_interval(pair.metrics[main])}" for pair in drawn if main in pair.metrics)
    return Figure("comparisons", caption, f"Differences in {names[main]}. {values}.", chart)


def differences_table(context: Context, pairs: Sequence[Comparison]) -> Table:
    """Every pair's differences."""
    names = compared_measures(context, pairs)
    design = "Paired" if pairs[0].paired else "Unpaired"
    caption = f"{design} differences, with {context.level} intervals and p-values. Clear ones are in bold."
    if any(model.runs for model in context.audit.models):
        caption = (
            f"{design} differences of the means over runs, with {context.level} intervals and tests that allow for "
            f"both the {context.units} and the runs. Clear ones are in bold."
        )

    def row(pair: Comparison) -> Row:
        return [Cell(_name(pair), (f"n = {pair.n:,}",)), *(_difference_cell(context, pair, key) for key in names)]

    head = header(["Pair"], map(capitalised, names.values()))
    with printing_with(context.fine_digits):
        rows = _rows(context, pairs, row, len(head))
    return Table("comparisons", caption, [head], rows, note=sentences(*_notes(context, pairs)))


def _difference_cell(context: Context, pair: Comparison, key: str) -> Cell:
    difference = pair.metrics.get(key)
    cell = estimate_cell(difference, signed=True)
    if difference is None or difference.value is None:
        return cell
    notes = [*cell.notes, _p_note(difference.p_adjusted)]
    if difference.non_inferior:
        notes.append("non-inferior")
    elif difference.non_inferior is False and difference.low is not None:
        notes.append("non-inferiority not shown")
    return replace(cell, notes=tuple(notes), tone="strong" if is_clear(context, pair, key) else "")


def _p_note(p: float | None) -> str:
    if p is None:
        return "p undefined"
    text = p_value(p)
    return f"p {text[0]} {text[1:]}" if text.startswith(("<", ">")) else f"p = {text}"


def discordant_tables(context: Context, pairs: Sequence[Comparison]) -> Iterator[Table]:
    """The counts behind McNemar's tests, if there are any."""
    counted = [pair for pair in pairs if pair.discordant]
    real = context.words.real
    titles = {"tpr": f"{real} positives", "tnr": f"{real} negatives", "accuracy": "All"}
    keys = [key for key in titles if any(key in (pair.discordant or {}) for pair in counted)]
    if not keys:
        return

    def row(pair: Comparison) -> Row:
        cells = [Cell(_name(pair))]
        for key in keys:
            counts = (pair.discordant or {}).get(key)
            cells += [count_cell(counts.only_a), count_cell(counts.only_b)] if counts else [NOT_APPLICABLE] * 2
        return cells

    head = [
        [Cell(), *(centred(titles[key], span=2) for key in keys)],
        header(["Pair"], ["First", "Second"] * len(keys)),
    ]
    caption = (
        f"Discordant {context.units}: the numbers classified correctly by only the first {model_noun()} of a pair, and "
        "by only the second."
    )
    note = "The counts are not weighted; the tests are." if any(model.weighted for model in context.labelled) else ""
    yield Table("discordant", caption, head, _rows(context, counted, row, len(head[-1])), note=note, folded=True)


def _rows(context: Context, pairs: Sequence[Comparison], row: Callable[[Comparison], Row], width: int) -> list[Row]:
    rows = []
    for dataset, on_dataset in groupby(pairs, lambda pair: pair.dataset):
        if dataset and context.is_grid:
            rows.append(group_row(dataset, width))
        rows += map(row, on_dataset)
    return rows


def _notes(context: Context, pairs: Sequence[Comparison]) -> Iterator[str]:
    names = compared_measures(context, pairs)
    if "brier" in names:
        yield "A lower Brier score is better."
    if context.words.for_a_journal:  # where a table must stand alone
        yield clear_if(context, "p-value")
    yield adjustment_note(context, pairs)
    tuned = next((model for model in context.audit.models if model.cross_validated), None)
    if tuned:
        subject = f"On {tuned.dataset}, the" if context.is_grid else "The"
        widened = [key for key in names if any(_is_widened(pair, key) for pair in pairs)]
        text = f"{subject} differences are those of the apparent rates, which flatter a tuned threshold"
        if widened:
            text += (
                f", so the intervals for {joined([names[key] for key in widened])} also span the cross-validated ones"
            )
        yield f"{text}."
    if any(pair.unconfirmed for pair in pairs):
        yield (
            f"With so few {context.units}, a small p-value is not enough: a large-sample test also needs the two "
            f"{model_noun().plural}’ own intervals to lie apart."
        )
    if context.config.margin:
        yield f"The margin of non-inferiority is {margins_phrase(context)}."
    yield from missing_notes(context, pairs, names)


def adjustment_note(context: Context, pairs: Sequence[Comparison]) -> str:
    """That the p-values are adjusted, if any data set has several pairs."""
    if len(pairs) == len({pair.dataset for pair in pairs}):
        return ""
    within = " within each data set" if context.is_grid else ""
    return f"Each measure’s p-values are Holm-adjusted over the pairs{within}; the intervals are not."


def missing_notes(context: Context, pairs: Sequence[Comparison], names: Mapping[str, str]) -> Iterator[str]:
    """Why a table lacks a difference, a p-value or a whole pair. `names` are the measures', by key."""
    differences = [(f"{names[key]} of {_name(pair)}", pair.metrics[key]) for pair in pairs for key in pair.metrics]
    yield undefined_note(differences)
    if any(difference.value is not None and difference.p is None for _, difference in differences):
        yield "A p-value is undefined where the difference has no variance to test it against."
    untested = _possible_pairs(context) - len(pairs)
    if untested == 1:
        yield f"1 pair is not tested. {WHY_UNTESTED}"
    elif untested:
        yield f"{untested} pairs are not tested. {WHY_UNTESTED}"


def _is_widened(pair: Comparison, key: str) -> bool:
    return key in pair.metrics and pair.metrics[key].method is Method.WIDENED


def _name(pair: Comparison) -> str:
    return f"{pair.a} − {pair.b}"
