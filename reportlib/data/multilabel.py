"""Where a case can have several labels: each label as a task of two classes.

The truth, the stored labels and the scores each come as a column for every label, or as one column of lists.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportlib import limits
from reportlib.config.classes import LABEL, Raters
from reportlib.config.load import Plan
from reportlib.config.schema import Inherited, Model
from reportlib.config.thresholds import THRESHOLD_CHOICES, OrdinalLevel
from reportlib.data.classes import read_two_classes
from reportlib.data.columns import Column, Selection
from reportlib.data.labels import LabelSets
from reportlib.data.names import label_key, pair_holding
from reportlib.data.sample import Binary, BinaryOutputs, Multilabel, MultilabelOutputs
from reportlib.data.screening import Blanks, blank_labels, blank_scores
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.results.model import ScoreType
from reportlib.stats.arrays import Flags, Floats

NO_LABELS_HINT = " For a case with no labels, write []."
NO_RATERS = "a list in `truth` names raters, and cannot go with `labels`. For each label's column, write y_{label}"

# Keys of a model, each with what to do in its place.
NOT_WITH_LABELS = {
    "scores": "Name the scores with `score`, such as `score: p_{label}`",
    "counts": "Give each case's predictions",
    "classes": "Remove it: `labels` gives the order of a vector",
    "abstain": "Remove it: a case with no labels is an answer",
    "extract": "Remove it, and store each case's labels as a list",
}


def blank_answers(model: Inherited, name: str | None, selection: Selection) -> list[Blanks]:
    """The rows at which the truth, or the stored labels, say nothing of some label."""
    columns = _columns(model, name, selection)
    if len(columns) == 1:
        return [Blanks(columns[0], blank_lists(columns[0]), NO_LABELS_HINT)]
    return [blank_labels(column, has_named_classes=False)._replace(advice="") for column in columns]


def blank_truths(model: Model, selection: Selection) -> Blanks:
    """The rows at which the truth says nothing of any label."""
    known = known_labels(model, model.truth, selection)
    return Blanks(_columns(model, model.truth, selection)[0], ~np.any(known, axis=0))


def known_labels(model: Inherited, name: str | None, selection: Selection) -> list[Flags]:
    """For each label, the rows that say whether they have it."""
    columns = _columns(model, name, selection)
    indicators = _label_sets(columns[0]).indicators if len(columns) == 1 else None
    if indicators is not None:
        return list(~np.isnan(columns[0].rows.pick(indicators)).T)
    known = [~blank.rows for blank in blank_answers(model, name, selection)]
    return known if len(columns) > 1 else known * len(model.labels or ())


def blank_lists(column: Column) -> Flags:
    """Whether each row has no list at all, or a gap among its indicators. An empty list is an answer."""
    sets = _label_sets(column)
    return column.rows.pick(sets.missing if sets.indicators is None else _has_gap(sets.indicators))


def blank_predictions(model: Model, selection: Selection, weightless: Flags) -> list[Blanks]:
    """The rows that lack a score or a stored label."""
    blanks = blank_answers(model, model.predicted, selection)
    columns = _columns(model, model.score, selection)
    if len(columns) != 1:
        return blanks + [blank for column in columns for blank in blank_scores(column, weightless)]
    vectors = _vectors(model, columns[0])
    too_large = (np.abs(vectors) > np.float64(limits.LARGEST_SCORE)).any(axis=1)
    columns[0].refuse(too_large & ~weightless, "{} holds a score that is not a finite number. Mend the cell.")
    return [*blanks, Blanks(columns[0], _has_gap(vectors))]


def read_task(model: Model, score_type: ScoreType | None, selection: Selection, with_truth: bool) -> MultilabelOutputs:
    """The predictions for each label, with the truth if it is wanted."""
    labels = tuple(model.labels or ())
    nothing = [None] * len(labels)
    called = read_labels(model, model.predicted, selection) if model.predicted else nothing
    scores = _scores(model, selection) if model.score else []
    outputs = [
        BinaryOutputs(
            positive=label,
            negative=f"Not {label}",
            predicted=stored,
            score=score,
            score_type=score_type,
            scale=score_type,
        )
        for label, stored, score in zip(labels, called, scores or nothing, strict=True)
    ]
    if not (with_truth and model.truth):
        return MultilabelOutputs(tuple(outputs))
    truths = read_labels(model, model.truth, selection)
    known = known_labels(model, model.truth, selection)
    for label, is_known in zip(labels, known, strict=True):
        if not is_known.any():
            place = _columns(model, model.truth, selection)[0].rows.table.name
            raise InputError(f"{place}: no usable row has a truth for {quoted(label)}. Remove it from `labels`.")
    tasks = tuple(Binary(**vars(one), truth=truth) for one, truth in zip(outputs, truths, strict=True))
    return Multilabel(tasks, () if all(map(np.all, known)) else tuple(known))


def _columns(model: Inherited, name: str | None, selection: Selection) -> list[Column]:
    return [selection.column(column, model) for column in model.columns_of(name)]


def _has_gap(vectors: Floats) -> Flags:
    return np.asarray(np.isnan(vectors).any(axis=1))


def _label_sets(column: Column) -> LabelSets:
    return column.rows.table.label_sets(column.name, column.settings.keeps_case)


def read_labels(model: Inherited, name: str | None, selection: Selection) -> list[Flags]:
    """For each label, whether each row has it."""
    columns = _columns(model, name, selection)
    if len(columns) == 1:
        return listed_labels(model, columns[0])
    return [_indicator(model, column) for column in columns]


def _indicator(model: Inherited, column: Column) -> Flags:
    is_known = ~blank_labels(column, has_named_classes=False).rows
    if not is_known.all():
        has_label = np.zeros_like(is_known)
        if is_known.any():
            has_label[is_known] = _indicator(model, replace(column, rows=column.rows.take(np.flatnonzero(is_known))))
        return has_label
    present = column.labels.present()
    if not model.positive and not pair_holding(present):
        raise InputError(
            f"{column.place}: a label's column holds 1 and 0, true and false, or yes and no, and this one holds "
            f"{listed(present.values())}. Say which values mean that a case has the label with `positive`, and which "
            "that it has not with `negative`. If these are scores, name them with `score`."
        )
    return read_two_classes(column, None, model, present).truth


def listed_labels(model: Inherited, column: Column) -> list[Flags]:
    """For each label, whether each row's list names it, or has a 1 in its place."""
    labels, sets = model.labels or [], _label_sets(column)
    if sets.indicators is not None:
        _require_width(column, labels, sets.indicators)
        return list(np.ascontiguousarray(column.rows.pick(sets.indicators).T == 1))
    members = dict(zip(sets.keys, np.ascontiguousarray(column.rows.pick(sets.members).T), strict=True))
    keys = [column.key(label) for label in labels]
    for key, name in zip(sets.keys, sets.names, strict=True):
        if key not in keys:
            advice = f"{did_you_mean(name, labels)} The labels are {listed(labels)}. Add it there, or mend the cell."
            column.refuse(members[key], f"{{}} holds {quoted(name)}, which is not among `labels`.{advice}")
    return [members.get(key, np.zeros(column.rows.length, bool)) for key in keys]


def _vectors(model: Model, column: Column) -> Floats:
    """Rows × labels, in the order of `labels`."""
    labels, table = model.labels or [], column.rows.table
    vectors, named = column.rows.pick(table.vectors(column.name)), table.vector_classes(column.name)
    if named:
        place_of = {column.key(name): place for place, name in enumerate(named)}
        absent = [label for label in labels if column.key(label) not in place_of]
        if absent:
            raise InputError(f"{column.place}: the cells name {listed(named)}, and not {listed(absent)} of `labels`.")
        return vectors[:, [place_of[column.key(label)] for label in labels]]
    _require_width(column, labels, vectors)
    return vectors


def _require_width(column: Column, labels: Sequence[str], vectors: Floats) -> None:
    if vectors.shape[1] != len(labels):
        raise InputError(
            f"{column.place}: `labels` names {len(labels)} labels, and each cell holds {vectors.shape[1]}. Name a "
            "column with a number for every label, in their order, or a pattern such as p_{label}."
        )


def _scores(model: Model, selection: Selection) -> list[Floats]:
    columns = _columns(model, model.score, selection)
    if len(columns) == 1:
        return list(np.ascontiguousarray(_vectors(model, columns[0]).T))
    return [column.numbers for column in columns]


def type_of_scores(everywhere: Sequence[tuple[Model, Selection]]) -> ScoreType | None:
    """One type for all labels, data sets and runs: a rare label's points may well lie between 0 and 1."""
    model = everywhere[0][0]
    if not model.score:
        return None
    if len({keys.score_type for keys, _ in everywhere}) > 1:
        raise InputError(f"model {quoted(model.name)}: with `labels`, every data set needs the same `score_type`.")
    lacks_threshold = model.threshold is None and not model.predicted
    advice = f"so there is no default threshold. Set `threshold` to {THRESHOLD_CHOICES}."
    if model.score_type == "value" and lacks_threshold:
        raise InputError(f"model {quoted(model.name)}: these scores only rank, {advice}")
    if model.score_type in ("value", "logit"):
        return ScoreType(model.score_type)
    for column, is_outside in _outside_0_to_1(everywhere):
        if model.score_type:
            column.refuse(is_outside, "{} is outside 0 to 1, so it is no probability. Mend it, or change `score_type`.")
        if lacks_threshold:
            column.refuse(is_outside, f"{{}} is outside 0 to 1, {advice} For log-odds, set `score_type: logit`.")
        return ScoreType.VALUE
    return ScoreType.PROBABILITY


def _outside_0_to_1(everywhere: Sequence[tuple[Model, Selection]]) -> Iterator[tuple[Column, Flags]]:
    for model, selection in everywhere:
        columns = _columns(model, model.score, selection)
        for column in columns:
            scores = _vectors(model, column) if len(columns) == 1 else column.numbers[:, None]
            if scores.min() < 0 or scores.max() > 1:
                yield column, np.asarray(((scores < 0) | (scores > 1)).any(axis=1))


def misfits_of_labels(plan: Plan) -> Iterator[str]:
    """A problem for each key that has no meaning for several labels a case."""
    if not plan.config.labels and not any(model.labels for model in plan.models):
        for model in plan.models:
            if any(LABEL in (name or "") for name in (model.score, model.predicted)):
                yield f"model {quoted(model.name)}: {LABEL} stands for each of `labels`. List their names there."
        return
    if len({frozenset(model.labels or ()) for model in plan.models}) > 1:
        yield "Every model of a report needs the same `labels`. Move them to the top, or write a config for each task."
        return
    if not plan.models and any(isinstance(base.truth, Raters) for base in plan.bases.values()):
        yield f"{NO_RATERS}."
    if plan.config.slices:
        yield "`slices` needs one outcome, and cannot go with `labels`. Audit that label in a config of its own."
    for cell in plan.cells:
        yield from (f"model {quoted(cell.model.name)}: {problem}." for problem in _misfits_of_model(cell.model))


def _misfits_of_model(model: Model) -> Iterator[str]:
    for key, advice in NOT_WITH_LABELS.items():
        if getattr(model, key):
            yield f"`{key}` cannot go with `labels`. {advice}"
    if isinstance(model.truth, Raters):
        yield NO_RATERS
    if model.score_type == "confidence":
        yield "`score_type: confidence` cannot go with `labels`. Give each label's probability"
    if isinstance(model.threshold, OrdinalLevel):
        yield "with `labels`, `threshold` is a number, a rule or `baseline`"
    has_only_lists = not any(LABEL in (name or "") for name in (model.truth, model.predicted))
    if model.truth and has_only_lists and (model.positive or model.negative):
        yield "`positive` and `negative` have no effect on lists of labels. Remove them"
    labels = model.labels or []
    if len({label_key(label, model.keeps_case) for label in labels}) < len(labels):
        yield f"`labels` names one label twice, among {listed(labels)}. Remove one, or set `letter_case: keep`"
