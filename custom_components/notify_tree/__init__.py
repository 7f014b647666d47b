"""Notify Tree: say what happened and where, and the home decides who is told."""

from functools import partial
from typing import Final

from homeassistant.config_entries import SOURCE_IMPORT
from homeassistant.const import (
    EVENT_HOMEASSISTANT_FINAL_WRITE,
    EVENT_HOMEASSISTANT_STOP,
    Platform,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType
import probatio

from . import panel, repair_issues
from .actions import editor_choices, handlers, notify_action
from .answers.keypad_hook import async_remove_cloudhook
from .broker import Broker
from .config import async_load_settings
from .const import DOMAIN
from .flows.entry_titles import async_follow_titles
from .runtime import DATA_YAML, NotifyTreeConfigEntry, Runtime, client_id
from .sources import caller
from .storage.database_lifecycle import RecoveringDatabase, remove_files

PLATFORMS: Final = [
    Platform.BINARY_SENSOR,
    Platform.NOTIFY,
    Platform.SENSOR,
    Platform.SWITCH,
]

# Each entry is validated by itself at set-up, so that one typo does not stop the rest.
CONFIG_SCHEMA: Final = probatio.Schema(
    {DOMAIN: cv.match_all}, extra=probatio.ALLOW_EXTRA
)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the actions, and make an entry for a YAML section that has none."""
    hass.data[DATA_YAML] = config.get(DOMAIN)
    handlers.async_register(hass)
    notify_action.async_register(hass)
    await panel.async_setup(hass)
    if DOMAIN in config and not hass.config_entries.async_has_entries(DOMAIN):
        hass.async_create_task(
            hass.config_entries.flow.async_init(
                DOMAIN, context={"source": SOURCE_IMPORT}
            )
        )
    return True


async def async_setup_entry(hass: HomeAssistant, entry: NotifyTreeConfigEntry) -> bool:
    """Open the database, restore the stored state and start every component."""
    # Offer the card first, since a dashboard may load while Home Assistant starts.
    entry.async_on_unload(await panel.async_offer_card(hass))
    database = RecoveringDatabase(
        hass, partial(hass.config_entries.async_schedule_reload, entry.entry_id)
    )
    entry.runtime_data = runtime = Runtime(
        hass, entry, database, await database.async_open()
    )
    for undo in (
        # Clean up if the set-up fails after this point.
        runtime.async_stop,
        # Stop on these events rather than in a shutdown job, because automations that
        # run at shutdown may still send notifications.
        hass.bus.async_listen(EVENT_HOMEASSISTANT_STOP, runtime.async_stop_sending),
        hass.bus.async_listen(EVENT_HOMEASSISTANT_FINAL_WRITE, runtime.async_stop),
        caller.async_follow_runners(hass),
        async_follow_titles(entry),
        entry.add_update_listener(_async_follow_subentries),
    ):
        entry.async_on_unload(undo)
    await runtime.async_start()
    entry.async_on_unload(
        await editor_choices.async_follow_home(hass, runtime.coordinator)
    )
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    await panel.async_show(hass, entry)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: NotifyTreeConfigEntry) -> bool:
    """Stop the integration. Unsent messages stay in the database for the next start."""
    unloaded = await hass.config_entries.async_unload_platforms(entry, PLATFORMS)
    await entry.runtime_data.async_stop()
    repair_issues.async_withdraw_all(hass, incidents=False)
    return unloaded


async def async_remove_entry(hass: HomeAssistant, entry: NotifyTreeConfigEntry) -> None:
    """Delete the history, the pictures, the Repairs, the broker's session and the cloudhook."""
    settings = await async_load_settings(hass, hass.data.get(DATA_YAML), entry)
    await Broker(hass, client_id(entry)).async_forget(settings.mqtt)
    await async_remove_cloudhook(hass)
    await hass.async_add_executor_job(remove_files, hass)
    repair_issues.async_withdraw_all(hass, incidents=True)


async def _async_follow_subentries(
    _hass: HomeAssistant, entry: NotifyTreeConfigEntry
) -> None:
    await entry.runtime_data.async_follow_subentries()
