"""All that is known of the companion apps' commands and of mobile_app's internals.

Core's action hides the relay's failures, so we post to the relay ourselves. Nothing
is imported from mobile_app: it need not be set up, and it pulls in the cloud.
"""

import asyncio
from collections.abc import Mapping
from functools import lru_cache
from http import HTTPStatus
import re
import time
from typing import Any, Final

from homeassistant.components.notify.legacy import BaseNotificationService
from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, ServiceNotFound
from homeassistant.helpers import device_registry as dr
from homeassistant.util import dt as dt_util, slugify

from ..engine import Accepted, Quota
from ..phrases import say
from .base import ChannelError
from .failures import permanent, spent, temporary
from .text import WORD_JOINER
from .web import ProviderReply, async_request

APP_DOMAIN: Final = "mobile_app"
CLEAR: Final = "clear_notification"
SPEAK: Final = "TTS"

# The keys of core's `hass.data["mobile_app"]`.
_LIVE_ACTIVITIES: Final = "live_activity_tokens"
_NOTIFIER: Final = "notify"
_PUSH_CHANNELS: Final = "push_channel"

_RELAY: Final = say("provider.push_relay")
_CONFIRMATION_POLL: Final = 0.1
_COMMAND: Final = re.compile(
    r"(command|kiosk)_\w+|TTS|clear_(badge|notification)|delete_alert|remove_channel"
    r"|request_location_updates?|test_push_source|update_(complications|widgets)"
)
# iOS knows a kiosk command by its beginning alone, in any letter case.
_TAKEN_FOR_COMMAND: Final = re.compile(rf"\s*+(({_COMMAND.pattern})\s*\Z|(?i:kiosk_))")
# The relay answers 500 for these too, but no retry would help.
_HOPELESS: Final = {
    "InvalidToken": say("failure.phone.unregistered"),
    "PayloadTooLarge": say("failure.phone.bad_push"),
}


def is_command(text: str) -> bool:
    """Return whether a message is one of the apps' commands."""
    return _COMMAND.fullmatch(text) is not None


def disarm(text: str) -> str:
    """Return text that looks the same, and that no phone takes for a command."""
    return WORD_JOINER + text if _TAKEN_FOR_COMMAND.match(text) else text


@callback
def async_apps_by_user(hass: HomeAssistant) -> dict[str, tuple[str, ...]]:
    """Return the entry ids of the phones that take pushes, loaded or not."""
    apps: dict[str, tuple[str, ...]] = {}
    for entry in hass.config_entries.async_entries(APP_DOMAIN, include_disabled=False):
        app = entry.data.get("app_data", {})
        if (user := entry.data.get("user_id")) and (
            _has_relay(app) or "push_websocket_channel" in app
        ):
            apps[user] = (*apps.get(user, ()), entry.entry_id)
    return apps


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
def async_push_token(hass: HomeAssistant, entry_id: str) -> str | None:
    """Return what the relay knows a phone by, which is the same at every site."""
    phone = hass.config_entries.async_get_entry(entry_id)
    return phone.data.get("app_data", {}).get("push_token") if phone else None


@callback
def async_phone_name(hass: HomeAssistant, entry_id: str) -> str | None:
    """Return what people call a phone, unless it has been removed."""
    devices = dr.async_entries_for_config_entry(dr.async_get(hass), entry_id)
    return next((each.name_by_user or each.name for each in devices), None)


def is_apple(phone: ConfigEntry) -> bool:
    """Return whether a phone takes iOS's options rather than Android's."""
    return phone.data.get("manufacturer") == "Apple"


@callback
def async_can_speak(hass: HomeAssistant, entry_id: str) -> bool:
    """Return whether a phone reads a `TTS` push aloud, as only Android's app does."""
    phone = hass.config_entries.async_get_entry(entry_id)
    return phone is not None and phone.data.get("os_name") == "Android"


async def async_push(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any], context: Context
) -> Accepted:
    """Send what core's action would take: `message`, `title` and `data`."""
    try:
        socket = hass.data[APP_DOMAIN][_PUSH_CHANNELS].get(phone.data["webhook_id"])
        if socket and socket.support_confirm and await _async_confirmed(socket, push):
            return Accepted()
        request = _relay_request(hass, phone, push)
    except AttributeError, KeyError, TypeError:
        request = None  # core's internals have changed
    if request is None:
        return await _async_push_through_core(hass, phone, push, context)

    url = phone.data["app_data"]["push_url"]
    reply = await async_request(
        hass, _RELAY, "POST", url, json=request, allow_redirects=True
    )
    if not reply.ok:
        raise _relay_error(reply)
    answer = reply.json()
    return Accepted(confirmed=reply.body.startswith(b"{"), quota=_quota(answer))


async def _async_confirmed(socket: Any, push: dict[str, Any]) -> bool:
    """Send a push on a phone's own socket, and return whether the phone confirmed it.

    Core closes a socket that stays silent for 10 s. Its own second try would hide
    the relay's failures, so it is given none, and the caller makes that try.
    """
    pending, sent = socket.pending_confirms, dict(push)
    socket.async_send_notification(sent, lambda _: asyncio.sleep(0))
    # Core tells nobody of a confirmation.
    while sent["hass_confirm_id"] in pending:  # noqa: ASYNC110
        await asyncio.sleep(_CONFIRMATION_POLL)
    return socket.on_teardown is not None


def _has_relay(app: Mapping[str, Any]) -> bool:
    return "push_url" in app and "push_token" in app


def _relay_request(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any]
) -> dict[str, Any] | None:
    """Return what core would post to the relay, or None if core must send it."""
    core, registration = hass.data[APP_DOMAIN], phone.data
    app, webhook_id = registration["app_data"], registration["webhook_id"]
    if webhook_id in core[_PUSH_CHANNELS] or not _has_relay(app):
        return None
    if is_apple(phone):
        data = push.get("data", {})
        activities = core[_LIVE_ACTIVITIES].get(webhook_id, ())
        if data.get("live_update") or (
            push["message"] == CLEAR and data.get("tag") in activities
        ):
            return None
    info = {
        "app_id": registration["app_id"],
        "app_version": registration["app_version"],
        "webhook_id": webhook_id,
    }
    if "os_version" in registration:
        info["os_version"] = registration["os_version"]
    return {**push, "push_token": app["push_token"], "registration_info": info}


async def _async_push_through_core(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any], context: Context
) -> Accepted:
    notifier = hass.data.get(APP_DOMAIN, {}).get(_NOTIFIER)
    try:
        if isinstance(notifier, BaseNotificationService):
            # Unlike the action, this tells apart two phones with one name.
            await notifier.async_send_message(**push, target=[phone.data["webhook_id"]])
        else:
            await hass.services.async_call(
                "notify", _own_action(hass, phone), push, blocking=True, context=context
            )
    except ServiceNotFound:
        raise temporary(say("failure.phone.not_loaded")) from None
    except HomeAssistantError:
        raise temporary(say("failure.phone.not_connected")) from None
    return Accepted(confirmed=False)


def _own_action(hass: HomeAssistant, phone: ConfigEntry) -> str:
    """Return a phone's notify action, unless that may lead to someone else's."""

    def action(entry: ConfigEntry) -> str:
        return slugify(f"{APP_DOMAIN}_{entry.data.get('device_name')}")

    phones = hass.config_entries.async_entries(APP_DOMAIN, include_disabled=False)
    if any(action(other) == action(phone) for other in phones if other is not phone):
        raise temporary(say("failure.phone.same_name"))
    return action(phone)


def _relay_error(reply: ProviderReply) -> ChannelError:
    kind = str(reply.json().get("errorType"))
    if kind in _HOPELESS:
        return permanent(_HOPELESS[kind])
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


# Every answer of a day names the same midnight.
@lru_cache(maxsize=1)
def _instant(written: str) -> float | None:
    parsed = dt_util.parse_datetime(written)
    return parsed.timestamp() if parsed else None
