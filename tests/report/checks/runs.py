"""Means and spreads over runs."""

import numpy as np

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.names import key_of, measures_in


@table("mean-sd")
def mean_and_sd_table(study, table):
    assert table.names() == list(study.models)
    for row in table.rows:
        for key, cell in measures_in(row):
            values = study.models[row.name].values(key)
            assert cell.numbers == (values.mean(), values.std(ddof=1))


@figure("runs")
def runs_figure(study, figure):
    for panel in figure.drawing.panels:
        key = key_of(panel.x_label)
        bars = [stroke for stroke in panel.strokes if stroke.colour in figure.drawing.marker_colours]
        assert [figure.drawing.row_label(bar.points[0, 1]) for bar in bars] == list(study.models)
        for bar, model in zip(bars, study.models.values(), strict=True):
            mean, low, high = model[key]
            assert np.sort(panel.x(bar.points[:, 0])) == near([low, high])
            marks = [panel.x(x) for x, _ in panel.marker_places(bar.colour)]
            assert np.sort(marks) == near(sorted([mean, *model.values(key)]))


@phrase(r"(?<=[:;] )@ # to #")
def runs_alt_text(study, model, name, lowest, highest):
    aucs = study.models[name].values("auc")
    assert (lowest, highest) == (aucs.min(), aucs.max())


@phrase(r"# runs")
def number_of_runs(study, model, count):
    assert count == len(model.runs)
