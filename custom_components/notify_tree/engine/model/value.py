"""Dataclasses for the values that every send makes."""

from collections import deque
from dataclasses import dataclass, field
from itertools import repeat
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
    deque(map(setattr, repeat(copy), names, read(original)), maxlen=0)
    for name, each in changes.items():
        setattr(copy, name, each)
    return copy
