"""Which class each row is. The positive class is named, or belongs to a well-known pair; it is never guessed."""

from dataclasses import dataclass

import numpy as np

from reportlib import limits
from reportlib.config.schema import Model
from reportlib.data.labels import Labels
from reportlib.data.names import label_key
from reportlib.data.readers.sums import TOTAL
from reportlib.data.view import View
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Flags, Ints

PAIRS = (("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"))
POLARITY = {key: "1" if key == pair[0] else "0" for pair in PAIRS for key in pair}


@dataclass(frozen=True, eq=False)
class Classes:
    names: tuple[str, ...]  # of two classes, the positive comes first
    truth: Flags | Ints  # whether positive; with several classes, an index into `names`
    predicted: Flags | Ints | None = None


def read_classes(view: View, model: Model) -> Classes:
    assert model.truth
    truth = view.labels(model.truth)
    real = truth.present()
    place = f"{view.holder(model.truth).table.name}, column {quoted(model.truth)}"
    limits.enforce(len(real), limits.CLASSES, place, "classes", "Is this the column with the real class?")
    for key in filter(TOTAL.fullmatch, real):
        if (rows := truth.among({key})).sum() == 1 and key not in view.parts[0].table.request.kept(model.truth):
            view.refuse(model.truth, rows, "{} looks like a sum and not a class. Remove that row.")
    called = view.labels(model.predicted) if model.predicted else None
    unnamed = not model.positive and not model.score
    if model.scores or (unnamed and (len(real) > 2 or called is None)):
        return _several(view, model, truth, called, real)
    return _two(view, model, truth, called, real, place)


def _several(view: View, model: Model, truth: Labels, called: Labels | None, real: dict[str, str]) -> Classes:
    assert model.truth
    names = {label_key(name): name for name in model.scores} if model.scores else dict(real)
    if model.scores and len(names) < len(model.scores):
        raise InputError(f"model {quoted(model.name)}: `scores` names one class twice. Remove one.")
    choices = f"The classes are {listed(names.values())}."
    view.refuse(
        model.truth,
        truth.among(real.keys() - names.keys()),
        f"{{}} has no column in `scores`. {choices} Name each column by its class.",
    )
    if called and model.predicted:
        estimated = called.present()
        unknown = estimated.keys() - names.keys()
        # A label that is only ever estimated may be a typo or another coding, unless the config names it.
        named = view.parts[0].table.request.kept(model.predicted)
        advice = "Use the same labels in both columns or, if it is a class that never occurs, list it in `keep_labels`."
        view.refuse(model.predicted, called.among(unknown - named), f"{{}} is not a real class. {choices} {advice}")
        names |= {key: estimated[key] for key in sorted(unknown)}
    code_of = {key: code for code, key in enumerate(names)}
    return Classes(tuple(names.values()), truth.recoded(code_of), called.recoded(code_of) if called else None)


def _two(view: View, model: Model, truth: Labels, called: Labels | None, real: dict[str, str], place: str) -> Classes:
    assert model.truth
    estimated = called.present() if called else {}
    pair = next((pair for pair in PAIRS if real.keys() <= set(pair)), None)
    if not model.positive and not pair:
        several = " and `negative`; or give each class's column in `scores`" if len(real) > 2 else ""
        first = next(iter(real.values()))
        raise InputError(
            f"{place}: which class is positive? The classes are {listed(real.values())}. Name the one that high "
            f"scores point to with `positive`{several}, such as `positive: {first}`."
        )
    positive = label_key(model.positive) if model.positive else pair[0]  # type: ignore[index]
    if (
        pair
        and positive in POLARITY
        and not any({positive, *truth.keys} <= set(own) for own in PAIRS)
        and not {positive, *pair} >= {"0", "-1"}
    ):
        positive = pair[POLARITY[positive] == "0"]  # `positive: 1` for true and false
    is_rest = [label_key(name) for name in model.negative or ()] == ["rest"] and "rest" not in real
    named = {} if is_rest else {label_key(name): name for name in model.negative or ()}
    if positive in named:
        raise InputError(f"model {quoted(model.name)}: {quoted(positive)} is both `positive` and `negative`.")
    # The positive class may be absent from these rows, if something else shows that it is no typo.
    known = {*truth.keys, *estimated, *(key for own in PAIRS if real.keys() <= set(own) for key in own)}
    if positive not in known and not (named and real.keys() <= named.keys()):
        raise InputError(
            f"{place}: no row has the positive class {quoted(model.positive)}."
            f"{did_you_mean(model.positive or '', real.values())} The classes are {listed(real.values())}."
            + (" If there are no positives, name that class in `negative`." if len(real) == 1 else "")
        )
    negatives = named or {key: name for key, name in real.items() if key != positive}
    if not is_rest:
        if not named and len(negatives) > 1:
            sizes = dict(zip(truth.keys, truth.sizes(), strict=True))
            commonest = max(negatives, key=sizes.__getitem__)
            negatives = {commonest: negatives[commonest]}
        view.refuse(
            model.truth,
            truth.among(real.keys() - negatives.keys() - {positive}),
            f"{{}} is neither the positive class nor {listed(negatives.values())}. The classes are "
            f"{listed(real.values())}. Mend the row, leave it out with `where`, or say which classes count as "
            "negative with `negative: [..]` or `negative: rest`.",
        )
    name = dict(zip(truth.keys, truth.names, strict=True)).get(positive) or model.positive or positive
    if not negatives:
        others = {key: name for key, name in estimated.items() if key != positive}
        partner = next((own[own[0] == positive] for own in PAIRS if positive in own), None)
        negatives = others if len(others) == 1 else {partner: partner} if partner else {}
    other = next(iter(negatives.values())) if len(negatives) == 1 else f"Not {name}"
    predicted = None
    if called and model.predicted:
        # With `rest`, any other label is negative, once some label shows that the two columns are coded alike.
        accepted = estimated if is_rest and not estimated.keys().isdisjoint(truth.keys) else negatives
        choices = f"one of {listed([name, *negatives.values()])}"
        predicted = _predicted(view, model.predicted, called, positive, set(accepted), choices)
    return Classes((real.get(positive, name), other), truth.among({positive}), predicted)


def _predicted(view: View, column: str, called: Labels, positive: str, negatives: set[str], choices: str) -> Flags:
    estimated = called.present().keys()
    classes = {positive, *negatives}
    # True and false may stand for 1 and 0, but -1 among 0 and 1 could be a refusal to decide.
    well_known = all(any(keys <= set(pair) for pair in PAIRS) for keys in (classes, estimated))
    if well_known and not (estimated | classes) >= {"0", "-1"}:
        return called.among({key for key in estimated if POLARITY[key] == POLARITY[positive]})
    hint = "If the column holds scores, name it with `score`. " if len(estimated) > 5 else ""
    view.refuse(column, called.among(estimated - classes), f"{{}} is not a class. {hint}Write {choices}.")
    return called.among({positive})


def disagreements(a: Labels, b: Labels) -> Flags:
    """The rows at which two files give different labels. A blank contradicts nothing."""
    well_known = all(key in POLARITY for key in (*a.keys, *b.keys)) and max(len(a.keys), len(b.keys)) <= 2
    meaning = {key: POLARITY[key] if well_known else key for key in (*a.keys, *b.keys)}
    numbers = {value: number for number, value in enumerate(dict.fromkeys(meaning.values()))}
    first, second = (own.recoded({key: numbers[value] for key, value in meaning.items()}) for own in (a, b))
    return (first != second) & (np.minimum(first, second) >= 0)
