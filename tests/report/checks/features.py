"""Input variables, ranked by information gain."""

from tests.report.claims import figure, phrase, table
from tests.report.geometry import near
from tests.report.reader.numbers import numbers_in
from tests.report.reference.gain import entropy


@table("information-gain")
def gain_table(study, table):
    assert table.names() == list(study.gains)
    for row in table.rows:
        gain = study.gains[row.name]
        assert row["Taken as"].number == gain.levels
        assert ("interval" in row["Taken as"].text) == gain.is_numeric
        assert row["Missing"].number == gain.missing
        assert row["Gain (bits)"].number == gain.bits
        assert row["Gain ratio"].number == gain.ratio
        assert row["Share of entropy"].number == gain.share


@figure("information-gain")
def gain_bars(study, figure):
    drawing = figure.drawing
    (panel,) = drawing.panels
    assert panel.x_label == "Information gain (bits)"
    for bar, (name, gain) in zip(panel.strokes, study.gains.items(), strict=True):
        (left, top), (right, bottom) = bar.points.min(axis=0), bar.points.max(axis=0)
        assert drawing.row_label((top + bottom) / 2) == name
        assert [panel.x(left), panel.x(right)] == near([0, gain.bits])
        (beside,) = [text.text for text in drawing.texts if text.x > right and top < text.y < bottom]
        assert numbers_in(beside) == (gain.bits,)


@phrase(r"Information gain in bits: (.+)\.")
def gain_alt_text(study, model, listed):
    assert [item.split()[0] for item in listed.split("; ")] == list(study.gains)
    assert numbers_in(listed) == tuple(gain.bits for gain in study.gains.values())


@phrase(r"these # \w+, the uncertainty\D+# bits")
def entropy_of_the_class(study, model, rows, bits):
    assert (rows, bits) == (model.n, entropy(model.truth))


@phrase(r"Knowing (\w+) removes the most: # bits, or #")
def best_feature(study, model, name, bits, share):
    best, gain = next(iter(study.gains.items()))
    assert (name, bits, share) == (best, gain.bits, gain.share)


@phrase(r"no cut\D+a gain of #")
def gain_without_a_cut(study, model, bits):
    (uncut,) = [gain for gain in study.gains.values() if gain.levels == 1]
    assert bits == uncut.bits
