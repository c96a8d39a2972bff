"""Input variables, ranked by what they tell about the real class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportlib.audit.settings import Settings
from reportlib.audit.stability import VariableReference
from reportlib.data.sample import Variables
from reportlib.notices import Notice
from reportlib.results.audit import Feature, Outcome
from reportlib.stats import information_gain
from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel
from reportlib.stats.estimate import undefined

# A category for nearly every row, as an id has, would "explain" any outcome.
FEW_LEVELS = 3  # so few are always ranked
MANY_LEVELS = 12  # from here on, three rows a level are still too few
UNRANKED = "it has nearly one level a row"


class FeatureRanking(NamedTuple):
    """The features, best first, with what they were ranked against and what was noticed in reading them."""

    features: tuple[Feature, ...] = ()
    outcome: Outcome | None = None
    notices: tuple[Notice, ...] = ()


def rank_features(by_dataset: Sequence[Variables], settings: Settings) -> FeatureRanking:
    """Each variable's information gain, taken alone, on the first data set with a truth; and how far it moves."""
    variables = next(variables for variables in by_dataset if variables.truth is not None)
    assert variables.truth is not None
    design, names = variables.design, variables.names
    entropy = information_gain.entropy(design.sum_by(variables.truth, len(variables.classes)))
    assessed = in_parallel(partial(_assess, variables, variables.truth, entropy), names, design.length)
    features = [feature for feature, _ in assessed]
    if len(by_dataset) > 1:
        features = in_parallel(partial(_with_stability, by_dataset, settings), features, design.length)
    features.sort(key=lambda feature: (feature.gain is None, -(feature.gain or 0)))
    notices = (*variables.notices, *(notice for _, noticed in assessed for notice in noticed))
    outcome = Outcome(entropy, variables.classes, variables.flow, variables.conditions, variables.dataset)
    return FeatureRanking(tuple(features), outcome, notices)


def _with_stability(by_dataset: Sequence[Variables], settings: Settings, feature: Feature) -> Feature:
    if feature.reason:  # an id moves by its nature
        return feature
    first, *later = by_dataset
    reference = VariableReference(first.read(feature.name), first.design, settings)
    psi = {}
    for variables in later:
        assert variables.dataset
        psi[variables.dataset] = undefined("that data set has no such column")
        if feature.name in variables.names:
            psi[variables.dataset] = reference.psi(variables.read(feature.name), variables.design)
    return replace(feature, psi=psi)


def _assess(variables: Variables, truth: Ints, entropy: float, name: str) -> tuple[Feature, tuple[Notice, ...]]:
    design, variable = variables.design, variables.read(name)
    cuts: tuple[float, ...] = ()
    if variable.numbers is not None:
        missing = np.isnan(variable.numbers)
        levels, cuts = _intervals(variable.numbers, missing, truth, variables)
    else:
        assert variable.codes is not None
        missing, levels = variable.codes < 0, variable.codes.astype(np.int32) + 1
    feature = Feature(
        name=name,
        kind="categorical" if variable.numbers is None else "numeric",
        levels=int(np.count_nonzero(np.bincount(levels))),
        missing=design.take(missing).rows,
        cuts=cuts,
    )
    if variable.numbers is None and _is_like_an_id(feature, design.rows):
        return replace(feature, reason=UNRANKED), variable.notices
    bits, ratio = information_gain.gain_and_ratio(levels, truth, len(variables.classes), design)
    share = min(bits / entropy, 1.0) if entropy else None
    return replace(feature, gain=bits, gain_ratio=ratio, share_of_entropy=share), variable.notices


def _intervals(values: Floats, missing: Flags, truth: Ints, variables: Variables) -> tuple[Ints, tuple[float, ...]]:
    """Each row's interval, with 0 for a missing value, and the cuts between the intervals."""
    known: Flags | slice = ~missing if missing.any() else slice(None)
    cuts = information_gain.mdl_cuts(values[known], truth[known], len(variables.classes), variables.design.take(known))
    levels = (~missing).astype(np.int32)
    for cut in cuts:  # there are few, so this beats a search
        levels += values >= cut
    return levels, tuple(float(str(values.dtype.type(cut))) for cut in cuts)


def _is_like_an_id(feature: Feature, rows: int) -> bool:
    categories = feature.levels - bool(feature.missing)
    known_rows = rows - feature.missing
    return categories > max(known_rows / 2, FEW_LEVELS) or categories >= max(known_rows / 3, MANY_LEVELS)
