"""The curves that strict disclosure withholds, where it cannot thin them."""

from dataclasses import replace

from reportlib.results.model import ModelResult


def without_other_curves(result: ModelResult, least_rows: int) -> ModelResult:
    """Each class's scores, and the confidence, rank the rows in their own way, so no one set of stops serves all."""
    bins = list(result.reliability)
    # The overall accuracy less that of the bins gives that of the rows in no bin.
    if bins and 0 < result.n - sum(bin_.n for bin_ in bins) < least_rows:
        bins.remove(min(bins, key=lambda bin_: bin_.n))
    classes = tuple(replace(of_class, curve=None) for of_class in result.classes)
    return replace(result, classes=classes, reliability=tuple(bins), coverage_curve=())
