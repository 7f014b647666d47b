"""The index of words. It is filled apart from the journal, so raising never pays for it.

Beside its words, a notification is indexed under a token for each party that has it and
a token for its thread. A search can so skip other people's matches, and the rest of a
long thread, without reading them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
import re
import sqlite3
from typing import Final
import unicodedata

from .transaction import transaction

# Private-use characters, with which no searched word begins.
_PARTY: Final = "\ue000"
_THREAD: Final = "\ue001"
# SQLite's older Unicode parts words at some letters, and the index takes no phrases.
_WORD: Final = re.compile(r"[^\W_\u19b0-\u19c0\u19c8\u19c9\u1cf2\u1cf3]+")
_INDEXED_LENGTH: Final = 10_000
# About 250 ordinary notifications, so that a commit behind them does not wait long.
_BYTES_AT_ONCE: Final = 200_000

_OLDEST_OF_BATCH: Final = """
    WITH RECURSIVE batch(uid, bytes) AS (
        SELECT max(uid), 0 FROM unindexed
        UNION ALL
        SELECT (SELECT max(uid) FROM unindexed WHERE uid < batch.uid),
            bytes + ifnull((SELECT length(body) FROM notifications WHERE uid = batch.uid), 0)
        FROM batch WHERE uid IS NOT NULL AND bytes < ?
    ) SELECT min(uid) FROM batch"""
_INDEX: Final = """
    INSERT OR REPLACE INTO words (rowid, text)
    SELECT n.rowid, replace(printf('%s %s %s %s %s %s',
        type, body ->> 'place', substr(body ->> 'title', 1, :length),
        substr(body ->> 'message', 1, :length), :thread || hex(thread),
        (SELECT group_concat(:party || hex(party), ' ') FROM inbox WHERE uid = n.uid)
    ), 'ß', 'ss')
    FROM notifications AS n
    WHERE uid IN (SELECT uid FROM unindexed WHERE uid >= :oldest)
    ORDER BY n.rowid"""
_MATCHES: Final = """
    SELECT words.rowid, i.uid, i.thread, m.group_uid
    FROM words CROSS JOIN notifications AS n ON n.rowid = words.rowid
    CROSS JOIN inbox AS i ON i.uid = n.uid AND i.party = :party
    LEFT JOIN members AS m ON m.uid = n.uid
    WHERE words MATCH :query AND words.rowid < :below
        AND (i.thread IS NOT NULL OR NOT (i.replaced OR i.read AND :unread))
    ORDER BY words.rowid DESC"""
_CURRENT: Final = """
    SELECT uid, group_uid FROM inbox INDEXED BY inbox_thread LEFT JOIN members USING (uid)
    WHERE thread = :thread AND party = :party AND NOT replaced AND NOT (read AND :unread)
    ORDER BY uid DESC"""
# After so many matches in one thread, asking again without it is the faster way.
_LONG_THREAD: Final = 50
_LAST_ROWID: Final = 2**63 - 1


def index_some(connection: sqlite3.Connection) -> bool:
    """Index the newest of the notifications that wait, and return whether any did."""
    (oldest,) = connection.execute(_OLDEST_OF_BATCH, (_BYTES_AT_ONCE,)).fetchone()
    if oldest is None:
        return False
    values = {"length": _INDEXED_LENGTH, "party": _PARTY, "thread": _THREAD}
    with transaction(connection):
        connection.execute(_INDEX, values | {"oldest": oldest})
        connection.execute("DELETE FROM unindexed WHERE uid >= ?", (oldest,))
    return True


def query(text: str, party: str | None = None, skipped: Iterable[str] = ()) -> str:
    """Return the query for words that begin as typed, outside the `skipped` threads."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).replace("ß", "ss"))
    if not words:
        return '""'
    terms = [f'"{word}"*' for word in words]
    if party is not None:
        terms.append(_token(_PARTY, party))
    wanted = f"({' AND '.join(terms)})"
    threads = " OR ".join(_token(_THREAD, thread) for thread in skipped)
    return f"{wanted} NOT ({threads})" if threads else wanted


def in_inbox(
    connection: sqlite3.Connection, party: str, text: str, *, unread: bool
) -> Iterator[str]:
    """Yield a uid for each entry that matches, the latest match first.

    A thread's entry matches by its earlier messages too, and a group's by any member.
    """
    values = {"party": party, "unread": unread}
    entries: set[str] = set()
    for uid, thread, group in _matches(connection, text, party, unread=unread):
        current = (
            connection.execute(_CURRENT, values | {"thread": thread}).fetchall()
            if thread
            else [(uid, group)]
        )
        for member, its_group in current:
            if (entry := its_group or member) not in entries:
                entries.add(entry)
                yield member


def _matches(
    connection: sqlite3.Connection, text: str, party: str, *, unread: bool
) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield each match with its thread and its group, and of a thread only the first."""
    repeats: Counter[str] = Counter()
    skipped: list[str] = []
    below = _LAST_ROWID
    while True:
        values = {"party": party, "unread": unread, "below": below}
        wanted = query(text, party, skipped)
        for rowid, uid, thread, group in connection.execute(
            _MATCHES, values | {"query": wanted}
        ):
            if thread not in repeats:
                yield uid, thread, group
            if thread is None:
                continue
            repeats[thread] += 1
            if repeats[thread] == _LONG_THREAD:
                skipped.append(thread)
                below = rowid
                break
        else:
            return


def _token(kind: str, name: str) -> str:
    return f'"{kind}{name.encode().hex()}"'
