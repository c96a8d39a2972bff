"""The sentences of the findings on a group's levels."""

from collections.abc import Sequence

from reportlib.document.nouns import model_noun
from reportlib.document.phrases import in_quotes
from reportlib.document.vocabulary import in_a_sentence
from reportlib.document.wording.findings import calibration_advice, describe
from reportlib.metrics import METRICS
from reportlib.notation import joined_few, number, with_interval
from reportlib.results import findings as kinds
from reportlib.stats.gaps import FOUR_FIFTHS

MOST_LEVELS = 4  # named after the worst; the tables mark them all


@describe.register
def _group_gap(finding: kinds.GroupGap) -> str:
    first, *others = finding.metrics
    higher, lower = map(number, finding.values[first])
    text = f"By {finding.column}, {_name(first)} is {higher} for “{finding.higher}” but {lower} for “{finding.lower}”"
    for key in others:
        text += f", and {_name(key)} {' against '.join(map(number, finding.values[key]))}"
    return f"{text}, more than chance explains; find out why before using the {model_noun()} on both."


@describe.register
def _miscalibrated_levels(finding: kinds.MiscalibratedLevels) -> str:
    worst, *others = finding.levels
    predicted, observed = finding.rates[worst]
    return (
        f"By {finding.column}, the probabilities are too {'high' if predicted > observed else 'low'} for “{worst}”, "
        f"with {number(predicted)} predicted and {number(observed)} observed{_also('are off', others)}; "
        f"{calibration_advice(finding, ' there')}."
    )


@describe.register
def _low_impact_ratio(finding: kinds.LowImpactRatio) -> str:
    worst, *others = finding.levels
    rate = "share not flagged" if finding.adverse else "selection rate"
    return (
        f"By {finding.column}, the {rate} is {number(finding.rate)} for “{worst}” but "
        f"{number(finding.reference_rate)} for “{finding.reference}”, so the impact ratio of "
        f"{with_interval(finding.ratio, [FOUR_FIFTHS])} is under four fifths{_also('is so', others)}; find out why "
        f"before selecting by this {model_noun()}."
    )


def _name(key: str) -> str:
    return in_a_sentence(METRICS[key].short)


def _also(verb: str, levels: Sequence[str]) -> str:
    names = joined_few(in_quotes(levels), MOST_LEVELS)
    return f", and {verb} for {names} too" if levels else ""
