"""The confusion matrix of several classes: a table while that fits, and then a heat map."""

from collections.abc import Sequence

from reportlib.document.alignment import rounded_alike
from reportlib.document.answers import (
    NO_ANSWER,
    all_unanswered_cell,
    has_refusals_by_class,
    matrix_decimals,
    unanswered_in,
)
from reportlib.document.blocks import Cell, Figure, Table
from reportlib.document.cells import centred, header, number_cell
from reportlib.document.classes.confusions import Mistake, all_mistakes, confused_together, most_confused
from reportlib.document.nouns import row_noun
from reportlib.document.phrases import WEIGHTED_NOTE, decision_phrase, runs_note, sentences, some
from reportlib.document.vocabulary import Vocabulary
from reportlib.figures.charts import HeatMap
from reportlib.notation import amount, percent
from reportlib.results.model import ModelResult

MOST_IN_TABLE = 12  # classes; a wider matrix does not fit a page
MOST_IN_HEAT_MAP = 64  # classes, whose names can still be read at a page's width
MOST_CONFUSED = 40  # of more classes than that, these few get larger names
LARGE_MISTAKE = 0.1  # of a real class; smaller ones are left plain, so that these stand out


def matrix_table(model: ModelResult, words: Vocabulary) -> Table:
    """The whole matrix, with each class's recall beneath."""
    assert model.matrix
    names = list(model.matrix)
    large = {(mistake.real, mistake.estimated) for mistake in all_mistakes(model) if mistake.share >= LARGE_MISTAKE}
    tones = dict.fromkeys(large, "wrong") | {(name, name): "right" for name in names}
    decimals = matrix_decimals([model])
    head = [[Cell(), centred(words.real_axis, span=len(names))], header([words.estimated_axis], names)]
    rows = []
    for estimated in names:
        row = [Cell(estimated)]
        for real in names:
            tone = tones.get((real, estimated), "")
            row.append(Cell(amount(model.matrix[real][estimated], decimals), align="right", tone=tone))
        rows.append(row)
    if has_refusals_by_class(model):
        rows.append([Cell(NO_ANSWER), *(_unanswered_cell(model, real, decimals) for real in names)])
    elif model.abstains:
        rows.append([Cell(NO_ANSWER), all_unanswered_cell(model, len(names))])
    foot = [[Cell("Recall"), *rounded_alike([number_cell(result.metrics["tpr"].value) for result in model.classes])]]
    caption = f"Confusion matrix of {model.key}, from {decision_phrase(model)}."
    note = sentences(
        "Errors that take a tenth or more of a real class are in bold."
        if any(cell.tone == "wrong" for row in rows for cell in row)
        else "",
        f"Unanswered {row_noun().plural} count as errors in the recall." if model.abstains else "",
        WEIGHTED_NOTE if model.weighted else "",
        runs_note([model]),
    )
    return Table(f"matrix {model.key}", caption, head, rows, foot, note)


def _unanswered_cell(model: ModelResult, real: str, decimals: int) -> Cell:
    assert model.matrix
    mass = unanswered_in(model, real)
    is_large = mass > 0 and mass / (mass + sum(model.matrix[real].values())) >= LARGE_MISTAKE
    return Cell(amount(mass, decimals), align="right", tone="wrong" if is_large else "")


def heat_map(model: ModelResult, words: Vocabulary) -> Figure | None:
    """The matrix, or of very many classes its most confused part. A model that never errs has none."""
    mistakes = all_mistakes(model)
    if not mistakes:
        return None
    names = [result.name for result in model.classes]
    extent = ""
    if len(names) > MOST_IN_HEAT_MAP:
        names = most_confused(mistakes, MOST_CONFUSED)
        extent = f"Only the {len(names)} most confused of the {len(model.classes):,} classes are drawn."
    caption = sentences(
        f"Confusion matrix of {model.key}, from {decision_phrase(model)}.",
        "Each cell is a weighted share of its real class."
        if model.weighted
        else "Each cell is a share of its real class.",
        "Classes that are confused stand together.",
        extent,
        runs_note([model]),
    )
    chart = _chart(model, confused_together(names, mistakes), words)
    return Figure(f"matrix {model.key}", caption, _alt_text(mistakes, names), chart)


def _chart(model: ModelResult, names: Sequence[str], words: Vocabulary) -> HeatMap:
    assert model.matrix
    columns, totals = [], model.class_masses
    for real in names:
        row = model.matrix[real]
        total = totals[real]
        masses = [row.get(estimated, 0) for estimated in names]
        if has_refusals_by_class(model):
            masses.append(unanswered_in(model, real))
        columns.append([mass / total if total else 0 for mass in masses])
    last_row = NO_ANSWER if has_refusals_by_class(model) else None
    return HeatMap(names, columns, across=words.real_axis, down=words.estimated_axis, last_row=last_row)


def _alt_text(mistakes: Sequence[Mistake], names: Sequence[str]) -> str:
    drawn = [mistake for mistake in mistakes if mistake.real in names and mistake.estimated in names]
    largest = sorted(drawn, key=lambda mistake: -mistake.share)[:3]
    listed = some(f"{percent(share)} of “{real}” taken for “{estimated}”" for real, estimated, _, share in largest)
    return f"Heat map of the confusion matrix. The largest errors: {listed}."
