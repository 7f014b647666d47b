"""The database schema, as migration steps.

Never edit a released step; add a new one.
"""

from collections.abc import Callable
import sqlite3
from typing import Final

from . import format2
from .transaction import transaction

STEPS: Final[tuple[str | Callable[[sqlite3.Connection], None], ...]] = (
    """
    CREATE TABLE notifications (
        uid TEXT NOT NULL UNIQUE,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        type TEXT NOT NULL,
        source TEXT NOT NULL,
        thread TEXT,
        raised_at REAL NOT NULL,
        named INTEGER NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX notifications_id ON notifications (id, uid);
    CREATE INDEX notifications_time ON notifications (raised_at, kind, type);
    CREATE INDEX notifications_source ON notifications (source, uid)
        WHERE kind = 'event';
    CREATE INDEX notifications_thread ON notifications (thread, uid)
        WHERE thread IS NOT NULL;
    CREATE INDEX notifications_named ON notifications (raised_at) WHERE named;

    -- The notifications to restore at start.
    CREATE TABLE live (uid TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE plans (uid TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE facts (
        uid TEXT NOT NULL,
        kind TEXT NOT NULL,
        body TEXT NOT NULL,
        UNIQUE (uid, kind, body)
    );

    -- What each other site of a cluster last said that it is doing.
    CREATE TABLE claims (
        uid TEXT NOT NULL,
        site TEXT NOT NULL,
        body TEXT NOT NULL,
        UNIQUE (uid, site)
    );

    CREATE TABLE deliveries (
        uid TEXT NOT NULL,
        number INTEGER NOT NULL,
        state TEXT NOT NULL,
        channel TEXT,
        body TEXT NOT NULL,
        UNIQUE (uid, number)
    );
    CREATE INDEX deliveries_failed ON deliveries (uid) WHERE state = 'failed';

    -- A party is a person's key, or "channel:" and a shared channel's name.
    CREATE TABLE inbox (
        party TEXT NOT NULL,
        uid TEXT NOT NULL,
        thread TEXT,
        read INTEGER NOT NULL DEFAULT 0,
        replaced INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (uid, party)
    ) WITHOUT ROWID;
    CREATE INDEX inbox_party ON inbox (party, replaced, uid, read);
    CREATE INDEX inbox_thread ON inbox (thread, party)
        WHERE thread IS NOT NULL AND NOT replaced;

    -- Kept by triggers, since counting a large inbox is slow.
    CREATE TABLE unread (party TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TRIGGER inbox_added AFTER INSERT ON inbox BEGIN
        INSERT INTO unread VALUES (new.party, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
    END;
    CREATE TRIGGER inbox_seen AFTER UPDATE ON inbox
    WHEN NOT (old.read OR old.replaced) AND (new.read OR new.replaced) BEGIN
        UPDATE unread SET count = count - 1 WHERE party = old.party;
    END;
    CREATE TRIGGER inbox_purged AFTER DELETE ON inbox
    WHEN NOT (old.read OR old.replaced) BEGIN
        UPDATE unread SET count = count - 1 WHERE party = old.party;
    END;

    CREATE TRIGGER notifications_purged AFTER DELETE ON notifications BEGIN
        DELETE FROM plans WHERE uid = old.uid;
        DELETE FROM facts WHERE uid = old.uid;
        DELETE FROM claims WHERE uid = old.uid;
        DELETE FROM deliveries WHERE uid = old.uid;
        DELETE FROM inbox WHERE uid = old.uid;
    END;

    CREATE TABLE memory (
        shelf TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (shelf, key)
    ) WITHOUT ROWID;
    """,
    # The rows of deliveries and plans have changed too; see `format1.py`.
    """
    CREATE TABLE members (uid TEXT PRIMARY KEY, group_uid TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX members_group ON members (group_uid, uid);
    CREATE TRIGGER members_purged AFTER DELETE ON notifications BEGIN
        DELETE FROM members WHERE uid = old.uid;
    END;

    CREATE TRIGGER inbox_unseen AFTER UPDATE OF read ON inbox
    WHEN old.read AND NOT (new.read OR new.replaced) BEGIN
        UPDATE unread SET count = count + 1 WHERE party = old.party;
    END;

    -- See `search.py`. Without an index of its length, a common prefix is slow.
    CREATE VIRTUAL TABLE words USING fts5(
        text, tokenize = 'unicode61 remove_diacritics 2', detail = none, columnsize = 0,
        prefix = '1 2 3 4 5 6 7 8 9 10 11 12'
    );
    CREATE TABLE unindexed (uid TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO unindexed SELECT uid FROM notifications ORDER BY uid;
    CREATE TRIGGER words_added AFTER INSERT ON notifications BEGIN
        INSERT INTO unindexed VALUES (new.uid) ON CONFLICT DO NOTHING;
    END;
    CREATE TRIGGER words_addressed AFTER INSERT ON inbox BEGIN
        INSERT INTO unindexed VALUES (new.uid) ON CONFLICT DO NOTHING;
    END;
    CREATE TRIGGER words_renamed AFTER UPDATE OF party ON inbox BEGIN
        INSERT INTO unindexed VALUES (new.uid) ON CONFLICT DO NOTHING;
    END;
    CREATE TRIGGER words_purged AFTER DELETE ON notifications BEGIN
        DELETE FROM words WHERE rowid = old.rowid;
    END;
    """,
    format2.upgrade,
)
VERSION: Final = len(STEPS)


class NewerFormatError(Exception):
    """The file was written by a later release."""


def check_version(connection: sqlite3.Connection) -> int:
    """Return a database's version, and refuse a version that we do not know."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise NewerFormatError(version)
    return version


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database up to date, one whole step at a time."""
    for version in range(check_version(connection), VERSION):
        step, done = STEPS[version], f"PRAGMA user_version = {version + 1}"
        if isinstance(step, str):
            connection.executescript(f"BEGIN; {step} {done}; COMMIT;")
        else:
            with transaction(connection):
                step(connection)
                connection.execute(done)
