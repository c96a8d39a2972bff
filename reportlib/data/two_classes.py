"""Which rows are positive. The positive class is named, or belongs to a well-known pair; it is never guessed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from reportlib.config.schema import Shared
from reportlib.data.columns import ABSTAIN_HINT, Column
from reportlib.data.levels import CASE_QUESTION
from reportlib.data.names import IS_POSITIVE, label_key, pair_holding
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Flags

Names = Mapping[str, str]  # by key
MANY_LABELS = 5  # more than this in `predicted` suggests a column of scores


class TwoClasses(NamedTuple):
    """The classes' names, and whether each row is positive and was called so."""

    positive: str
    negative: str
    truth: Flags
    predicted: Flags | None
    negative_classes: tuple[str, ...]


def read_two_classes(truth: Column, predicted: Column | None, settings: Shared, known: Names) -> TwoClasses:
    """Sort the labels into positive and negative; any other stops the build. `known` are those of all data sets."""
    real = truth.labels.present()
    estimated = predicted.labels.present() if predicted else {}
    positives = {_positive_key(truth, real, name): name for name in settings.positive or [""]}
    listed_negatives = _listed_negatives(truth, real, settings.negative or ())
    takes_the_rest = [key.casefold() for key in listed_negatives] == ["rest"] and not listed_negatives.keys() & real
    if takes_the_rest:
        listed_negatives = {}
    for positive, typed in positives.items():
        _require_two_classes(truth, real, positive, listed_negatives)
        _require_known(truth, real, positive, typed, {*estimated, *known}, listed_negatives)

    negatives: Names = listed_negatives or {key: name for key, name in real.items() if key not in positives}
    if not takes_the_rest:
        if not listed_negatives:
            negatives = _commonest(truth, negatives)
        _refuse_other_classes(truth, real, positives, negatives)
    negatives = negatives or _unseen_negatives(positives, {**estimated, **known})

    spelled = {**dict(zip(truth.labels.keys, truth.labels.names, strict=True)), **known}
    positive_names = [spelled.get(key) or typed or key for key, typed in positives.items()]
    positive_name = either(positive_names)
    negative_name = _negative_name(negatives, positive_name)
    called = None
    if predicted:
        accepted = _real_classes(predicted, spelled) if takes_the_rest else negatives
        called = _called_positive(predicted, positives, accepted, [*positive_names, *negatives.values()])
    negative_classes = tuple(sorted(name for key, name in real.items() if key not in positives))
    return TwoClasses(positive_name, negative_name, truth.labels.among(set(positives)), called, negative_classes)


def read_two_outputs(predicted: Column | None, settings: Shared, known: Names) -> tuple[str, str, Flags | None]:
    """For rows with no truth: the classes' names, and which rows were called positive if there are stored labels."""
    if predicted:
        if known and [name.casefold() for name in settings.negative or ()] == ["rest"]:
            _refuse_other_answers(predicted, _real_classes(predicted, known), list(known.values()))
        two = read_two_classes(predicted, None, settings, known)
        return two.positive, two.negative, two.truth
    pair = pair_holding(known) if known else None
    typed = settings.positive or [pair[0] if pair else "Positive"]
    positives = {label_key(name, settings.keeps_case): name for name in typed}
    positive = either([known.get(key, name) for key, name in positives.items()])
    return positive, _negative_name({key: name for key, name in known.items() if key not in positives}, positive), None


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
    sizes = dict(zip(truth.labels.keys, truth.labels.sizes.tolist(), strict=True))
    key = max(negatives, key=lambda key: sizes[key])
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
