"""The rules of `grid_rules.py` as JSON Schema.

A schema cannot lay one level's keys over another's. So each rule names a combination that no model may have on any
data set, and `_some_cell` spells out every way in which the three levels could supply it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from reportlib.config import forms
from reportlib.config.forms import Form
from reportlib.config.patterns import DATASET, RUN
from reportlib.config.unset import ALWAYS_INHERITED, LABEL_KEYS
from reportlib.config.values import FALSE_WORDS

_SET: Form = {"not": {"enum": [None, []]}}
_FALSE = forms.any_of({"enum": [False, 0]}, {"type": "string", "pattern": f"^{forms.in_any_case(FALSE_WORDS)}$"})


def has(key: str, form: Form | None = None) -> Form:
    """The key is set: to a value of this form, if one is given."""
    if form is None:
        form = {} if key in LABEL_KEYS else _SET
    return {"required": [key], "properties": {key: form}}


def lacks(key: str, form: Form | None = None) -> Form:
    """The key is not set, or not to a value of this form."""
    return {"not": has(key, form)}


def all_of(*rules: Form) -> Form:
    """Every one of the rules holds."""
    asked = [rule for rule in rules if rule]
    if len(asked) > 1:
        return {"allOf": asked}
    return asked[0] if asked else {}


def each(key: str, rule: Form) -> Form:
    """The rule holds for every entry of `models`, or of `datasets`."""
    return {"properties": {key: {"items": rule}}}


def _some(key: str, rule: Form) -> Form:
    return has(key, {"type": "array", "contains": rule})


_TWO_OR_MORE: Form = {"type": "array", "minItems": 2}
SEVERAL_DATASETS = has("datasets", forms.any_of(_TWO_OR_MORE, {"type": "object", "additionalProperties": _TWO_OR_MORE}))


class _Holds(NamedTuple):
    """The value of a key that holds in a cell has this form."""

    key: str
    form: Form
    when_unset: bool = False  # whether that is so if no level sets the key


_LABELLED = _Holds("labelled", {"not": _FALSE}, when_unset=True)
_UNLABELLED = _Holds("labelled", _FALSE)
_NO_ID = _Holds("id", {"not": _SET}, when_unset=True)
_WITH_ROWS = lacks("counts")
HAS_SCORES_TO_CUT = forms.any_of(has("score"), has("scores", all_of(_SET, {"maxProperties": 2})))


def grid_rules() -> list[Form]:
    """What must hold for each model on each data set."""
    rule_form: Form = {"$ref": "#/$defs/Rule"}
    any_rule = _Holds("threshold", rule_form)
    needs_truth = _Holds("threshold", all_of(rule_form, {"not": {"type": "object", "required": ["top"]}}))
    refused = [
        all_of(has("datasets"), _some("models", has("counts"))),
        all_of(has("tune_on"), lacks("datasets")),
        _some_rows(_Holds("file", forms.NULL, when_unset=True)),
        _some_rows(_Holds("truth", forms.NULL, when_unset=True), _LABELLED),
        _some_rows(_Holds("run", _SET), _NO_ID),
        _some_rows(_file_with(RUN), _NO_ID),
        all_of(lacks("datasets"), _some_rows(_file_with(DATASET))),
        all_of(has("features"), {"not": _some_rows(_LABELLED)}),
        all_of(has("slices"), {"not": _some_cell([_LABELLED], _WITH_ROWS)}),
        all_of(SEVERAL_DATASETS, lacks("tune_on"), _some_tuned(any_rule)),
        all_of({"not": SEVERAL_DATASETS}, _some_tuned(needs_truth, _UNLABELLED)),
    ]
    return [{"not": combination} for combination in refused]


def _file_with(pattern: str) -> _Holds:
    return _Holds("file", {"type": "string", "pattern": re.escape(pattern)})


def _some_rows(*conditions: _Holds) -> Form:
    """Rows that are read meet the conditions: a model's or, if no model has any, those for `features`."""
    only_features = all_of(has("features"), {"not": _some("models", _WITH_ROWS)})
    return forms.any_of(_some_cell(conditions, _WITH_ROWS), all_of(only_features, _some_cell(conditions, None)))


def _some_tuned(*conditions: _Holds) -> Form:
    """A model whose scores a rule would cut meets the conditions."""
    return _some_cell(conditions, all_of(HAS_SCORES_TO_CUT, lacks("predicted")))


def _some_cell(conditions: Sequence[_Holds], model: Form | None) -> Form:
    """A model of this form meets the conditions on some data set. With None, a data set itself does."""
    if model is None:
        return _some_base(conditions)
    ways = []
    for asked, inherited in _splits(conditions):
        ways.append(all_of(_some("models", all_of(model, *asked)), _some_base(inherited)))
    return forms.any_of(*ways)


def _some_base(conditions: Sequence[_Holds]) -> Form:
    """Some data set, laid over the top, meets the conditions. Without a list of data sets, the top alone does."""
    if not conditions:
        return {}
    # A data set's threshold is null at most, and then the top's holds.
    held = [condition for condition in conditions if condition.key == "threshold"]
    others = [condition for condition in conditions if condition.key != "threshold"]
    ways = [all_of(lacks("datasets", {"type": "array", "minItems": 1}), *map(_at_the_top, others))]
    for asked, inherited in _splits(others):
        ways.append(all_of(_some("datasets", all_of(*asked)), *map(_at_the_top, inherited)))
    return all_of(*map(_at_the_top, held), forms.any_of(*ways))


def _splits(conditions: Sequence[_Holds]) -> Iterator[tuple[list[Form], list[_Holds]]]:
    """Each way for an entry to meet some conditions itself: what that asks of it, and the ones that it inherits."""
    for choices in product([True, False], repeat=len(conditions)):
        asked, inherited = [], []
        for condition, is_set_here in zip(conditions, choices, strict=True):
            written = _SET if condition.key in ALWAYS_INHERITED else {}
            if is_set_here:
                asked.append(has(condition.key, all_of(written, condition.form)))
            else:
                asked.append(lacks(condition.key, written))
                inherited.append(condition)
        yield asked, inherited


def _at_the_top(condition: _Holds) -> Form:
    if condition.when_unset:
        return {"properties": {condition.key: condition.form}}
    return has(condition.key, condition.form)
