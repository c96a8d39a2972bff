"""The confusion matrices of a study, side by side: estimated condition in the rows, real condition in the columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.answers import (
    all_unanswered_cell,
    answered_cells,
    counted_as_errors,
    has_refusals_by_class,
    matrix_decimals,
    unanswered_in,
)
from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import centred, group_row
from reportlib.document.classes.by_class import class_blocks, heat_maps_note
from reportlib.document.context import Context, by_dataset, by_model, is_plain_result
from reportlib.document.counting import merged_note
from reportlib.document.layout import batches
from reportlib.document.phrases import (
    WEIGHTED_NOTE,
    decision_phrase,
    runs_note,
    sentences,
    threshold_phrase,
    tuning_phrase,
)
from reportlib.document.study.grid import scope
from reportlib.metrics import METRICS
from reportlib.notation import amount
from reportlib.results.model import ModelResult

MOST_SIDE_BY_SIDE = 3  # models, at two columns each


def matrices(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    for alike in _of_the_same_classes(context.binary):
        for names in batches(list(by_model(alike)), MOST_SIDE_BY_SIDE):
            yield matrix_table(context, [model for model in alike if model.name in names])
    yield from heat_maps_note(context)
    for results in by_model(context.several).values():
        for model in results:
            for block in class_blocks(context, model):
                yield replace(block, folded=True) if isinstance(block, Table) else block


def _of_the_same_classes(models: Sequence[ModelResult]) -> list[list[ModelResult]]:
    """Full grids that can share a table's headings. A model or a data set may name the classes otherwise."""
    grids: dict[tuple[object, ...], list[ModelResult]] = {}
    for results in by_model(models).values():
        on_each_dataset = tuple((model.positive, model.negative) for model in results)
        for model in results:
            grids.setdefault((on_each_dataset, model.positive, model.negative), []).append(model)
    return list(grids.values())


def matrix_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """For models of the same two classes. Each rate stands under the real class that is its denominator."""
    words = context.words
    each_model = [results[0] for results in by_model(models).values()]
    positive, negative = each_model[0].positive or "", each_model[0].negative or ""
    names = [Cell(model.name, align="center", span=2, model=context.style(model)) for model in each_model]
    real = [centred(f"{words.real}: {name}") for _ in each_model for name in (positive, negative)]
    head = [[Cell(), *names], [Cell(words.estimated_axis), *real]]
    decimals = matrix_decimals(models)

    def count(mass: float, tone: str) -> Cell:
        return Cell(amount(mass, decimals), align="center", tone=tone)

    rows: list[Row] = []
    for dataset, alike in by_dataset(models).items():
        flagged, passed, unanswered, rates = [Cell(positive)], [Cell(negative)], [Cell(words.no_answer)], [Cell()]
        for model in alike:
            cells = answered_cells(model)
            flagged += [count(cells.tp, "right"), count(cells.fp, "wrong")]
            passed += [count(cells.fn, "wrong"), count(cells.tn, "right")]
            if model.abstains and not has_refusals_by_class(model):
                unanswered.append(all_unanswered_cell(model, 2))
            else:
                unanswered += [count(unanswered_in(model, real), "wrong") for real in (positive, negative)]
            rates += [_rates(model, decimals, "tpr", "fnr"), _rates(model, decimals, "fpr", "tnr")]
        rows += [group_row(dataset, len(flagged)), flagged, passed]
        if any(model.abstains for model in models):
            rows.append(unanswered)
        if not words.for_a_journal:
            rows.append(rates)
    fractions = "" if words.for_a_journal else ", with the four rates as fractions"
    caption = (
        f"{words.headings['matrices']} on {scope(context, list(by_dataset(models)))}{fractions}. "
        f"The {words.positive_class} is “{positive}”."
    )
    return Table("matrices", caption, head, rows, note=sentences(*_notes(context, each_model, models)))


def _rates(model: ModelResult, decimals: int, *keys: str) -> Cell:
    fractions = []
    for key in keys:
        rate = model.metrics[key]
        fraction = "/".join(amount(mass or 0, decimals) for mass in (rate.numerator, rate.denominator))
        fractions.append(f"{METRICS[key].short} {fraction}")
    return Cell("", tuple(fractions), align="center")


def _decisions(models: Sequence[ModelResult]) -> Iterator[str]:
    """How each model's calls were made. A rule that tuned them all is given once."""
    tunings = [tuning_phrase(model.threshold_rule) for model in models if model.threshold_rule.tuned]
    if len(tunings) == len(models) > 1 and len(set(tunings)) == 1:
        yield from (f"{model.name}: {threshold_phrase(model)}." for model in models)
        yield f"Each threshold was {tunings[0]}."
    else:
        yield from (f"{model.name}: {decision_phrase(model)}." for model in models)


def _notes(context: Context, each_model: Sequence[ModelResult], models: Sequence[ModelResult]) -> Iterator[str]:
    abstains = any(model.abstains for model in models)
    if not context.words.for_a_journal:
        yield (
            "In each matrix, the upper right cell holds the false positives (Type I errors) and the "
            f"{'middle' if abstains else 'lower'} left one the false negatives (Type II errors)."
        )
    yield merged_note(models)
    if abstains:
        yield counted_as_errors(context.words, models)
    yield from _decisions([model for model in each_model if not is_plain_result(context, model)])
    tuned = next((model for model in models if model.cross_validated), None)
    if tuned:
        yield f"The counts on {tuned.dataset} are not cross-validated."
    if any(model.weighted for model in models):
        yield WEIGHTED_NOTE
    yield runs_note(models)
