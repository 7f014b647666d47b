"""Marking much of an inbox read, and taking that back.

`inbox.read` is 0 for unread. Otherwise it holds a mark, which the entries that were
marked together share, so undoing needs no list of them.
"""

from collections.abc import Sequence
import secrets
import sqlite3
from typing import Any, Final

import orjson

from . import search
from .codec import encode
from .transaction import transaction

UNREAD: Final = 0
# An entry that was opened or answered has the mark 1. A browser's integers have 53 bits.
SHARED_MARKS: Final = range(2, 2**53)

_MARKED: Final = """
    SELECT json_group_array(uid) FROM inbox
    WHERE party = :party AND replaced = 0 AND read = :mark"""
_CHOSEN: Final = "uid IN (SELECT value FROM json_each(:uids))"
_WITH_FELLOWS: Final = f"""
    SELECT json_group_array(uid) FROM (
        SELECT value AS uid FROM json_each(:uids)
        UNION SELECT uid FROM members
        WHERE group_uid IN (SELECT group_uid FROM members WHERE {_CHOSEN})
    )"""
_CHANGE: Final = f"""
    UPDATE inbox SET read = :new WHERE {_CHOSEN} AND +party = :party AND read = :old"""


def new_mark() -> int:
    """Return a mark that no other entries have."""
    return secrets.choice(SHARED_MARKS)


def marked(connection: sqlite3.Connection, party: str, mark: int) -> list[str]:
    """Return the uids in an inbox that have a mark."""
    return _uids(connection, _MARKED, {"party": party, "mark": mark})


def found(
    connection: sqlite3.Connection, party: str, text: str, vocabulary: search.Vocabulary
) -> list[str]:
    """Return the entries that a search finds, each group with all its members."""
    words = search.terms(connection, text, vocabulary)
    uids = list(search.in_inbox(connection, party, words, unread=False))
    return _uids(connection, _WITH_FELLOWS, {"uids": encode(uids)})


def change(
    connection: sqlite3.Connection, party: str, uids: Sequence[str], old: int, new: int
) -> None:
    """Give a new mark to the entries among `uids` that still have the old mark."""
    values = {"party": party, "uids": encode(uids), "old": old, "new": new}
    with transaction(connection):
        connection.execute(_CHANGE, values)


def _uids(connection: sqlite3.Connection, query: str, values: Any) -> list[str]:
    # One row, since each row of a cursor takes Python's lock from the event loop.
    (array,) = connection.execute(query, values).fetchone()
    return list(orjson.loads(array))
