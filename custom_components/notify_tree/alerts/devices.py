"""The device of an entity, and its other entities."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr, entity_registry as er


def device_of(hass: HomeAssistant, entity_id: str) -> dr.BaseDeviceEntry | None:
    """Return the device that an entity belongs to."""
    entry = er.async_get(hass).async_get(entity_id)
    if entry is None or entry.device_id is None:
        return None
    return dr.async_get(hass).async_get(entry.device_id)


def device_entities(
    hass: HomeAssistant, entity_id: str, *, own_only: bool = False
) -> list[er.RegistryEntry]:
    """Return the enabled entities of an entity's device.

    `own_only` leaves out the helpers that are attached to it, which outlive an outage.
    """
    if (device := device_of(hass, entity_id)) is None:
        return []
    return [
        entry
        for entry in er.async_entries_for_device(er.async_get(hass), device.id)
        if not own_only or entry.config_entry_id in (None, device.config_entry_id)
    ]
