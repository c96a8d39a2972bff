"""Weak slices in words."""

from dataclasses import replace

from reportlib.document.nouns import row_noun
from reportlib.document.wording.conditions import describe_conditions
from reportlib.document.wording.findings import describe
from reportlib.errors import counted
from reportlib.notation import number
from reportlib.results.findings import WeakSlice
from reportlib.results.model import ModelResult

MEASURE_NAMES = {"auc": "AUC", "balanced_accuracy": "balanced accuracy", "accuracy": "accuracy"}  # within a sentence


def with_slices_described(model: ModelResult) -> ModelResult:
    """The model, with each slice's conditions in words."""
    described = [replace(found, description=describe_conditions(found.subset.conditions)) for found in model.slices]
    return replace(model, slices=tuple(described))


@describe.register
def _weak_slice(finding: WeakSlice) -> str:
    row = row_noun()
    others = f" The search found {counted(finding.others, 'other weak slice')}." if finding.others else ""
    return (
        f"Where {describe_conditions(finding.conditions)} ({counted(finding.rows, row.singular, row.plural)}), "
        f"{MEASURE_NAMES[finding.metric]} is {number(finding.value)} against {number(finding.value_of_rest)} on the "
        f"rest, more than chance explains even after a search, which tends to overstate the gap.{others}"
    )
