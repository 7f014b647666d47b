"""The sidebar panel and the dashboard card: their bundles and their commands."""

from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Final
from urllib.parse import urlencode

from homeassistant.components import frontend, panel_custom, websocket_api
from homeassistant.components.http import StaticPathConfig
from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN, LOGGER, NAME, PANEL_PATH
from ..ha_internals.dashboards import async_set_resource
from . import (
    adoption,
    alerts,
    card,
    change_feed,
    health,
    inbox,
    known_types,
    overview,
    safety,
    send,
    send_rehearsal,
    sent_messages,
    suggestions,
    timeline,
    user_settings,
)
from .commands import async_register_command

PANEL_BUNDLE: Final = Path(__file__).with_name("panel.js")
CARD_BUNDLE: Final = Path(__file__).with_name("card.js")
LANGUAGE_FOLDER: Final = Path(__file__).with_name("languages")

_IS_SHOWN: Final = HassKey[bool](f"{DOMAIN}_panel")
# A dashboard that loads while Home Assistant is starting does not get the card, and our
# files are not served yet. So this loader is a data: URL, which needs no server, and it
# retries the import for half an hour. Each try has a new query, because browsers cache
# a failed import.
_LOADER_BEGINS: Final = "data:text/javascript,/*Notify-Tree-card*/"
_LOADER: Final = _LOADER_BEGINS + (
    "(async()=>{for(let n=0;n<900;n++){"
    "await new Promise(go=>setTimeout(go,2000));"
    "if(customElements.get('notify-tree-card'))break;"
    "await import(location.origin+'%s&at='+Date.now()).catch(()=>{})}})()"
)

COMMANDS: Final = (
    card.COMMANDS
    | overview.COMMANDS
    | inbox.COMMANDS
    | known_types.COMMANDS
    | send_rehearsal.COMMANDS
    | safety.COMMANDS
    | send.COMMANDS
    | sent_messages.COMMANDS
    | user_settings.COMMANDS
)
ADMIN_COMMANDS: Final = (
    adoption.ADMIN_COMMANDS
    | alerts.ADMIN_COMMANDS
    | health.ADMIN_COMMANDS
    | overview.ADMIN_COMMANDS
    | known_types.ADMIN_COMMANDS
    | safety.ADMIN_COMMANDS
    | send.ADMIN_COMMANDS
    | suggestions.ADMIN_COMMANDS
    | timeline.ADMIN_COMMANDS
)


async def async_setup(hass: HomeAssistant) -> None:
    """Serve the files and register the commands, neither of which can be undone."""
    websocket_api.async_register_command(hass, change_feed.subscribe)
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


async def async_show(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Put the panel in every user's sidebar, until the entry is unloaded for good."""
    entry.async_on_unload(partial(_async_hide_unless_reloaded, hass, entry))
    if _IS_SHOWN in hass.data:
        return
    panel_url = await hass.async_add_executor_job(_versioned_url, PANEL_BUNDLE)
    card_url = await hass.async_add_executor_job(_versioned_url, CARD_BUNDLE)
    await async_set_resource(hass, _LOADER_BEGINS, _LOADER % card_url)
    try:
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
    except ValueError:
        LOGGER.error(
            "A dashboard has the address /%s, so there is no panel", PANEL_PATH
        )
    else:
        hass.data[_IS_SHOWN] = True


@callback
def _async_hide_unless_reloaded(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Remove the panel, unless the entry is only being reloaded.

    A browser navigates away from a panel that is removed, even briefly.
    """

    async def hide() -> None:
        async with entry.setup_lock:
            if entry.state is ConfigEntryState.LOADED:
                return
            if hass.data.pop(_IS_SHOWN, None):
                frontend.async_remove_panel(hass, PANEL_PATH)
            await async_set_resource(hass, _LOADER_BEGINS, None)

    hass.async_create_task(hide())


def _path(served: Path) -> str:
    return f"/{DOMAIN}/{served.name}"


def _versioned_url(bundle: Path) -> str:
    """Return a bundle's URL, with a hash of it and the language files to bust caches.

    The bundle reads the available languages from the query, and fetches a language's
    file with the same query.
    """
    languages = sorted(LANGUAGE_FOLDER.glob("*.json"))
    contents = b"".join(file.read_bytes() for file in (bundle, *languages))
    query = {
        "v": sha256(contents).hexdigest()[:12],
        "language": [file.stem for file in languages],
    }
    return f"{_path(bundle)}?{urlencode(query, doseq=True)}"
