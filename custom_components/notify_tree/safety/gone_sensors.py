"""Notices a watched safety sensor that was deleted or disabled, as when it leaves its network."""

from collections.abc import Collection
from typing import Final

from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er

from ..coordinator import Coordinator
from ..engine import DAY
from ..storage.key_value_store import Shelf
from ..storage.shelf_types import WatchedSensor

# It may have been removed on purpose, so it is not reported for ever.
_REPORTED_FOR: Final = 30 * DAY


@callback
def async_gone_sensors(
    coordinator: Coordinator, watched: Collection[str]
) -> list[WatchedSensor]:
    """Remember the safety sensors that are watched now, and return those that have gone.

    A preset finds its sensors afresh, so nothing else would miss one of several.
    """
    hass, store, now = coordinator.hass, coordinator.store, coordinator.clock.now()
    registry, gone = er.async_get(hass), []
    present = {}
    for entity_id in watched:
        # By the registry's id where there is one, since a rename is no loss.
        entry = registry.async_get(entity_id)
        name = coordinator.directory.tree.name(entity_id)
        present[entry.id if entry else entity_id] = WatchedSensor(entity_id, name)
    for id_, known in list(store.shelf(Shelf.WATCHED_SENSORS).items()):
        entry, gone_at = registry.async_get(id_), known.gone_at or now
        exists = hass.states.get(entry.entity_id if entry else known.entity_id)
        if not exists and now - gone_at < _REPORTED_FOR:
            gone.append(sensor := known._replace(gone_at=gone_at))
            store.put(Shelf.WATCHED_SENSORS, id_, sensor)
        elif id_ not in present:
            store.put(Shelf.WATCHED_SENSORS, id_, None)
    for id_, sensor in present.items():
        store.put(Shelf.WATCHED_SENSORS, id_, sensor)
    return gone
