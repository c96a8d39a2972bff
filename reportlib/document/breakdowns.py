"""What every breakdown shares: the table and the forest plot of its levels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf

from reportlib.document.blocks import Cell, Figure, Table
from reportlib.document.context import Context
from reportlib.document.forests import forest
from reportlib.document.layout import FEW, MOST_ROWS, forest_rows, grouped
from reportlib.document.phrases import level_title, sentences, some
from reportlib.document.picking import by_model, is_binary
from reportlib.document.tables import Dimension, each_level, each_result, table
from reportlib.document.vocabulary import in_a_sentence
from reportlib.notation import UNDEFINED, number
from reportlib.results.model import ModelResult
from reportlib.results.records import Breakdown, By, Record, Role, breakdowns, level_of, measured

SUMMARY_ROWS = {Role.POOLED: "Pooled", Role.PREDICTED: "A new centre"}
IDEALS = {"observed_expected": 1.0, "calibration_slope": 1.0}


def records_in(breakdowns: Iterable[Breakdown], keys: Sequence[str]) -> list[Record]:
    return [record for breakdown in breakdowns for record in breakdown.records(keys)]


def with_sizes(breakdowns: Sequence[Breakdown], keys: Sequence[str]) -> list[str]:
    """The keys, after those of a level's size: its rows and, with two classes, its positives and any censored."""
    sizes = ["n", "positives"] if any(is_binary(one.result) for one in breakdowns) else ["n"]
    return [*sizes, "censored", *keys] if any(one.result.censored for one in breakdowns) else [*sizes, *keys]


def levels_table(
    context: Context,
    key: str,
    title: str,
    records: Sequence[Record],
    *,
    columns: Dimension | None = None,
    cell: Callable[[Record], Cell] | None = None,
    name: Callable[[Record], Cell] | None = None,
    notes: Iterable[str] = (),
) -> Table:
    """A row for each level and a column for each measure, in a section for each result. It is for the supplement."""
    by = level_of(records[0]).by
    if by is not By.LABEL and context.is_multilabel and context.labelled:
        notes = [*notes, "AUC and macro F1 are means over the labels for which they are defined in that row."]
    rows, sections = each_level("Level" if by is By.GROUP else by.capitalize(), name), each_result(context)
    built = table(context, key, title, records, rows=rows, columns=columns, sections=sections, cell=cell, notes=notes)
    return replace(built, folded=True)


def weakest_levels(breakdowns: Sequence[Breakdown], key: str, most: int) -> list[str]:
    """All levels in their order or, of too many, those whose measure has the lowest upper bound in any result."""
    return _weakest(grouped(records_in(breakdowns, [key]), lambda record: level_of(record).name), most)


def weakest_labels(models: Sequence[ModelResult], most: int = MOST_ROWS) -> tuple[list[str], str]:
    """The names of the labels that there is room for, and a sentence that says so unless they are all."""
    names, labels = weakest_levels(breakdowns(models, By.LABEL), "f1", most), len(models[0].labels)
    note = f"Of {labels:,} labels, these {len(names)} have the lowest upper bound of F1."
    return names, note if len(names) < labels else ""


def _weakest(records_by_name: Mapping[str, Sequence[Record]], most: int) -> list[str]:
    """By the upper bound, so that a tiny level does not come last by luck."""
    if len(records_by_name) <= most:
        return list(records_by_name)
    highs = {name: _lowest(record.estimate.high for record in alike) for name, alike in records_by_name.items()}
    return sorted(highs, key=highs.__getitem__)[:most]


def _lowest(values: Iterable[float | None]) -> float:
    """Infinite if none is defined, which sorts last."""
    return min((value for value in values if value is not None), default=inf)


def level_names(breakdowns: Sequence[Breakdown]) -> Callable[[Record], str]:
    """What a forest plot calls a record's level: with its data set, if it draws several."""
    has_datasets = len({one.result.dataset for one in breakdowns}) > 1
    return lambda record: f"{record.dataset}: {level_of(record).name}" if has_datasets else level_of(record).name


def size_labels(breakdowns: Sequence[Breakdown], name_of: Callable[[Record], str]) -> dict[str, str]:
    """Each row's name with its size, which for a label is its positives. Models may differ in their rows."""
    is_label = breakdowns[0].by is By.LABEL
    labels = {}
    for name, records in grouped(records_in(breakdowns, ["positives" if is_label else "n"]), name_of).items():
        sizes = sorted({int(record.estimate.value or 0) for record in records})
        size = f"{sizes[0]:,}" if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}"
        levels = {level_of(record) for record in records}
        level = level_of(records[0])
        title = name.removesuffix(level.name) + level_title(level) if len(levels) == 1 else name
        labels[name] = f"{title} ({size} positive)" if is_label else f"{title} (n = {size})"
    return labels


def levels_figure(
    context: Context,
    key: str,
    title: str,
    breakdowns: Sequence[Breakdown],
    keys: Sequence[str],
    ranked_by: str,
    below: Sequence[Record] = (),
) -> Figure:
    """A row for each level and a panel for each measure. Of too many levels, it has those surest to fare badly.

    `below` are records that sum the levels up.
    """
    name_of = level_names(breakdowns)
    ranking = grouped(records_in(breakdowns, [ranked_by]), name_of)
    names = _weakest(ranking, forest_rows(len(by_model(one.result for one in breakdowns))))
    by_name = grouped(records_in(breakdowns, keys), name_of)
    records = [record for name in names for record in by_name[name]]
    labels = size_labels(breakdowns, name_of)
    references, on_references = _references(breakdowns, keys)
    records += below

    def row(record: Record) -> str:
        return labels[name_of(record)] if record.level else SUMMARY_ROWS[record.role]

    chart = forest(context, records, keys, rows=row, references=references)
    chart = replace(chart, summary_rows=len(chart.rows) - len(names))

    measure = in_a_sentence(context.title(next(iter(ranking.values()))[0]))
    caption = sentences(f"{title}, with {context.interval}s.", on_references)
    if len(names) < len(ranking):
        caption += f" Of {len(ranking):,}, the {len(names)} with the lowest upper bound of {measure} are drawn."
    described = records_in(breakdowns, [ranked_by if ranked_by in keys else keys[0]])
    alt = f"Forest plot: {in_a_sentence(title)}. {_lowest_in_words(context, described, name_of)}"
    return Figure(key, caption, alt, chart, records=tuple(records))


def _lowest_in_words(context: Context, records: Sequence[Record], name_of: Callable[[Record], str]) -> str:
    lowest = {name: _lowest(one.estimate.value for one in alike) for name, alike in grouped(records, name_of).items()}
    ranked = sorted((name for name in lowest if lowest[name] < inf), key=lowest.__getitem__)
    listed = some([f"{name} {number(lowest[name])}" for name in ranked], FEW)
    return f"The lowest {in_a_sentence(context.title(records[0]))}: {listed or UNDEFINED}."


def _references(breakdowns: Sequence[Breakdown], keys: Sequence[str]) -> tuple[Mapping[str, float | None], str]:
    """Where the dotted lines stand, and a sentence on them. One result's parts are set against the whole."""
    if IDEALS.keys() & keys:
        return IDEALS, "A dotted line marks perfect calibration."
    if len(breakdowns) == 1 and breakdowns[0].by is not By.LABEL:
        overall = {record.measure: record.estimate.value for record in measured([breakdowns[0].result], keys)}
        return overall, "Dotted lines mark the overall values."
    if "auc" in keys and breakdowns[0].by is By.LABEL:
        return {"auc": 0.5}, "The dotted line marks guessing."
    return {}, ""


def values_over(breakdown: Breakdown, key: str) -> list[float]:
    """The measure in each level in which it is defined."""
    return [record.estimate.value for record in breakdown.records([key]) if record.estimate.value is not None]
