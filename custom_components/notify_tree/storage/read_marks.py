"""Marks many inbox entries read at once, in a way that can be undone.

`inbox.read` is 0 for unread. Otherwise it holds a mark: a random number shared by the
entries that were marked together, so that undoing needs no list of them.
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
# The mark 1 is for entries that were opened or answered. The upper limit is that of
# JavaScript's integers.
SHARED_MARKS: Final = range(2, 2**53)

_MARKED: Final = """
    SELECT json_group_array(uid) FROM inbox
    WHERE party = :party AND replaced = 0 AND read = :mark"""
_CHOSEN: Final = "uid IN (SELECT value FROM json_each(:uids))"
_WITH_GROUP_MEMBERS: Final = f"""
    SELECT json_group_array(uid) FROM (
        SELECT value AS uid FROM json_each(:uids)
        UNION SELECT uid FROM members
        WHERE group_uid IN (SELECT group_uid FROM members WHERE {_CHOSEN})
    )"""
_CHANGE: Final = f"""
    UPDATE inbox SET read = :new WHERE {_CHOSEN} AND +party = :party AND read = :old"""


def new_mark() -> int:
    """Return a random mark, which is practically unique."""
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
    return _uids(connection, _WITH_GROUP_MEMBERS, {"uids": encode(uids)})


def change(
    connection: sqlite3.Connection, party: str, uids: Sequence[str], old: int, new: int
) -> None:
    """Give a new mark to the entries among `uids` that still have the old mark."""
    values = {"party": party, "uids": encode(uids), "old": old, "new": new}
    with transaction(connection):
        connection.execute(_CHANGE, values)


def _uids(connection: sqlite3.Connection, query: str, values: Any) -> list[str]:
    # Fetch one JSON array, since fetching each row would take the GIL from the event
    # loop.
    (array,) = connection.execute(query, values).fetchone()
    return list(orjson.loads(array))
