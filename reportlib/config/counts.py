"""A confusion matrix typed into the config: four cells, or a row for each class."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, WithJsonSchema, model_validator

from reportlib import limits
from reportlib.config import forms
from reportlib.config.classes import HOW_MANY_CLASSES
from reportlib.config.values import COUNT_FORM, Count, as_count, as_text
from reportlib.errors import quoted

CELLS = ("tp", "fn", "fp", "tn")
ALL_ZERO = "are all 0. Fill in the matrix"

ClassCounts = dict[str, dict[str, int]]  # real class to estimated class to count


class Counts(BaseModel):
    """The cells of a confusion matrix of two classes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    tp: Count
    fn: Count
    fp: Count
    tn: Count

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, cells: object) -> object:
        if not isinstance(cells, Mapping):
            return cells
        lowered = {str(key).lower(): count for key, count in cells.items()}
        return lowered if len(lowered) == len(cells) else cells

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.tp + self.fn + self.fp + self.tn == 0:
            raise ValueError(ALL_ZERO)
        return self


def as_matrix(value: object) -> Counts | ClassCounts:
    """The four cells or, where the values are mappings themselves, a row for each real class."""
    if not isinstance(value, Mapping) or not any(isinstance(row, Mapping) for row in value.values()):
        return Counts.model_validate(value)
    if not 2 <= len(value) <= limits.CLASSES:
        raise ValueError(HOW_MANY_CLASSES)
    rows = {as_text(real): _as_row(real, row) for real, row in value.items()}
    if not any(any(row.values()) for row in rows.values()):
        raise ValueError(ALL_ZERO)
    return rows


def _as_row(real: object, row: object) -> dict[str, int]:
    if not isinstance(row, Mapping):
        raise ValueError(f"the row of {quoted(real)} must give each estimated class its count, like {{cat: 8, dog: 2}}")
    try:
        return {as_text(estimated): as_count(count) for estimated, count in row.items()}
    except ValueError as error:
        raise ValueError(f"in the row of {quoted(real)}, a cell: {error}") from None


def _four_cells_form() -> forms.Form:
    """Each of the four cells once, in any letter case, and not all 0."""
    spellings = [f"^{forms.in_any_case([cell])}$" for cell in CELLS]
    return {
        "type": "object",
        "properties": dict.fromkeys(CELLS, COUNT_FORM),
        "additionalProperties": COUNT_FORM,
        "maxProperties": len(CELLS),
        "allOf": [{"not": {"propertyNames": {"not": {"pattern": spelling}}}} for spelling in spellings],
        "not": {"additionalProperties": {"const": 0}},
    }


_ROWS_FORM = forms.mapping_to(forms.mapping_to(COUNT_FORM), minProperties=2, maxProperties=limits.CLASSES) | {
    "not": {"additionalProperties": {"additionalProperties": {"const": 0}}}
}

Matrix = Annotated[
    Counts | ClassCounts, PlainValidator(as_matrix), WithJsonSchema(forms.any_of(_four_cells_form(), _ROWS_FORM))
]
