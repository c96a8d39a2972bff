"""One sentence for each kind of finding: what was seen. `advice.py` says what to do about it."""

from functools import singledispatch
from string import Formatter

from reportlib.audit.findings import FEW_EVENTS
from reportlib.document.layout import grouped
from reportlib.document.phrases import capitalised, in_quotes, or_suppressed, sentences
from reportlib.document.vocabulary import OF_A_CLASS, chosen_words, in_a_sentence, model_noun, row_noun
from reportlib.document.wording.conditions import describe_conditions
from reportlib.errors import counted
from reportlib.metrics import METRICS
from reportlib.notation import as_level, joined, joined_few, number, percent, with_interval
from reportlib.notices import ErrorCells, MergedSpellings, UnmatchedValues
from reportlib.results import findings as kinds
from reportlib.stats.estimate import Estimate
from reportlib.stats.gaps import FOUR_FIFTHS

CHANCE = 0.5
MOST_NAMED = 8  # labels or models in one sentence
MOST_LEVELS = 4  # named after the worst; the tables mark them all
UNSURE = "so the results are uncertain, and yet count in full in the means."
LEFT_OUT = "and a mean over labels leaves out what is undefined."
# The sentences that have one form. Braces hold a field of the finding, or the report's `words`, and how to print it.
SENTENCES: dict[type[kinds.Finding], str] = {
    kinds.ScoresWorseThanChance: "The AUC is {auc:beside_chance}, below the 0.5 of guessing.",
    kinds.LabelsWorseThanChance: "Balanced accuracy is {balanced_accuracy:beside_chance}, below the 0.5 of guessing.",
    kinds.NearChance: "The {metric:measure} of {estimate:beside_chance} cannot be told from the 0.5 of guessing.",
    kinds.PerfectSeparation: "The scores separate the classes perfectly, with AUC {auc:beside_chance}.",
    kinds.NearlyPerfectScores: "The AUC of {auc:beside_chance} is all but perfect.",
    kinds.PerfectLabels: "All {rows:,} estimates are right, which is rare.",
    kinds.TellingFeature: "The variable “{column}” alone removes {share_of_entropy:percent} of the uncertainty about "
    "the class.",
    kinds.LabelsAsScores: "The scores take only 2 values, so the AUC is merely balanced accuracy.",
    kinds.ConstantScores: "All {rows:,} scores are equal, so they rank nothing.",
    kinds.MissesNearlyAll: "At the default threshold, the {words.model} misses {share:percent} of the {rows:,} "
    "{words.row.plural} of the class “{class_name}”.",
    kinds.NoBetterThanMajority: "Accuracy is {accuracy:number}, no better than the {majority_accuracy:number} of "
    "always guessing the largest class.",
    kinds.NoBetterThanConstant: "The Hamming loss is {hamming_loss:number}, no better than the {constant_loss:number} "
    "of always giving each label its commoner answer.",
    kinds.SmallCentres: "With only about {positives:.0f} positives a centre, prediction intervals tend to be too "
    "narrow, and pooled calibration is biased. On all {words.row.plural} together, the observed-to-expected ratio is "
    "{ratio:estimate} and the slope {slope:estimate}.",
    kinds.FewClusters: "With only {clusters} clusters the intervals are rough.",
    kinds.ClustersOverlap: "{shared:,} of the {clusters:,} clusters in {dataset} also have {words.row.plural} in "
    "{earlier}, though the two are compared as independent.",
    kinds.KeyUnused: "`{key}` had no effect, as it needs {needs}.",
    # Each of these is true of one label or of several.
    kinds.LabelsWithoutPositives: "No case has {labels:either}, so recall is undefined there, " + LEFT_OUT,
    kinds.LabelsWithoutNegatives: "Every case has {labels:all}, so specificity is undefined there, " + LEFT_OUT,
    kinds.RareLabels: f"For {{labels:all}}, under {FEW_EVENTS} cases are positive, {UNSURE}",
    kinds.AlmostUniversalLabels: f"For {{labels:all}}, under {FEW_EVENTS} cases are negative, {UNSURE}",
    kinds.LabelsNeverGiven: "The {words.model} never predicts {labels:either}, and so misses every such case.",
    kinds.ReversedLabels: "For {labels:all}, the AUC is clearly below the 0.5 of guessing.",
    kinds.LabelsNearChance: "For {labels:all}, the AUC cannot be told from the 0.5 of guessing.",
    kinds.LabelsTooGood: "For {labels:all}, the predictions are perfect or all but perfect.",
    kinds.MiscalibratedLabels: "For {labels:all}, the probabilities are clearly off in level or in spread.",
    kinds.LabelsWithoutThreshold: "For {labels:all}, the rule finds no threshold that {words.flags} any case.",
}


class _Notation(Formatter):
    """`str.format`, with the report's ways of printing beside Python's."""

    def format_field(self, value: object, format_spec: str) -> str:
        match format_spec, value:
            case "beside_chance" | "estimate", Estimate() as estimate:
                return with_interval(estimate, [CHANCE] if format_spec == "beside_chance" else [])
            case "number", float() | int() as plain:
                return number(plain)
            case "percent", float() | int() as share:
                return percent(share)
            case "measure", str() as key:
                return _name(key)
            case "all" | "either", tuple() as names:
                return joined_few(in_quotes(names), MOST_NAMED, "and" if format_spec == "all" else "or")
        return format(value, format_spec)


@singledispatch
def describe(finding: kinds.Finding) -> str:
    """The finding as a sentence. One that has several forms has a function of its own."""
    return _Notation().format(SENTENCES[type(finding)], **vars(finding), words=chosen_words())


@describe.register
def _no_threshold(finding: kinds.NoThreshold) -> str:
    words, why = chosen_words(), "No score meets the target"
    if finding.by_cost:
        why = f"{words.flagging.capitalize()} nobody is cheapest at these costs"
    return f"{why}, so none of the {finding.rows:,} is {words.flagged}."


@describe.register
def _tuned_threshold(finding: kinds.TunedThreshold) -> str:
    tpr, fpr = number(finding.tpr), number(finding.fpr)
    held_out_tpr, held_out_fpr = number(finding.cross_validated_tpr), number(finding.cross_validated_fpr)
    held_out = f"; cross-validated, they are {held_out_tpr} and {held_out_fpr}" if finding.is_news else ""
    return (
        f"The threshold was tuned on these data, where {chosen_words().noun('tpr')} is {tpr} and the false positive "
        f"rate {fpr}{held_out}."
    )


@describe.register
def _labels_disagree(finding: kinds.LabelsDisagree) -> str:
    labels = f"{finding.differing:,} of {finding.rows:,} stored labels"
    if finding.threshold is None:
        return f"{labels} are not the class with the best score."
    threshold = as_level(finding.threshold, finding.levels)
    return f"{labels} differ from the scores cut at {threshold}."


@describe.register
def _miscalibrated(finding: kinds.Miscalibrated) -> str:
    faults = []
    if finding.level:
        faults.append(f"{finding.level} (intercept {number(finding.intercept)}, ideally 0)")
    if finding.spread and finding.slope is None:
        faults.append(f"{finding.spread} (those of exactly 0 or 1 are wrong too often)")
    elif finding.spread:
        faults.append(f"{finding.spread} (slope {number(finding.slope)}, ideally 1)")
    return f"As probabilities the scores are {joined(faults)}."


@describe.register
def _groups_pooled(finding: kinds.GroupsPooled) -> str:
    rows = row_noun().plural
    return (
        f"By {finding.column}, {finding.pooling.pooled_rows:,} of {finding.rows:,} {rows} are in levels of under "
        f"{finding.least_rows:,} {rows}{or_suppressed(finding.pooling)}, which are not shown, so a gap could go "
        "unseen."
    )


@describe.register
def _few_events(finding: kinds.FewEvents) -> str:
    others = joined_few(in_quotes(finding.others), MOST_NAMED)
    also = f" Cases are also few for {others}." if others else ""
    if finding.is_absent:
        return f"The class “{finding.class_name}” has 0 cases, so its rates are undefined.{also}"
    cases = counted(finding.rows, "case")
    return f"The class “{finding.class_name}” has only {cases}, so its rates are uncertain.{also}"


@describe.register
def _few_followed(finding: kinds.FewFollowed) -> str:
    followed = counted(finding.followed, f"{row_noun()} was", f"{row_noun().plural} were")
    return (
        f"Only {followed} followed past the horizon, to stand for {finding.censored:,} censored before it, so the "
        "results are uncertain."
    )


@describe.register
def _rows_dropped(finding: kinds.RowsDropped) -> str:
    rows = finding.dropped + finding.used
    return (
        f"Missing values or unmatched ids cost {finding.dropped:,} of {rows:,} {row_noun().plural} "
        f"({percent(finding.dropped / rows)})."
    )


@describe.register
def _baseline_differs(finding: kinds.BaselineDiffers) -> str:
    if finding.evidence == "order":
        return "The baseline had as many cases of each class, but in another order, so they may be other cases."
    how = {
        "rows": f"{finding.rows_then:,} then and {finding.rows_now:,} now",
        "classes": "as many, but with other numbers in the classes",
        "weights": "weighted in only one of the two",
        "ids": "as many, but with other ids",
    }[finding.evidence]
    return f"The baseline was measured on other cases ({how}), so a change need not be the {model_noun()}’s."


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
def _regression(finding: kinds.Regression) -> str:
    def name(key: str) -> str:
        noun = chosen_words().noun(key)
        return in_a_sentence(OF_A_CLASS.get(key, noun)) if finding.levels and finding.column is None else noun

    before = f"for {finding.reference}" if finding.reference else "in the baseline"
    fall = f"{name(finding.metric)} is {number(finding.after)}, against {number(finding.before)} {before}"
    fall += ", a larger gap than chance explains"
    if finding.traded:
        rate, then, now = finding.traded
        fall += f", though {name(rate)} is {number(now)} against {number(then)}"
    if not finding.levels:
        return f"{capitalised(fall)}."
    worst, *others = finding.levels
    text = f"For {sentences(finding.column or '', f'“{worst}”')}, {fall}."
    for key, levels in grouped(others, finding.measures.__getitem__).items():
        measure = "" if key == finding.metric else f" in {name(key)}"
        text += f" Also clearly worse{measure}: {joined_few(in_quotes(levels), MOST_LEVELS)}."
    return text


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


@describe.register
def _group_gap(finding: kinds.GroupGap) -> str:
    first, *others = finding.metrics
    higher, lower = map(number, finding.values[first])
    text = f"By {finding.column}, {_name(first)} is {higher} for “{finding.higher}” but {lower} for “{finding.lower}”"
    for key in others:
        text += f", and {_name(key)} {' against '.join(map(number, finding.values[key]))}"
    return f"{text}, more than chance explains."


@describe.register
def _miscalibrated_levels(finding: kinds.MiscalibratedLevels) -> str:
    def side(level: str) -> str:
        predicted, observed = finding.rates[level]
        return "too high" if predicted > observed else "too low"

    worst, *others = finding.levels
    predicted, observed = finding.rates[worst]
    also = [f"{way} for {joined_few(in_quotes(alike), MOST_LEVELS)}" for way, alike in grouped(others, side).items()]
    return sentences(
        f"By {finding.column}, the probabilities are {side(worst)} for “{worst}”, with {number(predicted)} predicted "
        f"and {number(observed)} observed.",
        f"They are also {', and '.join(also)}." if also else "",
    )


@describe.register
def _grades_underestimated(finding: kinds.GradesUnderestimated) -> str:
    worst, *others = finding.levels
    also = f", as {'do' if others[1:] else 'does'} {joined_few(in_quotes(others), MOST_LEVELS)}" if others else ""
    return (
        f"The risk of {finding.column} “{worst}” is underestimated, with {percent(finding.predicted, 2)} predicted and "
        f"{percent(finding.observed, 2)} observed, and it fails the Jeffreys test{also}."
    )


@describe.register
def _low_impact_ratio(finding: kinds.LowImpactRatio) -> str:
    worst, *others = finding.levels
    names = joined_few(in_quotes(others), MOST_LEVELS)
    # Their rates are surely below the reference's, but their ratios need not be surely under four fifths.
    also = f" It is also under that, with a rate clearly below the reference’s, for {names}." if others else ""
    rate = "share not flagged" if finding.adverse else "selection rate"
    return (
        f"By {finding.column}, the {rate} is {number(finding.rate)} for “{worst}” but "
        f"{number(finding.reference_rate)} for “{finding.reference}”, so the impact ratio of "
        f"{with_interval(finding.ratio, [FOUR_FIFTHS])} is under four fifths.{also}"
    )


def _name(key: str) -> str:
    return in_a_sentence(METRICS[key].short)


@describe.register
def _weak_slice(finding: kinds.WeakSlice) -> str:
    row = row_noun()
    others = f" The search found {counted(finding.others, 'other weak slice')}." if finding.others else ""
    return (
        f"Where {describe_conditions(finding.conditions)} ({counted(finding.rows, row.singular, row.plural)}), "
        f"{chosen_words().noun(finding.metric)} is {number(finding.value)} against {number(finding.value_of_rest)} on "
        f"the rest, more than chance explains even after a search, which tends to overstate the gap.{others}"
    )


@describe.register
def _datasets_overlap(finding: kinds.DatasetsOverlap) -> str:
    what = "ids" if finding.by_id else row_noun().plural
    return (
        f"{finding.shared:,} of the {finding.cases:,} {what} in {finding.dataset} are also in {finding.earlier}, so it "
        f"is no independent test."
    )


@describe.register
def _drop_on_dataset(finding: kinds.DropOnDataset) -> str:
    cause = " This may be overfitting, a change of cases or both." if finding.from_apparent else ""
    return (
        f"{METRICS[finding.metric].short} falls from {number(finding.before)} on {finding.first} to "
        f"{number(finding.after)}, a difference of {with_interval(finding.shift)}, more than chance explains.{cause}"
    )


@describe.register
def _drop_over_time(finding: kinds.DropOverTime) -> str:
    usual, lowest = number(finding.usual), number(finding.lowest)
    if finding.shape == "dip":
        course = f"was about {lowest} in {finding.start}, against {usual} in the other periods"
    elif finding.shape == "slide":
        course = f"declined from about {finding.start}: it was near {usual} before and {lowest} by {finding.last}"
    elif finding.start == finding.last:
        course = f"fell in {finding.start}, from about {usual} before to {lowest}"
    else:
        course = f"fell around {finding.start}, from about {usual} before to {lowest} since"
    return f"{METRICS[finding.metric].short} {course}, more than chance explains."


@describe.register
def _shift_on_dataset(finding: kinds.ShiftOnDataset) -> str:
    return (
        f"The {_outputs(finding.of_scores)} are distributed otherwise than on {finding.first}, with PSI "
        f"{with_interval(finding.psi)}."
    )


@describe.register
def _shift_over_time(finding: kinds.ShiftOverTime) -> str:
    when = f"in {finding.start}, with PSI"
    if finding.periods > 1:
        when = f"in {finding.periods} periods, first in {finding.start} and most in {finding.worst}, with PSI"
    whole = " as a whole" if finding.reference == finding.dataset else ""
    return (
        f"The {_outputs(finding.of_scores)} have moved from those of {finding.reference}{whole} {when} "
        f"{with_interval(finding.psi)}."
    )


def _outputs(of_scores: bool) -> str:
    return "scores" if of_scores else "estimated classes"


@describe.register
def _tuned_thresholds(finding: kinds.TunedThresholds) -> str:
    apparent, held_out = number(finding.macro_f1), number(finding.cross_validated)
    also = f"; cross-validated, it is {held_out}" if finding.is_news else ""
    return f"The labels’ thresholds were tuned on these data, where macro F1 is {apparent}{also}."
