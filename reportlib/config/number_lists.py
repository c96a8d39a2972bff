"""Lists of numbers, in which a comma may part two numbers or be the decimal mark of one: cuts, and shares."""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from reportlib.config import forms
from reportlib.config.values import SHARE_FORM, as_list, as_number, as_share, as_text
from reportlib.config.yaml_text import Bracketed
from reportlib.errors import quoted

Cuts = tuple[float, ...]


def as_cuts(value: object) -> Cuts:
    """The numbers at which to cut a column, in order."""
    if isinstance(value, str) and "," in value:
        raise ValueError(_explain_comma(value))
    if isinstance(value, Bracketed) and _may_hold_decimal_comma(value):
        raise ValueError(_explain_comma(value.typed))
    return tuple(sorted({as_number(cut) for cut in as_list(value)}))


def as_shares(value: object) -> list[float]:
    """Numbers between 0 and 1. What stands before a decimal comma is never one, so only one reading can be valid."""
    try:
        return [as_share(share) for share in as_list(value)]
    except ValueError as error:
        typed = value.typed if isinstance(value, Bracketed) else value
        if isinstance(typed, str) and "," in typed:
            raise ValueError(f"{error}. Write a list in brackets and with decimal points, like [0.01, 5%]") from None
        raise


def as_risks(value: object) -> tuple[float, float]:
    """The two ends of a range of probabilities, which may be 0 and 1."""
    ends = as_list(value)
    if len(ends) != 2:
        raise ValueError("needs the lowest risk and the highest, in brackets and with decimal points, like [0.05, 50%]")
    start, end = (as_number(end) if as_number(end) in (0, 1) else as_share(end) for end in ends)
    if start >= end:
        raise ValueError("needs the lower risk first and then a higher one, like [0.05, 0.5]")
    return start, end


def as_breakdown(value: object) -> tuple[tuple[str, Cuts], ...]:
    """One entry of `groups`: its columns, each with the numbers at which to cut it, if any."""
    columns: list[tuple[str, Cuts]] = []
    for part in as_list(value):
        if isinstance(part, Mapping):
            columns += [(as_text(name), as_cuts(cuts)) for name, cuts in part.items()]
        else:
            columns.append((as_text(part), ()))
    if not columns:
        raise ValueError("names no column. Fill it in or remove it")
    return tuple(columns)


def _may_hold_decimal_comma(cuts: Bracketed) -> bool:
    """[40,65] and [0,5,10] are plainly lists. [0,5], [18,5] and [18,5, 25] are not."""
    if not re.search(r"(?:^|[ ,])[-+−]?\d+,\d+ ?%?(?:$|,)", cuts.typed):
        return False
    is_unevenly_spaced = ", " in cuts.typed
    is_one_fraction = re.fullmatch(r"[-+−]?0,\d+ ?%?", cuts.typed) is not None
    has_leading_zero = re.search(r",0\d", cuts.typed) is not None
    numbers = [as_number(cut) for cut in cuts]
    return is_unevenly_spaced or is_one_fraction or has_leading_zero or numbers != sorted(set(numbers))


def _explain_comma(typed: str) -> str:
    parts = [part.strip() for part in typed.split(",")]
    if len(parts) == 2 and re.fullmatch(r"[-+−]?\d+,\d+ ?%?", typed.strip()):
        return (
            f"{quoted(typed)} can be read in two ways. Write [{', '.join(parts)}] for two cuts, "
            f"or {'.'.join(parts)} for one"
        )
    return f"the commas in {quoted(typed)} are unclear. Write cuts in brackets and with decimal points, like [18.5, 25]"


_ONE_CUT_FORM = forms.number() | {"not": {"type": "string", "pattern": ","}}
_CUTS_FORM = forms.any_of(_ONE_CUT_FORM, forms.list_of(forms.number()))
_COLUMN_FORM = forms.any_of(forms.TEXT, forms.mapping_to(_CUTS_FORM, minProperties=1))
BREAKDOWN_FORM = forms.one_or_list(_COLUMN_FORM, minItems=1)
GROUPS_FORM = forms.any_of(_COLUMN_FORM, forms.list_of(BREAKDOWN_FORM))

Breakdown = Annotated[tuple[tuple[str, Cuts], ...], PlainValidator(as_breakdown), WithJsonSchema(BREAKDOWN_FORM)]
_RISKS_FORM = forms.list_of(forms.number(minimum=0, maximum=1), minItems=2, maxItems=2)
Risks = Annotated[tuple[float, float], PlainValidator(as_risks), WithJsonSchema(_RISKS_FORM)]
Shares = Annotated[list[float], PlainValidator(as_shares), WithJsonSchema(forms.one_or_list(SHARE_FORM))]
