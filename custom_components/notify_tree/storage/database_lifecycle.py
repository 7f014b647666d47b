"""Manages the database for Home Assistant: opening, error recovery, indexing and purging."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from pathlib import Path
import shutil
import sqlite3
import time
from typing import Concatenate, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import STORAGE_DIR

from .. import repair_issues
from ..const import DOMAIN, LOGGER
from ..engine import DAY, JournalEntry, Stored
from ..phrases import say
from . import read_marks, search, writes
from .damaged_rows import StoredRow
from .database import Database, Opened, is_corruption
from .journal import SLOW_COMMIT, Journal
from .migrations import NewerFormatError

# Small enough that a commit behind it does not wait long.
_PURGE_BATCH: Final = 500
_MARK_BATCH: Final = 2000
# How long a search waits for indexing, before it searches only what is indexed so far.
_INDEX_TIMEOUT: Final = 1.0


def database_path(hass: HomeAssistant) -> Path:
    """Return where the database is."""
    return Path(hass.config.path(STORAGE_DIR, f"{DOMAIN}.db"))


def snapshot_folder(hass: HomeAssistant) -> Path:
    """Return the folder of camera snapshots."""
    return Path(hass.config.path(STORAGE_DIR, f"{DOMAIN}_snapshots"))


def remove_files(hass: HomeAssistant) -> None:
    """Delete all that was stored. This blocks."""
    Database(database_path(hass)).remove()
    shutil.rmtree(snapshot_folder(hass), ignore_errors=True)


class RecoveringDatabase:
    """Wraps the database and journal, recovers from errors and reports them."""

    def __init__(self, hass: HomeAssistant, reload: Callable[[], None]) -> None:
        """Do no I/O yet.

        `reload` is called when a file that failed to open becomes usable.
        """
        self._hass = hass
        self._reload = reload
        # True if the file could not be opened, so that we are running without the
        # stored state.
        self.unread = False
        # Returns the state in memory, to refill a file that lost rows or had to be
        # replaced.
        self.live_entries: Callable[[], Iterable[Iterable[JournalEntry]]] = tuple
        self.database = Database(database_path(hass), self._on_damage_threadsafe)
        self.journal = Journal(self.database, self._on_trouble)
        self._reported = self._closing = False
        self._replacing: asyncio.Task[None] | None = None
        self._indexing: asyncio.Task[None] | None = None

    async def async_open(self) -> Stored:
        """Return the stored state, or an empty state if the file cannot be read."""
        try:
            opened = await self._async_open_or_use_temporary()
        except (sqlite3.Error, OSError) as error:
            # A full disk must not silence the house: run from memory, and keep trying.
            self.unread = True
            self._on_trouble(error)
            return Stored()
        if opened.set_aside:
            self._report_corruption(opened.set_aside)
        self.async_index()
        return opened.stored

    async def _async_open_or_use_temporary(self) -> Opened:
        """Open the database, or a temporary one if a later release wrote the file."""
        path = database_path(self._hass)
        temporary = Database(path.with_name(f"{path.name}.temporary"))
        try:
            opened = await self.database.async_open(time.time())
        except NewerFormatError:
            repair_issues.async_report(self._hass, "newer_database")
            self.database.path = temporary.path
            return await self.database.async_open(time.time())
        await self._hass.async_add_executor_job(temporary.remove)
        return opened

    async def async_close(self) -> None:
        """Commit what waits, and close the file."""
        self._closing = True
        if self._replacing:
            await self._replacing
        if self._indexing:
            await asyncio.wait([self._indexing])
        if not await self.journal.async_close():
            LOGGER.error("The latest notifications could not be saved")
        await self.database.async_close()

    async def async_read[**P, T](
        self,
        job: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Flush the journal, and then run a query on the history."""
        await self.journal.flush()
        with self._errors_explained():
            return await self.database.async_read(
                lambda connection: job(connection, *args, **kwargs), urgent=False
            )

    async def async_look_up[A, T](
        self, job: Callable[[sqlite3.Connection, A], T], key: A
    ) -> T:
        """Run a quick query on the look-up thread, where no long read can delay it."""
        with self._errors_explained():
            return await self.database.async_read(
                lambda connection: job(connection, key), urgent=True
            )

    async def async_mark(
        self, party: str, uids: Sequence[str], old: int, new: int
    ) -> None:
        """Change an inbox's read marks in batches, so that commits can run in between."""
        with self._errors_explained():
            for batch in batched(uids, _MARK_BATCH, strict=False):
                await self.database.async_write(
                    read_marks.change, party, batch, old, new
                )

    @property
    def indexing(self) -> bool:
        """Return whether a search may still miss older notifications."""
        return self._indexing is not None and not self._indexing.done()

    @callback
    def async_index(self) -> asyncio.Task[None]:
        """Bring the index of words up to date, in the background."""
        if self._indexing is None or self._indexing.done():
            self._indexing = self._hass.async_create_background_task(
                self._async_index_all(), f"{DOMAIN} index"
            )
        return self._indexing

    async def async_prepare_search(self) -> None:
        """Give the search index a moment to catch up."""
        await self.journal.flush()
        await asyncio.wait([self.async_index()], timeout=_INDEX_TIMEOUT)

    async def async_purge(self, keep_days: float) -> None:
        """Delete the finished notifications that are older than some days."""
        before = time.time() - keep_days * DAY
        # The journal already reports disk errors.
        with suppress(sqlite3.Error, OSError):
            while await self.database.async_write(writes.purge, before, _PURGE_BATCH):
                pass

    async def _async_index_all(self) -> None:
        # The journal already reports disk errors.
        with suppress(HomeAssistantError, OSError), self._errors_explained():
            while not self._closing and await self.database.async_write(
                search.index_some
            ):
                pass

    @contextmanager
    def _errors_explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if is_corruption(error):
                self._on_trouble(error)
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key="history_unreadable",
                translation_placeholders={"cause": str(error)},
            ) from error

    @callback
    def _on_trouble(self, error: BaseException | None) -> None:
        if error is None:
            self._reported = False
            LOGGER.info("Notifications are being saved again")
            repair_issues.async_withdraw(self._hass, "not_stored")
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
            cause = (
                say("storage.slow", seconds=f"{SLOW_COMMIT:.0f}")
                if slow
                else str(error)
            )
            LOGGER.error("Notifications are sent but not saved: %s", cause)
            repair_issues.async_report(self._hass, "not_stored", cause=cause)

    async def _async_replace(self) -> None:
        try:
            name = await self.database.async_start_afresh(time.time())
        except (sqlite3.Error, OSError) as error:
            self._on_trouble(error)
            return
        self._report_corruption(name)
        self._write_again()

    def _on_damage_threadsafe(self, rows: Sequence[StoredRow]) -> None:
        self._hass.loop.call_soon_threadsafe(self._on_damage, rows)

    @callback
    def _on_damage(self, rows: Sequence[StoredRow]) -> None:
        tables = ", ".join(sorted({row.table for row in rows}))
        LOGGER.error("%s unreadable rows of %s were set aside", len(rows), tables)
        repair_issues.async_report_incident(self._hass, "damaged_rows", tables=tables)
        self._write_again()

    def _write_again(self) -> None:
        """Write the whole in-memory state again, since the file may have lost some of it."""
        for entries in self.live_entries():
            self.journal.add(entries)
            self.journal.commit_soon()

    def _report_corruption(self, name: str) -> None:
        LOGGER.error("The database was damaged, and has been set aside as %s", name)
        repair_issues.async_report_incident(self._hass, "corrupt_database", file=name)
