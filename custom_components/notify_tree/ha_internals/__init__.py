"""Every use of Home Assistant's private APIs, which any release may change.

Most modules have `async_is_readable`, which is called at start-up. If it returns False,
a Repair says what no longer works. A use that fails later creates the same Repair.
`adoption.py` is instead checked each time it takes over an action.
"""

from homeassistant.core import HomeAssistant, callback

from . import core_alert, media_player, mobile_app, mqtt_discovery, mqtt_entry
from .change_repairs import async_report_change


@callback
def async_check(hass: HomeAssistant) -> None:
    """Create a Repair for each private API that has changed."""
    for part in (core_alert, media_player, mobile_app, mqtt_discovery, mqtt_entry):
        if not part.async_is_readable(hass):
            async_report_change(hass, part.REPAIR)
