"""Which classes a model gets wrong, and what it takes them for."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult


class Mistake(NamedTuple):
    """A cell of the matrix off its diagonal."""

    real: str
    estimated: str
    mass: float
    share: float  # of the real class

    @property
    def gravity(self) -> float:
        """High if it is both common and a large share of its class, so that neither tiny nor huge classes lead."""
        return self.mass * self.share


def has_refusals_by_class(model: ModelResult) -> bool:
    """Whether some rows went unanswered, and enough for their real classes to be shown."""
    return model.abstains and bool(model.unanswered and model.unanswered.by_class)


def unanswered_in(model: ModelResult, real: str | None) -> float:
    """How much of a real class went unanswered, if that is shown."""
    return (model.unanswered.by_class or {}).get(real or "", 0) if model.unanswered else 0


def mistakes_of(model: ModelResult, real: str) -> list[Mistake]:
    """What one class is taken for, the commonest first."""
    assert model.matrix
    row = model.matrix[real]
    total = model.class_masses[real]
    mistakes = [Mistake(real, name, mass, mass / total) for name, mass in row.items() if mass and name != real]
    return sorted(mistakes, key=lambda mistake: -mistake.mass)


def all_mistakes(model: ModelResult) -> list[Mistake]:
    return [mistake for result in model.classes for mistake in mistakes_of(model, result.name)]


def gravest_confusion(model: ModelResult) -> Mistake | None:
    """None if no class is ever taken for another."""
    return max(all_mistakes(model), key=lambda mistake: mistake.gravity, default=None)


def gravest_first(model: ModelResult) -> list[ClassResult]:
    """The classes by the gravity of all their errors together. A class with no rows comes last."""

    def gravity(result: ClassResult) -> float:
        recall = result.metrics["tpr"].value
        return -1 if recall is None else model.class_masses[result.name] * (1 - recall) ** 2

    return sorted(model.classes, key=gravity, reverse=True)


def mostly_missed(classes: Iterable[ClassResult]) -> list[ClassResult]:
    """Those whose recall is clearly under half."""
    return [result for result in classes if (result.metrics["tpr"].high or 1) < 0.5]


def mostly_lost(model: ModelResult, classes: Iterable[ClassResult]) -> list[Mistake]:
    """Where one other class takes over half of a class, whose recall is clearly under half."""
    mistakes = (mistake for result in mostly_missed(classes) for mistake in mistakes_of(model, result.name))
    return [mistake for mistake in mistakes if mistake.share > 0.5]


def most_confused(mistakes: Sequence[Mistake], most: int) -> list[str]:
    """Both classes of the gravest mistakes."""
    names: dict[str, None] = {}
    for mistake in sorted(mistakes, key=lambda mistake: -mistake.gravity):
        with_pair = names | dict.fromkeys((mistake.real, mistake.estimated))
        if len(with_pair) > most:
            break
        names = with_pair
    return list(names)


def confused_together(names: Sequence[str], mistakes: Iterable[Mistake]) -> list[str]:
    """The classes in an order that keeps confused ones close.

    Each starts as a chain of its own. The most confused pair joins its two chains, turned so that the pair is as close
    as can be, and so on down (Pettis and Hansen 1990).
    """
    chain_of = {name: [name] for name in names}
    closeness: dict[tuple[str, str], float] = {}
    for real, estimated, _, share in mistakes:
        if real in chain_of and estimated in chain_of:
            pair = min(real, estimated), max(real, estimated)
            closeness[pair] = closeness.get(pair, 0) + share
    for a, b in sorted(closeness, key=lambda pair: -closeness[pair]):
        if chain_of[a] is not chain_of[b]:
            chain = _joined(chain_of[a], chain_of[b], a, b)
            chain_of |= dict.fromkeys(chain, chain)
    longest_first = sorted(chain_of.values(), key=len, reverse=True)
    return list(dict.fromkeys(name for chain in longest_first for name in chain))


def _joined(first: list[str], second: list[str], a: str, b: str) -> list[str]:
    ways = [head + tail for head, tail in product((first, first[::-1]), (second, second[::-1]))]
    return min(ways, key=lambda chain: chain.index(b) - chain.index(a))
