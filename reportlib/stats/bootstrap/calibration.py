"""The measures of probabilities, in each resample."""

from collections.abc import Sequence

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, Numbers
from reportlib.stats.bootstrap.resampling import Draws, OfMasses, Statistic, resample, sums
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import Ranking


def of_probabilities(ranking: Ranking, intervals: Intervals) -> Draws:
    """The proper scores, and observed over expected."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        p, y = np.array(columns, float)
        with np.errstate(divide="ignore"):
            loss = -np.where(y, np.log(p), np.log1p(-p))
        terms = np.array([np.ones(p.size), y, p, (y - p) ** 2, loss])

        def measures(masses: Floats) -> Draws:
            total, observed, expected, squared_error, total_loss = sums(masses, terms)
            of_prevalence = np.where(observed < total * (1 - NOISE), observed * (1 - observed / total), 0)
            return {
                "brier": squared_error / total,
                "scaled_brier": np.where(of_prevalence > 0, 1 - squared_error / of_prevalence, np.nan),
                "log_loss": total_loss / total,
                "observed_expected": observed / expected,
            }

        return measures

    return resample(Statistic([ranking.scores, ranking.truth], prepare), ranking.design, intervals)
