"""One sentence for each kind of finding: what was seen, and what to do about it."""

from functools import singledispatch

from reportlib.document.nouns import model_noun, row_noun
from reportlib.document.phrases import in_quotes
from reportlib.document.vocabulary import chosen_words
from reportlib.document.wording.pooling import or_suppressed
from reportlib.errors import counted
from reportlib.notation import as_level, joined, joined_few, number, percent, with_interval
from reportlib.notices import ErrorCells, MergedSpellings, UnmatchedValues
from reportlib.results import findings as kinds
from reportlib.stats.estimate import Estimate

CHECK_FOR_A_LEAK = "check that the outcome did not leak into the inputs and that these cases were not used in training"
CHANCE = 0.5
MOST_NAMED = 8  # labels or models in one sentence


@singledispatch
def describe(finding: kinds.Finding) -> str:
    """The finding as a sentence."""
    raise NotImplementedError(type(finding).__name__)


def _beside_chance(estimate: Estimate) -> str:
    return with_interval(estimate, edges=[CHANCE])


@describe.register
def _scores_worse_than_chance(finding: kinds.ScoresWorseThanChance) -> str:
    return (
        f"The AUC is {_beside_chance(finding.auc)}, below the 0.5 of guessing; check `positive`, `direction` and "
        "which class the scores belong to."
    )


@describe.register
def _labels_worse_than_chance(finding: kinds.LabelsWorseThanChance) -> str:
    return (
        f"Balanced accuracy is {_beside_chance(finding.balanced_accuracy)}, below the 0.5 of guessing; check which "
        "class is `positive`."
    )


@describe.register
def _perfect_separation(finding: kinds.PerfectSeparation) -> str:
    return f"The scores separate the classes perfectly, with AUC {_beside_chance(finding.auc)}; {CHECK_FOR_A_LEAK}."


@describe.register
def _nearly_perfect_scores(finding: kinds.NearlyPerfectScores) -> str:
    return f"The AUC of {_beside_chance(finding.auc)} is all but perfect; {CHECK_FOR_A_LEAK}."


@describe.register
def _perfect_labels(finding: kinds.PerfectLabels) -> str:
    return f"All {finding.rows:,} estimates are right, which is rare; {CHECK_FOR_A_LEAK}."


@describe.register
def _telling_feature(finding: kinds.TellingFeature) -> str:
    return (
        f"The variable “{finding.column}” alone removes {percent(finding.share_of_entropy)} of the uncertainty about "
        "the class; check that it is known before the outcome is."
    )


@describe.register
def _labels_as_scores(finding: kinds.LabelsAsScores) -> str:
    return (
        "The scores take only 2 values, so the AUC is merely balanced accuracy; give the underlying scores, or name "
        "the column with `predicted`."
    )


@describe.register
def _constant_scores(finding: kinds.ConstantScores) -> str:
    return f"All {finding.rows:,} scores are equal, so they rank nothing; check the column."


@describe.register
def _no_threshold(finding: kinds.NoThreshold) -> str:
    why = "Flagging nobody is cheapest at these costs" if finding.by_cost else "No score meets the target"
    return f"{why}, so none of the {finding.rows:,} is flagged; change the `threshold` rule."


@describe.register
def _tuned_threshold(finding: kinds.TunedThreshold) -> str:
    tpr, fpr = number(finding.tpr), number(finding.fpr)
    held_out_tpr, held_out_fpr = number(finding.cross_validated_tpr), number(finding.cross_validated_fpr)
    advice = f"quote the cross-validated {held_out_tpr} and {held_out_fpr} instead"
    if not finding.is_news:
        advice = "say so where you quote them"
    if finding.is_apparent:
        advice = also_fitted_here()
    return (
        f"The threshold was tuned on these data, where {chosen_words().noun('tpr')} is {tpr} and the false positive "
        f"rate {fpr}; "
        f"{advice}."
    )


def also_fitted_here() -> str:
    """Cross-validating a threshold does not make up for that."""
    return f"the {model_noun()} was fitted on them too, so quote its results on others"


@describe.register
def _no_better_than_majority(finding: kinds.NoBetterThanMajority) -> str:
    advice = f"check the {model_noun()} and its threshold"
    if finding.beats_chance:
        advice = f"judge the {model_noun()} by its rates in each class instead"
    return (
        f"Accuracy is {number(finding.accuracy)}, no better than the {number(finding.majority_accuracy)} of always "
        f"guessing the largest class; {advice}."
    )


@describe.register
def _labels_disagree(finding: kinds.LabelsDisagree) -> str:
    labels = f"{finding.differing:,} of {finding.rows:,} stored labels"
    if finding.threshold is None:
        return (
            f"{labels} are not the class with the best score; check that labels and scores come from one "
            f"{model_noun()}."
        )
    threshold = as_level(finding.threshold, finding.levels)
    return (
        f"{labels} differ from the scores cut at {threshold}; set `threshold` to the cut that made "
        f"them, or check that both columns come from one {model_noun()}."
    )


@describe.register
def _miscalibrated(finding: kinds.Miscalibrated) -> str:
    faults = []
    if finding.level:
        faults.append(f"{finding.level} (intercept {number(finding.intercept)}, ideally 0)")
    if finding.spread and finding.slope is None:
        faults.append(f"{finding.spread} (those of exactly 0 or 1 are wrong too often)")
    elif finding.spread:
        faults.append(f"{finding.spread} (slope {number(finding.slope)}, ideally 1)")
    return f"As probabilities the scores are {joined(faults)}; {calibration_advice(finding)}."


def calibration_advice(finding: kinds.Finding, place: str = "") -> str:
    """What to do about probabilities that are off."""
    if finding.is_apparent:
        return f"the {model_noun()} was fitted on these rows, so judge its calibration on others"
    return f"recalibrate them before reading them as risks{place}"


@describe.register
def _groups_pooled(finding: kinds.GroupsPooled) -> str:
    rows = row_noun().plural
    return (
        f"By {finding.column}, {finding.pooling.pooled_rows:,} of {finding.rows:,} {rows} are in levels of under "
        f"{finding.least_rows:,} {rows}{or_suppressed(finding.pooling)}, which are not shown, so a gap could go "
        "unseen; group by something coarser."
    )


@describe.register
def _few_events(finding: kinds.FewEvents) -> str:
    advice = "gather some" if finding.is_absent else "go by the intervals, and gather more"
    if finding.others:
        others = joined_few(in_quotes(finding.others), MOST_NAMED)
        advice += f". Cases are also few for {others}"
    if finding.is_absent:
        return f"The class “{finding.class_name}” has 0 cases, so its rates are undefined; {advice}."
    return (
        f"The class “{finding.class_name}” has only {counted(finding.rows, 'case')}, so its rates are uncertain; "
        f"{advice}."
    )


@describe.register
def _few_clusters(finding: kinds.FewClusters) -> str:
    return f"With only {finding.clusters} clusters the intervals are rough; gather more clusters."


@describe.register
def _rows_dropped(finding: kinds.RowsDropped) -> str:
    rows = finding.dropped + finding.used
    return (
        f"Missing values or unmatched ids cost {finding.dropped:,} of {rows:,} {row_noun().plural} "
        f"({percent(finding.dropped / rows)}); check that those do not differ from the rest."
    )


@describe.register
def _baseline_differs(finding: kinds.BaselineDiffers) -> str:
    if finding.evidence == "order":
        return (
            "The baseline had as many cases of each class, but in another order, so they may be other cases; name an "
            "`id` in both builds, or set `same_cases: false` if that is meant."
        )
    how = {
        "rows": f"{finding.rows_then:,} then and {finding.rows_now:,} now",
        "classes": "as many, but with other numbers in the classes",
        "weights": "weighted in only one of the two",
        "ids": "as many, but with other ids",
    }[finding.evidence]
    return (
        f"The baseline was measured on other cases ({how}), so a change need not be the {model_noun()}’s; use the "
        "same cases, or set `same_cases: false` if that is meant."
    )


@describe.register
def _not_in_baseline(finding: kinds.NotInBaseline) -> str:
    on_datasets = [key.dataset for key in finding.baseline_models if key.model == finding.model]
    if on_datasets:
        wanted = f"on “{finding.dataset}”" if finding.dataset else "outside its data sets"
        return f"The baseline has no results of “{finding.model}” {wanted}, so no change can be shown."
    others = joined_few(in_quotes(dict.fromkeys(key.model for key in finding.baseline_models)), MOST_NAMED)
    found = f"it has {others}" if others else "it has none"
    return f"The baseline has no {model_noun()} called “{finding.model}” ({found}), so no change can be shown."


@describe.register
def _key_unused(finding: kinds.KeyUnused) -> str:
    return f"`{finding.key}` had no effect, as it needs {finding.needs}."


@describe.register
def _reading_note(finding: kinds.ReadingNote) -> str:
    notice = finding.notice
    if isinstance(notice, MergedSpellings):
        return _merged(notice)
    if isinstance(notice, UnmatchedValues):
        values = joined_few(in_quotes(notice.values), MOST_NAMED, "or") or "some of the ids"
        return f"No {row_noun()} has {values} in {notice.column}, although `where` lists that."
    rows = counted(notice.rows, f"{row_noun()} has", f"{row_noun().plural} have")
    if isinstance(notice, ErrorCells):
        return f"In {notice.column}, {rows} a spreadsheet’s error in place of a value, which was taken as missing."
    return f"In {notice.column}, {rows} no value, and so cannot meet its range in `where`."


def _merged(notice: MergedSpellings) -> str:
    labels = [" = ".join(in_quotes(spellings)) for spellings in notice.spellings[:MOST_NAMED]]
    unnamed = notice.unnamed + len(notice.spellings) - len(labels)
    if unnamed:
        labels.append(counted(unnamed, "other label" if labels else "rare label"))
    return f"In {notice.column}, spellings that differ only in letter case were taken as one: {joined(labels)}."
