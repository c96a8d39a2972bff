"""The terms that a report uses, each in a sentence or two that hold for any data."""

from typing import NamedTuple


class Term(NamedTuple):
    """A term, and a regular expression for the ways in which the report writes it."""

    name: str
    pattern: str
    meaning: str


GLOSSARY = (
    Term("Accuracy", "[Aa]ccuracy", "The share of cases called correctly. It misleads if one class is far larger."),
    Term("Apparent", "[Aa]pparent", "Measured on the very cases used for fitting or tuning, which tends to flatter."),
    Term("AUC", "AUCs?", "The area under the ROC curve: the chance that a random positive case outranks a random "
         "negative one. Guessing gives one half, and a perfect ranking 1."),
    Term("Average precision", "[Aa]verage precision|AP", "The mean of the precision at each positive case’s score. "
         "Guessing gives about the prevalence."),
    Term("Balanced accuracy", "[Bb]alanced accuracy", "The mean of the classes’ recalls, so that all count alike."),
    Term("Band", "(?<!% )[Bb]and", "A name for a range of the AUC. The ranges are a convention, not a test."),
    Term("Brier score", "Brier scores?", "The mean squared gap between probability and outcome. Lower is better."),
    Term("Calibration", "[Cc]alibration|calibrated", "How well predicted probabilities match the rates observed."),
    Term("Calibration intercept", "(?:[Cc]alibration i|I)ntercept", "It is 0 if the probabilities are right on "
         "average, below 0 if they are too high, and above 0 if they are too low."),
    Term("Calibration slope", "(?:[Cc]alibration s|S)lope", "It is 1 for calibrated probabilities, below 1 if they "
         "are too extreme, and above 1 if they are too cautious."),
    Term("Cross-validated", "[Cc]ross-validated", "Measured on cases that were held out while the threshold was "
         "tuned, so that the tuning does not flatter the result."),
    Term("Decision curve", "[Dd]ecision curves?", "A model’s net benefit at each risk at which one might act."),
    Term("Diagnostic odds ratio", "[Dd]iagnostic odds ratio|DOR", "The odds of a positive call for a positive case, "
         "over those for a negative one."),
    Term("E90", "E90", "Nine in ten predicted probabilities lie within this distance of the smooth calibration curve."),
    Term("ECE", "[Ee]xpected calibration error|ECE", "Expected calibration error: the mean gap between predicted and "
         "observed rates, over bins of the probability."),
    Term("F1", "F1", "The harmonic mean of precision and recall. It is high only if both are."),
    Term("FNR", "FNR|[Mm]iss rate", "The false negative rate: the share of real positives that are missed."),
    Term("FPR", "FPR|[Ff]all-out", "The false positive rate: the share of real negatives that are not cleared."),
    Term("Gate", "[Gg]ates?", "A requirement that the report’s author set. One that cannot be judged fails."),
    Term("Gini coefficient", "Gini", "Twice the AUC, less 1. Guessing gives 0, and a perfect ranking 1."),
    Term("Hamming loss", "Hamming loss", "The share of all calls, one for each case and label, that are wrong."),
    Term("Holm’s adjustment", "Holm", "It raises p-values to allow for the number of tests made."),
    Term("ICI", "[Ii]ntegrated calibration index|ICI", "Integrated calibration index: the mean distance between the "
         "predicted probabilities and the smooth calibration curve."),
    Term("Impact ratio", "[Ii]mpact ratios?", "How often a group gets the favourable outcome, over the reference "
         "group’s rate."),
    Term("Information gain", "[Ii]nformation gain", "By how much knowing a variable lessens the uncertainty about the "
         "class, in bits."),
    Term("Interval", "[Ii]ntervals?", "A confidence interval: the range of true values that fit these data. It shows "
         "sampling error only, not the effect of other kinds of case or of wrong labels."),
    Term("Kappa", "[Kk]appa", "Agreement with the truth beyond chance: 0 is none, and 1 is perfect."),
    Term("KS", "Kolmogorov–Smirnov|KS", "The Kolmogorov–Smirnov statistic: the largest TPR − FPR at any threshold."),
    Term("Lift", "[Ll]ift", "The share of positives among the top-scored cases, over their share among all."),
    Term("Likelihood ratio", "[Ll]ikelihood ratios?", "The factor by which a positive or a negative call changes the "
         "odds that the case is positive."),
    Term("Log loss", "[Ll]og loss", "The mean of minus the logarithm of the probability given to the real class. Lower "
         "is better, and confident errors cost the most."),
    Term("Macro F1", "[Mm]acro F1", "The mean of the F1 scores of all classes or labels, so that all count alike."),
    Term("MCC", "Matthews correlation|MCC", "The Matthews correlation of real and estimated class: 0 is chance, and 1 "
         "is perfect."),
    Term("Micro F1", "[Mm]icro F1", "The F1 score of all labels’ calls together, so common labels count the most."),
    Term("Net benefit", "[Nn]et benefit", "True positives per case, less false positives per case weighted by the odds "
         "of the risk at which one would act."),
    Term("NPV", "[Nn]egative predictive value|NPV", "The negative predictive value: the share of cases called "
         "negative that really are."),
    Term("O/E", "[Oo]bserved over expected|O/E", "The positives observed, over the number that the probabilities "
         "predict. Above 1, the probabilities are too low."),
    Term("Operating point", "[Oo]perating points?", "The rates that a model has at one threshold."),
    Term("p-value", "p-values?|^p$", "The chance of a difference at least this large, if there were really none."),
    Term("Partial AUC", "[Pp]artial AUC", "The area under the part of the ROC curve where specificity is high, scaled "
         "so that guessing gives one half."),
    Term("Precision", "[Pp]recision|[Pp]ositive predictive value|PPV", "The share of cases called positive that "
         "really are. It is also called the positive predictive value (PPV)."),
    Term("Prevalence", "[Pp]revalences?", "The share of cases that are really positive."),
    Term("PSI", "[Pp]opulation stability index|PSI", "The population stability index: how far the distribution of a "
         "model’s outputs has moved. It is 0 for no change."),
    Term("ROC curve", "ROC(?: curves?)?", "The share of positives found against the share of negatives wrongly "
         "called positive, at every threshold."),
    Term("Selection rate", "[Ss]election rates?", "The share of cases that a model calls positive."),
    Term("Sensitivity", "[Ss]ensitivity|[Rr]ecall|TPR", "The share of real positives that are found. It is also called "
         "recall, or the true positive rate (TPR)."),
    Term("Specificity", "[Ss]pecificity|TNR", "The share of real negatives that are cleared. It is also called the "
         "true negative rate (TNR)."),
    Term("Threshold", "[Tt]hresholds?(?! probabilit)", "The score from which a case is called positive."),
)  # fmt: skip
