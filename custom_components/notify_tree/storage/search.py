"""Full-text search. The index is filled in the background, so it never slows down raising.

Besides its words, a notification is indexed under a token for each recipient and a
token for its thread. This lets a search skip other people's matches, and the rest of a
long thread, without reading them.

Our own phrases are stored in English, and a group's title is not stored at all. So each
phrase is also indexed under a token for its key, and a searched word also matches the
keys whose translations contain it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
import re
import sqlite3
from typing import Final
import unicodedata

from .codec import PHRASES
from .transaction import transaction

# Pairs of a phrase's key and its text. Home Assistant's keys begin with "component.".
type Vocabulary = Sequence[tuple[str, str]]

# Token prefixes. They are private-use characters, so no searched word begins with one.
_PARTY: Final = "\ue000"
_THREAD: Final = "\ue001"
_PHRASE: Final = "\ue002"
_GROUP: Final = "\ue003"
_PLACEHOLDER: Final = re.compile(r"\{.*?\}")
_ACCENT: Final = re.compile(r"[\u0300-\u036f]")
_PLURAL: Final = re.compile(r"\.(one|few|many)$")
# A shorter prefix would match too many translated phrases.
_SHORTEST_TRANSLATED: Final = 3
_MOST_GROUPS: Final = 200
_LONGEST_COUNT: Final = 6
# Exclude the letters that SQLite's older Unicode tables treat as separators. A word
# containing one would become an FTS phrase query, which this index does not support.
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
_PHRASE_TOKENS: Final = f"""
    SELECT group_concat(
        :phrase || hex(iif(
            value ->> '$."@"' = '@ha_word',
            'component.' || (value ->> 'key'),
            value ->> '$."@"'
        )) || iif(
            value ->> 'form' IS NULL,
            '',
            ' ' || :phrase || hex((value ->> '$."@"') || '.' || (value ->> 'form'))
        ), ' '
    ) FROM json_tree(n.body, '$.{PHRASES}') WHERE type = 'object'"""
_GROUP_WORDS: Final = """
    (body ->> '$.group.name') || ' ' || :group || hex(body ->> '$.group.uid')
    || ' ' || :phrase || hex(CASE
        WHEN body ->> '$.conduct.offline' THEN 'group.offline'
        WHEN body ->> 'incident' THEN 'group.incidents'
        ELSE 'group.notifications'
    END)"""
_GROUPS_OF_SIZE: Final = """
    SELECT group_uid FROM members GROUP BY group_uid HAVING count(*) >= max(?, 2)
    ORDER BY group_uid DESC LIMIT ?"""
_INDEX: Final = f"""
    INSERT OR REPLACE INTO words (rowid, text)
    SELECT n.rowid, replace(printf('%s %s %s %s %s %s %s %s %s',
        type, body ->> 'place', substr(body ->> 'title', 1, :length),
        substr(body ->> 'message', 1, :length), :thread || hex(thread),
        (SELECT group_concat(:party || hex(party), ' ') FROM inbox WHERE uid = n.uid),
        body ->> '$.raised_by.name', ({_PHRASE_TOKENS}), {_GROUP_WORDS}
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
# After this many matches in one thread, it is faster to query again with that thread
# excluded.
_LONG_THREAD: Final = 50
_LAST_ROWID: Final = 2**63 - 1


def index_some(connection: sqlite3.Connection) -> bool:
    """Index the next batch, newest first. Return whether there was anything to do."""
    (oldest,) = connection.execute(_OLDEST_OF_BATCH, (_BYTES_AT_ONCE,)).fetchone()
    if oldest is None:
        return False
    values = {"length": _INDEXED_LENGTH, "party": _PARTY, "thread": _THREAD}
    values |= {"phrase": _PHRASE, "group": _GROUP}
    with transaction(connection):
        connection.execute(_INDEX, values | {"oldest": oldest})
        connection.execute("DELETE FROM unindexed WHERE uid >= ?", (oldest,))
    return True


def terms(connection: sqlite3.Connection, text: str, vocabulary: Vocabulary) -> str:
    """Return an FTS query for each word as a prefix, in stored or translated text."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).replace("ß", "ss"))
    shown = [
        (key, _plain(_PLACEHOLDER.sub(" ", translation)))
        for key, translation in vocabulary
    ]
    choices = (
        [f'"{word}"*', *_extra_tokens(connection, word, shown)] for word in words
    )
    return " AND ".join(f"({' OR '.join(each)})" for each in choices) or '""'


def _extra_tokens(
    connection: sqlite3.Connection, word: str, shown: Vocabulary
) -> list[str]:
    """Return the extra tokens for a word: phrases that contain it, or groups of that size."""
    if word.isdecimal() and len(word) <= _LONGEST_COUNT:
        # A group's title counts only its open members, so larger groups may match too.
        groups = connection.execute(_GROUPS_OF_SIZE, (int(word), _MOST_GROUPS))
        return [_token(_GROUP, uid) for (uid,) in groups]
    if len(word) < _SHORTEST_TRANSLATED:
        return []
    begins = re.compile(rf"\b{re.escape(_plain(word))}").search
    keys = {_PLURAL.sub("", key) for key, translation in shown if begins(translation)}
    return [_token(_PHRASE, key) for key in keys]


def _plain(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))


def query(words: str, party: str | None = None, skipped: Iterable[str] = ()) -> str:
    """Restrict a query from `terms` to one recipient, and exclude the `skipped` threads."""
    wanted = f"({words})" if party is None else f"({words} AND {_token(_PARTY, party)})"
    threads = " OR ".join(_token(_THREAD, thread) for thread in skipped)
    return f"{wanted} NOT ({threads})" if threads else wanted


def in_inbox(
    connection: sqlite3.Connection, party: str, words: str, *, unread: bool
) -> Iterator[str]:
    """Yield a uid for each entry that matches some `terms`, the latest match first.

    A thread's entry matches by its earlier messages too, and a group's by any member.
    """
    values = {"party": party, "unread": unread}
    entries: set[str] = set()
    for uid, thread, group in _matches(connection, words, party, unread=unread):
        current = (
            connection.execute(_CURRENT, values | {"thread": thread}).fetchall()
            if thread
            else [(uid, group)]
        )
        for member, member_group in current:
            if (entry := member_group or member) not in entries:
                entries.add(entry)
                yield member


def _matches(
    connection: sqlite3.Connection, words: str, party: str, *, unread: bool
) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield `(uid, thread, group)` for each match, but only the first match of a thread."""
    repeats: Counter[str] = Counter()
    skipped: list[str] = []
    below = _LAST_ROWID
    while True:
        values = {"party": party, "unread": unread, "below": below}
        wanted = query(words, party, skipped)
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
