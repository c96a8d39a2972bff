"""A heat map read from its drawing: each cell by the names level with it and above it, and by the key's colours."""

import numpy as np

from tests.report.reader.drawing import IN_A_LEGEND, place_of, style_of


class HeatMap:
    """`colours` and `written` are by the name across, then the name down. `key` gives each colour's words."""

    def __init__(self, drawing):
        (panel,) = drawing.panels
        corners = np.concatenate([stroke.points for stroke in panel.strokes])
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        texts = [text for text in drawing.texts if not text.text.endswith(" condition")]
        above = sorted((text for text in texts if text.y < top), key=lambda text: text.x)
        beside = sorted((text for text in texts if text.x < left and top < text.y < bottom), key=lambda text: text.y)
        self.across, self.down = [text.text for text in above], [text.text for text in beside]
        titles = {text.text: text for text in drawing.texts}
        assert titles["Real condition"].y < top and titles["Estimated condition"].x < left

        def cell_at(x, y):
            side = (right - left) / len(above)
            return self.across[int((x - left) / side)], self.down[int((y - top) / side)]

        filled = [stroke for stroke in panel.strokes if stroke.is_filled]
        self.colours = {cell_at(*square.points.mean(axis=0)): square.colour for square in filled}
        inside = [text for text in texts if left < text.x < right and top < text.y < bottom]
        self.written = {cell_at(text.x, text.y): text.text for text in inside}
        self.key = {}
        for swatch in panel.element.getparent().xpath(f".//use[{IN_A_LEGEND}]"):
            x, _ = place_of(swatch)
            to_the_right = [text for text in texts if text.y > bottom and text.x > x]
            self.key[style_of(swatch)["fill"]] = min(to_the_right, key=lambda text: text.x).text
