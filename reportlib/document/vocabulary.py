"""The words that differ from field to field. The key `words` picks one set, and changes nothing but words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

from reportlib.config.sections import SECTIONS
from reportlib.metrics import METRICS
from reportlib.results.model import TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import CONFUSION_CELLS

SURNAMES = ("Brier", "Cohen", "Gini", "Hamming", "Hand", "Kolmogorov", "Krippendorff", "Matthews", "Jeffreys")
# At the head of a column, where that is not the catalogue's short name.
TITLES = {
    "tpr": "Sensitivity",
    "tnr": "Specificity",
    "ppv": "Precision",
    "fpr": "False positive rate",
    "calibration_intercept": "Calibration intercept",
    "calibration_slope": "Calibration slope",
    "top3_accuracy": "Top-3 accuracy",
    "top5_accuracy": "Top-5 accuracy",
    "n": "n",
    "positives": "Positives",
    "censored": "Censored",
    "band": "Band",
    "net_benefit": "Net benefit",
    "alpha": "Raters’ alpha",
    "rater_agreement": "Among raters",
    "model_agreement": "With raters",
    "agreement_difference": "Difference",
    **{key: key.upper() for key in CONFUSION_CELLS},
}
OF_A_CLASS = {"tpr": "Recall", "ppv": "Precision"}  # or of a label, which has no one condition to be sensitive to
ABBREVIATIONS = {
    "AUC": "area under the receiver operating characteristic curve",
    "CI": "confidence interval",
    "FN": "false negative",
    "FNR": "false negative rate",
    "FP": "false positive",
    "FPR": "false positive rate",
    "NPV": "negative predictive value",
    "O/E": "observed-to-expected ratio",
    "PPV": "positive predictive value",
    "PSI": "population stability index",
    "ROC": "receiver operating characteristic",
    "SD": "standard deviation",
    "TN": "true negative",
    "TNR": "true negative rate (specificity)",
    "TP": "true positive",
    "TPR": "true positive rate (sensitivity)",
}
NO_WORDS: Mapping[str, str] = {}
GENERAL_NOUN = re.compile(r"\b(?:(?P<article>[Aa]) )?(?P<noun>model|row|case)(?P<plural>s?)\b")


@dataclass(frozen=True)
class Noun:
    """A noun, which prints as its singular."""

    singular: str
    plural: str

    @classmethod
    def of(cls, forms: Sequence[str]) -> "Noun":
        """From a config's one word, or its word and plural."""
        return cls(forms[0], forms[1] if len(forms) > 1 else forms[0] + "s")

    def __str__(self) -> str:
        return self.singular

    @property
    def indefinite(self) -> str:
        """Such as: an assay."""
        return f"{'an' if self.singular[0].lower() in 'aeio' else 'a'} {self.singular}"

    @property
    def title(self) -> str:
        """At the head of a column."""
        return self.singular[0].upper() + self.singular[1:]


MODEL, ROW = Noun("model", "models"), Noun("row", "rows")


class Vocabulary(NamedTuple):
    model: Noun = MODEL  # the config's `model_noun`
    row: Noun = ROW  # and its `unit`
    # Measures
    titles: Mapping[str, str] = NO_WORDS  # in place of TITLES
    names: Mapping[str, str] = {"tpr": "Sensitivity (TPR, recall)"}  # in place of the catalogue's
    confidence: str = "{}"  # around a level such as 95%, before the word "interval"
    short_interval: str = "interval"  # after that level, in a narrow cell
    probability: str = "Estimated probability"
    short_roc_axes: tuple[str, str] = ("1 − specificity", "Sensitivity")
    # What a model does to a row that it calls positive, and to a real positive that it does not
    flag: str = "flag"
    flags: str = "flags"
    flagged: str = "flagged"
    flagging: str = "flagging"
    missed: str = "missed"
    wrongly_missed: str = "missed"  # where the sentence does not say that the rows are positives
    wrongly_flagged: str = "wrongly flagged"  # where it says that they are negatives
    # A decision curve's two other strategies
    act_on_all: str = "Flag all"
    act_on_none: str = "Flag none"
    acting: str = "flagging"  # as in: flagging all
    # Matrices
    positive_class: str = "positive class"
    real: str = "Real"  # as in: real positives
    matrix: str = "Confusion matrix"
    real_axis: str = "Real condition"
    estimated_axis: str = "Estimated condition"
    error_types: Mapping[str, str] = {"fp": "Type I error", "fn": "Type II error"}
    rates: Mapping[str, str] = {
        "tpr": "TPR, sensitivity, recall",
        "fpr": "FPR, fall-out",
        "fnr": "FNR, miss rate",
        "tnr": "TNR, specificity",
    }
    stored_labels: str = "stored labels"
    # Rows with no answer. Braces stand for the config's `unit`, or for a number of them.
    no_answer: str = "No answer"  # the matrix's extra row
    answered: str = "answered"
    unanswered: str = "unanswered"
    answered_rows: str = "answered {}"
    unanswered_rows: str = "Unanswered {}"
    left_unanswered: str = "left {} unanswered"
    coverage_meaning: str = "coverage is the share answered"  # unless its title says so
    # The whole
    headings: Mapping[str, str] = SECTIONS
    abbreviations: Mapping[str, str] = NO_WORDS  # those that each table and figure spells out
    states_rates: bool = False  # whether the opening gives sensitivity and specificity, and not counts of errors

    def title(self, key: str, task: TaskKind = TaskKind.TWO_CLASSES) -> str:
        """A measure's name at the head of a column or on an axis."""
        return PROFILES[task].titles.get(key) or self.titles.get(key) or TITLES.get(key) or METRICS[key].short

    def name(self, key: str, task: TaskKind = TaskKind.TWO_CLASSES) -> str:
        """A measure's name in full, at the head of a row."""
        return PROFILES[task].titles.get(key) or self.names.get(key) or METRICS[key].name

    def noun(self, key: str, task: TaskKind = TaskKind.TWO_CLASSES) -> str:
        """A measure's title inside a sentence."""
        return in_a_sentence(self.title(key, task))

    def outcome(self, key: str) -> str:
        """What happens more often to rows with a high selection rate, a high FPR, or a low TPR."""
        return {"selection_rate": self.flagged, "fpr": f"wrongly {self.flagged}", "tpr": self.wrongly_missed}[key]


_CLINICAL_RATES = {
    "tpr": "Sensitivity",
    "tnr": "Specificity",
    "fpr": "False positive rate",
    "fnr": "False negative rate",
}

VOCABULARIES = {
    "general": Vocabulary(),
    "clinical": Vocabulary(
        titles={"ppv": "PPV", "coverage": "Proportion determinate"},
        names=_CLINICAL_RATES | {"ppv": "Positive predictive value"},
        confidence="{} confidence",
        short_interval="CI",
        probability="Estimated risk",
        act_on_all="Treat all",
        act_on_none="Treat none",
        acting="treating",
        positive_class="outcome of interest",
        real="Observed",
        matrix="Cross-tabulation",
        real_axis="Observed",
        estimated_axis="Classified as",
        error_types=NO_WORDS,
        rates=_CLINICAL_RATES,
        stored_labels="results as recorded",
        no_answer="Indeterminate",
        answered="determinate",
        unanswered="indeterminate",
        answered_rows="determinate results",
        unanswered_rows="Indeterminate results",
        left_unanswered="gave an indeterminate result for {}",
        coverage_meaning="",
        headings={**SECTIONS, "matrices": "Cross-tabulations", "coverage": "Determinate results"},
        abbreviations=ABBREVIATIONS,
        states_rates=True,
    ),
    "credit": Vocabulary(probability="Predicted probability", headings={**SECTIONS, "calibration": "Calibration"}),
    "judge": Vocabulary(
        titles={"selection_rate": "Share called positive"},
        flag="call positive",
        flags="calls positive",
        flagged="called positive",
        flagging="calling positive",
        missed="misjudged",
        wrongly_missed="wrongly called negative",
        wrongly_flagged="misjudged",
    ),
    "ml": Vocabulary(
        titles={"tpr": "Recall"},
        names={"tpr": "Recall (TPR)"},
        probability="Predicted probability",
        short_roc_axes=("False positive rate", "True positive rate"),
        real="Actual",  # true positives are something else
        real_axis="True class",
        estimated_axis="Predicted class",
        rates={**Vocabulary().rates, "tpr": "TPR, recall"},
    ),
}


def vocabulary(field: str, adverse: bool | None) -> Vocabulary:
    """A field's words. Where being called positive is a benefit, rows are selected rather than flagged."""
    words = VOCABULARIES[field]
    if adverse is not False:
        return words
    words = words._replace(flag="select", flags="selects", flagged="selected", flagging="selecting")
    words = words._replace(missed="passed over", wrongly_missed="wrongly passed over")
    words = words._replace(wrongly_flagged="wrongly selected")
    if words.acting == Vocabulary().acting:
        return words._replace(act_on_all="Select all", act_on_none="Select none", acting="selecting")
    return words


# Set for a whole document, since findings and many phrases are worded without its config.
_words: ContextVar[Vocabulary] = ContextVar("words", default=VOCABULARIES["general"])


@contextmanager
def writing_in(words: Vocabulary) -> Iterator[None]:
    """Within this, sentences use these words."""
    token = _words.set(words)
    try:
        yield
    finally:
        _words.reset(token)


def chosen_words() -> Vocabulary:
    """Those of the document that is being written, for a phrase that is given no context."""
    return _words.get()


def model_noun() -> Noun:
    """What is audited, such as: assay."""
    return chosen_words().model


def row_noun() -> Noun:
    """What one row is, such as: patient."""
    return chosen_words().row


def in_chosen_nouns(text: str) -> str:
    """A fixed text of reportlib's, such as why a value is undefined, in the config's nouns. It must hold no name."""

    def chosen(match: re.Match[str]) -> str:
        noun = model_noun() if match["noun"] == "model" else row_noun()
        if noun in (MODEL, ROW):
            return match[0]
        if match["article"]:
            return match["article"] + noun.indefinite[1:]
        return noun.plural if match["plural"] else noun.singular

    return GENERAL_NOUN.sub(chosen, text)


def in_a_sentence(title: str) -> str:
    """A measure's title with a small first letter, unless it opens with an abbreviation or a person's name."""
    is_abbreviation = not title[1:2].islower()
    return title if is_abbreviation or title.startswith(SURNAMES) else title[0].lower() + title[1:]
