"""Converts a classic notify call, with its companion-app options, into a request."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
import re
from typing import Any, Final

from homeassistant.components.notify.const import (
    ATTR_DATA,
    ATTR_MESSAGE,
    ATTR_TARGET,
    ATTR_TITLE,
)
import probatio

from ..channels import markup, push_options
from ..channels.push_options import MARKUP, filled, is_blank
from ..const import DOMAIN
from ..engine import HOUR, SENDING, Case, Priority, Request
from ..phrases import say
from ..schema.mapping import lower_keys
from ..schema.request import MAX_BYTES

# Blueprints reuse their tags, so after this long the same tag means a new event rather
# than an update.
_UPDATES_WITHIN: Final = HOUR
_LIVE_UPDATES_WITHIN: Final = 8 * HOUR
_LINK: Final = re.compile(r"(?i:https?://)\S+|/\S*")
# The apps log in to fetch from these paths, which a mail program cannot.
_BEHIND_LOGIN: Final = ("/api/camera_proxy", "/api/image_proxy", "/media/")


def written_fields_error(call: Mapping[str, Any]) -> probatio.Invalid | None:
    """Return the error of a `data.notify_tree` that is neither blank nor a mapping."""
    written = call.get(ATTR_DATA, {}).get(DOMAIN)
    if not written or is_blank(written) or isinstance(written, Mapping):
        return None
    return probatio.Invalid(say("invalid.fields"), path=[ATTR_DATA, DOMAIN])


def written_fields(call: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields under `data.notify_tree`."""
    written = call.get(ATTR_DATA, {}).get(DOMAIN)
    if not isinstance(written, Mapping):
        return {}
    # Keep a blank `to` if no target stands in for it, so that validation refuses it.
    # Dropping it would send a private message to everyone.
    has_target = not all(map(is_blank, call.get(ATTR_TARGET, ())))
    return {
        key: "" if value is None else value
        for key, value in lower_keys(written).items()
        if not is_blank(value) or (key == "to" and not has_target)
    }


def call_fields(call: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that a call stands for, apart from `data.notify_tree`."""
    data = {k: v for k, v in call.get(ATTR_DATA, {}).items() if k != DOMAIN}
    options, targets = filled(data), call.get(ATTR_TARGET, ())
    return {
        "message": call[ATTR_MESSAGE],
        "title": call.get(ATTR_TITLE),
        "to": [each for each in targets if not is_blank(each)] or None,
        "thread": options.get("tag") or None,
        "priority": _priority(options),
        "url": _link(options.get("url")) or _link(options.get("clickAction")),
        "image": _picture(options.get("image")),
        "data": data,
    }


def in_plain_words(request: Request) -> Request:
    """Strip Android's HTML markup from a request's text, and keep the original in `data`."""
    title, message = request.title, request.message
    if len(message) + len(title or "") > MAX_BYTES // 4:
        return request  # Far too long for a push, so probably a log or a web page
    words = (title and markup.plain(title), markup.plain(message))
    if words == (title, message):
        return request
    data = {**request.data, MARKUP: {"title": title, "message": message}}
    return replace(request, title=words[0], message=words[1], data=data)


def is_silent_update(
    request: Request, priority: Priority, thread: Iterable[Case], now: float
) -> bool:
    """Return whether a request only updates its thread, and so should not ring.

    `priority` is the request's, once the rules have been applied.
    """
    is_alarm = priority is Priority.CRITICAL
    if not push_options.updates_silently(request.data, is_alarm=is_alarm):
        return False
    alike = [each for each in thread if each.notification.to == request.to]
    if not alike:
        return False
    last, is_live = alike[-1], push_options.is_live(request.data)
    within = _LIVE_UPDATES_WITHIN if is_live else _UPDATES_WITHIN
    return (
        last.facts.resolution is None
        and not last.replaced
        and now < last.notification.raised_at + within
        and priority <= last.notification.priority
        and not _has_yet_to_ring(last)
    )


def _has_yet_to_ring(case: Case) -> bool:
    """Return whether a case has a step, reminder or critical message still to send."""
    is_planned = case.plan.next_step_at is not None or case.plan.remind_at is not None
    return is_planned or any(
        each.priority is Priority.CRITICAL and each.state in SENDING
        for each in case.messages()
        if case.notification.medium is None
    )


def _priority(options: Mapping[str, Any]) -> str | None:
    if push_options.rings_through_silence(options):
        return Priority.CRITICAL.word
    return Priority.HIGH.word if push_options.is_time_sensitive(options) else None


def _link(value: Any) -> str | None:
    is_link = isinstance(value, str) and _LINK.fullmatch(value.strip())
    return value.strip() if is_link else None


def _picture(value: Any) -> str | None:
    link = _link(value)
    return link if link and link != "/" and not link.startswith(_BEHIND_LOGIN) else None
