"""Calls actions on speakers and media players, and classifies their failures."""

import asyncio
from typing import Any

from homeassistant.core import Context, HomeAssistant, callback, split_entity_id

from ..phrases import say
from .action_calls import async_is_available, call_error
from .failures import temporary


@callback
def async_require(hass: HomeAssistant, entity_id: str) -> None:
    """Raise ChannelError if an entity is unavailable, since an action would silently skip it."""
    if not async_is_available(hass, entity_id):
        raise temporary(say("speaker.unavailable", entity=entity_id))


async def async_call_device(
    hass: HomeAssistant,
    entity_id: str,
    action: str,
    data: dict[str, Any],
    context: Context,
    timeout: float,
) -> None:
    """Perform an action of an entity's own domain, or raise ChannelError."""
    async_require(hass, entity_id)
    try:
        async with asyncio.timeout(timeout):
            await hass.services.async_call(
                split_entity_id(entity_id)[0],
                action,
                {"entity_id": entity_id, **data},
                blocking=True,
                context=context,
            )
    except Exception as err:  # noqa: BLE001 - core passes on a device library's errors
        raise call_error(err) from None
