"""The sidebar panel and the dashboard card: their bundles and their commands."""

from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Final
from urllib.parse import urlencode

from homeassistant.components import frontend, panel_custom, websocket_api
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback

from ..const import DOMAIN, NAME, PANEL_PATH
from . import (
    adoption,
    alerts,
    card,
    feed,
    health,
    home,
    inbox,
    known_types,
    rehearsals,
    send,
    sent,
    settings,
    suggestions,
    timeline,
)
from .commands import async_register_command

PANEL_BUNDLE: Final = Path(__file__).with_name("panel.js")
CARD_BUNDLE: Final = Path(__file__).with_name("card.js")
LANGUAGE_FOLDER: Final = Path(__file__).with_name("languages")

COMMANDS: Final = (
    card.COMMANDS
    | home.COMMANDS
    | inbox.COMMANDS
    | known_types.COMMANDS
    | rehearsals.COMMANDS
    | send.COMMANDS
    | sent.COMMANDS
    | settings.COMMANDS
)
ADMIN_COMMANDS: Final = (
    adoption.ADMIN_COMMANDS
    | alerts.ADMIN_COMMANDS
    | health.ADMIN_COMMANDS
    | home.ADMIN_COMMANDS
    | known_types.ADMIN_COMMANDS
    | send.ADMIN_COMMANDS
    | suggestions.ADMIN_COMMANDS
    | timeline.ADMIN_COMMANDS
)


async def async_setup(hass: HomeAssistant) -> None:
    """Serve the files and register the commands, neither of which can be undone."""
    websocket_api.async_register_command(hass, feed.subscribe)
    for name, command in COMMANDS.items():
        async_register_command(hass, name, command, admins_only=False)
    for name, command in ADMIN_COMMANDS.items():
        async_register_command(hass, name, command, admins_only=True)
    await hass.http.async_register_static_paths(
        [
            StaticPathConfig(_path(served), str(served))
            for served in (PANEL_BUNDLE, CARD_BUNDLE, LANGUAGE_FOLDER)
        ]
    )


async def async_offer_card(hass: HomeAssistant) -> CALLBACK_TYPE:
    """Have every page load the card, until the returned callback is called."""
    url = await hass.async_add_executor_job(_versioned_url, CARD_BUNDLE)
    frontend.add_extra_js_url(hass, url)
    return partial(frontend.remove_extra_js_url, hass, url)


async def async_register(hass: HomeAssistant) -> None:
    """Put the panel in every user's sidebar."""
    panel_url = await hass.async_add_executor_job(_versioned_url, PANEL_BUNDLE)
    card_url = await hass.async_add_executor_job(_versioned_url, CARD_BUNDLE)
    await panel_custom.async_register_panel(
        hass,
        frontend_url_path=PANEL_PATH,
        webcomponent_name="notify-tree-panel",
        sidebar_title=NAME,
        sidebar_icon="mdi:bell-ring",
        module_url=panel_url,
        # A page that was opened before the set-up has not loaded the card.
        config={"card_url": card_url},
        handle_safe_area=True,
    )


@callback
def async_unregister(hass: HomeAssistant) -> None:
    """Take the panel out of the sidebar."""
    frontend.async_remove_panel(hass, PANEL_PATH)


def _path(served: Path) -> str:
    return f"/{DOMAIN}/{served.name}"


def _versioned_url(bundle: Path) -> str:
    """Return an address that changes with a bundle and the languages, for caches.

    The bundle reads the languages on offer from the query, and fetches a language's
    file with the same query.
    """
    languages = sorted(LANGUAGE_FOLDER.glob("*.json"))
    contents = b"".join(file.read_bytes() for file in (bundle, *languages))
    query = {
        "v": sha256(contents).hexdigest()[:12],
        "language": [file.stem for file in languages],
    }
    return f"{_path(bundle)}?{urlencode(query, doseq=True)}"
