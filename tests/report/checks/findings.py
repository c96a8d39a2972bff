"""The findings' numbers, and the words that say which way they point."""

from tests.report.claims import phrase
from tests.report.names import key_of


@phrase(r"too high \(intercept #, ideally #\)")
def risks_too_high(study, model, intercept, ideal):
    assert (intercept, ideal) == (model["calibration_intercept"].value, 0)
    assert model.design.mean(model.scores) > model.prevalence


@phrase(r"too low \(intercept #, ideally #\)")
def risks_too_low(study, model, intercept, ideal):
    assert (intercept, ideal) == (model["calibration_intercept"].value, 0)
    assert model.design.mean(model.scores) < model.prevalence


@phrase(r"too extreme \(slope #, ideally #\)")
def risks_too_extreme(study, model, slope, ideal):
    assert (slope, ideal) == (model["calibration_slope"].value, 1)
    assert slope.value < 0.8


@phrase(r"too moderate \(slope #, ideally #\)")
def risks_too_moderate(study, model, slope, ideal):
    assert (slope, ideal) == (model["calibration_slope"].value, 1)
    assert slope.value > 1.25


@phrase(r"tuned on these data\D+sensitivity is # and the false positive rate #; cross-validated, they are # and #")
def tuned_threshold(study, model, tpr, fpr, held_out_tpr, held_out_fpr):
    assert (tpr, fpr) == (model.at_threshold["tpr"].value, model.at_threshold["fpr"].value)
    assert (held_out_tpr, held_out_fpr) == (model["tpr"].value, model["fpr"].value)


@phrase(r"By (\w+), (\w+) is # for “(\w+)” but # for “(\w+)”(?:, and (\w+) # against #)?")
def group_gap(study, model, column, measure, high, higher, low, lower, second_measure, *second_values):
    levels, key = model.levels(column), key_of(measure)
    assert (high, low) == (levels[higher][key].value, levels[lower][key].value)
    assert high.value - low.value >= 0.1
    if second_measure:
        assert second_values == tuple(levels[name][key_of(second_measure)].value for name in (higher, lower))


@phrase(r"By (\w+), the probabilities are too (high|low) for “(\w+)”, with # predicted and # observed")
def miscalibrated_level(study, model, column, way, name, predicted, observed):
    level = model.levels(column)[name]
    assert (predicted, observed) == (level.design.mean(level.scores), level.prevalence)
    assert (way == "high") == (predicted.value > observed.value)


@phrase(r"Specificity is #, against # in the baseline")
def regression(study, model, now, then):
    assert (now, then) == (model["tnr"].value, study.baseline.models[model.name]["tnr"].value)


@phrase(r"though sensitivity is # against #")
def traded_for_sensitivity(study, model, now, then):
    assert (now, then) == (model["tpr"].value, study.baseline.models[model.name]["tpr"].value)


@phrase(r"if it fell by # or more, and surely so at #")
def rule_for_a_regression(study, model, fall, confidence):
    assert (fall, confidence) == (0.05, 0.99)


@phrase(r"Accuracy is #, no better than the #")
def no_better_than_majority(study, model, accuracy, majority):
    assert (accuracy, majority) == (model["accuracy"].value, model.majority_accuracy)
    assert accuracy.value <= majority.value


@phrase(r"class “(\w+)” has only #")
def few_events(study, model, label, count):
    if model.is_binary:
        assert count == (model.positives if label == study.class_names[0] else model.n - model.positives)
    else:
        assert count == model.classes[label].positives
    assert count.value < 30


@phrase(r"Cases are also few for (.*?) and # more")
def other_small_classes(study, model, named, more):
    small = [one_class for one_class in model.classes.values() if one_class.positives < 30]
    assert more == len(small) - 1 - named.count("“")


@phrase(r"# clusters")
def clusters(study, model, count):
    assert count == len(set(model.design.clusters))


@phrase(r"cost # of # \w+ \(#\)")
def rows_dropped(study, model, dropped, total, share):
    chosen = len(study.chosen_rows(model.name))
    assert (dropped, total, share) == (chosen - model.n, chosen, 1 - model.n / chosen)


@phrase(r"The scores take only # values")
def few_distinct_scores(study, model, count):
    assert count == len(set(model.scores))
