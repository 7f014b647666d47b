"""The sidebar panel: its bundle, its place in the sidebar and its commands."""

from hashlib import sha256
from pathlib import Path
from typing import Final

from homeassistant.components import frontend, panel_custom, websocket_api
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN, NAME, PANEL_PATH
from . import alerts, feed, health, home, inbox, send, settings, timeline
from .commands import async_register_command

BUNDLE: Final = Path(__file__).with_name("panel.js")
BUNDLE_URL: Final = f"/{DOMAIN}/panel.js"

COMMANDS: Final = home.COMMANDS | inbox.COMMANDS | send.COMMANDS | settings.COMMANDS
ADMIN_COMMANDS: Final = (
    alerts.ADMIN_COMMANDS
    | health.ADMIN_COMMANDS
    | home.ADMIN_COMMANDS
    | send.ADMIN_COMMANDS
    | timeline.ADMIN_COMMANDS
)


async def async_setup(hass: HomeAssistant) -> None:
    """Serve the bundle and register the commands, neither of which can be undone."""
    websocket_api.async_register_command(hass, feed.subscribe)
    for name, command in COMMANDS.items():
        async_register_command(hass, name, command, admins_only=False)
    for name, command in ADMIN_COMMANDS.items():
        async_register_command(hass, name, command, admins_only=True)
    await hass.http.async_register_static_paths(
        [StaticPathConfig(BUNDLE_URL, str(BUNDLE))]
    )


async def async_register(hass: HomeAssistant) -> None:
    """Put the panel in every user's sidebar."""
    bundle = await hass.async_add_executor_job(BUNDLE.read_bytes)
    await panel_custom.async_register_panel(
        hass,
        frontend_url_path=PANEL_PATH,
        webcomponent_name="notify-tree-panel",
        sidebar_title=NAME,
        sidebar_icon="mdi:bell-ring",
        # Browsers cache the bundle, so each version has its own address.
        module_url=f"{BUNDLE_URL}?v={sha256(bundle).hexdigest()[:12]}",
        handle_safe_area=True,
    )


@callback
def async_unregister(hass: HomeAssistant) -> None:
    """Take the panel out of the sidebar."""
    frontend.async_remove_panel(hass, PANEL_PATH)
