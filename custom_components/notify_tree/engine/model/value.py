"""Dataclasses for the values that every send makes."""

from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import Any, dataclass_transform

_READERS: dict[type, tuple[tuple[str, ...], attrgetter[Any]]] = {}


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(field,)
)
def value[T](cls: type[T]) -> type[T]:
    """Make a dataclass that mypy holds frozen. Freezing at run time triples its cost."""
    made = dataclass(slots=True, kw_only=True)(cls)
    names = tuple(vars(made)["__dataclass_fields__"])
    _READERS[made] = (names, attrgetter(*names))
    return made


def changed[T](original: T, changes: dict[str, Any]) -> T:
    """Return what `dataclasses.replace` would, at a third of its cost."""
    names, read = _READERS[cls := type(original)]
    copy = object.__new__(cls)
    for name, each in chain(zip(names, read(original), strict=True), changes.items()):
        setattr(copy, name, each)
    return copy
