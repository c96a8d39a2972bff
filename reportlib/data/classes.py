"""Which class each row is, and was called. The positive one is named or of a well-known pair, and never guessed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from reportlib.config.schema import Model, Shared
from reportlib.data.columns import ABSTAIN_HINT, Column
from reportlib.data.levels import CASE_QUESTION
from reportlib.data.names import IS_POSITIVE, label_key, pair_holding
from reportlib.data.sample import Binary, BinaryOutputs, Multiclass, MulticlassOutputs, Sample
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Flags
from reportlib.stats.design import Design

Names = Mapping[str, str]  # by key
MANY_LABELS = 5  # more than this in `predicted` suggests a column of scores


def read_two_classes(truth: Column, predicted: Column | None, settings: Shared, known: Names) -> Binary:
    """Sort the labels into positive and negative; any other stops the build. `known` are those of all data sets."""
    real = truth.labels.present()
    estimated = predicted.labels.present() if predicted else {}
    positives = {_positive_key(truth, real, name): name for name in settings.positive or [""]}
    listed_negatives = _listed_negatives(truth, real, settings.negative or ())
    takes_the_rest = _is_rest(listed_negatives) and not listed_negatives.keys() & real
    if takes_the_rest:
        listed_negatives = {}
    for positive, typed in positives.items():
        _require_two_classes(truth, real, positive, listed_negatives)
        _require_known(truth, real, positive, typed, {*estimated, *known}, listed_negatives)

    others = {key: name for key, name in real.items() if key not in positives}
    negatives: Names = others
    if not takes_the_rest:
        negatives = listed_negatives or _commonest(truth, others)
        _refuse_other_classes(truth, real, positives, negatives)
    negatives = negatives or _unseen_negatives(positives, {**estimated, **known})

    spelled = {**truth.labels.name_of, **known}
    positive_names = [spelled.get(key) or typed or key for key, typed in positives.items()]
    positive_name = either(positive_names)
    negative_name = _negative_name(negatives, positive_name)
    called = None
    if predicted:
        accepted = _real_classes(predicted, spelled) if takes_the_rest else negatives
        called = _called_positive(predicted, positives, accepted, [*positive_names, *negatives.values()])
    return Binary(
        positive=positive_name,
        negative=negative_name,
        truth=truth.labels.among(set(positives)),
        predicted=called,
        negative_classes=tuple(sorted(others.values())),
        positive_classes=tuple(name for key, name in zip(positives, positive_names, strict=True) if key in real),
    )


def read_two_outputs(predicted: Column | None, settings: Shared, known: Names) -> BinaryOutputs:
    """For rows with no truth: the classes' names, and which rows were called positive if there are stored labels."""
    if predicted:
        if known and _is_rest(settings.negative or ()):
            _refuse_other_answers(predicted, _real_classes(predicted, known), list(known.values()))
        two = read_two_classes(predicted, None, settings, known)
        return BinaryOutputs(positive=two.positive, negative=two.negative, predicted=two.truth)
    pair = pair_holding(known) if known else None
    typed = settings.positive or [pair[0] if pair else "Positive"]
    positives = {label_key(name, settings.keeps_case): name for name in typed}
    positive = either([known.get(key, name) for key, name in positives.items()])
    negatives = {key: name for key, name in known.items() if key not in positives}
    return BinaryOutputs(positive=positive, negative=_negative_name(negatives, positive))


def positive_among(classes: Sequence[str], settings: Shared, place: str) -> int:
    """Which of two named classes is the positive one."""
    keys = [label_key(name, settings.keeps_case) for name in classes]
    named = [label_key(name, settings.keeps_case) for name in settings.positive or ()]
    pair = pair_holding(keys)
    if pair and not named:
        named = [pair[0]]
    if pair and len(named) == 1 and named[0] in IS_POSITIVE and not _mixes_0_and_minus_1({*named, *pair}):
        named = [pair[0] if IS_POSITIVE[named[0]] else pair[1]]  # `positive: 1` for true and false
    if len(named) != 1 or named[0] not in keys:
        raise InputError(
            f"{place}: which class is positive? The classes are {listed(classes)}. Name one of them with `positive`, "
            f"such as `positive: {classes[1]}`."
        )
    return keys.index(named[0])


def either(names: Iterable[str]) -> str:
    """The name of a class that is made of these labels."""
    return " or ".join(names)


def _is_rest(negatives: Iterable[str]) -> bool:
    return [name.casefold() for name in negatives] == ["rest"]


def _negative_name(negatives: Names, positive_name: str) -> str:
    return next(iter(negatives.values())) if len(negatives) == 1 else f"Not {positive_name}"


def _mixes_0_and_minus_1(keys: Collection[str]) -> bool:
    """True and false may stand for 1 and 0, but -1 beside 0 could be a refusal to decide."""
    return "0" in keys and "-1" in keys


def _positive_key(truth: Column, real: Names, named: str) -> str:
    pair = pair_holding(real)
    if named:
        key = truth.key(named)
        in_another_coding = key in IS_POSITIVE and not pair_holding({key, *truth.labels.keys})
        if pair and in_another_coding and not _mixes_0_and_minus_1({key, *pair}):
            return pair[0] if IS_POSITIVE[key] else pair[1]  # `positive: 1` for true and false
        return key
    if pair:
        return pair[0]
    several = " and `negative`; or give each class's column in `scores`" if len(real) > 2 else ""
    confidence = " If the score is that of the predicted class, set `score_type: confidence`." if several else ""
    raise InputError(
        f"{truth.place}: which class is positive? The classes are {listed(real.values())}. Name the one that high "
        f"scores point to with `positive`{several}, such as `positive: {next(iter(real.values()))}`.{confidence}"
    )


def _listed_negatives(truth: Column, real: Names, names: Sequence[str]) -> Names:
    if [truth.key(name) for name in names] in (["0"], ["false"]):  # each stands for the other
        key = _positive_key(truth, real, names[0])
        return {key: names[0] if key == truth.key(names[0]) else real.get(key, key)}
    return {truth.key(name): name for name in names}


def _require_two_classes(truth: Column, real: Names, positive: str, negatives: Names) -> None:
    spellings = truth.labels.case_variants.get(positive)
    merged_into_one = positive in negatives or (len(real) == 1 and positive not in IS_POSITIVE)
    if spellings and merged_into_one and not truth.settings.letter_case:
        raise InputError(f"{truth.place}: {listed(spellings)} differ only in letter case. {CASE_QUESTION}")
    if positive in negatives:
        raise InputError(f"{truth.place}: {quoted(negatives[positive])} is both `positive` and `negative`.")


def _require_known(
    truth: Column, real: Names, positive: str, typed: str, elsewhere: Collection[str], negatives: Names
) -> None:
    """The positive class may be absent from these rows, if something else shows that it is no typo."""
    in_a_file = positive in truth.labels.keys or positive in elsewhere
    all_named_negative = bool(negatives) and real.keys() <= negatives.keys()
    if in_a_file or all_named_negative or pair_holding({positive, *real}):
        return
    advice = " If there are no positives, name that class in `negative`." if len(real) == 1 else ""
    raise InputError(
        f"{truth.place}: no row has the positive class {quoted(typed)}.{did_you_mean(typed, real.values())} "
        f"The classes are {listed(real.values())}.{advice}"
    )


def _commonest(truth: Column, negatives: Names) -> Names:
    """Of several labels, the likeliest to be the negative class, so that the message points at the others."""
    if len(negatives) < 2:
        return negatives
    key = max(negatives, key=truth.labels.size_of.__getitem__)
    return {key: negatives[key]}


def _refuse_other_classes(truth: Column, real: Names, positives: Names, negatives: Names) -> None:
    others = real.keys() - negatives.keys() - positives.keys()
    if others:
        truth.refuse(
            truth.labels.among(others),
            f"{{}} is neither the positive class nor {listed(negatives.values())}. The classes are "
            f"{listed(real.values())}. Mend the row, leave it out with `where`, or say which classes count as "
            "negative with `negative: [..]` or `negative: rest`.",
        )


def _real_classes(predicted: Column, of_truths: Names) -> Names:
    """What `rest` covers: the classes that a truth holds, and the answers that the config names."""
    named = {key: name for key, name in predicted.labels.present().items() if predicted.is_named(key)}
    return {**of_truths, **named}


def _unseen_negatives(positives: Names, estimated: Names) -> Names:
    """The negative class, where every row is positive: as the model names it, or as its pair has it."""
    others = {key: name for key, name in estimated.items() if key not in positives}
    if len(others) == 1:
        return others
    pair = pair_holding(positives) or ()
    return {key: key for key in pair if key not in positives}


def _called_positive(predicted: Column, positives: Names, negatives: Names, class_names: list[str]) -> Flags:
    estimated = set(predicted.labels.present())
    classes = {*positives, *negatives}
    if pair_holding(classes) and pair_holding(estimated) and not _mixes_0_and_minus_1(estimated | classes):
        sides = {IS_POSITIVE[key] for key in positives}
        return predicted.labels.among({key for key in estimated if IS_POSITIVE[key] in sides})
    _refuse_other_answers(predicted, classes, class_names)
    return predicted.labels.among(set(positives))


def _refuse_other_answers(predicted: Column, classes: Collection[str], class_names: list[str]) -> None:
    estimated = set(predicted.labels.present())
    others = estimated.difference(classes)
    if others:
        hint = "If the column holds scores, name it with `score`. " if len(estimated) > MANY_LABELS else ""
        message = f"{{}} is not a class. {hint}Write one of {listed(class_names)}. {ABSTAIN_HINT}"
        if predicted.settings.negative:
            message += " For a negative class that no truth holds, set `negative: rest` and list it in `keep_labels`."
        predicted.refuse(predicted.labels.among(others), message)


def read_several_classes(
    truth: Column | None, predicted: Column | None, settings: Shared, known: Names, scored: Sequence[str]
) -> MulticlassOutputs:
    """Number the classes: those that have a column of scores, in their order, or else all that are `known`."""
    names = {label_key(name, settings.keeps_case): name for name in scored} or dict(known)
    choices = f"The classes are {listed(names.values())}."
    if predicted:
        estimated = predicted.labels.present()
        only_estimated = estimated.keys() - names.keys()
        # Such a label may be a typo or another coding, unless the config names it.
        unknown = {key for key in only_estimated if not predicted.is_named(key)}
        advice = (
            "Use the same labels in both columns or, if it is a class that never occurs, list it in `keep_labels`. "
            f"{ABSTAIN_HINT}"
        )
        predicted.refuse(predicted.labels.among(unknown), f"{{}} is not a real class. {choices} {advice}")
        names |= {key: estimated[key] for key in sorted(only_estimated)}
    classes, called = tuple(names.values()), predicted.labels.numbered_as(names) if predicted else None
    if truth is None:
        return MulticlassOutputs(classes=classes, predicted=called)
    return Multiclass(classes=classes, predicted=called, truth=truth.labels.numbered_as(names))


def require_scored(truth: Column, scored: Sequence[str], in_a_vector: bool) -> None:
    """Every real class needs its scores."""
    keys = set(map(truth.key, scored))
    if keys in ({"0", "1"}, {"false", "true"}):
        keys = {"0", "1", "false", "true"}
    unscored = truth.labels.among(truth.labels.present().keys() - keys)
    if in_a_vector:
        message = f"{{}} is not among the vector's classes, {listed(scored)}. List them in its order under `classes`."
    else:
        message = f"{{}} has no column in `scores`. The classes are {listed(scored)}. Name each column by its class."
    truth.refuse(unscored, message)


def ask_about_case(truth: Column, predicted: Column) -> None:
    """A model that writes both c and C, as the truth does, is telling two classes apart."""
    if truth.settings.letter_case:
        return
    for key, spellings in truth.labels.case_variants.items():
        in_both = [spelling for spelling in spellings if spelling in predicted.labels.case_variants.get(key, ())]
        if len(in_both) > 1 and key not in IS_POSITIVE:
            raise InputError(
                f"{truth.place}: {listed(in_both)} differ only in letter case, and the predictions hold them too. "
                f"{CASE_QUESTION}"
            )


def read_matrix(model: Model) -> Sample[Binary | Multiclass]:
    """A published matrix as a sample with a counted row for each cell that is written. Two classes stay two."""
    sample = _counted_sample(model)
    task = sample.task
    if len(task.classes) > 2:
        return sample
    assert task.predicted is not None
    positive = positive_among(task.classes, model, f"model {quoted(model.name)}, `counts`")
    name, other = task.classes[positive], task.classes[1 - positive]
    truth, called = task.truth == positive, task.predicted == positive
    return sample.of(Binary(positive=name, negative=other, truth=truth, predicted=called))


def _counted_sample(model: Model) -> Sample[Multiclass]:
    assert isinstance(model.counts, dict)
    place, keep_case = f"model {quoted(model.name)}, `counts`", model.keeps_case
    code_of = {label_key(name, keep_case): code for code, name in enumerate(model.counts)}
    for names in [list(model.counts), *map(list, model.counts.values())]:
        if len({label_key(name, keep_case) for name in names}) < len(names):
            raise InputError(
                f"{place}: a class is named twice. If letter case tells them apart, set `letter_case: keep`."
            )
    cells = []
    for real, row in enumerate(model.counts.values()):
        for name, count in row.items():
            if label_key(name, keep_case) not in code_of:
                raise InputError(
                    f"{place}: {quoted(name)} has no row.{did_you_mean(name, model.counts)} If it is a class that "
                    "never occurs, give it the empty row {}."
                )
            if count:
                cells.append((real, code_of[label_key(name, keep_case)], count))
    truth, predicted, counts = np.array(cells).T
    task = Multiclass(classes=tuple(model.counts), truth=truth, predicted=predicted)
    return Sample(task, Design(len(cells), None, counts.astype(float)))
