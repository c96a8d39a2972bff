"""Coverage of a gap in mean AUC where a class has one row in a level: `make simulation-class_gaps`."""

import numpy as np
from scipy.stats import norm

from reportlib.stats.design import Design
from reportlib.stats.estimate import Method
from reportlib.stats.gaps import Pairs, auc_as_share
from reportlib.stats.intervals import Intervals
from reportlib.stats.multiclass import MeanAucs, rank_class

TRIALS = 400
INTERVALS = Intervals(0.95)
# The rows of each class in the first level. In the second, every class has as many as the largest here.
SIZES = {
    "60 classes of 10 rows, but one of 1": [1] + [10] * 59,
    "60 classes, half of 1 row and half of 10": [1, 10] * 30,
    "10 classes of 30 rows, but one of 1": [1] + [30] * 9,
    "3 classes of 100 rows, but one of 1": [1, 100, 100],
}
# The true AUC of each level, and the share of rows on which the scores say nothing.
MODELS = ((0.75, 0.75, 0), (0.90, 0.80, 0), (0.98, 0.99, 0), (0.94, 0.94, 0.1))


def level(sizes, auc, uninformed, random):
    """A level's mean AUC as a share. Each class's score is normal, and higher on that class's informed rows."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    separation = np.sqrt(2) * norm.ppf((auc - uninformed / 2) / (1 - uninformed))
    lift = separation * (random.random(truth.size) >= uninformed)
    design = Design(truth.size)
    aucs = MeanAucs(truth, len(sizes), design)
    for code in range(len(sizes)):
        aucs.add(rank_class(truth == code, random.normal(size=truth.size) + lift * (truth == code), design))
    return auc_as_share(aucs.metrics(INTERVALS)["auc"], [Design(size).size for size in sizes], INTERVALS)


def coverage_and_width(sizes, first, second, uninformed, random):
    bounds = []
    for _ in range(TRIALS):
        shares = {
            "a": level(sizes, first, uninformed, random),
            "b": level([max(sizes)] * len(sizes), second, uninformed, random),
        }
        bounds.append(Pairs(shares, INTERVALS).between("a", "b", Method.EFFECTIVE_SIZE).difference.bounds)
    low, high = np.transpose(bounds)
    return f"{100 * np.mean((low <= first - second) & (first - second <= high)):.1f} ({np.mean(high - low):.2f})"


def main():
    """Print the coverage, which docs/methods.md sums up, and in brackets the mean width."""
    random = np.random.default_rng(0)
    for name, sizes in SIZES.items():
        cells = [coverage_and_width(sizes, *model, random) for model in MODELS]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
