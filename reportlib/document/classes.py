"""The matrix of several classes, as a table while that fits and then as a heat map, and each class's results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Table, paragraph
from reportlib.document.cells import DASH, all_unanswered_cell, centred, header, mass_cell, record_cell
from reportlib.document.confusions import (
    Mistake,
    all_mistakes,
    confused_together,
    gravest_first,
    has_refusals_by_class,
    mistakes_of,
    most_confused,
    mostly_lost,
    unanswered_in,
)
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_COLUMNS, MOST_OVERLAID
from reportlib.document.phrases import capitalised, decision_phrase, runs_note, sentences, some, weights_note
from reportlib.document.picking import by_model
from reportlib.document.tables import UNDIVIDED, Dimension, each_measure, table
from reportlib.document.vocabulary import OF_A_CLASS, Vocabulary, model_noun
from reportlib.figures.charts import HeatMap
from reportlib.notation import amount, amount_decimals, percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Record, breakdown_of, level_of, without_interval
from reportlib.stats.estimate import Estimate

MOST_IN_TABLE = 12  # classes; a wider matrix does not fit a page
MOST_IN_HEAT_MAP = 64  # classes, whose names can still be read at a page's width
MOST_CONFUSED = 40  # of more classes than that, these few get larger names
MOST_WEAKEST = 15  # classes, which fill about half a page
MOST_CLASS_ROWS = 200  # of all models' classes together; more would be a book on paper
LARGE_MISTAKE = 0.1  # of a real class; smaller ones are left plain, so that these stand out
ORDER_OF_CLASSES = "Classes are ranked by their errors times their error rate."


def class_blocks(context: Context, model: ModelResult, is_best: bool) -> Iterator[Block]:
    """One result's matrix, and its results by class, the worst first. The main part has only the best one's."""
    if len(model.classes) <= MOST_IN_TABLE:
        # Among many cells few hold errors, and the table of classes names the commonest.
        is_detail = bool(context.config.preset) and len(model.classes) > MOST_COLUMNS
        yield replace(_matrix_table(context, model), folded=is_detail)
    elif all_mistakes(model) and any(model is drawn for drawn in _with_heat_maps(context)):
        yield _heat_map(context, model)
    in_order = gravest_first(model)
    worst, others = in_order[:MOST_WEAKEST], in_order[MOST_WEAKEST:]
    lists_all = sum(len(result.classes) for result in context.several) <= MOST_CLASS_ROWS
    which, notes = "each class, the weakest first", [ORDER_OF_CLASSES]
    if others:
        which = f"the {len(worst)} weakest of {len(model.classes):,} classes"
        notes += [] if lists_all else ["The others are not listed."]
    weakest_table = _class_table(context, model, worst, "classes", which, notes)
    yield replace(weakest_table, folded=not is_best)
    if others and lists_all:
        yield _class_table(context, model, others, "other classes", "the other classes")
    elif lost := mostly_lost(model, others):
        listed = "; ".join(f"“{one.real}” for “{one.estimated}”: {_how_often(model, one)}" for one in lost)
        subject = context.label(model)
        yield paragraph(f"{subject} also takes most of each of these classes for one other. {listed}.", role="small")


def _class_table(
    context: Context,
    model: ModelResult,
    classes: Sequence[ClassResult],
    key: str,
    which: str,
    notes: Sequence[str] = (),
) -> Table:
    """These classes, each with its main measures and what it is taken for."""
    breakdown, records = breakdown_of(model, By.CLASS), []
    keys = ["positives", *PROFILES[model.task].by_class]
    if len(model.classes) <= MOST_COLUMNS:  # among many, nearly every AUC is close to 1
        keys.append("auc")
    for name in (result.name for result in classes):
        size, *rates = breakdown.records_of(name, keys)
        unanswered = replace(size, measure="n", estimate=Estimate(unanswered_in(model, name)))
        records += [size, *rates, unanswered] if has_refusals_by_class(model) else [size, *rates]

    def heading(record: Record) -> list[Cell]:
        name = level_of(record).name
        mistakes = [f"“{one.estimated}”: {_how_often(model, one)}" for one in mistakes_of(model, name)[:2]]
        commonest, *others = mistakes or [DASH]
        return [Cell(name), Cell(commonest, tuple(others))]

    if model.weighted:
        of_refusals = "The unanswered are sums of weights." if has_refusals_by_class(model) else ""
        notes = [*notes, "Shares are by weight.", of_refusals]
    key, title = f"{key} {context.label(model)}", f"{context.label(model)}: {which}"
    rows = Dimension(level_of, heading, ["Class", "Most often taken for"])
    columns = each_measure(context, {"positives": "n", "n": capitalised(context.words.unanswered)})
    return table(context, key, title, records, rows=rows, columns=columns, sections=UNDIVIDED, notes=notes, folded=True)


def _how_often(model: ModelResult, mistake: Mistake) -> str:
    """Such as: 31 (91%). Sums of weights count nothing, so they are left out."""
    if model.weighted:
        return percent(mistake.share)
    return f"{amount(round(mistake.mass, 1) or mistake.mass)} ({percent(mistake.share)})"


def _matrix_table(context: Context, model: ModelResult) -> Table:
    """The whole matrix, with each class's recall beneath."""
    assert model.matrix
    words, names = context.words, list(model.matrix)
    masses = {real: [row[estimated] for estimated in names] for real, row in model.matrix.items()}
    if has_refusals_by_class(model):
        masses = {real: [*column, unanswered_in(model, real)] for real, column in masses.items()}
    decimals = amount_decimals(list(chain(*masses.values())))

    def cell(real: str, place: int) -> Cell:
        mass = masses[real][place]
        is_large = mass > 0 and mass / model.class_masses[real] >= LARGE_MISTAKE
        tone = "wrong" if is_large else ""
        return mass_cell(mass, decimals, "right", "right" if place == names.index(real) else tone)

    titles = [*names, words.no_answer] if has_refusals_by_class(model) else names
    rows = [[Cell(title), *(cell(real, place) for real in names)] for place, title in enumerate(titles)]
    if model.abstains and not has_refusals_by_class(model):
        rows.append([Cell(words.no_answer), all_unanswered_cell(model, len(names))])
    recalls = map(without_interval, breakdown_of(model, By.CLASS).records(["tpr"]))
    foot = [[Cell(OF_A_CLASS["tpr"]), *(record_cell(context, recall) for recall in recalls)]]
    head = [[Cell(), centred(words.real_axis, span=len(names))], header([words.estimated_axis], names)]
    has_large = any(one.tone == "wrong" for one in chain(*rows))
    note = sentences(
        "In bold are the diagonal, and errors that take a tenth or more of a real class." if has_large else "",
        f"{context.unanswered_units} count as errors in the recall." if model.abstains else "",
        weights_note([model], "The cells"),
        runs_note([model]),
    )
    return Table(f"matrix {context.label(model)}", _caption(context, model), head, rows, foot, note, keeps_order=True)


def _caption(context: Context, model: ModelResult) -> str:
    return f"Confusion matrix of {context.label(model)}, from {decision_phrase(model)}."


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
    if len(wide) <= MOST_OVERLAID:
        return wide
    best = max(by_model(wide).values(), key=lambda results: results[-1].metrics["accuracy"].value or 0)
    return best if len(best) <= MOST_OVERLAID else [best[0], best[-1]]


def _heat_map(context: Context, model: ModelResult) -> Figure:
    """The matrix, or of very many classes its most confused part."""
    mistakes, names, extent = all_mistakes(model), [result.name for result in model.classes], ""
    if len(names) > MOST_IN_HEAT_MAP:
        names = most_confused(mistakes, MOST_CONFUSED)
        extent = f"Only the {len(names)} most confused of the {len(model.classes):,} classes are drawn."
    caption = sentences(
        _caption(context, model),
        f"Each cell is a {'weighted ' if model.weighted else ''}share of its real class.",
        "Classes that are confused stand together.",
        extent,
        runs_note([model]),
    )
    drawn = [mistake for mistake in mistakes if mistake.real in names and mistake.estimated in names]
    largest = sorted(drawn, key=lambda mistake: -mistake.share)[:FEW]
    listed = some(f"{percent(share)} of “{real}” taken for “{estimated}”" for real, estimated, _, share in largest)
    alt = f"Heat map of the confusion matrix. The largest errors: {listed}."
    chart = _heat_map_chart(context.words, model, confused_together(names, mistakes))
    return Figure(f"matrix {context.label(model)}", caption, alt, chart)


def _heat_map_chart(words: Vocabulary, model: ModelResult, names: Sequence[str]) -> HeatMap:
    assert model.matrix
    columns = []
    for real in names:
        row = model.matrix[real]
        total = model.class_masses[real]
        masses = [row.get(estimated, 0) for estimated in names]
        if has_refusals_by_class(model):
            masses.append(unanswered_in(model, real))
        columns.append([mass / total if total else 0 for mass in masses])
    last_row = words.no_answer if has_refusals_by_class(model) else None
    return HeatMap(names, columns, across=words.real_axis, down=words.estimated_axis, last_row=last_row)
