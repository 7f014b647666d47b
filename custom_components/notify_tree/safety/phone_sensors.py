"""What the companion app's sensors say of whether a phone would be heard."""

from typing import Final

from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers import entity_registry as er

from ..channels.phone_push import async_phone_name
from ..problem_states import as_number
from .home_snapshot import PhoneState

# The ends of the sensors' unique ids. Only Android has the first two.
_VOLUME: Final = "volume_alarm"
_DO_NOT_DISTURB: Final = "dnd_sensor"
_BATTERY_LEVEL: Final = "battery_level"
_BATTERY_STATE: Final = "battery_state"

_FLAT_BATTERY: Final = 10
_ON_THE_CHARGER: Final = frozenset({"charging", "full"})


@callback
def async_read_phone(
    hass: HomeAssistant, phone_id: str, unconfirmed_since: float | None
) -> PhoneState:
    """Return a phone as its enabled sensors describe it."""
    entries = er.async_entries_for_config_entry(er.async_get(hass), phone_id)

    def state_of(sensor: str) -> State | None:
        ids = (e.entity_id for e in entries if _is_own(e, sensor))
        return hass.states.get(next(ids, ""))

    volume, mode = state_of(_VOLUME), state_of(_DO_NOT_DISTURB)
    battery, charger = state_of(_BATTERY_LEVEL), state_of(_BATTERY_STATE)
    step = as_number(volume and volume.state)
    lowest = as_number(volume and volume.attributes.get("min")) or 0
    level = as_number(battery and battery.state)
    return PhoneState(
        id=phone_id,
        name=async_phone_name(hass, phone_id) or "",
        is_volume_lowest=step is not None and step <= lowest,
        is_in_total_silence=mode is not None and mode.state == "total_silence",
        is_battery_flat=level is not None
        and 0 <= level < _FLAT_BATTERY
        and not (charger and charger.state.casefold() in _ON_THE_CHARGER),
        unconfirmed_since=unconfirmed_since,
    )


def _is_own(entry: er.RegistryEntry, sensor: str) -> bool:
    """Tell a phone's `battery_level` from its watch's `watch_battery_level`."""
    return entry.unique_id.partition("_")[2] == sensor


@callback
def async_disabled_volume_sensors(hass: HomeAssistant, phone_id: str) -> list[str]:
    """Return the sensors that would tell whether a phone is too quiet, if they were on."""
    return [
        entry.entity_id
        for entry in er.async_entries_for_config_entry(er.async_get(hass), phone_id)
        if entry.disabled
        and (_is_own(entry, _VOLUME) or _is_own(entry, _DO_NOT_DISTURB))
    ]


@callback
def async_enable_volume_sensors(hass: HomeAssistant, phone_id: str) -> None:
    """Turn them on here, from where the app turns them on at its next contact."""
    for entity_id in async_disabled_volume_sensors(hass, phone_id):
        er.async_get(hass).async_update_entity(entity_id, disabled_by=None)
