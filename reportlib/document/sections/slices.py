"""Where does a model fail? The slices that a search found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Table, bullets, paragraph
from reportlib.document.breakdowns import levels_table, with_sizes
from reportlib.document.context import Context
from reportlib.document.forests import forest
from reportlib.document.layout import MOST_NAMED
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import measure_name, sentences, some
from reportlib.document.tables import Dimension
from reportlib.errors import counted
from reportlib.figures.charts import Style
from reportlib.notation import joined_few, number
from reportlib.results.model import ModelResult
from reportlib.results.performance import SliceResult, SliceSearch
from reportlib.results.records import By, Record, breakdown_of, breakdowns, level_of
from reportlib.stats.estimate import Estimate
from reportlib.stats.slices.search import MOST_SLICES

CHANCE = {"auc": 0.5, "balanced_accuracy": 0.5}  # what guessing gives, with two classes


def slices(context: Context) -> Iterator[Block]:
    searched = [model for model in context.audit.models if model.slice_search]
    if not searched:
        return
    yield _introduction(context, searched)
    weak = [model for model in searched if model.slices]
    if not weak:
        return
    listed = _worst_of_each(weak)
    yield bullets([paragraph(_in_words(context, model, found)) for model, found in listed])
    total = sum(len(model.slices) for model in weak)
    yield paragraph(
        sentences(
            f"These are {len(listed)} of the {total} slices; the table has all." if total > len(listed) else "",
            "The slices were picked for being bad, so their values and intervals tend to overstate the weakness; only "
            f"the p-values allow for the search. A slice shows where {model_noun().indefinite} does worse and not "
            "why, and its cuts are approximate.",
        )
    )
    for metric in dict.fromkeys(_search(model).metric for model in weak):
        alike = [model for model in weak if _search(model).metric == metric]
        yield _figure(context, alike, metric)
        yield _table(context, alike, metric)


def _search(model: ModelResult) -> SliceSearch:
    assert model.slice_search
    return model.slice_search


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    columns = list(dict.fromkeys(name for model in models for name in _search(model).columns))
    unusable = list(dict.fromkeys(name for model in models for name in _search(model).unusable_columns))
    unusable = [name for name in unusable if name not in columns]
    counts = sorted({_search(model).candidates for model in models})
    parts = []
    if counts[-1]:
        how_many = counted(counts[-1], "slice") if len(counts) == 1 else f"up to {counted(counts[-1], 'slice')}"
        parts.append(
            f"A slice is a set of {context.units} picked by one or two conditions. The search for those on which "
            f"{model_noun().indefinite} does worse than on the rest covered {how_many} by "
            f"{joined_few(columns, MOST_NAMED)}."
        )
    if unusable:
        parts.append(f"With one value, or no level large enough, {joined_few(unusable, MOST_NAMED)} gave no slice.")
    untested = [model for model in models if not _search(model).candidates]
    if untested:
        parts.append(f"No slice could be tested{_for_whom(context, untested)}, for want of {context.units} or classes.")
    sound = [model for model in models if _search(model).candidates and not model.slices]
    if sound:
        parts.append(
            f"With the search allowed for, no slice is worse by enough, and surely enough, to be named"
            f"{_for_whom(context, sound)}. That does not show that there is none."
        )
    return paragraph(sentences(*parts))


def _for_whom(context: Context, models: Sequence[ModelResult]) -> str:
    if len(context.audit.models) == 1:
        return ""
    return f" for {joined_few([context.label(model) for model in models], MOST_NAMED)}"


def _worst_of_each(models: Sequence[ModelResult]) -> list[tuple[ModelResult, SliceResult]]:
    """As many of each model's slices as there is room for."""
    each = max(MOST_NAMED // len(models), 1)
    return [(model, found) for model in models for found in model.slices[:each]][:MOST_NAMED]


def _in_words(context: Context, model: ModelResult, found: SliceResult) -> str:
    metric = _search(model).metric
    opening = f"{context.label(model)}, where" if len(context.audit.models) > 1 else "Where"
    return (
        f"{opening} {found.description}: {context.count(found.n)}, {measure_name(model, metric)} "
        f"{number(found.metrics[metric].value)} against {number(found.rest.metrics[metric].value)} on the rest."
    )


def _inside_and_rest(model: ModelResult, found: SliceResult, key: str) -> list[Record]:
    """The measure in the slice, and on the other rows. The latter's rival is the slice."""
    (inside,) = breakdown_of(model, By.SLICE).records_of(found.description, [key])
    return [inside, replace(inside, estimate=found.rest.metrics[key], rival=found.description)]


def _figure(context: Context, models: Sequence[ModelResult], key: str) -> Figure:
    """A row for each slice, with its measure in the model's colour and that of the other rows in grey."""
    listed = _worst_of_each(models)
    records = [record for model, found in listed for record in _inside_and_rest(model, found, key)]

    def row(record: Record) -> str:
        whose = f"{context.label(context.result(record))}, " if len(models) > 1 else ""
        return f"{level_of(record).name}\n({whose}n = {record.n:,})"

    def series(record: Record) -> Style:
        return "grey" if record.rival else context.style(context.result(record))

    legend: dict[Style, str] = {context.style(model): f"{model.name}, in the slice" for model, _ in listed}
    legend["grey"] = f"On the other {context.units}"
    chart = replace(forest(context, records, rows=row, series=series, references=CHANCE), legend=legend)
    measure = measure_name(models[0], key)
    caption = (
        f"The {measure} in each weak slice and on the other {context.units}{context.on_datasets(models)}, with "
        f"{context.interval}s that do not allow for the search."
    )
    if key in CHANCE:
        caption += " The dotted line marks guessing."
    total = sum(len(model.slices) for model in models)
    if total > len(listed):
        caption += f" Of {total} slices, {len(listed)} are drawn."
    values = some(f"{found.description} {number(found.metrics[key].value)}" for _, found in listed)
    alt = f"Forest plot of the {measure} in weak slices: {values}."
    return Figure(f"slices {key}", caption, alt, chart, records=tuple(records))


def _table(context: Context, models: Sequence[ModelResult], key: str) -> Table:
    """Every slice of the models that are judged by one measure."""
    each_slice, records = breakdowns(models, By.SLICE), []
    for breakdown in each_slice:
        for found in breakdown.result.slices:
            sizes = breakdown.records_of(found.description, with_sizes(each_slice, []))
            p = replace(sizes[0], measure="p", estimate=Estimate(found.p_adjusted))
            records += [*sizes, *_inside_and_rest(breakdown.result, found, key), p]

    def heading(record: Record) -> list[Cell]:
        if record.rival:
            return [Cell("On the rest")]
        return [Cell("Adjusted p" if record.measure == "p" else context.title(record))]

    notes = ["The p-values allow for the search, and the intervals do not."]
    if any(len(model.slices) > 1 for model in models):
        notes.append(f"Slices may share {context.units}, but each is weak without those found before it.")
    if any(len(model.slices) == MOST_SLICES for model in models):
        notes.append(f"The search stops at {MOST_SLICES} slices.")
    title = f"Weak slices by {measure_name(models[0], key)}, worst first"
    columns = Dimension(lambda record: (record.measure, bool(record.rival)), heading)
    return levels_table(context, f"slices {key}", title, records, columns=columns, notes=notes)
