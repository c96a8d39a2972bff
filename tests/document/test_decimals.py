"""Like values have one number of decimals, on the page and on paper. Only the printed texts are read."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from scipy.special import expit, softmax

import reportlib
from reportlib.document.assemble import assemble
from reportlib.document.blocks import Cell, Table
from reportlib.document.cells import count_cell, header, number_cell
from reportlib.document.context import Context
from reportlib.document.typesetting import typeset
from reportlib.notation import printing_with
from reportlib.results.records import Record, Role
from reportlib.stats.estimate import Estimate
from reportlib.writers.latex_tables import NARROWEST_PAGE
from reportlib.writers.paper_tables import arranged, placed
from reportlib.writers.widths import bracketed
from tests.document.varied import passages, study
from tests.support import ROOT

NUMBER = r"[<>+−]?\d[\d,]*(?:\.\d+)?"
INTERVAL = re.compile(rf"\(?({NUMBER})(?: to |–)({NUMBER})\)?")
IN_A_SENTENCE = re.compile(rf"({NUMBER}) \((?:[\d.]+% (?:confidence )?interval )?({NUMBER}) to ({NUMBER})\)")
SIGNED_ZERO = re.compile(r"[+−]0(\.0+)?(?![\d.]*[1-9])")
THRESHOLDS = ("Threshold", "Cut")  # which are exact, so that they can be typed into a config
EXAMPLES = sorted((ROOT / "config").glob("*.yaml"))
VARIED = ("survey", "cohorts", "runs", "perfect", "several", "labels", "indeterminate", "clinical", "credit")


def simulated(seed):
    """Models from weak to all but perfect and near twins among them, with some of what changes a table's numbers."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([400, 3000]))
    risk = random.normal(random.choice([-3, 0]), random.choice([1.5, 4, 9]), rows)
    data = {"y": (random.random(rows) < expit(risk)).astype(int), "site": random.choice(list("ABC"), rows)}
    data |= {"a": expit(risk), "b": expit(risk + random.normal(0, 0.2, rows)), "w": random.lognormal(-1, 1, rows)}
    data["c"] = expit(risk + random.normal(0, 2, rows))
    config = {"truth": "y", "models": [{"name": name, "score": name} for name in "abc"], "file": data}
    if seed % 6 == 5:
        data["y"] = random.integers(3, size=rows)
        scores = softmax(5 * np.eye(3)[data["y"]] + random.normal(0, 2, (rows, 3)), axis=1)
        data |= {f"p{number}": column for number, column in enumerate(scores.T)}
        config["models"] = [{"name": "a", "scores": "p{class}"}]
    config |= {"datasets": {"site": list("ABC")}} if seed % 2 == 0 else {"groups": ["site"]}
    config |= {"weight": "w"} if seed % 3 == 2 else {}
    return config | ({"digits": 2, "words": "clinical"} if seed % 4 < 2 else {})


@cache
def document_of(source):
    if isinstance(source, str):
        return study(source)[1]
    report = reportlib.build(simulated(source) if isinstance(source, int) else source)
    return assemble(Context(report._audit, report._plan))


def decimals_of(number):
    return len(number.partition(".")[2])


def numbers_of(cell, is_on_paper):
    """The value and the bounds that a cell prints, if it holds nothing else in their place."""
    if cell.align == "left" or cell.text == ">0.99":  # a p-value, as journals print it
        return []
    numbers = [cell.text] if re.fullmatch(NUMBER, cell.text) else []
    lines = [bracketed(cell)] if is_on_paper and cell.bounds else [cell.text, *cell.notes[:1]]
    interval = next(filter(None, map(INTERVAL.fullmatch, lines)), None)
    return [*numbers, *interval.groups()] if interval else numbers


def check(table, is_on_paper, is_turned):
    """Where rows are measures, each has its decimals. Elsewhere a column has."""
    has_measures_down = is_turned or table.lists_measures
    titles = [cell.text for cell in table.head[-1] for _ in range(cell.span)]
    by_measure = defaultdict(list)
    for row in table.rows:
        for column, cell in placed(row):
            numbers = numbers_of(cell, is_on_paper)
            assert len(set(map(decimals_of, numbers))) <= 1, (table.key, numbers)
            if not titles[column].startswith(THRESHOLDS):
                by_measure[row[0].text if has_measures_down else column] += numbers
    for measure, numbers in by_measure.items():
        assert len(set(map(decimals_of, numbers))) <= 1, (table.key, measure, numbers)


@pytest.mark.parametrize("source", [*EXAMPLES, *VARIED, *range(12)], ids=lambda source: getattr(source, "stem", source))
def test_like_values_have_the_same_decimals(source):
    document = document_of(source)
    for table in document.tables:
        check(table, is_on_paper=False, is_turned=False)
        for part, _ in (*arranged(table), *arranged(table, NARROWEST_PAGE)):
            is_turned = part.head[-1][0].text != table.head[-1][0].text
            check(part, is_on_paper=True, is_turned=is_turned)
    for _, text in passages(document.blocks):
        assert not SIGNED_ZERO.search(text) and not re.search(r"\bp = 1", text), text
        assert all(len(set(map(decimals_of, numbers))) == 1 for numbers in IN_A_SENTENCE.findall(text)), text


def column(*cells):
    table = typeset(Table("key", "", [header(["Model"], ["Value"])], [[Cell("m"), cell] for cell in cells]))
    return [" ".join([row[1].text, *row[1].notes]) for row in table.rows]


def estimate_cell(estimate, signed=False):
    return Cell(align="right", record=Record("auc", estimate, Role.SHIFT if signed else Role.REPORTED))


def test_a_small_difference_is_rounded_like_its_bounds():
    assert column(estimate_cell(Estimate(0.0052, 0.0031, 0.0074), signed=True)) == ["+0.005 0.003 to 0.007"]


def test_zero_has_no_sign_until_its_column_shows_more():
    with printing_with(2):
        small = estimate_cell(Estimate(0.004, -0.002, 0.011), signed=True)
        assert column(small) == ["0.00 0.00 to 0.01"]
        narrow = estimate_cell(Estimate(0.022, 0.021, 0.023), signed=True)
        assert column(small, narrow) == ["+0.004 −0.002 to 0.011", "+0.022 0.021 to 0.023"]


def test_a_large_ratio_shortens_its_column():
    ratios = Estimate(2661.556, 801.21, 8840.08), Estimate(5.123, 3.21, 8.18)
    assert column(*map(estimate_cell, ratios)) == ["2,661.6 801.2 to 8,840.1", "5.1 3.2 to 8.2"]


def test_an_extreme_mean_probability_is_bounded():
    assert column(*(number_cell("mean_probability", value) for value in (3e-9, 0.25, 0.9999999))) == [
        "<0.001",
        "0.250",
        ">0.999",
    ]


def test_sums_of_weights_have_the_same_decimals():
    assert column(*map(count_cell, [812.3549, 3.127, 7, 0])) == ["812.35", "3.13", "7.00", "0.00"]
    assert column(*map(count_cell, [12.5, 7])) == ["12.5", "7.0"]
