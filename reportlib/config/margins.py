"""The syntax of `margin`: for each measure, how far a model may fall short of the reference."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from reportlib.config import forms
from reportlib.config.gates import ALIASES
from reportlib.config.values import SHARE_FORM, as_share
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.metrics import COMPARED_METRICS

NAMES = (*COMPARED_METRICS, *(alias for alias, key in ALIASES.items() if key in COMPARED_METRICS))


def as_margins(value: object) -> dict[str, float]:
    """Each margin by its measure's key, as in `{tpr: 0.05}`."""
    if not isinstance(value, Mapping):
        raise ValueError("needs a measure and its margin. Write it like {tpr: 0.05}")
    margins = {}
    for name, margin in value.items():
        if name not in NAMES:
            hint = did_you_mean(str(name), NAMES)
            raise ValueError(
                f"models are not compared in {quoted(name)}.{hint} The choices are {listed(COMPARED_METRICS)}"
            )
        key = ALIASES.get(str(name), str(name))
        if key in margins:
            raise ValueError(f"gives {quoted(key)} two margins. Remove one")
        margins[key] = as_share(margin)
    return margins


_FORM = forms.mapping_to(SHARE_FORM) | {"propertyNames": {"enum": list(NAMES)}}

Margins = Annotated[dict[str, float], PlainValidator(as_margins), WithJsonSchema(_FORM)]
