"""Parses an MQTT message into a request to raise, acknowledge or resolve."""

from collections.abc import Callable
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
from ..schema.salvage import with_text_cut
from .mqtt_fields import CRITICAL_SPELLINGS, read_fields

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
# Finds `"priority": "critical"` with any kind of quotes, or none.
_SAYS_CRITICAL: Final = re.compile(
    rf"\bpriority[^\w,{{]+(?:{'|'.join(CRITICAL_SPELLINGS)})\b", re.IGNORECASE
)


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

    If a request was made in spite of a fault, `on_ignored` is called with the reason.
    """
    verb, _, place = subtopic.partition("/")
    if verb == TopicAction.RAISE:
        request, fault = _request(payload, _source(place), publisher)
        if fault and on_ignored:
            on_ignored(fault)
        return request
    written = _object(_text(payload))
    if place:
        raise Unreadable(say("payload.topic", verb=verb))
    return _answer_command(TopicAction(verb), written or {})


def _request(
    payload: bytes, source: str, publisher: Actor | None
) -> tuple[Request, str | None]:
    """Return the request that a payload stands for, and what was wrong with it."""
    try:
        text = _text(payload)
        written = _object(text)
    except Unreadable as cause:
        # One stray quote or byte must not lose a fire, so send it as plain text.
        text = payload.decode(errors="replace").replace("\0", "").strip()
        if not _SAYS_CRITICAL.search(text):
            raise
        alarm = {"message": with_text_cut(text), "priority": Priority.CRITICAL.word}
        request, _ = read_fields(alarm, source, publisher)
        return replace(request, title=say("alarm.unreadable")), str(cause)
    fields = {"message": text.strip()} if written is None else written
    try:
        request, ignored = read_fields(fields, source, publisher)
    except probatio.Invalid as error:
        raise Unreadable(describe_invalid(error)) from error
    return request, joined("; ", map(describe_invalid, ignored)) if ignored else None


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
