"""Confusion matrices: estimated condition in the rows, real condition in the columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain

from reportlib.document.blocks import Block, Cell, Heading, Row, Table, paragraph
from reportlib.document.cells import all_unanswered_cell, centred, group_row, mass_cell
from reportlib.document.classes import class_blocks, heat_maps_note
from reportlib.document.confusions import has_refusals_by_class, unanswered_in
from reportlib.document.context import Context
from reportlib.document.drawn import featured
from reportlib.document.layout import FEW, MOST_COLUMNS, batches, grouped
from reportlib.document.notes import APPARENT_COUNTS_NOTE, calls_note, decisions_note, merged_note, undefined_note
from reportlib.document.phrases import decision_phrase, runs_note, sentences, weights_note
from reportlib.document.picking import by_dataset, by_model, is_binary
from reportlib.document.sections.labels import labels_table
from reportlib.document.supplement import folded
from reportlib.document.tables import Dimension
from reportlib.document.verdicts import leader
from reportlib.metrics import METRICS
from reportlib.notation import amount, amount_decimals, interval, joined, point, stated_percent
from reportlib.results.model import ModelResult
from reportlib.results.performance import Confusion
from reportlib.results.records import CONFUSION_CELLS, Record, Role, in_role, measured
from reportlib.stats.estimate import Estimate

CELL_NAMES = {"tp": "true positive", "fp": "false positive", "fn": "false negative", "tn": "true negative"}
RATES = ("tpr", "fpr", "fnr", "tnr")  # as they stand under the four counts
RATES_BY_CLASS = (("tpr", "fnr"), ("fpr", "tnr"))
MOST_LINES = 60  # of matrices in the main part
FRAME_LINES = 5  # of a compact matrix of two classes, or around the rows of a larger one
LABEL_CELLS = {"tp": "Given (TP)", "fn": "Missed (FN)", "fp": "Given (FP)", "tn": "Not given (TN)"}


def matrices(context: Context) -> Iterator[Block]:
    """A few models' only matrices of two classes get a table each. More share compact ones."""
    if not context.labelled:
        return
    is_in_full = len(context.binary) == len(by_model(context.binary)) <= MOST_COLUMNS
    if context.binary and context.explains:
        yield paragraph(
            "Each rate stands under the real class that is its denominator. TPR and FNR share the real positives "
            "and add up to 1; FPR and TNR share the real negatives and add up to 1."
        )
    *_, on_last = by_dataset(context.labelled).values()
    best = leader(context, on_last)[0].key
    in_main_part = {best, *(model.key for model in _featured(context))}
    if not is_in_full:
        for is_main, placed in grouped(context.binary, lambda model: model.key in in_main_part).items():
            for alike in _of_the_same_classes(placed):
                for names in batches(list(by_model(alike)), MOST_COLUMNS // 2):
                    compact = _side_by_side(context, [model for model in alike if model.name in names])
                    yield replace(compact, folded=not is_main)
    yield from heat_maps_note(context)
    for model in (*(context.binary if is_in_full else ()), *context.several):
        blocks = [_in_full(context, model)] if is_binary(model) else [*class_blocks(context, model, model.key == best)]
        if len(context.audit.models) > 1:
            yield Heading(context.label(model), 2)
        yield from blocks if model.key in in_main_part else folded(blocks)
    if context.is_multilabel:
        yield _of_labels(context, context.labelled)


def _featured(context: Context) -> Sequence[ModelResult]:
    """The results whose matrices fill about a page and a half. A field's report has only the best of many."""
    if not context.in_main_part("matrices"):
        return context.labelled
    if context.config.preset and len(context.labelled) > FEW:
        return []
    most_classes = max((len(model.classes) for model in context.several), default=0)
    room = MOST_LINES // (most_classes + FRAME_LINES)
    return featured(context.labelled, max(room, 1))


def _answered_cells(model: ModelResult) -> Confusion:
    """The four cells, without what stands in the extra row of the unanswered."""
    cells = model.answered.confusion if model.answered else model.confusion
    assert cells
    return cells


def _decimals(models: Iterable[ModelResult]) -> int:
    """Those of every count in a table of these models' matrices. Only weights and runs make any."""
    masses: list[float] = []
    for model in models:
        masses += astuple(_answered_cells(model))
        masses += [unanswered_in(model, real) for real in (model.positive, model.negative)]
    return amount_decimals(masses)


def _counts(model: ModelResult, decimals: int) -> list[Row]:
    """The two rows of the calls, and that of the unanswered."""
    cells = _answered_cells(model)
    unanswered = [(unanswered_in(model, real), "wrong") for real in (model.positive, model.negative)]
    rows = [(cells.tp, "right"), (cells.fp, "wrong")], [(cells.fn, "wrong"), (cells.tn, "right")], unanswered
    counts = [[mass_cell(mass, decimals, "center", tone) for mass, tone in row] for row in rows]
    if model.abstains and not has_refusals_by_class(model):
        counts[-1] = [all_unanswered_cell(model, 2)]
    return counts


def _fraction(rate: Estimate, decimals: int) -> str:
    return "/".join(amount(mass or 0, decimals) for mass in (rate.numerator, rate.denominator))


def _in_full(context: Context, model: ModelResult) -> Table:
    """The four counts with their names, and each rate under the real class that is its denominator."""
    words, decimals = context.words, _decimals([model])
    positive, negative = model.positive or "", model.negative or ""

    def named(cell: Cell, key: str) -> Cell:
        error_type = f" ({words.error_types[key]})" if key in words.error_types else ""
        return replace(cell, notes=(CELL_NAMES[key] + error_type,), slot=key)

    (tp, fp), (fn, tn), unanswered = _counts(model, decimals)
    head = [
        [Cell(), centred(words.real_axis, span=2)],
        [Cell(words.estimated_axis), centred(positive), centred(negative)],
    ]
    rows = [[Cell(positive), named(tp, "tp"), named(fp, "fp")], [Cell(negative), named(fn, "fn"), named(tn, "tn")]]
    if model.abstains:
        rows.append([Cell(words.no_answer), *unanswered])
    rates = in_role(model, Role.REPORTED, model.metrics, RATES)
    tpr, fpr, fnr, tnr = (_rate_cell(context, rate, decimals) for rate in rates)
    notes = [*_notes(context, [model]), undefined_note(context, rates)]
    if model.cross_validated:
        held_out = [f"{words.noun(one.measure)} is {point(one.estimate)}" for one in measured([model], ["tpr", "fpr"])]
        notes.append(f"These are the apparent counts and rates. Cross-validated, {joined(held_out)}.")
    label = context.label(model)
    caption = f"{words.matrix} of {label}, from {decision_phrase(model)}. The {words.positive_class} is “{positive}”."
    foot = [[Cell(), tpr, fpr], [Cell(), fnr, tnr]]
    return Table(f"matrix {label}", caption, head, rows, foot, sentences(*notes), keeps_order=True)


def _rate_cell(context: Context, record: Record, decimals: int) -> Cell:
    key, rate = record.measure, record.estimate
    formula = f"{METRICS[key].formula} = " if context.explains and not context.result(record).abstains else ""
    lines = [f"{formula}{_fraction(rate, decimals)} = {point(rate)}"]
    if rate.value is not None:
        lines.append(f"{stated_percent(context.audit.confidence)} {context.words.short_interval} {interval(rate)}")
    name = context.words.rates[key]
    saved = (("numerator", rate.numerator or 0), ("denominator", rate.denominator or 0), ("note", name))
    return Cell(name, tuple(lines), "center", slot=key, record=record, saved=saved)


def _notes(context: Context, models: Sequence[ModelResult]) -> Iterator[str]:
    yield merged_note(models)
    if any(model.abstains for model in models):
        case = f"An {context.words.unanswered} case"
        yield f"{case} counts against the rates of its real class, so FNR and FPR include it."
    if any(model.abstains and not has_refusals_by_class(model) for model in models):
        yield "Where there are only a few, they are not given by class."
    yield weights_note(models, "The cells")
    yield runs_note(models)


def _of_the_same_classes(models: Sequence[ModelResult]) -> list[list[ModelResult]]:
    """Full grids that can share a table's headings. A model or a data set may name the classes otherwise."""
    classes = {
        name: tuple((model.dataset, model.positive, model.negative) for model in results)
        for name, results in by_model(models).items()
    }
    return list(grouped(models, lambda model: (classes[model.name], model.positive, model.negative)).values())


def _side_by_side(context: Context, models: Sequence[ModelResult]) -> Table:
    """For models of the same two classes: two columns for each, and a section for each data set."""
    words, decimals = context.words, _decimals(models)
    each = [first for first, *_ in by_model(models).values()]
    positive, negative = each[0].positive or "", each[0].negative or ""
    names = [Cell(model.name, align="center", span=2, model=context.style(model)) for model in each]
    real = [centred(f"{words.real}: {name}") for _ in each for name in (positive, negative)]
    abstains = any(model.abstains for model in models)
    rows: list[Row] = []
    for dataset, alike in by_dataset(models).items():
        if context.dataset_name(dataset):
            rows.append(group_row(dataset, len(real) + 1))
        counts = [_counts(model, decimals) for model in alike]
        for place, title in enumerate([positive, negative, words.no_answer] if abstains else [positive, negative]):
            rows.append([Cell(title), *chain.from_iterable(of_model[place] for of_model in counts)])
        rows.append([Cell(), *(_fractions(one, decimals, keys) for one in alike for keys in RATES_BY_CLASS)])
    caption = (
        f"{words.headings['matrices']}{context.on_datasets(models)}, with the four rates as fractions. "
        f"The {words.positive_class} is “{positive}”."
    )
    notes = [_where_errors_stand(context, abstains), *_notes(context, models), decisions_note(context, models)]
    tuned = next((model for model in models if model.cross_validated), None)
    if tuned:
        notes.append(f"The counts{context.on_dataset(tuned)} do not allow for the tuning.")
    head = [[Cell(), *names], [Cell(words.estimated_axis), *real]]
    return Table("matrices", caption, head, rows, note=sentences(*notes), keeps_order=True)


def _fractions(model: ModelResult, decimals: int, keys: Sequence[str]) -> Cell:
    rates = {METRICS[key].short: model.metrics[key] for key in keys}
    saved: list[tuple[str, float]] = []
    for name, rate in rates.items():
        saved += [(f"{name} numerator", rate.numerator or 0), (f"{name} denominator", rate.denominator or 0)]
    lines = tuple(f"{name} {_fraction(rate, decimals)}" for name, rate in rates.items())
    return Cell("", lines, align="center", saved=tuple(saved))


def _where_errors_stand(context: Context, abstains: bool) -> str:
    types = context.words.error_types
    if not types:
        return ""
    return (
        f"In each matrix, the upper right cell holds the false positives ({types['fp']}s) and the "
        f"{'middle' if abstains else 'lower'} left one the false negatives ({types['fn']}s)."
    )


def _of_labels(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each label's matrix as one row, with the one rate that the table of labels lacks."""

    def heading(record: Record) -> list[Cell]:
        truth = "Has the label" if record.measure in ("tp", "fn") else "Does not have it"
        return [Cell(truth), Cell(LABEL_CELLS.get(record.measure) or context.title(record))]

    notes = [
        "A false positive (FP) is a Type I error, and a false negative (FN) a Type II error.",
        calls_note(context, models),
        APPARENT_COUNTS_NOTE if any(model.cross_validated for model in models) else "",
        weights_note(models),
    ]
    title, columns = "The confusion matrix and specificity of each label", Dimension(lambda one: one.measure, heading)
    built = labels_table(context, "matrices", title, models, [*CONFUSION_CELLS, "tnr"], notes, columns)
    return replace(built, folded=len(models) > (1 if context.config.preset else 2))
