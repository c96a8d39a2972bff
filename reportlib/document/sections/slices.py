"""Where does a model fail? The slices that a search found."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, bullets, paragraph
from reportlib.document.cells import count_cell, estimate_cell, header, model_title, numeric
from reportlib.document.context import Context, is_binary
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences, some
from reportlib.document.wording.slices import MEASURE_NAMES
from reportlib.errors import counted
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.metrics import METRICS
from reportlib.notation import joined_few, number, p_value
from reportlib.results.model import ModelResult
from reportlib.results.slices import SliceResult, SliceSearch
from reportlib.stats.estimate import Estimate
from reportlib.stats.slices.search import MOST_SLICES

MOST_NAMED = 12  # columns or models in one sentence
MOST_LISTED = 10  # slices in words, and in a figure; the table has all
CHANCE = {"auc": 0.5, "balanced_accuracy": 0.5}  # what guessing gives, with two classes


def slices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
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
        yield slices_figure(context, alike, metric)
        yield slices_table(context, alike, metric)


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
    each = max(MOST_LISTED // len(models), 1)
    return [(model, found) for model in models for found in model.slices[:each]][:MOST_LISTED]


def _in_words(context: Context, model: ModelResult, found: SliceResult) -> str:
    metric = _search(model).metric
    opening = f"{context.label(model)}, where" if len(context.audit.models) > 1 else "Where"
    return (
        f"{opening} {found.description}: {context.count(found.n)}, {MEASURE_NAMES[metric]} "
        f"{number(found.metrics[metric].value)} against {number(found.rest.metrics[metric].value)} on the rest."
    )


def slices_chart(context: Context, listed: Sequence[tuple[ModelResult, SliceResult]], metric: str) -> Forest:
    """A row for each slice, with its measure in the model's colour and that of the other rows in grey."""
    series: dict[Style, list[Estimate | None]] = {}
    legend: dict[Style, str] = {}
    rows = []
    for place, (model, found) in enumerate(listed):
        style = context.style(model)
        series.setdefault(style, [None] * len(listed))[place] = found.metrics[metric]
        legend[style] = f"{model.name}, in the slice"
        dataset = f"{model.dataset}, " if context.is_grid else ""
        rows.append(f"{found.description}\n({dataset}n = {found.n:,})")
    series["grey"] = [found.rest.metrics[metric] for _, found in listed]
    legend["grey"] = f"On the other {context.units}"
    return Forest(rows, [Panel(METRICS[metric].short, series, CHANCE.get(metric))], legend)


def slices_figure(context: Context, models: Sequence[ModelResult], metric: str) -> Figure:
    """The chart of the models that are judged by one measure, with its caption."""
    listed = _worst_of_each(models)
    caption = (
        f"The {MEASURE_NAMES[metric]} in each weak slice and on the other {context.units}, with {context.level} "
        "intervals that do not allow for the search."
    )
    if metric in CHANCE:
        caption += " The dotted line marks guessing."
    total = sum(len(model.slices) for model in models)
    if total > len(listed):
        caption += f" Of {total} slices, {len(listed)} are drawn."
    values = some(f"{found.description} {number(found.metrics[metric].value)}" for _, found in listed)
    alt = f"Forest plot of the {MEASURE_NAMES[metric]} in weak slices: {values}."
    return Figure(f"slices {metric}", caption, alt, slices_chart(context, listed, metric))


def slices_table(context: Context, models: Sequence[ModelResult], metric: str) -> Table:
    """Every slice of the models that are judged by one measure."""
    with_positives = is_binary(models[0])
    sizes = ["n", "Positives"] if with_positives else ["n"]
    head = header(["Slice"], [*sizes, METRICS[metric].short, "On the rest", "Adjusted p"])
    rows: list[Row] = []
    for model in models:
        rows += model_title(context, model, len(head))
        for found in model.slices:
            counts = [found.n, found.positives] if with_positives else [found.n]
            measures = [estimate_cell(part.metrics[metric]) for part in (found, found.rest)]
            p = numeric(p_value(found.p_adjusted))
            rows.append([Cell(found.description), *map(count_cell, counts), *measures, p])
    caption = f"Weak slices by {MEASURE_NAMES[metric]}, worst first, with {context.level} intervals."
    note = "The p-values allow for the search, and the intervals do not."
    if any(len(model.slices) > 1 for model in models):
        note += f" Slices may share {context.units}, but each is weak without those found before it."
    if any(len(model.slices) == MOST_SLICES for model in models):
        note += f" The search stops at {MOST_SLICES} slices."
    return Table(f"slices {metric}", caption, [head], rows, note=note, folded=True)
