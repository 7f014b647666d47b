"""Encodes the engine's dataclasses as JSON. Their field names are the storage format.

A field is left out if its value is empty and equals its default, so such defaults are
part of the format too.

A translatable phrase is stored as its English text, which SQL and older releases can
read. The dataclass then gets an extra field, `phrases`, which maps each such text to
its key and details.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from typing import Any, Final, cast

from mashumaro.codecs import BasicDecoder
import orjson

from ..phrases import Phrase, say
from .format1 import UPGRADES

PHRASES: Final = "phrases"
_KEY: Final = "@"

# A cache of decoders, each compiled on first use.
_decoders: dict[type, BasicDecoder[Any]] = {}


@cache
def _defaults(type_: Any) -> list[tuple[str, object]]:
    """Return a dataclass's fields, each with its default or with MISSING."""
    return [
        (f.name, f.default if f.default_factory is MISSING else f.default_factory())
        for f in fields(type_)
    ]


def _plain(phrases: dict[str, Phrase], value: object) -> object:
    """Convert a value that orjson passes to us, collecting phrases in `phrases`."""
    if is_dataclass(value):
        return {
            name: each
            for name, default in _defaults(cast("Hashable", type(value)))
            if (each := getattr(value, name)) or each != default
        }
    match value:
        case tuple() | list():
            return list(value)
        case str():
            text = str.__str__(value)
            if isinstance(value, Phrase):
                phrases[text] = value
            return text
        case frozenset():
            return sorted(value)
        case dict():
            return dict(value)
        case int():
            return int(value)
    raise TypeError(f"A {type(value).__name__} cannot be stored")


def _dump(value: object) -> tuple[bytes, dict[str, Phrase]]:
    """Return a value's JSON, and the phrases in it by their English text."""
    phrases: dict[str, Phrase] = {}
    option = orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(value, partial(_plain, phrases), option), phrases


def _with_phrases(value: object) -> object:
    """Encode each outermost dataclass in a value, adding its `phrases` field."""
    if isinstance(value, list | tuple):
        return [_with_phrases(each) for each in value]
    if not is_dataclass(value):
        return value
    body, phrases = _dump(value)
    if not phrases:
        return orjson.Fragment(body)
    encoded_phrases = {
        english: _phrase_to_json(each) for english, each in phrases.items()
    }
    return orjson.Fragment(
        orjson.dumps(orjson.loads(body) | {PHRASES: encoded_phrases}, str)
    )


def _phrase_to_json(value: object) -> object:
    if isinstance(value, Phrase):
        return {_KEY: value.key} | {
            k: _phrase_to_json(v) for k, v in value.details.items()
        }
    return (
        [_phrase_to_json(each) for each in value] if isinstance(value, list) else value
    )


def _phrase_from_json(encoded: Any) -> Any:
    if isinstance(encoded, dict):
        return say(
            encoded.pop(_KEY), **{k: _phrase_from_json(v) for k, v in encoded.items()}
        )
    return (
        [_phrase_from_json(each) for each in encoded]
        if isinstance(encoded, list)
        else encoded
    )


def _restored(value: Any, phrases: dict[str, Phrase]) -> Any:
    match value:
        case str():
            return phrases.get(value, value)
        case list():
            return [_restored(each, phrases) for each in value]
        case dict():
            return {key: _restored(each, phrases) for key, each in value.items()}
    return value


def encode(value: object) -> str:
    """Return the JSON of dataclasses and plain values."""
    text, phrases = _dump(value)
    # Most batches contain no phrase, and so skip the slower encoding of each row.
    return (_dump(_with_phrases(value))[0] if phrases else text).decode()


def decode[T](type_: type[T], text: str, **columns: object) -> T:
    """Decode JSON as a type.

    `columns` supplies the fields that have their own SQL columns.
    """
    if type_ not in _decoders:
        _decoders[type_] = BasicDecoder(type_)
    decoder: BasicDecoder[T] = _decoders[type_]
    row, upgrade = orjson.loads(text), UPGRADES.get(type_)
    if columns:
        row |= columns
    if isinstance(row, dict) and PHRASES in row:
        phrases = {}
        for english, encoded in row.pop(PHRASES).items():
            # If this release does not know the phrase, keep its English text.
            with suppress(LookupError, ValueError):
                phrase = _phrase_from_json(encoded)
                phrases[english] = Phrase(english, phrase.key, phrase.details)
        row = _restored(row, phrases)
    return decoder.decode(upgrade(row) if upgrade else row)
