"""`Phrase`, a translatable string, and `Language`, which renders it. English is built in."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from importlib.resources import files
import json
import re
from typing import Any, Final, Self, cast

_FOLDER: Final = files(__package__)
LANGUAGES: Final = tuple(
    sorted(
        each.name.removesuffix(".json")
        for each in _FOLDER.iterdir()
        if each.name.endswith(".json")
    )
)

type Details = Mapping[str, Any]


class Shape(StrEnum):
    """The keys of phrases that code formats, such as times and lists, with no template."""

    BEGINNING = "@beginning"
    CLOCK = "@clock"
    DURATION = "@duration"
    HA_WORD = "@ha_word"
    JOINED = "@joined"
    LINE = "@line"
    LIST = "@list"
    NUMBER = "@number"


class Phrase(str):
    """An English string that carries its key and details, so that it can be translated later."""

    __slots__ = ("details", "key")
    key: str
    details: Details

    def __new__(cls, english: str, key: str, details: Details) -> Self:
        """Attach the key and details. A string method's result has neither."""
        phrase = super().__new__(cls, english)
        phrase.key, phrase.details = key, details
        return phrase

    def __str__(self) -> str:
        """Return the phrase itself, so that `str(error)` keeps the key."""
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, Details]]:
        """Keep the key and details when the phrase is copied or pickled."""
        return type(self), (super().__str__(), self.key, self.details)


class Language:
    """Puts phrases into words. This base class has the rules of English."""

    def __init__(self, code: str, templates: Mapping[str, str]) -> None:
        """Keep the language's code and its templates."""
        self.code = code
        self._templates = templates

    @property
    def templates(self) -> Mapping[str, str]:
        """Return the language's templates, by key."""
        return self._templates

    def say(self, key: str, /, **details: object) -> str:
        """Return a phrase in this language."""
        return self.translate(say(key, **details))

    def translate[T](self, value: T) -> T:
        """Return a text or a JSON value with each of its phrases in this language."""
        return value

    def render(self, key: str, details: Details) -> str:
        """Return the words for a key, from details that are in this language already."""
        if not key.startswith("@"):
            return self._sentence(key, details)
        match Shape(key):
            case Shape.BEGINNING:
                return str(details["text"][: details["length"]])
            case Shape.CLOCK:
                at = datetime.fromisoformat(details["at"])
                return self._clock(at, dated=details["dated"])
            case Shape.DURATION:
                return self._duration(details)
            case Shape.HA_WORD:
                return self._ha_word(details["key"], details["english"])
            case Shape.JOINED:
                return str(details["between"]).join(details["parts"])
            case Shape.LINE:
                return _line(details["text"], details["width"])
            case Shape.LIST:
                return self._list(details["items"])
            case Shape.NUMBER:
                return self._number(details["digits"])

    def _sentence(self, key: str, details: Details) -> str:
        return self._template(key, details).format_map(details)

    def _template(self, key: str, details: Details) -> str:
        """Pick among a key's templates, by the details `form` and `count`."""
        templates = self._templates
        if "form" in details and (named := f"{key}.{details['form']}") in _ENGLISH:
            key = named
        if (count := str(details.get("count"))).isdecimal():
            return templates.get(f"{key}.{self._plural(int(count))}") or templates[key]
        return templates[key]

    def _plural(self, count: int) -> str:
        return "one" if count == 1 else "other"

    def _clock(self, at: datetime, *, dated: bool) -> str:
        return f"{at:%Y-%m-%d %H:%M}" if dated else f"{at:%H:%M}"

    def _duration(self, amounts: Mapping[str, int]) -> str:
        symbols = {"day": "days", "hour": "h", "minute": "min", "second": "s"}
        return " ".join(f"{n} {symbols[unit]}" for unit, n in amounts.items())

    def _ha_word(self, key: str, english: str) -> str:
        return english

    def _list(self, items: Sequence[str]) -> str:
        return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))

    def _number(self, digits: str) -> str:
        return digits


def _line(text: str, width: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= width else f"{words[: width - 1]}…"


def read_templates(code: str) -> Mapping[str, str]:
    """Read a language's templates from its JSON file. This blocks."""
    return cast("dict[str, str]", json.loads((_FOLDER / f"{code}.json").read_bytes()))


_ENGLISH: Final = read_templates("en")
ENGLISH: Final = Language("en", _ENGLISH)


def say(key: str, /, **details: object) -> str:
    """Return a phrase. The details `form` and `count` pick among its templates."""
    return Phrase(ENGLISH.render(key, details), key, details)


@lru_cache(maxsize=64)
def base_of(tag: str) -> str | None:
    """Return the language that serves a tag such as `de-CH`, if there is one."""
    base = re.split(r"[-_]", tag.strip().casefold())[0]
    return base if base in LANGUAGES else None
