"""Input variables, ranked by what they tell about the real class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from reportlib.audit.settings import Settings
from reportlib.audit.shift import VariableReference
from reportlib.data.sample import Variable, Variables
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
    if not by_dataset:
        return FeatureRanking()
    settings.progress("ranking variables")
    variables = next(variables for variables in by_dataset if variables.truths)
    design, names = variables.design, variables.names
    entropy = fmean(information_gain.entropy(design.sum_by(truth, _classes(variables))) for truth in variables.truths)
    assessed = in_parallel(partial(_assess, variables, entropy), names, design.length)
    features = [feature for feature, _ in assessed]
    if len(by_dataset) > 1:
        features = in_parallel(partial(_with_stability, by_dataset, settings), features, design.length)
    features.sort(key=lambda feature: (feature.gain is None, -(feature.gain or 0)))
    notices = (*variables.notices, *(notice for _, noticed in assessed for notice in noticed))
    outcome = Outcome(
        entropy,
        variables.classes,
        variables.flow,
        variables.conditions,
        variables.dataset,
        variables.has_labels or None,
    )
    return FeatureRanking(tuple(features), outcome, notices)


def _with_stability(by_dataset: Sequence[Variables], settings: Settings, feature: Feature) -> Feature:
    if feature.reason:  # an id moves by its nature
        return feature
    first, *later = by_dataset
    reference = VariableReference(*first.read_every_case(feature.name), settings)
    psi = {}
    for variables in later:
        assert variables.dataset
        psi[variables.dataset] = undefined("that data set has no such column")
        if feature.name in variables.names:
            psi[variables.dataset] = reference.psi(*variables.read_every_case(feature.name))
    return replace(feature, psi=psi)


def _classes(variables: Variables) -> int:
    return 2 if variables.has_labels else len(variables.classes)


def _assess(variables: Variables, entropy: float, name: str) -> tuple[Feature, tuple[Notice, ...]]:
    """With several labels a case, the gain is the mean of theirs, and the cuts are those for the label with most."""
    variable = variables.read(name)
    of_each = [_against(truth, variable, variables, name) for truth in variables.truths]
    feature = max(of_each, key=lambda one: one.gain or 0)
    if feature.gain is None:
        return feature, variable.notices
    bits, ratio = fmean(one.gain or 0 for one in of_each), fmean(one.gain_ratio or 0 for one in of_each)
    share = min(bits / entropy, 1.0) if entropy else None
    ratio_if_any = None if feature.gain_ratio is None else ratio
    return replace(feature, gain=bits, gain_ratio=ratio_if_any, share_of_entropy=share), variable.notices


def _against(truth: Ints, variable: Variable, variables: Variables, name: str) -> Feature:
    design, classes = variables.design, _classes(variables)
    cuts: tuple[float, ...] = ()
    if variable.numbers is not None:
        missing = np.isnan(variable.numbers)
        table, cuts = _intervals(variable.numbers, missing, truth, variables)
    else:
        assert variable.codes is not None
        missing, levels = variable.codes < 0, variable.codes.astype(int) + 1
        table = design.sum_by(levels * classes + truth, (int(levels.max()) + 1) * classes).reshape(-1, classes)
    feature = Feature(
        name=name,
        kind="categorical" if variable.numbers is None else "numeric",
        levels=int(np.count_nonzero(table.any(axis=1))),
        missing=design.take(missing).rows,
        cuts=cuts,
    )
    if variable.numbers is None and _is_like_an_id(feature, design.rows):
        return replace(feature, reason=UNRANKED)
    bits, ratio = information_gain.gain_and_ratio(table)
    return replace(feature, gain=bits, gain_ratio=ratio)


def _intervals(values: Floats, missing: Flags, truth: Ints, variables: Variables) -> tuple[Floats, tuple[float, ...]]:
    """Each class's mass among the missing values and then in each interval, and the cuts between the intervals."""
    design, classes = variables.design, _classes(variables)
    known: Flags | slice = ~missing if missing.any() else slice(None)
    lowest_values, table = information_gain.mdl_intervals(values[known], truth[known], classes, design.take(known))
    of_missing = design.take(missing).sum_by(truth[missing], classes)
    cuts = tuple(float(str(cut)) + 0.0 for cut in lowest_values[1:])  # adding 0 turns -0.0 into 0.0
    return np.vstack((of_missing, table)), cuts


def _is_like_an_id(feature: Feature, rows: int) -> bool:
    categories = feature.levels - bool(feature.missing)
    known_rows = rows - feature.missing
    return categories > max(known_rows / 2, FEW_LEVELS) or categories >= max(known_rows / 3, MANY_LEVELS)
