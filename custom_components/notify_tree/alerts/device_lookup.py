"""Looks up an entity's device, its sibling entities, and whether the device is alive."""

from collections.abc import Set

from homeassistant.components.binary_sensor import BinarySensorDeviceClass
from homeassistant.const import STATE_OFF, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr, entity_registry as er

from ..catalogue import Nature, row_of
from ..problem_states import MISSING
from .entity_kinds import class_of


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

    `own_only` leaves out helpers that other integrations attach to the device, since
    they stay available when the device is offline.
    """
    if (device := device_of(hass, entity_id)) is None:
        return []
    return [
        entry
        for entry in er.async_entries_for_device(er.async_get(hass), device.id)
        if not own_only or entry.config_entry_id in (None, device.config_entry_id)
    ]


def signs_of_life(hass: HomeAssistant, entity_id: str) -> dict[str, Set[str]]:
    """Return a device's connectivity entities, each with the states that mean offline."""
    signs: dict[str, Set[str]] = {}
    for entry in device_entities(hass, entity_id, own_only=True):
        if row := row_of(entry):
            if row.nature is Nature.LIFE:
                signs[entry.entity_id] = row.states
        elif entry.domain == Platform.BINARY_SENSOR and (
            class_of(entry, None) == BinarySensorDeviceClass.CONNECTIVITY
        ):
            signs[entry.entity_id] = {STATE_OFF}
    return signs


def is_said_to_be_dead(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether all of a device's connectivity entities that have data say offline."""
    signs = signs_of_life(hass, entity_id)
    states = [state for each in signs if (state := hass.states.get(each))]
    # A device on Wi-Fi has its Ethernet off, so one sign that is on is enough.
    with_data = [each for each in states if each.state not in MISSING]
    return bool(with_data) and all(
        each.state in signs[each.entity_id] for each in with_data
    )
