"""The short form of `datasets`, and how their names are matched."""

from collections.abc import Mapping

from reportlib import limits
from reportlib.config import forms
from reportlib.config.values import as_list, as_text

SHORT_FORM = forms.mapping_to(
    forms.one_or_list(forms.TEXT, minItems=1, maxItems=limits.DATASETS), minProperties=1, maxProperties=1
)


def as_entries(value: object) -> list[object]:
    """The entries of `datasets`. `{cohort: [dev, test]}` is short for one entry a value, named after it."""
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, Mapping) or len(value) != 1:
        raise ValueError(
            "must be a list of data sets, each with a `name`, or one column and its values, like {cohort: [dev, test]}"
        )
    ((column, values),) = value.items()
    names = [as_text(name) for name in as_list(values)]
    if not names:
        raise ValueError("lists no value. Write it like {cohort: [dev, test]}")
    return [{"name": name, "where": {column: name}} for name in names]


def name_key(name: object) -> str:
    """What the spellings of one data set's name have in common."""
    return " ".join(str(name).casefold().split())
