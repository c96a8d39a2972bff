"""A figure read from its SVG as the eye reads it: by the ticks, the labels beside things, and the legend's colours."""

import re
from dataclasses import dataclass

import numpy as np
from lxml import etree

from tests.report.reader.numbers import NUMBER, Printed

KEY_LENGTH = 40  # points: a legend's sample of a line is shorter than this
KEY_GAP = 12  # points: and ends at most this far from its label


@dataclass
class Text:
    """`x` and `y` are in points from the top left, as are all places on the page."""

    text: str
    x: float
    y: float
    is_upright: bool

    @property
    def value(self):
        return Printed(self.text).value if re.fullmatch(NUMBER, self.text) else None


@dataclass
class Stroke:
    """An unbroken line, or the outline of a filled shape."""

    points: np.ndarray
    colour: str
    is_filled: bool
    is_dashed: bool


class Scale:
    """Turns places along an axis into values."""

    def __init__(self, places, values):
        self.slope, self.offset = np.polyfit(places, values, 1)
        assert np.allclose(self(np.array(places)), values, atol=abs(self.slope) / 10), "the ticks are uneven"

    def __call__(self, place):
        return self.slope * place + self.offset


class Panel:
    """One pair of axes, with what is drawn in it."""

    def __init__(self, element, drawing):
        self.element, self.drawing = element, drawing
        self.strokes = [stroke for path in element.xpath(".//path[@clip-path]") for stroke in strokes_of(path)]
        self.x, self.y = self._scale("x"), self._scale("y")

    def _ticks(self, axis):
        return self.element.xpath(f".//g[starts-with(@id, '{axis}tick')][.//use]")

    def _scale(self, axis):
        places = [float(tick.find(".//use").get(axis)) for tick in self._ticks(axis)]
        values = [label.value for label in self._tick_labels(axis)]
        return Scale(places, values) if places and values and None not in values else None

    def _tick_labels(self, axis):
        """Where panels share an axis, only the outer one has its labels."""
        ticks = self._ticks(axis)
        for panel in (self.element, *self.element.xpath("//g[starts-with(@id, 'axes_')]")):
            others = panel.xpath(f".//g[starts-with(@id, '{axis}tick')][.//use][.//text]")
            if len(others) == len(ticks):
                return [_texts(tick)[0] for tick in others]
        return []

    def number_ticks(self, number_of):
        """Read an x axis of names, such as periods, by the number that each stands for."""
        places = [float(tick.find(".//use").get("x")) for tick in self._ticks("x")]
        self.x = Scale(places, [number_of(label.text) for label in self._tick_labels("x")])

    @property
    def x_label(self):
        """The words nearest below the middle of the ticks."""
        marks = [tick.find(".//use") for tick in self._ticks("x")]
        x, y = (np.mean([float(mark.get(axis)) for mark in marks]) for axis in "xy")
        below = [text for text in self.drawing.words if text.y > y and text.text not in self.drawing.legend]
        return min(below, key=lambda text: np.hypot(text.x - x, text.y - y)).text

    @property
    def y_label(self):
        (label,) = [text.text for text in self.drawing.words if not text.is_upright]
        return label

    def marker_places(self, colour):
        places = [
            (float(mark.get("x")), float(mark.get("y")))
            for mark in self.element.iter("use")
            if _style(mark).get("fill") == colour
        ]
        return [place for place in places if not self.drawing.is_in_legend(place)]

    def values(self, places):
        places = np.reshape(places, (-1, 2))
        return np.column_stack((self.x(places[:, 0]), self.y(places[:, 1])))

    def lines(self, colour, dashed=None):
        """The lines of a colour, each as rows of x and y."""
        strokes = [stroke for stroke in self.strokes if stroke.colour == colour and dashed in (None, stroke.is_dashed)]
        return [self.values(stroke.points) for stroke in strokes]

    def named_lines(self, label):
        """The lines that look like a legend's entry."""
        key = self.drawing.key(label)
        return self.lines(key.colour, key.is_dashed)

    def markers(self, label):
        return self.values(self.marker_places(self.drawing.key(label).colour))

    def intervals(self, colour):
        """In a forest plot: the marker and the ends of its line, by the label of their row."""
        found = {}
        for x, y in self.marker_places(colour):
            (line,) = [s for s in self.strokes if s.colour == colour and np.allclose(s.points[:, 1], y, atol=0.05)]
            found[self.drawing.row_label(y)] = self.x(np.array([x, *sorted(line.points[:, 0])]))
        return found

    def dotted_verticals(self):
        return [self.x(s.points[0, 0]) for s in self.strokes if s.is_dashed and np.ptp(s.points[:, 0]) == 0]


class Drawing:
    def __init__(self, svg):
        root = etree.fromstring(svg)
        for element in root.iter("{*}*"):
            element.tag = etree.QName(element).localname
        self.texts = _texts(root)
        self.words = [text for text in self.texts if text.value is None]
        self.strokes = [stroke for path in root.xpath(".//path[@clip-path]") for stroke in strokes_of(path)]
        self.legend = self._legend(root)
        panels = [Panel(element, self) for element in root.xpath(".//g[starts-with(@id, 'axes_')]")]
        self.panels = [panel for panel in panels if panel.strokes]
        self.marker_colours = {_style(mark).get("fill") for mark in root.iter("use")} - {None}

    def _legend(self, root):
        """Each label that has a short level line just to its left."""
        legend = {}
        for path in root.xpath(".//g[starts-with(@id, 'line2d')]/path[not(@clip-path)]"):
            for stroke in strokes_of(path):
                width, height = np.ptp(stroke.points, axis=0)
                if height > 0 or not 0 < width < KEY_LENGTH:
                    continue
                x, y = stroke.points[-1]
                legend |= {t.text: stroke for t in self.words if 0 < t.x - x < KEY_GAP and abs(t.y - 3 - y) < 5}
        return legend

    def is_in_legend(self, place):
        return any(np.allclose(key.points.mean(axis=0), place, atol=1) for key in self.legend.values())

    def entry(self, label):
        """The whole of the legend's entry that starts with `label`."""
        (entry,) = [entry for entry in self.legend if entry.startswith(label)]
        return entry

    def key(self, label):
        return self.legend[self.entry(label)]

    def row_label(self, y):
        """The words level with a place. A text's own place is its baseline, some three points below its middle."""
        return min(self.words, key=lambda text: abs(text.y - 3 - y)).text


def _style(element):
    return dict(re.findall(r"([\w-]+): ([^;]+)", element.get("style", "")))


def strokes_of(path):
    style = _style(path)
    is_filled = style.get("fill") != "none"
    for piece in path.get("d", "").split("M")[1:]:
        points = np.array(re.findall(r"-?[\d.]+", piece), float).reshape(-1, 2)
        yield Stroke(points, style.get("fill" if is_filled else "stroke"), is_filled, "stroke-dasharray" in style)


def _texts(element):
    """The lines of a wrapped text are joined, and placed at their middle."""
    texts = []
    for group in element.xpath(".//g[text]"):
        lines = group.findall("text")
        x, y = np.mean([_place(line) for line in lines], axis=0)
        is_upright = "rotate(-90" not in lines[0].get("transform", "")
        texts.append(Text(" ".join(line.text or "" for line in lines), x, y, is_upright))
    return texts


def _place(line):
    if line.get("x"):
        return float(line.get("x")), float(line.get("y"))
    return tuple(map(float, re.search(r"translate\((\S+) (\S+)\)", line.get("transform")).groups()))
