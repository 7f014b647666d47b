"""Special cases for some makes of speaker: Echo, Sonos, Music Assistant and VoIP."""

from typing import Any, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

_ECHO: Final = "alexa_devices"
# Setting these players' volume would turn up the music, and not the announcement.
_VOLUME_KEYS: Final = {"sonos": "volume", "music_assistant": "announce_volume"}


@callback
def async_voice_of(hass: HomeAssistant, entity_id: str) -> str:
    """Return the entity to speak through.

    That is the given entity, except on an Echo. Its media player cannot play a file, so
    its `announce` entity is used.
    """
    registry = er.async_get(hass)
    entity = registry.async_get(entity_id)
    if not (entity and entity.platform == _ECHO and entity.domain != "notify"):
        return entity_id
    siblings = er.async_entries_for_device(registry, entity.device_id or "")
    return next(
        (
            each.entity_id
            for each in siblings
            if (each.domain, each.translation_key) == ("notify", "announce")
        ),
        entity_id,
    )


@callback
def async_makes_own_speech(hass: HomeAssistant, satellite: str) -> bool:
    """Return whether a satellite refuses audio that another engine has made."""
    return _platform(hass, satellite) == "voip"


@callback
def async_volume_extra(
    hass: HomeAssistant, player: str, volume: float
) -> dict[str, Any] | None:
    """Return the `extra` that gives an announcement its own volume, if there is one."""
    key = _VOLUME_KEYS.get(_platform(hass, player))
    return {key: round(volume * 100)} if key else None


def _platform(hass: HomeAssistant, entity_id: str) -> str:
    entity = er.async_get(hass).async_get(entity_id)
    return entity.platform if entity else ""
