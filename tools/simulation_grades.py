"""How often `grade_underestimated` is raised, on sound grades and on one whose defaults are half as many again."""

import numpy as np
from scipy.special import ndtr, ndtri

from reportlib.audit.grades import fails_its_test, jeffreys_p

TRIALS = 20_000
PD = np.array([0.004, 0.009, 0.018, 0.035, 0.07, 0.135, 0.27])
SHARES = np.array([0.09, 0.16, 0.27, 0.25, 0.155, 0.06, 0.015])
LOW_PD = np.array([0.0001, 0.0003, 0.0005, 0.001, 0.002, 0.004, 0.01])
PLANTED = 3  # the grade with a PD of 3.5%
ASSET_CORRELATION = 0.03


def raised(loans, predicted, real, random):
    """For each trial and grade."""
    defaults = random.binomial(loans, real, (TRIALS, len(loans)))
    p = np.vectorize(jeffreys_p)(defaults, loans, predicted)
    return np.vectorize(fails_its_test)(defaults, p, len(loans))


def in_one_economy(random):
    """The PDs in each trial, by Vasicek's model of one common factor."""
    factor = random.normal(size=(TRIALS, 1))
    return ndtr((ndtri(PD) + ASSET_CORRELATION**0.5 * factor) / (1 - ASSET_CORRELATION) ** 0.5)


def main():
    random = np.random.default_rng(1)
    too_low = np.where(np.arange(len(PD)) == PLANTED, 1.5 * PD, PD)
    print("Loans, then in percent: found; false alarms if sound, in a low-default portfolio, with correlated defaults")
    for size in (1000, 10_000, 100_000):
        loans = (SHARES * size).astype(int)
        found = raised(loans, PD, too_low, random)[:, PLANTED]
        sound = [(PD, PD), (LOW_PD, LOW_PD), (PD, in_one_economy(random))]
        alarms = [raised(loans, predicted, real, random).any(axis=1) for predicted, real in sound]
        print(size, *(f"{100 * trials.mean():.1f}" for trials in (found, *alarms)))


if __name__ == "__main__":
    main()
