"""A compacted SVG draws what matplotlib's own does."""

import io
import re
from xml.etree import ElementTree

import numpy as np

from reportlib.figures.charts import Axis, Line, Lines
from reportlib.figures.drawing.pictures import compact, figure_of
from reportlib.figures.drawing.style import house_style


def test_outlines_become_steps_between_rounded_corners():
    svg = '<svg><path d="M 1.004 2 \nL 1.5 0.754 \nL 1.501 0.75 \nL 11.5 0.75 \nz\nM 3 3 \nL 3 3 \nM 4 -0.5 \n"/></svg>'
    assert compact(svg) == '<svg><path d="M1 2l.5-1.25 0 0 10 0zM3 3l0 0M4-.5"/></svg>'


def test_a_long_curve_does_not_drift_and_a_label_stays_as_typed():
    x, y = np.sort(np.random.default_rng(0).random((2, 2000)))
    label = 'a d="M 1.2345 2"; text-anchor: start'
    picture = io.StringIO()
    with house_style():
        figure_of(Lines(Axis(label), Axis(""), [Line("", 0, x, y)])).savefig(picture, format="svg")
    whole, short = (ElementTree.fromstring(svg) for svg in (picture.getvalue(), compact(picture.getvalue())))

    def longest_outline(root):
        outline = max((path.get("d") for path in root.iterfind(".//{*}path")), key=len)
        return np.array(re.findall(r"-?[\d.]+", outline), float).reshape(-1, 2)

    distances = np.abs(longest_outline(whole)[:, None] - longest_outline(short).cumsum(axis=0)).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.0051
    assert label in short.itertext()
