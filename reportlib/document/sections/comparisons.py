"""Is one model really better? Models are compared only within a data set."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import comb

from reportlib.audit.comparisons.pairs import ALL_PAIRS_UP_TO
from reportlib.document.blocks import Block, Cell, Figure, Table, bold, paragraph
from reportlib.document.cells import record_cell, sized
from reportlib.document.context import Context
from reportlib.document.forests import forest
from reportlib.document.layout import MOST_FOREST_PANELS, grouped
from reportlib.document.phrases import one_run_note, run_noun, sentences, some
from reportlib.document.picking import by_dataset
from reportlib.document.supplement import folded
from reportlib.document.tables import Dimension, table
from reportlib.document.verdicts import (
    MOST_NAMES,
    clear_if,
    compared_measures,
    leaders_in_full,
    margins_phrase,
    non_inferiority_verdict,
)
from reportlib.document.vocabulary import in_a_sentence
from reportlib.errors import counted
from reportlib.metrics import is_loss
from reportlib.notation import joined, p_value, with_interval
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, differences
from reportlib.stats.estimate import Method

MOST_PAIRS_DRAWN = 20  # at two lines each, they fill a page
WHY_UNTESTED = (
    "A paired test needs two sets of predictions of one outcome on the same cases, with the same weights; "
    "an unpaired one needs samples that are declared independent."
)


def comparisons(context: Context) -> Iterator[Block]:
    pairs = context.audit.comparisons
    if not pairs:
        if _possible_pairs(context):
            plural = context.words.model.plural
            yield paragraph(f"The {plural} stand side by side, with no test between them. {WHY_UNTESTED}")
        return
    yield from _in_words(context, pairs)
    from_best = _from_best(context)
    scope = f" from {context.audit.reference}" if from_best else ""
    tables = [_pairs_table(context, "comparisons", scope, pairs, _notes(context, pairs))]
    if from_best:  # a leaderboard comes first, unless the config asks how the models stand to a reference
        tables.insert(1 if context.config.reference else 0, _from_best_table(context, from_best))
    yield from _margin_figures(context, pairs)
    yield from (tables[0], *folded(tables[1:]))


def _possible_pairs(context: Context) -> int:
    counts = [len(models) for models in by_dataset(context.labelled).values()]
    return sum(count - 1 if context.audit.reference else comb(count, 2) for count in counts)


def _in_words(context: Context, pairs: Sequence[Comparison]) -> Iterator[Block]:
    """Who leads, and the verdicts at any margin. Data sets with the same verdicts share them."""
    on_each_dataset = by_dataset(context.labelled)
    if context.shows("summary") and len(on_each_dataset) == 1 and len(context.labelled) <= MOST_NAMES + 1:
        return  # the opening has said it all
    by_verdict = grouped(on_each_dataset, lambda name: _verdicts(context, on_each_dataset[name], pairs))
    for verdict, datasets in by_verdict.items():
        names = list(filter(None, map(context.dataset_name, datasets)))
        yield paragraph(bold(f"{joined(names)}. ") if names else "", verdict)


def _verdicts(context: Context, models: Sequence[ModelResult], all_pairs: Sequence[Comparison]) -> str:
    pairs = [pair for pair in all_pairs if pair.dataset == models[0].dataset]
    if not pairs:
        return "No pair could be tested."
    at_margins = (non_inferiority_verdict(context, pairs, key) for key in context.config.margin)
    return sentences(leaders_in_full(context, models), *at_margins)


def _pair_name(record: Record) -> str:
    return f"{record.model} − {record.rival}"


def _margin_figures(context: Context, pairs: Sequence[Comparison]) -> Iterator[Figure]:
    """The plot of non-inferiority: a row for each of as many pairs as fit, and a panel for each margin."""
    drawn, margins = pairs[:MOST_PAIRS_DRAWN], context.config.margin
    names = compared_measures(context, drawn)
    keys = [key for key in names if key in margins and not is_loss(key)][:MOST_FOREST_PANELS]
    if not keys:
        return
    records = differences(drawn, keys)

    def row(record: Record) -> str:
        return f"{record.model}\n− {record.rival}{context.on_dataset(record)}"

    chart = forest(context, records, keys, rows=row, references=dict.fromkeys(keys, 0), style="ink")
    panels = [
        replace(panel, label=f"Difference in {names[key]}", margin=-margins[key])
        for key, panel in zip(keys, chart.panels, strict=True)
    ]
    caption = (
        f"Differences between {context.words.model.plural}, with {context.interval}s. To the right of the dotted line, "
        "the first of the pair is ahead. An interval wholly to the right of the dashed margin shows non-inferiority."
    )
    if len(pairs) > len(drawn):
        caption += f" The first {len(drawn)} of {len(pairs)} pairs are drawn."
    main = differences(drawn, keys[:1])
    values = some(f"{_pair_name(one)}{context.on_dataset(one)}: {with_interval(one.estimate)}" for one in main)
    alt = f"Differences in {names[keys[0]]}. {values}."
    yield Figure("comparisons", caption, alt, replace(chart, panels=panels), folded=True, records=tuple(records))


def _from_best(context: Context) -> list[Comparison]:
    """Each model minus the best one on its data set, the nearest first, if they are many or a test is not shown."""
    standings = (*context.audit.leaders, *context.audit.trailing)
    shown = {(pair.dataset, frozenset((pair.a, pair.b))) for pair in context.audit.comparisons}
    pairs = []
    for models in by_dataset(context.labelled).values():
        tested = [one.from_best for one in standings if one.dataset == models[0].dataset and one.from_best]
        are_shown = all((pair.dataset, frozenset((pair.a, pair.b))) in shown for pair in tested)
        if len(models) > ALL_PAIRS_UP_TO or not are_shown:
            pairs += sorted(tested, key=lambda pair: [(key, -(one.value or 0)) for key, one in pair.metrics.items()])
    return pairs


def _from_best_table(context: Context, pairs: Sequence[Comparison]) -> Table:
    notes = [
        clear_if(context, "p-value"),
        "The p-values are adjusted for the number of rivals. The intervals are not, and as the best was picked for "
        "its value, its lead tends to be overstated.",
    ]
    if any(model.cross_validated for model in context.labelled) and any("accuracy" in pair.metrics for pair in pairs):
        notes.append("Differences in accuracy at tuned thresholds are cross-validated.")
    return _pairs_table(context, "from the best", f" from the best {context.words.model}", pairs, notes)


def _pairs_table(context: Context, key: str, scope: str, pairs: Sequence[Comparison], notes: Iterable[str]) -> Table:
    records = _records(context, pairs)
    by_names = {(pair.a, pair.b, pair.dataset): pair for pair in pairs}

    def cell(record: Record) -> Cell:
        pair = by_names[record.model or "", record.rival or "", record.dataset]
        return _difference_cell(context, record, record.measure in pair.ahead)

    rows = Dimension(_pair_name, lambda record: [sized(Cell(_pair_name(record)), record.n or 0)], ["Pair"])
    notes = [*notes, *_on_tests(context, pairs, records), one_run_note(context.labelled)]
    built = table(context, key, "", records, rows=rows, cell=cell, notes=notes)
    subject, tests = f"{'Paired' if pairs[0].paired else 'Unpaired'} differences{scope}", "p-values"
    if any(model.runs for model in context.audit.models):
        runs = f"{run_noun(context.audit.models)}s"
        subject += f"{',' if scope else ''} of the means over {runs}"
        tests = f"tests that allow for both the {context.units} and the {runs}"
    if len({pair.dataset for pair in pairs}) == 1:
        subject += context.on_dataset(pairs[0])
    return replace(built, caption=f"{subject}, with {context.interval}s and {tests}. Clear ones are in bold.")


def _difference_cell(context: Context, record: Record, is_clear: bool) -> Cell:
    cell, difference = record_cell(context, record), record.estimate
    if difference.value is None:
        return cell
    p = p_value(difference.p_adjusted)
    if difference.p_adjusted is None:
        test = "p undefined"
    else:
        test = f"p {p[0]} {p[1:]}" if p.startswith(("<", ">")) else f"p = {p}"
    verdict = []
    if difference.non_inferior:
        verdict.append("non-inferior")
    elif difference.non_inferior is False and difference.low is not None:
        verdict.append("non-inferiority not shown")
    saved = (("p", p), ("note", "".join(verdict)))
    return replace(cell, notes=(test, *verdict), tone="strong" if is_clear else "", saved=saved)


def _records(context: Context, pairs: Sequence[Comparison]) -> list[Record]:
    return differences(pairs, list(compared_measures(context, pairs)))


def _notes(context: Context, pairs: Sequence[Comparison]) -> Iterator[str]:
    records = _records(context, pairs)
    if any(record.measure == "brier" for record in records):
        yield "A lower Brier score is better."
    yield clear_if(context, "p-value")
    datasets = {pair.dataset for pair in pairs}
    if len(pairs) > len(datasets):
        within = " within each data set" if len(datasets) > 1 else ""
        yield f"Each measure’s p-values are Holm-adjusted over the pairs{within}; the intervals are not."
    if len(datasets) > 1:
        yield "The tests do not allow for the number of data sets."
    yield from _on_tuning(context, records)
    if context.config.margin:
        yield f"The margin of non-inferiority is {margins_phrase(context)}."
    untested = _possible_pairs(context) - len(pairs)
    if untested:
        yield f"{counted(untested, 'pair is', 'pairs are')} not tested. {WHY_UNTESTED}"


def _on_tests(context: Context, pairs: Sequence[Comparison], records: Sequence[Record]) -> Iterator[str]:
    if any(pair.unconfirmed for pair in pairs):
        yield (
            f"With so few {context.units}, a small p-value is not enough: a large-sample test also needs the two "
            f"{context.words.model.plural}’ own intervals to lie apart."
        )
    if any(record.estimate.value is not None and record.estimate.p is None for record in records):
        yield "A p-value is undefined where the difference has no variance to test it against."


def _on_tuning(context: Context, records: Sequence[Record]) -> Iterator[str]:
    tuned = next((model for model in context.audit.models if model.cross_validated), None)
    if tuned is None:
        return
    subject = f"The differences{context.on_dataset(tuned)}"
    if tuned.labels:
        yield f"{subject} at tuned thresholds are cross-validated."
        return
    text = f"{subject} are those of the apparent rates, which flatter a tuned threshold"
    widened = [in_a_sentence(context.title(one)) for one in records if one.estimate.method is Method.WIDENED]
    if widened:
        text += f", so the intervals for {joined(list(dict.fromkeys(widened)))} also span the cross-validated ones"
    yield f"{text}."
