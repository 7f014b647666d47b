"""Reads an entity's device class, unit and group members from its state and registry entry."""

from datetime import datetime
import re
from typing import Final

from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    ATTR_ENTITY_ID,
    ATTR_GROUP_ENTITIES,
    ATTR_UNIT_OF_MEASUREMENT,
    Platform,
)
from homeassistant.core import HomeAssistant, State, split_entity_id
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_registry import RegistryEntry
from homeassistant.util import dt as dt_util

from ..catalogue import ALARMS, CatalogueRow, Nature, row_of
from ..config.alerts import AlertSettings
from ..config.presets import SAFETY_CLASSES
from ..problem_states import as_number

_DATE: Final = re.compile(r"\d{4}-\d\d-\d\d")
_TRAITS: Final = frozenset(
    {ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT, ATTR_GROUP_ENTITIES, ATTR_ENTITY_ID}
)


def shown_class(state: State | None) -> str | None:
    """Return the device class that a state shows."""
    device_class = state and state.attributes.get(ATTR_DEVICE_CLASS)
    return device_class if isinstance(device_class, str) else None


def class_of(entry: RegistryEntry | None, state: State | None) -> str | None:
    """Return an entity's device class, where the user's choice comes first."""
    if entry is None:
        return shown_class(state)
    return entry.device_class or shown_class(state) or entry.original_device_class


def unit_of(entry: RegistryEntry | None, state: State | None) -> object:
    """Return an entity's unit, also while it has no state."""
    shown = state and state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
    return shown or (entry and entry.unit_of_measurement)


def members_of(state: State | None) -> list[str]:
    """Return the members of a group. While it is unavailable, it may show none."""
    attributes = state.attributes if state else {}
    members = attributes.get(ATTR_GROUP_ENTITIES) or attributes.get(ATTR_ENTITY_ID)
    if not isinstance(members, list | tuple | set):
        return []
    return [each for each in members if isinstance(each, str)]


def shown_traits(state: State | None) -> object:
    """Return the attributes that decide which alerts watch an entity, or None if it has none."""
    if state is None or _TRAITS.isdisjoint(state.attributes):
        return None
    return shown_class(state), unit_of(None, state), members_of(state)


def is_safety_sensor(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an entity warns of fire, gas or water."""
    entry = er.async_get(hass).async_get(entity_id)
    if row := row_of(entry):
        return row.nature in ALARMS
    return (
        class_of(entry, hass.states.get(entity_id)) in SAFETY_CLASSES
        and split_entity_id(entity_id)[0] == Platform.BINARY_SENSOR
    )


def row_read_by(
    hass: HomeAssistant, alert: AlertSettings, state: State
) -> CatalogueRow | None:
    """Return the catalogue row that judges this state in place of the alert's test, if any."""
    if not alert.reads or as_number(state.state) is not None:
        return None
    row = row_of(er.async_get(hass).async_get(state.entity_id))
    return row if row and row.nature in alert.reads else None


def kind_of(hass: HomeAssistant, alert: AlertSettings, state: State) -> str | None:
    """Return the device class that the catalogue implies for an entity, or else its own."""
    if row := row_read_by(hass, alert, state):
        nature = row.nature_in(state)
        return "moisture" if nature is Nature.LEAK else nature.value
    return class_of(er.async_get(hass).async_get(state.entity_id), state)


def as_instant(reading: object) -> float | None:
    """Return a reading as a timestamp, if it is a date. With no UTC offset it is local time."""
    if not _DATE.match(written := str(reading)):
        return None
    try:
        return dt_util.as_utc(datetime.fromisoformat(written)).timestamp()
    except ValueError, OverflowError:
        return None
