"""Validates a notification's fields and size limits, the same way for every source."""

from collections.abc import Mapping
import re
from typing import Any, Final

from homeassistant.helpers.json import json_encoder_default
import orjson
import probatio

from ..const import DOMAIN
from ..engine import Actor, Choice, Priority, Request
from ..phrases import say
from . import values
from .mapping import Validator, lower_keys, read, without_blanks
from .times import positive_duration

MAX_BYTES: Final = 256 * 1024
MAX_DEPTH: Final = 16
MAX_NAME: Final = 256
MAX_ANSWERS: Final = 3
MAX_GAPS: Final = 32
# The most names in `to` or `via`. It is limited because each unknown name adds a row to
# the history.
MAX_NAMES: Final = 256

TOO_LARGE: Final = say("invalid.too_large", limit=MAX_BYTES // 1024)
_TOO_DEEP: Final = say("invalid.too_deep", limit=MAX_DEPTH)
_IMAGE: Final = re.compile(r"(camera|image)\.\w+|(?i:https?://).+|/.+")


def _optional(value: Any) -> str | None:
    return values.verbatim(value).strip() or None


def _name(value: Any) -> str | None:
    if len((name := _optional(value)) or "") > MAX_NAME:
        raise probatio.Invalid(say("invalid.too_long", limit=MAX_NAME))
    return name


def _type(value: Any) -> str | None:
    # Our own types are reserved, because they bypass some rules and holds.
    if (name := _name(value)) and name.casefold().startswith(f"{DOMAIN}."):
        raise probatio.Invalid(say("invalid.own_type"))
    return name


def _words(value: Any) -> str | None:
    text = values.verbatim(value)
    return text if text.strip() else None


def _source(value: Any) -> str | None:
    return None if value in ("", {}) else _name(values.node(value))


def _count(value: Any) -> int:
    """Count a value's items, so that a huge list can be refused before it is validated."""
    return len(value) if isinstance(value, list | tuple | set) else 1


def _names(value: Any) -> tuple[str, ...] | None:
    if _count(value) <= MAX_NAMES:
        names = values.words(without_blanks(value))
        if len(names) <= MAX_NAMES and all(len(name) <= MAX_NAME for name in names):
            return names or None
    raise probatio.Invalid(
        say("invalid.too_many_names", limit=MAX_NAMES, length=MAX_NAME)
    )


def _to(value: Any) -> tuple[str, ...]:
    # An empty list from a template must not make a private message public.
    if (names := _names(value)) is None:
        raise probatio.Invalid(say("invalid.nobody"))
    return names


def answer_label(value: Any) -> str:
    """Validate the id or the title of an answer."""
    # YAML reads an unquoted Yes and No as booleans.
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return _name(values.text(value)) or ""


def _choice(value: Any) -> Choice:
    if not isinstance(value, Mapping):
        return Choice(answer_label(value), answer_label(value))
    keys = {"id": answer_label, "title": answer_label, "escalate": values.boolean}
    given = read(value, keys)
    if not (id_ := given.get("id") or given.get("title")):
        raise probatio.Invalid(say("invalid.answer"))
    return Choice(id_, given.get("title") or id_, given.get("escalate", False))


def _answers(value: Any) -> tuple[Choice, ...]:
    if len(rows := without_blanks(value)) > MAX_ANSWERS:
        raise probatio.Invalid(say("invalid.too_many_answers", limit=MAX_ANSWERS))
    choices = values.one_or_many(_choice)(rows)
    if len({choice.id for choice in choices}) < len(choices):
        raise probatio.Invalid(say("invalid.answer_twice"))
    return choices


def _image(value: Any) -> str | None:
    if (image := _optional(value)) and not _IMAGE.fullmatch(image):
        raise probatio.Invalid(say("invalid.image"))
    return image


def _repeat(value: Any) -> tuple[float, ...] | None:
    if value is False or value in ("", {}):
        return None
    if _count(value) > MAX_GAPS:
        raise probatio.Invalid(say("invalid.too_many_durations", limit=MAX_GAPS))
    return values.one_or_many(positive_duration)(value) or None


def _plain(value: object) -> object:
    try:
        return json_encoder_default(value)
    except TypeError:
        return str(value)


def _free_data(value: Any) -> dict[str, Any]:
    """Return a copy that holds only JSON, and so reads the same after a restart."""
    if not isinstance(value, Mapping):
        raise probatio.Invalid(say("invalid.mapping"))
    try:
        encoded = orjson.dumps(dict(value), _plain, orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        cause = (
            _TOO_DEEP
            if "Recursion" in str(error)
            else say("invalid.json", cause=str(error))
        )
        raise probatio.Invalid(cause) from None
    if len(encoded) > MAX_BYTES:
        raise probatio.Invalid(TOO_LARGE)
    copy: dict[str, Any] = orjson.loads(encoded)
    level: list[Any] = [copy]
    for _ in range(MAX_DEPTH):
        level = [
            item
            for holder in level
            for item in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(item, dict | list)
        ]
        if not level:
            return copy
    raise probatio.Invalid(_TOO_DEEP)


# A validator gives None for a blank, which counts as left out.
FIELDS: Final[Mapping[str, Validator]] = {
    "message": _words,
    "title": _words,
    "source": _source,
    "type": _type,
    "priority": values.priority,
    "id": _name,
    "thread": _name,
    "to": _to,
    "via": _names,
    "ack": values.boolean,
    "answers": _answers,
    "repeat": _repeat,
    "url": _optional,
    "image": _image,
    "payload": _free_data,
    "data": _free_data,
    "expires_after": positive_duration,
    "occurred_at": values.timestamp,
}


def parse_request(fields: Mapping[str, Any], raised_by: Actor | None = None) -> Request:
    """Return the request that some fields describe, or raise probatio.Invalid."""
    # An alarm must ring even if its `to` is empty, as when a template yields nobody.
    given = read(fields, {**FIELDS, "to": _names})
    if given.get("priority") is not Priority.CRITICAL:
        read({"to": lower_keys(fields).get("to")}, FIELDS)
    given = {key: value for key, value in given.items() if value is not None}
    if not ("message" in given or "title" in given or "type" in given):
        raise probatio.Invalid(say("invalid.no_message"), ["message"])
    sizes = {key: _size(value) for key, value in given.items()}
    if sum(sizes.values()) > MAX_BYTES:
        raise probatio.Invalid(TOO_LARGE, [max(sizes, key=sizes.__getitem__)])
    return Request(**given, raised_by=raised_by)


def _size(value: object) -> int:
    return len(value.encode() if isinstance(value, str) else orjson.dumps(value))
