"""What a table says under a two-class model's measures of calibration."""

from collections.abc import Sequence

from reportlib.document.context import is_binary
from reportlib.document.phrases import sentences
from reportlib.metrics import CALIBRATION_ERRORS, METRICS
from reportlib.notation import joined
from reportlib.results.model import ModelResult
from reportlib.stats.recalibration import HAS_FREE_SLOPE

MEANINGS = {
    "ici": "ICI (integrated calibration index): mean gap between the probabilities and the smooth calibration curve.",
    "e90": "E90: 90th percentile of the gap from the smooth curve.",
    "ece": "ECE (expected calibration error): mean gap over bins of probabilities.",
}


def errors_note(models: Sequence[ModelResult], keys: Sequence[str], *, with_meanings: bool) -> str:
    """For those of `keys` that are such measures: that they run high and, if asked, what they are."""
    errors = [key for key in keys if key in CALIBRATION_ERRORS]
    if not errors or not is_binary(models[0]):
        return _left_out_note(models, keys)
    meanings = [MEANINGS[key] for key in errors if with_meanings]
    names = joined([METRICS[key].short for key in errors])
    caveat = f"No interval is given for {names}, which chance alone raises in a small sample."
    return sentences(*meanings, caveat, _left_out_note(models, keys))


def _left_out_note(models: Sequence[ModelResult], keys: Sequence[str]) -> str:
    fits = [model.metrics[key] for key in HAS_FREE_SLOPE if key in keys for model in models if key in model.metrics]
    most = max((fit.left_out or 0 for fit in fits), default=0)
    if not most:
        return ""
    at_most = "up to " if len(models) > 1 or models[0].runs else ""
    return f"The calibration fit leaves out probabilities of exactly 0 or 1 ({at_most}{most:,})."
