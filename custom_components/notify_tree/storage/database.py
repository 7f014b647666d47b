"""The SQLite file, and the threads that use it."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
import sqlite3
from typing import Concatenate, Final

from ..const import LOGGER
from ..engine import Stored
from ..phrases import say
from . import migrations, reads
from .damaged_rows import DamageError, StoredRow, malformed_json_found, set_aside
from .transaction import transaction

_SIDE_FILES: Final = ("", "-wal", "-shm")
_CHECKPOINT_PAGES: Final = 1000


def is_corruption(error: BaseException) -> bool:
    """Return whether an error says that the file is damaged."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _run_skipping_damage[T](
    run: Callable[[], T], set_aside: Callable[[Sequence[StoredRow]], None]
) -> T:
    """Run a job. If it meets unreadable rows, set them aside and run it again."""
    while True:
        try:
            return run()
        except DamageError as error:
            set_aside(error.rows)


@dataclass(frozen=True, slots=True)
class Opened:
    """The stored state, and the name that the file was moved to if it was corrupt."""

    stored: Stored
    set_aside: str | None = None


class _Reader:
    """A thread with a connection of its own, which is opened when first needed."""

    def __init__(self, name: str, connect: Callable[[], sqlite3.Connection]) -> None:
        self.thread = ThreadPoolExecutor(1, name)
        self._connect = connect
        self._connection: sqlite3.Connection | None = None

    def run[T](self, job: Callable[[sqlite3.Connection], T]) -> T:
        connection = self._connection = self._connection or self._connect()
        with transaction(connection), malformed_json_found(connection):
            return job(connection)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


class Database:
    """The SQLite file, with a thread each for writes, ordinary reads and urgent look-ups.

    A long read therefore delays neither a commit nor an answer to an alarm.
    """

    def __init__(
        self,
        path: Path,
        on_damage: Callable[[Sequence[StoredRow]], None] = lambda _: None,
    ) -> None:
        """Do no I/O yet.

        `on_damage` is called on the writing thread with rows set aside.
        """
        self.path = path
        self._on_damage = on_damage
        self._writing = ThreadPoolExecutor(1, "notify_tree_write")
        self._writer: sqlite3.Connection | None = None
        self._reader = _Reader("notify_tree_read", self._connect)
        self._urgent_reader = _Reader("notify_tree_look_up", self._connect)
        self._closed = False

    async def async_open(self, now: float) -> Opened:
        """Open the file, or raise NewerFormatError, sqlite3.Error or OSError."""
        return await self._submit(self._writing, lambda: self._open(now))

    async def async_start_afresh(self, now: float) -> str:
        """Set a damaged file aside, start a new file, and return the damaged file's name."""

        # Block both reading threads meanwhile, or they would open the damaged file
        # again.
        def after_reader() -> str:
            self._reader.close()
            return self._urgent_reader.thread.submit(after_urgent_reader).result()

        def after_urgent_reader() -> str:
            self._urgent_reader.close()
            return self._writing.submit(self._start_afresh, now).result()

        return await self._submit(self._reader.thread, after_reader)

    def async_write[**P, T](
        self,
        job: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> asyncio.Future[T]:
        """Run a job that changes the file."""

        def run() -> T:
            connection = self._writer or self._connect_writer()
            with malformed_json_found(connection):
                return job(connection, *args, **kwargs)

        return self._submit(
            self._writing, lambda: _run_skipping_damage(run, self._set_aside)
        )

    def async_read[T](
        self, job: Callable[[sqlite3.Connection], T], *, urgent: bool
    ) -> asyncio.Future[T]:
        """Run a job on one consistent view of what is committed."""
        reader = self._urgent_reader if urgent else self._reader

        def set_aside(rows: Sequence[StoredRow]) -> None:
            self._writing.submit(self._set_aside, rows).result()

        return self._submit(
            reader.thread,
            lambda: _run_skipping_damage(lambda: reader.run(job), set_aside),
        )

    async def async_freeze(self) -> None:
        """Keep the main file unchanged for a backup.

        Commits go only to the write-ahead log.
        """
        await self.async_write(
            sqlite3.Connection.executescript,
            "PRAGMA wal_checkpoint(TRUNCATE); PRAGMA wal_autocheckpoint = 0;",
        )

    async def async_thaw(self) -> None:
        """Turn automatic checkpoints back on after a backup."""
        await self.async_write(
            sqlite3.Connection.executescript,
            f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_PAGES};",
        )

    async def async_close(self) -> None:
        """Close the file and end the threads."""
        self._closed = True
        loop = asyncio.get_running_loop()
        for executor, close in (
            (self._reader.thread, self._reader.close),
            (self._urgent_reader.thread, self._urgent_reader.close),
            (self._writing, self._close_writer),
        ):
            await loop.run_in_executor(executor, close)
            await loop.run_in_executor(None, executor.shutdown)

    def remove(self) -> None:
        """Delete the closed file, and any that were set aside. This blocks."""
        for file in self.path.parent.glob(f"{self.path.name}*"):
            file.unlink()

    def _submit[T](
        self, executor: ThreadPoolExecutor, run: Callable[[], T]
    ) -> asyncio.Future[T]:
        # A job submitted after closing would reopen the file, or find its thread shut
        # down.
        if self._closed:
            raise sqlite3.OperationalError(say("storage.closed"))
        return asyncio.get_running_loop().run_in_executor(executor, run)

    def _open(self, now: float) -> Opened:
        try:
            read = partial(reads.stored, self._connect_writer(), now)
            return Opened(_run_skipping_damage(read, self._set_aside))
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            return Opened(Stored(), self._start_afresh(now))

    def _set_aside(self, rows: Sequence[StoredRow]) -> None:
        if not set_aside(self._writer or self._connect_writer(), rows):
            # No row was moved, so retrying the job would loop for ever.
            raise sqlite3.DatabaseError(say("storage.damaged"))
        self._on_damage(rows)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path)
        # sqlite3's own decoding would fail a whole query, and quote the damaged row.
        connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        return connection

    def _connect_writer(self) -> sqlite3.Connection:
        self.path.parent.mkdir(exist_ok=True)
        # Make the file private, since it holds messages, addresses and the key that
        # signs links.
        if not self.path.exists():
            self.path.touch(0o600)
        # Check the version read-only. Closing a writable connection would checkpoint,
        # and so modify, a file from a later release.
        uri = f"{self.path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as probe:
            if 0 < (version := migrations.check_version(probe)) < migrations.VERSION:
                self._keep_copy(probe, version)
        writer = self._connect()
        try:
            writer.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            )
            migrations.migrate(writer)
        except sqlite3.Error:
            writer.close()
            raise
        self._writer = writer
        return writer

    def _keep_copy(self, source: sqlite3.Connection, version: int) -> None:
        """Copy the database before an upgrade, so that the user can go back a release."""
        copy = self.path.with_name(f"{self.path.name}.format-{version}")
        copy.touch(0o600)
        try:
            with closing(sqlite3.connect(copy)) as target:
                source.backup(target)
        except sqlite3.OperationalError as error:
            # Upgrade without the copy. A full disk must not stop queued messages from
            # being sent.
            copy.unlink()
            LOGGER.warning("No copy of the database was kept at the upgrade: %s", error)

    def _start_afresh(self, now: float) -> str:
        self._close_writer()
        stamp = f"{datetime.fromtimestamp(now, UTC):%Y%m%dT%H%M%S}"
        aside = self.path.with_name(f"{self.path.name}.corrupt-{stamp}")
        for suffix in _SIDE_FILES:
            if (file := Path(f"{self.path}{suffix}")).exists():
                file.rename(f"{aside}{suffix}")
        self._connect_writer()
        return aside.name

    def _close_writer(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
