"""How much balanced accuracy a sound model gives up where the prevalence differs."""

import math

import numpy as np

from reportlib.stats.arrays import Flags, Ints
from reportlib.stats.design import Design

OTHER_PREVALENCE = 1.5  # a ratio of odds; within it, following the prevalence costs too little to make a slice weak


def loss_from_prevalence(truth: Flags, called: Flags, inside: Flags, cells: Ints, design: Design) -> float:
    """1 − the balanced accuracy that the slice would have if its calls told as much as the rest's.

    It is right to flag few where few are positive, although that takes the balanced accuracy towards one half. So where
    the calls follow another prevalence, the slice keeps its totals and is given the rest's odds ratio, which is Mantel
    and Haenszel's (1959) over the `cells`. Elsewhere the result is 0.
    """
    outcomes = 2 * truth + called
    tn, fp, fn, tp = design.sum_by(outcomes, 4, inside.astype(float)).tolist()
    positives, negatives, flagged, unflagged = tp + fn, fp + tn, tp + fp, fn + tn
    rest = design.sum_by(4 * cells + outcomes, 4 * (int(cells.max()) + 1), (~inside).astype(float)).reshape(-1, 4)
    rest = rest[rest.any(axis=1)]
    rest_tn, rest_fp, rest_fn, rest_tp = rest.T

    odds_ratio = positives / negatives / float((rest_tp + rest_fn).sum() / (rest_fp + rest_tn).sum())
    flags_more = flagged * (rest_fn + rest_tn).sum() > unflagged * (rest_tp + rest_fp).sum()
    follows_prevalence = odds_ratio >= OTHER_PREVALENCE if flags_more else odds_ratio <= 1 / OTHER_PREVALENCE
    if not follows_prevalence:
        return 0.0

    right = float(np.sum(rest_tp * rest_tn / rest.sum(axis=1)))
    wrong = float(np.sum(rest_fp * rest_fn / rest.sum(axis=1)))
    # The expected TP is the x with wrong·x·(negatives − flagged + x) = right·(positives − x)·(flagged − x).
    linear = wrong * (negatives - flagged) + right * (positives + flagged)
    constant = right * positives * flagged
    denominator = linear + math.sqrt(max(linear**2 + 4 * (wrong - right) * constant, 0))
    if denominator <= 0:  # the rest's calls tell nothing
        return 0.5
    expected_tp = 2 * constant / denominator
    return (1 - expected_tp / positives + (flagged - expected_tp) / negatives) / 2
