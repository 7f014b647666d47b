"""Works out which entities some alerts would watch, without starting the alerts."""

import asyncio
from collections.abc import Collection
from itertools import batched
from typing import Final

from homeassistant.core import HomeAssistant

from ..config.alerts import AlertSettings
from ..home.places import Places
from .selection import Selection

_ENTITIES_A_TURN: Final = 200


async def async_would_watch(
    hass: HomeAssistant, tree: Places, alerts: Collection[AlertSettings]
) -> dict[str, list[str]]:
    """Return the entities of each alert, by the alert's key."""
    selection = Selection(hass, tree, alerts)
    watched: dict[str, list[str]] = {alert.name: [] for alert in alerts}
    entity_ids = sorted(hass.states.async_entity_ids()) if alerts else []
    for batch in batched(entity_ids, _ENTITIES_A_TURN, strict=False):
        for entity_id in batch:
            for key in selection.match(entity_id, ()).watchers:
                watched[key].append(entity_id)
        await asyncio.sleep(0)
    return watched
