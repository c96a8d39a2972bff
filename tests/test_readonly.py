"""`@readonly` beside the frozen dataclass that it stands for."""

from dataclasses import dataclass, field, replace
from itertools import product

from reportlib.readonly import readonly


def declared_with(decorator):
    @decorator
    class Point:
        x: int
        y: int = 0
        note: str = field(default="", compare=False, repr=False)

    @decorator
    class Marked(Point):
        pass

    return [Point(1), Point(1, note="same"), Point(1, 2), replace(Point(3, 2), x=1), Marked(1), (1, 0)]


def test_equality_hashing_and_repr_are_a_frozen_dataclasses():
    ours, theirs = declared_with(readonly), declared_with(dataclass(frozen=True))
    assert [a == b for a, b in product(ours, ours)] == [a == b for a, b in product(theirs, theirs)]
    assert len(set(ours)) == len(set(theirs)) == 4
    assert [*map(repr, ours)] == [*map(repr, theirs)]


def test_without_eq_an_instance_equals_only_itself():
    assert len(set(declared_with(readonly(eq=False)))) == 6
