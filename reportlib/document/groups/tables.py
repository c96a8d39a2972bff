"""The tables of one column's levels: measures, counts and ratios, and calibration."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Table
from reportlib.document.breakdowns import levels_table, records_in, weakest_levels, with_sizes
from reportlib.document.cells import numeric, record_cell
from reportlib.document.context import Context, is_binary, present
from reportlib.document.groups.columns import is_grade, is_graded
from reportlib.document.groups.marks import Marks, with_marks_explained
from reportlib.document.layout import MOST_FOREST_PANELS
from reportlib.document.notes import WEIGHTED_NOTE
from reportlib.document.phrases import measure_name, sentences
from reportlib.document.tables import each_measure
from reportlib.document.wording.pooling import level_title
from reportlib.metrics import CALIBRATION_ERRORS, METRICS, RATIO_NAMES
from reportlib.results.model import ModelResult
from reportlib.results.performance import LEVELS_OF_MANY, MOST_LEVELS_IN_FULL, GroupResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import CONFUSION_CELLS, Breakdown, Record, Role, level_of
from reportlib.stats.estimate import Estimate

LEVEL_ERRORS = (*CALIBRATION_ERRORS, "scaled_brier")
GRADE_MEASURES = ("n", "positives", "prevalence", "observed_expected", "jeffreys_p", *LEVEL_ERRORS)
TITLES_BY_LEVEL = {"selected": "Selected", "mean_probability": "Predicted", "prevalence": "Observed", "p": "Jeffreys p"}
IMPACT_IF_FAVOURABLE = "Being selected is taken as a benefit, so the impact ratio is that of the selection rates."
IMPACT_IF_ADVERSE = "Being flagged is taken as a harm, so the impact ratio is that of the shares not flagged."
ONLY_THE_LARGEST = f"The calibration errors are computed for the {LEVELS_OF_MANY} largest levels only."
JEFFREYS_NOTE = (
    "The Jeffreys test is one-sided: a small p says that the predicted rate is too low. It takes outcomes as "
    "independent, and is not adjusted for the number of grades."
)

Breakdowns = Sequence[Breakdown]  # of results of one task, by one column


def level_measures(of_column: Breakdowns) -> list[str]:
    models = [one.result for one in of_column]
    return present(PROFILES[models[0].task].by_level if models[0].labelled else ("selection_rate", "coverage"), models)


def drawn_measures(of_column: Breakdowns) -> list[str]:
    """The error rates of a grade say nothing, so it gets its observed rate and how that compares with the predicted."""
    if all(is_binary(one.result) and is_graded(one.result, one.column) for one in of_column):
        return present(("prevalence", "observed_expected"), [one.result for one in of_column])
    return level_measures(of_column)[:MOST_FOREST_PANELS]


def ranking_measure(of_column: Breakdowns) -> str:
    """The measure by which the levels are said to fare badly."""
    key, drawn = PROFILES[of_column[0].result.task].ranks_levels, drawn_measures(of_column)
    return key if key in drawn else drawn[0]


def gates_error_rates(context: Context) -> bool:
    """Whether a gate reads more of a level than its size and its calibration."""
    gates = [stated.verdict.gate for stated in context.audit.rules]
    return any(gate.scope in ("group", "gap", "ratio") and gate.metric not in GRADE_MEASURES for gate in gates)


def column_tables(context: Context, of_column: Breakdowns) -> Iterator[Table]:
    """Where a column has too many levels to read, its tables list only some."""
    most = max(len(one.levels) for one in of_column)
    note = ""
    if most > MOST_LEVELS_IN_FULL:
        key = ranking_measure(of_column)
        of_column = [_with_fewer_levels(context, one, key) for one in of_column]
        note = (
            f"Of more than {MOST_LEVELS_IN_FULL} levels, these are the {LEVELS_OF_MANY} largest, the {LEVELS_OF_MANY} "
            f"with the lowest upper bound of {measure_name(of_column[0].result, key)}, any reference, and up to "
            f"{LEVELS_OF_MANY} more that a gate or a finding points at. All {most:,} are in report.json."
        )
    for built in _tables(context, of_column):
        yield with_marks_explained(replace(built, note=sentences(note, built.note)))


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
    if all(is_binary(one.result) and is_grade(one.result, column) for one in of_column) and not gates_error_rates(
        context
    ):
        yield from _observed_tables(context, of_column)
        yield from _calibration_tables(context, of_column)
        return
    has_ratios = any(level.ratios for level in first.groups)
    if first.labelled or not has_ratios or "coverage" in first.metrics:
        records = records_in(of_column, with_sizes(of_column, level_measures(of_column)))
        yield _marked_table(context, f"groups {column}", f"Results by {column}", records, names_failures=True)
    if has_ratios:
        yield _ratios_table(context, of_column)
    if is_binary(first):
        yield from _calibration_tables(context, of_column)


def _marked_table(
    context: Context,
    key: str,
    title: str,
    records: Sequence[Record],
    notes: Iterable[str] = (),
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

    columns = each_measure(context, TITLES_BY_LEVEL)
    return levels_table(context, key, title, records, columns=columns, cell=cell, name=name, notes=notes)


def _ratios_table(context: Context, of_column: Breakdowns) -> Table:
    """An impact ratio needs the config to say whether being flagged is a harm."""
    column, models = of_column[0].column, [one.result for one in of_column]
    has_truth = models[0].labelled
    keys = [key for key in RATIO_NAMES if key != "selection_rate" or context.config.adverse is not None]
    records = []
    for breakdown in of_column:
        for name in breakdown.levels:
            *counts, rate = breakdown.records_of(name, [*(CONFUSION_CELLS if has_truth else ["n"]), "selection_rate"])
            if not has_truth:
                counts.append(replace(rate, measure="selected", estimate=Estimate(rate.estimate.numerator)))
            records += [*counts, rate, *breakdown.ratios_of(name, keys)]
    title, notes = f"Counts and selection rates by {column}", list(_on_counts(context, models))
    if any(record.role is Role.RATIO for record in records):
        title = f"Counts, selection rates and ratios by {column}"
        notes = [*_on_ratios(context, models[0], column), *notes]
    return replace(_marked_table(context, f"ratios {column}", title, records, notes), folded=has_truth)


def _on_counts(context: Context, models: Sequence[ModelResult]) -> Iterator[str]:
    has_truth = models[0].labelled
    if has_truth and any(model.abstains for model in models):
        yield f"FN and FP include the {context.words.unanswered} cases, and the selection rate does not."
    if any(model.weighted for model in models):
        yield WEIGHTED_NOTE if has_truth else "The numbers selected are sums of weights."
    if any(model.cross_validated for model in models):
        yield "The counts are not cross-validated."


def _on_ratios(context: Context, model: ModelResult, column: str) -> Iterator[str]:
    yield "A ratio is a level’s rate over that of the reference."
    if context.config.adverse is not None:
        yield IMPACT_IF_ADVERSE if context.config.adverse else IMPACT_IF_FAVOURABLE
    yield _how_references_were_picked(context, model, column)


def _how_references_were_picked(context: Context, model: ModelResult, column: str) -> str:
    if any(entry.has_named_reference for entry in model.group_columns if entry.column == column):
        return "The author chose the reference."
    if context.config.adverse is None:
        return "That is the largest of the known groups."
    text = f"Its reference is the most favoured of the known groups that hold at least 2% of the {context.units}"
    return f"{text}, and that of the other ratios is the largest." if model.labelled else f"{text}."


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
    notes = [
        "Predicted is the mean probability, and observed the share of positives. O/E is the second over the first."
    ]
    if any(record.measure == "p" for record in records):
        notes.append(JEFFREYS_NOTE)
    if is_by_grade and any(one.result.weighted or one.result.clusters for one in with_risks):
        notes.append("The Jeffreys test is undefined with unequal weights or with clusters.")
    title = f"The predicted against the observed rate by {column}"
    yield replace(_marked_table(context, f"risks {column}", title, records, notes), folded=not is_by_grade)
    is_wanted = _is_about_calibration(context) and not is_by_grade  # a grade spans too few risks for a curve
    if is_wanted or context.gated.intersection(LEVEL_ERRORS):
        yield _errors_table(context, with_risks)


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


def _is_about_calibration(context: Context) -> bool:
    """An author who chose the measures, and none of probabilities, is served by the observed rates alone."""
    chosen = context.config.measures
    return not chosen or any(METRICS[key].family == "probability" for key in chosen)


def _errors_table(context: Context, of_column: Breakdowns) -> Table:
    column, records = of_column[0].column, records_in(of_column, list(filter(context.wants, LEVEL_ERRORS)))
    notes = ["A scaled Brier score of 0 is that of giving everyone in a level its share of positives."]
    if not all("ici" in level.metrics for one in of_column for level in one.levels.values()):
        notes.append(ONLY_THE_LARGEST)
    return _marked_table(context, f"calibration by {column}", f"Calibration by {column}", records, notes)
