"""Methods' paragraph on the measures, as far as their names do not define them."""

from collections.abc import Iterator

from reportlib.document.context import Context
from reportlib.document.methods.shown import Shown
from reportlib.document.methods.terms import nouns
from reportlib.document.phrases import run_noun
from reportlib.document.references import cite
from reportlib.metrics import METRICS
from reportlib.notation import joined
from reportlib.stats.reliability import BINS

FITS = {"calibration_intercept": "intercept", "calibration_slope": "slope", "ici": "calibration curve"}
DISTANCES = {"ici": "its mean (the integrated calibration index, ICI)", "e90": "its 90th percentile (E90)"}


def _labels(context: Context, shown: Shown) -> Iterator[str]:
    if context.is_multilabel and context.labelled:
        yield (
            f"Each of the {len(context.labelled[0].labels):,} labels was assessed as two classes. Micro measures and "
            "the Hamming loss pool the labels, and macro F1 is the unweighted mean over those that occur or were "
            "predicted. Accuracy is the share of exact matches."
        )


def _discrimination(context: Context, shown: Shown) -> Iterator[str]:
    if shown.has("auc"):
        yield (
            "Discrimination was measured by the area under the receiver operating characteristic (ROC) curve (AUC), "
            "counting ties as one half."
        )
        if context.several:
            yield "With several classes, the AUC is the unweighted mean of each class against the rest."
        if context.is_multilabel:
            yield "The mean AUC is unweighted, over the labels that have both positives and negatives."
    if shown.has("auc_hand_till"):
        yield f"Hand and Till’s AUC {cite('hand2001')} is the mean over pairs of classes."
    if shown.has("partial_auc"):
        yield f"Partial AUC covers specificities from 0.8 to 1, and is standardised {cite('mcclish1989')}."
    if shown.has("average_precision"):
        yield "Average precision is not interpolated."


def _mean_curves(context: Context, shown: Shown) -> Iterator[str]:
    if "roc" in shown.plots and any(model.runs and model.curve for model in context.audit.models):
        yield f"The {run_noun(context.audit.models)}s’ ROC curves were averaged vertically {cite('fawcett2006')}."


def _calls(context: Context, shown: Shown) -> Iterator[str]:
    keys = [key for key in shown.measures if key in METRICS and METRICS[key].family == "matrix"]
    if keys:
        yield f"The measures of classification included {nouns(keys)}."


def _several_classes(context: Context, shown: Shown) -> Iterator[str]:
    if not context.several:
        return
    if shown.has("macro_f1"):
        yield "Macro F1 is the unweighted mean of the F1 scores of the classes that occur or are estimated."
    if shown.has("ece") and any("ece" in model.metrics for model in context.several):
        yield (
            f"With several classes, the expected calibration error uses {BINS} bins of equal width of the first "
            f"choice’s probability {cite('guo2017')}."
        )


def _calibration(context: Context, shown: Shown) -> Iterator[str]:
    if shown.has("calibration_intercept", "calibration_slope"):
        yield (
            "The calibration intercept and slope come from logistic regression of the outcome on the logit of the "
            f"probability {cite('cox1958')}, the intercept with the slope held at one."
        )
    if shown.has("observed_expected") and any(model.censored for model in context.labelled):
        yield "The observed-to-expected ratio (O/E) is the Kaplan–Meier risk over the mean of all predicted risks."
    elif shown.has("observed_expected"):
        yield "The observed-to-expected ratio (O/E) is the number of positives over the sum of the probabilities."


def _calibration_curve(context: Context, shown: Shown) -> Iterator[str]:
    if _has_smooth_curve(context, shown):
        yield (
            "The calibration curve is a logistic fit on a restricted cubic spline of the probability’s logit "
            f"{cite('harrell2015')}, with knots at its 5th, 35th, 65th and 95th percentiles, or fewer where ties or "
            "few events demanded."
        )
    yield from _certain_rows(context, shown)
    distances = [words for key, words in DISTANCES.items() if shown.has(key)]
    if distances:
        yield f"The curve’s distance from the probabilities is given by {joined(distances)} {cite('austin2019')}."
    if shown.has("ece") and any("ece" in model.metrics for model in context.binary):
        yield "The expected calibration error is the size-weighted mean gap over bins of about equal size."


def _certain_rows(context: Context, shown: Shown) -> Iterator[str]:
    keys = [key for key in FITS if shown.has(key) or (key == "ici" and _has_smooth_curve(context, shown))]
    results = [part for model in context.labelled for part in (model, *model.classes)]
    most_left_out = {
        key: max((result.metrics[key].left_out or 0 for result in results if key in result.metrics), default=0)
        for key in keys
    }
    fits = [FITS[key] for key, rows in most_left_out.items() if rows]
    if not fits:
        return
    at_most = "up to " if len(results) > 1 or context.labelled[0].runs else ""
    yield (
        f"Probabilities of exactly 0 or 1 ({at_most}{context.count(max(most_left_out.values()))}) have no logit, and "
        f"were left out of the fit of the {joined(fits)}."
    )


def _has_smooth_curve(context: Context, shown: Shown) -> bool:
    is_drawn = "calibration" in shown.plots and any(model.smooth_calibration for model in context.binary)
    return is_drawn or shown.has(*DISTANCES)


def _proper_scores(context: Context, shown: Shown) -> Iterator[str]:
    scores = []
    if shown.has("brier", "scaled_brier"):
        summed = ", summed over the classes" if any("brier" in model.metrics for model in context.several) else ""
        scores.append(f"the Brier score {cite('brier1950')}{summed}")
    if shown.has("log_loss"):
        scores.insert(0, "log loss")
    if scores:
        yield f"The overall accuracy of probabilities was measured by {joined(scores)}."
    if shown.has("scaled_brier"):
        yield "The scaled Brier score is one minus its ratio to that of predicting the observed prevalence."


def _usefulness(context: Context, shown: Shown) -> Iterator[str]:
    if "decision curve" in shown.plots or shown.has("net_benefit"):
        yield f"Usefulness was measured by net benefit, in decision curve analysis {cite('vickers2006')}."
    if "coverage" in shown.plots:
        yield (
            f"Accuracy against coverage {cite('elyaniv2010')} ranks the answers by the probability of the estimated "
            "class, and never splits ties."
        )


def _correction(context: Context, shown: Shown) -> Iterator[str]:
    checked_on = dict.fromkeys(model.correction.checked_on for model in context.unlabelled if model.correction)
    if checked_on and shown.has("corrected_prevalence"):
        yield (
            f"Where there was no truth, the share called positive was corrected by Rogan and Gladen’s formula "
            f"{cite('rogan1978')}, which assumes that the error rates on {joined(list(checked_on))} hold there."
        )
        if any(model.cross_validated and model.dataset in checked_on for model in context.labelled):
            yield "Its interval also spans that from the cross-validated rates."


def _stability(context: Context, shown: Shown) -> Iterator[str]:
    of_models = [bool(record.model) for record in shown.records if record.measure == "psi"]
    if not all(of_models):
        yield "An input variable’s population stability index (PSI) was taken over its deciles or commonest categories."
    if any(of_models):
        yield f"The population stability index (PSI) was taken over {_bins_of_outputs(context)}."
    if of_models:
        yield "An empty bin was given half a case."


def _bins_of_outputs(context: Context) -> str:
    models = context.audit.models
    reference = context.audit.datasets[0] if context.audit.datasets else "the first period"
    has_scores = [model.score_type is not None for model in models]
    bins = []
    if any(has_scores):
        scores = f"each {context.unit}’s best score" if context.is_multilabel or context.several else "the scores"
        bins.append(f"the deciles of {scores} in {reference}")
    if not all(has_scores):
        labels = "the number of predicted labels" if context.is_multilabel else "the estimated classes"
        bins.append(f"{labels} where there are no scores" if any(has_scores) else f"{labels}, against {reference}")
    return joined(bins, "or")


def _features(context: Context, shown: Shown) -> Iterator[str]:
    if shown.has_section("features"):
        yield (
            "Information gain is in bits, with missing values as a level of their own and numbers cut by the minimum "
            f"description length rule {cite('fayyad1993')}."
        )


PARTS = (
    _labels,
    _discrimination,
    _calls,
    _several_classes,
    _calibration,
    _proper_scores,
    _usefulness,
    _correction,
)
DETAILS = (_mean_curves, _calibration_curve, _stability, _features)
