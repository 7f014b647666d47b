"""Backup hooks that keep the database file consistent while it stays in use."""

from contextlib import suppress
import sqlite3

from homeassistant.core import HomeAssistant

from .const import DOMAIN
from .runtime import NotifyTreeConfigEntry
from .storage.database import Database


def _databases(hass: HomeAssistant) -> list[Database]:
    entries: list[NotifyTreeConfigEntry] = hass.config_entries.async_loaded_entries(
        DOMAIN
    )
    return [entry.runtime_data.coordinator.database.database for entry in entries]


async def async_pre_backup(hass: HomeAssistant) -> None:
    """Stop changes to the database file. A database error must not fail the backup."""
    for database in _databases(hass):
        with suppress(sqlite3.Error, OSError):
            await database.async_freeze()


async def async_post_backup(hass: HomeAssistant) -> None:
    """Allow changes to the database file again."""
    for database in _databases(hass):
        with suppress(sqlite3.Error, OSError):
            await database.async_thaw()
