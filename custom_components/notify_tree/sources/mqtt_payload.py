"""Parses an MQTT message into a request to raise, acknowledge or resolve."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum, auto
import json
import re
from typing import Any, Final, cast

import probatio

from ..engine import Actor, Priority, Request
from ..phrases import joined, say
from ..schema.mapping import describe_invalid
from ..schema.request import MAX_DEPTH
from .mqtt_fields import CRITICAL_PRIORITY, is_critical, read_fields
from .mqtt_huge_payloads import shortened

KINDS: Final = frozenset({"area", "device", "floor", "label"})
REPLY_KEYS: Final = ("id", "thread", "person", "answer")

_MOST_DIGITS: Final = 19
_FENCE: Final = "```"
# Matches the whitespace, code fence or comments before a JSON object, but not before a
# template or a {placeholder}. Without this, such an object would be read as plain text
# and lose its priority and audience.
_BEFORE_OBJECT: Final = re.compile(
    rf"(?:\s+|{_FENCE}\w*|//.*)*+" + r"(?=\{(?![{%#]|\w[\w .-]*\}))"
)
# Finds the key `priority` with a critical value, in any kind of quotes or none.
_SAYS_CRITICAL: Final = re.compile(
    rf"""(?:[{{,]\s*|["'“„‘]){CRITICAL_PRIORITY}""", re.IGNORECASE
)
# A picture in base64, which would push an alarm's words out of sight.
_BASE64: Final = re.compile(r"(?<![\w+/=])[\w+/=]{200,}")


class TopicAction(StrEnum):
    """The part of a topic that follows the prefix."""

    RAISE = auto()
    ACKNOWLEDGE = auto()
    RESOLVE = auto()


class Unreadable(Exception):
    """A message that cannot be understood. The cause is published and logged."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerCommand:
    """A command to acknowledge or resolve the notification with this `id` or `thread`."""

    verb: TopicAction
    id: str | None = None
    thread: str | None = None
    person: str | None = None
    answer: str | None = None


def read_message(
    subtopic: str,
    payload: bytes,
    on_ignored: Callable[[str], None] | None = None,
    publisher: Actor | None = None,
) -> Request | AnswerCommand:
    """Parse a message that was published under our prefix, or raise Unreadable.

    If invalid fields were dropped from the request, `on_ignored` is called with the
    reason.
    """
    verb, _, place = subtopic.partition("/")
    text = _text(payload)
    written = _object(text)
    if verb == TopicAction.RAISE:
        if written is None:
            return _plain_text(text, _source(place), publisher, on_ignored)
        return _request(written, _source(place), publisher, on_ignored)
    if place:
        raise Unreadable(say("payload.topic", verb=verb))
    return _answer_command(TopicAction(verb), written or {})


def read_leniently(
    subtopic: str, payload: bytes, publisher: Actor | None = None
) -> Request | None:
    """Return what can be made of a message that was refused, in case it is an alarm."""
    verb, _, place = subtopic.partition("/")
    payload = shortened(payload)
    # Whatever is not text is dropped or marked, so that the fields can still be found.
    text = payload.decode("utf-8-sig", "replace").replace("\0", "").lstrip("\ufffd")
    if verb != TopicAction.RAISE or not text.strip():
        return None
    written = None
    with suppress(Unreadable):
        written = _object(text)
    with suppress(Unreadable):
        if written is None:
            return _plain_text(_BASE64.sub("…", text), _source(place), publisher)
        return _request(written, _source(place), publisher)
    return None


def _request(
    fields: dict[str, Any],
    source: str,
    publisher: Actor | None,
    on_ignored: Callable[[str], None] | None = None,
) -> Request:
    try:
        request, ignored = read_fields(fields, source, publisher)
    except probatio.Invalid as error:
        raise Unreadable(describe_invalid(error)) from error
    if ignored and on_ignored:
        on_ignored(joined("; ", map(describe_invalid, ignored)))
    return request


def _plain_text(
    text: str,
    source: str,
    publisher: Actor | None,
    on_ignored: Callable[[str], None] | None = None,
) -> Request:
    """Return text as a message. A stray quote must not make an alarm a lesser message."""
    text = text.strip()
    request = _request({"message": text}, source, publisher, on_ignored)
    if "{" in text and not text[0].isalnum() and _holds_alarm(text):
        title = say("alarm.unreadable")
        return replace(request, priority=Priority.CRITICAL, title=title)
    return request


def _holds_alarm(value: object) -> bool:
    """Return whether a value holds an alarm's object, be it broken, quoted or in a list."""
    if isinstance(value, list):
        return any(map(_holds_alarm, value))
    if not isinstance(value, str):
        return is_critical(value)
    if not _SAYS_CRITICAL.search(value):
        return False
    try:
        # In valid JSON we can tell an object's own `priority` from one in its data.
        return _holds_alarm(json.loads(value, strict=False))
    except ValueError, RecursionError:
        return True


def _text(payload: bytes) -> str:
    try:
        # Firmware written in C often includes the string's terminating zero byte.
        text = payload.decode("utf-8-sig").rstrip("\0")
    except UnicodeDecodeError as error:
        raise Unreadable(say("payload.not_utf8", position=error.start + 1)) from error
    if "\0" in text:
        raise Unreadable(say("payload.zero_byte"))
    if not text or text.isspace():
        raise Unreadable(say("payload.empty"))
    return text


def _object(text: str) -> dict[str, Any] | None:
    """Return the JSON object that the text is, or None for plain text."""
    if not (before := _BEFORE_OBJECT.match(text)):
        return None
    if before[0]:
        # Replace the lead-in with spaces, so that an error's line and column stay
        # correct.
        blank = re.sub(r".", " ", before[0])
        text = blank + text[before.end() :].rstrip().removesuffix(_FENCE)
    try:
        # Python programs may write NaN, which is not valid JSON. Read it as null.
        # Without `strict`, a line break in a string is taken as it is.
        written = json.loads(
            text, strict=False, parse_constant=lambda _: None, parse_int=_integer
        )
    except RecursionError:
        raise Unreadable(say("invalid.too_deep", limit=MAX_DEPTH)) from None
    except json.JSONDecodeError as error:
        raise Unreadable(
            say(
                "payload.broken_json",
                line=error.lineno,
                column=error.colno,
                cause=error.msg,
            )
        ) from error
    return cast(dict[str, Any], written)


def _integer(digits: str) -> int | float:
    """Parse a JSON integer, as a float if it has too many digits for 64 bits."""
    return int(digits) if len(digits) <= _MOST_DIGITS else float(digits)


def _source(place: str) -> str:
    """Convert a topic's place to a source, such as `area/kitchen` to `area:kitchen`."""
    place = place.strip("/")
    kind, _, name = place.partition("/")
    kind = kind.lower()
    if name and kind in KINDS:
        return f"{kind}:{name}"
    return name if name and kind == "entity" else place


def _answer_command(verb: TopicAction, written: dict[str, Any]) -> AnswerCommand:
    values = {}
    for key, value in written.items():
        name = key.strip().lower()
        if name not in REPLY_KEYS or value is None:
            continue
        if type(value) not in {str, int}:
            raise Unreadable(say("payload.not_text", key=name))
        values[name] = str(value).strip()
    if bool(values.get("id")) == bool(values.get("thread")):
        raise Unreadable(say("payload.no_id"))
    return AnswerCommand(
        verb=verb, **{name: value or None for name, value in values.items()}
    )
