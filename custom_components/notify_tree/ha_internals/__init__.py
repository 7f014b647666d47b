"""Every use of Home Assistant's private parts, which any release may change.

A module has `async_is_readable`. It is asked at the start, and a Repair says what
no longer works. A use that fails later raises the same Repair. `adoption.py` is
checked only while it is in use, each time that it takes an action.
"""

from homeassistant.core import HomeAssistant, callback

from . import core_alert, media_player, mobile_app, mqtt_discovery, mqtt_entry
from .changes import async_report_change


@callback
def async_check(hass: HomeAssistant) -> None:
    """Raise a Repair for each part that is not as we know it."""
    for part in (core_alert, media_player, mobile_app, mqtt_discovery, mqtt_entry):
        if not part.async_is_readable(hass):
            async_report_change(hass, part.REPAIR)
