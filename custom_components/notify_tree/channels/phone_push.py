"""Sends a push to one phone, and recognises the companion apps' commands.

Core's action hides the push relay's failures, so we post to the relay ourselves.
"""

from collections.abc import Mapping
from functools import lru_cache
from http import HTTPStatus
import re
import time
from typing import Any, Final

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, ServiceNotFound
from homeassistant.helpers import device_registry as dr
from homeassistant.util import dt as dt_util

from ..engine import Accepted, Quota
from ..ha_internals.mobile_app import (
    APP_DOMAIN,
    async_action_of,
    async_push_by_notifier,
    async_push_locally,
    async_relay_request,
)
from ..phrases import say
from .base import ChannelError
from .failures import permanent, spent, temporary
from .http_request import ProviderReply, async_request
from .text_limits import WORD_JOINER

CLEAR: Final = "clear_notification"
SPEAK: Final = "TTS"

_RELAY: Final = say("provider.push_relay")
_COMMAND: Final = re.compile(
    r"(command|kiosk)_\w+|TTS|clear_(badge|notification)|delete_alert|remove_channel"
    r"|request_location_updates?|test_push_source|update_(complications|widgets)"
)
# Text that a phone might run as a command. iOS treats anything that starts with
# `kiosk_`, in any letter case, as one. It takes the camera commands only over local
# push.
_TAKEN_FOR_COMMAND: Final = re.compile(
    rf"\s*+(({_COMMAND.pattern}|(show|hide)_camera)\s*\Z|(?i:kiosk_))"
)
# The relay returns 500 for these errors too, but they are permanent.
_PERMANENT_ERRORS: Final = {
    "InvalidToken": say("failure.phone.unregistered"),
    "PayloadTooLarge": say("failure.phone.bad_push"),
}


def is_command(text: str) -> bool:
    """Return whether a message is one of the apps' commands."""
    return _COMMAND.fullmatch(text) is not None


def disarm(text: str) -> str:
    """Prefix an invisible character to text that a phone would otherwise run as a command."""
    return WORD_JOINER + text if _TAKEN_FOR_COMMAND.match(text) else text


@callback
def async_get_phone(hass: HomeAssistant, entry_id: str) -> ConfigEntry:
    """Return a phone that is ready for a push, or raise ChannelError."""
    phone = hass.config_entries.async_get_entry(entry_id)
    if phone is None or phone.disabled_by:
        raise permanent(say("failure.phone.removed"))
    if phone.state is not ConfigEntryState.LOADED:
        raise temporary(say("failure.phone.not_loaded"))
    return phone


@callback
def async_phone_name(hass: HomeAssistant, entry_id: str) -> str | None:
    """Return what people call a phone, unless it has been removed."""
    devices = dr.async_entries_for_config_entry(dr.async_get(hass), entry_id)
    return next((each.name_by_user or each.name for each in devices), None)


async def async_push(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any], context: Context
) -> Accepted:
    """Send what core's action would take: `message`, `title` and `data`."""
    if await async_push_locally(hass, phone, push):
        return Accepted()
    request = async_relay_request(hass, phone, push, clears=push["message"] == CLEAR)
    if request is None:
        return await _async_push_through_core(hass, phone, push, context)
    url, body = request
    reply = await async_request(
        hass, _RELAY, "POST", url, json=body, allow_redirects=True
    )
    if not reply.ok:
        raise _relay_error(reply)
    answer = reply.json()
    return Accepted(confirmed=reply.body.startswith(b"{"), quota=_quota(answer))


async def _async_push_through_core(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any], context: Context
) -> Accepted:
    try:
        if not await async_push_by_notifier(hass, phone, push):
            await hass.services.async_call(
                "notify",
                _unique_action(hass, phone),
                push,
                blocking=True,
                context=context,
            )
    except ServiceNotFound:
        raise temporary(say("failure.phone.not_loaded")) from None
    except HomeAssistantError:
        raise temporary(say("failure.phone.not_connected")) from None
    return Accepted(confirmed=False)


def _unique_action(hass: HomeAssistant, phone: ConfigEntry) -> str:
    """Return a phone's notify action. Raise ChannelError if another phone shares its name."""
    action = async_action_of(hass, phone.entry_id)
    phones = hass.config_entries.async_entries(APP_DOMAIN, include_disabled=False)
    if [async_action_of(hass, each.entry_id) for each in phones].count(action) > 1:
        raise temporary(say("failure.phone.same_name"))
    return action


def _relay_error(reply: ProviderReply) -> ChannelError:
    kind = str(reply.json().get("errorType"))
    if kind in _PERMANENT_ERRORS:
        return permanent(_PERMANENT_ERRORS[kind])
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS and kind == "RateLimited":
        cause, quota = say("failure.phone.quota"), _quota(reply.json())
        if quota and quota.resets_at > time.time():
            return spent(cause, quota._replace(left=0))
        return reply.error(cause)
    return reply.error()


def _quota(answer: Mapping[str, Any]) -> Quota | None:
    match answer.get("rateLimits"):
        case {"maximum": int(most), "successful": int(used), "resetsAt": str(when)}:
            if resets_at := _instant(when):
                return Quota(max(most - used, 0), resets_at, most)
    return None


# Cached, because all of a day's responses give the same reset time.
@lru_cache(maxsize=1)
def _instant(written: str) -> float | None:
    parsed = dt_util.parse_datetime(written)
    return parsed.timestamp() if parsed else None
