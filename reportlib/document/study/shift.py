"""How each later data set differs from the first: in performance, in scores and in input variables."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Figure, Paragraph, Row, Table, paragraph
from reportlib.document.cells import estimate_cell, header, model_cell, undefined_note
from reportlib.document.context import Context, by_dataset, by_model, by_task
from reportlib.document.layout import batches
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import runs_note, sentences, some
from reportlib.document.plots.distributions import DISTRIBUTIONS
from reportlib.document.plots.overview import separate_figures
from reportlib.document.study.grid import grid_rows, scope
from reportlib.document.study.summary import study_columns
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.metrics import METRICS
from reportlib.notation import joined_few, number
from reportlib.results.audit import Feature
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate
from reportlib.stats.stability import LARGE_PSI, NOTABLE_PSI

SEVERAL_COLUMNS = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "Mean AUC",
}
MULTILABEL_COLUMNS = {"auc": "Mean AUC", "micro_f1": "Micro F1", "macro_f1": "Macro F1", "hamming_loss": "Hamming loss"}
PSI_CONVENTION = f"By convention, a PSI of {NOTABLE_PSI} is a moderate shift and {LARGE_PSI} a large one."
MOST_VARIABLES = 10  # those that moved most; report.json has them all
MOST_COLUMNS = 5  # data sets side by side
MOST_PANELS = 3  # measures side by side
MOST_NAMED = 3  # variables in a sentence


def shift(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    later = [model for model in context.audit.models if "psi" in model.metrics]
    if not context.wants("psi"):  # a result with no differences would leave its row empty
        later = [model for model in later if model.shift]
    if later and context.explains and context.wants("psi"):
        outputs = "scores" if any(model.histogram for model in later) else "estimated classes"
        yield paragraph(
            f"Each data set is set against {context.audit.datasets[0]}. The population stability index (PSI) is 0 if "
            f"{model_noun().indefinite}’s {outputs} are distributed as they are there; by convention, {NOTABLE_PSI} "
            f"is a moderate shift and {LARGE_PSI} a large one. Chance alone raises it in small samples, so go by its "
            f"interval. {outputs.capitalize()} can shift while performance holds, and the reverse."
        )
    if later:
        yield shift_table(context, later)
    for models in by_task(model for model in context.labelled if model.name not in by_model(context.with_curves)):
        drawn = context.drawn(models)
        yield drawn.noted(_forest(context, drawn.models))
    yield from separate_figures(context, DISTRIBUTIONS)
    variables = [variable for variable in context.audit.features if variable.psi]
    if variables:
        yield _most_moved(context, variables)
        for datasets in batches(context.audit.datasets[1:], MOST_COLUMNS):
            yield variables_table(context, variables, datasets)


def shift_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """Each model's differences from the first data set, and its scores' stability."""
    columns = {}
    if context.binary or not context.several:
        columns = {key: context.words.plain_title(key) for key in ("auc", "tpr", "tnr", "selection_rate")}
    if context.several:
        columns |= SEVERAL_COLUMNS
    if context.is_multilabel:
        columns = MULTILABEL_COLUMNS
    if any(model.main_metric == "balanced_accuracy" for model in context.labelled):
        columns = {"balanced_accuracy": "Balanced accuracy"} | columns  # by which a fall is judged with no scores
    columns = _with_those_asked_for(context, columns)
    keys = [key for key in columns if any(key in (model.shift or {}) for model in models)]
    with_psi = context.wants("psi")
    head = header([model_noun().title], [columns[key] for key in keys] + (["PSI"] if with_psi else []))

    def row_of(model: ModelResult) -> Row:
        row = [model_cell(context, model), *(estimate_cell((model.shift or {}).get(key), signed=True) for key in keys)]
        return [*row, estimate_cell(model.metrics["psi"], [NOTABLE_PSI, LARGE_PSI])] if with_psi else row

    undefined = [
        (f"{METRICS[key].short} of {model.key}", (model.shift or {}).get(key)) for model in models for key in keys
    ]
    and_psi = ", and the PSI" if with_psi else ""
    caption = f"Each other data set minus {context.audit.datasets[0]}{and_psi}, with {context.level} intervals."
    tuned = next((model for model in context.audit.models if model.cross_validated), None)
    note = sentences(
        f"Both sides are at the held threshold, so the rates on {tuned.dataset} are apparent." if tuned else "",
        "The intervals are not adjusted for multiple comparisons.",
        PSI_CONVENTION if with_psi and not context.explains else "",
        runs_note(models),
        undefined_note(undefined),
    )
    return Table("shift", caption, [head], grid_rows(models, len(head), row_of), note=note)


def _with_those_asked_for(context: Context, usual: dict[str, str]) -> dict[str, str]:
    """Gini leads where the main table has it, and whatever a `shift.` gate reads comes last."""
    leading = ["gini"] if "gini" in (context.config.measures or ()) else []
    gates = [stated.verdict.gate for stated in context.audit.gates]
    gated = [gate.metric for gate in gates if gate.scope == "shift" and gate.metric in METRICS]
    return {key: usual.get(key) or context.words.title(key) for key in (*leading, *usual, *gated)}


def _forest(context: Context, models: Sequence[ModelResult]) -> Figure:
    """The main measures of models that have no curves to show how they hold up."""
    on_each_dataset = by_dataset(models)
    columns = study_columns(context, models)
    if context.is_multilabel:
        columns = {key: title for key, title in MULTILABEL_COLUMNS.items() if any(key in one.metrics for one in models)}
    columns = dict(list(columns.items())[:MOST_PANELS])
    panels = []
    for key, title in columns.items():
        series: dict[Style, list[Estimate | None]] = {}
        for row, alike in enumerate(on_each_dataset.values()):
            for model in alike:
                estimates = series.setdefault(context.style(model), [None] * len(on_each_dataset))
                estimates[row] = model.reported_metrics.get(key)
        panels.append(Panel(title, series))
    chart = Forest(list(on_each_dataset), panels, {context.style(model): model.name for model in models})
    key, title = next(iter(columns.items()))
    values = some(
        f"{model.key} {number(model.reported_metrics[key].value)}" for model in models if key in model.metrics
    )
    caption = f"Results on {scope(context, list(on_each_dataset))}, with {context.level} intervals."
    return Figure("data sets", sentences(caption, runs_note(models)), f"{title}: {values}.", chart)


def _clear_psi(variable: Feature, dataset: str) -> float:
    """The index, if even its lower bound is over 0 and it is large enough to matter. Otherwise 0."""
    psi = (variable.psi or {})[dataset]
    return psi.value if psi.value and psi.low and psi.value >= NOTABLE_PSI else 0.0


def _most_moved(context: Context, variables: Sequence[Feature]) -> Paragraph:
    parts = []
    for dataset in context.audit.datasets[1:]:
        moved = {
            variable.name: _clear_psi(variable, dataset) for variable in variables if _clear_psi(variable, dataset)
        }
        named = [f"{name} (PSI {number(moved[name])})" for name in sorted(moved, key=lambda name: -moved[name])]
        if named:
            parts.append(f"In {dataset}, {joined_few(named, MOST_NAMED)} moved most among the input variables.")
    if not parts:
        return paragraph(f"No input variable has a PSI that is both {NOTABLE_PSI} or more and clear of chance.")
    return paragraph(sentences(*parts))


def variables_table(context: Context, variables: Sequence[Feature], datasets: Sequence[str]) -> Table:
    """The variables that moved most, with their PSI on each of these data sets."""

    def largest(variable: Feature) -> float:
        return max((variable.psi or {})[dataset].value or 0 for dataset in datasets)

    shown = sorted(variables, key=largest, reverse=True)[:MOST_VARIABLES]
    rows, undefined = [], []
    for variable in shown:
        indexes = {dataset: (variable.psi or {})[dataset] for dataset in datasets}
        rows.append([Cell(variable.name), *(estimate_cell(psi, [NOTABLE_PSI, LARGE_PSI]) for psi in indexes.values())])
        undefined += [(f"{variable.name} in {dataset}", psi) for dataset, psi in indexes.items()]
    caption = f"The PSI of input variables against {context.audit.datasets[0]}, with {context.level} intervals."
    cut_short = f"Of {len(variables)} variables, these moved most." if len(shown) < len(variables) else ""
    return Table(
        "variable shift",
        caption,
        [header(["Variable"], datasets)],
        rows,
        note=sentences(cut_short, undefined_note(undefined)),
    )
