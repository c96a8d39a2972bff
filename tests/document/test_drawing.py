from pytest import approx

from reportlib.document import drawing
from reportlib.document.charts import Axis, Line, Lines


def test_a_marker_stays_on_its_curve_under_a_root_scale():
    chart = Lines(Axis("x"), Axis("y", root=True), [Line("m", 0, [0, 0.5], [1, 0.09], point=(0.5, 0.09))])
    curve, marker = drawing._lines(chart).axes[0].lines
    assert marker.get_xydata()[0] == approx([0.5, 0.3]) and curve.get_xydata()[1] == approx([0.5, 0.3])
