"""Access to mobile_app's internals: phone registrations, local push and the notifier.

Nothing is imported from mobile_app, because it may not be set up and it imports the
cloud integration.
"""

import asyncio
from collections.abc import Mapping
from typing import Any, Final

from homeassistant.components.notify.legacy import BaseNotificationService
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import slugify

from .change_repairs import ReportingChange

REPAIR: Final = "changed_phones"
APP_DOMAIN: Final = "mobile_app"

# The keys of core's `hass.data["mobile_app"]`.
_LIVE_ACTIVITIES: Final = "live_activity_tokens"
_NOTIFIER: Final = "notify"
_PUSH_CHANNELS: Final = "push_channel"
# What every phone's config entry has.
_REGISTRATION: Final = {"app_data", "app_id", "app_version", "user_id", "webhook_id"}
_CONFIRMATION_POLL: Final = 0.1


@callback
def async_is_readable(hass: HomeAssistant) -> bool:
    """Return whether mobile_app's data, if there are phones, has the layout we expect."""
    if not (phones := hass.config_entries.async_loaded_entries(APP_DOMAIN)):
        return True
    core = hass.data.get(APP_DOMAIN)
    return (
        isinstance(core, Mapping)
        and core.keys() >= {_LIVE_ACTIVITIES, _PUSH_CHANNELS}
        and all(each.data.keys() >= _REGISTRATION for each in phones)
    )


@callback
def async_apps_by_user(hass: HomeAssistant) -> dict[str, tuple[str, ...]]:
    """Return the entry ids of each user's phones that accept pushes, loaded or not."""
    apps: dict[str, tuple[str, ...]] = {}
    for entry in hass.config_entries.async_entries(APP_DOMAIN, include_disabled=False):
        app = entry.data.get("app_data", {})
        if (user := entry.data.get("user_id")) and (
            _has_relay(app) or "push_websocket_channel" in app
        ):
            apps[user] = (*apps.get(user, ()), entry.entry_id)
    return apps


def _registration(hass: HomeAssistant, entry_id: str) -> Mapping[str, Any]:
    phone = hass.config_entries.async_get_entry(entry_id)
    return phone.data if phone else {}


@callback
def async_push_token(hass: HomeAssistant, entry_id: str) -> str | None:
    """Return a phone's push token, which is the same at every site."""
    token: str | None = (
        _registration(hass, entry_id).get("app_data", {}).get("push_token")
    )
    return token


@callback
def async_action_of(hass: HomeAssistant, entry_id: str) -> str:
    """Return the name of a phone's notify action."""
    return slugify(f"{APP_DOMAIN}_{_registration(hass, entry_id).get('device_name')}")


@callback
def async_is_android(hass: HomeAssistant, entry_id: str) -> bool:
    """Return whether a phone runs the Android app."""
    return _registration(hass, entry_id).get("os_name") == "Android"


def is_apple(phone: ConfigEntry) -> bool:
    """Return whether a phone takes iOS's options rather than Android's."""
    return phone.data.get("manufacturer") == "Apple"


async def async_push_locally(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any]
) -> bool:
    """Send a push over the phone's websocket, and return whether the phone confirmed it.

    Core closes a websocket that does not confirm within 10 s. Core's own fallback to
    the relay would hide the relay's errors, so we disable it and the caller falls back
    instead.
    """
    with ReportingChange(hass, REPAIR):
        socket = hass.data[APP_DOMAIN][_PUSH_CHANNELS].get(phone.data["webhook_id"])
        if socket and socket.support_confirm:
            pending, sent = socket.pending_confirms, dict(push)
            socket.async_send_notification(sent, lambda _: asyncio.sleep(0))
            # Core has no callback for a confirmation, so poll.
            while sent["hass_confirm_id"] in pending:  # noqa: ASYNC110
                await asyncio.sleep(_CONFIRMATION_POLL)
            return socket.on_teardown is not None
    return False


@callback
def async_relay_request(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any], *, clears: bool
) -> tuple[str, dict[str, Any]] | None:
    """Return the relay URL and body that core would post, or None if core must send it."""
    with ReportingChange(hass, REPAIR):
        core, registration = hass.data[APP_DOMAIN], phone.data
        app, webhook_id = registration["app_data"], registration["webhook_id"]
        if webhook_id in core[_PUSH_CHANNELS] or not _has_relay(app):
            return None
        if is_apple(phone):
            data = push.get("data", {})
            activities = core[_LIVE_ACTIVITIES].get(webhook_id, ())
            if data.get("live_update") or (clears and data.get("tag") in activities):
                return None
        info = {
            "app_id": registration["app_id"],
            "app_version": registration["app_version"],
            "webhook_id": webhook_id,
        }
        if "os_version" in registration:
            info["os_version"] = registration["os_version"]
        relay_fields = {"push_token": app["push_token"], "registration_info": info}
        return app["push_url"], push | relay_fields
    return None


@callback
def async_notifier(hass: HomeAssistant) -> BaseNotificationService | None:
    """Return mobile_app's notification service, or None if it cannot be found."""
    core = hass.data.get(APP_DOMAIN)
    notifier = core.get(_NOTIFIER) if isinstance(core, Mapping) else None
    return notifier if isinstance(notifier, BaseNotificationService) else None


async def async_push_by_notifier(
    hass: HomeAssistant, phone: ConfigEntry, push: dict[str, Any]
) -> bool:
    """Have core send a push, and return whether its notifier was there to do so.

    Unlike the action, the notifier tells apart two phones with one name.
    """
    if (notifier := async_notifier(hass)) is None:
        return False
    await notifier.async_send_message(**push, target=[phone.data["webhook_id"]])
    return True


def _has_relay(app: Mapping[str, Any]) -> bool:
    return "push_url" in app and "push_token" in app
