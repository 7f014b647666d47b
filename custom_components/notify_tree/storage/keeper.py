"""The database as Home Assistant meets it: its place, its Repairs and its upkeep."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
import shutil
import sqlite3
import time
from typing import Concatenate, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ConfigEntryError, HomeAssistantError
from homeassistant.helpers.storage import STORAGE_DIR

from .. import problems
from ..const import DOMAIN, LOGGER
from ..engine import DAY, JournalEntry, Stored
from . import writes
from .database import Database, is_corruption
from .journal import SLOW_COMMIT, Journal
from .migrations import NewerFormatError

# Small enough that a commit behind it does not wait long.
_PURGE_BATCH: Final = 500


def database_path(hass: HomeAssistant) -> Path:
    """Return where the database is."""
    return Path(hass.config.path(STORAGE_DIR, f"{DOMAIN}.db"))


def snapshot_folder(hass: HomeAssistant) -> Path:
    """Return where the pictures are."""
    return Path(hass.config.path(STORAGE_DIR, f"{DOMAIN}_snapshots"))


def remove_files(hass: HomeAssistant) -> None:
    """Delete all that was stored. This blocks."""
    Database(database_path(hass)).remove()
    shutil.rmtree(snapshot_folder(hass), ignore_errors=True)


class Keeper:
    """Opens and closes the journal, and says when it is in trouble."""

    def __init__(self, hass: HomeAssistant, reload: Callable[[], None]) -> None:
        """Do no I/O yet. `reload` takes up a file that could be opened only late."""
        self._hass = hass
        self._reload = reload
        # Whether we run without what is stored.
        self.unread = False
        # Refills a file that had to be replaced.
        self.live_entries: Callable[[], Iterable[Iterable[JournalEntry]]] = tuple
        self.database = Database(database_path(hass))
        self.journal = Journal(self.database, self._on_trouble)
        self._reported = self._closing = False
        self._replacing: asyncio.Task[None] | None = None

    async def async_open(self) -> Stored:
        """Return what was stored. A file that we cannot read stops the set-up."""
        try:
            opened = await self.database.async_open(time.time())
        except NewerFormatError as error:
            await self.database.async_close()
            problems.async_report(self._hass, "newer_database")
            raise ConfigEntryError(
                translation_domain=DOMAIN, translation_key="newer_database"
            ) from error
        except (sqlite3.Error, OSError) as error:
            # A full disk must not silence the house: run from memory, and keep trying.
            self.unread = True
            self._on_trouble(error)
            return Stored()
        problems.async_withdraw(self._hass, "newer_database")
        if opened.set_aside:
            self._report_corruption(opened.set_aside)
        return opened.stored

    async def async_close(self) -> None:
        """Commit what waits, and close the file."""
        self._closing = True
        if self._replacing:
            await self._replacing
        if not await self.journal.async_close():
            LOGGER.error("The latest notifications could not be saved")
        await self.database.async_close()

    async def async_read[**P, T](
        self,
        job: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Ask the history, once all so far is in it."""
        await self.journal.flush()
        try:
            return await self.database.async_read(job, *args, **kwargs)
        except sqlite3.Error as error:
            if is_corruption(error):
                self._on_trouble(error)
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key="history_unreadable",
                translation_placeholders={"cause": str(error)},
            ) from error

    async def async_purge(self, keep_days: float) -> None:
        """Delete the finished notifications that are older than some days."""
        before = time.time() - keep_days * DAY
        # The journal reports a disk in trouble.
        with suppress(sqlite3.Error, OSError):
            while await self.database.async_write(writes.purge, before, _PURGE_BATCH):
                pass

    @callback
    def _on_trouble(self, error: BaseException | None) -> None:
        if error is None:
            self._reported = False
            LOGGER.info("Notifications are being saved again")
            problems.async_withdraw(self._hass, "not_stored")
            if self.unread and not self._closing:
                self._reload()
        elif is_corruption(error):
            idle = self._replacing is None or self._replacing.done()
            # While closing, a new file could no longer be refilled.
            if idle and not self._closing:
                self._replacing = self._hass.async_create_task(self._async_replace())
        elif not self._reported:
            self._reported = self.journal.troubled = True
            slow = isinstance(error, TimeoutError)
            cause = f"a write took over {SLOW_COMMIT:.0f} s" if slow else str(error)
            LOGGER.error("Notifications are sent but not saved: %s", cause)
            problems.async_report(self._hass, "not_stored", cause=cause)

    async def _async_replace(self) -> None:
        try:
            name = await self.database.async_start_afresh(time.time())
        except (sqlite3.Error, OSError) as error:
            self._on_trouble(error)
            return
        self._report_corruption(name)
        for entries in self.live_entries():
            self.journal.write(entries)

    def _report_corruption(self, name: str) -> None:
        LOGGER.error("The database was damaged, and has been set aside as %s", name)
        problems.async_report_incident(self._hass, "corrupt_database", file=name)
