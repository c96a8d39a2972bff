"""Methods account for every interval that a report shows, and describe nothing that it lacks."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from itertools import chain

import numpy as np
import pytest

import reportlib
from reportlib.document.blocks import Bullets
from reportlib.document.methods.terms import HOW_FOUND
from reportlib.stats.estimate import UNPUBLISHED, Estimate, Method
from reportlib.stats.net_benefit import NetBenefit
from tests.document.varied import STUDIES, study, text_of, written
from tests.support import simulate

# What a referee would look for, by the method's name in report.json.
WORDS = {
    "wilson": "Wilson’s method",
    "exact": "Clopper and Pearson’s method",
    "delong": "DeLong’s (method|test)",
    "log": "log scale",
    "wald": "Wald’s method(?! on the log odds)|Wald test, with",
    "delta": "by the delta method|test with the delta-method variance",
    "mcnemar": "Bonett and Price",
    "chi_squared": "two proportions’",
    "mover": "variance estimates recovery",
    "bootstrap": "percentile bootstrap",
    "bootstrap_se": "bootstrap standard error",
    "lang_reiczigel": "Lang and Reiczigel",
    "obuchowski_rockette": "Obuchowski and Rockette",
    "robust": "Newcombe’s method 5",
    "score": "score intervals",
    "noncentral": "non-central",
    "effective_size": "each AUC as a proportion",
    "widened": "widening those at a tuned threshold",
    "runs": "mean of their own intervals",
    "hartung_knapp": "Hartung",
    "welch": "Welch’s t",
}
each_study = pytest.mark.parametrize("name", STUDIES)


def estimates_in(node):
    if isinstance(node, Estimate):
        yield node
    elif isinstance(node, NetBenefit):
        yield node.estimate
    elif is_dataclass(node):
        yield from estimates_in([getattr(node, field.name) for field in fields(node)])
    elif isinstance(node, Mapping | tuple | list):
        for item in node.values() if isinstance(node, Mapping) else node:
            yield from estimates_in(item)


def shown_estimates(report, document):
    cells = [cell for table in document.tables for cell in chain(*table.rows, *table.foot)]
    bounds = {(cell.low, cell.high) for cell in cells if cell.low is not None}
    either_way = [one for estimate in estimates_in(report) for one in (estimate, estimate.negated())]
    in_tables = [estimate for estimate in either_way if (estimate.low, estimate.high) in bounds]
    assert bounds == {(estimate.low, estimate.high) for estimate in in_tables}
    drawn = estimates_in([figure.chart for figure in document.figures])
    return [*in_tables, *(estimate for estimate in drawn if estimate.low != estimate.high)]


def test_every_method_can_be_worded():
    assert set(HOW_FOUND) == set(Method) == set(WORDS)


@each_study
def test_every_interval_that_is_shown_is_accounted_for(name):
    report, document = study(name)
    text = text_of(document.methods)
    for estimate in shown_estimates(report, document):
        assert estimate.method, estimate
        for method in filter(None, (estimate.method, estimate.within_runs)):
            assert re.search(WORDS[method], text), method
        if estimate.method in UNPUBLISHED:
            assert "reportlib’s own" in text and "manual of that version, on the page “Methods”" in text


@each_study
def test_no_method_is_described_that_was_not_used(name):
    report, document = study(name)
    used = {method for one in estimates_in(report) for method in (one.method, one.test, one.within_runs)}
    assert [
        method for method, words in WORDS.items() if re.search(words, text_of(document.methods)) and method not in used
    ] == []


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        (
            "summary alone",
            ["AUC", "DeLong’s test", "band of a calibration curve", "decision curve"],
            ["Brier", "Partial", "likelihood", "score intervals"],
        ),
        ("matrices alone", ["sensitivity and specificity", "Wilson"], ["AUC", "compared", "own"]),
        ("counts", ["likelihood ratios", "Only the counts"], ["AUC", "alibration", "threshold"]),
        ("unlabelled", ["PSI", "Wilson"], ["AUC", "sensitivity", "positive class"]),
        ("plain, standard", ["200 resamples of patients", "DeLong’s method"], ["’s own", "Newcombe", "manual"]),
        ("survey, standard", ["resamples of whole clusters", "sandwich"], ["Wilson"]),
        ("tuned, standard", ["30 random splits", "also span those at the tuned"], []),
        ("perfect, standard", ["have no width", "reportlib’s own constructions stand in"], ["gains"]),
        ("clinical", ["net benefit", "restricted cubic spline"], ["Matthews", "kappa", "precision"]),
        ("merged", ["band of a ROC curve"], ["compared"]),
        ("tuned", ["compared with Model b", "margin of 0.05 in sensitivity"], ["Holm"]),
    ],
)
def test_methods_follow_what_is_shown(name, present, absent):
    text = text_of(study(name)[1].methods)
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


@each_study
def test_methods_stand_alone(name):
    _, document = study(name)
    assert not re.search(r"\b([Tt]able|[Ff]igure|[Ss]ection|above|this report|http)\b|`", text_of(document.methods))


@each_study
def test_the_list_has_the_works_in_the_order_of_citation(name):
    _, document = study(name)
    cited = {span.text: span.work for paragraph in document.methods for span in paragraph.spans if span.work}
    lists = [block for block in document.blocks if isinstance(block, Bullets) and block.ordered]
    listed = {f"[{number}]": item for one in lists for number, item in enumerate(one.items, one.start)}
    assert list(cited) == list(listed)
    for key, item in zip(cited.values(), listed.values(), strict=True):
        reference = text_of(item)
        assert re.sub("[- ]", "", reference.lower()).startswith(key[:-4]) and key[-4:] in reference


def test_a_name_that_looks_like_a_citation_stays_text():
    _, document = written(
        "plain", models=[{"name": "[1] x", "score": "a", "threshold": 0.3}, {"name": "y", "score": "b"}]
    )
    assert any("For [1] x, the threshold" in span.text and not span.work for span in document.methods[0].spans)


def test_methods_do_not_describe_what_only_a_note_for_the_authors_gives(tmp_path):
    truth, score, _ = simulate(1, 8000)
    cohort = np.arange(8000) % 2
    data = {"y": truth, "p": np.where(cohort, score**1.4, score), "cohort": cohort}
    config = {"file": data, "truth": "y", "datasets": {"cohort": [0, 1]}, "models": [{"name": "m", "score": "p"}]}
    report = reportlib.build(config | {"preset": "clinical", "formats": "md"}, tmp_path)
    assert [found.severity for found in report.findings if found.code == "score_shift"] == ["note"]
    assert "PSI" not in (tmp_path / "report.md").read_text("utf-8")
