"""A few figures for the System information page."""

from typing import Any

from homeassistant.components.system_health import SystemHealthRegistration
from homeassistant.core import HomeAssistant, callback

from .const import DOMAIN, PANEL_PATH
from .runtime import Runtime


@callback
def async_register(hass: HomeAssistant, register: SystemHealthRegistration) -> None:
    """Offer the figures, with a link to the panel."""
    register.async_register_info(_async_info, f"/{PANEL_PATH}")


async def _async_info(hass: HomeAssistant) -> dict[str, Any]:
    if not (entries := hass.config_entries.async_loaded_entries(DOMAIN)):
        return {}
    runtime: Runtime = entries[0].runtime_data
    channels = runtime.history.channels()
    info = {
        "people": len(runtime.coordinator.directory.roster.people),
        "channels": len(channels),
        "failing_channels": sum(each["problem"] for each in channels.values()),
        **runtime.history.queue(),
        "stored": not runtime.coordinator.database.journal.troubled,
    }
    if runtime.broker.enabled:
        info["broker_connected"] = runtime.broker.connected
    return info
