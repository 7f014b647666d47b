"""Works out which entities some alerts would watch, without starting the alerts."""

from collections.abc import Collection

from homeassistant.core import HomeAssistant

from ..config.alerts import AlertSettings
from ..home.places import Places
from .selection import Selection
from .sliced_iteration import async_in_slices


async def async_would_watch(
    hass: HomeAssistant, tree: Places, alerts: Collection[AlertSettings]
) -> dict[str, list[str]]:
    """Return the entities of each alert, by the alert's key."""
    selection = Selection(hass, tree, alerts)
    watched: dict[str, list[str]] = {alert.name: [] for alert in alerts}
    entity_ids = sorted(hass.states.async_entity_ids()) if alerts else []
    async for entity_id in async_in_slices(entity_ids):
        for key in selection.match(entity_id, ()).watchers:
            watched[key].append(entity_id)
    return watched
