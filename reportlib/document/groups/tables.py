"""The tables of one column's levels: measures, counts and ratios, and calibration."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from reportlib.audit.ratios import LEAST_REFERENCE
from reportlib.document.blocks import Cell, Table
from reportlib.document.breakdowns import levels_table, records_in, weakest_levels, with_sizes
from reportlib.document.cells import numeric, record_cell
from reportlib.document.context import Context
from reportlib.document.groups.columns import is_grade, is_graded, is_judged_as_risks, unknown_rows
from reportlib.document.groups.marks import Marks, has_marks, with_marks_explained
from reportlib.document.layout import MOST_FOREST_PANELS, MOST_NAMED
from reportlib.document.naming import CROSSED
from reportlib.document.notes import APPARENT_COUNTS_NOTE
from reportlib.document.phrases import (
    class_words,
    flagged_as,
    in_quotes,
    level_title,
    measure_name,
    sentences,
    weights_note,
)
from reportlib.document.picking import is_binary, present, without_full_coverage
from reportlib.document.tables import each_measure
from reportlib.metrics import CALIBRATION_ERRORS
from reportlib.notation import joined_few
from reportlib.results.model import ModelResult
from reportlib.results.performance import LEVELS_OF_MANY, MOST_LEVELS_IN_FULL, GroupResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import CONFUSION_CELLS, Breakdown, Record, Role, level_of
from reportlib.stats.estimate import Estimate

LEVEL_ERRORS = (*CALIBRATION_ERRORS, "scaled_brier")
GRADE_MEASURES = ("n", "positives", "prevalence", "observed_expected", "jeffreys_p", *LEVEL_ERRORS)
WITHOUT_TRUTH = ("selection_rate", "corrected_prevalence", "coverage")
RISK_MEASURES = ("auc", "observed_expected", "tpr", "tnr", "coverage")
TITLES_OF_RISKS = {"mean_probability": "Predicted", "prevalence": "Observed", "p": "Jeffreys p"}
IMPACT_IF_FAVOURABLE = "The impact ratio is a level’s selection rate over that of the reference."
IMPACT_IF_ADVERSE = (
    "Being flagged is taken as a harm, so the impact ratio is a level’s share not flagged over that of the reference."
)
ONLY_THE_LARGEST = f"The calibration errors are computed for the {LEVELS_OF_MANY} largest levels only."
JEFFREYS_NOTE = (
    "The Jeffreys test is one-sided: a small p says that the predicted rate is too low. It takes outcomes as "
    "independent, and is not adjusted for the number of grades."
)

Breakdowns = Sequence[Breakdown]  # of results of one task, by one column


def level_measures(context: Context, of_column: Breakdowns) -> list[str]:
    models = [one.result for one in of_column]
    keys = PROFILES[models[0].task].by_level if models[0].labelled else WITHOUT_TRUTH
    if _are_risks(context, of_column):
        keys = (*RISK_MEASURES, *(key for key in ("fpr", "ppv") if key in context.gated))
    return without_full_coverage(present(keys, models), models)


def _are_risks(context: Context, of_column: Breakdowns) -> bool:
    return any(is_judged_as_risks(context, one.result) for one in of_column)


def drawn_measures(context: Context, of_column: Breakdowns) -> list[str]:
    """The error rates of a grade say nothing, so it gets its observed rate and how that compares with the predicted."""
    models = [one.result for one in of_column]
    if all(is_binary(one.result) and is_graded(one.result, one.column) for one in of_column):
        return present(("prevalence", "observed_expected"), models)
    if all(is_judged_as_risks(context, model) for model in models) and _with_risks(of_column):
        return ["auc", "observed_expected"]
    return level_measures(context, of_column)[:MOST_FOREST_PANELS]


def ranking_measure(context: Context, of_column: Breakdowns) -> str:
    """That by which the levels are said to fare badly."""
    key, drawn = PROFILES[of_column[0].result.task].ranks_levels, drawn_measures(context, of_column)
    return key if key in drawn else drawn[0]


def gates_error_rates(context: Context) -> bool:
    """Whether a gate reads more of a level than its size and its calibration."""
    return any(key not in GRADE_MEASURES for key in context.gated_in("group", "gap", "ratio"))


def column_tables(context: Context, of_column: Breakdowns) -> Iterator[Table]:
    """Where a column has too many levels to read, its tables list only some."""
    most = max(len(one.levels) for one in of_column)
    note = ""
    if most > MOST_LEVELS_IN_FULL:
        key = ranking_measure(context, of_column)
        of_column = [_with_fewer_levels(context, one, key) for one in of_column]
        note = (
            f"Of more than {MOST_LEVELS_IN_FULL} levels, these are the {LEVELS_OF_MANY} largest, the {LEVELS_OF_MANY} "
            f"with the lowest upper bound of {measure_name(of_column[0].result, key)}, any reference, and up to "
            f"{LEVELS_OF_MANY} more that a gate or a finding points at. All {most:,} are in report.json."
        )
    for built in _tables(context, of_column):
        yield with_marks_explained(context, replace(built, note=sentences(note, built.note)))


def _with_fewer_levels(context: Context, breakdown: Breakdown, key: str) -> Breakdown:
    levels, model = breakdown.levels, breakdown.result
    if len(levels) <= MOST_LEVELS_IN_FULL:
        return breakdown
    listed = set(sorted(levels, key=lambda name: -levels[name].n)[:LEVELS_OF_MANY])
    listed.update(weakest_levels([breakdown], key, LEVELS_OF_MANY), breakdown.references.values())
    marked = [name for name in Marks(context, model, breakdown.column).levels if name not in listed]
    listed.update(marked[:LEVELS_OF_MANY])
    return breakdown.only(name for name in levels if name in listed)


def _tables(context: Context, of_column: Breakdowns) -> Iterator[Table]:
    column, first = of_column[0].column, of_column[0].result
    are_grades = all(is_binary(one.result) and is_grade(one.result, column) for one in of_column)
    if are_grades and not gates_error_rates(context):
        yield from _observed_tables(context, of_column)
        yield from _calibration_tables(context, of_column)
        return
    has_ratios = any(level.ratios for level in first.groups)
    asks_for_selections = context.config.adverse is not None or "selection_rate" in context.gated
    has_more_to_show = first.labelled or level_measures(context, of_column) != ["selection_rate"]
    shows_selections = has_ratios and (asks_for_selections or not (first.labelled or first.correction))
    if has_more_to_show or not shows_selections:
        yield _results_table(context, of_column)
    if shows_selections:
        yield _selections_table(context, of_column)
    gates_error_ratios = any(key != "selection_rate" for key in context.gated_in("ratio"))
    is_named = _has_named_reference(of_column[0]) and CROSSED not in column
    if has_ratios and first.labelled and (gates_error_ratios or is_named):
        yield _error_ratios_table(context, of_column)
    if is_binary(first):
        yield from _calibration_tables(context, of_column)


def _results_table(context: Context, of_column: Breakdowns) -> Table:
    """An audit of impact has the base rates, since they bear on every other difference."""
    column, keys = of_column[0].column, with_sizes(of_column, level_measures(context, of_column))
    notes = []
    if context.config.judge_impact and "positives" in keys:
        keys[keys.index("positives")] = "prevalence"
        positive, _ = class_words(of_column[0].result)
        notes.append(f"The base rate is the share of {context.units} that is {positive}.")
    records, titles = records_in(of_column, keys), {"prevalence": "Base rate"}
    scope = context.on_datasets(one.result for one in of_column) if context.labelled and context.unlabelled else ""
    title = f"Results by {column}{scope}"
    built = _marked_table(context, f"groups {column}", title, records, notes, titles, names_failures=True)
    is_at_issue = context.config.adverse or has_marks(built)
    is_the_question = context.config.judge_impact and CROSSED not in column and is_at_issue
    return replace(built, folded=not is_the_question)


def _marked_table(
    context: Context,
    key: str,
    title: str,
    records: Sequence[Record],
    notes: Iterable[str] = (),
    titles: Mapping[str, str] = TITLES_OF_RISKS,
    names_failures: bool = False,
) -> Table:
    """With the values that a gate or a finding points at in bold.

    A level is said to fail a gate only beside such a value or, with `names_failures`, whichever measure it fails in.
    """
    column = level_of(records[0]).column
    marks = {of: Marks(context, context.results[of], column) for of in {record.key for record in records}}
    marked = {(record.key, record.level) for record in records if marks[record.key].points_at(record)}

    def cell(record: Record) -> Cell:
        if record.role is Role.RATIO and record.rival == level_of(record).name:
            return numeric("reference")
        made = record_cell(context, record)
        return replace(made, tone="wrong") if marks[record.key].points_at(record) else made

    def name(record: Record) -> Cell:
        level = level_of(record)
        if names_failures or (record.key, level) in marked:
            return marks[record.key].name(level)
        return Cell(level_title(level))

    columns = each_measure(context, titles)
    return levels_table(context, key, title, records, columns=columns, cell=cell, name=name, notes=notes)


def _selections_table(context: Context, of_column: Breakdowns) -> Table:
    """An impact ratio needs the config to say whether being flagged is a harm."""
    column, models, flagged = of_column[0].column, [one.result for one in of_column], context.words.flagged
    has_impact = context.config.adverse is not None
    records = [record for breakdown in of_column for record in _selections(context, breakdown, has_impact)]
    titles = {"selected": flagged.capitalize(), "selection_rate": "Selection rate"}
    if context.config.adverse:
        titles["selection_rate"] = "Share flagged"
    notes = [*(_on_impact(context, of_column) if has_impact else ()), *_on_selections(context, models)]
    title = f"The {context.units} {flagged_as(models[0])}{' and the impact ratios' if has_impact else ''}, by {column}"
    built = _marked_table(context, f"ratios {column}", title, records, notes, titles)
    is_the_question = context.config.judge_impact and (not context.config.adverse or has_marks(built))
    return replace(built, folded=models[0].labelled and not is_the_question)


def _selections(context: Context, breakdown: Breakdown, has_impact: bool) -> Iterator[Record]:
    """Unknown groups get no ratio, and an intersection's many are left to the note. Pooled rows may be among them."""
    marked = Marks(context, breakdown.result, breakdown.column).levels
    has_known = any(level.is_known for level in breakdown.result.levels(breakdown.column).values())
    for name, level in breakdown.levels.items():
        assert isinstance(level, GroupResult)
        is_unknown_crossing = level.subset and len(level.subset.conditions) > 1 and not level.is_known
        if has_impact and has_known and is_unknown_crossing and name not in marked:
            continue
        size, rate = breakdown.records_of(name, ["n", "selection_rate"])
        selected = Estimate(level.metrics["selection_rate"].numerator)
        yield from (size, replace(size, measure="selected", estimate=selected), rate)
        if has_impact and (level.is_known or (name in marked and not level.subset)):
            yield from breakdown.ratios_of(name, ["selection_rate"])


def _on_impact(context: Context, of_column: Breakdowns) -> Iterator[str]:
    yield IMPACT_IF_ADVERSE if context.config.adverse else IMPACT_IF_FAVOURABLE
    if _has_named_reference(of_column[0]):
        yield "The reference follows the author’s choice."
    else:
        yield f"That is the most favoured of the known groups that hold at least 2% of the {context.units}."
        small = [
            name
            for one in of_column
            for name, level in one.result.levels(one.column).items()
            if level.is_known and level.n < LEAST_REFERENCE * one.result.n
        ]
        if small:
            yield f"Under that share: {joined_few(in_quotes(dict.fromkeys(small)), MOST_NAMED)}."
    unknown = unknown_rows(context, [one.result for one in of_column], of_column[0].column)
    yield f"The group is unknown, and so has no ratio, for {unknown}." if unknown else "No group is unknown."


def _on_selections(context: Context, models: Sequence[ModelResult]) -> Iterator[str]:
    yield weights_note(models, f"The numbers {context.words.flagged}")
    if any(model.cross_validated for model in models):
        yield APPARENT_COUNTS_NOTE
    elif all(map(_selects_above_median, models)):
        yield f"Those with a score above the median are {context.words.flagged}, so the rate is the scoring rate."


def _selects_above_median(model: ModelResult) -> bool:
    rule = model.threshold_rule
    return (rule.kind, rule.target, rule.fitted_on) == ("top", 0.5, model.dataset) and model.direction != "lower"


def _has_named_reference(breakdown: Breakdown) -> bool:
    entries = breakdown.result.group_columns
    return any(entry.has_named_reference for entry in entries if entry.column == breakdown.column)


def _error_ratios_table(context: Context, of_column: Breakdowns) -> Table:
    column, models = of_column[0].column, [one.result for one in of_column]
    records = [
        record
        for one in of_column
        for name in one.levels
        for record in (*one.records_of(name, CONFUSION_CELLS), *one.ratios_of(name, ["tpr", "fpr"]))
    ]
    reference = (
        "follows the author’s choice" if _has_named_reference(of_column[0]) else "is the largest of the known groups"
    )
    notes = [f"A ratio is a level’s rate over that of the reference, which {reference}."]
    if any(model.abstains for model in models):
        notes.append(f"FN and FP include the {context.words.unanswered} cases.")
    notes.append(weights_note(models, "The cells"))
    if any(model.cross_validated for model in models):
        notes.append(APPARENT_COUNTS_NOTE)
    return _marked_table(context, f"errors {column}", f"Counts and ratios of error rates by {column}", records, notes)


def _with_risks(of_column: Breakdowns) -> list[Breakdown]:
    return [one for one in of_column if "observed_expected" in one.result.metrics and one.result.distinct_scores != 2]


def _observed_tables(context: Context, of_column: Breakdowns) -> Iterator[Table]:
    """For grades whose scores are no probabilities, unless another model's table has the same rows."""
    covered = {(one.result.dataset, one.result.n, one.result.positives) for one in _with_risks(of_column)}
    others = [one for one in of_column if (one.result.dataset, one.result.n, one.result.positives) not in covered]
    if others:
        column, records = others[0].column, records_in(others, ["n", "positives", "prevalence"])
        title = f"The observed share of positives by {column}"
        yield replace(_marked_table(context, f"observed {column}", title, records), folded=False)


def _calibration_tables(context: Context, of_column: Breakdowns) -> Iterator[Table]:
    with_risks = _with_risks(of_column)
    if not with_risks:
        return
    column = with_risks[0].column
    is_by_grade = any(is_graded(one.result, column) for one in with_risks)
    records = [record for breakdown in with_risks for record in _predicted_and_observed(breakdown)]
    notes = list(_on_risks(context, [one.result for one in with_risks], records, is_by_grade))
    title = f"The predicted against the observed rate by {column}"
    has_results_table = not all(is_grade(one.result, column) for one in of_column)
    built = _marked_table(context, f"risks {column}", title, records, notes)
    is_wanted = is_by_grade or context.config.judge_impact or has_marks(built) or "observed_expected" in context.gated
    if is_wanted and not (has_results_table and _are_risks(context, of_column)):  # which then has O/E
        yield replace(built, folded=not is_by_grade)
    listed = () if is_by_grade else context.config.measures or ()  # a grade spans too few risks for a curve
    if context.gated.union(listed).intersection(LEVEL_ERRORS):
        yield _errors_table(context, with_risks)


def _on_risks(
    context: Context, models: Sequence[ModelResult], records: Sequence[Record], is_by_grade: bool
) -> Iterator[str]:
    observed = "Kaplan–Meier risk" if any(model.censored for model in models) else "share of positives"
    yield f"Predicted is the mean probability, and observed the {observed}. O/E is the second over the first."
    if any(record.measure == "p" for record in records):
        yield JEFFREYS_NOTE
    if is_by_grade and (context.has_sampling_weights or any(model.clusters for model in models)):
        yield "The Jeffreys test is undefined with unequal weights or with clusters."


def _predicted_and_observed(breakdown: Breakdown) -> Iterator[Record]:
    for name, level in breakdown.levels.items():
        assert isinstance(level, GroupResult)
        size, positives, *observed = breakdown.records_of(name, ["n", "positives", "prevalence", "observed_expected"])
        yield from (size, positives)
        if level.mean_probability is not None:
            yield replace(size, measure="mean_probability", estimate=Estimate(level.mean_probability))
        yield from observed
        if level.jeffreys_p is not None:
            yield replace(size, measure="p", estimate=Estimate(level.jeffreys_p))


def _errors_table(context: Context, of_column: Breakdowns) -> Table:
    column, records = of_column[0].column, records_in(of_column, list(filter(context.wants, LEVEL_ERRORS)))
    notes = ["A scaled Brier score of 0 is that of giving everyone in a level its share of positives."]
    if not all("ici" in level.metrics for one in of_column for level in one.levels.values()):
        notes.append(ONLY_THE_LARGEST)
    return _marked_table(context, f"calibration by {column}", f"Calibration by {column}", records, notes)
