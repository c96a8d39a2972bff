"""Who was excluded, and who the cases are by data set and outcome: what papers call Table 1."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

from reportlib.audit.aligned_levels import aligned_levels
from reportlib.document.blocks import Block, Cell, Row, Table, paragraph
from reportlib.document.cells import NOT_APPLICABLE, centred, count_cell, group_row, header, number_cell
from reportlib.document.context import Context
from reportlib.document.layout import MOST_COLUMNS, MOST_NAMED, grouped
from reportlib.document.notes import conditions_note
from reportlib.document.phrases import horizon_phrase, sentences, why_absorbed
from reportlib.document.picking import by_model
from reportlib.errors import counted
from reportlib.notation import MISSING_LEVEL, POOLED_LEVEL, exact, joined, joined_few, percent
from reportlib.results.audit import Characteristic, LevelCount, Quartiles
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import LEVELS_OF_MANY, MOST_LEVELS_IN_FULL

Variable = Sequence[Characteristic | None]  # on each data set

EVENT_FREE = "Event-free"


class Cohort(NamedTuple):
    """One data set's columns."""

    model: ModelResult
    has_total: bool
    classes: dict[str, int]  # with their sizes; none if there is no room for them

    @property
    def titles(self) -> list[str]:
        classes = [f"Outcome {name}" if name.isdigit() else name for name in self.classes]
        return ["All", *classes] if self.has_total else classes

    def cells(self, total: Cell, by_class: Sequence[Cell]) -> Row:
        """Where there are none by class, those columns are merged."""
        if not self.classes:
            return [total]
        if by_class:
            return [total, *by_class] if self.has_total else list(by_class)
        if total is NOT_APPLICABLE or self.has_total:
            return [total] * self.has_total + [centred(NOT_APPLICABLE.text, len(self.classes))]
        return [replace(total, text=f"{total.text} in all", align="center", span=len(self.classes))]


def characteristics(context: Context) -> Iterator[Block]:
    of_each_model = list(by_model(model for model in context.audit.models if model.rows).values())
    if not of_each_model:
        return
    results = of_each_model[0]
    exclusions = [text for text in (_exclusions(context, model) for model in results) if text]
    if exclusions or context.config.where:
        yield paragraph(sentences(conditions_note(context, results), *exclusions))
    variables = _variables(context, results)
    if not variables:
        return
    cohorts = _cohorts(results)
    rows = list(_size_rows(cohorts))
    for variable in variables:
        is_numeric = next(filter(None, variable)).is_numeric
        rows += _numeric_rows(variable, cohorts) if is_numeric else _level_rows(context, variable, cohorts)
    by_outcome = ", by outcome" if any(cohort.classes for cohort in cohorts) else ""
    if by_outcome and (followup := results[0].followup) and all(_has_horizon(one, followup.horizon) for one in results):
        by_outcome += f" at {horizon_phrase(followup)}"
    caption = f"Characteristics of the {context.units}{by_outcome}."
    note = sentences(*_notes(context, of_each_model, rows))
    yield Table("characteristics", caption, _head(cohorts), rows, note=note, keeps_order=True)


def _has_horizon(model: ModelResult, horizon: float) -> bool:
    return model.followup is not None and model.followup.horizon == horizon


def _exclusions(context: Context, model: ModelResult) -> str:
    """Rows that `where` leaves out are counted only where they cannot be another data set's, model's or run's."""
    flow, config = model.rows, context.config
    assert flow
    has_own_conditions = any(cell.model.where != config.where for cell in context.plan.cells)
    is_one_sample = not (config.datasets or model.runs or has_own_conditions)
    filtered = ""
    if flow.filtered and config.where and is_one_sample:
        filtered = f"That leaves out {flow.filtered:,} of the {counted(flow.read, 'row')}."
    if not flow.dropped:
        return filtered
    reasons = {
        "no outcome": flow.without_truth,
        "no prediction": flow.without_prediction,
        "an unmatched id or another missing value": flow.dropped - flow.without_truth - flow.without_prediction,
    }
    reasons = {reason: count for reason, count in reasons.items() if count}
    why = joined([f"{count:,} with {reason}" for reason, count in reasons.items()])
    why = f" ({why})" if len(reasons) > 1 else f" for having {next(iter(reasons))}"
    eligible, place = flow.dropped + flow.used, context.dataset_name(model.dataset)
    return sentences(
        filtered,
        f"Of {context.count(eligible)}{f' in {place}' if place else ''}, {flow.dropped:,} "
        f"({percent(flow.dropped / eligible)}) {'was' if flow.dropped == 1 else 'were'} excluded{why}, which leaves "
        f"{flow.used:,}.",
    )


def _variables(context: Context, results: Sequence[ModelResult]) -> list[Variable]:
    """Numbers come first, and each kind is in the order of `features` and then of `groups`."""
    by_variable = grouped(context.audit.characteristics, lambda one: (one.column, one.is_numeric))
    places = {context.named(name): place for place, name in enumerate(context.config.features)}
    variables = sorted(
        by_variable.values(), key=lambda alike: (not alike[0].is_numeric, places.get(alike[0].column, len(places)))
    )
    return [[{one.dataset: one for one in alike}.get(model.dataset) for model in results] for alike in variables]


def _class_sizes(model: ModelResult) -> dict[str, int]:
    if model.followup:
        sizes = {"Event": model.positives or 0, EVENT_FREE: model.negatives}
        return sizes | {"Censored": model.censored} if model.censored else sizes
    return model.class_sizes if model.labelled and model.task is not TaskKind.MULTILABEL else {}


def _cohorts(results: Sequence[ModelResult]) -> list[Cohort]:
    """With the totals and the classes if both fit across a page, or else with the classes, or else the totals."""
    for has_total in (True, False):
        cohorts = [Cohort(model, has_total or not _class_sizes(model), _class_sizes(model)) for model in results]
        if sum(len(cohort.titles) for cohort in cohorts) <= MOST_COLUMNS:
            return cohorts
    return [Cohort(model, True, {}) for model in results]


def _head(cohorts: Sequence[Cohort]) -> list[Row]:
    if not any(cohort.classes for cohort in cohorts):
        return [header(["Characteristic"], [cohort.model.dataset or "All" for cohort in cohorts])]
    titles = header(["Characteristic"], [title for cohort in cohorts for title in cohort.titles])
    datasets = [Cell(), *(centred(cohort.model.dataset or "", len(cohort.titles)) for cohort in cohorts)]
    return [datasets, titles] if len(cohorts) > 1 else [titles]


def _share(count: int, of: int, absorbed: int = 0) -> Cell:
    if not of:
        return NOT_APPLICABLE
    notes = (f"with {counted(absorbed, 'other')}",) if absorbed else ()
    text = f"{count:,} ({percent(count / of)})"
    return replace(count_cell(count), text=text, notes=notes, saved=(("share", count / of),))


def _size_rows(cohorts: Sequence[Cohort]) -> Iterator[Row]:
    """Outcomes that have no columns get rows: the positive class or, of several, each one."""
    row = [Cell("n")]
    for cohort in cohorts:
        n = cohort.model.n
        row += cohort.cells(count_cell(n), [_share(size, n) for size in cohort.classes.values()])
    yield row
    if any(cohort.classes for cohort in cohorts):
        return
    models = [cohort.model for cohort in cohorts]
    names = [name for model in models for name in _class_sizes(model) if name not in (model.negative, EVENT_FREE)]
    for name in dict.fromkeys(names):
        shares = [
            _share(_class_sizes(one)[name], one.n) if name in _class_sizes(one) else NOT_APPLICABLE for one in models
        ]
        yield [Cell(f"Outcome: {name}"), *shares]


def _count_cells(count: LevelCount | None, cohort: Cohort) -> Row:
    if count is None:
        return cohort.cells(NOT_APPLICABLE, [])
    by_class = list(map(_share, count.by_class, cohort.classes.values()))
    return cohort.cells(_share(count.n, cohort.model.n, count.absorbed), by_class)


def _numeric_rows(variable: Variable, cohorts: Sequence[Cohort]) -> Iterator[Row]:
    """The outcomes of the rows with no value are never given, since those are often few."""
    name = next(filter(None, variable)).column
    medians, blanks = [Cell(name)], [Cell(f"{name}: missing")]
    for one, cohort in zip(variable, cohorts, strict=True):
        total = _median(one.quartiles) if one and one.quartiles else NOT_APPLICABLE
        medians += cohort.cells(total, list(map(_median, one.quartiles_by_class)) if one else [])
        blanks += _count_cells(LevelCount(MISSING_LEVEL, one.missing) if one else None, cohort)
    yield medians
    if any(one and one.missing for one in variable):
        yield blanks


def _median(found: Quartiles) -> Cell:
    text = f"{exact(found.median)} ({exact(found.lower)} to {exact(found.upper)})".replace("-", "−")
    return replace(number_cell("median", found.median), text=text, saved=(("low", found.lower), ("high", found.upper)))


def _level_rows(context: Context, variable: Variable, cohorts: Sequence[Cohort]) -> Iterator[Row]:
    of_each = [{count.level: count for count in one.levels} if one else {} for one in variable]
    aligned, title = aligned_levels(of_each, context.plan), next(filter(None, variable)).column
    if len(aligned) > MOST_LEVELS_IN_FULL:
        title += f": the {LEVELS_OF_MANY} largest of {len(aligned):,} levels"
        totals = {name: sum(count.n for count in counts if count) for name, counts in aligned.items()}
        aligned = {name: aligned[name] for name in nlargest(LEVELS_OF_MANY, totals, key=totals.__getitem__)}
    yield group_row(title, 1 + sum(len(cohort.titles) for cohort in cohorts))
    for name, counts in aligned.items():
        row = [Cell(name)]
        for count, levels, cohort in zip(counts, of_each, cohorts, strict=True):
            hides_levels = POOLED_LEVEL in levels or any(one.absorbed for one in levels.values())
            nobody = LevelCount(name, 0, (0,) * len(cohort.classes)) if levels and not hides_levels else None
            row += _count_cells(count or nobody, cohort)
        yield row


def _notes(context: Context, of_each_model: Sequence[Sequence[ModelResult]], rows: Sequence[Row]) -> Iterator[str]:
    results, described = of_each_model[0], context.audit.characteristics
    medians = ", or medians with their quartiles" if any(one.is_numeric for one in described) else ""
    yield f"Values are counts with their shares{medians}."
    if any(cell.text == NOT_APPLICABLE.text for row in rows for cell in row):
        yield f"Values that may rest on few {context.units} are pooled or withheld, so a dash need not mean none."
    if any(count.absorbed for one in described for count in one.levels):
        yield why_absorbed()
    if context.has_sampling_weights:
        yield "No weights are applied."
    if any(list(map(_sizes, others)) != list(map(_sizes, results)) for others in of_each_model):
        yield f"The {context.words.model.plural} differ in their {context.units}; these are those of {results[0].name}."
    absent = [one.name for one in context.audit.features if one.name not in {each.column for each in described}]
    if absent:
        yield f"Not described: {joined_few(absent, MOST_NAMED)}."


def _sizes(model: ModelResult) -> list[int | None]:
    return [model.n, model.positives, *(level.n for level in model.groups)]
