"""Commits changes to the database in batches, and retries if the disk fails.

Sending does not wait for it, and batches stay in memory until the disk recovers.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
import sqlite3
from typing import Final

from ..engine import JournalEntry, Remember, Renamed
from . import writes
from .database import Database

SLOW_COMMIT: Final = 2.0
RETRY_COMMIT: Final = 5.0
# If nobody is waiting for a commit, collect entries for this long, so that the outcomes
# of one round share a commit.
_GATHER: Final = 0.01
# Encoding a batch holds the GIL, so a large batch would stall the event loop.
_BATCH_SIZE: Final = 2000


@dataclass(slots=True)
class _Pending:
    batch: list[JournalEntry] = field(default_factory=list)
    waiters: list[asyncio.Future[bool]] = field(default_factory=list)
    sealed: bool = False

    def resolve_waiters(self, *, stored: bool) -> None:
        for waiter in self.waiters:
            if not waiter.done():
                waiter.set_result(stored)
        self.waiters.clear()


class Journal:
    """Commits one batch at a time.

    Entries added during a commit go in the next batch.
    """

    def __init__(
        self, database: Database, on_trouble: Callable[[BaseException | None], None]
    ) -> None:
        """Start idle.

        `on_trouble` is called with each error, and with None on recovery.
        """
        self._database = database
        self._on_trouble = on_trouble
        self._loop = asyncio.get_running_loop()
        self._queue: deque[_Pending] = deque()
        self._commit: asyncio.Future[None] | None = None
        self._timer: asyncio.Handle | None = None
        self._gathering = False
        self._closed = False
        self.troubled = False

    def add(self, entries: Iterable[JournalEntry]) -> None:
        """Queue some entries, to be committed in the same transaction."""
        queue = self._queue
        if not queue or queue[-1].sealed or len(queue[-1].batch) >= _BATCH_SIZE:
            queue.append(_Pending())
        queue[-1].batch += entries

    def uncommitted_uids(self) -> set[str]:
        """Return the uids of the notifications that have uncommitted entries."""
        entries = (each for pending in self._queue for each in pending.batch)
        return {
            each.uid for each in entries if not isinstance(each, Remember | Renamed)
        }

    def commit_soon(self) -> None:
        """Schedule a commit of the queued entries."""
        if self._queue and self._timer is None and not self._closed:
            self._schedule()

    def flush(self) -> asyncio.Future[bool]:
        """Commit now, and return a future for whether everything queued is on disk.

        The result is False as soon as a commit fails or is slow.
        """
        waiter = self._loop.create_future()
        if self._queue and not (self.troubled or self._closed):
            self._queue[-1].waiters.append(waiter)
            if self._gathering:
                self._cancel_timer()
            self.commit_soon()
        else:
            waiter.set_result(not (self._queue or self._closed))
        return waiter

    async def async_close(self) -> bool:
        """Make a last attempt to commit, and return whether everything is on disk."""
        self._closed = True
        self._cancel_timer()
        await self._async_wait()
        if self._queue:
            self._start_commit()
            await self._async_wait()
        return not self._queue

    async def _async_wait(self) -> None:
        while self._commit is not None:
            await asyncio.wait([self._commit])

    def _schedule(self) -> None:
        queue = self._queue
        self._gathering = len(queue) == 1 and not queue[0].waiters
        self._timer = (
            self._loop.call_later(_GATHER, self._start_commit)
            if self._gathering
            else self._loop.call_soon(self._start_commit)
        )

    def _start_commit(self) -> None:
        if self._commit is not None:
            return  # `async_close` has already started this commit
        self._gathering = False
        self._queue[0].sealed = True
        self._commit = self._database.async_write(writes.commit, self._queue[0].batch)
        self._commit.add_done_callback(self._committed)
        self._timer = self._loop.call_later(SLOW_COMMIT, self._report, TimeoutError())

    def _committed(self, commit: asyncio.Future[None]) -> None:
        # Keep `_timer` set until `on_trouble` has returned, so that entries added by
        # its listeners do not start a second commit.
        self._commit = None
        error = commit.exception()
        if isinstance(error, sqlite3.Error | OSError):
            self._report(error)
            self._cancel_timer()
            if not self._closed:
                self._timer = self._loop.call_later(RETRY_COMMIT, self._start_commit)
            return
        # Any other error is caused by the batch itself. Drop the batch, or it would
        # block all later ones.
        self._queue.popleft().resolve_waiters(stored=error is None)
        if error is not None:
            self._report(error)
        elif self.troubled:
            self.troubled = False
            self._on_trouble(None)
        self._cancel_timer()
        if self._queue and self._closed:
            self._start_commit()
        elif self._queue:
            self._schedule()

    def _report(self, error: BaseException) -> None:
        self.troubled = True
        for pending in self._queue:
            pending.resolve_waiters(stored=False)
        self._on_trouble(error)

    def _cancel_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
