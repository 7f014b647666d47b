"""Reads a media player's volume from its entity, since its state omits that while off."""

from contextlib import suppress
from typing import Final

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_component import DATA_INSTANCES

REPAIR: Final = "changed_volume"


@callback
def async_is_readable(hass: HomeAssistant) -> bool:
    """Return whether the players' entities can be found, if players are set up."""
    is_found = Platform.MEDIA_PLAYER in hass.data.get(DATA_INSTANCES, {})
    return is_found or Platform.MEDIA_PLAYER not in hass.config.components


@callback
def async_volume(hass: HomeAssistant, player: str) -> float | None:
    """Return a player's volume, if it knows it."""
    component = hass.data.get(DATA_INSTANCES, {}).get(Platform.MEDIA_PLAYER)
    entity = component.get_entity(player) if component else None
    # This runs another integration's code, which may raise while the device is off.
    with suppress(Exception):
        volume = getattr(entity, "volume_level", None)
        return None if volume is None else float(volume)
    return None


@callback
def async_is_muted(hass: HomeAssistant, player: str) -> bool:
    """Return whether a player is known to be muted."""
    component = hass.data.get(DATA_INSTANCES, {}).get(Platform.MEDIA_PLAYER)
    entity = component.get_entity(player) if component else None
    with suppress(Exception):
        return bool(getattr(entity, "is_volume_muted", False))
    return False
