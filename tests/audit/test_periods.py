"""Results over time."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from reportlib.periods import period_name, period_numbers
from tests.audit.studies import cases, codes, psi, repeated, report_of, value

NAMES = {
    "day": lambda days: days.strftime("%Y-%m-%d"),
    "week": lambda days: days.strftime("%G-W%V"),
    "month": lambda days: days.strftime("%Y-%m"),
    "quarter": lambda days: days.to_period("Q").strftime("%Y-Q%q"),
    "year": lambda days: days.strftime("%Y"),
}
MONTHLY = {"time": {"opened": "month"}}


def months(sizes, separations=None):
    """That many rows in each month from November 2023."""
    parts = []
    for place, rows in enumerate(sizes):
        opened = f"{np.datetime64('2023-11') + np.timedelta64(place, 'M')}-15"
        parts.append(cases(place, rows, separations[place] if separations else 1.5, 0, 10_000 * place, opened=opened))
    return pd.concat([part for part in parts if len(part)], ignore_index=True)


@pytest.mark.parametrize("unit", NAMES)
def test_periods_are_named_as_pandas_does_and_numbered_without_gaps(unit):
    days = pd.date_range("1968-12-20", "1977-01-10")
    found = period_numbers(days.to_numpy().astype("datetime64[D]"), unit)
    assert [period_name(number, unit) for number in found.tolist()] == list(NAMES[unit](days))
    assert set(np.diff(found)) <= {0, 1}


@pytest.mark.parametrize("unit", NAMES)
@pytest.mark.parametrize("spelling", [None, "%d/%m/%Y", "%Y-%m-%dT23:30:00-05:00"])
def test_each_period_is_measured_alone_and_in_order(unit, spelling):
    days = pd.to_datetime(np.resize(["2021-04-01", "2021-01-03", "2020-12-31", "2021-01-04"], 240))
    data = cases(0, 240, opened=days.strftime(spelling) if spelling else days)
    periods = report_of(data, time={"opened": unit})["models"][0]["periods"]
    expected = dict(list(data.groupby(NAMES[unit](days))))
    assert [period["level"] for period in periods] == list(expected)
    for period, rows in zip(periods, expected.values(), strict=True):
        assert value(period, "auc") == approx(roc_auc_score(rows.y, rows.a))
        assert value(period, "psi") == approx(psi(expected[periods[0]["level"]].a, rows.a))


def test_empty_and_small_periods_have_no_results_and_undated_rows_stay_in_the_total():
    data = months([60, 0, 3, 60])
    data.loc[:6, "opened"] = None
    model = report_of(data, **MONTHLY)["models"][0]
    assert [(period["level"], period["n"]) for period in model["periods"]] == [("2023-11", 53), ("2024-02", 60)]
    assert (model["n"], model["undated"]) == (123, 7)


def test_recent_rows_with_no_truth_get_their_stability_only():
    data = months([100, 100, 80])
    data["y"] = data.y.where(data.opened < "2024")
    report = report_of(data, gates="period.psi <= 5", **MONTHLY)
    model, recent = report["models"][0], report["models"][0]["periods"][-1]
    assert model["n"] == 200 and report["gates"][0]["passed"]
    assert value(recent, "psi") == approx(psi(data.a[:100], data.a[200:]))
    assert "auc" not in recent["metrics"] and "rows_dropped" not in codes(report)


def test_periods_with_data_sets_and_runs_are_set_against_the_first_data_set():
    data = repeated(months([100, 100, 100]))
    datasets = [
        {"name": "dev", "where": {"opened": {"below": "2024-01-01"}}},
        {"name": "later", "where": {"opened": {"from": "2024-01-01"}}},
    ]
    (period,) = report_of(data, id="id", run="seed", datasets=datasets, **MONTHLY)["models"][1]["periods"]
    runs = [run for _, run in data.groupby("seed")]
    assert period["n"] == 100
    assert value(period, "psi") == approx(np.mean([psi(run.a[:200], run.a[200:]) for run in runs]))
    assert value(period, "auc") == approx(np.mean([roc_auc_score(run.y[200:], run.a[200:]) for run in runs]))


@pytest.mark.parametrize(
    ("separations", "expected"),
    [
        ([2] * 6, []),
        ([0.5, 0.5, 0.5, 2, 2, 2], []),
        ([2, 2, 2, 0.5, 0.5, 0.5], [("step", "2024-02")]),
        ([2, 2, 0.3, 2, 2, 2], [("dip", "2024-01")]),
        ([2, 2, 1.3, 0.8, 0.4, 0], [("slide", "2024-01")]),
    ],
)
def test_a_fall_is_found_with_its_start(separations, expected):
    config = {"file": months([1500] * 6, separations), "truth": "y", "models": [{"name": "a", "score": "a"}]}
    report = reportlib.build(config | MONTHLY | {"gates": "period.auc >= 0.8"})
    drops = [stated.finding for stated in report.findings if stated.code == "performance_drop"]
    assert [(drop.shape, drop.start) for drop in drops] == expected
    assert report.passed == (min(separations) == 2)


@pytest.mark.parametrize(
    ("dates", "named"),
    [
        (["2024-01-31", "2024-02-30"], "2024-02-30"),
        (["2024-01-31", "soon"], "soon"),
        (["01/02/2024", "03/04/2024"], "date_format"),
        (["2023", "2024"], "year"),
    ],
)
def test_an_unreadable_date_is_named(dates, named, write, cli):
    cases(0, 20, opened=dates * 10).to_csv("data.csv", index=False)
    config = write("audit.yaml", "file: data.csv\ntruth: y\ntime: {opened: month}\nmodels: [{name: a, score: a}]")
    status, message = cli("build", config)
    assert status == 2 and named in message and "opened" in message
