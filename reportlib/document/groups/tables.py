"""The tables of one column's levels: measures, counts and ratios, and calibration."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.calibration_errors import errors_note
from reportlib.document.cells import (
    NOT_APPLICABLE,
    count_cell,
    estimate_cell,
    header,
    metric_cell,
    model_title,
    number_cell,
    numeric,
    undefined_in,
    undefined_note,
)
from reportlib.document.context import Context, is_binary, is_labelled
from reportlib.document.groups.columns import is_grade, is_graded
from reportlib.document.groups.listed import listed_levels
from reportlib.document.groups.marks import Marks, with_marks_explained
from reportlib.document.levels import level_table
from reportlib.document.phrases import WEIGHTED_NOTE, in_a_sentence, sentences
from reportlib.document.wording.pooling import level_title
from reportlib.metrics import CALIBRATION_ERRORS, METRICS, RATIO_NAMES
from reportlib.notation import p_value
from reportlib.results.model import ModelResult
from reportlib.results.performance import LEVELS_OF_MANY, GroupResult
from reportlib.stats.gaps import FOUR_FIFTHS

LEVEL_ERRORS = (*CALIBRATION_ERRORS, "scaled_brier")
GRADE_MEASURES = ("n", "positives", "prevalence", "observed_expected", *LEVEL_ERRORS)

IMPACT_IF_FAVOURABLE = "The impact ratio is that of the selection rates, so it takes being flagged as a benefit."
IMPACT_IF_ADVERSE = "Being flagged is taken as a harm, so the impact ratio is that of the shares not flagged."
ONLY_THE_LARGEST = f"The calibration errors are computed for the {LEVELS_OF_MANY} largest levels only."
JEFFREYS_NOTE = (
    "The Jeffreys test is one-sided: a small p says that the predicted rate is too low. It takes outcomes as "
    "independent, and is not adjusted for the number of grades."
)

CellsOf = Callable[[ModelResult, GroupResult, Marks], Row]


def column_tables(context: Context, models: Sequence[ModelResult], column: str) -> Iterator[Table]:
    """For models of one task."""
    listed, note = listed_levels(context, [model for model in models if model.levels(column)], column)
    for table in _tables(context, listed, column):
        yield with_marks_explained(replace(table, note=sentences(note, table.note)))


def _tables(context: Context, models: Sequence[ModelResult], column: str) -> list[Table]:
    if all(is_binary(model) and is_grade(model, column) for model in models) and not gates_error_rates(context):
        return list(_calibration_tables(context, models, column, is_alone=True))
    has_ratios = any(level.ratios for level in models[0].groups)
    tables = []
    if is_labelled(models[0]) or not has_ratios or "coverage" in models[0].metrics:
        levels = [list(model.levels(column).values()) for model in models]
        tables.append(level_table(context, models, levels, f"groups {column}", f"Results by {column}", column))
    if has_ratios:
        tables.append(_ratios_table(context, models, column))
    if is_binary(models[0]):
        tables += _calibration_tables(context, models, column)
    return tables


def gates_error_rates(context: Context) -> bool:
    """Whether a gate reads more of a level than its size and its calibration."""
    gates = [stated.verdict.gate for stated in context.audit.gates]
    return any(gate.scope in ("group", "gap", "ratio") and gate.metric not in GRADE_MEASURES for gate in gates)


def _rows(context: Context, models: Sequence[ModelResult], column: str, head: Row, cells_of: CellsOf) -> list[Row]:
    rows = []
    for model in models:
        rows += model_title(context, model, len(head))
        marks = Marks(context, model, column)
        for level in model.levels(column).values():
            cells = cells_of(model, level, marks)
            is_marked = any(cell.tone == "wrong" for cell in cells)  # or a failure would seem to be in these measures
            rows.append([marks.name(level) if is_marked else Cell(level_title(level)), *cells])
    return rows


def _ratios_table(context: Context, models: Sequence[ModelResult], column: str) -> Table:
    has_truth = is_labelled(models[0])
    adverse = context.config.adverse
    keys = [*([] if adverse is None else ["selection_rate"]), *(["tpr", "fpr"] if has_truth else [])]
    counts = ["TP", "FN", "FP", "TN"] if has_truth else ["n", "Selected"]
    head = header(["Level"], [*counts, "Selection rate", *(RATIO_NAMES[key] for key in keys)])

    def cells_of(model: ModelResult, level: GroupResult, marks: Marks) -> Row:
        rate = marks.on(metric_cell(context, level, "selection_rate"), level.level, "selection_rate")
        ratios = [marks.on(_ratio_cell(model, level, key), level.level, f"ratio.{key}") for key in keys]
        return [*map(count_cell, _counts(level)), rate, *ratios]

    notes = [
        "A ratio is a level’s rate over that of the reference." if keys else "",
        "" if adverse is None else IMPACT_IF_ADVERSE if adverse else IMPACT_IF_FAVOURABLE,
        _how_references_were_picked(context, models, column) if keys else "",
        undefined_note(
            (f"the {in_a_sentence(RATIO_NAMES[key])} of “{name}”", ratio)
            for model in models
            for name, level in model.levels(column).items()
            for key, ratio in (level.ratios or {}).items()
            if key in keys
        ),
    ]
    if has_truth and any(model.abstains for model in models):
        notes.append(f"FN and FP include the {context.words.unanswered} cases, and the selection rate does not.")
    if any(model.weighted for model in models):
        notes.append(WEIGHTED_NOTE if has_truth else "The numbers selected are sums of weights.")
    if any(model.cross_validated for model in models):
        notes.append("At a tuned threshold the counts are the apparent ones, and the rates are cross-validated.")
    if any(model.runs for model in models):
        notes.append("Counts are means over the runs.")
    contents = "Counts, selection rates and ratios" if keys else "Counts and selection rates"
    caption = f"{contents} by {column}, with {context.level} intervals."
    rows = _rows(context, models, column, head, cells_of)
    return Table(f"ratios {column}", caption, [head], rows, note=sentences(*notes), folded=has_truth)


def _counts(level: GroupResult) -> Sequence[float | None]:
    """The apparent ones: cross-validated counts are means over splits, and so no numbers of rows."""
    return astuple(level.confusion) if level.confusion else (level.n, level.metrics["selection_rate"].numerator)


def _ratio_cell(model: ModelResult, level: GroupResult, key: str) -> Cell:
    (entry,) = (entry for entry in model.group_columns if entry.column == level.column)
    if entry.references.get(key) == level.level:
        return numeric("reference")
    return estimate_cell((level.ratios or {}).get(key), [FOUR_FIFTHS] if key == "selection_rate" else ())


def _how_references_were_picked(context: Context, models: Sequence[ModelResult], column: str) -> str:
    if any(entry.has_named_reference for entry in models[0].group_columns if entry.column == column):
        return "The author chose the reference."
    if context.config.adverse is None:
        return "That is the largest of the known groups."
    text = f"Its reference is the most favoured of the known groups that hold at least 2% of the {context.units}"
    return f"{text}, and that of the other ratios is the largest." if is_labelled(models[0]) else f"{text}."


def _observed_table(context: Context, models: Sequence[ModelResult], column: str) -> Table:
    """For grades whose scores are no probabilities."""
    head = header(["Level"], ["n", "Positives", "Observed"])

    def cells_of(model: ModelResult, level: GroupResult, marks: Marks) -> Row:
        observed = marks.on(metric_cell(context, level, "prevalence"), level.level, "prevalence")
        return [count_cell(level.n), count_cell(level.positives), observed]

    caption = f"The observed share of positives by {column}, with {context.level} intervals."
    return Table(f"observed {column}", caption, [head], _rows(context, models, column, head, cells_of))


def _calibration_tables(
    context: Context, models: Sequence[ModelResult], column: str, is_alone: bool = False
) -> Iterator[Table]:
    """`is_alone` says that no other table gives the levels' sizes."""
    with_risks = [model for model in models if "observed_expected" in model.metrics and model.distinct_scores != 2]
    if is_alone:
        covered = {(model.dataset, model.n, model.positives) for model in with_risks}
        others = [model for model in models if (model.dataset, model.n, model.positives) not in covered]
        if others:
            yield _observed_table(context, others, column)
    if not with_risks:
        return
    is_by_grade = any(is_graded(model, column) for model in with_risks)
    head = header(["Level"], ["n", "Positives", "Predicted", "Observed", "O/E"])
    is_tested = any(level.jeffreys_p is not None for model in with_risks for level in model.levels(column).values())
    if is_tested:
        head.append(numeric("Jeffreys p"))

    def cells_of(model: ModelResult, level: GroupResult, marks: Marks) -> Row:
        predicted = NOT_APPLICABLE if level.mean_probability is None else number_cell(level.mean_probability)
        observed, ratio = (
            marks.on(metric_cell(context, level, key), level.level, key) for key in ("prevalence", "observed_expected")
        )
        cells = [count_cell(level.n), count_cell(level.positives), predicted, observed, ratio]
        if is_tested:
            cells.append(NOT_APPLICABLE if level.jeffreys_p is None else numeric(p_value(level.jeffreys_p)))
        return cells

    caption = f"The predicted against the observed rate by {column}, with {context.level} intervals."
    note = "Predicted is the mean probability, and observed the share of positives. O/E is the second over the first."
    if is_tested:
        note += f" {JEFFREYS_NOTE}"
    if is_by_grade and any(model.weighted or model.clusters for model in with_risks):
        note += " The Jeffreys test is undefined with unequal weights or with clusters."
    table = Table(f"risks {column}", caption, [head], _rows(context, with_risks, column, head, cells_of), note=note)
    yield replace(table, folded=not is_by_grade)
    is_wanted = _is_about_calibration(context) and not is_by_grade  # a grade spans too few risks for a curve
    if is_wanted or context.gated.intersection(LEVEL_ERRORS):
        yield _errors_table(context, with_risks, column)


def _is_about_calibration(context: Context) -> bool:
    """An author who chose the measures, and none of probabilities, is served by the observed rates alone."""
    chosen = context.config.measures
    return not chosen or any(METRICS[key].family == "probability" for key in chosen)


def _errors_table(context: Context, models: Sequence[ModelResult], column: str) -> Table:
    keys = list(filter(context.wants, LEVEL_ERRORS))
    head = header(["Level"], [METRICS[key].short for key in keys])

    def cells_of(model: ModelResult, level: GroupResult, marks: Marks) -> Row:
        return [marks.on(metric_cell(context, level, key), level.level, key) for key in keys]

    levels = [(f"“{name}”", level) for model in models for name, level in model.levels(column).items()]
    note = sentences(
        errors_note(models, keys, with_meanings=True),
        "A scaled Brier score of 0 is that of giving everyone in a level its share of positives.",
        "" if all("ici" in level.metrics for _, level in levels) else ONLY_THE_LARGEST,
        undefined_in(levels, keys),
    )
    caption = f"Calibration by {column}, with {context.level} intervals."
    rows = _rows(context, models, column, head, cells_of)
    return Table(f"calibration by {column}", caption, [head], rows, note=note, folded=True)
