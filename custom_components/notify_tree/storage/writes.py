"""Writes a batch of the engine's decisions in one transaction.

Each table is written by one statement over a JSON array. A statement for each row would
take the GIL from the event loop thousands of times a second.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
import sqlite3
from typing import Any, Final

from ..engine import (
    Addressed,
    Claims,
    Delivery,
    DeliveryKey,
    JournalEntry,
    Notification,
    Progress,
    Read,
    Redated,
    Remember,
    Renamed,
    Replaced,
)
from .codec import encode
from .transaction import transaction

# Without MATERIALIZED, SQLite would serialise a row's JSON again for each use of
# `value`.
_ROWS: Final = "WITH rows AS MATERIALIZED (SELECT value FROM json_each(?))"
# What has a column of its own is not repeated in the body.
_ADD_NOTIFICATIONS: Final = f"""
    {_ROWS} INSERT OR IGNORE INTO notifications
    SELECT value ->> 'uid', value ->> 'id', value ->> 'kind', value ->> 'type',
        value ->> 'source', value ->> 'thread',
        (value ->> 'raised_at') + ifnull(value ->> 'clock_offset', 0),
        value ->> 'id_generated' IS NULL,
        json_remove(value, '$.uid', '$.id', '$.kind', '$.type', '$.source', '$.thread')
    FROM rows"""
_REDATE: Final = """
    UPDATE notifications SET
        raised_at = (body ->> 'raised_at') + (new.value ->> 'clock_offset'),
        body = json_set(body, '$.clock_offset', new.value ->> 'clock_offset')
    FROM json_each(?) AS new WHERE uid = new.value ->> 'uid'"""
_ADD_MEMBERS: Final = """
    INSERT OR IGNORE INTO members SELECT value ->> 0, value ->> 1 FROM json_each(?)"""
_ADD_LIVE: Final = "INSERT OR IGNORE INTO live SELECT value FROM json_each(?)"
_END_LIVE: Final = "DELETE FROM live WHERE uid IN (SELECT value FROM json_each(?))"
_SET_PLANS: Final = """
    INSERT OR REPLACE INTO plans SELECT value ->> 0, value -> 1 FROM json_each(?)"""
_ADD_FACTS: Final = """
    INSERT OR IGNORE INTO facts
    SELECT value ->> '$[1].uid', value ->> 0, value -> 1 FROM json_each(?)"""
_SET_CLAIMS: Final = """
    INSERT OR REPLACE INTO claims
    SELECT value ->> 'uid', value ->> 'site', value FROM json_each(?)"""
_SET_DELIVERIES: Final = f"""
    {_ROWS} INSERT INTO deliveries
    SELECT value ->> 'uid', value ->> 'number', value ->> 'state',
        value ->> 'channel',
        json_remove(value, '$.uid', '$.number', '$.state', '$.channel')
    FROM rows WHERE true
    ON CONFLICT DO UPDATE
    SET state = excluded.state, channel = excluded.channel, body = excluded.body"""
_ADDRESS: Final = """
    INSERT INTO inbox (party, uid, thread)
    SELECT value ->> 'party', value ->> 'uid', value ->> 'thread'
    FROM json_each(?) WHERE true ON CONFLICT DO NOTHING"""
_REPLACE_OLDER: Final = """
    UPDATE inbox SET replaced = 1 WHERE (uid, party) IN (
        SELECT older.uid, older.party
        FROM json_each(?) AS newer CROSS JOIN inbox AS older INDEXED BY inbox_thread
        WHERE older.thread = newer.value ->> 'thread' AND NOT older.replaced
            AND older.party = newer.value ->> 'party'
            AND older.uid < newer.value ->> 'uid'
            AND older.uid NOT IN (SELECT value FROM json_each(newer.value, '$.spare'))
    )"""
_CHOSEN: Final = (
    "(uid, party) IN (SELECT value ->> 'uid', value ->> 'party' FROM json_each(?))"
)
_REPLACE: Final = f"UPDATE inbox SET replaced = 1 WHERE {_CHOSEN}"
_READ: Final = f"UPDATE inbox SET read = 1 WHERE {_CHOSEN}"
_REMEMBER: Final = """
    INSERT OR REPLACE INTO memory
    SELECT value ->> 0, value ->> 1, value -> 2 FROM json_each(?)"""
_FORGET: Final = """
    DELETE FROM memory
    WHERE (shelf, key) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))"""
# Renames go through a temporary key with this prefix, since two people may swap keys.
_TEMPORARY_PREFIX: Final = ":"
_RENAME: Final = (
    """UPDATE deliveries SET body = json_set(body, '$.person', :new)
    WHERE uid IN (SELECT uid FROM inbox WHERE party = :old) AND body ->> 'person' = :old""",
    "UPDATE OR REPLACE inbox SET party = :new WHERE party = :old",
    "DELETE FROM unread WHERE party = :old",
    """INSERT OR REPLACE INTO unread
    SELECT :new, count(*) FROM inbox WHERE party = :new AND replaced = 0 AND NOT read""",
)
_PURGE: Final = """
    DELETE FROM notifications WHERE rowid IN (
        SELECT rowid FROM notifications
        WHERE raised_at < ? AND uid NOT IN live LIMIT ?
    )"""


@dataclass(slots=True)
class _Transaction:
    """A batch of decisions, sorted by table. The last decision about a row wins."""

    notifications: list[Notification] = field(default_factory=list)
    redated: dict[str, Redated] = field(default_factory=dict)
    deliveries: dict[DeliveryKey, Delivery] = field(default_factory=dict)
    facts: list[tuple[str, object]] = field(default_factory=list)
    claims: list[Claims] = field(default_factory=list)
    progress: dict[str, Progress] = field(default_factory=dict)
    addressed: list[Addressed] = field(default_factory=list)
    replaced: list[Replaced] = field(default_factory=list)
    read: list[Read] = field(default_factory=list)
    memory: dict[tuple[str, str], Any] = field(default_factory=dict)
    # Decisions that follow a rename use the new keys, so they go in `sequel`, which is
    # written after the rename.
    renamed: Mapping[str, str] = field(default_factory=dict)
    sequel: _Transaction | None = None

    def add(self, entry: JournalEntry) -> None:
        """Take one more decision."""
        if self.sequel:
            self.sequel.add(entry)
            return
        match entry:
            case Delivery():
                self.deliveries[entry.uid, entry.number] = entry
            case Addressed():
                self.addressed.append(entry)
            case Progress():
                self.progress[entry.uid] = entry
            case Notification():
                self.notifications.append(entry)
            case Remember():
                self.memory[entry.shelf, entry.key] = entry.value
            case Replaced():
                self.replaced.append(entry)
            case Read():
                self.read.append(entry)
            case Redated():
                self.redated[entry.uid] = entry
            case Claims():
                self.claims.append(entry)
            case Renamed():
                self.renamed, self.sequel = entry.keys, _Transaction()
            case _:
                self.facts.append((type(entry).__name__, entry))


def commit(connection: sqlite3.Connection, entries: Iterable[JournalEntry]) -> None:
    """Write a batch whole, or not at all."""
    batch = _Transaction()
    for entry in entries:
        batch.add(entry)
    with transaction(connection):
        _write(connection, batch)


def _write(connection: sqlite3.Connection, batch: _Transaction) -> None:
    for statement, rows in _statements(batch):
        if rows:
            connection.execute(statement, (encode(rows),))
    if batch.sequel:
        moves = [(old, _TEMPORARY_PREFIX + old) for old in batch.renamed]
        for old, new in (
            *moves,
            *((_TEMPORARY_PREFIX + o, n) for o, n in batch.renamed.items()),
        ):
            for statement in _RENAME:
                connection.execute(statement, {"old": old, "new": new})
        _write(connection, batch.sequel)


def purge(connection: sqlite3.Connection, before: float, limit: int) -> int:
    """Delete some finished notifications raised before a time, and count them."""
    with transaction(connection):
        return connection.execute(_PURGE, (before, limit)).rowcount


def _statements(batch: _Transaction) -> Iterable[tuple[str, list[Any]]]:
    progress, memory = batch.progress, batch.memory.items()
    live = [each.uid for each in batch.notifications if each.uid not in progress]
    # Only a thread's newest notification needs to replace older ones, since it covers
    # all that the earlier ones would replace.
    newest = {
        (each.party, each.thread): each for each in batch.addressed if each.thread
    }
    return (
        (_ADD_NOTIFICATIONS, batch.notifications),
        (_REDATE, list(batch.redated.values())),
        (_ADD_MEMBERS, [(n.uid, n.group.uid) for n in batch.notifications if n.group]),
        (_ADD_LIVE, live + [uid for uid, each in progress.items() if each.live]),
        (_END_LIVE, [uid for uid, each in progress.items() if not each.live]),
        (_SET_PLANS, [(uid, each.plan) for uid, each in progress.items() if each.plan]),
        (_ADD_FACTS, batch.facts),
        (_SET_CLAIMS, batch.claims),
        (_SET_DELIVERIES, list(batch.deliveries.values())),
        (_ADDRESS, batch.addressed),
        (_REPLACE, batch.replaced),
        (_REPLACE_OLDER, list(newest.values())),
        (_READ, batch.read),
        (_REMEMBER, [(*name, value) for name, value in memory if value is not None]),
        (_FORGET, [name for name, value in memory if value is None]),
    )
