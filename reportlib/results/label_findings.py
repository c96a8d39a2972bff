"""The kinds of finding on a multi-label model."""

from dataclasses import dataclass

from reportlib.name_kinds import ClassName
from reportlib.notation import number
from reportlib.results.findings import Finding


@dataclass(frozen=True, kw_only=True)
class OnLabels(Finding):
    """Some labels have the same fault."""

    labels: tuple[ClassName, ...]


class LabelsWithoutPositives(OnLabels):
    """No case has the label."""

    code = "few_events"


class LabelsWithoutNegatives(OnLabels):
    """Every case has the label."""

    code = "few_events"


class RareLabels(OnLabels):
    """Few cases have the label."""

    code = "few_events"


class AlmostUniversalLabels(OnLabels):
    """Few cases lack the label."""

    code = "few_events"


class LabelsNeverGiven(OnLabels):
    """Some cases have the label, and the model gives it to none."""

    code = "never_predicted"


class ReversedLabels(OnLabels):
    """The whole interval of the label's AUC is under one half."""

    code = "worse_than_chance"


class LabelsNearChance(OnLabels):
    """The label has enough cases, and the interval of its AUC holds one half."""

    code = "near_chance"


class LabelsTooGood(OnLabels):
    """The label is predicted perfectly, or all but."""

    code = "possible_leak"


class MiscalibratedLabels(OnLabels):
    """The label's probabilities are off in level or in spread."""

    code = "miscalibrated"


class LabelsWithoutThreshold(OnLabels):
    """The rule gives the label to nobody."""

    code = "no_threshold"


@dataclass(frozen=True, kw_only=True)
class TunedThresholds(Finding):
    """A rule picked each label's threshold on the rows that it is judged on."""

    code = "tuned_threshold"
    macro_f1: float | None
    cross_validated: float | None

    @property
    def is_news(self) -> bool:
        """Not where cross-validation gives the same."""
        return number(self.macro_f1) != number(self.cross_validated)


@dataclass(frozen=True, kw_only=True)
class NoBetterThanConstant(Finding):
    """Always giving each label its commoner answer makes no more errors."""

    code = "no_better_than_majority"
    hamming_loss: float
    constant_loss: float
