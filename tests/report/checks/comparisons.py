"""Differences between models, and the verdicts drawn from them."""

import re
from itertools import combinations

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.names import key_of


@table("comparisons")
def comparisons_table(study, table):
    assert table.names() == [f"{a} − {b}" for a, b in combinations(study.models, 2)]
    assert ("Unpaired" in table.caption) != study.is_paired
    for row in table.rows:
        a, b = study.names_in(row.name)
        assert row["n"].number == study.models[a].n + (0 if study.is_paired else study.models[b].n)
        for measure in ("AUC", "Accuracy"):
            difference = study.differences(key_of(measure))[a, b]
            assert row[f"{measure}: Difference"].numbers == difference.estimate
            assert row[f"{measure}: p"].number == difference.p
            assert row[f"{measure}: p"].is_bold == study.is_clear(difference)


@figure("comparisons")
def comparisons_figure(study, figure):
    (colour,) = figure.drawing.marker_colours
    panels = {key_of(panel.x_label.removeprefix("Difference in ")): panel for panel in figure.drawing.panels}
    assert list(panels) == ["auc", "accuracy"]
    for key, panel in panels.items():
        expected = {f"{a} − {b}": near(found.estimate) for (a, b), found in study.differences(key).items()}
        assert panel.intervals(colour) == expected
        assert panel.dotted_verticals() == near([0])


@phrase(r"@ − @: # \(# to #\)")
def comparisons_alt_text(study, model, a, b, *estimate):
    assert estimate == study.differences("auc")[a, b].estimate


@phrase(r"In (AUC|accuracy) it ([^.]+)\.")
def standing_of_the_leader(study, model, measure, verdict):
    ahead, _, level = verdict.partition("cannot be told apart")
    beaten = {loser for winner, loser in study.clear_leads(key_of(measure)) if winner == model.name}
    assert ("ahead of" in ahead) == bool(beaten)
    assert set(study.names_in(ahead)) == beaten
    assert set(study.names_in(level)) == study.models.keys() - beaten - {model.name}


@phrase(r"In (AUC|accuracy)(?: and in (accuracy))?, ([^.]+)\.")
def verdict_on_all_pairs(study, model, measure, other_measure, verdict):
    claimed = set()
    if "every difference is clear" in verdict:
        claimed = set(combinations(study.names_in(verdict), 2))
    for winner, losers in re.findall(r"(\w[\w ]*) is clearly ahead of ([^;]+)", verdict):
        claimed |= {(winner, loser) for loser in study.names_in(losers)}
    for name in filter(None, (measure, other_measure)):
        assert claimed == study.clear_leads(key_of(name))
    if unclear := re.search(r"the other (\d*) ?difference", verdict):
        assert int(unclear[1] or 1) == len(study.differences("auc")) - len(claimed)
