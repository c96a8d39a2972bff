"""The first screen: which model, how good, how sure, and what is wrong."""

from collections.abc import Iterator, Sequence
from itertools import product

from reportlib.document.blocks import Block, Cell, Heading, Table, bullets
from reportlib.document.cells import sized, with_bands
from reportlib.document.changes import changes
from reportlib.document.context import Context
from reportlib.document.drawn import featured_note
from reportlib.document.judges import CORRECTED, raters_table
from reportlib.document.layout import MOST_COLUMNS, MOST_ROWS
from reportlib.document.notes import calls_note, conditions_note, counting_note
from reportlib.document.opening import opening
from reportlib.document.opening.findings import cause_item
from reportlib.document.opening.gates import gates_in_full
from reportlib.document.opening.unanswered import unanswered_count
from reportlib.document.phrases import (
    capitalised,
    class_words,
    horizon_phrase,
    rule_phrase,
    run_noun,
    sentences,
    threshold_phrase,
)
from reportlib.document.picking import answered_metrics, by_dataset, by_model, by_task, holds_the_mean, is_binary
from reportlib.document.plots.facets import prevalence_of
from reportlib.document.plots.overview import overview
from reportlib.document.sections.gates import limits_tables, summary_has_limits
from reportlib.document.tables import Dimension, each_level, each_measure, each_model, table
from reportlib.document.vocabulary import model_noun
from reportlib.notation import joined, percent
from reportlib.results.claims import IncludesChecked
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Record, Role, breakdowns, in_role, measured

SMALL_SAMPLE_NOTE = "The sample is small, so wider intervals stand in for standard ones that would cover too seldom."


def summary(context: Context) -> Iterator[Block]:
    blocks, further = opening(context)
    yield from blocks
    if summary_has_limits(context):
        yield from limits_tables(context)
    yield from overview(context)
    yield from (_main_table(context, models) for models in by_task(context.in_main_table))
    yield from raters_table(context)
    yield from _unlabelled_tables(context)
    yield from _answers_tables(context)
    yield from changes(context)
    yield from gates_in_full(context)
    if any(cause[0].severity != "note" for cause in further):
        yield Heading("Further findings", 2)
    if further:
        yield bullets([cause_item(context, cause) for cause in further], role="findings")


def _main_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """For results of one task. Their size stands wherever it is shared: in the caption, a heading or a row."""
    keys = context.main_measures(models)
    records = measured(models, keys, with_apparent=True)
    if is_binary(models[0]) and len(keys) < MOST_COLUMNS:
        records = with_bands(context, records)
    on_each_dataset = by_dataset(models)
    sizes = {name: {_size(context, model) for model in alike} for name, alike in on_each_dataset.items()}
    shared = {name: size for name, (size, *others) in sizes.items() if not others}
    first_results = {name: results[0] for name, results in by_model(models).items()}

    def name(model: ModelResult) -> Cell:
        first = first_results[model.name]
        is_news = model is first or threshold_phrase(model) != threshold_phrase(first)
        details = (threshold_phrase(model),) if _has_threshold_to_tell(context, model) and is_news else ()
        cell = Cell(model.name, details, model=context.style(model))
        return cell if (model.dataset or "") in shared else sized(cell, model.n)

    def dataset(record: Record) -> list[Cell]:
        title = context.dataset_name(record.dataset)
        marked = context.marked_if_apparent(title)
        return [Cell(f"{marked}: {shared[title]}" if title in shared else marked)] if title else []

    over_labels = f" over {len(models[0].labels):,} labels" if models[0].labels else ""
    scope = context.on_datasets(models) or "".join(f" on {size}" for size in shared.values())
    thinned = featured_note(context.in_main_table, context.labelled)
    notes = [
        thinned and f"{thinned} The tables of measures have all results.",
        counting_note(context, models, keys),
        "All centres are taken together." if any(model.centres for model in models) else "",
        calls_note(context, models) if models[0].labels else _thresholds_note(context, models),
        SMALL_SAMPLE_NOTE if any(model.small_sample for model in models) else "",
        conditions_note(context, models),
    ]
    rows, sections = each_model(context, name, by_role=True), Dimension(lambda record: record.dataset, dataset)
    return table(context, "summary", f"Results{over_labels}{scope}", records, rows=rows, sections=sections, notes=notes)


def _has_threshold_to_tell(context: Context, model: ModelResult) -> bool:
    """One that nobody chose, and on which no main measure rests, is none."""
    if not is_binary(model) or (model.threshold is None and not model.threshold_rule.tuned):
        return False
    return context.has_main_rates(model) or model.threshold_rule.kind != "default"


def _size(context: Context, model: ModelResult) -> str:
    """Such as: 600 patients, 198 positive (33%)."""
    if not is_binary(model):
        return context.count(model.n)
    if model.followup:
        by_horizon = f"{model.positives:,} with the event by {horizon_phrase(model.followup)}"
        risk = f"{'Kaplan–Meier risk ' if model.censored else ''}{percent(prevalence_of(model))}"
        censored = f", {model.censored:,} censored" if model.censored else ""
        return f"{context.count(model.n)}, {by_horizon} ({risk}){censored}"
    weighting = " by weight" if model.weighted else ""
    share = f"{percent(prevalence_of(model))}{weighting}"
    return f"{context.count(model.n)}, {model.positives:,} {class_words(model)[0]} ({share})"


def _thresholds_note(context: Context, models: Sequence[ModelResult]) -> str:
    """Which class is positive, which thresholds were tuned, where and what for, and that they are held."""
    notes = []
    positives = {class_words(model)[0] for model in models if is_binary(model)}
    if len(positives) == 1 and positives != {"positive"}:
        notes.append(f"The {context.words.positive_class} is {positives.pop()}.")
    tuned = [model for model in models if model.threshold_rule.tuned]
    if tuned:
        subject = f"The threshold of {joined(list(by_model(tuned)))}"
        if len(tuned) == len(models):
            subject = "The threshold" if len(by_model(models)) == 1 else "Each threshold"
        rules = joined(list(dict.fromkeys(rule_phrase(model.threshold_rule) for model in tuned)), "or")
        notes.append(f"{subject} was tuned on {tuned[0].threshold_rule.fitted_on or 'these data'} for {rules}.")
    if any(holds_the_mean(results) for results in by_model(models).values()):
        notes.append(f"A data set that lacks those {run_noun(models)}s has their mean threshold.")
    return sentences(*notes)


def _answers_tables(context: Context) -> Iterator[Table]:
    """The main rates with and without the unanswered rows, for each task that has any."""
    words = context.words

    def name(model: ModelResult) -> Cell:
        return Cell(model.name, (f"{unanswered_count(model)} {words.unanswered}",), model=context.style(model))

    def heading(record: Record) -> list[Cell]:
        if record.measure == "coverage":
            return [Cell(), Cell(context.title(record))]
        rows = capitalised(words.answered) if record.role is Role.ANSWERED else "All"
        return [Cell(context.title(record)), Cell(rows)]

    for models in by_task(model for model in context.audit.models if model.answered):
        if not any(model.abstains for model in models):
            continue
        records = measured(models, ["coverage"])
        for model, key in product(models, PROFILES[models[0].task].of_calls):
            records += [*measured([model], [key]), *in_role(model, Role.ANSWERED, answered_metrics(model), [key])]
        notes = [f"{capitalised(words.coverage_meaning)}." if words.coverage_meaning else ""]
        if len(by_model(models)) > 1:
            notes.append(
                f"Each {words.answered} value rests on the {context.units} that its {model_noun()} chose, so compare "
                f"{model_noun().plural} on all."
            )
        title = f"Results on all {context.units} and on the {words.answered} ones alone"
        columns = Dimension(lambda record: (record.measure, record.role is Role.ANSWERED), heading)
        yield table(context, "answers", title, records, rows=each_model(context, name), columns=columns, notes=notes)


def _unlabelled_tables(context: Context) -> Iterator[Table]:
    """The share that each model flags or, with several classes, calls each class."""

    def name(model: ModelResult) -> Cell:
        notes = () if model.threshold is None else (threshold_phrase(model),)
        return Cell(model.name, notes, model=context.style(model))

    notes = [conditions_note(context, context.unlabelled)]
    for overlap in context.claims(IncludesChecked):
        what = "ids" if overlap.by_id else context.units
        notes.append(
            f"{overlap.dataset} includes {overlap.shared:,} of the {what} in {overlap.earlier}. Intervals that rest "
            "on both take them as independent, and so tend to be too wide."
        )
    flagged = measured([model for model in context.unlabelled if not model.classes], ["n", "selection_rate", CORRECTED])
    if flagged:
        title = f"The share of {context.units} that is {context.words.flagged} where there is no truth"
        yield table(context, "unlabelled", title, flagged, rows=each_model(context, name), notes=notes)
    called = []
    for classes in (*breakdowns(context.unlabelled, By.CLASS), *breakdowns(context.unlabelled, By.LABEL)):
        commonest = sorted(classes.records(["selection_rate"]), key=lambda record: -(record.estimate.value or 0))
        called += commonest[:MOST_ROWS]
    if called:
        part, parts = PROFILES[context.result(called[0]).task].part
        if any(len(model.classes) > MOST_ROWS for model in context.unlabelled):
            notes.insert(0, f"Only the {MOST_ROWS} commonest {parts} are listed.")
        yield table(
            context,
            "unlabelled classes",
            f"The share of {context.units} that is given each {part} where there is no truth",
            called,
            rows=each_level(f"Estimated {part}"),
            columns=each_measure(context, {"selection_rate": "Share"}),
            sections=Dimension(lambda record: record.key, lambda record: [_with_size(context, context.result(record))]),
            notes=notes,
        )


def _with_size(context: Context, model: ModelResult) -> Cell:
    return Cell(f"{context.label(model)}: {context.count(model.n)}", model=context.style(model))
