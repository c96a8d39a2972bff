"""A figure read from its SVG as the eye reads it: by the ticks, the labels beside things, and the legend's colours."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from lxml import etree

from tests.report.reader.numbers import NUMBER, Printed

TICK_LABEL_GAP = 5  # points: a y axis's numbers end at most this far from it
TICK = "ancestor::g[starts-with(@id, 'xtick') or starts-with(@id, 'ytick')]"
IN_A_LEGEND = "ancestor::g[starts-with(@id, 'legend')]"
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


# For each kind of scale: from values to evenly spaced numbers, and back.
SCALES = {
    "linear": (np.asarray, np.asarray),
    "square-root": (np.sqrt, lambda roots: roots * np.abs(roots)),
    "logarithmic": (np.log, np.exp),
}


class Scale:
    """Turns places along an axis into values. Its `kind` is the first on which the ticks are evenly spaced."""

    def __init__(self, places, values):
        assert len(places) >= 2, "the axis has too few ticks"
        for kind, (forth, back) in SCALES.items():
            self.kind, self._back, self._line = kind, back, np.polynomial.Polynomial.fit(places, forth(values), 1)
            if np.allclose(self._line(np.array(places)), forth(values), atol=abs(self._line.deriv()(0)) / 10):
                break
        else:
            raise AssertionError("the ticks are uneven")
        top = places[np.argmax(values)]
        self.slope = self(top + 0.5) - self(top - 0.5)  # where it is steepest

    def __call__(self, place):
        return self._back(self._line(place))


class Panel:
    """One pair of axes, with what is drawn in it."""

    def __init__(self, element, drawing):
        self.element, self.drawing = element, drawing
        self.strokes = [stroke for path in element.xpath(".//path[@clip-path]") for stroke in strokes_of(path)]
        self.texts = _texts(element)
        self.words = [text for text in self.texts if text.value is None]
        self.rules = [stroke for path in element.xpath("g/path[not(@clip-path)]") for stroke in strokes_of(path)]

    @cached_property
    def x(self):
        return self.x_scale(self.rulers[-1])

    @cached_property
    def y(self):
        """Where panels share this axis, only the leftmost has its labels."""
        places = self._ticks("y")[:, 1]
        for panel in (self, *self.drawing.panels):
            left = panel._ticks("y")[:, 0].max(initial=0)
            labels = [text for text in panel.texts if text.value is not None and 0 < left - text.x < TICK_LABEL_GAP]
            if len(labels) == len(places) and np.allclose([text.y - 3 for text in labels], places, atol=1):
                return Scale(places, [text.value for text in labels])
        raise AssertionError("the y axis has no labels")

    def _ticks(self, side):
        """Where each tick's mark meets the x or the y axis."""
        marks = self.element.xpath(f".//g[starts-with(@id, '{side}tick')]//use")
        return np.reshape(list(map(place_of, marks)), (-1, 2))

    @property
    def has_y_ticks(self):
        return len(self._ticks("y")) > 0

    @property
    def rulers(self):
        """The level of each x axis, from the top down. Histograms may have several."""
        return sorted(set(self._ticks("x")[:, 1]))

    def x_scale(self, level, value_of=lambda label: label.value):
        places = [x for x, y in self._ticks("x") if y == level]
        under = [text for text in self.texts if 0 < text.y - level < 12]
        labels = [text for place in places for text in under if abs(text.x - place) < 0.02]
        return Scale(places, list(map(value_of, labels)))

    def number_ticks(self, number_of):
        """Read an x axis of names, such as periods, by the number that each stands for."""
        self.x = self.x_scale(self.rulers[-1], lambda label: number_of(label.text))

    @property
    def x_label(self):
        """The lowest of its words."""
        label = max((text for text in self.words if text.is_upright), key=lambda text: text.y).text
        return self._without_scale(label, "x")

    @property
    def has_y_label(self):
        return any(not text.is_upright for text in self.words)

    @property
    def y_label(self):
        (label,) = [text.text for text in self.words if not text.is_upright]
        return self._without_scale(label, "y")

    def _without_scale(self, label, axis):
        name, _, scale = label.partition(", square-root")
        assert not scale or getattr(self, axis).kind == "square-root"
        return name

    def shapes(self, colour):
        """The outlines of the filled shapes of a colour, each as rows of x and y."""
        return [self.values(stroke.points) for stroke in self.strokes if stroke.colour == colour and stroke.is_filled]

    def marker_places(self, colour):
        marks = self.element.xpath(f".//use[not({TICK} or {IN_A_LEGEND})]")
        return [place_of(mark) for mark in marks if style_of(mark).get("fill") == colour]

    def values(self, places):
        places = np.reshape(places, (-1, 2))
        return np.column_stack((self.x(places[:, 0]), self.y(places[:, 1])))

    def lines(self, colour, dashed=None):
        """The lines of a colour, each as rows of x and y."""
        strokes = [stroke for stroke in self.strokes if stroke.colour == colour and dashed in (None, stroke.is_dashed)]
        return [self.values(stroke.points) for stroke in strokes if not stroke.is_filled]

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
    """With `letters`, only the panels that have them, and the legend."""

    def __init__(self, svg, letters=None):
        root = etree.fromstring(svg)
        for element in root.iter("{*}*"):
            element.tag = etree.QName(element).localname
        _join_histograms(root)
        for element in root.xpath(".//g[starts-with(@id, 'axes_')]"):
            if letters and not any(text.text in letters for text in _texts(element)):
                element.getparent().remove(element)
        self.texts = _texts(root)
        self.words = [text for text in self.texts if text.value is None]
        self.strokes = [stroke for path in root.xpath(".//path[@clip-path]") for stroke in strokes_of(path)]
        self.legend = self._legend(root)
        self.panels = [Panel(element, self) for element in root.xpath(".//g[starts-with(@id, 'axes_')]")]
        self.marker_colours = {style_of(mark).get("fill") for mark in root.xpath(f".//use[not({TICK})]")} - {None}

    def _legend(self, root):
        """Each label that has a short level line just to its left."""
        legend = {}
        for path in root.xpath("g/g[starts-with(@id, 'legend')]/g/path"):
            for stroke in strokes_of(path):
                width, height = np.ptp(stroke.points, axis=0)
                if height > 0 or not 0 < width < KEY_LENGTH:
                    continue
                x, y = stroke.points[-1]
                legend |= {t.text: stroke for t in self.words if 0 < t.x - x < KEY_GAP and abs(t.y - 3 - y) < 5}
        return legend

    def entry(self, label):
        """The whole of the legend's entry that starts with `label`, or ends with it as a second meaning."""
        (entry,) = [entry for entry in self.legend if entry.startswith(label) or entry.endswith(f"or {label.lower()}")]
        return entry

    def key(self, label):
        return self.legend[self.entry(label)]

    def row_label(self, y):
        """The words level with a place. A text's own place is its baseline, some three points below its middle."""
        return min(self.words, key=lambda text: abs(text.y - 3 - y)).text


def _join_histograms(root):
    """A reader takes axes for one panel if they stand one under another, and have no ticks up their side."""
    above, its_left = None, None
    for element in root.xpath(".//g[starts-with(@id, 'axes_')]"):
        panel = Panel(element, None)
        is_flat = panel.rulers and not panel.has_y_ticks
        left = max(panel.rules, key=lambda rule: np.ptp(rule.points[:, 0])).points[0, 0] if is_flat else None
        if is_flat and left == its_left:
            above.extend(element)
            element.getparent().remove(element)
        else:
            above, its_left = element, left


def style_of(element):
    return dict(re.findall(r"([\w-]+): ([^;]+)", element.get("style", "")))


def strokes_of(path):
    style = style_of(path)
    is_filled = style.get("fill") != "none"
    for piece in path.get("d", "").split("M")[1:]:
        points = np.array(re.findall(r"-?[\d.]+", piece), float).reshape(-1, 2)
        if "l" in piece:  # steps from the first point
            points = points.cumsum(axis=0).round(2)
        yield Stroke(points, style.get("fill" if is_filled else "stroke"), is_filled, "stroke-dasharray" in style)


def _texts(element):
    """The lines of a wrapped text are joined, and placed at their middle."""
    texts = []
    for part in element.xpath(".//g[text]"):
        lines = list(part.iter("text"))
        x, y = np.mean([place_of(line) for line in lines], axis=0)
        is_upright = "rotate(-90" not in lines[0].get("transform", "")
        texts.append(Text(" ".join(line.text or "" for line in lines), x, y, is_upright))
    return texts


def place_of(line):
    if line.get("x"):
        return float(line.get("x")), float(line.get("y"))
    return tuple(map(float, re.search(r"translate\((\S+) (\S+)\)", line.get("transform")).groups()))
