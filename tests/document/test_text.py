import numpy as np
import pytest

from reportlib.metrics import BANDS
from reportlib.notation import interval, number, percent, printing_with, with_interval
from reportlib.pipeline import quiet
from reportlib.stats.estimate import Estimate
from reportlib.writers.formats import render
from tests.support import Page, simulate, two_models


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.8996, "0.8996"),
        (0.9, "0.900"),
        (0.99996, "0.99996"),
        (1, "1.000"),
        (0.00004, "0.00004"),
        (0, "0.000"),
        (-0.25, "−0.250"),
        (None, "undefined"),
    ],
)
def test_rounding_crosses_no_edge(value, text):
    assert number(value, BANDS.values()) == text


def test_narrow_intervals_and_extreme_shares_stay_visible():
    assert interval(Estimate(0.85, 0.84991, 0.85012)) == "0.8499 to 0.8501"
    assert with_interval(Estimate(0.99876, 0.99871, 0.99882)) == "0.9988 (0.9987 to 0.9988)"
    assert (percent(0.9996), percent(0.00001), percent(1)) == ("99.96%", "0.001%", "100%")


def test_few_decimals_round_no_bound_of_a_tested_difference_onto_zero():
    with printing_with(2):
        assert interval(Estimate(-0.027, -0.053, -0.001, p=0.046)) == "−0.053 to −0.001"


def page_of(report):
    return Page(render(report._audit, report._plan, ["html"], quiet)["index.html"].decode())


def test_a_lead_is_claimed_only_where_the_test_bears_it_out():
    truth, a, b = simulate(0, 2000)
    assert "a has the highest AUC" in (text := page_of(two_models({"y": truth, "a": a, "b": b})).text)
    assert "In AUC it is clearly ahead of b" in text
    close = page_of(two_models({"y": truth, "a": a, "b": a.round(3)})).text
    assert "cannot be told apart" in close and "clearly ahead" not in close


def test_sections_are_chosen_and_ordered():
    truth, a, b = simulate(0)
    page = page_of(two_models({"y": truth, "a": a, "b": b}, sections=["checklist", "groups", "matrices", "summary"]))
    assert [attributes["id"] for tag, attributes in page.tags if tag == "h2"] == [
        "reporting-checklist",
        "confusion-matrices",
        "summary",
    ]
    rows = {row[0]: row[-1] for row in page.tables[0]}
    assert rows["Test results against the reference"] == "Confusion matrices"
    assert rows["Performance in subgroups"] == "–"


def test_notes_are_markdown_without_html_or_requests():
    truth, a, b = simulate(0)
    notes = (
        "**Bold** <unk> <img src=x> ![chart](https://example.org/a.png) [bad](javascript:x) [ok](https://example.org)"
    )
    page = page_of(
        two_models(
            {"y": truth, "a": a, "b": b},
            notes=notes,
            model_card={"intended_use": "Triage"},
            sections="notes, model_card",
        )
    )
    assert "Bold <unk> <img src=x> chart bad ok" in page.text and "Intended use" in page.text
    assert [
        attributes["href"] for tag, attributes in page.tags if tag in ("a", "img") and attributes["href"][0] != "#"
    ] == ["https://example.org"]


def test_the_scale_shows_worse_than_chance_only_when_needed():
    truth, a, b = simulate(0)

    def bands(**columns):
        table = page_of(two_models({"y": truth, "a": a, "b": b} | columns, sections="roc")).tables[0]
        return [row[0] for row in table[1:] if row[0]]

    assert bands() == list(BANDS) and bands(b=1 - b) == ["Worse than chance", *BANDS]


@pytest.mark.parametrize("truth", [[0] * 6, [1] * 6, [1, 0, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0]])
@pytest.mark.parametrize("score", [[0] * 6, [1] * 6, [0.9, 0.8, 0.7, 0.3, 0.2, 0.1], [1e-300, 0, 0, 5e-324, 0, 0]])
def test_degenerate_data_give_a_report_with_no_nan(truth, score):
    data = {"y": truth, "a": np.array(score, float), "b": np.array(score[::-1], float), "g": [*"aaabbb"]}
    options = {
        "groups": "g",
        "fold": "g",
        "features": "g",
        "min_group_size": 1,
        "prevalence": 0.1,
        "threshold": "youden",
    }
    words = page_of(two_models(data, **options)).text.lower().split()
    assert not {"nan", "inf", "−inf"} & set(words) and "summary" in words
