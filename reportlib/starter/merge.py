"""One config from the drafts of every route through the open questions, so that filling in its blanks is enough.

What all drafts agree on is written. Any other key is a blank, and each choice beside it says which routes it is for:
drafts with `positive: ill` and `positive: 1` give the choices `ill (if truth is diagnosis)` and `1 (if truth is
relapse)`. Where the drafts' models cannot be merged key by key, `models` is one blank, whose choices are whole lists.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from reportlib.config.schema import Inherited
from reportlib.data.names import WELL_KNOWN_PAIRS
from reportlib.starter.columns import some_of
from reportlib.starter.interview import Answer, Route
from reportlib.starter.settings import MOST_LISTED, Choice, Keys, Question, Value, blanks, fillings, on_one_line

UNSET: Keys = {"negative": [], "keep_labels": []}  # for these, null is a label
FOLLOWS = "Take the line that goes with your other answers."
OF_THE_TRUTH = ("positive", "negative", "keep_labels")  # these stand at the top even for one model
OF_THE_ROWS = ("where", "id", "run", "reader", "cluster")
MOST_LINES, SHORT_LINE = 8, 150  # beside the blank of `models`; past the first few, only short lists fit the screen


class Offers(NamedTuple):
    """What is written as comments."""

    models: Sequence[Choice] = ()  # further entries
    traffic: Choice | None = None  # `datasets`, in place of `file`
    groups: Sequence[str] = ()


class Draft(NamedTuple):
    top: Keys
    models: list[Keys]
    offers: Offers
    open: list[Question]  # those whose answers can be written only as a whole list of models


def one_config(drafts: Mapping[Route, Draft]) -> tuple[Keys, Offers]:
    """The offers are those of the likeliest route."""
    offers = next(iter(drafts.values())).offers
    _drop_obvious_positives([entry for draft in drafts.values() for entry in draft.models])
    shapes = {tuple("positive" in entry for entry in draft.models) for draft in drafts.values()}
    if len(shapes) > 1 or any(draft.open for draft in drafts.values()):  # no null can make up for these
        return _with_models_as_one_blank(drafts), offers._replace(models=())
    in_each_place = zip(*(draft.models for draft in drafts.values()), strict=True)
    models = [_merge_keys(dict(zip(drafts, entries, strict=True))) for entries in in_each_place]
    shared = _shared(models, offers.models)
    top = _merge_keys({route: draft.top for route, draft in drafts.items()})
    return top | shared | {"models": [_without(shared, model) for model in models]}, offers


def _drop_obvious_positives(entries: Sequence[Keys]) -> None:
    """All or none, since the drafts of several routes can be merged only if they agree on having the key."""
    obvious = [pair[0] for pair in WELL_KNOWN_PAIRS]
    if all(entry["positive"] in obvious for entry in entries if "positive" in entry):
        for entry in entries:
            entry.pop("positive", None)


def _shared(models: Sequence[Keys], offers: Sequence[Choice] = ()) -> Keys:
    """What all the models have is written, and filled in, once; unless an offer would inherit it wrongly."""
    first, *others = models
    inherited = Inherited.model_fields.keys() - {"file", *OF_THE_ROWS} if others else set()
    inherited.intersection_update(*(offer.value for offer in offers if isinstance(offer.value, dict)))
    candidates = _only({*inherited, *OF_THE_TRUTH}, first)
    return {key: value for key, value in candidates.items() if all(other.get(key) == value for other in others)}


def _only(keys: Collection[str], mapping: Keys) -> Keys:
    return {key: value for key, value in mapping.items() if key in keys}


def _without(keys: Collection[str], mapping: Keys) -> Keys:
    return {key: value for key, value in mapping.items() if key not in keys}


def _with_models_as_one_blank(drafts: Mapping[Route, Draft]) -> Keys:
    entries = [entry for draft in drafts.values() for entry in draft.models]
    to_the_top = set(_shared(entries))
    if all("positive" in _shared(draft.models) for draft in drafts.values()):
        to_the_top.update(OF_THE_TRUTH)
    to_the_models = set() if any("file" in entry for entry in entries) else _row_keys_that_follow(drafts)
    tops, lines = {}, {}
    for route, draft in drafts.items():
        tops[route] = _without(to_the_models, draft.top) | _only(to_the_top, draft.models[0])
        rows = _only(to_the_models, draft.top)
        lines[route] = _as_lines([_with_rows(_without(to_the_top, model), rows) for model in draft.models], draft.open)
    blank = _blank(lines)
    further = [choice for choice in blank.choices[MOST_LISTED:MOST_LINES] if len(choice.name) <= SHORT_LINE]
    return _merge_keys(tops) | {"models": replace(blank, choices=[*blank.choices[:MOST_LISTED], *further])}


def _row_keys_that_follow(drafts: Mapping[Route, Draft]) -> set[str]:
    """Those, such as `run`, that differ by route and are no question. Inside the lists, they need no blanks."""
    differing = blanks(_merge_keys({route: _only(OF_THE_ROWS, draft.top) for route, draft in drafts.items()}))
    return set(differing) - {key for draft in drafts.values() for key in blanks(draft.top)}


def _with_rows(model: Keys, rows: Keys) -> Keys:
    conditions = [keys["where"] for keys in (rows, model) if "where" in keys]
    where = {column: value for own in conditions if isinstance(own, dict) for column, value in own.items()}
    return model | rows | ({"where": where} if where else {})


def _as_lines(models: Sequence[Keys], questions: Sequence[Question]) -> Question:
    """A line for each positive class. Any other question in it shows its likeliest answer, to be checked."""
    text = " ".join(dict.fromkeys(question.text for question in questions)) or FOLLOWS
    to_check = ", ".join(dict.fromkeys(key for key in blanks(models) if key != "positive"))
    notes = {question.text: question.choices[0].evidence for question in questions}
    evidence = "; ".join(filter(None, [*notes.values(), to_check and f"check {to_check}"]))
    lines = [
        [model | {"positive": positive} if "positive" in model else model for model in models]
        for positive in fillings(models[0].get("positive"))
    ]
    return Question(text, [Choice(next(fillings(line)), evidence) for line in lines], "another list like these")


def _merge_keys(drafts: Mapping[Route, Mapping[str, Value]]) -> Keys:
    keys = dict.fromkeys(key for draft in drafts.values() for key in draft)
    return {key: _merge_values({route: own.get(key, UNSET.get(key)) for route, own in drafts.items()}) for key in keys}


def _merge_values(values: Mapping[Route, Value]) -> Value:
    first, *others = values.values()
    if not isinstance(first, Question | Mapping) and all(other == first for other in others):
        return first
    mappings = {route: value for route, value in values.items() if isinstance(value, Mapping)}
    have_the_same_keys = len(mappings) == len(values) and len(set(map(frozenset, mappings.values()))) == 1
    return _merge_keys(mappings) if have_the_same_keys else _blank(values)


def _blank(values: Mapping[Route, Value]) -> Question:
    """One question with the choices of all the routes, each listed once, beside its condition."""
    questions = [value for value in values.values() if isinstance(value, Question)]
    alike: dict[str, dict[Route, Choice]] = {}  # a null is one choice, whatever each route calls it
    for route, value in values.items():
        choices = value.listed if isinstance(value, Question) else map(Choice, islice(fillings(value), MOST_LISTED))
        for choice in choices:
            alike.setdefault(on_one_line([choice.value, choice.value and choice.label]), {})[route] = choice
    own_topics = {question.topic for question in questions} if len(questions) == len(values) else set()
    listed = []
    for by_route in alike.values():
        choice = max(by_route.values(), key=lambda choice: bool(choice.evidence))
        label = choice.label if choice.label != choice.value else ""
        notes = [_condition(by_route.keys(), values.keys(), own_topics), label, choice.evidence]
        if len({one.evidence for one in by_route.values()}) > 1:  # such as an AUC for each truth
            alike_in_evidence = [route for route in by_route if by_route[route].evidence == choice.evidence]
            notes[-1] += f" {_condition(alike_in_evidence, by_route.keys(), own_topics)}".rstrip()
        listed.append(Choice(choice.value, "; ".join(filter(None, notes))))
    if not questions:
        return Question(FOLLOWS, listed)
    first = questions[0]
    others = some_of(choice.name for choice in first.choices if choice.value and choice not in first.listed)
    return Question(first.text, listed, first.typed or (others and f"another, such as {others}"))


def _condition(routes: Collection[Route], every: Collection[Route], own_topics: Collection[str]) -> str:
    """What tells these routes from the rest, such as `if truth is a or truth is b`. A blank omits its own topic."""
    others = [route for route in every if route not in routes]
    limiting = {answer.topic for answer in set().union(*every).difference(*routes)}
    reasons: list[list[Answer]] = []
    for route in routes:
        if not any(set(answers) <= set(route) for answers in reasons):
            reasons.append(_deciding_answers(route, others, limiting))
    texts = [" and ".join(str(answer) for answer in answers if answer.topic not in own_topics) for answers in reasons]
    return f"if {' or '.join(dict.fromkeys(texts))}" if all(texts) else ""


def _deciding_answers(route: Route, others: Collection[Route], limiting: Collection[str]) -> list[Answer]:
    """Those that tell the route from all the others, with the earlier ones whose topics limit what can follow."""
    answers = list(route)
    for answer in reversed(route):
        fewer = [one for one in answers if one != answer]
        leads_on = answer != answers[-1] and answer.topic in limiting
        if not leads_on and not any(set(fewer) <= set(other) for other in others):
            answers = fewer
    return answers
