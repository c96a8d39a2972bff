"""The long view has each estimate of report.json once, under the right keys."""

import pytest
from sklearn.metrics import recall_score, roc_auc_score

import reportlib
from reportlib.metrics import METRICS
from reportlib.results.profiles import PROFILES
from reportlib.results.records import By, Level, Role, all_records, measured
from tests.document.varied import cases, config_of


def records_of(name, keys=tuple(METRICS)):
    return list(all_records(reportlib.build(config_of(name))._audit, keys))


@pytest.mark.parametrize("name", ["plain", "cohorts", "runs", "exact", "several", "labels", "indeterminate"])
def test_no_two_records_are_of_the_same_thing(name):
    keys = [(one.measure, one.role, one.key, one.level, one.rival, one.at) for one in records_of(name)]
    assert len(set(keys)) == len(keys)


def test_a_record_is_of_the_rows_that_it_names():
    data = cases()
    aucs = [record for record in records_of("cohorts", ["auc"]) if record.role is Role.REPORTED]
    assert {record.level.by for record in aucs if record.level} == {By.PERIOD}
    for record in aucs:
        rows = data[data.site == record.dataset]
        if record.level:
            rows = rows[rows.day.str.startswith(record.level.name)]
        assert record.n == len(rows)
        assert record.estimate.value == pytest.approx(roc_auc_score(rows.y, rows[record.model[-1]]))


def test_a_ratio_names_its_reference():
    data = cases()
    rates = {site: recall_score(rows.y, rows.a >= 0.5) for site, rows in data.groupby("site")}
    audit = reportlib.build(config_of("twins", groups=["site"]))._audit
    ratios = [record for record in all_records(audit, ["tpr"]) if record.role is Role.RATIO]
    assert {record.level for record in ratios} == {Level(By.GROUP, site, "site") for site in rates}
    for record in ratios:
        assert record.estimate.value == pytest.approx(rates[record.level.name] / rates[record.rival])


def test_a_tuned_rate_is_reported_as_cross_validated():
    models = reportlib.build(config_of("tuned")).models[:1]
    assert [one.role for one in measured(models, ["auc", "tpr"])] == [Role.REPORTED, Role.CROSS_VALIDATED]
    both = measured(models, ["auc", "tpr"], with_apparent=True)
    assert [one.role for one in both] == [Role.APPARENT, Role.APPARENT, Role.CROSS_VALIDATED]


def test_a_profile_names_only_measures_of_the_catalogue():
    for profile in PROFILES.values():
        lists = profile.main, profile.validation, profile.compared, profile.tracked, profile.by_level, profile.by_class
        assert {key for keys in (*lists, profile.of_calls, profile.titles, profile.formulas) for key in keys} <= {
            *METRICS
        }
