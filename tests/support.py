"""Simulated data and small helpers that the tests share."""

import base64
import json
import os
import shutil
import tempfile
import zlib
from contextlib import closing, contextmanager
from html.parser import HTMLParser
from pathlib import Path
from unittest import mock

import numpy as np
import pypdfium2
import pytest
from scipy.special import expit

import reportlib
from reportlib.figures.drawing import pictures
from reportlib.figures.drawing.layout import Sheet

ROOT = Path(__file__).parents[1]
SVG = "http://www.w3.org/2000/svg"
ONE_MODEL = "truth: y\nmodels: [{name: m, score: p}]\n"
AWKWARD_NAMES = ["<b>a|b</b>", "_x $5 & 10% #1", "=1+1", "../../up \\input{x} *y* [z](w)", "</script><script>x()"]


def simulate(seed, rows=300, decimals=None):
    """A truth and two informative probabilities. Rounding makes ties."""
    random = np.random.default_rng(seed)
    risk = random.normal(-0.6, 1.5, rows)
    truth = random.random(rows) < expit(risk)
    scores = [expit(risk + random.normal(0, noise, rows)) for noise in (0.4, 1.1)]
    return truth, *(score if decimals is None else score.round(decimals).clip(0.01, 0.99) for score in scores)


def two_models(data, **config):
    models = [{"name": name, "score": name} for name in "ab"]
    return reportlib.build({"file": data, "truth": "y", "models": models, **config})


def wins(truth, scores):
    """For every positive and every negative, who is ahead: the definition of the AUC."""
    difference = np.subtract.outer(scores[truth], scores[~truth])
    return (difference > 0) + (difference == 0) / 2


def numbers(node, path=""):
    """Every number in a result, by its path."""
    if isinstance(node, dict | list):
        items = node.items() if isinstance(node, dict) else enumerate(node)
        return {key: value for name, item in items for key, value in numbers(item, f"{path}/{name}").items()}
    return {path: node} if isinstance(node, int | float) else {}


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("REPORTLIB_REQUIRE_PROGRAMS") else pytest.skip)(f"{what} is not installed")
    return found


def program(*names):
    return require(next(filter(None, map(shutil.which, names)), None), names[0])


def pdf_pages(path):
    """The text of each page."""
    with closing(pypdfium2.PdfDocument(path)) as document:
        return [page.get_textpage().get_text_bounded().replace("\r\n", "\n") for page in document]


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Page(HTMLParser):
    """An HTML text's tags, its visible text and its tables."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.tables, self._inside = [], "", [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
        elif tag == "br":
            self.handle_data(" ")
        if tag in ("td", "th", "script", "style"):
            self._inside.append(tag)

    def handle_endtag(self, tag):
        if self._inside[-1:] == [tag]:
            self._inside.pop()

    def handle_data(self, data):
        if self._inside[-1:] in (["td"], ["th"]):
            self.tables[-1][-1][-1] += data
        if self._inside[-1:] not in (["script"], ["style"]):
            self.text += data.replace("\u2060", "")


def explored_models(path):
    """What a page's explorer is given for each model."""
    packed = dict(Page(Path(path).read_text("utf-8")).tags)["main"]["data-packed"]
    return [model for models in json.loads(zlib.decompress(base64.b64decode(packed)))["explorers"] for model in models]


@contextmanager
def blank_pictures(laid_out=False):
    """Within this, SVG pictures are blank. Only `laid_out` ones have their real size, which a PDF's pages need."""
    render = pictures.render

    def blank(chart, kind):
        if kind != "svg":
            return render(chart, kind)
        sheet = pictures.matplotlib_figure(chart) if laid_out else Sheet(1, 1)
        width, height = sheet.get_size_inches()
        return sheet.rendered_as(f'<svg xmlns="{SVG}" width="{width}in" height="{height}in"/>'.encode())

    with mock.patch.object(pictures, "render", blank):
        yield


def build_for_text(config, folder):
    """A build whose SVG pictures nobody opens."""
    with blank_pictures(laid_out=isinstance(config, dict) and "pdf" in config.get("formats", ())):
        return reportlib.build(config, folder)


def page_text(config):
    """The visible text of the page that a config gives."""
    with tempfile.TemporaryDirectory() as folder:
        build_for_text(config, folder)
        return " ".join(Page(Path(folder, "index.html").read_text("utf-8")).text.split())
