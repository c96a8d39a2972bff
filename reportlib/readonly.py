"""`@readonly`, which stands wherever `@dataclass(frozen=True)` would.

`dataclass` compiles six methods for each frozen class, which for ours takes a seventh of a small build. Here it
compiles `__init__` alone, the other methods are shared, and it is mypy that refuses an assignment.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, dataclass_transform, overload

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Class = TypeVar("Class", bound=type)


@overload
def readonly(cls: Class, /) -> Class: ...
@overload
def readonly(*, eq: bool = True, kw_only: bool = False) -> Callable[[Class], Class]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def readonly(cls: type | None = None, /, *, eq: bool = True, kw_only: bool = False) -> object:
    """Make a dataclass. With `eq`, two instances are equal if their fields are; arrays need `eq=False`."""
    if cls is None:
        return partial(readonly, eq=eq, kw_only=kw_only)
    dataclass(cls, eq=False, repr=False, kw_only=kw_only)
    compared = attrgetter("__class__", *(field.name for field in fields(cls) if field.compare))

    def equals(self: object, other: object) -> object:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    methods: dict[str, object] = {"__repr__": _repr}
    if eq:
        methods |= {"__eq__": equals, "__hash__": lambda self: hash(compared(self))}
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls


def _repr(self: "DataclassInstance") -> str:
    shown = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self) if field.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
