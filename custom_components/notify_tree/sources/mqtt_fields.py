"""Leniently reads a notification's fields from JSON that any program may have published."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

import probatio

from ..engine import Actor, Priority, Request
from ..schema.mapping import nearest_word
from ..schema.request import FIELDS, TOO_LARGE, parse_request
from ..schema.salvage import NO_TEXT, salvage, with_text_cut

_ALIASES: Final = {"subject": "title", "sourcenode": "source"}
_MESSAGE_ALIASES: Final = ("msg", "text", "body")
# Other programs use these keys for other things, so an invalid value is moved to
# `payload` without a complaint.
_SHARED_KEYS: Final = ("data", "repeat")
# These fields limit the audience. If one is invalid and dropped, the notification could
# reach the wrong people.
_NARROWING: Final = frozenset({"source", "to", "type", "via"})
_CRITICAL_SPELLINGS: Final = ("critical", "5", "max", "urgent")
# A pattern for the word `priority` and a critical value, in text that is not parsed.
CRITICAL_PRIORITY: Final = rf"priority[^\w,{{]+(?:{'|'.join(_CRITICAL_SPELLINGS)})\b"
_NTFY_PRIORITIES: Final = {
    spelling: priority.word
    for priority, spellings in (
        (Priority.LOW, ("1", "2", "min")),
        (Priority.NORMAL, ("3", "default")),
        (Priority.HIGH, ("4",)),
        (Priority.CRITICAL, _CRITICAL_SPELLINGS),
    )
    for spelling in spellings
}


def read_fields(
    written: dict[str, Any], source: str, publisher: Actor | None
) -> tuple[Request, list[probatio.Invalid]]:
    """Return a request, and the errors of the invalid fields that were dropped from it.

    Raise probatio.Invalid only if it has no text, and is not critical.
    """
    fields, others = _split_fields(written)
    if source:
        fields["source"] = source
    request, valid, ignored = salvage(fields, publisher)
    if request.message is NO_TEXT and request.priority is not Priority.CRITICAL:
        # Probably a device's state, which was published to the wrong topic.
        raise next(iter(ignored.values()))
    if others := {k: fields[k] for k in fields if k not in valid} | others:
        payload = others | {**request.payload}
        try:
            checked = parse_request(valid | {"payload": payload}, publisher)
        except probatio.Invalid as error:
            ignored.setdefault("payload", error)
            checked = request
            if error.error_message == TOO_LARGE:
                with suppress(probatio.Invalid):
                    checked = parse_request(
                        valid | {"payload": with_text_cut(payload)}, publisher
                    )
        request = replace(request, payload=checked.payload)
    if "priority" in ignored:
        # The sender set a priority that we cannot read. It may have been urgent, so use
        # high.
        request = replace(request, priority=Priority.HIGH)
    if ignored.keys() & _NARROWING:
        request = replace(request, has_unclear_audience=True)
    return request, list(ignored.values())


def is_critical(written: object) -> bool:
    """Return whether a JSON value is an object whose own priority is critical."""
    fields = _split_fields(written)[0] if isinstance(written, dict) else {}
    return fields.get("priority") == Priority.CRITICAL.word


def _split_fields(written: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split JSON into our fields, with aliases resolved, and extra keys for `payload`."""
    fields = {k: v for k, v in written.items() if k in FIELDS and v is not None}
    others = {}
    for key, value in written.items():
        if key in FIELDS:
            continue
        name = key.strip().lower()
        name = _ALIASES.get(name, name)
        if name == "data" or name not in FIELDS or name in fields:
            others[key] = value
        if name in FIELDS and value is not None:
            fields.setdefault(name, value)
    if written.get("data") is not None:
        others["data"] = written["data"]
    for key in _SHARED_KEYS:
        if key in fields and not _is_valid(key, fields[key]):
            others[key] = fields.pop(key)
    for key in _MESSAGE_ALIASES:
        if isinstance(others.get(key), str):
            fields.setdefault("message", others[key])
    priority = str(fields.get("priority")).strip().lower().removesuffix(".0")
    if ours := _NTFY_PRIORITIES.get(priority):
        fields["priority"] = ours
    elif "priority" not in fields:
        # Under a misspelt key, an alarm would be a normal message, and nobody would know.
        # `prior` is a word of its own, and holds a sensor's previous state.
        alike = [key for key in others if key[:1] in ("p", "P") and key != "prior"]
        misspelt = others.get(nearest_word("priority", alike))
        if str(misspelt).strip().lower() == Priority.CRITICAL.word:
            fields["priority"] = Priority.CRITICAL.word
    return fields, others


def _is_valid(key: str, value: Any) -> bool:
    with suppress(probatio.Invalid):
        FIELDS[key](value)
        return True
    return False
