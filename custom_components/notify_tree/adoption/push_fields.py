"""Reads the fields of a `notify.mobile_app_*` call into a request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from homeassistant.components.notify import ATTR_TITLE_DEFAULT
from homeassistant.components.notify.const import ATTR_DATA, ATTR_MESSAGE, ATTR_TITLE

from ..channels.phone_push import SPEAK, disarm
from ..channels.push_options import filled, is_live
from ..const import DOMAIN
from ..engine import ADOPTED_TYPE, Actor, Person, Request
from ..schema.request import parse_request
from ..sources.notify_call_fields import call_fields, in_plain_words

# An iPhone treats these messages as commands when they arrive by local push.
_LOCAL_COMMANDS: Final = ("hide_camera", "show_camera")


def is_push(call: Mapping[str, Any]) -> bool:
    """Return whether a call is an ordinary message, not a command or a Live Activity."""
    message = str(call.get(ATTR_MESSAGE, ""))
    is_command = disarm(message) != message or message in _LOCAL_COMMANDS
    is_other = is_command or is_live(filled(call.get(ATTR_DATA)))
    return bool(message.strip()) and not is_other


def cleared_thread(call: Mapping[str, Any], phone: str) -> str | None:
    """Return the thread that a command or a Live Activity clears or replaces, if any."""
    return (
        None if is_push(call) or call[ATTR_MESSAGE] == SPEAK else _thread(call, phone)
    )


def read_push(
    call: Mapping[str, Any], phone: str, owner: Person, caller: Actor, runner: Actor
) -> Request:
    """Return the request for a push, or raise probatio.Invalid."""
    # A notify group may pass `data.notify_tree` to its phones too. Ignore it here.
    data = {k: v for k, v in call.get(ATTR_DATA, {}).items() if k != DOMAIN}
    title = call.get(ATTR_TITLE)
    fields = call_fields({ATTR_MESSAGE: call[ATTR_MESSAGE], ATTR_DATA: data})
    return in_plain_words(
        replace(
            parse_request(fields, caller),
            # Core leaves out an empty or default title, and sends any other, even a
            # space.
            title=None if title in ("", ATTR_TITLE_DEFAULT) else title,
            type=runner.id.partition(".")[2] if runner.id else ADOPTED_TYPE,
            thread=_thread(call, phone),
            to=(owner.key,),
            phone=phone,
        )
    )


def _thread(call: Mapping[str, Any], phone: str) -> str | None:
    """Return the thread for a call's tag.

    It is per phone, as a tag only affects one phone.
    """
    tag = filled(call.get(ATTR_DATA)).get("tag")
    return None if tag is None else f"{phone}:{tag}"
