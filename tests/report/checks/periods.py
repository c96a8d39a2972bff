"""Results by month."""

import numpy as np

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.names import key_of, measures_in
from tests.report.reference.decisions import Proportion
from tests.report.reference.studies import Unlabelled, psi

MONTH = r"(\d{4}-\d\d)"
GRID_COLOUR = "#e6e6e6"
FAILS_FROM = "2024-06"  # as simulated


def months(study):
    """The model in each month that has rows, with or without a truth."""
    (column,) = study.config["time"]
    model, found = study.first, {}
    for month, rows in study.data.groupby(study.data[column].str[:7]):
        if rows[study.config["truth"]].isna().all():
            scores = rows[study.settings(model.name)["score"]]
            found[month] = Unlabelled(model.name, rows, scores, model.rule, study.confidence)
        else:
            found[month] = model.take(model.rows.index.isin(rows.index), {})
    return found


def estimates(study, key):
    """A measure in each month that has it."""
    by_month = months(study)
    if key == "psi":
        first, *later = by_month
        return {month: psi(by_month[first].scores, by_month[month].scores) for month in later}
    if key != "selection_rate":
        by_month = {month: model for month, model in by_month.items() if not isinstance(model, Unlabelled)}
    if key == "prevalence":
        return {
            month: Proportion(model.truth, np.ones(model.n, bool), model.design).estimate
            for month, model in by_month.items()
        }
    return {month: model[key] for month, model in by_month.items()}


@table("periods")
def periods_table(study, table):
    by_month = months(study)
    assert table.names() == list(by_month)
    indexes = estimates(study, "psi")
    for row, model in zip(table.rows, by_month.values(), strict=True):
        has_truth = not isinstance(model, Unlabelled)
        assert row["n"].number == model.n
        assert row["Positives"].numbers == ((model.positives,) if has_truth else ())
        assert row["PSI"].numbers == indexes.get(row.name, ())
        for key, cell in measures_in(row):
            assert cell.numbers == (model[key] if has_truth or key == "selection_rate" else ())


def _number(month):
    return int(month[-2:])


@figure("periods")
def timeline(study, figure):
    *tracks, volume = figure.drawing.panels
    *labels, units = [text.text for text in figure.drawing.words if not text.is_upright]
    assert (labels, units) == (["AUC", "Sensitivity", "Specificity", "Selection rate", "PSI", "Prevalence"], "Welds")
    volume.number_ticks(_number)
    for panel, label in zip(tracks, labels, strict=True):
        panel.x = volume.x
        key = label.lower() if label in ("PSI", "Prevalence") else key_of(label)
        expected = {_number(month): estimate for month, estimate in estimates(study, key).items()}
        _assert_is_track(panel, {1: (0, 0, 0)} | expected if key == "psi" else expected)
    bars = [volume.values(stroke.points) for stroke in volume.strokes if stroke.is_filled]
    for month, model in months(study).items():
        assert any(np.allclose(corner, (_number(month), model.n), atol=0.51) for bar in bars for corner in bar)


def _assert_is_track(panel, expected):
    lines = [panel.values(s.points) for s in panel.strokes if not s.is_filled and s.colour != GRID_COLOUR]
    assert np.concatenate(lines) == near([(month, value) for month, (value, _, _) in expected.items()])
    assert all(np.diff(line[:, 0]) == near(np.ones(len(line) - 1)) for line in lines), "a line crosses a gap"
    band = np.concatenate([panel.values(stroke.points) for stroke in panel.strokes if stroke.is_filled])
    for month, (_, low, high) in expected.items():
        heights = band[np.abs(band[:, 0] - month) < 0.01, 1]
        assert (heights.min(), heights.max()) == near((low, high))


@phrase(rf"# in {MONTH} and # in {MONTH}")
def timeline_alt_text(study, model, first_auc, first, last_auc, last):
    aucs = [(month, auc.value) for month, auc in estimates(study, "auc").items()]
    assert [(first, first_auc), (last, last_auc)] == [aucs[0], aucs[-1]]


@phrase(rf"(?:from|fell) (?:about|around) {MONTH}")
def start_of_the_fall(study, model, month):
    assert month == FAILS_FROM


@phrase(r"from about # before to # since")
def levels_around_the_fall(study, model, before, since):
    """Means of the months, weighted by their precision."""
    aucs = estimates(study, "auc")
    for printed, is_later in ((before, False), (since, True)):
        values, lows, highs = np.transpose([auc for month, auc in aucs.items() if (month >= FAILS_FROM) == is_later])
        assert printed == np.average(values, weights=(highs - lows) ** -2)


@phrase(rf"from those of {MONTH}")
def reference_month(study, model, month):
    assert month == min(months(study))


@phrase(rf"in # periods, first in {MONTH} and most in {MONTH}, with PSI # \(# to #\)")
def shift_over_time(study, model, count, first, worst, *index):
    indexes = estimates(study, "psi")
    assert (count, first) == (sum(month >= FAILS_FROM for month in indexes), FAILS_FROM)
    assert index == indexes[worst] == max(indexes.values())


@phrase(r"# periods? ha\w+ too few \w+ with a truth")
def months_awaiting_truth(study, model, count):
    assert count == sum(isinstance(month, Unlabelled) for month in months(study).values())
