"""Can the probabilities be trusted, and does acting on them help?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Cell, Table
from reportlib.document.cells import NOT_APPLICABLE
from reportlib.document.context import Context
from reportlib.document.layout import MOST_COLUMNS, grouped
from reportlib.document.phrases import sentences
from reportlib.document.picking import by_dataset, by_task, present
from reportlib.document.plots.calibration import CALIBRATION, RELIABILITY, reliability_figures
from reportlib.document.plots.decision import DECISION, restated_figures
from reportlib.document.plots.facets import Results, prevalence_of
from reportlib.document.plots.overview import is_in_overview, separate_figures
from reportlib.document.sections.labels import labels_table
from reportlib.document.tables import Dimension, each_place, measure_tables, table
from reportlib.notation import percent, stated_percent
from reportlib.results.records import By, Level, Record, measured, record_of
from reportlib.stats.estimate import Estimate
from reportlib.stats.net_benefit import benefit_of_all, round_thresholds

OF_A_LABEL = ("brier", "observed_expected", "calibration_intercept", "calibration_slope")
ROUND_STEPS = (1, 2, 5, 10, 20)  # times a power of ten; the last always leaves few enough
NOISE_DIGITS = 12  # past these, numbers that should be equal differ by rounding


def calibration(context: Context) -> Iterator[Block]:
    yield from separate_figures(context, CALIBRATION)
    if context.wants_decision_curves:
        yield from separate_figures(context, DECISION)
    yield from restated_figures(context)
    if not is_in_overview(context, RELIABILITY):
        yield from reliability_figures(context, context.labelled)
    with_labels = [model for model in context.labelled if model.labels and "brier" in model.labels[0].metrics]
    if with_labels:
        yield labels_table(context, "calibration", "Calibration of each label", with_labels, OF_A_LABEL)
    for models in by_task(model for model in context.labelled if present(["brier", "ece"], [model])):
        records = measured(models, context.beyond_main_table(context.measures_in(["probability"], models), models))
        yield from measure_tables(context, "calibration", "Probability measures", records)
    yield from _net_benefit_tables(context)


def _net_benefit_tables(context: Context) -> Iterator[Table]:
    models = DECISION.applies(context.labelled)
    if not models or not context.config.risks:
        return
    thresholds = _thresholds(*context.config.risks)
    records = [record for alike in by_dataset(models).values() for record in _strategies(context, alike, thresholds)]

    def heading(record: Record) -> list[Cell]:
        if record.level:
            return [Cell(record.level.name, (record.level.column,) if record.level.column else ())]
        return [Cell(record.key.model, model=context.style(context.result(record)))]

    title = "Net benefit at selected threshold probabilities"
    rows = Dimension(lambda record: (record.model, record.level), heading, ["Strategy"])
    columns = each_place("Threshold", stated_percent)
    built = table(context, "net benefit", title, records, rows=rows, columns=columns)
    withheld = "A dash marks a threshold that strict disclosure withholds." if NOT_APPLICABLE in built.cells else ""
    yield replace(built, note=sentences(built.note, withheld), across="Threshold")


def _strategies(context: Context, models: Results, thresholds: Sequence[float]) -> Iterator[Record]:
    """The models, with acting on all after those that share a prevalence, and lastly acting on none."""

    def without_a_model(name: str, remark: str, at: float, benefit: float) -> Record:
        estimate, level = Estimate(round(benefit, NOISE_DIGITS)), Level(By.GROUP, name, remark)
        return Record("net_benefit", estimate, dataset=models[0].dataset, level=level, at=at)

    by_prevalence = grouped(models, lambda model: round(prevalence_of(model), NOISE_DIGITS))
    for prevalence, alike in by_prevalence.items():
        for model in alike:
            steps = [step for step in model.net_benefit if step.threshold in thresholds]
            yield from (record_of(model, "net_benefit", step.estimate, at=step.threshold) for step in steps)
        whose = f"at a prevalence of {percent(prevalence)}" if len(by_prevalence) > 1 else ""
        for at in thresholds:
            yield without_a_model(context.words.act_on_all, whose, at, benefit_of_all(prevalence_of(alike[0]), at))
    yield from (without_a_model(context.words.act_on_none, "", at, 0) for at in thresholds)


def _thresholds(start: float, end: float) -> Sequence[float]:
    """The range's ends, and between them the multiples of the smallest round step that leaves few enough."""
    scale = 10.0 ** math.floor(math.log10((end - start) / MOST_COLUMNS))
    candidates = (round_thresholds(start, end, scale * step) for step in ROUND_STEPS)
    return next(thresholds for thresholds in candidates if len(thresholds) <= MOST_COLUMNS)
