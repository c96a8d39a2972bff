"""Input variables, ranked by what they tell about the real class."""

import numpy as np

from reportlib.audit.results import Feature, Outcome
from reportlib.config.schema import Config
from reportlib.data.features import read_feature
from reportlib.data.sampler import Sample
from reportlib.stats import gain
from reportlib.stats.arrays import in_parallel


def rank_features(sample: Sample, config: Config) -> tuple[tuple[Feature, ...], Outcome]:
    design, classes = sample.design, len(sample.classes.names)
    truth = sample.classes.truth.astype(np.int16)
    entropy = gain.entropy(design.sum_by(truth, classes))

    def assess(name: str) -> Feature:
        values = read_feature(sample.view, name, config.categorical)
        cuts: list[float] = []
        if numeric := values.dtype.kind == "f":
            missing = np.isnan(values)
            known = ~missing if missing.any() else slice(None)
            cuts = gain.mdl_cuts(values[known], truth[known], classes, design.take(known))  # type: ignore[arg-type]
            levels = (~missing).astype(np.int32)
            for cut in cuts:  # there are few, so this beats a search
                levels += values >= cut
        else:
            missing, levels = values < 0, values.astype(np.int32) + 1
        kind = "numeric" if numeric else "categorical"
        count, blanks = int(np.count_nonzero(np.bincount(levels))), design.take(missing).rows
        named, rows = count - bool(blanks), design.rows - blanks
        if not numeric and (named > max(rows / 2, 3) or named >= max(rows / 3, 12)):
            return Feature(name, kind, None, None, None, count, blanks, reason="it has nearly one level a row")
        bits, ratio = gain.gain_and_ratio(levels, truth, classes, design)
        typed = tuple(float(str(values.dtype.type(cut))) for cut in cuts)
        return Feature(name, kind, bits, ratio, min(bits / entropy, 1.0) if entropy else None, count, blanks, typed)

    features = in_parallel(assess, config.features, design.length)
    features.sort(key=lambda feature: 1 if feature.gain is None else -feature.gain)
    return tuple(features), Outcome(entropy, sample.classes.names, sample.flow)
