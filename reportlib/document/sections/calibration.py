"""Can the probabilities be trusted, and does acting on them help?"""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Paragraph, Table, paragraph
from reportlib.document.cells import NOT_APPLICABLE, record_cell
from reportlib.document.context import Context, by_task, present
from reportlib.document.layout import FEW
from reportlib.document.net_benefit import net_benefit_tables
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import capitalised, sentences
from reportlib.document.plots.calibration import CALIBRATION, RELIABILITY, reliability_figures
from reportlib.document.plots.decision import DECISION, restated_figures
from reportlib.document.plots.overview import is_in_overview, separate_figures
from reportlib.document.sections.labels import label_figures, labels_table
from reportlib.document.tables import each_measure, each_place, each_result, measure_tables, table
from reportlib.notation import amount, interval
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, measured, record_of
from reportlib.stats.estimate import Estimate

OF_A_LABEL = ("brier", "observed_expected", "calibration_intercept", "calibration_slope")


def calibration(context: Context) -> Iterator[Block]:
    with_bins, with_confidence = CALIBRATION.applies(context.labelled), RELIABILITY.applies(context.labelled)
    if context.explains and with_bins:
        yield _lesson_on_two_classes(context)
    yield from separate_figures(context, CALIBRATION)
    if context.wants_decision_curves:
        yield from separate_figures(context, DECISION)
    yield from restated_figures(context)
    if context.explains:
        yield from _lesson_on_several_classes(context)
    if not is_in_overview(context, RELIABILITY):
        yield from reliability_figures(context, context.labelled)
    yield from _of_labels(context)
    for models in by_task(model for model in context.labelled if present(["brier", "ece"], [model])):
        records = measured(models, context.measures_in(["probability"], models))
        yield from measure_tables(context, "calibration", "Probability measures", records)
    yield from net_benefit_tables(context)
    # Each result takes ten rows or more, so the bins of many are left to report.json.
    if 0 < len(with_bins) <= FEW and context.wants("ece"):
        yield _bins_table(context, with_bins)
    if 0 < len(with_confidence) <= FEW:
        yield _reliability_table(context, with_confidence)


def _lesson_on_two_classes(context: Context) -> Paragraph:
    on_calibration = (
        f"{capitalised(model_noun().indefinite)} is calibrated if, of the {context.units} that it gives 20%, about "
        "20% are positive. Its intercept is then 0, its slope 1 and observed over expected 1."
    )
    on_net_benefit = (
        f"Net benefit counts the true positives per {context.unit}, less the false ones, weighted by the odds of the "
        "risk at which one would act."
    )
    return paragraph(sentences(on_calibration, on_net_benefit if context.wants_decision_curves else ""))


def _lesson_on_several_classes(context: Context) -> Iterator[Paragraph]:
    parts = []
    if present(["ece"], context.several):
        parts.append(
            f"{capitalised(model_noun().indefinite)}’s confidence is the probability that it gives its first choice. "
            f"It is calibrated if, of the {context.units} where that is 80%, it gets about 80% right. The expected "
            "calibration error (ECE) is the mean gap between the two; chance alone keeps it above zero."
        )
    if present(["brier"], context.several):
        parts.append("The Brier score and log loss judge the probabilities of all classes together. Lower is better.")
    if parts:
        yield paragraph(sentences(*parts))


def _of_labels(context: Context) -> Iterator[Block]:
    models = [model for model in context.labelled if model.labels and "brier" in model.labels[0].metrics]
    if not models:
        return
    if context.explains:
        yield paragraph(
            "A label’s probabilities can be read as risks if its observed over expected positives (O/E) and its slope "
            "are near 1, and its intercept is near 0. An O/E under 1 means that they are too high, and a slope under 1 "
            "that they are too extreme."
        )
    yield from label_figures(context, "Calibration by label", models, ["observed_expected", "calibration_slope"])
    yield labels_table(context, "calibration", "Calibration of each label", models, OF_A_LABEL)


def _bins_table(context: Context, models: Sequence[ModelResult]) -> Table:
    records = []
    for model in models:
        for place, one in enumerate(model.calibration, 1):
            counts = Estimate(one.observed.numerator, denominator=one.observed.denominator)
            estimates = {"mean_probability": Estimate(one.predicted), "positives": counts, "prevalence": one.observed}
            records += [record_of(model, key, estimate, at=place) for key, estimate in estimates.items()]

    def cell(record: Record) -> Cell:
        if record.measure != "positives":
            return record_cell(context, record)
        above, below = record.estimate.value, record.estimate.denominator
        if above is None or below is None:  # of runs whose bins differ in size
            return NOT_APPLICABLE
        saved = (("", ""), ("numerator", above), ("denominator", below))
        return Cell(f"{amount(above)}/{amount(below)}", align="right", record=record, saved=saved)

    return table(
        context,
        "calibration bins",
        "The counts behind the calibration plot",
        records,
        rows=each_place("Bin", str),
        columns=each_measure(context, {"mean_probability": "Mean probability", "prevalence": "Observed proportion"}),
        sections=each_result(context),
        cell=cell,
        folded=True,
    )


def _reliability_table(context: Context, models: Sequence[ModelResult]) -> Table:
    records, names = [], {}
    for model in models:
        for one in model.reliability:
            names[one.above] = interval(Estimate(one.up_to, one.above, one.up_to))
            estimates = {"n": Estimate(one.n), "mean_probability": Estimate(one.predicted), "prevalence": one.observed}
            records += [record_of(model, key, estimate, at=one.above) for key, estimate in estimates.items()]
    return table(
        context,
        "reliability bins",
        "The bins of the reliability plot",
        records,
        rows=each_place("Confidence", names.__getitem__),
        columns=each_measure(context, {"mean_probability": "Mean confidence", "prevalence": "Share right"}),
        sections=each_result(context),
        folded=True,
    )
