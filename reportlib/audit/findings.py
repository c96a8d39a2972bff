"""What a reviewer should know before trusting the numbers. docs/methods.md lists what raises each."""

from collections.abc import Iterator, Sequence

from reportlib.audit.results import Feature, Finding, ModelResult, Outcome
from reportlib.errors import counted
from reportlib.metrics import METRICS
from reportlib.notation import exact, number, percent, with_interval

SEVERITIES = ("serious", "warning", "note")
FEW_EVENTS = 30
FEW_CLUSTERS = 20
LEAK_AUC = 0.995  # for the interval's lower end
LEAK_ENTROPY = 0.98
SLOPE_RANGE = (0.8, 1.25)
INTERCEPT_RANGE = (-0.25, 0.25)
CALIBRATION_ERRORS = 3  # standard errors from the ideal

Raised = Iterator[tuple[str, str, str]]  # code, severity, message


def find_all(
    models: Sequence[ModelResult], features: Sequence[Feature], outcome: Outcome | None
) -> tuple[Finding, ...]:
    found = [
        Finding(code, model.name, severity, message)
        for model in models
        for check in (_ranking, _threshold, _calibration, _groups, _rows)
        for code, severity, message in check(model)
    ]
    for feature in features:
        if (feature.share_of_entropy or 0) >= LEAK_ENTROPY and outcome and outcome.rows.used >= FEW_EVENTS:
            message = (
                f"The variable “{feature.name}” alone removes {percent(feature.share_of_entropy or 0)} of the "
                "uncertainty about the class; check that it is known before the outcome is."
            )
            found.append(Finding("possible_leak", None, "warning", message))
    if outcome and outcome.rows.dropped and not models:
        found.append(Finding("rows_dropped", None, "warning", _dropped(outcome.rows.dropped, outcome.rows.used)))
    return tuple(sorted(found, key=lambda finding: SEVERITIES.index(finding.severity)))


def _distinct_scores(model: ModelResult) -> int | None:
    """Exact for the few scores at which it matters: the curve then has them all."""
    curve = model.curve
    return None if curve is None else int((curve.tp + curve.fp > curve.tp_above + curve.fp_above).sum())


def _ranking(model: ModelResult) -> Raised:
    auc, balanced = model.metrics.get("auc"), model.metrics["balanced_accuracy"]
    leak = "check that the outcome did not leak into the inputs and that these rows were not used in training"
    if auc is None or auc.value is None:
        if balanced.value is not None and not model.classes and balanced.value < 0.5:
            advice = "check which class is `positive`"
            yield (
                "worse_than_chance",
                "serious",
                f"Balanced accuracy is {with_interval(balanced, [0.5])}, below the 0.5 of guessing; {advice}.",
            )
        elif balanced.value == 1 and model.n >= 100:
            yield "possible_leak", "warning", f"All {model.n:,} estimates are right, which is rare; {leak}."
        return
    shown = with_interval(auc, [0.5])
    if auc.value < 0.5:
        advice = "check `positive`, `direction` and which class the scores belong to"
        yield "worse_than_chance", "serious", f"The AUC is {shown}, below the 0.5 of guessing; {advice}."
    elif auc.value == 1:
        yield "perfect_separation", "serious", f"The scores separate the classes perfectly, with AUC {shown}; {leak}."
    if (auc.low or 0) >= LEAK_AUC and auc.value < 1:
        yield "possible_leak", "warning", f"The AUC of {shown} is all but perfect; {leak}."
    if _distinct_scores(model) == 2:
        advice = "give the underlying scores, or name the column with `predicted`"
        yield (
            "labels_as_scores",
            "warning",
            f"The scores take only 2 values, so the AUC is merely balanced accuracy; {advice}.",
        )
    elif _distinct_scores(model) == 1:
        yield "constant_scores", "serious", f"All {model.n:,} scores are equal, so they rank nothing; check the column."


def _threshold(model: ModelResult) -> Raised:
    honest = model.reported_metrics
    if model.threshold_rule.tuned and model.threshold is None:
        why = (
            "Flagging nobody is cheapest at these costs" if model.threshold_rule.costs else "No score meets the target"
        )
        yield "no_threshold", "warning", f"{why}, so none of the {model.n:,} is flagged; change the `threshold` rule."
    elif model.threshold_rule.tuned:
        tuned, held_out = ([number(own[key].value) for key in ("tpr", "fpr")] for own in (model.metrics, honest))
        advice = f"quote the cross-validated {held_out[0]} and {held_out[1]} instead"
        if tuned == held_out:
            advice = "cross-validation gives the same, but say that it was tuned"
        message = f"The threshold was tuned on these data, where TPR is {tuned[0]} and FPR {tuned[1]}; {advice}."
        yield "tuned_threshold", "note", message
    accuracy, balanced = honest["accuracy"].value or 0, honest["balanced_accuracy"]
    if accuracy <= model.majority_accuracy + 1e-12 and balanced.value is not None:
        informative = (balanced.low or 0) > 1 / max(len(model.classes), 2)
        advice = (
            "judge the model by its recall and precision instead"
            if informative
            else "check the model and its threshold"
        )
        message = (
            f"Accuracy is {number(accuracy)}, no better than the {number(model.majority_accuracy)} of always "
            f"guessing the largest class; {advice}."
        )
        yield "no_better_than_majority", "note" if informative else "warning", message
    if (check := model.label_check) and check.disagree:
        message = (
            f"{check.disagree:,} of {model.n:,} stored labels differ from the scores cut at {exact(check.threshold)}; "
            "set `threshold` to the cut that made them, or check that both columns come from one model."
        )
        yield "labels_disagree", "warning", message


def _calibration(model: ModelResult) -> Raised:
    faults = []
    for key, (low, high), too_low, too_high in (
        ("calibration_intercept", INTERCEPT_RANGE, "too high", "too low"),
        ("calibration_slope", SLOPE_RANGE, "too extreme", "too timid"),
    ):
        own = model.metrics.get(key)
        if own is None or own.value is None or own.se is None or low <= own.value <= high:
            continue
        if abs(own.value - METRICS[key].best) > CALIBRATION_ERRORS * own.se:
            ideal = f"{METRICS[key].short.lower()} {number(own.value)}, ideally {METRICS[key].best:g}"
            fault = too_low if own.value < low else too_high
            faults.append(f"{'reversed' if own.value < 0 < low else fault} ({ideal})")
    if faults and _distinct_scores(model) != 2:
        message = (
            f"As probabilities the scores are {' and '.join(faults)}; recalibrate them before reading them as risks."
        )
        yield "miscalibrated", "warning", message


def _groups(model: ModelResult) -> Raised:
    if gap := model.clear_gap:
        rates = {own.level: own.reported_metrics[gap.metric].value for own in model.groups if own.column == gap.column}
        message = (
            f"By {gap.column}, {METRICS[gap.metric].short} is {number(rates[gap.higher])} for “{gap.higher}” but "
            f"{number(rates[gap.lower])} for “{gap.lower}”, more than chance explains; find out why before using "
            "the model on both."
        )
        yield "group_gap", "warning", message


def _rows(model: ModelResult) -> Raised:
    sizes = {own.name: own.positives or 0 for own in model.classes}
    sizes = sizes or {
        model.positive or "": model.positives or 0,
        model.negative or "": model.n - (model.positives or 0),
    }
    name = min(sizes, key=sizes.__getitem__)
    if sizes[name] < FEW_EVENTS:
        effect = "its rates are uncertain" if sizes[name] else "its rates are undefined"
        message = (
            f"The class “{name}” has {'only ' if sizes[name] else ''}{counted(sizes[name], 'case')}, so {effect}; "
            "go by the intervals, and gather more."
        )
        yield "few_events", "warning", message
    if model.clusters and model.clusters < FEW_CLUSTERS:
        yield (
            "few_clusters",
            "warning",
            f"With only {model.clusters} clusters the intervals are rough; gather more clusters.",
        )
    if model.dropped:
        serious = model.dropped >= 0.05 * (model.n + model.dropped)
        yield "rows_dropped", "warning" if serious else "note", _dropped(model.dropped, model.n)


def _dropped(dropped: int, used: int) -> str:
    return (
        f"Missing values or unmatched ids cost {dropped:,} of {dropped + used:,} rows "
        f"({percent(dropped / (dropped + used))}); check that those do not differ from the rest."
    )
