"""What a table says under the three measures of a two-class model's distance from calibration."""

from collections.abc import Sequence

from reportlib.document.context import is_binary
from reportlib.document.phrases import sentences
from reportlib.metrics import CALIBRATION_ERRORS, METRICS
from reportlib.notation import joined
from reportlib.results.model import ModelResult

MEANINGS = {
    "ici": "ICI (integrated calibration index): mean gap between the probabilities and the smooth calibration curve.",
    "e90": "E90: 90th percentile of the gap from the smooth curve.",
    "ece": "ECE (expected calibration error): mean gap over bins of probabilities.",
}


def errors_note(models: Sequence[ModelResult], keys: Sequence[str], *, with_meanings: bool) -> str:
    """For those of `keys` that are such measures: that they run high and, if asked, what they are."""
    errors = [key for key in keys if key in CALIBRATION_ERRORS]
    if not errors or not is_binary(models[0]):
        return ""
    meanings = [MEANINGS[key] for key in errors if with_meanings]
    names = joined([METRICS[key].short for key in errors])
    return sentences(*meanings, f"No interval is given for {names}, which chance alone raises in a small sample.")
