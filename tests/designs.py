"""Simulated studies with follow-up, centres and readers. R's results for them are quoted in the tests."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.support import build_for_text


def followed():
    """Times are rounded, so that events, departures and the horizon tie. The site B loses its patients sooner."""
    random = np.random.RandomState(3)
    site = np.resize(["A", "B"], 500)
    hazard = np.exp(random.normal(size=500)) / 8
    failure = np.ceil(4 * random.exponential(1 / hazard)) / 4
    leaving = np.ceil(4 * random.uniform(0, np.where(site == "A", 20, 8))) / 4
    sharp, blunt = (-np.expm1(-5 * hazard * random.lognormal(0, noise, 500)) for noise in (0.3, 1))
    years, event = np.minimum(failure, leaving), (failure <= leaving) * 1
    return pd.DataFrame({"years": years, "event": event, "sharp": sharp, "blunt": blunt, "site": site})


def multicentre():
    random = np.random.RandomState(4)
    centre = np.repeat(np.arange(6), [80, 120, 150, 200, 90, 160])
    log_odds = random.normal(-0.5, random.uniform(0.7, 2, 6)[centre])
    y = random.uniform(size=centre.size) < expit(log_odds + random.normal(0, 0.5, 6)[centre])
    return pd.DataFrame({"hospital": [f"H{number}" for number in centre], "y": y * 1, "p": expit(log_odds)})


def reader_study():
    """Four readers rate 70 cases in two ways. A model's score is repeated on each of a case's rows."""
    random = np.random.RandomState(5)
    truth = np.arange(70) < 30
    model, rows = expit(2 * truth - 1 + random.normal(size=70)), []
    for way, skill in (("aided", 2), ("unaided", 1.3)):
        of_case = random.normal(0, 0.6, 70)
        for reader in "1234":
            rating = (random.normal(skill, 0.3) * truth + of_case + random.normal(size=70)).round()
            rows.append(
                pd.DataFrame(
                    {"case": range(70), "way": way, "reader": reader, "y": truth * 1, "rating": rating, "ai": model}
                )
            )
    return pd.concat(rows, ignore_index=True)


def built(config):
    """The report, and its Markdown with the escapes undone."""
    report = build_for_text({"formats": ["md"], **config}, "out")
    return report, Path("out/report.md").read_text(encoding="utf-8").replace("\\", "")
