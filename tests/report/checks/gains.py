"""A scorecard's measures, and its gains by tenths."""

import numpy as np

from tests.report.claims import figure, phrase, table
from tests.report.geometry import HAIR, apart, near
from tests.report.names import key_of
from tests.report.reference.scorecard import captured, rate_between

DEPTHS = np.arange(1, 11) / 10


def gain(model, depth):
    return (1, 1, 1) if depth == 1 else captured(depth, model.truth, model.scores, model.design)


@table("scorecard")
def scorecard_table(study, table):
    assert table.columns[1:] == list(study.models)
    for row in table.rows:
        assert row["Measure"].numbers == ((2, 1) if key_of(row.name) == "gini" else ())
        for name, model in study.models.items():
            assert row[name].numbers == model[key_of(row.name)], row.name


@table("gains")
def gains_table(study, table):
    for name, model in study.models.items():
        for row, depth in zip((row for row in table.rows if row.under == name), DEPTHS, strict=True):
            shown = gain(model, depth)[: 1 if depth == 1 else 3]
            assert row["Tenth"].number == round(10 * depth)
            rate = rate_between(depth - 0.1, depth, model.truth, model.scores)
            assert row["Positive rate"].number == rate
            assert (row["n"].number, row["Positives"].number) == (model.n / 10, rate * model.n / 10)
            inner = [edge for edge in (depth - 0.1, depth) if 0.05 < edge < 0.95]
            edges = [model.sign * -np.quantile(-model.scores, edge - 1e-9, method="inverted_cdf") for edge in inner]
            assert row["Scores"].numbers == tuple(sorted(edges))
            assert row["Gain"].numbers == shown
            assert row["Lift"].numbers == tuple(share / depth for share in shown)


@figure("gains")
def gains_curves(study, figure):
    (panel,) = figure.drawing.panels
    assert (panel.x_label, panel.y_label) == ("Share of welds", "Share of positives")
    assert panel.named_lines("At random")[0] == near([[0, 0], [1, 1]])
    for name, model in study.models.items():
        depths, shares, lows, highs = np.array([(0, 0, 0, 0), *((depth, *gain(model, depth)) for depth in DEPTHS)]).T
        (curve,) = panel.named_lines(name)
        assert apart(curve, np.column_stack((depths, shares))) < HAIR
        assert_is_band(panel, name, depths, lows, highs)


def assert_is_band(panel, name, x, lows, highs):
    (band,) = panel.shapes(panel.drawing.key(name).colour)
    around = np.column_stack(([*x, *x[::-1], x[0]], [*lows, *highs[::-1], lows[0]]))
    assert apart(np.vstack((band, band[:1])), around) < HAIR


@phrase(r"has a gain of # in its top tenth")
def gains_alt_text(study, model, share):
    assert share == gain(model, 0.1).value
