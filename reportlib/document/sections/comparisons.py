"""Is one model really better? Models are compared only within a data set."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import comb

from reportlib.audit.comparisons.pairs import ALL_PAIRS_UP_TO
from reportlib.document.blocks import Block, Cell, Figure, Table, bold, bullets, paragraph
from reportlib.document.cells import record_cell, sized
from reportlib.document.context import Context, by_dataset
from reportlib.document.forests import forest
from reportlib.document.layout import MOST_FOREST_PANELS, grouped
from reportlib.document.leaders import leaders_in_full
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, sentences, some
from reportlib.document.tables import Dimension, each_dataset, each_measure, table
from reportlib.document.verdicts import (
    MOST_PAIRS,
    clear_if,
    compared_measures,
    has_unclear,
    margins_phrase,
    verdicts,
)
from reportlib.document.vocabulary import in_a_sentence
from reportlib.errors import counted
from reportlib.metrics import is_loss
from reportlib.notation import joined, p_value, with_interval
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult
from reportlib.results.records import By, Level, Record, Role, differences, level_of
from reportlib.stats.estimate import Estimate, Method

MOST_PAIRS_DRAWN = 20  # at two lines each, they fill a page
UNCLEAR_MAY_BE_REAL = "A difference that is not clear may still be real: its interval shows how large it could be."
WHY_UNTESTED = (
    "A paired test needs two sets of predictions of one outcome on the same cases, with the same weights; "
    "an unpaired one needs samples that are declared independent."
)


def comparisons(context: Context) -> Iterator[Block]:
    pairs = context.audit.comparisons
    if not pairs:
        if _possible_pairs(context):
            plural = model_noun().plural
            yield paragraph(f"The {plural} stand side by side, with no test between them. {WHY_UNTESTED}")
        return
    yield from _in_words(context, pairs)
    from_best = _from_best(context)
    if _is_leaderboard(context):
        yield _from_best_table(context, from_best)
        yield replace(_differences_table(context, pairs), folded=True)
    else:
        yield replace(_figure(context, pairs), folded=True)
        yield _differences_table(context, pairs)
        if from_best:
            yield replace(_from_best_table(context, from_best), folded=True)
    yield from _discordant_tables(context, pairs)


def _is_leaderboard(context: Context) -> bool:
    """Whether the models are many, and nobody asked how they stand to a reference."""
    return not context.config.reference and bool(_from_best(context))


def _possible_pairs(context: Context) -> int:
    counts = [len(models) for models in by_dataset(context.labelled).values()]
    return sum(count - 1 if context.audit.reference else comb(count, 2) for count in counts)


def _in_words(context: Context, pairs: Sequence[Comparison]) -> Iterator[Block]:
    """Data sets with the same verdicts share them."""
    on_each_dataset = by_dataset(context.labelled)
    by_verdict = grouped(on_each_dataset, lambda name: _verdicts(context, on_each_dataset[name], pairs))
    scope = f"Each {model_noun()} is compared with {context.audit.reference}." if context.audit.reference else ""
    if _is_leaderboard(context):
        scope = (
            f"Each {model_noun()} is compared with the best one, and in more measures with {context.audit.reference}."
        )
    caveat = UNCLEAR_MAY_BE_REAL if context.explains and has_unclear(pairs) else ""
    if not any(map(context.dataset_name, on_each_dataset)):
        yield paragraph(sentences(scope, *by_verdict, caveat))
        return
    within = (
        f"{capitalised(model_noun().plural)} are compared within each data set, and never across them. The tests do "
        "not allow for the number of data sets."
    )
    yield paragraph(sentences(scope, within, caveat))
    yield bullets([paragraph(bold(f"{joined(names)}."), f" {verdict}") for verdict, names in by_verdict.items()])


def _verdicts(context: Context, models: Sequence[ModelResult], all_pairs: Sequence[Comparison]) -> str:
    """Which differences are clear on one data set. Where the pairs are too many to tell, it ends with who leads."""
    pairs = [pair for pair in all_pairs if pair.dataset == models[0].dataset]
    if not pairs:
        return "No pair could be tested."
    if _is_leaderboard(context):
        return leaders_in_full(context, models)
    text = sentences(*verdicts(context, pairs))
    is_every_pair = len(pairs) == comb(len(models), 2)
    leaves_leader_open = not (is_every_pair or context.shows("summary"))
    if len(pairs) > MOST_PAIRS or leaves_leader_open:
        text = sentences(text, leaders_in_full(context, models))
    return text or "No pair could be tested."


def _pair_name(record: Record) -> str:
    return f"{record.model} − {record.rival}"


def _figure(context: Context, pairs: Sequence[Comparison]) -> Figure:
    """A row for each of as many pairs as fit, and a panel for each main measure, with those that have a margin."""
    drawn, margins = pairs[:MOST_PAIRS_DRAWN], context.config.margin
    names = compared_measures(context, drawn)
    candidates = [key for key in names if not is_loss(key)]
    chosen = sorted(candidates, key=lambda key: key not in margins)[:MOST_FOREST_PANELS]
    keys = [key for key in candidates if key in chosen]
    records = differences(drawn, keys)

    def row(record: Record) -> str:
        return f"{record.model}\n− {record.rival}{context.on_dataset(record)}"

    chart = forest(
        context, records, rows=row, series=lambda record: "ink", references=dict.fromkeys(keys, 0), keys=keys
    )
    panels = [
        replace(panel, label=f"Difference in {names[key]}", margin=-margins[key] if key in margins else None)
        for key, panel in zip(keys, chart.panels, strict=True)
    ]
    caption = (
        f"Differences between {model_noun().plural}, with {context.interval}s. To the right of the dotted line, "
        "the first of the pair is ahead."
    )
    if margins.keys() & keys:
        caption += " A dashed line marks the margin: an interval wholly to its right shows non-inferiority."
    if len(pairs) > len(drawn):
        caption += f" The first {len(drawn)} of {len(pairs)} pairs are drawn."
    main = differences(drawn, keys[:1])
    values = some(f"{_pair_name(one)}{context.on_dataset(one)}: {with_interval(one.estimate)}" for one in main)
    alt = f"Differences in {names[keys[0]]}. {values}."
    return Figure("comparisons", caption, alt, replace(chart, panels=panels), records=tuple(records))


def _each_pair(with_size: bool) -> Dimension:
    def heading(record: Record) -> list[Cell]:
        name = Cell(_pair_name(record))
        return [sized(name, record.n or 0) if with_size else name]

    return Dimension(lambda record: (record.model, record.rival), heading, ["Pair"])


def _from_best(context: Context) -> list[Comparison]:
    """Of many models, each minus the best one on its data set, the nearest first."""
    standings = (*context.audit.leaders, *context.audit.trailing)
    pairs = []
    for models in by_dataset(context.labelled).values():
        if len(models) > ALL_PAIRS_UP_TO:
            tested = [one.from_best for one in standings if one.dataset == models[0].dataset and one.from_best]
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
    return _pairs_table(context, "from the best", f" from the best {model_noun()}", pairs, notes)


def _differences_table(context: Context, pairs: Sequence[Comparison]) -> Table:
    scope = f" from {context.audit.reference}" if _from_best(context) else ""
    return _pairs_table(context, "comparisons", scope, pairs, _notes(context, pairs))


def _pairs_table(context: Context, key: str, scope: str, pairs: Sequence[Comparison], notes: Iterable[str]) -> Table:
    records = _records(context, pairs)
    by_names = {(pair.a, pair.b, pair.dataset): pair for pair in pairs}

    def cell(record: Record) -> Cell:
        pair = by_names[record.model or "", record.rival or "", record.dataset]
        return _difference_cell(context, record, record.measure in pair.ahead)

    built = table(
        context,
        key,
        "",
        records,
        rows=_each_pair(with_size=True),
        columns=each_measure(context),
        sections=each_dataset(context),
        cell=cell,
        notes=[*notes, *_on_tests(context, pairs, records)],
    )
    subject, tests = f"{'Paired' if pairs[0].paired else 'Unpaired'} differences{scope}", "p-values"
    if any(model.runs for model in context.audit.models):
        subject, tests = (
            f"{subject}{',' if scope else ''} of the means over runs",
            f"tests that allow for both the {context.units} and the runs",
        )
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
            f"{model_noun().plural}’ own intervals to lie apart."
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


def _discordant_tables(context: Context, pairs: Sequence[Comparison]) -> Iterator[Table]:
    """The counts behind McNemar's tests, if there are any."""
    real = context.words.real
    titles = {"tpr": f"{real} positives", "tnr": f"{real} negatives", "accuracy": "All"}
    records = []
    for pair in pairs:
        for key, counts in sorted((pair.discordant or {}).items(), key=lambda item: list(titles).index(item[0])):
            for side, count in (("First", counts.only_a), ("Second", counts.only_b)):
                level = Level(By.CLASS, side, titles[key])
                records.append(Record("n", Estimate(count), Role.REPORTED, pair.a, pair.dataset, level, pair.b))
    if not records:
        return
    title = (
        f"Discordant {context.units}: the numbers classified correctly by only the first {model_noun()} of a pair, and "
        "by only the second"
    )
    is_weighted = any(model.weighted for model in context.labelled)
    yield table(
        context,
        "discordant",
        title,
        records,
        rows=_each_pair(with_size=False),
        columns=Dimension(level_of, lambda record: [Cell(level_of(record).column), Cell(level_of(record).name)]),
        sections=each_dataset(context),
        notes=["The counts are not weighted; the tests are." if is_weighted else ""],
        folded=True,
    )
