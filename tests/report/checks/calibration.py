"""The tables and sentences on calibration."""

from tests.report.checks.plots import runs_of
from tests.report.claims import phrase, table


@table("calibration-bins")
def calibration_bins(study, table):
    for label, model in study.results.items():
        if not runs_of(model)[0].has_probabilities:
            continue
        rows = study.rows_under(label, table)
        for place, (row, (mean, observed)) in enumerate(zip(rows, model.calibration_bins(), strict=True), 1):
            assert row["Bin"].number == place
            assert row["Mean probability"].number == mean
            assert row["Positives"].numbers == (observed.numerator, observed.denominator)
            assert row["Observed proportion"].numbers == observed.estimate


@phrase(r"gives #, about # are positive\D+intercept\D+#\D+slope #\D+expected #")
def what_calibrated_means(study, model, given, observed, intercept, slope, ratio):
    assert (observed, intercept, slope, ratio) == (given.value, 0, 1, 1)
