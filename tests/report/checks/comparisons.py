"""Differences between models, and the verdicts drawn from them."""

import json
import re

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.names import key_of, measures_in


def measures_of(study):
    """In the order of the page."""
    if study.kind == "labels":
        return ["auc", "micro_f1", "macro_f1", "accuracy"]
    if not study.first.is_binary:
        return ["accuracy", "macro_f1", "auc", "brier"]
    return [key for key in ("auc", "tpr", "tnr", "accuracy", "brier") if study.differences(key)]


def keys_in(words):
    return [key_of(name) for name in re.split(", | and | or ", words)] if words else []


def is_widened(study, pair, key):
    """To span the cross-validated interval, whose folds are reportlib's own."""
    return key in ("tpr", "tnr") and any(study.models[name].is_tuned for name in pair)


def is_non_inferior(study, pair, key):
    _, low, high = study.differences(key)[pair].estimate
    margin = study.config["margin"][key]
    return high < margin if key == "brier" else low > -margin


def assert_differences(study, row):
    a, b = pair = tuple(study.names_in(row.name))
    assert row["Pair"].number == study.models[a].n + (0 if study.is_paired else study.models[b].n)
    assert [key for key, _ in measures_in(row)] == measures_of(study)
    for key, cell in measures_in(row):
        difference = study.differences(key).get(pair)
        if difference is None:
            assert cell.text == "–"
            continue
        value, low, high, p = cell.numbers
        assert (value, p) == (difference.estimate.value, difference.p)
        if is_widened(study, pair, key):
            held_out = study.models[a][key].value - study.models[b][key].value
            assert low.value <= min(difference.estimate.low, held_out) + low.last_place
            assert high.value >= max(difference.estimate.high, held_out) - high.last_place
        else:
            assert (value, low, high) == difference.estimate
        assert cell.is_bold == study.is_clear(difference)
        has_margin = key in study.config.get("margin", {})
        assert ("non-inferior" in cell.text) == has_margin
        assert ("not shown" in cell.text) == (has_margin and not is_non_inferior(study, pair, key))


def each_pair(study, table):
    """Each row with the study of its data set, once it is sure that no pair is missing."""
    expected = [(name, f"{a} − {b}") for name, part in study.parts.items() for a, b in part.differences("accuracy")]
    assert [(row.under or "", row.name) for row in table.rows] == expected
    return [(study.parts[row.under or ""], row) for row in table.rows]


@table("comparisons")
def comparisons_table(study, table):
    assert ("Unpaired" in table.caption) != study.is_paired
    for part, row in each_pair(study, table):
        assert_differences(part, row)


@figure("comparisons")
def comparisons_figure(study, figure):
    (colour,) = figure.drawing.marker_colours
    panels = {key_of(panel.x_label.removeprefix("Difference in ")): panel for panel in figure.drawing.panels}
    assert set(panels) == study.config["margin"].keys() - {"brier"}
    stored = json.loads((study.output / "report.json").read_text("utf-8"))["comparisons"]
    for key, panel in panels.items():
        expected = {}
        pairs = [(part, *item) for part in study.parts.values() for item in part.differences(key).items()]
        for (part, pair, found), entry in zip(pairs, stored, strict=True):
            estimate = found.estimate
            if is_widened(part, pair, key):
                estimate = estimate._replace(low=entry["metrics"][key]["low"], high=entry["metrics"][key]["high"])
            expected[" − ".join(pair) + (part.name and f" on {part.name}")] = near(estimate)
        assert panel.intervals(colour) == expected
        margins = [-margin for name, margin in study.config.get("margin", {}).items() if name == key]
        assert panel.dotted_verticals() == near([0, *margins])


@phrase(r"@ − @(?: on (\w+))?: # \(# to #\)")
def comparisons_alt_text(study, model, a, b, dataset, *estimate):
    assert estimate == study.part_named_in(dataset).differences(next(iter(study.config["margin"])))[a, b].estimate


@phrase(r"In (AUC|mean AUC|accuracy) it (?!is clearly behind)([^.;]+)")
def standing_of_the_leader(study, model, measure, verdict):
    ahead, _, level = verdict.partition("cannot be told apart")
    beaten = {loser for winner, loser in study.clear_leads(key_of(measure)) if winner == model.name}
    assert ("ahead of" in ahead) == bool(beaten)
    assert set(study.names_in(ahead)) == beaten
    assert set(study.names_in(level)) == study.models.keys() - beaten - {model.name}


def difference_of(study, key, first, second):
    found = study.differences(key)
    if (first, second) in found:
        return found[first, second].estimate
    value, low, high = found[second, first].estimate
    return -value, -high, -low


@phrase(r"@ (?:has|shares) the highest (AUC|mean AUC|accuracy).*?@(?:, with a difference of| is) # \(# to #\)")
def lead_of_the_leader(study, model, name, measure, rival, *difference):
    assert difference == difference_of(study, key_of(measure), name, rival)


@phrase(r"In ([\w ]+) it is clearly behind @, by # \(# to #\)")
def split_result(study, model, measure, rival, *shortfall):
    key = key_of(measure)
    assert (rival, model.name) in study.clear_leads(key)
    assert shortfall == difference_of(study, key, *((model.name, rival) if key == "brier" else (rival, model.name)))


@phrase(r"margin of # in ([\w ]+), non-inferiority to @ is (not )?shown for @, with a difference of # \(# to #\)")
def margin_in_the_opening(study, model, margin, measure, reference, negation, name, *difference):
    key = key_of(measure)
    assert margin == study.config["margin"][key]
    assert difference == difference_of(study, key, name, reference)
    assert bool(negation) != is_non_inferior(study, (name, reference), key)


@phrase(r"At a margin of # in ([^,]+), non-inferiority to @ is (shown|not shown) for @\b")
def non_inferiority(study, model, margin, measure, reference, verdict, rival):
    key = key_of(measure)
    assert (margin, reference) == (study.config["margin"][key], study.config["reference"])
    pair = (rival, reference)
    assert (verdict == "shown") == is_non_inferior(study, pair, key)
