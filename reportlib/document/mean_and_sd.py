"""The table that a machine learning paper prints: each model's mean ± its standard deviation over the runs."""

import math
from collections.abc import Sequence

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, group_row, header, model_cell
from reportlib.document.context import Context, by_dataset
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences
from reportlib.document.sections.summary.table import BINARY_MEASURES, main_columns
from reportlib.metrics import METRICS
from reportlib.notation import FLOAT_DIGITS, fixed, is_faithful, usual_decimals
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate

SPARE = ("top3_accuracy", "top5_accuracy", "balanced_accuracy")  # with these the table would not fit across a page


def mean_and_sd_table(context: Context, models: Sequence[ModelResult]) -> Table:
    """The main table's measures, for models of one task that have runs."""
    columns = main_columns(context, models, BINARY_MEASURES)
    asked_for = context.config.measures or ()
    columns = {key: title for key, title in columns.items() if key not in SPARE or key in asked_for}
    decimals = {
        key: _decimals([model.reported_metrics[key] for model in models if key in model.metrics]) for key in columns
    }
    head = header([model_noun().title], columns.values())
    rows: list[Row] = []
    for dataset, alike in by_dataset(models).items():
        if context.is_grid:
            rows.append(group_row(dataset, len(head)))
        for model in alike:
            rows.append([model_cell(context, model), *(_cell(model, alike, key, decimals[key]) for key in columns)])
    counts = {len(model.runs) for model in models}
    runs = f"{min(counts)} runs" if len(counts) == 1 else f"each {model_noun()}’s runs"
    note = sentences(
        f"The standard deviation leaves out the sampling of {context.units}.",
        "The best mean is in bold, which is no test."
        if any(cell.tone == "strong" for row in rows for cell in row)
        else "",
        "At a tuned threshold the rates are cross-validated." if any(model.cross_validated for model in models) else "",
    )
    return Table("mean sd", f"Mean ± standard deviation over {runs}.", [head], rows, note=note)


def _mean(model: ModelResult, key: str) -> float | None:
    estimate = model.reported_metrics.get(key)
    return estimate.value if estimate else None


def _decimals(means: Sequence[Estimate]) -> int:
    """The usual number, one more if every spread would round to 0, and enough that no mean rounds to 0 or 1."""
    decimals = usual_decimals()
    widest = max(mean.sd or 0 for mean in means)
    if widest and not round(widest, decimals):
        decimals += 1
    while decimals < FLOAT_DIGITS and not all(is_faithful(Estimate(mean.value), decimals, ()) for mean in means):
        decimals += 1
    return decimals


def _cell(model: ModelResult, rivals: Sequence[ModelResult], key: str, decimals: int) -> Cell:
    estimate = model.reported_metrics.get(key)
    if estimate is None:
        return NOT_APPLICABLE
    text = fixed(estimate.value, decimals)
    if estimate.value is not None and estimate.sd is not None:
        text += f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{fixed(estimate.sd, decimals)}"
    return Cell(text, align="right", tone="strong" if _is_best(model, rivals, key, decimals) else "")


def _is_best(model: ModelResult, rivals: Sequence[ModelResult], key: str, decimals: int) -> bool:
    """As printed, so that two means which look alike are marked alike."""
    ideal, mean = METRICS[key].best, _mean(model, key)
    means = [round(value, decimals) for value in (_mean(rival, key) for rival in rivals) if value is not None]
    if math.isnan(ideal) or mean is None or len(means) < 2:
        return False
    ideal = min(ideal, max(means))  # an infinite one is equally far from all
    return abs(round(mean, decimals) - ideal) == min(abs(value - ideal) for value in means)
