"""How each later data set differs from the first: in performance, in scores and in input variables."""

from collections.abc import Iterator, Sequence
from itertools import chain

from reportlib.document.blocks import Block, Paragraph, Table, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_COLUMNS, MOST_NAMED, batches, grouped
from reportlib.document.phrases import sentences
from reportlib.document.picking import present, tracked_measures
from reportlib.document.tables import UNDIVIDED, each_dataset, each_level, table
from reportlib.notation import joined_few, number
from reportlib.results.audit import Feature
from reportlib.results.claims import VariableMoved
from reportlib.results.model import ModelResult
from reportlib.results.records import Role, in_role, measured, stabilities
from reportlib.stats.drift import LARGE_PSI, NOTABLE_PSI

PSI_CONVENTION = f"By convention, a PSI of {NOTABLE_PSI} is a moderate shift and {LARGE_PSI} a large one."


def shift(context: Context) -> Iterator[Block]:
    later = [model for model in context.audit.models if "psi" in model.metrics]
    with_psi = context.wants("psi") or not all(model.shift and model.labelled for model in later)
    if later:
        yield _shift_table(context, later, with_psi)
    variables = [variable for variable in context.audit.features if variable.psi]
    if variables:
        yield _most_moved(context)
        measured_on = dict.fromkeys(record.dataset or "" for one in variables for record in stabilities(one))
        for datasets in batches(list(measured_on), MOST_COLUMNS):
            yield _variables_table(context, variables, datasets)


def _shift_table(context: Context, models: Sequence[ModelResult], with_psi: bool) -> Table:
    """Whatever a `shift.` gate reads comes last."""
    tracked = tracked_measures(models)
    if context.config.is_on_scorecards and present(["gini"], models):
        tracked = ["gini", "auc"]
    keys = list(dict.fromkeys([*tracked, "selection_rate", *context.gated_in("shift")]))
    records = []
    for model in models:
        records += [*in_role(model, Role.SHIFT, model.shift, keys), *measured([model], ["psi"] if with_psi else [])]
    tuned = next((model for model in context.audit.models if model.cross_validated), None)
    on_thresholds = ""
    if tuned:
        where = "Each run is at its own threshold" if tuned.threshold_range else "Both sides are at the held threshold"
        on_thresholds = f"{where}, so the rates on {tuned.dataset} are apparent."
    notes = [
        on_thresholds,
        "The intervals are not adjusted for multiple comparisons.",
        PSI_CONVENTION if with_psi else "",
    ]
    title = f"Each other data set minus {context.audit.datasets[0]}{', and the PSI' if with_psi else ''}"
    return table(context, "shift", title, records, sections=each_dataset(context), notes=notes)


def _most_moved(context: Context) -> Paragraph:
    moved = sorted(context.claims(VariableMoved), key=lambda claim: -(claim.psi.value or 0))
    parts = []
    for dataset, here in grouped(moved, lambda claim: claim.dataset).items():
        named = [f"{claim.column} (PSI {number(claim.psi.value, context.edges('psi'))})" for claim in here]
        parts.append(f"In {dataset}, {joined_few(named, FEW)} moved most among the input variables.")
    nothing = f"No input variable has a PSI that is both {NOTABLE_PSI} or more and clear of chance."
    return paragraph(sentences(*parts) or nothing, judged=[VariableMoved])


def _variables_table(context: Context, variables: Sequence[Feature], datasets: Sequence[str]) -> Table:
    """The variables that moved most, with their PSI on each of these data sets."""
    each = [[record for record in stabilities(variable) if record.dataset in datasets] for variable in variables]
    each.sort(key=lambda records: -max((record.estimate.value or 0 for record in records), default=0))
    notes = [f"Of {len(each)} variables, these moved most."] if len(each) > MOST_NAMED else []
    title = f"The PSI of input variables against {context.audit.datasets[0]}"
    records, rows, columns = list(chain(*each[:MOST_NAMED])), each_level("Variable"), each_dataset(context)
    return table(context, "variable shift", title, records, rows=rows, columns=columns, sections=UNDIVIDED, notes=notes)
