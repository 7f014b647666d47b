"""Validators that forgive how a value is written, and refuse what is ambiguous.

An error never quotes a value that could be a secret or an address.
"""

from collections.abc import Callable, Mapping
from math import isfinite
import re
from typing import Any, Final

from homeassistant.core import valid_entity_id
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.template import Template
import probatio

from ..engine import ANY_CHANNEL, HOME, NODE_KINDS, Priority
from ..phrases import say
from .mapping import Key, cores_errors_as_invalid, lower_keys, under, unknown
from .times import duration, quiet_hours, time_of_day, timestamp

__all__ = ["duration", "quiet_hours", "time_of_day", "timestamp"]

_PRIORITIES: Final = {each.word: each for each in Priority}
_EMAIL: Final = re.compile(r'[^\s@<>,;:"()\[\]\\]+@[^\s@<>,;:"()\[\]\\]+')
_PHONE: Final = re.compile(r"\+[1-9][0-9]{6,14}")
# "(0)" is the trunk prefix that is dialled only from within the country.
_PHONE_FILLER: Final = re.compile(r"\(0\)|[\s().\-/\u2010-\u2015]")
_NAME: Final = re.compile(r"\w[\w .-]{0,63}")


def verbatim(value: Any) -> str:
    """Return a value as untrimmed text. Refuse a list or mapping that no template made."""
    # Home Assistant parses a template's result, but `str` of it still gives the
    # rendered text.
    if isinstance(value, (dict, list)) and not hasattr(value, "render_result"):
        raise probatio.Invalid(say("invalid.text"))
    written = str(value)
    # A lone surrogate could be neither sent nor stored.
    return written if written.isascii() else written.encode(errors="replace").decode()


def text(value: Any) -> str:
    """Validate text that is not blank, and trim it."""
    if not (trimmed := verbatim(value).strip()):
        raise probatio.Invalid(say("invalid.empty"))
    return trimmed


def secret(value: Any) -> str:
    """Validate a password. It must be a string, since YAML turns an unquoted 0123 into 83."""
    if not isinstance(value, str):
        raise probatio.Invalid(say("invalid.text"))
    return verbatim(value)


def name(value: Any) -> str:
    """Validate the name of an entry, and return it in lower case."""
    if not _NAME.fullmatch(word := text(value).casefold()):
        raise probatio.Invalid(say("invalid.name"))
    return word


def boolean(value: Any) -> bool:
    """Validate true or false, in any of their usual spellings."""
    try:
        return cv.boolean(value)
    except probatio.Invalid:
        raise probatio.Invalid(say("invalid.boolean")) from None


def number(value: Any) -> float:
    """Validate a number, which may be written as text."""
    try:
        if not isinstance(value, bool) and isfinite(result := float(value)):
            return result
    except TypeError, ValueError, OverflowError:
        pass
    raise probatio.Invalid(say("invalid.number"))


def integer(least: int, most: int = 1_000_000) -> Callable[[Any], int]:
    """Return a validator of whole numbers in a range."""

    def validate(value: Any) -> int:
        if not ((result := number(value)).is_integer() and least <= result <= most):
            raise probatio.Invalid(say("invalid.integer", least=least, most=most))
        return int(result)

    return validate


port: Final = integer(1, 65535)


def one_of(*words: str) -> Callable[[Any], str]:
    """Return a validator of fixed words, in any letter case."""

    def validate(value: Any) -> str:
        if (word := text(value).casefold()) not in words:
            raise unknown("value", word, words)
        return word

    return validate


def one_or_many[T](validator: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """Return a validator of one value or a list."""

    def validate(value: Any) -> tuple[T, ...]:
        if not isinstance(value, list | tuple | set):
            return (validator(value),)
        items = []
        for index, item in enumerate(value):
            with under(index):
                if item is None:
                    raise probatio.Invalid(say("invalid.empty"))
                items.append(validator(item))
        return tuple(items)

    return validate


def at_least_one[T](validator: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """Return a validator of one value or a list that is not empty."""

    def validate(value: Any) -> tuple[T, ...]:
        if not (items := one_or_many(validator)(value)):
            raise probatio.Invalid(say("invalid.empty_list"))
        return items

    return validate


def entity_of(*domains: str) -> Callable[[Any], str]:
    """Return a validator of an entity id in one of some domains."""

    def validate(value: Any) -> str:
        entity_id = text(value).lower()
        if not valid_entity_id(entity_id) or entity_id.partition(".")[0] not in domains:
            raise probatio.Invalid(say("invalid.domain", domains=", ".join(domains)))
        return entity_id

    return validate


def words(value: Any) -> tuple[str, ...]:
    """Validate one name or several, as a list or with commas between them."""
    written = (each.split(",") for each in one_or_many(verbatim)(value))
    return tuple(word for each in written for word in map(str.strip, each) if word)


def priority(value: Any) -> Priority:
    """Validate a priority."""
    if (found := _PRIORITIES.get(word := text(value).casefold())) is None:
        raise unknown("priority", word, _PRIORITIES)
    return found


def min_priorities(value: Any) -> dict[str, Priority]:
    """Validate `min_priority`: one priority, or a mapping from channel to priority."""
    if not isinstance(value, Mapping):
        return {ANY_CHANNEL: priority(value)}
    by_channel = {}
    for channel, least in lower_keys(value).items():
        with under(channel):
            by_channel[channel] = priority(least)
    return by_channel


def email(value: Any) -> str:
    """Validate one e-mail address."""
    if not _EMAIL.fullmatch(address := text(value)):
        raise probatio.Invalid(say("invalid.email"))
    return address


def phone(value: Any) -> str:
    """Validate an international phone number, and return it in E.164."""
    if not isinstance(value, str):
        raise probatio.Invalid(say("invalid.phone_unquoted"))
    if not _PHONE.fullmatch(digits := _PHONE_FILLER.sub("", value)):
        raise probatio.Invalid(say("invalid.phone"))
    return str(digits)


def host(value: Any) -> str:
    """Validate a server's name or IP address."""
    if "/" in (written := text(value)) or written.count(":") == 1:
        raise probatio.Invalid(say("invalid.host", port=Key("port")))
    return written


def http_url(value: Any) -> str:
    """Validate a web address."""
    try:
        return cv.url(text(value))
    except probatio.Invalid, ValueError:
        raise probatio.Invalid(say("invalid.url")) from None


def template(value: Any) -> Template:
    """Validate a template of Home Assistant's."""
    with cores_errors_as_invalid():
        return cv.template(verbatim(value))


def node(value: Any) -> str:
    """Validate one node, which may come from a target picker. It need not exist."""
    found = one_or_many(text)(_picked(value) if isinstance(value, Mapping) else value)
    if len(found) != 1:
        raise probatio.Invalid(say("invalid.one_place"))
    return found[0]


def nodes(value: Any) -> tuple[str, ...]:
    """Validate a setting's places, such as `area:kitchen`. A bare `kitchen` is refused."""
    found = [
        place
        for each in one_or_many(lambda item: item)(value)
        for place in (_picked(each) if isinstance(each, Mapping) else [text(each)])
    ]
    for place in map(str.casefold, found):
        kind, colon, rest = map(str.strip, place.partition(":"))
        if colon and kind not in (*NODE_KINDS, "entity"):
            raise unknown("place_kind", kind, NODE_KINDS)
        if not (rest or place == HOME or valid_entity_id(place)):
            raise probatio.Invalid(say("invalid.place"))
    return tuple(found)


def _picked(target: Mapping[Any, Any]) -> list[str]:
    """Return the nodes of `{area_id: [kitchen]}`, or of YAML's `{area: kitchen}`."""
    found: list[str] = []
    for key, ids in lower_keys(target).items():
        kind = one_of(*NODE_KINDS, "entity")(key.removesuffix("_id"))
        prefix = "" if kind == "entity" else f"{kind}:"
        found += (prefix + each for each in one_or_many(text)(ids or ()))
    return found
