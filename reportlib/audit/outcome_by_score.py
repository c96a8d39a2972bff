"""The outcome by score within a level, for any score: does a score mean the same in every group?"""

from collections.abc import Mapping

from reportlib.audit.settings import Settings
from reportlib.data.sample import Binary, Sample
from reportlib.stats.arrays import Ints, mass_by_value
from reportlib.stats.binning import round_cuts
from reportlib.stats.ranking import at_precision, rank
from reportlib.stats.reliability import ROWS_PER_CALIBRATION_BIN, CalibrationBin, calibration_bins, without_small_bins


def outcomes_by_score(
    sample: Sample[Binary], levels: Mapping[str, Ints], settings: Settings
) -> dict[str, tuple[CalibrationBin, ...]]:
    """For each level's rows. All are cut at the same scores, and a small bin then joins its neighbour."""
    task, design = sample.task, sample.design
    if task.score is None or not levels:
        return {}
    distinct, rows_at_each = mass_by_value(task.score, design.count)
    cuts = at_precision(round_cuts(distinct, rows_at_each), task.score)
    least_rows = max(settings.least_rows, ROWS_PER_CALIBRATION_BIN)
    found = {}
    for name, rows in levels.items():
        ranking = rank(task.truth[rows], task.score[rows], design.subset(rows))
        bins = calibration_bins(ranking, without_small_bins(ranking, cuts, least_rows), settings.intervals)
        if len(bins) > 1:
            found[name] = bins
    return found
