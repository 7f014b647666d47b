"""`notify.notify_tree`, for blueprints and integrations that want a classic notifier."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from homeassistant.components.notify.const import (
    ATTR_DATA,
    ATTR_MESSAGE,
    ATTR_TARGET,
    ATTR_TITLE,
    DOMAIN as NOTIFY_DOMAIN,
    NOTIFY_SERVICE_SCHEMA,
)
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers.service import async_set_service_schema
import probatio

from ..channels.companion import CLEAR, is_command
from ..const import DOMAIN, LOGGER, NAME
from ..engine import Kind, Refusal, Request
from ..outbox.loop_guard import refuse_loop
from ..runtime import async_await_runtime
from ..schema.mapping import lower_keys
from .calls import Caller, async_get_caller, refusals_explained

_DESCRIPTION: Final = {
    "name": f"Send a notification with {NAME}",
    "description": "Raises a notification, in the form of a classic notify action.",
    "fields": {
        ATTR_MESSAGE: {"name": "Message", "required": True, "selector": {"text": {}}},
        ATTR_TITLE: {"name": "Title", "selector": {"text": {}}},
        ATTR_TARGET: {
            "name": "Target",
            "description": "People or audiences. Leave it out for everyone in scope.",
            "selector": {"text": {"multiple": True}},
        },
        ATTR_DATA: {
            "name": "Data",
            "description": "Companion-app options, and under notify_tree any other field.",
            "selector": {"object": {}},
        },
    },
}


@callback
def async_register(hass: HomeAssistant) -> None:
    """Add the action, unless another notifier has taken its name."""
    if hass.services.has_service(NOTIFY_DOMAIN, DOMAIN):
        LOGGER.error("Another notifier is named %s, so ours is not added", DOMAIN)
        return
    hass.services.async_register(
        NOTIFY_DOMAIN, DOMAIN, _async_notify, NOTIFY_SERVICE_SCHEMA
    )
    async_set_service_schema(hass, NOTIFY_DOMAIN, DOMAIN, _DESCRIPTION)


async def _async_notify(call: ServiceCall) -> None:
    coordinator = (await async_await_runtime(call.hass)).coordinator
    caller = await async_get_caller(call.hass, coordinator, call.context)
    with refusals_explained():
        refuse_loop(call.context)
        request = caller.request(_fields(call.data))
        if is_command(request.message):
            command = replace(request, kind=Kind.COMMAND, ack=False, answers=())
            await _async_command(caller, command)
        else:
            coordinator.async_raise(request)
    await coordinator.async_flush()


def _fields(call: Mapping[str, Any]) -> dict[str, Any]:
    data = dict(call.get(ATTR_DATA, {}))
    own = data.pop(DOMAIN, None) or {}
    if not isinstance(own, Mapping):
        raise probatio.Invalid("must be a mapping of fields", path=[ATTR_DATA, DOMAIN])
    return {
        "message": call[ATTR_MESSAGE],
        "title": call.get(ATTR_TITLE),
        # Blueprints pass an empty list for "no one in particular".
        "to": call.get(ATTR_TARGET) or None,
        "thread": data.get("tag") or None,
        "data": data,
        **lower_keys(own),
    }


async def _async_command(caller: Caller, command: Request) -> None:
    coordinator = caller.coordinator
    if command.message != CLEAR or command.thread is None:
        coordinator.async_raise(command)
        return
    try:
        uids = await coordinator.async_find(thread=command.thread)
    except Refusal:
        # The phones may have it from another notifier.
        uids = []
    coordinator.async_clear(uids, command, caller.as_answerer("action"))
