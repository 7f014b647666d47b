"""Reads an entity's MQTT discovery message, to see whether it reports availability."""

from collections.abc import Mapping
from typing import Any, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.config_validation import ensure_list

from .change_repairs import ReportingChange
from .mqtt_entry import MQTT_DOMAIN

REPAIR: Final = "changed_mqtt_discovery"

# Zigbee2MQTT's own availability, which says nothing of a device behind it.
_BRIDGE_TOPIC: Final = "/bridge/state"


@callback
def async_is_readable(hass: HomeAssistant) -> bool:
    """Return whether the MQTT integration, if loaded, keeps discovery data as we expect."""
    return MQTT_DOMAIN not in hass.data or isinstance(
        getattr(hass.data[MQTT_DOMAIN], "debug_info_entities", None), Mapping
    )


@callback
def async_tracks_availability(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an MQTT entity is known to become unavailable when its device dies."""
    if MQTT_DOMAIN not in hass.data:
        return False
    with ReportingChange(hass, REPAIR):
        info = hass.data[MQTT_DOMAIN].debug_info_entities.get(entity_id)
        discovery = info["discovery_data"] if info else {}
        config: Mapping[str, Any] = discovery.get("discovery_payload") or {}
        topics = [each["topic"] for each in ensure_list(config.get("availability"))]
        topics += ensure_list(config.get("availability_topic"))
        return bool(config.get("expire_after")) or any(
            not topic.endswith(_BRIDGE_TOPIC) for topic in topics
        )
    return False
