"""Each class's results, the worst first, with what it is taken for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.answers import has_refusals_by_class, unanswered_in
from reportlib.document.blocks import Block, Cell, Paragraph, Table, paragraph
from reportlib.document.cells import DASH, centred, count_cell, header, metric_cell, numeric, undefined_in
from reportlib.document.classes.confusions import Mistake, all_mistakes, mistakes_of, mostly_lost, weakest
from reportlib.document.classes.matrix import MOST_IN_TABLE, heat_map, matrix_table
from reportlib.document.context import Context, by_model
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import BANDS_NOTE, runs_note, sentences
from reportlib.notation import amount, percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult

COLUMNS = {"tpr": "Recall", "ppv": "Precision", "f1": "F1"}
FURTHER_COLUMNS = {"tnr": "Specificity", "average_precision": "Average precision", "auc": "AUC"}
MOST_WEAKEST = 15  # classes, which fill about half a page
MOST_ROWS = 200  # of all models' classes together; more would be a book on paper
MOST_MISTAKES = 2  # for each class: as many lines as its other cells have
MOST_IN_FULL = 4  # results with a heat map and an open table each; more would bury the sections below


def class_blocks(context: Context, model: ModelResult) -> Iterator[Block]:
    """One model's matrix, and its results by class."""
    if len(model.classes) <= MOST_IN_TABLE:
        yield matrix_table(model, context.words)
    elif any(model is drawn for drawn in _with_heat_maps(context)):
        yield from filter(None, [heat_map(model, context.words)])

    worst, others = weakest(model, MOST_WEAKEST)
    lists_all = sum(len(result.classes) for result in context.several) <= MOST_ROWS
    yield replace(_weakest_table(context, model, worst, lists_all), folded=len(context.several) > MOST_IN_FULL)
    if len(model.classes) <= MOST_IN_TABLE:
        yield _against_the_rest(context, model)
    elif others and lists_all:
        yield replace(class_table(context, model, others, "other classes", "the other classes"), folded=True)
    elif lost := mostly_lost(model, others):
        yield _also_lost(model, lost)


def _weakest_table(context: Context, model: ModelResult, worst: Sequence[ClassResult], lists_all: bool) -> Table:
    if len(worst) == len(model.classes):
        return class_table(context, model, worst, "classes", "each class, the lowest recall first")
    which = f"the {len(worst)} weakest of {len(model.classes):,} classes, the lowest recall first"
    table = class_table(context, model, worst, "classes", which)
    chosen = "These are the classes whose recall has the lowest upper bounds."
    elsewhere = "" if lists_all else "The others are not listed."
    return replace(table, note=sentences(chosen, elsewhere, table.note))


def heat_maps_note(context: Context) -> Iterator[Paragraph]:
    """Whose matrix is drawn, if not every model's."""
    drawn = _with_heat_maps(context)
    if len(drawn) == sum(len(model.classes) > MOST_IN_TABLE for model in context.several):
        return
    whose = ""
    if any(map(all_mistakes, drawn)):
        where = context.on_dataset(drawn[-1])
        whose = f"A heat map is drawn only for {drawn[0].name}, whose accuracy{where} no other {model_noun()} exceeds."
    yield paragraph(sentences(whose, "Every matrix is in report.json, if that was written."))


def _with_heat_maps(context: Context) -> list[ModelResult]:
    """Every result with too many classes for a table or, of many, the best model's on the first and last data set."""
    wide = [model for model in context.several if len(model.classes) > MOST_IN_TABLE]
    if len(wide) <= MOST_IN_FULL:
        return wide
    best = max(by_model(wide).values(), key=lambda results: results[-1].metrics["accuracy"].value or 0)
    return best if len(best) <= MOST_IN_FULL else [best[0], best[-1]]


def class_table(context: Context, model: ModelResult, classes: Sequence[ClassResult], key: str, which: str) -> Table:
    """These classes, each with its main measures and what it is taken for."""
    keys = list(COLUMNS)
    head = header(["Class", "Most often taken for"], ["n", *COLUMNS.values()])
    if has_refusals_by_class(model):
        head.append(numeric("Unanswered"))
    rows = []
    for result in classes:
        measures = [metric_cell(context, result, metric) for metric in keys]
        if has_refusals_by_class(model):
            measures.append(count_cell(unanswered_in(model, result.name)))
        rows.append([Cell(result.name), _taken_for(model, result), count_cell(result.positives), *measures])
    note = sentences(
        "Shares are by weight." if model.weighted else "",
        "The unanswered are sums of weights." if model.weighted and has_refusals_by_class(model) else "",
        runs_note([model]),
        undefined_in([(f"“{result.name}”", result) for result in classes], keys),
    )
    return Table(
        f"{key} {model.key}", f"{model.key}: {which}, with {context.level} intervals.", [head], rows, note=note
    )


def _against_the_rest(context: Context, model: ModelResult) -> Table:
    """Further measures of each of a few classes. Among many, specificity and AUC are nearly all close to 1."""
    keys = [key for key in FURTHER_COLUMNS if any(key in result.metrics for result in model.classes)]
    head = header(["Class"], [FURTHER_COLUMNS[key] for key in keys])
    rows = [[Cell(result.name), *(metric_cell(context, result, key) for key in keys)] for result in model.classes]
    note = undefined_in([(f"“{result.name}”", result) for result in model.classes], keys)
    if "auc" in keys and context.audit.bands:
        note = sentences(BANDS_NOTE, note)
        head.append(centred("Band"))
        for row, result in zip(rows, model.classes, strict=True):
            row.append(centred(result.band or DASH))
    caption = f"{model.key}: each class against the rest, with {context.level} intervals."
    return Table(f"against the rest {model.key}", caption, [head], rows, note=note, folded=True)


def _taken_for(model: ModelResult, result: ClassResult) -> Cell:
    mistakes = mistakes_of(model, result.name)[:MOST_MISTAKES]
    if not mistakes:
        return Cell(DASH)
    commonest, *others = (f"“{mistake.estimated}”: {_how_often(model, mistake)}" for mistake in mistakes)
    return Cell(commonest, tuple(others))


def _how_often(model: ModelResult, mistake: Mistake) -> str:
    """Such as: 31 (91%). Sums of weights count nothing, so they are left out."""
    if model.weighted:
        return percent(mistake.share)
    return f"{amount(round(mistake.mass, 1) or mistake.mass)} ({percent(mistake.share)})"


def _also_lost(model: ModelResult, lost: Sequence[Mistake]) -> Paragraph:
    listed = "; ".join(f"“{mistake.real}” for “{mistake.estimated}”: {_how_often(model, mistake)}" for mistake in lost)
    return paragraph(f"{model.key} also takes most of each of these classes for one other. {listed}.", role="small")
