"""The words that differ from field to field. The key `words` picks one set."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from reportlib.config.sections import SECTIONS
from reportlib.document.phrases import in_a_sentence
from reportlib.metrics import METRICS

# At the head of a column, where the metric's short name would be too curt.
TITLES = {
    "tpr": "Sensitivity",
    "tnr": "Specificity",
    "ppv": "Precision",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "fpr": "False positive rate",
    "top3_accuracy": "Top-3 accuracy",
    "top5_accuracy": "Top-5 accuracy",
}
NAMES = {key: metric.name for key, metric in METRICS.items()}
OF_MACHINE_LEARNING = ("average_precision", "partial_auc", "f1", "mcc", "kappa", "balanced_accuracy", "log_loss", "ece")


class Vocabulary(NamedTuple):
    """One field's words."""

    act_on_all: str = "Flag all"  # the two strategies that a decision curve sets a model against
    act_on_none: str = "Flag none"
    acting: str = "flagging"  # as in: flagging all
    probability: str = "Estimated probability"
    titles: Mapping[str, str] = TITLES
    names: Mapping[str, str] = NAMES
    unused: Collection[str] = ()  # measures of two classes that are shown only on request
    headings: Mapping[str, str] = SECTIONS
    positive_class: str = "positive class"
    real: str = "Real"  # as in: real positives
    matrix: str = "Confusion matrix"
    real_axis: str = "Real condition"
    estimated_axis: str = "Estimated condition"
    no_answer: str = "No answer"  # the matrix's extra row
    unanswered: str = "unanswered"
    answered: str = "answered"
    for_a_journal: bool = False  # docs/presets.md lists what follows from this

    def title(self, key: str) -> str:
        """A measure's name at the head of a column."""
        return self.titles.get(key, METRICS[key].short)

    def plain_title(self, key: str) -> str:
        """The same beside other rates at a threshold, where the selection rate is simply the share flagged."""
        return "Flagged" if key == "selection_rate" else self.title(key)

    def name(self, key: str) -> str:
        """A measure's name at the head of a row."""
        return self.names.get(key, METRICS[key].name)

    def noun(self, key: str) -> str:
        """The same inside a sentence, where only an abbreviation keeps its capitals."""
        return in_a_sentence(self.title(key))


VOCABULARIES = {
    "general": Vocabulary(),
    "clinical": Vocabulary(
        act_on_all="Treat all",
        act_on_none="Treat none",
        acting="treating",
        probability="Estimated risk",
        titles=TITLES | {"ppv": "PPV"},
        names={
            "tpr": "Sensitivity",
            "tnr": "Specificity",
            "fpr": "False positive rate",
            "fnr": "False negative rate",
            "ppv": "Positive predictive value",
        },
        unused=(*OF_MACHINE_LEARNING, "psi"),
        headings=SECTIONS | {"matrices": "Cross-tabulations", "coverage": "Determinate results"},
        positive_class="outcome of interest",
        real="Observed",
        matrix="Cross-tabulation",
        real_axis="Observed",
        estimated_axis="Classified as",
        no_answer="Indeterminate",
        unanswered="indeterminate",
        answered="determinate",
        for_a_journal=True,
    ),
    "credit": Vocabulary(
        probability="Predicted probability",
        unused=(*OF_MACHINE_LEARNING, "lr_positive", "lr_negative", "dor"),
    ),
    "ml": Vocabulary(
        probability="Predicted probability",
        titles=TITLES | {"tpr": "Recall"},
        real="Actual",  # true positives are something else
        real_axis="True class",
        estimated_axis="Predicted class",
    ),
}
