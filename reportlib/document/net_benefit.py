"""The decision curve as a table, at a few round thresholds, on these rows and at other prevalences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, group_row, header, number_cell, record_cell
from reportlib.document.context import Context, by_dataset
from reportlib.document.layout import MOST_COLUMNS, grouped
from reportlib.document.phrases import runs_note, sentences
from reportlib.document.plots.decision import DECISION, at_prevalence
from reportlib.document.plots.facets import Results, prevalence_of
from reportlib.notation import percent, stated_percent
from reportlib.results.records import Role, record_of
from reportlib.stats.net_benefit import benefit_of_all, round_thresholds

ROUND_STEPS = (1, 2, 5, 10, 20)  # times a power of ten; the last always leaves few enough
# With no `risks`: by the highest prevalence that they suit, thresholds on both sides of it.
USUAL_THRESHOLDS = {0.05: (0.01, 0.02, 0.05, 0.1, 0.2), 0.4: (0.05, 0.1, 0.2, 0.3, 0.5), 1: (0.1, 0.3, 0.5, 0.7, 0.9)}
NOISE_DIGITS = 12  # past these, numbers that should be equal differ by rounding


def net_benefit_tables(context: Context) -> Iterator[Table]:
    """One for the rows as they are, which is unfolded if the config names its risks, and one for all restatements."""
    models = DECISION.applies(context.labelled)
    if not models or not context.wants_decision_curves:
        return
    on_these_rows, at_other_prevalences = {}, {}
    for dataset, alike in by_dataset(models).items():
        place = context.dataset_name(dataset)
        on_these_rows[place] = alike
        for prevalence in context.config.prevalence:
            title = f"{place}, prevalence" if place else "Prevalence"
            at_other_prevalences[f"{title} {stated_percent(prevalence)}"] = [
                at_prevalence(model, prevalence) for model in alike
            ]
    title = "Net benefit at selected threshold probabilities"
    yield replace(_table(context, "net benefit", title, on_these_rows, Role.REPORTED), folded=not context.config.risks)
    if at_other_prevalences:
        title = "Net benefit at other prevalences"
        built = _table(context, "restated net benefit", title, at_other_prevalences, Role.RESTATED)
        tpr = context.words.noun("tpr")
        assumption = f"The probabilities are not adjusted, so each threshold keeps its {tpr} and specificity."
        yield replace(built, note=sentences(assumption, built.note), folded=True)


def _table(context: Context, key: str, title: str, by_title: Mapping[str, Results], role: Role) -> Table:
    """The models under each title, unless that is empty."""
    models = list(chain(*by_title.values()))
    thresholds = _thresholds(context.config.risks, min(map(prevalence_of, models)))
    head = header(["Strategy"], map(stated_percent, thresholds))
    rows = []
    for heading, alike in by_title.items():
        if heading:
            rows.append(group_row(heading, len(head)))
        rows += _strategies(context, alike, thresholds, role)
    is_thinned = any(NOT_APPLICABLE in row for row in rows)
    note = sentences(
        "Each percentage is a threshold probability: the lowest at which one would act.",
        "A dash marks a threshold that strict disclosure withholds." if is_thinned else "",
        runs_note(models),
    )
    return Table(key, f"{title}, with {context.interval}s.", [head], rows, note=note, across="Threshold")


def _thresholds(risks: tuple[float, float] | None, prevalence: float) -> Sequence[float]:
    """The range's ends, and between them the multiples of the smallest round step that leaves few enough."""
    if risks is None:
        return next(usual for highest, usual in USUAL_THRESHOLDS.items() if prevalence <= highest)
    start, end = risks
    scale = 10.0 ** math.floor(math.log10((end - start) / MOST_COLUMNS))
    candidates = (round_thresholds(start, end, scale * step) for step in ROUND_STEPS)
    return next(thresholds for thresholds in candidates if len(thresholds) <= MOST_COLUMNS)


def _strategies(context: Context, models: Results, thresholds: Sequence[float], role: Role) -> Iterator[Row]:
    """The models, with acting on all after those that share a prevalence, and lastly acting on none."""
    by_prevalence = grouped(models, lambda model: round(prevalence_of(model), NOISE_DIGITS))
    for prevalence, alike in by_prevalence.items():
        for model in alike:
            records = [record_of(model, "net_benefit", one.estimate, role, one.threshold) for one in model.net_benefit]
            cells = {record.at: record_cell(context, record) for record in records}
            yield [Cell(model.name, model=context.style(model)), *(cells.get(at, NOT_APPLICABLE) for at in thresholds)]
        whose = (f"at a prevalence of {percent(prevalence)}",) if len(by_prevalence) > 1 else ()
        of_all = (round(benefit_of_all(prevalence_of(alike[0]), at), NOISE_DIGITS) for at in thresholds)
        yield [Cell(context.words.act_on_all, whose), *(number_cell("net_benefit", benefit) for benefit in of_all)]
    yield [Cell(context.words.act_on_none), *(number_cell("net_benefit", 0.0) for _ in thresholds)]
