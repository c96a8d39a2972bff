"""The kinds of value that name classes, levels and answers, and a confusion matrix that is typed in as `counts`."""

from collections.abc import Mapping, Sized
from os import PathLike
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, PlainValidator, WithJsonSchema, model_validator

from reportlib import limits
from reportlib.config import forms
from reportlib.config.values import (
    COUNT_FORM,
    PATH_FORM,
    Count,
    Strict,
    Text,
    Texts,
    as_count,
    as_list,
    as_path,
    as_text,
    distinct,
)
from reportlib.errors import quoted

LABEL = "{label}"  # in a column's name, it stands for each of `labels`

CELLS = ("tp", "fn", "fp", "tn")
ALL_ZERO = "are all 0. Fill in the matrix"

ClassCounts = dict[str, dict[str, int]]  # real class to estimated class to count


class Raters(str):
    """Several columns as the truth. As text, it is the name of the column that will hold their majority."""

    columns: tuple[str, ...]


def as_truth(value: object) -> str:
    """One column or a pattern; or the raters' columns."""
    names = distinct([as_text(name) for name in as_list(value)])
    if len(_not_empty(names)) == 1:
        return names[0]
    if len(names) > limits.RATERS:
        raise ValueError(f"is past the limit of {limits.RATERS} raters. Give each case's answers in fewer columns")
    if any(placeholder in name for name in names for placeholder in (LABEL, "{class}")):
        raise ValueError("a list names one column for each rater, and cannot hold a pattern")
    raters = Raters(f"majority of {', '.join(names)}")
    raters.columns = tuple(names)
    return raters


def as_scores(value: object) -> dict[str, str] | str:
    """Each class's column; or one name, of a column of vectors or a pattern."""
    if isinstance(value, list | tuple):
        raise ValueError("must say which class each column is for. Write it like {cat: p_cat, dog: p_dog}")
    if not isinstance(value, Mapping):
        return as_text(value)
    _require_several(value)
    return {as_text(name): as_text(column) for name, column in value.items()}


def as_classes(value: object) -> list[str] | str:
    """The classes in order, or the file that lists them."""
    if isinstance(value, str | PathLike | int | float):
        return as_path(value)
    names = distinct([as_text(name) for name in as_list(value)])
    _require_several(names)
    return names


def as_answers(value: object) -> list[str]:
    """Labels, of which one may be blank. That one needs its brackets, or it would be a key left blank."""
    if not isinstance(value, list | tuple):
        return [as_text(answer) for answer in as_list(value)]
    return ["" if isinstance(answer, str) and not answer.strip() else as_text(answer) for answer in value]


def _require_several(classes: Sized) -> None:
    if not 2 <= len(classes) <= limits.CLASSES:
        raise ValueError(f"needs from 2 classes up to the limit of {limits.CLASSES:,}")


def _require_brackets(value: object) -> object:
    """Nothing later would show that `NA, None` was taken for one label, which no row has."""
    if isinstance(value, str) and "," in value:
        raise ValueError(f"{quoted(value)} needs brackets. Write [a, b] for two labels, or ['a, b'] for one")
    return value


def _not_empty(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("lists nothing. Fill it in or remove it")
    return names


def _check_labels(names: list[str]) -> list[str]:
    if not 2 <= len(names) <= limits.CLASSES:
        raise ValueError(f"needs from 2 labels up to the limit of {limits.CLASSES:,}, in brackets")
    return names


def _check_order(order: dict[str, list[str]]) -> dict[str, list[str]]:
    for column, levels in order.items():
        if len(levels) < 2:
            raise ValueError(f"{quoted(column)} needs two or more levels, in brackets, like [low, medium, high]")
    return order


_NAMES_FORM = forms.list_of(forms.TEXT, minItems=2, maxItems=limits.CLASSES, uniqueItems=True)
_COLUMNS_FORM = forms.mapping_to(forms.TEXT, minProperties=2, maxProperties=limits.CLASSES)
_ANSWER_FORM: forms.Form = {"type": forms.TEXT["type"]}

Truth = Annotated[
    str,
    PlainValidator(as_truth),
    WithJsonSchema(forms.one_or_list(forms.TEXT, minItems=1, maxItems=limits.RATERS, uniqueItems=True)),
]
Scores = Annotated[
    dict[str, str] | str, PlainValidator(as_scores), WithJsonSchema(forms.any_of(forms.TEXT, _COLUMNS_FORM))
]
Classes = Annotated[list[str] | str, PlainValidator(as_classes), WithJsonSchema(forms.any_of(PATH_FORM, _NAMES_FORM))]
Positives = Annotated[
    Texts, AfterValidator(_not_empty), WithJsonSchema(forms.one_or_list(forms.TEXT, minItems=1, uniqueItems=True))
]
LabelNames = Annotated[Texts, AfterValidator(_check_labels), WithJsonSchema(_NAMES_FORM)]
Abstentions = Annotated[
    list[str],
    PlainValidator(as_answers),
    BeforeValidator(_require_brackets),
    WithJsonSchema(forms.any_of(forms.TEXT_WITHOUT_COMMA, forms.list_of(_ANSWER_FORM))),
]
KeptLabels = Annotated[
    Texts,
    BeforeValidator(_require_brackets),
    WithJsonSchema(forms.any_of(forms.TEXT_WITHOUT_COMMA, forms.list_of(forms.TEXT, uniqueItems=True))),
]
Order = Annotated[
    dict[Text, Texts],
    AfterValidator(_check_order),
    WithJsonSchema(forms.mapping_to(forms.list_of(forms.TEXT, minItems=2, uniqueItems=True))),
]


class Counts(Strict):
    """The cells of a confusion matrix of two classes."""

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
    _require_several(value)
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
