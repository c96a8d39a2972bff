"""One sentence for each kind of finding on a multi-label model."""

from reportlib.audit.findings import FEW_EVENTS
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import in_quotes
from reportlib.document.wording.findings import (
    CHECK_FOR_A_LEAK,
    MOST_NAMED,
    also_fitted_here,
    calibration_advice,
    describe,
)
from reportlib.notation import joined_few, number
from reportlib.results import label_findings as kinds

UNSURE = "so the results are uncertain, and yet count in full in the means; go by the intervals, and gather more."
LEFT_OUT = "and a mean over labels leaves out what is undefined"
# Each is true of one label or of several, whose names stand in the braces.
SENTENCES: dict[type[kinds.OnLabels], str] = {
    kinds.LabelsWithoutPositives: f"No case has {{either}}, so recall is undefined there, {LEFT_OUT}; check the "
    "spelling, or gather cases.",
    kinds.LabelsWithoutNegatives: f"Every case has {{all}}, so specificity is undefined there, {LEFT_OUT}; check the "
    "truth.",
    kinds.RareLabels: f"For {{all}}, under {FEW_EVENTS} cases are positive, {UNSURE}",
    kinds.AlmostUniversalLabels: f"For {{all}}, under {FEW_EVENTS} cases are negative, {UNSURE}",
    kinds.LabelsNeverGiven: "The {model} never predicts {either}, and so misses every such case; check the threshold.",
    kinds.ReversedLabels: "For {all}, the AUC is clearly below the 0.5 of guessing; check `direction`, and which "
    "label the scores belong to.",
    kinds.LabelsNearChance: "For {all}, the AUC cannot be told from the 0.5 of guessing; check that the scores are in "
    "the order of `labels`.",
    kinds.LabelsTooGood: f"For {{all}}, the predictions are perfect or all but perfect; {CHECK_FOR_A_LEAK}.",
    kinds.MiscalibratedLabels: "For {all}, the probabilities are clearly off in level or in spread; {advice}.",
    kinds.LabelsWithoutThreshold: "For {all}, the rule finds no threshold that flags any case; change the `threshold` "
    "rule, or gather cases.",
}


@describe.register
def _on_labels(finding: kinds.OnLabels) -> str:
    names = in_quotes(finding.labels)
    return SENTENCES[type(finding)].format(
        all=joined_few(names, MOST_NAMED),
        either=joined_few(names, MOST_NAMED, "or"),
        model=model_noun(),
        advice=calibration_advice(finding),
    )


@describe.register
def _tuned_thresholds(finding: kinds.TunedThresholds) -> str:
    apparent, held_out = number(finding.macro_f1), number(finding.cross_validated)
    advice = f"quote the cross-validated {held_out} instead"
    if not finding.is_news:
        advice = "say so where you quote it"
    if finding.is_apparent:
        advice = also_fitted_here()
    return f"The labels’ thresholds were tuned on these data, where macro F1 is {apparent}; {advice}."


@describe.register
def _no_better_than_constant(finding: kinds.NoBetterThanConstant) -> str:
    return (
        f"The Hamming loss is {number(finding.hamming_loss)}, no better than the {number(finding.constant_loss)} of "
        f"always giving each label its commoner answer; judge the {model_noun()} by its recall and precision instead."
    )
