"""Input variables, ranked by what they tell about the real class."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reportlib.data.sample import Variables
from reportlib.notices import Notice
from reportlib.results.audit import Feature, Outcome
from reportlib.stats import gain
from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel

# A category for nearly every row, as an id has, would "explain" any outcome.
FEW_LEVELS = 3  # so few are always ranked
MANY_LEVELS = 12  # from here on, three rows a level are still too few
UNRANKED = "it has nearly one level a row"


class Ranked(NamedTuple):
    """The features, best first, with what they were ranked against and what was noticed in reading them."""

    features: tuple[Feature, ...] = ()
    outcome: Outcome | None = None
    notices: tuple[Notice, ...] = ()


def rank_features(variables: Variables) -> Ranked:
    """Each variable's information gain, taken alone."""
    design = variables.design
    entropy = gain.entropy(design.sum_by(variables.truth, len(variables.classes)))
    assessed = in_parallel(partial(_assess, variables, entropy), variables.names, design.length)
    features = sorted(
        (feature for feature, _ in assessed), key=lambda feature: (feature.gain is None, -(feature.gain or 0))
    )
    notices = (*variables.notices, *(notice for _, noticed in assessed for notice in noticed))
    return Ranked(tuple(features), Outcome(entropy, variables.classes, variables.flow, variables.conditions), notices)


def _assess(variables: Variables, entropy: float, name: str) -> tuple[Feature, tuple[Notice, ...]]:
    design, variable = variables.design, variables.read(name)
    cuts: tuple[float, ...] = ()
    if variable.numbers is not None:
        missing = np.isnan(variable.numbers)
        levels, cuts = _intervals(variable.numbers, missing, variables)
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
    bits, ratio = gain.gain_and_ratio(levels, variables.truth, len(variables.classes), design)
    share = min(bits / entropy, 1.0) if entropy else None
    return replace(feature, gain=bits, gain_ratio=ratio, share_of_entropy=share), variable.notices


def _intervals(values: Floats, missing: Flags, variables: Variables) -> tuple[Ints, tuple[float, ...]]:
    """Each row's interval, with 0 for a missing value, and the cuts between the intervals."""
    known: Flags | slice = ~missing if missing.any() else slice(None)
    cuts = gain.mdl_cuts(values[known], variables.truth[known], len(variables.classes), variables.design.take(known))
    levels = (~missing).astype(np.int32)
    for cut in cuts:  # there are few, so this beats a search
        levels += values >= cut
    return levels, tuple(float(str(values.dtype.type(cut))) for cut in cuts)


def _is_like_an_id(feature: Feature, rows: int) -> bool:
    categories = feature.levels - bool(feature.missing)
    known_rows = rows - feature.missing
    return categories > max(known_rows / 2, FEW_LEVELS) or categories >= max(known_rows / 3, MANY_LEVELS)
