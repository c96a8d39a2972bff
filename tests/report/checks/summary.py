"""The first screen: the lead, the main table and the change from a baseline."""

from tests.report.claims import phrase, table
from tests.report.names import filled, key_of, measures_in, value_for
from tests.report.reader.numbers import numbers_in
from tests.report.reference.models import band_of


def assert_flags_the_same_rows(model, sign, threshold):
    """A printed threshold may be shorter than the true one."""
    assert sign == ("≥" if model.sign == 1 else "≤")
    assert (model.cut_at(threshold.value).called == model.at_threshold.called).all()


@table("summary")
def summary_table(study, table):
    for row, part, model in study.each_result(table):
        label = row["Model"]
        assert table.names(row.under).count(row.name) == 1 + model.is_tuned
        for key, cell in filled(row):
            is_missing = key == "auc" and not model.has_scores
            assert cell.numbers == (() if is_missing else value_for(model, key, label.text))
        if row.under:
            assert numbers_in(row.under) == size_of(model)
        if model.has_scores and model.is_binary and "cross-validated" not in label.text:
            assert study.is_grid or row["Band"].text == band_of(model["auc"].value)  # a grid's table has no room
            if model.rule is None or part.first is not study.first:  # stored labels, or a threshold that is held
                continue
            assert_flags_the_same_rows(model, label.text.partition("score ")[2][0], label.numbers[-1])
            assert label.numbers[:-1] == (() if study.is_paired else (model.n,))


def size_of(model):
    return (model.n, model.positives, model.prevalence) if model.is_binary else (model.n,)


@table("changes")
def changes_table(study, table):
    assert table.names() == list(study.models)
    for row in table.rows:
        now, then = study.models[row.name], study.baseline.models[row.name]
        for key, cell in measures_in(row):
            assert cell.numbers == (now[key].value - then[key].value, then[key].value)
        thresholds = then.threshold_for(then.rule), now.threshold_for(now.rule)
        assert row["Model"].numbers == (thresholds if thresholds[0] != thresholds[1] else ())


@phrase(r"has (the highest|an?) (AUC|mean AUC|accuracy)\D+# \(# interval # to #\)")
def headline(study, model, rank, measure, value, level, low, high):
    key = key_of(measure)
    assert (value, low, high) == model[key]
    assert (key == "auc") == (study.kind == "labels" or (model.is_binary and model.has_scores))
    assert level == study.confidence
    rivals = [rival for rival in study.models.values() if rival.has_scores or key != "auc"]
    assert model is max(rivals, key=lambda rival: rival[key].value)
    assert (rank == "the highest") == (len(rivals) > 1)


@phrase(r"in the band (\w+)(?:, \D*?spans (\w+) to (\w+))?")
def headline_band(study, model, band, lowest, highest):
    assert (band, lowest or band, highest or band) == model["auc"].mapped(band_of)


RATE_OF_VERB = {"missed": "fnr", "passed over": "fnr", "wrongly flagged": "fpr", "wrongly selected": "fpr"}


@phrase(r"(missed|passed over|wrongly flagged|wrongly selected) # of # “(\w+)” \w+ \(#\)")
def errors_counted(study, model, verb, count, total, label, share):
    rate = model.at_threshold.proportion(RATE_OF_VERB[verb])
    assert (count, total, share) == (round(rate.numerator), rate.denominator, rate.value)
    assert label == study.class_names[RATE_OF_VERB[verb] == "fpr"]


@phrase(r"(missed|passed over|wrongly flagged|wrongly selected) # of the “(\w+)”")
def errors_by_weight(study, model, verb, share, label):
    assert share == model.at_threshold[RATE_OF_VERB[verb]].value
    assert label == study.class_names[RATE_OF_VERB[verb] == "fpr"]


@phrase(r"cross-validated, those shares are # and #")
def errors_cross_validated(study, model, missed, flagged):
    assert model.is_tuned
    assert (missed, flagged) == (model["fnr"].value, model["fpr"].value)


@phrase(r"Results on # \w+(?:, # “(\w+)” \(#)?")
def rows_in_the_caption(study, model, rows, positives, label, share):
    assert tuple(filter(None, (rows, positives, share))) == size_of(model)
    assert label == (study.class_names[0] if model.is_binary else None)


@phrase(r"score ([≥≤]) #")
def threshold_in_words(study, model, sign, threshold):
    for two_classes in model.labels.values() if study.kind == "labels" else [model]:
        assert_flags_the_same_rows(two_classes, sign, threshold)


@phrase(r"for (sensitivity|specificity) of at least #")
def target_of_the_rule(study, model, kind, target):
    assert target == model.rule[kind]


@phrase(r"# × FP \+ # × FN")
def costs_of_the_rule(study, model, fp, fn):
    assert {"fp": fp, "fn": fn} == model.costs


@phrase(r"The least favourable change in sensitivity is for @, from # in the baseline to # now")
def least_favourable_change(study, model, name, then, now):
    values = {name: (study.baseline.models[name]["tpr"].value, one["tpr"].value) for name, one in study.models.items()}
    assert (then, now) == values[name] == min(values.values(), key=lambda pair: pair[1] - pair[0])


@phrase(r"# further findings? follows? the tables")
def further_warnings(study, model, count):
    further = study.page.main.xpath("(.//ul[@class='findings'])[last()]/li")
    assert 0 < count.value <= sum(not item.text_content().strip().startswith("Note") for item in further)
