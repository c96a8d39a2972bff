"""One model's rows as clean, aligned arrays. Every row that is not used is accounted for."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache

import numpy as np

from reportlib import limits
from reportlib.config.schema import Config, Model
from reportlib.config.values import THRESHOLD_CHOICES
from reportlib.data.classes import PAIRS, Classes, read_classes
from reportlib.data.groupings import Grouping, grouping
from reportlib.data.ids import sorted_codes
from reportlib.data.names import FORMULA_ERROR
from reportlib.data.sample import RowFlow
from reportlib.data.view import DROP_HINT, Part, View
from reportlib.errors import InputError, quoted
from reportlib.stats.arrays import Flags, Floats, Ints
from reportlib.stats.design import Design


@dataclass(frozen=True, eq=False)
class Sample:
    model: Model
    classes: Classes
    scores: tuple[Floats, ...]  # none, one, or one for each class
    design: Design
    groups: tuple[Grouping, ...]
    folds: Grouping | None
    flow: RowFlow
    view: View
    frame: Hashable

    @property
    def several(self) -> bool:
        return self.classes.truth.dtype != bool


class Sampler:
    """Models on the same rows share their classes, design and groups, so each is worked out once."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._cluster_codes = cache(sorted_codes)
        self._design = cache(self._make_design)
        self._grouping = cache(self._make_grouping)
        self._classes: dict[Hashable, Classes] = {}

    def sample(self, model: Model, view: View, frame: Hashable) -> Sample:
        idle = self._idle(model, view)
        gaps = self._gaps(model, view, idle)
        own = view.parts[0].table
        filtered = _rows(model, view, idle) + (_copies(model, view.filtered) if view.filtered else 0)
        dropped = _rows(model, view, gaps) + sum(_copies(model, part) for part in view.unmatched)
        view = view.keep(~(idle | gaps))
        if not view.length:
            raise InputError(
                f"{own.name}: no rows are left for {quoted(model.name)}: {filtered:,} were filtered out and "
                f"{dropped:,} dropped. Check `where`, `id` and the empty cells."
            )
        scores = tuple(map(view.numbers, model.score_columns))
        if model.score and model.threshold is None and not model.predicted:
            advice = f"so there is no default threshold. Set `threshold` to {THRESHOLD_CHOICES}."
            if scores[0].min() < 0 or scores[0].max() > 1:
                view.refuse(
                    model.score, (scores[0] < 0) | (scores[0] > 1), f"the score {{}} is outside 0 to 1, {advice}"
                )
        key = view, repr((model.truth, model.positive, model.negative, model.predicted, model.scores, not model.score))
        if key not in self._classes:
            self._classes[key] = read_classes(view, model)
        design = self._design(view, model.weight, model.count, model.cluster)
        groups = tuple(self._grouping(view, parts, design, self.config.min_group_size) for parts in self.config.groups)
        folds = self._grouping(view, ((model.fold, ()),), design, 1) if model.fold else None
        flow = RowFlow(filtered + dropped + design.rows, filtered, dropped, design.rows)
        return Sample(model, self._classes[key], scores, design, groups, folds, flow, view, frame)

    def _idle(self, model: Model, view: View) -> Flags:
        """A weight or a count of 0 is the same as no row."""
        idle = np.zeros(view.length, bool)
        if model.weight:
            weight, (least, most) = view.numbers(model.weight).astype(float, copy=False), limits.WEIGHT_RANGE
            wrong = (weight != 0) & ((weight < least) | (weight > most))
            view.refuse(
                model.weight, wrong, f"{{}} is not a weight. Write 0, or a number within the limits {least} to {most}."
            )
            idle |= weight == 0
        if model.count:
            count = view.numbers(model.count).astype(float, copy=False)
            wrong = (count < 0) | (count > limits.LARGEST_COUNT) | (np.floor(count) < count)
            advice = "Write a whole number up to the limit of 1e15. For sampling weights, use `weight`."
            view.refuse(model.count, wrong, f"{{}} is not a count. {advice}")
            idle |= count == 0
        return idle

    def _gaps(self, model: Model, view: View, idle: Flags) -> Flags:
        gaps: dict[str, Flags] = {}
        for name in model.score_columns:
            scores = view.numbers(name)
            if not max(-float(scores.min(initial=0)), float(scores.max(initial=0))) <= limits.LARGEST_SCORE:
                wrong = (np.abs(scores) > np.float64(limits.LARGEST_SCORE)) & ~idle
                advice = "For class labels, use `predicted`." if wrong.all() else "Mend the cell or remove the row."
                view.refuse(name, wrong, f"the score {{}} is not a finite number. {advice}")
                gaps[name] = np.isnan(scores)
        for name in filter(None, (model.weight, model.count)):
            gaps[name] = np.isnan(view.numbers(name))
        for name in filter(None, (model.truth, model.predicted)):
            gaps[name] = _missing_labels(view, name, model)
        if model.cluster:
            gaps[model.cluster] = self._clusters(view, model.cluster) < 0
        anywhere = np.zeros(view.length, bool)
        for name, rows in gaps.items():
            if model.missing == "stop":
                is_label = name in (model.truth, model.predicted)
                named = " If it is a real class, list it in `keep_labels`." if is_label else ""
                view.refuse(name, rows & ~idle, f"the value is missing ({{}}). Fill it in, {DROP_HINT}.{named}")
            anywhere |= rows
        return anywhere & ~idle

    def _clusters(self, view: View, name: str) -> Ints:
        holder = view.holder(name)
        return holder.take(self._cluster_codes(holder.table, name))

    def _make_design(self, view: View, weight: str | None, count: str | None, cluster: str | None) -> Design:
        weights, counts = (view.numbers(name).astype(float, copy=False) if name else None for name in (weight, count))
        if not cluster:
            return Design(view.length, weights, counts)
        codes = self._clusters(view, cluster)
        number = np.cumsum(np.bincount(codes) > 0, dtype=np.int32)
        if number[-1] < 2:
            raise InputError(
                f"{view.holder(cluster).table.name}, column {quoted(cluster)}: all rows are in one cluster, so no "
                "interval can be estimated. Remove `cluster`, or name the column of subjects."
            )
        return Design(view.length, weights, counts, number[codes] - 1, int(number[-1]))

    @staticmethod
    def _make_grouping(
        view: View, parts: tuple[tuple[str, tuple[float, ...]], ...], design: Design, smallest: int
    ) -> Grouping:
        return grouping(view, parts, design.count, smallest)


def _missing_labels(view: View, name: str, model: Model) -> Flags:
    labels, kept = view.labels(name), view.holder(name).table.request.kept(name)
    if errors := set(filter(FORMULA_ERROR.fullmatch, labels.keys)) - kept:
        view.refuse(name, labels.among(errors), "{} is a formula's error and not a class. Mend the cell.")
    if "none" not in labels.keys or "none" in kept:
        return labels.codes < 0
    # Python writes a missing value as None, but that is also a common name for a class.
    is_none, others = labels.among({"none"}), set(labels.keys) - {"none"}
    if not model.scores and others not in map(set, PAIRS):
        advice = "If it is a class, list it in `keep_labels`; if not, empty those cells."
        view.refuse(name, is_none, f"{{}} may be a class or a missing value. {advice}")
    return (labels.codes < 0) | is_none


def _rows(model: Model, view: View, chosen: Flags) -> int:
    return (
        _copies(model, view.holder(model.count).keep(np.flatnonzero(chosen)))
        if model.count
        else int(np.count_nonzero(chosen))
    )


def _copies(model: Model, part: Part) -> int:
    """How many rows these stand for. One with no usable count stands for itself."""
    if not model.count or model.count not in part.table:
        return part.length
    counts = part.numbers(model.count).astype(float)
    return int(np.where((counts >= 0) & (counts <= limits.LARGEST_COUNT), counts, 1).sum())
