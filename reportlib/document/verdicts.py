"""What the tests between models show, in words. A difference that is not clear is never called no difference."""

from collections.abc import Mapping, Sequence

from reportlib.document.context import Context
from reportlib.notation import joined
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult

MEASURES = {"auc": "AUC", "accuracy": "accuracy", "micro_f1": "micro F1"}  # as a sentence names them
# Past these, a sentence counts what it would otherwise list.
MOST_LEADS = 6
MOST_NAMES = 3


def is_tested(comparison: Comparison, key: str) -> bool:
    """Whether the difference in this measure has a p-value."""
    return key in comparison.metrics and comparison.metrics[key].p_adjusted is not None


def is_clear(context: Context, comparison: Comparison, key: str) -> bool:
    """Whether the difference in this measure is significant, after adjusting for the number of pairs."""
    p = comparison.metrics[key].p_adjusted if key in comparison.metrics else None
    return p is not None and p < 1 - context.audit.confidence


def _winner_and_loser(comparison: Comparison, key: str) -> tuple[str, str]:
    if (comparison.metrics[key].value or 0) > 0:
        return comparison.a, comparison.b
    return comparison.b, comparison.a


def verdict(context: Context, comparisons: Sequence[Comparison], key: str) -> str:
    """A clause on which models are clearly ahead in this measure. It is empty if no pair was tested."""
    tested = [comparison for comparison in comparisons if is_tested(comparison, key)]
    if not tested:
        return ""
    clear = [comparison for comparison in tested if is_clear(context, comparison, key)]
    if not clear:
        return "these data show no clear difference"
    beaten_by: dict[str, list[str]] = {}
    for comparison in clear:
        winner, loser = _winner_and_loser(comparison, key)
        beaten_by.setdefault(winner, []).append(loser)

    ranking = _full_ranking(tested, beaten_by)
    if len(ranking) > 2:
        return f"every difference is clear: {ranking[0]} leads, then {', then '.join(ranking[1:])}"
    unclear = len(tested) - len(clear)
    if len(clear) <= MOST_LEADS:
        return _each_lead(beaten_by, unclear)
    if unclear:
        return f"{len(clear)} of {len(tested)} differences are clear"
    return "every difference is clear"


def _full_ranking(tested: Sequence[Comparison], beaten_by: Mapping[str, Sequence[str]]) -> list[str]:
    """The models, best first, if each is clearly ahead of all that follow it. Otherwise none."""
    wins = {name: len(beaten_by.get(name, ())) for pair in tested for name in (pair.a, pair.b)}
    if sorted(wins.values()) != list(range(len(wins))):
        return []
    return sorted(wins, key=lambda name: -wins[name])


def _each_lead(beaten_by: Mapping[str, Sequence[str]], unclear: int) -> str:
    clauses = [f"{winner} is clearly ahead of {joined(losers)}" for winner, losers in beaten_by.items()]
    if unclear == 1:
        clauses.append("the other difference is not clear")
    elif unclear:
        clauses.append(f"the other {unclear} differences are not clear")
    return "; ".join(clauses)


def standing(context: Context, model: ModelResult, rivals: Sequence[ModelResult], key: str) -> str:
    """A sentence on whether the tests bear out the lead of the model with the highest value."""
    beaten: list[str] = []
    close: list[str] = []
    for comparison in context.audit.comparisons:
        if model.name not in (comparison.a, comparison.b) or not is_tested(comparison, key):
            continue
        winner, loser = _winner_and_loser(comparison, key)
        if winner != model.name:
            close.append(winner)
        elif is_clear(context, comparison, key):
            beaten.append(loser)
        else:
            close.append(loser)
    untested = [rival.name for rival in rivals if rival.name not in beaten + close]

    clauses = []
    if beaten:
        clauses.append(f"is clearly ahead of {_named(beaten)}")
    if close:
        clauses.append(f"cannot be told apart from {_named(close)} on these data")
    if untested:
        clauses.append(f"was not tested against {_named(untested)}")
    if not clauses:
        return ""
    conjunction = "but" if beaten else "and"
    return f"In {MEASURES[key]} it {joined(clauses, conjunction)}."


def _named(names: Sequence[str]) -> str:
    return joined(names) if len(names) <= MOST_NAMES else f"{len(names)} other models"
