"""Is one model really better?"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import comb

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, paragraph
from reportlib.document.cells import (
    NOT_APPLICABLE,
    centred,
    count_cell,
    estimate_cell,
    group_row,
    header,
    undefined_note,
)
from reportlib.document.context import Context
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.verdicts import MEASURES, is_clear, is_tested, verdict
from reportlib.figures.charts import Forest, Panel
from reportlib.notation import joined, p_value, with_interval
from reportlib.results.audit import Comparison

MOST_DRAWN = 20  # pairs, at two lines each, fill a page
UNCLEAR_MAY_BE_REAL = "A difference that is not clear may still be real: its interval shows how large it could be."
WHY_UNTESTED = (
    "A paired test needs both models’ predictions of one outcome on the same cases, with the same weights; "
    "an unpaired one needs samples that are declared independent."
)


def comparisons(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    pairs, model_count = context.audit.comparisons, len(context.labelled)
    if model_count < 2:
        return
    if not pairs:
        yield paragraph(f"The models stand side by side, with no test between them. {WHY_UNTESTED}")
        return
    possible = model_count - 1 if context.audit.reference else comb(model_count, 2)
    yield verdicts_paragraph(context, pairs)
    yield differences_figure(context, pairs)
    yield differences_table(context, pairs, untested=possible - len(pairs))


def compared_metrics(pairs: Sequence[Comparison]) -> list[str]:
    """The keys of the measures that any of these pairs has."""
    return [key for key in MEASURES if any(key in pair.metrics for pair in pairs)]


def verdicts_paragraph(context: Context, pairs: Sequence[Comparison]) -> Paragraph:
    """Which differences are clear."""
    parts = verdict_sentences(context, pairs)
    if context.audit.reference:
        parts.insert(0, f"Each model is compared with {context.audit.reference}.")
    keys = compared_metrics(pairs)
    if any(is_tested(pair, key) and not is_clear(context, pair, key) for pair in pairs for key in keys):
        parts.append(UNCLEAR_MAY_BE_REAL)
    return paragraph(sentences(*parts))


def verdict_sentences(context: Context, pairs: Sequence[Comparison]) -> list[str]:
    """Measures with the same verdict share a sentence."""
    by_verdict: dict[str, list[str]] = {}
    for key in compared_metrics(pairs):
        by_verdict.setdefault(verdict(context, pairs, key), []).append(MEASURES[key])
    return [f"In {' and in '.join(measures)}, {clause}." for clause, measures in by_verdict.items() if clause]


def differences_chart(pairs: Sequence[Comparison], keys: Sequence[str]) -> Forest:
    """A row for each pair, and a panel for each measure."""
    panels = [
        Panel(f"Difference in {MEASURES[key]}", {"ink": [pair.metrics.get(key) for pair in pairs]}, 0) for key in keys
    ]
    return Forest([f"{pair.a}\n− {pair.b}" for pair in pairs], panels, {})


def differences_figure(context: Context, pairs: Sequence[Comparison]) -> Figure:
    """The chart of as many pairs as fit, with its caption."""
    keys, drawn = compared_metrics(pairs), pairs[:MOST_DRAWN]
    caption = (
        f"Differences between models, with {context.level} intervals. To the right of the dotted line, the first "
        "of the pair is ahead."
    )
    if len(pairs) > len(drawn):
        caption += f" The first {MOST_DRAWN} of {len(pairs)} pairs are drawn."
    main = keys[0]
    values = some(f"{_name(pair)}: {with_interval(pair.metrics[main])}" for pair in drawn if main in pair.metrics)
    return Figure("comparisons", caption, f"Differences in {MEASURES[main]}. {values}.", differences_chart(drawn, keys))


def difference_row(context: Context, pair: Comparison, keys: Sequence[str]) -> Row:
    """The pair and its size, then each measure's difference and p-value."""
    row = [Cell(_name(pair)), count_cell(pair.n)]
    for key in keys:
        estimate = pair.metrics.get(key)
        tone = "strong" if is_clear(context, pair, key) else ""
        p = Cell(p_value(estimate.p_adjusted), align="right", tone=tone) if estimate else NOT_APPLICABLE
        row += [estimate_cell(estimate, signed=True), p]
    return row


def differences_table(context: Context, pairs: Sequence[Comparison], untested: int) -> Table:
    """Every pair's differences. `untested` counts the pairs of models that could not be compared."""
    keys = compared_metrics(pairs)
    if pairs[0].paired:
        design, accuracy_test = "Paired", "the exact McNemar test"
    else:
        design, accuracy_test = "Unpaired", "a chi-squared test"
    tests = {"auc": "AUC by DeLong’s test", "accuracy": f"accuracy by {accuracy_test}"}
    caption = f"{design} differences, with {context.level} intervals: {joined([tests[key] for key in keys])}."
    if any(model.runs for model in context.audit.models):
        caption = (
            f"{design} differences of the means over runs, with {context.level} intervals and tests that allow for "
            f"both the {context.units} and the runs."
        )
    head = [
        [Cell(span=2), *(centred(capitalised(MEASURES[key]), span=2) for key in keys)],
        header(["Pair"], ["n", *["Difference", "p"] * len(keys)]),
    ]
    rows = []
    for dataset, on_dataset in groupby(pairs, lambda pair: pair.dataset):
        if dataset and context.is_grid:
            rows.append(group_row(dataset, len(head[-1])))
        rows += [difference_row(context, pair, keys) for pair in on_dataset]
    return Table("comparisons", caption, head, rows, note=sentences(*_notes(context, pairs, untested)))


def _notes(context: Context, pairs: Sequence[Comparison], untested: int) -> Iterator[str]:
    if context.is_grid and len(pairs) > len({pair.dataset for pair in pairs}):
        yield "The p-values are Holm-adjusted over the pairs within each data set; the intervals are not."
    elif len(pairs) > 1 and not context.is_grid:
        yield "The p-values are Holm-adjusted over the pairs; the intervals are not."
    tuned = next((model for model in context.audit.models if model.cross_validated), None)
    if tuned:
        subject = f"On {tuned.dataset}, accuracy" if context.is_grid else "Accuracy"
        yield f"{subject} is compared at the thresholds as tuned, which flatters a tuned model."
    aucs = [(_name(pair), pair.metrics["auc"]) for pair in pairs if "auc" in pair.metrics]
    yield undefined_note(aucs)
    if any(auc.value is not None and auc.p is None for _, auc in aucs):
        yield "A p-value is undefined where the difference has no variance to test it against."
    if untested == 1:
        yield f"1 pair is not tested. {WHY_UNTESTED}"
    elif untested:
        yield f"{untested} pairs are not tested. {WHY_UNTESTED}"


def _name(pair: Comparison) -> str:
    return f"{pair.a} − {pair.b}"
