"""The engine's dataclasses as JSON. Their field names are the storage format."""

from typing import Any

from mashumaro.codecs import BasicDecoder
import orjson

from .format1 import UPGRADES

# Each is compiled when it is first needed.
_decoders: dict[type, BasicDecoder[Any]] = {}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, frozenset):
        return sorted(value)
    raise TypeError(f"A {type(value).__name__} cannot be stored")


def encode(value: object) -> str:
    """Return the JSON of dataclasses and plain values."""
    return orjson.dumps(value, default=_plain).decode()


def decode[T](type_: type[T], text: str) -> T:
    """Return the dataclass that some JSON stands for."""
    if type_ not in _decoders:
        _decoders[type_] = BasicDecoder(type_)
    decoder: BasicDecoder[T] = _decoders[type_]
    row, upgrade = orjson.loads(text), UPGRADES.get(type_)
    return decoder.decode(upgrade(row) if upgrade else row)
